// Turns symbol lists into bytes: the range-coded symbols from the front, and the plain bits from
// the back. docs/protocol.md has the arithmetic.
#ifndef FK_NET_ENCODER_H
#define FK_NET_ENCODER_H

#include "net/coder/symbols.h"

/// The range is at most 2^56, and gives up a digit of 32 bits once it is below 2^24.
enum { FK_RANGE_BITS = 56, FK_DIGIT_BITS = 32, FK_REST_BITS = FK_RANGE_BITS - FK_DIGIT_BITS };

/// Costs are in 256ths of a bit.
#define FK_COST_OF_A_BYTE 2048

typedef struct fk_encoder_place {
    uint64_t low, range;
    uint64_t spare_bits;
    size_t digit_count, plain_size;
    fk_odds_update *odds_update; ///< That of the last symbol.
    unsigned spare_count;
} fk_encoder_place;

typedef struct fk_encoder {
    fk_recycler *memory;
    fk_draft draft;
    fk_encoder_place at;
    uint64_t *digits; ///< Their carries wait until the end, so that any place can be gone back to.
    unsigned char *plain;

    size_t room; ///< Each of those two holds this many bytes of output.
    fk_odds_update *saved;
} fk_encoder;

/// False if there is no memory, and it is then safe to free.
bool fk_encoder_init(fk_encoder *encoder, fk_recycler *memory, uint32_t contexts);
void fk_encoder_free(fk_encoder *encoder);

/// Gives back the room for output.
void fk_encoder_trim(fk_encoder *encoder);

/// `model` is NULL for even odds.
void fk_encoder_begin(fk_encoder *encoder, const fk_model *model);

/// The bytes that have left the coder, which they do four at a time.
static inline size_t fk_encoder_written(const fk_encoder *encoder) {
    return 4 * encoder->at.digit_count + encoder->at.plain_size;
}

/// No less than fk_encoder_finish() would write now.
static inline size_t fk_encoder_size(const fk_encoder *encoder) {
    const fk_encoder_place *at = &encoder->at;
    return fk_encoder_written(encoder) + (FK_RANGE_BITS + 8 - fk_highest_bit(at->range)) / 8 +
           (at->spare_count + 7) / 8;
}

/// Codes both spans, or neither. FK_FULL if the size would be past `room`, and FK_TOO_LARGE if
/// they alone also take more than `most` bytes.
fk_status fk_encoder_add(fk_encoder *encoder, fk_symbol_span first, fk_symbol_span second,
                         size_t room, size_t most);

/// Returns the size.
size_t fk_encoder_finish(fk_encoder *encoder, unsigned char *out);

#endif
