#include "net/state/state.h"

fk_status fk_state_builder_init(fk_state_builder *builder, const fk_compiled_protocol *protocol) {
    uint64_t size = sizeof(fk_state) + sizeof(fk_piece);
    for (uint32_t i = 0; i < protocol->component_count; i++)
        size += sizeof(fk_piece) + protocol->components[i].size;
    if (size > UINT32_MAX) return FK_TOO_LARGE;
    *builder = (fk_state_builder){protocol, fk_recycler_take(protocol->memory, size)};
    return builder->state ? FK_OK : protocol->memory->refusal;
}

void fk_state_builder_undo(fk_state_builder *builder, const fk_piece *piece) {
    if (piece->is_container)
        fk_snapshot_release(builder->protocol->memory, *fk_piece_snapshot(piece));
    builder->state->size -= piece->size + 2 * (uint32_t)sizeof *piece;
    fk_state_extend(builder->state, 0);
}

bool fk_images_same(const fk_state *a, const fk_state *b) {
    for (fk_piece_pairs at = fk_pairs_of(a, b); fk_pairs_next(&at);)
        if (!(at.old_piece ? at.old_piece : at.new_piece)->is_container &&
            !fk_pieces_same(at.old_piece, at.new_piece))
            return false;
    return true;
}

void fk_state_release_snapshots(fk_recycler *memory, fk_state *state) {
    if (!state->has_containers) return;
    state->has_containers = false;
    fk_pieces pieces = fk_pieces_of(state);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container) fk_snapshot_release(memory, *fk_piece_snapshot(piece));
}

void fk_state_builder_abandon(fk_state_builder *builder) {
    fk_state_release_snapshots(builder->protocol->memory, builder->state);
}

fk_state *fk_state_builder_finish(fk_state_builder *builder) {
    fk_state *made = fk_recycler_take(builder->protocol->memory, builder->state->size);
    if (made) return memcpy(made, builder->state, builder->state->size);
    fk_state_builder_abandon(builder);
    return NULL;
}

void fk_state_succeed(const fk_compiled_protocol *protocol, const fk_state *old,
                      const fk_state *newer) {
    if (!fk_is_same_entity(old, newer) || !old->has_containers) return;
    for (fk_piece_pairs at = fk_pairs_of(old, newer); fk_pairs_next(&at);) {
        if (!at.old_piece || !at.new_piece || !at.old_piece->is_container) continue;
        fk_container_snapshot *before = *fk_piece_snapshot(at.old_piece),
                              *after = *fk_piece_snapshot(at.new_piece);
        if (before != after && !before->newer)
            fk_snapshot_succeed(&protocol->components[at.component], protocol->memory, before,
                                after);
    }
}

fk_state *fk_state_copy(fk_recycler *memory, const fk_state *state) {
    fk_state *made = fk_recycler_take(memory, state->size);
    if (!made) return NULL;
    memcpy(made, state, state->size);
    made->holders = 1;
    fk_pieces pieces = fk_pieces_of(made);
    for (const fk_piece *piece; (piece = fk_pieces_next(&pieces)) != NULL;)
        if (piece->is_container) (*fk_piece_snapshot(piece))->holders++;
    return made;
}

void fk_state_destroy(fk_recycler *memory, fk_state *state) {
    fk_state_release_snapshots(memory, state);
    fk_recycle(memory, state);
}
