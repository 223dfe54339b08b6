// Which packets have arrived, as their receiver and their sender know it.
//
// An acknowledgement is the final word on every packet up to the one that it names: the receiver
// refuses a packet that it has reported lost. So the sender knows exactly what the receiver had.
#ifndef FK_NET_CONNECTION_ACKS_H
#define FK_NET_CONNECTION_ACKS_H

#include "net/connection/packet.h"

#define FK_WINDOW FK_REMEMBERED_PACKETS
#define FK_MOST_ACK_DELAY 15

typedef struct fk_ack {
    uint64_t sequence; ///< Of a packet that arrived.
    fk_bytes losses;   ///< Bit i is set if the packet i + 1 before that one is lost.
    bool is_cut;       ///< Nothing is known of those before the bits. Otherwise they arrived.
} fk_ack;

/// `newest` is the last packet that was sent. It fails for one that was not.
fk_ack fk_ack_read(fk_reader *in, uint64_t newest);

/// A new connection starts it zeroed. Packets count from 1.
typedef struct fk_received_window {
    uint64_t newest;
    uint64_t horizon;   ///< The last that was acknowledged. No earlier one is taken any more.
    uint64_t reference; ///< The last whose acknowledgement is known to have arrived.
    uint64_t arrived[FK_WINDOW / 64];

    // On a link that reorders, a gap is kept open for some acknowledgements.
    uint32_t newest_at[FK_MOST_ACK_DELAY + 1]; ///< Its low half, at each of the last ones.
    uint32_t ack_count, last_late_ack, delay;
    bool was_too_early; ///< Since the last one, a packet has come that had been reported lost.
} fk_received_window;

/// False for a packet that has left the window.
bool fk_was_received(const fk_received_window *window, uint64_t sequence);

/// Whether a packet of that number can still be taken. It notes one that comes too late.
bool fk_received_expects(fk_received_window *window, uint64_t sequence);

void fk_received_add(fk_received_window *window, uint64_t sequence, uint64_t reference);

/// Moves the horizon on, and writes what became of the packets up to it in at most `room` bytes.
void fk_ack_write(fk_writer *out, fk_received_window *window, size_t room);

typedef enum fk_fate {
    FK_IN_FLIGHT,
    FK_ARRIVED,
    FK_LOST,
    FK_FORGOTTEN ///< It may have arrived, and nobody will tell.
} fk_fate;

/// A new connection starts it zeroed.
typedef struct fk_sent_window {
    uint64_t newest;
    uint64_t resolved;  ///< Those after this one are in flight.
    uint64_t reference; ///< The last that is known to have arrived.
    uint64_t reference_tick;
    uint32_t packets[FK_WINDOW]; ///< The low bits of each one's tick, above its fate.
} fk_sent_window;

/// Adds the next packet, and forgets the oldest if the window is full.
void fk_sent_add(fk_sent_window *window, uint64_t tick);

fk_fate fk_fate_of(const fk_sent_window *window, uint64_t sequence);

/// The tick of a packet that is in the window. `tick` is the present one.
uint64_t fk_tick_of_sent(const fk_sent_window *window, uint64_t sequence, uint64_t tick);

/// Returns how many packets it newly reports lost. `ack` is about one that is in flight.
uint32_t fk_sent_acknowledge(fk_sent_window *window, const fk_ack *ack, uint64_t tick);

#endif
