// The envelopes of packets. docs/protocol.md has the bytes.
#ifndef FK_NET_PACKET_H
#define FK_NET_PACKET_H

#include <firkin/detail/bits.h>
#include <firkin/server.h>

#define FK_CHECK_SIZE 4

/// How many packets the server remembers. An acknowledgement has a bit for each, and still fits
/// the least packet size.
#define FK_WINDOW FK_REMEMBERED_PACKETS

/// A fragment's numbers, in their order.
enum { FK_FRAGMENT_AGE, FK_FRAGMENT_TOTAL, FK_FRAGMENT_FIRST, FK_FRAGMENT_CELLS };

/// An update that is sent in fragments is cut at multiples of this.
#define FK_CELL_SIZE 8
#define FK_MAX_TRANSFER_SIZE 0x7FFFFFFF

static inline uint64_t fk_cell_count(uint64_t size) {
    return (size + FK_CELL_SIZE - 1) / FK_CELL_SIZE;
}

/// Only the check tells these apart.
typedef enum fk_packet_kind {
    FK_PACKET_STATE,
    FK_PACKET_ACK,
    FK_PACKET_CLIENT_GREETING,
    FK_PACKET_SERVER_GREETING
} fk_packet_kind;

/// What a check covers beside the bytes. A greeting has 0 for the last two.
typedef struct fk_seal {
    fk_packet_kind kind;
    uint64_t session, protocol, sequence;
} fk_seal;

/// Appends the check, and returns the new size.
size_t fk_packet_seal(unsigned char *packet, size_t size, fk_seal seal);

/// If the check is right, gives the bytes from `start` up to it.
bool fk_packet_open(fk_bytes packet, fk_seal seal, size_t start, fk_bytes *body);

/// Checks a packet cap, and turns 0 into the default.
fk_status fk_choose_packet_size(size_t *size);

typedef struct fk_state_header {
    uint64_t sequence;
    bool model;         ///< Which of the client's two models the packet starts from.
    bool updates_model; ///< What the packet makes of that model becomes the other one.
    size_t size;
    uint64_t period; ///< Once it is read: how far apart the numbers are that it could stand for.
} fk_state_header;

/// Enough of the sequence number for a client that has the packet `reference`.
size_t fk_state_header_size(uint64_t sequence, uint64_t reference);
void fk_state_header_write(fk_state_header header, unsigned char *packet);

/// Takes the sequence number that is nearest to `newest`.
fk_state_header fk_state_header_read(fk_bytes packet, uint64_t newest);

/// The final word on all packets up to one that has arrived.
typedef struct fk_ack {
    uint64_t sequence;
    unsigned char losses[FK_WINDOW / 8]; ///< Bit i is for the packet i + 1 before that one.
} fk_ack;

static inline bool fk_ack_reports_loss(const fk_ack *ack, uint64_t sequence) {
    const uint64_t bit = ack->sequence - sequence - 1;
    return bit < FK_WINDOW && ack->losses[bit / 8] >> bit % 8 & 1;
}

static inline void fk_ack_report_loss(fk_ack *ack, uint64_t sequence) {
    const uint64_t bit = ack->sequence - sequence - 1;
    ack->losses[bit / 8] |= (unsigned char)(1U << bit % 8);
}

/// Returns the size. Both fill in the seal's kind and sequence.
size_t fk_ack_write(const fk_ack *ack, fk_seal seal, unsigned char *packet);

/// False unless it is about a packet from 1 to `newest`.
bool fk_ack_read(fk_ack *ack, fk_seal seal, fk_bytes packet, uint64_t newest);

/// Moves a round trip an eighth of the way to a new sample. Both sides count in 256ths of a tick.
static inline uint64_t fk_smooth_round_trip(uint64_t smoothed, uint64_t ticks) {
    const uint64_t sample = (ticks < UINT32_MAX ? ticks : UINT32_MAX) << 8;
    return smoothed ? (7 * smoothed + sample + (sample > smoothed ? 7 : 0)) / 8 : sample;
}

static inline double fk_round_trip_in_ticks(uint64_t smoothed) {
    return (double)smoothed / 256;
}

#endif
