// The order of a priority queue's heap, whose layout is in <firkin/detail/queue_core.h>.
#ifndef FK_CONTAINERS_HEAP_H
#define FK_CONTAINERS_HEAP_H

#include <firkin/detail/queue_core.h>

#define FK_HEAP_ARITY 4

FK_INLINE size_t fk_heap_parent(size_t child) {
    return (child - 1) / FK_HEAP_ARITY;
}

/// With no branch, since which of two children goes first is a coin toss.
FK_INLINE bool fk_node_precedes(fk_heap_node a, fk_heap_node b) {
#if defined(FK_BITS_GNU) && defined(__SIZEOF_INT128__)
    return ((__uint128_t)a.rank << 64 | a.arrival) < ((__uint128_t)b.rank << 64 | b.arrival);
#else
    return (a.rank < b.rank) | ((a.rank == b.rank) & (a.arrival < b.arrival));
#endif
}

#endif
