// The server's side of the ENet transport.
#include "adapters/enet/host.h"
#include "adapters/transport/listener.h"
#include "base/errors/problem.h"

typedef struct server_link {
    fk_server_link link;
    ENetPeer *connection; // NULL once ENet has ended it.
} server_link;

typedef struct enet_server {
    fk_listener listener;
    ENetHost *host;
} enet_server;

static void add_link(fk_listener *listener, ENetPeer *connection) {
    server_link *made =
        fk_listener_new_link(listener, sizeof *made, fk_ip_of_v4(&connection->address.host));
    if (!made) {
        enet_peer_disconnect_now(connection, 0);
        return;
    }
    made->connection = connection;
    connection->data = made;
    fk_enet_prepare(connection);
}

static void receive(fk_listener *listener) {
    ENetHost *host = ((enet_server *)listener)->host;
    ENetEvent event;
    for (int left = FK_ENET_MOST_EVENTS; left > 0 && enet_host_service(host, &event, 0) > 0;
         left--) {
        server_link *from = event.peer->data;
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            add_link(listener, event.peer);
        } else if (from && event.type == ENET_EVENT_TYPE_RECEIVE) {
            fk_listener_read(listener, &from->link,
                             (fk_bytes){event.packet->data, event.packet->dataLength});
        } else if (from) {
            from->connection = event.peer->data = NULL;
            fk_listener_end(listener, &from->link, event.data == FK_ENET_FAREWELL);
        }
        enet_packet_destroy(event.packet);
    }
}

static void wait_for_datagram(fk_listener *listener, double seconds) {
    const fk_socket socket = fk_enet_socket(((enet_server *)listener)->host);
    fk_socket_wait(&socket, 1, seconds);
}

static void send_all(fk_listener *listener) {
    unsigned char message[FK_MAX_LINK_MESSAGE];
    for (fk_server_links_iter it = fk_server_links_iterate(&listener->links);
         fk_server_links_next(&it);) {
        server_link *to = (server_link *)*it.value;
        if (!fk_server_link_has_peer(&to->link)) continue;
        const size_t room = fk_enet_max_packet_size(to->connection);
        for (size_t size; (size = fk_listener_write(listener, &to->link, message, room)) > 0;)
            fk_enet_queue(to->connection, (fk_bytes){message, size});
    }
    fk_enet_flush(&listener->transport, ((enet_server *)listener)->host);
}

static void close_link(fk_listener *listener, fk_server_link *link) {
    server_link *gone = (server_link *)link;
    if (gone->connection) {
        gone->connection->data = NULL;
        enet_peer_disconnect_now(gone->connection, 0);
    }
    fk_transport_give_back(&listener->transport, gone, sizeof *gone);
}

static void close_server(fk_listener *listener) {
    enet_host_destroy(((enet_server *)listener)->host);
}

static fk_status start(fk_listener *listener, const fk_listen_options *options,
                       fk_problem *problem) {
    enet_server *self = (enet_server *)listener;
    const size_t slots = listener->max_peers + 2 * listener->max_handshakes;
    if (options->certificate || options->key)
        return fk_fail(problem, FK_INVALID, "ENet does not encrypt, so it has no certificate");
    if (slots > ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return fk_fail(problem, FK_TOO_LARGE,
                       "with ENet, max_peers plus twice max_handshakes is at most %d",
                       ENET_PROTOCOL_MAXIMUM_PEER_ID);
    const fk_status status = fk_enet_start(&(fk_address_list){{listener->address}, 1}, problem);
    if (status != FK_OK) return status;
    const ENetAddress address = fk_enet_address(&listener->address);
    self->host = fk_enet_new_host(&address, slots);
    if (!self->host)
        return fk_fail(problem, FK_IO, "cannot listen on that address at port %d", address.port);
    listener->address.port = self->host->address.port;
    return FK_OK;
}

fk_status fk_enet_server_create(fk_transport **transport, fk_server *server, fk_allocator allocator,
                                const fk_listen_options *options, fk_problem *problem) {
    static const fk_listener_ops ops = {
        sizeof(enet_server), start, receive, wait_for_datagram, send_all, close_link, close_server};
    return fk_listener_create(transport, &ops, server, allocator, options, problem);
}
