// A client's inputs on their way to the server's step.
//
// Both ends keep them as images (coder/shape.h), by tick. A packet has all that the server has not
// acknowledged, each as its difference from the one before. The server's packets say which is the
// newest that it has, and how early the latest ones came.
#ifndef FK_NET_INPUTS_INPUTS_H
#define FK_NET_INPUTS_INPUTS_H

#include "net/connection/connection.h"
#include "net/state/protocol.h"

#include <firkin/server.h>

/// The drawn time goes with an input in such parts of a tick.
#define FK_DELAY_UNITS 8
#define FK_MOST_DELAY 0xFFFF

/// Its image follows it.
typedef struct fk_input {
    uint64_t tick;
    uint32_t
        delay; ///< 1 more than the units from the drawn time to the tick, or 0 if none is drawn.
    uint32_t is_there;
} fk_input;

static inline unsigned char *fk_input_image(const fk_input *input) {
    return (unsigned char *)(input + 1);
}

/// Room for one by itself.
typedef struct fk_lone_input {
    fk_input input;
    unsigned char image[FK_INPUT_IMAGE_ROOM];
} fk_lone_input;

/// The inputs of the last ticks and the coming ones. A zeroed one is safe to free.
typedef struct fk_input_ring {
    const fk_compiled_protocol *protocol;
    unsigned char *inputs; ///< NULL if the protocol has no input.
    uint64_t newest;
    bool has_newest;
} fk_input_ring;

// What both ends share: input_ring.c

fk_status fk_input_ring_init(fk_input_ring *ring, const fk_compiled_protocol *protocol);
void fk_input_ring_clear(fk_input_ring *ring);
void fk_input_ring_free(fk_input_ring *ring);

/// The place of that tick's input, whatever is there.
fk_input *fk_input_place(const fk_input_ring *ring, uint64_t tick);

/// NULL if the ring has none for the tick.
const fk_input *fk_input_at(const fk_input_ring *ring, uint64_t tick);

/// Makes the image of a value that may be an input or, if that is NULL, of the neutral one.
fk_status fk_input_from_value(const fk_shape *shape, const void *value, unsigned char *image);

/// Writes the whole struct, with the defaults of its unsent members. NULL is the neutral input.
void fk_input_to_value(const fk_shape *shape, const fk_input *input, void *value);

/// For how many ticks an input stands in for those that are missing.
static inline uint32_t fk_input_patience(const fk_compiled_protocol *protocol) {
    return protocol->declared.tick_rate / 4;
}

/// Whether the second of the images has a press or a release that a later one takes back. So it
/// would be lost if the last came straight after the first.
bool fk_has_press(const fk_shape *shape, const unsigned char *const *images, size_t count);

/// The form of a packet's inputs, as flags.
enum { FK_INPUTS_HAVE_DELAYS = 1, FK_INPUTS_LACK_BASELINE = 2, FK_INPUTS_HAVE_GAPS = 4 };

// The client's end: input_sender.c

/// The input of one tick was in time for another.
typedef struct fk_input_arrival {
    uint64_t made_for, arrived_for;
} fk_input_arrival;

#define FK_KEPT_ARRIVALS 16

/// What a client's interpolator was drawing, if it has one.
typedef struct fk_drawn_moment {
    bool is_known;
    fk_moment moment;
} fk_drawn_moment;

typedef struct fk_input_sender {
    fk_input_ring ring;
    uint64_t acked;
    bool has_acked;
    fk_drawn_moment seen;                        ///< In the last frame.
    fk_input_arrival arrivals[FK_KEPT_ARRIVALS]; ///< Until the clock takes them.
    uint32_t arrival_count;
} fk_input_sender;

void fk_input_sender_clear(fk_input_sender *sender);

/// The most bytes that a packet needs for one input.
size_t fk_most_input_size(const fk_shape *shape);

/// The tick is later than the newest.
void fk_input_sender_add(fk_input_sender *sender, uint64_t tick, const unsigned char *image,
                         fk_drawn_moment seen);

/// Writes as many of the newest as fit, and returns their size. `tick` is that of the packet which
/// this one acknowledges.
size_t fk_inputs_write(const fk_input_sender *sender, uint64_t tick, unsigned char *out,
                       size_t room);

/// Each is 0 for none, or 1 more than a signed number of ticks after the packet's.
typedef struct fk_input_report {
    uint32_t newest, earliness;
} fk_input_report;

fk_input_report fk_input_report_read(const fk_input_sender *sender, fk_reader *payload);
void fk_input_report_accept(fk_input_sender *sender, fk_input_report report, uint64_t tick);

// The server's end: input_receiver.c, input_choice.c

typedef struct fk_input_receiver {
    fk_input_ring ring;
    int32_t earliness[2]; ///< Of the least early that came for the next tick, and for the latest.
    bool has_earliness[2];

    void *value; ///< Of the chosen one.
    fk_input_info info;
    uint64_t chosen_for;
    bool has_chosen;
    bool has_used; ///< Then these are the last input that was chosen, and the first tick of that.
    uint64_t used, used_for;
} fk_input_receiver;

/// A zeroed one is safe to free.
fk_status fk_input_receiver_init(fk_input_receiver *receiver, const fk_compiled_protocol *protocol);
void fk_input_receiver_clear(fk_input_receiver *receiver);
void fk_input_receiver_free(fk_input_receiver *receiver);

/// Takes in all of a packet's inputs, or none if they are FK_CORRUPT. `acked_tick` is that of the
/// packet which it acknowledges, and `next_tick` the one that the server makes next.
fk_status fk_inputs_read(fk_input_receiver *receiver, fk_bytes bytes, uint64_t acked_tick,
                         uint64_t next_tick);

/// Chooses the tick's input, unless that has been done.
void fk_choose_input(fk_input_receiver *receiver, uint64_t tick);

/// The server has made that tick.
void fk_input_receiver_tick(fk_input_receiver *receiver, uint64_t tick);

/// Writes to the front of a payload of that tick.
void fk_input_report_write(fk_input_receiver *receiver, uint64_t tick, fk_outgoing *out);

#endif
