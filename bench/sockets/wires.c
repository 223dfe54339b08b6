#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.

#include "wires.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PORTS = 65536 };

void give_up(const char *why) {
    (void)fprintf(stderr, "%s\n", why);
    exit(1);
}

void must(fk_status status) {
    if (status != FK_OK) give_up(fk_status_text(status));
}

double seconds_on(int clock) {
    struct timespec now;
    (void)clock_gettime((clockid_t)clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct sockaddr_in loopback_at(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static wire open_bare(void) {
    wire made = {.socket = socket(AF_INET, SOCK_DGRAM, 0),
                 .polled_at = seconds_on(CLOCK_MONOTONIC)};
    struct sockaddr_in own = loopback_at(0);
    if (made.socket < 0 || bind(made.socket, (struct sockaddr *)&own, sizeof own) != 0 ||
        getsockname(made.socket, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0)
        give_up("cannot open a socket");
    made.stats.port = ntohs(own.sin_port);
    return made;
}

wire wire_listen(bool is_bare, fk_server *server, const char *certificate) {
    wire made = is_bare ? open_bare() : (wire){0};
    fk_problem problem;
    if (is_bare) {
        (void)setsockopt(made.socket, SOL_SOCKET, SO_RCVBUF, &(int){4 << 20}, sizeof(int));
        made.server = server;
        made.peers = calloc(PORTS, sizeof *made.peers);
        made.ports = calloc(PORTS, sizeof *made.ports);
    } else if (fk_udp_server_create(&made.transport, server, fk_heap(),
                                    &(fk_listen_options){.certificate = certificate}, &problem)) {
        give_up(problem.text);
    }
    return made;
}

wire wire_connect(fk_client *client, uint16_t port, const char *fingerprint) {
    wire made = fingerprint[0] ? (wire){0} : open_bare();
    fk_problem problem;
    made.client = client;
    made.stats.port = port;
    if (fingerprint[0] &&
        fk_udp_client_create(&made.transport, client, fk_heap(),
                             &(fk_connect_options){"127.0.0.1", port, .fingerprint = fingerprint},
                             &problem))
        give_up(problem.text);
    return made;
}

static fk_peer peer_at(wire *self, uint16_t port) {
    if (!self->peers[port].bits) {
        must(fk_server_join(self->server, NULL, &self->peers[port]));
        self->ports[self->peer_count++] = port;
    }
    return self->peers[port];
}

static void receive_all(wire *self) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    struct sockaddr_in from = {0};
    for (ssize_t size;
         (size = recvfrom(self->socket, packet, sizeof packet, MSG_DONTWAIT,
                          (struct sockaddr *)&from, &(socklen_t){sizeof from})) > 0;) {
        self->stats.bytes_received += (size_t)size;
        if (self->server)
            fk_server_read(self->server, peer_at(self, ntohs(from.sin_port)), packet, (size_t)size);
        else
            fk_client_read(self->client, packet, (size_t)size);
    }
}

// A bare one takes the cheapest way: it sleeps, and then reads all at once.
double wire_poll(wire *self, double seconds) {
    if (self->transport) {
        must(fk_transport_poll(self->transport, seconds));
        return fk_transport_elapsed(self->transport);
    }
    const double before = self->polled_at, left = before + seconds - seconds_on(CLOCK_MONOTONIC);
    if (left > 0) (void)usleep((useconds_t)(1e6 * left) + 1);
    receive_all(self);
    self->polled_at = seconds_on(CLOCK_MONOTONIC);
    return self->polled_at - before;
}

static void send_to(wire *self, uint16_t port, const void *packet, size_t size) {
    const struct sockaddr_in to = loopback_at(port);
    (void)sendto(self->socket, packet, size, MSG_DONTWAIT, (const struct sockaddr *)&to, sizeof to);
    self->stats.bytes_sent += size;
}

void wire_flush(wire *self) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    size_t size;
    if (self->transport) {
        fk_transport_flush(self->transport);
    } else if (self->client) {
        size = fk_client_write(self->client, packet, sizeof packet);
        if (size) send_to(self, self->stats.port, packet, size);
    }
    for (const uint16_t *port = self->ports; port != self->ports + self->peer_count; port++)
        while ((size = fk_server_write(self->server, self->peers[*port], packet, sizeof packet)) >
               0)
            send_to(self, *port, packet, size);
}

fk_transport_stats wire_stats(const wire *self) {
    return self->transport ? fk_transport_stats_of(self->transport) : self->stats;
}
