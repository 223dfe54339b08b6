// Decides what a large slot's next update has of each component, and starts its transfers.
#include "net/server/transfer.h"
#include "net/state/payload.h"

// In place of FK_MOST_UNSPLIT_BYTES, once a whole update has been refused.
#define MOST_UNSPLIT_BYTES_AFTER_REFUSAL 16

typedef struct splitter {
    fk_server *server;
    fk_remote *remote;
    fk_large_slot *large;
    uint32_t slot;
    fk_view target;
    uint64_t most_bits;
    const fk_transferred *transferred;
    bool is_partial, must_wait;
} splitter;

static void lack_memory(splitter *s) {
    fk_defer_failure(s->server, FK_NO_MEMORY, fk_status_text(FK_NO_MEMORY), s->slot, NULL);
    s->must_wait = true;
}

static fk_transfer *transfer_of(const fk_large_slot *large, uint32_t component) {
    fk_transfer *transfer = large->transfers;
    while (transfer && transfer->named.component != component) transfer = transfer->next;
    return transfer;
}

// One that has had to wait goes first, or smaller ones might always take the room.
static bool may_start(const splitter *s, const fk_transfer *transfer) {
    fk_transfers *all = &s->remote->transfers;
    const size_t most = s->remote->options.max_transfer_bytes;
    const uint64_t tick = s->remote->tick;
    if (transfer->size > most) {
        const uint32_t component = transfer->named.component;
        s->large->was_refused |= component == FK_WHOLE_UPDATE;
        fk_defer_failure(s->server, FK_TOO_LARGE,
                         "its update is larger than a peer's max_transfer_bytes", s->slot,
                         component == FK_WHOLE_UPDATE ? NULL
                                                      : &s->server->protocol.components[component]);
        return false;
    }
    if (all->has_waiting && all->waiting_slot != s->slot && tick - all->waiting_tick <= 1)
        return false;
    all->has_waiting = transfer->size > most - all->bytes;
    all->waiting_slot = s->slot;
    all->waiting_tick = tick;
    return !all->has_waiting;
}

static uint32_t costliest_account(const fk_cached_update *coded) {
    fk_short_charge costliest = {FK_OVERHEAD_ACCOUNT, 0};
    for (uint32_t i = 0; i < coded->charge_count; i++)
        if (coded->charges[i].bits > costliest.bits) costliest = coded->charges[i];
    return costliest.account;
}

// It is remembered even if it cannot start, so that it is not coded again while it stays the same.
static fk_transfer *add_transfer(splitter *s, uint32_t component, fk_view view,
                                 const fk_cached_update *coded) {
    fk_transfer *made = coded ? fk_recycler_take(&s->server->memory, sizeof *made) : NULL;
    fk_state *state = made ? fk_copy_view(s->server, view) : NULL;
    if (!state) {
        fk_recycle(&s->server->memory, made);
        lack_memory(s);
        return NULL;
    }
    *made = (fk_transfer){{NULL, component, 0},
                          s->large->transfers,
                          state,
                          (coded->bit_count + 7) / 8,
                          .account = costliest_account(coded)};
    s->large->transfers = made;
    if (!may_start(s, made)) return made;
    const fk_status status = fk_stream_send(&s->remote->connection.streams, FK_TRANSFER_STREAM,
                                            (fk_bytes){fk_cached_bits(coded), (size_t)made->size},
                                            component != FK_WHOLE_UPDATE, &made->named.message);
    if (status == FK_NO_MEMORY) lack_memory(s);
    made->is_started = status == FK_OK;
    if (made->is_started) s->remote->transfers.bytes += (size_t)made->size;
    return made;
}

// Whether a transfer that has not started is still the same, and still cannot. If not, it goes.
static bool still_waits(const splitter *s, fk_transfer *transfer, bool is_same) {
    if (is_same && !may_start(s, transfer)) return true;
    fk_transfer_end(s->server, s->remote, s->large, transfer);
    return false;
}

// Peers that lack the component share its bits.
static const fk_cached_update *code_pieces(const splitter *s, uint32_t component) {
    const fk_compiled_protocol *protocol = &s->server->protocol;
    const fk_update_key key = fk_piece_in(s->large->acked, component)
                                  ? FK_UNSHARED_KEY
                                  : fk_pieces_key(&s->server->cache, component);
    const fk_cached_update *found =
        fk_find_cached(&s->server->cache, s->slot, key, protocol->built_in);
    if (found) return found;
    fk_update_draft draft;
    fk_encoder *out = fk_update_draft_begin(&draft, &s->server->cache, protocol->built_in);
    fk_write_transfer_head(out, NULL);
    fk_write_pieces_of(out, protocol, component, s->target.state, s->large->acked);
    return fk_update_draft_end(&draft, &s->server->cache, &s->remote->turn.space, s->slot, key);
}

// Returns the state whose pieces of the component the update is to have, which may be NULL.
static const fk_state *choose_source(splitter *s, uint32_t component) {
    const fk_compiled_protocol *protocol = &s->server->protocol;
    const fk_component_options *options = protocol->components[component].options;
    fk_large_slot *large = s->large;
    fk_transfer *transfer = transfer_of(large, component);
    if (large->was_cancelled && options->send != FK_SEND_ALL) return NULL;
    if (transfer && transfer->is_started) {
        if (!large->acked || !fk_stream_has_arrived(&s->remote->connection.streams,
                                                    FK_TRANSFER_STREAM, transfer->named.message))
            return large->acked;
        transfer->named.next = s->transferred;
        s->transferred = &transfer->named;
        return transfer->state;
    }
    if (transfer &&
        still_waits(s, transfer,
                    fk_have_same_pieces(protocol, transfer->state, s->target.state, component)))
        return large->acked;
    if (((large->is_unknown || options->is_atomic) && !large->was_refused) ||
        fk_have_same_pieces(protocol, large->acked, s->target.state, component))
        return s->target.state;

    const fk_cached_update *coded = code_pieces(s, component);
    const uint64_t most =
        large->was_refused ? (size_t)8 * MOST_UNSPLIT_BYTES_AFTER_REFUSAL
                           : fk_max_size((size_t)8 * FK_MOST_UNSPLIT_BYTES, (size_t)s->most_bits);
    if (coded && coded->bit_count <= most) return s->target.state;
    // The client must not go back from a value that is on its way.
    for (const fk_sent_state *sent = large->in_flight; sent; sent = sent->older)
        s->must_wait |= !fk_have_same_pieces(protocol, sent->state, large->acked, component);
    if (!s->must_wait) (void)add_transfer(s, component, s->target, coded);
    return large->acked;
}

static size_t size_of_sources(const splitter *s) {
    size_t size = s->target.state->size + (s->large->acked ? s->large->acked->size : 0);
    for (const fk_transfer *transfer = s->large->transfers; transfer; transfer = transfer->next)
        size += transfer->state->size;
    return size;
}

// NULL if there is no memory.
static fk_state *build_state(splitter *s) {
    const fk_compiled_protocol *protocol = &s->server->protocol;
    const fk_state *target = s->target.state;
    fk_state_builder builder = {protocol, fk_recycler_take(protocol->memory, size_of_sources(s))};
    if (!builder.state) return NULL;
    fk_state *state = fk_state_builder_begin(&builder, target);
    if (s->target.is_parentless) state->parent.bits = state->order = 0;
    fk_pieces pieces = fk_pieces_of(target);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;) {
        if (protocol->components[piece->component].is_lists) continue;
        const fk_state *source = choose_source(s, piece->component);
        fk_lock(&s->server->lock);
        for (uint32_t i = piece->component; i < fk_end_of_lists(protocol, piece->component); i++)
            if (fk_piece_in(source, i)) fk_state_builder_copy(&builder, fk_piece_in(source, i));
        fk_unlock(&s->server->lock);
    }
    s->is_partial = !fk_all_pieces_same(state, target);
    return state;
}

static const fk_cached_update *code_update(const splitter *s, const fk_state *state,
                                           const fk_transfer_head *head) {
    const fk_update update = {
        {state, false}, .baseline = {s->large->acked, false}, .transferred = s->transferred};
    fk_update_draft draft;
    fk_encoder *out = fk_update_draft_begin(
        &draft, &s->server->cache, head ? s->server->protocol.built_in : s->remote->models.present);
    if (head) fk_write_transfer_head(out, head);
    fk_write_update(out, &s->server->protocol, &update);
    return fk_update_draft_end(&draft, &s->server->cache, &s->remote->turn.space, s->slot,
                               FK_UNSHARED_KEY);
}

// Its baseline is whatever the client has when it arrives, so nothing else may be on its way.
static void start_whole_update(splitter *s, fk_peer_slot *own, const fk_state *state) {
    if (s->large->in_flight) return;
    fk_transfer *made =
        add_transfer(s, FK_WHOLE_UPDATE, (fk_view){state, false},
                     code_update(s, state, &(fk_transfer_head){s->slot, s->remote->tick}));
    if (!made || !made->is_started) return;
    made->is_partial = s->is_partial;
    made->view = own->view;
    made->tick = s->remote->tick;
    own->was_sent = true;
    own->stage = s->is_partial ? FK_SLOT_CHANGED : FK_SLOT_SENT;
    // No packet in flight has this number, so none is taken for the one that sent it.
    own->sent_in = (s->remote->connection.sent.newest + 1) & ((1U << FK_SEQUENCE_BITS) - 1);
}

// Returns whether the slot has its own states now.
static bool take_over(splitter *s, const fk_peer_slot *own) {
    fk_large_slot *large = s->large;
    const fk_sent_packet *oldest = s->remote->sent.oldest;
    if (large->has_own_states || (oldest && oldest->sequence <= large->last_ordinary))
        return large->has_own_states;
    const fk_timed_state *baseline =
        fk_baseline_of(&s->server->capture, s->slot, own->acked_view, own->acked_tick);
    large->is_unknown = !baseline && own->acked_view != FK_ACKED_NOTHING && !own->is_replaced;
    if (baseline && fk_is_same_entity(&baseline->state, s->target.state) &&
        (large->acked = fk_copy_view(
             s->server, (fk_view){&baseline->state, own->acked_view >= FK_PARENTLESS})) == NULL) {
        lack_memory(s);
        return false;
    }
    return large->has_own_states = true;
}

// A component that has gone needs its transfer no more.
static void end_needless_transfers(const splitter *s) {
    for (fk_transfer *transfer = s->large->transfers, *next; transfer; transfer = next) {
        next = transfer->next;
        if (transfer->named.component != FK_WHOLE_UPDATE &&
            !fk_piece_in(s->target.state, transfer->named.component))
            fk_transfer_end(s->server, s->remote, s->large, transfer);
    }
}

static const fk_cached_update *send_state(splitter *s, fk_peer_slot *own, const fk_state *state) {
    fk_large_slot *large = s->large;
    fk_transfer *whole = transfer_of(large, FK_WHOLE_UPDATE);
    if ((whole && still_waits(s, whole, fk_states_same(whole->state, state))) || s->must_wait ||
        (s->is_partial &&
         fk_states_same(state, large->in_flight ? large->in_flight->state : large->acked)))
        return NULL;
    const fk_cached_update *coded = code_update(s, state, NULL);
    if (!coded) lack_memory(s);
    if (!coded || coded->bit_count <= s->most_bits) return coded;
    start_whole_update(s, own, state);
    return NULL;
}

const fk_cached_update *fk_large_update(fk_server *server, fk_remote *remote, fk_peer_slot *own,
                                        uint32_t slot, uint64_t most_bits) {
    splitter s = {server,
                  remote,
                  fk_large_slot_for(server, remote, own, slot),
                  slot,
                  fk_present_view(&server->capture.nodes, slot, own->view),
                  .most_bits = most_bits};
    if (!s.large) {
        lack_memory(&s);
        remote->queue.is_incomplete = true;
        return NULL;
    }
    const fk_transfer *whole = transfer_of(s.large, FK_WHOLE_UPDATE);
    if ((whole && whole->is_started) || !take_over(&s, own)) return NULL;
    end_needless_transfers(&s);
    fk_free_sent_states(server, s.large->drafted);
    fk_sent_state *made = s.large->drafted = fk_recycler_take_zeroed(&server->memory, sizeof *made);
    if (!made || (made->state = build_state(&s)) == NULL) {
        lack_memory(&s);
        return NULL;
    }
    made->is_partial = s.is_partial;
    return send_state(&s, own, made->state);
}
