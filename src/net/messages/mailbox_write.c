// Encodes messages, and gathers those that are queued into batches.
#include "codec/value.h"
#include "net/messages/mailbox.h"
#include "net/state/local_ids.h"

// A loss holds up all of a batch, so a long run of messages makes several.
#define USUAL_BATCH_SIZE 1024
#define UNRELIABLE_PATIENCE 8
// A payload keeps this much for what follows the batch, and the batch needs the second in front.
#define LEAST_REST 32
#define MOST_FRAMING 8

static fk_status write_message(fk_recycler *memory, uint32_t type, const fk_step *step,
                               const void *value, size_t most, fk_encoded_message *out) {
    fk_writer writer = fk_writer_to(NULL, 0);
    for (bool is_counting = true;; is_counting = false) {
        fk_write_varint(&writer, type);
        if (step) fk_write_elements(&writer, step, value, 1);
        if (!is_counting || writer.status != FK_OK) return writer.status;
        if (writer.size > most || fk_queued_size((size_t)writer.size) > most) return FK_TOO_LARGE;
        out->size = (uint32_t)writer.size;
        out->bytes = fk_recycler_take(memory, out->size);
        if (!out->bytes) return memory->refusal;
        writer = fk_writer_to(out->bytes, out->size);
    }
}

fk_status fk_message_encode(const fk_compiled_protocol *protocol, uint32_t type, const void *value,
                            fk_encoded_message *out) {
    *out = (fk_encoded_message){0};
    if (type >= protocol->declared.message_count) return FK_INVALID;
    const fk_step *step = protocol->messages[type].step;
    if (step && !value) return FK_INVALID;
    out->is_unreliable = protocol->declared.messages[type].is_unreliable;
    void *copy = NULL;
    if (step && step->traits & FK_HAS_ENTITIES) {
        copy = fk_allocate(fk_recycler_allocator(protocol->memory), step->size, FK_MAX_ALIGN);
        if (!copy) return protocol->memory->refusal;
        value = memcpy(copy, value, step->size);
        fk_null_local_ids(step, copy);
    }
    const fk_status status = write_message(protocol->memory, type, step, value,
                                           protocol->declared.max_queued_bytes, out);
    fk_recycle(protocol->memory, copy);
    return status;
}

static size_t unreliable_room(size_t payload_room) {
    return (payload_room - fk_min_size(payload_room, LEAST_REST)) / 2;
}

fk_message_queue *fk_mailbox_queue_for(fk_mailbox *box, const fk_encoded_message *message,
                                       size_t packet_size) {
    const size_t room = unreliable_room(packet_size - packet_size / 4);
    return message->is_unreliable && message->size + (size_t)MOST_FRAMING <= room ? &box->unreliable
                                                                                  : &box->reliable;
}

static const fk_stream *outgoing_of(const fk_mailbox *box) {
    return &box->connection->streams.outgoing[FK_MESSAGE_STREAM];
}

size_t fk_mailbox_load(const fk_mailbox *box, const fk_message_queue *queue,
                       const fk_encoded_message *message) {
    return fk_message_queue_size(queue) + fk_queued_size(message->size) +
           (queue == &box->reliable ? outgoing_of(box)->bytes : 0);
}

bool fk_mailbox_is_sending(const fk_mailbox *box) {
    return fk_message_queue_size(&box->reliable) || outgoing_of(box)->bytes;
}

// The messages at the front of a queue that make the next batch. It has no size if all are dropped.
typedef struct batch {
    const fk_queued_message *first, *end;
    size_t size;
} batch;

static bool is_due(const fk_queued_message *message, const fk_departure *departure) {
    return message && !fk_is_before(departure->tick, message->tick);
}

static void write_tick(fk_writer *out, const fk_queued_message *first) {
    fk_write_varint(out, (uint32_t)first->tick);
}

// The first message is due, and is taken whatever its size.
static batch plan_batch(const fk_message_queue *queue, const fk_departure *departure, size_t most) {
    fk_queued_message *at = fk_next_queued(queue, NULL);
    batch planned = {at, NULL, 0};
    fk_writer tick = fk_writer_to(NULL, 0);
    write_tick(&tick, at);
    for (; at && at->tick == planned.first->tick; at = fk_next_queued(queue, at)) {
        at->is_dropped = at->about.bits && !departure->is_wanted(departure->context, at);
        if (at->is_dropped) continue;
        if (planned.size && planned.size + at->size > most) break;
        planned.size += at->size + (planned.size ? 0 : (size_t)tick.size);
    }
    planned.end = at;
    return planned;
}

static void write_batch(fk_writer *out, const fk_message_queue *queue, batch planned) {
    write_tick(out, planned.first);
    for (const fk_queued_message *at = planned.first; at != planned.end;
         at = fk_next_queued(queue, at))
        if (!at->is_dropped) fk_write_bytes(out, at + 1, at->size);
}

// False if it has to wait.
static bool start_batch(fk_mailbox *box, batch planned) {
    unsigned char *space;
    if (box->is_paused || fk_message_slots_count(&outgoing_of(box)->slots) >= FK_MOST_BATCHES ||
        outgoing_of(box)->bytes + planned.size > box->protocol->declared.max_queued_bytes ||
        fk_stream_reserve(&box->connection->streams, FK_MESSAGE_STREAM, planned.size, false,
                          &space) != FK_OK)
        return false;
    fk_writer out = fk_writer_to(space, planned.size);
    write_batch(&out, &box->reliable, planned);
    return true;
}

void fk_mailbox_flush(fk_mailbox *box, const fk_departure *departure) {
    while (is_due(fk_next_queued(&box->reliable, NULL), departure)) {
        const batch planned = plan_batch(&box->reliable, departure, USUAL_BATCH_SIZE);
        if (planned.size && !start_batch(box, planned)) return;
        fk_message_queue_drop(&box->reliable, box->protocol->memory, planned.end);
    }
}

void fk_mailbox_expire(fk_mailbox *box, uint64_t tick) {
    const fk_queued_message *kept = fk_next_queued(&box->unreliable, NULL);
    while (kept && fk_is_before(kept->tick + UNRELIABLE_PATIENCE, tick))
        kept = fk_next_queued(&box->unreliable, kept);
    fk_message_queue_drop(&box->unreliable, box->protocol->memory, kept);
}

// It has no size if nothing is due or fits.
static batch next_unreliable(fk_mailbox *box, const fk_departure *departure, size_t room) {
    fk_mailbox_expire(box, departure->tick);
    while (is_due(fk_next_queued(&box->unreliable, NULL), departure)) {
        const batch planned = plan_batch(&box->unreliable, departure, room);
        if (planned.size > room) break;
        if (planned.size) return planned;
        fk_message_queue_drop(&box->unreliable, box->protocol->memory, planned.end);
    }
    return (batch){0};
}

bool fk_mailbox_write(fk_mailbox *box, const fk_departure *departure, fk_outgoing *out) {
    const fk_protocol *declared = &box->protocol->declared;
    if (!declared->message_count) return false;
    const fk_stream *held = &box->connection->streams.incoming[FK_MESSAGE_STREAM];
    const bool pauses = held->bytes >= declared->max_queued_bytes ||
                        fk_message_slots_count(&held->slots) >= FK_MOST_BATCHES;
    const batch planned = next_unreliable(box, departure, unreliable_room(out->payload_room));
    fk_writer front = fk_writer_to(out->payload, out->payload_room);
    fk_write_varint(&front, 2 * planned.size + pauses);
    if (planned.size) {
        write_batch(&front, &box->unreliable, planned);
        fk_message_queue_drop(&box->unreliable, box->protocol->memory, planned.end);
    }
    fk_outgoing_advance(out, (size_t)front.size);
    return planned.size != 0;
}
