// A first symbol gives the form of the word, in the context of how the lane last moved. Most forms
// are a step from a guess: its length and its sign are a second symbol, and its lower bits are
// plain.
#include "net/coder/word_delta.h"

enum {
    FORM_ZERO,
    FORM_LITERAL,                     // Of one, two or three nibbles. A float's are its top ones.
    FORM_STEP = FORM_LITERAL + 3,     // From the baseline; each form is for 8 lengths.
    FORM_DRIFT = FORM_STEP + 4,       // From where the last step would lead again.
    FORM_WHOLE_STEP = FORM_DRIFT + 4, // The same two, for a float that is a whole number.
    FORM_WHOLE_DRIFT = FORM_WHOLE_STEP + 2,
    FORM_LONG // A step or a drift of 32 bits or more. Another symbol says which, and its eights.
};

enum { MOOD_AT_REST, MOOD_AT_ZERO = 6, MOOD_BORROWED, MOODS };

// A lane's contexts.
enum {
    FORM_CONTEXT = 0,
    SHORT_STEP_CONTEXT = FORM_CONTEXT + MOODS,
    STEP_CONTEXT = SHORT_STEP_CONTEXT + MOODS - FORM_STEP - 1, // By form, after the first.
    LONG_CONTEXT = STEP_CONTEXT + FORM_LONG + 1,
    LITERAL_CONTEXT = LONG_CONTEXT + 1,
    LITERAL_CONTEXTS = 16
};

enum {
    LITERAL_BITS = 12,
    DRIFT_MARGIN = 4, // How many bits a drift must save to be worth its form.
    WHOLE_BITS = 24   // Whole numbers are below 2 to this, so that a float holds them all.
};

uint32_t fk_lane_contexts(const fk_lane *lane) {
    return lane->bits == 1 ? 0 : LITERAL_CONTEXT + LITERAL_CONTEXTS;
}

// Steps are taken between numbers as two's complement words.

FK_INLINE uint64_t sign_of(uint64_t step) {
    return step >> 63;
}

FK_INLINE uint64_t magnitude_of(uint64_t step) {
    return (step ^ (0 - sign_of(step))) + sign_of(step);
}

FK_INLINE unsigned length_of(uint64_t step) {
    return fk_bit_length(magnitude_of(step));
}

// Turns a float's bits into a signed number that rises with it, and back.
FK_INLINE uint64_t in_order(const fk_lane *lane, uint64_t word) {
    const uint64_t is_negative = lane->kind == FK_LANE_FLOAT && word > lane->mask >> 1;
    return word ^ ((0 - is_negative) & lane->mask >> 1);
}

FK_INLINE uint64_t step_between(const fk_lane *lane, uint64_t from, uint64_t to) {
    return fk_sign_extend(in_order(lane, to) - in_order(lane, from), lane->bits);
}

// 0 for a float that is too large. Its bits decide that, and the conversion is exact everywhere.
FK_INLINE uint64_t whole_part(const fk_lane *lane, uint64_t word) {
    const uint64_t limit =
        lane->size == 4 ? (uint64_t)(127 + WHOLE_BITS) << 23 : (uint64_t)(1023 + WHOLE_BITS) << 52;
    if ((word & lane->mask >> 1) >= limit) return 0;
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
    const unsigned fraction_bits = lane->size == 4 ? 23 : 52, bias = lane->size == 4 ? 127 : 1023;
    const unsigned exponent = (unsigned)((word & lane->mask >> 1) >> fraction_bits) - bias;
    return exponent < WHOLE_BITS ? fk_lowest_bit(word) + exponent >= fraction_bits : word == 0;
}

FK_INLINE uint64_t whole_step_between(const fk_lane *lane, uint64_t from, uint64_t to) {
    return whole_part(lane, to) - whole_part(lane, from);
}

// What both sides know before the word.
typedef struct outlook {
    uint64_t sign; // Of the last step. A new one's is written relative to it.
    unsigned mood;
} outlook;

FK_INLINE outlook outlook_of(const fk_lane *lane, fk_past past) {
    if (past.is_borrowed) return (outlook){0, MOOD_BORROWED};
    const uint64_t last = is_whole(lane, past.base)
                              ? whole_step_between(lane, past.prior, past.base)
                              : step_between(lane, past.prior, past.base);
    const unsigned length = length_of(last);
    const unsigned mood =
        (unsigned)((length > 0) + (length > 2) + (length > 4) + (length > 19) + (length > 22));
    return (outlook){sign_of(last), past.base ? mood : MOOD_AT_ZERO};
}

FK_INLINE uint32_t step_context(const fk_lane *lane, unsigned form, unsigned mood) {
    const bool is_short = form == FORM_STEP || form == FORM_WHOLE_STEP;
    return lane->context + (is_short ? SHORT_STEP_CONTEXT + mood : STEP_CONTEXT + form);
}

// `above` is the nibbles that came before, and `left` how many are still to come.
FK_INLINE uint32_t literal_context(const fk_lane *lane, uint64_t above, unsigned left) {
    return lane->context + LITERAL_CONTEXT + (uint32_t)(above * 3 + left - 1) % LITERAL_CONTEXTS;
}

FK_INLINE unsigned plain_bits_of_literal(const fk_lane *lane) {
    return lane->kind == FK_LANE_FLOAT ? lane->bits - (unsigned)LITERAL_BITS : 0;
}

FK_INLINE void write_literal(fk_encoder *out, const fk_lane *lane, uint64_t word, unsigned mood) {
    const unsigned plain = plain_bits_of_literal(lane);
    const uint64_t top = word >> plain;
    unsigned left = fk_highest_bit(top | 1) / 4 + 1;
    fk_write_symbol(out, lane->context + FORM_CONTEXT + mood, FORM_LITERAL + left - 1);
    for (; left > 0; left--)
        fk_write_with_bits(out, literal_context(lane, top >> 4 * left, left),
                           top >> 4 * (left - 1) & 15, word, left == 1 ? plain : 0);
}

static uint64_t read_literal(fk_decoder *in, const fk_lane *lane, unsigned left) {
    const unsigned plain = plain_bits_of_literal(lane);
    uint64_t top = 0;
    for (; left > 0; left--) top = top << 4 | fk_read_symbol(in, literal_context(lane, top, left));
    return top << plain | fk_read_bits(in, plain);
}

// A literal is for a word that has little to do with the last: a float that changes its exponent,
// or a small number, such as a state or an event, that jumps by about its own size.
FK_INLINE bool wants_literal(const fk_lane *lane, uint64_t word, unsigned length) {
    if (lane->kind == FK_LANE_FLOAT) return length > (lane->size == 4 ? 24U : 53U);
    return word >> LITERAL_BITS == 0 && length + 3 >= fk_bit_length(word);
}

FK_INLINE void write_word(fk_encoder *out, const fk_lane *lane, uint64_t word, fk_past past) {
    const outlook seen = outlook_of(lane, past);
    const uint32_t form_context = lane->context + FORM_CONTEXT + seen.mood;
    if (word == 0) {
        fk_write_symbol(out, form_context, FORM_ZERO);
        return;
    }
    const bool as_whole =
        is_whole(lane, word) && length_of(whole_step_between(lane, past.base, word)) < 16;
    uint64_t step, drift;
    if (as_whole) {
        step = whole_step_between(lane, past.base, word);
        drift = step - whole_step_between(lane, past.prior, past.base);
    } else {
        step = step_between(lane, past.base, word);
        drift = fk_sign_extend(step - step_between(lane, past.prior, past.base), lane->bits);
    }
    const bool drifts =
        length_of(drift) + DRIFT_MARGIN <= length_of(step) && (!as_whole || length_of(drift) < 8);
    if (drifts) step = drift;
    const unsigned length = length_of(step), eights = length / 8;
    if (!as_whole && wants_literal(lane, word, length)) {
        write_literal(out, lane, word, seen.mood);
        return;
    }
    unsigned form = as_whole ? (drifts ? FORM_WHOLE_DRIFT : FORM_WHOLE_STEP)
                             : (drifts ? FORM_DRIFT : FORM_STEP);
    form = eights < 4 ? form + eights : FORM_LONG;
    fk_write_symbol(out, form_context, form);
    if (form == FORM_LONG)
        fk_write_symbol(out, lane->context + LONG_CONTEXT, 2 * (eights - 4) + drifts);
    fk_write_with_bits(out, step_context(lane, form, seen.mood),
                       2 * (length % 8) + (unsigned)(sign_of(step) ^ seen.sign), magnitude_of(step),
                       length - (length != 0));
}

// Most words that change are single floats, for which all that depends on the lane then folds.
void fk_write_lane(fk_encoder *out, const fk_lane *lane, uint64_t word, fk_past past) {
    const fk_lane single = {UINT32_MAX, .context = lane->context, .size = 4, .bits = 32,
                            .kind = FK_LANE_FLOAT};
    if (lane->kind == FK_LANE_FLOAT && lane->size == 4)
        write_word(out, &single, word, past);
    else if (lane->bits > 1)
        write_word(out, lane, word, past);
}

static uint64_t read_step(fk_decoder *in, uint32_t context, unsigned eights, uint64_t last_sign) {
    const unsigned symbol = fk_read_symbol(in, context), length = 8 * eights + symbol / 2;
    if (!fk_expect(in, length <= 64, FK_CORRUPT) || length == 0) return 0;
    const uint64_t magnitude = (uint64_t)1 << (length - 1) | fk_read_bits(in, length - 1);
    return (symbol ^ last_sign) & 1 ? 0 - magnitude : magnitude;
}

static uint64_t read_moved(fk_decoder *in, const fk_lane *lane, fk_past past, unsigned form,
                           outlook seen) {
    const uint32_t context = step_context(lane, form, seen.mood);
    if (form >= FORM_WHOLE_STEP && form != FORM_LONG) {
        if (!fk_expect(in, lane->kind == FK_LANE_FLOAT, FK_CORRUPT)) return 0;
        const bool drifts = form == FORM_WHOLE_DRIFT;
        const uint64_t step =
            read_step(in, context, drifts ? 0 : form - FORM_WHOLE_STEP, seen.sign);
        return float_of(lane, whole_part(lane, past.base) + step +
                                  (drifts ? whole_step_between(lane, past.prior, past.base) : 0));
    }
    bool drifts = form >= FORM_DRIFT;
    unsigned eights = (form - FORM_STEP) % 4;
    if (form == FORM_LONG) {
        const unsigned symbol = fk_read_symbol(in, lane->context + LONG_CONTEXT);
        drifts = symbol % 2;
        eights = 4 + symbol / 2;
    }
    const uint64_t step = read_step(in, context, eights, seen.sign) +
                          (drifts ? step_between(lane, past.prior, past.base) : 0);
    return in_order(lane, (in_order(lane, past.base) + step) & lane->mask);
}

uint64_t fk_read_lane(fk_decoder *in, const fk_lane *lane, fk_past past) {
    uint64_t word = past.base ^ 1;
    if (lane->bits != 1) {
        const outlook seen = outlook_of(lane, past);
        const unsigned form = fk_read_symbol(in, lane->context + FORM_CONTEXT + seen.mood);
        word = form >= FORM_STEP ? read_moved(in, lane, past, form, seen)
               : form            ? read_literal(in, lane, form - FORM_LITERAL + 1)
                                 : 0;
    }
    return fk_expect(in, word <= lane->most, FK_CORRUPT) ? word : 0;
}

unsigned fk_word_distance(const fk_lane *lane, uint64_t word, uint64_t base) {
    const unsigned least = 6;
    if (word == 0) return least;
    return least + length_of(is_whole(lane, word) ? whole_step_between(lane, base, word)
                                                  : step_between(lane, base, word));
}
