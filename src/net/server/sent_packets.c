// The packets that are on their way to a peer, and what becomes of them.
#include "net/server/transfer.h"

#define STARVING_TICKS 8

typedef enum outcome { ARRIVED, LOST, FORGOTTEN } outcome;

static void mark_sent(const fk_server *server, fk_remote *remote, fk_sent_update *sent_update) {
    fk_peer_slot *peer_slot = fk_peer_slot_pool_at(&remote->peer_slots, sent_update->peer_slot);
    sent_update->waiting_since =
        peer_slot->is_waiting ? peer_slot->waiting_since : fk_short_tick(server) - 1;
    peer_slot->is_waiting = true;
    peer_slot->waiting_since = fk_short_tick(server);
    if (sent_update->is_fragment) {
        peer_slot->transfer->id = sent_update->fragment.transfer;
        fk_remote_charge(
            remote, peer_slot->transfer->account,
            (uint64_t)fk_transfer_cells(peer_slot->transfer, sent_update->fragment).size *
                FK_COST_OF_A_BYTE);
        fk_transfer_set_wanted(peer_slot->transfer, sent_update->fragment, false);
    } else {
        if (sent_update->result.state != peer_slot->last_sent)
            peer_slot->outdated = peer_slot->in_flight;
        peer_slot->last_sent = fk_baseline_hold(sent_update->result).state;
        peer_slot->is_confirmed = false;
        // A removal may only stand in for a state that cannot be sent.
        if (sent_update->result.state || !fk_is_sent(&remote->visibility, sent_update->slot))
            fk_slot_set_remove(&remote->pending, sent_update->slot);
        fk_slot_set_add(&remote->unconfirmed, sent_update->slot);
        peer_slot->in_flight++;
    }
}

void fk_record_sent_packet(fk_server *server, fk_remote *remote, size_t count) {
    const size_t end = fk_sent_update_list_count(&remote->sent_updates);
    for (size_t i = end - count; i < end; i++)
        mark_sent(server, remote, fk_sent_update_list_at(&remote->sent_updates, i));
    remote->packets[++remote->sequence % FK_WINDOW] =
        (fk_sent_packet){fk_short_tick(server), (uint32_t)count};
}

static void acknowledge(fk_server *server, fk_peer_slot *peer_slot, fk_baseline held) {
    fk_baseline_release(&server->memory, peer_slot->acked);
    peer_slot->acked = held;
    peer_slot->is_unknown = false;
    peer_slot->repeat_size = 0;
}

static void resolve_fragment(fk_server *server, fk_remote *remote, fk_peer_slot *peer_slot,
                             const fk_sent_update *sent_update, outcome end) {
    fk_transfer *transfer = peer_slot->transfer;
    if (!transfer || transfer->id != sent_update->fragment.transfer) return;
    if (end != ARRIVED) {
        fk_transfer_set_wanted(transfer, sent_update->fragment, true);
    } else if ((transfer->unacked -= sent_update->fragment.cell_count) == 0) {
        acknowledge(server, peer_slot, fk_baseline_hold(transfer->result));
        fk_transfer_free(server, remote, peer_slot);
    }
}

static void resolve_update(fk_server *server, fk_peer_slot *peer_slot,
                           const fk_sent_update *sent_update, outcome end) {
    FK_ASSERT(peer_slot->in_flight > 0, "each update that was sent is resolved once");
    peer_slot->is_confirmed |= end == ARRIVED && !peer_slot->outdated;
    if (peer_slot->outdated) peer_slot->outdated--;
    peer_slot->in_flight--;
    if (end == ARRIVED)
        acknowledge(server, peer_slot, sent_update->result);
    else
        fk_baseline_release(&server->memory, sent_update->result);
    if (end == FORGOTTEN) fk_peer_slot_start_over(server, peer_slot);
}

// A slot that is sent but never arrives must gain urgency all the same, or a link that drops the
// end of each burst would starve it.
static void correct_wait(const fk_server *server, fk_remote *remote, fk_peer_slot *peer_slot,
                         const fk_sent_update *sent_update, outcome end) {
    const uint32_t now = fk_short_tick(server), wait = now - peer_slot->waiting_since;
    const uint32_t sent = remote->packets[remote->resolved % FK_WINDOW].tick;
    if (end == ARRIVED) {
        if (wait > now - sent) peer_slot->waiting_since = sent;
        return;
    }
    if (wait < now - sent_update->waiting_since)
        peer_slot->waiting_since = sent_update->waiting_since;
    remote->is_starving |= sent - sent_update->waiting_since > STARVING_TICKS;
}

static void resolve_one(fk_server *server, fk_remote *remote, const fk_sent_update *sent_update,
                        outcome end) {
    fk_peer_slot *peer_slot = fk_peer_slot_at(
        remote, sent_update->is_fragment ? fk_peer_slot_index(remote, sent_update->slot)
                                         : sent_update->peer_slot);
    if (!peer_slot) return;
    correct_wait(server, remote, peer_slot, sent_update, end);
    fk_slot_set_remove(&remote->oversized, sent_update->slot); // The baseline may be another now.
    if (sent_update->is_fragment)
        resolve_fragment(server, remote, peer_slot, sent_update, end);
    else
        resolve_update(server, peer_slot, sent_update, end);
    if (peer_slot->in_flight && !fk_peer_slot_is_sure(peer_slot)) {
        fk_slot_set_add(&remote->unconfirmed, sent_update->slot);
        return;
    }
    fk_state *target;
    fk_slot_set_remove(&remote->unconfirmed, sent_update->slot);
    if (fk_peer_slot_is_sure(peer_slot) &&
        fk_find_target(server, remote, sent_update->slot, &target) &&
        target == peer_slot->acked.state)
        fk_peer_slot_settle(remote, peer_slot, sent_update->slot);
    else
        fk_slot_set_add(&remote->pending, sent_update->slot);
}

FK_INLINE void prefetch_peer_slots(const fk_remote *remote, const fk_sent_update *sent_updates,
                                   uint32_t count) {
    const fk_peer_slot *peer_slots = fk_peer_slot_pool_data(&remote->peer_slots);
    for (uint32_t i = 0; i < count; i++) FK_PREFETCH(&peer_slots[sent_updates[i].peer_slot]);
    for (uint32_t i = 0; i < count; i++) {
        FK_PREFETCH(peer_slots[sent_updates[i].peer_slot].acked.state);
        FK_PREFETCH(peer_slots[sent_updates[i].peer_slot].acked.prior);
    }
}

static void resolve_oldest(fk_server *server, fk_remote *remote, outcome end) {
    FK_ASSERT(remote->resolved < remote->sequence, "only a packet that was sent is resolved");
    const uint32_t count = remote->packets[++remote->resolved % FK_WINDOW].sent_update_count;
    fk_sent_update *sent_updates = fk_sent_update_list_data(&remote->sent_updates);
    const fk_sent_update *own = sent_updates + remote->first_sent_update;
    prefetch_peer_slots(remote, own, count);
    for (uint32_t i = 0; i < count; i++) resolve_one(server, remote, &own[i], end);
    remote->first_sent_update += count;
    const size_t left =
        fk_sent_update_list_count(&remote->sent_updates) - remote->first_sent_update;
    if (left <= remote->first_sent_update) {
        memcpy(sent_updates, sent_updates + remote->first_sent_update, left * sizeof *sent_updates);
        (void)fk_sent_update_list_resize(&remote->sent_updates, left);
        remote->first_sent_update = 0;
    }
    remote->stats.packets_lost += end == LOST;
    if (remote->model_update != remote->resolved) return;
    remote->model_update = 0;
    if (end != ARRIVED) return;
    fk_model_update(&remote->model, fk_odds_update_list_data(&remote->odds_updates),
                    fk_odds_update_list_count(&remote->odds_updates), &remote->model_update_memo);
    remote->model_number = !remote->model_number;
}

void fk_apply_ack(fk_server *server, fk_remote *remote, const fk_ack *ack) {
    if (ack->sequence <= remote->resolved) return;
    const uint32_t age = fk_short_tick(server) - remote->packets[ack->sequence % FK_WINDOW].tick;
    remote->round_trip = fk_smooth_round_trip(remote->round_trip, (uint64_t)age + 1);
    remote->reference = ack->sequence;
    while (remote->resolved < ack->sequence)
        resolve_oldest(server, remote,
                       fk_ack_reports_loss(ack, remote->resolved + 1) ? LOST : ARRIVED);
}

void fk_forget_packets(fk_server *server, fk_remote *remote, uint64_t sequence) {
    while (remote->resolved < sequence) resolve_oldest(server, remote, FORGOTTEN);
}
