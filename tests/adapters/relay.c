#include "adapters/relay.h"

enum { MOST_CAPTURED = 20000 };

relay wire;

static fk_address address_at(const char *name, uint16_t port) {
    fk_address_list found;
    assert_ok(fk_resolve(name, port, &found, NULL));
    return found.items[0];
}

fk_socket open_socket(const char *address, fk_route *to_server) {
    fk_socket made;
    fk_address own = address_at(address, 0);
    assert_ok(fk_socket_listen(&made, FK_DATAGRAMS, &own, NULL));
    *to_server = (fk_route){.remote = address_at("127.0.0.1", net.options.port), own.ip};
    return made;
}

static void open_back(size_t client) {
    wire.backs[client] = open_socket(wire.source, &wire.to_server);
}

static void send_on(const datagram *passing, size_t client) {
    const fk_bytes bytes = {passing->bytes, passing->size};
    if (passing->is_from_server)
        fk_socket_send(&wire.front, bytes, &wire.clients[client]);
    else
        fk_socket_send(&wire.backs[client], bytes, &wire.to_server);
}

static void pass(datagram *passing, size_t client) {
    if (!wire.filter || wire.filter(passing)) send_on(passing, client);
    if (wire.count < MOST_CAPTURED) wire.captured[wire.count++] = *passing;
}

static bool receive(const fk_socket *socket, datagram *got, fk_route *from) {
    got->size = sizeof got->bytes;
    return fk_socket_receive(socket, got->bytes, &got->size, from) == FK_RECEIVED_DATAGRAM;
}

static size_t client_at(const fk_route *from) {
    for (size_t i = 0; i < wire.client_count; i++)
        if (wire.clients[i].remote.port == from->remote.port) return i;
    assert_true(wire.client_count < COUNT_OF(wire.clients));
    wire.newest = wire.client_count++;
    wire.clients[wire.newest] = *from;
    open_back(wire.newest);
    return wire.newest;
}

static void pass_all(void) {
    fk_route from;
    for (datagram got = {0}; receive(&wire.front, &got, &from);) pass(&got, client_at(&from));
    for (size_t i = 0; i < wire.client_count; i++)
        for (datagram got = {.is_from_server = true}; receive(&wire.backs[i], &got, &from);)
            pass(&got, i);
}

fk_connect_options open_relay(void) {
    fk_address own = address_at("127.0.0.1", 0);
    wire = (relay){"127.0.0.1", .captured = malloc(MOST_CAPTURED * sizeof(datagram))};
    assert_ok(fk_socket_listen(&wire.front, FK_DATAGRAMS, &own, NULL));
    net.on_tick = pass_all;
    return (fk_connect_options){"127.0.0.1", .port = (uint16_t)own.port};
}

void close_relay(void) {
    net.on_tick = NULL;
    fk_socket_close(&wire.front);
    for (size_t i = 0; i < wire.client_count; i++) fk_socket_close(&wire.backs[i]);
    free(wire.captured);
}

// The new socket is opened first, so that it cannot get the old port.
void change_port(void) {
    fk_socket old = wire.backs[wire.newest];
    open_back(wire.newest);
    fk_socket_close(&old);
}

void inject(const datagram *forged) {
    send_on(forged, wire.newest);
}
