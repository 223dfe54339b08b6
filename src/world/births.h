// Tells an entity from another that has its id after a restore, a load or a copy.
//
// Each slot has a birth: a number that the world gives out once, from a count that is outside the
// block and so is never rolled back. Births are in snapshots, but not in saves or checksums.
#ifndef FK_WORLD_BIRTHS_H
#define FK_WORLD_BIRTHS_H

#include "world/world.h"

/// Marks the birth of an entity that was overwritten rather than spawned, which queries still
/// visit.
#define FK_BIRTH_RENEWED ((uint64_t)1 << 63)

/// By slot, with a meaning only for those that are alive. It lasts until the entity table grows.
static inline uint64_t *fk_births_of(const fk_world *world, bool is_local) {
    return fk_elements_at(world, world->preamble->births[is_local], sizeof(uint64_t));
}

static inline uint64_t *fk_birth_in(const fk_world *world, uint32_t slot) {
    return fk_births_of(world, slot & FK_ENTITY_LOCAL) + (slot & ~FK_ENTITY_LOCAL);
}

static inline void fk_set_birth(const fk_world *world, uint32_t slot, uint64_t birth) {
    uint64_t *own = fk_birth_in(world, slot);
    *own = birth;
    fk_mark(world, own, sizeof *own);
}

static inline bool fk_is_spawned_after(uint64_t birth, uint64_t last_birth) {
    return birth > last_birth && birth < FK_BIRTH_RENEWED;
}

/// 0 if the entity is not alive, or the world is a save's. A world and its past give equal births
/// only for the same entity. One entity may get a new birth, where that is in doubt.
uint64_t fk_world_birth(const fk_world *world, fk_entity entity);

/// A number for the snapshots of a new world, which no other world of this process has had.
uint64_t fk_new_origin(const fk_world *world);

/// Gives a living entity a new birth, unless `from` is this world's past and has that very entity.
void fk_renew_birth(fk_world *world, const fk_world *from, fk_entity entity);

/// Gives all entities new births, and marks the block as this world's own.
void fk_renew_births(fk_world *world);

#endif
