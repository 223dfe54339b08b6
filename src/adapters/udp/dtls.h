// One end of a DTLS session on a socket. Mbed TLS is given one record at a time, since the caller
// decides which session each is for.
#ifndef FK_ADAPTERS_UDP_DTLS_H
#define FK_ADAPTERS_UDP_DTLS_H

#include "adapters/certificate/mbedtls.h"
#include "adapters/os/socket.h"
#include "adapters/transport/transport.h"

/// For receiving. Other programs may fill an Ethernet frame.
#define FK_DATAGRAM_ROOM 2048
#define FK_HELLO_RANDOM_SIZE 32

/// Takes the next record off the front of a datagram. False if no whole one is left.
bool fk_next_record(fk_bytes *datagram, fk_bytes *record);

/// Whether the session's keys cover it. Anybody can forge the others.
bool fk_record_is_protected(fk_bytes record);

/// Whether a handshake in progress can use it.
bool fk_record_is_for_handshake(fk_bytes record);

/// The random number of a ClientHello, which each attempt renews. NULL for any other record.
const unsigned char *fk_hello_random(fk_bytes record);

typedef struct fk_dtls {
    mbedtls_ssl_context ssl;
    fk_transport *transport;
    const fk_socket *socket;
    const fk_route *route; ///< NULL if the socket is connected.
    size_t allowance;      ///< How many more bytes it may send.
    fk_bytes input;        ///< Whole records, which are taken from the front.
    /// A server has no timer: it repeats its part of the handshake when its client does.
    bool has_timer;
    double timer_end; ///< 0 if none is running.
} fk_dtls;

/// Free it with mbedtls_ssl_config_free(), whether or not this succeeds.
int fk_dtls_configure(mbedtls_ssl_config *config, int endpoint);

/// It must not move. Free it with mbedtls_ssl_free(), whether or not this succeeds.
int fk_dtls_init(fk_dtls *self, const mbedtls_ssl_config *config, fk_transport *transport,
                 const fk_socket *socket);

/// The most that fits a datagram, once the handshake is over.
size_t fk_dtls_room(const fk_dtls *self);

typedef enum fk_dtls_result { FK_DTLS_NOTHING, FK_DTLS_MESSAGE, FK_DTLS_CLOSED } fk_dtls_result;

/// Decrypts a record of an open session. One that is forged or replayed gives nothing.
fk_dtls_result fk_dtls_read(fk_dtls *self, fk_bytes record, unsigned char out[FK_DATAGRAM_ROOM],
                            size_t *size);

#endif
