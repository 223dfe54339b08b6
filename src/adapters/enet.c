#include <firkin/enet.h>

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

uint64_t fk_enet_session(const ENetPeer *connection) {
    return connection->connectID;
}

// Past this size, enet_peer_send() makes reliable fragments, which are resent when they are stale.
size_t fk_enet_max_packet_size(const ENetPeer *connection) {
    const ENetHost *host = connection->host;
    const size_t headers = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment) +
                           (host->checksum ? sizeof(enet_uint32) : 0);
    const size_t mtu = least(connection->mtu, ENET_PROTOCOL_MAXIMUM_MTU);
    return least(mtu - least(mtu, headers), host->maximumPacketSize);
}

// Asked before writing, since a packet that has been written counts as sent.
static fk_status check_channel(const ENetPeer *connection, uint8_t channel) {
    if (connection->state != ENET_PEER_STATE_CONNECTED) return FK_IO;
    if (channel >= connection->channelCount) return FK_INVALID;
    return fk_enet_max_packet_size(connection) < FK_MIN_PACKET_SIZE ? FK_INVALID : FK_OK;
}

// Unsequenced, because a client can use a packet that comes after a later one.
//
// When ENet's throttle drops a packet, it also drops those queued right behind it that have the
// same sequence number, which it takes for fragments. That number is 0 in every unsequenced packet
// and in every 65,536th reliable one, whose channel then waits for ever. So a throttled packet
// leaves with none ahead of it, and each send ends with a flush, since the throttle may start
// before the host's next service.
static fk_status queue(ENetPeer *connection, uint8_t channel, const unsigned char *bytes,
                       size_t size) {
    ENetPacket *packet = enet_packet_create(bytes, size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (!packet) return FK_NO_MEMORY;
    if (connection->packetThrottle < ENET_PEER_PACKET_THROTTLE_SCALE)
        enet_host_flush(connection->host);
    if (enet_peer_send(connection, channel, packet) == 0) return FK_OK;
    enet_packet_destroy(packet);
    return FK_NO_MEMORY;
}

fk_status fk_enet_server_send(fk_server *server, fk_peer peer, ENetPeer *connection,
                              uint8_t channel) {
    unsigned char bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    const size_t room = fk_enet_max_packet_size(connection);
    fk_peer_stats stats;
    fk_status status = check_channel(connection, channel);
    if (status == FK_OK) status = fk_server_peer_stats(server, peer, &stats);
    if (status != FK_OK) return status;
    for (size_t size; status == FK_OK && (size = fk_server_write(server, peer, bytes, room)) > 0;)
        status = queue(connection, channel, bytes, size);
    enet_host_flush(connection->host);
    return status;
}

fk_status fk_enet_server_receive(fk_server *server, fk_peer peer, const ENetPacket *packet) {
    return fk_server_read(server, peer, packet->data, packet->dataLength);
}

fk_status fk_enet_client_send(fk_client *client, ENetPeer *connection, uint8_t channel) {
    unsigned char bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    fk_status status = check_channel(connection, channel);
    if (status != FK_OK) return status;
    const size_t size = fk_client_write(client, bytes, fk_enet_max_packet_size(connection));
    if (size == 0) return FK_OK;
    status = queue(connection, channel, bytes, size);
    enet_host_flush(connection->host);
    return status;
}

fk_status fk_enet_client_receive(fk_client *client, const ENetPacket *packet) {
    const fk_status status = fk_client_read(client, packet->data, packet->dataLength);
    return status == FK_EXISTS ? FK_OK : status;
}
