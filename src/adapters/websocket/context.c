#include "adapters/websocket/context.h"

#include "adapters/os/socket.h"
#include "base/errors/problem.h"

// A pass reads one record of each connection. A flood must not keep a poll from ending.
#define MOST_PASSES 16

fk_status fk_lws_init(fk_lws *self, struct lws_context_creation_info *info,
                      lws_callback_function *callback, fk_problem *problem) {
    lws_set_log_level(0, NULL); // Or any stranger could write to stderr.
    self->protocols[0] = (struct lws_protocols){.name = "firkin", .callback = callback};
    info->protocols = self->protocols;
    info->options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_EXPLICIT_VHOSTS;
    info->alpn = "http/1.1";
    info->http_proxy_address = ""; // Not the environment's.
    info->provided_client_ssl_ctx = self->client_tls = SSL_CTX_new(TLS_client_method());
    if (self->client_tls) self->context = lws_create_context(info);
    self->vhost = self->context ? lws_create_vhost(self->context, info) : NULL;
    return self->vhost ? FK_OK
                       : fk_fail(problem, FK_IO,
                                 "libwebsockets cannot start: it lacks memory or files, or OpenSSL "
                                 "finds the certificate too weak");
}

void fk_lws_free(fk_lws *self) {
    if (self->context) lws_context_destroy(self->context);
    SSL_CTX_free(self->client_tls);
}

void fk_lws_serve(fk_lws *self) {
    self->was_called = true;
    for (int pass = 0; pass < MOST_PASSES && self->was_called; pass++) {
        self->was_called = false;
        (void)lws_service(self->context, -1); // Any other number waits until something happens.
    }
}

void fk_lws_abort(struct lws *connection) {
    lws_set_opaque_user_data(connection, NULL);
    fk_socket_shut_down((intptr_t)lws_get_socket_fd(connection));
    lws_set_timeout(connection, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
}
