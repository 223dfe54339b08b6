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
    uint32_t old_capacities[2];       ///< Of the entity tables.
    uint32_t first_spare, last_spare; ///< A queue of blocks that wait for their containers.
    bool only_counts;
    size_t slot_end; ///< Of the spawns that were counted.
} fk_edit;

/// A world has one batch at a time.
fk_edit fk_edit_begin(fk_world *world);

/// For a batch of shared entities that has found the world full. This compacts the world, and gives
/// a batch whose reservations are only counted. Make them all, call fk_edit_grow_in_place(), and
/// then begin the real batch, which needs room only for its containers. Abandon it on failure.
fk_edit fk_edit_begin_counting(fk_world *world);

/// Unless `is_exact`, the arrays get up to half of the free room to spare.
fk_status fk_edit_grow_in_place(const fk_edit *counted, bool is_exact);

/// For fk_world_adopt(), unless it is alive. FK_INVALID if its slot has run out of generations.
fk_status fk_edit_reserve_entity(fk_edit *edit, fk_entity entity);

/// The first is for one side of any number of links, and the second for both sides of one.
fk_status fk_edit_reserve_family(fk_edit *edit, fk_entity entity);
fk_status fk_edit_reserve_parent(fk_edit *edit, fk_entity child, fk_entity parent);

/// `block` is the container that the entity is to have, and is ignored for a struct or a tag.
fk_status fk_edit_reserve_component(fk_edit *edit, fk_entity entity, fk_component component,
                                    fk_bytes block);

/// Reserves the rows of many entities that lack them, in one storage, at less than a call for each.
typedef struct fk_row_tally {
    uint32_t index;
    uint32_t count;
    fk_entity last; ///< Its page is there.
} fk_row_tally;

static inline fk_status fk_tally_row(const fk_edit *edit, fk_row_tally *tally, fk_entity entity) {
    const bool has_page = tally->count++ && fk_page_number((uint32_t)entity.bits) ==
                                                fk_page_number((uint32_t)tally->last.bits);
    tally->last = entity;
    if (has_page) return FK_OK;
    edit->world->registry->entries[tally->index].additions = tally->count;
    return fk_storage_make_room(edit->world, tally->index, entity, 1);
}

static inline fk_status fk_reserve_tallied(const fk_edit *edit, const fk_row_tally *tally) {
    return tally->count ? fk_storage_make_room(edit->world, tally->index, tally->last, tally->count)
                        : FK_OK;
}

/// Gives back the blocks, and gives the arrays the capacities that they had. They may have moved.
void fk_edit_abandon(fk_edit *edit);

/// Adds a tag or a struct unless it is there, and returns where the caller is to write it.
void *fk_edit_put(const fk_edit *edit, fk_entity entity, fk_component component);

void fk_edit_put_container(fk_edit *edit, fk_entity entity, fk_component component, fk_bytes block);

#endif
