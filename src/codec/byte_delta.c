// Each piece is its offset in 7 bytes, its size in 1, and its bytes.
#include "codec/byte_delta.h"

enum { PIECE_SIZE = 32, LEAP_SIZE = 2048, HEAD_SIZE = 8 };

// `from` is NULL where its bytes are not in use.
static void write_range(fk_writer *out, const char *from, const char *to, size_t at, size_t end,
                        uint64_t most) {
    while (at < end && out->size <= most) {
        const size_t leap_end = at + fk_min_size(end - at, LEAP_SIZE);
        if (from && memcmp(from + at, to + at, leap_end - at) == 0) at = leap_end;
        for (size_t size; at < leap_end; at += size) {
            size = fk_min_size(leap_end - at, PIECE_SIZE);
            if (from && memcmp(from + at, to + at, size) == 0) continue;
            fk_write_word(out, (uint64_t)at << 8 | size, HEAD_SIZE);
            fk_write_bytes(out, to + at, size);
        }
    }
}

static size_t clamped(size_t offset, fk_byte_range range) {
    return fk_min_size(fk_max_size(offset, range.start), range.end);
}

void fk_write_byte_delta(fk_writer *out, const fk_type *type, fk_bytes from, fk_bytes to,
                         fk_use use, uint64_t most) {
    FK_ASSERT(from.size == to.size, "a byte delta leaves the size of a block as it is");
    fk_used_bytes had, wanted;
    fk_list_used_bytes(type, from, use, &had);
    fk_list_used_bytes(type, to, use, &wanted);
    for (size_t i = 0; i < wanted.count; i++) {
        const fk_byte_range range = wanted.ranges[i];
        const fk_byte_range shared = {clamped(had.ranges[i].start, range),
                                      clamped(had.ranges[i].end, range)};
        write_range(out, NULL, to.data, range.start, shared.start, most);
        write_range(out, from.data, to.data, shared.start, shared.end, most);
        write_range(out, NULL, to.data, shared.end, range.end, most);
    }
}

void fk_apply_byte_delta(void *block, fk_bytes delta) {
    const unsigned char *pieces = delta.data;
    for (size_t at = 0, size; at < delta.size; at += HEAD_SIZE + size) {
        const uint64_t head = fk_load(pieces + at, HEAD_SIZE);
        size = (uint8_t)head;
        memcpy((char *)block + (size_t)(head >> 8), pieces + at + HEAD_SIZE, size);
    }
}

static void copy_range(void *block, fk_bytes from, size_t start, size_t end) {
    memcpy((char *)block + start, (const char *)from.data + start, end - start);
}

void fk_copy_newly_used_bytes(void *block, const fk_type *type, fk_bytes from, fk_use use) {
    fk_used_bytes had, wanted;
    fk_list_used_bytes(type, (fk_bytes){block, from.size}, use, &had);
    fk_list_used_bytes(type, from, use, &wanted);
    for (size_t i = 0; i < wanted.count; i++) {
        const fk_byte_range range = wanted.ranges[i];
        copy_range(block, from, range.start, clamped(had.ranges[i].start, range));
        copy_range(block, from, clamped(had.ranges[i].end, range), range.end);
    }
}

void fk_revert_byte_delta(void *block, fk_bytes from, fk_bytes delta) {
    for (size_t at = 0, size; at < delta.size; at += HEAD_SIZE + size) {
        const uint64_t head = fk_load((const char *)delta.data + at, HEAD_SIZE);
        size = (uint8_t)head;
        copy_range(block, from, (size_t)(head >> 8), (size_t)(head >> 8) + size);
    }
}
