// Checks the batches that arrive, and gives out their messages.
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

static bool is_sound(const fk_mailbox *box, fk_bytes batch, bool is_reliable) {
    const fk_protocol *declared = &box->protocol->declared;
    fk_reader in = fk_reader_of(batch, NULL, 0);
    (void)fk_read_varint(&in, UINT32_MAX);
    do {
        const size_t index = (size_t)fk_read_varint(&in, declared->message_count - 1);
        const fk_message_type *type = &declared->messages[index];
        fk_require(&in,
                   (type->from_client || !box->connection->handshake.is_server) &&
                       (is_reliable || type->is_unreliable),
                   FK_CORRUPT);
        if (type->schema) fk_skip_elements(&in, box->protocol->messages[index].step, 1);
    } while (fk_unread(&in) > 0);
    return in.status == FK_OK;
}

fk_mail fk_mailbox_inspect(const fk_mailbox *box, const fk_incoming *packet, fk_reader *payload) {
    const fk_fragment_list *fragments = &packet->fragments;
    for (uint32_t i = 0; i < fragments->count; i++) {
        const fk_fragment fragment = fragments->items[i];
        if (fragment.stream != FK_MESSAGE_STREAM) continue;
        const fk_bytes batch =
            fk_stream_peek(&box->connection->streams, FK_MESSAGE_STREAM, fragment.number);
        fk_require(payload,
                   fragment.size && (!fragments->completes[i] || is_sound(box, batch, true)),
                   FK_CORRUPT);
    }
    if (!box->protocol->declared.message_count) return (fk_mail){0};
    const size_t front = (size_t)fk_read_varint(payload, (uint64_t)2 * FK_MAX_PACKET_SIZE);
    const fk_mail mail = {{fk_read_bytes(payload, front / 2), front / 2}, front % 2};
    if (mail.batch.data && mail.batch.size)
        fk_require(payload, is_sound(box, mail.batch, false), FK_CORRUPT);
    return mail;
}

void fk_mailbox_accept(fk_mailbox *box, const fk_incoming *packet, fk_mail mail) {
    if (packet->header.sequence == box->connection->received.newest) box->is_paused = mail.pauses;
    if (mail.batch.size &&
        fk_message_queue_size(&box->received) + fk_queued_size(mail.batch.size) <=
            box->protocol->declared.max_queued_bytes &&
        fk_message_queue_reserve(&box->received, box->protocol->memory, mail.batch.size))
        fk_message_queue_push(&box->received,
                              (fk_queued_message){.size = (uint32_t)mail.batch.size},
                              mail.batch.data);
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

static fk_message read_message(const fk_mailbox *box, fk_reader *in, size_t taken, uint64_t tick,
                               void *value) {
    const unsigned char *start = in->at;
    tick += fk_sign_extend(fk_read_varint(in, UINT32_MAX) - tick, 32);
    if (taken) in->at = start + taken;
    const uint32_t type = (uint32_t)fk_read_varint(in, box->protocol->declared.message_count - 1);
    const fk_step *step = box->protocol->messages[type].step;
    if (step) fk_read_elements(in, step, memset(value, 0, step->size), 1);
    if (step) fk_null_local_ids(step, value);
    FK_ASSERT(in->status == FK_OK, "a batch is checked when it arrives");
    return (fk_message){type, step ? value : NULL, .tick = tick};
}

bool fk_mailbox_take(fk_mailbox *box, uint64_t tick, void *value, fk_message_test is_due,
                     void *context, fk_message *message) {
    for (unsigned channel = RELIABLE; channel <= UNRELIABLE; channel++) {
        const fk_bytes batch = oldest_batch(box, channel);
        if (!batch.data) continue;
        fk_reader in = fk_reader_of(batch, NULL, 0);
        const fk_message next = read_message(box, &in, box->taken[channel], tick, value);
        if (is_due && !is_due(context, &next)) continue;
        box->taken[channel] = batch.size - fk_unread(&in);
        if (fk_unread(&in) == 0) drop_oldest_batch(box, channel);
        *message = next;
        return true;
    }
    return false;
}
