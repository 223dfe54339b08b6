#include "world/entities.h"

#include "world/births.h"
#include "world/family.h"
#include "world/room.h"

// Marks all that an entity table has for that place in its list.
static void mark_place(const fk_world *world, const fk_header *table, uint32_t place) {
    if (place >= table->slot_counts.end) return;
    const fk_slots tables = fk_slots_of(&fk_entity_table_type, table);
    fk_mark(world, table, sizeof *table);
    fk_mark(world, &tables.by_place[place], sizeof(fk_handle));
    fk_mark(world, &tables.by_slot[fk_handle_slot(tables.by_place[place])], sizeof(fk_slot));
    if (place < table->capacity)
        fk_mark(world, fk_array_element(&fk_entity_table_type, table, place), sizeof(uint32_t));
}

fk_entity fk_entity_in_slot(const fk_world *world, uint32_t slot) {
    const fk_header *entity_table = fk_entity_table_of(world, slot & FK_ENTITY_LOCAL);
    const uint32_t number = slot & ~FK_ENTITY_LOCAL;
    if (number >= entity_table->slot_counts.end) return (fk_entity){0};
    fk_slot found = fk_slots_of(&fk_entity_table_type, entity_table).by_slot[number];
    return (fk_entity){found.place < entity_table->count ? fk_handle_of(slot, found.generation).bits
                                                         : 0};
}

uint64_t fk_rank_end(const fk_world *world) {
    size_t end = fk_max_size(fk_entity_table_of(world, false)->slot_counts.end,
                             fk_entity_table_of(world, true)->slot_counts.end);
    return 2 * fk_align_up(end, FK_PAGE_SLOTS);
}

fk_status fk_world_reserve_entities(fk_world *world, bool is_local, size_t capacity) {
    fk_header plan = *fk_entity_table_of(world, is_local);
    if (capacity <= plan.capacity) return FK_OK;
    if (capacity > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    fk_ops_of(&fk_entity_table_type)->plan(&plan, (uint32_t)capacity);
    uint32_t *births = &world->preamble->births[is_local];
    const size_t had = fk_capacity_at(world, *births);
    fk_status status = fk_world_grow(world, &fk_long_words_type, births, plan.slot_room);
    if (status == FK_OK)
        status = fk_world_grow(world, &fk_entity_table_type, &world->roots->entity_tables[is_local],
                               capacity);
    if (status != FK_OK) fk_world_shorten(world, &fk_long_words_type, births, had);
    return status;
}

static fk_status make_room(fk_world *world, bool is_local, size_t extra, size_t slots) {
    const fk_header *entity_table = fk_entity_table_of(world, is_local);
    size_t needed = entity_table->count + extra;
    if (slots > entity_table->slot_room)
        needed = fk_max_size(slots, (size_t)entity_table->capacity + 1);
    if (needed <= entity_table->capacity) return FK_OK;
    fk_note_peak(world);
    return fk_grow_entity_table(world, is_local, needed);
}

fk_status fk_world_make_room_to_spawn(fk_world *world, bool is_local, size_t count) {
    const fk_header *entity_table = fk_entity_table_of(world, is_local);
    return make_room(world, is_local, count,
                     (size_t)entity_table->count + entity_table->slot_counts.retired + count);
}

fk_entity fk_upcoming_entity(const fk_world *world, bool is_local, uint32_t turn) {
    const fk_header *entity_table = fk_entity_table_of(world, is_local);
    const uint32_t place = entity_table->count + turn, retired = entity_table->slot_counts.retired;
    return fk_entity_of_handle(
        place + retired < entity_table->slot_counts.end
            ? fk_slots_of(&fk_entity_table_type, entity_table).by_place[place]
            : fk_handle_of(place + retired, 1),
        is_local);
}

FK_INLINE fk_entity spawn(fk_world *world, bool is_local) {
    if (!world->is_writable) return (fk_entity){0};
    if (FK_UNLIKELY(fk_slot_map_is_full(fk_entity_table_of(world, is_local))) &&
        fk_room_for_entity(world, is_local) != FK_OK)
        return (fk_entity){0};
    fk_header *table = fk_entity_table_of(world, is_local);
    const uint32_t owner = FK_NO_OWNER;
    const fk_entity entity =
        fk_entity_of_handle(fk_slot_map_append(&fk_entity_table_type, table, &owner), is_local);
    fk_set_birth(world, (uint32_t)entity.bits, ++world->last_birth);
    if (FK_UNLIKELY(world->tlsf.marks)) {
        mark_place(world, table, table->count - 1);
        if (table->slot_counts.retired) mark_place(world, table, table->slot_counts.end - 1);
    } else {
        world->front.newest = entity;
        world->preamble->is_tidy[is_local] = false; // For the rows that fk_storage_push() adds.
    }
    return entity;
}

fk_entity fk_world_spawn(fk_world *world) {
    return spawn(world, world->client_count != 0);
}

fk_entity fk_world_spawn_local(fk_world *world) {
    return spawn(world, true);
}

fk_status fk_world_make_room_for(fk_world *world, fk_entity entity, size_t extra) {
    const fk_header *entity_table = fk_entity_table_of(world, fk_entity_is_local(entity));
    const uint32_t slot = fk_handle_slot(fk_handle_of_entity(entity));
    fk_slots tables = fk_slots_of(&fk_entity_table_type, entity_table);
    if (slot < entity_table->slot_counts.end &&
        fk_handle_generation(tables.by_place[tables.by_slot[slot].place]) == 0)
        return FK_INVALID;
    return make_room(world, fk_entity_is_local(entity), extra, (size_t)slot + 1);
}

void fk_world_adopt(fk_world *world, fk_entity entity) {
    fk_container entity_table = fk_world_attach(
        world, &fk_entity_table_type, world->roots->entity_tables[fk_entity_is_local(entity)]);
    const fk_header *table = entity_table.block;
    const uint32_t owner = FK_NO_OWNER, slot = fk_handle_slot(fk_handle_of_entity(entity));
    const fk_slot_counts old = table->slot_counts;
    const uint32_t old_place =
        slot < old.end ? fk_slots_of(&fk_entity_table_type, table).by_slot[slot].place : UINT32_MAX;
    const fk_status status =
        fk_slot_map_insert_at(&entity_table, fk_handle_of_entity(entity), &owner);
    FK_ASSERT(status == FK_OK, "the slot is free, and room has been made for it");
    fk_set_birth(world, (uint32_t)entity.bits, ++world->last_birth);
    world->renewals++;
    if (!world->tlsf.marks) return;
    mark_place(world, table, table->count - 1);
    mark_place(world, table, old_place);
    for (uint32_t place = old.end - old.retired; slot >= old.end && place <= slot; place++)
        mark_place(world, table, place);
}

FK_NOINLINE static void mark_removal(const fk_world *world, const fk_header *table,
                                     uint32_t place) {
    mark_place(world, table, place);
    mark_place(world, table, table->count);
    mark_place(world, table, table->slot_counts.end - table->slot_counts.retired);
}

FK_INLINE void destroy_alone(fk_world *world, fk_entity entity) {
    FK_ASSERT(!fk_family_of(world, entity), "an entity leaves its family first");
    fk_header *table = fk_entity_table_of(world, fk_entity_is_local(entity));
    const fk_slots tables = fk_slots_of(&fk_entity_table_type, table);
    const uint32_t place = tables.by_slot[fk_handle_slot(fk_handle_of_entity(entity))].place;
    // These arrive while the rows go.
    fk_prefetch(&tables.by_place[place]);
    fk_prefetch(fk_array_element(&fk_entity_table_type, table, place));
    world->front.newest.bits = 0;
    world->front.host.changes++;
    fk_storage_remove_all(world, entity);
    fk_slot_map_erase(&fk_entity_table_type, table, place);
    if (FK_UNLIKELY(world->tlsf.marks)) mark_removal(world, table, place);
}

FK_NOINLINE static void destroy_with_descendants(fk_world *world, fk_entity entity) {
    for (fk_entity at = entity;;) {
        const fk_relatives *family = fk_family_of(world, at);
        if (family && family->first_child.bits) {
            if (fk_entity_is_local(at) && !fk_entity_is_local(family->first_child))
                fk_family_leave(world, family->first_child);
            else
                at = family->first_child;
            continue;
        }
        fk_entity parent = family ? family->parent : entity;
        if (family) fk_family_leave(world, at);
        destroy_alone(world, at);
        if (at.bits == entity.bits) return;
        at = parent;
    }
}

bool fk_world_destroy(fk_world *world, fk_entity entity) {
    if (!world->is_writable || fk_is_singleton(entity) || !fk_owner_of(world, entity)) return false;
    if (FK_UNLIKELY(fk_family_of(world, entity)))
        destroy_with_descendants(world, entity);
    else
        destroy_alone(world, entity);
    return true;
}

bool fk_world_is_alive(const fk_world *world, fk_entity entity) {
    return fk_owner_of(world, entity) != NULL;
}

size_t fk_world_entity_count(const fk_world *world) {
    return (size_t)fk_entity_table_of(world, false)->count - 1 +
           fk_entity_table_of(world, true)->count;
}

fk_status fk_world_set_owner(fk_world *world, fk_entity entity, uint32_t owner) {
    if (!world->is_writable || fk_is_singleton(entity)) return FK_INVALID;
    uint32_t *kept = fk_owner_of(world, entity);
    if (!kept) return FK_NOT_FOUND;
    *kept = owner;
    fk_mark(world, kept, sizeof *kept);
    return FK_OK;
}

uint32_t fk_world_owner(const fk_world *world, fk_entity entity) {
    const uint32_t *kept = fk_owner_of(world, entity);
    return kept ? *kept : FK_NO_OWNER;
}
