#include "net/server/draft.h"

#include "net/server/transfer.h"
#include "net/state/payload.h"

#define LOOK_AHEAD FK_MOST_CODED_SLOTS
// An entity is worth a search for a lender while it is this new, and the packet has few updates.
#define NEWBORN_TICKS 32
#define MOST_UPDATES_FOR_A_SEARCH 128
// Naming slots by an earlier packet's list is slow, and saves nothing, if few of them are on it.
#define LEAST_JUDGED_UPDATES 16
#define KNOWN_SLOTS_REST_TICKS 16
// What fk_put_run() may write past the bits.
#define RUN_MARGIN ((uint64_t)8 * (FK_SHORT_RUN_SIZE + 1))

FK_STATIC_ASSERT(LOOK_AHEAD <= FK_MOST_REQUESTS, "a batch is coded at once");

void fk_draft_begin(fk_draft *draft, fk_server *server, fk_remote *remote, const fk_encoder *out,
                    const fk_sent_packet *known, uint64_t spare_bits) {
    draft->server = server;
    draft->remote = remote;
    draft->out = draft->empty = *out;
    draft->cursor = draft->first_cursor =
        (fk_slot_cursor){known ? known->entries : NULL, .known_count = known ? known->count : 0};
    draft->room = 8 * (uint64_t)out->bits.room - FK_MOST_PROGRESS_BITS;
    draft->most_bits = draft->room + spare_bits - out->bits.size - FK_MOST_SLOT_BITS;
    draft->taken = remote->queue.taken;
    draft->takes_repeats = false;
    draft->items = draft->near;
    draft->count = 0;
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
    draft->count = 0;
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
        best = fk_spawn_key(cache, own->view, distance, slot - item->slot, item->own->view);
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
               ? fk_spawn_key(cache, own->view, 1, slot - last->slot, last->own->view)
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
static const fk_cached_update *shared_update(const fk_draft *draft, fk_peer_slot *own,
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

FK_INLINE bool is_wanted(const fk_draft *draft, const fk_peer_slot *own) {
    return own && !own->is_drafted && own->stage >= FK_SLOT_LOST - draft->takes_repeats;
}

// The item has the cached update if that has been found. Returns whether the packet has room for
// more.
static bool add(fk_draft *draft, fk_drafted item) {
    fk_peer_slot *own = item.own;
    if (!is_wanted(draft, own)) return true;
    if (own->view < FK_VIEW_DESTROYED) {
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
    if (draft->out.bits.size + bits > draft->room ||
        (draft->count == draft->capacity && !grow(draft)))
        return false;
    fk_encoder out = draft->out;
    fk_slot_cursor cursor = draft->cursor;
    fk_write_slot(&out, &cursor, item.slot);
    if (out.bits.size + bits > draft->room) return false;
    if (item.update) {
        const unsigned char *bytes = fk_cached_bits(item.update);
        fk_put_bytes(&out.bits, bytes, (size_t)(bits / 8));
        fk_put_bits(&out.bits, bytes[bits / 8], bits % 8);
    } else {
        fk_write_update(&out, &draft->server->protocol,
                        &(fk_update){.is_hidden = own->view == FK_VIEW_HIDDEN});
    }
    draft->out.bits = out.bits;
    draft->cursor = cursor;
    own->is_drafted = true;
    draft->items[draft->count++] = item;
    return true;
}

// The next slots of the send queue's list.
typedef struct batch {
    const uint32_t *slots;
    size_t count;
    fk_peer_slot *owns[LOOK_AHEAD];
    const fk_cached_update *updates[LOOK_AHEAD]; // Only of ordinary changes that are wanted.
} batch;

// Drafts the slots from `i` on, while their updates are shared and sure to end well before the
// packet does. Returns where it has stopped.
static size_t draft_run(fk_draft *draft, const batch *next, size_t i) {
    const size_t end = fk_min_size(next->count, i + draft->capacity - draft->count);
    const uint64_t room = draft->room;
    uint64_t most_size = draft->out.bits.size + RUN_MARGIN;
    fk_drafted *item = draft->items + draft->count;
    for (; i < end; i++) {
        const uint32_t slot = next->slots[i] & FK_SLOT_MASK;
        const fk_cached_update *update = next->updates[i];
        fk_peer_slot *own = next->owns[i];
        if (FK_UNLIKELY(!update)) {
            if (!is_wanted(draft, own) || own->view >= FK_VIEW_DESTROYED || own->is_large) break;
            draft->count = (size_t)(item - draft->items);
            if ((update = shared_update(draft, own, slot)) == NULL) break;
        }
        most_size += update->bit_count + FK_MOST_SLOT_BITS;
        if (FK_UNLIKELY(own->is_drafted || most_size > room)) break;
        own->is_drafted = true;
        *item++ = (fk_drafted){own, update, slot};
    }
    draft->count = (size_t)(item - draft->items);
    return i;
}

// The fast path of add(). The bits are sure to fit, so their writer needs no limit.
static size_t add_run(fk_draft *draft, const batch *next, size_t start) {
    const fk_drafted *items = draft->items + draft->count;
    const size_t count = draft_run(draft, next, start) - start;
    if (count == 0) return start;
    fk_slot_code codes[LOOK_AHEAD];
    fk_code_slots(draft->out.model, &draft->cursor, next->slots + start, count, codes);
    fk_bit_writer out = {draft->out.bits.bytes,   SIZE_MAX, draft->out.bits.size,
                         draft->out.bits.pending, NULL,     false};
    for (size_t i = 0; i < count; i++) {
        fk_put_bits(&out, codes[i] >> 8, codes[i] & UINT8_MAX);
        fk_put_run(&out, fk_cached_bits(items[i].update), items[i].update->bit_count);
    }
    draft->out.bits.size = out.size;
    draft->out.bits.pending = out.pending;
    return start + count;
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

// Finds the peer slots, and finds or codes the updates of the ordinary changes.
static void look_ahead(const fk_draft *draft, batch *next) {
    fk_update_cache *cache = &draft->server->cache;
    // A copy stays in registers, and off the cache line that other threads write to.
    const fk_update_cache table = {
        .table = cache->table, cache->change_ages, cache->table_size, cache->age_count};
    const fk_model *model = draft->out.model;
    const unsigned least_stage = FK_SLOT_LOST - draft->takes_repeats;
    const size_t count = next->count;
    fk_update_key keys[LOOK_AHEAD];
    fk_atomic_pointer *chains[LOOK_AHEAD], no_chain = NULL;
    fk_peer_slots_find(&draft->remote->slots, next->slots, count, next->owns);
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = next->slots[i] & FK_SLOT_MASK;
        const fk_peer_slot *own = next->owns[i];
        if (FK_UNLIKELY(!own || own->is_large || own->is_replaced || own->stage < least_stage ||
                        !fk_is_change(own))) {
            keys[i] = FK_UNSHARED_KEY;
            chains[i] = &no_chain;
            continue;
        }
        keys[i] = fk_change_key(&table, own, slot);
        chains[i] = fk_cache_chain(&table, slot, keys[i]);
        FK_PREFETCH(chains[i]);
    }
    for (size_t i = 0; i < count; i++) next->updates[i] = fk_fetch_chain(chains[i]);
    fk_change_request missing[LOOK_AHEAD];
    size_t missing_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t slot = next->slots[i] & FK_SLOT_MASK;
        next->updates[i] = fk_find_in_chain(next->updates[i], slot, keys[i], model);
        missing[missing_count] = (fk_change_request){keys[i], slot, i};
        missing_count += !next->updates[i] & (keys[i] != FK_UNSHARED_KEY);
    }
    if (missing_count)
        fk_code_changes(cache, &draft->remote->turn.space, model, missing, missing_count,
                        next->updates);
}

// What is looked up for slots that do not fit is looked up again for the next packet.
static size_t likely_to_fit(const fk_draft *draft) {
    const uint64_t used = draft->out.bits.size - draft->empty.bits.size,
                   left =
                       draft->room > draft->out.bits.size ? draft->room - draft->out.bits.size : 0;
    return left * draft->count >= used * LOOK_AHEAD
               ? LOOK_AHEAD
               : fk_min_size((size_t)(left * draft->count / used) + 4, LOOK_AHEAD);
}

bool fk_draft_fill(fk_draft *draft) {
    if (draft->remote->turn.is_ranked) return fill_ranked(draft);
    const fk_words32 *list = &draft->remote->queue.list;
    for (const size_t end = fk_words32_count(list); draft->taken < end;) {
        const size_t start = draft->taken;
        batch next;
        next.slots = fk_words32_at(list, start);
        next.count = fk_min_size(end - start, likely_to_fit(draft));
        look_ahead(draft, &next);
        for (size_t i = 0; i < next.count; i++) {
            i = add_run(draft, &next, i);
            draft->taken = start + i;
            if (i < next.count && !add(draft, (fk_drafted){next.owns[i], next.updates[i],
                                                           next.slots[i] & FK_SLOT_MASK}))
                return false;
        }
        draft->taken = start + next.count;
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
    const fk_short_charge *run = update->charges, *end = run + update->charge_count;
    if (FK_UNLIKELY(update->charge_shift)) {
        for (; run < end; run++) costs[run->account] += (uint64_t)run->bits << update->charge_shift;
        return;
    }
    do {
        costs[run[0].account] += run[0].bits;
        costs[run[1].account] += run[1].bits;
        costs[run[2].account] += run[2].bits;
        costs[run[3].account] += run[3].bits;
        costs[run[4].account] += run[4].bits;
        costs[run[5].account] += run[5].bits;
        costs[run[6].account] += run[6].bits;
        costs[run[7].account] += run[7].bits;
    } while ((run += FK_CHARGES_IN_A_RUN) < end);
}

// Returns the update's entry.
FK_INLINE uint32_t note_sent(fk_peer_slot *own, uint32_t slot, uint64_t sequence,
                             uint32_t *repeats) {
    const unsigned stage = own->stage, view = own->view;
    const unsigned was_sent = stage == FK_SLOT_SENT;
    *repeats += was_sent;
    own->stage = FK_SLOT_SENT;
    own->sent_in ^= (own->sent_in ^ sequence) & (was_sent - 1) & ((1U << FK_SEQUENCE_BITS) - 1);
    own->was_sent = true;
    own->was_lost = own->is_drafted = false;
    return slot | (view < FK_VIEW_DESTROYED ? view : FK_VIEW_DESTROYED) << FK_ENTRY_VIEW_SHIFT |
           (uint32_t)(stage != FK_SLOT_CHANGED) << FK_ENTRY_IS_REPEAT_SHIFT;
}

static void note_large_sent(const fk_draft *draft, const fk_drafted *item, uint32_t *entry) {
    const fk_sent_state *state = fk_large_slot_of(draft->remote, item->slot)->drafted;
    if (state && state->is_partial) {
        item->own->stage = FK_SLOT_CHANGED;
        *entry |= (uint32_t)FK_ENTRY_PARTIAL << FK_ENTRY_VIEW_SHIFT;
    }
    fk_large_slot_sent(draft->server, draft->remote, item->slot);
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
    uint32_t *entry = packet->entries;
    for (const fk_drafted *item = draft->items, *end = item + draft->count; item < end;
         item++, entry++) {
        if (item->update) charge(remote->costs, item->update);
        *entry = note_sent(item->own, item->slot, sequence, &repeats);
        if (FK_UNLIKELY(item->own->is_large)) note_large_sent(draft, item, entry);
    }
    remote->turn.updates += packet->count;
    remote->turn.repeats += repeats;
    if (draft->cursor.known_count && draft->count >= LEAST_JUDGED_UPDATES &&
        4 * (size_t)draft->cursor.hits < draft->count)
        remote->sent.rest_ticks = KNOWN_SLOTS_REST_TICKS;
    fk_record_sent_packet(remote, packet);
    return true;
}
