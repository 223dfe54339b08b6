#ifndef FK_CONTAINERS_SWAP_H
#define FK_CONTAINERS_SWAP_H

#include <firkin/detail/bits.h>

/// Exchanges two ranges that do not overlap.
FK_INLINE void fk_swap(unsigned char *a, unsigned char *b, size_t size) {
    for (size_t done = 0; done < size; done += 8) {
        size_t part = fk_min_size(size - done, 8);
        uint64_t held = fk_load(a + done, part);
        fk_store(a + done, fk_load(b + done, part), part);
        fk_store(b + done, held, part);
    }
}

/// As memcpy, but a small element whose size is not a constant costs no call.
FK_INLINE void fk_copy_element(void *target, const void *source, size_t size) {
    unsigned char *to = target;
    const unsigned char *from = source;
    if (size < 4 || size > 128) {
        memcpy(to, from, size);
    } else if (size < 8) {
        memcpy(to, from, 4);
        if (size > 4) memcpy(to + size - 4, from + size - 4, 4);
    } else if (size < 16) {
        memcpy(to, from, 8);
        if (size > 8) memcpy(to + size - 8, from + size - 8, 8);
    } else {
        for (size_t at = 0; at + 16 < size; at += 16) memcpy(to + at, from + at, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    }
}

#endif
