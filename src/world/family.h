// Parents and children. Only an entity that has either is in the storage of families.
//
// A row there is shared if its entity is, and has a shared parent or child. Those rows come first,
// in the order that they would have if no entity were local.
#ifndef FK_WORLD_FAMILY_H
#define FK_WORLD_FAMILY_H

#include "world/storage.h"

/// Siblings are a ring. Both links are null where the parent is.
typedef struct fk_relatives {
    FK_ALIGNAS(8) fk_entity parent;
    fk_entity first_child, next, previous;
} fk_relatives;

extern const fk_schema fk_family_schema;

static inline fk_relatives *fk_family_in_row(const fk_world *world, uint32_t row) {
    const uint32_t cells = world->front.storages[FK_FAMILIES].cells;
    return (fk_relatives *)fk_elements_at(world, cells, FK_ALIGNOF(fk_relatives)) + row;
}

/// NULL if it has none. The pointer lasts until any family changes.
static inline fk_relatives *fk_family_of(const fk_world *world, fk_entity entity) {
    uint32_t row = fk_storage_row(world, FK_FAMILIES, entity);
    return row == FK_NO_INDEX ? NULL : fk_family_in_row(world, row);
}

/// Makes an entity that has no parent the last child of one, with room made for both their rows.
void fk_family_join(fk_world *world, fk_entity entity, fk_entity parent);

/// Moves a child to just before one of its siblings.
void fk_family_move_before(fk_world *world, fk_entity entity, fk_entity sibling);

/// Takes the entity from its parent, if it has one.
void fk_family_leave(fk_world *world, fk_entity entity);

/// The descendant of `root` that follows `at`, in a walk that enters only local ones, or null.
fk_entity fk_next_through_locals(const fk_world *world, fk_entity root, fk_entity at);

/// Destroys the entity and its local descendants, but no other of the shared ones.
void fk_destroy_with_locals(fk_world *world, fk_entity entity);

/// The family that a shared entity would have if no entity were local.
fk_relatives fk_shared_relatives(const fk_world *world, fk_entity entity);

bool fk_has_shared_relatives(const fk_world *world, fk_entity entity);

/// Whether a row of any storage would be there if no entity were local.
static inline bool fk_row_is_shared(const fk_world *world, uint32_t index, uint32_t row) {
    return !(fk_storage_slots(world, index)[row] & FK_ENTITY_LOCAL) &&
           (index != FK_FAMILIES ||
            fk_has_shared_relatives(world, fk_storage_entity(world, index, row)));
}

/// Moves the shared rows of a storage that was filled by appending to its front, in their order.
void fk_put_shared_rows_first(fk_world *world, uint32_t index);

/// Whether the links of a sound storage make trees.
bool fk_families_are_sound(const fk_world *world);

#endif
