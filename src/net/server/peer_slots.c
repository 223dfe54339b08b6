#include "net/server/peer_slots.h"

#include "net/coder/slot_list.h"

#define COUNTS_2(n) (n), (n) + 1, (n) + 1, (n) + 2
#define COUNTS_4(n) COUNTS_2(n), COUNTS_2((n) + 1), COUNTS_2((n) + 1), COUNTS_2((n) + 2)
#define COUNTS_6(n) COUNTS_4(n), COUNTS_4((n) + 1), COUNTS_4((n) + 1), COUNTS_4((n) + 2)

const uint8_t fk_bits_in_byte[] = {COUNTS_6(0), COUNTS_6(1), COUNTS_6(1), COUNTS_6(2)};

// Goes on from `i` while the slots are of the same bucket, which is a copy so that it stays in
// registers. Returns where it has stopped.
FK_INLINE size_t find_in_bucket(fk_bucket bucket, const uint32_t *slots, size_t i, size_t count,
                                fk_peer_slot **found) {
    const uint32_t first = slots[i] & FK_SLOT_MASK & ~(FK_BUCKET_SIZE - 1);
    for (uint32_t offset;
         i < count && (offset = (slots[i] & FK_SLOT_MASK) - first) < FK_BUCKET_SIZE; i++) {
        found[i] = fk_bucket_find(&bucket, offset);
        if (found[i]) FK_PREFETCH(found[i]);
    }
    return i;
}

void fk_peer_slots_find(const fk_peer_slots *all, const uint32_t *slots, size_t count,
                        fk_peer_slot **found) {
    for (size_t i = 0; i < count;) {
        const uint32_t index = (slots[i] & FK_SLOT_MASK) >> FK_BUCKET_BITS;
        if (index >= fk_buckets_count(&all->buckets)) {
            found[i++] = NULL;
            continue;
        }
        const fk_bucket *bucket = fk_buckets_at(&all->buckets, index);
        i = bucket->index ? find_in_bucket(*bucket, slots, i, count, found)
                          : find_in_bucket((fk_bucket){bucket->slots, .count = bucket->count},
                                           slots, i, count, found);
    }
}

// It goes after all `count` that the index has, the last of which is `last`.
FK_INLINE void append_to_index(fk_bucket_index *index, size_t count, unsigned last,
                               unsigned offset) {
    for (size_t i = last / 16; i < offset / 16; i++) index->groups[i + 1].before = (uint16_t)count;
    index->groups[offset / 16].offsets |= (uint16_t)(1U << offset % 16);
}

static void insert_in_index(fk_bucket_index *index, unsigned last, unsigned offset) {
    for (size_t i = offset / 16; i < last / 16; i++) index->groups[i + 1].before++;
    index->groups[offset / 16].offsets |= (uint16_t)(1U << offset % 16);
}

static void fill_index(const fk_bucket *bucket) {
    memset(bucket->index, 0, sizeof *bucket->index);
    for (size_t i = 0; i < bucket->count; i++)
        append_to_index(bucket->index, i, i ? bucket->slots[i - 1].offset : 0U,
                        bucket->slots[i].offset);
}

static void drop_index(fk_bucket *bucket, fk_recycler *memory) {
    fk_recycle(memory, bucket->index);
    bucket->index = NULL;
}

static bool resize(fk_bucket *bucket, fk_recycler *memory, size_t room) {
    fk_peer_slot *moved = fk_recycler_regrow(memory, bucket->slots, bucket->count * sizeof *moved,
                                             room * sizeof *moved);
    if (!moved) return false;
    bucket->slots = moved;
    bucket->room = (uint16_t)room;
    return true;
}

static size_t ample_room(const fk_bucket *bucket) {
    return fk_min_size(bucket->count + bucket->count / 8U + 4, FK_BUCKET_SIZE);
}

fk_peer_slot *fk_peer_slots_add(fk_peer_slots *all, fk_recycler *memory, uint32_t slot) {
    const uint32_t index = slot >> FK_BUCKET_BITS, offset = slot % FK_BUCKET_SIZE;
    if (index >= fk_buckets_count(&all->buckets) &&
        fk_buckets_resize(&all->buckets, index + 1) != FK_OK)
        return NULL;
    fk_bucket *bucket = fk_buckets_at(&all->buckets, index);
    if (bucket->count == bucket->room) {
        if (!resize(bucket, memory, fk_min_size(4U * bucket->room + 4, FK_BUCKET_SIZE)))
            return NULL;
        all->is_untidy = true;
    }
    if (bucket->count == FK_MOST_SEARCHED && !bucket->index) {
        bucket->index = fk_recycler_take(memory, sizeof *bucket->index);
        if (!bucket->index) return NULL;
        fill_index(bucket);
    }
    size_t place = bucket->count;
    const unsigned last = place ? bucket->slots[place - 1].offset : 0U;
    if (last > offset) {
        place = fk_bucket_place(bucket, offset);
        memmove(bucket->slots + place + 1, bucket->slots + place,
                (bucket->count - place) * sizeof *bucket->slots);
        if (bucket->index) insert_in_index(bucket->index, last, offset);
    } else if (bucket->index) {
        append_to_index(bucket->index, place, last, offset);
    }
    bucket->slots[place] = (fk_peer_slot){offset % FK_BUCKET_SIZE, .acked_view = FK_ACKED_NOTHING,
                                          .view = FK_VIEW_HIDDEN};
    bucket->count++;
    all->count++;
    return &bucket->slots[place];
}

static void drop_idle(fk_peer_slots *all, fk_bucket *bucket) {
    uint16_t kept = 0;
    for (size_t i = 0; i < bucket->count; i++)
        if (!fk_peer_slot_is_idle(&bucket->slots[i])) bucket->slots[kept++] = bucket->slots[i];
    all->count -= (uint32_t)(bucket->count - kept);
    bucket->count = kept;
    bucket->released = 0;
    if (bucket->index) fill_index(bucket);
}

void fk_peer_slots_tidy(fk_peer_slots *all, fk_recycler *memory) {
    if (!all->is_untidy) return;
    all->is_untidy = false;
    for (fk_buckets_iter it = fk_buckets_iterate(&all->buckets); fk_buckets_next(&it);) {
        fk_bucket *bucket = it.value;
        if (bucket->released > bucket->count / 8) drop_idle(all, bucket);
        if (bucket->count < FK_MOST_SEARCHED / 2) drop_index(bucket, memory);
        if (bucket->count == 0) {
            fk_recycle(memory, bucket->slots);
            *bucket = (fk_bucket){0};
        } else if (bucket->room > ample_room(bucket) + bucket->count / 4U + 4) {
            (void)resize(bucket, memory, ample_room(bucket));
        }
    }
}

void fk_peer_slots_free(fk_peer_slots *all, fk_recycler *memory) {
    for (fk_bucket bucket; all->buckets.base.block && fk_buckets_pop(&all->buckets, &bucket);) {
        fk_recycle(memory, bucket.slots);
        drop_index(&bucket, memory);
    }
    fk_buckets_free(&all->buckets);
}
