// Applies a delta to a slot map or a pool. Its ops write slots directly, so they are checked by
// bookkeeping: every slot, and every place of a slot map, is taken exactly as often as given up.
#include "codec/free_list.h"
#include "codec/plan.h"

#define FK_NAME balances
#define FK_KEY uint64_t
#define FK_VALUE int64_t
#include <firkin/map.h>

#define GIVEN_UP (-1)
#define TAKEN 1
// Added to a place, to tell it from a slot.
#define PLACE ((uint64_t)1 << 32)

static bool is_by_index(const fk_plan *plan) {
    return !plan->codec->ops->has_generations;
}

static uint32_t old_end(const fk_plan *plan) {
    return plan->is_cleared ? 0 : plan->base->slot_counts.end;
}

static void read_free_list(fk_plan *plan, fk_planned_op *step, uint64_t kept) {
    step->op.key = NULL;
    if (!fk_require(&plan->in, !plan->free_slots, FK_CORRUPT) ||
        !fk_require(&plan->in, kept <= old_end(plan) - plan->old_count, FK_MISMATCH))
        return;
    plan->kept = (uint32_t)kept;
    plan->free_slots = fk_read_free_slots(&plan->in, plan->codec->type, &plan->listed);
}

static void read_op(fk_plan *plan, fk_planned_op *step, uint64_t number) {
    fk_reader *in = &plan->in;
    if (step->op.kind == FK_OP_FREE_LIST) {
        read_free_list(plan, step, number);
        return;
    }
    // A handle's low half is its slot, so `identity.index` is the slot in both kinds.
    if (is_by_index(plan))
        step->identity.index = (uint32_t)number;
    else if (!fk_require(in, number == 0, FK_CORRUPT))
        return;
    else if (fk_op_has_place(plan->codec, step->op.kind))
        step->identity.handle = fk_read_used_slot(in, &step->next_generation);
    else
        step->identity.handle = fk_read_handle(in);
    fk_walk at;
    if (step->op.kind == FK_OP_ADD)
        (void)fk_plan_read_values(plan, step);
    else if (in->status == FK_OK)
        (void)fk_plan_read_edit(plan, step, &at);
}

typedef struct slot_tally {
    fk_reader *in;
    uint64_t slots; // In the new state.
    balances open;  // Only those that are not 0.
} slot_tally;

static void count(slot_tally *tally, uint64_t item, int64_t amount) {
    int64_t *balance =
        tally->in->status == FK_OK ? balances_get_or_add(&tally->open, item, NULL) : NULL;
    if (fk_require(tally->in, balance != NULL, FK_NO_MEMORY) && (*balance += amount) == 0)
        (void)balances_remove(&tally->open, item);
}

// Refusing a far slot at once keeps a delta from choosing numbers that collide in the map.
static void take_slot(slot_tally *tally, uint32_t slot) {
    if (fk_require(tally->in, slot < tally->slots, FK_MISMATCH)) count(tally, slot, TAKEN);
}

// A range of slots or places that grows gives up the new ones, and one that shrinks takes them.
static void count_range(slot_tally *tally, uint64_t base, uint64_t old_size, uint64_t new_size) {
    for (uint64_t i = old_size; i < new_size; i++) count(tally, base + i, GIVEN_UP);
    for (uint64_t i = new_size; i < old_size; i++) count(tally, base + i, TAKEN);
}

static void count_step(slot_tally *tally, const fk_plan *plan, const fk_planned_op *step) {
    const fk_op_kind kind = step->op.kind;
    if (kind == FK_OP_ADD) take_slot(tally, step->identity.index);
    if (kind == FK_OP_REMOVE) count(tally, step->identity.index, GIVEN_UP);
    if (is_by_index(plan)) return;
    fk_walk at;
    if ((kind == FK_OP_REMOVE || kind == FK_OP_MOVE) && fk_plan_find(plan, step->op.key, &at))
        count(tally, PLACE + at.cursor.place, GIVEN_UP);
    if (kind == FK_OP_ADD || kind == FK_OP_MOVE) count(tally, PLACE + step->op.place, TAKEN);
}

static void count_free_slots(slot_tally *tally, const fk_plan *plan) {
    const fk_type *type = plan->codec->type;
    for (uint32_t depth = plan->kept; depth < old_end(plan) - plan->old_count; depth++)
        count(tally, fk_handle_slot(fk_free_slot_at(type, plan->base, depth)), GIVEN_UP);
    bool all_are_retired = plan->kept <= plan->base->slot_counts.retired;
    for (uint32_t i = 0; i < plan->listed; i++) {
        bool is_retired = !is_by_index(plan) && fk_handle_generation(plan->free_slots[i]) == 0;
        fk_require(tally->in, all_are_retired || !is_retired, FK_CORRUPT);
        all_are_retired &= is_retired;
        take_slot(tally, fk_handle_slot(plan->free_slots[i]));
    }
}

static void finish(fk_plan *plan) {
    if (!plan->free_slots) plan->kept = old_end(plan) - plan->old_count;
    plan->room.slots = plan->room.entries + plan->kept + plan->listed;
    if (is_by_index(plan) && plan->room.slots > plan->base->capacity)
        fk_require_allowance(&plan->in, (plan->room.slots - plan->base->capacity) *
                                            plan->codec->type->entry_size);
    slot_tally tally = {.in = &plan->in, .slots = plan->room.slots};
    fk_status status = balances_init(&tally.open, fk_workspace_allocator(plan->in.memory), 4);
    if (!fk_require_ok(&plan->in, status) ||
        !fk_require(&plan->in, plan->next_place <= plan->room.entries, FK_CORRUPT) ||
        !fk_require(&plan->in, plan->kept == 0 || plan->room.slots == old_end(plan), FK_MISMATCH))
        return;
    count_range(&tally, 0, old_end(plan), plan->room.slots);
    if (!is_by_index(plan)) count_range(&tally, PLACE, plan->old_count, plan->room.entries);
    for (const fk_planned_op *step = plan->first; step; step = step->next)
        count_step(&tally, plan, step);
    count_free_slots(&tally, plan);
    fk_require(&plan->in, balances_count(&tally.open) == 0, FK_MISMATCH);
}

// Takes the entries that leave or move out of the kind's index, or puts those that come or move in.
static void index_steps(const fk_plan *plan, fk_header *block, bool are_in) {
    const fk_codec *codec = plan->codec;
    for (const fk_planned_op *step = plan->first; step && codec->ops->index_slot; step = step->next)
        if (step->op.kind == FK_OP_MOVE || step->op.kind == (are_in ? FK_OP_ADD : FK_OP_REMOVE))
            codec->ops->index_slot(codec->type, block, step->identity.index, are_in);
}

static fk_status commit(const fk_plan *plan, fk_container *container) {
    const fk_type *type = container->type;
    fk_header *block = fk_block_of(container);
    fk_status status = FK_OK;
    for (const fk_planned_op *step = plan->first; step && status == FK_OK; step = step->next)
        if (step->op.kind == FK_OP_CHANGE && step->value)
            status = fk_container_put(container, step->op.key, step->value);

    index_steps(plan, block, false);
    fk_free_slots_begin(block, (uint32_t)plan->room.entries, (uint32_t)plan->room.slots,
                        plan->kept);
    for (uint32_t i = 0; i < plan->listed; i++)
        fk_set_free_slot(type, block, plan->kept + i, plan->free_slots[i]);
    for (const fk_planned_op *step = plan->first; step; step = step->next) {
        if (step->op.kind != FK_OP_ADD && step->op.kind != FK_OP_MOVE) continue;
        uint32_t place = is_by_index(plan) ? step->identity.index : step->op.place;
        fk_set_used_slot(type, block, place, step->identity.handle, step->next_generation);
        memcpy(fk_array_element(type, block, place), step->value, type->entry_size);
    }
    index_steps(plan, block, true);
    if (plan->codec->ops->forget_slots) plan->codec->ops->forget_slots(type, block);
    return status;
}

const fk_applier fk_slots_applier = {read_op, finish, commit};
