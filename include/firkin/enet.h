/// @file
/// Moves packets over ENet, which neither encrypts nor authenticates, and has only IPv4. It is a
/// static library of its own, `firkin::enet`. The first two calls make a transport. The rest are
/// for a game that keeps its own host, event loop and other channels:
///
///     case ENET_EVENT_TYPE_RECEIVE:
///         if (event.channelID == STATE) fk_enet_server_receive(server, peer, event.packet);
///         enet_packet_destroy(event.packet);
///     ...
///     fk_server_tick(server);
///     fk_enet_server_send(server, peer, connection, STATE);
#ifndef FK_ENET_H
#define FK_ENET_H

#include <firkin/transport.h>

#include <enet/enet.h>

FK_BEGIN_C

/// As fk_udp_server_create(). FK_INVALID for a `certificate` or a `key`, which it cannot use.
fk_status fk_enet_server_create(fk_transport **transport, fk_server *server, fk_allocator allocator,
                                const fk_listen_options *options, fk_problem *problem);

/// As fk_udp_client_create(). FK_INVALID for a `fingerprint` or `authorities`, which it cannot
/// check.
fk_status fk_enet_client_create(fk_transport **transport, fk_client *client, fk_allocator allocator,
                                const fk_connect_options *options, fk_problem *problem);

/// A session that is the same at both ends and new for each connection. A client has it from
/// enet_host_connect() on, and a server from the connect event on. It is no secret.
FK_PURE uint64_t fk_enet_session(const ENetPeer *connection);

/// The largest packet that ENet sends whole on this connection. The adapter writes none larger.
FK_PURE size_t fk_enet_max_packet_size(const ENetPeer *connection);

/// Sends all of the peer's packets of this tick. It flushes the host, so that a packet which ENet's
/// throttle drops takes no other with it.
/// - FK_IO: the connection is not up. That is normal just before its disconnect event.
/// - FK_INVALID: it has no such channel, or takes no packet of FK_MIN_PACKET_SIZE.
/// - FK_NOT_FOUND: the server has no such peer.
/// - FK_NO_MEMORY: ENet had none. The packet counts as lost, and is made up for like any other.
fk_status fk_enet_server_send(fk_server *server, fk_peer peer, ENetPeer *connection,
                              uint8_t channel);

/// fk_server_read() for a packet of that channel, which stays the caller's to destroy.
fk_status fk_enet_server_receive(fk_server *server, fk_peer peer, const ENetPacket *packet);

/// Sends the client's packet, if it has one. Call it after receiving: once each tick or, with a
/// clock, in every frame.
/// It flushes and fails as fk_enet_server_send() does.
fk_status fk_enet_client_send(fk_client *client, ENetPeer *connection, uint8_t channel);

/// fk_client_read() for a packet of that channel, which stays the caller's to destroy. One that is
/// a repeat or has been overtaken gives FK_OK.
fk_status fk_enet_client_receive(fk_client *client, const ENetPacket *packet);

FK_END_C

#endif
