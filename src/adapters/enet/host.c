#include "adapters/enet/host.h"

#include "base/errors/problem.h"

// Firkin keeps to its own budget, so ENet's throttle is not to drop anything.
void fk_enet_prepare(ENetPeer *connection) {
    enet_peer_throttle_configure(connection, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
}

void fk_enet_queue(ENetPeer *connection, fk_bytes message) {
    ENetPacket *packet =
        enet_packet_create(message.data, message.size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && enet_peer_send(connection, 0, packet) != 0) enet_packet_destroy(packet);
}

void fk_enet_flush(fk_transport *transport, ENetHost *host) {
    enet_host_flush(host);
    transport->stats.bytes_sent += host->totalSentData;
    transport->stats.bytes_received += host->totalReceivedData;
    host->totalSentData = host->totalReceivedData = 0;
}

// ENet's own limits would let each stranger have it set aside 32 MiB.
ENetHost *fk_enet_new_host(const ENetAddress *address, size_t peers) {
    ENetHost *host = enet_host_create(address, peers, 1, 0, 0);
    if (!host) return NULL;
    host->maximumPacketSize = FK_MAX_LINK_MESSAGE;
    host->maximumWaitingData = (size_t)(address ? 16 : 1024) * FK_MAX_LINK_MESSAGE;
    return host;
}

fk_socket fk_enet_socket(const ENetHost *host) {
    return (fk_socket){(intptr_t)host->socket, .is_open = true};
}

ENetAddress fk_enet_address(const fk_address *address) {
    ENetAddress result = {.port = (uint16_t)address->port};
    memcpy(&result.host, address->ip.bytes + FK_IPV4_OFFSET, sizeof result.host);
    return result;
}

fk_status fk_enet_start(fk_address_list *found, fk_problem *problem) {
    const fk_status status = fk_keep_ipv4(found, "ENet", problem);
    if (status != FK_OK) return status;
    return enet_initialize() == 0 ? FK_OK : fk_fail(problem, FK_IO, "ENet cannot start");
}
