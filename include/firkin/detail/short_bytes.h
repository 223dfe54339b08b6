// Four overlapping reads of four bytes cover 4 to 16 bytes, so words of mixed lengths take one
// branch. Hashing, comparing and copying a word all take the same one.
#ifndef FK_DETAIL_SHORT_BYTES_H
#define FK_DETAIL_SHORT_BYTES_H

#include <firkin/detail/bits.h>

FK_INLINE bool fk_is_short(size_t size) {
    return size >= 4 && size <= 16;
}

/// Where read 0, 1, 2 or 3 starts.
FK_INLINE size_t fk_short_offset(size_t size, int read) {
    const size_t step = read % 2 ? size >> 3 << 2 : 0;
    return read < 2 ? step : size - 4 - step;
}

/// Reads 0 and 1, or 2 and 3, with the first in the high bits.
FK_INLINE uint64_t fk_short_half(const void *data, size_t size, int half) {
    return fk_load((const char *)data + fk_short_offset(size, 2 * half), 4) << 32 |
           fk_load((const char *)data + fk_short_offset(size, 2 * half + 1), 4);
}

#endif
