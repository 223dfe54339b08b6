/// @file
/// Containers as compact payloads: only the live entries, field by field, so that padding, capacity
/// and history never reach the wire. docs/formats.md gives the bytes.
///
/// The codec takes maps and sets, ordered or not, whose keys and values are primitives, ids, fixed
/// strings or structs with a schema. Any other type gives FK_INVALID.
#ifndef FK_CODEC_H
#define FK_CODEC_H

#include <firkin/container.h>

FK_BEGIN_C

/// The size of a payload with no entries.
#define FK_PAYLOAD_HEADER_SIZE 16

/// Sets `*size` to what fk_encode() would write. FK_TOO_LARGE from 4 GiB on.
FK_API fk_status fk_encoded_size(const fk_type *type, fk_bytes block, size_t *size);

/// Writes the payload of `block` to `out`, and sets `*size`. It allocates nothing.
/// FK_FULL, with `*size` set and `out` untouched, if `out_size` is too small.
/// FK_TOO_LARGE if an integer has more bits than its field; `out` then holds no payload.
FK_API fk_status fk_encode(const fk_type *type, fk_bytes block, void *out, size_t out_size,
                           size_t *size);

/// Replaces the entries of `container` with those of `payload`, which need not be trusted.
/// Members that no field covers are zeroed. `scratch` briefly holds a set of the keys.
/// FK_CORRUPT for damaged bytes or a duplicate key, FK_MISMATCH for an unknown version or flag.
FK_API fk_status fk_decode(fk_container *container, fk_bytes payload, fk_allocator scratch);

FK_END_C

#endif
