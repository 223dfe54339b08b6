// Writes and reads the update of one slot. docs/protocol.md has the grammar.
#ifndef FK_NET_STATE_UPDATE_H
#define FK_NET_STATE_UPDATE_H

#include "net/coder/decoder.h"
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

void fk_write_update(fk_encoder *out, const fk_protocol *protocol, const fk_update *update);

/// Writes the pieces of one component and its lists for an fk_transferred. `baseline` may be NULL.
void fk_write_pieces_of(fk_encoder *out, const fk_protocol *protocol, uint32_t component,
                        const fk_state *state, const fk_state *baseline);

/// About how many bits a spawn takes with that lender. It may stop once that is past `most`.
unsigned fk_spawn_distance(const fk_protocol *protocol, const fk_state *state,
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

/// The first symbol. A change has the mask of the first pieces in it.
enum {
    FK_FIRST_MASK_BITS = 4,
    FK_MASK_BITS = 6,
    FK_UPDATE_CHANGE = 0,
    FK_UPDATE_CHANGE_WITHOUT_PRIOR = 1 << FK_FIRST_MASK_BITS,
    FK_UPDATE_RESHAPE = 2 << FK_FIRST_MASK_BITS,
    FK_UPDATE_SPAWN,
    FK_UPDATE_DESTROYED,
    FK_UPDATE_HIDDEN
};

/// The structure of a reshape or a spawn.
enum {
    FK_NEW_OWNER = 1,
    FK_NEW_PARENT = 2,
    FK_NEW_ORDER = 4,
    FK_NEW_COMPONENTS = 8,
    FK_USES_PRIOR = 16,
    FK_USES_TRANSFERS = 32
};

#define FK_MESSAGE_NUMBER_BITS 15

/// `next` is one past the sent component that last came or went.
static inline uint32_t fk_toggle_context(const fk_protocol *protocol, uint32_t next) {
    return next ? protocol->components[next - 1].context + FK_SENT_COMPONENT_TOGGLE
                : FK_CONTEXT_FIRST_TOGGLE;
}

#endif
