// The verbs of the bit set that work on many words.
#include "containers/kind.h"

#include <firkin/bit_set.h>
#include <firkin/detail/window.h>

// Two words at once, as SSE2, NEON or WebAssembly has them, or else one.
#ifdef FK_BITS_GNU
typedef uint64_t lanes __attribute__((vector_size(16)));
#define LANE_WORDS ((size_t)2)
#else
typedef uint64_t lanes;
#define LANE_WORDS ((size_t)1)
#endif

// The words that one turn of a loop takes.
#define STEP (4 * LANE_WORDS)

// For words and vectors alike. Those go by pointer, as x86 without SSE has no agreed way to pass
// one.
#define COMBINED(a, b, op)                                                                         \
    ((op) == FK_BITS_OR    ? (a) | (b)                                                             \
     : (op) == FK_BITS_XOR ? (a) ^ (b)                                                             \
     : (op) == FK_BITS_AND ? (a) & (b)                                                             \
                           : (a) & ~(b))

FK_INLINE uint64_t combined(uint64_t a, uint64_t b, fk_bit_op op) {
    return COMBINED(a, b, op);
}

FK_INLINE void combine_lanes(lanes *out, const uint64_t *a, const uint64_t *b, fk_bit_op op) {
    lanes x, y;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    *out = COMBINED(x, y, op);
}

FK_INLINE void combine_step(lanes out[4], const uint64_t *a, const uint64_t *b, fk_bit_op op) {
    combine_lanes(&out[0], a, b, op);
    combine_lanes(&out[1], a + LANE_WORDS, b + LANE_WORDS, op);
    combine_lanes(&out[2], a + 2 * LANE_WORDS, b + 2 * LANE_WORDS, op);
    combine_lanes(&out[3], a + 3 * LANE_WORDS, b + 3 * LANE_WORDS, op);
}

FK_INLINE bool has_any(const lanes step[4]) {
    const lanes all = step[0] | step[1] | step[2] | step[3];
    uint64_t words[LANE_WORDS];
    memcpy(words, &all, sizeof all);
    return (words[0] | words[LANE_WORDS - 1]) != 0;
}

// Makes it at least `words` long.
static fk_status extend_to(fk_container *set, size_t words) {
    if (words <= fk_block_of(set)->count) return FK_OK;
    return fk_array_resize(fk_bit_set_type(), set, words, true);
}

fk_status fk_bits_resize(fk_container *set, size_t size) {
    const size_t words = fk_bits_words_to_hold(size);
    const fk_status status = extend_to(set, words);
    if (status != FK_OK) return status;
    (void)fk_array_resize(fk_bit_set_type(), set, words, false);
    return fk_bits_change_range(set, size, 64, FK_BITS_AND_NOT);
}

// The words that a range of bits touches, and its bits in the first and the last of them.
typedef struct word_range {
    size_t first, last;
    uint64_t first_mask, last_mask;
} word_range;

// False if no bit of the range lies in the block.
FK_INLINE bool clip(word_range *range, const fk_header *block, size_t first, size_t count) {
    const size_t size = (size_t)block->count * 64;
    if (first >= size || count == 0) return false;
    const size_t last = first + fk_min_size(count, size - first) - 1;
    *range = (word_range){first / 64, last / 64, UINT64_MAX << first % 64,
                          UINT64_MAX >> (63 - last % 64)};
    if (range->first != range->last) return true;
    range->first_mask &= range->last_mask;
    range->last_mask = 0;
    return true;
}

fk_status fk_bits_change_range(fk_container *set, size_t first, size_t count, fk_bit_op op) {
    if (op != FK_BITS_AND_NOT && count != 0) {
        if (first > FK_MAX_BITS || count > FK_MAX_BITS - first) return FK_TOO_LARGE;
        const fk_status status = extend_to(set, fk_bits_words_to_hold(first + count));
        if (status != FK_OK) return status;
    }
    const fk_header *block = fk_block_of(set);
    uint64_t *words = fk_words_of_bits(block);
    word_range range;
    if (!clip(&range, block, first, count)) return FK_OK;
    words[range.first] = combined(words[range.first], range.first_mask, op);
    words[range.last] = combined(words[range.last], range.last_mask, op);
    if (range.last - range.first < 2) return FK_OK;
    if (op != FK_BITS_XOR)
        memset(words + range.first + 1, op == FK_BITS_OR ? 0xFF : 0,
               (range.last - range.first - 1) * sizeof *words);
    else
        for (size_t i = range.first + 1; i < range.last; i++) words[i] = ~words[i];
    return FK_OK;
}

FK_INLINE void combine_words(uint64_t *words, const uint64_t *other, size_t count, fk_bit_op op) {
    size_t i = 0;
    for (lanes step[4]; i + STEP <= count; i += STEP) {
        combine_step(step, words + i, other + i, op);
        memcpy(words + i, &step[0], sizeof(lanes));
        memcpy(words + i + LANE_WORDS, &step[1], sizeof(lanes));
        memcpy(words + i + 2 * LANE_WORDS, &step[2], sizeof(lanes));
        memcpy(words + i + 3 * LANE_WORDS, &step[3], sizeof(lanes));
    }
    for (; i < count; i++) words[i] = combined(words[i], other[i], op);
}

fk_status fk_bits_combine(fk_container *set, const fk_container *other, fk_bit_op op) {
    const bool grows = op == FK_BITS_OR || op == FK_BITS_XOR;
    const fk_status status = grows ? extend_to(set, fk_block_of(other)->count) : FK_OK;
    if (status != FK_OK) return status;
    const fk_header *own = fk_block_of(set), *given = fk_block_of(other);
    uint64_t *words = fk_words_of_bits(own);
    const uint64_t *others = fk_words_of_bits(given);
    const size_t count = fk_min_size(own->count, given->count);
    switch (op) {
    case FK_BITS_OR: combine_words(words, others, count, FK_BITS_OR); break;
    case FK_BITS_XOR: combine_words(words, others, count, FK_BITS_XOR); break;
    case FK_BITS_AND_NOT: combine_words(words, others, count, FK_BITS_AND_NOT); break;
    default:
        combine_words(words, others, count, FK_BITS_AND);
        if (own->count > count) memset(words + count, 0, (own->count - count) * sizeof *words);
    }
    return FK_OK;
}

FK_INLINE bool any_in_words(const uint64_t *a, const uint64_t *b, size_t count, fk_bit_op op) {
    size_t i = 0;
    for (lanes step[4]; i + STEP <= count; i += STEP) {
        combine_step(step, a + i, b + i, op);
        if (has_any(step)) return true;
    }
    for (; i < count; i++)
        if (combined(a[i], b[i], op)) return true;
    return false;
}

bool fk_bits_any(const fk_header *a, const fk_header *b, fk_bit_op op) {
    const uint64_t *x = fk_words_of_bits(a), *y = fk_words_of_bits(b);
    const size_t count = fk_min_size(a->count, b->count);
    if (op == FK_BITS_AND) return any_in_words(x, y, count, FK_BITS_AND);
    if (fk_bits_skip(a, count, 0) != a->count) return true;
    if (op == FK_BITS_AND_NOT) return any_in_words(x, y, count, FK_BITS_AND_NOT);
    return memcmp(x, y, count * sizeof *x) != 0 || fk_bits_skip(b, count, 0) != b->count;
}

// One bit for each of 64 bytes that differs from those of `same`.
FK_INLINE uint64_t differing_bytes(const uint64_t *words, fk_window same) {
    const uint8_t *bytes = (const uint8_t *)words;
    return ~(fk_lanes_packed(fk_window_equal(fk_window_load(bytes), same)) |
             fk_lanes_packed(fk_window_equal(fk_window_load(bytes + 16), same)) << 16 |
             fk_lanes_packed(fk_window_equal(fk_window_load(bytes + 32), same)) << 32 |
             fk_lanes_packed(fk_window_equal(fk_window_load(bytes + 48), same)) << 48);
}

size_t fk_bits_skip(const fk_header *block, size_t word, uint64_t skipped) {
    const uint64_t *words = fk_words_of_bits(block);
    const size_t count = block->count;
    for (; word + 8 <= count; word += 8) {
        const uint64_t differing =
            differing_bytes(words + word, fk_window_repeat((uint8_t)skipped));
        if (differing) return word + fk_lowest_bit(differing) / 8;
    }
    while (word < count && words[word] == skipped) word++;
    return word;
}

// Adds two vectors to `sum`, each bit by itself, and gives the carries.
FK_INLINE void add_bits(lanes *carry, lanes *sum, const lanes *a, const lanes *b) {
    const lanes odd = *sum ^ *a;
    *carry = (*sum & *a) | (odd & *b);
    *sum = odd ^ *b;
}

// Adds one step to the ones and the twos, and gives the fours.
FK_INLINE void add_step(lanes *fours, lanes *ones, lanes *twos, const uint64_t *words) {
    lanes step[4], carries[2];
    combine_step(step, words, words, FK_BITS_OR);
    add_bits(&carries[0], ones, &step[0], &step[1]);
    add_bits(&carries[1], ones, &step[2], &step[3]);
    add_bits(fours, twos, &carries[0], &carries[1]);
}

FK_INLINE size_t count_lanes(const lanes *bits) {
    uint64_t words[LANE_WORDS];
    memcpy(words, bits, sizeof words);
    return fk_count_bits(words[0]) + (LANE_WORDS > 1 ? fk_count_bits(words[LANE_WORDS - 1]) : 0);
}

// Harley and Seal's method: carry-save adders leave one vector in sixteen to be counted. A target
// is not known to have an instruction that counts.
static size_t count_words(const uint64_t *words, size_t count) {
    lanes ones = {0}, twos = {0}, fours = {0}, eights = {0};
    size_t total = 0, i = 0;
    for (; i + 4 * STEP <= count; i += 4 * STEP) {
        lanes new_fours[2], new_eights[2], sixteens;
        add_step(&new_fours[0], &ones, &twos, words + i);
        add_step(&new_fours[1], &ones, &twos, words + i + STEP);
        add_bits(&new_eights[0], &fours, &new_fours[0], &new_fours[1]);
        add_step(&new_fours[0], &ones, &twos, words + i + 2 * STEP);
        add_step(&new_fours[1], &ones, &twos, words + i + 3 * STEP);
        add_bits(&new_eights[1], &fours, &new_fours[0], &new_fours[1]);
        add_bits(&sixteens, &eights, &new_eights[0], &new_eights[1]);
        total += 16 * count_lanes(&sixteens);
    }
    if (i)
        total += 8 * count_lanes(&eights) + 4 * count_lanes(&fours) + 2 * count_lanes(&twos) +
                 count_lanes(&ones);
    for (; i < count; i++) total += fk_count_bits(words[i]);
    return total;
}

size_t fk_bits_count(const fk_header *block, size_t first, size_t count) {
    const uint64_t *words = fk_words_of_bits(block);
    word_range range;
    if (!clip(&range, block, first, count)) return 0;
    const size_t outside =
        range.first == range.last ? 0 : fk_count_bits(words[range.last] & ~range.last_mask);
    return count_words(words + range.first, range.last - range.first + 1) - outside -
           fk_count_bits(words[range.first] & ~range.first_mask);
}
