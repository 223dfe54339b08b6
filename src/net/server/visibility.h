// Which entities one peer gets. It is kept up to date at a cost that follows what changes.
//
// An entity is shown if its own setting says so, or else its parent's, or else the default. It is
// sent if it is shown and has content: a component for this peer, or a descendant that is sent.
#ifndef FK_NET_VISIBILITY_H
#define FK_NET_VISIBILITY_H

#include "net/server/capture.h"
#include "net/server/setting.h"

#define FK_NAME fk_setting_map
#define FK_KEY uint32_t
#define FK_VALUE fk_setting
#include <firkin/map.h>

typedef struct fk_visibility {
    const fk_capture *capture;
    fk_slot_set *pending; ///< Gets each slot of which the peer should now have something else.
    uint32_t player;
    float default_priority;
    fk_setting_map settings;
    fk_slot_set with_setting; ///< The keys of that.
    fk_slot_set ending;       ///< Those whose setting may end at the next tick.
    fk_slot_set shown, with_content;
} fk_visibility;

/// The first four members are set. It is safe to free even after a failure.
fk_status fk_visibility_init(fk_visibility *visibility, fk_allocator allocator);
void fk_visibility_free(fk_visibility *visibility);

/// Makes room for the slots below `end`.
fk_status fk_visibility_reach(fk_visibility *visibility, size_t end);

/// Works every slot out anew.
void fk_visibility_review(fk_visibility *visibility);

/// Follows each update of the capture.
void fk_visibility_update(fk_visibility *visibility);

/// `priority` may be FK_INHERITED, and only then need the entity not be alive.
fk_status fk_visibility_set(fk_visibility *visibility, fk_entity entity, float priority);

/// What is hidden in the latest tick stays so until the next.
void fk_visibility_forget_all(fk_visibility *visibility);

/// Above 0, even for a slot that is not shown.
float fk_visibility_priority(const fk_visibility *visibility, uint32_t slot);

/// Of the 64 slots from `64 * word` on.
static inline uint64_t fk_sent_in_word(const fk_visibility *visibility, uint32_t word) {
    return *fk_words64_at(&visibility->shown, word) &
           *fk_words64_at(&visibility->with_content, word);
}

static inline bool fk_is_sent(const fk_visibility *visibility, uint32_t slot) {
    return fk_sent_in_word(visibility, slot / 64) >> slot % 64 & 1;
}

/// Whether the state has a parent that the peer may not know of.
static inline bool fk_names_hidden_parent(const fk_visibility *visibility, const fk_state *state) {
    const uint32_t slot = (uint32_t)state->parent.bits;
    return state->parent.bits &&
           (!fk_is_sent(visibility, slot) ||
            fk_seen_at(visibility->capture, slot)->generation != state->parent.bits >> 32);
}

#endif
