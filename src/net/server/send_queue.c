#include "net/server/server.h"
#include "net/server/sort_slots.h"

// Priorities that differ by less than a part in 16 share a class.
#define CLASS_MASK 0xFFF80000U
#define LEAST_CLASS 0x00080000U
// These cost as much as any new entity, so they take turns with the rest, which would else starve.
#define REPLACEMENTS (-1.0F)
// A ranked slot's wait can have begun this long before the first.
#define TICKS_BEFORE 0x10000
// Checking the class of so many slots is allowed for each that is sent, and for each tick.
enum { CREDIT_FOR_A_SLOT = 2, CREDIT_FOR_A_TICK = 64 };

static void sift_down(uint64_t *heap, size_t count, size_t place) {
    const uint64_t entry = heap[place];
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= entry) break;
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

// Then its update is what removes the client's earlier entity of that slot.
static bool is_replacement(const fk_capture *capture, const fk_peer_slot *own, uint32_t slot) {
    return own->is_replaced && own->acked_view != FK_ACKED_NOTHING &&
           (uint32_t)capture->tick - fk_node_of(&capture->nodes, slot)->spawn_tick <
               (uint16_t)(capture->tick - own->acked_tick);
}

static float class_of(const fk_server *server, const fk_remote *remote, const fk_peer_slot *own,
                      uint32_t slot) {
    if (own->view >= FK_VIEW_DESTROYED) return 0;
    if (is_replacement(&server->capture, own, slot)) return REPLACEMENTS;
    float priority = fk_priority_of(&server->capture, remote, slot);
    fk_store(&priority, fk_max_size(fk_load(&priority, sizeof priority) & CLASS_MASK, LEAST_CLASS),
             sizeof priority);
    return priority;
}

// NULL if there is no memory.
static fk_words64 *heap_for(fk_send_queue *queue, float priority) {
    for (fk_priority_classes_iter it = fk_priority_classes_iterate(&queue->classes);
         fk_priority_classes_next(&it);)
        if (it.value->priority == priority) return &it.value->heap;
    fk_priority_class made = {.priority = priority};
    // Often the first class is the only one, and need then not grow through every size.
    const size_t room = fk_priority_classes_is_empty(&queue->classes)
                            ? fk_words32_count(&queue->list) - queue->taken
                            : 0;
    if (fk_words64_init(&made.heap, queue->list.base.allocator, room) != FK_OK) return NULL;
    if (fk_priority_classes_push(&queue->classes, made) == FK_OK)
        return &fk_priority_classes_last(&queue->classes)->heap;
    fk_words64_free(&made.heap);
    return NULL;
}

static void push(fk_send_queue *queue, float priority, uint64_t entry) {
    fk_words64 *own = heap_for(queue, priority);
    if (!own || fk_words64_push(own, entry) != FK_OK) {
        queue->is_incomplete = true;
        return;
    }
    uint64_t *heap = fk_words64_data(own);
    size_t place = fk_words64_count(own) - 1;
    for (; place > 0 && heap[(place - 1) / 2] > entry; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = entry;
    queue->ranked_count++;
}

void fk_send_queue_pop(fk_send_queue *queue, fk_priority_class *from) {
    uint64_t *heap = fk_words64_data(&from->heap);
    const size_t count = fk_words64_count(&from->heap) - 1;
    heap[0] = heap[count];
    sift_down(heap, count, 0);
    (void)fk_words64_resize(&from->heap, count);
    queue->ranked_count--;
    queue->replacement_went_last = from->priority == REPLACEMENTS;
    queue->credit += CREDIT_FOR_A_SLOT;
}

fk_priority_class *fk_most_urgent_class(const fk_send_queue *queue, uint64_t tick) {
    fk_priority_class *best = NULL, *replacements = NULL;
    double most = 0;
    for (size_t i = 0; i < fk_priority_classes_count(&queue->classes); i++) {
        fk_priority_class *own = fk_priority_classes_at(&queue->classes, i);
        if (fk_words64_is_empty(&own->heap)) continue;
        if (own->priority == 0) return own;
        if (own->priority == REPLACEMENTS) {
            replacements = own;
            continue;
        }
        // The product is exact, so it rounds alike everywhere.
        const double urgency = (double)own->priority *
                               (double)(int64_t)(tick - queue->first_tick -
                                                 (*fk_words64_at(&own->heap, 0) >> FK_SLOT_BITS));
        if (best && urgency <= most) continue;
        best = own;
        most = urgency;
    }
    return replacements && !(best && queue->replacement_went_last) ? replacements : best;
}

void fk_send_queue_rank(const fk_server *server, fk_remote *remote) {
    fk_send_queue *queue = &remote->queue;
    const uint64_t now = remote->tick;
    if (queue->ranked_count == 0) queue->first_tick = now - TICKS_BEFORE;
    for (size_t i = queue->taken; i < fk_words32_count(&queue->list); i++) {
        const uint32_t slot = *fk_words32_at(&queue->list, i) & FK_SLOT_MASK;
        const fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
        if (!own || !fk_is_due(own)) continue;
        const uint64_t since = own->was_lost ? fk_full_tick(now - 1, own->acked_tick) : now - 1;
        push(queue, class_of(server, remote, own, slot),
             (since - queue->first_tick) << FK_SLOT_BITS | slot);
    }
    fk_words32_clear(&queue->list);
    queue->taken = 0;
}

// Takes each slot once, with its earliest tick or near that, to the class that it now has.
static void check_classes(const fk_server *server, fk_remote *remote) {
    fk_send_queue *queue = &remote->queue;
    fk_priority_classes old = queue->classes;
    if (fk_priority_classes_init(&queue->classes, old.base.allocator, 0) != FK_OK) {
        queue->classes = old;
        return;
    }
    queue->ranked_count = queue->credit = 0;
    for (int is_unmarking = 0; is_unmarking < 2; is_unmarking++)
        for (fk_priority_classes_iter from = fk_priority_classes_iterate(&old);
             fk_priority_classes_next(&from);)
            for (fk_words64_iter it = fk_words64_iterate(&from.value->heap);
                 fk_words64_next(&it);) {
                const uint32_t slot = *it.value & FK_SLOT_MASK;
                fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
                if (!own || !fk_is_due(own)) continue;
                if (!is_unmarking && !own->is_drafted)
                    push(queue, class_of(server, remote, own, slot), *it.value);
                own->is_drafted = !is_unmarking;
            }
    for (fk_priority_class own; fk_priority_classes_pop(&old, &own);) fk_words64_free(&own.heap);
    fk_priority_classes_free(&old);
}

void fk_send_queue_clear(fk_send_queue *queue) {
    for (fk_priority_class own; fk_priority_classes_pop(&queue->classes, &own);)
        fk_words64_free(&own.heap);
    fk_words32_clear(&queue->list);
    queue->taken = queue->ranked_count = queue->credit = 0;
    queue->is_incomplete = false;
}

void fk_send_queue_close(const fk_server *server, fk_remote *remote) {
    fk_send_queue *queue = &remote->queue;
    uint32_t *slots = fk_words32_data(&queue->list);
    const size_t left = fk_words32_count(&queue->list) - queue->taken;
    if (queue->has_leftovers) {
        fk_send_queue_rank(server, remote);
    } else if (queue->taken) {
        memmove(slots, slots + queue->taken, left * sizeof *slots);
        (void)fk_words32_resize(&queue->list, left);
    }
    queue->taken = 0;
    queue->has_leftovers = false;
    queue->is_uneven &= !fk_words32_is_empty(&queue->list);
    // Without packets, a slot that comes and goes would be listed ever more often.
    queue->is_incomplete |= left > 2 * (size_t)remote->slots.count;
    if (queue->is_incomplete) {
        fk_send_queue_clear(queue);
        for (fk_peer_slot_scan scan = {0}; fk_peer_slots_next(&remote->slots, &scan);)
            if (fk_is_due(scan.own)) fk_enqueue(remote, scan.own, scan.slot);
    }
}

void fk_send_queue_open(const fk_server *server, fk_remote *remote) {
    fk_send_queue *queue = &remote->queue;
    remote->turn.is_ranked = queue->ranked_count > 0 || queue->must_rank;
    queue->must_rank = false;
    if (!remote->turn.is_ranked) {
        for (fk_priority_class own; fk_priority_classes_pop(&queue->classes, &own);)
            fk_words64_free(&own.heap);
        fk_sort_slots(fk_words32_data(&queue->list), fk_words32_count(&queue->list),
                      queue->list.base.allocator);
    } else if ((queue->credit += CREDIT_FOR_A_TICK) >= queue->ranked_count ||
               queue->ranked_count > 2 * (size_t)remote->unsettled.total) {
        check_classes(server, remote);
    }
}
