// A packet's updates in the making. Nothing in it counts as sent until it is committed.
#ifndef FK_NET_SERVER_DRAFT_H
#define FK_NET_SERVER_DRAFT_H

#include "net/server/server.h"

typedef struct fk_drafted {
    fk_peer_slot *own;
    const fk_cached_update *update; ///< NULL for a removal.
    uint32_t slot;
} fk_drafted;

#define FK_NEAR_DRAFTED 512

typedef struct fk_draft {
    fk_server *server;
    fk_remote *remote;
    fk_encoder out, empty;
    fk_slot_cursor cursor, first_cursor;
    uint64_t room;      ///< The size in bits that the updates may bring the packet to.
    uint64_t most_bits; ///< Of one update, which then fits a packet that has the full size.
    size_t taken;       ///< How far the send queue's list has been gone through.
    bool takes_repeats;
    fk_drafted *items;
    size_t count, capacity;
    fk_drafted near[FK_NEAR_DRAFTED];
} fk_draft;

/// `out` has the payload's head. `spare_bits` is how much smaller the packet is than it could be.
void fk_draft_begin(fk_draft *draft, fk_server *server, fk_remote *remote, const fk_encoder *out,
                    const fk_sent_packet *known, uint64_t spare_bits);

/// Takes all updates out again. Those that came from the ranked slots are then on the list.
void fk_draft_clear(fk_draft *draft);

/// Adds updates from the send queue. Returns whether that is empty now.
bool fk_draft_fill(fk_draft *draft);

/// Counts the updates as sent in the next packet. False if there is no memory for that.
bool fk_draft_commit(fk_draft *draft, bool is_whole_alone);

void fk_draft_end(fk_draft *draft);

#endif
