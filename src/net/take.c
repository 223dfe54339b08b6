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

static bool serves(const fk_take *take, fk_baseline baseline, uint32_t player) {
    bool sees_alike = true;
    for (size_t i = 0; i < 3; i++)
        sees_alike &=
            fk_is_owner(player, take->owners[i]) == fk_is_owner(take->player, take->owners[i]);
    return sees_alike && take->baseline.state == baseline.state &&
           take->baseline.prior == baseline.prior;
}

static const fk_take *find(const fk_takes *takes, const fk_captured *known, fk_baseline baseline,
                           uint32_t player) {
    for (uint32_t next = known->first_take; next;) {
        const fk_take *take = fk_take_list_at(&takes->list, next - 1);
        if (serves(take, baseline, player)) return take;
        next = take->next;
    }
    return NULL;
}

static fk_status add(fk_takes *takes, fk_speaker *speaker, fk_captured *known, uint32_t slot,
                     fk_baseline baseline) {
    fk_take take = {baseline,
                    slot,
                    known->first_take,
                    (uint32_t)fk_script_size(&takes->shared),
                    .player = speaker->player,
                    .owners = {known->state->owner, baseline.state->owner,
                               baseline.prior ? baseline.prior->owner : FK_NO_OWNER}};
    take.differs = fk_say_update(&takes->shared, speaker, known->state, baseline);
    take.token_count = (uint32_t)fk_script_size(&takes->shared) - take.first_token;
    const fk_status status =
        takes->shared.status ? takes->shared.status : fk_take_list_push(&takes->list, take);
    if (status == FK_OK)
        known->first_take = (uint32_t)fk_take_list_count(&takes->list);
    else
        fk_script_truncate(&takes->shared, take.first_token);
    return status;
}

fk_status fk_takes_find(fk_takes *takes, fk_speaker *speaker, fk_captured *known, uint32_t slot,
                        const fk_state *state, fk_baseline baseline, fk_passage *passage,
                        bool *differs) {
    const fk_take *take = state ? find(takes, known, baseline, speaker->player) : NULL;
    if (!take && !fk_is_same_entity(state, baseline.state)) {
        fk_script_truncate(&takes->own, 0);
        *differs = fk_say_update(&takes->own, speaker, state, baseline);
        *passage = fk_passage_of(&takes->own);
        return takes->own.status;
    }
    if (!take) {
        const fk_status status = add(takes, speaker, known, slot, baseline);
        if (status != FK_OK) return status;
        take = fk_take_list_back(&takes->list);
    }
    *differs = take->differs;
    *passage =
        (fk_passage){fk_tokens_data(&takes->shared.tokens) + take->first_token, take->token_count};
    return FK_OK;
}
