/// @file
/// The sizes of packets, for server.h and client.h.
#ifndef FK_PACKET_SIZES_H
#define FK_PACKET_SIZES_H

/// The range of a packet cap. A buffer or a budget below the least is of no use.
#define FK_MIN_PACKET_SIZE 64
#define FK_DEFAULT_PACKET_SIZE 1200
#define FK_MAX_PACKET_SIZE 65535

#endif
