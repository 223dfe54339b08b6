/// @file
/// What a server and its clients say to each other besides state. Both sides name one protocol,
/// usually from a shared header, and the handshake compares them.
///
///     enum { CHAT, BUY };
///     static const fk_message_type messages[] = {
///         [CHAT] = {.name = "chat", .schema = &chat_schema},
///         [BUY] = {.name = "buy", .schema = &buy_schema, .from_client = true},
///     };
///     static const fk_protocol protocol = {messages, 2, .input = &controls_schema};
#ifndef FK_PROTOCOL_H
#define FK_PROTOCOL_H

#include <firkin/packet_sizes.h>
#include <firkin/world.h>

FK_BEGIN_C

#define FK_MAX_MESSAGE_TYPES 4096
/// Of the struct that is an input.
#define FK_MAX_INPUT_SIZE 256
/// How many ticks an input may be ahead of the server, and how long a late one is kept.
#define FK_MAX_INPUT_LEAD 128
#define FK_MAX_TICKET_SIZE 1024

/// Names one connection. A zeroed one is null.
typedef struct fk_peer {
    uint64_t bits;
} fk_peer;

/// By default a message goes to clients, and arrives once and in order.
typedef struct fk_message_type {
    const char *name;
    const fk_schema *schema; ///< NULL for a message with no value. It can have no list.
    bool from_client;        ///< A client may send it too.
    bool is_unreliable;      ///< It may be lost or overtaken, and is not sent into a backlog.
} fk_message_type;

/// What it points at must outlive the server or the client.
typedef struct fk_protocol {
    const fk_message_type *messages; ///< A message's type is its index here.
    size_t message_count;
    const fk_schema *input; ///< What a client sends in each tick, or NULL.
    uint32_t tick_rate;     ///< In a second, up to 1,000. 0 means 60.
    /// How much of the messages to or from one peer can wait. Each counts as its encoded size plus
    /// about 32. 0 means 256 KiB, and it is from 1 KiB to 256 MiB.
    size_t max_queued_bytes;
} fk_protocol;

/// FK_INVALID for a message with no name or with another's, a faulty schema or a list, and
/// FK_TOO_LARGE past a limit. The problem names the cause.
FK_API fk_status fk_protocol_check(const fk_protocol *protocol, fk_problem *problem);

typedef struct fk_message {
    uint32_t type;
    const void *value; ///< It lasts until the next message is asked for. NULL if it has no schema.
    fk_peer peer;      ///< Who sent it, on a server.
    uint32_t owner;    ///< That peer's.
    /// On a client, the tick that it was sent with. On a server, the one that is made next.
    uint64_t tick;
} fk_message;

typedef enum fk_connection_event_kind {
    /// A client waits for fk_server_accept() or fk_server_kick(). Only with `needs_approval`.
    FK_CONNECTION_REQUESTED = 1,
    FK_CONNECTION_OPENED,    ///< State flows from now on. It comes once for a peer or a client.
    FK_CONNECTION_TIMED_OUT, ///< The other side has been silent. The game decides what follows.
    FK_CONNECTION_RESUMED,   ///< It has been heard again, and no message was lost.
    FK_CONNECTION_REOPENED,  ///< It is a new connection. The old one's messages are gone.
    /// Nothing more flows. The other side has been told, or has had its time to hear it.
    FK_CONNECTION_CLOSED
} fk_connection_event_kind;

typedef enum fk_close_cause {
    FK_CLOSED_MISMATCH = 1, ///< The components or the protocols differ.
    FK_CLOSED_LEFT,         ///< By fk_client_leave().
    FK_CLOSED_REFUSED,      ///< By fk_server_kick(), before any state was sent.
    FK_CLOSED_KICKED,
    FK_CLOSED_TOO_SLOW,    ///< The client did not keep up with the messages to all.
    FK_CLOSED_DISCONNECTED ///< The transport gave the connection up, or the peer expired.
} fk_close_cause;

/// What does not apply is zero. The pointers last until the next event, read, tick or leave.
typedef struct fk_connection_event {
    fk_connection_event_kind kind;
    fk_peer peer; ///< On a server.
    uint32_t owner;
    fk_bytes ticket; ///< On a server: what the client brought.
    fk_close_cause cause;
    const char *reason; ///< Why it timed out or closed, in words. Otherwise "".
} fk_connection_event;

/// A time between two ticks.
typedef struct fk_moment {
    uint64_t tick;
    double fraction; ///< Of the way to the next, from 0 up to below 1.
} fk_moment;

FK_END_C

#endif
