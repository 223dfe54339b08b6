// Asks for memory that is about to be read.
#ifndef FK_BASE_PREFETCH_H
#define FK_BASE_PREFETCH_H

#include <firkin/detail/bits.h>

#define FK_CACHE_LINE 64

/// That place need not be in the object, which may be NULL.
FK_INLINE void fk_prefetch_past(const void *start, size_t offset) {
    fk_prefetch((const void *)((uintptr_t)start + offset)); // NOLINT(performance-no-int-to-ptr)
}

FK_INLINE void fk_prefetch_bytes(const void *start, size_t size) {
    if (size == 0) return;
    for (size_t at = 0; at < size; at += FK_CACHE_LINE) fk_prefetch_past(start, at);
    fk_prefetch_past(start, size - 1);
}

#endif
