#define _GNU_SOURCE // NOLINT: the C library asks for this name.

#include "adapters/os/socket.h"

#include "adapters/os/system_address.h"
#include "base/errors/problem.h"

// For the datagrams of many peers that come in one tick. The system may give less.
#define LISTENER_BUFFER_SIZE (4 << 20)
// A stream counts as writable only while so little waits, so that old state does not pile up.
#define MOST_UNSENT_BYTES 4096
#define PAUSE_SECONDS 0.002

#ifdef _WIN32

typedef SOCKET system_socket;
#define NO_SOCKET INVALID_SOCKET
#define close closesocket

static bool prepare(system_socket handle) {
    (void)SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0);
    return ioctlsocket(handle, (long)FIONBIO, &(u_long){1}) == 0;
}

static fk_status explain_failure(fk_problem *problem) {
    return fk_fail(problem, FK_IO, "%s", gai_strerrorA(WSAGetLastError()));
}

static bool would_block(void) {
    return WSAGetLastError() == WSAEWOULDBLOCK;
}

static void wait_for(struct pollfd *sockets, size_t count, int milliseconds) {
    if (count)
        (void)WSAPoll(sockets, (ULONG)count, milliseconds);
    else
        Sleep((DWORD)milliseconds);
}

#else

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

typedef int system_socket;
#define NO_SOCKET (-1)

static bool prepare(system_socket handle) {
    return fcntl(handle, F_SETFD, FD_CLOEXEC) == 0 && fcntl(handle, F_SETFL, O_NONBLOCK) == 0;
}

static fk_status explain_failure(fk_problem *problem) {
    return fk_fail(problem, FK_IO, "%s", strerror(errno));
}

static bool would_block(void) {
    return errno == EAGAIN || errno == EINTR;
}

static void wait_for(struct pollfd *sockets, size_t count, int milliseconds) {
    (void)poll(sockets, (nfds_t)count, milliseconds);
}

#endif

// Opening and closing

static system_socket handle_of(const fk_socket *self) {
    return (system_socket)self->handle;
}

static void set_option(const fk_socket *self, int level, int name, int value) {
    (void)setsockopt(handle_of(self), level, name, (const char *)&value, sizeof value);
}

static bool take(fk_socket *made, system_socket handle, bool is_ipv6) {
    *made = (fk_socket){(intptr_t)handle, handle != NO_SOCKET, is_ipv6};
    return made->is_open && prepare(handle);
}

static bool open_for(fk_socket *made, fk_socket_kind kind, const fk_address *address) {
    const bool is_ipv6 = !fk_ip_is_v4(&address->ip);
    const int type = kind == FK_STREAM ? SOCK_STREAM : SOCK_DGRAM;
    return take(made, socket(is_ipv6 ? AF_INET6 : AF_INET, type, 0), is_ipv6);
}

static fk_status give_up(fk_socket *made, const char *verb, const fk_address *address,
                         fk_problem *problem) {
    char text[FK_IP_TEXT_SIZE];
    (void)explain_failure(problem);
    fk_socket_close(made);
    fk_ip_print(&address->ip, text);
    return fk_fail_within(problem, FK_IO, "cannot %s %s port %u: ", verb, text,
                          (unsigned)address->port);
}

static void configure_listener(const fk_socket *self, fk_socket_kind kind) {
    if (self->is_ipv6) set_option(self, IPPROTO_IPV6, IPV6_V6ONLY, 0);
#ifndef _WIN32
    // A server that starts again need not wait for its old connections to be forgotten.
    if (kind == FK_STREAM) set_option(self, SOL_SOCKET, SO_REUSEADDR, 1);
#endif
    if (kind == FK_STREAM) return;
    set_option(self, SOL_SOCKET, SO_RCVBUF, LISTENER_BUFFER_SIZE);
    set_option(self, SOL_SOCKET, SO_SNDBUF, LISTENER_BUFFER_SIZE);
#ifdef __linux__
    if (self->is_ipv6)
        set_option(self, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
    else
        set_option(self, IPPROTO_IP, IP_PKTINFO, 1);
#endif
}

fk_status fk_socket_listen(fk_socket *made, fk_socket_kind kind, fk_address *address,
                           fk_problem *problem) {
    if (!open_for(made, kind, address)) return give_up(made, "listen on", address, problem);
    configure_listener(made, kind);
    fk_system_address own;
    socklen_t size = fk_write_address(&own, address, made->is_ipv6);
    if (bind(handle_of(made), &own.any, size) != 0 ||
        (kind == FK_STREAM && listen(handle_of(made), SOMAXCONN) != 0) ||
        getsockname(handle_of(made), &own.any, &size) != 0)
        return give_up(made, "listen on", address, problem);
    address->port = fk_address_of(&own).port;
    return FK_OK;
}

fk_status fk_socket_connect(fk_socket *made, const fk_address *address, fk_problem *problem) {
    fk_system_address other;
    const socklen_t size = fk_write_address(&other, address, !fk_ip_is_v4(&address->ip));
    return open_for(made, FK_DATAGRAMS, address) && connect(handle_of(made), &other.any, size) == 0
               ? FK_OK
               : give_up(made, "reach", address, problem);
}

bool fk_socket_accept(const fk_socket *listening, fk_socket *made, fk_address *from) {
    fk_system_address other = {0};
    if (!take(made, accept(handle_of(listening), &other.any, &(socklen_t){sizeof other}),
              listening->is_ipv6)) {
        fk_socket_close(made);
        return false;
    }
    set_option(made, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef TCP_NOTSENT_LOWAT
    set_option(made, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MOST_UNSENT_BYTES);
#endif
    *from = fk_address_of(&other);
    return true;
}

bool fk_socket_peek(const fk_socket *self, void *out, size_t *size) {
    const ptrdiff_t result = recv(handle_of(self), out, (uint16_t)*size, MSG_PEEK);
    *size = result > 0 ? (size_t)result : 0;
    return result >= 0 || !would_block();
}

void fk_socket_shut_down(intptr_t handle) {
    enum { BOTH_WAYS = 2 }; // SHUT_RDWR, and SD_BOTH on Windows.
    (void)shutdown((system_socket)handle, BOTH_WAYS);
}

void fk_socket_close(fk_socket *self) {
    if (self->is_open) (void)close(handle_of(self));
    self->is_open = false;
}

void fk_socket_wait(const fk_socket *sockets, size_t count, double seconds) {
    struct pollfd watched[2];
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = handle_of(&sockets[i]), .events = POLLIN};
    wait_for(watched, count, (int)(1000 * seconds) + 1);
}

void fk_socket_pause(double seconds) {
    fk_socket_wait(NULL, 0, seconds < PAUSE_SECONDS ? seconds : PAUSE_SECONDS);
}

// Datagrams

#ifdef __linux__

// A socket that listens on every address would answer from the one that the route prefers, and a
// client that had used another would drop that. So the local address goes with each datagram.
typedef struct local_address {
    _Alignas(struct cmsghdr) unsigned char header[CMSG_LEN(0)];
    union {
        struct in_pktinfo v4;
        struct in6_pktinfo v6;
    };
} local_address;

static ptrdiff_t receive_from(const fk_socket *self, void *out, size_t size,
                              fk_system_address *remote, fk_ip *local) {
    local_address given;
    struct msghdr message = {.msg_name = remote,
                             .msg_namelen = sizeof *remote,
                             .msg_iov = &(struct iovec){out, size},
                             .msg_iovlen = 1,
                             .msg_control = &given,
                             .msg_controllen = sizeof given};
    const ssize_t result = recvmsg(handle_of(self), &message, 0);
    if (result < 0 || message.msg_controllen == 0) return result;
    if (self->is_ipv6)
        memcpy(local, &given.v6.ipi6_addr, sizeof *local);
    else
        *local = fk_ip_of_v4(&given.v4.ipi_spec_dst);
    return result;
}

static void send_to(const fk_socket *self, fk_bytes datagram, fk_system_address *remote,
                    socklen_t remote_size, const fk_ip *local) {
    local_address given = {0};
    struct cmsghdr header = {
        .cmsg_len = CMSG_LEN(sizeof given.v4), .cmsg_level = IPPROTO_IP, .cmsg_type = IP_PKTINFO};
    if (self->is_ipv6) {
        header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof given.v6),
                                  .cmsg_level = IPPROTO_IPV6,
                                  .cmsg_type = IPV6_PKTINFO};
        given.v6 = (struct in6_pktinfo){0};
        memcpy(&given.v6.ipi6_addr, local, sizeof *local);
    } else {
        memcpy(&given.v4.ipi_spec_dst, local->bytes + FK_IPV4_OFFSET, sizeof given.v4.ipi_spec_dst);
    }
    memcpy(given.header, &header, sizeof header);
    const struct msghdr message = {.msg_name = remote,
                                   .msg_namelen = remote_size,
                                   .msg_iov = &(struct iovec){(void *)datagram.data, datagram.size},
                                   .msg_iovlen = 1,
                                   .msg_control = &given,
                                   .msg_controllen = header.cmsg_len};
    (void)sendmsg(handle_of(self), &message, 0);
}

#else

static ptrdiff_t receive_from(const fk_socket *self, void *out, size_t size,
                              fk_system_address *remote, fk_ip *local FK_UNUSED) {
    return recvfrom(handle_of(self), out, (uint16_t)size, 0, &remote->any,
                    &(socklen_t){sizeof *remote});
}

static void send_to(const fk_socket *self, fk_bytes datagram, fk_system_address *remote,
                    socklen_t remote_size, const fk_ip *local FK_UNUSED) {
    (void)sendto(handle_of(self), datagram.data, (uint16_t)datagram.size, 0, &remote->any,
                 remote_size);
}

#endif

fk_reception fk_socket_receive(const fk_socket *self, void *out, size_t *size, fk_route *from) {
    fk_system_address remote = {0};
    *from = (fk_route){0};
    const ptrdiff_t result = receive_from(self, out, *size, &remote, &from->local);
    if (result < 0) return would_block() ? FK_RECEIVED_NOTHING : FK_RECEIVED_ERROR;
    *size = (size_t)result;
    from->remote = fk_address_of(&remote);
    return FK_RECEIVED_DATAGRAM;
}

void fk_socket_send(const fk_socket *self, fk_bytes datagram, const fk_route *to) {
    fk_system_address remote;
    if (to)
        send_to(self, datagram, &remote, fk_write_address(&remote, &to->remote, self->is_ipv6),
                &to->local);
    else
        (void)send(handle_of(self), datagram.data, (uint16_t)datagram.size, 0);
}
