// Checks a packet and takes it apart, and acts on it once its payload has been accepted.
#include "net/connection/connection.h"

#include "base/errors/problem.h"

#include <firkin/hash.h>

// A packet with no reference is taken after a gap of up to so many times what its bits can count.
#define MOST_PERIODS 8
#define MOST_RISE 16

// The header has too few bits of the sequence number, so the check decides. The sender's reference
// was acknowledged, which leaves a few numbers. Older ones are tried only to tell a repeat.
static bool find_sequence(const fk_received_window *received, fk_incoming *in, uint64_t hash,
                          uint32_t check) {
    fk_packet_header *header = &in->header;
    const uint64_t period = (uint64_t)1 << header->sequence_bits;
    const uint64_t highest = header->distance ? received->horizon + header->distance
                                              : received->newest + MOST_PERIODS * period,
                   lowest = header->distance ? header->distance : 1;
    for (uint64_t back = (highest - header->sequence) % period;
         back <= highest - lowest && highest - back + FK_WINDOW > received->newest;
         back += period) {
        if (fk_data_check(hash, highest - back, in->ack.sequence) != check) continue;
        header->sequence = highest - back;
        if (!header->distance) header->distance = header->sequence;
        return true;
    }
    return false;
}

static bool split_data(const fk_connection *connection, fk_bytes content, fk_incoming *in) {
    fk_reader reader = fk_reader_of(content, NULL, 0);
    in->header = fk_packet_header_read(&reader);
    if (in->header.flags & FK_HAS_ACK) in->ack = fk_ack_read(&reader, connection->sent.newest);
    if (in->header.flags & FK_HAS_FRAGMENTS &&
        fk_require(&reader, fk_unread(&reader) >= FK_FRAGMENTS_SIZE_SIZE, FK_CORRUPT)) {
        reader.end -= FK_FRAGMENTS_SIZE_SIZE;
        const size_t size = (size_t)fk_load(reader.end, FK_FRAGMENTS_SIZE_SIZE);
        if (size > fk_unread(&reader)) return false;
        in->fragment_bytes = (fk_bytes){reader.end -= size, size};
    }
    in->payload = (fk_bytes){reader.at, fk_unread(&reader)};
    return reader.status == FK_OK;
}

static bool inspect_data(const fk_connection *connection, fk_bytes packet, fk_incoming *in) {
    static const fk_received_window nothing = {0};
    const bool is_server = connection->handshake.is_server;
    fk_bytes content;
    uint32_t check;
    if (connection->handshake.is_disputed || connection->closing.is_final ||
        !fk_packet_split(packet, &content, &check) || !split_data(connection, content, in))
        return false;
    if (!is_server && !(in->header.flags & FK_WANTS_ACK)) return false;
    const uint32_t number = in->header.connection;
    in->opens = !is_server && in->header.flags & FK_IS_OPENING && !connection->closing.cause &&
                (!connection->is_open || fk_is_later(number, connection->number));
    if (in->opens ? in->ack.sequence != 0 : !connection->is_open) return false;
    const uint64_t seed = in->opens
                              ? fk_connection_seed(connection, true, connection->attempt, number)
                              : connection->seeds[!is_server];
    return find_sequence(in->opens ? &nothing : &connection->received, in,
                         fk_hash_bytes(content.data, content.size, seed), check);
}

static bool asks_to_open(const fk_connection *connection, fk_greeting greeting) {
    if (!connection->is_open) return true;
    if (greeting.attempt != connection->attempt)
        return !connection->is_confirmed || fk_is_later(greeting.attempt, connection->attempt);
    // A number that it cannot leave for this one is from an earlier server.
    return greeting.number && greeting.number != connection->number &&
           !fk_is_later(connection->number, greeting.number);
}

static fk_status inspect_greeting(fk_connection *connection, fk_bytes packet, fk_incoming *in,
                                  fk_problem *problem) {
    const fk_status status = fk_greeting_read(&connection->handshake, packet, connection->is_open,
                                              &in->greeting, problem);
    if (status == FK_CORRUPT && fk_connection_says_farewell(connection)) {
        connection->closing.owes_farewell |=
            connection->closing.is_ours && !connection->closing.is_shared;
        return fk_fail(problem, FK_EXISTS, "the connection has closed");
    }
    if (status == FK_CORRUPT)
        return fk_fail(problem, status, "the packet is damaged, too old or of another connection");
    fk_closing_read(connection, &in->greeting);
    in->opens = status == FK_OK && connection->handshake.is_server && !in->greeting.farewell &&
                !connection->closing.cause && !connection->handshake.is_disputed &&
                asks_to_open(connection, in->greeting);
    if (!connection->is_confirmed) connection->last_heard = connection->tick;
    return status;
}

fk_status fk_connection_inspect(fk_connection *connection, fk_bytes packet, fk_incoming *in,
                                fk_problem *problem) {
    memset(in, 0, offsetof(fk_incoming, fragments.items));
    in->greeting.attempt = connection->attempt;
    in->has_data = inspect_data(connection, packet, in);
    if (!in->has_data) return inspect_greeting(connection, packet, in, problem);
    return in->opens || fk_received_expects(&connection->received, in->header.sequence)
               ? FK_OK
               : fk_fail(problem, FK_EXISTS, "the packet is a repeat, or has been overtaken");
}

fk_status fk_connection_begin_read(fk_connection *connection, fk_incoming *in) {
    return fk_fragments_read(&connection->streams, in->fragment_bytes, &in->fragments);
}

static void add_sample(fk_round_trip *trip, uint64_t ticks) {
    const uint64_t sample = (ticks < UINT32_MAX ? ticks : UINT32_MAX) << 8;
    if (trip->mean == 0) trip->mean = sample;
    const uint64_t error = sample > trip->mean ? sample - trip->mean : trip->mean - sample;
    trip->deviation = (3 * trip->deviation + error) / 4;
    trip->mean = (7 * trip->mean + sample + (sample > trip->mean ? 7 : 0)) / 8;
}

// A client's clock goes by this, so a pause of the server must not count in full.
static void add_clients_sample(fk_round_trip *trip, uint64_t ticks) {
    const uint64_t most = trip->mean ? 2 * trip->mean / 256 + MOST_RISE : ticks;
    add_sample(trip, ticks < most ? ticks : most);
}

static void apply_ack(fk_connection *connection, const fk_ack *ack) {
    fk_sent_window *sent = &connection->sent;
    // One long silence says little about the next.
    const uint64_t age = connection->tick - sent->reference_tick + 1,
                   most = 2 * fk_connection_deadline(connection);
    add_sample(&connection->reference_age, age < most ? age : most);
    connection->packets_lost += fk_sent_acknowledge(sent, ack, connection->tick);
    fk_fragments_resolve(&connection->streams, sent);
    if (connection->handshake.is_server)
        add_sample(&connection->round_trip, connection->tick - sent->reference_tick + 1);
}

void fk_connection_end_read(fk_connection *connection, const fk_incoming *in, bool is_accepted) {
    connection->last_heard = connection->tick;
    if (!is_accepted) {
        fk_fragments_refuse(&connection->streams, &in->fragments);
        return;
    }
    const uint64_t reference = in->header.sequence - in->header.distance;
    if (reference > connection->received.reference && reference == connection->timed_ack)
        add_clients_sample(&connection->round_trip,
                           connection->tick - connection->timed_ack_tick + 1);
    fk_received_add(&connection->received, in->header.sequence, reference);
    fk_fragments_accept(&connection->streams, &in->fragments);
    if (in->ack.sequence > connection->sent.resolved) apply_ack(connection, &in->ack);
    connection->is_confirmed |= !(in->header.flags & FK_IS_OPENING);
    connection->owes_ack |= in->header.flags & FK_WANTS_ACK;
}
