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
    uint32_t player;    ///< For whom it was made.
    bool differs;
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

/// As fk_say_update(), for the captured state or NULL. The passage lasts until the next call.
fk_status fk_takes_find(fk_takes *takes, fk_speaker *speaker, fk_captured *known, uint32_t slot,
                        const fk_state *state, fk_baseline baseline, fk_passage *passage,
                        bool *differs);

#endif
