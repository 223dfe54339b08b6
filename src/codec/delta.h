// The delta. It is empty, or else:
//
//   size    meaning
//   1       version: 2, or 1 without the check; in a packet also 0x81, which is 1 with escapes
//   varint  count of entries in the state that it starts from
//   4       check: the low bits of that state's checksum, as quantized
//           the ops: each a varint, 8 * number + code, and then what its code and the kind call for
//   1       0
#ifndef FK_CODEC_DELTA_H
#define FK_CODEC_DELTA_H

#include "codec/format.h"

enum { FK_UNCHECKED_DELTA = 1, FK_CHECKED_DELTA = 2, FK_ESCAPING_DELTA = 0x81 };

/// The version that this call writes.
static inline unsigned fk_delta_version(const fk_codec *codec) {
    if (codec->purpose == FK_TO_ESCAPE) return FK_ESCAPING_DELTA;
    return codec->options->skips_state_check ? FK_UNCHECKED_DELTA : FK_CHECKED_DELTA;
}

typedef uint32_t fk_state_check;

/// The other codes are those of fk_op_kind.
enum { FK_CODE_END = 0, FK_CODE_CLEAR = 6, FK_CODE_CHANGES = 7, FK_CODE_BITS = 3 };

/// Whether an op's number is the distance to its place from that of the last such op.
static inline bool fk_op_has_place(const fk_codec *codec, fk_op_kind kind) {
    return codec->family == FK_FAMILY_SEQUENCE ||
           (fk_codec_has_moves(codec) && (kind == FK_OP_ADD || kind == FK_OP_MOVE));
}

/// Whether one op stands for several adjacent entries. A single change does not say how many.
static inline bool fk_op_has_run(const fk_codec *codec, fk_op_kind kind) {
    if (codec->family == FK_FAMILY_MULTIMAP) return kind == FK_OP_REMOVE;
    return codec->family == FK_FAMILY_SEQUENCE;
}

/// fk_encode_delta() and fk_apply_delta(), for a codec that is ready and blocks that it would
/// accept.
fk_status fk_write_delta(const fk_codec *codec, fk_bytes from, fk_bytes to, fk_allocator scratch,
                         void *out, size_t out_size, size_t *size);
fk_status fk_read_delta(const fk_codec *codec, fk_container *container, fk_bytes delta,
                        fk_allocator scratch);

#endif
