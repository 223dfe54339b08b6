// Applies a delta to a multimap. The removals and changes of one key come together, by ascending
// ordinal, so its values are walked once.
#include "codec/plan.h"

#include <firkin/detail/multimap_core.h>

// Moves the plan's walk to the step's first entry.
static bool reach(fk_plan *plan, fk_planned_op *step) {
    fk_reader *in = &plan->in;
    fk_walk oldest;
    if (!fk_require(in, fk_plan_find(plan, step->op.key, &oldest), FK_MISMATCH)) return false;
    const void *start = oldest.cursor.entry;
    step->continues = start == plan->group_start;
    if (step->continues) {
        if (!fk_require(in, step->op.ordinal > plan->group.ordinal, FK_CORRUPT)) return false;
    } else {
        if (!fk_require(in, !fk_plan_step_about(plan, start), FK_CORRUPT) ||
            !fk_plan_touch(plan, step, start))
            return false;
        plan->group = oldest;
        plan->group_start = start;
    }
    while (plan->group.ordinal < step->op.ordinal)
        if (!fk_require(in, fk_walk_next(&plan->group), FK_MISMATCH)) return false;
    return true;
}

static void read_op(fk_plan *plan, fk_planned_op *step, uint64_t number) {
    fk_reader *in = &plan->in;
    step->op.ordinal = (uint32_t)number;
    if (!fk_plan_read_key(plan, step)) return;
    if (step->op.kind == FK_OP_ADD) {
        if (fk_require(in, number == 0, FK_CORRUPT)) (void)fk_plan_read_values(plan, step);
    } else if (step->op.kind == FK_OP_CHANGE) {
        if (reach(plan, step)) fk_plan_read_change(plan, step, plan->group.value);
    } else if (fk_plan_read_run(plan, step) &&
               fk_require(in, step->run <= plan->old_count, FK_MISMATCH) && reach(plan, step)) {
        for (uint32_t i = 0; i < step->run; i++) {
            if (!fk_require(in, i == 0 || fk_walk_next(&plan->group), FK_MISMATCH)) return;
            fk_plan_keep_old(plan, step, i, plan->group.value);
        }
        plan->room.entries -= step->run;
    }
}

static fk_status edit(const fk_planned_op *step, fk_container *map, fk_cursor *cursor) {
    const fk_type *type = map->type;
    if (!step->continues) *cursor = fk_multimap_find(type, fk_block_of(map), step->op.key);
    for (uint32_t done = 0; done < step->run;) {
        if (!fk_multimap_next(type, cursor)) return FK_NOT_FOUND;
        if (cursor->ordinal < step->op.ordinal) continue;
        if (step->value)
            memcpy(cursor->entry + type->value.offset, step->value, type->value.size);
        else
            fk_multimap_remove_at(type, cursor);
        done++;
    }
    return FK_OK;
}

static fk_status commit(const fk_plan *plan, fk_container *map) {
    fk_status status = FK_OK;
    fk_cursor cursor = fk_cursor_on(fk_block_of(map));
    for (const fk_planned_op *step = plan->first; step && status == FK_OK; step = step->next)
        if (step->op.kind != FK_OP_ADD) status = edit(step, map, &cursor);
    for (fk_planned_op *step = plan->first; step && status == FK_OK; step = step->next) {
        if (step->op.kind != FK_OP_ADD) continue;
        if (plan->codec->options->report)
            step->op.ordinal =
                (uint32_t)fk_multimap_count_key(map->type, fk_block_of(map), step->op.key);
        status = fk_container_put(map, step->op.key, step->value);
    }
    return status;
}

const fk_applier fk_multimap_applier = {read_op, NULL, commit};
