// A copy of one of a world's storages as it was at the last tick, which shows who has changed.
#ifndef FK_NET_SHADOW_H
#define FK_NET_SHADOW_H

#include "net/recycler.h"
#include "net/slot_set.h"

typedef struct fk_shadow {
    unsigned char *slots, *cells;
    uint32_t count, capacity;
} fk_shadow;

/// Makes room for the storage as it is now. False if there is no memory.
bool fk_shadow_prepare(fk_shadow *shadow, fk_recycler *memory, const fk_world *world,
                       uint32_t index);

/// Brings the copy up to date, and adds the slot of each row that differs to `suspects`.
void fk_shadow_update(fk_shadow *shadow, const fk_world *world, uint32_t index,
                      fk_slot_set *suspects);

#endif
