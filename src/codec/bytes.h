// Writes and reads a run of bytes. Both keep their first failure, and are harmless after it, so
// callers check once at the end and in loops.
#ifndef FK_CODEC_BYTES_H
#define FK_CODEC_BYTES_H

#include "codec/workspace.h"

#include <firkin/detail/bits.h>

/// Past `room` it only counts.
typedef struct fk_writer {
    unsigned char *start;
    size_t room;
    uint64_t size;
    fk_status status;
    uint32_t escapes; ///< How many numbers were written whole, because they did not fit.
} fk_writer;

static inline fk_writer fk_writer_to(void *out, size_t out_size) {
    return (fk_writer){.start = out, .room = out ? out_size : 0};
}

/// The next `size` bytes, or NULL if they are past the room.
static inline unsigned char *fk_write_space(fk_writer *out, uint64_t size) {
    out->size += size;
    return size != 0 && out->size <= out->room ? out->start + (out->size - size) : NULL;
}

static inline void fk_write_bytes(fk_writer *out, const void *bytes, size_t size) {
    unsigned char *space = fk_write_space(out, size);
    if (space) memcpy(space, bytes, size);
}

static inline void fk_write_word(fk_writer *out, uint64_t word, size_t size) {
    unsigned char *space = fk_write_space(out, size);
    if (space) fk_store(space, word, size);
}

/// Seven bits to a byte, the lowest first, with the top bit set in all but the last.
static inline void fk_write_varint(fk_writer *out, uint64_t number) {
    size_t size = 1;
    for (uint64_t rest = number >> 7; rest; rest >>= 7) size++;
    unsigned char *space = fk_write_space(out, size);
    for (; space && number >= 0x80; number >>= 7) *space++ = (unsigned char)(number | 0x80);
    if (space) *space = (unsigned char)number;
}

/// Sets `*size`, and tells how the writing went. After a failure the first `header_size` bytes are
/// zeroed, which no reader accepts.
static inline fk_status fk_writer_finish(fk_writer *out, size_t header_size, size_t *size) {
    if (out->status == FK_OK && out->size > UINT32_MAX) out->status = FK_TOO_LARGE;
    *size = out->status == FK_OK ? (size_t)out->size : 0;
    if (out->status == FK_OK && out->size > out->room) out->status = FK_FULL;
    if (out->status != FK_OK && out->room)
        memset(out->start, 0, fk_min_size(header_size, out->room));
    return out->status;
}

typedef struct fk_reader {
    const unsigned char *at, *end;
    fk_workspace *memory;
    uint64_t allowance; ///< How much more memory the values that it reads may take.
    fk_status status;
} fk_reader;

/// `bytes` has data.
static inline fk_reader fk_reader_of(fk_bytes bytes, fk_workspace *memory, uint64_t allowance) {
    const unsigned char *start = bytes.data;
    return (fk_reader){start, start + bytes.size, memory, allowance, FK_OK};
}

static inline size_t fk_unread(const fk_reader *in) {
    return (size_t)(in->end - in->at);
}

/// Fails with `status` unless `holds`. Returns whether all is still well.
static inline bool fk_require(fk_reader *in, bool holds, fk_status status) {
    if (!holds && in->status == FK_OK) {
        in->status = status;
        in->at = in->end;
    }
    return holds && in->status == FK_OK;
}

static inline bool fk_require_ok(fk_reader *in, fk_status status) {
    return fk_require(in, status == FK_OK, status);
}

/// The next `size` bytes in place, or NULL.
static inline const unsigned char *fk_read_bytes(fk_reader *in, uint64_t size) {
    if (!fk_require(in, size <= fk_unread(in), FK_CORRUPT)) return NULL;
    in->at += size;
    return in->at - size;
}

static inline uint64_t fk_read_word(fk_reader *in, size_t size) {
    const unsigned char *bytes = fk_read_bytes(in, size);
    return bytes ? fk_load(bytes, size) : 0;
}

/// Takes only the shortest form of a number up to `most`, which is below 2^35. 0 on failure.
static inline uint64_t fk_read_varint(fk_reader *in, uint64_t most) {
    uint64_t number = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte >= 0x80 && shift < 35; shift += 7) {
        byte = fk_read_word(in, 1);
        number |= (byte & 0x7F) << shift;
    }
    bool is_shortest = byte < 0x80 && (byte != 0 || shift == 7);
    return fk_require(in, is_shortest && number <= most, FK_CORRUPT) ? number : 0;
}

static inline bool fk_require_allowance(fk_reader *in, uint64_t size) {
    if (!fk_require(in, size <= in->allowance, FK_TOO_LARGE)) return false;
    in->allowance -= size;
    return true;
}

/// Zeroed memory for what is being read, or NULL. It lasts as long as the workspace.
static inline void *fk_reader_space(fk_reader *in, uint64_t size, size_t align) {
    void *space = in->status == FK_OK ? fk_workspace_take(in->memory, size, align) : NULL;
    fk_require(in, space != NULL, FK_NO_MEMORY);
    return space ? memset(space, 0, (size_t)size) : NULL;
}

#endif
