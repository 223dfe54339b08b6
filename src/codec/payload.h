// The compact payload.
//
//   offset  size  meaning
//   0       4     count of entries
//   4       4     0
//   8       4     size of the payload, this header included
//   12      1     0
//   13      1     version: 1
//   14      2     flags: 0
//   16            all keys, then all values in the same order (value.h)
//
// In place of keys, a pool has its free slots, and a slot map those and then its used slots
// (free_list.h).
#ifndef FK_CODEC_PAYLOAD_H
#define FK_CODEC_PAYLOAD_H

#include <firkin/codec.h>

#define FK_PAYLOAD_VERSION 1

typedef struct fk_payload_header {
    uint32_t count;
    uint32_t reserved_word;
    uint32_t size;
    uint8_t reserved_byte;
    uint8_t version;
    uint16_t flags;
} fk_payload_header;

FK_STATIC_ASSERT(sizeof(fk_payload_header) == FK_PAYLOAD_HEADER_SIZE, "no hidden padding");

#endif
