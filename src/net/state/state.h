// All that is sent of one entity at one time. A state never changes.
#ifndef FK_NET_STATE_H
#define FK_NET_STATE_H

#include "net/state/snapshot.h"

#define FK_NO_SENT_COMPONENT UINT16_MAX

/// One component. An image or the address of a snapshot follows it, and then the next piece.
typedef struct fk_piece {
    uint16_t component; ///< FK_NO_SENT_COMPONENT ends a state.
    uint8_t send;
    bool is_container;
    uint32_t size;
} fk_piece;

typedef struct fk_state {
    uint32_t holders : 31; ///< A client shares a state by counting.
    uint32_t has_containers : 1;
    uint32_t size; ///< In bytes, with the pieces.
    uint32_t generation, owner;
    fk_entity parent;
    uint64_t order; ///< It rises along a parent's children, and is 0 with no parent.
} fk_state;

static inline unsigned char *fk_piece_data(const fk_piece *piece) {
    return (unsigned char *)(piece + 1);
}

static inline fk_container_snapshot **fk_piece_snapshot(const fk_piece *piece) {
    return (fk_container_snapshot **)(void *)fk_piece_data(piece);
}

static inline const fk_piece *fk_piece_after(const fk_piece *piece) {
    return (const fk_piece *)(void *)(fk_piece_data(piece) + piece->size);
}

/// Goes through the pieces of a state in the order of their components.
typedef struct fk_pieces {
    const fk_piece *at;
} fk_pieces;

/// `state` may be NULL.
static inline fk_pieces fk_pieces_of(const fk_state *state) {
    static const fk_piece end = {.component = FK_NO_SENT_COMPONENT};
    return (fk_pieces){state ? (const fk_piece *)(state + 1) : &end};
}

/// Returns the piece of that sent component and moves past it, or returns NULL.
static inline const fk_piece *fk_pieces_take(fk_pieces *pieces, uint32_t component) {
    while (pieces->at->component < component) pieces->at = fk_piece_after(pieces->at);
    const fk_piece *found = pieces->at;
    if (found->component != component) return NULL;
    pieces->at = fk_piece_after(found);
    return found;
}

static inline const fk_piece *fk_piece_in(const fk_state *state, uint32_t component) {
    fk_pieces pieces = fk_pieces_of(state);
    return fk_pieces_take(&pieces, component);
}

/// Returns NULL after the last.
static inline const fk_piece *fk_pieces_next(fk_pieces *pieces) {
    return pieces->at->component == FK_NO_SENT_COMPONENT
               ? NULL
               : fk_pieces_take(pieces, pieces->at->component);
}

/// Goes through the sent components that either of two states has. Where one lacks it, its piece is
/// NULL.
typedef struct fk_piece_pairs {
    fk_pieces old_pieces, new_pieces;
    const fk_piece *old_piece, *new_piece;
    uint32_t component;
} fk_piece_pairs;

static inline fk_piece_pairs fk_pairs_of(const fk_state *old, const fk_state *now) {
    return (fk_piece_pairs){fk_pieces_of(old), fk_pieces_of(now), NULL, NULL, 0};
}

static inline bool fk_pairs_next(fk_piece_pairs *pairs) {
    pairs->component =
        (uint32_t)fk_min_size(pairs->old_pieces.at->component, pairs->new_pieces.at->component);
    if (pairs->component == FK_NO_SENT_COMPONENT) return false;
    pairs->old_piece = fk_pieces_take(&pairs->old_pieces, pairs->component);
    pairs->new_piece = fk_pieces_take(&pairs->new_pieces, pairs->component);
    return true;
}

/// Whether both are there, with the same image or the very same snapshot.
static inline bool fk_pieces_same(const fk_piece *a, const fk_piece *b) {
    if (!a || !b) return false;
    uint64_t difference = 0; // Stopping at the first would be a branch that nothing predicts.
    for (uint32_t at = 0; at < a->size; at += 8)
        difference |= fk_load(fk_piece_data(a) + at, 8) ^ fk_load(fk_piece_data(b) + at, 8);
    return !difference;
}

/// Whether two states have the same structs and tags, whatever their containers and families.
bool fk_images_same(const fk_state *a, const fk_state *b);

/// Whether they have the same pieces.
static inline bool fk_all_pieces_same(const fk_state *a, const fk_state *b) {
    return a->size == b->size && memcmp(a + 1, b + 1, a->size - sizeof *a) == 0;
}

/// Whether a client could not tell them apart. Either may be NULL.
static inline bool fk_states_same(const fk_state *a, const fk_state *b) {
    if (!a || !b) return a == b;
    return a->generation == b->generation && a->owner == b->owner &&
           a->parent.bits == b->parent.bits && a->order == b->order && fk_all_pieces_same(a, b);
}

static inline bool fk_is_same_entity(const fk_state *a, const fk_state *b) {
    return a && b && a->generation == b->generation;
}

static inline fk_entity fk_entity_of_state(uint32_t slot, const fk_state *state) {
    return (fk_entity){fk_handle_of(slot, state->generation).bits};
}

/// Where a state is put together. It has room for all that is added.
typedef struct fk_state_builder {
    const fk_compiled_protocol *protocol;
    fk_state *state;
} fk_state_builder;

/// With room for one of every piece.
fk_status fk_state_builder_init(fk_state_builder *builder, const fk_compiled_protocol *protocol);

static inline fk_piece *fk_end_of_pieces(const fk_state *state) {
    return (fk_piece *)(void *)((unsigned char *)state + state->size) - 1;
}

/// Makes the state longer by a piece of that size, and ends it there.
static inline void fk_state_extend(fk_state *state, uint32_t size) {
    state->size += size + (uint32_t)sizeof(fk_piece);
    *fk_end_of_pieces(state) = (fk_piece){.component = FK_NO_SENT_COMPONENT};
}

/// Starts a state with no pieces, and the id, the owner and the parent of `like` unless that is
/// NULL.
static inline fk_state *fk_state_builder_begin(fk_state_builder *builder, const fk_state *like) {
    fk_state *state = builder->state;
    *state = like
                 ? (fk_state){1, false, 0, like->generation, like->owner, like->parent, like->order}
                 : (fk_state){.holders = 1};
    fk_state_extend(state, sizeof(fk_state));
    return state;
}

/// Adds a piece after those of earlier components. An image is not written, and a snapshot is
/// NULL.
static inline const fk_piece *fk_state_builder_add(fk_state_builder *builder, uint32_t component) {
    const fk_sent_component *known = &builder->protocol->components[component];
    fk_piece *piece = fk_end_of_pieces(builder->state);
    *piece = (fk_piece){(uint16_t)component, (uint8_t)known->options->send, known->codec != NULL,
                        known->size};
    if (known->codec) {
        fk_store(fk_piece_data(piece), 0, sizeof(uint64_t));
        builder->state->has_containers = true;
    }
    fk_state_extend(builder->state, known->size);
    return piece;
}

/// Adds a copy of a piece, which holds its snapshot.
static inline void fk_state_builder_copy(fk_state_builder *builder, const fk_piece *piece) {
    memcpy(fk_end_of_pieces(builder->state), piece, sizeof *piece + piece->size);
    if (piece->is_container) {
        (*fk_piece_snapshot(piece))->holders++;
        builder->state->has_containers = true;
    }
    fk_state_extend(builder->state, piece->size);
}

/// Takes back the piece that was added last.
void fk_state_builder_undo(fk_state_builder *builder, const fk_piece *piece);

/// One of these two ends each state. The copy takes over the snapshots, or else is NULL.
fk_state *fk_state_builder_finish(fk_state_builder *builder);
void fk_state_builder_abandon(fk_state_builder *builder);

/// Lets the snapshots of `old` that `newer` replaces give up their blocks. Either may be NULL.
void fk_state_succeed(const fk_compiled_protocol *protocol, const fk_state *old,
                      const fk_state *newer);

/// It has one holder, and shares the snapshots. NULL if there is no memory.
fk_state *fk_state_copy(fk_recycler *memory, const fk_state *state);

/// The state no longer has containers, though it keeps their pieces.
void fk_state_release_snapshots(fk_recycler *memory, fk_state *state);

void fk_state_destroy(fk_recycler *memory, fk_state *state);

// These take NULL.

static inline fk_state *fk_state_hold(fk_state *state) {
    if (state) state->holders++;
    return state;
}

static inline void fk_state_release(fk_recycler *memory, fk_state *state) {
    FK_ASSERT(!state || state->holders > 0, "a state is released once for each holder");
    if (!state) return;
    state->holders--;
    if (!state->holders) fk_state_destroy(memory, state);
}

#endif
