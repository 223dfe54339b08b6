/// @file
/// A transport over UDP, encrypted with DTLS 1.2. It is a static library of its own, `firkin::udp`,
/// which needs Mbed TLS. That takes its memory from the C library.
#ifndef FK_UDP_H
#define FK_UDP_H

#include <firkin/transport.h>

FK_BEGIN_C

/// One socket serves all peers. The server must outlive the transport, and `options` may be NULL.
/// - FK_IO: it cannot listen there, or cannot read or write a file.
/// - FK_NOT_FOUND: the address or a file is not there.
/// - FK_CORRUPT: a file has no certificate or no key. FK_MISMATCH: the key is another's.
/// - FK_INVALID: an option makes no sense.
fk_status fk_udp_server_create(fk_transport **transport, fk_server *server, fk_allocator allocator,
                               const fk_listen_options *options, fk_problem *problem);

/// Polls then connect it. The client must outlive the transport. FK_INVALID if the options give no
/// port or no way to check the server, and otherwise it fails as a server's does.
fk_status fk_udp_client_create(fk_transport **transport, fk_client *client, fk_allocator allocator,
                               const fk_connect_options *options, fk_problem *problem);

FK_END_C

#endif
