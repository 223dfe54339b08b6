#include "net/server/draft.h"

#include "net/server/transfer.h"
#include "net/state/payload.h"

#define LOOK_AHEAD 32
// The present one, the baseline and its prior, if the baseline is the last before the present.
#define STATES_FETCHED 3
// An entity is worth a search for a lender while it is this new, and the packet has few updates.
#define NEWBORN_TICKS 32
#define MOST_UPDATES_FOR_A_SEARCH 128
// Naming slots by an earlier packet's list is slow, and saves nothing, if few of them are on it.
#define LEAST_JUDGED_UPDATES 16
#define KNOWN_SLOTS_REST_TICKS 16
#define MOST_SLOT_BITS (2 * FK_LONGEST_WORD + FK_SLOT_BITS)

void fk_draft_begin(fk_draft *draft, fk_server *server, fk_remote *remote, const fk_encoder *out,
                    const fk_sent_packet *known, uint64_t spare_bits) {
    draft->server = server;
    draft->remote = remote;
    draft->out = draft->empty = *out;
    draft->cursor = draft->first_cursor =
        (fk_slot_cursor){known ? known->entries : NULL, .known_count = known ? known->count : 0};
    draft->room = 8 * (uint64_t)out->bits.room - FK_MOST_PROGRESS_BITS;
    draft->most_bits = draft->room + spare_bits - out->bits.size - MOST_SLOT_BITS;
    draft->taken = remote->queue.taken;
    draft->takes_repeats = false;
    draft->items = draft->near;
    draft->count = draft->known_hits = 0;
    draft->capacity = FK_NEAR_DRAFTED;
}

void fk_draft_end(fk_draft *draft) {
    if (draft->items != draft->near) fk_recycle(&draft->server->memory, draft->items);
}

void fk_draft_clear(fk_draft *draft) {
    fk_remote *remote = draft->remote;
    for (const fk_drafted *item = draft->items; item < draft->items + draft->count; item++) {
        item->own->is_drafted = false;
        if (remote->turn.is_ranked) fk_enqueue(remote, item->own, item->slot);
    }
    draft->out = draft->empty;
    draft->cursor = draft->first_cursor;
    draft->taken = remote->queue.taken;
    draft->count = draft->known_hits = 0;
}

static bool grow(fk_draft *draft) {
    fk_drafted *grown =
        fk_recycler_take(&draft->server->memory, 2 * draft->capacity * sizeof *grown);
    if (!grown) return false;
    memcpy(grown, draft->items, draft->count * sizeof *grown);
    fk_draft_end(draft);
    draft->items = grown;
    draft->capacity *= 2;
    return true;
}

static bool can_lend(const fk_drafted *item) {
    return item->update->key != FK_UNSHARED_KEY;
}

static fk_update_key key_with_best_lender(const fk_draft *draft, const fk_peer_slot *own,
                                          uint32_t slot) {
    const fk_nodes *nodes = &draft->server->capture.nodes;
    const fk_compiled_protocol *protocol = &draft->server->protocol;
    const fk_update_cache *cache = &draft->server->cache;
    const fk_state *state = fk_present_view(nodes, slot, own->view).state;
    fk_update_key best = fk_spawn_key(cache, own->view, 0, 0, 0);
    unsigned least = fk_spawn_distance(protocol, state, NULL, UINT16_MAX);
    uint32_t distance = 0;
    for (const fk_drafted *item = draft->items + draft->count;
         item-- > draft->items && distance < FK_MOST_LENDERS;) {
        distance += item->update != NULL;
        if (!item->update || !can_lend(item)) continue;
        const unsigned cost =
            fk_spawn_distance(protocol, state,
                              fk_present_view(nodes, item->slot, item->own->view).state, least) +
            2 * fk_bit_length(distance);
        if (cost >= least) continue;
        least = cost;
        best = fk_spawn_key(cache, own->view, distance, item->slot, item->own->view);
    }
    return best;
}

// Of many that come at once, each borrows from the last, so that joiners can share their updates.
FK_INLINE fk_update_key spawn_key(const fk_draft *draft, const fk_peer_slot *own, uint32_t slot) {
    const fk_capture *capture = &draft->server->capture;
    const fk_update_cache *cache = &draft->server->cache;
    if (draft->count == 0) return fk_spawn_key(cache, own->view, 0, 0, 0);
    if (draft->remote->unsettled.total <= MOST_UPDATES_FOR_A_SEARCH &&
        (uint32_t)capture->tick - fk_node_of(&capture->nodes, slot)->spawn_tick < NEWBORN_TICKS)
        return key_with_best_lender(draft, own, slot);
    const fk_drafted *last = &draft->items[draft->count - 1];
    return last->update && can_lend(last) && (last->update->key >> 3 & 7) == FK_ACKED_NOTHING
               ? fk_spawn_key(cache, own->view, 1, last->slot, last->own->view)
               : fk_spawn_key(cache, own->view, 0, 0, 0);
}

// The entity may have come after the baseline's tick.
static bool is_baseline_of_another(const fk_capture *capture, fk_peer_slot *own, uint32_t slot) {
    const uint32_t age = (uint32_t)capture->tick - fk_node_of(&capture->nodes, slot)->spawn_tick;
    own->is_replaced = age < (uint16_t)(capture->tick - own->acked_tick);
    return own->is_replaced;
}

FK_INLINE bool is_spawn(const fk_capture *capture, fk_peer_slot *own, uint32_t slot) {
    return own->acked_view >= FK_ACKED_NOTHING ||
           (FK_UNLIKELY(own->is_replaced) && is_baseline_of_another(capture, own, slot));
}

// NULL if there is no memory.
FK_INLINE const fk_cached_update *shared_update(const fk_draft *draft, fk_peer_slot *own,
                                                uint32_t slot) {
    fk_server *server = draft->server;
    const fk_update_key key = is_spawn(&server->capture, own, slot)
                                  ? spawn_key(draft, own, slot)
                                  : fk_change_key(&server->cache, own, slot);
    const fk_cached_update *found = fk_find_cached(&server->cache, slot, key, draft->out.model);
    return found ? found
                 : fk_code_update(&server->cache, &draft->remote->turn.space, slot, key,
                                  draft->out.model);
}

// For a slot that has no ordinary update that fits a packet. NULL if there is nothing to send now.
static const fk_cached_update *other_update(const fk_draft *draft, fk_peer_slot *own, uint32_t slot,
                                            bool lacks_memory) {
    fk_remote *remote = draft->remote;
    remote->turn.is_behind = true;
    if (!lacks_memory) return fk_large_update(draft->server, remote, own, slot, draft->most_bits);
    fk_defer_failure(draft->server, FK_NO_MEMORY, fk_status_text(FK_NO_MEMORY), slot, NULL);
    remote->queue.is_incomplete = true;
    return NULL;
}

// The item has the cached update if that has been found. Returns whether the packet has room for
// more.
FK_INLINE bool add(fk_draft *draft, fk_drafted item) {
    fk_peer_slot *own = item.own;
    if (!own || own->is_drafted || own->stage < FK_SLOT_LOST - draft->takes_repeats) return true;
    if (FK_UNLIKELY(!item.update || item.update->bit_count > draft->most_bits) &&
        own->view < FK_VIEW_DESTROYED) {
        const bool has_own_states =
            own->is_large && fk_large_slot_of(draft->remote, item.slot)->has_own_states;
        if (!has_own_states && !item.update) item.update = shared_update(draft, own, item.slot);
        if (FK_UNLIKELY(!item.update || item.update->bit_count > draft->most_bits)) {
            if (draft->takes_repeats) return false;
            item.update = other_update(draft, own, item.slot, !item.update && !has_own_states);
            if (!item.update) return true;
        }
    }
    const uint64_t bits = item.update ? item.update->bit_count : FK_LONGEST_WORD;
    if (FK_UNLIKELY(draft->out.bits.size + bits > draft->room) ||
        (FK_UNLIKELY(draft->count == draft->capacity) && !grow(draft)))
        return false;
    // A copy that nothing else can point at stays in registers.
    fk_encoder out = {{draft->out.bits.bytes, draft->out.bits.room, draft->out.bits.size,
                       draft->out.bits.pending, NULL, false},
                      .model = draft->out.model};
    fk_slot_cursor cursor = draft->cursor;
    fk_write_slot(&out, &cursor, item.slot);
    if (FK_UNLIKELY(out.bits.size + bits > draft->room)) return false;
    draft->cursor = cursor;
    draft->known_hits += cursor.gap_class == 0;
    if (FK_LIKELY(item.update)) fk_put_run(&out.bits, item.update->bits, bits);
    draft->out.bits.size = out.bits.size;
    draft->out.bits.pending = out.bits.pending;
    if (!item.update)
        fk_write_update(&draft->out, &draft->server->protocol,
                        &(fk_update){.is_hidden = own->view == FK_VIEW_HIDDEN});
    own->is_drafted = true;
    draft->items[draft->count++] = item;
    return true;
}

static bool fill_ranked(fk_draft *draft) {
    fk_send_queue *queue = &draft->remote->queue;
    fk_send_queue_rank(draft->server, draft->remote);
    draft->taken = 0;
    for (fk_priority_class *next;
         (next = fk_most_urgent_class(queue, draft->remote->tick)) != NULL;) {
        const uint32_t slot = *fk_words64_at(&next->heap, 0) & FK_SLOT_MASK;
        if (!add(draft, (fk_drafted){fk_peer_slot_of(&draft->remote->slots, slot), NULL, slot}))
            return false;
        fk_send_queue_pop(queue, next);
    }
    return true;
}

// Each step fetches for all the slots what the next one reads, so that the waits overlap.
static void fetch_states(const fk_nodes *nodes, const fk_drafted *const *items, size_t count) {
    const fk_timed_state *states[LOOK_AHEAD];
    for (size_t i = 0; i < count; i++)
        FK_PREFETCH(
            &fk_page_of(nodes, items[i]->slot)->states[0][items[i]->slot % FK_NODES_IN_A_PAGE]);
    for (size_t i = 0; i < count; i++)
        fk_prefetch_timed_state(
            states[i] =
                fk_page_of(nodes, items[i]->slot)
                    ->states[items[i]->own->view % FK_LAYERS][items[i]->slot % FK_NODES_IN_A_PAGE]);
    for (int depth = 0; depth < STATES_FETCHED - 1; depth++)
        for (size_t i = 0; i < count; i++) {
            if (states[i]->older) states[i] = states[i]->older;
            fk_prefetch_timed_state(states[i]);
        }
}

// Finds the slots' peer slots, and those of their changes that have been coded already.
FK_INLINE void look_ahead(const fk_draft *draft, const uint32_t *slots, size_t count,
                          fk_drafted *items) {
    const fk_update_cache *cache = &draft->server->cache;
    fk_update_key keys[LOOK_AHEAD];
    const fk_drafted *missing[LOOK_AHEAD];
    size_t missing_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = slots[i] & FK_SLOT_MASK;
        fk_peer_slot *own = fk_peer_slot_of(&draft->remote->slots, slot);
        const bool is_change = own && own->view < FK_VIEW_DESTROYED && !own->is_large &&
                               !is_spawn(cache->capture, own, slot);
        items[i] = (fk_drafted){own, NULL, slot};
        keys[i] = is_change ? fk_change_key(cache, own, slot) : FK_UNSHARED_KEY;
        FK_PREFETCH(fk_cache_chain(cache, slot, keys[i]));
    }
    for (size_t i = 0; i < count; i++) {
        if (keys[i] == FK_UNSHARED_KEY) continue;
        items[i].update = fk_atomic_acquire(fk_cache_chain(cache, items[i].slot, keys[i]));
        FK_PREFETCH(items[i].update);
        FK_PREFETCH(
            (const void *)((uintptr_t)items[i].update + 64)); // NOLINT(performance-no-int-to-ptr)
    }
    for (size_t i = 0; i < count; i++) {
        items[i].update =
            fk_find_in_chain(items[i].update, items[i].slot, keys[i], draft->out.model);
        missing[missing_count] = &items[i];
        missing_count += !items[i].update & (keys[i] != FK_UNSHARED_KEY);
    }
    fetch_states(&cache->capture->nodes, missing, missing_count);
}

bool fk_draft_fill(fk_draft *draft) {
    if (draft->remote->turn.is_ranked) return fill_ranked(draft);
    const uint32_t *slots = fk_words32_data(&draft->remote->queue.list);
    const size_t end = fk_words32_count(&draft->remote->queue.list);
    while (draft->taken < end) {
        fk_drafted items[LOOK_AHEAD];
        const size_t count = fk_min_size(end - draft->taken, LOOK_AHEAD);
        look_ahead(draft, slots + draft->taken, count, items);
        for (size_t i = 0; i < count; i++, draft->taken++)
            if (!add(draft, items[i])) return false;
    }
    return true;
}

static bool is_for_all(fk_view view) {
    fk_pieces pieces = fk_pieces_of(view.state);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->send != FK_SEND_ALL) return false;
    return true;
}

// Writes some of the updates again, to nowhere, for the learner to count their symbols.
static void sample(const fk_draft *draft) {
    fk_server *server = draft->server;
    fk_learning *learning = &server->learning;
    const bool counts_all = fk_learns_from_all(server);
    fk_encoder counter = {.model = draft->out.model, .learner = &learning->learner};
    fk_slot_cursor cursor = draft->first_cursor;
    for (const fk_drafted *item = draft->items; item < draft->items + draft->count; item++) {
        // What only some peers get must not even shift which of the others are counted.
        if (counts_all)
            fk_write_slot(&counter, &cursor, item->slot);
        else if (!item->update ||
                 !is_for_all(fk_present_view(&server->capture.nodes, item->slot, item->own->view)))
            continue;
        learning->candidates++;
        if (learning->countdown-- > 0) continue;
        learning->countdown = learning->stride - 1;
        if (!learning->samples_left || (item->update && !can_lend(item))) continue;
        learning->samples_left--;
        const fk_update update = item->update
                                     ? fk_update_of(&server->capture, item->slot, item->update->key)
                                     : (fk_update){.is_hidden = item->own->view == FK_VIEW_HIDDEN};
        if (counts_all || (is_for_all(update.target) && is_for_all(update.baseline) &&
                           is_for_all(update.lender) && is_for_all((fk_view){update.prior, false})))
            fk_write_update(&counter, &server->protocol, &update);
    }
}

FK_INLINE void charge(uint64_t *costs, const fk_cached_update *update) {
    const fk_short_charge *charges = fk_charges_of(update);
    for (const fk_short_charge *end = charges + update->charge_count; charges < end;
         charges += FK_CHARGES_IN_A_RUN)
        for (size_t i = 0; i < FK_CHARGES_IN_A_RUN; i++)
            costs[charges[i].account] += (uint64_t)charges[i].bits << update->charge_shift;
}

bool fk_draft_commit(fk_draft *draft, bool is_whole_alone) {
    fk_server *server = draft->server;
    fk_remote *remote = draft->remote;
    const uint64_t sequence = remote->connection.sent.newest + 1;
    fk_sent_packet *packet =
        draft->count ? fk_recycler_take(&server->memory,
                                        sizeof *packet + draft->count * sizeof *packet->entries)
                     : NULL;
    if (draft->count && !packet) return false;
    remote->queue.taken = draft->taken;
    if (!packet) return true;
    if (server->learning.sampled_peer == remote) sample(draft);
    *packet = (fk_sent_packet){
        NULL,
        sequence,
        remote->tick,
        (uint32_t)draft->count,
        (uint16_t)fk_min_size(
            (size_t)(draft->out.bits.size - draft->empty.bits.size) / draft->count, UINT16_MAX),
        is_whole_alone};
    uint32_t repeats = 0;
    for (size_t i = 0; i < draft->count; i++) {
        const fk_drafted item = draft->items[i];
        fk_peer_slot own = *item.own;
        const fk_sent_state *state =
            FK_UNLIKELY(own.is_large) ? fk_large_slot_of(remote, item.slot)->drafted : NULL;
        const bool is_partial = state && state->is_partial;
        const uint32_t view =
            is_partial ? FK_ENTRY_PARTIAL : (uint32_t)fk_min_size(own.view, FK_VIEW_DESTROYED);
        packet->entries[i] = item.slot | view << FK_ENTRY_VIEW_SHIFT |
                             (uint32_t)(own.stage != FK_SLOT_CHANGED) << FK_ENTRY_IS_REPEAT_SHIFT;
        repeats += own.stage == FK_SLOT_SENT;
        if (item.update) charge(remote->costs, item.update);
        if (own.stage != FK_SLOT_SENT) own.sent_in = sequence & ((1U << FK_SEQUENCE_BITS) - 1);
        own.stage = is_partial ? FK_SLOT_CHANGED : FK_SLOT_SENT;
        own.was_sent = true;
        own.was_lost = own.is_drafted = false;
        *item.own = own;
        if (FK_UNLIKELY(own.is_large)) fk_large_slot_sent(server, remote, item.slot);
    }
    remote->turn.updates += packet->count;
    remote->turn.repeats += repeats;
    if (draft->cursor.known_count && draft->count >= LEAST_JUDGED_UPDATES &&
        4 * draft->known_hits < draft->count)
        remote->sent.rest_ticks = KNOWN_SLOTS_REST_TICKS;
    fk_record_sent_packet(remote, packet);
    return true;
}
