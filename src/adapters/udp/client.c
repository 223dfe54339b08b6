// Connects to a server. Each attempt has a socket of its own, and so takes the route of the moment.
#include "adapters/certificate/verifier.h"
#include "adapters/udp/dtls.h"
#include "base/errors/problem.h"

#include <firkin/udp.h>

// A flood must not keep a poll from ending.
#define MOST_DATAGRAMS 4096

typedef struct session {
    fk_client_link link;
    fk_dtls dtls;
} session;

typedef struct udp_client {
    fk_connector connector;
    fk_verifier verifier;
    mbedtls_ssl_config config;
} udp_client;

static void lose_by(udp_client *self, session *lost, int error) {
    fk_problem why;
    (void)fk_mbedtls_fail(&why, FK_IO, "the handshake has failed", error);
    fk_connector_lose(&self->connector, &lost->link, why.text);
}

// With no record, it sends what is due.
static void step_handshake(udp_client *self, session *opening, fk_bytes record) {
    mbedtls_ssl_context *ssl = &opening->dtls.ssl;
    opening->dtls.input = record;
    const int error = mbedtls_ssl_handshake(ssl);
    opening->dtls.input = (fk_bytes){0};
    if (error == MBEDTLS_ERR_SSL_WANT_READ) return;
    const uint32_t faults = mbedtls_ssl_get_verify_result(ssl);
    if (error == 0)
        fk_client_link_open(&opening->link, fk_dtls_room(&opening->dtls));
    else if (faults != 0 && faults != UINT32_MAX) // That stands for no check yet.
        fk_verifier_reject(&self->verifier, faults, &self->connector, &opening->link);
    else
        lose_by(self, opening, error);
}

static void open_link(fk_connector *connector, fk_client_link *link, const fk_address *address) {
    udp_client *self = (udp_client *)connector;
    session *made = (session *)link;
    fk_problem why;
    int error = fk_dtls_init(&made->dtls, &self->config, &connector->transport, &link->socket);
    made->dtls.has_timer = true;
    if (!error) error = mbedtls_ssl_set_hostname(&made->dtls.ssl, self->verifier.host);
    if (error)
        lose_by(self, made, error);
    else if (fk_socket_connect(&link->socket, address, &why) != FK_OK)
        fk_connector_lose(connector, link, why.text);
    else
        step_handshake(self, made, (fk_bytes){0});
}

static void read_record(udp_client *self, session *from, fk_bytes record) {
    if (from->link.state == FK_LINK_OPENING) {
        from->link.is_answered = true;
        if (fk_record_is_for_handshake(record)) step_handshake(self, from, record);
        return;
    }
    unsigned char message[FK_DATAGRAM_ROOM];
    size_t size;
    const fk_dtls_result result = fk_dtls_read(&from->dtls, record, message, &size);
    if (result == FK_DTLS_MESSAGE) fk_connector_read(&self->connector, (fk_bytes){message, size});
    if (result == FK_DTLS_CLOSED) from->link.state = FK_LINK_LOST;
}

// An error can be forged, so it ends only a link that has had no answer.
static void receive(fk_connector *connector, fk_client_link *link) {
    udp_client *self = (udp_client *)connector;
    session *from = (session *)link;
    for (size_t left = MOST_DATAGRAMS; left > 0 && link->state != FK_LINK_LOST; left--) {
        unsigned char bytes[FK_DATAGRAM_ROOM];
        fk_bytes datagram = {bytes, sizeof bytes}, record;
        fk_route unused;
        const fk_reception got = fk_socket_receive(&link->socket, bytes, &datagram.size, &unused);
        if (got == FK_RECEIVED_NOTHING) break;
        if (got == FK_RECEIVED_ERROR) {
            if (link->state == FK_LINK_OPENING && !link->is_answered)
                fk_connector_lose(connector, link, "no server listens at that address and port");
            continue;
        }
        connector->transport.stats.bytes_received += datagram.size;
        while (link->state != FK_LINK_LOST && fk_next_record(&datagram, &record))
            read_record(self, from, record);
    }
    if (link->state == FK_LINK_OPENING) step_handshake(self, from, (fk_bytes){0});
}

static void send_message(fk_connector *connector FK_UNUSED, fk_client_link *link,
                         fk_bytes message) {
    (void)mbedtls_ssl_write(&((session *)link)->dtls.ssl, message.data, message.size);
}

static void close_link(fk_connector *connector FK_UNUSED, fk_client_link *link,
                       bool says_farewell) {
    session *gone = (session *)link;
    if (says_farewell) (void)mbedtls_ssl_close_notify(&gone->dtls.ssl);
    mbedtls_ssl_free(&gone->dtls.ssl);
    fk_socket_close(&link->socket);
}

static void close_client(fk_connector *connector) {
    udp_client *self = (udp_client *)connector;
    mbedtls_ssl_config_free(&self->config);
    fk_verifier_free(&self->verifier);
}

static fk_status start(fk_connector *connector, const fk_connect_options *options,
                       fk_problem *problem) {
    udp_client *self = (udp_client *)connector;
    const fk_status status = fk_verifier_init(&self->verifier, connector, options, problem);
    if (status != FK_OK) return status;
    const int error = fk_dtls_configure(&self->config, MBEDTLS_SSL_IS_CLIENT);
    if (error) return fk_mbedtls_fail(problem, FK_NO_MEMORY, "cannot set up DTLS", error);
    mbedtls_ssl_conf_authmode(&self->config, MBEDTLS_SSL_VERIFY_REQUIRED);
    mbedtls_ssl_conf_ca_chain(&self->config, &self->verifier.authorities, NULL);
    mbedtls_ssl_conf_verify(&self->config, fk_verifier_callback, &self->verifier);
    return FK_OK;
}

fk_status fk_udp_client_create(fk_transport **transport, fk_client *client, fk_allocator allocator,
                               const fk_connect_options *options, fk_problem *problem) {
    static const fk_connector_ops ops = {sizeof(udp_client), start,      sizeof(session),
                                         open_link,          receive,    fk_connector_wait,
                                         send_message,       close_link, close_client};
    return fk_connector_create(transport, &ops, client, allocator, options, problem);
}
