// Notes which of a peer's slots have become due.
#include "net/server/transfer.h"

#define SEARCH_TICKS 32
// Looking one slot up costs about as much as looking at so many in a row.
#define SEARCH_COST 6
// Fetching more of a peer's slots or packets at once would push out what it needs first.
enum { MOST_FETCHED_SLOTS = 1024, MOST_FETCHED_BYTES = 256 };
#define SIFTED_AT_ONCE 512
#define QUEUE_HEADROOM 512

FK_INLINE void unsettle(fk_remote *remote, fk_peer_slot *own, uint64_t tick) {
    fk_advance_baseline(own, (uint16_t)(tick - own->acked_tick), false);
    ++*fk_unsettled_count(&remote->unsettled, own->acked_tick);
    remote->unsettled.total++;
}

FK_INLINE void make_due(fk_remote *remote, fk_peer_slot *own, uint32_t slot) {
    const bool was_due = fk_is_due(own);
    if (own->stage == FK_SLOT_SETTLED) unsettle(remote, own, remote->tick);
    own->stage = FK_SLOT_CHANGED;
    if (FK_UNLIKELY(own->is_large))
        remote->transfers.needs_check = true;
    else if (!was_due)
        fk_enqueue(remote, own, slot);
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

static void note_change(fk_remote *remote, fk_peer_slot *own, uint32_t slot, unsigned changes) {
    if (FK_UNLIKELY(changes & FK_RESTRUCTURED)) {
        if (changes & FK_REBORN) note_rebirth(remote, own, slot, changes);
        fk_review_later(&remote->visibility, slot);
    }
    if ((changes % FK_REBORN) >> own->view & remote->connection.is_open)
        make_due(remote, own, slot);
}

// Some of one bucket's peer slots, which have all changed.
typedef struct hits {
    size_t count;
    fk_peer_slot *owns[SIFTED_AT_ONCE];
} hits;

// Most have only new values, and are made due with no unpredictable branch.
static void note_hits(const uint16_t *changes, fk_remote *remote, const hits *found,
                      uint32_t first) {
    const uint16_t tick = (uint16_t)remote->tick;
    const unsigned unusual = remote->connection.is_open ? FK_RESTRUCTURED : UINT16_MAX;
    uint32_t due[SIFTED_AT_ONCE], unsettled = 0;
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        fk_peer_slot *own = found->owns[i];
        const unsigned offset = own->offset, change = changes[offset], stage = own->stage;
        if (FK_UNLIKELY(change & unusual || !(change % FK_REBORN >> own->view & 1) ||
                        own->acked_view >= FK_ACKED_NOTHING || own->was_lost || own->is_replaced ||
                        own->is_large)) {
            note_change(remote, own, first | offset, change);
            continue;
        }
        const uint16_t is_settled = stage == FK_SLOT_SETTLED;
        fk_advance_baseline(own, (uint16_t)((tick - own->acked_tick) & -is_settled), false);
        own->stage = FK_SLOT_CHANGED;
        unsettled += is_settled;
        due[count] = first | offset;
        count += stage < FK_SLOT_LOST;
    }
    *fk_unsettled_count(&remote->unsettled, tick) += unsettled;
    remote->unsettled.total += unsettled;
    remote->queue.is_incomplete |= fk_words32_append(&remote->queue.list, due, count) != FK_OK;
}

FK_INLINE size_t sift(const uint16_t *changes, fk_peer_slot *own, hits *found, size_t count) {
    found->owns[count] = own;
    return count + (changes[own->offset] != 0);
}

// Most of a sparse bucket's slots have not changed, so they are sifted without a branch.
static void scan_bucket(const uint16_t *changes, fk_remote *remote, const fk_bucket *bucket,
                        uint32_t first) {
    hits found;
    for (size_t start = 0; start < bucket->count; start += SIFTED_AT_ONCE) {
        const size_t size = fk_min_size(bucket->count - start, SIFTED_AT_ONCE);
        fk_peer_slot *own = bucket->slots + start;
        size_t count = 0;
        for (const fk_peer_slot *end = own + size / 4 * 4; own < end; own += 4) {
            count = sift(changes, own + 1, &found, sift(changes, own, &found, count));
            count = sift(changes, own + 3, &found, sift(changes, own + 2, &found, count));
        }
        for (size_t i = 0; i < size % 4; i++) count = sift(changes, own + i, &found, count);
        found.count = count;
        note_hits(changes, remote, &found, first);
    }
}

static void search_bucket(const uint16_t *changes, fk_remote *remote, const uint32_t *slots,
                          size_t slot_count, uint32_t first) {
    hits found;
    for (size_t start = 0; start < slot_count; start += SIFTED_AT_ONCE) {
        const size_t size = fk_min_size(slot_count - start, SIFTED_AT_ONCE);
        size_t count = 0;
        fk_peer_slots_find(&remote->slots, slots + start, size, found.owns);
        for (size_t i = 0; i < size; i++) {
            found.owns[count] = found.owns[i];
            count += found.owns[i] != NULL;
        }
        found.count = count;
        note_hits(changes, remote, &found, first);
    }
}

static bool is_scanned(const fk_bucket *bucket, size_t changes) {
    return bucket->count <= SEARCH_COST * changes;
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
        if (is_scanned(bucket, end - start))
            scan_bucket(changes + first, remote, bucket, first);
        else
            search_bucket(changes + first, remote, changed + start, end - start, first);
    }
}

// What is searched would else be fetched one line after another.
static void fetch_buckets(const fk_capture *capture, const fk_peer_slots *all) {
    const uint32_t *changed = fk_words32_data(&capture->changed);
    for (size_t i = 0, end = 0; i < fk_words32_count(&capture->bucket_ends); i++) {
        const size_t start = end;
        const uint32_t index = changed[start] >> FK_BUCKET_BITS;
        end = *fk_words32_at(&capture->bucket_ends, i);
        if (index >= fk_buckets_count(&all->buckets)) return;
        const fk_bucket *bucket = fk_buckets_at(&all->buckets, index);
        if (bucket->index &&
            (bucket->count > MOST_FETCHED_SLOTS || !is_scanned(bucket, end - start)))
            continue;
        fk_prefetch_bytes(bucket->slots, bucket->count * sizeof *bucket->slots);
        if (bucket->index) fk_prefetch_bytes(bucket->index, sizeof *bucket->index);
    }
}

// Each is a block of its own, and most are only found to be empty.
static void fetch_lists(const fk_remote *remote) {
    fk_prefetch(remote->queue.list.base.block);
    fk_prefetch(remote->queue.classes.base.block);
    fk_prefetch(remote->transfers.slots.base.block);
    fk_prefetch(remote->visibility.settings.base.block);
    fk_prefetch(remote->visibility.to_review.base.block);
    fk_prefetch(remote->visibility.listed_early.base.block);
    fk_prefetch(remote->connection.streams.in_flight.base.block);
    if (!remote->sent.oldest) return;
    fk_prefetch_bytes(remote->sent.oldest, MOST_FETCHED_BYTES);
    fk_prefetch_bytes(remote->sent.newest, MOST_FETCHED_BYTES);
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
        if (!unsettled->by_tick[FK_OLDER_TICKS])
            unsettled->oldest_tick = unsettled->now - FK_COUNTED_TICKS;
        unsettled->by_tick[FK_OLDER_TICKS] += *count;
        *count = 0;
        if (unsettled->by_tick[FK_OLDER_TICKS] && unsettled->now % SEARCH_TICKS == 0)
            find_oldest_tick(remote);
    }
}

uint64_t fk_oldest_tick(const fk_unsettled *unsettled) {
    if (unsettled->by_tick[FK_OLDER_TICKS]) return unsettled->oldest_tick;
    uint64_t tick = unsettled->now;
    for (uint32_t left = unsettled->total;
         (left -= unsettled->by_tick[tick % FK_COUNTED_TICKS]) > 0;)
        tick--;
    return tick;
}

// Losses and repeats lengthen the list, so it gets room for them before the first of those peaks.
static void fit_send_queue(fk_remote *remote) {
    fk_words32 *list = &remote->queue.list;
    const size_t capacity = fk_words32_capacity(list);
    fk_trim_list(&list->base);
    if (fk_words32_capacity(list) < capacity || remote->tick - remote->first_tick <= FK_TRIM_TICKS)
        (void)fk_words32_reserve(list, fk_words32_count(list) +
                                           fk_min_size(remote->slots.count, QUEUE_HEADROOM));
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
    fit_send_queue(remote);
    fk_trim_list(&remote->visibility.to_review.base);
    fk_trim_list(&remote->visibility.listed_early.base);
    fk_trim_list(&remote->visibility.settings.base);
}

void fk_remote_catch_up(fk_server *server, fk_remote *remote) {
    if (!server->capture.is_complete) return;
    const bool is_behind = remote->tick != server->capture.tick;
    if (is_behind) {
        fetch_lists(remote);
        fetch_buckets(&server->capture, &remote->slots);
        fk_send_queue_close(server, remote);
    }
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
