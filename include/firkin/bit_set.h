/// @file
/// `fk_bit_set`: a set of small numbers, at one bit each.
///
/// Its size is a whole number of 64-bit words. Bits past it read as clear, and setting one makes it
/// larger. The typed verbs count in bits: `count` is of those that are set, and a capacity is a
/// size. To the erased interface, the codec and a client's events it is an array of words, in which
/// bit `i` is bit `i % 64` of word `i / 64`.
///
/// These verbs come from verbs/, where `T` is `fk_bit_set`. Its own are defined below.
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#ifndef FK_BIT_SET_H
#define FK_BIT_SET_H

#ifdef FK_NAME
#error "include <firkin/bit_set.h> before defining FK_NAME for another container"
#endif

#include <firkin/detail/bit_set_core.h>
#include <firkin/detail/stamp.h>

/// What a search gives if it finds no bit.
#define FK_NO_BIT SIZE_MAX

#define FK_NAME fk_bit_set
#define FK_VALUE uint64_t
#define FK_STAMP_KIND FK_KIND_BIT_SET
#define FK_STAMP_OPS fk_bit_set_kind
#define FK_STAMP_YIELDS fk_keys
#define FK_STAMP_CORE fk_bit_set
#define FK_STAMP_COUNTS_BITS
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>

/// How many bits it has, set or clear.
FK_VERB size_t fk_bit_set_size(const fk_bit_set *self) {
    return (size_t)fk_readable(&self->base)->count * 64;
}

/// The `size / 64` words, which may be written. The pointer lasts until the capacity changes.
FK_VERB uint64_t *fk_bit_set_words(const fk_bit_set *self) {
    return fk_words_of_bits(fk_readable(&self->base));
}

/// Clears the bits from `size` on, and makes that the size, rounded up to a whole word.
FK_VERB fk_status fk_bit_set_resize(fk_bit_set *self, size_t size) {
    (void)fk_writable(&self->base);
    return fk_bits_resize(&self->base, size);
}

FK_VERB bool fk_bit_set_contains(const fk_bit_set *self, size_t bit) {
    (void)fk_readable(&self->base);
    const fk_header *block = fk_block_or_placeholder(&self->base);
    if (FK_LIKELY(bit / 64 < block->count)) return fk_bits_have(block, bit);
    block = fk_block_of(&self->base);
    return bit / 64 < block->count && fk_bits_have(block, bit);
}

/// Sets the bit. It fails only if the set has to grow, and it is no error that the bit was set.
FK_VERB fk_status fk_bit_set_add(fk_bit_set *self, size_t bit) {
    return fk_bits_change_one(&self->base, bit, FK_BITS_OR);
}

/// Clears the bit, and returns whether it was set.
FK_VERB bool fk_bit_set_remove(fk_bit_set *self, size_t bit) {
    const fk_header *block = fk_writable(&self->base);
    if (bit / 64 >= block->count) return false;
    const uint64_t word = fk_words_of_bits(block)[bit / 64];
    fk_words_of_bits(block)[bit / 64] = word & ~((uint64_t)1 << bit % 64);
    return word >> bit % 64 & 1;
}

FK_VERB fk_status fk_bit_set_flip(fk_bit_set *self, size_t bit) {
    return fk_bits_change_one(&self->base, bit, FK_BITS_XOR);
}

/// These three are about `count` bits from `first` on.
FK_VERB fk_status fk_bit_set_add_range(fk_bit_set *self, size_t first, size_t count) {
    (void)fk_writable(&self->base);
    return fk_bits_change_range(&self->base, first, count, FK_BITS_OR);
}

FK_VERB fk_status fk_bit_set_flip_range(fk_bit_set *self, size_t first, size_t count) {
    (void)fk_writable(&self->base);
    return fk_bits_change_range(&self->base, first, count, FK_BITS_XOR);
}

FK_VERB void fk_bit_set_remove_range(fk_bit_set *self, size_t first, size_t count) {
    (void)fk_writable(&self->base);
    (void)fk_bits_change_range(&self->base, first, count, FK_BITS_AND_NOT);
}

// Private.
FK_VERB fk_status fk_bit_set_combine(fk_bit_set *self, const fk_bit_set *other, fk_bit_op op) {
    (void)fk_writable(&self->base);
    (void)fk_readable(&other->base);
    return fk_bits_combine(&self->base, &other->base, op);
}

/// The union. It grows to the other's size if that is larger. The two may be the same set.
FK_VERB fk_status fk_bit_set_or(fk_bit_set *self, const fk_bit_set *other) {
    return fk_bit_set_combine(self, other, FK_BITS_OR);
}

/// Keeps the bits that only one of the two has. It grows as `or` does.
FK_VERB fk_status fk_bit_set_xor(fk_bit_set *self, const fk_bit_set *other) {
    return fk_bit_set_combine(self, other, FK_BITS_XOR);
}

/// The intersection.
FK_VERB void fk_bit_set_and(fk_bit_set *self, const fk_bit_set *other) {
    (void)fk_bit_set_combine(self, other, FK_BITS_AND);
}

/// Clears the bits that the other has.
FK_VERB void fk_bit_set_and_not(fk_bit_set *self, const fk_bit_set *other) {
    (void)fk_bit_set_combine(self, other, FK_BITS_AND_NOT);
}

/// Whether some bit is set in both.
FK_VERB bool fk_bit_set_intersects(const fk_bit_set *self, const fk_bit_set *other) {
    return fk_bits_any(fk_readable(&self->base), fk_readable(&other->base), FK_BITS_AND);
}

/// Whether the other has every bit that this has.
FK_VERB bool fk_bit_set_is_subset(const fk_bit_set *self, const fk_bit_set *other) {
    return !fk_bits_any(fk_readable(&self->base), fk_readable(&other->base), FK_BITS_AND_NOT);
}

/// Whether they have the same bits, whatever their sizes.
FK_VERB bool fk_bit_set_equal(const fk_bit_set *self, const fk_bit_set *other) {
    return !fk_bits_any(fk_readable(&self->base), fk_readable(&other->base), FK_BITS_XOR);
}

/// How many of `count` bits from `first` on are set.
FK_VERB size_t fk_bit_set_count_range(const fk_bit_set *self, size_t first, size_t count) {
    return fk_bits_count(fk_readable(&self->base), first, count);
}

/// The lowest set bit that is not below `first`, or FK_NO_BIT.
FK_VERB size_t fk_bit_set_find(const fk_bit_set *self, size_t first) {
    return fk_bits_find(fk_readable(&self->base), first, 0);
}

/// The lowest clear bit that is not below `first`, which may lie past the size.
FK_VERB size_t fk_bit_set_find_clear(const fk_bit_set *self, size_t first) {
    const size_t found = fk_bits_find(fk_readable(&self->base), first, UINT64_MAX);
    return found != FK_NO_BIT ? found : fk_max_size(first, fk_bit_set_size(self));
}

typedef struct fk_bit_set_iter {
    size_t key[1]; ///< `*key` is `bit`.
    size_t bit;
    // The rest is private.
    const fk_bit_set *set;
    size_t next_word;
    uint64_t pending;
    FK_RANGE_MEMBERS
} fk_bit_set_iter;

/// Visits the set bits, ascending. Any edit meanwhile is safe, but it has already read the word of
/// the current bit.
FK_VERB fk_bit_set_iter fk_bit_set_iterate(const fk_bit_set *self) {
    fk_bit_set_iter it = {{0}, 0, self, 0, 0};
    return it;
}

FK_LOOP_VERB bool fk_bit_set_next(fk_bit_set_iter *it) {
    if (!it->pending) {
        const fk_header *block = fk_readable(&it->set->base);
        do {
            if (it->next_word >= block->count) return false;
            it->pending = fk_words_of_bits(block)[it->next_word++];
        } while (!it->pending);
    }
    it->key[0] = it->bit = (it->next_word - 1) * 64 + fk_lowest_bit(it->pending);
    it->pending &= it->pending - 1;
    return true;
}

/// Clears the current bit.
FK_VERB void fk_bit_set_remove_at(fk_bit_set_iter *it) {
    (void)fk_bit_set_remove((fk_bit_set *)it->set, it->bit);
}

#include <firkin/detail/stamp_range.h>
#include <firkin/detail/stamp_end.h>

#endif
