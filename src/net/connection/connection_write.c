// Wraps a payload in a packet: the header, an acknowledgement, the payload, fragments, the check.
#include "net/connection/connection.h"

#include <firkin/hash.h>

// After so long a silence, the server may be waiting for a greeting.
#define DOUBT_TICKS 8

static fk_packet_header with_fragments(fk_packet_header header) {
    header.flags |= FK_HAS_FRAGMENTS | FK_WANTS_ACK;
    return header;
}

static size_t size_of_header(fk_packet_header header) {
    fk_writer counter = fk_writer_to(NULL, 0);
    fk_packet_header_write(&counter, &header);
    return (size_t)counter.size;
}

// What the header may grow by when fragments are added.
static size_t header_growth(const fk_outgoing *out) {
    return fk_max_size(size_of_header(with_fragments(out->header)), out->header_size) -
           out->header_size;
}

static bool should_greet(const fk_connection *connection) {
    if (connection->handshake.is_server)
        return connection->handshake.is_disputed ||
               (connection->keeps_client_waiting && !connection->is_open);
    // A client may have answered a stray packet of an earlier connection, so it greets again.
    return !connection->received.newest ||
           (fk_connection_silence(connection) >= DOUBT_TICKS && !connection->has_just_greeted);
}

size_t fk_connection_greet(fk_connection *connection, unsigned char *packet, size_t room) {
    const fk_closing *closing = &connection->closing;
    fk_greeting greeting = {connection->attempt, connection->number, 0, connection->ticket};
    if (fk_connection_says_farewell(connection)) {
        if (!fk_closing_take_farewell(connection)) return 0;
        greeting.farewell = closing->cause;
        greeting.note = (fk_bytes){closing->reason, strlen(closing->reason)};
    } else {
        connection->has_just_greeted = should_greet(connection);
        if (!connection->has_just_greeted) return 0;
    }
    return fk_greeting_write(&connection->handshake, greeting, packet, room);
}

static unsigned flags_of(const fk_connection *connection) {
    // A server's payloads depend on what has arrived, so a client always acknowledges.
    if (connection->handshake.is_server)
        return FK_WANTS_ACK | (connection->owes_ack ? FK_HAS_ACK : 0) |
               (connection->is_confirmed ? 0 : FK_IS_OPENING);
    return FK_HAS_ACK |
           (fk_sent_fragments_is_empty(&connection->streams.in_flight) ? 0 : FK_WANTS_ACK);
}

fk_outgoing fk_connection_begin(fk_connection *connection, unsigned char *packet, size_t room) {
    FK_ASSERT(fk_connection_carries_data(connection) && room >= FK_MIN_PACKET_SIZE,
              "a data packet can be written");
    const uint64_t sequence = connection->sent.newest + 1;
    fk_outgoing out = {packet, room,
                       .header = {sequence, sequence - connection->sent.reference,
                                  connection->number, flags_of(connection), 0}};
    fk_writer front = fk_writer_to(packet, room - FK_CHECK_SIZE);
    fk_packet_header_write(&front, &out.header);
    out.header_size = (size_t)front.size;
    if (out.header.flags & FK_HAS_ACK) {
        fk_ack_write(&front, &connection->received, room / 4);
        out.ack = connection->received.horizon;
    }
    out.payload = packet + front.size;
    out.payload_room = front.room - (size_t)front.size;
    return out;
}

size_t fk_fragment_room(const fk_outgoing *out, size_t payload_size) {
    const size_t taken = payload_size + header_growth(out) + FK_FRAGMENTS_SIZE_SIZE;
    return out->payload_room - fk_min_size(out->payload_room, taken);
}

// Returns the new size. The flags change, so all after the header may move.
static size_t add_fragments(fk_connection *connection, const fk_outgoing *out, size_t size,
                            size_t room) {
    fk_writer fragments = fk_writer_to(out->packet + size + header_growth(out), room);
    fk_fragments_write(&connection->streams, &fragments, out->header.sequence);
    if (fragments.size == 0) return size;

    const fk_packet_header header = with_fragments(out->header);
    fk_writer whole = fk_writer_to(out->packet, out->room);
    memmove(out->packet + size_of_header(header), out->packet + out->header_size,
            size - out->header_size);
    fk_packet_header_write(&whole, &header);
    whole.size += size - out->header_size;
    memmove(fk_write_space(&whole, fragments.size), fragments.start, (size_t)fragments.size);
    fk_write_word(&whole, fragments.size, FK_FRAGMENTS_SIZE_SIZE);
    return (size_t)whole.size;
}

size_t fk_connection_finish(fk_connection *connection, const fk_outgoing *out, size_t payload_size,
                            bool adds_fragments) {
    FK_ASSERT(payload_size <= out->payload_room, "the payload fits");
    size_t size = (size_t)(out->payload - out->packet) + payload_size;
    if (adds_fragments && connection->streams.bytes_due)
        size = add_fragments(connection, out, size, fk_fragment_room(out, payload_size));
    const uint64_t hash =
        fk_hash_bytes(out->packet, size, connection->seeds[connection->handshake.is_server]);
    fk_store(out->packet + size, fk_data_check(hash, out->header.sequence, out->ack),
             FK_CHECK_SIZE);

    fk_sent_add(&connection->sent, connection->tick);
    fk_fragments_resolve(&connection->streams, &connection->sent);
    connection->owes_ack = false;
    if (!connection->handshake.is_server &&
        connection->timed_ack <= connection->received.reference &&
        out->ack > connection->timed_ack) {
        connection->timed_ack = out->ack;
        connection->timed_ack_tick = connection->tick;
    }
    return size + FK_CHECK_SIZE;
}
