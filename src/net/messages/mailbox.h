// The game's messages to and from one other end. It is the same on a server and on a client.
//
// They travel in batches: a tick, and then each one's type and value. A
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

/// After the type of a message that can name entities comes a byte, with a bit for each that the
/// receiver is to wait for. The last bit stands for all past so many.
#define FK_MOST_NAMED 7

/// A type and a value, in memory to recycle.
typedef struct fk_encoded_message {
    fk_queued_message head;
    unsigned char *bytes;
    fk_entity named[FK_MOST_NAMED]; ///< Only on a server.
    bool is_unreliable;
} fk_encoded_message;

fk_status fk_message_encode(const fk_compiled_protocol *protocol, uint32_t type, const void *value,
                            bool is_server, fk_encoded_message *out);

/// The byte of a message that names entities.
static inline unsigned char *fk_waits_of(fk_queued_message *message) {
    unsigned char *type = (unsigned char *)(message + 1);
    return type + (*type & 0x80 ? 2 : 1);
}

/// Where a message would go, and how full that would be.
typedef struct fk_queue_choice {
    fk_message_queue *queue;
    bool has_room;
    bool overflows; ///< It has more than twice its limit.
} fk_queue_choice;

/// An unreliable message that needs much of a packet goes as a reliable one, but has no room behind
/// a backlog.
fk_queue_choice fk_mailbox_choose_queue(fk_mailbox *box, const fk_encoded_message *message,
                                        size_t packet_size);

/// The bytes of the reliable messages that are queued or on their way.
size_t fk_mailbox_load(const fk_mailbox *box);

static inline bool fk_mailbox_is_sending(const fk_mailbox *box) {
    return fk_mailbox_load(box) || box->reliable.unlikely;
}

/// Drops the unreliable messages that have waited too long for a packet with room.
void fk_mailbox_expire(fk_mailbox *box, uint64_t tick);

// Messages of ticks after `tick` stay.

/// Hands reliable batches to the connection, as far as the other end has room.
void fk_mailbox_flush(fk_mailbox *box, uint64_t tick);

/// Writes the front of a payload, in at most about half of its room. Returns whether that has a
/// batch.
bool fk_mailbox_write(fk_mailbox *box, uint64_t tick, fk_outgoing *out);

// Receiving: mailbox_read.c

typedef struct fk_mail {
    fk_bytes batch;
    bool pauses;
} fk_mail;

/// Reads the front of a payload. The messages themselves are checked as they are taken, so a packet
/// costs no more than its own size.
fk_mail fk_mailbox_inspect(const fk_mailbox *box, const fk_incoming *packet, fk_reader *payload);

/// Follows the connection's acceptance of that packet.
void fk_mailbox_accept(fk_mailbox *box, const fk_incoming *packet, fk_mail mail);

bool fk_mailbox_has_mail(const fk_mailbox *box);

typedef bool (*fk_message_test)(void *context, const fk_message *message, unsigned waits);

/// Decodes the next message to `value`, and takes it if it passes the test, which may be NULL. Its
/// full tick is the nearest to `tick`. FK_NOT_FOUND if there is none, and FK_CORRUPT if it has
/// dropped the rest of a batch that no honest sender writes.
fk_status fk_mailbox_take(fk_mailbox *box, uint64_t tick, void *value, fk_message_test is_due,
                          void *context, fk_message *message);

#endif
