// Applies a delta to a sequence.
#include "codec/plan.h"
#include "containers/sequence.h"

#include <firkin/interner.h>

// Where the step's place is in the old state.
static uint64_t old_index(const fk_plan *plan, const fk_planned_op *step) {
    return (uint64_t)step->op.place + plan->old_count - plan->room.entries;
}

static void read_removal(fk_plan *plan, fk_planned_op *step) {
    const fk_type *type = plan->codec->type;
    bool needs_values = plan->codec->options->report || plan->codec->ops->is_append_only;
    for (uint32_t i = 0; needs_values && i < step->run; i++) {
        const uint32_t key = step->identity.index + i + plan->codec->ops->is_append_only;
        fk_walk at;
        if (!fk_require(&plan->in, fk_plan_find(plan, &key, &at), FK_CORRUPT)) return;
        fk_plan_keep_old(plan, step, i, at.value);
        plan->room.bytes -= fk_entry_weight(type, at.key, at.value);
    }
    plan->room.entries -= step->run;
}

static void read_change(fk_plan *plan, fk_planned_op *step) {
    const fk_sequence sequence = fk_sequence_of(plan->codec->type, plan->base);
    const size_t index = step->identity.index;
    void *old = fk_sequence_at(&sequence, index);
    if (fk_sequence_adjacent(&sequence, index, step->run) < step->run) {
        old = fk_reader_space(&plan->in, (uint64_t)step->run * sequence.size,
                              plan->codec->value.align);
        if (!old) return;
        fk_sequence_read(&sequence, index, step->run, old);
    }
    fk_plan_read_change(plan, step, old);
}

static void read_array_op(fk_plan *plan, fk_planned_op *step, uint64_t number) {
    (void)number;
    const fk_op_kind kind = step->op.kind;
    if (kind != FK_OP_CHANGE && !fk_plan_read_run(plan, step)) return;
    uint64_t end = (uint64_t)step->op.place + (kind == FK_OP_ADD ? 0 : step->run);
    if (!fk_require(&plan->in, end <= plan->room.entries, FK_CORRUPT)) return;
    step->identity.index = kind == FK_OP_ADD ? step->op.place : (uint32_t)old_index(plan, step);
    if (kind == FK_OP_ADD)
        (void)fk_plan_read_values(plan, step);
    else if (kind == FK_OP_CHANGE)
        read_change(plan, step);
    else
        read_removal(plan, step);
}

// Closes the gaps of the removals, from the front. Returns how many entries are left.
static size_t change_and_remove(const fk_plan *plan, fk_sequence *sequence) {
    size_t from = 0, to = 0, dropped = 0;
    for (const fk_planned_op *step = plan->first; step; step = step->next) {
        const size_t index = step->identity.index;
        if (step->op.kind == FK_OP_CHANGE)
            fk_sequence_write(sequence, index, step->run, step->value);
        if (step->op.kind != FK_OP_REMOVE) continue;
        fk_sequence_move(sequence, to, from, index - from);
        to += index - from;
        from = index + step->run;
        if (index == 0 && plan->codec->ops->is_circular) to = dropped = from;
    }
    fk_sequence_move(sequence, to, from, plan->old_count - from);
    sequence->head = fk_sequence_place(sequence, dropped);
    return to + plan->old_count - from - dropped;
}

// Opens the gaps for the additions, from the back, and fills them.
static void add(const fk_plan *plan, fk_sequence *sequence, size_t count) {
    const fk_planned_op *first = plan->first;
    while (first && first->op.kind != FK_OP_ADD) first = first->next;
    if (!first) return;
    const size_t before = plan->codec->ops->is_circular && first->op.place == 0 ? first->run : 0;
    if (before) sequence->head = fk_sequence_place(sequence, sequence->capacity - before);
    size_t from = before + count, to = (size_t)plan->room.entries;
    for (const fk_planned_op *step = plan->last; step; step = step->previous) {
        if (step->op.kind != FK_OP_ADD) continue;
        const size_t end = (size_t)step->op.place + step->run;
        from -= to - end;
        fk_sequence_move(sequence, end, from, to - end);
        to = step->op.place;
        fk_sequence_write(sequence, to, step->run, step->value);
    }
    FK_ASSERT(from == before + to, "the gaps of the additions have all been filled");
}

// Two passes, so that no entry is moved more than twice however many steps there are. What happens
// at a deque's front moves only its head.
static fk_status commit_array(const fk_plan *plan, fk_container *array) {
    fk_header *block = fk_block_of(array);
    fk_sequence sequence = fk_sequence_of(array->type, block);
    add(plan, &sequence, change_and_remove(plan, &sequence));
    if (plan->codec->ops->is_circular) block->head = (uint32_t)sequence.head;
    fk_array_set_count(array->type, block, (size_t)plan->room.entries);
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
