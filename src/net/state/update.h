// Writes and reads the update of one slot. docs/protocol.md has the grammar.
#ifndef FK_NET_STATE_UPDATE_H
#define FK_NET_STATE_UPDATE_H

#include "net/coder/word_delta.h"
#include "net/connection/stream.h"
#include "net/state/state.h"

/// A state as one client gets it.
typedef struct fk_view {
    const fk_state *state; ///< NULL for none.
    bool is_parentless;    ///< The client may not know of the parent.
} fk_view;

/// How many of a packet's latest states a spawn may borrow its baseline from.
#define FK_MOST_LENDERS 32

/// Pieces whose bits the client already has, in a message of the transfer stream.
typedef struct fk_transferred {
    const struct fk_transferred *next;
    uint32_t component; ///< With its lists, if it has any.
    uint64_t message;
} fk_transferred;

typedef struct fk_update {
    fk_view target;
    bool is_hidden; ///< With no target: it is out of sight, and was not destroyed.

    fk_view baseline;      ///< It is used only if it is of the same entity.
    const fk_state *prior; ///< What the client had before that, with other images, or NULL.
    uint32_t ticks_from_baseline, ticks_from_prior; ///< To the target, and to the baseline.

    fk_view lender;           ///< What a spawn is written against instead.
    uint32_t lender_distance; ///< From 1, for the packet's last state.
    const fk_transferred *transferred;
} fk_update;

// Writing: update_write.c. Threads may do that at once.

void fk_write_update(fk_encoder *out, const fk_compiled_protocol *protocol,
                     const fk_update *update);

/// Writes the pieces of one component and its lists for an fk_transferred. `baseline` may be NULL.
void fk_write_pieces_of(fk_encoder *out, const fk_compiled_protocol *protocol, uint32_t component,
                        const fk_state *state, const fk_state *baseline);

/// About how many bits a spawn takes with that lender. It may stop once that is past `most`.
unsigned fk_spawn_distance(const fk_compiled_protocol *protocol, const fk_state *state,
                           const fk_state *lender, unsigned most);

// Reading: update_read.c

typedef struct fk_update_reader {
    fk_state_builder *builder;
    const fk_streams *streams;
    uint64_t seed; ///< For new containers.
    const fk_state *lenders[FK_MOST_LENDERS];
    uint32_t lender_count; ///< Of all the packet's states.
} fk_update_reader;

/// Returns the new state for the caller to release, or NULL for none or after a failure.
fk_state *fk_read_update(fk_decoder *in, fk_update_reader *reader, const fk_state *baseline,
                         const fk_state *prior, bool *is_hidden);

// What those two files share.

/// The first symbol. A reshape has its structure and then a second, for its change.
enum {
    FK_UPDATE_DESTROYED,
    FK_UPDATE_HIDDEN,
    FK_UPDATE_SPAWN,
    FK_UPDATE_RESHAPE,
    FK_UPDATE_CHANGE ///< Plus the code of its scale, or 0 if it does not use the prior.
};

/// A scale's code is a small float, with this many codes for each doubling.
enum { FK_SCALE_STEPS = 16, FK_MOST_SCALE = 64 * FK_UNIT_SCALE };

static inline uint32_t fk_scale_of_code(unsigned code) {
    return code < FK_SCALE_STEPS
               ? code
               : (FK_SCALE_STEPS + code % FK_SCALE_STEPS) << (code / FK_SCALE_STEPS - 1);
}

static inline unsigned fk_code_of_scale(uint32_t scale) {
    const unsigned shift = fk_bit_length(scale / (2 * FK_SCALE_STEPS));
    return FK_SCALE_STEPS * shift + ((scale + (1U << shift) / 2) >> shift);
}

/// The mask of one piece that has changed, below the bit that ends it.
#define FK_ONE_CHANGE 3U

/// Whether a plain change has no mask of pieces, since only one struct can have changed.
FK_INLINE bool fk_is_one_struct(const fk_state *state) {
    const fk_piece *first = fk_pieces_of(state).at;
    return first->component != FK_NO_SENT_COMPONENT && !first->is_container &&
           fk_piece_after(first)->component == FK_NO_SENT_COMPONENT;
}

/// The structure of a reshape or a spawn.
enum {
    FK_NEW_OWNER = 1,
    FK_NEW_PARENT = 2,
    FK_NEW_ORDER = 4,
    FK_NEW_COMPONENTS = 8,
    FK_USES_TRANSFERS = 16
};

#define FK_MESSAGE_NUMBER_BITS 15

/// `next` is one past the sent component that last came or went.
static inline uint32_t fk_toggle_context(const fk_compiled_protocol *protocol, uint32_t next) {
    return next ? protocol->components[next - 1].context + FK_SENT_COMPONENT_TOGGLE
                : FK_CONTEXT_FIRST_TOGGLE;
}

#endif
