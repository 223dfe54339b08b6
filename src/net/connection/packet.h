// The envelope of a packet: its header and its check. docs/protocol.md has the bytes.
#ifndef FK_NET_CONNECTION_PACKET_H
#define FK_NET_CONNECTION_PACKET_H

#include "codec/bytes.h"

#include <firkin/packet_sizes.h>

#define FK_CHECK_SIZE 4

/// Only the check tells these apart. Every version of the protocol has the same greetings' kinds.
typedef enum fk_packet_kind {
    FK_PACKET_SERVER_DATA,
    FK_PACKET_CLIENT_DATA,
    FK_PACKET_CLIENT_GREETING,
    FK_PACKET_SERVER_GREETING
} fk_packet_kind;

/// Starts a check. `connection` is 0 for a greeting.
uint64_t fk_check_seed(fk_packet_kind kind, uint64_t session, uint64_t connection);

/// The check of a data packet, given the hash of its bytes. `ack` is 0 if it has none.
uint32_t fk_data_check(uint64_t hash, uint64_t sequence, uint64_t ack);

/// Whether the packet's size is possible. If so, gives what comes before its check, and the check.
bool fk_packet_split(fk_bytes packet, fk_bytes *content, uint32_t *check);

/// Checks a packet cap, and turns 0 into the default.
fk_status fk_choose_packet_size(size_t *size);

enum {
    FK_WANTS_ACK = 1, ///< Only such a packet names its reference.
    FK_HAS_FRAGMENTS = 2,
    FK_HAS_ACK = 4,
    FK_IS_OPENING = 8 ///< It names its connection, since the client may not know which that is.
};

typedef struct fk_packet_header {
    uint64_t sequence;   ///< Once it is read, only the low `sequence_bits`.
    uint64_t distance;   ///< Back to the reference: the last packet that is known to have arrived.
    uint32_t connection; ///< Of an opening packet.
    unsigned flags, sequence_bits;
} fk_packet_header;

void fk_packet_header_write(fk_writer *out, const fk_packet_header *header);
fk_packet_header fk_packet_header_read(fk_reader *in);

#endif
