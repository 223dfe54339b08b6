// Comparing numbers as unsigned words, and choosing by the result with no branch.
#ifndef FK_DETAIL_RANK_H
#define FK_DETAIL_RANK_H

#include <firkin/detail/bits.h>
#include <firkin/schema.h>

/// For a number, a bool, a char or an id: a word that sorts, as unsigned, where the value does.
FK_INLINE uint64_t fk_field_rank(const fk_field *field, const void *value) {
    uint64_t bits = fk_load(value, field->size);
    uint64_t sign = (uint64_t)1 << ((8 * field->size - 1) & 63);
    if (field->kind == FK_DATA_SIGNED) return bits ^ sign;
    if (field->kind != FK_DATA_FLOAT) return bits;
    bits = fk_canonical_float(bits, field->size);
    return bits & sign ? ~bits & (sign - 1) : bits | sign;
}

/// `index`, or `further` on from it. For a search in which that is a coin toss.
FK_INLINE size_t fk_pick(size_t index, size_t further, bool goes_further) {
    size_t mask = 0 - (size_t)goes_further;
#ifdef FK_BITS_GNU
    __asm__("" : "+r"(mask)); // Or a compiler may turn it back into a branch.
#endif
    return index + (further & mask);
}

#endif
