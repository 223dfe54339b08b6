// Keeps the batches that arrive, and checks and gives out their messages.
#include "codec/value.h"
#include "net/messages/mailbox.h"
#include "net/state/local_ids.h"

enum { RELIABLE, UNRELIABLE };

void fk_mailbox_clear(fk_mailbox *box) {
    fk_message_queue_drop(&box->reliable, box->protocol->memory, NULL);
    fk_message_queue_drop(&box->unreliable, box->protocol->memory, NULL);
    fk_message_queue_drop(&box->received, box->protocol->memory, NULL);
    *box = (fk_mailbox){.protocol = box->protocol, .connection = box->connection};
}

fk_mail fk_mailbox_inspect(const fk_mailbox *box, const fk_incoming *packet, fk_reader *payload) {
    for (const fk_fragment *at = packet->fragments.items;
         at < packet->fragments.items + packet->fragments.count; at++)
        fk_require(payload, at->size || at->stream != FK_MESSAGE_STREAM, FK_CORRUPT);
    if (!box->protocol->declared.message_count) return (fk_mail){0};
    const size_t front = (size_t)fk_read_varint(payload, (uint64_t)2 * FK_MAX_PACKET_SIZE);
    return (fk_mail){{fk_read_bytes(payload, front / 2), front / 2}, front % 2};
}

void fk_mailbox_accept(fk_mailbox *box, const fk_incoming *packet, fk_mail mail) {
    const fk_queued_message head = {.size = (uint32_t)mail.batch.size};
    if (packet->header.sequence == box->connection->received.newest) box->is_paused = mail.pauses;
    if (head.size &&
        fk_message_queue_size(&box->received) + fk_queued_size(&head) <=
            box->protocol->declared.max_queued_bytes &&
        fk_message_queue_reserve(&box->received, box->protocol->memory, fk_queued_size(&head)))
        (void)fk_message_queue_push(&box->received, head, mail.batch.data);
}

static fk_bytes oldest_batch(const fk_mailbox *box, unsigned channel) {
    const fk_streams *streams = &box->connection->streams;
    if (channel == RELIABLE)
        return fk_stream_peek(streams, FK_MESSAGE_STREAM,
                              streams->incoming[FK_MESSAGE_STREAM].first);
    const fk_queued_message *oldest = fk_next_queued(&box->received, NULL);
    return oldest ? (fk_bytes){oldest + 1, oldest->size} : (fk_bytes){0};
}

static void drop_oldest_batch(fk_mailbox *box, unsigned channel) {
    fk_streams *streams = &box->connection->streams;
    fk_message_queue *received = &box->received;
    box->taken[channel] = 0;
    if (channel == RELIABLE)
        fk_stream_take(streams, FK_MESSAGE_STREAM, streams->incoming[FK_MESSAGE_STREAM].first);
    else
        fk_message_queue_drop(received, box->protocol->memory,
                              fk_next_queued(received, fk_next_queued(received, NULL)));
}

bool fk_mailbox_has_mail(const fk_mailbox *box) {
    return oldest_batch(box, RELIABLE).data || oldest_batch(box, UNRELIABLE).data;
}

// A server can rely on the floats too.
static bool is_allowed(const fk_mailbox *box, const fk_message *message) {
    const fk_message_type *type = &box->protocol->declared.messages[message->type];
    return !box->connection->handshake.is_server ||
           (type->from_client &&
            (!type->schema || fk_floats_are_finite(type->schema, message->value)));
}

// Returns its byte of waits.
static unsigned read_message(const fk_mailbox *box, fk_reader *in, void *value,
                             fk_message *message) {
    message->type = (uint32_t)fk_read_varint(in, box->protocol->declared.message_count - 1);
    const fk_step *step = box->protocol->messages[message->type].step;
    const unsigned waits =
        step && step->traits & FK_HAS_ENTITIES ? (unsigned)fk_read_word(in, 1) : 0;
    if (step) fk_read_elements(in, step, memset(value, 0, step->size), 1);
    message->value = step ? value : NULL;
    if (in->status == FK_OK && fk_require(in, is_allowed(box, message), FK_CORRUPT) && step)
        fk_null_local_ids(step, value);
    return waits;
}

fk_status fk_mailbox_take(fk_mailbox *box, uint64_t tick, void *value, fk_message_test is_due,
                          void *context, fk_message *message) {
    for (unsigned channel = RELIABLE; channel <= UNRELIABLE; channel++) {
        const fk_bytes batch = oldest_batch(box, channel);
        if (!batch.data) continue;
        fk_reader in = fk_reader_of(batch, NULL, 0);
        fk_message next = {.tick =
                               tick + fk_sign_extend(fk_read_varint(&in, UINT32_MAX) - tick, 32)};
        (void)fk_read_bytes(&in, box->taken[channel]);
        const size_t unread = fk_unread(&in);
        const unsigned waits = read_message(box, &in, value, &next);
        if (in.status == FK_OK && is_due && !is_due(context, &next, waits)) continue;
        box->taken[channel] += unread - fk_unread(&in);
        if (fk_unread(&in) == 0) drop_oldest_batch(box, channel);
        if (in.status != FK_OK) return FK_CORRUPT;
        *message = next;
        return FK_OK;
    }
    return FK_NOT_FOUND;
}
