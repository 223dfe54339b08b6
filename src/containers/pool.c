// The rare paths of the pool, and its erased interface.
#include "containers/entry_span.h"

#include <firkin/detail/pool_core.h>

static fk_status grow_to_hold(fk_container *pool, size_t slots) {
    size_t old = fk_block_of(pool)->capacity;
    return fk_container_grow(pool, fk_max_size(slots, fk_min_size(old + old / 2, FK_MAX_CAPACITY)),
                             0);
}

fk_status fk_pool_grow(fk_container *pool) {
    return grow_to_hold(pool, (size_t)fk_block_of(pool)->capacity + 1);
}

static void tighten(const fk_type *type, const fk_header *block, fk_header *planned) {
    uint32_t end = block->slot_counts.end;
    while (end > 0 && !fk_pool_in_use(type, block, end - 1)) end--;
    planned->capacity = planned->slot_counts.end = end;
}

static uint64_t stack_offset(const fk_type *type, const fk_header *header) {
    return fk_pool_places_offset(type, header) + (uint64_t)header->capacity * sizeof(uint32_t);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return stack_offset(type, header) + (uint64_t)header->capacity * sizeof(uint32_t) -
           fk_body_offset(type);
}

static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    uint64_t places = fk_pool_places_offset(type, old), stack = stack_offset(type, old);
    // The slots that stay keep their order on the stack.
    uint32_t top = 0;
    for (uint32_t i = 0; i < old->slot_counts.end - old->count; i++) {
        uint32_t slot = fk_words_at(block, stack)[i];
        if (slot < block->slot_counts.end)
            fk_pool_set_free(fk_words_at(block, places), fk_words_at(block, stack), top++, slot);
    }
    fk_section sections[] = {{places, fk_pool_places_offset(type, block),
                              (uint64_t)block->slot_counts.end * sizeof(uint32_t)},
                             {stack, stack_offset(type, block), (uint64_t)top * sizeof(uint32_t)}};
    fk_move_sections(block, sections, 2);
}

static void clear(const fk_type *type, fk_header *block) {
    (void)type;
    block->count = block->slot_counts.end = 0;
}

static void copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source) {
    size_t end = block->slot_counts.end, word = sizeof(uint32_t);
    memcpy(fk_pool_places(type, block), fk_pool_places(source_type, source), end * word);
    memcpy(fk_pool_stack(type, block), fk_pool_stack(source_type, source),
           (end - block->count) * word);
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    const uint32_t end = block->slot_counts.end, *places = fk_pool_places(type, block);
    if (end > block->capacity || block->count > end || block->slot_counts.retired != 0)
        return false;
    uint32_t in_use = 0;
    for (uint32_t slot = 0; slot < end; slot++) {
        if (places[slot] == FK_POOL_IN_USE)
            in_use++;
        else if (places[slot] >= end - block->count ||
                 fk_pool_stack(type, block)[places[slot]] != slot)
            return false;
    }
    return in_use == block->count;
}

static fk_cursor begin(const fk_type *type, const fk_header *block) {
    return fk_pool_begin(type, block);
}

static bool next(const fk_type *type, fk_cursor *cursor) {
    return fk_pool_next(type, cursor);
}

static bool resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_pool_resume(type, cursor, change);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    size_t index = fk_load_index(key);
    if (!fk_pool_in_use(type, cursor->block, index)) return false;
    fk_array_show(type, cursor, index);
    return true;
}

static void fit_span(fk_entry_span *span) {
    span->end = span->block->slot_counts.end;
    if (span->block->count == span->end) return;
    span->marks = fk_pool_places(span->type, span->block);
    span->mark_stride = 1;
    span->mark_is_use = true;
}

// Acquires one particular slot, which is free. Fresh ones below it count as released.
static void acquire_at(const fk_type *type, fk_header *block, uint32_t slot) {
    uint32_t *places = fk_pool_places(type, block), *stack = fk_pool_stack(type, block);
    for (; block->slot_counts.end <= slot; block->slot_counts.end++)
        fk_pool_set_free(places, stack, block->slot_counts.end - block->count,
                         block->slot_counts.end);
    FK_ASSERT(places[slot] != FK_POOL_IN_USE, "the slot is free");
    block->count++;
    fk_pool_set_free(places, stack, places[slot], stack[block->slot_counts.end - block->count]);
    places[slot] = FK_POOL_IN_USE;
}

static fk_status put(fk_container *pool, const void *key, const void *value) {
    const fk_type *type = pool->type;
    uint32_t slot = fk_load_index(key);
    if (slot >= FK_MAX_CAPACITY) return FK_TOO_LARGE;
    fk_status status =
        slot < fk_block_of(pool)->capacity ? FK_OK : grow_to_hold(pool, (size_t)slot + 1);
    if (status != FK_OK) return status;
    fk_header *block = fk_block_of(pool);
    if (!fk_pool_in_use(type, block, slot)) acquire_at(type, block, slot);
    memcpy(fk_array_element(type, block, slot), value, type->entry_size);
    return FK_OK;
}

static fk_status remove_index(fk_container *pool, const void *key) {
    return fk_removal(fk_pool_release(pool->type, fk_block_of(pool), fk_load_index(key)));
}

const fk_kind_ops fk_pool_ops = {
    FK_KIND_NAMED(FK_KIND_POOL, "pool"),
    .family = FK_FAMILY_SLOTS,
    .takes_value = true,
    .version = 1,
    .default_capacity = 256,
    .plan = fk_plan_exactly,
    .tighten = tighten,
    .body_size = body_size,
    .rearrange = rearrange,
    .clear = clear,
    .copy_bookkeeping = copy_bookkeeping,
    .is_sound = is_sound,
    .begin = begin,
    .next = next,
    .resume = resume,
    .find = find,
    .fit_span = fit_span,
    .put = put,
    .remove = remove_index,
};
