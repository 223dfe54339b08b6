// The bytes in which one block differs from another. Unlike a delta, it restores every entry's
// place and every index, so applying it is only copying. It holds padding, so it is never sent or
// stored.
#ifndef FK_CODEC_BYTE_DELTA_H
#define FK_CODEC_BYTE_DELTA_H

#include "codec/bytes.h"
#include "containers/used_bytes.h"

/// The blocks have one type and size. It stops once it has written more than `most` bytes.
void fk_write_byte_delta(fk_writer *out, const fk_type *type, fk_bytes from, fk_bytes to,
                         fk_use use, uint64_t most);

/// Gives a block that has the used bytes of `from` those of `to`.
void fk_apply_byte_delta(void *block, fk_bytes delta);

/// Gives a block that has the used bytes of `to` those of `from`, which the delta was written from.
void fk_revert_byte_delta(void *block, const fk_type *type, fk_bytes from, fk_bytes delta,
                          fk_use use);

#endif
