// Applies a delta to a container with unique keys, ordered or not.
#include "codec/patch.h"
#include "codec/plan.h"
#include "codec/value.h"
#include "containers/shelf.h"

static void read(fk_plan *plan, fk_step *step, uint64_t number) {
    const fk_type *type = plan->codec->type;
    if (!fk_require(&plan->in, number == 0, FK_CORRUPT) || !fk_plan_read_key(plan, step)) return;
    const void *key = step->op.key;
    fk_walk at;
    if (step->op.kind == FK_OP_ADD) {
        if (!fk_plan_read_values(plan, step) || !fk_plan_require_absent(plan, key) ||
            !fk_plan_require_first(plan, key))
            return;
    } else if (fk_plan_read_edit(plan, step, &at)) {
        plan->room.bytes -= fk_entry_weight(type, key, at.value);
    }
    if (step->value && fk_require_storable(&plan->in, plan->base, key, step->value))
        plan->room.bytes += fk_entry_weight(type, key, step->value);
}

static fk_step *next_placement(fk_step *step) {
    while (step && step->op.kind != FK_OP_ADD && step->op.kind != FK_OP_MOVE) step = step->next;
    return step;
}

// An entry can only be put at the tail. So from the first placement on, all that stay move too.
static void make_way(fk_plan *plan) {
    const fk_codec *codec = plan->codec;
    fk_step *placement = next_placement(plan->first);
    const uint32_t first_place = placement->op.place;
    uint32_t place = 0;
    fk_shelf shelf = fk_shelf_of(codec->type, plan->base);
    for (fk_sweep sweep = {.shelf = &shelf}; fk_sweep_next(&sweep);) {
        fk_step *change = fk_plan_step_about(plan, sweep.at.cursor.entry);
        if (change && change->op.kind != FK_OP_CHANGE) continue;
        for (; placement && placement->op.place == place; place++)
            placement = next_placement(placement->next);
        if (place++ < first_place) continue;
        fk_step *move = fk_plan_add(plan, FK_OP_MOVE, placement);
        if (!move) return;
        move->is_implied = true;
        move->op.key = fk_keep_value(&plan->in, &codec->key, sweep.at.key);
        move->value =
            change ? change->value : fk_keep_value(&plan->in, &codec->value, sweep.at.value);
        if (change) change->value = NULL;
    }
}

static void finish(fk_plan *plan) {
    fk_step *first = next_placement(plan->first);
    if (plan->codec->family != FK_FAMILY_ORDERED || !first) return;
    if (!fk_require(&plan->in, plan->next_place <= plan->room.entries, FK_CORRUPT)) return;
    uint64_t placements = 0;
    for (fk_step *step = first; step; step = next_placement(step->next)) placements++;
    if (first->op.place + placements < plan->room.entries) make_way(plan);
}

// All that leaves goes first, so that the room for the new state is enough throughout. A value of
// an any map may change its size, so that leaves too.
static fk_status commit(const fk_plan *plan, fk_container *container) {
    fk_status status = FK_OK;
    bool changes_leave = container->type->kind == FK_KIND_ANY_MAP;
    for (const fk_step *step = plan->first; step && status == FK_OK; step = step->next)
        if (step->op.kind != FK_OP_ADD && (step->op.kind != FK_OP_CHANGE || changes_leave))
            status = fk_container_remove(container, step->op.key);
    for (const fk_step *step = plan->first; step && status == FK_OK; step = step->next)
        if (step->value) status = fk_container_put(container, step->op.key, step->value);
    return status;
}

const fk_applier fk_keyed_applier = {read, finish, commit};
