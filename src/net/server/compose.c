// Fills a packet from a peer's send queue. One that began in the order of slots, which is the
// cheapest to write, starts again in that of urgency if the budget turns out to be short.
#include "net/server/composer.h"

// The end of the updates and whether the tick is whole, at worst.
#define TRAILER_SIZE 7

// The contexts of the last model update are likely to be this packet's.
FK_INLINE void prefetch_model(const fk_remote *remote) {
    for (size_t i = 0; i < fk_odds_update_list_count(&remote->odds_updates); i++)
        FK_PREFETCH(&remote->model.odds[fk_odds_update_list_at(&remote->odds_updates, i)->context]);
}

// Returns why it stopped.
static fk_outcome fill(fk_composer *c) {
    fk_remote *remote = c->remote;
    fk_send_queue *send_queue = &remote->send_queue;
    (void)fk_sent_update_list_resize(&remote->sent_updates, c->first_sent_update);
    c->company.count = 0;
    c->memo.tick = c->server->options.tick;
    c->route = fk_route_begin(&remote->model.memo, &c->memo);
    prefetch_model(remote);
    fk_encoder_begin(&c->server->packets, &remote->model);
    fk_write_number(fk_begin_lead(c), FK_CONTEXT_TICK, c->memo.tick - remote->model.memo.tick);
    fk_write_number(&c->server->lead, FK_CONTEXT_REFERENCE, c->sequence - remote->reference);
    if (fk_code_lead(c, (fk_symbol_span){0}, c->room) != FK_OK) return FK_LEFT_OUT;
    uint32_t peer_slots[FK_LOOK_AHEAD];
    for (size_t i = 0, known = 0; send_queue->count > 0; i++) {
        if (i == known) {
            known = fk_send_queue_look_ahead(c->server, remote, peer_slots);
            i = 0;
        }
        const fk_outcome result =
            fk_pack_slot(c, fk_send_queue_next(send_queue), fk_peer_slot_at(remote, peer_slots[i]));
        if (result == FK_NO_ROOM || result == FK_OVERSIZED) return result;
        send_queue->is_behind |= result != FK_DONE;
        if (result == FK_CONTINUES)
            fk_send_queue_postpone(send_queue);
        else
            fk_send_queue_drop(send_queue);
    }
    return FK_DONE;
}

static size_t unanswered(const fk_remote *remote) {
    return (size_t)(remote->sequence - remote->resolved);
}

FK_INLINE uint64_t repeats_in(const fk_remote *remote, uint32_t word) {
    return *fk_words64_at(&remote->unconfirmed, word) & ~*fk_words64_at(&remote->pending, word);
}

// Better odds may have made them smaller since they were sent, but hardly by half.
static bool repeats_may_fit(const fk_composer *c) {
    const uint64_t most = 2 * (uint64_t)(c->room - fk_encoder_size(&c->server->packets) + 16);
    uint64_t cost = 0;
    for (uint32_t word = 0; word < fk_words64_count(&c->remote->unconfirmed) && cost <= most;
         word++)
        for (uint64_t bits = repeats_in(c->remote, word); bits; bits &= bits - 1)
            cost += fk_peer_slot_of(c->remote, 64 * word + fk_lowest_bit(bits))->repeat_size;
    return cost <= most;
}

// What is in flight is only written again if this one packet then holds the whole tick. Where it
// takes more, repeats would multiply the traffic by the round trip, so a loss waits for its report.
static bool add_repeats(fk_composer *c) {
    if (unanswered(c->remote) == 0) return true;
    if (!repeats_may_fit(c)) return false;
    c->remote->send_queue.is_ranked = false; // So that none starts a transfer.
    for (uint32_t word = 0; word < fk_words64_count(&c->remote->unconfirmed); word++)
        for (uint64_t bits = repeats_in(c->remote, word); bits; bits &= bits - 1) {
            const uint32_t slot = 64 * word + fk_lowest_bit(bits);
            if (fk_pack_slot(c, slot, fk_peer_slot_of(c->remote, slot)) != FK_DONE) return false;
        }
    return true;
}

// Whether the rest of the send queue, at twice the size that the first part had, still fits the
// budget.
static bool all_will_fit(const fk_composer *c, size_t done) {
    const fk_send_queue *send_queue = &c->remote->send_queue;
    const size_t allowed =
        FK_MAX_UNANSWERED_PACKETS - fk_min_size(unanswered(c->remote), FK_MAX_UNANSWERED_PACKETS);
    const size_t packets =
        fk_min_size(send_queue->budget / c->server->options.max_packet_size, allowed);
    return !send_queue->must_rank && fk_sent_update_count(c) > 0 &&
           2 + 2 * send_queue->count / done <= packets;
}

static bool compose(fk_composer *c) {
    fk_send_queue *send_queue = &c->remote->send_queue;
    if (!send_queue->is_ranked && c->remote->frozen_bytes) fk_send_queue_rank(c->server, c->remote);
    const size_t count = send_queue->count;
    fk_outcome result = fill(c);
    if (!send_queue->is_ranked &&
        (result == FK_OVERSIZED ||
         (result == FK_NO_ROOM && !all_will_fit(c, count - send_queue->count)))) {
        send_queue->count = count;
        fk_send_queue_rank(c->server, c->remote);
        result = fill(c);
    }
    // With nothing in it, it is still worth sending to say what tick it is, or that this is whole.
    const bool is_whole = send_queue->count == 0 && !send_queue->is_behind;
    if (result == FK_LEFT_OUT ||
        (fk_sent_update_count(c) == 0 && send_queue->packets > 0 && !is_whole))
        return false;
    if (is_whole && send_queue->packets == 0 && add_repeats(c))
        send_queue->first_needed = c->sequence;
    const uint64_t needed = c->sequence + 1 - send_queue->first_needed;
    fk_write_number(fk_lead_with_slot(c, FK_NO_MORE_SLOTS), FK_CONTEXT_WHOLE,
                    is_whole && needed <= FK_WINDOW ? needed : 0);
    return fk_code_lead(c, (fk_symbol_span){0}, c->room + TRAILER_SIZE) == FK_OK;
}

static void charge(const fk_server *server, const fk_remote *remote) {
    const fk_draft *draft = &server->packets.draft;
    for (const fk_odds_update *odds_update = draft->odds_updates;
         odds_update < draft->odds_updates + draft->count; odds_update++)
        fk_remote_charge(remote, server->protocol.accounts[odds_update->context],
                         odds_update->cost);
}

// One packet at a time is a model update. More would each start from the same model, and learn no
// more.
static bool begin_model_update(const fk_composer *c) {
    fk_remote *remote = c->remote;
    const fk_draft *draft = &c->server->packets.draft;
    if (remote->model_update) return false;
    fk_odds_update_list_clear(&remote->odds_updates);
    if (fk_odds_update_list_append(&remote->odds_updates, draft->odds_updates, draft->count) !=
        FK_OK)
        return false;
    remote->model_update = c->sequence;
    remote->model_update_memo = c->memo;
    return true;
}

static size_t write_state(fk_server *server, fk_remote *remote, unsigned char *packet, size_t cap) {
    fk_send_queue *send_queue = &remote->send_queue;
    if (unanswered(remote) == FK_WINDOW) fk_forget_packets(server, remote, remote->resolved + 1);
    if (!send_queue->is_open) fk_send_queue_open(server, remote);
    fk_state_header header = {remote->sequence + 1, remote->model_number, .updates_model = false};
    header.size = fk_state_header_size(header.sequence, remote->reference);
    const size_t envelope = header.size + FK_CHECK_SIZE + TRAILER_SIZE;
    fk_composer c = {server,
                     remote,
                     header.sequence,
                     .room = fk_min_size(cap, send_queue->budget) - envelope,
                     .full_room = fk_min_size(cap, remote->budget) - envelope,
                     .first_sent_update = fk_sent_update_list_count(&remote->sent_updates)};
    if (!compose(&c)) {
        (void)fk_sent_update_list_resize(&remote->sent_updates, c.first_sent_update);
        return 0;
    }
    header.updates_model = begin_model_update(&c);
    fk_state_header_write(header, packet);
    const size_t size = fk_packet_seal(
        packet, header.size + fk_encoder_finish(&server->packets, packet + header.size),
        fk_seal_of(&remote->handshake, &server->protocol, header.sequence));
    fk_record_sent_packet(server, remote, fk_sent_update_count(&c));
    charge(server, remote);
    return size;
}

size_t fk_server_write(fk_server *server, fk_peer peer, void *packet, size_t size) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote || !packet || size < FK_MIN_PACKET_SIZE || !server->has_tick) return 0;
    fk_send_queue *send_queue = &remote->send_queue;
    const size_t cap = fk_min_size(size, server->options.max_packet_size);
    if (send_queue->budget < FK_MIN_PACKET_SIZE) return 0;
    if (remote->handshake.is_agreed) {
        size = write_state(server, remote, packet, cap);
    } else if (remote->handshake.is_disputed) {
        size = fk_handshake_write(&remote->handshake, &server->protocol, packet,
                                  fk_min_size(cap, send_queue->budget));
    } else {
        return 0;
    }
    const bool goes_on =
        size && send_queue->count > 0 && unanswered(remote) < FK_MAX_UNANSWERED_PACKETS;
    send_queue->budget = goes_on ? send_queue->budget - size : 0;
    send_queue->packets++;
    remote->costs[FK_OVERHEAD_ACCOUNT] += (uint64_t)size * FK_COST_OF_A_BYTE;
    remote->stats.bytes += size;
    remote->stats.packets += size != 0;
    return size;
}
