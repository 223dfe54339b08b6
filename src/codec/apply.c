// Applies a delta: reads it into a plan, makes room, commits the plan, and reports its ops.
#include "codec/plan.h"

#include <firkin/detail/entries.h>

static const fk_applier *applier_of(const fk_codec *codec) {
    if (codec->ops->is_append_only) return &fk_interner_applier;
    if (codec->family == FK_FAMILY_SEQUENCE) return &fk_array_applier;
    if (codec->family == FK_FAMILY_MULTIMAP) return &fk_multimap_applier;
    return codec->family == FK_FAMILY_SLOTS ? &fk_slots_applier : &fk_keyed_applier;
}

static bool takes_code(const fk_codec *codec, uint64_t code) {
    if (code == FK_CODE_CHANGES) return codec->family == FK_FAMILY_SEQUENCE;
    if (code == FK_OP_FREE_LIST) return codec->family == FK_FAMILY_SLOTS;
    if (code == FK_OP_MOVE) return fk_codec_has_moves(codec);
    return code == FK_OP_ADD || code == FK_OP_CHANGE || code == FK_OP_REMOVE;
}

static void read_op(fk_plan *plan, uint64_t code, uint64_t number) {
    if (!fk_require(&plan->in, takes_code(plan->codec, code), FK_CORRUPT)) return;
    fk_planned_op *step =
        fk_plan_add(plan, code == FK_CODE_CHANGES ? FK_OP_CHANGE : (fk_op_kind)code, NULL);
    if (!step || (code == FK_CODE_CHANGES && !fk_plan_read_run(plan, step))) return;
    bool has_place = fk_op_has_place(plan->codec, step->op.kind);
    if (has_place) {
        plan->next_place += number;
        if (!fk_require(&plan->in, plan->next_place <= FK_MAX_CAPACITY, FK_CORRUPT)) return;
        step->op.place = (uint32_t)plan->next_place;
    }
    applier_of(plan->codec)->read(plan, step, has_place ? 0 : number);
    if (has_place && step->op.kind != FK_OP_REMOVE) plan->next_place += step->run;
}

static uint64_t read_head(fk_plan *plan) {
    return fk_read_varint(&plan->in, (((uint64_t)FK_MAX_CAPACITY + 1) << FK_CODE_BITS) - 1);
}

static bool state_matches(const fk_plan *plan, fk_state_check check) {
    const fk_bytes base = fk_bytes_of_block(plan->codec->type, plan->base);
    // No delta starts from a state that holds an unlisted struct.
    return fk_codec_accept(plan->codec, base) == FK_OK &&
           (fk_state_check)fk_checksum_block(plan->codec, base) == check;
}

static void read_header(fk_plan *plan) {
    fk_reader *in = &plan->in;
    const uint64_t version = fk_read_word(in, 1);
    fk_require(in,
               plan->codec->purpose == FK_TO_ESCAPE
                   ? version == FK_ESCAPING_DELTA
                   : version == FK_UNCHECKED_DELTA || version == FK_CHECKED_DELTA,
               FK_MISMATCH);
    fk_require(in, fk_read_varint(in, FK_MAX_CAPACITY) == plan->base->count, FK_MISMATCH);
    if (version != FK_CHECKED_DELTA) return;
    const fk_state_check check = (fk_state_check)fk_read_word(in, sizeof check);
    if (in->status == FK_OK && !plan->codec->options->skips_state_check)
        fk_require(in, state_matches(plan, check), FK_MISMATCH);
}

static void read_plan(fk_plan *plan) {
    const fk_codec *codec = plan->codec;
    fk_reader *in = &plan->in;
    read_header(plan);
    uint64_t head = read_head(plan);
    plan->is_cleared = head == FK_CODE_CLEAR && codec->family != FK_FAMILY_SEQUENCE;
    if (plan->is_cleared) {
        head = read_head(plan);
    } else {
        plan->room.entries = plan->old_count = plan->base->count;
        if (codec->type->keying == FK_KEYING_SPAN)
            plan->room.bytes = fk_entries_of(codec->type, plan->base).usage->bytes_live;
    }
    for (; head != FK_CODE_END; head = read_head(plan))
        read_op(plan, fk_low_bits(head, FK_CODE_BITS), head >> FK_CODE_BITS);
    if (fk_require(in, fk_unread(in) == 0, FK_CORRUPT) && applier_of(codec)->finish)
        applier_of(codec)->finish(plan);
}

static bool changes_keys(const fk_plan *plan) {
    const fk_planned_op *step = plan->first;
    while (step && step->op.kind == FK_OP_CHANGE) step = step->next;
    return step || plan->is_cleared;
}

// A perfect map cannot add or remove, so an ordinary map takes the steps, and it is built from
// that.
static fk_status rebuild(const fk_plan *plan, fk_container *perfect, uint64_t limit) {
    fk_allocator allocator = fk_workspace_allocator(plan->in.memory);
    const fk_type type = fk_type_as_map(perfect->type);
    fk_container map, built;
    fk_options options = {fk_max_size(plan->old_count, (size_t)plan->room.entries),
                          .seed = plan->base->seed};
    fk_status status = fk_container_init_with(&map, &type, allocator, &options);
    fk_walk walk = fk_block_walk(perfect->type, fk_container_bytes(perfect));
    while (status == FK_OK && !plan->is_cleared && fk_walk_next(&walk))
        status = fk_container_put(&map, walk.key, walk.value);
    if (status == FK_OK) status = fk_keyed_applier.commit(plan, &map);
    if (status == FK_OK)
        status = fk_container_build_from(&built, perfect->type, allocator, allocator, &map);
    return status == FK_OK ? fk_container_overwrite(perfect, &built, limit) : status;
}

static fk_status commit(const fk_plan *plan, fk_container *container, uint64_t limit) {
    if (plan->codec->ops->build && changes_keys(plan)) return rebuild(plan, container, limit);
    fk_status status = fk_container_make_room(container, plan->room, limit);
    if (fk_is_gone(fk_block_of(container))) return status;
    fk_note_reorder(container);
    if (status == FK_OK && plan->is_cleared) status = fk_container_clear(container);
    return status == FK_OK ? applier_of(plan->codec)->commit(plan, container) : status;
}

static bool report_cleared(const fk_codec *codec, const fk_container *before) {
    const fk_codec_options *options = codec->options;
    for (fk_walk walk = fk_block_walk(codec->type, fk_container_bytes(before));
         fk_walk_next(&walk);) {
        fk_op op = {FK_OP_REMOVE, walk.key, walk.ordinal, .old_value = walk.value};
        if (!options->report(options->context, &op)) return false;
    }
    return true;
}

static bool report_step(const fk_codec *codec, fk_planned_op *step) {
    fk_op *op = &step->op;
    for (uint32_t i = 0; i < step->run && !step->is_implied; i++) {
        if (!codec->options->report(codec->options->context, op)) return false;
        if (codec->family == FK_FAMILY_MULTIMAP) op->ordinal++;
        step->identity.index++;
        op->place += op->kind != FK_OP_REMOVE;
        if (op->old_value) op->old_value = (const char *)op->old_value + codec->value.size;
        if (op->new_value) op->new_value = (const char *)op->new_value + codec->value.size;
    }
    return true;
}

static fk_status apply(fk_plan *plan, fk_container *container, uint64_t limit) {
    const fk_codec *codec = plan->codec;
    fk_allocator allocator = fk_workspace_allocator(plan->in.memory);
    fk_status status = fk_planned_op_map_init(&plan->touched, allocator, 4);
    if (status != FK_OK) return status;
    read_plan(plan);
    fk_container before = {0};
    if (plan->in.status == FK_OK && plan->is_cleared && codec->options->report)
        plan->in.status = fk_container_clone(&before, allocator, container);
    status = plan->in.status == FK_OK ? commit(plan, container, limit) : plan->in.status;
    if (status != FK_OK || !codec->options->report) return status;

    bool goes_on = !plan->is_cleared || report_cleared(codec, &before);
    for (fk_planned_op *step = plan->first; step && goes_on; step = step->next)
        goes_on = report_step(codec, step);
    return FK_OK;
}

fk_status fk_read_delta(const fk_codec *codec, fk_container *container, fk_bytes delta,
                        fk_allocator scratch) {
    if (delta.size == 0) return FK_OK;
    if (!delta.data) return FK_CORRUPT;

    // Unless the caller sets a limit, only what the delta brings in is held to the allowance.
    // Copying entries that are there, and doubling a full block, are in proportion as they are.
    uint64_t allowance = fk_codec_allowance(codec, delta);
    uint64_t limit = codec->options->max_bytes ? allowance : UINT64_MAX;
    fk_workspace memory;
    fk_workspace_begin(&memory, scratch, limit);
    fk_plan plan = {codec, fk_block_of(container), .in = fk_reader_of(delta, &memory, allowance)};
    return fk_workspace_end(&memory, apply(&plan, container, limit));
}

fk_status fk_apply_delta(fk_container *container, fk_bytes delta, fk_allocator scratch,
                         const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init_for(&codec, container, scratch, options);
    return status == FK_OK ? fk_read_delta(&codec, container, delta, scratch) : status;
}
