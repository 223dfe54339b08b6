#include "containers/free_slots.h"

#include "containers/entry_span.h"

#include <firkin/detail/pool_core.h>

fk_handle fk_free_slot_at(const fk_type *type, const fk_header *block, uint32_t depth) {
    FK_ASSERT(depth < fk_free_slot_count(block), "the depth is that of a free slot");
    if (!fk_ops_of(type)->has_generations)
        return fk_handle_of(fk_pool_stack(type, block)[depth], 0);
    return fk_slots_of(type, block).by_place[block->slot_counts.end - 1 - depth];
}

// Those of FK_SPAN_STEP free slots from `depth` up.
static fk_bytes bytes_of_step(const fk_type *type, const fk_header *block, uint32_t depth) {
    if (!fk_ops_of(type)->has_generations)
        return (fk_bytes){fk_pool_stack(type, block) + depth, FK_SPAN_STEP * sizeof(uint32_t)};
    return (fk_bytes){fk_slots_of(type, block).by_place +
                          (block->slot_counts.end - depth - FK_SPAN_STEP),
                      FK_SPAN_STEP * sizeof(fk_handle)};
}

uint32_t fk_free_slots_kept(const fk_type *type, const fk_header *from, const fk_header *to) {
    if (from->slot_counts.end != to->slot_counts.end) return 0;
    uint32_t kept = 0,
             most = (uint32_t)fk_min_size(fk_free_slot_count(from), fk_free_slot_count(to));
    for (; most - kept >= FK_SPAN_STEP; kept += FK_SPAN_STEP) {
        const fk_bytes old = bytes_of_step(type, from, kept);
        if (memcmp(old.data, bytes_of_step(type, to, kept).data, old.size) != 0) break;
    }
    while (kept < most &&
           fk_free_slot_at(type, from, kept).bits == fk_free_slot_at(type, to, kept).bits)
        kept++;
    return kept;
}

bool fk_slots_are_sound(const fk_type *type, const fk_header *block) {
    return (fk_ops_of(type)->has_generations ? &fk_slot_map_ops : &fk_pool_ops)
        ->is_sound(type, block);
}

void fk_free_slots_begin(fk_header *block, uint32_t count, uint32_t end, uint32_t kept) {
    FK_ASSERT((uint64_t)count + kept <= end, "each entry and each kept free slot has a slot");
    block->count = count;
    block->slot_counts =
        (fk_slot_counts){end, (uint32_t)fk_min_size(block->slot_counts.retired, kept)};
}

void fk_set_free_slot(const fk_type *type, fk_header *block, uint32_t depth, fk_handle next) {
    if (!fk_ops_of(type)->has_generations) {
        fk_pool_set_free(fk_pool_places(type, block), fk_pool_stack(type, block), depth,
                         fk_handle_slot(next));
        return;
    }
    fk_slots_assign(fk_slots_of(type, block), next, block->slot_counts.end - 1 - depth);
    block->slot_counts.retired += fk_handle_generation(next) == 0;
}

void fk_set_used_slot(const fk_type *type, fk_header *block, uint32_t place, fk_handle handle,
                      uint32_t next_generation) {
    if (!fk_ops_of(type)->has_generations) {
        fk_pool_places(type, block)[place] = FK_POOL_IN_USE;
        return;
    }
    fk_slots tables = fk_slots_of(type, block);
    fk_slots_assign(tables, fk_handle_of(fk_handle_slot(handle), next_generation), place);
    tables.by_slot[fk_handle_slot(handle)].generation = fk_handle_generation(handle);
}
