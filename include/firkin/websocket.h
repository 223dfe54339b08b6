/// @file
/// A transport over WebSocket with TLS, for browsers. It is a static library of its own,
/// `firkin::websocket`, which needs libwebsockets and Mbed TLS. For WebAssembly it has only the
/// client, and needs neither.
///
/// libwebsockets makes the process ignore SIGPIPE, and these calls turn its log off.
#ifndef FK_WEBSOCKET_H
#define FK_WEBSOCKET_H

#include <firkin/transport.h>

FK_BEGIN_C

/// As fk_udp_server_create(). A client that reads slowly is sent less often, and so gets the newest
/// state. A page of another origin is refused unless the options list it.
fk_status fk_websocket_server_create(fk_transport **transport, fk_server *server,
                                     fk_allocator allocator, const fk_listen_options *options,
                                     fk_problem *problem);

/// As fk_udp_client_create(). A browser checks the certificate by its own authorities, so there a
/// `fingerprint` or `authorities` gives FK_INVALID.
fk_status fk_websocket_client_create(fk_transport **transport, fk_client *client,
                                     fk_allocator allocator, const fk_connect_options *options,
                                     fk_problem *problem);

FK_END_C

#endif
