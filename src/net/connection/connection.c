// The life of a connection.
#include "net/connection/connection.h"

#include <firkin/hash.h>

// Until there is a sample, an acknowledgement is expected within this many ticks.
#define FIRST_DEADLINE 16
#define LEAST_SLACK 1

fk_status fk_connection_init(fk_connection *connection, const fk_connection_options *options,
                             fk_allocator allocator) {
    *connection =
        (fk_connection){{options->terms, options->session, .is_server = options->is_server},
                        .tick = options->tick,
                        .last_heard = options->tick,
                        .timeout = options->timeout ? options->timeout : FK_DEFAULT_TIMEOUT,
                        .ticket = options->ticket,
                        .linger = options->linger};
    return fk_streams_init(&connection->streams, allocator, options->incoming_limits);
}

void fk_connection_free(fk_connection *connection) {
    fk_streams_free(&connection->streams);
}

static void reset(fk_connection *connection, uint64_t session, uint32_t attempt) {
    const fk_handshake *old = &connection->handshake;
    fk_streams_clear(&connection->streams);
    *connection = (fk_connection){{old->terms, session, .is_server = old->is_server},
                                  attempt,
                                  old->is_server ? connection->number : 0,
                                  .tick = connection->tick,
                                  .last_heard = connection->tick,
                                  .timeout = connection->timeout,
                                  .packets_lost = connection->packets_lost,
                                  .ticket = connection->ticket,
                                  .linger = connection->linger,
                                  .news = {.told_opening = connection->news.told_opening},
                                  .sent = {.reference_tick = connection->tick},
                                  .streams = connection->streams};
}

void fk_connection_restart(fk_connection *connection, uint64_t session) {
    reset(connection, session, connection->attempt + 1);
}

uint64_t fk_connection_seed(const fk_connection *connection, bool is_from_server, uint32_t attempt,
                            uint32_t number) {
    return fk_check_seed(
        is_from_server ? FK_PACKET_SERVER_DATA : FK_PACKET_CLIENT_DATA,
        connection->handshake.session,
        fk_hash_u64((uint64_t)attempt << 32 | number, connection->handshake.terms->hash));
}

// 0 stands for none.
static uint32_t raised_past(uint32_t number, uint32_t used) {
    if (used && !fk_is_later(number, used)) number = used + 1;
    return number ? number : 1;
}

void fk_connection_open(fk_connection *connection, fk_greeting greeting, uint32_t number) {
    if (connection->handshake.is_server)
        number = raised_past(raised_past(number, connection->number), greeting.number);
    reset(connection, connection->handshake.session, greeting.attempt);
    connection->number = number;
    connection->is_open = connection->news.has_opening = true;
    for (unsigned i = 0; i < 2; i++)
        connection->seeds[i] = fk_connection_seed(connection, i, connection->attempt, number);
}

uint64_t fk_connection_deadline(const fk_connection *connection) {
    const fk_round_trip trip = connection->reference_age;
    return trip.mean ? (trip.mean + 4 * trip.deviation) / 256 + LEAST_SLACK : FIRST_DEADLINE;
}
