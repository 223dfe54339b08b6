// The deque.
//
//   size                    meaning
//   capacity * value size   the elements: `count` of them from the header's `head` on, wrapping
#ifndef FK_DETAIL_DEQUE_CORE_H
#define FK_DETAIL_DEQUE_CORE_H

#include <firkin/detail/array_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_deque)

/// The complete verbs, for a view too. They leave the new element for the caller to write.
FK_API fk_placement fk_deque_extend(fk_container *deque, bool at_front);
FK_API fk_placement fk_deque_extend_ring(fk_container *deque, size_t limit);

FK_API void fk_deque_erase(const fk_type *type, fk_header *block, size_t index);

/// `place` is below twice the capacity.
FK_INLINE size_t fk_wrap(size_t place, size_t capacity) {
    return place >= capacity ? place - capacity : place;
}

FK_INLINE unsigned char *fk_deque_element(const fk_type *type, const fk_header *block,
                                          size_t index) {
    return fk_array_element(type, block, fk_wrap(block->head + index, block->capacity));
}

FK_INLINE void *fk_deque_at(const fk_type *type, const fk_container *deque, size_t index) {
    FK_ASSERT(index < fk_readable(deque)->count, "the index is out of range");
    const fk_header *block = fk_block_or_placeholder(deque);
    const size_t place = fk_wrap(block->head + index, block->capacity);
    if (FK_LIKELY(block->capacity != 0)) return fk_array_element(type, block, place);
    return fk_deque_element(type, fk_block_of(deque), index);
}

/// How many of `most` elements from `index` on lie side by side.
FK_INLINE size_t fk_deque_adjacent(const fk_header *block, size_t index, size_t most) {
    return fk_min_size(most, block->capacity - fk_wrap(block->head + index, block->capacity));
}

/// For a block that is not full. Returns the new element.
FK_INLINE unsigned char *fk_deque_open(const fk_type *type, fk_header *block, bool at_front) {
    const uint32_t count = block->count++;
    if (!at_front) return fk_deque_element(type, block, count);
    block->head = (block->head ? block->head : block->capacity) - 1;
    return fk_array_element(type, block, block->head);
}

FK_INLINE fk_status fk_deque_push(const fk_type *type, fk_container *deque, const void *value,
                                  bool at_front) {
    (void)fk_writable(deque);
    fk_header *block = fk_block_or_placeholder(deque);
    if (FK_UNLIKELY(block->count == block->capacity))
        return fk_placed_put(type, fk_deque_extend(deque, at_front), value);
    memcpy(fk_deque_open(type, block, at_front), value, type->entry_size);
    return FK_OK;
}

FK_INLINE void fk_deque_advance(fk_header *block) {
    block->head = block->head + 1 == block->capacity ? 0 : block->head + 1;
}

FK_INLINE fk_status fk_deque_push_ring(const fk_type *type, fk_container *deque, const void *value,
                                       size_t limit) {
    (void)fk_writable(deque);
    fk_header *block = fk_block_or_placeholder(deque);
    if (FK_UNLIKELY(block->count != limit || limit == 0))
        return fk_placed_put(type, fk_deque_extend_ring(deque, limit), value);
    unsigned char *element = fk_deque_element(type, block, limit);
    fk_deque_advance(block);
    deque->edits += FK_EDIT_REORDER; // No view comes this way, so there is no log to write.
    memcpy(element, value, type->entry_size);
    return FK_OK;
}

/// For a block that is not empty. The caller notes the removal.
FK_INLINE void fk_deque_close(const fk_type *type, fk_header *block, void *out, bool at_front) {
    const size_t last = --block->count;
    const unsigned char *element =
        at_front ? fk_array_element(type, block, block->head) : fk_deque_element(type, block, last);
    if (at_front) fk_deque_advance(block);
    if (out) memmove(out, element, type->entry_size);
}

FK_INLINE bool fk_deque_pop(const fk_type *type, fk_container *deque, void *out, bool at_front) {
    (void)fk_writable(deque);
    fk_header *block = fk_block_or_placeholder(deque);
    if (FK_LIKELY(block->count != 0)) {
        deque->removed_index = at_front ? 0 : block->count - 1;
        deque->edits++;
    } else {
        block = fk_block_of(deque);
        if (block->count == 0) return false;
        fk_note_removals_at(deque, at_front ? 0 : block->count - 1, 1);
    }
    fk_deque_close(type, block, out, at_front);
    return true;
}

// As an array's cursor. Up to the index `left`, an element's place is its index plus `top_ahead`.
FK_INLINE fk_cursor fk_deque_begin(const fk_type *type, const fk_header *block) {
    return fk_array_begin(type, block);
}

FK_INLINE bool fk_deque_next(const fk_type *type, fk_cursor *cursor) {
    if (FK_UNLIKELY(cursor->bottom >= cursor->left)) {
        if (cursor->bottom >= cursor->top) return false;
        const fk_header *block = cursor->block;
        cursor->top_ahead = fk_wrap(block->head + cursor->bottom, block->capacity) - cursor->bottom;
        cursor->left =
            cursor->bottom + fk_deque_adjacent(block, cursor->bottom, cursor->top - cursor->bottom);
    }
    cursor->place = cursor->bottom++;
    cursor->entry = fk_array_element(type, cursor->block, cursor->top_ahead + cursor->place);
    return true;
}

FK_INLINE bool fk_deque_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    cursor->left = 0;
    return fk_array_resume(type, cursor, change);
}

FK_INLINE void fk_deque_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_deque_erase(type, cursor->block, cursor->place);
    cursor->left = 0;
    fk_array_step_back(cursor);
}

FK_END_C

#endif
