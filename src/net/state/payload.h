// What goes around the updates in a server's packet: which model they are in, their tick, and what
// the client has with them.
#ifndef FK_NET_STATE_PAYLOAD_H
#define FK_NET_STATE_PAYLOAD_H

#include "net/coder/slot_list.h"
#include "net/connection/acks.h"

typedef struct fk_payload_head {
    bool model;            ///< Which of the client's two.
    bool uses_known_slots; ///< Those of the reference packet.
    uint64_t tick;
} fk_payload_head;

/// Whether the client still has the receipt of the reference, when it can take the packet.
static inline bool fk_remembers_reference(uint64_t sequence, uint64_t reference) {
    return reference != 0 && sequence - reference < FK_WINDOW;
}

/// The tick that a packet is likely to have: one for each packet since the reference. It is 0 if
/// the client may not remember that one.
static inline uint64_t fk_expected_tick(uint64_t sequence, uint64_t reference, uint64_t its_tick) {
    return fk_remembers_reference(sequence, reference) ? its_tick + (sequence - reference) : 0;
}

void fk_write_payload_head(fk_encoder *out, fk_payload_head head, uint64_t expected_tick);

/// Sets the model of `in`.
fk_payload_head fk_read_payload_head(fk_decoder *in, fk_model *const models[2],
                                     uint64_t expected_tick);

typedef struct fk_progress {
    uint64_t whole_count; ///< With so many packets up to this one, the tick is whole. Or 0.
    /// No entity of the client's is as many ticks older than the packet. 0 says nothing, and so
    /// does a packet that is whole by itself.
    uint64_t lag;
} fk_progress;

#define FK_LONGEST_LAG 0xFFFF
/// The most that the end of the list of slots takes.
#define FK_MOST_PROGRESS_BITS (3 * FK_LONGEST_WORD + 8 + 15)

/// Ends the list of slots. `distance` is that to the reference.
void fk_write_progress(fk_encoder *out, const fk_slot_cursor *cursor, fk_progress progress,
                       uint64_t distance);

/// `end` is what the list of slots ended with.
fk_progress fk_read_progress(fk_decoder *in, uint32_t end, uint64_t distance);

/// A whole update in a message has these first, and is in the built-in model.
typedef struct fk_transfer_head {
    uint32_t slot;
    uint64_t tick;
} fk_transfer_head;

/// `head` is NULL for a message of pieces, which a later update will name.
void fk_write_transfer_head(fk_encoder *out, const fk_transfer_head *head);

/// Returns whether the message is a whole update.
bool fk_read_transfer_head(fk_decoder *in, fk_transfer_head *head);

#endif
