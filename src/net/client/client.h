// The insides of a client.
//
// For each slot it keeps every state that the server may still use as a baseline. A packet is
// read into new states, all the room for them is taken, and only then does anything change.
#ifndef FK_NET_CLIENT_H
#define FK_NET_CLIENT_H

#include "net/client/event_queue.h"
#include "net/client/family_index.h"
#include "net/inputs/inputs.h"
#include "net/messages/mailbox.h"
#include "net/state/payload.h"
#include "net/state/update.h"
#include "world/slot_set.h"

#include <firkin/client.h>

/// One state of a slot, which is NULL where it had no entity.
typedef struct fk_version {
    struct fk_version *older;
    fk_state *state;
    uint64_t sequence; ///< Of its packet, or of the one that completed its message.
    uint64_t tick;
} fk_version;

typedef struct fk_record {
    fk_version *newest;
    uint64_t reading; ///< The last one that was about this slot.
    uint32_t arrival; ///< In that reading, its index plus 1, or 0.
} fk_record;

#define FK_NAME fk_record_map
#define FK_KEY uint32_t
#define FK_VALUE fk_record
#include <firkin/map.h>

#define FK_NAME fk_tick_map
#define FK_KEY uint32_t
#define FK_VALUE uint64_t
#include <firkin/map.h>

/// A step from one state of a slot to another, which is about to be taken.
typedef struct fk_arrival {
    fk_version *version; ///< NULL if it only restores what the client has.
    const fk_state *old_state;
    fk_state *new_state;
    uint32_t slot;
    bool is_late;   ///< A newer state is there already, so this one is only kept as a baseline.
    bool is_hidden; ///< The entity of `old_state`, if it goes, was not destroyed on the server.
} fk_arrival;

#define FK_NAME fk_arrival_list
#define FK_VALUE fk_arrival
#include <firkin/array.h>

/// A slot that has had an update, and may have states to drop once the floor reaches that packet.
typedef struct fk_untidy_slot {
    uint32_t slot;
    uint32_t sequence; ///< Its low half.
} fk_untidy_slot;

#define FK_NAME fk_untidy_slots
#define FK_VALUE fk_untidy_slot
#include <firkin/array.h>

typedef struct fk_receipt {
    uint64_t sequence, tick;
    uint64_t floor; ///< Its sender had no use for a state that was overtaken by this packet's time.
    uint32_t *slots; ///< Of its updates, while a later packet may be written against them.
    uint32_t slot_count;
    uint32_t whole_count; ///< With so many packets up to this one, the tick is whole. Or 0.
} fk_receipt;

/// What the packets that have arrived have brought. A new connection starts it zeroed.
typedef struct fk_inbox {
    uint64_t floor; ///< States that were overtaken by this packet's time have been dropped.
    fk_receipt receipts[FK_WINDOW];
    uint64_t whole_sequence;
    uint64_t newest_change; ///< The last packet that brought the world a state.
    uint64_t current_tick, newest_tick;
    bool has_current_tick;
} fk_inbox;

static inline bool fk_has_all_of_tick(const fk_inbox *inbox, uint64_t tick) {
    return inbox->has_current_tick && !fk_is_before(inbox->current_tick, tick);
}

/// Is told of each state that a read has put in the world, while the slot's record has the last.
typedef struct fk_observer {
    void (*on_arrival)(void *context, const fk_arrival *arrival);
    void *context;
} fk_observer;

struct fk_client {
    fk_recycler memory;
    fk_client_options options;
    fk_world *world;
    fk_compiled_protocol protocol;
    fk_connection connection;
    fk_inbox inbox;
    uint32_t owner;
    uint32_t restarts; ///< How often it has forgotten a server.

    fk_mailbox mailbox;
    void *message_value;
    fk_input_sender inputs;
    bool has_clock; ///< That moves the connection's tick, which otherwise each write does.
    uint64_t written_tick, write_count;
    fk_observer observer;

    fk_model *models[2]; ///< The first starts as the built-in one.
    fk_state_builder builder;

    fk_record_map records;
    /// When the slots whose records are dropped were emptied, until the current tick gets there. A
    /// message may wait for one of them.
    fk_tick_map emptied;
    uint64_t swept_tick;
    fk_untidy_slots untidy; ///< From `first_untidy` on, in the order of their arrival.
    size_t first_untidy;
    uint64_t reading;   ///< Counts the tries to apply something.
    size_t visit_count; ///< How many of the untidy slots the latest one has added.
    fk_arrival_list arrivals;

    fk_family_index families;
    fk_words32 cyclic;       ///< Slots whose link to their parent would have made a cycle.
    uint64_t replacements;   ///< The world's, when it last showed the states.
    bool shrinks_containers; ///< The world has been full.

    fk_event_queue events;
    void *shown; ///< Room for any struct.
    fk_problem problem;
};

static inline const fk_state *fk_newest_state(const fk_record *record) {
    return record && record->newest ? record->newest->state : NULL;
}

/// The newest, or NULL unless the client has that entity.
const fk_version *fk_client_version_of(const fk_client *client, fk_entity entity);

// Messages and inputs: messages.c, send.c

/// fk_visit_elements() for the ids of entities in a message.
bool fk_visit_named_entities(const fk_client *client, const fk_message *message,
                             fk_element_visitor visitor, void *context);

/// fk_client_message(), if it passes a further test, which may be NULL. After a close all pass.
bool fk_client_take_message(fk_client *client,
                            bool (*is_due)(void *context, const fk_message *message), void *context,
                            fk_message *message);

/// FK_TOO_LARGE unless the ticket and an input each fit a packet.
fk_status fk_client_check_packet_size(const fk_client *client);

/// fk_client_input() for an image.
fk_status fk_client_add_input(fk_client *client, uint64_t tick, const unsigned char *image,
                              fk_drawn_moment seen);

// Which ticks have arrived: inbox.c

/// NULL if the packet has not arrived, or has left the window.
const fk_receipt *fk_receipt_of(const fk_inbox *inbox, uint64_t sequence);

/// Follows the connection's acceptance of the packet, and takes over the receipt's slots.
void fk_inbox_add(fk_client *client, fk_receipt receipt, uint64_t lag);

/// The floor that no packet which can still be taken lies below.
uint64_t fk_inbox_safe_floor(const fk_client *client);

/// Raises the floor, and drops the states and the lists of slots that were overtaken by then.
void fk_inbox_tidy(fk_client *client, uint64_t floor);

void fk_inbox_clear(fk_client *client);

/// The last packet that was not in flight when the server wrote that one.
static inline uint64_t fk_floor_of(uint64_t sequence, uint64_t reference) {
    return sequence - reference > FK_WINDOW ? sequence - FK_WINDOW - 1 : reference;
}

// The states of each slot: records.c

/// Starts with no arrivals.
void fk_reading_begin(fk_client *client);

/// The slot's record, made if need be, for this reading. It lasts until the next call.
/// FK_CORRUPT if the reading has had the slot already.
fk_status fk_reading_visit(fk_client *client, uint32_t slot, uint64_t sequence, fk_record **record);

/// Takes over the state, even if it fails.
fk_status fk_reading_add(fk_client *client, uint32_t slot, fk_record *record, fk_version version,
                         bool is_hidden);

/// If `status` is FK_OK, applies all the arrivals, with their events. Otherwise, or if that fails,
/// it drops them.
fk_status fk_reading_end(fk_client *client, fk_status status);

/// The slot's last version up to that packet, or NULL.
fk_version *fk_baseline_at(const fk_record *record, uint64_t sequence);

/// The entity's last version before that one with other images, or NULL.
fk_version *fk_prior_of(const fk_version *baseline);

/// Drops the states that were overtaken by the time of the inbox's floor.
void fk_records_tidy(fk_client *client);

void fk_records_clear(fk_client *client);

/// Destroys the server's entities, with events, and forgets all of the connection's packets.
fk_status fk_client_forget_server(fk_client *client);

// The world: mirror.c

/// Makes the world show the arrivals, or fails and changes nothing.
fk_status fk_mirror_arrivals(fk_client *client);

/// Whether the game has restored or loaded the world since then.
static inline bool fk_is_world_replaced(const fk_client *client) {
    return client->replacements != client->world->replacements;
}

// Events: events.c

/// Works out the arrivals' events, and lets their states share the snapshots that have not changed.
/// It may set `*batch` even if it fails.
fk_status fk_events_find(fk_client *client, fk_event_batch **batch);

#endif
