// Reads what an encoder wrote. It keeps its first failure, so callers check once at the end and in
// loops.
#ifndef FK_NET_CODER_DECODER_H
#define FK_NET_CODER_DECODER_H

#include "net/coder/encoder.h"

typedef struct fk_decoder {
    fk_bit_reader bits;
    const fk_model *model;
    fk_status status;
} fk_decoder;

static inline fk_decoder fk_decoder_of(fk_bytes bytes, const fk_model *model) {
    return (fk_decoder){{bytes.data, bytes.size, 0}, model, FK_OK};
}

/// Fails with `status` unless `holds`. Returns whether all is still well.
static inline bool fk_expect(fk_decoder *in, bool holds, fk_status status) {
    if (!holds && in->status == FK_OK) in->status = status;
    return holds && in->status == FK_OK;
}

/// 0 after a failure.
FK_INLINE unsigned fk_read_symbol(fk_decoder *in, uint32_t context) {
    const unsigned symbol = fk_take_symbol(&in->bits, fk_code_of(in->model, context));
    return fk_expect(in, symbol < FK_SYMBOLS && in->bits.at <= 8 * (uint64_t)in->bits.size,
                     FK_CORRUPT)
               ? symbol
               : 0;
}

/// `size` is at most 64.
FK_INLINE uint64_t fk_read_bits(fk_decoder *in, unsigned size) {
    if (FK_LIKELY(size <= FK_MOST_BITS)) return fk_take_bits(&in->bits, size);
    const uint64_t low = fk_take_bits(&in->bits, 32);
    return low | fk_take_bits(&in->bits, size - 32) << 32;
}

/// FK_CORRUPT past `most`.
uint64_t fk_read_number(fk_decoder *in, uint32_t context, uint64_t most);

static inline unsigned char fk_read_byte(fk_decoder *in, uint32_t context) {
    const unsigned symbol = fk_read_symbol(in, context);
    if (symbol < FK_SMALL_BYTES) return (unsigned char)symbol;
    fk_expect(in, symbol < FK_BYTE_SYMBOLS, FK_CORRUPT);
    return (unsigned char)(FK_SMALL_BYTES + 4 * (symbol - FK_SMALL_BYTES) + fk_read_bits(in, 2));
}

static inline uint64_t fk_unzigzag(uint64_t number) {
    return number >> 1 ^ (0 - number % 2);
}

/// No more bytes than this can follow.
static inline size_t fk_bytes_left(const fk_decoder *in) {
    return in->bits.at / 8 < in->bits.size ? in->bits.size - (size_t)(in->bits.at / 8) : 0;
}

/// FK_CORRUPT unless only the zeros that fill the last byte are left.
fk_status fk_decoder_finish(fk_decoder *in);

#endif
