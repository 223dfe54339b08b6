// Between an entity's id and its roster.
#ifndef FK_WORLD_ENTITIES_H
#define FK_WORLD_ENTITIES_H

#include "world/world.h"

static inline fk_header *fk_roster_of(const fk_world *world, bool is_local) {
    return fk_world_block(world, world->roots->rosters[is_local]);
}

static inline fk_handle fk_handle_of_entity(fk_entity entity) {
    return (fk_handle){entity.bits & ~(uint64_t)FK_ENTITY_LOCAL};
}

static inline fk_entity fk_entity_of_handle(fk_handle handle, bool is_local) {
    return (fk_entity){handle.bits && is_local ? handle.bits | FK_ENTITY_LOCAL : handle.bits};
}

static inline bool fk_is_singleton(fk_entity entity) {
    return entity.bits == fk_singleton().bits;
}

/// The generations of the shared or of the local slots. The pointer lasts until the roster grows.
static inline const fk_slot *fk_generations_of(const fk_world *world, bool is_local) {
    return fk_slots_of(&fk_roster_type, fk_roster_of(world, is_local)).slots;
}

/// The entity that has or last had a slot which was ever used.
static inline fk_entity fk_latest_in_slot(const fk_world *world, uint32_t slot) {
    const fk_slot *slots = fk_generations_of(world, slot & FK_ENTITY_LOCAL);
    return (fk_entity){fk_handle_of(slot, slots[slot & ~FK_ENTITY_LOCAL].generation).bits};
}

/// The entity that has the slot, whose top bit is the local one, or null.
fk_entity fk_entity_in_slot(const fk_world *world, uint32_t slot);

/// No slot that was ever used has a rank from this on.
uint64_t fk_rank_end(const fk_world *world);

/// Makes room for the id, and for `extra` entities more than there are. FK_INVALID if its slot has
/// run out of generations.
fk_status fk_world_make_room_for(fk_world *world, fk_entity entity, size_t extra);

/// Spawns the entity, for which there is room, in its slot, which is free.
void fk_world_adopt(fk_world *world, fk_entity entity);

#endif
