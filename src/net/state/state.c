#include "net/state/state.h"

fk_status fk_state_builder_init(fk_state_builder *builder, const fk_protocol *protocol) {
    uint64_t size = sizeof(fk_state) + sizeof(fk_piece);
    for (uint32_t i = 0; i < protocol->component_count; i++)
        size += sizeof(fk_piece) + protocol->components[i].size;
    if (size > UINT32_MAX) return FK_TOO_LARGE;
    *builder = (fk_state_builder){protocol, fk_recycler_take(protocol->memory, size)};
    return builder->state ? FK_OK : protocol->memory->refusal;
}

static fk_piece *end_of(const fk_state *state) {
    return (fk_piece *)(void *)((unsigned char *)state + state->size) - 1;
}

static void extend(fk_state *state, uint32_t size) {
    state->size += size + (uint32_t)sizeof(fk_piece);
    *end_of(state) = *fk_pieces_of(fk_whole_view(NULL)).at;
}

fk_state *fk_state_builder_begin(fk_state_builder *builder) {
    *builder->state = (fk_state){.holders = 1};
    extend(builder->state, sizeof(fk_state));
    return builder->state;
}

const fk_piece *fk_state_builder_add(fk_state_builder *builder, uint32_t component) {
    const fk_sent_component *known = &builder->protocol->components[component];
    fk_piece *piece = end_of(builder->state);
    *piece = (fk_piece){(uint16_t)component, (uint8_t)known->options->send, known->codec != NULL,
                        known->size};
    if (piece->is_container) memset(fk_piece_data(piece), 0, piece->size);
    builder->state->has_containers |= piece->is_container;
    extend(builder->state, piece->size);
    return piece;
}

bool fk_state_builder_has_made(const fk_state_builder *builder, const fk_state *state) {
    return state && state->size == builder->state->size &&
           memcmp(&state->size, &builder->state->size, state->size - offsetof(fk_state, size)) == 0;
}

static void release_snapshots(fk_recycler *memory, const fk_state *state) {
    if (!state->has_containers) return;
    fk_pieces pieces = fk_pieces_of(fk_whole_view(state));
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container) fk_snapshot_release(memory, *fk_piece_snapshot(piece));
}

void fk_state_builder_abandon(fk_state_builder *builder) {
    release_snapshots(builder->protocol->memory, builder->state);
}

fk_state *fk_state_builder_finish(fk_state_builder *builder) {
    fk_state *made = fk_recycler_take(builder->protocol->memory, builder->state->size);
    if (made) return memcpy(made, builder->state, builder->state->size);
    fk_state_builder_abandon(builder);
    return NULL;
}

void fk_state_succeed(const fk_protocol *protocol, const fk_state *old, const fk_state *newer,
                      bool is_old_kept) {
    if (!fk_is_same_entity(old, newer) || !old->has_containers) return;
    for (fk_piece_pairs at = fk_pairs_of(fk_whole_view(old), fk_whole_view(newer));
         fk_pairs_next(&at);) {
        if (!at.old_piece || !at.new_piece || !at.old_piece->is_container) continue;
        fk_container_snapshot *before = *fk_piece_snapshot(at.old_piece),
                              *after = *fk_piece_snapshot(at.new_piece);
        if (before != after && (is_old_kept || before->holders > 1))
            fk_snapshot_succeed(&protocol->components[at.component], protocol->memory, before,
                                after);
    }
}

fk_state *fk_state_copy(fk_recycler *memory, const fk_state *state) {
    fk_state *made = fk_recycler_take(memory, state->size);
    if (!made) return NULL;
    memcpy(made, state, state->size);
    made->holders = 1;
    fk_pieces pieces = fk_pieces_of(fk_whole_view(made));
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container) (*fk_piece_snapshot(piece))->holders++;
    return made;
}

void fk_state_destroy(fk_recycler *memory, fk_state *state) {
    release_snapshots(memory, state);
    fk_recycle(memory, state);
}
