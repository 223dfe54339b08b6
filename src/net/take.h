// The scripts of one tick. Peers that see an entity alike and have the same baseline share one.
#ifndef FK_NET_TAKE_H
#define FK_NET_TAKE_H

#include "net/capture.h"
#include "net/encoder.h"
#include "net/update.h"

typedef struct fk_take {
    fk_baseline baseline;
    uint32_t slot;
    uint32_t next; ///< The slot's next take's index plus 1, or 0.
    uint32_t first_token, token_count;
    uint32_t owners[3]; ///< Of the three states, so that finding a take need not fetch them.
    uint8_t ownerships; ///< A bit for each of those that is the player it was made for.
    bool differs;
    bool is_parentless; ///< Which of the slot's two states it says.
} fk_take;

#define FK_NAME fk_take_list
#define FK_VALUE fk_take
#include <firkin/array.h>

typedef struct fk_takes {
    fk_take_list list;
    fk_script shared;
    fk_script own; ///< For an update that is not shared.
} fk_takes;

/// A zeroed one is safe to free.
fk_status fk_takes_init(fk_takes *takes, fk_recycler *memory);
void fk_takes_free(fk_takes *takes);

/// Before the states change, since a take does not hold its baseline.
void fk_takes_clear(fk_takes *takes, const fk_capture *capture);

/// What fk_say_update() gave. It lasts until another take is made.
typedef struct fk_saying {
    fk_passage passage;
    bool differs;
} fk_saying;

static inline fk_saying fk_saying_of(const fk_takes *takes, const fk_take *take) {
    return (fk_saying){{takes->shared.tokens + take->first_token, take->token_count},
                       take->differs};
}

static inline uint8_t fk_ownerships_in(const fk_take *take, uint32_t player) {
    if (player == FK_NO_OWNER) return 0;
    return (uint8_t)((take->owners[0] == player) | (take->owners[1] == player) << 1 |
                     (take->owners[2] == player) << 2);
}

/// Looks for a take of a captured state.
static inline bool fk_takes_find(const fk_takes *takes, const fk_captured *known,
                                 const fk_state *state, fk_baseline baseline, uint32_t player,
                                 fk_saying *saying) {
    for (uint32_t next = known->first_take; next;) {
        const fk_take *take = fk_take_list_at(&takes->list, next - 1);
        if (take->baseline.state == baseline.state && take->baseline.prior == baseline.prior &&
            take->is_parentless == (state != known->state) &&
            take->ownerships == fk_ownerships_in(take, player)) {
            *saying = fk_saying_of(takes, take);
            return true;
        }
        next = take->next;
    }
    return false;
}

/// As fk_say_update(), for a captured state or NULL.
fk_status fk_takes_make(fk_takes *takes, fk_speaker *speaker, fk_captured *known, uint32_t slot,
                        const fk_state *state, fk_baseline baseline, fk_saying *saying);

#endif
