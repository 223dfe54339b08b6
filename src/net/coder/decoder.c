#include "net/coder/decoder.h"

#include "net/coder/encoder.h"

// How far the decoder reads ahead of the digits that the encoder had written.
#define LEAD (FK_RANGE_BITS / 8)

static void take_front(fk_decoder *in, unsigned size) {
    for (; size > 0; size--, in->front++)
        in->offset = in->offset << 8 | (in->front < in->size ? in->bytes[in->front] : 0);
    fk_expect(in, in->front + in->back <= in->size + LEAD, FK_CORRUPT);
}

fk_decoder fk_decoder_of(fk_bytes bytes, fk_draft *draft, const fk_model *model) {
    fk_decoder in = {draft, bytes.data, bytes.size, .range = (uint64_t)1 << FK_RANGE_BITS};
    fk_draft_begin(draft, model);
    take_front(&in, LEAD);
    return in;
}

unsigned fk_read_symbol(fk_decoder *in, uint32_t context) {
    const uint64_t unit = in->range >> FK_ODDS_BITS, share = in->offset / unit;
    if (!fk_expect(in, share < INT16_MAX, FK_CORRUPT)) return 0;
    fk_odds_update *odds_update = in->draft->places[context];
    fk_odds *odds = &(odds_update ? odds_update : fk_draft_load(in->draft, context))->odds;
    unsigned symbol = 0;
    for (unsigned i = 1; i <= FK_SYMBOLS; i++) symbol += odds->bounds[i] <= (int16_t)share;
    in->offset -= unit * (uint16_t)odds->bounds[symbol];
    in->range = unit * (uint16_t)(odds->bounds[symbol + 1] - odds->bounds[symbol]);
    fk_odds_adapt(odds, symbol);
    if (in->range >> FK_REST_BITS == 0) {
        in->range <<= FK_DIGIT_BITS;
        take_front(in, FK_DIGIT_BITS / 8);
    }
    return symbol;
}

uint64_t fk_read_bits(fk_decoder *in, unsigned size) {
    if (size > 32) {
        const uint64_t low = fk_read_bits(in, 32);
        return low | fk_read_bits(in, size - 32) << 32;
    }
    for (; in->spare_count < size; in->spare_count += 8) {
        if (!fk_expect(in, in->back < in->size, FK_CORRUPT)) return 0;
        in->spare_bits |= (uint64_t)in->bytes[in->size - ++in->back] << in->spare_count;
    }
    const uint64_t word = in->spare_bits & (((uint64_t)1 << size) - 1);
    in->spare_bits >>= size;
    in->spare_count -= size;
    return word;
}

uint64_t fk_read_number(fk_decoder *in, uint32_t context, uint64_t most) {
    uint64_t number = fk_read_symbol(in, context);
    if (number >= FK_SMALL_NUMBERS) {
        const unsigned below =
            (unsigned)(number == FK_LONG_NUMBER ? fk_read_bits(in, FK_LENGTH_BITS) : number - 2);
        number = (uint64_t)1 << below | fk_read_bits(in, below);
    }
    return fk_expect(in, number <= most, FK_CORRUPT) ? number : 0;
}

fk_status fk_decoder_finish(fk_decoder *in) {
    const size_t taken = in->front + in->back;
    fk_expect(in, taken >= in->size && taken <= in->size + LEAD && !in->spare_bits, FK_CORRUPT);
    return in->status;
}
