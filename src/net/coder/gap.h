// Which slot an update is about. What changed in one packet mostly changes in the next, so a slot
// is written as the next of those that the model remembers, or else by its distance from the last.
#ifndef FK_NET_GAP_H
#define FK_NET_GAP_H

#include "net/coder/decoder.h"
#include "net/coder/symbols.h"

#include <firkin/handle.h>

/// In place of a slot: the packet has no more updates.
#define FK_NO_MORE_SLOTS UINT32_MAX

/// A way through the slots of one packet.
typedef struct fk_route {
    const fk_memo *known;
    fk_memo *made;   ///< What a model update would keep of this packet.
    uint32_t next;   ///< One past the last slot.
    uint32_t passed; ///< How many known slots lie below that.
} fk_route;

static inline fk_route fk_route_begin(const fk_memo *known, fk_memo *made) {
    made->slot_count = 0;
    return (fk_route){known, made, 0, 0};
}

/// It does not move on, since the update may not fit.
void fk_write_slot(fk_symbols *symbols, const fk_route *route, uint32_t slot);

/// FK_NO_MORE_SLOTS after a failure too.
uint32_t fk_read_slot(fk_decoder *in, const fk_route *route);

static inline void fk_route_visit(fk_route *route, uint32_t slot) {
    fk_memo *made = route->made;
    if (made->slot_count < FK_MEMO_SLOTS &&
        (!made->slot_count || slot > made->slots[made->slot_count - 1]))
        made->slots[made->slot_count++] = slot;
    if (slot < route->next) route->passed = 0;
    while (route->passed < route->known->slot_count && route->known->slots[route->passed] <= slot)
        route->passed++;
    route->next = slot + 1;
}

#endif
