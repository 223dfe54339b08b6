// Serves all peers on one socket.
//
// One spare session answers every ClientHello with a cookie and forgets it. Only a hello that
// brings its cookie back, and so has proved its address, gets a session of its own. The rest of a
// handshake takes milliseconds, so its records wait for a poll that has the time.
#include "adapters/certificate/identity.h"
#include "adapters/os/system.h"
#include "adapters/transport/listener.h"
#include "adapters/udp/dtls.h"
#include "base/errors/problem.h"

#include <firkin/udp.h>

#include <mbedtls/ssl_cookie.h>

// What a poll may spend on hellos, if it has no time to spare.
#define LEAST_HELLO_SECONDS 0.001
// A flood must not keep a poll from ending.
#define MOST_DATAGRAMS_FOR_A_LINK 16

typedef struct session {
    fk_server_link link;
    fk_dtls dtls;
    fk_route route;
    bool is_open;
    // During the handshake:
    uint64_t turn; // Its place in the queue for a step, or 0.
    unsigned char random[FK_HELLO_RANDOM_SIZE];
    size_t waiting_size;
    unsigned char waiting[1024]; // A client's second flight has a fifth of that.
} session;

#define FK_NAME session_map
#define FK_KEY fk_address
#define FK_KEY_BYTES
#define FK_VALUE session *
#include <firkin/map.h>

typedef struct udp_server {
    fk_listener listener;
    fk_socket socket;
    fk_identity identity;
    mbedtls_ssl_config config;
    mbedtls_ssl_cookie_ctx cookies;
    bool has_cookies, is_cookie_sound;
    session *spare;
    // An address can be in both, since an open session stays until its successor is open.
    session_map opening, open;
    bool is_busy;         // The last round read something, and all that there was.
    double hello_seconds; // In this poll.
    size_t sessions_made; // In this round, at whose end those that they replace are freed.
    uint64_t last_turn;
    double step_seconds; // How long a step of a handshake takes, by the last few.
} udp_server;

// Sessions

static void free_session(udp_server *self, session *gone) {
    if (gone) mbedtls_ssl_free(&gone->dtls.ssl);
    fk_transport_give_back(&self->listener.transport, gone, sizeof *gone);
}

static bool has_spare(udp_server *self) {
    fk_transport *transport = &self->listener.transport;
    if (self->spare && mbedtls_ssl_session_reset(&self->spare->dtls.ssl) == 0) return true;
    free_session(self, self->spare);
    session *made = self->spare = fk_transport_take(transport, sizeof *made);
    if (!made) return false;
    if (fk_dtls_init(&made->dtls, &self->config, transport, &self->socket) == 0) {
        made->dtls.route = &made->route;
        return true;
    }
    free_session(self, made);
    self->spare = NULL;
    transport->failure = fk_explain(&transport->problem, FK_NO_MEMORY);
    return false;
}

static session *session_at(const session_map *map, fk_address address) {
    session *found = session_map_get_or(map, address, NULL);
    return found && !found->link.is_ended ? found : NULL;
}

// It takes the place of any other of its address.
static void enter(udp_server *self, session_map *map, session *entered) {
    session *old = session_at(map, entered->route.remote);
    if (old) fk_listener_end(&self->listener, &old->link, false);
    if (session_map_put(map, entered->route.remote, entered) != FK_OK)
        fk_listener_end(&self->listener, &entered->link, false);
}

static void close_link(fk_listener *listener, fk_server_link *link) {
    udp_server *self = (udp_server *)listener;
    session *gone = (session *)link;
    session_map *map = gone->is_open ? &self->open : &self->opening;
    if (session_map_get_or(map, gone->route.remote, NULL) == gone) {
        session_map_remove(map, gone->route.remote);
        if (gone->is_open) (void)mbedtls_ssl_close_notify(&gone->dtls.ssl);
    }
    free_session(self, gone);
}

// Handshakes

static int write_cookie(void *context, unsigned char **at, unsigned char *end,
                        const unsigned char *address, size_t size) {
    return mbedtls_ssl_cookie_write(&((udp_server *)context)->cookies, at, end, address, size);
}

static int check_cookie(void *context, const unsigned char *cookie, size_t cookie_size,
                        const unsigned char *address, size_t size) {
    udp_server *self = context;
    const int error = mbedtls_ssl_cookie_check(&self->cookies, cookie, cookie_size, address, size);
    self->is_cookie_sound = error == 0;
    return error;
}

// Stops after the hello if its cookie is sound, which is before anything costly.
static bool proves_address(udp_server *self, fk_bytes hello, const fk_route *from) {
    fk_dtls *dtls = &self->spare->dtls;
    self->spare->route = *from;
    dtls->input = hello;
    dtls->allowance = hello.size;
    self->is_cookie_sound = false;
    int error = mbedtls_ssl_set_client_transport_id(
        &dtls->ssl, (const unsigned char *)&from->remote, sizeof from->remote);
    while (!error && !self->is_cookie_sound) error = mbedtls_ssl_handshake_step(&dtls->ssl);
    return !error;
}

static void read_hello(udp_server *self, fk_bytes hello, const fk_route *from) {
    const double start = fk_now();
    const bool has_time =
        self->hello_seconds < LEAST_HELLO_SECONDS || start < self->listener.transport.deadline;
    if (!has_time || self->sessions_made == self->listener.max_handshakes) return;
    const bool is_proved = has_spare(self) && proves_address(self, hello, from);
    self->hello_seconds += fk_now() - start;
    if (!is_proved || !fk_listener_add(&self->listener, &self->spare->link, from->remote.ip))
        return;
    session *made = self->spare;
    self->spare = NULL;
    made->dtls.allowance = SIZE_MAX;
    made->turn = ++self->last_turn;
    self->sessions_made++;
    memcpy(made->random, fk_hello_random(hello), sizeof made->random);
    enter(self, &self->opening, made);
}

static void step_handshake(udp_server *self, session *opening) {
    opening->dtls.input = (fk_bytes){opening->waiting, opening->waiting_size};
    const int error = mbedtls_ssl_handshake(&opening->dtls.ssl);
    opening->waiting_size = 0;
    opening->turn = 0;
    if (error == 0) {
        session_map_remove(&self->opening, opening->route.remote);
        opening->is_open = true;
        enter(self, &self->open, opening);
    } else if (error != MBEDTLS_ERR_SSL_WANT_READ) {
        fk_listener_end(&self->listener, &opening->link, false);
    }
}

// NULL if none waits for a step.
static session *next_in_turn(const udp_server *self) {
    session *next = NULL;
    for (session_map_iter it = session_map_iterate(&self->opening); session_map_next(&it);) {
        session *opening = *it.value;
        if (opening->turn && !opening->link.is_ended && (!next || opening->turn < next->turn))
            next = opening;
    }
    return next;
}

// Each poll takes a step, and more while they would end before it does.
static void step_handshakes(udp_server *self) {
    const fk_transport *transport = &self->listener.transport;
    bool owes_step = transport->is_first_round;
    double now = fk_now();
    for (session *opening; (owes_step || now + self->step_seconds < transport->deadline) &&
                           (opening = next_in_turn(self)) != NULL;) {
        step_handshake(self, opening);
        owes_step = false;
        const double start = now, faded = self->step_seconds * 0.9;
        now = fk_now();
        self->step_seconds = now - start > faded ? now - start : faded;
    }
}

// Records

static void read_protected(udp_server *self, session *open, fk_bytes record) {
    unsigned char message[FK_DATAGRAM_ROOM];
    size_t size;
    const fk_dtls_result result = fk_dtls_read(&open->dtls, record, message, &size);
    if (result == FK_DTLS_MESSAGE)
        fk_listener_read(&self->listener, &open->link, (fk_bytes){message, size});
    if (result == FK_DTLS_CLOSED) fk_listener_end(&self->listener, &open->link, true);
}

static void read_record(udp_server *self, fk_bytes record, const fk_route *from) {
    session *open = session_at(&self->open, from->remote);
    if (open) read_protected(self, open, record);
    if (!fk_record_is_for_handshake(record)) return;
    session *opening = session_at(&self->opening, from->remote);
    const unsigned char *random = fk_hello_random(record);
    if (random && !(opening && memcmp(random, opening->random, sizeof opening->random) == 0)) {
        read_hello(self, record, from);
    } else if (opening && record.size <= sizeof opening->waiting - opening->waiting_size) {
        memcpy(opening->waiting + opening->waiting_size, record.data, record.size);
        opening->waiting_size += record.size;
        if (!opening->turn) opening->turn = ++self->last_turn;
    }
}

static void receive(fk_listener *listener) {
    udp_server *self = (udp_server *)listener;
    fk_transport *transport = &listener->transport;
    if (transport->is_first_round) self->hello_seconds = 0;
    self->sessions_made = 0;
    const size_t links = fk_server_links_count(&listener->links) + listener->max_handshakes;
    const size_t most = MOST_DATAGRAMS_FOR_A_LINK * links;
    size_t count = 0;
    for (; count < most; count++) {
        unsigned char bytes[FK_DATAGRAM_ROOM];
        fk_bytes datagram = {bytes, sizeof bytes}, record;
        fk_route from;
        const fk_reception got = fk_socket_receive(&self->socket, bytes, &datagram.size, &from);
        if (got == FK_RECEIVED_NOTHING) break;
        if (got == FK_RECEIVED_ERROR) continue;
        transport->stats.bytes_received += datagram.size;
        while (fk_next_record(&datagram, &record)) read_record(self, record, &from);
    }
    self->is_busy = count > 0 && count < most;
    if (!session_map_is_empty(&self->opening)) step_handshakes(self);
}

// Waking costs more than a datagram does, so while they keep coming they are left to gather.
static void wait_for_datagram(fk_listener *listener, double seconds) {
    const udp_server *self = (udp_server *)listener;
    if (self->is_busy)
        fk_socket_pause(seconds);
    else
        fk_socket_wait(&self->socket, 1, seconds);
}

static void send_all(fk_listener *listener) {
    unsigned char message[FK_MAX_LINK_MESSAGE];
    for (fk_server_links_iter it = fk_server_links_iterate(&listener->links);
         fk_server_links_next(&it);) {
        session *to = (session *)*it.value;
        if (!fk_server_link_has_peer(&to->link)) continue;
        const size_t room = fk_dtls_room(&to->dtls);
        for (size_t size; (size = fk_listener_write(listener, &to->link, message, room)) > 0;)
            (void)mbedtls_ssl_write(&to->dtls.ssl, message, size);
    }
}

// The server

static void close_server(fk_listener *listener) {
    udp_server *self = (udp_server *)listener;
    free_session(self, self->spare);
    session_map_free(&self->opening);
    session_map_free(&self->open);
    if (self->has_cookies) mbedtls_ssl_cookie_free(&self->cookies);
    mbedtls_ssl_config_free(&self->config);
    fk_identity_free(&self->identity);
    fk_socket_close(&self->socket);
}

static fk_status configure(udp_server *self, fk_problem *problem) {
    mbedtls_ssl_cookie_init(&self->cookies);
    self->has_cookies = true;
    int error = fk_dtls_configure(&self->config, MBEDTLS_SSL_IS_SERVER);
    if (!error)
        error =
            mbedtls_ssl_conf_own_cert(&self->config, &self->identity.chain, &self->identity.key);
    if (!error) error = mbedtls_ssl_cookie_setup(&self->cookies FK_WITH_RANDOM);
    if (error) return fk_mbedtls_fail(problem, FK_NO_MEMORY, "cannot set up DTLS", error);
    mbedtls_ssl_conf_dtls_cookies(&self->config, write_cookie, check_cookie, self);
    return FK_OK;
}

static fk_status start(fk_listener *listener, const fk_listen_options *options,
                       fk_problem *problem) {
    udp_server *self = (udp_server *)listener;
    const fk_allocator allocator = listener->transport.allocator;
    const fk_options seeded = {.seed = listener->seed};
    if (session_map_init_with(&self->opening, allocator, &seeded) != FK_OK ||
        session_map_init_with(&self->open, allocator, &seeded) != FK_OK)
        return fk_explain(problem, FK_NO_MEMORY);
    fk_status status = fk_socket_listen(&self->socket, FK_DATAGRAMS, &listener->address, problem);
    if (status == FK_OK) status = fk_identity_load(&self->identity, options, allocator, problem);
    listener->transport.fingerprint = self->identity.fingerprint.text;
    return status == FK_OK ? configure(self, problem) : status;
}

fk_status fk_udp_server_create(fk_transport **transport, fk_server *server, fk_allocator allocator,
                               const fk_listen_options *options, fk_problem *problem) {
    static const fk_listener_ops ops = {
        sizeof(udp_server), start, receive, wait_for_datagram, send_all, close_link, close_server};
    return fk_listener_create(transport, &ops, server, allocator, options, problem);
}
