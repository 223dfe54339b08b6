// Starts libwebsockets, alike for a server and for a client.
#ifndef FK_ADAPTERS_WEBSOCKET_CONTEXT_H
#define FK_ADAPTERS_WEBSOCKET_CONTEXT_H

#include <firkin/status.h>

#include <libwebsockets.h>

/// A zeroed one is safe to free.
typedef struct fk_lws {
    struct lws_context *context;
    struct lws_vhost *vhost;
    struct lws_protocols protocols[2];
    /// A server has one too, since libwebsockets 4.1 would make its own and leak it.
    SSL_CTX *client_tls;
    bool was_called; ///< The callback sets it when there may be more to do.
} fk_lws;

/// Adds the common settings to `info`. A connection's `user` data is left to the caller.
fk_status fk_lws_init(fk_lws *self, struct lws_context_creation_info *info,
                      lws_callback_function *callback, fk_problem *problem);
void fk_lws_free(fk_lws *self);

/// Serves the connections that are ready. libwebsockets cannot wait for a given time, so the caller
/// pauses between calls.
void fk_lws_serve(fk_lws *self);

/// Ends a connection with no closing handshake, which a stalled one would never finish. It has no
/// user data from now on.
void fk_lws_abort(struct lws *connection);

#endif
