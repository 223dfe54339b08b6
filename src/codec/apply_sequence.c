// Applies a delta to an array, a string or an interner.
#include "codec/plan.h"
#include "containers/entry_span.h"

#include <firkin/interner.h>

// Where the step's place is in the old state.
static uint64_t old_index(const fk_plan *plan, const fk_planned_op *step) {
    return (uint64_t)step->op.place + plan->old_count - plan->room.entries;
}

static void read_removal(fk_plan *plan, fk_planned_op *step, const fk_entry_span *span,
                         uint32_t index) {
    const fk_type *type = span->type;
    bool needs_values = plan->codec->options->report || plan->codec->ops->is_append_only;
    for (uint32_t i = 0; needs_values && i < step->run; i++) {
        fk_walk at;
        fk_entry_span_show(span, index + i, &at);
        fk_plan_keep_old(plan, step, i, at.value);
        plan->room.bytes -= fk_entry_weight(type, at.key, at.value);
    }
    plan->room.entries -= step->run;
}

static void read_array_op(fk_plan *plan, fk_planned_op *step, uint64_t number) {
    (void)number;
    const fk_op_kind kind = step->op.kind;
    if (kind != FK_OP_CHANGE && !fk_plan_read_run(plan, step)) return;
    uint64_t end = (uint64_t)step->op.place + (kind == FK_OP_ADD ? 0 : step->run);
    if (!fk_require(&plan->in, end <= plan->room.entries, FK_CORRUPT)) return;
    step->identity.index = kind == FK_OP_ADD ? step->op.place : (uint32_t)old_index(plan, step);
    fk_entry_span span = fk_entry_span_of(plan->codec->type, plan->base);
    if (kind == FK_OP_ADD)
        (void)fk_plan_read_values(plan, step);
    else if (kind == FK_OP_CHANGE)
        fk_plan_read_change(plan, step, fk_entry_span_entry(&span, step->identity.index));
    else
        read_removal(plan, step, &span, step->identity.index);
}

// Two passes, so that no entry is moved more than twice however many steps there are: the gaps of
// removals are closed from the front, and those for additions are opened from the back.
static fk_status commit_array(const fk_plan *plan, fk_container *array) {
    const fk_type *type = array->type;
    const size_t size = type->entry_size;
    unsigned char *body = fk_body(type, fk_block_of(array));
    size_t from = 0, to = 0;
    for (const fk_planned_op *step = plan->first; step; step = step->next) {
        size_t index = step->identity.index;
        if (step->op.kind == FK_OP_CHANGE)
            memcpy(body + index * size, step->value, step->run * size);
        if (step->op.kind != FK_OP_REMOVE) continue;
        if (from != to) memmove(body + to * size, body + from * size, (index - from) * size);
        to += index - from;
        from = index + step->run;
    }
    if (from != to) memmove(body + to * size, body + from * size, (plan->old_count - from) * size);

    from = to + plan->old_count - from;
    to = (size_t)plan->room.entries;
    for (const fk_planned_op *step = plan->last; step; step = step->previous) {
        if (step->op.kind != FK_OP_ADD) continue;
        size_t end = (size_t)step->op.place + step->run;
        from -= to - end;
        memmove(body + end * size, body + from * size, (to - end) * size);
        to = step->op.place;
        memcpy(body + to * size, step->value, step->run * size);
    }
    FK_ASSERT(from == to, "the gaps of the additions have all been filled");
    fk_array_set_count(type, fk_block_of(array), (size_t)plan->room.entries);
    return FK_OK;
}

const fk_applier fk_array_applier = {read_array_op, NULL, commit_array};

// Its last texts may be removed, and then new ones added.
static void read_interner_op(fk_plan *plan, fk_planned_op *step, uint64_t number) {
    const fk_type *type = plan->codec->type;
    bool is_in_turn =
        !step->previous || (step->previous->op.kind == FK_OP_REMOVE && step->op.kind == FK_OP_ADD);
    if (!fk_require(&plan->in, is_in_turn && step->op.kind != FK_OP_CHANGE, FK_CORRUPT)) return;
    read_array_op(plan, step, number);
    step->identity.index++;
    uint64_t end = (uint64_t)step->op.place + (step->op.kind == FK_OP_ADD ? step->run : 0);
    if (!fk_require(&plan->in, end == plan->room.entries, FK_CORRUPT)) return;

    const fk_text *texts = step->value;
    for (uint32_t i = 0; texts && i < step->run; i++) {
        uint32_t id = fk_interner_id(type, plan->base, texts[i]);
        if (!fk_require(&plan->in, id == 0 || id > step->op.place, FK_MISMATCH) ||
            !fk_plan_require_first(plan, &texts[i]))
            return;
        plan->room.bytes += fk_entry_weight(type, NULL, &texts[i]);
    }
}

static fk_status commit_interner(const fk_plan *plan, fk_container *interner) {
    fk_status status = FK_OK;
    for (const fk_planned_op *step = plan->first; step; step = step->next) {
        const fk_text *texts = step->value;
        for (uint32_t i = 0; i < step->run && status == FK_OK; i++) {
            uint32_t id = fk_block_of(interner)->count + (texts != NULL);
            status = texts ? fk_container_put(interner, &id, &texts[i])
                           : fk_container_remove(interner, &id);
        }
    }
    return status;
}

const fk_applier fk_interner_applier = {read_interner_op, NULL, commit_interner};
