#include "world/shrink.h"

#include "world/family.h"

static fk_header tightest_plan(const fk_type *type, const fk_header *block, uint8_t flags) {
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_header planned = *block;
    planned.flags |= flags;
    // A pool's free slots are part of its state.
    const bool is_pool = ops->family == FK_FAMILY_SLOTS && !ops->has_generations;
    ops->plan(&planned, is_pool ? block->slot_counts.end : block->count);
    if (ops->tighten && !is_pool) ops->tighten(type, block, &planned);
    return planned;
}

fk_header fk_smallest_plan(const fk_type *type, const fk_header *block, bool may_fix) {
    if (block->flags & FK_FLAG_FIXED || fk_ops_of(type)->build) return *block;
    const fk_header growable = tightest_plan(type, block, 0);
    if (!may_fix) return growable;
    const fk_header fixed = tightest_plan(type, block, FK_FLAG_FIXED);
    return fk_block_size(type, &fixed) < fk_block_size(type, &growable) ? fixed : growable;
}

fk_bytes fk_shrink_block(const fk_type *type, fk_header *block, bool may_fix) {
    const fk_header planned = fk_smallest_plan(type, block, may_fix);
    if (fk_block_size(type, &planned) < fk_block_size(type, block))
        fk_adopt_plan(&(fk_container){.block = block, .type = type}, &planned);
    return fk_bytes_of_block(type, block);
}

void fk_shrink_shared_containers(fk_world *world, uint32_t index, bool may_fix) {
    const fk_type *type = fk_options_of(world, index)->type;
    for (uint32_t row = 0;
         type && row < fk_storage_count(world, index) && fk_row_is_shared(world, index, row);
         row++) {
        const uint32_t offset = *(const uint32_t *)fk_storage_edit_cell(world, index, row);
        (void)fk_tlsf_resize(&world->tlsf, offset,
                             fk_shrink_block(type, fk_world_block(world, offset), may_fix).size);
    }
    world->front.host.changes++;
}
