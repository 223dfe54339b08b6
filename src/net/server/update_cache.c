#include "net/server/update_cache.h"

// Not the size of a full bucket of peer slots, for which the recycler would keep headroom too.
#define CHUNK_SIZE ((size_t)27 * SPACE_SIZE)
#define SPACE_SIZE 1024
// So that an update of the usual size lies in two cache lines.
#define UPDATE_ALIGN 32
// The table has a chain for about so many bytes of the updates that it last held.
#define BYTES_FOR_A_CHAIN 40
#define LEAST_TABLE_SIZE 64
#define MOST_AGE 11

typedef struct fk_cache_chunk {
    FK_ALIGNAS(8) struct fk_cache_chunk *next;
} chunk;

static void free_chunks(fk_update_cache *cache) {
    for (chunk *next; cache->chunks; cache->chunks = next) {
        next = cache->chunks->next;
        fk_recycle(cache->capture->protocol->memory, cache->chunks);
    }
    cache->spare_size = cache->used = 0;
}

static size_t power_of_two_for(size_t count) {
    return (size_t)1 << fk_bit_length(fk_max_size(count, LEAST_TABLE_SIZE) - 1);
}

// It stays while it is anywhere near, so that a burst of updates or of spawns allocates nothing.
static size_t size_after(size_t size, size_t wanted) {
    return wanted > 2 * size || 4 * wanted <= size ? power_of_two_for(wanted) : size;
}

// What has been used depends on the threads, so it must not decide which slots share an age.
static void empty(fk_update_cache *cache) {
    fk_recycler *memory = cache->capture->protocol->memory;
    const size_t entities = fk_world_entity_count(cache->capture->world) + 1,
                 size = size_after(cache->table_size,
                                   fk_max_size(cache->used / BYTES_FOR_A_CHAIN, entities / 2 + 1)),
                 age_count = size_after(cache->age_count, 2 * entities);
    const bool was_used = cache->used != 0 || cache->age != 0;
    free_chunks(cache);
    fk_atomic_pointer *table = size != cache->table_size || age_count != cache->age_count
                                   ? fk_recycler_take(memory, size * sizeof *table + age_count)
                                   : NULL;
    if (table) {
        fk_recycle(memory, (void *)cache->table);
        cache->table = table;
        cache->change_ages = (uint8_t *)(table + size);
        cache->table_size = size;
        cache->age_count = age_count;
    }
    if (table || was_used) memset((void *)cache->table, 0, cache->table_size * sizeof *table);
    if (table || cache->age) memset(cache->change_ages, 0, cache->age_count);
    cache->allocator = fk_recycler_allocator(memory);
    cache->age = 0;
    cache->has_large = false;
}

bool fk_update_cache_renew(fk_update_cache *cache, bool is_still_valid, bool is_worth_keeping) {
    const bool keeps = cache->will_be_kept && is_still_valid;
    cache->will_be_kept = is_worth_keeping;
    if (!keeps || cache->has_large || cache->age == MOST_AGE) {
        empty(cache);
        return cache->table != NULL;
    }
    cache->age++;
    const uint32_t *changed = fk_words32_data(&cache->capture->changed);
    for (size_t i = 0; i < fk_words32_count(&cache->capture->changed); i++)
        cache->change_ages[changed[i] & (cache->age_count - 1)] = cache->age;
    return true;
}

void fk_update_cache_free(fk_update_cache *cache) {
    if (!cache->capture) return;
    free_chunks(cache);
    fk_recycle(cache->capture->protocol->memory, (void *)cache->table);
}

fk_encoder *fk_update_draft_begin(fk_update_draft *draft, const fk_update_cache *cache,
                                  const fk_model *model) {
    // In parts, since gcc zeroes the whole with an instruction that is slow to start.
    fk_encoder *out = &draft->out;
    out->bits = fk_bit_writer_to(draft->bytes, sizeof draft->bytes, &cache->allocator);
    out->model = model;
    out->learner = NULL;
    out->status = FK_OK;
    out->charges = draft->charges;
    out->charged = out->charge_count = 0;
    return out;
}

static unsigned char *take_from_chunk(fk_update_cache *cache, uint64_t size) {
    if (size > cache->spare_size) {
        const bool is_alone = size > CHUNK_SIZE / 8;
        chunk *made =
            fk_recycler_take(cache->capture->protocol->memory,
                             sizeof *made + UPDATE_ALIGN + (is_alone ? size : CHUNK_SIZE));
        if (!made) return NULL;
        made->next = cache->chunks;
        cache->chunks = made;
        unsigned char *start =
            (unsigned char *)(made + 1) + (0 - (uintptr_t)(made + 1)) % UPDATE_ALIGN;
        if (is_alone) return start;
        cache->spare = start;
        cache->spare_size = CHUNK_SIZE;
    }
    cache->spare_size -= (size_t)size;
    cache->spare += size;
    return cache->spare - size;
}

// Threads share the lock only once for several updates.
FK_INLINE void *take_space(fk_update_cache *cache, fk_cache_space *space, uint64_t size) {
    if (FK_UNLIKELY(size > space->size)) {
        fk_lock(&cache->lock);
        unsigned char *taken = take_from_chunk(cache, size > SPACE_SIZE ? size : SPACE_SIZE);
        cache->used += SPACE_SIZE;
        cache->has_large |= size > SPACE_SIZE;
        fk_unlock(&cache->lock);
        if (!taken || size > SPACE_SIZE) return taken;
        *space = (fk_cache_space){taken, SPACE_SIZE};
    }
    space->size -= (size_t)size;
    space->spare += size;
    // Publishing an update waits for its stores.
    fk_prefetch_past(space->spare, 64);
    fk_prefetch_past(space->spare, 128);
    return space->spare - size;
}

// Two threads may add the same update, or one replace the other's, which only costs time. But none
// may be missing in a later tick: once its baseline has gone, coding it again would give other
// bits.
FK_INLINE void publish(const fk_update_cache *cache, fk_cached_update *made) {
    fk_atomic_pointer *first = fk_cache_chain(cache, made->slot, made->key);
    void *next = fk_atomic_acquire(first);
    made->next = next;
    if (!cache->will_be_kept) {
        fk_atomic_release(first, made);
        return;
    }
    while (!fk_atomic_replace(first, next, made)) made->next = next = fk_atomic_acquire(first);
}

FK_INLINE uint64_t size_of_cached(uint64_t bit_count, uint32_t charge_count) {
    return fk_align_up(sizeof(fk_cached_update) + fk_run_size(bit_count) +
                           charge_count * sizeof(fk_short_charge),
                       UPDATE_ALIGN);
}

FK_INLINE void store_charges(fk_cached_update *made, const fk_encoder *out) {
    static const fk_short_charge filling[FK_CHARGES_IN_A_RUN] = {{0, 0}, {1, 0}, {2, 0}, {3, 0},
                                                                 {4, 0}, {5, 0}, {6, 0}, {7, 0}};
    const unsigned shift = made->charge_shift;
    memcpy(made->charges + made->charge_count - FK_CHARGES_IN_A_RUN, filling, sizeof filling);
    for (uint32_t i = 0; i < out->charge_count; i++)
        made->charges[i] = (fk_short_charge){(uint16_t)out->charges[i].account,
                                             (uint16_t)(out->charges[i].bits >> shift)};
}

const fk_cached_update *fk_update_draft_end(fk_update_draft *draft, fk_update_cache *cache,
                                            fk_cache_space *space, uint32_t slot,
                                            fk_update_key key) {
    fk_encoder *out = &draft->out;
    const uint32_t charge_count =
        (uint32_t)fk_align_up(fk_max_size(out->charge_count, 1), FK_CHARGES_IN_A_RUN);
    fk_cached_update *made =
        out->status == FK_OK && fk_bits_fit(&out->bits)
            ? take_space(cache, space, size_of_cached(out->bits.size, charge_count))
            : NULL;
    if (made) {
        const fk_bytes bits = fk_bits_of(&out->bits);
        *made = (fk_cached_update){NULL,
                                   key,
                                   out->model,
                                   slot,
                                   (uint16_t)charge_count,
                                   (uint16_t)fk_bit_length(out->bits.size >> 16),
                                   out->bits.size};
        unsigned char *to = (unsigned char *)fk_cached_bits(made);
        memset(to, 0, FK_SHORT_RUN_SIZE);
        memcpy(to, bits.data, bits.size);
        memset(to + bits.size, 0, sizeof(uint64_t));
        store_charges(made, out);
        if (key != FK_UNSHARED_KEY) publish(cache, made);
    }
    if (out->bits.has_grown) fk_bit_writer_free(&out->bits);
    return made;
}

const fk_cached_update *fk_cache_alias(fk_update_cache *cache, fk_cache_space *space,
                                       const fk_cached_update *cached, fk_update_key key) {
    const uint64_t size = size_of_cached(cached->bit_count, cached->charge_count);
    fk_cached_update *copy = size <= SPACE_SIZE / 4 ? take_space(cache, space, size) : NULL;
    if (!copy) return cached;
    memcpy(copy, cached, (size_t)size);
    copy->key = key;
    publish(cache, copy);
    return copy;
}
