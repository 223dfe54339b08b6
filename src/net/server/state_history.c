#include "net/server/state_history.h"

#define WEIGHT_UNIT 64
#define MOST_WEIGHT ((1U << 27) - 1)
#define STATES_IN_A_CHUNK 62
#define LOOK_AHEAD 6

typedef struct fk_past_chunk {
    struct fk_past_chunk *next;
    size_t count;
    fk_timed_state *states[STATES_IN_A_CHUNK];
} chunk;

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
    history->newest->states[history->newest->count++] = old;
}

static bool make_room_for_past(fk_state_history *history) {
    if (history->oldest && history->newest->count < STATES_IN_A_CHUNK) return true;
    chunk *made = fk_recycler_take(history->protocol->memory, sizeof *made);
    if (!made) return false;
    made->next = NULL;
    made->count = 0;
    *(history->oldest ? &history->newest->next : &history->oldest) = made;
    history->newest = made;
    return true;
}

bool fk_states_replace(fk_state_history *history, uint32_t slot, fk_layer layer,
                       const fk_state *state, uint64_t tick) {
    fk_timed_state **newest = newest_of(history, slot, layer), *old = *newest;
    if (!make_room_for_past(history)) return false;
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

// Returns whether it has come to a state that ends later.
static bool drop_in_chunk(fk_state_history *history, chunk *own, uint64_t oldest) {
    size_t end = 0, kept = 0;
    for (; end < own->count && !fk_is_before(oldest, own->states[end]->end_tick); end++) {
        if (own->next && end < own->next->count) {
            FK_PREFETCH(own->next->states[end]);
            FK_PREFETCH(&own->next->states[end]->state);
        }
        if (end + LOOK_AHEAD < own->count)
            fk_prefetch_timed_state(own->states[end + LOOK_AHEAD]->older);
        if (own->states[end]->stage == FK_STATE_IN_USE)
            (own->states[kept++] = own->states[end])->stage = FK_STATE_PAST;
        else
            drop_baseline(history, own->states[end]);
    }
    const size_t later = own->count - end;
    memmove(own->states + kept, own->states + end, later * sizeof(void *));
    own->count = kept + later;
    return later > 0;
}

void fk_states_drop_before(fk_state_history *history, uint64_t oldest) {
    chunk *before = NULL;
    for (chunk *own = history->oldest, *next; own; own = next) {
        next = own->next;
        if (drop_in_chunk(history, own, oldest)) return;
        // Those that were kept move together.
        if (own->count && (!before || before->count + own->count > STATES_IN_A_CHUNK)) {
            before = own;
            continue;
        }
        for (size_t i = 0; i < own->count; i++) before->states[before->count++] = own->states[i];
        *(before ? &before->next : &history->oldest) = next;
        fk_recycle(history->protocol->memory, own);
    }
    history->newest = before;
}

void fk_states_clear(fk_state_history *history) {
    for (size_t i = 0; history->nodes && i < fk_node_pages_count(history->nodes); i++) {
        fk_node_page *page = *fk_node_pages_at(history->nodes, i);
        for (unsigned layer = 0; page && layer < FK_LAYERS; layer++)
            for (unsigned slot = 0; slot < FK_NODES_IN_A_PAGE; slot++)
                while (page->states[layer][slot]) free_state(history, page->states[layer][slot]);
    }
    for (chunk *next; history->oldest; history->oldest = next) {
        next = history->oldest->next;
        fk_recycle(history->protocol->memory, history->oldest);
    }
}
