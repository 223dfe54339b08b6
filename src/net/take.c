#include "net/take.h"

// More than this is given back once a tick has used less than a quarter of it.
#define KEPT_TOKENS 65536

fk_status fk_takes_init(fk_takes *takes, fk_recycler *memory) {
    const fk_allocator allocator = fk_recycler_allocator(memory);
    fk_status status = fk_take_list_init(&takes->list, allocator, 0);
    if (status == FK_OK) status = fk_tokens_init(&takes->shared.tokens, allocator, 0);
    return status == FK_OK ? fk_tokens_init(&takes->own.tokens, allocator, 0) : status;
}

void fk_takes_free(fk_takes *takes) {
    fk_take_list_free(&takes->list);
    fk_tokens_free(&takes->shared.tokens);
    fk_tokens_free(&takes->own.tokens);
}

static void clear_script(fk_script *script) {
    fk_tokens small;
    if (fk_tokens_capacity(&script->tokens) > KEPT_TOKENS + 4 * fk_script_size(script) &&
        fk_tokens_init(&small, script->tokens.base.allocator, 0) == FK_OK) {
        fk_tokens_free(&script->tokens);
        script->tokens = small;
    }
    fk_script_truncate(script, 0);
}

void fk_takes_clear(fk_takes *takes, const fk_capture *capture) {
    for (fk_take_list_iter it = fk_take_list_iterate(&takes->list); fk_take_list_next(&it);)
        fk_captured_at(capture, it.value->slot)->first_take = 0;
    fk_take_list_clear(&takes->list);
    clear_script(&takes->shared);
    clear_script(&takes->own);
}

static unsigned is_owned(const fk_state *state, uint32_t player) {
    return state && fk_hidden_from(state, player) == FK_SEND_OTHERS;
}

static const fk_take *shared_take(fk_takes *takes, fk_speaker *speaker, fk_captured *known,
                                  fk_take wanted) {
    for (uint32_t next = known->first_take; next;) {
        const fk_take *take = fk_take_list_at(&takes->list, next - 1);
        if (take->baseline.state == wanted.baseline.state &&
            take->baseline.prior == wanted.baseline.prior && take->ownerships == wanted.ownerships)
            return take;
        next = take->next;
    }
    wanted.next = known->first_take;
    wanted.first_token = (uint32_t)fk_script_size(&takes->shared);
    wanted.differs = fk_say_update(&takes->shared, speaker, known->state, wanted.baseline);
    wanted.token_count = (uint32_t)fk_script_size(&takes->shared) - wanted.first_token;
    if (takes->shared.status == FK_OK)
        takes->shared.status = fk_take_list_push(&takes->list, wanted);
    if (takes->shared.status != FK_OK) return NULL;
    known->first_take = (uint32_t)fk_take_list_count(&takes->list);
    return fk_take_list_back(&takes->list);
}

fk_status fk_takes_find(fk_takes *takes, fk_speaker *speaker, fk_captured *known, uint32_t slot,
                        const fk_state *state, fk_baseline baseline, fk_passage *passage,
                        bool *differs) {
    if (!fk_is_same_entity(state, baseline.state)) {
        fk_script_truncate(&takes->own, 0);
        *differs = fk_say_update(&takes->own, speaker, state, baseline);
        *passage = fk_passage_of(&takes->own);
        return takes->own.status;
    }
    const uint32_t player = speaker->player;
    const size_t size = fk_script_size(&takes->shared);
    const fk_take wanted = {baseline, slot,
                            .ownerships = (uint8_t)(is_owned(state, player) |
                                                    is_owned(baseline.state, player) << 1 |
                                                    is_owned(baseline.prior, player) << 2)};
    const fk_take *take = shared_take(takes, speaker, known, wanted);
    if (!take) {
        const fk_status status = takes->shared.status;
        fk_script_truncate(&takes->shared, size);
        return status;
    }
    *differs = take->differs;
    *passage =
        (fk_passage){fk_tokens_data(&takes->shared.tokens) + take->first_token, take->token_count};
    return FK_OK;
}
