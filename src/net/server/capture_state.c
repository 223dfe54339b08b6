// Makes a new state for each layer of an entity in which a client could tell it from the last.
#include "base/errors/problem.h"
#include "net/server/capture.h"
#include "net/state/sent_lists.h"
#include "world/lists.h"

// NULL if the slot had no such piece at the last tick.
static const fk_piece *old_piece_of(const fk_capture *capture, uint32_t slot, uint32_t component) {
    const fk_send send = capture->protocol->components[component].options->send;
    const fk_timed_state *old = fk_present_state(&capture->nodes, slot,
                                                 send == FK_SEND_OWNER  ? FK_OWNER_LAYER
                                                 : send == FK_SEND_TEAM ? FK_TEAM_LAYER
                                                                        : FK_PUBLIC_LAYER);
    return old ? fk_piece_in(&old->state, component) : NULL;
}

static fk_container_snapshot *snapshot_in(const fk_piece *piece) {
    return piece ? *fk_piece_snapshot(piece) : NULL;
}

bool fk_captured_container_differs(void *capture, uint32_t number, uint32_t slot, fk_bytes block) {
    const fk_compiled_protocol *protocol = ((const fk_capture *)capture)->protocol;
    if (protocol->components[number].is_lists) return false; // Their ids would change too.
    fk_container_snapshot *snapshot = snapshot_in(old_piece_of(capture, slot, number));
    return snapshot &&
           fk_snapshot_may_differ(&protocol->components[number], protocol->memory, snapshot, block);
}

fk_status fk_fail_for_entity(fk_problem *problem, fk_status status, uint32_t slot,
                             uint32_t generation, const fk_sent_component *component) {
    return fk_fail_within(problem, status, "%luv%lu%s%s: ", (unsigned long)slot,
                          (unsigned long)generation, component ? "." : "",
                          component ? component->options->name : "");
}

static fk_status fail_for_container(fk_problem *problem, fk_status status) {
    if (status == FK_TOO_LARGE)
        return fk_fail(problem, status, "a string, a count or a bool does not fit its field");
    if (status == FK_NOT_FOUND)
        return fk_fail(problem, status, "it holds a struct that is not listed");
    return fk_explain(problem, status);
}

static fk_status capture_piece(fk_capture *capture, uint32_t slot, const fk_piece *piece,
                               fk_bytes value, fk_problem *problem) {
    const fk_sent_component *component = &capture->protocol->components[piece->component];
    if (piece->is_container)
        return fail_for_container(
            problem,
            fk_snapshot_capture(component, capture->protocol->memory,
                                snapshot_in(old_piece_of(capture, slot, piece->component)), value,
                                fk_piece_snapshot(piece), &capture->out_of_range_count));
    uint64_t escapes = 0;
    const fk_field *misfit =
        piece->size ? fk_image_of(&component->shape, value.data, fk_piece_data(piece), &escapes)
                    : NULL;
    if (misfit)
        return fk_fail(problem, FK_TOO_LARGE, "the value of \"%s\" does not fit its field",
                       misfit->name);
    if (escapes && !fk_pieces_same(piece, old_piece_of(capture, slot, piece->component)))
        capture->out_of_range_count += escapes;
    return FK_OK;
}

static void keep_old_piece(fk_capture *capture, uint32_t slot, uint32_t component) {
    const fk_piece *old = old_piece_of(capture, slot, component);
    if (old) fk_state_builder_copy(&capture->whole, old);
}

// `owner` is the piece that has just been made of `value`.
static fk_status capture_lists(fk_capture *capture, const fk_capture_job *job,
                               const fk_piece *owner, fk_bytes value, fk_problem *problem) {
    const fk_compiled_protocol *protocol = capture->protocol;
    const uint32_t number = owner->component + 1U;
    if (fk_pieces_same(old_piece_of(capture, job->slot, owner->component), owner)) {
        keep_old_piece(capture, job->slot, number);
        return FK_OK;
    }
    // The snapshot lacks the entries that are not sent.
    if (owner->is_container) value = fk_snapshot_block(*fk_piece_snapshot(owner));
    fk_workspace memory;
    fk_container packed;
    fk_workspace_begin(&memory, fk_recycler_allocator(protocol->memory), UINT64_MAX);
    fk_status status = fk_pack_lists(&packed, protocol->components[owner->component].options, value,
                                     fk_store_of(capture->world, job->entity), &memory);
    if (status == FK_NOT_FOUND) {
        (void)fk_fail(problem, status, FK_MISSING_LIST);
    } else if (status != FK_OK) {
        (void)fail_for_container(problem, status);
    } else if (packed.block->count) {
        const fk_piece *piece = fk_state_builder_add(&capture->whole, number);
        status = capture_piece(capture, job->slot, piece, fk_container_bytes(&packed), problem);
        if (status != FK_OK) fk_state_builder_undo(&capture->whole, piece);
    }
    return fk_workspace_end(&memory, status);
}

static fk_status capture_component(fk_capture *capture, const fk_capture_job *job, uint32_t number,
                                   fk_bytes value, fk_problem *problem) {
    const fk_sent_component *component = &capture->protocol->components[number];
    const fk_piece *piece = fk_state_builder_add(&capture->whole, number);
    const uint32_t end = fk_end_of_lists(capture->protocol, number);
    fk_status status = capture_piece(capture, job->slot, piece, value, problem);
    if (status == FK_OK && end > number + 1)
        status = capture_lists(capture, job, piece, value, problem);
    if (status == FK_OK) return FK_OK;

    // Its last value stands in for it, unless that was another entity's or for other peers.
    fk_state_builder_undo(&capture->whole, piece);
    const unsigned doubts =
        FK_REBORN | (component->options->send == FK_SEND_ALL ? 0 : FK_NEW_AUDIENCE);
    if (!(fk_changes_of(capture, job->slot) & doubts))
        for (; number < end; number++) keep_old_piece(capture, job->slot, number);
    return fk_fail_for_entity(problem, status, job->slot, (uint32_t)(job->entity.bits >> 32),
                              component);
}

// With the components of all its layers.
static fk_status build_whole(fk_capture *capture, const fk_capture_job *job, fk_problem *problem) {
    const fk_compiled_protocol *protocol = capture->protocol;
    fk_node *node = fk_node_to_edit(&capture->nodes, job->slot);
    const unsigned wanted = node->owner == FK_NO_OWNER ? fk_sends_of(FK_PUBLIC_LAYER) : UINT8_MAX;
    fk_state *state = fk_state_builder_begin(&capture->whole, NULL);
    state->generation = node->generation;
    state->owner = node->owner;
    state->parent.bits = node->has_shared_parent ? job->parent.bits : 0;
    state->order = node->order;
    unsigned sends = 0;
    fk_status first = FK_OK;
    for (uint32_t i = 0; i < protocol->component_count && job->entity.bits; i++) {
        const fk_sent_component *component = &protocol->components[i];
        if (component->is_lists || !(wanted >> component->options->send & 1)) continue;
        const fk_bytes value = fk_component_bytes(capture->world, job->entity, component->id);
        if (!value.data || (job->parent.bits && component->options->roots_only)) continue;
        sends |= 1U << component->options->send;
        const fk_status status = capture_component(capture, job, i, value, first ? NULL : problem);
        if (first == FK_OK) first = status;
    }
    if (sends != node->sends) fk_note_change(capture, job->slot, FK_RESTRUCTURED);
    node->sends = (uint8_t)sends;
    return first;
}

static fk_status build_from_last(fk_capture *capture, const fk_capture_job *job,
                                 fk_problem *problem) {
    const fk_compiled_protocol *protocol = capture->protocol;
    fk_status first = FK_OK;
    fk_state_builder_begin(&capture->whole, job->last);
    fk_pieces pieces = fk_pieces_of(job->last);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;) {
        const fk_sent_component *component = &protocol->components[piece->component];
        if (!(job->causes & fk_cause_of(piece->component - (uint32_t)component->is_lists))) {
            fk_state_builder_copy(&capture->whole, piece);
        } else if (!component->is_lists) {
            const fk_status status =
                capture_component(capture, job, piece->component,
                                  fk_component_bytes(capture->world, job->entity, component->id),
                                  first ? NULL : problem);
            if (first == FK_OK) first = status;
        }
    }
    return first;
}

static fk_state_builder *build_layer(fk_capture *capture, fk_layer layer) {
    const fk_state *whole = capture->whole.state;
    fk_state_builder_begin(&capture->layer, whole);
    fk_pieces pieces = fk_pieces_of(whole);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (fk_sends_of(layer) >> piece->send & 1) fk_state_builder_copy(&capture->layer, piece);
    return &capture->layer;
}

// `builder` is NULL if the layer is to have no state.
static void store_layer(fk_capture *capture, uint32_t slot, fk_layer layer,
                        fk_state_builder *builder) {
    const fk_timed_state *present = fk_present_state(&capture->nodes, slot, layer);
    const fk_state *old = present ? &present->state : NULL, *now = builder ? builder->state : NULL;
    const bool is_same_entity = fk_is_same_entity(old, now) && old->owner == now->owner,
               has_same_content = is_same_entity && fk_all_pieces_same(old, now);
    if (old == now) return;
    if (!has_same_content || old->parent.bits != now->parent.bits || old->order != now->order) {
        if (fk_states_replace(&capture->history, slot, layer, now, capture->tick)) {
            fk_note_change(capture, slot,
                           1U << layer | (unsigned)!has_same_content << (FK_PARENTLESS + layer));
            return;
        }
        capture->is_complete = false;
    }
    if (builder) fk_state_builder_abandon(builder);
}

static void finish_snapshots(const fk_capture *capture, uint32_t slot) {
    for (fk_layer layer = FK_PUBLIC_LAYER; layer < FK_LAYERS; layer++) {
        const fk_timed_state *present = fk_present_state(&capture->nodes, slot, layer);
        fk_pieces pieces = fk_pieces_of(present ? &present->state : NULL);
        for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
            if (piece->is_container)
                fk_snapshot_finish(&capture->protocol->components[piece->component],
                                   snapshot_in(piece));
    }
}

fk_status fk_capture_states(fk_capture *capture, const fk_capture_job *job, fk_problem *problem) {
    const fk_compiled_protocol *protocol = capture->protocol;
    const fk_status status = (job->last ? build_from_last : build_whole)(capture, job, problem);
    const bool is_layered = fk_is_layered(protocol, capture->whole.state),
               has_containers = capture->whole.state->has_containers;
    for (fk_layer layer = FK_PUBLIC_LAYER; layer < (job->last ? 1 : FK_LAYERS); layer++) {
        if (!fk_has_layer(protocol, layer)) continue;
        fk_state_builder *plain =
            job->entity.bits && layer == FK_PUBLIC_LAYER ? &capture->whole : NULL;
        store_layer(capture, job->slot, layer, is_layered ? build_layer(capture, layer) : plain);
        // A snapshot is looked up in the first layer that has it, so no later one may be newer.
        if (!capture->is_complete) break;
    }
    if (is_layered) fk_state_builder_abandon(&capture->whole);
    if (has_containers) finish_snapshots(capture, job->slot);
    return capture->is_complete ? status : FK_NO_MEMORY;
}
