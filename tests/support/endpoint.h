// One end of a bare connection, with a model of the messages that it has sent.
#ifndef TESTS_ENDPOINT_H
#define TESTS_ENDPOINT_H

#include "net/connection/connection.h"
#include "support/party.h"

enum {
    IN_ORDER,
    ANY_ORDER
}; ///< How the messages of the first stream are taken, and of the others.
enum { MODELLED_MESSAGES = 4 * FK_MAX_OPEN_MESSAGES, LONGEST_MESSAGE = 1 << 16 };

typedef struct modelled_message {
    uint32_t size;
    bool is_awaited; ///< It has been neither taken nor cancelled.
    bool is_cancelled;
} modelled_message;

typedef struct endpoint {
    fk_connection connection;
    fk_problem problem;
    uint32_t opened;     ///< How many connections.
    bool refuses;        ///< Every payload, with FK_FULL.
    size_t payload_size; ///< Of the last packet that it accepted.
    size_t awaited;
    uint64_t sent[FK_STREAMS];
    modelled_message messages[FK_STREAMS][MODELLED_MESSAGES];
} endpoint;

/// "spot" and "hero", whose hashes are 1 and 2.
extern const fk_terms usual_terms;

/// Zeroed terms are the usual ones, and a zeroed limit lets a stream fill with the longest
/// messages.
endpoint *new_endpoint(fk_connection_options options, fk_allocator allocator);
void free_endpoint(endpoint *end);

/// A greeting, or data with as much of that payload as fits, or no bytes.
packet write_packet(endpoint *from, size_t payload_size, size_t room);
fk_status read_packet(endpoint *to, const packet *sent);

fk_status send_message(endpoint *from, unsigned stream, size_t size, bool is_kept);
void cancel_message(endpoint *from, unsigned stream, uint64_t number);

/// Takes what is whole, checks it against the sender's model, and returns how many there were.
size_t take_messages(endpoint *to, endpoint *from);

/// A tick in which the server's packet arrives, and then the client's. Messages are taken.
void trade(endpoint *server, endpoint *client);

/// Trades until all messages have been taken and acknowledged.
void drain(endpoint *server, endpoint *client);

#endif
