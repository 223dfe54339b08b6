// The part of cmocka's interface that the tests use, for targets that have no package of it. The
// first failure aborts.
#ifndef TESTS_BARE_CMOCKA_H
#define TESTS_BARE_CMOCKA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*set_up)(void **state), (*tear_down)(void **state);
};

#define cmocka_unit_test(test) cmocka_unit_test_setup_teardown(test, NULL, NULL)
#define cmocka_unit_test_setup_teardown(test, set_up, tear_down)                                   \
    { #test, test, set_up, tear_down }
#define cmocka_run_group_tests(tests, set_up, tear_down)                                           \
    bare_run(tests, sizeof(tests) / sizeof *(tests), set_up, tear_down)

#define skip() return
#define print_error(...) (void)fprintf(stderr, __VA_ARGS__)
#define fail_msg(...) (print_error(__VA_ARGS__), bare_fail("", __FILE__, __LINE__))
#define assert_true(condition) ((condition) ? (void)0 : bare_fail(#condition, __FILE__, __LINE__))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_int_equal(a, b) assert_true(bare_same_number((uint64_t)(a), (uint64_t)(b)))
#define assert_in_range(value, low, high)                                                          \
    assert_true(bare_is_within((uint64_t)(value), (uint64_t)(low), (uint64_t)(high)))
#define assert_string_equal(a, b) assert_true(bare_same_text(a, b))
#define assert_string_not_equal(a, b) assert_true(strcmp(a, b) != 0)
#define assert_memory_equal(a, b, size) assert_true(bare_same_bytes(a, b, size))

_Noreturn static inline void bare_fail(const char *check, const char *file, int line) {
    (void)fprintf(stderr, "\n%s:%d: failed: %s\n", file, line, check);
    (void)fflush(NULL);
    abort();
}

static inline bool bare_same_number(uint64_t a, uint64_t b) {
    if (a != b) (void)fprintf(stderr, "%llu != %llu", (unsigned long long)a, (unsigned long long)b);
    return a == b;
}

static inline bool bare_is_within(uint64_t value, uint64_t low, uint64_t high) {
    return bare_same_number(value, value < low ? low : value > high ? high : value);
}

static inline bool bare_same_text(const char *a, const char *b) {
    if (strcmp(a, b) == 0) return true;
    (void)fprintf(stderr, "\"%s\" != \"%s\"", a, b);
    return false;
}

static inline bool bare_same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static inline int bare_run(const struct CMUnitTest *tests, size_t count, int (*set_up)(void **),
                           int (*tear_down)(void **)) {
    void *shared = NULL;
    assert_true(!set_up || set_up(&shared) == 0);
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = shared;
        (void)fprintf(stderr, "%s\n", test->name);
        assert_true(!test->set_up || test->set_up(&state) == 0);
        test->run(&state);
        assert_true(!test->tear_down || test->tear_down(&state) == 0);
    }
    return tear_down ? tear_down(&shared) : 0;
}

#endif
