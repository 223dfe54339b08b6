// The rare paths of the slot map, and its erased interface.
#include "containers/slot_map.h"

void fk_slot_map_plan(fk_header *header, uint32_t capacity) {
    size_t slots =
        (size_t)capacity + (capacity > header->capacity ? header->slot_counts.retired : 0);
    header->slot_room =
        (uint32_t)fk_max_size(header->slot_room, fk_min_size(slots, FK_MAX_CAPACITY));
    header->capacity = capacity;
    header->hash_shift = 0;
}

// Grows unless one more value fits, and `slots` slots do.
static fk_status make_room(fk_container *map, size_t slots) {
    fk_header planned = *fk_block_of(map);
    if (planned.count < planned.capacity && slots <= planned.slot_room) return FK_OK;
    if (planned.count == FK_MAX_CAPACITY || slots > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    if (planned.count == planned.capacity)
        fk_slot_map_plan(&planned,
                         (uint32_t)fk_doubled(planned.capacity, (size_t)planned.count + 1));
    if (slots > planned.slot_room)
        planned.slot_room = (uint32_t)fk_doubled(planned.slot_room, slots);
    return fk_container_grow_to(map, &planned, 0);
}

fk_status fk_slot_map_grow(fk_container *map) {
    return make_room(map,
                     (size_t)fk_block_of(map)->count + fk_block_of(map)->slot_counts.retired + 1);
}

static bool is_spent(fk_slots tables, uint32_t place) {
    return fk_handle_generation(tables.by_place[place]) == 0;
}

fk_status fk_slot_map_insert_at(fk_container *map, fk_handle handle, const void *value) {
    uint32_t slot = fk_handle_slot(handle), generation = fk_handle_generation(handle);
    if (generation == 0 || slot >= FK_MAX_CAPACITY) return FK_INVALID;
    const fk_header *old = fk_block_of(map);
    if (slot < old->slot_counts.end) {
        fk_slots tables = fk_slots_of(map->type, old);
        uint32_t place = tables.by_slot[slot].place;
        if (place < old->count) return FK_EXISTS;
        if (is_spent(tables, place)) return FK_INVALID;
    }
    fk_status status = make_room(map, (size_t)slot + 1);
    if (status != FK_OK) return status;

    fk_header *block = fk_block_of(map);
    fk_slots tables = fk_slots_of(map->type, block);
    while (block->slot_counts.end <= slot) fk_slots_open_fresh(tables, block);
    FK_ASSERT(tables.by_slot[slot].place >= block->count, "the slot is free");
    fk_slots_exchange(tables, tables.by_slot[slot].place, block->count);
    tables.by_slot[slot].generation = generation;
    fk_handle *next = &tables.by_place[block->count];
    if (generation >= fk_handle_generation(*next)) *next = fk_handle_after(handle);
    memcpy(fk_array_element(map->type, block, block->count++), value, map->type->entry_size);
    return FK_OK;
}

void fk_slot_map_retire(const fk_type *type, fk_header *block) {
    block->slot_counts.retired++;
    fk_slots_exchange(fk_slots_of(type, block), block->count,
                      block->slot_counts.end - block->slot_counts.retired);
}

// A slot that was ever used stays, since only its generation keeps old handles stale.
void fk_slot_map_tighten(const fk_type *type, const fk_header *block, fk_header *planned) {
    (void)type;
    planned->slot_room = block->slot_counts.end;
}

static uint64_t by_place_offset(const fk_type *type, const fk_header *header) {
    return fk_slots_offset(type, header) + (uint64_t)header->slot_room * sizeof(fk_slot);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return by_place_offset(type, header) + (uint64_t)header->slot_room * sizeof(fk_handle) -
           fk_body_offset(type);
}

void fk_slot_map_list_sections(fk_section sections[FK_SLOT_MAP_SECTIONS], const fk_type *type,
                               const fk_header *block, const fk_header *old) {
    const uint64_t end = block->slot_counts.end;
    sections[0] = (fk_section){fk_slots_offset(type, old), fk_slots_offset(type, block),
                               end * sizeof(fk_slot)};
    sections[1] = (fk_section){by_place_offset(type, old), by_place_offset(type, block),
                               end * sizeof(fk_handle)};
}

static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    fk_section sections[FK_SLOT_MAP_SECTIONS];
    fk_slot_map_list_sections(sections, type, block, old);
    fk_move_sections(block, sections, FK_SLOT_MAP_SECTIONS);
}

static void clear(const fk_type *type, fk_header *block) {
    fk_slots tables = fk_slots_of(type, block);
    while (block->count > 0)
        if (is_spent(tables, --block->count)) fk_slot_map_retire(type, block);
}

static void copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source) {
    fk_slots to = fk_slots_of(type, block), from = fk_slots_of(source_type, source);
    memcpy(to.by_slot, from.by_slot, block->slot_counts.end * sizeof(fk_slot));
    memcpy(to.by_place, from.by_place, block->slot_counts.end * sizeof(fk_handle));
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    const fk_slot_counts counts = block->slot_counts;
    if (block->slot_room > FK_MAX_CAPACITY || counts.end > block->slot_room ||
        (uint64_t)block->count + counts.retired > counts.end)
        return false;
    fk_slots tables = fk_slots_of(type, block);
    for (uint32_t place = 0; place < counts.end; place++) {
        uint32_t slot = fk_handle_slot(tables.by_place[place]);
        if (slot >= counts.end || tables.by_slot[slot].place != place) return false;
        uint32_t generation = tables.by_slot[slot].generation;
        bool is_retired = place >= counts.end - counts.retired;
        if (place < block->count ? generation == 0 : is_retired != is_spent(tables, place))
            return false;
    }
    return true;
}

bool fk_slot_map_find_handle(const fk_type *type, const void *key, fk_cursor *cursor) {
    uint32_t index;
    if (!fk_slot_map_locate(type, cursor->block, fk_load_handle(key), &index)) return false;
    fk_array_show(type, cursor, index);
    return true;
}

bool fk_slot_map_resume_walk(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_slot_map_resume(type, cursor, change);
}

void fk_slot_map_view(fk_walk *walk) {
    walk->key_view.handle =
        fk_slot_map_handle_at(walk->type, walk->cursor.block, walk->cursor.place);
    walk->cursor.identity = walk->key_view.handle.bits;
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    void *old = fk_slot_map_get(map->type, fk_block_of(map), fk_load_handle(key));
    if (!old) return fk_slot_map_insert_at(map, fk_load_handle(key), value);
    memcpy(old, value, map->type->entry_size);
    return FK_OK;
}

static fk_status remove_handle(fk_container *map, const void *key) {
    return fk_removal(fk_slot_map_remove(map->type, fk_block_of(map), fk_load_handle(key)));
}

const fk_kind_ops fk_slot_map_ops = {
    FK_KIND_NAMED(FK_KIND_SLOT_MAP, "slot_map"),
    FK_SLOT_MAP_OPS,
    .body_size = body_size,
    .rearrange = rearrange,
    .clear = clear,
    .copy_bookkeeping = copy_bookkeeping,
    .is_sound = is_sound,
    .put = put,
    .remove = remove_handle,
};
