// The insides of a server.
//
// For each slot that concerns a peer it keeps the state that the peer has acknowledged, and for
// each packet on its way the states that it carried. An acknowledgement is the final word on every
// packet up to one, so the server knows exactly what the client had then, and an update need not
// name its baseline: that is the slot's last state up to the packet's reference.
#ifndef FK_NET_SERVER_H
#define FK_NET_SERVER_H

#include "net/server/capture.h"
#include "net/coder/encoder.h"
#include "net/state/handshake.h"
#include "net/server/update_cache.h"
#include "net/server/visibility.h"

#include <firkin/server.h>

typedef struct fk_transfer fk_transfer;

/// What a peer has of one slot, in one cache line.
typedef struct fk_peer_slot {
    FK_ALIGNAS(64) fk_baseline acked;
    const fk_state *last_sent; ///< It is held only while an update is in flight.
    fk_transfer *transfer;
    uint32_t waiting_since; ///< A tick's low half.
    uint32_t frozen_size; ///< While the slot is oversized: what its transfer would take, if known.
    uint16_t repeat_size; ///< About what its last update took, or 0 if the baseline has changed.
    uint16_t in_flight;
    uint16_t outdated; ///< How many of those went before the first with the last state.
    bool is_confirmed; ///< That state has arrived, so those in flight only repeat it.
    bool is_waiting;
    bool is_unknown; ///< A packet was forgotten, so the client may have anything.
} fk_peer_slot;

#define FK_NAME fk_peer_slot_pool
#define FK_VALUE fk_peer_slot
#include <firkin/pool.h>

#define FK_NAME fk_peer_slot_map
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

typedef struct fk_fragment {
    uint64_t transfer; ///< Its id.
    uint32_t first_cell, cell_count;
} fk_fragment;

/// An update or a fragment on its way.
typedef struct fk_sent_update {
    union {
        fk_baseline result;
        fk_fragment fragment;
    };
    uint32_t peer_slot; ///< Its index. It outlives an update, but perhaps not a fragment.
    uint32_t slot;
    uint32_t waiting_since; ///< The peer slot's, to go back to if this is lost.
    bool is_fragment;
} fk_sent_update;

#define FK_NAME fk_sent_update_list
#define FK_VALUE fk_sent_update
#include <firkin/array.h>

#define FK_NAME fk_odds_update_list
#define FK_VALUE fk_odds_update
#include <firkin/array.h>

typedef struct fk_sent_packet {
    uint32_t tick; ///< Its low half.
    uint32_t sent_update_count;
} fk_sent_packet;

/// What is left to write for a peer in this tick.
typedef struct fk_send_queue {
    fk_words64 entries; ///< A stack by slot until it is ranked, and then a heap by urgency.
    size_t count;
    size_t budget;
    uint32_t packets;
    uint64_t first_needed; ///< With all packets from this one on, the client has the whole tick.
    bool is_open, is_ranked;
    bool must_rank;        ///< If it takes more than one packet.
    bool is_behind;        ///< Something has been left out, so the tick will not be whole.
    bool delays_transfers; ///< One waits for memory, which later ones must not take.
} fk_send_queue;

typedef struct fk_remote {
    fk_peer_options options;
    fk_handshake handshake;
    fk_visibility visibility;
    size_t budget; ///< Of the latest tick.

    fk_peer_slot_pool peer_slots;
    fk_peer_slot_map indexes; ///< Of each slot's peer slot.
    fk_slot_set known_slots;  ///< The keys of that.
    fk_slot_set pending;      ///< The slots that may have changed.
    fk_slot_set unconfirmed;  ///< Those whose last state is in flight, and not confirmed.
    fk_slot_set oversized;    ///< Those whose update fits no packet, and is still the same.
    fk_send_queue send_queue;
    size_t frozen_bytes;
    bool is_starving; ///< The same slots may be missing out each tick, so the next one is ranked.

    uint64_t sequence;  ///< Of the last packet. They count from 1.
    uint64_t reference; ///< The last that is known to have arrived.
    uint64_t resolved;  ///< Those after this one are in flight.
    fk_sent_packet packets[FK_WINDOW];
    fk_sent_update_list sent_updates; ///< Oldest first, from `first_sent_update` on.
    size_t first_sent_update;

    fk_model model;
    bool model_number;
    uint64_t model_update; ///< The packet in flight whose odds become the model, or 0.
    fk_memo model_update_memo;
    fk_odds_update_list odds_updates;

    fk_peer_stats stats;
    uint64_t round_trip;
    uint64_t *costs; ///< By account.
} fk_remote;

#define FK_NAME fk_remote_map
#define FK_VALUE fk_remote *
#include <firkin/slot_map.h>

struct fk_server {
    fk_recycler memory;
    fk_server_options options; ///< With the latest tick.
    uint32_t component_count;  ///< How many of the world's have been looked at for the protocol.
    fk_protocol protocol;
    fk_capture capture;
    fk_remote_map remotes;
    bool has_tick; ///< The capture is of the latest tick.

    fk_update_cache update_cache;
    fk_symbols lead; ///< What goes around the updates.
    fk_encoder packets, transfers;

    size_t account_count;
    uint64_t *costs;    ///< Of the peers that have left.
    fk_status deferred; ///< A failure in writing, for the next tick to report.
    fk_problem deferred_problem, problem;
};

static inline uint32_t fk_short_tick(const fk_server *server) {
    return (uint32_t)server->options.tick;
}

/// A packet counts as overhead, but for what is charged to other accounts.
static inline void fk_remote_charge(const fk_remote *remote, uint32_t account, uint64_t cost) {
    remote->costs[account] += cost;
    remote->costs[FK_OVERHEAD_ACCOUNT] -= cost;
}

/// NULL if there is no such peer.
fk_remote *fk_remote_of(const fk_server *server, fk_peer peer);

// Peer slots: peer_slot.c

// A pointer to a peer slot lasts until the peer gains another.

/// NULL for FK_NO_INDEX.
static inline fk_peer_slot *fk_peer_slot_at(const fk_remote *remote, uint32_t index) {
    return index == FK_NO_INDEX ? NULL : fk_peer_slot_pool_at(&remote->peer_slots, index);
}

static inline uint32_t fk_peer_slot_index(const fk_remote *remote, uint32_t slot) {
    return fk_peer_slot_map_get_or(&remote->indexes, slot, FK_NO_INDEX);
}

/// NULL if there is none.
static inline fk_peer_slot *fk_peer_slot_of(const fk_remote *remote, uint32_t slot) {
    return fk_peer_slot_at(remote, fk_peer_slot_index(remote, slot));
}

/// Makes one if need be. NULL if there is no memory.
fk_peer_slot *fk_peer_slot_for(fk_remote *remote, uint32_t slot);

/// Sets `*target` to the state that the peer should have, or NULL. False if that is out of date, or
/// has a parent that must be left out first.
static inline bool fk_find_target(const fk_server *server, const fk_remote *remote, uint32_t slot,
                                  fk_state **target) {
    const fk_captured *known = fk_captured_at(&server->capture, slot);
    *target = NULL;
    if (!fk_is_sent(&remote->visibility, slot)) return true;
    *target = known->state;
    if (known->state && fk_names_hidden_parent(&remote->visibility, known->state)) {
        if (!known->parentless) return false;
        *target = known->parentless;
    }
    return !known->is_stuck;
}

/// Whether the client surely has the acknowledged state, and will get no other.
static inline bool fk_peer_slot_is_sure(const fk_peer_slot *peer_slot) {
    return (!peer_slot->in_flight || peer_slot->is_confirmed) && !peer_slot->is_unknown &&
           !peer_slot->transfer;
}

/// The client may have anything of the slot, so its next update needs no baseline.
void fk_peer_slot_start_over(fk_server *server, fk_peer_slot *peer_slot);

/// The peer has what it should. It drops the peer slot if that is then empty.
void fk_peer_slot_settle(fk_remote *remote, fk_peer_slot *peer_slot, uint32_t slot);

/// Gives its sets room for all the captured slots.
fk_status fk_remote_reach(const fk_server *server, fk_remote *remote);

/// Follows each update of the capture.
void fk_remote_note_changes(const fk_server *server, fk_remote *remote);

// Packets in flight: sent_packets.c

/// Records the next packet, which has the last `count` sent updates, and holds their states.
void fk_record_sent_packet(fk_server *server, fk_remote *remote, size_t count);

void fk_apply_ack(fk_server *server, fk_remote *remote, const fk_ack *ack);

/// Gives up on the packets up to that one. Their slots start over.
void fk_forget_packets(fk_server *server, fk_remote *remote, uint64_t sequence);

// The order of a tick's updates: send_queue.c

#define FK_LOOK_AHEAD 32

void fk_send_queue_open(const fk_server *server, fk_remote *remote);

/// Orders what is left by urgency.
void fk_send_queue_rank(const fk_server *server, fk_remote *remote);

static inline uint32_t fk_send_queue_next(const fk_send_queue *send_queue) {
    return ~(uint32_t)*fk_words64_at(&send_queue->entries,
                                     send_queue->is_ranked ? 0 : send_queue->count - 1);
}

/// Gives the indexes of the next slots' peer slots, and returns how many. It also fetches what
/// their updates need, which the other peers have pushed out of the caches, for all of them at
/// once.
size_t fk_send_queue_look_ahead(const fk_server *server, const fk_remote *remote,
                                uint32_t peer_slots[FK_LOOK_AHEAD]);

void fk_send_queue_drop(fk_send_queue *send_queue);

/// Moves the next slot of a ranked send queue behind all others.
void fk_send_queue_postpone(fk_send_queue *send_queue);

#endif
