// The slots whose update fits no packet.
//
// A large component travels as a message of the transfer stream, while the entity's updates go on
// with the value of it that the client has. Once the message has arrived, an update names it. If
// the rest is still too large, the whole update is a message, and the entity waits for it.
//
// Such a client has states that no tick had, so the peer keeps its own copies of them.
#ifndef FK_NET_SERVER_TRANSFER_H
#define FK_NET_SERVER_TRANSFER_H

#include "net/server/server.h"

/// A change that takes no more than this, or than a packet, stays with the rest of its entity.
#define FK_MOST_UNSPLIT_BYTES 4096

#define FK_WHOLE_UPDATE UINT32_MAX

typedef struct fk_transfer {
    fk_transferred named; ///< Its component is FK_WHOLE_UPDATE, or a sent one.
    struct fk_transfer *next;
    fk_state *state; ///< What it brings.
    uint64_t size;
    uint32_t account; ///< The one that most of it is owed to.
    bool is_started;
    bool is_partial; ///< These three are of a whole update.
    uint8_t view;
    uint64_t tick;
} fk_transfer;

typedef struct fk_sent_state {
    struct fk_sent_state *older;
    fk_state *state;
    uint64_t sequence;
    bool is_partial; ///< A component is older than the packet, or missing.
} fk_sent_state;

typedef struct fk_large_slot {
    uint64_t last_ordinary; ///< No later packet has an ordinary update of the slot.
    bool has_own_states;    ///< Once those are all resolved. The rest is unused before.
    bool is_unknown;        ///< The client may have any state of the entity.
    bool was_cancelled;     ///< So the next whole update has only what cannot become forbidden.
    bool was_refused;       ///< A whole update was too large, so it is cut as small as can be.
    uint32_t generation;
    fk_state *acked;
    fk_sent_state *in_flight; ///< The newest first.
    fk_sent_state *drafted;
    fk_transfer *transfers;
} fk_large_slot;

// The life of a large slot: transfer.c

/// Makes one if need be. NULL if there is no memory.
fk_large_slot *fk_large_slot_for(fk_server *server, fk_remote *remote, fk_peer_slot *own,
                                 uint32_t slot);

static inline fk_large_slot *fk_large_slot_of(const fk_remote *remote, uint32_t slot) {
    return fk_large_slots_get_or(&remote->transfers.slots, slot, NULL);
}

/// The packet that is being finished has an update of the slot.
void fk_large_slot_sent(fk_server *server, fk_remote *remote, uint32_t slot);

void fk_large_slot_resolve(fk_server *server, fk_remote *remote, uint32_t slot, uint64_t sequence,
                           fk_fate fate);

/// Ends the transfers that have arrived or become forbidden, and the large slots that are no more.
void fk_transfers_check(fk_server *server, fk_remote *remote);

/// Puts the large slots that are due on the send queue.
void fk_transfers_enqueue(fk_remote *remote);

/// Charges the fragments of the last packet.
void fk_transfers_charge(fk_remote *remote);

/// A zeroed peer is safe.
void fk_transfers_clear(fk_server *server, fk_remote *remote);

/// Cancels it, unless the client is done with it.
void fk_transfer_end(fk_server *server, fk_remote *remote, fk_large_slot *large,
                     fk_transfer *transfer);

/// A peer's own copy of a state, or NULL. Releasing one takes NULL.
fk_state *fk_copy_view(fk_server *server, fk_view view);
void fk_release_copy(fk_server *server, fk_state *state);

void fk_free_sent_states(fk_server *server, fk_sent_state *newest);

/// Whether two states, which may be NULL, have the same of a component and its lists.
bool fk_have_same_pieces(const fk_compiled_protocol *protocol, const fk_state *a, const fk_state *b,
                         uint32_t component);

// Its next update: large_update.c

/// Starts what transfers the slot needs, and gives an update of at most `most_bits` if there is one
/// to send now. That is then the slot's drafted state.
const fk_cached_update *fk_large_update(fk_server *server, fk_remote *remote, fk_peer_slot *own,
                                        uint32_t slot, uint64_t most_bits);

#endif
