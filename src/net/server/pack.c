// Decides what a packet carries for one slot: nothing, an update or a fragment.
#include "base/errors/problem.h"
#include "net/server/composer.h"
#include "net/server/transfer.h"

#define FRAGMENT_HEAD_SIZE 12 // Usually.

// Codes the lead and the update. Returns their record for the caller to fill in, or sets `*status`.
FK_INLINE fk_sent_update *pack(fk_composer *c, uint32_t slot, const fk_peer_slot *peer_slot,
                               fk_symbol_span update, fk_status *status) {
    fk_sent_update *sent_update = fk_sent_update_list_push_zero(&c->remote->sent_updates);
    *status = sent_update ? fk_code_lead(c, update, c->room) : FK_NO_MEMORY;
    if (*status != FK_OK) {
        if (sent_update) (void)fk_sent_update_list_pop(&c->remote->sent_updates, NULL);
        return NULL;
    }
    fk_route_visit(&c->route, slot);
    sent_update->slot = slot;
    sent_update->peer_slot = fk_peer_slot_pool_index_of(&c->remote->peer_slots, peer_slot);
    return sent_update;
}

// `problem` has the cause in words.
static fk_outcome give_up(const fk_composer *c, uint32_t slot, fk_status status,
                          fk_problem *problem, const fk_sent_component *component) {
    fk_server *server = c->server;
    if (server->deferred != FK_OK) return FK_LEFT_OUT;
    server->deferred = fk_fail_for_entity(
        problem, status, slot, fk_seen_at(&server->capture, slot)->generation, component);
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

static fk_outcome add_fragment(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot) {
    fk_transfer *transfer = peer_slot->transfer;
    const size_t used = fk_encoder_size(&c->server->packets) + FRAGMENT_HEAD_SIZE;
    if (transfer->last_packet == c->sequence) return FK_NO_ROOM;
    fk_fragment fragment = fk_transfer_next_run(
        transfer, c->sequence, used + FK_CELL_SIZE < c->room ? (c->room - used) / FK_CELL_SIZE : 1);
    if (fragment.cell_count == 0) return FK_LEFT_OUT;
    for (fk_status status; fragment.cell_count > 0; fragment.cell_count--) {
        fk_transfer_write(fk_lead_with_slot(c, slot), transfer, fragment, c->sequence);
        fk_sent_update *sent_update = pack(c, slot, peer_slot, (fk_symbol_span){0}, &status);
        if (status == FK_NO_MEMORY) return lack_memory(c, slot);
        if (!sent_update) continue;
        sent_update->is_fragment = true;
        sent_update->fragment = fragment;
        transfer->last_packet = c->sequence;
        return FK_CONTINUES;
    }
    return FK_NO_ROOM;
}

// False if the update has been given up.
static bool make_update(const fk_composer *c, uint32_t slot, const fk_peer_slot *peer_slot,
                        const fk_state *target, const fk_company *company,
                        fk_written_update *update) {
    fk_server *server = c->server;
    fk_update_writer writer = {&server->protocol, company, c->remote->options.owner, 0};
    fk_problem problem;
    fk_status status =
        fk_update_cache_make(&server->update_cache, &writer, fk_captured_at(&server->capture, slot),
                             slot, target, peer_slot->acked, update);
    if (status != FK_OK)
        (void)give_up(c, slot, fk_fail_for_container(&problem, status), &problem,
                      status == FK_NO_MEMORY
                          ? NULL
                          : &server->protocol.components[writer.component_at_fault]);
    return status == FK_OK;
}

FK_INLINE bool find_update(const fk_composer *c, uint32_t slot, const fk_peer_slot *peer_slot,
                           const fk_state *target, const fk_company *company,
                           fk_written_update *update) {
    return (target && fk_update_cache_find(&c->server->update_cache,
                                           fk_captured_at(&c->server->capture, slot), target,
                                           peer_slot->acked, c->remote->options.owner, update)) ||
           make_update(c, slot, peer_slot, target, company, update);
}

// Whether a state shows the peer anything that it may not see if it should have `target`.
static bool is_forbidden(const fk_composer *c, const fk_state *state, const fk_state *target) {
    const uint32_t player = c->remote->options.owner;
    if (!fk_is_same_entity(state, target) || fk_names_hidden_parent(&c->remote->visibility, state))
        return true;
    fk_pieces pieces = fk_pieces_of(fk_view_for(state, player));
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->send == fk_hidden_from(target, player) ||
            (target->is_child &&
             c->server->protocol.components[piece->component].options->roots_only))
            return true;
    return false;
}

static fk_outcome add_update(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot,
                             fk_state *target);

// For an entity that cannot be sent. The client keeps what it has, if it still may.
static fk_outcome hold_back(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot,
                            const fk_state *target) {
    const bool removes = peer_slot->acked.state ? is_forbidden(c, peer_slot->acked.state, target)
                                                : peer_slot->is_unknown;
    return removes && add_update(c, slot, peer_slot, NULL) == FK_NO_ROOM ? FK_NO_ROOM : FK_LEFT_OUT;
}

// It waits until the client surely has the baseline as its newest state, which it then keeps.
static bool transfer_must_wait(const fk_composer *c, const fk_peer_slot *peer_slot) {
    fk_remote *remote = c->remote;
    remote->send_queue.delays_transfers |=
        peer_slot->frozen_size > remote->options.max_transfer_bytes - remote->frozen_bytes;
    return peer_slot->in_flight || remote->send_queue.delays_transfers;
}

static fk_outcome start_transfer(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot,
                                 fk_state *target) {
    static const fk_company alone = {0};
    fk_remote *remote = c->remote;
    fk_written_update update;
    if (!remote->send_queue.is_ranked) return FK_OVERSIZED;
    if (!fk_slot_set_has(&remote->oversized, slot)) peer_slot->frozen_size = 0;
    fk_slot_set_add(&remote->oversized, slot);
    fk_status status = FK_TOO_LARGE;
    if (peer_slot->frozen_size <= remote->options.max_transfer_bytes) {
        if (transfer_must_wait(c, peer_slot) ||
            !find_update(c, slot, peer_slot, target, &alone, &update))
            return FK_LEFT_OUT;
        status = fk_transfer_start(c->server, remote, peer_slot,
                                   fk_baseline_after(peer_slot->acked, target), update.span);
    }
    if (status == FK_OK) {
        fk_slot_set_remove(&remote->oversized, slot);
        return add_fragment(c, slot, peer_slot);
    }
    remote->send_queue.delays_transfers |= status == FK_FULL;
    if (status != FK_TOO_LARGE) return status == FK_FULL ? FK_LEFT_OUT : lack_memory(c, slot);
    (void)refuse_transfer(c, slot);
    return hold_back(c, slot, peer_slot, target);
}

static fk_outcome add_update(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot,
                             fk_state *target) {
    fk_written_update update;
    if (target && fk_slot_set_has(&c->remote->oversized, slot))
        return start_transfer(c, slot, peer_slot, target);
    if (!find_update(c, slot, peer_slot, target, &c->company, &update))
        return target ? hold_back(c, slot, peer_slot, target) : FK_LEFT_OUT;
    if (!update.differs && fk_peer_slot_is_sure(peer_slot)) {
        fk_state_release(&c->server->memory, peer_slot->acked.state);
        peer_slot->acked.state = fk_state_hold(target);
        fk_peer_slot_settle(c->remote, peer_slot, slot);
        return FK_DONE;
    }
    const bool has_all_room = fk_sent_update_count(c) == 0 && c->room == c->full_room;
    const size_t written = fk_encoder_written(&c->server->packets);
    (void)fk_lead_with_slot(c, slot);
    fk_status status;
    fk_sent_update *sent_update = pack(c, slot, peer_slot, update.span, &status);
    if (sent_update) {
        sent_update->result = fk_baseline_after(peer_slot->acked, target);
        fk_company_add(&c->company, target);
        peer_slot->repeat_size = (uint16_t)(fk_encoder_written(&c->server->packets) - written);
        return FK_DONE;
    }
    if (status == FK_NO_MEMORY) return lack_memory(c, slot);
    if (!target || (status == FK_FULL && !has_all_room)) return FK_NO_ROOM;
    return start_transfer(c, slot, peer_slot, target);
}

fk_outcome fk_pack_slot(fk_composer *c, uint32_t slot, fk_peer_slot *peer_slot) {
    fk_remote *remote = c->remote;
    fk_state *target;
    bool is_current = fk_find_target(c->server, remote, slot, &target);
    if (!is_current && target && fk_names_hidden_parent(&remote->visibility, target)) {
        if (!fk_capture_make_parentless(&c->server->capture, slot)) return lack_memory(c, slot);
        is_current = fk_find_target(c->server, remote, slot, &target);
    }
    if (!is_current && !peer_slot) return FK_LEFT_OUT;
    if (is_current &&
        (peer_slot ? fk_peer_slot_is_sure(peer_slot) && target == peer_slot->acked.state
                   : !target)) {
        fk_peer_slot_settle(remote, peer_slot, slot);
        return FK_DONE;
    }
    if (!peer_slot) peer_slot = fk_peer_slot_for(remote, slot);
    if (!peer_slot) return lack_memory(c, slot);
    if (peer_slot->transfer) {
        if (!is_forbidden(c, peer_slot->transfer->result.state, target))
            return add_fragment(c, slot, peer_slot);
        fk_transfer_free(c->server, remote, peer_slot);
        fk_peer_slot_start_over(c->server, peer_slot);
    }
    return is_current ? add_update(c, slot, peer_slot, target)
                      : hold_back(c, slot, peer_slot, target);
}
