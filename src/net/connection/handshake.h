// Finds out whether the two sides mean the same by their bytes, and if not, where they differ.
//
// A greeting has a hash of all the terms, and as many of the terms as fit, in rotation. A side that
// is shown one that it lacks or has otherwise sends that verdict from then on, so both can name it.
#ifndef FK_NET_CONNECTION_HANDSHAKE_H
#define FK_NET_CONNECTION_HANDSHAKE_H

#include "net/connection/packet.h"

#define FK_PROTOCOL_VERSION 3

/// One thing that both sides must have alike.
typedef struct fk_term {
    const char *name;
    uint64_t hash;
    uint8_t noun; ///< Which of the terms' nouns a problem calls it by.
} fk_term;

#define FK_NOUNS 3

typedef struct fk_terms {
    const char *nouns[FK_NOUNS];
    const fk_term *items;
    uint32_t count;
    uint64_t hash; ///< Of all of them.
} fk_terms;

/// It starts with all but the first three members zeroed.
typedef struct fk_handshake {
    const fk_terms *terms;
    uint64_t session;
    bool is_server;
    bool is_disputed; ///< The hashes or the versions differ.
    uint8_t verdict;  ///< 0 until the cause is known.
    uint8_t noun;
    uint32_t next_term;
    char name[UINT8_MAX + 1];
} fk_handshake;

/// What a greeting says of its sender's connection.
typedef struct fk_greeting {
    uint32_t attempt; ///< It counts a client's restarts.
    uint32_t number;  ///< 0 if it has none.
    uint8_t farewell; ///< The fk_close_cause, if the connection has closed.
    fk_bytes note;    ///< Then the reason, which is cut to fit. Otherwise a client's ticket.
} fk_greeting;

/// `room` is at least FK_MIN_PACKET_SIZE plus the size of a ticket. Returns the size.
size_t fk_greeting_write(fk_handshake *handshake, fk_greeting greeting, unsigned char *packet,
                         size_t room);

/// FK_CORRUPT if it is no greeting, and FK_MISMATCH, with a problem, from the verdict on. If the
/// two agree it gives the greeting. With `is_settled`, one that differs is only refused.
fk_status fk_greeting_read(fk_handshake *handshake, fk_bytes packet, bool is_settled,
                           fk_greeting *greeting, fk_problem *problem);

/// FK_MISMATCH, with a problem, from the verdict on.
fk_status fk_explain_verdict(const fk_handshake *handshake, fk_problem *problem);

/// The size of the longest start of the text that has at most `most` bytes and whole characters.
size_t fk_cut_text(fk_bytes text, size_t most);

#endif
