// Applies a delta to a container with unique keys, ordered or not.
#include "codec/plan.h"
#include "codec/value.h"
#include "containers/entry_span.h"

static void read_op(fk_plan *plan, fk_planned_op *step, uint64_t number) {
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
    if (step->value && fk_require_storable(&plan->in, type, plan->base, key, step->value))
        plan->room.bytes += fk_entry_weight(type, key, step->value);
}

static fk_planned_op *next_placement(fk_planned_op *step) {
    while (step && step->op.kind != FK_OP_ADD && step->op.kind != FK_OP_MOVE) step = step->next;
    return step;
}

// An entry can only be put at the tail. So the `count` entries that stay after the first placement
// move too, in one step for each run of them.
static void make_way(fk_plan *plan, fk_planned_op *placement, uint64_t count) {
    const fk_part *key = &plan->codec->key, *value = &plan->codec->value;
    unsigned char *keys = fk_reader_space(&plan->in, count * key->size, key->align);
    unsigned char *values = fk_reader_space(&plan->in, count * value->size, value->align);
    const uint32_t first_place = placement->op.place;
    uint32_t place = 0;
    fk_planned_op *run = NULL;
    fk_entry_span span = fk_entry_span_of(plan->codec->type, plan->base);
    for (fk_scan scan = {.span = &span}; values && fk_scan_next(&scan);) {
        fk_planned_op *change = fk_plan_step_about(plan, scan.at.cursor.entry);
        if (change && change->op.kind != FK_OP_CHANGE) continue;
        for (; placement && placement->op.place == place; place++, run = NULL)
            placement = next_placement(placement->next);
        if (place++ < first_place) continue;
        if (!run) {
            run = fk_plan_add(plan, FK_OP_MOVE, placement);
            if (!run) return;
            *run =
                (fk_planned_op){run->next, run->previous, .op = {.kind = FK_OP_MOVE, .key = keys},
                                .value = values, .is_implied = true};
        }
        run->run++;
        keys = (unsigned char *)memcpy(keys, scan.at.key, key->size) + key->size;
        memcpy(values, change ? change->value : scan.at.value, value->size);
        values += value->size;
        if (change) change->value = NULL;
    }
}

static void finish(fk_plan *plan) {
    fk_planned_op *first = next_placement(plan->first);
    if (plan->codec->family != FK_FAMILY_ORDERED || !first) return;
    if (!fk_require(&plan->in, plan->next_place <= plan->room.entries, FK_CORRUPT)) return;
    uint64_t placements = 0;
    for (fk_planned_op *step = first; step; step = next_placement(step->next)) placements++;
    uint64_t behind = plan->room.entries - placements - first->op.place;
    if (behind > 0) make_way(plan, first, behind);
}

static fk_status carry_out(const fk_codec *codec, const fk_planned_op *step,
                           fk_container *container, bool puts) {
    fk_status status = FK_OK;
    for (size_t i = 0; i < step->run && status == FK_OK; i++) {
        const char *key = (const char *)step->op.key + i * codec->key.size;
        status = puts ? fk_container_put(container, key,
                                         (const char *)step->value + i * codec->value.size)
                      : fk_container_remove(container, key);
    }
    return status;
}

// All that leaves goes first, so that the room for the new state is enough throughout. A value of
// an any map may change its size, so that leaves too.
static fk_status commit(const fk_plan *plan, fk_container *container) {
    fk_status status = FK_OK;
    bool changes_leave = fk_type_holds_any(container->type);
    for (const fk_planned_op *step = plan->first; step && status == FK_OK; step = step->next)
        if (step->op.kind != FK_OP_ADD && (step->op.kind != FK_OP_CHANGE || changes_leave))
            status = carry_out(plan->codec, step, container, false);
    for (const fk_planned_op *step = plan->first; step && status == FK_OK; step = step->next)
        if (step->value) status = carry_out(plan->codec, step, container, true);
    return status;
}

const fk_applier fk_keyed_applier = {read_op, finish, commit};
