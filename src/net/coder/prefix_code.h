// A canonical prefix code, in which every symbol has a word.
#ifndef FK_NET_CODER_PREFIX_CODE_H
#define FK_NET_CODER_PREFIX_CODE_H

#include "net/coder/bits.h"

#define FK_SYMBOLS 128
#define FK_LONGEST_WORD 12

typedef struct fk_prefix_code {
    uint16_t words[FK_SYMBOLS]; ///< Each symbol's bits, above 4 that say how many they are.
    uint8_t by_length[FK_SYMBOLS];
    uint8_t length_counts[FK_LONGEST_WORD];
} fk_prefix_code;

FK_INLINE unsigned fk_word_length(const fk_prefix_code *code, unsigned symbol) {
    return code->words[symbol] & 15U;
}

/// The lengths that are best for those counts, which add up to less than 2^27. A symbol that never
/// comes gets the longest.
void fk_choose_lengths(const uint32_t counts[FK_SYMBOLS], uint8_t lengths[FK_SYMBOLS]);

/// False if no code has those lengths.
bool fk_prefix_code_init(fk_prefix_code *code, const uint8_t lengths[FK_SYMBOLS]);

/// FK_SYMBOLS for bits that are no word.
FK_INLINE unsigned fk_take_symbol(fk_bit_reader *in, const fk_prefix_code *code) {
    uint64_t bits = fk_peek_bits(in);
    for (unsigned length = 0, rank = 0, shorter = 0; length < FK_LONGEST_WORD; bits >>= 1) {
        const unsigned count = code->length_counts[length++];
        rank = 2 * rank + (unsigned)(bits & 1);
        if (rank < count) {
            in->at += length;
            return code->by_length[shorter + rank];
        }
        rank -= count;
        shorter += count;
    }
    return FK_SYMBOLS;
}

#endif
