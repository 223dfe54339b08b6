// Decides what a packet says of one slot: nothing, an update or a fragment.
#include "base/problem.h"
#include "net/composer.h"
#include "net/transfer.h"

#define FRAGMENT_HEAD_SIZE 12 // Usually.

// Codes the lead and the update. Returns their flight for the caller to fill in, or sets `*status`.
FK_INLINE fk_flight *board(fk_composer *c, uint32_t slot, const fk_sight *sight, fk_passage update,
                           fk_status *status) {
    fk_flight *flight = fk_flight_list_push_zero(&c->remote->flights);
    *status = flight ? fk_code_lead(c, update, c->room) : FK_NO_MEMORY;
    if (*status != FK_OK) {
        if (flight) (void)fk_flight_list_pop(&c->remote->flights, NULL);
        return NULL;
    }
    fk_route_visit(&c->route, slot);
    flight->slot = slot;
    flight->sight = fk_sight_pool_index_of(&c->remote->sights, sight);
    return flight;
}

// `problem` has the cause in words.
static fk_outcome give_up(const fk_composer *c, uint32_t slot, fk_status status,
                          fk_problem *problem, const fk_topic *topic) {
    fk_server *server = c->server;
    if (server->deferred != FK_OK) return FK_LEFT_OUT;
    server->deferred = fk_fail_for_entity(
        problem, status, slot, fk_captured_at(&server->capture, slot)->generation, topic);
    server->deferred_problem = *problem;
    return FK_LEFT_OUT;
}

static fk_outcome lack_memory(const fk_composer *c, uint32_t slot) {
    fk_problem problem;
    return give_up(c, slot, fk_explain(&problem, FK_NO_MEMORY), &problem, NULL);
}

static fk_outcome refuse_transfer(const fk_composer *c, uint32_t slot) {
    fk_problem problem;
    (void)fk_fail(&problem, FK_TOO_LARGE, "its update is larger than a peer's max_transfer_bytes");
    return give_up(c, slot, FK_TOO_LARGE, &problem, NULL);
}

static fk_outcome add_fragment(fk_composer *c, uint32_t slot, fk_sight *sight) {
    fk_transfer *transfer = sight->transfer;
    const size_t used = fk_encoder_size(&c->server->packets) + FRAGMENT_HEAD_SIZE;
    if (transfer->last_packet == c->sequence) return FK_NO_ROOM;
    fk_fragment fragment = fk_transfer_next_run(
        transfer, c->sequence, used + FK_CELL_SIZE < c->room ? (c->room - used) / FK_CELL_SIZE : 1);
    if (fragment.cell_count == 0) return FK_LEFT_OUT;
    for (fk_status status; fragment.cell_count > 0; fragment.cell_count--) {
        fk_transfer_say(fk_lead_with_slot(c, slot), transfer, fragment, c->sequence);
        fk_flight *flight = board(c, slot, sight, (fk_passage){0}, &status);
        if (status == FK_NO_MEMORY) return lack_memory(c, slot);
        if (!flight) continue;
        flight->is_fragment = true;
        flight->fragment = fragment;
        transfer->last_packet = c->sequence;
        return FK_CONTINUES;
    }
    return FK_NO_ROOM;
}

// False if the update has been given up.
static bool make_update(const fk_composer *c, uint32_t slot, const fk_sight *sight,
                        const fk_state *target, const fk_company *company, fk_saying *update) {
    fk_server *server = c->server;
    fk_speaker speaker = {&server->protocol, company, c->remote->options.owner, 0};
    fk_problem problem;
    fk_status status =
        fk_takes_make(&server->takes, &speaker, fk_captured_at(&server->capture, slot), slot,
                      target, sight->acked, update);
    if (status != FK_OK)
        (void)give_up(c, slot, fk_fail_for_container(&problem, status), &problem,
                      status == FK_NO_MEMORY ? NULL
                                             : &server->protocol.topics[speaker.topic_at_fault]);
    return status == FK_OK;
}

FK_INLINE bool find_update(const fk_composer *c, uint32_t slot, const fk_sight *sight,
                           const fk_state *target, const fk_company *company, fk_saying *update) {
    return (target && fk_takes_find(&c->server->takes, fk_captured_at(&c->server->capture, slot),
                                    target, sight->acked, c->remote->options.owner, update)) ||
           make_update(c, slot, sight, target, company, update);
}

// Whether a state shows the peer anything that it may not see if it should have `target`.
static bool is_forbidden(const fk_composer *c, const fk_state *state, const fk_state *target) {
    const uint32_t player = c->remote->options.owner;
    if (!fk_is_same_entity(state, target) || fk_names_hidden_parent(&c->remote->visibility, state))
        return true;
    fk_pieces pieces = fk_pieces_of(fk_view_for(state, player));
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->send == fk_hidden_from(target, player) ||
            (target->is_child && c->server->protocol.topics[piece->topic].options->roots_only))
            return true;
    return false;
}

static fk_outcome add_update(fk_composer *c, uint32_t slot, fk_sight *sight, fk_state *target);

// For an entity that cannot be sent. The client keeps what it has, if it still may.
static fk_outcome hold_back(fk_composer *c, uint32_t slot, fk_sight *sight,
                            const fk_state *target) {
    const bool removes =
        sight->acked.state ? is_forbidden(c, sight->acked.state, target) : sight->is_unknown;
    return removes && add_update(c, slot, sight, NULL) == FK_NO_ROOM ? FK_NO_ROOM : FK_LEFT_OUT;
}

// It waits until the client surely has the baseline as its newest state, which it then keeps.
static bool transfer_must_wait(const fk_composer *c, const fk_sight *sight) {
    fk_remote *remote = c->remote;
    remote->agenda.delays_transfers |=
        sight->frozen_size > remote->options.max_transfer_bytes - remote->frozen_bytes;
    return sight->in_flight || remote->agenda.delays_transfers;
}

static fk_outcome start_transfer(fk_composer *c, uint32_t slot, fk_sight *sight, fk_state *target) {
    static const fk_company alone = {0};
    fk_remote *remote = c->remote;
    fk_saying update;
    if (!remote->agenda.is_ranked) return FK_OVERSIZED;
    if (!fk_slot_set_has(&remote->oversized, slot)) sight->frozen_size = 0;
    fk_slot_set_add(&remote->oversized, slot);
    fk_status status = FK_TOO_LARGE;
    if (sight->frozen_size <= remote->options.max_transfer_bytes) {
        if (transfer_must_wait(c, sight) || !find_update(c, slot, sight, target, &alone, &update))
            return FK_LEFT_OUT;
        status = fk_transfer_start(c->server, remote, sight,
                                   fk_baseline_after(sight->acked, target), update.passage);
    }
    if (status == FK_OK) {
        fk_slot_set_remove(&remote->oversized, slot);
        return add_fragment(c, slot, sight);
    }
    remote->agenda.delays_transfers |= status == FK_FULL;
    if (status != FK_TOO_LARGE) return status == FK_FULL ? FK_LEFT_OUT : lack_memory(c, slot);
    (void)refuse_transfer(c, slot);
    return hold_back(c, slot, sight, target);
}

static fk_outcome add_update(fk_composer *c, uint32_t slot, fk_sight *sight, fk_state *target) {
    fk_saying update;
    if (target && fk_slot_set_has(&c->remote->oversized, slot))
        return start_transfer(c, slot, sight, target);
    if (!find_update(c, slot, sight, target, &c->company, &update))
        return target ? hold_back(c, slot, sight, target) : FK_LEFT_OUT;
    if (!update.differs && fk_sight_is_sure(sight)) {
        fk_state_release(&c->server->memory, sight->acked.state);
        sight->acked.state = fk_state_hold(target);
        fk_sight_settle(c->remote, sight, slot);
        return FK_DONE;
    }
    const bool has_all_room = fk_flight_count(c) == 0 && c->room == c->full_room;
    const size_t written = fk_encoder_written(&c->server->packets);
    (void)fk_lead_with_slot(c, slot);
    fk_status status;
    fk_flight *flight = board(c, slot, sight, update.passage, &status);
    if (flight) {
        flight->result = fk_baseline_after(sight->acked, target);
        fk_company_add(&c->company, target);
        sight->repeat_size = (uint16_t)(fk_encoder_written(&c->server->packets) - written);
        return FK_DONE;
    }
    if (status == FK_NO_MEMORY) return lack_memory(c, slot);
    if (!target || (status == FK_FULL && !has_all_room)) return FK_NO_ROOM;
    return start_transfer(c, slot, sight, target);
}

fk_outcome fk_board_slot(fk_composer *c, uint32_t slot, fk_sight *sight) {
    fk_remote *remote = c->remote;
    fk_state *target;
    bool is_current = fk_find_target(c->server, remote, slot, &target);
    if (!is_current && target && fk_names_hidden_parent(&remote->visibility, target)) {
        if (!fk_capture_make_parentless(&c->server->capture, slot)) return lack_memory(c, slot);
        is_current = fk_find_target(c->server, remote, slot, &target);
    }
    if (!is_current && !sight) return FK_LEFT_OUT;
    if (is_current && (sight ? fk_sight_is_sure(sight) && target == sight->acked.state : !target)) {
        fk_sight_settle(remote, sight, slot);
        return FK_DONE;
    }
    if (!sight) sight = fk_sight_for(remote, slot);
    if (!sight) return lack_memory(c, slot);
    if (sight->transfer) {
        if (!is_forbidden(c, sight->transfer->result.state, target))
            return add_fragment(c, slot, sight);
        fk_transfer_free(c->server, remote, sight);
        fk_sight_start_over(c->server, sight);
    }
    return is_current ? add_update(c, slot, sight, target) : hold_back(c, slot, sight, target);
}
