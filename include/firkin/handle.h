/// @file
/// Generational ids. A zeroed one is null.
#ifndef FK_HANDLE_H
#define FK_HANDLE_H

#include <stdint.h>

/// Names a value in a container: an index and a generation.
typedef struct fk_handle {
    uint64_t bits;
} fk_handle;

/// Names an entity: a slot in the low half, and its generation in the high one.
typedef struct fk_entity {
    uint64_t bits;
} fk_entity;

/// The bit that sets a world's own entities apart from those that it shares with other worlds.
#define FK_ENTITY_LOCAL UINT32_C(0x80000000)

/// Names a type of component in one world.
typedef struct fk_component {
    uint32_t index;
} fk_component;

#endif
