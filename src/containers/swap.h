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

#endif
