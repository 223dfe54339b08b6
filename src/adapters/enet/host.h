// What the two sides of the ENet transport share. adapters/enet.c is for a game with a host of its
// own, and can be compiled alone.
#ifndef FK_ADAPTERS_ENET_HOST_H
#define FK_ADAPTERS_ENET_HOST_H

#include "adapters/os/socket.h"
#include "adapters/transport/transport.h"

#include <firkin/enet.h>

/// The data of a disconnect. A timeout has 0.
#define FK_ENET_FAREWELL 1
/// A flood must not keep a poll from ending.
#define FK_ENET_MOST_EVENTS 0x10000

/// Starts ENet, and keeps the addresses that it can use.
fk_status fk_enet_start(fk_address_list *found, fk_problem *problem);

ENetAddress fk_enet_address(const fk_address *address);

/// `address` is NULL for a client. NULL on failure.
ENetHost *fk_enet_new_host(const ENetAddress *address, size_t peers);

fk_socket fk_enet_socket(const ENetHost *host);

/// For a connection that has just been made.
void fk_enet_prepare(ENetPeer *connection);

void fk_enet_queue(ENetPeer *connection, fk_bytes message);

/// Sends what is queued, and counts the host's bytes.
void fk_enet_flush(fk_transport *transport, ENetHost *host);

#endif
