// The slots that are due for one peer, and the order in which they go.
//
// While the budget holds them all, they go in the order of slots, which is the cheapest to write.
// Otherwise they are ranked by urgency, which is the priority times the ticks waited. Among those
// of one priority that order never changes, so a tick's cost does not grow with the backlog.
#ifndef FK_NET_SERVER_SEND_QUEUE_H
#define FK_NET_SERVER_SEND_QUEUE_H

#include "net/coder/slot_list.h"
#include "net/server/peer_slots.h"
#include "world/slot_set.h"

/// Above a slot in the list. New entities go last, since a shot is much like what has just made it.
#define FK_GOES_LAST (1U << FK_SLOT_BITS)

FK_INLINE uint32_t fk_list_entry(const fk_peer_slot *own, uint32_t slot) {
    const bool is_new =
        own->view < FK_VIEW_DESTROYED && (own->acked_view >= FK_ACKED_NOTHING || own->is_replaced);
    return slot | (is_new ? FK_GOES_LAST : 0);
}

/// Whether it is more urgent than its priority says.
FK_INLINE bool fk_is_uneven(const fk_peer_slot *own) {
    return own->view >= FK_VIEW_DESTROYED || own->was_lost || own->is_replaced;
}

/// The ranked slots of about one priority.
typedef struct fk_priority_class {
    fk_words64 heap; ///< Each slot, below the tick from which it has waited. The least is on top.
    float priority;  ///< 0 for removals, which go first. Below 0 for entities that replace others.
} fk_priority_class;

#define FK_NAME fk_priority_classes
#define FK_VALUE fk_priority_class
#include <firkin/array.h>

/// Either may name a slot twice, or one that is no longer due.
typedef struct fk_send_queue {
    fk_words32 list;
    size_t taken; ///< How many of the list have been sent in this tick.
    fk_priority_classes classes;
    size_t ranked_count;
    uint64_t first_tick; ///< The heaps count their ticks from this one.
    size_t credit;       ///< The work since the classes were last checked, which pays for that.
    bool is_incomplete;  ///< Memory was lacking, so a slot that is due may be in neither.
    bool has_leftovers;  ///< The last packet did not reach the end of the list.
    bool must_rank;      ///< The same slots may be missing out in each tick.
    bool is_uneven;      ///< The list may have a slot that is more urgent than its priority says.
    bool replacement_went_last;
} fk_send_queue;

#endif
