// Pairs the names of today's fields, components or containers with those in a save.
#ifndef FK_WORLD_ALIAS_H
#define FK_WORLD_ALIAS_H

#include <firkin/detail/compiler.h>

#define FK_NO_NAME SIZE_MAX

/// An array of structs that start with a name.
typedef struct fk_names {
    const void *items;
    size_t count, stride, alias_offset;
} fk_names;

#define FK_NAMES_OF(type, items, count)                                                            \
    ((fk_names){items, count, sizeof(type), offsetof(type, alias)})

/// Which of `saved` is the one at `index` in `current`, or FK_NO_NAME. A name that was given up for
/// a new one and then used again goes with the renaming.
size_t fk_find_saved(fk_names saved, fk_names current, size_t index);

#endif
