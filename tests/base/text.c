#include "support/support.h"

#include <firkin/text.h>

static size_t plain_find(fk_text text, fk_text needle) {
    for (size_t at = 0; at + needle.size <= text.size; at++)
        if (memcmp(text.data + at, needle.data, needle.size) == 0) return at;
    return FK_NO_POSITION;
}

TEST(find_agrees_with_a_plain_search) {
    dice rng = {1};
    for (int round = 0; round < 200000; round++) {
        char text[48], needle[10];
        size_t letters = 2 + roll(&rng, 2);
        for (size_t i = 0; i < sizeof text; i++) text[i] = "\0a\xFF"[roll(&rng, letters)];
        for (size_t i = 0; i < sizeof needle; i++) needle[i] = "\0a\xFF"[roll(&rng, letters)];
        fk_text a = {text, roll(&rng, sizeof text + 1)},
                b = {needle, roll(&rng, sizeof needle + 1)};
        assert_int_equal(fk_text_find(a, b), plain_find(a, b));
    }
}

TEST(find_copes_with_a_long_needle_that_almost_matches_everywhere) {
    enum { SIZE = 1 << 22 };
    static char text[SIZE];
    memset(text, 'a', SIZE);
    text[SIZE - 1] = 'b';
    fk_text all = {text, SIZE};
    assert_int_equal(fk_text_find(all, fk_text_slice(all, SIZE / 2, SIZE)), SIZE / 2);
}

TEST(slices_stop_at_the_end) {
    fk_text text = fk_text_of("firkin");
    assert_true(fk_text_equal(fk_text_slice(text, 1, 3), fk_text_of("irk")));
    assert_true(fk_text_equal(fk_text_slice(text, 4, SIZE_MAX), fk_text_of("in")));
    assert_int_equal(fk_text_slice(text, 7, 1).size, 0);
    assert_int_equal(fk_text_slice((fk_text){0}, 1, 1).size, 0);
}

TEST(text_compares_as_unsigned_bytes) {
    assert_int_equal(fk_text_compare(fk_text_of("\xE9"), fk_text_of("z")), 1);
    assert_int_equal(fk_text_compare(fk_text_of("a"), (fk_text){"a\0", 2}), -1);
    assert_int_equal(fk_text_compare(fk_text_of(NULL), (fk_text){0}), 0);
}

TEST(fixed_string_refuses_text_that_it_would_cut) {
    char letters[128];
    memset(letters, 'x', sizeof letters);
    fk_string32 small = {"old"};
    fk_string64 middle;
    fk_string128 large;
    assert_int_equal(fk_string32_set(&small, (fk_text){letters, 32}), FK_TOO_LARGE);
    assert_int_equal(fk_string32_set(&small, (fk_text){"a\0b", 3}), FK_INVALID);
    assert_string_equal(small.c_str, "old");
    assert_int_equal(fk_string64_set(&middle, (fk_text){letters, 64}), FK_TOO_LARGE);
    assert_int_equal(fk_string128_set(&large, (fk_text){letters, 128}), FK_TOO_LARGE);
    assert_ok(fk_string32_set(&small, (fk_text){letters, 31}));
    assert_ok(fk_string64_set(&middle, (fk_text){letters, 63}));
    assert_ok(fk_string128_set(&large, (fk_text){letters, 127}));
    assert_int_equal(fk_string32_text(&small).size, 31);
    assert_int_equal(fk_string64_text(&middle).size, 63);
    assert_int_equal(fk_string128_text(&large).size, 127);
}

TEST(fixed_string_can_be_set_from_itself) {
    fk_string32 name = {"long sword"}, wanted = {"sword"};
    assert_ok(fk_string32_set(&name, fk_text_slice(fk_string32_text(&name), 5, SIZE_MAX)));
    assert_memory_equal(&name, &wanted, sizeof name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(find_agrees_with_a_plain_search),
        cmocka_unit_test(find_copes_with_a_long_needle_that_almost_matches_everywhere),
        cmocka_unit_test(slices_stop_at_the_end),
        cmocka_unit_test(text_compares_as_unsigned_bytes),
        cmocka_unit_test(fixed_string_refuses_text_that_it_would_cut),
        cmocka_unit_test(fixed_string_can_be_set_from_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
