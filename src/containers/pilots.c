// Buckets are placed from the largest down, each with the first pilot that finds its slots free.
// If none does, it takes the pilot that does the least harm, and evicts the buckets in its way.
#include "containers/pilots.h"

// By chance, a bucket is larger less than once in 10^23.
#define LARGEST_BUCKET 32
#define PILOTS 256
// Sparing the latest evictors keeps a few buckets from evicting one another in turn.
#define SPARED 16

static uint32_t size_of(const fk_pilot_search *search, uint32_t bucket) {
    return search->starts[bucket + 1] - search->starts[bucket];
}

FK_INLINE uint32_t slot_of(const fk_pilot_search *search, uint32_t key, unsigned pilot) {
    return fk_perfect_slot(&search->at, search->keys[key].hash, (uint8_t)pilot);
}

static void release(const fk_pilot_search *search, uint32_t first, uint32_t end, unsigned pilot) {
    for (uint32_t key = first; key < end; key++) search->sizes[slot_of(search, key, pilot)] = 0;
}

// False, with nothing taken, if another bucket has one of the slots or two keys want the same.
FK_INLINE bool take(const fk_pilot_search *search, uint32_t bucket, unsigned pilot) {
    const uint32_t first = search->starts[bucket], end = search->starts[bucket + 1];
    unsigned in_the_way = 0;
    for (uint32_t key = first; key < end; key++)
        in_the_way |= search->sizes[slot_of(search, key, pilot)];
    if (in_the_way) return false;
    for (uint32_t key = first; key < end; key++) {
        uint32_t slot = slot_of(search, key, pilot);
        if (search->sizes[slot]) {
            release(search, first, key, pilot);
            return false;
        }
        search->sizes[slot] = (uint8_t)(end - first);
        search->owners[slot] = bucket;
    }
    search->pilots[bucket] = (uint8_t)pilot;
    return true;
}

// Large buckets are the hardest to place again. Gives `limit` for anything as bad or worse.
static uint32_t harm_of(const fk_pilot_search *search, uint32_t bucket, unsigned pilot,
                        const uint32_t *spared, uint32_t limit) {
    uint32_t slots[LARGEST_BUCKET], size = size_of(search, bucket), harm = 0;
    for (uint32_t i = 0; i < size; i++) {
        slots[i] = slot_of(search, search->starts[bucket] + i, pilot);
        harm += (uint32_t)search->sizes[slots[i]] * search->sizes[slots[i]];
    }
    for (uint32_t i = 0; i < size && harm < limit; i++) {
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (slots[earlier] == slots[i]) return limit;
        for (size_t k = 0; k < SPARED && search->sizes[slots[i]]; k++)
            harm += spared[k] == search->owners[slots[i]] ? LARGEST_BUCKET : 0;
    }
    return harm < limit ? harm : limit;
}

// Frees the slots of the least harmful pilot and returns it, or PILOTS if none parts the keys.
static unsigned evict(const fk_pilot_search *search, uint32_t bucket, unsigned first_pilot,
                      const uint32_t *spared, uint32_t *waiting_count) {
    unsigned best = PILOTS;
    uint32_t least = UINT32_MAX;
    for (unsigned i = 0; i < PILOTS && least > 1; i++) {
        unsigned pilot = (first_pilot + i) % PILOTS;
        uint32_t harm = harm_of(search, bucket, pilot, spared, least);
        if (harm < least) best = pilot;
        least = harm;
    }
    // Slot by slot would queue the victims in the order of the input.
    uint32_t *victims = search->waiting + *waiting_count, count = 0;
    for (uint32_t key = search->starts[bucket]; key < search->starts[bucket + 1] && best < PILOTS;
         key++) {
        uint32_t slot = slot_of(search, key, best);
        if (!search->sizes[slot]) continue;
        uint32_t victim = search->owners[slot], place = count++;
        release(search, search->starts[victim], search->starts[victim + 1], search->pilots[victim]);
        for (; place > 0 && victims[place - 1] > victim; place--)
            victims[place] = victims[place - 1];
        victims[place] = victim;
    }
    *waiting_count += count;
    return best;
}

// Stacks the buckets with the largest on top. False if one is too large.
static bool stack_by_size(const fk_pilot_search *search) {
    uint32_t below[LARGEST_BUCKET + 2] = {0};
    for (uint32_t bucket = 0; bucket < search->at.buckets; bucket++) {
        if (size_of(search, bucket) > LARGEST_BUCKET) return false;
        below[size_of(search, bucket) + 1]++;
    }
    for (size_t size = 1; size <= LARGEST_BUCKET; size++) below[size] += below[size - 1];
    for (uint32_t bucket = 0; bucket < search->at.buckets; bucket++)
        search->waiting[below[size_of(search, bucket)]++] = bucket;
    return true;
}

bool fk_find_pilots(const fk_pilot_search *search) {
    const fk_pilot_search own = *search; // So that writing a byte does not reload its members.
    if (!stack_by_size(search)) return false;
    memset(search->sizes, 0, (size_t)search->at.placed + search->at.spares);
    uint32_t spared[SPARED], evictions = 0;
    memset(spared, 0xFF, sizeof spared);
    for (uint32_t waiting = search->at.buckets; waiting > 0;) {
        uint32_t bucket = search->waiting[--waiting];
        unsigned pilot = 0;
        while (pilot < PILOTS && !take(&own, bucket, pilot)) pilot++;
        if (pilot < PILOTS) continue;
        if (++evictions > search->at.buckets) return false;
        pilot = evict(search, bucket, (uint8_t)fk_hash_u64(evictions, 0), spared, &waiting);
        if (pilot == PILOTS || !take(search, bucket, pilot)) return false;
        spared[evictions % SPARED] = bucket;
    }
    return true;
}
