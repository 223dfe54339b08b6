#include "world/edit.h"

#include "world/births.h"
#include "world/room.h"

// What a reserved block holds until it is filled. No block is smaller.
typedef struct spare {
    uint32_t next;
    uint32_t component;
    fk_entity entity;
} spare;

static spare *spare_at(const fk_edit *edit, uint32_t offset) {
    return (spare *)(void *)fk_world_block(edit->world, offset);
}

static uint32_t take_spare(fk_edit *edit) {
    const uint32_t offset = edit->first_spare;
    edit->first_spare = spare_at(edit, offset)->next;
    return offset;
}

fk_edit fk_edit_begin(fk_world *world) {
    FK_ASSERT(world->is_writable, "only a writable world is edited");
    for (uint32_t index = 0; index < world->registry->count; index++) {
        fk_registration *known = &world->registry->entries[index];
        known->additions = 0;
        known->old_capacity = (uint32_t)fk_storage_capacity(world, index);
    }
    return (fk_edit){world, .old_capacities = {fk_entity_table_of(world, false)->capacity,
                                               fk_entity_table_of(world, true)->capacity}};
}

fk_edit fk_edit_begin_counting(fk_world *world) {
    fk_edit edit = fk_edit_begin(world);
    edit.only_counts = true;
    fk_world_trim(world);
    fk_world_close_gaps(world, FK_MOVES_ALL);
    return edit;
}

// Spare room that follows the free room lets a world fill up in few compactions.
static size_t with_spare(const fk_world *world, size_t needed, bool is_exact) {
    const uint64_t used = fk_world_used(world), unused = world->tlsf.limit - used;
    return needed +
           (is_exact ? 0 : (size_t)(needed * (unused < used / 2 ? unused : used / 2) / used / 2));
}

static fk_status grow_entity_table(const fk_edit *counted, bool is_exact) {
    fk_world *world = counted->world;
    fk_header planned = *fk_entity_table_of(world, false);
    if (counted->slot_end > FK_MAX_ENTITIES) return FK_FULL;
    fk_ops_of(&fk_entity_table_type)
        ->plan(&planned, (uint32_t)with_spare(world, planned.count + counted->spawns, is_exact));
    planned.slot_room =
        (uint32_t)fk_max_size(planned.slot_room, with_spare(world, counted->slot_end, is_exact));
    return fk_widen_entity_table(world, false, &planned, FK_MOVES_ALL);
}

fk_status fk_edit_grow_in_place(const fk_edit *counted, bool is_exact) {
    fk_world *world = counted->world;
    fk_status status = counted->spawns ? grow_entity_table(counted, is_exact) : FK_OK;
    for (uint32_t index = 0; index < world->registry->count && status == FK_OK; index++) {
        const size_t additions = world->registry->entries[index].additions,
                     needed = fk_storage_count(world, index) + additions;
        if (additions)
            status =
                fk_widen_storage(world, index, with_spare(world, needed, is_exact), FK_MOVES_ALL);
    }
    if (status == FK_OK) fk_world_close_gaps(world, FK_MOVES_ALL);
    return status;
}

fk_status fk_edit_reserve_entity(fk_edit *edit, fk_entity entity) {
    if (fk_world_is_alive(edit->world, entity)) return FK_OK;
    edit->spawns++;
    if (!edit->only_counts) return fk_world_make_room_for(edit->world, entity, edit->spawns);
    FK_ASSERT(!fk_entity_is_local(entity), "only shared entities are counted");
    edit->slot_end = fk_max_size(edit->slot_end, (size_t)(uint32_t)entity.bits + 1);
    return FK_OK;
}

static fk_status reserve_page_in_place(fk_world *world, uint32_t index, fk_entity entity) {
    const fk_status status =
        fk_world_grow_in_place(world, &fk_words_type, &world->roots->storages[index].pages,
                               (size_t)fk_page_number((uint32_t)entity.bits) + 1, FK_MOVES_ALL);
    return status == FK_OK ? fk_storage_make_room(world, index, entity, 0) : status;
}

static fk_status reserve_row(const fk_edit *edit, uint32_t index, fk_entity entity) {
    fk_world *world = edit->world;
    if (fk_storage_row(world, index, entity) != FK_NO_INDEX) return FK_OK;
    const uint32_t additions = ++world->registry->entries[index].additions;
    return edit->only_counts ? reserve_page_in_place(world, index, entity)
                             : fk_storage_make_room(world, index, entity, additions);
}

fk_status fk_edit_reserve_family(fk_edit *edit, fk_entity entity) {
    return reserve_row(edit, FK_FAMILIES, entity);
}

fk_status fk_edit_reserve_parent(fk_edit *edit, fk_entity child, fk_entity parent) {
    const fk_status status = reserve_row(edit, FK_FAMILIES, child);
    return status == FK_OK ? reserve_row(edit, FK_FAMILIES, parent) : status;
}

static bool fits_in_place(const fk_world *world, fk_entity entity, fk_component component,
                          fk_bytes block) {
    const fk_bytes old = fk_component_bytes(world, entity, component);
    return old.data && old.size == block.size &&
           fk_block_align(old.data) == fk_block_align(block.data);
}

fk_status fk_edit_reserve_component(fk_edit *edit, fk_entity entity, fk_component component,
                                    fk_bytes block) {
    fk_world *world = edit->world;
    const fk_status status = reserve_row(edit, component.index, entity);
    if (status != FK_OK || edit->only_counts || !fk_options_of(world, component.index)->type ||
        fits_in_place(world, entity, component, block))
        return status;
    spare *made = fk_allocate(fk_world_allocator(world), block.size, fk_block_align(block.data));
    if (!made) return world->front.host.refusal;
    *made = (spare){0, component.index, entity};
    uint32_t *link =
        edit->first_spare ? &spare_at(edit, edit->last_spare)->next : &edit->first_spare;
    *link = edit->last_spare = fk_world_offset(world, made);
    return FK_OK;
}

void fk_edit_abandon(fk_edit *edit) {
    fk_world *world = edit->world;
    while (edit->first_spare) fk_tlsf_free(&world->tlsf, take_spare(edit));
    for (uint32_t index = 0; index < world->registry->count; index++) {
        const fk_registration *known = &world->registry->entries[index];
        if (!known->additions) continue;
        fk_storage_trim_pages(world, index);
        fk_storage_shorten(world, index,
                           fk_max_size(known->old_capacity, fk_storage_count(world, index)));
    }
    for (size_t is_local = 0; is_local < 2; is_local++) {
        if (fk_entity_table_of(world, is_local)->capacity <= edit->old_capacities[is_local])
            continue;
        fk_trim_entity_table(world, is_local);
        (void)fk_world_reserve_entities(world, is_local, edit->old_capacities[is_local]);
    }
}

void *fk_edit_put(const fk_edit *edit, fk_entity entity, fk_component component) {
    uint32_t row = fk_storage_row(edit->world, component.index, entity);
    if (row == FK_NO_INDEX) row = fk_storage_insert(edit->world, component.index, entity);
    return fk_storage_edit_cell(edit->world, component.index, row);
}

void fk_edit_put_container(fk_edit *edit, fk_entity entity, fk_component component,
                           fk_bytes block) {
    fk_world *world = edit->world;
    const spare *next = edit->first_spare ? spare_at(edit, edit->first_spare) : NULL;
    const bool has_spare =
        next && next->component == component.index && next->entity.bits == entity.bits;
    FK_ASSERT(has_spare || fits_in_place(world, entity, component, block),
              "containers are put in the order in which they were reserved");
    const bool frees = has_spare && fk_world_has(world, entity, component);
    uint32_t *offset = fk_edit_put(edit, entity, component);
    if (frees) fk_tlsf_free(&world->tlsf, *offset);
    if (has_spare) *offset = take_spare(edit);
    fk_mark(world, memcpy(fk_world_block(world, *offset), block.data, block.size), block.size);
}
