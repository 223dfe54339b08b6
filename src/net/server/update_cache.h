// The symbol lists of one tick. Peers that see an entity alike and have the same baseline share
// one.
#ifndef FK_NET_UPDATE_CACHE_H
#define FK_NET_UPDATE_CACHE_H

#include "net/server/capture.h"
#include "net/coder/encoder.h"
#include "net/state/update.h"

typedef struct fk_cached_update {
    fk_baseline baseline;
    uint32_t slot;
    uint32_t next; ///< The slot's next cached update's index plus 1, or 0.
    uint32_t first_token, token_count;
    uint32_t
        owners[3]; ///< Of the three states, so that finding a cached update need not fetch them.
    uint8_t ownerships; ///< A bit for each of those that is the player it was made for.
    bool differs;
    bool is_parentless; ///< Which of the slot's two states it carries.
} fk_cached_update;

#define FK_NAME fk_cached_update_list
#define FK_VALUE fk_cached_update
#include <firkin/array.h>

typedef struct fk_update_cache {
    fk_cached_update_list list;
    fk_symbols shared;
    fk_symbols own; ///< For an update that is not shared.
} fk_update_cache;

/// A zeroed one is safe to free.
fk_status fk_update_cache_init(fk_update_cache *update_cache, fk_recycler *memory);
void fk_update_cache_free(fk_update_cache *update_cache);

/// Before the states change, since a cached update does not hold its baseline.
void fk_update_cache_clear(fk_update_cache *update_cache, const fk_capture *capture);

/// What fk_write_update() gave. It lasts until another cached update is made.
typedef struct fk_written_update {
    fk_symbol_span span;
    bool differs;
} fk_written_update;

static inline fk_written_update fk_written_update_of(const fk_update_cache *update_cache,
                                                     const fk_cached_update *cached) {
    return (fk_written_update){
        {update_cache->shared.tokens + cached->first_token, cached->token_count}, cached->differs};
}

static inline uint8_t fk_ownerships_in(const fk_cached_update *cached, uint32_t player) {
    if (player == FK_NO_OWNER) return 0;
    return (uint8_t)((cached->owners[0] == player) | (cached->owners[1] == player) << 1 |
                     (cached->owners[2] == player) << 2);
}

/// Looks for a cached update of a captured state.
static inline bool fk_update_cache_find(const fk_update_cache *update_cache,
                                        const fk_captured *known, const fk_state *state,
                                        fk_baseline baseline, uint32_t player,
                                        fk_written_update *written) {
    for (uint32_t next = known->first_cached; next;) {
        const fk_cached_update *cached = fk_cached_update_list_at(&update_cache->list, next - 1);
        if (cached->baseline.state == baseline.state && cached->baseline.prior == baseline.prior &&
            cached->is_parentless == (state != known->state) &&
            cached->ownerships == fk_ownerships_in(cached, player)) {
            *written = fk_written_update_of(update_cache, cached);
            return true;
        }
        next = cached->next;
    }
    return false;
}

/// As fk_write_update(), for a captured state or NULL.
fk_status fk_update_cache_make(fk_update_cache *update_cache, fk_update_writer *writer,
                               fk_captured *known, uint32_t slot, const fk_state *state,
                               fk_baseline baseline, fk_written_update *written);

#endif
