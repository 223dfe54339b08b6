// The game's messages to and from one other end. It is the same on a server and on a client.
//
// Those of one tick travel together, as a batch: the tick, and then each one's type and value. A
// reliable batch is a message of the connection's stream, where it stays until it has been taken.
// An unreliable one is at the front of a payload.
//
// A receiver that holds too much says so in each packet, and the sender then starts no batch. So an
// honest sender is never refused, and the state or the inputs beside its messages keep flowing.
#ifndef FK_NET_MESSAGES_MAILBOX_H
#define FK_NET_MESSAGES_MAILBOX_H

#include "net/connection/connection.h"
#include "net/messages/message_queue.h"
#include "net/state/protocol.h"

typedef struct fk_mailbox {
    const fk_compiled_protocol *protocol;
    fk_connection *connection;
    fk_message_queue reliable, unreliable; ///< What has not been written yet.
    fk_message_queue received;             ///< Unreliable batches.
    size_t taken[2]; ///< The bytes of the oldest reliable batch, and of the oldest unreliable one.
    bool is_paused;  ///< The other end holds too much.
} fk_mailbox;

/// The most batches that are on their way, and that a receiver holds before it pauses the sender.
#define FK_MOST_BATCHES (FK_MAX_OPEN_MESSAGES / 2)

/// What a receiver holds when it pauses the sender, and as much again that was on its way.
static inline size_t fk_incoming_message_limit(const fk_compiled_protocol *protocol) {
    return protocol->declared.message_count ? 2 * protocol->declared.max_queued_bytes : 0;
}

/// Drops all but the reliable batches, which go with the connection's streams.
void fk_mailbox_clear(fk_mailbox *box);

// Sending: mailbox_write.c

/// A type and a value, in memory to recycle.
typedef struct fk_encoded_message {
    unsigned char *bytes;
    uint32_t size;
    bool is_unreliable;
} fk_encoded_message;

fk_status fk_message_encode(const fk_compiled_protocol *protocol, uint32_t type, const void *value,
                            fk_encoded_message *out);

/// The queue for a message. An unreliable one that needs much of a packet goes as a reliable one.
fk_message_queue *fk_mailbox_queue_for(fk_mailbox *box, const fk_encoded_message *message,
                                       size_t packet_size);

/// What the queue would hold with the message, and with the batches that are on their way.
size_t fk_mailbox_load(const fk_mailbox *box, const fk_message_queue *queue,
                       const fk_encoded_message *message);

/// Whether a reliable message has not been acknowledged yet.
bool fk_mailbox_is_sending(const fk_mailbox *box);

/// Which of the queued messages may leave.
typedef struct fk_departure {
    uint64_t tick;                                                      ///< Later ones wait.
    bool (*is_wanted)(void *context, const fk_queued_message *message); ///< If it names an entity.
    void *context;
} fk_departure;

/// Hands reliable batches to the connection, as far as the other end has room.
void fk_mailbox_flush(fk_mailbox *box, const fk_departure *departure);

/// Drops the unreliable messages that have waited too long for a packet with room.
void fk_mailbox_expire(fk_mailbox *box, uint64_t tick);

/// Writes the front of a payload, in at most about half of its room. Returns whether that has a
/// batch.
bool fk_mailbox_write(fk_mailbox *box, const fk_departure *departure, fk_outgoing *out);

// Receiving: mailbox_read.c

typedef struct fk_mail {
    fk_bytes batch;
    bool pauses;
} fk_mail;

/// Reads the front of a payload, and checks that and the batches that the packet completes.
fk_mail fk_mailbox_inspect(const fk_mailbox *box, const fk_incoming *packet, fk_reader *payload);

/// Follows the connection's acceptance of that packet.
void fk_mailbox_accept(fk_mailbox *box, const fk_incoming *packet, fk_mail mail);

bool fk_mailbox_has_mail(const fk_mailbox *box);

typedef bool (*fk_message_test)(void *context, const fk_message *message);

/// Decodes the next message to `value`, and takes it if it passes the test, which may be NULL.
/// The full tick is the nearest to `tick`.
bool fk_mailbox_take(fk_mailbox *box, uint64_t tick, void *value, fk_message_test is_due,
                     void *context, fk_message *message);

#endif
