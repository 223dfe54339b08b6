// The client's side of the ENet transport.
#include "adapters/enet/host.h"
#include "adapters/transport/connector.h"
#include "base/errors/problem.h"

typedef struct client_link {
    fk_client_link link;
    ENetHost *host;
    ENetPeer *connection;
} client_link;

static void open_link(fk_connector *connector, fk_client_link *link, const fk_address *address) {
    client_link *made = (client_link *)link;
    const ENetAddress server = fk_enet_address(address);
    made->host = fk_enet_new_host(NULL, 1);
    if (made->host) made->connection = enet_host_connect(made->host, &server, 1, 0);
    if (made->connection)
        link->socket = fk_enet_socket(made->host);
    else
        fk_connector_lose(connector, link, "ENet cannot open a socket");
}

static void receive(fk_connector *connector, fk_client_link *link) {
    ENetHost *host = ((client_link *)link)->host;
    ENetEvent event;
    for (int left = FK_ENET_MOST_EVENTS; left > 0 && enet_host_service(host, &event, 0) > 0;
         left--) {
        if (event.type == ENET_EVENT_TYPE_CONNECT && link->state == FK_LINK_OPENING) {
            fk_enet_prepare(event.peer);
            fk_client_link_open(link, fk_enet_max_packet_size(event.peer));
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            fk_connector_read(connector, (fk_bytes){event.packet->data, event.packet->dataLength});
        } else {
            fk_connector_lose(connector, link, "the server has ended the connection");
        }
        enet_packet_destroy(event.packet);
    }
}

static void send_message(fk_connector *connector, fk_client_link *link, fk_bytes message) {
    client_link *to = (client_link *)link;
    fk_enet_queue(to->connection, message);
    fk_enet_flush(&connector->transport, to->host);
}

static void close_link(fk_connector *connector FK_UNUSED, fk_client_link *link,
                       bool says_farewell) {
    client_link *gone = (client_link *)link;
    if (gone->connection)
        enet_peer_disconnect_now(gone->connection, says_farewell ? FK_ENET_FAREWELL : 0);
    enet_host_destroy(gone->host);
}

static fk_status start(fk_connector *connector, const fk_connect_options *options,
                       fk_problem *problem) {
    if (options->fingerprint || options->authorities)
        return fk_fail(problem, FK_INVALID, "ENet does not encrypt, so it cannot check a server");
    const char *host;
    const fk_status status = fk_connector_resolve(connector, options, &host, problem);
    return status == FK_OK ? fk_enet_start(&connector->addresses, problem) : status;
}

fk_status fk_enet_client_create(fk_transport **transport, fk_client *client, fk_allocator allocator,
                                const fk_connect_options *options, fk_problem *problem) {
    static const fk_connector_ops ops = {
        sizeof(fk_connector), start,        sizeof(client_link), open_link, receive,
        fk_connector_wait,    send_message, close_link,          NULL};
    return fk_connector_create(transport, &ops, client, allocator, options, problem);
}
