// The pool.
//
//   size                    meaning
//   capacity * value size   the slots, which from `end` on are fresh
//   capacity * 4            for each below `end`, FK_POOL_IN_USE or its place in the stack
//   capacity * 4            the stack of the `end - count` released slots, the latest on top
//
// A stack, unlike a list through the slots, lets the processor fetch several slots at once.
#ifndef FK_DETAIL_POOL_CORE_H
#define FK_DETAIL_POOL_CORE_H

#include <firkin/detail/array_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_pool)

#define FK_POOL_IN_USE UINT32_MAX

FK_API fk_status fk_pool_grow(fk_container *pool);

FK_INLINE uint64_t fk_pool_places_offset(const fk_type *type, const fk_header *plan) {
    uint64_t end = fk_body_offset(type) + (uint64_t)plan->capacity * type->entry_size;
    return type->entry_align < 4 ? fk_align_up(end, 4) : end;
}

FK_INLINE uint32_t *fk_pool_places(const fk_type *type, const fk_header *block) {
    return fk_words_at(block, fk_pool_places_offset(type, block));
}

FK_INLINE uint32_t *fk_pool_stack(const fk_type *type, const fk_header *block) {
    return fk_pool_places(type, block) + block->capacity;
}

/// Makes a place in the stack and a slot name each other.
FK_INLINE void fk_pool_set_free(uint32_t *places, uint32_t *stack, uint32_t place, uint32_t slot) {
    stack[place] = slot;
    places[slot] = place;
}

FK_INLINE bool fk_pool_in_use(const fk_type *type, const fk_header *block, size_t index) {
    return index < block->slot_counts.end && fk_pool_places(type, block)[index] == FK_POOL_IN_USE;
}

FK_INLINE void *fk_pool_acquire(const fk_type *type, fk_container *pool, uint32_t *index) {
    (void)fk_writable(pool);
    fk_header *block = fk_block_or_placeholder(pool);
    if (FK_UNLIKELY(block->count == block->capacity)) {
        if (!fk_array_fits(fk_block_of(pool), 1) && fk_pool_grow(pool) != FK_OK) return NULL;
        block = fk_block_of(pool);
    }
    const uint32_t count = block->count + 1, end = block->slot_counts.end;
    uint32_t *places = fk_pool_places(type, block), slot = end;
    if (FK_LIKELY(count <= end))
        slot = fk_pool_stack(type, block)[end - count];
    else
        block->slot_counts.end = count;
    places[slot] = FK_POOL_IN_USE;
    block->count = count;
    unsigned char *value = fk_array_element(type, block, slot);
    memset(value, 0, type->entry_size);
    if (index) *index = slot;
    FK_ASSUME(value != NULL);
    return value;
}

FK_INLINE bool fk_pool_release(const fk_type *type, fk_header *block, size_t index) {
    if (FK_UNLIKELY(!fk_pool_in_use(type, block, index))) return false;
    uint32_t *places = fk_pool_places(type, block), *stack = fk_pool_stack(type, block);
    fk_pool_set_free(places, stack, block->slot_counts.end - block->count--, (uint32_t)index);
    return true;
}

FK_INLINE fk_cursor fk_pool_begin(const fk_type *type, const fk_header *block) {
    fk_cursor cursor = fk_array_begin(type, block);
    cursor.top = block->slot_counts.end;
    return cursor;
}

FK_INLINE bool fk_pool_next(const fk_type *type, fk_cursor *cursor) {
    const uint32_t *places = fk_pool_places(type, cursor->block);
    while (cursor->bottom < cursor->top && places[cursor->bottom] != FK_POOL_IN_USE)
        cursor->bottom++;
    return fk_array_next(type, cursor);
}

FK_INLINE bool fk_pool_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    (void)change;
    cursor->top = fk_min_size(cursor->top, cursor->block->slot_counts.end);
    if (!fk_pool_in_use(type, cursor->block, cursor->place)) cursor->entry = NULL;
    return true;
}

FK_INLINE void fk_pool_remove_at(const fk_type *type, fk_cursor *cursor) {
    (void)fk_pool_release(type, cursor->block, cursor->place);
}

FK_END_C

#endif
