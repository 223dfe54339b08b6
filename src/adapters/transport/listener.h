// A server's side of any transport: it gives each client a peer, which outlasts its links.
//
// An adapter adds a link for each connection and passes on what that reads. Either side may end a
// link at any time, which only marks it, and the adapter is later told to close it.
#ifndef FK_ADAPTERS_TRANSPORT_LISTENER_H
#define FK_ADAPTERS_TRANSPORT_LISTENER_H

#include "adapters/os/address.h"
#include "adapters/transport/transport.h"

/// How long a link may take to bring its key.
#define FK_HANDSHAKE_SECONDS 10.0

/// An adapter's connection begins with it.
typedef struct fk_server_link {
    fk_peer peer; ///< Null until it has brought its key.
    fk_resume_key key;
    fk_ip host; ///< An IPv4 address, or the network of an IPv6 one.
    double deadline;
    bool is_ended, owes_answer;
} fk_server_link;

typedef struct fk_listener_peer {
    fk_peer peer;
    fk_server_link *link; ///< NULL while its client is away.
    bool is_surplus;      ///< It is only there to be refused.
    bool is_kicked;
} fk_listener_peer;

typedef struct fk_kick {
    char reason[UINT8_MAX + 1];
} fk_kick;

#define FK_NAME fk_server_links
#define FK_VALUE fk_server_link *
#include <firkin/array.h>

#define FK_NAME fk_listener_peers
#define FK_KEY fk_resume_key
#define FK_KEY_BYTES
#define FK_VALUE fk_listener_peer
#include <firkin/map.h>

#define FK_NAME fk_kicks
#define FK_KEY fk_resume_key
#define FK_KEY_BYTES
#define FK_VALUE fk_kick
#include <firkin/ordered_map.h>

#define FK_NAME fk_host_counts
#define FK_KEY fk_ip
#define FK_KEY_BYTES
#define FK_VALUE uint32_t
#include <firkin/map.h>

typedef struct fk_listener fk_listener;

typedef struct fk_listener_ops {
    /// Of the adapter's struct, which begins with a listener and is zeroed after that.
    size_t size;
    /// `close` follows even if it fails.
    fk_status (*start)(fk_listener *listener, const fk_listen_options *options,
                       fk_problem *problem);
    /// As in fk_transport_ops.
    void (*receive)(fk_listener *listener);
    void (*wait)(fk_listener *listener, double seconds);
    /// Sends what fk_listener_write() gives for each link, now or when the link has room.
    void (*send)(fk_listener *listener);
    void (*close_link)(fk_listener *listener, fk_server_link *link);
    void (*close)(fk_listener *listener);
} fk_listener_ops;

struct fk_listener {
    fk_transport transport;
    const fk_listener_ops *ops;
    fk_server *server;
    fk_address address;
    size_t max_peers, max_handshakes;
    fk_peer_options peer_options;
    uint64_t seed;         ///< For maps whose keys strangers choose.
    fk_server_links links; ///< The oldest first.
    fk_listener_peers peers;
    fk_kicks kicks; ///< The last `max_peers`, for clients that have missed theirs and come back.
    fk_host_counts handshakes; ///< How many links of each host have no peer yet.
    bool has_ended_links;
};

/// An adapter's public call, but for its `ops`.
fk_status fk_listener_create(fk_transport **transport, const fk_listener_ops *ops,
                             fk_server *server, fk_allocator allocator,
                             const fk_listen_options *options, fk_problem *problem);

/// False if there is no room for another handshake. The link then stays the adapter's.
bool fk_listener_add(fk_listener *self, fk_server_link *link, fk_ip from);

/// The same for a new, zeroed block of that size, which it returns. NULL if there is no room.
void *fk_listener_new_link(fk_listener *self, size_t size, fk_ip from);

/// With `is_farewell`, the client has said that it will not be back.
void fk_listener_end(fk_listener *self, fk_server_link *link, bool is_farewell);

void fk_listener_read(fk_listener *self, fk_server_link *link, fk_bytes message);

static inline bool fk_server_link_has_peer(const fk_server_link *link) {
    return link->peer.bits && !link->is_ended;
}

/// The link's next message of this tick. Returns its size, or 0 if there is no more.
size_t fk_listener_write(fk_listener *self, fk_server_link *link, unsigned char *out, size_t room);

#endif
