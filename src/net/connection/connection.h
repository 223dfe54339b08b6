// One end of a connection. Both ends are alike: each numbers its packets, acknowledges the other's,
// measures the round trip and has reliable streams. A packet's payload is the caller's.
//
// A client greets the server with the number of its attempt. The server answers with data, whose
// check covers that and a connection number that it has never used. So no packet of one connection
// passes for one of another, whatever their sessions. A client only moves to a later number. After
// a silence it greets with the one that it has, so that even a new server can go past that.
#ifndef FK_NET_CONNECTION_CONNECTION_H
#define FK_NET_CONNECTION_CONNECTION_H

#include "net/connection/handshake.h"
#include "net/connection/stream.h"

#include <firkin/protocol.h>

typedef struct fk_connection_options {
    const fk_terms *terms; ///< They outlive the connection.
    uint64_t session;
    bool is_server;
    uint64_t tick;                      ///< The number of the tick before the first.
    uint64_t timeout;                   ///< In ticks. 0 means FK_DEFAULT_TIMEOUT.
    size_t incoming_limits[FK_STREAMS]; ///< Of all the messages that a stream holds.
    uint32_t linger;                    ///< How many ticks each stage of closing may take.
    fk_bytes ticket;                    ///< A client's. It outlives the connection.
} fk_connection_options;

/// Smoothed as in RFC 6298, in 256ths of a tick. Both are 0 until there is a sample.
typedef struct fk_round_trip {
    uint64_t mean, deviation;
} fk_round_trip;

/// The end that closes first lets its messages arrive. Then it sends farewells in place of data,
/// until the other end echoes one.
typedef struct fk_closing {
    uint8_t cause; ///< An fk_close_cause, or 0.
    bool is_ours;
    bool is_final;  ///< No more data flows.
    bool is_shared; ///< The other end knows.
    bool owes_farewell;
    uint64_t since; ///< When the present stage began.
    char reason[UINT8_MAX + 1];
} fk_closing;

/// What the game is still to be told, and has been.
typedef struct fk_connection_news {
    bool has_request, has_opening;
    bool told_opening, told_timeout, told_closing;
} fk_connection_news;

typedef struct fk_connection {
    fk_handshake handshake;
    uint32_t attempt, number;
    uint64_t seeds[2]; ///< Of the checks of the client's data, and of the server's.
    bool is_open;      ///< This end has those four.
    bool is_confirmed; ///< The other end has shown that it has them too.

    uint64_t tick, last_heard, timeout;
    fk_round_trip round_trip;
    fk_round_trip reference_age;        ///< When an acknowledgement replaces it.
    uint64_t timed_ack, timed_ack_tick; ///< A client times how soon one becomes the reference.
    uint64_t packets_lost;
    bool owes_ack, has_just_greeted;

    fk_bytes ticket;
    uint32_t linger;
    bool keeps_client_waiting; ///< A server's greetings then show that it is there.
    fk_closing closing;
    fk_connection_news news;

    fk_sent_window sent;
    fk_received_window received;
    fk_streams streams;
} fk_connection;

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_connection_init(fk_connection *connection, const fk_connection_options *options,
                             fk_allocator allocator);
void fk_connection_free(fk_connection *connection);

/// Starts again from the handshake.
void fk_connection_restart(fk_connection *connection, uint64_t session);

static inline uint64_t fk_connection_silence(const fk_connection *connection) {
    return connection->tick - connection->last_heard;
}

static inline bool fk_connection_is_timed_out(const fk_connection *connection) {
    return fk_connection_silence(connection) >= connection->timeout;
}

/// The age in ticks that the reference seldom passes.
uint64_t fk_connection_deadline(const fk_connection *connection);

/// Whether an acknowledgement is overdue.
static inline bool fk_connection_is_late(const fk_connection *connection) {
    return connection->tick - connection->sent.reference_tick > fk_connection_deadline(connection);
}

static inline double fk_in_ticks(uint64_t part_of_a_round_trip) {
    return (double)part_of_a_round_trip / 256;
}

/// Whether data can be written.
static inline bool fk_connection_carries_data(const fk_connection *connection) {
    return connection->is_open && !connection->closing.is_final;
}

/// A mismatch is told by greetings with the verdict.
static inline bool fk_connection_says_farewell(const fk_connection *connection) {
    return connection->closing.is_final && !connection->handshake.verdict;
}

// Closing, and events: closing.c

/// `reason` may be NULL. FK_EXISTS if it is closing already.
fk_status fk_connection_close(fk_connection *connection, fk_close_cause cause, const char *reason);

/// Closes at once and tells the other end nothing. One that was closing keeps its cause.
void fk_connection_abort(fk_connection *connection, const char *reason);

/// Goes on to the farewells, unless there are messages to wait for and time to.
void fk_connection_continue_closing(fk_connection *connection, bool has_messages);

/// Whether a farewell is to be written now.
bool fk_closing_take_farewell(fk_connection *connection);

/// Acts on a sound greeting, which may be a farewell, or on a verdict.
void fk_closing_read(fk_connection *connection, const fk_greeting *greeting);

/// Sets the kind, the cause and the reason, which may be written to `words`. While the game
/// `has_messages` to take, FK_CONNECTION_CLOSED waits a little.
bool fk_connection_next_event(fk_connection *connection, bool has_messages, fk_problem *words,
                              fk_connection_event *event);

// Writing: connection_write.c

/// Writes a greeting and returns its size, if the handshake calls for one. Otherwise it returns 0,
/// and data may be written if the connection carries any.
size_t fk_connection_greet(fk_connection *connection, unsigned char *packet, size_t room);

/// A data packet in the making. Nothing counts as sent until it is finished.
typedef struct fk_outgoing {
    unsigned char *packet;
    size_t room;
    fk_packet_header header;
    uint64_t ack; ///< The packet that it acknowledges, or 0.
    size_t header_size;
    unsigned char *payload; ///< For the caller to write to.
    size_t payload_room;
} fk_outgoing;

/// `room` is at least FK_MIN_PACKET_SIZE.
fk_outgoing fk_connection_begin(fk_connection *connection, unsigned char *packet, size_t room);

/// Takes the first bytes of the payload's room, which the caller has written.
static inline void fk_outgoing_advance(fk_outgoing *out, size_t size) {
    out->payload += size;
    out->payload_room -= size;
}

/// The room that fragments would have after a payload of that size.
size_t fk_fragment_room(const fk_outgoing *out, size_t payload_size);

/// Returns the packet's size. Its sequence number is then `sent.newest`.
size_t fk_connection_finish(fk_connection *connection, const fk_outgoing *out, size_t payload_size,
                            bool adds_fragments);

// Reading: connection_read.c

typedef struct fk_incoming {
    bool has_data; ///< Otherwise it is a greeting.
    /// It starts another connection. Unless the caller drops the packet, it clears all that it has
    /// of the present one and calls fk_connection_open().
    bool opens;
    fk_greeting greeting; ///< Of data, only this end's attempt.
    fk_packet_header header;
    fk_ack ack;
    fk_bytes payload, fragment_bytes;
    fk_fragment_list fragments;
} fk_incoming;

/// Checks a packet and takes it apart. FK_EXISTS for one that is a repeat or too late, FK_CORRUPT
/// or FK_MISMATCH. Each has a problem.
fk_status fk_connection_inspect(fk_connection *connection, fk_bytes packet, fk_incoming *in,
                                fk_problem *problem);

/// A server gives a number that it has not used, which is raised past the client's and the last
/// connection's if need be. A client's is in the packet.
void fk_connection_open(fk_connection *connection, fk_greeting greeting, uint32_t number);

/// Stores the fragments of a data packet. fk_connection_end_read() follows, even after a failure.
fk_status fk_connection_begin_read(fk_connection *connection, fk_incoming *in);

/// A packet that is not accepted changes nothing, and will be reported lost.
void fk_connection_end_read(fk_connection *connection, const fk_incoming *in, bool is_accepted);

// What those two files share.

/// The size of the fragments comes last, in this many bytes.
#define FK_FRAGMENTS_SIZE_SIZE 2

uint64_t fk_connection_seed(const fk_connection *connection, bool is_from_server, uint32_t attempt,
                            uint32_t number);

/// Of two attempts or two numbers, which wrap.
static inline bool fk_is_later(uint32_t count, uint32_t other) {
    return count != other && count - other <= INT32_MAX;
}

#endif
