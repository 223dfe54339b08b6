// Puts a whole state's entries into a new container, as decoding does.
#ifndef FK_CONTAINERS_FILL_H
#define FK_CONTAINERS_FILL_H

#include "containers/kind.h"

/// Keys and values as `put` takes them. With a `key_size` of 0 the keys are ids, from 1 on.
typedef struct fk_entry_arrays {
    const unsigned char *keys, *values;
    size_t key_size, value_size;
    uint32_t count;
} fk_entry_arrays;

/// Gives the block that a `put` of each entry in turn would. The container is new, is no view, and
/// has room. FK_EXISTS if an entry made no new one, after which it is fit only to be freed.
fk_status fk_container_fill(fk_container *container, const fk_entry_arrays *entries);

#endif
