/// @file
/// Moves a server's or a client's packets over a network. udp.h, websocket.h and enet.h each create
/// one, and from then on all are alike. A server's loop is:
///
///     fk_transport_poll(transport, fk_authority_wait(authority));
///     fk_authority_advance(authority, fk_transport_elapsed(transport));
///     fk_transport_flush(transport);
///
/// A server's transport joins a peer for each client, and the game learns the rest from
/// fk_server_connection_event(). Several transports can serve one server. A client's reconnects by
/// itself, to the same peer while that lasts. These functions are in each adapter's library.
#ifndef FK_TRANSPORT_H
#define FK_TRANSPORT_H

#include <firkin/client.h>
#include <firkin/server.h>

FK_BEGIN_C

/// The most that a datagram of the UDP transport has, encryption included. With the headers of
/// IPv6 and UDP, that fits the least MTU of IPv6.
#define FK_MAX_DATAGRAM_SIZE 1200

typedef struct fk_transport fk_transport;

typedef struct fk_listen_options {
    /// NULL means "127.0.0.1", which only this machine reaches. "::" is every address of IPv6 and
    /// IPv4, and "0.0.0.0" every one of IPv4.
    const char *address;
    uint16_t port; ///< 0 takes a free one, which fk_transport_stats_of() gives.
    /// A PEM file with the server's certificate and any chain. NULL means "firkin-server.pem". If
    /// neither it nor a `key` is there, it is made, and its fingerprint is printed to stderr.
    const char *certificate;
    const char *key;  ///< A PEM file with the private key. NULL if that is in the certificate's.
    size_t max_peers; ///< Any more are told that the server is full. 0 means 256.
    /// How many connections can be on their way to a peer at once. Others try again. 0 means 64.
    size_t max_handshakes;
    fk_peer_options peer; ///< For each that joins.

    // The rest is for WebSocket.

    /// The pages that may connect besides the server's own, such as "https://example.com".
    const char *const *origins;
    size_t origin_count;
    const char *web_root; ///< A folder whose files are served on the same port, or NULL.
    /// Also answers without TLS, for development or behind a proxy. Only for a loopback address.
    bool allows_plain_http;
} fk_listen_options;

/// Outside a browser, an encrypted transport needs `fingerprint` or `authorities`. With both, the
/// server must pass both.
typedef struct fk_connect_options {
    /// A host name or an address. NULL means "localhost" or, in a browser and with no port, the
    /// server of the page. Looking a name up is the only thing that blocks.
    const char *address;
    uint16_t port;
    /// The SHA-256 of the server's certificate, in hexadecimal, with or without colons.
    const char *fingerprint;
    /// A PEM file of the authorities to trust. One must have certified the server for `address`.
    const char *authorities;
} fk_connect_options;

typedef struct fk_transport_stats {
    uint16_t port;        ///< The server's.
    size_t peers;         ///< On a server.
    size_t handshakes;    ///< The connections that are being made.
    uint64_t connections; ///< How many have been made. A client's count rises when it reconnects.
    /// Of datagrams with their encryption, or of WebSocket messages without it.
    uint64_t bytes_sent, bytes_received;
} fk_transport_stats;

/// Reads what has arrived, and goes on until `seconds` have passed since the last poll ended. With
/// 0, and in a browser, it does not wait. Handshakes are done in that time.
///
/// The transport carries on after a failure, which fk_transport_problem() names.
/// - FK_MISMATCH: the server's certificate is refused. The client has been disconnected.
/// - FK_NO_MEMORY, or on a client what fk_client_read() gives when it has no room.
fk_status fk_transport_poll(fk_transport *transport, double seconds);

/// The seconds between the ends of the last two polls.
FK_PURE double fk_transport_elapsed(const fk_transport *transport);

/// Sends what the server has for its peers, or the client's packet. Call it after each tick or
/// frame. It does not block: a packet that the system has no room for counts as lost.
void fk_transport_flush(fk_transport *transport);

/// Ends its connections and frees it, before the server or the client is freed. A server's peers
/// are disconnected, and their clients keep trying to return. A client is disconnected, and its
/// server is told. `transport` may be NULL.
void fk_transport_close(fk_transport *transport);

/// Of a server's certificate, as `openssl x509 -fingerprint -sha256` prints it. "" if it has none.
/// The text lasts as long as the transport.
FK_PURE const char *fk_transport_fingerprint(const fk_transport *transport);

/// Why a poll last failed or a client last failed to connect, in words, or "". The text lasts until
/// the next poll.
FK_PURE const char *fk_transport_problem(const fk_transport *transport);

FK_PURE fk_transport_stats fk_transport_stats_of(const fk_transport *transport);

FK_END_C

#endif
