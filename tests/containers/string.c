#include "support/hosts.h"
#include "support/support.h"

#include <firkin/string.h>

#include <stdio.h>

// It moves the block at every growth, and allows no second one.
static strict_host host = {.is_single = true};

static fk_string string_of(const char *text) {
    fk_string string;
    assert_ok(fk_string_init_c_str(&string, strict_allocator(&host), text));
    return string;
}

TEST(string_appended_to_itself_is_right_across_growth) {
    fk_string string = string_of("abc");
    for (int i = 0; i < 12; i++) assert_ok(fk_string_append(&string, fk_string_text(&string)));
    assert_ok(fk_string_append_c_str(&string, fk_string_c_str(&string)));
    const char *text = fk_string_c_str(&string);
    assert_int_equal(strlen(text), 3 << 13);
    for (size_t i = 0; text[i]; i++) assert_int_equal(text[i], "abc"[i % 3]);
    fk_string_free(&string);
}

TEST(string_printed_into_itself_is_right_across_growth) {
    static char wanted[20000] = "xy", before[sizeof wanted];
    fk_string string = string_of(wanted);
    for (int i = 0; i < 7; i++) {
        memcpy(before, wanted, sizeof before);
        size_t end = strlen(before);
        assert_true(snprintf(wanted + end, sizeof wanted - end, "<%s|%d|%-9.3s|%s>", before, i,
                             before + 1, before + end / 2) > 0);
        const char *own = fk_string_c_str(&string);
        assert_ok(fk_string_appendf(&string, "<%s|%d|%-9.3s|%s>", own, i, own + 1, own + end / 2));
        assert_string_equal(fk_string_c_str(&string), wanted);
    }
    fk_string_free(&string);
}

static FK_PRINTF(1, 2) void assert_prints_as_libc(const char *format, ...) {
    char wanted[2000] = "<";
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    assert_true(vsnprintf(wanted + 1, sizeof wanted - 1, format, args) > 0);
    fk_string string = string_of("<");
    assert_ok(fk_string_vappendf(&string, format, again));
    assert_string_equal(fk_string_c_str(&string), wanted);
    assert_int_equal(fk_string_count(&string), strlen(wanted));
    fk_string_free(&string);
    va_end(again);
    va_end(args);
}

TEST(long_output_is_what_libc_prints) {
    for (int width = 250; width < 260; width++) assert_prints_as_libc("%*d", width, 1);
    assert_prints_as_libc("%300s %hhd %hu %ld %lld %jd %zu %td %c %% %s", "a", (signed char)-1,
                          (unsigned short)2, -3L, -4LL, INTMAX_MIN, SIZE_MAX, (ptrdiff_t)-5, 'c',
                          "end");
    assert_prints_as_libc("%-300s|%+.2f %Lg %#010x %p %lf %ls %s", "a", 1.5, 2.5L, 255U,
                          (void *)&host, 3.25, L"wide", "end");
    assert_prints_as_libc("%*.*s|%*s|%.*s|%.s|%*.*f|%d", 300, 2, "abc", -5, "x", -1, "all", "none",
                          9, 3, 0.125, 7);
#ifdef __GLIBC__
    static const char *volatile positional = "%2$300s %1$d";
    assert_prints_as_libc(positional, 5, "posix");
#endif
}

TEST(failed_print_leaves_the_string) {
    fk_string string;
    assert_ok(fk_string_init_with(&string, fk_heap(), &(fk_options){.capacity = 3, .fixed = true}));
    assert_ok(fk_string_appendf(&string, "%d", 12));
    assert_int_equal(fk_string_appendf(&string, "%d", 34), FK_FULL);
    assert_int_equal(fk_string_appendf(&string, "%999d", 3), FK_FULL);
    assert_ok(fk_string_push(&string, '!'));
    assert_string_equal(fk_string_c_str(&string), "12!");
    fk_string_free(&string);
}

TEST(appending_is_amortised) {
    fk_string string = string_of(NULL);
    assert_true(fk_string_is_empty(&string));
    assert_string_equal(fk_string_c_str(&string), "");
    host.requests = 0;
    for (int i = 0; i < 50000; i++) assert_ok(fk_string_appendf(&string, "%c", 'x'));
    assert_in_range(host.requests, 1, 20);
    fk_string_free(&string);
}

TEST(strings_compare_by_content) {
    fk_string a, b;
    assert_ok(fk_string_init_text(&a, fk_heap(), (fk_text){"abXX", 2}));
    assert_ok(fk_string_init_c_str(&b, fk_heap(), "abc"));
    assert_int_equal(fk_string_compare(&a, &b), -1);
    for (fk_string_iter it = fk_string_iterate(&b); fk_string_next(&it);)
        if (*it.value == 'c') fk_string_remove_at(&it);
    assert_int_equal(fk_string_compare(&a, &b), 0);
    assert_string_equal(fk_string_c_str(&b), "ab");
    fk_string_free(&a);
    fk_string_free(&b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(string_appended_to_itself_is_right_across_growth),
        cmocka_unit_test(string_printed_into_itself_is_right_across_growth),
        cmocka_unit_test(long_output_is_what_libc_prints),
        cmocka_unit_test(failed_print_leaves_the_string),
        cmocka_unit_test(appending_is_amortised),
        cmocka_unit_test(strings_compare_by_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
