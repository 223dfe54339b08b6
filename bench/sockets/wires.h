// One side's way to the other: the UDP transport, or a bare socket in the same shape.
#ifndef BENCH_SOCKETS_WIRES_H
#define BENCH_SOCKETS_WIRES_H

#include <firkin/udp.h>

typedef struct wire {
    fk_transport *transport; ///< NULL for a bare one, which has the rest.
    int socket;
    fk_server *server;
    fk_client *client;
    fk_peer *peers; ///< By their port.
    uint16_t *ports;
    size_t peer_count;
    double polled_at;
    fk_transport_stats stats;
} wire;

_Noreturn void give_up(const char *why);
void must(fk_status status);
double seconds_on(int clock);

wire wire_listen(bool is_bare, fk_server *server, const char *certificate);

/// With a fingerprint of "" it is bare.
wire wire_connect(fk_client *client, uint16_t port, const char *fingerprint);

/// Returns the seconds since the last.
double wire_poll(wire *self, double seconds);
void wire_flush(wire *self);
fk_transport_stats wire_stats(const wire *self);

#endif
