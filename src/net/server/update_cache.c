#include "net/server/update_cache.h"

#define CHUNK_SIZE 32000

typedef struct fk_cache_chunk {
    FK_ALIGNAS(8) struct fk_cache_chunk *next;
} chunk;

void fk_update_cache_clear(fk_update_cache *cache) {
    for (fk_node_page *page = cache->pages; page; page = page->next_with_cached_updates) {
        memset((void *)page->cached_updates, 0, sizeof page->cached_updates);
        page->has_cached_updates = false;
    }
    for (chunk *next; cache->chunks; cache->chunks = next) {
        next = cache->chunks->next;
        fk_recycle(cache->capture->protocol->memory, cache->chunks);
    }
    cache->pages = NULL;
    cache->spare_size = 0;
}

const fk_timed_state *fk_baseline_of(const fk_capture *capture, uint32_t slot, unsigned acked_view,
                                     uint16_t acked_tick) {
    const fk_timed_state *found =
        acked_view < FK_ACKED_NOTHING
            ? fk_slot_state_at(&capture->nodes, slot, acked_view % FK_LAYERS,
                               fk_full_tick(capture->tick, acked_tick))
            : NULL;
    return found && found->stage != FK_STATE_ONLY_PRIOR ? found : NULL;
}

static uint32_t ticks_between(const fk_timed_state *earlier, const fk_timed_state *later) {
    const uint64_t ticks = later->first_tick - earlier->first_tick;
    return ticks < UINT32_MAX ? (uint32_t)ticks : UINT32_MAX;
}

fk_update fk_update_of(const fk_capture *capture, uint32_t slot, fk_update_key key) {
    const unsigned view = key & 7, acked_view = key >> 3 & 7;
    const fk_timed_state *target = fk_present_state(&capture->nodes, slot, view % FK_LAYERS);
    fk_update update = {{&target->state, view >= FK_PARENTLESS}, .is_hidden = false};
    if (acked_view == FK_ACKED_NOTHING) {
        update.lender_distance = key >> 9 & 127;
        if (update.lender_distance)
            update.lender = fk_present_view(&capture->nodes, (uint32_t)(key >> 16), key >> 6 & 7);
        return update;
    }
    const uint16_t acked_tick = (uint16_t)(key >> 14);
    const fk_timed_state *baseline = fk_baseline_of(capture, slot, acked_view, acked_tick);
    if (!baseline || !fk_is_same_entity(&baseline->state, &target->state)) return update;
    update.baseline = (fk_view){&baseline->state, acked_view >= FK_PARENTLESS};
    update.ticks_from_baseline = ticks_between(baseline, target);

    const fk_timed_state *prior =
        fk_state_at(baseline->older, fk_full_tick(capture->tick, acked_tick) - (key >> 6 & 255));
    if (prior && fk_is_same_entity(&prior->state, &baseline->state) &&
        !fk_images_same(&prior->state, &baseline->state)) {
        update.prior = &prior->state;
        update.ticks_from_prior = ticks_between(prior, baseline);
    }
    return update;
}

fk_encoder *fk_update_draft_begin(fk_update_draft *draft, const fk_update_cache *cache,
                                  const fk_model *model) {
    draft->allocator = fk_recycler_allocator(cache->capture->protocol->memory);
    draft->out =
        (fk_encoder){fk_bit_writer_to(draft->bytes, sizeof draft->bytes, &draft->allocator), model,
                     .charges = draft->charges};
    return &draft->out;
}

// Under the lock.
static void *take_space(fk_update_cache *cache, uint64_t size) {
    if (size > cache->spare_size) {
        const bool is_alone = size > CHUNK_SIZE / 8;
        chunk *made = fk_recycler_take(cache->capture->protocol->memory,
                                       sizeof *made + (is_alone ? size : CHUNK_SIZE));
        if (!made) return NULL;
        made->next = cache->chunks;
        cache->chunks = made;
        if (is_alone) return made + 1;
        cache->spare = (unsigned char *)(made + 1);
        cache->spare_size = CHUNK_SIZE;
    }
    cache->spare_size -= (size_t)size;
    cache->spare += size;
    return cache->spare - size;
}

// Under the lock. Two threads may each add the same update, which does no harm.
static void publish(fk_update_cache *cache, uint32_t slot, fk_cached_update *made) {
    fk_node_page *page = fk_page_of(&cache->capture->nodes, slot);
    fk_atomic_pointer *first = &page->cached_updates[slot % FK_NODES_IN_A_PAGE];
    made->next = fk_atomic_acquire(first);
    fk_atomic_release(first, made);
    if (page->has_cached_updates) return;
    page->has_cached_updates = true;
    page->next_with_cached_updates = cache->pages;
    cache->pages = page;
}

static void fill(fk_cached_update *made, const fk_encoder *out, fk_update_key key) {
    const fk_bytes bits = fk_bits_of(&out->bits);
    *made = (fk_cached_update){NULL, key, out->model, out->bits.size, out->charge_count};
    memcpy(made->charges, out->charges, out->charge_count * sizeof(fk_charge));
    unsigned char *start = memcpy((void *)fk_cached_bits(made), bits.data, bits.size);
    fk_store(start + bits.size, 0, sizeof(uint64_t));
}

const fk_cached_update *fk_update_draft_end(fk_update_draft *draft, fk_update_cache *cache,
                                            uint32_t slot, fk_update_key key) {
    fk_encoder *out = &draft->out;
    fk_cached_update *made = NULL;
    if (out->status == FK_OK && fk_bits_fit(&out->bits)) {
        const uint64_t size = offsetof(fk_cached_update, charges) +
                              out->charge_count * sizeof(fk_charge) + (out->bits.size + 7) / 8 +
                              sizeof(uint64_t);
        fk_lock(&cache->lock);
        made = take_space(cache, fk_align_up(size, sizeof(uint64_t)));
        if (made) fill(made, out, key);
        if (made && key != FK_UNSHARED_KEY) publish(cache, slot, made);
        fk_unlock(&cache->lock);
    }
    fk_bit_writer_free(&out->bits);
    return made;
}

const fk_cached_update *fk_code_update(fk_update_cache *cache, uint32_t slot, fk_update_key key,
                                       const fk_model *model) {
    fk_update_draft draft;
    const fk_update update = fk_update_of(cache->capture, slot, key);
    fk_write_update(fk_update_draft_begin(&draft, cache, model), cache->capture->protocol, &update);
    return fk_update_draft_end(&draft, cache, slot, key);
}
