// The packets that are on their way to a peer, and what becomes of their updates.
#include "net/server/transfer.h"

// A slot that has been out of date this much longer than two round trips may be starving.
#define STARVING_TICKS 8
#define LOOK_AHEAD 64
// A peer whose acknowledgement is late may have so many updates in flight, or one for each slot.
#define LEAST_REMEMBERED_UPDATES 1024

FK_INLINE void set_baseline(fk_remote *remote, fk_peer_slot *own, unsigned view, uint64_t tick,
                            bool is_new) {
    const uint16_t ahead = (uint16_t)(tick - own->acked_tick);
    const unsigned ticks = ahead <= INT16_MAX ? ahead : 0, age = is_new ? ticks
                                                                 : own->prior_age
                                                                     ? own->prior_age + ticks
                                                                     : 0;
    own->prior_age = view == own->acked_view && age <= FK_LONGEST_PRIOR_AGE ? age & 255 : 0;
    own->acked_view = view < FK_ACKED_NOTHING ? view & 7 : FK_ACKED_NOTHING;
    own->has_last_change = true;
    --*fk_unsettled_count(&remote->unsettled, own->acked_tick);
    own->acked_tick = (uint16_t)(own->acked_tick + ticks);
    ++*fk_unsettled_count(&remote->unsettled, own->acked_tick);
}

void fk_set_baseline(fk_remote *remote, fk_peer_slot *own, unsigned view, uint64_t tick,
                     bool is_new) {
    set_baseline(remote, own, view, tick, is_new);
}

FK_INLINE bool was_first_sent_in(const fk_peer_slot *own, const fk_sent_packet *packet) {
    return (own->stage == FK_SLOT_SENT) &
           (own->sent_in == fk_low_bits(packet->sequence, FK_SEQUENCE_BITS));
}

// A slot that is sent but never arrives must gain urgency all the same, or a link that drops the
// end of each burst would starve it.
static void note_loss(fk_remote *remote, fk_peer_slot *own, uint32_t slot,
                      const fk_sent_packet *packet) {
    own->was_lost = true;
    remote->queue.must_rank |=
        (int16_t)(packet->tick - own->acked_tick) >
        (int64_t)(2 * fk_connection_deadline(&remote->connection)) + STARVING_TICKS;
    if (!was_first_sent_in(own, packet)) return;
    own->stage = FK_SLOT_LOST;
    if (!own->is_large) fk_enqueue(remote, own, slot);
}

FK_INLINE void resolve_update(fk_remote *remote, fk_peer_slot *own, const fk_sent_packet *packet,
                              uint32_t entry, fk_fate fate) {
    const uint32_t slot = entry & FK_SLOT_MASK, view = entry >> FK_ENTRY_VIEW_SHIFT & 7;
    const bool is_repeat = entry >> FK_ENTRY_IS_REPEAT_SHIFT;
    if (FK_LIKELY(fate == FK_ARRIVED && view != FK_ENTRY_PARTIAL)) {
        fk_peer_slot copy = *own; // Its many narrow stores would each stall the next load.
        const bool settles = (copy.stage == FK_SLOT_LOST) | was_first_sent_in(&copy, packet);
        set_baseline(remote, &copy, view, packet->tick, !is_repeat | !copy.has_last_change);
        *fk_unsettled_count(&remote->unsettled, copy.acked_tick) -= settles;
        remote->unsettled.total -= settles;
        copy.stage = settles ? FK_SLOT_SETTLED : copy.stage;
        copy.was_sent &= !settles;
        copy.was_lost &= !settles;
        *own = copy;
        if (FK_UNLIKELY(!copy.is_shown)) fk_peer_slot_release(&remote->slots, own, slot);
        return;
    }
    if (fate != FK_LOST) own->acked_view = FK_ACKED_UNKNOWN;
    if (!is_repeat) own->has_last_change = false;
    if (fate != FK_ARRIVED) note_loss(remote, own, slot, packet);
}

// The updates of a settled slot that are still in flight only repeat what its client has.
FK_INLINE void resolve_updates(fk_server *server, fk_remote *remote, const fk_sent_packet *packet,
                               fk_fate fate) {
    for (uint32_t i = 0; packet->next && i < packet->next->count; i += 16)
        FK_PREFETCH(&packet->next->entries[i]);
    for (size_t start = 0; start < packet->count; start += LOOK_AHEAD) {
        const uint32_t *entries = packet->entries + start;
        const size_t count = fk_min_size(packet->count - start, LOOK_AHEAD);
        fk_peer_slot *owns[LOOK_AHEAD];
        for (size_t i = 0; i < count; i++) {
            owns[i] = fk_peer_slot_of(&remote->slots, entries[i] & FK_SLOT_MASK);
            FK_PREFETCH(owns[i]);
        }
        for (size_t i = 0; i < count; i++) {
            fk_peer_slot *own = owns[i];
            if (!own) continue;
            const bool is_large = own->is_large;
            if (own->stage != FK_SLOT_SETTLED)
                resolve_update(remote, own, packet, entries[i], fate);
            if (FK_UNLIKELY(is_large))
                fk_large_slot_resolve(server, remote, entries[i] & FK_SLOT_MASK, packet->sequence,
                                      fate);
        }
    }
}

static void resolve_oldest(fk_server *server, fk_remote *remote, fk_fate fate) {
    fk_sent_packets *sent = &remote->sent;
    fk_sent_packet *packet = sent->oldest;
    sent->oldest = packet->next;
    sent->update_count -= packet->count;
    remote->turn.is_disturbed = true;
    if (fate == FK_ARRIVED)
        resolve_updates(server, remote, packet, FK_ARRIVED);
    else
        resolve_updates(server, remote, packet, fate);
    if (fate == FK_ARRIVED && packet->is_whole_alone && packet->count <= FK_MOST_KNOWN_SLOTS) {
        fk_sent_packet *replaced = sent->arrived;
        sent->arrived = packet;
        packet = replaced;
    }
    fk_recycle(&server->memory, packet);
}

static bool has_too_many_in_flight(const fk_remote *remote) {
    return remote->sent.update_count > fk_max_size(remote->slots.count, LEAST_REMEMBERED_UPDATES) &&
           fk_connection_is_late(&remote->connection);
}

bool fk_remote_is_throttled(const fk_remote *remote) {
    return fk_unanswered_packets(remote) >= FK_MAX_UNANSWERED_PACKETS || remote->sent.has_forgotten;
}

static fk_fate fate_of_oldest(const fk_remote *remote) {
    const fk_sent_packet *packet = remote->sent.oldest;
    return fk_may_be_baseline(remote, packet->tick)
               ? fk_fate_of(&remote->connection.sent, packet->sequence)
               : FK_FORGOTTEN;
}

void fk_apply_acks(fk_server *server, fk_remote *remote) {
    const fk_sent_window *window = &remote->connection.sent;
    fk_sent_packets *sent = &remote->sent;
    while (sent->oldest && sent->oldest->sequence <= window->resolved)
        resolve_oldest(server, remote, fate_of_oldest(remote));
    if (sent->applied != window->reference) {
        sent->applied = window->reference;
        sent->has_forgotten = false;
        remote->transfers.needs_check = true;
    }
    while (has_too_many_in_flight(remote)) {
        resolve_oldest(server, remote, FK_FORGOTTEN);
        sent->has_forgotten = true;
    }
}

void fk_record_sent_packet(fk_remote *remote, fk_sent_packet *packet) {
    fk_sent_packets *sent = &remote->sent;
    *(sent->oldest ? &sent->newest->next : &sent->oldest) = packet;
    sent->newest = packet;
    sent->update_count += packet->count;
}

void fk_sent_packets_clear(fk_sent_packets *sent, fk_recycler *memory) {
    for (fk_sent_packet *next; sent->oldest; sent->oldest = next) {
        next = sent->oldest->next;
        fk_recycle(memory, sent->oldest);
    }
    fk_recycle(memory, sent->arrived);
    *sent = (fk_sent_packets){0};
}

// A packet that was whole alone has all the slots of those before it that still matter.
bool fk_list_repeats(fk_remote *remote, size_t bits) {
    fk_words32 *list = &remote->queue.list;
    const size_t before = fk_words32_count(list);
    const fk_sent_packet *first = remote->sent.oldest;
    for (const fk_sent_packet *packet = first; packet; packet = packet->next)
        if (packet->is_whole_alone) first = packet;
    size_t total = 0;
    for (const fk_sent_packet *packet = first; packet && total <= bits; packet = packet->next)
        for (uint32_t i = 0; i < packet->count && total <= bits; i++) {
            const uint32_t slot = packet->entries[i] & FK_SLOT_MASK;
            const fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
            if (!own || own->stage != FK_SLOT_SENT ||
                !(was_first_sent_in(own, packet) || (packet == first && packet->is_whole_alone)))
                continue;
            total += packet->mean_size;
            fk_enqueue(remote, own, slot);
        }
    if (total > bits) (void)fk_words32_resize(list, before);
    return total <= bits;
}
