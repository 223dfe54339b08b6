// Reliable streams: messages of any size, which travel in fragments until each has been
// acknowledged. A stream numbers its messages from 0. Its receiver may take them in that order or
// as they become whole, and gets each once.
#ifndef FK_NET_CONNECTION_STREAM_H
#define FK_NET_CONNECTION_STREAM_H

#include "net/connection/acks.h"

#define FK_STREAMS 3
/// A fragment names its stream in so many bits.
#define FK_STREAM_BITS 2
#define FK_MAX_MESSAGE_SIZE 0x7FFFFFFF
/// How far a stream's newest message may be ahead of its oldest.
#define FK_MAX_OPEN_MESSAGES 1024
/// A message is cut at multiples of this.
#define FK_CELL_SIZE 8

typedef struct fk_fragment {
    uint64_t number;
    uint32_t size; ///< Of the whole message, or 0 to say that it is cancelled.
    uint32_t first_cell, cell_count;
    uint8_t stream;
} fk_fragment;

/// A bit for each cell, and then the bytes. Its sender sets the bits of the cells that are still to
/// be sent, and its receiver those that are still to come.
typedef struct fk_stream_message {
    uint32_t size;
    uint32_t cells_left; ///< That have not been acknowledged, or have not come.
    uint32_t cells_due;  ///< The sender's count of the bits.
    uint32_t lowest_due;
    bool is_kept;
    uint64_t bits[];
} fk_stream_message;

/// What one side has of a message.
typedef struct fk_message_slot {
    fk_stream_message *message;
    uint8_t stage;
} fk_message_slot;

#define FK_NAME fk_message_slots
#define FK_VALUE fk_message_slot
#include <firkin/array.h>

/// One direction of a stream. The messages before the first are done with.
typedef struct fk_stream {
    fk_message_slots slots;
    uint64_t first;
    size_t bytes; ///< Of the messages that it holds.
    size_t limit; ///< Of those, for a receiver.
} fk_stream;

typedef struct fk_sent_fragment {
    uint64_t sequence;
    fk_fragment fragment;
} fk_sent_fragment;

#define FK_NAME fk_sent_fragments
#define FK_VALUE fk_sent_fragment
#include <firkin/array.h>

/// A zeroed one is safe to free.
typedef struct fk_streams {
    fk_allocator allocator;
    fk_stream outgoing[FK_STREAMS], incoming[FK_STREAMS];
    fk_sent_fragments in_flight;
    uint64_t bytes_due; ///< About what the fragments take that wait to be sent.
    uint32_t turn;      ///< Every other packet is for the oldest message, of each stream in turn.
    bool has_loss;      ///< Of a fragment, since they were last idle.
} fk_streams;

// What both directions share: stream.c

fk_status fk_streams_init(fk_streams *streams, fk_allocator allocator,
                          const size_t incoming_limits[FK_STREAMS]);

/// Drops every message, and numbers them from 0 again.
void fk_streams_clear(fk_streams *streams);
void fk_streams_free(fk_streams *streams);

/// Whether no fragment is due or in flight.
static inline bool fk_streams_are_idle(const fk_streams *streams) {
    return !streams->bytes_due && fk_sent_fragments_is_empty(&streams->in_flight);
}

/// The stage of a message that is done with. A slot starts at stage 0.
#define FK_MESSAGE_DONE UINT8_MAX

static inline uint32_t fk_cell_count(uint32_t size) {
    return (uint32_t)(((uint64_t)size + FK_CELL_SIZE - 1) / FK_CELL_SIZE);
}

static inline unsigned char *fk_stream_message_bytes(const fk_stream_message *message) {
    return (unsigned char *)(message->bits + (fk_cell_count(message->size) + 63) / 64);
}

static inline size_t fk_fragment_size(fk_fragment fragment) {
    return fk_min_size((size_t)fragment.cell_count * FK_CELL_SIZE,
                       fragment.size - (size_t)fragment.first_cell * FK_CELL_SIZE);
}

/// With all its bits set. NULL if there is no memory.
fk_stream_message *fk_stream_message_create(const fk_streams *streams, fk_stream *stream,
                                            uint32_t size);

/// Sets or clears the bits of the fragment's cells, and returns how many that changed.
uint32_t fk_stream_message_mark(fk_stream_message *message, fk_fragment fragment, bool is_set);

/// NULL before the first and past the last.
fk_message_slot *fk_message_slot_of(const fk_stream *stream, uint64_t number);

/// Frees the slot's message and sets its stage. Any slot of the stream may move.
void fk_message_slot_end(const fk_streams *streams, fk_stream *stream, fk_message_slot *slot,
                         uint8_t stage);

// Sending: stream_sender.c

/// Queues a copy of the bytes, of which there is at least one. A message that `is_kept` stays with
/// the receiver until it is cancelled. FK_FULL past FK_MAX_OPEN_MESSAGES.
fk_status fk_stream_send(fk_streams *streams, unsigned stream, fk_bytes bytes, bool is_kept,
                         uint64_t *number);

/// The same, for a caller that writes the bytes to `*space` at once.
fk_status fk_stream_reserve(fk_streams *streams, unsigned stream, size_t size, bool is_kept,
                            unsigned char **space);

/// Of a message that has not been cancelled.
bool fk_stream_has_arrived(const fk_streams *streams, unsigned stream, uint64_t number);

/// No more of it is sent, and the receiver drops what it has.
void fk_stream_cancel(fk_streams *streams, unsigned stream, uint64_t number);

/// The least room in which a fragment is sure to fit.
#define FK_LEAST_FRAGMENT_ROOM 28

/// Writes fragments for the packet `sequence` until the room is used up.
void fk_fragments_write(fk_streams *streams, fk_writer *out, uint64_t sequence);

/// Acts on the fates of the packets that are no longer in flight.
void fk_fragments_resolve(fk_streams *streams, const fk_sent_window *sent);

// Receiving: stream_receiver.c

#define FK_MAX_FRAGMENTS 16

/// The fragments of one packet.
typedef struct fk_fragment_list {
    uint32_t count;
    fk_fragment items[FK_MAX_FRAGMENTS];
    bool completes[FK_MAX_FRAGMENTS]; ///< Whether each made its message whole.
} fk_fragment_list;

/// Stores a packet's fragments. One of the next two calls follows, even after a failure.
fk_status fk_fragments_read(fk_streams *streams, fk_bytes bytes, fk_fragment_list *list);
void fk_fragments_accept(fk_streams *streams, const fk_fragment_list *list);
void fk_fragments_refuse(fk_streams *streams, const fk_fragment_list *list);

/// The bytes of a message that is whole, or none. They last until it is taken or cancelled.
fk_bytes fk_stream_peek(const fk_streams *streams, unsigned stream, uint64_t number);

/// Is done with a message that is whole.
void fk_stream_take(fk_streams *streams, unsigned stream, uint64_t number);

#endif
