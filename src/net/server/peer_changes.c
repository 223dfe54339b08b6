// Notes which of a peer's slots have become due.
#include "net/server/transfer.h"

#define SEARCH_TICKS 32
// Looking one slot up costs about as much as looking at so many in a row.
#define SEARCH_COST 6
#define SIFTED_AT_ONCE 512

// The client has had its state up to `tick`.
FK_INLINE void unsettle(fk_remote *remote, fk_peer_slot *own, uint64_t tick) {
    const unsigned prior_age = own->prior_age + (uint16_t)(tick - own->acked_tick);
    own->prior_age = own->prior_age && prior_age <= FK_LONGEST_PRIOR_AGE ? prior_age & 255 : 0;
    own->acked_tick = (uint16_t)tick;
    ++*fk_unsettled_count(&remote->unsettled, own->acked_tick);
    remote->unsettled.total++;
}

FK_INLINE void make_due(fk_remote *remote, fk_peer_slot *own, uint32_t slot) {
    fk_peer_slot copy = *own;
    const bool was_due = fk_is_due(&copy);
    if (copy.stage == FK_SLOT_SETTLED) unsettle(remote, &copy, remote->tick);
    copy.stage = FK_SLOT_CHANGED;
    *own = copy;
    if (FK_UNLIKELY(copy.is_large))
        remote->transfers.needs_check = true;
    else if (!was_due)
        fk_enqueue(remote, &copy, slot);
}

void fk_set_view(fk_remote *remote, fk_peer_slot *own, uint32_t slot, unsigned view) {
    const bool is_removal = view >= FK_VIEW_DESTROYED,
               lacks_it = own->acked_view == FK_ACKED_NOTHING;
    own->view = view & 7;
    if (!remote->connection.is_open) return;
    remote->turn.is_disturbed = true;
    if (is_removal && lacks_it && !own->was_sent && !own->is_large) {
        if (own->stage != FK_SLOT_SETTLED) fk_settle(remote, own, slot);
        return;
    }
    // A removal does not keep the place that the entity had among the ranked ones.
    if (is_removal && fk_is_due(own) && remote->queue.ranked_count) fk_enqueue(remote, own, slot);
    if (lacks_it && own->stage == FK_SLOT_SETTLED) {
        unsettle(remote, own, remote->unsettled.now - 1);
        own->stage = FK_SLOT_SENT;
    }
    make_due(remote, own, slot);
}

static void note_rebirth(fk_remote *remote, fk_peer_slot *own, uint32_t slot, unsigned changes) {
    remote->visibility.listed_count -= own->is_listed;
    own->is_listed = own->is_in_range = false;
    if (!(changes & FK_REPLACED) || own->view >= FK_VIEW_DESTROYED) return;
    own->is_replaced = true;
    fk_set_view(remote, own, slot, FK_VIEW_DESTROYED);
}

FK_INLINE void note_change(fk_remote *remote, fk_peer_slot *own, uint32_t slot, unsigned changes) {
    if (FK_UNLIKELY(changes & FK_RESTRUCTURED)) {
        if (changes & FK_REBORN) note_rebirth(remote, own, slot, changes);
        fk_review_later(&remote->visibility, slot);
    }
    if ((changes % FK_REBORN) >> own->view & remote->connection.is_open)
        make_due(remote, own, slot);
}

// Most of a sparse bucket's slots have not changed, so they are sifted without a branch.
static void scan_bucket(const uint16_t *changes, fk_remote *remote, const fk_bucket *bucket,
                        uint32_t first) {
    fk_peer_slot *found[SIFTED_AT_ONCE];
    for (fk_peer_slot *own = bucket->slots, *end = own + bucket->count; own < end;) {
        size_t count = 0;
        for (const fk_peer_slot *stop = own + fk_min_size((size_t)(end - own), SIFTED_AT_ONCE);
             own < stop; own++) {
            found[count] = own;
            count += changes[own->offset] != 0;
        }
        for (size_t i = 0; i < count; i++)
            note_change(remote, found[i], first | found[i]->offset, changes[found[i]->offset]);
    }
}

static void note_changes(const fk_capture *capture, fk_remote *remote) {
    const uint16_t *changes = fk_words16_data(&capture->changes_by_slot);
    const uint32_t *changed = fk_words32_data(&capture->changed);
    for (size_t i = 0, end = 0; i < fk_words32_count(&capture->bucket_ends); i++) {
        const size_t start = end;
        const uint32_t index = changed[start] >> FK_BUCKET_BITS, first = index << FK_BUCKET_BITS;
        end = *fk_words32_at(&capture->bucket_ends, i);
        if (index >= fk_buckets_count(&remote->slots.buckets)) return;
        const fk_bucket *bucket = fk_buckets_at(&remote->slots.buckets, index);
        if (bucket->count <= SEARCH_COST * (end - start)) {
            scan_bucket(changes + first, remote, bucket, first);
            continue;
        }
        for (const uint32_t *slot = changed + start; slot < changed + end; slot++) {
            fk_peer_slot *own = fk_bucket_find(bucket, *slot - first);
            if (own) note_change(remote, own, *slot, changes[*slot]);
        }
    }
}

static void find_oldest_tick(fk_remote *remote) {
    fk_unsettled *unsettled = &remote->unsettled;
    unsigned most = 0;
    for (fk_peer_slot_scan scan = {0}; fk_peer_slots_next(&remote->slots, &scan);) {
        fk_peer_slot *own = scan.own;
        const unsigned age =
            own->stage == FK_SLOT_SETTLED ? 0 : (uint16_t)(unsettled->now - own->acked_tick);
        if (age > most) most = age;
        if (age < FK_OLDEST_BASELINE) continue;
        own->acked_tick = (uint16_t)(unsettled->now - FK_OLDEST_BASELINE);
        if (own->acked_view != FK_ACKED_NOTHING) own->acked_view = FK_ACKED_UNKNOWN;
    }
    if (most < FK_OLDEST_BASELINE) unsettled->oldest_tick = unsettled->now - most;
}

static void advance_unsettled(fk_remote *remote, uint64_t tick) {
    fk_unsettled *unsettled = &remote->unsettled;
    while (unsettled->now != tick) {
        uint32_t *count = &unsettled->by_tick[++unsettled->now % FK_COUNTED_TICKS];
        if (!unsettled->older) unsettled->oldest_tick = unsettled->now - FK_COUNTED_TICKS;
        unsettled->older += *count;
        *count = 0;
        if (unsettled->older && unsettled->now % SEARCH_TICKS == 0) find_oldest_tick(remote);
    }
}

uint64_t fk_oldest_tick(const fk_unsettled *unsettled) {
    if (unsettled->older) return unsettled->oldest_tick;
    uint64_t tick = unsettled->now;
    for (uint32_t left = unsettled->total;
         (left -= unsettled->by_tick[tick % FK_COUNTED_TICKS]) > 0;)
        tick--;
    return tick;
}

static void take_in_tick(fk_server *server, fk_remote *remote) {
    const fk_capture *capture = &server->capture;
    // So many ticks have failed that a baseline's tick is in doubt. The client will greet again.
    if (capture->tick - remote->tick > FK_OLDEST_BASELINE && !remote->connection.closing.cause)
        (void)fk_server_rejoin(server, remote->peer, remote->options.session);
    advance_unsettled(remote, capture->tick);
    note_changes(capture, remote);
    fk_visibility_update(capture, remote);
    remote->tick = capture->tick;
    fk_peer_slots_tidy(&remote->slots, &server->memory);
    if (capture->tick % FK_TRIM_TICKS != 0) return;
    fk_trim_list(&remote->queue.list.base);
    fk_trim_list(&remote->visibility.to_review.base);
    fk_trim_list(&remote->visibility.listed_early.base);
    fk_trim_list(&remote->visibility.settings.base);
}

void fk_remote_catch_up(fk_server *server, fk_remote *remote) {
    if (!server->capture.is_complete) return;
    const bool is_behind = remote->tick != server->capture.tick;
    if (is_behind) fk_send_queue_close(server, remote);
    fk_apply_acks(server, remote);
    if (is_behind) take_in_tick(server, remote);
    fk_transfers_check(server, remote);
}

void fk_remote_start_over(fk_server *server, fk_remote *remote) {
    fk_transfers_clear(server, remote);
    fk_sent_packets_clear(&remote->sent, &server->memory);
    fk_send_queue_clear(&remote->queue);
    remote->turn =
        (fk_turn){remote->options.bytes_per_tick, .budget_left = remote->options.bytes_per_tick};
    remote->models = (fk_peer_models){.present = server->protocol.built_in};
    remote->unsettled = (fk_unsettled){.now = remote->unsettled.now};
    remote->first_tick = server->capture.tick;
    for (fk_peer_slot_scan scan = {0}; fk_peer_slots_next(&remote->slots, &scan);) {
        const fk_peer_slot old = *scan.own;
        *scan.own = (fk_peer_slot){old.offset,
                                   .is_shown = old.is_shown,
                                   .has_content = old.has_content,
                                   .acked_view = FK_ACKED_NOTHING,
                                   .is_in_range = old.is_in_range,
                                   .is_listed = old.is_listed,
                                   .list_parity = old.list_parity};
        fk_set_view(remote, scan.own, scan.slot, old.view);
        fk_peer_slot_release(&remote->slots, scan.own, scan.slot);
    }
}
