// Stands between one client and the server of network.h, and keeps every datagram.
#ifndef TESTS_ADAPTERS_RELAY_H
#define TESTS_ADAPTERS_RELAY_H

#include "adapters/network.h"
#include "adapters/os/socket.h"

typedef struct datagram {
    bool is_from_server;
    size_t size;
    unsigned char bytes[1500];
} datagram;

typedef struct relay {
    const char *source; ///< The address that the server sees.
    fk_socket front;
    fk_route to_server;
    fk_route clients[64]; ///< Each port of the client's has a socket towards the server.
    fk_socket backs[64];
    size_t client_count, newest;
    datagram *captured;
    size_t count;
    /// It may change the datagram, whose number is `count`, and returns whether that goes on.
    bool (*filter)(datagram *passing);
} relay;

extern relay wire;

/// Returns the options of a client that goes through it.
fk_connect_options open_relay(void);
void close_relay(void);

/// As a router does that forgets its mapping.
void change_port(void);

/// As if it came by the newest of the client's ports.
void inject(const datagram *forged);

/// A socket on that loopback address, and the way from it to the server.
fk_socket open_socket(const char *address, fk_route *to_server);

#endif
