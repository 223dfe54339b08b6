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

// Going back, from a block that deltas have been applied to, to the `from` of the first: the one
// function once, and then the other for each delta.

/// Copies the bytes that `from` uses and the block does not.
void fk_copy_newly_used_bytes(void *block, const fk_type *type, fk_bytes from, fk_use use);

/// Copies the bytes that the delta writes.
void fk_revert_byte_delta(void *block, fk_bytes from, fk_bytes delta);

#endif
