#include "net/coder/decoder.h"

uint64_t fk_read_number(fk_decoder *in, uint32_t context, uint64_t most) {
    uint64_t number = fk_read_symbol(in, context);
    if (!fk_expect(in, number < FK_NUMBER_SYMBOLS, FK_CORRUPT)) return 0;
    if (number >= FK_SMALL_NUMBERS) {
        const unsigned below = (unsigned)number - FK_LENGTH_SYMBOL;
        number = (uint64_t)1 << below | fk_read_bits(in, below);
    }
    return fk_expect(in, number <= most, FK_CORRUPT) ? number : 0;
}

fk_status fk_decoder_finish(fk_decoder *in) {
    fk_expect(in, (in->bits.at + 7) / 8 == in->bits.size && fk_peek_bits(&in->bits) == 0,
              FK_CORRUPT);
    return in->status;
}
