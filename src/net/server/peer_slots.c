#include "net/server/peer_slots.h"

#define BUCKET_SIZE (1U << FK_BUCKET_BITS)
// Slots are mostly spread evenly, so a guess is seldom farther off.
#define NEAR ((size_t)8)

size_t fk_bucket_search(const fk_bucket *bucket, unsigned offset, size_t guess) {
    const fk_peer_slot *slots = bucket->slots;
    size_t low = guess > NEAR ? guess - NEAR : 0, high = fk_min_size(guess + NEAR, bucket->count);
    for (size_t step = 2 * NEAR; low > 0 && slots[low].offset > offset; step *= 2) {
        high = low;
        low -= fk_min_size(low, step);
    }
    for (size_t step = 2 * NEAR; high < bucket->count && slots[high - 1].offset < offset;
         step *= 2) {
        low = high;
        high = fk_min_size(high + step, bucket->count);
    }
    for (size_t count = high - low; count > 1; count -= count / 2)
        low += slots[low + count / 2 - 1].offset < offset ? count / 2 : 0;
    return low + (slots[low].offset < offset);
}

static void measure(fk_bucket *bucket) {
    const uint32_t span = bucket->count ? bucket->slots[bucket->count - 1].offset + 1U : 1;
    bucket->density = (uint16_t)(((uint32_t)bucket->count << 15) / span);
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
    return fk_min_size(bucket->count + bucket->count / 8U + 4, BUCKET_SIZE);
}

fk_peer_slot *fk_peer_slots_add(fk_peer_slots *all, fk_recycler *memory, uint32_t slot) {
    const uint32_t index = slot >> FK_BUCKET_BITS, offset = slot % BUCKET_SIZE;
    if (index >= fk_buckets_count(&all->buckets) &&
        fk_buckets_resize(&all->buckets, index + 1) != FK_OK)
        return NULL;
    fk_bucket *bucket = fk_buckets_at(&all->buckets, index);
    if (bucket->count == bucket->room) {
        if (!resize(bucket, memory, fk_min_size(4U * bucket->room + 4, BUCKET_SIZE))) return NULL;
        all->is_untidy = true;
    }
    size_t place = bucket->count;
    if (place > 0 && bucket->slots[place - 1].offset > offset) {
        place = fk_bucket_search(bucket, offset, (size_t)offset * bucket->density >> 15);
        memmove(bucket->slots + place + 1, bucket->slots + place,
                (bucket->count - place) * sizeof *bucket->slots);
    }
    bucket->slots[place] = (fk_peer_slot){offset % BUCKET_SIZE, .acked_view = FK_ACKED_NOTHING,
                                          .view = FK_VIEW_HIDDEN};
    bucket->count++;
    all->count++;
    measure(bucket);
    return &bucket->slots[place];
}

static void drop_idle(fk_peer_slots *all, fk_bucket *bucket) {
    uint16_t kept = 0;
    for (size_t i = 0; i < bucket->count; i++)
        if (!fk_peer_slot_is_idle(&bucket->slots[i])) bucket->slots[kept++] = bucket->slots[i];
    all->count -= (uint32_t)(bucket->count - kept);
    bucket->count = kept;
    bucket->released = 0;
    measure(bucket);
}

void fk_peer_slots_tidy(fk_peer_slots *all, fk_recycler *memory) {
    if (!all->is_untidy) return;
    all->is_untidy = false;
    for (fk_buckets_iter it = fk_buckets_iterate(&all->buckets); fk_buckets_next(&it);) {
        fk_bucket *bucket = it.value;
        if (bucket->released > bucket->count / 8) drop_idle(all, bucket);
        if (bucket->count == 0) {
            fk_recycle(memory, bucket->slots);
            *bucket = (fk_bucket){0};
        } else if (bucket->room > ample_room(bucket) + bucket->count / 4U + 4) {
            (void)resize(bucket, memory, ample_room(bucket));
        }
    }
}

void fk_peer_slots_free(fk_peer_slots *all, fk_recycler *memory) {
    for (fk_bucket bucket; all->buckets.base.block && fk_buckets_pop(&all->buckets, &bucket);)
        fk_recycle(memory, bucket.slots);
    fk_buckets_free(&all->buckets);
}
