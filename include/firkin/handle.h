/// @file
/// Generational ids. A zeroed one is null.
#ifndef FK_HANDLE_H
#define FK_HANDLE_H

#include <stdint.h>

/// Names a value in a container: an index and a generation.
typedef struct fk_handle {
    uint64_t bits;
} fk_handle;

/// Names an entity.
typedef struct fk_entity {
    uint64_t bits;
} fk_entity;

#endif
