// What every test includes.
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <firkin/assertion.h>
#include <firkin/memory.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state FK_UNUSED)
// NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers.
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define assert_ok(status) assert_int_equal(status, FK_OK)

// Tells static analysis what cmocka 1.1 does not: a failed check never returns.
#ifdef __clang_analyzer__
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) ? (void)0 : abort())
#undef assert_true
#define assert_true(condition) ((condition) ? (void)0 : abort())
#endif

/// A seeded generator that shares nothing with the library's hashes.
typedef struct dice {
    uint64_t state;
} dice;

uint64_t roll_word(dice *rng);
uint32_t roll(dice *rng, size_t sides);

/// A copy at another address, aligned to 64.
void *copy_of(fk_bytes bytes);
void free_copy(const void *copy);

/// The whole file, for free_copy(). A NUL follows it.
fk_bytes read_file(const char *path);
void write_file(const char *path, fk_bytes bytes);

void assert_same_bytes(fk_bytes a, fk_bytes b);

extern jmp_buf assertion_landing;
void expect_assertion(void);
void assert_assertion_said(const char *words);

/// Passes if `call` trips an assertion whose message has `words`.
#define assert_trips(call, words)                                                                  \
    do {                                                                                           \
        expect_assertion();                                                                        \
        if (setjmp(assertion_landing) == 0) (void)(call);                                          \
        assert_assertion_said(words);                                                              \
    } while (0)

#endif
