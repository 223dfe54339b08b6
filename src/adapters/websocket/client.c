// The client outside a browser, for networks that let no UDP through.
#include "adapters/certificate/verifier.h"
#include "adapters/websocket/context.h"
#include "adapters/websocket/inbox.h"
#include "base/errors/problem.h"

#include <firkin/websocket.h>

#include <mbedtls/oid.h>

typedef struct connection {
    fk_client_link link;
    struct lws *socket; // NULL once libwebsockets has closed it.
    fk_bundle_inbox inbox;
    bool says_farewell;
    size_t reply_size; // A newer one takes the place of one that has not left.
    unsigned char reply[LWS_PRE + FK_LARGEST_REPLY];
} connection;

typedef struct websocket_client {
    fk_connector connector;
    fk_verifier verifier;
    fk_lws lws;
} websocket_client;

// In place of OpenSSL's own check, so that every transport trusts the same servers.
static int check_chain(X509_STORE_CTX *store, void *context) {
    websocket_client *self = context;
    fk_verifier *verifier = &self->verifier;
    STACK_OF(X509) *shown = X509_STORE_CTX_get0_untrusted(store);
    mbedtls_x509_crt chain;
    mbedtls_x509_crt_init(&chain);
    int error = 0;
    for (int i = 0; i < sk_X509_num(shown) && !error; i++) {
        unsigned char *der = NULL;
        const int size = i2d_X509(sk_X509_value(shown, i), &der);
        error = size <= 0 || mbedtls_x509_crt_parse_der(&chain, der, (size_t)size) != 0;
        OPENSSL_free(der);
    }
    uint32_t faults = 0;
    if (!error)
        error = mbedtls_x509_crt_verify(&chain, &verifier->authorities, NULL, verifier->host,
                                        &faults, fk_verifier_callback, verifier);
    if (!error && mbedtls_x509_crt_check_extended_key_usage(
                      &chain, MBEDTLS_OID_SERVER_AUTH, MBEDTLS_OID_SIZE(MBEDTLS_OID_SERVER_AUTH)))
        faults = MBEDTLS_X509_BADCERT_EXT_KEY_USAGE;
    mbedtls_x509_crt_free(&chain);
    fk_client_link *opening = self->connector.links[FK_NEXT_LINK];
    if (faults && opening) fk_verifier_reject(verifier, faults, &self->connector, opening);
    return !error && !faults;
}

static bool send_reply(websocket_client *self, connection *to) {
    const size_t size = to->reply_size;
    to->reply_size = 0;
    self->connector.transport.stats.bytes_sent += size;
    if (size && lws_write(to->socket, to->reply + LWS_PRE, size, LWS_WRITE_BINARY) < 0)
        return false;
    if (to->says_farewell) lws_close_reason(to->socket, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
    return !to->says_farewell;
}

static int on_event(struct lws *socket, enum lws_callback_reasons event, void *user FK_UNUSED,
                    void *in, size_t size) {
    enum { GO_ON = 0, HANG_UP = -1 };
    connection *server = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!server) return GO_ON;
    websocket_client *self = lws_context_user(lws_get_context(socket));
    fk_problem why;
    self->lws.was_called = true;
    switch (event) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        fk_client_link_open(&server->link, FK_MAX_LINK_MESSAGE);
        return GO_ON;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return fk_bundle_inbox_add(&server->inbox, self->connector.transport.allocator,
                                   (fk_bytes){in, size}, lws_is_final_fragment(socket))
                   ? GO_ON
                   : HANG_UP;
    case LWS_CALLBACK_CLIENT_WRITEABLE: return send_reply(self, server) ? GO_ON : HANG_UP;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        (void)fk_fail(&why, FK_IO, "no WebSocket server answers at that address and port (%s)",
                      in ? (const char *)in : "no reason is given");
        fk_connector_lose(&self->connector, &server->link, why.text);
        return GO_ON;
    case LWS_CALLBACK_WSI_DESTROY: server->socket = NULL; return GO_ON;
    default: return GO_ON;
    }
}

// libwebsockets does not say when TCP has connected, so every attempt gets the longer time.
static void open_link(fk_connector *connector, fk_client_link *link, const fk_address *address) {
    websocket_client *self = (websocket_client *)connector;
    connection *made = (connection *)link;
    char ip[FK_IP_TEXT_SIZE];
    fk_ip_print(&address->ip, ip);
    link->is_answered = true;
    made->socket = lws_client_connect_via_info(
        &(struct lws_client_connect_info){.context = self->lws.context,
                                          .vhost = self->lws.vhost,
                                          .address = ip,
                                          .port = (int)address->port,
                                          .host = self->verifier.host,
                                          .path = "/",
                                          .ssl_connection = LCCSCF_USE_SSL,
                                          .opaque_user_data = made});
}

// What has arrived is read even if the connection has closed since.
static void receive(fk_connector *connector, fk_client_link *link) {
    connection *from = (connection *)link;
    fk_lws_serve(&((websocket_client *)connector)->lws);
    fk_bundle_inbox_read(&from->inbox, connector);
    if (!from->socket) fk_connector_lose(connector, link, "the connection has closed");
}

static void pause_briefly(fk_connector *connector FK_UNUSED, double seconds) {
    fk_socket_pause(seconds);
}

static void write_soon(websocket_client *self, const connection *to) {
    if (to->socket) (void)lws_callback_on_writable(to->socket);
    fk_lws_serve(&self->lws);
}

static void send_message(fk_connector *connector, fk_client_link *link, fk_bytes message) {
    connection *to = (connection *)link;
    to->reply_size = fk_write_reply(&to->inbox, message, to->reply + LWS_PRE);
    write_soon((websocket_client *)connector, to);
}

static void close_link(fk_connector *connector, fk_client_link *link, bool says_farewell) {
    connection *gone = (connection *)link;
    gone->says_farewell = says_farewell;
    if (says_farewell) write_soon((websocket_client *)connector, gone);
    if (gone->socket) fk_lws_abort(gone->socket);
    fk_bundle_bytes_free(&gone->inbox.bytes);
}

static void close_client(fk_connector *connector) {
    websocket_client *self = (websocket_client *)connector;
    fk_lws_free(&self->lws);
    fk_verifier_free(&self->verifier);
}

static fk_status start(fk_connector *connector, const fk_connect_options *options,
                       fk_problem *problem) {
    websocket_client *self = (websocket_client *)connector;
    fk_status status = fk_verifier_init(&self->verifier, connector, options, problem);
#ifndef LWS_WITH_IPV6
    if (status == FK_OK)
        status = fk_keep_ipv4(&connector->addresses, "this build of libwebsockets", problem);
#endif
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN, .user = self, .fd_limit_per_thread = 16};
    if (status == FK_OK) status = fk_lws_init(&self->lws, &info, on_event, problem);
    if (status != FK_OK) return status;
    SSL_CTX *tls = self->lws.client_tls;
    (void)SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(tls, check_chain, self);
    return FK_OK;
}

fk_status fk_websocket_client_create(fk_transport **transport, fk_client *client,
                                     fk_allocator allocator, const fk_connect_options *options,
                                     fk_problem *problem) {
    static const fk_connector_ops ops = {sizeof(websocket_client),
                                         start,
                                         sizeof(connection),
                                         open_link,
                                         receive,
                                         pause_briefly,
                                         send_message,
                                         close_link,
                                         close_client};
    return fk_connector_create(transport, &ops, client, allocator, options, problem);
}
