#include "containers/heap.h"

FK_INLINE void put_node(const fk_queue_heap *heap, size_t at, uint32_t slot, fk_heap_node node) {
    heap->nodes[at] = node;
    heap->slot_of[at] = slot;
    heap->node_of[slot] = (uint32_t)at;
}

FK_INLINE void move_node(const fk_queue_heap *heap, size_t to, size_t from) {
    put_node(heap, to, heap->slot_of[from], heap->nodes[from]);
}

FK_INLINE bool goes_up(const fk_queue_heap *heap, size_t hole, fk_heap_node node) {
    return hole > 0 && fk_node_precedes(node, heap->nodes[fk_heap_parent(hole)]);
}

// Moves the hole to where the node belongs, and returns that.
FK_INLINE size_t sift_up(const fk_queue_heap *heap, size_t hole, fk_heap_node node) {
    for (; goes_up(heap, hole, node); hole = fk_heap_parent(hole))
        move_node(heap, hole, fk_heap_parent(hole));
    return hole;
}

// A node with its place, so that choosing among several reads each only once.
typedef struct contender {
    fk_heap_node node;
    size_t at;
} contender;

FK_INLINE contender earlier_of(contender a, contender b) {
#if defined(FK_BITS_GNU) && defined(__x86_64__)
    // Left to choose three words by one comparison, compilers branch.
    uint64_t spare = b.node.rank;
    __asm__(
        "cmp %[arrival], %[other_arrival]\n\t"
        "sbb %[rank], %[spare]\n\t"
        "cmovb %[other_arrival], %[arrival]\n\t"
        "cmovb %[other_rank], %[rank]\n\t"
        "cmovb %[other_at], %[at]"
        : [arrival] "+&r"(a.node.arrival), [rank] "+&r"(a.node.rank), [at] "+&r"(a.at),
          [spare] "+&r"(spare)
        : [other_arrival] "r"(b.node.arrival), [other_rank] "r"(b.node.rank), [other_at] "r"(b.at)
        : "cc");
    return a;
#else
    const uint64_t mask = 0 - (uint64_t)fk_node_precedes(b.node, a.node);
    return (contender){{a.node.arrival ^ ((a.node.arrival ^ b.node.arrival) & mask),
                        a.node.rank ^ ((a.node.rank ^ b.node.rank) & mask)},
                       a.at ^ ((a.at ^ b.at) & (size_t)mask)};
#endif
}

FK_INLINE contender pair_at(const fk_heap_node *nodes, size_t a, size_t b) {
    return earlier_of((contender){nodes[a], a}, (contender){nodes[b], b});
}

// The child that goes first. There is one, and the last stands in for those that are missing.
FK_INLINE contender first_child(const fk_heap_node *nodes, size_t parent, size_t last) {
    const size_t at = parent * FK_HEAP_ARITY + 1;
    if (FK_LIKELY(at + 3 <= last))
        return earlier_of(pair_at(nodes, at, at + 1), pair_at(nodes, at + 2, at + 3));
    return earlier_of(pair_at(nodes, at, fk_min_size(at + 1, last)),
                      (contender){nodes[last], last});
}

FK_INLINE size_t sift_down(const fk_queue_heap *heap, size_t hole, fk_heap_node node) {
    const size_t size = heap->state->size, parents = (size + FK_HEAP_ARITY - 2) / FK_HEAP_ARITY;
    while (hole < parents) {
        contender child = first_child(heap->nodes, hole, size - 1);
        if (!fk_node_precedes(child.node, node)) break;
        put_node(heap, hole, heap->slot_of[child.at], child.node);
        hole = child.at;
    }
    return hole;
}

FK_INLINE void settle(const fk_queue_heap *heap, size_t hole, uint32_t slot, fk_heap_node node) {
    hole = goes_up(heap, hole, node) ? sift_up(heap, hole, node) : sift_down(heap, hole, node);
    put_node(heap, hole, slot, node);
}

// Each works on a copy of the pointers, which stores to the heap cannot be taken to change.

void fk_heap_add(const fk_queue_heap *heap, uint32_t slot, fk_heap_node node) {
    fk_queue_heap own = *heap;
    put_node(&own, sift_up(&own, own.state->size++, node), slot, node);
}

void fk_heap_change(const fk_queue_heap *heap, uint32_t slot, fk_heap_node node) {
    fk_queue_heap own = *heap;
    settle(&own, own.node_of[slot], slot, node);
}

void fk_heap_remove(const fk_queue_heap *heap, uint32_t slot) {
    fk_queue_heap own = *heap;
    const size_t last = --own.state->size, hole = own.node_of[slot];
    if (hole != last) settle(&own, hole, own.slot_of[last], own.nodes[last]);
}
