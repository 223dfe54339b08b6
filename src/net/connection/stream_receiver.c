// Puts fragments together. They count for nothing until their packet is accepted.
#include "net/connection/stream.h"

enum { NUMBER_SIZE = 2, NUMBER_BITS = 8 * NUMBER_SIZE - FK_STREAM_BITS };

FK_STATIC_ASSERT(FK_WINDOW *FK_MAX_FRAGMENTS + FK_MAX_OPEN_MESSAGES <= 1 << (NUMBER_BITS - 1),
                 "a fragment that can still arrive names its message without doubt");

static fk_fragment read_head(const fk_streams *streams, fk_reader *in) {
    const uint64_t word = fk_read_word(in, NUMBER_SIZE), stream = fk_low_bits(word, FK_STREAM_BITS);
    if (!fk_require(in, stream < FK_STREAMS, FK_CORRUPT)) return (fk_fragment){0};
    const uint64_t first = streams->incoming[stream].first;
    fk_fragment fragment = {first + fk_sign_extend((word >> FK_STREAM_BITS) - first, NUMBER_BITS),
                            (uint32_t)fk_read_varint(in, FK_MAX_MESSAGE_SIZE),
                            .stream = (uint8_t)stream};
    if (fragment.size == 0) return fragment;
    const uint32_t cells = fk_cell_count(fragment.size);
    fragment.first_cell = (uint32_t)fk_read_varint(in, cells - 1);
    fragment.cell_count = (uint32_t)fk_read_varint(in, cells - fragment.first_cell);
    fk_require(in, fragment.cell_count > 0, FK_CORRUPT);
    return fragment;
}

// NULL if the fragment is of no use, or after a failure.
static fk_message_slot *slot_for(fk_streams *streams, fk_reader *in, fk_fragment fragment) {
    fk_stream *stream = &streams->incoming[fragment.stream];
    const uint64_t index = fragment.number - stream->first;
    if (index > INT64_MAX || !fk_require(in, index < FK_MAX_OPEN_MESSAGES, FK_FULL)) return NULL;
    if (index >= fk_message_slots_count(&stream->slots) &&
        !fk_require_ok(in, fk_message_slots_resize(&stream->slots, (size_t)index + 1)))
        return NULL;
    fk_message_slot *slot = fk_message_slot_of(stream, fragment.number);
    // One that is whole may be in use, and must stay so if this packet is refused.
    const bool is_whole = fragment.size && slot->message && slot->message->cells_left == 0;
    return slot->stage == FK_MESSAGE_DONE || is_whole ? NULL : slot;
}

// Returns whether that made the message whole.
static bool store(fk_streams *streams, fk_reader *in, fk_message_slot *slot, fk_fragment fragment,
                  const unsigned char *bytes) {
    fk_stream *stream = &streams->incoming[fragment.stream];
    if (!slot->message && fk_require(in, fragment.size <= stream->limit - stream->bytes, FK_FULL))
        slot->message = fk_stream_message_create(streams, stream, fragment.size);
    fk_stream_message *message = slot->message;
    if (!fk_require(in, message != NULL, FK_NO_MEMORY) ||
        !fk_require(in, message->size == fragment.size, FK_CORRUPT))
        return false;
    memcpy(fk_stream_message_bytes(message) + (size_t)fragment.first_cell * FK_CELL_SIZE, bytes,
           fk_fragment_size(fragment));
    message->cells_left -= fk_stream_message_mark(message, fragment, false);
    return message->cells_left == 0;
}

fk_status fk_fragments_read(fk_streams *streams, fk_bytes bytes, fk_fragment_list *list) {
    list->count = 0;
    if (bytes.size == 0) return FK_OK;
    fk_reader in = fk_reader_of(bytes, NULL, 0);
    while (fk_unread(&in) > 0 && fk_require(&in, list->count < FK_MAX_FRAGMENTS, FK_CORRUPT)) {
        const fk_fragment fragment = read_head(streams, &in);
        const unsigned char *cells = fk_read_bytes(&in, fk_fragment_size(fragment));
        fk_message_slot *slot = cells ? slot_for(streams, &in, fragment) : NULL;
        if (!slot) continue;
        list->completes[list->count] = fragment.size && store(streams, &in, slot, fragment, cells);
        list->items[list->count] = fragment;
        list->count += in.status == FK_OK;
    }
    return in.status;
}

void fk_fragments_accept(fk_streams *streams, const fk_fragment_list *list) {
    for (const fk_fragment *fragment = list->items; fragment < list->items + list->count;
         fragment++)
        if (fragment->size == 0) fk_stream_take(streams, fragment->stream, fragment->number);
}

// The sender counts all of a refused packet's cells as missing, so it sends them again.
void fk_fragments_refuse(fk_streams *streams, const fk_fragment_list *list) {
    for (const fk_fragment *fragment = list->items; fragment < list->items + list->count;
         fragment++) {
        fk_stream *stream = &streams->incoming[fragment->stream];
        fk_message_slot *slot = fk_message_slot_of(stream, fragment->number);
        fk_stream_message *message = slot->message;
        if (!message || message->size != fragment->size) continue;
        message->cells_left += fk_stream_message_mark(message, *fragment, true);
        if (message->cells_left == fk_cell_count(message->size))
            fk_message_slot_end(streams, stream, slot, 0);
    }
}

fk_bytes fk_stream_peek(const fk_streams *streams, unsigned stream, uint64_t number) {
    const fk_message_slot *slot = fk_message_slot_of(&streams->incoming[stream], number);
    const fk_stream_message *message = slot ? slot->message : NULL;
    if (!message || message->cells_left) return (fk_bytes){0};
    return (fk_bytes){fk_stream_message_bytes(message), message->size};
}

void fk_stream_take(fk_streams *streams, unsigned stream, uint64_t number) {
    fk_message_slot *slot = fk_message_slot_of(&streams->incoming[stream], number);
    if (slot) fk_message_slot_end(streams, &streams->incoming[stream], slot, FK_MESSAGE_DONE);
}
