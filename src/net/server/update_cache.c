#include "net/server/update_cache.h"

// More than this is given back once a tick has used less than a quarter of it.
#define KEPT_TOKENS 65536

fk_status fk_update_cache_init(fk_update_cache *update_cache, fk_recycler *memory) {
    update_cache->shared.memory = update_cache->own.memory = memory;
    return fk_cached_update_list_init(&update_cache->list, fk_recycler_allocator(memory), 0);
}

void fk_update_cache_free(fk_update_cache *update_cache) {
    fk_cached_update_list_free(&update_cache->list);
    fk_symbols_free(&update_cache->shared);
    fk_symbols_free(&update_cache->own);
}

static void clear_symbols(fk_symbols *symbols) {
    if (symbols->room > KEPT_TOKENS + 4 * symbols->count) fk_symbols_free(symbols);
    fk_symbols_truncate(symbols, 0);
}

void fk_update_cache_clear(fk_update_cache *update_cache, const fk_capture *capture) {
    for (fk_cached_update_list_iter it = fk_cached_update_list_iterate(&update_cache->list);
         fk_cached_update_list_next(&it);)
        fk_captured_at(capture, it.value->slot)->first_cached = 0;
    fk_cached_update_list_clear(&update_cache->list);
    clear_symbols(&update_cache->shared);
    clear_symbols(&update_cache->own);
}

fk_status fk_update_cache_make(fk_update_cache *update_cache, fk_update_writer *writer,
                               fk_captured *known, uint32_t slot, const fk_state *state,
                               fk_baseline baseline, fk_written_update *written) {
    if (!fk_is_same_entity(state, baseline.state)) {
        fk_symbols_truncate(&update_cache->own, 0);
        written->differs = fk_write_update(&update_cache->own, writer, state, baseline);
        written->span = fk_symbol_span_of(&update_cache->own);
        return update_cache->own.status;
    }
    fk_cached_update cached = {baseline, slot, known->first_cached,
                               (uint32_t)update_cache->shared.count,
                               .owners = {state->owner, baseline.state->owner,
                                          baseline.prior ? baseline.prior->owner : FK_NO_OWNER}};
    cached.ownerships = fk_ownerships_in(&cached, writer->player);
    cached.is_parentless = state != known->state;
    cached.differs = fk_write_update(&update_cache->shared, writer, state, baseline);
    cached.token_count = (uint32_t)update_cache->shared.count - cached.first_token;
    const fk_status status = update_cache->shared.status
                                 ? update_cache->shared.status
                                 : fk_cached_update_list_push(&update_cache->list, cached);
    if (status != FK_OK) {
        fk_symbols_truncate(&update_cache->shared, cached.first_token);
        return status;
    }
    known->first_cached = (uint32_t)fk_cached_update_list_count(&update_cache->list);
    *written = fk_written_update_of(update_cache, &cached);
    return FK_OK;
}
