// Finds the states that an update's key stands for, and codes those that the cache lacks.
#include "net/server/update_cache.h"

static unsigned view_in(fk_update_key key) {
    return key & 7;
}

static uint16_t acked_tick_in(fk_update_key key) {
    return (uint16_t)(key >> 14);
}

static uint64_t prior_tick_in(const fk_capture *capture, fk_update_key key) {
    return fk_full_tick(capture->tick, acked_tick_in(key)) - (key >> 6 & 255);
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

// From the last tick of one to the first of the other. When the earlier began may be a secret.
static uint32_t ticks_between(const fk_timed_state *earlier, const fk_timed_state *later) {
    const uint64_t ticks = later->first_tick + 1 - earlier->end_tick;
    return ticks < UINT32_MAX ? (uint32_t)ticks : UINT32_MAX;
}

// Without containers, that is one comparison of their bytes.
static bool have_same_images(const fk_state *prior, const fk_state *baseline) {
    return !baseline->has_containers && prior->size == baseline->size
               ? fk_all_pieces_same(prior, baseline)
               : fk_images_same(prior, baseline);
}

fk_update fk_update_of(const fk_capture *capture, uint32_t slot, fk_update_key key) {
    const unsigned view = view_in(key), acked_view = key >> 3 & 7;
    const fk_timed_state *target = fk_present_state(&capture->nodes, slot, view % FK_LAYERS);
    fk_update update = {{&target->state, view >= FK_PARENTLESS}, .is_hidden = false};
    if (acked_view == FK_ACKED_NOTHING) {
        update.lender_distance = key >> 9 & 127;
        if (update.lender_distance)
            update.lender =
                fk_present_view(&capture->nodes, slot - (uint32_t)(key >> 16), key >> 6 & 7);
        return update;
    }
    const fk_timed_state *baseline = fk_baseline_of(capture, slot, acked_view, acked_tick_in(key));
    if (!baseline || !fk_is_same_entity(&baseline->state, &target->state)) return update;
    update.baseline = (fk_view){&baseline->state, acked_view >= FK_PARENTLESS};
    // A change of a hidden parent begins a state too.
    const bool may_be_timed = view < FK_PARENTLESS && acked_view < FK_PARENTLESS;
    if (may_be_timed) update.ticks_from_baseline = ticks_between(baseline, target);

    const fk_timed_state *prior = fk_state_at(baseline->older, prior_tick_in(capture, key));
    if (prior && fk_is_same_entity(&prior->state, &baseline->state) &&
        !have_same_images(&prior->state, &baseline->state)) {
        update.prior = &prior->state;
        if (may_be_timed) update.ticks_from_prior = ticks_between(prior, baseline);
    }
    return update;
}

// Peers can name the same two states by other ticks. This key has the last tick of each, as do the
// peers that have had every state in time.
static fk_update_key plainest_key(const fk_update *update, fk_update_key key) {
    if (!update->baseline.state) return key;
    const fk_timed_state *baseline = fk_timed_state_of(update->baseline.state);
    const uint64_t age =
        update->prior ? baseline->end_tick - fk_timed_state_of(update->prior)->end_tick : 0;
    if (baseline->stage == FK_STATE_PRESENT || age > FK_LONGEST_PRIOR_AGE) return key;
    return (key & (63 | UINT64_MAX << FK_KEY_AGE_SHIFT)) | age << 6 |
           (uint64_t)(uint16_t)(baseline->end_tick - 1) << 14;
}

// What a request comes to.
typedef struct job {
    fk_update update;
    fk_update_key plain_key;
} job;

FK_INLINE void prepare(job *made, const fk_update_cache *cache, uint32_t slot, fk_update_key key) {
    made->update = fk_update_of(cache->capture, slot, key);
    made->plain_key = plainest_key(&made->update, key);
}

static const fk_cached_update *finish(const job *own, fk_update_cache *cache, fk_cache_space *space,
                                      uint32_t slot, fk_update_key key, const fk_model *model) {
    // Another thread may have coded it since the caller looked.
    const fk_cached_update *found = fk_find_cached(cache, slot, own->plain_key, model);
    if (!found) {
        fk_update_draft draft;
        fk_write_update(fk_update_draft_begin(&draft, cache, model), cache->capture->protocol,
                        &own->update);
        found = fk_update_draft_end(&draft, cache, space, slot, own->plain_key);
    }
    return found && own->plain_key != key ? fk_cache_alias(cache, space, found, key) : found;
}

const fk_cached_update *fk_code_update(fk_update_cache *cache, fk_cache_space *space, uint32_t slot,
                                       fk_update_key key, const fk_model *model) {
    job own;
    prepare(&own, cache, slot, key);
    return finish(&own, cache, space, slot, key, model);
}

// Follows the slots' states back to their priors.
static void fetch_states(const fk_capture *capture, const fk_change_request *requests,
                         size_t count) {
    fk_timed_state *const *links[FK_MOST_REQUESTS];
    uint64_t ticks[FK_MOST_REQUESTS];
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = requests[i].slot;
        links[i] = &fk_page_of(&capture->nodes, slot)
                        ->states[view_in(requests[i].key) % FK_LAYERS][slot % FK_NODES_IN_A_PAGE];
        ticks[i] = prior_tick_in(capture, requests[i].key);
        FK_PREFETCH(links[i]);
    }
    const fk_timed_state *states[FK_MOST_REQUESTS];
    for (size_t i = 0; i < count; i++) fk_prefetch_timed_state(states[i] = *links[i]);
    for (size_t left = 0; count > 0; count = left, left = 0) {
        for (size_t i = 0; i < count; i++) {
            const fk_timed_state *state = states[i];
            const uint64_t tick = ticks[left] = ticks[i];
            states[left] = state->older;
            left += (state->older != NULL) & fk_is_before(tick, state->first_tick);
        }
        for (size_t i = 0; i < left; i++) fk_prefetch_timed_state(states[i]);
    }
}

// Each step fetches for all the requests what the next one reads, so that the waits overlap.
void fk_code_changes(fk_update_cache *cache, fk_cache_space *space, const fk_model *model,
                     const fk_change_request *requests, size_t count,
                     const fk_cached_update **updates) {
    job jobs[FK_MOST_REQUESTS];
    fetch_states(cache->capture, requests, count);
    for (size_t i = 0; i < count; i++) {
        prepare(&jobs[i], cache, requests[i].slot, requests[i].key);
        FK_PREFETCH(fk_cache_chain(cache, requests[i].slot, jobs[i].plain_key));
    }
    for (size_t i = 0; i < count; i++)
        (void)fk_fetch_chain(fk_cache_chain(cache, requests[i].slot, jobs[i].plain_key));
    for (size_t i = 0; i < count; i++)
        updates[requests[i].place] =
            finish(&jobs[i], cache, space, requests[i].slot, requests[i].key, model);
}
