// The system's own form of an address, and its headers for sockets.
#ifndef FK_ADAPTERS_OS_SYSTEM_ADDRESS_H
#define FK_ADAPTERS_OS_SYSTEM_ADDRESS_H

#include "adapters/os/address.h"

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#endif

typedef union fk_system_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} fk_system_address;

fk_address fk_address_of(const fk_system_address *given);

/// For a socket of that family. Returns the size.
socklen_t fk_write_address(fk_system_address *out, const fk_address *address, bool is_ipv6);

#endif
