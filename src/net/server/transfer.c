// The life of a large slot, and of its transfers.
#include "net/server/transfer.h"

fk_state *fk_copy_view(fk_server *server, fk_view view) {
    fk_lock(&server->lock);
    fk_state *made = fk_state_copy(&server->memory, view.state);
    fk_unlock(&server->lock);
    if (made && view.is_parentless) made->parent.bits = made->order = 0;
    return made;
}

void fk_release_copy(fk_server *server, fk_state *state) {
    fk_lock(&server->lock);
    fk_state_release(&server->memory, state);
    fk_unlock(&server->lock);
}

void fk_free_sent_states(fk_server *server, fk_sent_state *newest) {
    for (fk_sent_state *older; newest; newest = older) {
        older = newest->older;
        fk_release_copy(server, newest->state);
        fk_recycle(&server->memory, newest);
    }
}

bool fk_have_same_pieces(const fk_compiled_protocol *protocol, const fk_state *a, const fk_state *b,
                         uint32_t component) {
    for (const uint32_t end = fk_end_of_lists(protocol, component); component < end; component++) {
        const fk_piece *x = fk_piece_in(a, component), *y = fk_piece_in(b, component);
        if ((x || y) && !fk_pieces_same(x, y)) return false;
    }
    return true;
}

void fk_transfer_end(fk_server *server, fk_remote *remote, fk_large_slot *large,
                     fk_transfer *transfer) {
    fk_transfer **link = &large->transfers;
    while (*link != transfer) link = &(*link)->next;
    *link = transfer->next;
    if (transfer->is_started) {
        fk_stream_cancel(&remote->connection.streams, FK_TRANSFER_STREAM, transfer->named.message);
        remote->transfers.bytes -= (size_t)transfer->size;
    }
    fk_release_copy(server, transfer->state);
    fk_recycle(&server->memory, transfer);
}

fk_large_slot *fk_large_slot_for(fk_server *server, fk_remote *remote, fk_peer_slot *own,
                                 uint32_t slot) {
    if (own->is_large) return fk_large_slot_of(remote, slot);
    fk_large_slot *made = fk_recycler_take_zeroed(&server->memory, sizeof *made);
    if (!made || fk_large_slots_add(&remote->transfers.slots, slot, made) != FK_OK) {
        fk_recycle(&server->memory, made);
        return NULL;
    }
    made->last_ordinary = own->was_sent ? remote->connection.sent.newest : 0;
    made->generation = fk_node_of(&server->capture.nodes, slot)->generation;
    own->is_large = true;
    return made;
}

// The client may have completed a whole update that is cancelled.
static void forget_states(fk_server *server, fk_remote *remote, fk_large_slot *large,
                          fk_peer_slot *own) {
    while (large->transfers) {
        if (large->transfers->is_started && large->transfers->named.component == FK_WHOLE_UPDATE)
            own->acked_view = FK_ACKED_UNKNOWN;
        fk_transfer_end(server, remote, large, large->transfers);
    }
    fk_release_copy(server, large->acked);
    large->acked = NULL;
    large->is_unknown = true;
}

// The peer slot has been kept right all along, so this can only cost a baseline.
static void end_large_slot(fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_large_slot *large = fk_large_slot_of(remote, slot);
    fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
    forget_states(server, remote, large, own);
    fk_free_sent_states(server, large->in_flight);
    fk_free_sent_states(server, large->drafted);
    fk_recycle(&server->memory, large);
    (void)fk_large_slots_remove(&remote->transfers.slots, slot);
    own->is_large = false;
    if (fk_is_due(own)) fk_enqueue(remote, own, slot);
}

void fk_transfers_clear(fk_server *server, fk_remote *remote) {
    if (!remote->transfers.slots.base.block) return;
    for (fk_large_slots_iter it = fk_large_slots_iterate(&remote->transfers.slots);
         fk_large_slots_next(&it);)
        end_large_slot(server, remote, *it.key);
}

void fk_large_slot_sent(fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_large_slot *large = fk_large_slot_of(remote, slot);
    if (!large->has_own_states) {
        end_large_slot(server, remote, slot);
        return;
    }
    large->drafted->older = large->in_flight;
    large->drafted->sequence = remote->connection.sent.newest + 1;
    large->in_flight = large->drafted;
    large->drafted = NULL;
}

// Takes the state over.
static void acknowledge(fk_server *server, fk_remote *remote, fk_large_slot *large,
                        fk_state *state) {
    fk_release_copy(server, large->acked);
    large->acked = state;
    large->is_unknown = large->was_cancelled = false;
    for (fk_transfer *transfer = large->transfers, *next; transfer; transfer = next) {
        next = transfer->next;
        if (transfer->named.component != FK_WHOLE_UPDATE &&
            fk_have_same_pieces(&server->protocol, state, transfer->state,
                                transfer->named.component))
            fk_transfer_end(server, remote, large, transfer);
    }
}

void fk_large_slot_resolve(fk_server *server, fk_remote *remote, uint32_t slot, uint64_t sequence,
                           fk_fate fate) {
    fk_large_slot *large = fk_large_slot_of(remote, slot);
    fk_sent_state **link = &large->in_flight;
    while (*link && (*link)->older) link = &(*link)->older;
    fk_sent_state *oldest = *link;
    if (!oldest || oldest->sequence != sequence) return;
    *link = NULL;
    if (fate == FK_ARRIVED) {
        acknowledge(server, remote, large, oldest->state);
        oldest->state = NULL;
    }
    fk_free_sent_states(server, oldest);
    if (fate == FK_FORGOTTEN) end_large_slot(server, remote, slot);
}

static void finish_whole_update(fk_server *server, fk_remote *remote, fk_large_slot *large,
                                fk_transfer *whole, uint32_t slot) {
    fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
    own->acked_view = FK_ACKED_UNKNOWN;
    if (!whole->is_partial && fk_may_be_baseline(remote, whole->tick))
        fk_set_baseline(remote, own, whole->view, whole->tick, true);
    if (!whole->is_partial && own->stage == FK_SLOT_SENT) fk_settle(remote, own, slot);
    acknowledge(server, remote, large, whole->state);
    whole->state = NULL;
    fk_transfer_end(server, remote, large, whole);
}

// Whether what is still to be sent of it shows the peer anything that it may no longer see.
static bool is_forbidden(const fk_server *server, const fk_remote *remote,
                         const fk_transfer *transfer, uint32_t slot, unsigned view) {
    const fk_nodes *nodes = &server->capture.nodes;
    const fk_state *present = fk_present_view(nodes, slot, view).state;
    const uint32_t component = transfer->named.component,
                   parent = (uint32_t)transfer->state->parent.bits;
    if (component == FK_WHOLE_UPDATE && parent &&
        (!fk_is_sent(fk_peer_slot_of(&remote->slots, parent)) ||
         fk_node_of(nodes, parent)->generation != transfer->state->parent.bits >> 32))
        return true;
    fk_pieces pieces = fk_pieces_of(transfer->state);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if ((component == FK_WHOLE_UPDATE || component == piece->component) &&
            !fk_piece_in(present, piece->component) &&
            (!(fk_sends_of((fk_layer)(view % FK_LAYERS)) >> piece->send & 1) ||
             server->protocol.components[piece->component].options->roots_only))
            return true;
    return false;
}

static bool needs_own_states(const fk_server *server, const fk_large_slot *large,
                             const fk_peer_slot *own, uint32_t slot) {
    for (const fk_sent_state *sent = large->in_flight; sent; sent = sent->older)
        if (sent->is_partial) return true;
    if (large->transfers || own->stage == FK_SLOT_SETTLED) return large->transfers != NULL;
    return !large->has_own_states ||
           !fk_baseline_of(&server->capture, slot, own->acked_view, own->acked_tick);
}

static void check_slot(fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_large_slot *large = fk_large_slot_of(remote, slot);
    fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
    if (own->view >= FK_VIEW_DESTROYED ||
        large->generation != fk_node_of(&server->capture.nodes, slot)->generation) {
        end_large_slot(server, remote, slot);
        return;
    }
    for (fk_transfer *transfer = large->transfers; transfer;) {
        const bool is_whole = transfer->named.component == FK_WHOLE_UPDATE && transfer->is_started;
        if (is_whole && fk_stream_has_arrived(&remote->connection.streams, FK_TRANSFER_STREAM,
                                              transfer->named.message)) {
            finish_whole_update(server, remote, large, transfer, slot);
        } else if (!is_forbidden(server, remote, transfer, slot, own->view)) {
            transfer = transfer->next;
            continue;
        } else if (is_whole) {
            large->was_cancelled = transfer->size > FK_MOST_UNSPLIT_BYTES;
            forget_states(server, remote, large, own);
            own->stage = FK_SLOT_CHANGED;
        } else {
            fk_transfer_end(server, remote, large, transfer);
        }
        transfer = large->transfers;
    }
    if (!needs_own_states(server, large, own, slot)) end_large_slot(server, remote, slot);
}

void fk_transfers_check(fk_server *server, fk_remote *remote) {
    fk_transfers *transfers = &remote->transfers;
    if (!transfers->needs_check || remote->tick != server->capture.tick ||
        remote->visibility.must_review_all)
        return;
    transfers->needs_check = false;
    for (fk_large_slots_iter it = fk_large_slots_iterate(&transfers->slots);
         fk_large_slots_next(&it);)
        check_slot(server, remote, *it.key);
}

void fk_transfers_enqueue(fk_remote *remote) {
    for (fk_large_slots_iter it = fk_large_slots_iterate(&remote->transfers.slots);
         fk_large_slots_next(&it);) {
        const fk_peer_slot *own = fk_peer_slot_of(&remote->slots, *it.key);
        if (fk_is_due(own)) fk_enqueue(remote, own, *it.key);
    }
}

static uint32_t account_of(const fk_remote *remote, uint64_t message) {
    for (fk_large_slots_iter it = fk_large_slots_iterate(&remote->transfers.slots);
         fk_large_slots_next(&it);)
        for (const fk_transfer *transfer = (*it.value)->transfers; transfer;
             transfer = transfer->next)
            if (transfer->is_started && transfer->named.message == message)
                return transfer->account;
    return FK_OVERHEAD_ACCOUNT;
}

void fk_transfers_charge(fk_remote *remote) {
    const fk_sent_fragments *fragments = &remote->connection.streams.in_flight;
    for (size_t i = fk_sent_fragments_count(fragments); i-- > 0;) {
        const fk_sent_fragment *sent = fk_sent_fragments_at(fragments, i);
        if (sent->sequence != remote->connection.sent.newest) return;
        if (sent->fragment.stream == FK_TRANSFER_STREAM && sent->fragment.size)
            remote->costs[account_of(remote, sent->fragment.number)] +=
                8 * (uint64_t)fk_fragment_size(sent->fragment);
    }
}
