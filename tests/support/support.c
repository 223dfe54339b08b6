#include "support/support.h"

jmp_buf assertion_landing;
static const char *assertion_message;

uint64_t roll_word(dice *rng) {
    // The good halves of two steps of a linear congruential generator.
    uint64_t word = 0;
    for (int half = 0; half < 2; half++) {
        rng->state = rng->state * 6364136223846793005U + 1442695040888963407U;
        word = word << 32 | rng->state >> 32;
    }
    return word;
}

uint32_t roll(dice *rng, size_t sides) {
    return (uint32_t)(roll_word(rng) % sides);
}

void *copy_of(fk_bytes bytes) {
    void *copy = aligned_alloc(64, (bytes.size / 64 + 1) * 64);
    assert_non_null(copy);
    return memcpy(copy, bytes.data, bytes.size);
}

void assert_same_bytes(fk_bytes a, fk_bytes b) {
    assert_int_equal(a.size, b.size);
    assert_true(memcmp(a.data, b.data, a.size) == 0);
}

static void land(const char *message, const char *file, int line) {
    assert_non_null(file);
    assert_true(line > 0);
    assertion_message = message;
    longjmp(assertion_landing, 1);
}

void expect_assertion(void) {
    assertion_message = "no assertion";
    fk_set_assertion_hook(land);
}

void assert_assertion_said(const char *words) {
    assert_true(fk_set_assertion_hook(NULL) == land);
    if (!strstr(assertion_message, words))
        fail_msg("wanted an assertion about \"%s\", got: %s", words, assertion_message);
}
