// The messages of a stream, as either side keeps them.
#include "net/connection/stream.h"

fk_status fk_streams_init(fk_streams *streams, fk_allocator allocator,
                          const size_t incoming_limits[FK_STREAMS]) {
    *streams = (fk_streams){.allocator = allocator};
    fk_status status = fk_sent_fragments_init(&streams->in_flight, allocator, 0);
    for (unsigned i = 0; i < FK_STREAMS && status == FK_OK; i++) {
        streams->incoming[i].limit = incoming_limits[i];
        status = fk_message_slots_init(&streams->outgoing[i].slots, allocator, 0);
        if (status == FK_OK)
            status = fk_message_slots_init(&streams->incoming[i].slots, allocator, 0);
    }
    return status;
}

static size_t bits_size(uint32_t size) {
    return sizeof(uint64_t) * ((fk_cell_count(size) + 63) / 64);
}

static size_t whole_size(uint32_t size) {
    return sizeof(fk_stream_message) + bits_size(size) + size;
}

fk_stream_message *fk_stream_message_create(const fk_streams *streams, fk_stream *stream,
                                            uint32_t size) {
    fk_stream_message *made = fk_allocate(streams->allocator, whole_size(size), sizeof(uint64_t));
    if (!made) return NULL;
    *made = (fk_stream_message){size, fk_cell_count(size), fk_cell_count(size), 0, false};
    memset(made->bits, 0xFF, bits_size(size));
    stream->bytes += size;
    return made;
}

static void free_message(const fk_streams *streams, fk_stream *stream, fk_stream_message *message) {
    if (!message) return;
    stream->bytes -= message->size;
    fk_deallocate(streams->allocator, message, whole_size(message->size), sizeof(uint64_t));
}

static void clear_stream(const fk_streams *streams, fk_stream *stream) {
    for (fk_message_slot slot;
         stream->slots.base.block && fk_message_slots_pop(&stream->slots, &slot);)
        free_message(streams, stream, slot.message);
    stream->first = 0;
}

void fk_streams_clear(fk_streams *streams) {
    for (unsigned i = 0; i < FK_STREAMS; i++) {
        clear_stream(streams, &streams->outgoing[i]);
        clear_stream(streams, &streams->incoming[i]);
    }
    if (streams->in_flight.base.block) fk_sent_fragments_clear(&streams->in_flight);
    streams->bytes_due = 0;
    streams->has_loss = false;
}

void fk_streams_free(fk_streams *streams) {
    fk_streams_clear(streams);
    for (unsigned i = 0; i < FK_STREAMS; i++) {
        fk_message_slots_free(&streams->outgoing[i].slots);
        fk_message_slots_free(&streams->incoming[i].slots);
    }
    fk_sent_fragments_free(&streams->in_flight);
}

uint32_t fk_stream_message_mark(fk_stream_message *message, fk_fragment fragment, bool is_set) {
    uint32_t changed = 0;
    for (uint32_t cell = fragment.first_cell, end = cell + fragment.cell_count; cell < end;) {
        const unsigned count = (unsigned)fk_min_size(end - cell, 64 - cell % 64);
        uint64_t *word = &message->bits[cell / 64];
        const uint64_t flips =
            fk_low_bits(UINT64_MAX, count) << cell % 64 & (is_set ? ~*word : *word);
        *word ^= flips;
        changed += fk_count_bits(flips);
        cell += count;
    }
    return changed;
}

fk_message_slot *fk_message_slot_of(const fk_stream *stream, uint64_t number) {
    return number - stream->first < fk_message_slots_count(&stream->slots)
               ? fk_message_slots_at(&stream->slots, (size_t)(number - stream->first))
               : NULL;
}

void fk_message_slot_end(const fk_streams *streams, fk_stream *stream, fk_message_slot *slot,
                         uint8_t stage) {
    free_message(streams, stream, slot->message);
    *slot = (fk_message_slot){NULL, stage};
    fk_message_slot *slots = fk_message_slots_data(&stream->slots);
    const size_t count = fk_message_slots_count(&stream->slots);
    size_t done = 0;
    while (done < count && slots[done].stage == FK_MESSAGE_DONE) done++;
    if (done == 0) return;
    memmove(slots, slots + done, (count - done) * sizeof *slots);
    (void)fk_message_slots_resize(&stream->slots, count - done);
    stream->first += done;
}
