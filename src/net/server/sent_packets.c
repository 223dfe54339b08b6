// The packets that are on their way to a peer, and what becomes of their updates.
#include "net/server/transfer.h"

// A slot that has been out of date this much longer than two round trips may be starving.
#define STARVING_TICKS 8
#define LOOK_AHEAD 64
// A peer whose acknowledgement is late may have so many updates in flight, or one for each slot.
#define LEAST_REMEMBERED_UPDATES 1024
// Its packets are remembered so long or for two deadlines, since even the smallest add up over many
// peers.
#define REMEMBERED_TICKS 128

// 0 if the baseline is later, since the slot has been settled in between.
FK_INLINE unsigned ticks_to(const fk_peer_slot *own, uint64_t tick) {
    const unsigned ahead = (uint16_t)(tick - own->acked_tick);
    return ahead & ((ahead >> 15) - 1);
}

void fk_set_baseline(fk_remote *remote, fk_peer_slot *own, unsigned view, uint64_t tick,
                     bool is_new) {
    --*fk_unsettled_count(&remote->unsettled, own->acked_tick);
    fk_advance_baseline(own, ticks_to(own, tick), is_new);
    ++*fk_unsettled_count(&remote->unsettled, own->acked_tick);
    if (view != own->acked_view) own->prior_age = 0;
    own->acked_view = view < FK_ACKED_NOTHING ? view & 7 : FK_ACKED_NOTHING;
    own->has_last_change = true;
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

FK_INLINE bool is_settled_by(const fk_peer_slot *own, const fk_sent_packet *packet) {
    return (own->stage == FK_SLOT_LOST) | was_first_sent_in(own, packet);
}

// The updates of a settled slot that are still in flight only repeat what its client has.
static void resolve_update(fk_server *server, fk_remote *remote, fk_peer_slot *own,
                           const fk_sent_packet *packet, uint32_t entry, fk_fate fate) {
    const uint32_t slot = entry & FK_SLOT_MASK, view = entry >> FK_ENTRY_VIEW_SHIFT & 7;
    const bool is_repeat = entry >> FK_ENTRY_IS_REPEAT_SHIFT;
    if (own->stage != FK_SLOT_SETTLED && fate == FK_ARRIVED && view != FK_ENTRY_PARTIAL) {
        fk_set_baseline(remote, own, view, packet->tick, !is_repeat || !own->has_last_change);
        if (is_settled_by(own, packet)) fk_settle(remote, own, slot);
    } else if (own->stage != FK_SLOT_SETTLED) {
        if (fate != FK_LOST) own->acked_view = FK_ACKED_UNKNOWN;
        if (!is_repeat) own->has_last_change = false;
        if (fate != FK_ARRIVED) note_loss(remote, own, slot, packet);
    }
    if (own->is_large) fk_large_slot_resolve(server, remote, slot, packet->sequence, fate);
}

// Whether the fast path will do: the entry is a change that shows the same view as the last.
FK_INLINE bool is_plain_change(const fk_peer_slot *own, uint32_t entry) {
    const uint32_t view = entry >> FK_ENTRY_VIEW_SHIFT & 7;
    return view == own->acked_view && view < FK_VIEW_DESTROYED && own->is_shown && !own->is_large;
}

// Whether one that has arrived settles its slot is hard to predict, so that takes no branch.
// Returns whether it does.
FK_INLINE unsigned resolve_change(fk_unsettled *unsettled, fk_peer_slot *own,
                                  const fk_sent_packet *packet, uint32_t entry) {
    static const fk_peer_slot cleared = {.stage = 3, .was_sent = true, .was_lost = true},
                              set = {.has_last_change = true};
    const unsigned settles = is_settled_by(own, packet);
    const bool is_new = !(entry >> FK_ENTRY_IS_REPEAT_SHIFT & own->has_last_change);
    fk_store(own,
             (fk_load(own, sizeof *own) & ~(fk_load(&cleared, sizeof *own) * settles)) |
                 fk_load(&set, sizeof *own),
             sizeof *own);
    --*fk_unsettled_count(unsettled, own->acked_tick);
    fk_advance_baseline(own, ticks_to(own, packet->tick), is_new);
    *fk_unsettled_count(unsettled, own->acked_tick) += 1 - settles;
    return settles;
}

static void resolve_updates(fk_server *server, fk_remote *remote, const fk_sent_packet *packet,
                            fk_fate fate) {
    const fk_sent_packet head = *packet;
    if (packet->next)
        fk_prefetch_bytes(packet->next->entries, packet->next->count * sizeof *packet->entries);
    for (size_t start = 0; start < packet->count; start += LOOK_AHEAD) {
        const uint32_t *entries = packet->entries + start;
        const size_t count = fk_min_size(packet->count - start, LOOK_AHEAD);
        fk_peer_slot *owns[LOOK_AHEAD];
        uint8_t waiting[LOOK_AHEAD];
        size_t waiting_count = 0;
        uint32_t settled = 0;
        fk_peer_slots_find(&remote->slots, entries, count, owns);
        for (size_t i = 0; i < count; i++) {
            waiting[waiting_count] = (uint8_t)i;
            if (owns[i]) waiting_count += (owns[i]->stage != FK_SLOT_SETTLED) | owns[i]->is_large;
        }
        for (const uint8_t *i = waiting; i < waiting + waiting_count; i++) {
            if (FK_LIKELY(fate == FK_ARRIVED && is_plain_change(owns[*i], entries[*i])))
                settled += resolve_change(&remote->unsettled, owns[*i], &head, entries[*i]);
            else
                resolve_update(server, remote, owns[*i], packet, entries[*i], fate);
        }
        remote->unsettled.total -= settled;
    }
}

static void resolve_oldest(fk_server *server, fk_remote *remote, fk_fate fate) {
    fk_sent_packets *sent = &remote->sent;
    fk_sent_packet *packet = sent->oldest;
    sent->oldest = packet->next;
    sent->update_count -= packet->count;
    remote->turn.is_disturbed = true;
    resolve_updates(server, remote, packet, fate);
    if (fate == FK_ARRIVED && packet->is_whole_alone && packet->count <= FK_MOST_KNOWN_SLOTS) {
        fk_sent_packet *replaced = sent->arrived;
        sent->arrived = packet;
        packet = replaced;
    }
    fk_recycle(&server->memory, packet);
}

static bool has_too_many_in_flight(const fk_remote *remote) {
    if (!fk_connection_is_late(&remote->connection)) return false;
    const uint64_t age = remote->tick - remote->sent.oldest->tick;
    return remote->sent.update_count > fk_max_size(remote->slots.count, LEAST_REMEMBERED_UPDATES) ||
           (age > REMEMBERED_TICKS && age > 2 * fk_connection_deadline(&remote->connection));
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
    while (sent->oldest && has_too_many_in_flight(remote)) {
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

// Lists the next few of the packet's slots that wait for it or, with `takes_all`, for any packet.
// Returns how many those are.
static size_t list_sent(fk_remote *remote, const fk_sent_packet *packet, size_t start,
                        bool takes_all) {
    const size_t count = fk_min_size(packet->count - start, LOOK_AHEAD);
    fk_peer_slot *owns[LOOK_AHEAD];
    uint32_t listed[LOOK_AHEAD];
    size_t listed_count = 0;
    bool is_uneven = false;
    fk_peer_slots_find(&remote->slots, packet->entries + start, count, owns);
    for (size_t i = 0; i < count; i++) {
        const fk_peer_slot *own = owns[i];
        if (!own) continue;
        const bool waits = takes_all ? own->stage == FK_SLOT_SENT : was_first_sent_in(own, packet);
        listed[listed_count] = packet->entries[start + i] & FK_SLOT_MASK;
        if (FK_UNLIKELY(!fk_is_change(own) || own->was_lost || own->is_replaced)) {
            listed[listed_count] = fk_list_entry(own, listed[listed_count]);
            is_uneven |= waits & fk_is_uneven(own);
        }
        listed_count += waits;
    }
    remote->queue.is_uneven |= is_uneven;
    remote->queue.is_incomplete |=
        fk_words32_append(&remote->queue.list, listed, listed_count) != FK_OK;
    return listed_count;
}

// Spares a walk through the packets where there are clearly too many.
static bool may_repeats_fit(const fk_remote *remote, const fk_sent_packet *first, size_t bits) {
    const size_t due = fk_words32_count(&remote->queue.list) + remote->queue.ranked_count;
    size_t least_size = first ? first->mean_size : 0;
    for (const fk_sent_packet *packet = first; packet; packet = packet->next)
        least_size = fk_min_size(least_size, packet->mean_size);
    return remote->unsettled.total <= due ||
           (uint64_t)(remote->unsettled.total - due) * least_size <= bits;
}

// A packet that was whole alone has all the slots of those before it that still matter.
bool fk_list_repeats(fk_remote *remote, size_t bits) {
    fk_words32 *list = &remote->queue.list;
    const size_t before = fk_words32_count(list);
    const fk_sent_packet *first = remote->sent.oldest;
    for (const fk_sent_packet *packet = first; packet; packet = packet->next)
        if (packet->is_whole_alone) first = packet;
    if (!may_repeats_fit(remote, first, bits)) return false;
    size_t total = 0;
    for (const fk_sent_packet *packet = first; packet && total <= bits; packet = packet->next)
        for (size_t start = 0; start < packet->count && total <= bits; start += LOOK_AHEAD)
            total += packet->mean_size *
                     list_sent(remote, packet, start, packet == first && packet->is_whole_alone);
    if (total > bits) (void)fk_words32_resize(list, before);
    return total <= bits;
}
