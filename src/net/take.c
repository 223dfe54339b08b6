#include "net/take.h"

// More than this is given back once a tick has used less than a quarter of it.
#define KEPT_TOKENS 65536

fk_status fk_takes_init(fk_takes *takes, fk_recycler *memory) {
    takes->shared.memory = takes->own.memory = memory;
    return fk_take_list_init(&takes->list, fk_recycler_allocator(memory), 0);
}

void fk_takes_free(fk_takes *takes) {
    fk_take_list_free(&takes->list);
    fk_script_free(&takes->shared);
    fk_script_free(&takes->own);
}

static void clear_script(fk_script *script) {
    if (script->room > KEPT_TOKENS + 4 * script->count) fk_script_free(script);
    fk_script_truncate(script, 0);
}

void fk_takes_clear(fk_takes *takes, const fk_capture *capture) {
    for (fk_take_list_iter it = fk_take_list_iterate(&takes->list); fk_take_list_next(&it);)
        fk_captured_at(capture, it.value->slot)->first_take = 0;
    fk_take_list_clear(&takes->list);
    clear_script(&takes->shared);
    clear_script(&takes->own);
}

fk_status fk_takes_make(fk_takes *takes, fk_speaker *speaker, fk_captured *known, uint32_t slot,
                        const fk_state *state, fk_baseline baseline, fk_saying *saying) {
    if (!fk_is_same_entity(state, baseline.state)) {
        fk_script_truncate(&takes->own, 0);
        saying->differs = fk_say_update(&takes->own, speaker, state, baseline);
        saying->passage = fk_passage_of(&takes->own);
        return takes->own.status;
    }
    fk_take take = {baseline, slot, known->first_take, (uint32_t)takes->shared.count,
                    .owners = {state->owner, baseline.state->owner,
                               baseline.prior ? baseline.prior->owner : FK_NO_OWNER}};
    take.ownerships = fk_ownerships_in(&take, speaker->player);
    take.is_parentless = state != known->state;
    take.differs = fk_say_update(&takes->shared, speaker, state, baseline);
    take.token_count = (uint32_t)takes->shared.count - take.first_token;
    const fk_status status =
        takes->shared.status ? takes->shared.status : fk_take_list_push(&takes->list, take);
    if (status != FK_OK) {
        fk_script_truncate(&takes->shared, take.first_token);
        return status;
    }
    known->first_take = (uint32_t)fk_take_list_count(&takes->list);
    *saying = fk_saying_of(takes, &take);
    return FK_OK;
}
