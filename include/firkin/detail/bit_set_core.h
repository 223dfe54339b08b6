// The bit set: an array (array_core.h) of 64-bit words. The header counts those, and not bits.
#ifndef FK_DETAIL_BIT_SET_CORE_H
#define FK_DETAIL_BIT_SET_CORE_H

#include <firkin/detail/array_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_bit_set)

typedef enum fk_bit_op { FK_BITS_OR, FK_BITS_XOR, FK_BITS_AND, FK_BITS_AND_NOT } fk_bit_op;

FK_API fk_status fk_bits_resize(fk_container *set, size_t size);

/// `op` is not FK_BITS_AND.
FK_API fk_status fk_bits_change_range(fk_container *set, size_t first, size_t count, fk_bit_op op);

FK_API fk_status fk_bits_combine(fk_container *set, const fk_container *other, fk_bit_op op);

/// Whether combining the two would give any set bit. `op` is not FK_BITS_OR.
FK_API FK_PURE bool fk_bits_any(const fk_header *a, const fk_header *b, fk_bit_op op);

FK_API FK_PURE size_t fk_bits_count(const fk_header *block, size_t first, size_t count);

/// The first word from `word` on that is not `skipped`, whose bits are all alike, or else the
/// count of words.
FK_API FK_PURE size_t fk_bits_skip(const fk_header *block, size_t word, uint64_t skipped);

FK_INLINE uint64_t *fk_words_of_bits(const fk_header *block) {
    return (uint64_t *)(void *)fk_words_at(block, sizeof(fk_header));
}

FK_INLINE bool fk_bits_have(const fk_header *block, size_t bit) {
    return fk_words_of_bits(block)[bit / 64] >> bit % 64 & 1;
}

/// Past FK_MAX_BITS, more than any container holds.
FK_INLINE size_t fk_bits_words_to_hold(size_t bits) {
    return bits > FK_MAX_BITS ? SIZE_MAX : (bits + 63) / 64;
}

/// The same options, in words. `options` may be NULL.
FK_INLINE fk_options fk_bits_options(const fk_options *options) {
    fk_options in_words = FK_ZEROED;
    if (options) in_words = *options;
    in_words.capacity = fk_bits_words_to_hold(in_words.capacity);
    return in_words;
}

FK_INLINE size_t fk_bits_capacity(const fk_header *block) {
    return fk_min_size(block->capacity, FK_MAX_BITS / 64) * 64;
}

FK_INLINE bool fk_bits_are_clear(const fk_header *block) {
    return fk_bits_skip(block, 0, 0) == block->count;
}

/// `op` is FK_BITS_OR or FK_BITS_XOR.
FK_INLINE fk_status fk_bits_change_one(fk_container *set, size_t bit, fk_bit_op op) {
    (void)fk_writable(set);
    const fk_header *block = fk_block_or_placeholder(set);
    if (FK_UNLIKELY(bit / 64 >= block->count)) return fk_bits_change_range(set, bit, 1, op);
    uint64_t *word = fk_words_of_bits(block) + bit / 64;
    const uint64_t mask = (uint64_t)1 << bit % 64;
    *word = op == FK_BITS_OR ? *word | mask : *word ^ mask;
    return FK_OK;
}

/// The first bit from `first` on that differs from those of `skipped`, which are all alike.
/// SIZE_MAX if the block has none.
FK_INLINE size_t fk_bits_find(const fk_header *block, size_t first, uint64_t skipped) {
    size_t word = first / 64;
    if (word >= block->count) return SIZE_MAX;
    const uint64_t rest = (fk_words_of_bits(block)[word] ^ skipped) >> first % 64;
    if (rest) return first + fk_lowest_bit(rest);
    word = fk_bits_skip(block, word + 1, skipped);
    if (word == block->count) return SIZE_MAX;
    return word * 64 + fk_lowest_bit(fk_words_of_bits(block)[word] ^ skipped);
}

FK_END_C

#endif
