#include "net/client/client.h"
#include "net/server/server.h"

#include "support/forgery.h"

void forge_data(packet *forged, const fk_connection *receiver) {
    const fk_bytes content = {forged->bytes, forged->size - FK_CHECK_SIZE};
    const bool is_from_server = !receiver->handshake.is_server;
    fk_reader in = fk_reader_of(content, NULL, 0);
    const fk_packet_header header = fk_packet_header_read(&in);
    const uint64_t ack =
        header.flags & FK_HAS_ACK ? fk_ack_read(&in, receiver->sent.newest).sequence : 0;
    const uint64_t next = receiver->received.newest + 1,
                   sequence = next + fk_low_bits(header.sequence - next, header.sequence_bits);
    const uint64_t seed = fk_connection_seed(
        receiver, is_from_server, receiver->attempt,
        is_from_server && header.flags & FK_IS_OPENING ? header.connection : receiver->number);
    fk_store(forged->bytes + content.size,
             fk_data_check(fk_hash_bytes(content.data, content.size, seed), sequence, ack),
             FK_CHECK_SIZE);
}

void forge_greeting(packet *forged, const fk_connection *receiver) {
    const size_t size = forged->size - FK_CHECK_SIZE;
    const fk_packet_kind kind =
        receiver->handshake.is_server ? FK_PACKET_CLIENT_GREETING : FK_PACKET_SERVER_GREETING;
    fk_store(
        forged->bytes + size,
        fk_hash_bytes(forged->bytes, size, fk_check_seed(kind, receiver->handshake.session, 0)),
        FK_CHECK_SIZE);
}

const fk_connection *connection_of_client(const fk_client *client) {
    return &client->connection;
}

const fk_connection *connection_of_peer(const fk_server *server, fk_peer peer) {
    return &fk_remote_of(server, peer)->connection;
}
