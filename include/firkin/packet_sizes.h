/// @file
/// The limits of a connection, for server.h and client.h.
#ifndef FK_PACKET_SIZES_H
#define FK_PACKET_SIZES_H

/// The range of a packet cap. A buffer or a budget below the least is of no use.
#define FK_MIN_PACKET_SIZE 64
#define FK_DEFAULT_PACKET_SIZE 1200
#define FK_MAX_PACKET_SIZE 65535

/// How many packets a sender remembers. A round trip must take fewer ticks.
#define FK_REMEMBERED_PACKETS 448

/// After this many ticks without a packet, a connection has timed out.
#define FK_DEFAULT_TIMEOUT 600

#endif
