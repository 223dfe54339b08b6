#include "net/coder/prefix_code.h"

// Each symbol starts with the longest word. Then the one that gains most for the space that a bit
// less would take gets that, until no space is left.
void fk_choose_lengths(const uint32_t counts[FK_SYMBOLS], uint8_t lengths[FK_SYMBOLS]) {
    memset(lengths, FK_LONGEST_WORD, FK_SYMBOLS);
    for (uint32_t space = (1U << FK_LONGEST_WORD) - FK_SYMBOLS;;) {
        unsigned best = FK_SYMBOLS;
        uint64_t best_gain = 0;
        for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++) {
            const uint64_t gain = (uint64_t)counts[symbol] << lengths[symbol];
            if (gain <= best_gain || 1U << (FK_LONGEST_WORD - lengths[symbol]) > space) continue;
            best = symbol;
            best_gain = gain;
        }
        if (best == FK_SYMBOLS) return;
        space -= 1U << (FK_LONGEST_WORD - lengths[best]--);
    }
}

bool fk_prefix_code_init(fk_prefix_code *code, const uint8_t lengths[FK_SYMBOLS]) {
    unsigned done = 0;
    uint64_t word = 0;
    for (unsigned length = 1; length <= FK_LONGEST_WORD; length++, word *= 2) {
        const unsigned shorter = done;
        for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++) {
            if (lengths[symbol] != length) continue;
            code->words[symbol] =
                (uint16_t)(fk_reverse_bits(word++) >> (64 - length) << 4 | length);
            code->by_length[done++] = (uint8_t)symbol;
        }
        code->length_counts[length - 1] = (uint8_t)(done - shorter);
        if (word > (uint64_t)1 << length) return false;
    }
    return done == FK_SYMBOLS;
}
