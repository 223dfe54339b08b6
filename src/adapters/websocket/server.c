// Serves WebSocket clients and a folder of files. It accepts connections itself and then hands them
// to libwebsockets, so that the listener's limits hold and a burst is spread over polls.
#include "adapters/certificate/identity.h"
#include "adapters/os/socket.h"
#include "adapters/os/system.h"
#include "adapters/transport/listener.h"
#include "adapters/websocket/context.h"
#include "adapters/websocket/origins.h"
#include "adapters/websocket/send_window.h"
#include "base/errors/problem.h"
#include "base/os/file.h"

#include <firkin/websocket.h>

// A flood must not keep a poll from ending.
#define MOST_ACCEPTED 64
// What a poll may spend on TLS handshakes, if it has no time to spare. It always starts one.
#define LEAST_HANDSHAKE_SECONDS 0.001
#define DOWNLOAD_SECONDS 120.0

typedef struct connection {
    fk_server_link link;
    fk_socket accepted; // Until libwebsockets takes it over.
    struct lws *socket; // NULL before that, and once it has been closed.
    fk_send_window window;
    size_t reply_size;
    unsigned char reply[FK_LARGEST_REPLY];
} connection;

typedef struct websocket_server {
    fk_listener listener;
    fk_socket socket;
    fk_fingerprint fingerprint;
    fk_string origins, web_root;
    struct lws_http_mount files;
    fk_lws lws;
    unsigned char bundle[LWS_PRE + FK_LARGEST_BUNDLE];
} websocket_server;

// Bundles and replies

// The packets are written only now that the socket has room, so they have the newest state.
static bool send_bundle(websocket_server *self, connection *to) {
    fk_transport *transport = &self->listener.transport;
    unsigned char *bundle = self->bundle + LWS_PRE;
    size_t size = 0;
    if (fk_send_window_is_full(&to->window, transport->now)) return true;
    while (size + FK_BUNDLE_SIZE_SIZE + FK_MAX_LINK_MESSAGE <= FK_LARGEST_BUNDLE) {
        const size_t part = fk_listener_write(
            &self->listener, &to->link, bundle + size + FK_BUNDLE_SIZE_SIZE, FK_MAX_LINK_MESSAGE);
        if (part == 0) break;
        fk_store(bundle + size, part, FK_BUNDLE_SIZE_SIZE);
        size += FK_BUNDLE_SIZE_SIZE + part;
    }
    if (size == 0) return true;
    fk_send_window_add(&to->window, transport->now);
    transport->stats.bytes_sent += size;
    return lws_write(to->socket, bundle, size, LWS_WRITE_BINARY) >= 0;
}

static bool read_reply(websocket_server *self, connection *from, fk_bytes part) {
    fk_transport *transport = &self->listener.transport;
    if (!lws_frame_is_binary(from->socket) || part.size > sizeof from->reply - from->reply_size)
        return false;
    if (part.size) memcpy(from->reply + from->reply_size, part.data, part.size);
    from->reply_size += part.size;
    transport->stats.bytes_received += part.size;
    if (!lws_is_final_fragment(from->socket)) return true;
    if (from->reply_size == 0) return false;
    fk_send_window_acknowledge(&from->window, from->reply[0], transport->now);
    fk_listener_read(&self->listener, &from->link,
                     (fk_bytes){from->reply + 1, from->reply_size - 1});
    from->reply_size = 0;
    return true;
}

// What libwebsockets calls

// A program that is no browser sends no origin, and could send any.
static bool may_upgrade(const websocket_server *self, struct lws *socket, const char *wanted) {
    char origin[FK_LONGEST_ORIGIN], host[FK_LONGEST_ORIGIN];
    if (wanted[0] != 'w' && wanted[0] != 'W') return false; // The only other is HTTP/2.
    if (lws_hdr_total_length(socket, WSI_TOKEN_ORIGIN) == 0) return true;
    return lws_hdr_copy(socket, origin, sizeof origin, WSI_TOKEN_ORIGIN) > 0 &&
           lws_hdr_copy(socket, host, sizeof host, WSI_TOKEN_HOST) > 0 &&
           fk_origin_is_allowed(&self->origins, origin, host, lws_is_ssl(socket));
}

static bool is_farewell(const unsigned char *reason, size_t size) {
    const int code = size >= 2 ? reason[0] << 8 | reason[1] : 0;
    return code == FK_CLOSE_NORMAL || code == FK_CLOSE_PAGE_GONE;
}

static int on_event(struct lws *socket, enum lws_callback_reasons event, void *user, void *in,
                    size_t size) {
    enum { GO_ON = 0, ANSWERED = 1, HANG_UP = -1 };
    connection *client = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!client) return event == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE ? HANG_UP : GO_ON;
    websocket_server *self = lws_context_user(lws_get_context(socket));
    const double now = self->listener.transport.now;
    switch (event) {
    case LWS_CALLBACK_FILTER_HTTP_CONNECTION:
        client->link.deadline = now + DOWNLOAD_SECONDS;
        return GO_ON;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        if (may_upgrade(self, socket, in)) return GO_ON;
        return lws_return_http_status(socket, HTTP_STATUS_FORBIDDEN, NULL) ? HANG_UP : ANSWERED;
    case LWS_CALLBACK_ESTABLISHED: client->link.deadline = now + FK_HANDSHAKE_SECONDS; return GO_ON;
    case LWS_CALLBACK_RAW_ADOPT: return HANG_UP;
    case LWS_CALLBACK_RECEIVE:
        self->lws.was_called = true;
        return read_reply(self, client, (fk_bytes){in, size}) ? GO_ON : HANG_UP;
    case LWS_CALLBACK_SERVER_WRITEABLE: return send_bundle(self, client) ? GO_ON : HANG_UP;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        fk_listener_end(&self->listener, &client->link, is_farewell(in, size));
        return GO_ON;
    case LWS_CALLBACK_WSI_DESTROY:
        client->socket = NULL;
        fk_listener_end(&self->listener, &client->link, false);
        return GO_ON;
    default: return lws_callback_http_dummy(socket, event, user, in, size);
    }
}

// The listener

static void accept_all(websocket_server *self) {
    fk_socket socket;
    fk_address from;
    for (int left = MOST_ACCEPTED; left > 0 && fk_socket_accept(&self->socket, &socket, &from);
         left--) {
        connection *made = fk_listener_new_link(&self->listener, sizeof *made, from.ip);
        if (made)
            made->accepted = socket;
        else
            fk_socket_close(&socket);
    }
}

// libwebsockets answers all the hellos that it has at once. So it is given a connection only when
// the first record is whole, and the cost comes there and then. It deals with anything that is no
// TLS.
static bool has_spoken(const fk_socket *socket) {
    enum { HANDSHAKE_RECORD = 22, HEADER_SIZE = 5 };
    unsigned char record[4096];
    size_t size = sizeof record;
    if (!fk_socket_peek(socket, record, &size)) return false;
    if (size == 0 || size == sizeof record || record[0] != HANDSHAKE_RECORD) return true;
    return size >= HEADER_SIZE && size - HEADER_SIZE >= (size_t)(record[3] << 8 | record[4]);
}

// libwebsockets owns the socket from then on, even if it fails.
static void hand_over(websocket_server *self, connection *client) {
    client->accepted.is_open = false;
    client->socket = lws_adopt_descriptor_vhost_via_info(
        &(lws_adopt_desc_t){.vh = self->lws.vhost,
                            .type = LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | LWS_ADOPT_ALLOW_SSL,
                            .fd = {.sockfd = (lws_sockfd_type)client->accepted.handle},
                            .opaque = client});
    if (!client->socket) fk_listener_end(&self->listener, &client->link, false);
}

static void start_handshakes(websocket_server *self) {
    const fk_transport *transport = &self->listener.transport;
    double end = transport->is_first_round ? fk_now() + LEAST_HANDSHAKE_SECONDS : 0;
    if (end < transport->deadline) end = transport->deadline;
    for (fk_server_links_iter it = fk_server_links_iterate(&self->listener.links);
         fk_server_links_next(&it);) {
        connection *client = (connection *)*it.value;
        if (!client->accepted.is_open || client->link.is_ended || !has_spoken(&client->accepted))
            continue;
        hand_over(self, client);
        if (fk_now() > end) return;
    }
}

static void receive(fk_listener *listener) {
    websocket_server *self = (websocket_server *)listener;
    accept_all(self);
    if (listener->transport.stats.handshakes) start_handshakes(self);
    fk_lws_serve(&self->lws);
}

static void pause_briefly(fk_listener *listener FK_UNUSED, double seconds) {
    fk_socket_pause(seconds);
}

static void send_all(fk_listener *listener) {
    for (fk_server_links_iter it = fk_server_links_iterate(&listener->links);
         fk_server_links_next(&it);)
        if (fk_server_link_has_peer(*it.value))
            (void)lws_callback_on_writable(((connection *)*it.value)->socket);
    fk_lws_serve(&((websocket_server *)listener)->lws);
}

static void close_link(fk_listener *listener, fk_server_link *link) {
    connection *gone = (connection *)link;
    if (gone->socket) fk_lws_abort(gone->socket);
    fk_socket_close(&gone->accepted);
    fk_transport_give_back(&listener->transport, gone, sizeof *gone);
}

static void close_server(fk_listener *listener) {
    websocket_server *self = (websocket_server *)listener;
    fk_lws_free(&self->lws);
    fk_socket_close(&self->socket);
    fk_string_free(&self->origins);
    fk_string_free(&self->web_root);
}

// Starting

// libwebsockets serves only the kinds of file that it has a type for, which a key is not.
static fk_status mount_files(websocket_server *self, const char *folder, fk_problem *problem) {
    static const struct lws_protocol_vhost_options
        data = {.name = ".data", .value = "application/octet-stream"},
        module = {.next = &data, .name = ".mjs", .value = "text/javascript"},
        wasm = {.next = &module, .name = ".wasm", .value = "application/wasm"};
    fk_string *root = &self->web_root;
    fk_file page;
    if (fk_string_appendf(root, "%s/index.html", folder) != FK_OK)
        return fk_explain(problem, FK_NO_MEMORY);
    const fk_status status = fk_file_open(&page, fk_string_c_str(root), problem);
    if (status != FK_OK) return fk_fail_within(problem, status, "%s: ", fk_string_c_str(root));
    fk_file_close(&page);
    fk_string_truncate(root, strlen(folder));
    self->files = (struct lws_http_mount){.mountpoint = "/",
                                          .mountpoint_len = 1,
                                          .origin = fk_string_c_str(root),
                                          .origin_protocol = LWSMPRO_FILE,
                                          .def = "index.html",
                                          .extra_mimetypes = &wasm};
    return FK_OK;
}

// The files are read twice, since libwebsockets neither makes them nor says what is wrong with one.
static fk_status start_library(websocket_server *self, const fk_listen_options *options,
                               fk_problem *problem) {
    const fk_listener *listener = &self->listener;
    fk_identity identity = {0};
    const fk_status status =
        fk_identity_load(&identity, options, listener->transport.allocator, problem);
    self->fingerprint = identity.fingerprint;
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .user = self,
        .mounts = options->web_root ? &self->files : NULL,
        .ssl_cert_filepath = identity.certificate_path,
        .ssl_private_key_filepath = identity.key_path,
        .ssl_options_set = SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1 | SSL_OP_NO_RENEGOTIATION,
        // With room for the surplus peers, and for connections that are still closing.
        .fd_limit_per_thread = (unsigned)(listener->max_peers + 3 * listener->max_handshakes + 16)};
    fk_identity_free(&identity);
    if (options->allows_plain_http)
        info.options = LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT |
                       LWS_SERVER_OPTION_ALLOW_HTTP_ON_HTTPS_LISTENER;
    return status == FK_OK ? fk_lws_init(&self->lws, &info, on_event, problem) : status;
}

static fk_status start(fk_listener *listener, const fk_listen_options *options,
                       fk_problem *problem) {
    websocket_server *self = (websocket_server *)listener;
    const fk_allocator allocator = listener->transport.allocator;
    if (options->allows_plain_http && !fk_ip_is_loopback(&listener->address.ip))
        return fk_fail(problem, FK_INVALID, "plain HTTP is only for a loopback address");
    if (fk_string_init(&self->origins, allocator, 0) != FK_OK ||
        fk_string_init(&self->web_root, allocator, 0) != FK_OK)
        return fk_explain(problem, FK_NO_MEMORY);
    fk_status status = fk_origins_init(&self->origins, options, problem);
    if (status == FK_OK && options->web_root)
        status = mount_files(self, options->web_root, problem);
    if (status == FK_OK)
        status = fk_socket_listen(&self->socket, FK_STREAM, &listener->address, problem);
    listener->transport.fingerprint = self->fingerprint.text;
    return status == FK_OK ? start_library(self, options, problem) : status;
}

fk_status fk_websocket_server_create(fk_transport **transport, fk_server *server,
                                     fk_allocator allocator, const fk_listen_options *options,
                                     fk_problem *problem) {
    static const fk_listener_ops ops = {sizeof(websocket_server),
                                        start,
                                        receive,
                                        pause_briefly,
                                        send_all,
                                        close_link,
                                        close_server};
    return fk_listener_create(transport, &ops, server, allocator, options, problem);
}
