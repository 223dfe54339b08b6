#include "net/coder/prefix_code.h"

// Rarest first, and in the order of symbols among equals.
static void sort_by_count(const uint32_t *counts, uint8_t *order) {
    unsigned sorted = 0;
    for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++)
        if (!counts[symbol]) order[sorted++] = (uint8_t)symbol;
    for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++) {
        if (!counts[symbol]) continue;
        unsigned at = sorted++;
        for (; at > 0 && counts[order[at - 1]] > counts[symbol]; at--) order[at] = order[at - 1];
        order[at] = (uint8_t)symbol;
    }
}

// Package-merge. Each level is the symbols, merged with the pairs of the level before. A symbol's
// length is the number of levels at which it is among the items that the last level needs.
void fk_choose_lengths(const uint32_t counts[FK_SYMBOLS], uint8_t lengths[FK_SYMBOLS]) {
    uint8_t order[FK_SYMBOLS], symbols_before[FK_LONGEST_WORD][2 * FK_SYMBOLS];
    uint32_t weights[2][2 * FK_SYMBOLS];
    sort_by_count(counts, order);
    for (unsigned level = 0, pairs = 0; level < FK_LONGEST_WORD; level++) {
        const uint32_t *pair = weights[level % 2], *end = pair + 2 * (size_t)pairs;
        uint32_t *merged = weights[1 - level % 2];
        unsigned size = 0;
        for (unsigned taken = 0; taken < FK_SYMBOLS || pair < end;) {
            if (pair == end || (taken < FK_SYMBOLS && counts[order[taken]] <= pair[0] + pair[1])) {
                merged[size] = counts[order[taken++]];
            } else {
                merged[size] = pair[0] + pair[1];
                pair += 2;
            }
            symbols_before[level][++size] = (uint8_t)taken;
        }
        pairs = size / 2;
    }
    memset(lengths, 0, FK_SYMBOLS);
    for (unsigned level = FK_LONGEST_WORD, needed = 2 * FK_SYMBOLS - 2; needed && level-- > 0;) {
        const unsigned symbols = symbols_before[level][needed];
        for (unsigned i = 0; i < symbols; i++) lengths[order[i]]++;
        needed = 2 * (needed - symbols);
    }
    for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++)
        if (!counts[symbol]) lengths[symbol] = FK_LONGEST_WORD;
}

bool fk_prefix_code_init(fk_prefix_code *code, const uint8_t lengths[FK_SYMBOLS]) {
    unsigned words[FK_LONGEST_WORD], ranks[FK_LONGEST_WORD];
    memset(code->length_counts, 0, sizeof code->length_counts);
    for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++) {
        if (lengths[symbol] == 0 || lengths[symbol] > FK_LONGEST_WORD) return false;
        code->length_counts[lengths[symbol] - 1]++;
    }
    for (unsigned i = 0, word = 0, rank = 0; i < FK_LONGEST_WORD; i++, word *= 2) {
        words[i] = word;
        ranks[i] = rank;
        word += code->length_counts[i];
        rank += code->length_counts[i];
        if (word > 2U << i) return false;
    }
    for (unsigned symbol = 0; symbol < FK_SYMBOLS; symbol++) {
        const unsigned length = lengths[symbol];
        code->words[symbol] =
            (uint16_t)(fk_reverse_bits(words[length - 1]++) >> (64 - length) << 4 | length);
        code->by_length[ranks[length - 1]++] = (uint8_t)symbol;
    }
    return true;
}
