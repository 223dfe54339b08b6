#ifndef FK_NET_SERVER_SORT_SLOTS_H
#define FK_NET_SERVER_SORT_SLOTS_H

#include "world/slot_set.h"

/// Sorts a list that is mostly a few rising runs. Without spare memory it is only slower.
void fk_sort_slots(uint32_t *slots, size_t count, fk_allocator allocator);

#endif
