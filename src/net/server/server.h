// The insides of a server.
//
// A tick does the work that all peers share. A peer's own work waits for its next packet, and
// touches nothing of another's, so that threads can write for several peers at once.
//
// An update need not name its baseline: that is the slot's last state up to the packet's reference,
// which both sides know, since an acknowledgement is the final word on every packet up to one.
#ifndef FK_NET_SERVER_SERVER_H
#define FK_NET_SERVER_SERVER_H

#include "net/inputs/inputs.h"
#include "net/messages/mailbox.h"
#include "net/server/send_queue.h"
#include "net/server/update_cache.h"
#include "net/server/visibility.h"

#define FK_COUNTED_TICKS 64
/// Where the ticks before those are counted together.
#define FK_OLDER_TICKS FK_COUNTED_TICKS

/// How many slots are not settled, by the tick of their baseline.
typedef struct fk_unsettled {
    uint32_t total;
    uint32_t by_tick[FK_COUNTED_TICKS + 1];
    uint64_t oldest_tick; ///< No later than that of any that is older.
    uint64_t now;
} fk_unsettled;

/// The top bits of an entry are its view, and whether it is a repeat.
enum { FK_ENTRY_VIEW_SHIFT = FK_SLOT_BITS, FK_ENTRY_IS_REPEAT_SHIFT = 31 };

/// In place of an entry's view, which is FK_VIEW_DESTROYED for any removal: it lacks components.
enum { FK_ENTRY_PARTIAL = FK_VIEW_HIDDEN };

/// A packet in flight that has updates.
typedef struct fk_sent_packet {
    struct fk_sent_packet *next;
    uint64_t sequence, tick;
    uint32_t count;
    uint16_t mean_size; ///< Of an update, in bits.
    bool is_whole_alone;
    uint32_t entries[];
} fk_sent_packet;

typedef struct fk_sent_packets {
    fk_sent_packet *oldest, *newest;
    fk_sent_packet *arrived; ///< The last that did, if its slots can be named by their places.
    uint32_t rest_ticks;     ///< Before that is tried again, after it has not paid.
    size_t update_count;
    uint64_t applied;   ///< The last reference that has been acted on.
    bool has_forgotten; ///< Since then, to keep the memory of a silent peer small.
} fk_sent_packets;

/// What has been written for a peer in this tick.
typedef struct fk_turn {
    size_t budget, budget_left;
    uint32_t packets, updates, repeats;
    fk_cache_space space;
    bool is_ranked;
    bool is_behind;       ///< Something has been left out, so the tick will not be whole.
    bool is_disturbed;    ///< Slots have become due or settled since its first packet.
    bool was_whole_alone; ///< The last tick fitted one packet, with room to spare.
    bool fragments_wait;  ///< The last packet had no room for them, so they go first in the next.
    bool has_withheld;    ///< The last that had room for them went without.
    bool owes_fragments;  ///< That was so when this tick began.
} fk_turn;

/// Which models a peer's client has.
typedef struct fk_peer_models {
    const fk_model *present, *coming;
    uint64_t message;   ///< The one that carries the coming model.
    uint64_t since;     ///< The first packet in the present one.
    bool present_place; ///< Of the client's two.
} fk_peer_models;

#define FK_NAME fk_large_slots
#define FK_KEY uint32_t
#define FK_VALUE struct fk_large_slot *
#include <firkin/map.h>

/// See transfer.h.
typedef struct fk_transfers {
    fk_large_slots slots;
    size_t bytes;
    uint32_t waiting_slot; ///< It lacked room in the tick below, which no other may now take.
    uint64_t waiting_tick;
    bool has_waiting, needs_check;
} fk_transfers;

typedef enum fk_admission_stage {
    FK_ADMISSION_UNASKED,
    FK_ADMISSION_WAITING,
    FK_ADMISSION_ACCEPTED
} fk_admission_stage;

typedef struct fk_admission {
    fk_admission_stage stage; ///< It moves only on a server that needs approval.
    fk_greeting request;      ///< The latest, with a copy of its ticket.
} fk_admission;

typedef struct fk_remote {
    fk_peer peer;
    fk_peer_options options;
    uint64_t tick;       ///< The last whose changes it has taken in.
    uint64_t first_tick; ///< Of this connection.
    fk_peer_slots slots;
    fk_unsettled unsettled;
    fk_visibility visibility;
    fk_send_queue queue;
    fk_turn turn;
    fk_sent_packets sent;
    fk_transfers transfers;
    fk_peer_models models;
    uint64_t bytes, packets;
    fk_admission admission;
    fk_mailbox mailbox;
    size_t messages_taken;                         ///< In this tick.
    uint64_t first_undecided_tick, undecided_tick; ///< Of its oldest and newest such messages.
    fk_input_receiver inputs;
    fk_connection connection;
    uint64_t costs[]; ///< In bits, by account. The overhead is the rest of `bytes`.
} fk_remote;

#define FK_NAME fk_remote_map
#define FK_VALUE fk_remote *
#include <firkin/slot_map.h>

#define FK_NAME fk_model_list
#define FK_VALUE fk_model *
#include <firkin/array.h>

typedef struct fk_learning {
    fk_learner learner;
    fk_model_list models; ///< Those that have been learnt and are in use. The last is the best.
    const fk_remote *sampled_peer; ///< Its updates are counted in this tick.
    uint32_t stride, countdown;    ///< One of so many is.
    uint32_t samples_left, next_peer;
    uint32_t candidates; ///< How many updates of this tick could have been counted.
    bool has_had_rooms;
} fk_learning;

struct fk_server {
    fk_recycler memory;
    fk_server_options options;
    uint32_t component_count; ///< How many of the world's have been looked at for the protocol.
    uint32_t connection_count;
    fk_compiled_protocol protocol;
    fk_capture capture;
    fk_remote_map remotes;
    fk_learning learning;
    uint64_t swept_bytes; ///< What the past states took after the last sweep.
    size_t account_count;
    uint64_t bytes, *costs; ///< Of the peers that have left.

    size_t last_sender, next_with_news; ///< Where among the peers the search for each goes on.
    bool is_asked_for_events;
    void *message_value;

    fk_problem problem;
    fk_update_cache cache;
    fk_spin_lock lock;  ///< For the next three, and for the holders of snapshots.
    fk_status deferred; ///< A failure in writing, for the next tick to report.
    uint32_t deferred_slot;
    fk_problem deferred_problem;
};

/// NULL if there is no such peer.
fk_remote *fk_remote_of(const fk_server *server, fk_peer peer);

/// Has the next tick report a failure in writing. `component` may be NULL.
void fk_defer_failure(fk_server *server, fk_status status, const char *words, uint32_t slot,
                      const fk_sent_component *component);

// Joining: admission.c

/// Acts on a greeting that asks for a new connection.
fk_status fk_admit(fk_server *server, fk_remote *remote, fk_greeting greeting);

/// fk_connection_close(), which may wait for the peer's messages.
fk_status fk_close_peer(fk_remote *remote, fk_close_cause cause, const char *reason, bool waits);

/// Disconnects the managed peers that are silent, and forgets those that have closed.
void fk_expire_peers(fk_server *server);

/// The game may have something to hide from a peer that it has not heard of yet.
static inline bool fk_awaits_game(const fk_server *server, const fk_remote *remote) {
    return remote->options.is_managed && server->is_asked_for_events &&
           !remote->connection.news.told_opening;
}

static inline bool fk_is_admitted(const fk_server *server, const fk_remote *remote) {
    return !server->options.needs_approval || remote->admission.stage == FK_ADMISSION_ACCEPTED;
}

// Sending messages: messages.c

/// Drops the messages about entities that the peer does not see, once their tick has come.
void fk_decide_messages(fk_server *server, fk_remote *remote);

/// Hands the reliable messages of the peer's tick to its connection.
void fk_flush_messages(fk_remote *remote);

/// Writes what comes before a payload's updates. Returns whether that has messages.
bool fk_write_front(fk_remote *remote, fk_outgoing *out);

// Keeping a peer's slots up to date: peer_changes.c

/// Acts on the acknowledgements that have been read, and takes in the latest tick.
void fk_remote_catch_up(fk_server *server, fk_remote *remote);

/// Its client has nothing now.
void fk_remote_start_over(fk_server *server, fk_remote *remote);

/// The peer should have that view of the slot.
void fk_set_view(fk_remote *remote, fk_peer_slot *own, uint32_t slot, unsigned view);

/// The last tick of which the client is known to have everything.
uint64_t fk_oldest_tick(const fk_unsettled *unsettled);

FK_INLINE uint32_t *fk_unsettled_count(fk_unsettled *unsettled, uint16_t acked_tick) {
    const bool is_recent = (uint16_t)(unsettled->now - acked_tick) < FK_COUNTED_TICKS;
    return &unsettled
                ->by_tick[FK_LIKELY(is_recent) ? acked_tick % FK_COUNTED_TICKS : FK_OLDER_TICKS];
}

FK_INLINE void fk_settle(fk_remote *remote, fk_peer_slot *own, uint32_t slot) {
    --*fk_unsettled_count(&remote->unsettled, own->acked_tick);
    remote->unsettled.total--;
    own->stage = FK_SLOT_SETTLED;
    own->was_sent = own->was_lost = false;
    fk_peer_slot_release(&remote->slots, own, slot);
}

// Packets in flight: sent_packets.c

/// Acts on the fates of the packets that have one.
void fk_apply_acks(fk_server *server, fk_remote *remote);

/// Whether a peer slot can still name that tick.
static inline bool fk_may_be_baseline(const fk_remote *remote, uint64_t tick) {
    return remote->tick - tick < FK_OLDEST_BASELINE;
}

/// The client has that view of the tick. `is_new` unless it had the same state before.
void fk_set_baseline(fk_remote *remote, fk_peer_slot *own, unsigned view, uint64_t tick,
                     bool is_new);

static inline size_t fk_unanswered_packets(const fk_remote *remote) {
    return (size_t)(remote->connection.sent.newest - remote->connection.sent.resolved);
}

/// Whether the peer is so far behind that it gets one packet a tick.
bool fk_remote_is_throttled(const fk_remote *remote);

/// Takes the packet over.
void fk_record_sent_packet(fk_remote *remote, fk_sent_packet *packet);

void fk_sent_packets_clear(fk_sent_packets *sent, fk_recycler *memory);

/// Lists the slots whose updates are on their way, unless those take more than `bits`.
bool fk_list_repeats(fk_remote *remote, size_t bits);

// The send queue: send_queue.c

FK_INLINE bool fk_is_due(const fk_peer_slot *own) {
    return own->stage >= FK_SLOT_LOST;
}

FK_INLINE void fk_enqueue(fk_remote *remote, const fk_peer_slot *own, uint32_t slot) {
    if (fk_words32_push(&remote->queue.list, fk_list_entry(own, slot)) != FK_OK)
        remote->queue.is_incomplete = true;
    remote->queue.is_uneven |= fk_is_uneven(own);
}

/// Prepares the queue for a tick's first packet.
void fk_send_queue_open(const fk_server *server, fk_remote *remote);

/// Drops what the last tick has sent, and ranks what it has left.
void fk_send_queue_close(const fk_server *server, fk_remote *remote);

/// Ranks what is on the list and has not been taken.
void fk_send_queue_rank(const fk_server *server, fk_remote *remote);

/// The class whose first slot is the most urgent, or NULL.
fk_priority_class *fk_most_urgent_class(const fk_send_queue *queue, uint64_t tick);
void fk_send_queue_pop(fk_send_queue *queue, fk_priority_class *from);

void fk_send_queue_clear(fk_send_queue *queue);

// Models: learning.c

/// Otherwise only the updates with nothing but components for all are counted.
static inline bool fk_learns_from_all(const fk_server *server) {
    return server->options.learns_from_hidden_state || server->protocol.sends == 1U << FK_SEND_ALL;
}

/// Learns from the last tick, and chooses the peer whose updates the coming one counts. Returns
/// whether it has freed a model.
bool fk_learning_tick(fk_server *server);
void fk_learning_free(fk_server *server);

/// Sends the peer a better model, or switches to one that has arrived.
void fk_update_models(fk_server *server, fk_remote *remote);

// Dropping past states: sweep.c

void fk_drop_past_states(fk_server *server);

#endif
