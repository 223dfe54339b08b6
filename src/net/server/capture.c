#include "net/server/capture.h"

#include "base/errors/problem.h"
#include "net/state/local_ids.h"
#include "net/state/sent_lists.h"
#include "world/lists.h"

fk_status fk_capture_init(fk_capture *capture, const fk_world *world, const fk_protocol *protocol) {
    const fk_allocator allocator = fk_recycler_allocator(protocol->memory);
    capture->world = world;
    fk_status status = fk_state_builder_init(&capture->builder, protocol);
    if (status == FK_OK) status = fk_changes_init(&capture->changes, world, allocator);
    for (uint32_t i = 0; i < protocol->component_count && status == FK_OK; i++)
        status = fk_changes_watch(&capture->changes, protocol->components[i].is_lists
                                                         ? (fk_component){world->registry->lists}
                                                         : protocol->components[i].id);
    if (status == FK_OK) status = fk_changes_watch(&capture->changes, (fk_component){0});
    if (status == FK_OK) status = fk_captured_list_init(&capture->slots, allocator, 0);
    if (status == FK_OK) status = fk_hierarchy_init(&capture->hierarchy, allocator);
    return status == FK_OK ? fk_words64_init(&capture->changed, allocator, 0) : status;
}

static void release_states(fk_recycler *memory, fk_captured *known) {
    fk_state_release(memory, known->state);
    fk_state_release(memory, known->parentless);
    known->state = known->parentless = NULL;
}

void fk_capture_free(fk_capture *capture) {
    const fk_protocol *protocol = capture->builder.protocol;
    if (!protocol) return;
    for (uint32_t slot = 0; capture->slots.base.block && slot < fk_capture_end(capture); slot++)
        release_states(protocol->memory, fk_captured_at(capture, slot));
    fk_recycle(protocol->memory, capture->builder.state);
    fk_captured_list_free(&capture->slots);
    fk_hierarchy_free(&capture->hierarchy);
    fk_changes_free(&capture->changes);
    fk_words64_free(&capture->changed);
}

fk_status fk_capture_prepare(fk_capture *capture) {
    fk_status status = fk_changes_prepare(&capture->changes);
    const size_t end = fk_seen_list_count(&capture->changes.entities);
    if (status != FK_OK || end <= fk_capture_end(capture)) return status;
    status = fk_hierarchy_reach(&capture->hierarchy, end);
    if (status == FK_OK) status = fk_slot_set_reach(&capture->changed, end);
    return status == FK_OK ? fk_captured_list_resize(&capture->slots, end) : status;
}

static fk_entity entity_in(const fk_capture *capture, uint32_t slot) {
    return (fk_entity){fk_handle_of(slot, fk_seen_at(capture, slot)->generation).bits};
}

static fk_container_snapshot *snapshot_in(const fk_state *state, uint32_t component) {
    fk_pieces pieces = fk_pieces_of(fk_whole_view(state));
    const fk_piece *piece = fk_pieces_take(&pieces, component);
    return piece ? *fk_piece_snapshot(piece) : NULL;
}

// Gives `old`, which may be NULL, if a receiver could not tell the block from it. Otherwise it
// gives a new snapshot, unless `out` is NULL.
static fk_status compare_container(const fk_sent_component *component, fk_recycler *memory,
                                   fk_bytes block, fk_container_snapshot *old, bool *matches,
                                   fk_container_snapshot **out) {
    fk_container cleared = {0};
    *matches = old && fk_snapshot_has_bytes(old, block);
    const fk_id_mapping mapping = fk_without_local_ids();
    fk_status status = *matches ? FK_OK
                                : fk_map_ids_in_block(component->codec, block, &mapping,
                                                      fk_recycler_allocator(memory), &cleared);
    if (cleared.block) block = fk_container_bytes(&cleared);
    if (status == FK_OK && old && !*matches)
        status = fk_snapshot_matches(component, memory, old, block, matches);
    if (status == FK_OK && out && !*matches)
        status = fk_snapshot_copy(component, memory, block, out);
    if (status == FK_OK && out && *matches) (*out = old)->holders++;
    fk_container_free(&cleared);
    return status;
}

static bool container_differs(void *context, uint32_t number, uint32_t slot, fk_bytes block) {
    const fk_capture *capture = context;
    const fk_protocol *protocol = capture->builder.protocol;
    if (protocol->components[number].is_lists) return false; // Their ids would change too.
    fk_container_snapshot *snapshot = snapshot_in(fk_captured_at(capture, slot)->state, number);
    bool matches;
    return snapshot && (compare_container(&protocol->components[number], protocol->memory, block,
                                          snapshot, &matches, NULL) != FK_OK ||
                        !matches);
}

fk_status fk_fail_for_entity(fk_problem *problem, fk_status status, uint32_t slot,
                             uint32_t generation, const fk_sent_component *component) {
    return fk_fail_within(problem, status, "%luv%lu%s%s: ", (unsigned long)slot,
                          (unsigned long)generation, component ? "." : "",
                          component ? component->options->name : "");
}

fk_status fk_fail_for_container(fk_problem *problem, fk_status status) {
    if (status == FK_TOO_LARGE) return fk_fail(problem, status, "a value does not fit its field");
    if (status == FK_NOT_FOUND)
        return fk_fail(problem, status, "it holds a struct that is not listed");
    return fk_explain(problem, status);
}

static fk_status capture_piece(const fk_capture *capture, const fk_piece *piece, fk_bytes value,
                               const fk_state *old, fk_problem *problem) {
    const fk_protocol *protocol = capture->builder.protocol;
    const fk_sent_component *component = &protocol->components[piece->component];
    bool matches;
    if (piece->is_container)
        return fk_fail_for_container(problem,
                                     compare_container(component, protocol->memory, value,
                                                       snapshot_in(old, piece->component), &matches,
                                                       fk_piece_snapshot(piece)));
    const fk_field *misfit =
        piece->size ? fk_image_of(&component->shape, value.data, fk_piece_data(piece)) : NULL;
    return misfit ? fk_fail(problem, FK_TOO_LARGE, "the value of \"%s\" does not fit its field",
                            misfit->name)
                  : FK_OK;
}

// `owner` is the piece that has just been made of `value`.
static fk_status capture_lists(fk_capture *capture, const fk_piece *owner, fk_bytes value,
                               fk_entity entity, const fk_state *old, fk_problem *problem) {
    const fk_protocol *protocol = capture->builder.protocol;
    const uint32_t number = owner->component + 1U;
    fk_pieces old_pieces = fk_pieces_of(fk_whole_view(old));
    if (fk_pieces_same(fk_pieces_take(&old_pieces, owner->component), owner)) {
        fk_container_snapshot *kept = snapshot_in(old, number);
        if (kept)
            (*fk_piece_snapshot(fk_state_builder_add(&capture->builder, number)) = kept)->holders++;
        return FK_OK;
    }
    // The snapshot lacks the entries that are not sent.
    if (owner->is_container) value = fk_snapshot_block(*fk_piece_snapshot(owner));
    fk_workspace memory;
    fk_container packed;
    fk_workspace_begin(&memory, fk_recycler_allocator(protocol->memory), UINT64_MAX);
    fk_status status = fk_pack_lists(&packed, protocol->components[owner->component].options, value,
                                     fk_store_of(capture->world, entity), &memory);
    if (status == FK_NOT_FOUND)
        (void)fk_fail(problem, status, FK_MISSING_LIST);
    else if (status != FK_OK)
        (void)fk_fail_for_container(problem, status);
    else if (packed.block->count)
        status = capture_piece(capture, fk_state_builder_add(&capture->builder, number),
                               fk_container_bytes(&packed), old, problem);
    return fk_workspace_end(&memory, status);
}

static fk_status capture_component(fk_capture *capture, uint32_t number, fk_bytes value,
                                   fk_entity entity, const fk_state *old, fk_problem *problem) {
    const fk_piece *piece = fk_state_builder_add(&capture->builder, number);
    const fk_status status = capture_piece(capture, piece, value, old, problem);
    const fk_component id = capture->builder.protocol->components[number].id;
    return status == FK_OK && fk_has_lists(capture->world, id.index)
               ? capture_lists(capture, piece, value, entity, old, problem)
               : status;
}

static uint32_t shared_slot_from(const fk_world *world, fk_entity ancestor) {
    while (fk_entity_is_local(ancestor)) ancestor = fk_world_parent(world, ancestor);
    return (uint32_t)ancestor.bits;
}

// Sets `*made` to the old state if nothing has changed. `*sends` is complete even after a failure.
static fk_status capture_entity(fk_capture *capture, uint32_t slot, fk_entity parent,
                                fk_state **made, uint8_t *sends, fk_problem *problem) {
    const fk_protocol *protocol = capture->builder.protocol;
    const fk_captured *known = fk_captured_at(capture, slot);
    const fk_seen_entity *seen = fk_seen_at(capture, slot);
    const fk_entity entity = entity_in(capture, slot);
    fk_state *state = fk_state_builder_begin(&capture->builder);
    state->generation = seen->generation;
    state->owner = seen->owner;
    state->is_child = parent.bits != 0;
    if (!fk_entity_is_local(parent)) state->parent = parent;
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < protocol->component_count; i++) {
        const fk_sent_component *component = &protocol->components[i];
        if (component->is_lists) continue;
        const fk_bytes value = fk_component_bytes(capture->world, entity, component->id);
        if (!value.data || (state->is_child && component->options->roots_only)) continue;
        *sends |= (uint8_t)(1U << component->options->send);
        if (status == FK_OK &&
            (status = capture_component(capture, i, value, entity, known->state, problem)) != FK_OK)
            (void)fk_fail_for_entity(problem, status, slot, seen->generation, component);
    }
    if (status != FK_OK || fk_state_builder_has_made(&capture->builder, known->state)) {
        fk_state_builder_abandon(&capture->builder);
        if (status == FK_OK) *made = known->state;
        return status;
    }
    *made = fk_state_builder_finish(&capture->builder);
    return *made ? FK_OK : fk_explain(problem, FK_NO_MEMORY);
}

// Whether a stuck entity's old state is still its own, and for the same peers.
static bool may_stay_behind(const fk_state *old, const fk_seen_entity *seen, fk_entity parent) {
    return old && old->generation == seen->generation && old->owner == seen->owner &&
           (old->is_child || !parent.bits);
}

static fk_status capture_slot(fk_capture *capture, uint32_t slot, fk_problem *problem) {
    const fk_protocol *protocol = capture->builder.protocol;
    const fk_world *world = capture->world;
    fk_captured *known = fk_captured_at(capture, slot);
    fk_state *made = NULL;
    const fk_seen_entity *seen = fk_seen_at(capture, slot);
    fk_node node = {seen->birth, .owner = seen->owner};
    fk_entity parent = {0};
    fk_status status = FK_OK;
    if (seen->generation) {
        parent = fk_world_parent(world, entity_in(capture, slot));
        node.parent = shared_slot_from(world, parent);
        status = capture_entity(capture, slot, parent, &made, &node.sends, problem);
    }
    const bool is_same_birth = node.birth == fk_node_at(&capture->hierarchy, slot)->birth;
    fk_hierarchy_set(&capture->hierarchy, slot, node);
    if (status != FK_OK || known->is_stuck || made != known->state)
        fk_slot_set_add(&capture->changed, slot);
    known->is_stuck = status != FK_OK;
    // No row of its own shows that a local parent has moved.
    if (!known->is_stuck && !fk_entity_is_local(parent))
        fk_slot_set_remove(&capture->changes.suspects, slot);
    if (known->is_stuck ? is_same_birth && may_stay_behind(known->state, seen, parent)
                        : made == known->state)
        return status;

    if (known->state) fk_state_succeed(protocol, known->state, made, known->state->holders > 1);
    release_states(protocol->memory, known);
    known->state = made;
    return status;
}

bool fk_capture_make_parentless(fk_capture *capture, uint32_t slot) {
    fk_captured *known = fk_captured_at(capture, slot);
    if (known->parentless) return true;
    known->parentless = fk_state_copy(capture->builder.protocol->memory, known->state);
    if (known->parentless) known->parentless->parent.bits = 0;
    known->first_cached = 0; // One may know a baseline, freed since, by the same address.
    return known->parentless != NULL;
}

FK_INLINE void prefetch_states(const fk_capture *capture, uint32_t word) {
    for (uint64_t bits = *fk_words64_at(&capture->changes.suspects, word); bits; bits &= bits - 1)
        fk_state_prefetch(fk_captured_at(capture, 64 * word + fk_lowest_bit(bits))->state);
}

fk_status fk_capture_update(fk_capture *capture, fk_problem *problem) {
    capture->updated_end = (uint32_t)fk_capture_end(capture);
    fk_changes_find(&capture->changes, container_differs, capture);
    memcpy(fk_words64_data(&capture->hierarchy.changed),
           fk_words64_data(&capture->changes.replaced),
           fk_words64_count(&capture->changed) * sizeof(uint64_t));

    fk_status first = FK_OK;
    for (uint32_t word = 0; word < fk_words64_count(&capture->changed); word++) {
        *fk_words64_at(&capture->changed, word) = *fk_words64_at(&capture->changes.replaced, word);
        if (word + 1 < fk_words64_count(&capture->changes.suspects))
            prefetch_states(capture, word + 1);
        for (uint64_t bits = *fk_words64_at(&capture->changes.suspects, word); bits;
             bits &= bits - 1) {
            fk_status status =
                capture_slot(capture, 64 * word + fk_lowest_bit(bits), first ? NULL : problem);
            if (first == FK_OK) first = status;
        }
    }
    return first;
}
