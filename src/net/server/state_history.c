#include "net/server/state_history.h"

#define WEIGHT_UNIT 64
#define MOST_WEIGHT ((1U << 27) - 1)
#define LOOK_AHEAD ((size_t)8)

static fk_timed_state **newest_of(const fk_state_history *history, uint32_t slot, unsigned layer) {
    return &fk_page_of(history->nodes, slot)->states[layer][slot % FK_NODES_IN_A_PAGE];
}

// What `old` has that `newer`, which may be NULL, does not share.
static uint32_t weight_of(const fk_state *old, const fk_state *newer) {
    uint64_t bytes = sizeof(fk_timed_state) + old->size;
    for (fk_piece_pairs at = fk_pairs_of(old, newer); old->has_containers && fk_pairs_next(&at);)
        if (at.old_piece && at.old_piece->is_container &&
            !fk_pieces_same(at.old_piece, at.new_piece))
            bytes += (*fk_piece_snapshot(at.old_piece))->size;
    return (uint32_t)(bytes / WEIGHT_UNIT < MOST_WEIGHT ? bytes / WEIGHT_UNIT : MOST_WEIGHT);
}

static void end_state(fk_state_history *history, fk_timed_state *old, const fk_state *newer,
                      uint64_t tick) {
    fk_state_succeed(history->protocol, &old->state, newer);
    old->end_tick = tick;
    history->present_bytes -= (uint64_t)old->weight * WEIGHT_UNIT;
    old->weight = weight_of(&old->state, newer) & MOST_WEIGHT;
    history->past_bytes += (uint64_t)old->weight * WEIGHT_UNIT;
    old->has_successor = fk_is_same_entity(&old->state, newer);
    old->stage = FK_STATE_PAST;
    (void)fk_past_states_push(&history->past, old);
}

bool fk_states_replace(fk_state_history *history, uint32_t slot, fk_layer layer,
                       const fk_state *state, uint64_t tick) {
    fk_timed_state **newest = newest_of(history, slot, layer), *old = *newest;
    const size_t count = fk_past_states_count(&history->past);
    if (count == fk_past_states_capacity(&history->past) &&
        fk_past_states_reserve(&history->past, count + count / 2 + 16) != FK_OK)
        return false;
    if (state) {
        fk_timed_state *made = fk_recycler_take(history->protocol->memory,
                                                offsetof(fk_timed_state, state) + state->size);
        if (!made) return false;
        *made = (fk_timed_state){old, .first_tick = tick, .slot = slot, .layer = layer & 3U};
        memcpy(&made->state, state, state->size);
        if (old) old->newer = made;
        *newest = made;
        if (!old) fk_page_of(history->nodes, slot)->users++;
        made->weight = weight_of(state, NULL) & MOST_WEIGHT;
        history->present_bytes += (uint64_t)made->weight * WEIGHT_UNIT;
    }
    if (old && old->stage == FK_STATE_PRESENT) end_state(history, old, state, tick);
    return true;
}

static void free_state(const fk_state_history *history, fk_timed_state *doomed) {
    *(doomed->newer ? &doomed->newer->older : newest_of(history, doomed->slot, doomed->layer)) =
        doomed->older;
    if (doomed->older) doomed->older->newer = doomed->newer;
    if (!doomed->older && !doomed->newer) fk_page_of(history->nodes, doomed->slot)->users--;
    fk_state_release_snapshots(history->protocol->memory, &doomed->state);
    fk_recycle(history->protocol->memory, doomed);
}

// Its images stay while the next state can be a baseline, since they show how that was moving.
static void drop_baseline(fk_state_history *history, fk_timed_state *past) {
    history->past_bytes -= (uint64_t)past->weight * WEIGHT_UNIT;
    while (past->older && past->older->stage == FK_STATE_ONLY_PRIOR)
        free_state(history, past->older);
    if (past->has_successor && past->newer) {
        past->stage = FK_STATE_ONLY_PRIOR;
        fk_state_release_snapshots(history->protocol->memory, &past->state);
    } else {
        free_state(history, past);
    }
}

void fk_states_drop_before(fk_state_history *history, uint64_t oldest) {
    fk_timed_state **past = fk_past_states_data(&history->past);
    const size_t count = fk_past_states_count(&history->past), first = history->first_past;
    size_t end = first, kept = 0;
    for (; end < count && !fk_is_before(oldest, past[end]->end_tick); end++) {
        if (end + 2 * LOOK_AHEAD < count) {
            FK_PREFETCH(past[end + 2 * LOOK_AHEAD]);
            FK_PREFETCH(&past[end + 2 * LOOK_AHEAD]->state);
            fk_prefetch_timed_state(past[end + LOOK_AHEAD]->older);
        }
        if (past[end]->stage == FK_STATE_IN_USE)
            (past[first + kept++] = past[end])->stage = FK_STATE_PAST;
        else
            drop_baseline(history, past[end]);
    }
    if (end == first) return;
    history->first_past = end - kept;
    memmove(past + history->first_past, past + first, kept * sizeof(void *));
    if (history->first_past < count / 4) return;
    memmove(past, past + history->first_past, (count - history->first_past) * sizeof(void *));
    (void)fk_past_states_resize(&history->past, count - history->first_past);
    history->first_past = 0;
}

void fk_states_clear(fk_state_history *history) {
    for (size_t i = 0; history->nodes && i < fk_node_pages_count(history->nodes); i++) {
        fk_node_page *page = *fk_node_pages_at(history->nodes, i);
        for (unsigned layer = 0; page && layer < FK_LAYERS; layer++)
            for (unsigned slot = 0; slot < FK_NODES_IN_A_PAGE; slot++)
                while (page->states[layer][slot]) free_state(history, page->states[layer][slot]);
    }
    fk_past_states_free(&history->past);
}
