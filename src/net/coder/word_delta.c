// A word can be written in several ways. The writer takes the cheapest, so that a learnt code comes
// to favour the ways that suit its lane.
#include "net/coder/word_delta.h"

enum {
    WHOLE_BITS = 24, // Whole numbers are below 2 to this, so that a float holds them all.
    LONG_STEP = 128, // One that tells a scale.
    CHEAP_BITS = 5   // About what a frequent word takes.
};

const uint8_t fk_row_of_length[] = {0, 0, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5,
                                    6, 6, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8};
const uint8_t fk_column_of_length[] = {1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6,
                                       6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7, 7};

// Steps are taken between numbers as two's complement words.

FK_INLINE uint64_t sign_of(uint64_t step) {
    return step >> 63;
}

FK_INLINE uint64_t magnitude_of(uint64_t step) {
    return sign_of(step) ? 0 - step : step;
}

FK_INLINE unsigned length_of(uint64_t step) {
    return fk_bit_length(magnitude_of(step));
}

FK_INLINE uint64_t with_sign(uint64_t magnitude, uint64_t sign) {
    return (magnitude ^ (0 - sign)) + sign;
}

FK_INLINE bool is_single(const fk_lane *lane) {
    return lane->kind == FK_LANE_FLOAT && lane->size == 4;
}

FK_INLINE unsigned fraction_bits(const fk_lane *lane) {
    return lane->size == 4 ? 23 : 52;
}

FK_INLINE unsigned bias_of(const fk_lane *lane) {
    return lane->size == 4 ? 127 : 1023;
}

FK_INLINE unsigned exponent_of(const fk_lane *lane, uint64_t word) {
    return (unsigned)((word & lane->mask >> 1) >> fraction_bits(lane));
}

// Turns a float's bits into a signed number that rises with it, and back.
FK_INLINE uint64_t in_order(const fk_lane *lane, uint64_t word) {
    if (is_single(lane)) return (uint32_t)word ^ (0 - ((uint32_t)word >> 31)) >> 1;
    const uint64_t is_negative = lane->kind == FK_LANE_FLOAT && word > lane->mask >> 1;
    return word ^ ((0 - is_negative) & lane->mask >> 1);
}

FK_INLINE uint64_t wrapped(const fk_lane *lane, uint64_t step) {
    return is_single(lane) ? (uint64_t)(int32_t)step : fk_sign_extend(step, lane->bits);
}

FK_INLINE uint64_t step_between(const fk_lane *lane, uint64_t from, uint64_t to) {
    return wrapped(lane, in_order(lane, to) - in_order(lane, from));
}

// 0 for a float that is too large. Its bits decide that, and the conversion is exact everywhere.
FK_INLINE uint64_t whole_part(const fk_lane *lane, uint64_t word) {
    if (exponent_of(lane, word) >= bias_of(lane) + WHOLE_BITS) return 0;
    return (uint64_t)(int32_t)fk_load_float(&word, lane->size);
}

FK_INLINE uint64_t float_of(const fk_lane *lane, uint64_t whole) {
    uint64_t word = 0;
    if (lane->size == 4)
        fk_store_float(&word, (double)(int64_t)whole, 4);
    else
        fk_store_float(&word, (double)(int64_t)whole, 8);
    return word;
}

FK_INLINE bool is_whole(const fk_lane *lane, uint64_t word) {
    if (lane->kind != FK_LANE_FLOAT) return false;
    const unsigned exponent = exponent_of(lane, word) - bias_of(lane);
    return exponent < WHOLE_BITS ? fk_lowest_bit(word) + exponent >= fraction_bits(lane)
                                 : word == 0;
}

FK_INLINE uint64_t whole_step_between(const fk_lane *lane, uint64_t from, uint64_t to) {
    return whole_part(lane, to) - whole_part(lane, from);
}

typedef struct past_words {
    uint64_t base, prior;
    bool is_borrowed;
} past_words;

FK_INLINE past_words past_of(const fk_lane *lane, const fk_past *past) {
    return (past_words){fk_lane_word(lane, past->base), fk_lane_word(lane, past->prior),
                        past->is_borrowed};
}

// Most lanes are single floats or integers. For copies that are known to be, much then folds.

FK_INLINE fk_lane as_single(const fk_lane *lane) {
    return (fk_lane){UINT32_MAX, .context = lane->context, .size = 4, .bits = 32,
                     .kind = FK_LANE_FLOAT};
}

FK_INLINE past_words narrowed(past_words past) {
    return (past_words){(uint32_t)past.base, (uint32_t)past.prior, past.is_borrowed};
}

FK_INLINE fk_lane as_integer(const fk_lane *lane) {
    return (fk_lane){lane->mask, .context = lane->context, .bits = lane->bits};
}

FK_INLINE bool has_whole_steps(const fk_lane *lane, past_words past) {
    return is_whole(lane, past.base) && is_whole(lane, past.prior);
}

FK_INLINE uint64_t step_in(const fk_lane *lane, bool as_whole, uint64_t from, uint64_t to) {
    return as_whole ? whole_step_between(lane, from, to) : step_between(lane, from, to);
}

FK_INLINE uint64_t word_after(const fk_lane *lane, bool as_whole, uint64_t from, uint64_t step) {
    return as_whole ? float_of(lane, fk_sign_extend(whole_part(lane, from) + step, WHOLE_BITS + 1))
                    : in_order(lane, (in_order(lane, from) + step) & lane->mask);
}

// What both sides know before the word.
typedef struct outlook {
    bool is_whole, is_fractional; // The units of a float's steps: ones, or its last place.
    uint64_t guess;               // The scaled last step.
    uint64_t sign;                // Of the last step. A residual's is written relative to it.
    uint32_t context, exponent;
} outlook;

FK_INLINE outlook outlook_of(const fk_lane *lane, past_words past, const fk_motion *motion,
                             bool may_be_whole) {
    outlook seen = {.is_whole = may_be_whole && has_whole_steps(lane, past)};
    seen.is_fractional = lane->kind == FK_LANE_FLOAT && !seen.is_whole;
    seen.exponent = seen.is_fractional ? exponent_of(lane, past.base) : 0;
    unsigned row = past.is_borrowed ? FK_ROW_BORROWED : FK_ROW_RESTING, column = 0;
    if (past.base != past.prior) {
        const uint64_t last = step_in(lane, seen.is_whole, past.prior, past.base),
                       scaled =
                           (magnitude_of(last) * motion->scale + FK_UNIT_SCALE / 2) / FK_UNIT_SCALE;
        seen.sign = sign_of(last);
        seen.guess = with_sign(scaled, seen.sign);
        row = fk_row_of_length[fk_min_size(fk_bit_length(scaled), FK_NEAR_LENGTH)];
    } else if (past.base) {
        row += seen.is_fractional ? FK_BASE_FRACTIONAL : FK_BASE_WHOLE;
    }
    const uint32_t known = motion->lengths[seen.is_fractional];
    if (known > seen.exponent)
        column = fk_column_of_length[fk_min_size(known - 1 - seen.exponent, FK_NEAR_LENGTH)];
    seen.context = lane->context + FK_ROW * row + column;
    return seen;
}

// `size` is that of the symbol's plain bits. Only those in the lane's usual units say anything.
FK_INLINE void note_length(fk_motion *motion, const outlook *seen, unsigned symbol, unsigned size) {
    const bool is_exact = symbol <= FK_WORD_GUESS;
    if (symbol <= FK_WORD_LITERAL || symbol >= FK_WORD_STEP)
        motion->lengths[seen->is_fractional] = 1 + (is_exact ? 0 : 1 + size) + seen->exponent;
}

FK_INLINE uint32_t second_context(const fk_lane *lane, unsigned symbol) {
    return lane->context + FK_ROW * FK_ROW_SECOND + symbol;
}

FK_INLINE unsigned first_exponent(const fk_lane *lane) {
    return bias_of(lane) - FK_LITERAL_EXPONENTS / 2;
}

FK_INLINE bool has_second(unsigned symbol) {
    return symbol >= FK_WORD_LONG_STEP && symbol <= FK_WORD_OTHER_UNITS;
}

// Writing

// One way to write a word.
typedef struct form {
    unsigned cost, symbol;
    unsigned second; // A residual's length and sign, whether it is a symbol of its own or not.
    unsigned size;   // Of the plain bits.
    uint64_t bits;
} form;

FK_INLINE form bare_form(const fk_prefix_code *code, unsigned symbol) {
    return (form){fk_word_length(code, symbol), .symbol = symbol};
}

// `residual` is not 0. It has no first symbol yet.
FK_INLINE form residual_form(uint64_t residual, uint64_t sign) {
    const uint64_t magnitude = magnitude_of(residual);
    const unsigned size = fk_highest_bit(magnitude);
    return (form){size, 0, 2 * size + (unsigned)(sign_of(residual) ^ sign), size, magnitude};
}

FK_INLINE form with_second(const fk_encoder *out, const fk_lane *lane, const fk_prefix_code *code,
                           unsigned symbol, form rest) {
    rest.symbol = symbol;
    rest.cost += fk_word_length(code, symbol) +
                 fk_word_length(fk_code_of(out->model, second_context(lane, symbol)), rest.second);
    return rest;
}

FK_INLINE form near_or_long(const fk_encoder *out, const fk_lane *lane, const fk_prefix_code *code,
                            bool is_miss, form rest) {
    if (FK_UNLIKELY(rest.size >= FK_NEAR_LENGTH))
        return with_second(out, lane, code, FK_WORD_LONG_STEP + is_miss, rest);
    rest.symbol = (is_miss ? FK_WORD_MISS : FK_WORD_STEP) + rest.second;
    rest.cost += fk_word_length(code, rest.symbol);
    return rest;
}

FK_INLINE void consider(form *best, form other) {
    if (other.cost < best->cost) *best = other;
}

FK_INLINE void consider_float_forms(const fk_encoder *out, const fk_lane *lane,
                                    const fk_prefix_code *code, uint64_t word, uint64_t base,
                                    bool changes_units, form *best) {
    const uint64_t step = changes_units ? step_in(lane, is_whole(lane, word), base, word) : 0;
    if (step)
        consider(best, with_second(out, lane, code, FK_WORD_OTHER_UNITS, residual_form(step, 0)));
    const unsigned size = fraction_bits(lane),
                   exponent = exponent_of(lane, word) - first_exponent(lane);
    if (best->cost <= size + 2 || exponent >= FK_LITERAL_EXPONENTS) return;
    const form literal = {size, 0, 2 * exponent + (unsigned)(word >> (lane->bits - 1)), size, word};
    consider(best, with_second(out, lane, code, FK_WORD_LITERAL, literal));
}

// The learner counts a word that is set to join the dictionary as if it had, so that the next model
// has a code for it.
FK_INLINE void consider_frequent(fk_encoder *out, const fk_lane *lane, const fk_prefix_code *code,
                                 uint32_t word, form *best) {
    const unsigned entry = (word * 0x9E3779B1U >> 16) * FK_DICTIONARY_SIZE >> 16;
    const uint32_t at = fk_dictionary_at(lane->context) + entry;
    const bool is_there = out->model->words[at] == word;
    if (FK_UNLIKELY(out->learner) && best->size >= 2 && best->cost > CHEAP_BITS &&
        fk_learner_vote(out->learner, at, word, best->cost - CHEAP_BITS) &&
        (!is_there || fk_word_length(code, FK_WORD_FREQUENT + entry) == FK_LONGEST_WORD))
        *best = bare_form(code, FK_WORD_FREQUENT + entry);
    else if (is_there)
        consider(best, bare_form(code, FK_WORD_FREQUENT + entry));
}

// `word` is neither 0 nor the baseline's.
FK_INLINE form cheapest_form(fk_encoder *out, const fk_lane *lane, uint64_t word, past_words past,
                             const outlook *seen, bool may_be_whole) {
    const fk_prefix_code *code = fk_code_of(out->model, seen->context);
    const bool changes_units = may_be_whole && is_whole(lane, word) != seen->is_whole;
    form best = {.cost = UINT32_MAX};
    if (!changes_units || !seen->is_whole) {
        const uint64_t step = step_in(lane, seen->is_whole, past.base, word),
                       miss = wrapped(lane, step - seen->guess);
        if (!miss) return (form){.symbol = FK_WORD_GUESS};
        best = near_or_long(out, lane, code, false, residual_form(step, seen->sign));
        if (seen->guess)
            consider(&best, near_or_long(out, lane, code, true, residual_form(miss, seen->sign)));
    }
    if (lane->kind == FK_LANE_FLOAT)
        consider_float_forms(out, lane, code, word, past.base, changes_units, &best);
    if (word == past.prior) consider(&best, bare_form(code, FK_WORD_PRIOR));
    if (word <= UINT32_MAX) consider_frequent(out, lane, code, (uint32_t)word, &best);
    return best;
}

// Unless `may_be_whole`, neither the word nor the baseline's is a whole float.
FK_INLINE void write_word(fk_encoder *out, const fk_lane *lane, uint64_t word, past_words past,
                          fk_motion *motion, bool may_be_whole) {
    const outlook seen = outlook_of(lane, past, motion, may_be_whole);
    form best = {.symbol = word == past.base ? FK_WORD_SAME : FK_WORD_ZERO};
    if (word != past.base && word != 0)
        best = cheapest_form(out, lane, word, past, &seen, may_be_whole);
    note_length(motion, &seen, best.symbol, best.size);
    uint32_t context = seen.context;
    if (has_second(best.symbol)) {
        fk_write_symbol(out, context, best.symbol);
        context = second_context(lane, best.symbol);
        best.symbol = best.second;
    }
    fk_write_with_bits(out, context, best.symbol, best.bits, best.size);
}

FK_NOINLINE static void write_any_float(fk_encoder *out, const fk_lane *lane, uint64_t word,
                                        past_words past, fk_motion *motion) {
    if (is_single(lane)) {
        const fk_lane single = as_single(lane);
        write_word(out, &single, (uint32_t)word, past, motion, true);
    } else {
        write_word(out, lane, word, past, motion, true);
    }
}

void fk_write_words(fk_encoder *out, const fk_lane *lanes, uint64_t mask,
                    const unsigned char *image, const fk_past *past, fk_motion *motion,
                    uint32_t first_account) {
    for (; mask; mask &= mask - 1) {
        const fk_lane *lane = lanes + fk_lowest_bit(mask);
        const uint64_t word = fk_lane_word(lane, image);
        const past_words old = past_of(lane, past);
        const fk_lane single = as_single(lane);
        if (is_single(lane) && !is_whole(&single, (uint32_t)word) &&
            !is_whole(&single, (uint32_t)old.base)) {
            write_word(out, &single, (uint32_t)word, narrowed(old), motion, false);
        } else if (lane->kind == FK_LANE_FLOAT) {
            write_any_float(out, lane, word, old, motion);
        } else if (lane->bits > 1) {
            const fk_lane integer = as_integer(lane);
            write_word(out, &integer, word, old, motion, false);
        } else if (old.base != old.prior) {
            fk_put_bits(&out->bits, word, 1);
        }
        fk_charge_bits(out, first_account + lane->field);
    }
}

// Reading

FK_INLINE uint64_t read_residual(fk_decoder *in, unsigned second, uint64_t sign) {
    return with_sign((uint64_t)1 << second / 2 | fk_read_bits(in, second / 2), (second ^ sign) & 1);
}

FK_INLINE uint64_t read_literal(fk_decoder *in, const fk_lane *lane, unsigned second) {
    fk_expect(in, lane->kind == FK_LANE_FLOAT, FK_CORRUPT);
    return (uint64_t)(second % 2) << (lane->bits - 1) |
           (uint64_t)(first_exponent(lane) + second / 2) << fraction_bits(lane) |
           fk_read_bits(in, fraction_bits(lane));
}

FK_INLINE uint64_t read_word(fk_decoder *in, const fk_lane *lane, past_words past,
                             fk_motion *motion) {
    if (lane->bits == 1) return past.base != past.prior ? fk_read_bits(in, 1) : past.base ^ 1;
    const outlook seen = outlook_of(lane, past, motion, true);
    const unsigned symbol = fk_read_symbol(in, seen.context);
    const unsigned second = has_second(symbol) ? fk_read_symbol(in, second_context(lane, symbol))
                                               : (symbol - FK_WORD_STEP) % (2 * FK_NEAR_LENGTH);
    note_length(motion, &seen, symbol,
                symbol == FK_WORD_LITERAL ? fraction_bits(lane) : second / 2);
    if (symbol >= FK_WORD_STEP || symbol == FK_WORD_LONG_STEP || symbol == FK_WORD_LONG_MISS) {
        const bool is_miss = symbol >= FK_WORD_MISS || symbol == FK_WORD_LONG_MISS;
        return word_after(lane, seen.is_whole, past.base,
                          read_residual(in, second, seen.sign) + (is_miss ? seen.guess : 0));
    }
    switch (symbol) {
    case FK_WORD_SAME: return past.base;
    case FK_WORD_GUESS: return word_after(lane, seen.is_whole, past.base, seen.guess);
    case FK_WORD_LITERAL: return read_literal(in, lane, second);
    case FK_WORD_OTHER_UNITS:
        return word_after(lane, seen.is_fractional, past.base, read_residual(in, second, 0));
    case FK_WORD_ZERO: return 0;
    case FK_WORD_PRIOR: return past.prior;
    default: return in->model->words[fk_dictionary_at(lane->context) + symbol - FK_WORD_FREQUENT];
    }
}

void fk_read_words(fk_decoder *in, const fk_lane *lanes, uint64_t mask, unsigned char *image,
                   const fk_past *past, fk_motion *motion) {
    for (; mask; mask &= mask - 1) {
        const fk_lane *lane = lanes + fk_lowest_bit(mask), single = as_single(lane);
        const past_words old = past_of(lane, past);
        fk_accept_word(in, lane,
                       is_single(lane) ? read_word(in, &single, old, motion)
                                       : read_word(in, lane, old, motion),
                       image);
    }
}

// Estimates

// Whether they differ by at most that share of the second.
static bool is_near(uint32_t scale, uint32_t other, uint32_t share) {
    return (scale < other ? other - scale : scale - other) <= other / share;
}

typedef struct two_steps {
    uint64_t last, next;
} two_steps;

FK_INLINE two_steps steps_to(const fk_lane *lane, past_words past, uint64_t word) {
    const bool as_whole = has_whole_steps(lane, past);
    return (two_steps){step_in(lane, as_whole, past.prior, past.base),
                       step_in(lane, as_whole, past.base, word)};
}

uint32_t fk_fit_scale(const fk_shape *shape, const unsigned char *image, const fk_past *past,
                      uint32_t usual) {
    uint32_t first = 0, first_size = 0;
    const fk_lane *end = shape->lanes + fk_min_size(shape->lane_count, FK_GROUP);
    for (const fk_lane *lane = shape->lanes; lane < end; lane++) {
        const past_words old = past_of(lane, past);
        if (old.base == old.prior) continue;
        const fk_lane single = as_single(lane);
        const uint64_t word = fk_lane_word(lane, image);
        const two_steps steps = is_single(lane) ? steps_to(&single, narrowed(old), (uint32_t)word)
                                                : steps_to(lane, old, word);
        const uint64_t last = steps.last, step = steps.next, size = magnitude_of(last);
        if (size < LONG_STEP) continue;
        if (sign_of(step ^ last)) return usual;
        // Their top bits are enough, and then a short division will do.
        const unsigned excess = fk_bit_length((size | magnitude_of(step)) >> 24);
        const uint32_t over = (uint32_t)(size >> excess) | (size >> excess == 0),
                       scale =
                           ((uint32_t)(magnitude_of(step) >> excess) * FK_UNIT_SCALE + over / 2) /
                           over;
        if (first) return !is_near(scale, first, 6) ? usual : over > first_size ? scale : first;
        if (scale == 0 || is_near(scale, usual, 8)) return usual;
        first = scale;
        first_size = over;
    }
    return 0;
}

unsigned fk_word_distance(const fk_lane *lane, uint64_t word, uint64_t base) {
    const unsigned least = 6;
    return word ? least + length_of(step_in(lane, is_whole(lane, word), base, word)) : least;
}
