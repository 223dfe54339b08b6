// Parents and children. Only an entity that has either is in the storage of families.
#ifndef FK_WORLD_FAMILY_H
#define FK_WORLD_FAMILY_H

#include "world/storage.h"

/// Siblings are a ring. Both links are null where the parent is.
typedef struct fk_kin {
    FK_ALIGNAS(8) fk_entity parent;
    fk_entity first_child, next, previous;
} fk_kin;

extern const fk_schema fk_family_schema;

/// NULL if it has none. The pointer lasts until any family changes.
static inline fk_kin *fk_family_of(const fk_world *world, fk_entity entity) {
    uint32_t row = fk_storage_row(world, FK_FAMILIES, entity);
    return row == FK_NO_INDEX ? NULL : fk_storage_cell(world, FK_FAMILIES, row);
}

/// Takes the entity from its parent, if it has one.
void fk_family_leave(fk_world *world, fk_entity entity);

/// Whether the links of a sound storage make trees.
bool fk_families_are_sound(const fk_world *world);

#endif
