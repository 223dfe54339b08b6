// A batch of edits to a world, which happens whole or not at all.
//
// First reserve what each edit needs. If that fails, abandon the batch. Otherwise make the edits,
// none of which can fail, with the containers in the order in which they were reserved. Destroying,
// removing, setting an owner and setting a reserved parent are the world's own calls.
#ifndef FK_WORLD_EDIT_H
#define FK_WORLD_EDIT_H

#include "world/family.h"

typedef struct fk_edit {
    fk_world *world;
    size_t spawns;
    uint32_t first_spare, last_spare; ///< A queue of blocks that wait for their containers.
} fk_edit;

/// A world has one batch at a time.
fk_edit fk_edit_begin(fk_world *world);

/// For fk_world_adopt(), unless it is alive. FK_INVALID if its slot has run out of generations.
fk_status fk_edit_reserve_entity(fk_edit *edit, fk_entity entity);

fk_status fk_edit_reserve_parent(fk_edit *edit, fk_entity child, fk_entity parent);

/// `block` is the container that the entity is to have, and is ignored for a struct or a tag.
fk_status fk_edit_reserve_component(fk_edit *edit, fk_entity entity, fk_component component,
                                    fk_bytes block);

/// Gives back the blocks, and the spare room of the components that were to grow.
void fk_edit_abandon(fk_edit *edit);

/// Adds a tag or a struct unless it is there, and returns where the caller is to write it.
void *fk_edit_put(const fk_edit *edit, fk_entity entity, fk_component component);

void fk_edit_put_container(fk_edit *edit, fk_entity entity, fk_component component, fk_bytes block);

#endif
