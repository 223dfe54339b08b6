// Decides which pages may connect. A browser lets any page try, and tells the server its origin.
#ifndef FK_ADAPTERS_WEBSOCKET_ORIGINS_H
#define FK_ADAPTERS_WEBSOCKET_ORIGINS_H

#include <firkin/string.h>
#include <firkin/transport.h>

/// With its NUL.
#define FK_LONGEST_ORIGIN 300

/// Copies the options' origins into `list`, which is empty.
fk_status fk_origins_init(fk_string *list, const fk_listen_options *options, fk_problem *problem);

/// `host` is the request's header of that name.
bool fk_origin_is_allowed(const fk_string *list, const char *origin, const char *host, bool is_tls);

#endif
