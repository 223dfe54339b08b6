// The insides of a server.
//
// For each slot that concerns a peer it keeps the state that the peer has acknowledged, and for
// each packet on its way the states that it carried. An acknowledgement is the final word on every
// packet up to one, so the server knows exactly what the client had then, and an update need not
// name its baseline: that is the slot's last state up to the packet's reference.
#ifndef FK_NET_SERVER_H
#define FK_NET_SERVER_H

#include "net/capture.h"
#include "net/encoder.h"
#include "net/handshake.h"
#include "net/take.h"
#include "net/visibility.h"

#include <firkin/server.h>

typedef struct fk_transfer fk_transfer;

/// What a peer has of one slot, in one cache line.
typedef struct fk_sight {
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
} fk_sight;

#define FK_NAME fk_sight_pool
#define FK_VALUE fk_sight
#include <firkin/pool.h>

#define FK_NAME fk_sight_map
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

typedef struct fk_fragment {
    uint64_t transfer; ///< Its id.
    uint32_t first_cell, cell_count;
} fk_fragment;

/// An update or a fragment on its way.
typedef struct fk_flight {
    union {
        fk_baseline result;
        fk_fragment fragment;
    };
    uint32_t sight; ///< Its index. It outlives an update, but perhaps not a fragment.
    uint32_t slot;
    uint32_t waiting_since; ///< The sight's, to go back to if this is lost.
    bool is_fragment;
} fk_flight;

#define FK_NAME fk_flight_list
#define FK_VALUE fk_flight
#include <firkin/array.h>

#define FK_NAME fk_lesson_list
#define FK_VALUE fk_lesson
#include <firkin/array.h>

typedef struct fk_sent_packet {
    uint32_t tick; ///< Its low half.
    uint32_t flight_count;
} fk_sent_packet;

/// What is left to write for a peer in this tick.
typedef struct fk_agenda {
    fk_words64 entries; ///< A stack by slot until it is ranked, and then a heap by urgency.
    size_t count;
    size_t budget;
    uint32_t packets;
    uint64_t first_needed; ///< With all packets from this one on, the client has the whole tick.
    bool is_open, is_ranked;
    bool must_rank;        ///< If it takes more than one packet.
    bool is_behind;        ///< Something has been left out, so the tick will not be whole.
    bool delays_transfers; ///< One waits for memory, which later ones must not take.
} fk_agenda;

typedef struct fk_remote {
    fk_peer_options options;
    fk_handshake handshake;
    fk_visibility visibility;
    size_t budget; ///< Of the latest tick.

    fk_sight_pool sights;
    fk_sight_map indexes; ///< Of each slot's sight.
    fk_slot_set sighted;  ///< The keys of that.
    fk_slot_set pending;  ///< The slots that may have news.
    fk_slot_set flying;   ///< Those whose last state is in flight, and not confirmed.
    fk_slot_set
        oversized; ///< Those whose update has been found to fit no packet, and is still the same.
    fk_agenda agenda;
    size_t frozen_bytes;
    bool is_starving; ///< The same slots may be missing out each tick, so the next one is ranked.

    uint64_t sequence;  ///< Of the last packet. They count from 1.
    uint64_t reference; ///< The last that is known to have arrived.
    uint64_t resolved;  ///< Those after this one are in flight.
    fk_sent_packet packets[FK_WINDOW];
    fk_flight_list flights; ///< Oldest first, from `first_flight` on.
    size_t first_flight;

    fk_model model;
    bool model_number;
    uint64_t teacher; ///< The packet in flight whose lessons will be learnt if it arrives, or 0.
    fk_memo teacher_memo;
    fk_lesson_list lessons;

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
    uint32_t component_count;  ///< Those that have been seen to need no topic, or to have one.
    fk_protocol protocol;
    fk_capture capture;
    fk_remote_map remotes;
    bool has_tick; ///< The capture is of the latest tick.

    fk_takes takes;
    fk_script lead; ///< What goes around the updates.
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

// Sights: sight.c

// A pointer to a sight lasts until the peer gains another.

/// NULL for FK_NO_INDEX.
static inline fk_sight *fk_sight_at(const fk_remote *remote, uint32_t index) {
    return index == FK_NO_INDEX ? NULL : fk_sight_pool_at(&remote->sights, index);
}

static inline uint32_t fk_sight_index(const fk_remote *remote, uint32_t slot) {
    return fk_sight_map_get_or(&remote->indexes, slot, FK_NO_INDEX);
}

/// NULL if there is none.
static inline fk_sight *fk_sight_of(const fk_remote *remote, uint32_t slot) {
    return fk_sight_at(remote, fk_sight_index(remote, slot));
}

/// Makes one if need be. NULL if there is no memory.
fk_sight *fk_sight_for(fk_remote *remote, uint32_t slot);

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
static inline bool fk_sight_is_sure(const fk_sight *sight) {
    return (!sight->in_flight || sight->is_confirmed) && !sight->is_unknown && !sight->transfer;
}

/// The client may have anything of the slot, so its next update needs no baseline.
void fk_sight_start_over(fk_server *server, fk_sight *sight);

/// The peer has what it should. It drops the sight if that then says nothing.
void fk_sight_settle(fk_remote *remote, fk_sight *sight, uint32_t slot);

/// Gives its sets room for all the captured slots.
fk_status fk_remote_reach(const fk_server *server, fk_remote *remote);

/// Follows each update of the capture.
void fk_remote_note_changes(const fk_server *server, fk_remote *remote);

// Packets in flight: flight.c

/// Records the next packet, which has the last `count` flights, and holds their states.
void fk_launch(fk_server *server, fk_remote *remote, size_t count);

void fk_take_ack(fk_server *server, fk_remote *remote, const fk_ack *ack);

/// Gives up on the packets up to that one. Their slots start over.
void fk_forget_packets(fk_server *server, fk_remote *remote, uint64_t sequence);

// The order of a tick's updates: agenda.c

#define FK_LOOK_AHEAD 32

void fk_agenda_open(const fk_server *server, fk_remote *remote);

/// Orders what is left by urgency.
void fk_agenda_rank(const fk_server *server, fk_remote *remote);

static inline uint32_t fk_agenda_next(const fk_agenda *agenda) {
    return ~(uint32_t)*fk_words64_at(&agenda->entries, agenda->is_ranked ? 0 : agenda->count - 1);
}

/// Gives the indexes of the next slots' sights, and returns how many. It also fetches what their
/// updates need, which the other peers have pushed out of the caches, for all of them at once.
size_t fk_agenda_look_ahead(const fk_server *server, const fk_remote *remote,
                            uint32_t sights[FK_LOOK_AHEAD]);

void fk_agenda_drop(fk_agenda *agenda);

/// Moves the next slot of a ranked agenda behind all others.
void fk_agenda_postpone(fk_agenda *agenda);

#endif
