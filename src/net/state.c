#include "net/state.h"

fk_status fk_workbench_init(fk_workbench *bench, const fk_protocol *protocol) {
    uint64_t size = sizeof(fk_state) + sizeof(fk_piece);
    for (uint32_t i = 0; i < protocol->topic_count; i++)
        size += sizeof(fk_piece) + protocol->topics[i].size;
    if (size > UINT32_MAX) return FK_TOO_LARGE;
    *bench = (fk_workbench){protocol, fk_recycler_take(protocol->memory, size)};
    return bench->state ? FK_OK : protocol->memory->refusal;
}

static fk_piece *end_of(const fk_state *state) {
    return (fk_piece *)(void *)((unsigned char *)state + state->size) - 1;
}

static void extend(fk_state *state, uint32_t size) {
    state->size += size + (uint32_t)sizeof(fk_piece);
    *end_of(state) = *fk_pieces_of(fk_whole_view(NULL)).at;
}

fk_state *fk_workbench_begin(fk_workbench *bench) {
    *bench->state = (fk_state){.holders = 1};
    extend(bench->state, sizeof(fk_state));
    return bench->state;
}

const fk_piece *fk_workbench_add(fk_workbench *bench, uint32_t topic) {
    const fk_topic *known = &bench->protocol->topics[topic];
    fk_piece *piece = end_of(bench->state);
    *piece = (fk_piece){(uint16_t)topic, (uint8_t)known->options->send, known->codec != NULL,
                        known->size};
    if (piece->is_container) memset(fk_piece_data(piece), 0, piece->size);
    bench->state->has_containers |= piece->is_container;
    extend(bench->state, piece->size);
    return piece;
}

bool fk_workbench_has_made(const fk_workbench *bench, const fk_state *state) {
    return state && state->size == bench->state->size &&
           memcmp(&state->size, &bench->state->size, state->size - offsetof(fk_state, size)) == 0;
}

static void release_editions(fk_recycler *memory, const fk_state *state) {
    if (!state->has_containers) return;
    fk_pieces pieces = fk_pieces_of(fk_whole_view(state));
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container) fk_edition_release(memory, *fk_piece_edition(piece));
}

void fk_workbench_abandon(fk_workbench *bench) {
    release_editions(bench->protocol->memory, bench->state);
}

fk_state *fk_workbench_finish(fk_workbench *bench) {
    fk_state *made = fk_recycler_take(bench->protocol->memory, bench->state->size);
    if (made) return memcpy(made, bench->state, bench->state->size);
    fk_workbench_abandon(bench);
    return NULL;
}

void fk_state_succeed(const fk_protocol *protocol, const fk_state *old, const fk_state *newer,
                      bool is_old_kept) {
    if (!fk_is_same_entity(old, newer) || !old->has_containers) return;
    for (fk_piece_pairs at = fk_pairs_of(fk_whole_view(old), fk_whole_view(newer));
         fk_pairs_next(&at);) {
        if (!at.old_piece || !at.new_piece || !at.old_piece->is_container) continue;
        fk_edition *before = *fk_piece_edition(at.old_piece),
                   *after = *fk_piece_edition(at.new_piece);
        if (before != after && (is_old_kept || before->holders > 1))
            fk_edition_succeed(&protocol->topics[at.topic], protocol->memory, before, after);
    }
}

fk_state *fk_state_copy(fk_recycler *memory, const fk_state *state) {
    fk_state *made = fk_recycler_take(memory, state->size);
    if (!made) return NULL;
    memcpy(made, state, state->size);
    made->holders = 1;
    fk_pieces pieces = fk_pieces_of(fk_whole_view(made));
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container) (*fk_piece_edition(piece))->holders++;
    return made;
}

void fk_state_destroy(fk_recycler *memory, fk_state *state) {
    release_editions(memory, state);
    fk_recycle(memory, state);
}
