// Finds out whether the two sides send the same components, and if not, which one differs.
//
// A greeting has the protocol's hash and as many components as fit, in rotation. A side that is
// shown one that it lacks or has otherwise sends that verdict from then on, so both can name it.
#ifndef FK_NET_HANDSHAKE_H
#define FK_NET_HANDSHAKE_H

#include "net/connection/packet.h"
#include "net/state/protocol.h"

typedef struct fk_handshake {
    uint64_t session;
    bool is_server;
    bool is_agreed;
    bool is_disputed; ///< The hashes differ.
    uint8_t verdict;  ///< 0 until the cause is known.
    uint32_t next_component;
    char name[UINT8_MAX + 1];
} fk_handshake;

/// `room` is at least FK_MIN_PACKET_SIZE. Returns the size.
size_t fk_handshake_write(fk_handshake *handshake, const fk_protocol *protocol,
                          unsigned char *packet, size_t room);

/// FK_CORRUPT if it is no greeting, and FK_MISMATCH from the verdict on.
fk_status fk_handshake_read(fk_handshake *handshake, const fk_protocol *protocol, fk_bytes packet,
                            fk_problem *problem);

/// For the packets that follow the greetings.
static inline fk_seal fk_seal_of(const fk_handshake *handshake, const fk_protocol *protocol,
                                 uint64_t sequence) {
    return (fk_seal){FK_PACKET_STATE, handshake->session, protocol->hash, sequence};
}

#endif
