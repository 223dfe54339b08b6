// Updates as bits. Each is coded once, by the first peer that needs it, for all that have the same
// view, baseline and model. Threads may use the cache at once.
//
// It is emptied in each tick, or only in every few while many updates are repeats.
#ifndef FK_NET_SERVER_UPDATE_CACHE_H
#define FK_NET_SERVER_UPDATE_CACHE_H

#include "net/server/peer_slots.h"
#include "net/state/update.h"

#include <firkin/hash.h>

/// All that decides the bits of a slot's update, but for the model. From the lowest bit: the view
/// and the acknowledged view, in 3 bits each, and then what the functions below add. The top byte
/// is the cache's age when what the update shows last changed.
typedef uint64_t fk_update_key;

#define FK_KEY_AGE_SHIFT 56
#define FK_UNSHARED_KEY UINT64_MAX

/// So that most updates take two cache lines.
typedef struct fk_short_charge {
    uint16_t account, bits;
} fk_short_charge;

FK_STATIC_ASSERT(2 * FK_MAX_COMPONENTS + FK_MAX_SENT_FIELDS < UINT16_MAX, "every account fits");

/// They come in one or more runs of this many, so that adding them up takes no unpredictable
/// branch. A run is filled up with no bits for as many first accounts, since additions to one would
/// wait in line.
#define FK_CHARGES_IN_A_RUN 8

typedef struct fk_cached_update {
    const struct fk_cached_update *next; ///< In its chain of the table.
    fk_update_key key;
    const fk_model *model;
    uint32_t slot;
    uint16_t charge_count;
    uint16_t charge_shift; ///< The charges of an update of 8 KiB or more lack their lowest bits.
    uint64_t bit_count;
    fk_short_charge charges[]; ///< The bits follow.
} fk_cached_update;

/// As fk_put_run() takes them.
FK_INLINE const unsigned char *fk_cached_bits(const fk_cached_update *cached) {
    return (const unsigned char *)(cached->charges + cached->charge_count);
}

/// Returns a chain's first update or NULL, and starts to fetch the two lines that are all of most.
FK_INLINE const fk_cached_update *fk_fetch_chain(fk_atomic_pointer *chain) {
    const void *first = fk_atomic_acquire(chain);
    // A prefetch of NULL would walk the page tables.
    const void *fetched = first ? first : (const void *)chain;
    FK_PREFETCH(fetched);
    fk_prefetch_past(fetched, first ? 64 : 0);
    return first;
}

/// It starts zeroed but for the capture.
typedef struct fk_update_cache {
    const fk_capture *capture;
    fk_allocator allocator; ///< For drafts.
    fk_atomic_pointer *table;
    uint8_t *change_ages;         ///< By slot, though slots may share one.
    size_t table_size, age_count; ///< Powers of two.
    uint8_t age;                  ///< In ticks since it was emptied.
    bool will_be_kept;            ///< For the next tick, if nothing else stands against that.
    fk_spin_lock lock;            ///< For the rest.
    struct fk_cache_chunk *chunks;
    unsigned char *spare;
    size_t spare_size, used;
    bool has_large; ///< An update that is not worth keeping for another tick.
} fk_update_cache;

FK_INLINE fk_update_key fk_change_key(const fk_update_cache *cache, const fk_peer_slot *own,
                                      uint32_t slot) {
    return fk_views_of(own) | (uint64_t)own->prior_age << 6 | (uint64_t)own->acked_tick << 14 |
           (uint64_t)cache->change_ages[slot & (cache->age_count - 1)] << FK_KEY_AGE_SHIFT;
}

/// `distance` is 0 for no lender, and `lender_gap` is the slot less the lender's. So the spawns of
/// neighbouring slots have the same key, and lie side by side in the table.
FK_INLINE fk_update_key fk_spawn_key(const fk_update_cache *cache, unsigned view, uint32_t distance,
                                     uint32_t lender_gap, unsigned lender_view) {
    return view | FK_ACKED_NOTHING << 3 | lender_view << 6 | distance << 9 |
           (uint64_t)lender_gap << 16 | (uint64_t)cache->age << FK_KEY_AGE_SHIFT;
}

/// For the message of one component, to a client that lacks it.
FK_INLINE fk_update_key fk_pieces_key(const fk_update_cache *cache, uint32_t component) {
    return FK_ACKED_UNKNOWN << 3 | component << 6 | (uint64_t)cache->age << FK_KEY_AGE_SHIFT;
}

/// A part of the cache's memory that one peer fills. It is zeroed when the cache is emptied.
typedef struct fk_cache_space {
    unsigned char *spare;
    size_t size;
} fk_cache_space;

/// Readies it for the tick that has just been captured, whose updates may be worth keeping for the
/// next. False if it has no table.
bool fk_update_cache_renew(fk_update_cache *cache, bool is_still_valid, bool is_worth_keeping);
void fk_update_cache_free(fk_update_cache *cache);

// Peers go through their slots in rising order, and so through the table.
FK_INLINE fk_atomic_pointer *fk_cache_chain(const fk_update_cache *cache, uint32_t slot,
                                            fk_update_key key) {
    return &cache->table[(slot + (size_t)(key * FK_ROOT_43 >> 40)) & (cache->table_size - 1)];
}

/// NULL if there is none from `cached` on.
FK_INLINE const fk_cached_update *fk_find_in_chain(const fk_cached_update *cached, uint32_t slot,
                                                   fk_update_key key, const fk_model *model) {
    while (cached && (cached->key != key) | (cached->slot != slot) | (cached->model != model))
        cached = cached->next;
    return cached;
}

FK_INLINE const fk_cached_update *fk_find_cached(const fk_update_cache *cache, uint32_t slot,
                                                 fk_update_key key, const fk_model *model) {
    return fk_find_in_chain(fk_atomic_acquire(fk_cache_chain(cache, slot, key)), slot, key, model);
}

/// The present state of a slot, in one of its views.
static inline fk_view fk_present_view(const fk_nodes *nodes, uint32_t slot, unsigned view) {
    return (fk_view){&fk_present_state(nodes, slot, view % FK_LAYERS)->state,
                     view >= FK_PARENTLESS};
}

/// The tick whose low bits those are.
static inline uint64_t fk_full_tick(uint64_t now, uint16_t short_tick) {
    return now - (uint16_t)(now - short_tick);
}

/// Where an update is coded before it is stored.
typedef struct fk_update_draft {
    fk_encoder out;
    fk_charge charges[FK_MOST_CHARGES];
    unsigned char bytes[2048];
} fk_update_draft;

fk_encoder *fk_update_draft_begin(fk_update_draft *draft, const fk_update_cache *cache,
                                  const fk_model *model);

/// Ends a draft, and keeps its bits at least until the next tick. Other peers find it, unless the
/// key is FK_UNSHARED_KEY. NULL if memory is lacking.
const fk_cached_update *fk_update_draft_end(fk_update_draft *draft, fk_update_cache *cache,
                                            fk_cache_space *space, uint32_t slot,
                                            fk_update_key key);

/// Lets peers find an update by another key too, if it is small. Returns it, or its copy.
const fk_cached_update *fk_cache_alias(fk_update_cache *cache, fk_cache_space *space,
                                       const fk_cached_update *cached, fk_update_key key);

// What keys stand for: update_coding.c

/// NULL if the peer has none, or it has been dropped.
const fk_timed_state *fk_baseline_of(const fk_capture *capture, uint32_t slot, unsigned acked_view,
                                     uint16_t acked_tick);

/// The update that a key of a change or a spawn stands for.
fk_update fk_update_of(const fk_capture *capture, uint32_t slot, fk_update_key key);

/// Codes the update of a key. NULL if memory is lacking.
const fk_cached_update *fk_code_update(fk_update_cache *cache, fk_cache_space *space, uint32_t slot,
                                       fk_update_key key, const fk_model *model);

typedef struct fk_change_request {
    fk_update_key key; ///< From fk_change_key().
    uint32_t slot;
    uint32_t place; ///< Of its update among the results.
} fk_change_request;

#define FK_MOST_REQUESTS 64

/// The same for several, in less time.
void fk_code_changes(fk_update_cache *cache, fk_cache_space *space, const fk_model *model,
                     const fk_change_request *requests, size_t count,
                     const fk_cached_update **updates);

#endif
