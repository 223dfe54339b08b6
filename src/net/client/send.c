// What a client sends: its packets, with their messages and inputs.
#include "net/client/client.h"

// About what a header, an acknowledgement and a check take.
#define USUAL_OVERHEAD 16

fk_status fk_client_check_packet_size(const fk_client *client) {
    const size_t size = client->options.max_packet_size, ticket = client->options.ticket.size;
    const bool has_input = client->protocol.declared.input != NULL;
    return ticket > FK_MAX_TICKET_SIZE || FK_MIN_PACKET_SIZE + ticket > size ||
                   (has_input &&
                    USUAL_OVERHEAD + fk_most_input_size(&client->protocol.input) > size)
               ? FK_TOO_LARGE
               : FK_OK;
}

static fk_status queue_message(fk_client *client, fk_encoded_message *message) {
    fk_mailbox_expire(&client->mailbox, client->connection.tick);
    const fk_queue_choice choice =
        fk_mailbox_choose_queue(&client->mailbox, message, client->options.max_packet_size);
    if (!choice.has_room) return FK_FULL;
    if (!fk_message_queue_reserve(choice.queue, &client->memory, fk_queued_size(&message->head)))
        return client->memory.refusal;
    message->head.tick = client->connection.tick;
    (void)fk_message_queue_push(choice.queue, message->head, message->bytes);
    return FK_OK;
}

fk_status fk_client_send(fk_client *client, uint32_t type, const void *value) {
    const fk_protocol *declared = &client->protocol.declared;
    if (type >= declared->message_count || !declared->messages[type].from_client) return FK_INVALID;
    const fk_schema *schema = declared->messages[type].schema;
    if (schema && value && !fk_floats_are_finite(schema, value)) return FK_INVALID;
    if (client->connection.closing.cause) return FK_NOT_FOUND;
    fk_encoded_message message;
    fk_status status = fk_message_encode(&client->protocol, type, value, false, &message);
    if (status == FK_OK) status = queue_message(client, &message);
    fk_recycle(&client->memory, message.bytes);
    return status;
}

fk_status fk_client_add_input(fk_client *client, uint64_t tick, const unsigned char *image,
                              fk_drawn_moment seen) {
    const fk_input_ring *ring = &client->inputs.ring;
    if (ring->has_newest && !fk_is_before(ring->newest, tick)) return FK_EXISTS;
    if (client->connection.received.newest &&
        fk_is_before(client->inbox.newest_tick + FK_MAX_INPUT_LEAD, tick))
        return FK_TOO_LARGE;
    fk_input_sender_add(&client->inputs, tick, image, seen);
    return FK_OK;
}

fk_status fk_client_input(fk_client *client, uint64_t tick, const void *input) {
    unsigned char image[FK_INPUT_IMAGE_ROOM];
    if (!client->protocol.declared.input || !input) return FK_INVALID;
    const fk_status status = fk_input_from_value(&client->protocol.input, input, image);
    return status == FK_OK ? fk_client_add_input(client, tick, image, client->inputs.seen) : status;
}

fk_status fk_client_leave(fk_client *client, const char *reason) {
    return fk_connection_close(&client->connection, FK_CLOSED_LEFT, reason);
}

// Inputs come before reliable messages, but leave them half of the room. If one input needs more,
// the two take turns.
static size_t room_for_inputs(const fk_client *client, const fk_outgoing *out) {
    if (!client->connection.streams.bytes_due) return out->payload_room;
    const size_t spare = fk_fragment_room(out, 0), half = out->payload_room / 2;
    if (client->write_count % 2)
        return fk_min_size(half, spare - fk_min_size(spare, FK_LEAST_FRAGMENT_ROOM));
    return fk_min_size(out->payload_room,
                       fk_max_size(half, fk_most_input_size(&client->protocol.input)));
}

static size_t write_data(fk_client *client, unsigned char *packet, size_t room) {
    fk_connection *connection = &client->connection;
    fk_mailbox_flush(&client->mailbox, connection->tick);
    fk_outgoing out = fk_connection_begin(connection, packet, room);
    fk_inbox_tidy(client, fk_inbox_safe_floor(client));
    (void)fk_mailbox_write(&client->mailbox, connection->tick, &out);
    const fk_receipt *acked = fk_receipt_of(&client->inbox, out.ack);
    const size_t size = acked ? fk_inputs_write(&client->inputs, acked->tick, out.payload,
                                                room_for_inputs(client, &out))
                              : 0;
    return fk_connection_finish(connection, &out, size, true);
}

static void trim_lists(fk_client *client) {
    fk_trim_list(&client->records.base);
    fk_trim_list(&client->emptied.base);
    fk_trim_list(&client->untidy.base);
    fk_trim_list(&client->families.base);
    fk_trim_list(&client->cyclic.base);
}

size_t fk_client_write(fk_client *client, void *packet, size_t size) {
    fk_connection *connection = &client->connection;
    if (!packet || size < FK_MIN_PACKET_SIZE + connection->ticket.size) return 0;
    if (!client->has_clock) connection->tick++;
    if (client->written_tick == connection->tick) return 0;
    client->written_tick = connection->tick;
    fk_recycler_age(&client->memory);
    if (++client->write_count % FK_TRIM_TICKS == 0) trim_lists(client);

    const size_t room = fk_min_size(size, client->options.max_packet_size);
    fk_connection_continue_closing(connection, fk_mailbox_is_sending(&client->mailbox));
    size = fk_connection_greet(connection, packet, room);
    return size || !fk_connection_carries_data(connection) ? size
                                                           : write_data(client, packet, room);
}
