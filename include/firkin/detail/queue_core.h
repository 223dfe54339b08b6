// The priority queue: a slot map (slot_map_core.h) whose values are rows, and after it a heap in
// which a node has four children. A row is the user's value, the priority and the arrival.
//
//   size            meaning
//   8               the next arrival, or 0 if that has to be worked out again
//   4               the nodes in the heap: the count, but while a delta is being applied
//   4               0
//   capacity * 16   the nodes, each with the rank of a priority and an arrival
//   capacity * 4    each node's slot
//   slot room * 4   each used slot's node
//
// The arrivals so far are the sum of the slots' generations, since each push takes one. So all of
// this follows from the slot map, which is all that is sent.
#ifndef FK_DETAIL_QUEUE_CORE_H
#define FK_DETAIL_QUEUE_CORE_H

#include <firkin/detail/rank.h>
#include <firkin/detail/slot_map_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_priority_queue)

/// The fields of a row.
enum { FK_ROW_VALUE, FK_ROW_PRIORITY, FK_ROW_ARRIVAL };

typedef struct fk_heap_state {
    uint64_t next_arrival;
    uint32_t size, reserved;
} fk_heap_state;

typedef struct fk_heap_node {
    uint64_t arrival, rank;
} fk_heap_node;

/// A queue's heap, located in its block. It lasts until the block is resized.
typedef struct fk_queue_heap {
    fk_heap_state *state;
    fk_heap_node *nodes;
    uint32_t *slot_of, *node_of;
} fk_queue_heap;

FK_API void fk_heap_add(const fk_queue_heap *heap, uint32_t slot, fk_heap_node node);
FK_API void fk_heap_change(const fk_queue_heap *heap, uint32_t slot, fk_heap_node node);
FK_API void fk_heap_remove(const fk_queue_heap *heap, uint32_t slot);

FK_API FK_COLD FK_PURE uint64_t fk_queue_next_arrival(const fk_type *type, const fk_header *block);

FK_INLINE uint64_t fk_heap_offset(const fk_type *type, const fk_header *plan) {
    return fk_slots_offset(type, plan) +
           (uint64_t)plan->slot_room * (sizeof(fk_slot) + sizeof(fk_handle));
}

FK_INLINE fk_queue_heap fk_heap_of(const fk_type *type, const fk_header *block) {
    fk_queue_heap heap;
    heap.state = (fk_heap_state *)(void *)fk_words_at(block, fk_heap_offset(type, block));
    heap.nodes = (fk_heap_node *)(void *)(heap.state + 1);
    heap.slot_of = (uint32_t *)(void *)(heap.nodes + block->capacity);
    heap.node_of = heap.slot_of + block->capacity;
    return heap;
}

FK_INLINE const fk_field *fk_row_field(const fk_type *type, size_t number) {
    return &type->value.schema->fields[number];
}

FK_INLINE unsigned char *fk_row_cell(const fk_type *type, const void *row, size_t number) {
    return (unsigned char *)row + fk_row_field(type, number)->offset;
}

FK_INLINE uint64_t fk_priority_rank(const fk_type *type, const void *priority) {
    return fk_field_rank(fk_row_field(type, FK_ROW_PRIORITY), priority);
}

FK_INLINE fk_heap_node fk_node_of_row(const fk_type *type, const void *row) {
    fk_heap_node node = {fk_load(fk_row_cell(type, row, FK_ROW_ARRIVAL), sizeof(uint64_t)),
                         fk_priority_rank(type, fk_row_cell(type, row, FK_ROW_PRIORITY))};
    return node;
}

FK_INLINE void fk_row_write(const fk_type *type, void *row, size_t number, const void *from) {
    memcpy(fk_row_cell(type, row, number), from, fk_row_field(type, number)->size);
}

FK_INLINE void fk_row_read(const fk_type *type, const void *row, size_t number, void *out) {
    if (out) memmove(out, fk_row_cell(type, row, number), fk_row_field(type, number)->size);
}

FK_INLINE fk_handle fk_queue_push(const fk_type *type, fk_container *queue, const void *priority,
                                  const void *value) {
    fk_header *block = fk_slot_map_with_room(queue);
    if (!block) return fk_handle_of(0, 0);
    fk_queue_heap heap = fk_heap_of(type, block);
    fk_heap_node node = {heap.state->next_arrival, fk_priority_rank(type, priority)};
    if (FK_UNLIKELY(node.arrival == 0)) node.arrival = fk_queue_next_arrival(type, block);
    heap.state->next_arrival = node.arrival + 1;
    unsigned char *row = fk_array_element(type, block, block->count);
    fk_row_write(type, row, FK_ROW_VALUE, value);
    fk_row_write(type, row, FK_ROW_PRIORITY, priority);
    fk_store(fk_row_cell(type, row, FK_ROW_ARRIVAL), node.arrival, sizeof node.arrival);
    const fk_handle handle = fk_slot_map_extend(type, block);
    fk_heap_add(&heap, fk_handle_slot(handle), node);
    return handle;
}

FK_INLINE fk_handle fk_queue_first(const fk_type *type, const fk_header *block) {
    if (block->count == 0) return fk_handle_of(0, 0);
    const uint32_t slot = fk_heap_of(type, block).slot_of[0];
    return fk_handle_of(slot, fk_slots_of(type, block).by_slot[slot].generation);
}

FK_INLINE void fk_queue_erase(const fk_type *type, fk_header *block, uint32_t slot,
                              uint32_t index) {
    fk_queue_heap heap = fk_heap_of(type, block);
    fk_slot_map_erase(type, block, index);
    fk_heap_remove(&heap, slot);
}

/// Each of the three pointers may be NULL.
FK_INLINE bool fk_queue_pop(const fk_type *type, fk_container *queue, const void *limit,
                            void *priority, void *value) {
    fk_header *block = fk_writable(queue);
    fk_queue_heap heap = fk_heap_of(type, block);
    if (block->count == 0 || (limit && heap.nodes[0].rank > fk_priority_rank(type, limit)))
        return false;
    const uint32_t slot = heap.slot_of[0], index = fk_slots_of(type, block).by_slot[slot].place;
    fk_row_read(type, fk_array_element(type, block, index), FK_ROW_PRIORITY, priority);
    fk_row_read(type, fk_array_element(type, block, index), FK_ROW_VALUE, value);
    fk_queue_erase(type, block, slot, index);
    fk_note_removals(queue, 1);
    return true;
}

FK_INLINE bool fk_queue_set_priority(const fk_type *type, fk_header *block, fk_handle handle,
                                     const void *priority) {
    void *row = fk_slot_map_get(type, block, handle);
    if (!row) return false;
    fk_queue_heap heap = fk_heap_of(type, block);
    fk_row_write(type, row, FK_ROW_PRIORITY, priority);
    fk_heap_change(&heap, fk_handle_slot(handle), fk_node_of_row(type, row));
    return true;
}

FK_INLINE bool fk_queue_remove(const fk_type *type, fk_header *block, fk_handle handle) {
    uint32_t index;
    if (!fk_slot_map_locate(type, block, handle, &index)) return false;
    fk_queue_erase(type, block, fk_handle_slot(handle), index);
    return true;
}

FK_INLINE fk_handle fk_queue_handle_at(const fk_type *type, const fk_header *block, size_t index) {
    return fk_slot_map_handle_at(type, block, index);
}

FK_INLINE fk_cursor fk_queue_begin(const fk_type *type, const fk_header *block) {
    return fk_slot_map_begin(type, block);
}

FK_INLINE bool fk_queue_next(const fk_type *type, fk_cursor *cursor) {
    return fk_slot_map_next(type, cursor);
}

FK_INLINE bool fk_queue_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_slot_map_resume(type, cursor, change);
}

FK_INLINE void fk_queue_remove_at(const fk_type *type, fk_cursor *cursor) {
    const fk_handle handle = fk_slot_map_handle_at(type, cursor->block, cursor->place);
    fk_queue_erase(type, cursor->block, fk_handle_slot(handle), (uint32_t)cursor->place);
    fk_array_step_back(cursor);
}

FK_END_C

#endif
