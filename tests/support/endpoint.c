#include "support/endpoint.h"

static const fk_term usual_items[] = {{"spot", 1, 0}, {"hero", 2, 0}};
const fk_terms usual_terms = {
    {"component", "message", "setting"}, usual_items, COUNT_OF(usual_items), 12};

endpoint *new_endpoint(fk_connection_options options, fk_allocator allocator) {
    endpoint *made = calloc(1, sizeof *made);
    assert_non_null(made);
    if (!options.terms) options.terms = &usual_terms;
    for (size_t i = 0; i < FK_STREAMS; i++)
        if (!options.incoming_limits[i])
            options.incoming_limits[i] = (size_t)FK_MAX_OPEN_MESSAGES * LONGEST_MESSAGE;
    assert_ok(fk_connection_init(&made->connection, &options, allocator));
    return made;
}

void free_endpoint(endpoint *end) {
    fk_connection_free(&end->connection);
    free(end);
}

packet write_packet(endpoint *from, size_t payload_size, size_t room) {
    packet made;
    made.size = fk_connection_greet(&from->connection, made.bytes, room);
    if (made.size == 0 && fk_connection_carries_data(&from->connection)) {
        const fk_outgoing out = fk_connection_begin(&from->connection, made.bytes, room);
        payload_size = fk_min_size(payload_size, out.payload_room);
        for (size_t i = 0; i < payload_size; i++)
            out.payload[i] = (unsigned char)(out.header.sequence + i);
        made.size = fk_connection_finish(&from->connection, &out, payload_size, true);
    }
    assert_in_range(made.size, 0, room);
    return made;
}

static fk_status read_bytes(endpoint *to, fk_bytes bytes) {
    fk_connection *connection = &to->connection;
    fk_incoming in;
    fk_status status = fk_connection_inspect(connection, bytes, &in, &to->problem);
    if (status != FK_OK) return status;
    if (in.opens) {
        to->opened++;
        fk_connection_open(connection, in.greeting,
                           connection->handshake.is_server ? to->opened : in.header.connection);
        to->awaited = 0;
        memset(to->sent, 0, sizeof to->sent);
        memset(to->messages, 0, sizeof to->messages);
    }
    if (!in.has_data) return FK_OK;
    status = fk_connection_begin_read(connection, &in);
    for (size_t i = 0; i < in.payload.size && status == FK_OK; i++)
        if (((const unsigned char *)in.payload.data)[i] != (unsigned char)(in.header.sequence + i))
            status = FK_INVALID;
    if (status == FK_OK && to->refuses) status = FK_FULL;
    fk_connection_end_read(connection, &in, status == FK_OK);
    if (status == FK_OK) to->payload_size = in.payload.size;
    return status;
}

// From a copy that ends where the packet does, so that a sanitizer sees any read past it.
fk_status read_packet(endpoint *to, const packet *sent) {
    void *copy = memcpy(malloc(sent->size + !sent->size), sent->bytes, sent->size);
    const fk_status status = read_bytes(to, (fk_bytes){copy, sent->size});
    free(copy);
    return status;
}

// It lasts until the next call.
static fk_bytes content_of(const endpoint *from, unsigned stream, uint64_t number, size_t size) {
    static uint64_t words[LONGEST_MESSAGE / sizeof(uint64_t)];
    dice rng = {2 * (number * FK_STREAMS + stream) + from->connection.handshake.is_server};
    assert_in_range(size, 1, sizeof words);
    for (size_t i = 0; i * sizeof *words < size; i++) words[i] = roll_word(&rng);
    return (fk_bytes){words, size};
}

fk_status send_message(endpoint *from, unsigned stream, size_t size, bool is_kept) {
    uint64_t number = 0;
    const fk_status status =
        fk_stream_send(&from->connection.streams, stream,
                       content_of(from, stream, from->sent[stream], size), is_kept, &number);
    if (status != FK_OK) return status;
    assert_int_equal(number, from->sent[stream]++);
    modelled_message *model = &from->messages[stream][number % MODELLED_MESSAGES];
    assert_false(model->is_awaited);
    *model = (modelled_message){(uint32_t)size, true, false};
    from->awaited++;
    return FK_OK;
}

void cancel_message(endpoint *from, unsigned stream, uint64_t number) {
    modelled_message *model = &from->messages[stream][number % MODELLED_MESSAGES];
    fk_stream_cancel(&from->connection.streams, stream, number);
    from->awaited -= model->is_awaited;
    model->is_cancelled |= model->is_awaited;
    model->is_awaited = false;
}

static bool take_message(endpoint *to, endpoint *from, unsigned stream, uint64_t number) {
    const fk_bytes bytes = fk_stream_peek(&to->connection.streams, stream, number);
    if (bytes.size == 0) return false;
    modelled_message *model = &from->messages[stream][number % MODELLED_MESSAGES];
    assert_true(model->is_awaited || model->is_cancelled);
    assert_same_bytes(bytes, content_of(from, stream, number, model->size));
    if (stream == IN_ORDER && number > 0)
        assert_false(from->messages[stream][(number - 1) % MODELLED_MESSAGES].is_awaited);
    from->awaited -= model->is_awaited;
    model->is_awaited = model->is_cancelled = false;
    fk_stream_take(&to->connection.streams, stream, number);
    return true;
}

size_t take_messages(endpoint *to, endpoint *from) {
    const fk_stream *incoming = to->connection.streams.incoming;
    size_t count = 0;
    while (take_message(to, from, IN_ORDER, incoming[IN_ORDER].first)) count++;
    for (unsigned stream = ANY_ORDER; stream < FK_STREAMS; stream++)
        for (uint64_t number = incoming[stream].first; number < from->sent[stream]; number++)
            count += take_message(to, from, stream, number);
    return count;
}

static void pass_packet(endpoint *from, endpoint *to) {
    from->connection.tick++;
    const packet sent = write_packet(from, 0, sizeof sent.bytes);
    (void)read_packet(to, &sent);
    (void)take_messages(to, from);
}

void trade(endpoint *server, endpoint *client) {
    pass_packet(server, client);
    pass_packet(client, server);
}

static bool is_drained(const endpoint *end) {
    return end->connection.is_confirmed && !end->awaited &&
           fk_streams_are_idle(&end->connection.streams);
}

void drain(endpoint *server, endpoint *client) {
    for (int ticks = 0; !is_drained(server) || !is_drained(client); ticks++) {
        assert_in_range(ticks, 0, 20000);
        trade(server, client);
    }
}
