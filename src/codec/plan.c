#include "codec/plan.h"

#include "codec/patch.h"

#include <firkin/interner.h>

fk_planned_op *fk_plan_add(fk_plan *plan, fk_op_kind kind, fk_planned_op *later) {
    fk_planned_op *step = fk_reader_space(&plan->in, sizeof *step, FK_ALIGNOF(fk_planned_op));
    if (!step) return NULL;
    fk_planned_op *earlier = later ? later->previous : plan->last;
    *step = (fk_planned_op){later, earlier, .op = {kind, .key = &step->identity}, .run = 1};
    *(earlier ? &earlier->next : &plan->first) = step;
    *(later ? &later->previous : &plan->last) = step;
    return step;
}

bool fk_plan_read_key(fk_plan *plan, fk_planned_op *step) {
    step->op.key = fk_read_kept_values(&plan->in, &plan->codec->key, 1);
    return step->op.key != NULL;
}

bool fk_plan_read_run(fk_plan *plan, fk_planned_op *step) {
    step->run = (uint32_t)fk_read_varint(&plan->in, FK_MAX_CAPACITY);
    return fk_require(&plan->in, step->run != 0, FK_CORRUPT);
}

bool fk_plan_read_values(fk_plan *plan, fk_planned_op *step) {
    step->op.new_value = step->value =
        fk_read_kept_values(&plan->in, &plan->codec->value, step->run);
    plan->room.entries += step->run;
    return step->value != NULL;
}

void fk_plan_read_change(fk_plan *plan, fk_planned_op *step, const void *value) {
    const fk_part *part = &plan->codec->value;
    if (!fk_require(&plan->in, part->least != 0, FK_CORRUPT)) return;
    step->op.new_value = step->value = fk_read_patches(&plan->in, part, value, step->run);
    for (uint32_t i = 0; i < step->run && step->value; i++)
        fk_plan_keep_old(plan, step, i, (const char *)value + i * part->size);
}

void fk_plan_keep_old(fk_plan *plan, fk_planned_op *step, uint32_t index, const void *value) {
    const fk_part *part = &plan->codec->value;
    if (!plan->codec->options->report) return;
    if (index == 0)
        step->op.old_value =
            fk_reader_space(&plan->in, (uint64_t)step->run * part->size, part->align);
    if (plan->in.status != FK_OK) return;
    void *copy = memcpy((char *)step->op.old_value + index * part->size, value, part->size);
    fk_keep_viewed(&plan->in, part, copy);
}

bool fk_plan_find(const fk_plan *plan, const void *key, fk_walk *at) {
    return !plan->is_cleared &&
           fk_block_find(plan->codec->type, (fk_bytes){plan->base, 0}, key, at);
}

static uint64_t offset_of(const fk_plan *plan, const void *entry) {
    return (uint64_t)((const char *)entry - (const char *)plan->base);
}

fk_planned_op *fk_plan_step_about(const fk_plan *plan, const void *entry) {
    return fk_planned_op_map_get_or(&plan->touched, offset_of(plan, entry), NULL);
}

bool fk_plan_touch(fk_plan *plan, fk_planned_op *step, const void *entry) {
    return fk_require_ok(&plan->in,
                         fk_planned_op_map_put(&plan->touched, offset_of(plan, entry), step));
}

bool fk_plan_read_edit(fk_plan *plan, fk_planned_op *step, fk_walk *at) {
    fk_reader *in = &plan->in;
    if (!fk_require(in, fk_plan_find(plan, step->op.key, at), FK_MISMATCH)) return false;
    fk_planned_op *earlier = fk_plan_step_about(plan, at->cursor.entry);
    bool may_follow = !earlier || (earlier->op.kind == FK_OP_CHANGE && step->op.kind == FK_OP_MOVE);
    if (!fk_require(in, may_follow, FK_CORRUPT) || !fk_plan_touch(plan, step, at->cursor.entry))
        return false;
    if (step->op.kind == FK_OP_CHANGE) {
        fk_plan_read_change(plan, step, at->value);
    } else if (step->op.kind == FK_OP_REMOVE) {
        fk_plan_keep_old(plan, step, 0, at->value);
        plan->room.entries--;
    } else if (earlier) {
        step->value = earlier->value;
        earlier->value = NULL;
    } else {
        step->value = fk_keep_value(in, &plan->codec->value, at->value);
    }
    return in->status == FK_OK;
}

bool fk_plan_require_absent(fk_plan *plan, const void *key) {
    fk_walk at;
    if (!fk_plan_find(plan, key, &at)) return true;
    const fk_planned_op *earlier = fk_plan_step_about(plan, at.cursor.entry);
    return fk_require(&plan->in, earlier && earlier->op.kind == FK_OP_REMOVE, FK_MISMATCH);
}

bool fk_plan_require_first(fk_plan *plan, const void *key) {
    const fk_type *type = plan->codec->type;
    bool is_text = type->keying == FK_KEYING_SPAN;
    if (!plan->added.block) {
        plan->added_type = is_text ? fk_interner_descriptor : fk_type_of_keys(type);
        // The container's own seed, or colliding keys could stall this set though not the
        // container.
        fk_options options = {.seed = plan->base->seed};
        fk_allocator allocator = fk_workspace_allocator(plan->in.memory);
        fk_status status =
            fk_container_init_with(&plan->added, &plan->added_type, allocator, &options);
        if (!fk_require_ok(&plan->in, status)) return false;
    }
    uint32_t count = plan->added.block->count, id;
    fk_status status = is_text ? fk_interner_place(&plan->added, fk_load_text(key), &id)
                               : fk_container_put(&plan->added, key, key);
    return fk_require_ok(&plan->in, status) &&
           fk_require(&plan->in, plan->added.block->count != count, FK_CORRUPT);
}
