#include "adapters/udp/dtls.h"

// The offsets in a record, from RFC 6347.
enum { TYPE_AT = 0, EPOCH_AT = 3, LENGTH_AT = 11, BODY_AT = 13, RANDOM_AT = BODY_AT + 12 + 2 };

// Mbed TLS doubles its wait with each repeat, and gives up past the last. A server that has come
// back should not be left to wait for that, so the wait is cut short.
#define FIRST_WAIT_MS 250
#define LAST_WAIT_MS 64000
#define LONGEST_WAIT_MS 1000

static size_t number_at(fk_bytes record, size_t at) {
    const unsigned char *bytes = record.data;
    return (size_t)bytes[at] << 8 | bytes[at + 1];
}

static bool is_handshake(fk_bytes record) {
    return ((const unsigned char *)record.data)[TYPE_AT] == MBEDTLS_SSL_MSG_HANDSHAKE;
}

bool fk_next_record(fk_bytes *datagram, fk_bytes *record) {
    if (datagram->size < BODY_AT) return false;
    *record = (fk_bytes){datagram->data, BODY_AT + number_at(*datagram, LENGTH_AT)};
    if (record->size > datagram->size) return false;
    *datagram =
        (fk_bytes){(const char *)record->data + record->size, datagram->size - record->size};
    return true;
}

// There is no renegotiation, so no later epoch.
bool fk_record_is_protected(fk_bytes record) {
    return number_at(record, EPOCH_AT) == 1;
}

bool fk_record_is_for_handshake(fk_bytes record) {
    return number_at(record, EPOCH_AT) == 0 || is_handshake(record);
}

const unsigned char *fk_hello_random(fk_bytes record) {
    const unsigned char *bytes = record.data;
    const bool is_hello = record.size >= RANDOM_AT + FK_HELLO_RANDOM_SIZE && is_handshake(record) &&
                          number_at(record, EPOCH_AT) == 0 &&
                          bytes[BODY_AT] == MBEDTLS_SSL_HS_CLIENT_HELLO;
    return is_hello ? bytes + RANDOM_AT : NULL;
}

// What Mbed TLS calls

static int send_datagram(void *context, const unsigned char *bytes, size_t size) {
    fk_dtls *self = context;
    if (size <= self->allowance) {
        if (self->allowance != SIZE_MAX) self->allowance -= size;
        self->transport->stats.bytes_sent += size;
        fk_socket_send(self->socket, (fk_bytes){bytes, size}, self->route);
    }
    return (int)size;
}

static int take_record(void *context, unsigned char *out, size_t room) {
    fk_dtls *self = context;
    fk_bytes record;
    if (!fk_next_record(&self->input, &record) || record.size > room)
        return MBEDTLS_ERR_SSL_WANT_READ;
    memcpy(out, record.data, record.size);
    return (int)record.size;
}

static void set_timer(void *context, uint32_t early_ms FK_UNUSED, uint32_t ms) {
    fk_dtls *self = context;
    if (ms > LONGEST_WAIT_MS) ms = LONGEST_WAIT_MS;
    self->timer_end = ms && self->has_timer ? self->transport->now + ms / 1000.0 : 0;
}

// What has arrived is read first, however long the game took to poll.
static int check_timer(void *context) {
    enum { STOPPED = -1, RUNNING = 0, ENDED = 2 };
    const fk_dtls *self = context;
    if (self->timer_end == 0) return STOPPED;
    return self->transport->now >= self->timer_end && !self->input.size ? ENDED : RUNNING;
}

// Sessions

int fk_dtls_configure(mbedtls_ssl_config *config, int endpoint) {
    // Each has forward secrecy. ChaCha20 adds 29 bytes to a packet and AES 37.
    static const int suites[] = {MBEDTLS_TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
                                 MBEDTLS_TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
                                 MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
                                 MBEDTLS_TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, 0};
    mbedtls_ssl_config_init(config);
    const int error = mbedtls_ssl_config_defaults(config, endpoint, MBEDTLS_SSL_TRANSPORT_DATAGRAM,
                                                  MBEDTLS_SSL_PRESET_DEFAULT);
    if (error) return error;
#if MBEDTLS_VERSION_MAJOR < 4
    mbedtls_ssl_conf_rng(config FK_WITH_RANDOM);
#endif
    fk_mbedtls_restrict(config);
    mbedtls_ssl_conf_ciphersuites(config, suites);
    mbedtls_ssl_conf_handshake_timeout(config, FIRST_WAIT_MS, LAST_WAIT_MS);
    return 0;
}

int fk_dtls_init(fk_dtls *self, const mbedtls_ssl_config *config, fk_transport *transport,
                 const fk_socket *socket) {
    *self = (fk_dtls){.transport = transport, .socket = socket, .allowance = SIZE_MAX};
    mbedtls_ssl_init(&self->ssl);
    mbedtls_ssl_set_bio(&self->ssl, self, send_datagram, take_record, NULL);
    mbedtls_ssl_set_timer_cb(&self->ssl, self, set_timer, check_timer);
    mbedtls_ssl_set_mtu(&self->ssl, FK_MAX_DATAGRAM_SIZE);
    return mbedtls_ssl_setup(&self->ssl, config);
}

size_t fk_dtls_room(const fk_dtls *self) {
    return FK_MAX_DATAGRAM_SIZE - (size_t)mbedtls_ssl_get_record_expansion(&self->ssl);
}

// Mbed TLS would take a replayed ClientHello for a new connection, and end this one.
fk_dtls_result fk_dtls_read(fk_dtls *self, fk_bytes record, unsigned char out[FK_DATAGRAM_ROOM],
                            size_t *size) {
    if (!fk_record_is_protected(record)) return FK_DTLS_NOTHING;
    self->input = record;
    const int result = mbedtls_ssl_read(&self->ssl, out, FK_DATAGRAM_ROOM);
    self->input = (fk_bytes){0};
    if (result == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY ||
        result == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE)
        return FK_DTLS_CLOSED;
    *size = result > 0 ? (size_t)result : 0;
    return result > 0 ? FK_DTLS_MESSAGE : FK_DTLS_NOTHING;
}
