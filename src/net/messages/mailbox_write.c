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
// Behind more than so many packets of others, an unreliable message is not worth sending reliably.
#define MOST_BACKLOG_PACKETS 4

static void write_message(fk_writer *out, uint32_t type, const fk_step *step, const void *value,
                          unsigned waits) {
    fk_write_varint(out, type);
    if (step && step->traits & FK_HAS_ENTITIES) fk_write_word(out, waits, 1);
    if (step) fk_write_elements(out, step, value, 1);
}

// Returns whether there is room for another.
// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static bool note_entity(void *context, const fk_step *step, unsigned char *id) {
    fk_encoded_message *out = context;
    if (out->head.named_count == FK_MOST_NAMED) return false;
    out->named[out->head.named_count++].bits = fk_load(id, step->size);
    return true;
}

static fk_status encode(const fk_compiled_protocol *protocol, uint32_t type, const void *value,
                        bool is_server, fk_encoded_message *out) {
    const fk_step *step = protocol->messages[type].step;
    const size_t most = protocol->declared.max_queued_bytes;
    const bool names_more =
        is_server && step && !fk_visit_elements(step, value, FK_HAS_ENTITIES, note_entity, out);
    fk_writer writer = fk_writer_to(NULL, 0);
    write_message(&writer, type, step, value, 0);
    if (writer.status != FK_OK) return writer.status;
    out->head.size = (uint32_t)writer.size;
    if (writer.size > most || fk_queued_size(&out->head) > most) return FK_TOO_LARGE;
    out->bytes = fk_recycler_take(protocol->memory, out->head.size);
    if (!out->bytes) return protocol->memory->refusal;
    writer = fk_writer_to(out->bytes, out->head.size);
    write_message(&writer, type, step, value, (unsigned)names_more << FK_MOST_NAMED);
    return FK_OK;
}

fk_status fk_message_encode(const fk_compiled_protocol *protocol, uint32_t type, const void *value,
                            bool is_server, fk_encoded_message *out) {
    *out = (fk_encoded_message){0};
    if (type >= protocol->declared.message_count) return FK_INVALID;
    const fk_step *step = protocol->messages[type].step;
    if (step && !value) return FK_INVALID;
    out->is_unreliable = protocol->declared.messages[type].is_unreliable;
    if (!step || !(step->traits & FK_HAS_ENTITIES))
        return encode(protocol, type, value, is_server, out);
    void *copy = fk_allocate(fk_recycler_allocator(protocol->memory), step->size, FK_MAX_ALIGN);
    if (!copy) return protocol->memory->refusal;
    fk_null_local_ids(step, memcpy(copy, value, step->size));
    const fk_status status = encode(protocol, type, copy, is_server, out);
    fk_recycle(protocol->memory, copy);
    return status;
}

static size_t unreliable_room(size_t payload_room) {
    return (payload_room - fk_min_size(payload_room, LEAST_REST)) / 2;
}

static const fk_stream *outgoing_of(const fk_mailbox *box) {
    return &box->connection->streams.outgoing[FK_MESSAGE_STREAM];
}

static size_t load_of(const fk_message_queue *queue) {
    return fk_message_queue_size(queue) - queue->unlikely;
}

size_t fk_mailbox_load(const fk_mailbox *box) {
    return load_of(&box->reliable) + outgoing_of(box)->bytes;
}

fk_queue_choice fk_mailbox_choose_queue(fk_mailbox *box, const fk_encoded_message *message,
                                        size_t packet_size) {
    const size_t limit = box->protocol->declared.max_queued_bytes,
                 size = fk_queued_size(&message->head);
    if (message->is_unreliable &&
        message->head.size + (size_t)MOST_FRAMING <= unreliable_room(packet_size - packet_size / 4))
        return (fk_queue_choice){&box->unreliable, load_of(&box->unreliable) + size <= limit,
                                 false};
    const bool is_behind_backlog =
        message->is_unreliable && load_of(&box->reliable) + box->connection->streams.bytes_due >
                                      MOST_BACKLOG_PACKETS * packet_size;
    const size_t load = fk_mailbox_load(box) + size;
    return (fk_queue_choice){&box->reliable, load <= limit && !is_behind_backlog, load > 2 * limit};
}

// The messages at the front of a queue that make the next batch. It has no size if none is due.
typedef struct batch {
    uint32_t tick;
    const fk_queued_message *end;
    size_t size;
} batch;

// It has the first message whatever its size, and those up to `tick` that fit.
static batch plan_batch(const fk_message_queue *queue, uint64_t tick, size_t most) {
    batch planned = {(uint32_t)tick, fk_next_queued(queue, NULL), 0};
    fk_writer head = fk_writer_to(NULL, 0);
    fk_write_varint(&head, planned.tick);
    for (; planned.end && !fk_is_before(tick, planned.end->tick);
         planned.end = fk_next_queued(queue, planned.end)) {
        if (planned.size && planned.size + planned.end->size > most) break;
        planned.size += planned.end->size + (planned.size ? 0 : (size_t)head.size);
    }
    return planned;
}

static void move_batch(fk_writer *out, const fk_mailbox *box, fk_message_queue *queue,
                       batch planned) {
    fk_write_varint(out, planned.tick);
    for (const fk_queued_message *at = fk_next_queued(queue, NULL); at != planned.end;
         at = fk_next_queued(queue, at))
        fk_write_bytes(out, at + 1, at->size);
    fk_message_queue_drop(queue, box->protocol->memory, planned.end);
}

// A reliable batch has the messages of one tick.
void fk_mailbox_flush(fk_mailbox *box, uint64_t tick) {
    const fk_stream *outgoing = outgoing_of(box);
    for (const fk_queued_message *first;
         (first = fk_next_queued(&box->reliable, NULL)) && !fk_is_before(tick, first->tick);) {
        const batch planned = plan_batch(&box->reliable, first->tick, USUAL_BATCH_SIZE);
        unsigned char *space;
        if (box->is_paused || fk_message_slots_count(&outgoing->slots) >= FK_MOST_BATCHES ||
            outgoing->bytes + planned.size > box->protocol->declared.max_queued_bytes ||
            fk_stream_reserve(&box->connection->streams, FK_MESSAGE_STREAM, planned.size, false,
                              &space) != FK_OK)
            return;
        fk_writer out = fk_writer_to(space, planned.size);
        move_batch(&out, box, &box->reliable, planned);
    }
}

void fk_mailbox_expire(fk_mailbox *box, uint64_t tick) {
    fk_message_queue *queue = &box->unreliable;
    const fk_queued_message *kept = fk_next_queued(queue, NULL);
    while (kept && fk_is_before(kept->tick + UNRELIABLE_PATIENCE, tick))
        kept = fk_next_queued(queue, kept);
    fk_message_queue_drop(queue, box->protocol->memory, kept);
}

bool fk_mailbox_write(fk_mailbox *box, uint64_t tick, fk_outgoing *out) {
    const fk_protocol *declared = &box->protocol->declared;
    if (!declared->message_count) return false;
    const fk_stream *held = &box->connection->streams.incoming[FK_MESSAGE_STREAM];
    const bool pauses = held->bytes >= declared->max_queued_bytes ||
                        fk_message_slots_count(&held->slots) >= FK_MOST_BATCHES;
    const size_t room = unreliable_room(out->payload_room);
    fk_mailbox_expire(box, tick);
    const batch planned = plan_batch(&box->unreliable, tick, room);
    const size_t size = planned.size <= room ? planned.size : 0;
    fk_writer front = fk_writer_to(out->payload, out->payload_room);
    fk_write_varint(&front, 2 * size + pauses);
    if (size) move_batch(&front, box, &box->unreliable, planned);
    fk_outgoing_advance(out, (size_t)front.size);
    return size != 0;
}
