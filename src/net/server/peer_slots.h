// What one peer has, and should have, of each slot that concerns it: 8 bytes for each, in sorted
// buckets.
#ifndef FK_NET_SERVER_PEER_SLOTS_H
#define FK_NET_SERVER_PEER_SLOTS_H

#include "net/server/capture.h"

#define FK_SEQUENCE_BITS 9
#define FK_LONGEST_PRIOR_AGE 255
/// A baseline's tick has 16 bits, so one that gets this old is given up.
#define FK_OLDEST_BASELINE 0x4000

/// Past the views of an entity, in place of one that the client has acknowledged.
enum { FK_ACKED_NOTHING = FK_VIEW_DESTROYED, FK_ACKED_UNKNOWN };

typedef enum fk_slot_stage {
    FK_SLOT_SETTLED, ///< The client has what it should.
    FK_SLOT_SENT,    ///< That is on its way.
    FK_SLOT_LOST,    ///< It was, and must be sent again.
    FK_SLOT_CHANGED  ///< It has not been sent yet.
} fk_slot_stage;

/// What changes together shares a byte or two, so that it takes few instructions.
typedef struct fk_peer_slot {
    uint16_t offset : FK_BUCKET_BITS; ///< Of the slot, in its bucket.
    uint16_t is_shown : 1;            ///< These four are visibility.c's, and so is `list_parity`.
    uint16_t has_content : 1;
    uint16_t is_in_range : 1;
    uint16_t is_listed : 1;
    /// The low bits of the last tick whose state the client is known to have, as `acked_view`. That
    /// is the baseline. While the slot is settled, the same holds for all later ticks.
    uint16_t acked_tick;
    uint8_t view : 3; ///< What it should have.
    uint8_t acked_view : 3;
    uint8_t stage : 2;
    uint8_t prior_age; ///< How many ticks before `acked_tick` it had the state before, or 0.
    uint16_t sent_in : FK_SEQUENCE_BITS; ///< The packet that made it FK_SLOT_SENT.
    uint16_t was_sent : 1;               ///< Or named in a message, since it was last settled.
    uint16_t was_lost : 1;               ///< Since it was last sent.
    uint16_t has_last_change : 1;        ///< So a repeat that arrives brings nothing new.
    uint16_t is_replaced : 1;            ///< The baseline may be of an earlier entity.
    uint16_t is_drafted : 1;             ///< It is in the packet that is being written.
    uint16_t is_large : 1;               ///< See transfer.h.
    uint16_t list_parity : 1;
} fk_peer_slot;

FK_STATIC_ASSERT(sizeof(fk_peer_slot) == 8, "a peer takes little memory for an entity");
FK_STATIC_ASSERT(FK_REMEMBERED_PACKETS < 1 << FK_SEQUENCE_BITS,
                 "sent_in names one packet in flight");

/// The view, and the acknowledged one above it.
FK_INLINE unsigned fk_views_of(const fk_peer_slot *own) {
    return own->view | (unsigned)own->acked_view << 3;
}

/// Whether the client has some view of the slot and should have one.
FK_INLINE bool fk_is_change(const fk_peer_slot *own) {
    const uint64_t views = (1U << FK_VIEW_DESTROYED) - 1;
    return fk_low_bits(views * 0x0101010101010101U, 8 * FK_ACKED_NOTHING) >> fk_views_of(own) & 1;
}

/// With a new state, the last baseline becomes the prior. One that is too old is given up.
FK_INLINE void fk_advance_baseline(fk_peer_slot *own, unsigned ticks, bool is_new) {
    const unsigned before = own->prior_age & (is_new - 1U), age = before + ticks;
    const unsigned has_prior = (is_new | (before != 0)) & (age <= FK_LONGEST_PRIOR_AGE);
    own->prior_age = (uint8_t)(age & (0 - has_prior));
    own->acked_tick = (uint16_t)(own->acked_tick + ticks);
}

#define FK_BUCKET_SIZE (1U << FK_BUCKET_BITS)

/// A bucket with more slots has an index.
#define FK_MOST_SEARCHED 63

/// A slot's place is the number of offsets before its own.
typedef struct fk_bucket_index {
    struct {
        uint16_t offsets; ///< A bit for each of 16.
        uint16_t before; ///< How many the earlier groups have. It is not kept past the last offset.
    } groups[FK_BUCKET_SIZE / 16];
} fk_bucket_index;

typedef struct fk_bucket {
    fk_peer_slot *slots;
    fk_bucket_index *index;
    uint16_t count, room;
    uint16_t released; ///< At most so many are of no more use.
} fk_bucket;

#define FK_NAME fk_buckets
#define FK_VALUE fk_bucket
#include <firkin/array.h>

typedef struct fk_peer_slots {
    fk_buckets buckets;
    uint32_t count;
    bool is_untidy;
} fk_peer_slots;

// A pointer to a peer slot lasts until one is added or the peer's are tidied.

extern const uint8_t fk_bits_in_byte[256];

/// Of at most 16 bits. Not every processor has an instruction for it.
FK_INLINE size_t fk_count_few_bits(uint32_t bits) {
    return (size_t)fk_bits_in_byte[bits & UINT8_MAX] + fk_bits_in_byte[bits >> 8];
}

/// The place of the first with that offset or more. With an index, there must be one.
FK_INLINE size_t fk_bucket_place(const fk_bucket *bucket, unsigned offset) {
    if (bucket->index)
        return bucket->index->groups[offset / 16].before +
               fk_count_few_bits(bucket->index->groups[offset / 16].offsets &
                                 ((1U << offset % 16) - 1));
    if (!bucket->count) return 0;
    size_t low = 0;
    for (size_t count = bucket->count; count > 1; count -= count / 2)
        low += bucket->slots[low + count / 2 - 1].offset < offset ? count / 2 : 0;
    return low + (bucket->slots[low].offset < offset);
}

FK_INLINE fk_peer_slot *fk_bucket_find(const fk_bucket *bucket, unsigned offset) {
    if (bucket->index) {
        // The bits of the later offsets are shifted out.
        const uint32_t offsets = (uint32_t)bucket->index->groups[offset / 16].offsets
                                 << (~offset & 15);
        const size_t before = bucket->index->groups[offset / 16].before;
        return FK_LIKELY(offsets & 0x8000)
                   ? bucket->slots + before + fk_count_few_bits(offsets & 0x7FFF)
                   : NULL;
    }
    const size_t place = fk_bucket_place(bucket, offset);
    return place < bucket->count && bucket->slots[place].offset == offset ? &bucket->slots[place]
                                                                          : NULL;
}

/// NULL if there is none.
FK_INLINE fk_peer_slot *fk_peer_slot_of(const fk_peer_slots *all, uint32_t slot) {
    const uint32_t index = slot >> FK_BUCKET_BITS;
    return index < fk_buckets_count(&all->buckets)
               ? fk_bucket_find(fk_buckets_at(&all->buckets, index), slot % FK_BUCKET_SIZE)
               : NULL;
}

/// The same for several, of which only the low FK_SLOT_BITS count. It starts to fetch them.
void fk_peer_slots_find(const fk_peer_slots *all, const uint32_t *slots, size_t count,
                        fk_peer_slot **found);

/// Adds one that is not there, as hidden and settled. NULL if there is no memory.
fk_peer_slot *fk_peer_slots_add(fk_peer_slots *all, fk_recycler *memory, uint32_t slot);

static inline bool fk_peer_slot_is_idle(const fk_peer_slot *own) {
    return own->stage == FK_SLOT_SETTLED && !own->is_shown && !own->has_content &&
           !own->is_listed && !own->is_large;
}

/// Has the next tidying drop it, if it is idle.
static inline void fk_peer_slot_release(fk_peer_slots *all, const fk_peer_slot *own,
                                        uint32_t slot) {
    if (!fk_peer_slot_is_idle(own)) return;
    fk_bucket *bucket = fk_buckets_at(&all->buckets, slot >> FK_BUCKET_BITS);
    if (bucket->released < bucket->count) bucket->released++;
    all->is_untidy |= bucket->released > bucket->count / 8;
}

/// Drops the idle ones and the spare room of the buckets that have much of either.
void fk_peer_slots_tidy(fk_peer_slots *all, fk_recycler *memory);

/// A zeroed one is safe to free.
void fk_peer_slots_free(fk_peer_slots *all, fk_recycler *memory);

/// Goes through them in the order of their slots. It starts zeroed.
typedef struct fk_peer_slot_scan {
    fk_peer_slot *own;
    uint32_t slot;
    uint32_t bucket, place;
} fk_peer_slot_scan;

static inline bool fk_peer_slots_next(const fk_peer_slots *all, fk_peer_slot_scan *scan) {
    for (; scan->bucket < fk_buckets_count(&all->buckets); scan->bucket++, scan->place = 0) {
        const fk_bucket *bucket = fk_buckets_at(&all->buckets, scan->bucket);
        if (scan->place >= bucket->count) continue;
        scan->own = &bucket->slots[scan->place++];
        scan->slot = scan->bucket << FK_BUCKET_BITS | scan->own->offset;
        return true;
    }
    return false;
}

#endif
