#include "world/births.h"

#include "base/atomic.h"

#include <firkin/hash.h>

static fk_atomic_number worlds_made;

// The address alone would not do: a snapshot can outlive its world, whose place the next one takes.
uint64_t fk_new_origin(const fk_world *world) {
    return fk_hash_u64((uintptr_t)world, (uint64_t)fk_atomic_increment(&worlds_made));
}

uint64_t fk_world_birth(const fk_world *world, fk_entity entity) {
    if (!world->preamble || !fk_world_is_alive(world, entity)) return 0;
    return *fk_birth_in(world, (uint32_t)entity.bits);
}

void fk_renew_birth(fk_world *world, const fk_world *from, fk_entity entity) {
    const uint64_t *birth = fk_birth_in(world, (uint32_t)entity.bits);
    world->renewals++;
    if (*birth != fk_world_birth(from, entity) || from->preamble->origin != world->origin)
        fk_set_birth(world, (uint32_t)entity.bits, ++world->last_birth | FK_BIRTH_RENEWED);
}

void fk_renew_births(fk_world *world) {
    world->preamble->origin = world->origin;
    world->renewals++;
    for (size_t i = 0; i < 2; i++) {
        uint64_t *births = fk_births_of(world, i), last = world->last_birth;
        const uint32_t end = fk_entity_table_of(world, i)->slot_counts.end;
        for (uint32_t slot = 0; slot < end; slot++) births[slot] = ++last | FK_BIRTH_RENEWED;
        world->last_birth = last;
        fk_mark(world, births, end * sizeof *births);
    }
}
