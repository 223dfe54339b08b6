#ifndef FK_WORLD_BATCH_SEARCH_H
#define FK_WORLD_BATCH_SEARCH_H

#include "world/storage.h"

/// That of the leading term is 0.
static inline uint32_t fk_nth_component(const fk_batch_search *search, size_t n) {
    return search->components[search->order[n]];
}

/// Finds the next batches among the rows that the search has left. There may be none.
void fk_find_batches(const fk_world *world, fk_batch_search *search);

#endif
