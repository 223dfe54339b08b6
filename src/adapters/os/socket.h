// Sockets that never block, alike for IPv4 and IPv6 and on POSIX and Windows.
#ifndef FK_ADAPTERS_OS_SOCKET_H
#define FK_ADAPTERS_OS_SOCKET_H

#include "adapters/os/address.h"

/// Where a datagram came from, and which of this machine's addresses must answer it.
typedef struct fk_route {
    fk_address remote;
    fk_ip local; ///< Zeroed if the system chooses.
} fk_route;

/// A zeroed one is closed.
typedef struct fk_socket {
    intptr_t handle;
    bool is_open, is_ipv6;
} fk_socket;

typedef enum fk_socket_kind { FK_DATAGRAMS, FK_STREAM } fk_socket_kind;

/// A port of 0 becomes the one that the system has chosen.
fk_status fk_socket_listen(fk_socket *made, fk_socket_kind kind, fk_address *address,
                           fk_problem *problem);

/// A socket for datagrams to and from one address. It fails with FK_IO.
fk_status fk_socket_connect(fk_socket *made, const fk_address *address, fk_problem *problem);

/// False if no connection waits.
bool fk_socket_accept(const fk_socket *listening, fk_socket *made, fk_address *from);

/// Copies what a stream has, and leaves it there. False if it has nothing yet, and a size of 0 if
/// it has ended.
bool fk_socket_peek(const fk_socket *self, void *out, size_t *size);

/// Makes every later read and write of a stream fail, for whoever owns it now.
void fk_socket_shut_down(intptr_t handle);

void fk_socket_close(fk_socket *self);

typedef enum fk_reception {
    FK_RECEIVED_NOTHING,
    FK_RECEIVED_DATAGRAM,
    FK_RECEIVED_ERROR ///< Such as that an earlier datagram found nobody. The socket goes on.
} fk_reception;

/// `*size` is the room, and becomes the datagram's size. A larger one is cut or is an error.
fk_reception fk_socket_receive(const fk_socket *self, void *out, size_t *size, fk_route *from);

/// `to` is NULL for a connected socket. A datagram that cannot be sent is lost.
void fk_socket_send(const fk_socket *self, fk_bytes datagram, const fk_route *to);

/// Until one of up to two sockets can be read, or the time has passed.
void fk_socket_wait(const fk_socket *sockets, size_t count, double seconds);

/// Sleeps for a moment, or for `seconds` if that is less. Sockets keep what comes meanwhile.
void fk_socket_pause(double seconds);

#endif
