// The client in a browser, which does the TLS.
#include "adapters/websocket/inbox.h"

#ifdef __EMSCRIPTEN__

#include "base/errors/problem.h"

#include <firkin/websocket.h>

#include <emscripten/websocket.h>

#include <stdio.h>

// A reply is dropped while so much waits to leave, since it would be old by then.
#define MOST_UNSENT_BYTES 4096

typedef struct connection {
    fk_client_link link;
    fk_connector *connector;
    EMSCRIPTEN_WEBSOCKET_T socket;
    fk_bundle_inbox inbox;
    bool has_closed;
} connection;

typedef struct browser_client {
    fk_connector connector;
    char url[300];
} browser_client;

// The browser calls these between frames.

static EM_BOOL on_open(int type FK_UNUSED, const EmscriptenWebSocketOpenEvent *event FK_UNUSED,
                       void *context) {
    fk_client_link_open(context, FK_MAX_LINK_MESSAGE);
    return EM_TRUE;
}

static EM_BOOL on_message(int type FK_UNUSED, const EmscriptenWebSocketMessageEvent *event,
                          void *context) {
    connection *from = context;
    from->has_closed = from->has_closed || event->isText ||
                       !fk_bundle_inbox_add(&from->inbox, from->connector->transport.allocator,
                                            (fk_bytes){event->data, event->numBytes}, true);
    return EM_TRUE;
}

static EM_BOOL on_close(int type FK_UNUSED, const EmscriptenWebSocketCloseEvent *event FK_UNUSED,
                        void *context) {
    ((connection *)context)->has_closed = true;
    return EM_TRUE;
}

static void open_link(fk_connector *connector, fk_client_link *link,
                      const fk_address *address FK_UNUSED) {
    connection *made = (connection *)link;
    link->is_answered = true; // A page is not told.
    made->connector = connector;
    made->socket = emscripten_websocket_new(&(EmscriptenWebSocketCreateAttributes){
        .url = ((browser_client *)connector)->url, .createOnMainThread = EM_TRUE});
    emscripten_websocket_set_onopen_callback(made->socket, made, on_open);
    emscripten_websocket_set_onmessage_callback(made->socket, made, on_message);
    emscripten_websocket_set_onclose_callback(made->socket, made, on_close);
}

// A browser keeps the reason from the page.
static void receive(fk_connector *connector, fk_client_link *link) {
    connection *from = (connection *)link;
    fk_bundle_inbox_read(&from->inbox, connector);
    if (from->has_closed)
        fk_connector_lose(connector, link,
                          "the server is not there, has no certificate that the browser trusts, or "
                          "refuses this page's origin");
}

static void send_message(fk_connector *connector, fk_client_link *link, fk_bytes message) {
    connection *to = (connection *)link;
    unsigned long long unsent = 0; // Later versions of Emscripten write only a size_t.
    emscripten_websocket_get_buffered_amount(to->socket, (void *)&unsent);
    if (to->has_closed || unsent > MOST_UNSENT_BYTES) return;
    unsigned char reply[FK_LARGEST_REPLY];
    const size_t size = fk_write_reply(&to->inbox, message, reply);
    emscripten_websocket_send_binary(to->socket, reply, (uint32_t)size);
    connector->transport.stats.bytes_sent += size;
}

static void close_link(fk_connector *connector FK_UNUSED, fk_client_link *link,
                       bool says_farewell) {
    connection *gone = (connection *)link;
    emscripten_websocket_close(gone->socket,
                               says_farewell ? FK_CLOSE_NORMAL : FK_CLOSE_RECONNECTING, NULL);
    emscripten_websocket_delete(gone->socket);
    fk_bundle_bytes_free(&gone->inbox.bytes);
}

EM_JS(bool, fk_is_url, (const char *text), { return URL.canParse(UTF8ToString(text)); })

// The browser throws for an address that it cannot read, so that is checked here.
static fk_status start(fk_connector *connector, const fk_connect_options *options,
                       fk_problem *problem) {
    browser_client *self = (browser_client *)connector;
    if (options->fingerprint || options->authorities)
        return fk_fail(problem, FK_INVALID,
                       "a browser checks neither a fingerprint nor authorities besides its own");
    if (!emscripten_websocket_is_supported())
        return fk_fail(problem, FK_IO, "this browser has no WebSocket");
    self->url[0] = '/';
    if (!options->address && !options->port) return FK_OK;
    const char *host;
    const fk_status status = fk_connector_host(connector, options, &host, problem);
    if (status != FK_OK) return status;
    const size_t size = (size_t)snprintf(self->url, sizeof self->url,
                                         strchr(host, ':') ? "wss://[%s]:%u/" : "wss://%s:%u/",
                                         host, (unsigned)options->port);
    return size < sizeof self->url && !strpbrk(host, "/?#@\\") && fk_is_url(self->url)
               ? FK_OK
               : fk_fail(problem, FK_NOT_FOUND, "\"%s\" is no host name or address", host);
}

fk_status fk_websocket_client_create(fk_transport **transport, fk_client *client,
                                     fk_allocator allocator, const fk_connect_options *options,
                                     fk_problem *problem) {
    static const fk_connector_ops ops = {
        sizeof(browser_client), start,     sizeof(connection), open_link, receive,
        .send = send_message,   close_link};
    return fk_connector_create(transport, &ops, client, allocator, options, problem);
}

#endif
