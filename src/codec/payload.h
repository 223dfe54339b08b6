// The compact payload.
//
//   offset  size  meaning
//   0       4     count of entries
//   4       4     0
//   8       4     size of the payload, this header included
//   12      1     0
//   13      1     version: 1
//   14      2     flags: 0, or in a packet FK_PAYLOAD_ESCAPES
//   16            all keys, then all values in the same order (value.h)
//
// In place of keys, a pool has its free slots, and a slot map those and then its used slots
// (free_list.h).
#ifndef FK_CODEC_PAYLOAD_H
#define FK_CODEC_PAYLOAD_H

#include "codec/format.h"

#define FK_PAYLOAD_VERSION 1
#define FK_PAYLOAD_ESCAPES 1

typedef struct fk_payload_header {
    uint32_t count;
    uint32_t reserved_word;
    uint32_t size;
    uint8_t reserved_byte;
    uint8_t version;
    uint16_t flags;
} fk_payload_header;

FK_STATIC_ASSERT(sizeof(fk_payload_header) == FK_PAYLOAD_HEADER_SIZE, "no hidden padding");

static inline uint16_t fk_payload_flags(const fk_codec *codec) {
    return codec->purpose == FK_TO_ESCAPE ? FK_PAYLOAD_ESCAPES : 0;
}

/// fk_encode() and fk_decode(), for a codec that is ready and a block that it would accept.
fk_status fk_write_payload(const fk_codec *codec, fk_bytes block, void *out, size_t out_size,
                           size_t *size);
fk_status fk_read_payload(const fk_codec *codec, fk_container *container, fk_bytes payload,
                          fk_allocator scratch);

#endif
