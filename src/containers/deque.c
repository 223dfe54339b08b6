// The rare paths of the deque, and its erased interface.
#include "containers/entry_span.h"
#include "containers/sequence.h"

// A ring stops at its limit, unless that rises in steps so small that growth would be quadratic.
static size_t next_capacity(size_t capacity, size_t limit) {
    const size_t ample = fk_doubled(capacity, capacity + 1);
    if (limit > (uint64_t)ample + ample / 4) return ample;
    return fk_max_size(capacity + 1,
                       fk_min_size(fk_max_size(limit, capacity + capacity / 4), FK_MAX_CAPACITY));
}

static fk_placement extend(fk_container *deque, bool at_front, size_t limit) {
    const fk_header *block = fk_block_of(deque);
    if (block->count == block->capacity) {
        const fk_status status = fk_container_grow(deque, next_capacity(block->capacity, limit), 0);
        if (status != FK_OK) return (fk_placement){NULL, status};
    }
    return (fk_placement){fk_deque_open(deque->type, fk_block_of(deque), at_front), FK_OK};
}

fk_placement fk_deque_extend(fk_container *deque, bool at_front) {
    return extend(deque, at_front, SIZE_MAX);
}

fk_placement fk_deque_extend_ring(fk_container *deque, size_t limit) {
    fk_header *block = fk_block_of(deque);
    if (limit == 0) return (fk_placement){NULL, FK_INVALID};
    if (block->count >= limit) {
        block->head = (uint32_t)fk_wrap(block->head + (block->count - limit + 1), block->capacity);
        block->count = (uint32_t)limit - 1;
        fk_note_reorder(deque);
    }
    return extend(deque, false, limit);
}

void fk_deque_erase(const fk_type *type, fk_header *block, size_t index) {
    const fk_sequence sequence = fk_sequence_of(type, block);
    const size_t later = --block->count - index;
    if (index >= later) {
        fk_sequence_move(&sequence, index, index + 1, later);
        return;
    }
    fk_sequence_move(&sequence, 1, 0, index);
    fk_deque_advance(block);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return (uint64_t)header->capacity * type->entry_size;
}

// The elements from the head to the old end go to the new end, unless they can stay.
static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    if (block->count == 0) block->head = 0;
    if ((uint64_t)block->head + block->count <= fk_min_size(block->capacity, old->capacity)) return;
    const size_t moved = fk_deque_adjacent(old, 0, block->count);
    block->head = (uint32_t)(block->capacity - moved);
    memmove(fk_array_element(type, block, block->head), fk_array_element(type, block, old->head),
            moved * type->entry_size);
}

static void clear(const fk_type *type, fk_header *block) {
    (void)type;
    block->count = block->head = 0;
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    (void)type;
    return block->seed < fk_max_size(block->capacity, 1);
}

static fk_cursor begin(const fk_type *type, const fk_header *block) {
    return fk_deque_begin(type, block);
}

static bool next(const fk_type *type, fk_cursor *cursor) {
    return fk_deque_next(type, cursor);
}

static bool resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_deque_resume(type, cursor, change);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    cursor->place = fk_load_index(key);
    if (cursor->place >= cursor->block->count) return false;
    cursor->entry = fk_deque_element(type, cursor->block, cursor->place);
    return true;
}

static void fit_span(fk_entry_span *span) {
    span->entries = fk_deque_element(span->type, span->block, 0);
    span->count = span->end = fk_deque_adjacent(span->block, 0, span->block->count);
    span->wrapped = span->block->count - span->count;
}

static fk_status put(fk_container *deque, const void *key, const void *value) {
    const size_t index = fk_load_index(key);
    const fk_header *block = fk_block_of(deque);
    if (index > block->count) return FK_INVALID;
    if (index == block->count)
        return fk_placed_put(deque->type, fk_deque_extend(deque, false), value);
    memcpy(fk_deque_element(deque->type, block, index), value, deque->type->entry_size);
    return FK_OK;
}

static fk_status remove_index(fk_container *deque, const void *key) {
    if (fk_load_index(key) >= fk_block_of(deque)->count) return FK_NOT_FOUND;
    fk_deque_erase(deque->type, fk_block_of(deque), fk_load_index(key));
    return FK_OK;
}

const fk_kind_ops fk_deque_ops = {
    FK_KIND_NAMED(FK_KIND_DEQUE, "deque"),
    .family = FK_FAMILY_SEQUENCE,
    .takes_value = true,
    .has_shifting_indexes = true,
    .is_circular = true,
    .version = 1,
    .plan = fk_plan_exactly,
    .body_size = body_size,
    .rearrange = rearrange,
    .clear = clear,
    .is_sound = is_sound,
    .begin = begin,
    .next = next,
    .resume = resume,
    .find = find,
    .fit_span = fit_span,
    .put = put,
    .remove = remove_index,
};
