// What the server, the client and the link simulator share.
#ifndef FK_DETAIL_PACKET_SIZES_H
#define FK_DETAIL_PACKET_SIZES_H

/// The range of a packet cap. A buffer or a budget below the least is of no use.
#define FK_MIN_PACKET_SIZE 64
#define FK_DEFAULT_PACKET_SIZE 1200
#define FK_MAX_PACKET_SIZE 65535

#endif
