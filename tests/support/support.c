#include "support/support.h"

#include <stdio.h>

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

// Windows has no aligned_alloc().
#ifdef _WIN32
#define aligned_alloc(align, size) _aligned_malloc(size, align)
#define free _aligned_free
#endif

static char *room_for(size_t size) {
    char *room = aligned_alloc(64, (size / 64 + 1) * 64);
    assert_non_null(room);
    return room;
}

void *copy_of(fk_bytes bytes) {
    return memcpy(room_for(bytes.size), bytes.data, bytes.size);
}

void free_copy(const void *copy) {
    free((void *)copy);
}

fk_bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) fail_msg("cannot open %s", path);
    assert_true(file);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    const size_t size = (size_t)ftell(file);
    char *bytes = room_for(size);
    rewind(file);
    assert_int_equal(fread(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    bytes[size] = 0;
    return (fk_bytes){bytes, size};
}

void write_file(const char *path, fk_bytes bytes) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

void assert_same_bytes(fk_bytes a, fk_bytes b) {
    assert_int_equal(a.size, b.size);
    assert_true(memcmp(a.data, b.data, a.size) == 0);
}

static void jump_back(const char *message, const char *file, int line) {
    assert_non_null(file);
    assert_true(line > 0);
    assertion_message = message;
    longjmp(assertion_landing, 1);
}

void expect_assertion(void) {
    assertion_message = "no assertion";
    fk_set_assertion_hook(jump_back);
}

void assert_assertion_said(const char *words) {
    assert_true(fk_set_assertion_hook(NULL) == jump_back);
    if (!strstr(assertion_message, words))
        fail_msg("wanted an assertion about \"%s\", got: %s", words, assertion_message);
}
