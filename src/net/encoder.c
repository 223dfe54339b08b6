#include "net/encoder.h"

// A token has at most 15 bits of symbol and 32 plain ones.
#define MOST_TOKEN_SIZE 6
// How many tokens are coded between two looks at the size.
#define STRIDE 256

bool fk_encoder_init(fk_encoder *encoder, fk_recycler *memory, uint32_t contexts) {
    *encoder = (fk_encoder){.memory = memory};
    encoder->saved = fk_recycler_take(memory, (uint64_t)contexts * sizeof(fk_lesson));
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

uint64_t fk_encoder_bits(const fk_encoder *encoder) {
    const fk_encoder_place *at = &encoder->at;
    return FK_DIGIT_BITS * (uint64_t)at->digit_count + 8 * (uint64_t)at->plain_size +
           at->spare_count + FK_RANGE_BITS - fk_highest_bit(at->range);
}

static void *with_room(const fk_encoder *encoder, void *block, size_t *room, size_t needed) {
    if (FK_LIKELY(needed <= *room)) return block;
    const fk_allocator allocator = fk_recycler_allocator(encoder->memory);
    void *grown = allocator.resize(allocator.context, block, *room, 2 * needed, sizeof(uint64_t));
    if (grown) *room = 2 * needed;
    return grown ? grown : block;
}

static bool make_room_for_a_stride(fk_encoder *e) {
    const size_t digits = (e->at.digit_count + STRIDE) * sizeof *e->digits;
    const size_t plain = e->at.plain_size + STRIDE * sizeof(uint64_t);
    e->digits = with_room(e, e->digits, &e->digit_room, digits);
    e->plain = with_room(e, e->plain, &e->plain_room, plain);
    return digits <= e->digit_room && plain <= e->plain_room;
}

FK_INLINE void code_symbol(fk_encoder *encoder, fk_encoder_place *at, uint32_t context,
                           unsigned symbol) {
    fk_lesson *lesson = at->lesson = fk_draft_lesson(&encoder->draft, context);
    const uint32_t start = fk_odds_start(&lesson->odds, symbol);
    const uint64_t range = at->range, unit = range >> FK_ODDS_BITS;
    at->low += unit * start;
    at->range = unit * (fk_odds_end(&lesson->odds, symbol) - start);
    fk_odds_adapt(&lesson->odds, symbol);
    lesson->cost += logarithm_of(range) - logarithm_of(at->range);
    if (FK_LIKELY(at->range >> FK_REST_BITS)) return;
    encoder->digits[at->digit_count++] = at->low >> FK_REST_BITS;
    at->low = fk_low_bits(at->low, FK_REST_BITS) << FK_DIGIT_BITS;
    at->range <<= FK_DIGIT_BITS;
}

FK_INLINE void code_tokens(fk_encoder *encoder, fk_encoder_place *at, fk_passage passage) {
    unsigned char *const plain = encoder->plain;
    for (size_t i = 0; i < passage.count; i++) {
        const fk_token token = passage.tokens[i];
        const uint32_t context = token.code >> 10, size = token.code & 63;
        if (FK_LIKELY(context != FK_NO_SYMBOL))
            code_symbol(encoder, at, context, token.code >> 6 & 15);
        at->lesson->cost += size << 8;
        at->spare_bits |= (uint64_t)token.plain << at->spare_count;
        at->spare_count += size;
        fk_store(plain + at->plain_size, at->spare_bits, sizeof at->spare_bits);
        at->plain_size += at->spare_count / 8;
        at->spare_bits >>= at->spare_count & 56;
        at->spare_count %= 8;
    }
}

// It stops early once the size is past `limit`.
static fk_status code(fk_encoder *encoder, fk_passage passage, size_t limit) {
    while (passage.count > 0 && fk_encoder_size(encoder) <= limit) {
        if (!make_room_for_a_stride(encoder)) return FK_NO_MEMORY;
        const size_t count = fk_min_size(passage.count, STRIDE);
        fk_encoder_place at = encoder->at;
        code_tokens(encoder, &at, (fk_passage){passage.tokens, count});
        encoder->at = at;
        passage = (fk_passage){passage.tokens + count, passage.count - count};
    }
    return FK_OK;
}

fk_status fk_encoder_add(fk_encoder *encoder, fk_passage first, fk_passage second, size_t room,
                         size_t most) {
    const size_t start = fk_encoder_size(encoder), count = first.count + second.count;
    if (count <= STRIDE && start + MOST_TOKEN_SIZE * count < room) {
        if (!make_room_for_a_stride(encoder)) return FK_NO_MEMORY;
        fk_encoder_place at = encoder->at;
        code_tokens(encoder, &at, first);
        code_tokens(encoder, &at, second);
        encoder->at = at;
        return FK_OK;
    }

    const fk_encoder_place before = encoder->at;
    const uint32_t lessons = encoder->draft.count;
    const size_t limit = fk_max_size(room, start + most);
    memcpy(encoder->saved, encoder->draft.lessons, lessons * sizeof(fk_lesson));
    fk_status status = code(encoder, first, limit);
    if (status == FK_OK) status = code(encoder, second, limit);
    const size_t size = fk_encoder_size(encoder);
    if (status == FK_OK && size <= room) return FK_OK;
    encoder->at = before;
    fk_draft_truncate(&encoder->draft, lessons);
    memcpy(encoder->draft.lessons, encoder->saved, lessons * sizeof(fk_lesson));
    return status != FK_OK ? status : size > limit ? FK_TOO_LARGE : FK_FULL;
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
    if (at->spare_count) out[size++] = (unsigned char)at->spare_bits;
    for (size_t i = at->plain_size; i-- > 0;) out[size++] = encoder->plain[i];
    return size;
}
