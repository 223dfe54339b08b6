// Cuts messages into fragments, and sends again what does not arrive.
#include "net/connection/stream.h"

enum { SENDING, KEPT, CANCEL_DUE, CANCEL_SENT };
enum { NUMBER_SIZE = 2, CANCEL_SIZE = NUMBER_SIZE + 1 };

fk_status fk_stream_reserve(fk_streams *streams, unsigned stream, size_t size, bool is_kept,
                            unsigned char **space) {
    FK_ASSERT(size > 0, "a size of 0 would cancel the message");
    fk_stream *own = &streams->outgoing[stream];
    const size_t count = fk_message_slots_count(&own->slots);
    if (size > FK_MAX_MESSAGE_SIZE) return FK_TOO_LARGE;
    if (count == FK_MAX_OPEN_MESSAGES) return FK_FULL;
    fk_message_slot *slot = fk_message_slots_push_zero(&own->slots);
    fk_stream_message *made = slot ? fk_stream_message_create(streams, own, (uint32_t)size) : NULL;
    if (!made) {
        (void)fk_message_slots_resize(&own->slots, count);
        return FK_NO_MEMORY;
    }
    made->is_kept = is_kept;
    slot->message = made;
    streams->bytes_due += (uint64_t)made->cells_due * FK_CELL_SIZE;
    *space = fk_stream_message_bytes(made);
    return FK_OK;
}

fk_status fk_stream_send(fk_streams *streams, unsigned stream, fk_bytes bytes, bool is_kept,
                         uint64_t *number) {
    const fk_stream *own = &streams->outgoing[stream];
    unsigned char *space;
    const fk_status status = fk_stream_reserve(streams, stream, bytes.size, is_kept, &space);
    if (status != FK_OK) return status;
    memcpy(space, bytes.data, bytes.size);
    *number = own->first + fk_message_slots_count(&own->slots) - 1;
    return FK_OK;
}

bool fk_stream_has_arrived(const fk_streams *streams, unsigned stream, uint64_t number) {
    const fk_message_slot *slot = fk_message_slot_of(&streams->outgoing[stream], number);
    return !slot || slot->stage != SENDING;
}

void fk_stream_cancel(fk_streams *streams, unsigned stream, uint64_t number) {
    fk_message_slot *slot = fk_message_slot_of(&streams->outgoing[stream], number);
    if (!slot || slot->stage > KEPT) return;
    if (slot->message) streams->bytes_due -= (uint64_t)slot->message->cells_due * FK_CELL_SIZE;
    streams->bytes_due += CANCEL_SIZE;
    fk_message_slot_end(streams, &streams->outgoing[stream], slot, CANCEL_DUE);
}

// A cancellation first, since it frees memory. Then a long message holds up no short one, and no
// run of short ones holds up a long one. False if nothing is due.
static bool choose_message(const fk_streams *streams, fk_fragment *chosen) {
    uint32_t least = UINT32_MAX;
    const bool sends_oldest = streams->turn % 2;
    for (unsigned passed = 0; passed < FK_STREAMS; passed++) {
        const uint8_t stream = (uint8_t)((streams->turn / 2 + passed) % FK_STREAMS);
        const fk_stream *own = &streams->outgoing[stream];
        for (size_t i = 0; i < fk_message_slots_count(&own->slots); i++) {
            const fk_message_slot *slot = fk_message_slots_at(&own->slots, i);
            const uint32_t due = slot->message ? slot->message->cells_due : 0;
            const uint32_t rank = slot->stage == CANCEL_DUE ? 0 : sends_oldest ? 1 : due;
            if (rank >= least || (!due && slot->stage != CANCEL_DUE)) continue;
            least = rank;
            *chosen = (fk_fragment){own->first + i, .stream = stream};
        }
    }
    return least != UINT32_MAX;
}

static bool is_due(const fk_stream_message *message, uint32_t cell) {
    return message->bits[cell / 64] >> cell % 64 & 1;
}

static void write_head(fk_writer *out, fk_fragment fragment) {
    fk_write_word(out, fragment.number << FK_STREAM_BITS | fragment.stream, NUMBER_SIZE);
    fk_write_varint(out, fragment.size);
    if (fragment.size == 0) return;
    fk_write_varint(out, fragment.first_cell);
    fk_write_varint(out, fragment.cell_count);
}

static size_t head_size(fk_fragment fragment) {
    fk_writer counter = fk_writer_to(NULL, 0);
    write_head(&counter, fragment);
    return (size_t)counter.size;
}

// The first run of cells that are due, as far as it fits.
static void choose_cells(fk_stream_message *message, size_t room, fk_fragment *fragment) {
    uint32_t cell = message->lowest_due;
    while (!is_due(message, cell))
        cell = message->bits[cell / 64] >> cell % 64 ? cell + 1 : (cell | 63) + 1;
    fragment->size = message->size;
    fragment->first_cell = message->lowest_due = cell;
    fragment->cell_count = (uint32_t)(room / FK_CELL_SIZE);
    const size_t most = (room - fk_min_size(room, head_size(*fragment))) / FK_CELL_SIZE,
                 end = fk_min_size(cell + most, fk_cell_count(message->size));
    while (cell < end && is_due(message, cell)) cell++;
    fragment->cell_count = cell - fragment->first_cell;
}

// Returns whether there was room and memory for it.
static bool write_fragment(fk_streams *streams, fk_writer *out, fk_sent_fragment sent) {
    fk_fragment *fragment = &sent.fragment;
    fk_message_slot *slot =
        fk_message_slot_of(&streams->outgoing[fragment->stream], fragment->number);
    fk_stream_message *message = slot->message;
    const size_t room = out->room - (size_t)out->size;
    if (message) choose_cells(message, room, fragment);
    if ((message ? fragment->cell_count == 0 : room < CANCEL_SIZE) ||
        fk_sent_fragments_push(&streams->in_flight, sent) != FK_OK)
        return false;
    write_head(out, *fragment);
    if (!message) {
        slot->stage = CANCEL_SENT;
        streams->bytes_due -= CANCEL_SIZE;
        return true;
    }
    fk_write_bytes(out,
                   fk_stream_message_bytes(message) + (size_t)fragment->first_cell * FK_CELL_SIZE,
                   fk_fragment_size(*fragment));
    message->cells_due -= fk_stream_message_mark(message, *fragment, false);
    streams->bytes_due -= (uint64_t)fragment->cell_count * FK_CELL_SIZE;
    return true;
}

void fk_fragments_write(fk_streams *streams, fk_writer *out, uint64_t sequence) {
    fk_sent_fragment sent = {sequence, {0}};
    for (unsigned count = 0; count < FK_MAX_FRAGMENTS && choose_message(streams, &sent.fragment) &&
                             write_fragment(streams, out, sent);)
        count++;
    streams->turn++;
}

static void resolve(fk_streams *streams, fk_fragment fragment, bool has_arrived) {
    fk_stream *stream = &streams->outgoing[fragment.stream];
    fk_message_slot *slot = fk_message_slot_of(stream, fragment.number);
    fk_stream_message *message = slot ? slot->message : NULL;
    if (fragment.size == 0 && has_arrived) {
        fk_message_slot_end(streams, stream, slot, FK_MESSAGE_DONE);
    } else if (fragment.size == 0 && slot) {
        slot->stage = CANCEL_DUE;
        streams->bytes_due += CANCEL_SIZE;
    } else if (message && !has_arrived) {
        streams->has_loss = true;
        message->cells_due += fk_stream_message_mark(message, fragment, true);
        if (fragment.first_cell < message->lowest_due) message->lowest_due = fragment.first_cell;
        streams->bytes_due += (uint64_t)fragment.cell_count * FK_CELL_SIZE;
    } else if (message && (message->cells_left -= fragment.cell_count) == 0) {
        fk_message_slot_end(streams, stream, slot, message->is_kept ? KEPT : FK_MESSAGE_DONE);
    }
}

void fk_fragments_resolve(fk_streams *streams, const fk_sent_window *sent) {
    fk_sent_fragment *fragments = fk_sent_fragments_data(&streams->in_flight);
    const size_t count = fk_sent_fragments_count(&streams->in_flight);
    size_t done = 0;
    for (; done < count && fragments[done].sequence <= sent->resolved; done++)
        resolve(streams, fragments[done].fragment,
                fk_fate_of(sent, fragments[done].sequence) == FK_ARRIVED);
    if (done == 0) return;
    memmove(fragments, fragments + done, (count - done) * sizeof *fragments);
    (void)fk_sent_fragments_resize(&streams->in_flight, count - done);
    if (fk_streams_are_idle(streams)) streams->has_loss = false;
}
