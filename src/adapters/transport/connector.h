// A client's side of any transport: it keeps a link to the server.
//
// When the server stops answering, the client's address may have changed or the server may be new.
// So another link is opened beside the first, and whichever works first is kept.
#ifndef FK_ADAPTERS_TRANSPORT_CONNECTOR_H
#define FK_ADAPTERS_TRANSPORT_CONNECTOR_H

#include "adapters/os/socket.h"
#include "adapters/transport/transport.h"

typedef enum fk_link_state { FK_LINK_OPENING, FK_LINK_OPEN, FK_LINK_LOST } fk_link_state;

/// An adapter's connection begins with it, and the adapter sets all of it.
typedef struct fk_client_link {
    fk_link_state state;
    bool is_answered; ///< Something is at that address, so the opening gets more time.
    size_t room;      ///< For a message, once it is open.
    fk_socket socket; ///< For fk_connector_wait(). The adapter closes it.
} fk_client_link;

static inline void fk_client_link_open(fk_client_link *link, size_t room) {
    link->state = FK_LINK_OPEN;
    link->room = room;
}

typedef struct fk_connector fk_connector;

typedef struct fk_connector_ops {
    /// As in fk_listener_ops.
    size_t size;
    fk_status (*start)(fk_connector *connector, const fk_connect_options *options,
                       fk_problem *problem);
    size_t link_size;
    /// Starts to open a zeroed link to one of the server's addresses.
    void (*open_link)(fk_connector *connector, fk_client_link *link, const fk_address *address);
    /// Gives what has arrived to fk_connector_read(), and goes on opening.
    void (*receive)(fk_connector *connector, fk_client_link *link);
    void (*wait)(fk_connector *connector, double seconds);
    void (*send)(fk_connector *connector, fk_client_link *link, fk_bytes message);
    void (*close_link)(fk_connector *connector, fk_client_link *link, bool says_farewell);
    void (*close)(fk_connector *connector); ///< It may be NULL.
} fk_connector_ops;

enum { FK_CURRENT_LINK, FK_NEXT_LINK, FK_LINKS };

struct fk_connector {
    fk_transport transport;
    const fk_connector_ops *ops;
    fk_client *client;
    fk_resume_key key;
    fk_client_link *links[FK_LINKS]; ///< Either may be NULL.
    fk_address_list addresses;       ///< A browser has one, which is zeroed.
    size_t address, failures;        ///< Of the next attempt, and since the last that worked.
    double attempted_at, heard_at;
    double asked_at; ///< When the key first went unanswered, or 0.
    double retry_at;
    bool was_closed;
};

/// As fk_listener_create().
fk_status fk_connector_create(fk_transport **transport, const fk_connector_ops *ops,
                              fk_client *client, fk_allocator allocator,
                              const fk_connect_options *options, fk_problem *problem);

/// The options' address, or its default. FK_INVALID if they have no port.
fk_status fk_connector_host(fk_connector *self, const fk_connect_options *options,
                            const char **host, fk_problem *problem);

/// The same, and it finds the addresses.
fk_status fk_connector_resolve(fk_connector *self, const fk_connect_options *options,
                               const char **host, fk_problem *problem);

/// A `wait` for an adapter whose links have sockets.
void fk_connector_wait(fk_connector *self, double seconds);

void fk_connector_read(fk_connector *self, fk_bytes message);

/// Disconnects the client for that reason, which no other attempt would get past.
void fk_connector_refuse(fk_connector *self, const char *reason);

/// The link has failed, and another will be tried.
void fk_connector_lose(fk_connector *self, fk_client_link *link, const char *reason);

#endif
