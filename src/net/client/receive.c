// Reads a server's packet: its updates, and the messages that it completes.
#include "base/errors/problem.h"
#include "net/client/client.h"

typedef struct reader {
    fk_client *client;
    const fk_incoming *packet;
    fk_receipt receipt;
    uint64_t reference, lag;
    fk_model *model; // A new one.
    uint32_t owner;
    fk_input_report report;
    fk_mail mail;
} reader;

static fk_update_reader update_reader_of(fk_client *client) {
    return (fk_update_reader){&client->builder, &client->connection.streams,
                              .seed = client->connection.handshake.session};
}

static void read_update(const reader *r, fk_decoder *in, fk_update_reader *updates,
                        fk_transfer_head head, uint64_t reference) {
    fk_record *record;
    fk_status status = fk_reading_visit(r->client, head.slot, r->receipt.sequence, &record);
    if (!fk_expect(in, status == FK_OK, status)) return;
    const fk_version *baseline = fk_baseline_at(record, reference), *prior = fk_prior_of(baseline);
    bool is_hidden;
    fk_state *state = fk_read_update(in, updates, baseline ? baseline->state : NULL,
                                     prior ? prior->state : NULL, &is_hidden);
    if (in->status != FK_OK) return;
    status = fk_reading_add(r->client, head.slot, record,
                            (fk_version){NULL, state, r->receipt.sequence, head.tick}, is_hidden);
    fk_expect(in, status == FK_OK, status);
}

static fk_status keep_slots(reader *r) {
    const size_t count = fk_arrival_list_count(&r->client->arrivals);
    if (r->receipt.whole_count != 1 || count == 0 || count > FK_MOST_KNOWN_SLOTS) return FK_OK;
    r->receipt.slots = fk_recycler_take(&r->client->memory, count * sizeof(uint32_t));
    if (!r->receipt.slots) return FK_NO_MEMORY;
    for (; r->receipt.slot_count < count; r->receipt.slot_count++)
        r->receipt.slots[r->receipt.slot_count] =
            fk_arrival_list_at(&r->client->arrivals, r->receipt.slot_count)->slot;
    return FK_OK;
}

// Takes from the payload what comes before its updates.
static fk_status read_front(reader *r, fk_bytes *payload) {
    fk_client *client = r->client;
    fk_reader in = fk_reader_of(*payload, NULL, 0);
    r->owner = r->packet->header.flags & FK_IS_OPENING ? (uint32_t)fk_read_varint(&in, UINT32_MAX)
                                                       : client->owner;
    r->report = fk_input_report_read(&client->inputs, &in);
    r->mail = fk_mailbox_inspect(&client->mailbox, r->packet, &in);
    *payload = (fk_bytes){in.at, fk_unread(&in)};
    return in.status;
}

static fk_status read_payload(reader *r) {
    fk_client *client = r->client;
    const uint64_t sequence = r->receipt.sequence;
    const fk_receipt *known = fk_remembers_reference(sequence, r->reference)
                                  ? fk_receipt_of(&client->inbox, r->reference)
                                  : NULL;
    if (!known && fk_remembers_reference(sequence, r->reference)) return FK_EXISTS;
    fk_decoder in = fk_decoder_of(r->packet->payload, NULL);
    const fk_payload_head head = fk_read_payload_head(
        &in, client->models, fk_expected_tick(sequence, r->reference, known ? known->tick : 0));
    if (!fk_expect(&in, !head.uses_known_slots || (known && known->slots), FK_CORRUPT))
        return in.status;
    r->receipt.tick = head.tick;

    fk_slot_cursor cursor = {0};
    if (known && head.uses_known_slots)
        cursor = (fk_slot_cursor){known->slots, .known_count = known->slot_count};
    fk_update_reader updates = update_reader_of(client);
    uint32_t slot;
    // A forgotten packet may have repeated a baseline, and then only the repeat has been kept.
    while (fk_read_slot(&in, &cursor, &slot))
        read_update(r, &in, &updates, (fk_transfer_head){slot, head.tick}, r->receipt.floor);
    const fk_progress progress = fk_read_progress(&in, slot, sequence - r->reference);
    fk_expect(&in, progress.whole_count <= FK_WINDOW, FK_CORRUPT);
    r->receipt.whole_count = (uint32_t)progress.whole_count;
    r->lag = progress.lag;
    return fk_decoder_finish(&in) == FK_OK ? keep_slots(r) : in.status;
}

// A whole update is applied at once. Pieces are kept for the update that names them.
static fk_status read_transfer(const reader *r, fk_bytes message, bool *is_done) {
    fk_decoder in = fk_decoder_of(message, r->client->protocol.built_in);
    fk_update_reader updates = update_reader_of(r->client);
    fk_transfer_head head;
    *is_done = fk_read_transfer_head(&in, &head);
    if (!*is_done) return FK_OK;
    read_update(r, &in, &updates, head, r->receipt.sequence);
    return fk_decoder_finish(&in);
}

// The nth model takes the place of the one before the last.
static fk_status read_model(reader *r, fk_bytes message, uint64_t number) {
    fk_client *client = r->client;
    if (number != client->connection.streams.incoming[FK_MODEL_STREAM].first) return FK_CORRUPT;
    return fk_model_read(message, client->models[number % 2],
                         fk_recycler_allocator(&client->memory), &r->model);
}

// Clears `completes` for the messages that are to be kept.
static fk_status read_messages(reader *r, fk_fragment_list *fragments) {
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < fragments->count && status == FK_OK; i++) {
        const fk_fragment fragment = fragments->items[i];
        if (fragment.stream == FK_MESSAGE_STREAM) fragments->completes[i] = false;
        if (!fragments->completes[i]) continue;
        const fk_bytes message =
            fk_stream_peek(&r->client->connection.streams, fragment.stream, fragment.number);
        status = fragment.stream == FK_MODEL_STREAM
                     ? read_model(r, message, fragment.number)
                     : read_transfer(r, message, &fragments->completes[i]);
    }
    return status;
}

static void accept(reader *r) {
    fk_client *client = r->client;
    fk_streams *streams = &client->connection.streams;
    const fk_fragment_list *fragments = &r->packet->fragments;
    if (r->model) {
        fk_model **place = &client->models[(streams->incoming[FK_MODEL_STREAM].first + 1) % 2],
                 *old = *place;
        *place = r->model;
        r->model = old == client->protocol.built_in ? NULL : old;
    }
    for (uint32_t i = 0; i < fragments->count; i++)
        if (fragments->completes[i])
            fk_stream_take(streams, fragments->items[i].stream, fragments->items[i].number);
    fk_inbox_add(client, r->receipt, r->lag);
    client->owner = r->owner;
    // Inputs that were given before the first packet may be for any tick.
    if (r->packet->opens &&
        fk_is_before(r->receipt.tick + FK_MAX_INPUT_LEAD, client->inputs.ring.newest))
        fk_input_sender_clear(&client->inputs);
    fk_input_report_accept(&client->inputs, r->report, r->receipt.tick);
    fk_mailbox_accept(&client->mailbox, r->packet, r->mail);
    // Acknowledging tidies up too, but the game may not get round to that.
    if (fk_inbox_safe_floor(client) > client->inbox.floor + FK_WINDOW / 8)
        fk_inbox_tidy(client, fk_inbox_safe_floor(client));
}

static bool cancels_a_model(const fk_fragment_list *fragments) {
    for (uint32_t i = 0; i < fragments->count; i++)
        if (fragments->items[i].stream == FK_MODEL_STREAM && fragments->items[i].size == 0)
            return true;
    return false;
}

static fk_status read_data(fk_client *client, fk_incoming *packet) {
    const uint64_t sequence = packet->header.sequence,
                   reference = sequence - packet->header.distance;
    reader r = {client,
                packet,
                {sequence, .floor = fk_floor_of(sequence, reference)},
                .reference = reference};
    if (r.receipt.floor < client->inbox.floor) return FK_EXISTS;
    fk_reading_begin(client);
    fk_status status = fk_connection_begin_read(&client->connection, packet);
    if (status == FK_OK)
        status =
            cancels_a_model(&packet->fragments) ? FK_CORRUPT : read_front(&r, &packet->payload);
    if (status == FK_OK) status = read_payload(&r);
    if (status == FK_OK) status = read_messages(&r, &packet->fragments);
    status = fk_reading_end(client, status);
    fk_connection_end_read(&client->connection, packet, status == FK_OK);
    if (status == FK_OK)
        accept(&r);
    else
        fk_recycle(&client->memory, r.receipt.slots);
    fk_model_free(fk_recycler_allocator(&client->memory), r.model);
    // Old states may be what fills the memory, and only a packet can say that they are done with.
    if (status == FK_TOO_LARGE || status == FK_NO_MEMORY) fk_inbox_tidy(client, r.receipt.floor);
    return status;
}

static const char *words_for(fk_status status) {
    switch (status) {
    case FK_EXISTS: return "the packet is a repeat, or has been overtaken";
    case FK_CORRUPT: return "the packet makes no sense";
    case FK_FULL: return "the world has no room for the packet";
    case FK_TOO_LARGE: return "the packet needs more than the client's max_bytes";
    default: return fk_status_text(status);
    }
}

fk_status fk_client_read(fk_client *client, const void *packet, size_t size) {
    fk_incoming in;
    fk_status status =
        fk_connection_inspect(&client->connection, (fk_bytes){packet, size}, &in, &client->problem);
    if (status != FK_OK || !in.has_data) return status;
    const bool replaces = in.opens && client->connection.is_open;
    if (replaces) status = fk_client_forget_server(client);
    const bool has_forgotten = replaces && status == FK_OK;
    if (in.opens && status == FK_OK)
        fk_connection_open(&client->connection, in.greeting, in.header.connection);
    if (status == FK_OK) status = read_data(client, &in);
    // A read that fails changes nothing. This one counts as lost, and the next tells the cause.
    if (status == FK_OK || has_forgotten) return FK_OK;
    return fk_fail(&client->problem, status, "%s", words_for(status));
}
