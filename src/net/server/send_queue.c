// The order of a tick's updates. An entry is a slot's complement, so that the lower of two that are
// equally urgent comes first, and above that its urgency once the send queue is ranked.
#include "net/server/server.h"

#include <float.h>

#define LONGEST_WAIT (1U << 24)

// From the end down, so that the first lies on top. Returns the new end.
static uint64_t *stack_slots(uint64_t *end, const uint64_t *pending, const uint64_t *replaced,
                             uint32_t words, uint64_t flip) {
    for (uint32_t word = 0; word < words; word++)
        for (uint64_t bits = pending[word] & (replaced[word] ^ flip); bits; bits &= bits - 1)
            *--end = ~(64 * word + fk_lowest_bit(bits));
    return end;
}

// New entities come last, since a shot or an effect is much like what has just made it.
void fk_send_queue_open(const fk_server *server, fk_remote *remote) {
    fk_send_queue *queue = &remote->send_queue;
    *queue = (fk_send_queue){queue->entries, .budget = queue->budget,
                             .first_needed = remote->resolved + 1, .is_open = true,
                             .must_rank = remote->is_starving};
    remote->is_starving = false;
    const uint64_t *pending = fk_words64_data(&remote->pending),
                   *replaced = fk_words64_data(&server->capture.changes.replaced);
    const uint32_t words = (uint32_t)fk_words64_count(&remote->pending);
    size_t count = 0;
    for (uint32_t word = 0; word < words; word++) count += fk_count_bits(pending[word]);
    queue->is_behind = fk_words64_resize_uninitialized(&queue->entries, count) != FK_OK;
    if (queue->is_behind) return;
    queue->count = count;
    uint64_t *entries = fk_words64_data(&queue->entries),
             *end = stack_slots(entries + count, pending, replaced, words, UINT64_MAX);
    if (end != entries) (void)stack_slots(end, pending, replaced, words, 0);
}

// Unless it is inlined, gcc takes a function that only prefetches for one that does nothing.
FK_INLINE void prefetch_index(const fk_remote *remote, uint32_t slot) {
    const fk_table table = fk_map_table(fk_peer_slot_map_type(), remote->indexes.base.block);
    const size_t home = fk_table_home(&table, fk_table_hash(&table, &slot));
    FK_PREFETCH(table.control + home);
    FK_PREFETCH(fk_table_slot(&table, home));
}

// The first peer to need an update reads the states, and the others only hold two of them.
FK_INLINE void prefetch_update(const fk_server *server, const fk_captured *known,
                               const fk_peer_slot *peer_slot) {
    if (!peer_slot) return;
    if (known->first_cached) {
        FK_PREFETCH(fk_cached_update_list_at(&server->update_cache.list, known->first_cached - 1));
        FK_PREFETCH(known->state);
        FK_PREFETCH(peer_slot->acked.state);
    } else {
        fk_state_prefetch(known->state);
        fk_state_prefetch(peer_slot->acked.state);
        fk_state_prefetch(peer_slot->acked.prior);
    }
}

size_t fk_send_queue_look_ahead(const fk_server *server, const fk_remote *remote,
                                uint32_t peer_slots[FK_LOOK_AHEAD]) {
    const fk_send_queue *queue = &remote->send_queue;
    if (queue->is_ranked) {
        peer_slots[0] = fk_peer_slot_index(remote, fk_send_queue_next(queue));
        return 1;
    }
    const size_t count = fk_min_size(queue->count, FK_LOOK_AHEAD);
    uint32_t slots[FK_LOOK_AHEAD];
    for (size_t i = 0; i < count; i++) {
        slots[i] = ~(uint32_t)*fk_words64_at(&queue->entries, queue->count - 1 - i);
        prefetch_index(remote, slots[i]);
        FK_PREFETCH(fk_captured_at(&server->capture, slots[i]));
    }
    for (size_t i = 0; i < count; i++)
        FK_PREFETCH(fk_peer_slot_at(remote, peer_slots[i] = fk_peer_slot_index(remote, slots[i])));
    for (size_t i = 0; i < count; i++)
        prefetch_update(server, fk_captured_at(&server->capture, slots[i]),
                        fk_peer_slot_at(remote, peer_slots[i]));
    return count;
}

static void sift_down(fk_send_queue *queue, size_t place) {
    uint64_t *heap = fk_words64_data(&queue->entries);
    const uint64_t entry = heap[place];
    for (size_t child; (child = 2 * place + 1) < queue->count; place = child) {
        child += child + 1 < queue->count && heap[child + 1] > heap[child];
        if (heap[child] <= entry) break;
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

// The bits of a positive float rise with it.
static uint64_t urgency_of(const fk_server *server, fk_remote *remote, uint32_t slot) {
    fk_state *target;
    fk_peer_slot *peer_slot = fk_peer_slot_of(remote, slot);
    (void)fk_find_target(server, remote, slot, &target);
    if (!peer_slot && target) peer_slot = fk_peer_slot_for(remote, slot);
    if (!peer_slot) return (uint64_t)UINT32_MAX << 32;
    if (!peer_slot->is_waiting) peer_slot->waiting_since = fk_short_tick(server) - 1;
    peer_slot->is_waiting = true;

    // A removal goes by the default priority, so that no stream of them holds up the rest.
    const float priority = fk_visibility_priority(&remote->visibility, slot);
    // The product is exact, so it rounds alike everywhere.
    const double urgency =
        (double)priority *
        (double)fk_min_size(fk_short_tick(server) - peer_slot->waiting_since, LONGEST_WAIT);
    const float rounded = urgency < FLT_MAX ? (float)urgency : FLT_MAX;
    return fk_load(&rounded, sizeof rounded) << 32;
}

void fk_send_queue_rank(const fk_server *server, fk_remote *remote) {
    fk_send_queue *queue = &remote->send_queue;
    uint64_t *entries = fk_words64_data(&queue->entries);
    for (size_t i = 0; i < queue->count; i++)
        entries[i] |= urgency_of(server, remote, ~(uint32_t)entries[i]);
    for (size_t i = queue->count / 2; i-- > 0;) sift_down(queue, i);
    queue->is_ranked = true;
}

void fk_send_queue_drop(fk_send_queue *queue) {
    queue->count--;
    if (!queue->is_ranked) return;
    *fk_words64_at(&queue->entries, 0) = *fk_words64_at(&queue->entries, queue->count);
    sift_down(queue, 0);
}

void fk_send_queue_postpone(fk_send_queue *queue) {
    *fk_words64_at(&queue->entries, 0) &= UINT32_MAX;
    sift_down(queue, 0);
}
