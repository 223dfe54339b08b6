#include "net/coder/encoder.h"

// A token has at most 15 bits of symbol and 32 plain ones.
#define MOST_TOKEN_SIZE 6
// How many tokens are coded between two looks at the size.
#define STRIDE 256
// The most that the range and the spare bits hold back.
#define SLACK 10

bool fk_encoder_init(fk_encoder *encoder, fk_recycler *memory, uint32_t contexts) {
    *encoder = (fk_encoder){.memory = memory};
    encoder->saved = fk_recycler_take(memory, (uint64_t)contexts * sizeof(fk_odds_update));
    return encoder->saved && fk_draft_init(&encoder->draft, memory, contexts);
}

void fk_encoder_trim(fk_encoder *encoder) {
    fk_recycle(encoder->memory, encoder->digits);
    fk_recycle(encoder->memory, encoder->plain);
    *encoder = (fk_encoder){encoder->memory, encoder->draft, .saved = encoder->saved};
}

void fk_encoder_free(fk_encoder *encoder) {
    fk_encoder_trim(encoder);
    fk_recycle(encoder->memory, encoder->saved);
    fk_draft_free(&encoder->draft, encoder->memory);
}

void fk_encoder_begin(fk_encoder *encoder, const fk_model *model) {
    fk_draft_begin(&encoder->draft, model);
    encoder->at = (fk_encoder_place){.range = (uint64_t)1 << FK_RANGE_BITS};
}

// In 256ths, and taken as straight between powers of two. The errors cancel from symbol to symbol.
FK_INLINE uint64_t logarithm_of(uint64_t range) {
    const double number = (double)(int64_t)range;
    return fk_load(&number, sizeof number) >> (52 - 8);
}

// Makes room for `size` bytes of output.
static bool grow(fk_encoder *encoder, size_t size) {
    const uint64_t room = 2 * (uint64_t)size;
    uint64_t *digits = fk_recycler_regrow(encoder->memory, encoder->digits,
                                          encoder->at.digit_count * sizeof *digits, 2 * room);
    if (!digits) return false;
    encoder->digits = digits;
    unsigned char *plain =
        fk_recycler_regrow(encoder->memory, encoder->plain, encoder->at.plain_size, room);
    if (!plain) return false;
    encoder->plain = plain;
    encoder->room = (size_t)room;
    return true;
}

// There is room. All that changes is in locals, which the compiler knows that no store touches.
static void code_tokens(fk_encoder *encoder, fk_symbol_span span, fk_symbol_span then) {
    fk_encoder_place *at = &encoder->at;
    fk_odds_update *const *places = encoder->draft.places, *odds_update = at->odds_update;
    uint64_t low = at->low, range = at->range, logarithm = logarithm_of(range),
             spare_bits = at->spare_bits;
    unsigned spare_count = at->spare_count;
    for (; span.count + then.count > 0; span = then, then.count = 0) {
        for (const fk_token *token = span.tokens; span.count > 0; span.count--, token++) {
            const uint32_t code = token->code, context = code >> 10, symbol = code >> 6 & 15,
                           size = code & 63;
            spare_bits |= (uint64_t)token->plain << spare_count;
            spare_count += size;
            if (spare_count >= 32) {
                fk_store(encoder->plain + at->plain_size, spare_bits, 4);
                at->plain_size += 4;
                spare_bits >>= 32;
                spare_count -= 32;
            }
            if (FK_LIKELY(places[context])) {
                odds_update = places[context];
            } else if (context != FK_NO_SYMBOL) {
                odds_update = fk_draft_load(&encoder->draft, context);
            } else {
                odds_update->cost += size << 8;
                continue;
            }
            const int16_t *bounds = odds_update->odds.bounds + symbol;
            const uint64_t unit = range >> FK_ODDS_BITS, start = (uint16_t)bounds[0],
                           before = logarithm;
            low += unit * start;
            range = unit * ((uint16_t)bounds[1] - start);
            fk_odds_adapt(&odds_update->odds, symbol);
            logarithm = logarithm_of(range);
            odds_update->cost += before - logarithm + (size << 8);
            if (FK_LIKELY(range >> FK_REST_BITS)) continue;
            encoder->digits[at->digit_count++] = low >> FK_REST_BITS;
            low = fk_low_bits(low, FK_REST_BITS) << FK_DIGIT_BITS;
            range <<= FK_DIGIT_BITS;
            logarithm += FK_DIGIT_BITS << 8;
        }
    }
    *at = (fk_encoder_place){low,         range,      spare_bits, at->digit_count, at->plain_size,
                             odds_update, spare_count};
}

// It stops early once the size is past `limit`.
static fk_status code(fk_encoder *encoder, fk_symbol_span span, size_t limit) {
    for (size_t size; span.count > 0 && (size = fk_encoder_size(encoder)) <= limit;) {
        const size_t count = fk_min_size(span.count, STRIDE),
                     most = size + MOST_TOKEN_SIZE * count + SLACK;
        if (most > encoder->room && !grow(encoder, most)) return FK_NO_MEMORY;
        code_tokens(encoder, (fk_symbol_span){span.tokens, count}, (fk_symbol_span){0});
        span = (fk_symbol_span){span.tokens + count, span.count - count};
    }
    return FK_OK;
}

static fk_status try_to_add(fk_encoder *encoder, fk_symbol_span first, fk_symbol_span second,
                            size_t room, size_t most) {
    const size_t start = fk_encoder_size(encoder);
    const fk_encoder_place before = encoder->at;
    const uint32_t odds_updates = encoder->draft.count;
    const size_t limit = fk_max_size(room, start + most);
    memcpy(encoder->saved, encoder->draft.odds_updates, odds_updates * sizeof(fk_odds_update));
    fk_status status = code(encoder, first, limit);
    if (status == FK_OK) status = code(encoder, second, limit);
    const size_t size = fk_encoder_size(encoder);
    if (status == FK_OK && size <= room) return FK_OK;
    encoder->at = before;
    fk_draft_truncate(&encoder->draft, odds_updates);
    memcpy(encoder->draft.odds_updates, encoder->saved, odds_updates * sizeof(fk_odds_update));
    return status != FK_OK ? status : size > limit ? FK_TOO_LARGE : FK_FULL;
}

fk_status fk_encoder_add(fk_encoder *encoder, fk_symbol_span first, fk_symbol_span second,
                         size_t room, size_t most) {
    const uint64_t worst = fk_encoder_written(encoder) + SLACK +
                           MOST_TOKEN_SIZE * ((uint64_t)first.count + second.count);
    if (worst > room || worst > encoder->room)
        return try_to_add(encoder, first, second, room, most);
    code_tokens(encoder, first, second);
    return FK_OK;
}

// The fewest bytes of a last number that stay in the range, whatever bytes follow them.
static unsigned close_range(const fk_encoder_place *at, uint64_t *last) {
    for (unsigned size = 0;; size++) {
        const uint64_t step = (uint64_t)1 << (FK_RANGE_BITS - 8 * size);
        *last = fk_align_up(at->low, step);
        if (*last + step <= at->low + at->range) return size;
    }
}

size_t fk_encoder_finish(fk_encoder *encoder, unsigned char *out) {
    const fk_encoder_place *at = &encoder->at;
    uint64_t last;
    const unsigned last_size = close_range(at, &last);
    size_t size = 4 * at->digit_count;
    for (unsigned i = 1; i <= last_size; i++)
        out[size++] = (unsigned char)(last >> (FK_RANGE_BITS - 8 * i));
    uint64_t carry = last >> FK_RANGE_BITS;
    for (size_t i = at->digit_count; i-- > 0; carry >>= FK_DIGIT_BITS) {
        carry += encoder->digits[i];
        fk_store(out + 4 * i, fk_swap_bytes(carry) >> FK_DIGIT_BITS, 4);
    }
    for (unsigned i = (at->spare_count + 7) / 8; i-- > 0;)
        out[size++] = (unsigned char)(at->spare_bits >> 8 * i);
    for (size_t i = at->plain_size; i > 0; i -= 4, size += 4)
        fk_store(out + size, fk_swap_bytes(fk_load(encoder->plain + i - 4, 4)) >> 32, 4);
    return size;
}
