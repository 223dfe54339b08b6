// Which entities one peer gets. It is kept up to date at a cost that follows what changes.
//
// The first of these that applies says whether an entity is shown: the peer's own setting for it,
// the peer's list, a room that the peer is not in, its parent, the grid, its room, and the default.
// It is sent if it is shown and has content: a component for this peer, or a descendant that is
// sent.
#ifndef FK_NET_SERVER_VISIBILITY_H
#define FK_NET_SERVER_VISIBILITY_H

#include "net/server/peer_slots.h"

#define FK_NAME fk_setting_map
#define FK_KEY uint32_t
#define FK_VALUE fk_setting
#include <firkin/map.h>

#define FK_NAME fk_room_set
#define FK_KEY uint32_t
#include <firkin/set.h>

/// One entity, which no other that comes to have its id is taken for.
typedef struct fk_born_slot {
    uint64_t birth;
    uint32_t slot;
} fk_born_slot;

#define FK_NAME fk_born_slots
#define FK_VALUE fk_born_slot
#include <firkin/array.h>

typedef struct fk_peer_viewpoint {
    fk_born_slot followed; ///< Its slot is 0 for none.
    fk_sphere sphere;
} fk_peer_viewpoint;

typedef struct fk_visibility {
    float default_priority;
    uint32_t team;
    fk_setting_map settings;
    fk_room_set rooms;
    fk_sphere sphere, old_sphere; ///< Of the latest tick, and of the one before.
    fk_peer_viewpoint viewpoint;  ///< For the next.
    fk_words32 to_review;         ///< In the next tick.
    fk_born_slots listed_early;   ///< Entities on the peer's list that have had no tick yet.
    uint32_t listed_count;
    bool list_parity;     ///< The peer slots of the latest list have the same.
    bool must_review_all; ///< Until that is done, nothing is written.
    bool has_had_hidden;  ///< The game has hidden something from it by a priority.
} fk_visibility;

typedef struct fk_remote fk_remote;

/// It starts zeroed, and is safe to free even after a failure.
fk_status fk_visibility_init(fk_visibility *visibility, fk_allocator allocator,
                             bool hides_by_default);
void fk_visibility_free(fk_visibility *visibility);

/// The little of a tick that cannot wait, since later calls must not change it.
void fk_visibility_begin_tick(const fk_capture *capture, fk_remote *remote);

/// Takes in the latest tick, once the peer's own slots that it restructured are `to_review`.
void fk_visibility_update(const fk_capture *capture, fk_remote *remote);

/// Works the slot out anew, and its relatives as far as that changes anything.
void fk_visibility_review(const fk_capture *capture, fk_remote *remote, uint32_t slot);

/// The same for all slots, if that is due.
void fk_visibility_review_all(const fk_capture *capture, fk_remote *remote);

static inline void fk_review_later(fk_visibility *visibility, uint32_t slot) {
    visibility->must_review_all |= fk_words32_push(&visibility->to_review, slot) != FK_OK;
}

/// Puts a slot of the latest tick on the peer's list. False if there is no memory.
bool fk_visibility_list(const fk_capture *capture, fk_remote *remote, uint32_t slot);

/// FK_INHERITED if the peer has no setting for the slot's entity.
float fk_own_priority(const fk_capture *capture, const fk_visibility *visibility, uint32_t slot);

/// Of a slot that is shown.
float fk_priority_of(const fk_capture *capture, const fk_remote *remote, uint32_t slot);

static inline bool fk_is_sent(const fk_peer_slot *own) {
    return own && own->is_shown && own->has_content;
}

#endif
