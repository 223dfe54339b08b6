// What each fuzz target supplies, to libFuzzer or to the test that replays its inputs.
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "support/support.h"

#include <firkin/string.h>

/// Called once, before the others.
void set_up_target(void);

/// Hands `keep` some right inputs to start from.
void make_seeds(void (*keep)(fk_bytes seed));

/// Returns whether the library accepted it. A fault aborts.
bool try_input(fk_bytes input);

/// At most `size` bytes from the front.
static inline fk_bytes take_bytes(fk_bytes *input, size_t size) {
    const fk_bytes taken = {input->data, fk_min_size(size, input->size)};
    *input = (fk_bytes){(const char *)input->data + taken.size, input->size - taken.size};
    return taken;
}

/// What is missing counts as zeros.
static inline uint32_t take_number(fk_bytes *input, size_t size) {
    const fk_bytes taken = take_bytes(input, size);
    return (uint32_t)fk_load(taken.data, taken.size);
}

static inline void give_bytes(fk_string *seed, fk_bytes bytes) {
    assert_ok(fk_string_append(seed, (fk_text){bytes.data, bytes.size}));
}

static inline void give_number(fk_string *seed, uint64_t number, size_t size) {
    give_bytes(seed, (fk_bytes){&number, size});
}

/// Keeps a seed of a two-byte number and then `bytes`.
static inline void keep_numbered(void (*keep)(fk_bytes), size_t number, fk_bytes bytes) {
    fk_string seed;
    assert_ok(fk_string_init(&seed, fk_heap(), 0));
    give_number(&seed, number, 2);
    give_bytes(&seed, bytes);
    keep((fk_bytes){fk_string_c_str(&seed), fk_string_count(&seed)});
    fk_string_free(&seed);
}

#endif
