// Reads what an encoder wrote. It keeps its first failure and gives zeros from then on, so callers
// check once at the end and in loops.
#ifndef FK_NET_DECODER_H
#define FK_NET_DECODER_H

#include "net/coder/model.h"

typedef struct fk_decoder {
    fk_draft *draft;
    const unsigned char *bytes;
    size_t size;
    size_t front, back; ///< How many bytes have been taken from each end.
    uint64_t offset, range;
    uint64_t spare_bits;
    unsigned spare_count;
    fk_status status;
} fk_decoder;

/// `model` is NULL for even odds.
fk_decoder fk_decoder_of(fk_bytes bytes, fk_draft *draft, const fk_model *model);

/// Fails with `status` unless `holds`. Returns whether all is still well.
static inline bool fk_expect(fk_decoder *in, bool holds, fk_status status) {
    if (!holds && in->status == FK_OK) in->status = status;
    return holds && in->status == FK_OK;
}

unsigned fk_read_symbol(fk_decoder *in, uint32_t context);

/// `size` is at most 64.
uint64_t fk_read_bits(fk_decoder *in, unsigned size);

/// FK_CORRUPT past `most`.
uint64_t fk_read_number(fk_decoder *in, uint32_t context, uint64_t most);

/// No more plain bytes than this can follow.
static inline size_t fk_unheard(const fk_decoder *in) {
    return in->size - in->back;
}

/// FK_CORRUPT unless the two ends have met.
fk_status fk_decoder_finish(fk_decoder *in);

#endif
