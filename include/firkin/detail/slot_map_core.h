// The slot map. A handle is a slot's number, and above it the slot's generation, from 1 up.
//
//   size                    meaning
//   capacity * value size   the values, of which the first `count` are in use
//   slot room * 8           each slot's generation and its place in the list below
//   slot room * 8           a list of the first `end` slots: those of the values, in their
//                           order; the free ones, in the order of reuse; the retired ones
//
// The list has a slot as the next handle that it will give out. That generation is above all
// that the slot has had, adopted ones too, or 0 if none is left.
#ifndef FK_DETAIL_SLOT_MAP_CORE_H
#define FK_DETAIL_SLOT_MAP_CORE_H

#include <firkin/detail/array_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_slot_map)

typedef struct fk_slot {
    uint32_t generation; // Of its latest value.
    uint32_t place;
} fk_slot;

/// A slot map's tables, located in its block. They last until the block is resized.
typedef struct fk_slots {
    fk_slot *by_slot;
    fk_handle *by_place;
} fk_slots;

/// Grows until there is room for a value and a slot for it.
FK_API fk_status fk_slot_map_grow(fk_container *map);

FK_API fk_status fk_slot_map_insert_at(fk_container *map, fk_handle handle, const void *value);

/// Takes the first free slot out of use for good.
FK_API FK_COLD void fk_slot_map_retire(const fk_type *type, fk_header *block);

FK_INLINE uint64_t fk_slots_offset(const fk_type *type, const fk_header *plan) {
    return fk_align_up(fk_body_offset(type) + (uint64_t)plan->capacity * type->entry_size, 8);
}

FK_INLINE fk_slots fk_slots_of(const fk_type *type, const fk_header *block) {
    fk_slot *by_slot = (fk_slot *)(void *)fk_words_at(block, fk_slots_offset(type, block));
    fk_slots tables = {by_slot, (fk_handle *)(void *)(by_slot + block->slot_room)};
    return tables;
}

FK_INLINE fk_handle fk_handle_of(uint32_t slot, uint32_t generation) {
    fk_handle handle = {(uint64_t)generation << 32 | slot};
    return handle;
}

FK_INLINE uint32_t fk_handle_slot(fk_handle handle) {
    return (uint32_t)handle.bits;
}

FK_INLINE uint32_t fk_handle_generation(fk_handle handle) {
    return (uint32_t)(handle.bits >> 32);
}

FK_INLINE fk_handle fk_handle_after(fk_handle handle) {
    handle.bits += (uint64_t)1 << 32;
    return handle;
}

FK_INLINE void fk_slots_assign(fk_slots tables, fk_handle next, uint32_t place) {
    tables.by_place[place] = next;
    tables.by_slot[fk_handle_slot(next)].place = place;
}

FK_INLINE void fk_slots_exchange(fk_slots tables, uint32_t a, uint32_t b) {
    fk_handle at_a = tables.by_place[a], at_b = tables.by_place[b];
    fk_slots_assign(tables, at_b, a);
    fk_slots_assign(tables, at_a, b);
}

FK_INLINE fk_handle fk_slot_map_handle_at(const fk_type *type, const fk_header *block,
                                          size_t index) {
    fk_slots tables = fk_slots_of(type, block);
    uint32_t slot = fk_handle_slot(tables.by_place[index]);
    return fk_handle_of(slot, tables.by_slot[slot].generation);
}

/// Makes a fresh slot the last of the free ones. There is room for it.
FK_INLINE void fk_slots_open_fresh(fk_slots tables, fk_header *block) {
    uint32_t slot = block->slot_counts.end++, place = slot - block->slot_counts.retired;
    if (FK_UNLIKELY(place != slot)) fk_slots_assign(tables, tables.by_place[place], slot);
    fk_slots_assign(tables, fk_handle_of(slot, 1), place);
}

FK_INLINE bool fk_slot_map_is_full(const fk_header *block) {
    return block->count == block->capacity ||
           block->count + block->slot_counts.retired == block->slot_room;
}

/// Gives a slot to the value after the last, which the caller writes. The block is not full.
FK_INLINE fk_handle fk_slot_map_extend(const fk_type *type, fk_header *block) {
    const uint32_t count = block->count;
    fk_slots tables = fk_slots_of(type, block);
    if (count + block->slot_counts.retired == block->slot_counts.end)
        fk_slots_open_fresh(tables, block);
    fk_handle handle = tables.by_place[count];
    tables.by_place[count] = fk_handle_after(handle);
    tables.by_slot[fk_handle_slot(handle)].generation = fk_handle_generation(handle);
    block->count = count + 1;
    return handle;
}

FK_INLINE fk_handle fk_slot_map_append(const fk_type *type, fk_header *block, const void *value) {
    unsigned char *element = fk_array_element(type, block, block->count);
    const fk_handle handle = fk_slot_map_extend(type, block);
    memcpy(element, value, type->entry_size);
    return handle;
}

/// The block, grown if it was full. NULL if it could not grow.
FK_INLINE fk_header *fk_slot_map_with_room(fk_container *map) {
    fk_header *block = fk_writable(map);
    if (FK_LIKELY(!fk_slot_map_is_full(block))) return block;
    return fk_slot_map_grow(map) == FK_OK ? fk_writable(map) : NULL;
}

FK_INLINE fk_handle fk_slot_map_insert(const fk_type *type, fk_container *map, const void *value) {
    fk_header *block = fk_slot_map_with_room(map);
    return block ? fk_slot_map_append(type, block, value) : fk_handle_of(0, 0);
}

/// Whether the handle names a value, and if so the value's index.
FK_INLINE bool fk_slot_map_locate(const fk_type *type, const fk_header *block, fk_handle handle,
                                  uint32_t *index) {
    if (FK_UNLIKELY(fk_handle_slot(handle) >= block->slot_counts.end)) return false;
    const fk_slot *slot = &fk_slots_of(type, block).by_slot[fk_handle_slot(handle)];
    *index = slot->place;
    return slot->generation == fk_handle_generation(handle) && slot->place < block->count;
}

FK_INLINE void *fk_slot_map_get(const fk_type *type, const fk_header *block, fk_handle handle) {
    uint32_t index;
    if (!fk_slot_map_locate(type, block, handle, &index)) return NULL;
    unsigned char *value = fk_array_element(type, block, index);
    FK_ASSUME(value != NULL);
    return value;
}

FK_INLINE void *fk_slot_map_find(const fk_type *type, const fk_container *map, fk_handle handle) {
    (void)fk_readable(map);
    const fk_header *block = fk_block_or_placeholder(map);
    void *value = fk_slot_map_get(type, block, handle);
    if (FK_LIKELY(value || !fk_is_placeholder(block))) return value;
    fk_handle spare = handle; // Passing the original would keep it out of a register.
    return fk_find_slowly(map, &spare);
}

FK_INLINE void fk_slot_map_erase(const fk_type *type, fk_header *block, uint32_t index) {
    fk_slots tables = fk_slots_of(type, block);
    uint32_t last = --block->count;
    bool is_spent = fk_handle_generation(tables.by_place[index]) == 0;
    fk_slots_exchange(tables, index, last);
    memmove(fk_array_element(type, block, index), fk_array_element(type, block, last),
            type->entry_size);
    if (FK_UNLIKELY(is_spent)) fk_slot_map_retire(type, block);
}

FK_INLINE bool fk_slot_map_remove(const fk_type *type, fk_header *block, fk_handle handle) {
    uint32_t index;
    if (!fk_slot_map_locate(type, block, handle, &index)) return false;
    fk_slot_map_erase(type, block, index);
    return true;
}

FK_INLINE fk_cursor fk_slot_map_begin(const fk_type *type, const fk_header *block) {
    return fk_array_begin(type, block);
}

FK_INLINE bool fk_slot_map_next(const fk_type *type, fk_cursor *cursor) {
    return fk_array_next(type, cursor);
}

FK_INLINE bool fk_slot_map_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    const fk_handle current = {cursor->identity};
    if (change.removed && fk_slot_map_get(type, cursor->block, current)) cursor->entry = NULL;
    return fk_array_resume(type, cursor, change);
}

FK_INLINE void fk_slot_map_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_slot_map_erase(type, cursor->block, (uint32_t)cursor->place);
    fk_array_step_back(cursor);
}

FK_END_C

#endif
