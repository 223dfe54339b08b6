// The life of a client, and what it can be asked.
#include "net/client/client.h"

#include "world/entities.h"

#define DEFAULT_MAX_BYTES ((size_t)256 << 20)

static bool init_connection(fk_client *client) {
    const fk_bytes given = client->options.ticket;
    void *ticket = fk_recycler_take(&client->memory, given.size);
    if (!ticket) return false;
    if (given.size) memcpy(ticket, given.data, given.size);
    const fk_connection_options options = {
        &client->protocol.terms,
        client->options.session,
        .timeout = client->options.timeout,
        .incoming_limits = {SIZE_MAX, SIZE_MAX, fk_incoming_message_limit(&client->protocol)},
        .linger = client->protocol.declared.tick_rate,
        .ticket = {ticket, given.size}};
    return fk_connection_init(&client->connection, &options,
                              fk_recycler_allocator(&client->memory)) == FK_OK;
}

static fk_status init_client(fk_client *client) {
    fk_recycler *memory = &client->memory;
    const fk_allocator allocator = fk_recycler_allocator(memory);
    client->protocol.memory = memory;
    client->mailbox =
        (fk_mailbox){.protocol = &client->protocol, .connection = &client->connection};
    fk_status status = fk_record_map_init(&client->records, allocator, 0);
    if (status == FK_OK)
        status =
            fk_protocol_init(&client->protocol, client->world, client->options.protocol, memory);
    if (status == FK_OK) status = fk_client_check_packet_size(client);
    if (status == FK_OK) status = fk_state_builder_init(&client->builder, &client->protocol);
    if (status != FK_OK) return status;
    client->models[0] = client->protocol.built_in;
    size_t largest = 1;
    for (uint32_t i = 0; i < client->protocol.component_count; i++)
        largest = fk_max_size(largest, client->protocol.components[i].size);
    client->shown = fk_allocate(allocator, largest, FK_MAX_ALIGN);
    client->message_value =
        fk_allocate(allocator, fk_max_size(client->protocol.largest_value, 1), FK_MAX_ALIGN);
    return client->shown && client->message_value && init_connection(client) &&
                   fk_input_ring_init(&client->inputs.ring, &client->protocol) == FK_OK &&
                   fk_untidy_slots_init(&client->untidy, allocator, 0) == FK_OK &&
                   fk_tick_map_init(&client->emptied, allocator, 0) == FK_OK &&
                   fk_words32_init(&client->cyclic, allocator, 0) == FK_OK &&
                   fk_family_index_init(&client->families, allocator, 0) == FK_OK &&
                   fk_arrival_list_init(&client->arrivals, allocator, 0) == FK_OK
               ? FK_OK
               : FK_NO_MEMORY;
}

fk_status fk_client_create(fk_client **client, fk_world *world, fk_allocator allocator,
                           const fk_client_options *options) {
    fk_client_options chosen = options ? *options : (fk_client_options){0};
    if (!world || !world->is_writable || (chosen.ticket.size && !chosen.ticket.data))
        return FK_INVALID;
    if (fk_entity_table_of(world, false)->count > 1) return FK_EXISTS;
    fk_recycler *memory;
    fk_status status = fk_choose_packet_size(&chosen.max_packet_size);
    if (status == FK_OK)
        status = fk_recycler_create(&memory, sizeof(fk_client), allocator,
                                    chosen.max_bytes ? chosen.max_bytes : DEFAULT_MAX_BYTES);
    if (status != FK_OK) return status;
    fk_client *made = (fk_client *)(void *)memory;
    made->options = chosen;
    made->world = world;
    made->replacements = world->replacements;
    memory->reclaim = fk_events_reclaim;
    status = fk_recycler_cause(memory, init_client(made));
    world->client_count++;
    if (status == FK_OK)
        *client = made;
    else
        fk_client_free(made);
    return status;
}

static void forget_packets(fk_client *client) {
    if (client->records.base.block) fk_records_clear(client);
    fk_inbox_clear(client);
    fk_mailbox_clear(&client->mailbox);
    fk_input_sender_clear(&client->inputs);
    client->owner = FK_NO_OWNER;
    client->restarts++;
    for (size_t i = 0; i < 2; i++) {
        if (client->models[i] != client->protocol.built_in)
            fk_model_free(fk_recycler_allocator(&client->memory), client->models[i]);
        client->models[i] = i ? NULL : client->protocol.built_in;
    }
}

void fk_client_free(fk_client *client) {
    if (!client) return;
    FK_ASSERT(!client->has_clock && !client->observer.on_arrival,
              "a client's clock, interpolator or play is freed first");
    fk_recycler *memory = &client->memory;
    client->world->client_count--;
    fk_events_clear(client);
    forget_packets(client);
    fk_recycle(memory, (void *)client->connection.ticket.data);
    fk_connection_free(&client->connection);
    fk_input_ring_free(&client->inputs.ring);
    fk_recycle(memory, client->message_value);
    fk_record_map_free(&client->records);
    fk_tick_map_free(&client->emptied);
    fk_untidy_slots_free(&client->untidy);
    fk_words32_free(&client->cyclic);
    fk_family_index_free(&client->families);
    fk_arrival_list_free(&client->arrivals);
    fk_recycle(memory, client->shown);
    fk_recycle(memory, client->builder.state);
    fk_protocol_free(&client->protocol);
    fk_recycler_destroy(memory, sizeof *client);
}

fk_status fk_client_forget_server(fk_client *client) {
    const fk_version absence = {.sequence = UINT64_MAX, .tick = client->inbox.newest_tick};
    fk_status status = FK_OK;
    fk_reading_begin(client);
    for (fk_record_map_iter it = fk_record_map_iterate(&client->records);
         status == FK_OK && fk_record_map_next(&it);)
        status = fk_reading_add(client, *it.key, it.value, absence, true);
    status = fk_reading_end(client, status);
    if (status != FK_OK) return status;
    fk_tick_map_clear(&client->emptied);
    fk_untidy_slots_clear(&client->untidy);
    client->first_untidy = 0;
    fk_words32_clear(&client->cyclic);
    forget_packets(client);
    return FK_OK;
}

fk_status fk_client_rejoin(fk_client *client, uint64_t session) {
    const fk_status status = fk_client_forget_server(client);
    if (status == FK_OK) fk_connection_restart(&client->connection, session);
    return status;
}

void fk_client_disconnect(fk_client *client, const char *reason) {
    fk_connection_abort(&client->connection, reason);
}

bool fk_client_connection_event(fk_client *client, fk_connection_event *event) {
    if (!fk_connection_next_event(&client->connection, fk_mailbox_has_mail(&client->mailbox),
                                  &client->problem, event))
        return false;
    event->owner = client->owner;
    return true;
}

uint32_t fk_client_owner(const fk_client *client) {
    return client->owner;
}

const char *fk_client_problem(const fk_client *client) {
    return client->problem.text;
}

bool fk_client_is_connected(const fk_client *client) {
    return client->connection.received.newest != 0 && !client->connection.closing.is_final &&
           !fk_client_is_timed_out(client);
}

bool fk_client_is_closed(const fk_client *client) {
    return client->connection.closing.is_final;
}

bool fk_client_is_timed_out(const fk_client *client) {
    return fk_connection_is_timed_out(&client->connection);
}

uint64_t fk_client_silent_ticks(const fk_client *client) {
    return fk_connection_silence(&client->connection);
}

uint64_t fk_client_newest_tick(const fk_client *client) {
    return client->inbox.newest_tick;
}

uint64_t fk_client_current_tick(const fk_client *client) {
    return client->inbox.current_tick;
}

bool fk_client_is_whole(const fk_client *client) {
    const fk_inbox *inbox = &client->inbox;
    return inbox->whole_sequence != 0 && inbox->newest_change <= inbox->whole_sequence &&
           !fk_is_world_replaced(client);
}

double fk_client_round_trip(const fk_client *client) {
    return fk_in_ticks(client->connection.round_trip.mean);
}

double fk_client_jitter(const fk_client *client) {
    return fk_in_ticks(client->connection.round_trip.deviation);
}

const fk_version *fk_client_version_of(const fk_client *client, fk_entity entity) {
    const fk_record *record = fk_record_map_find(&client->records, (uint32_t)entity.bits);
    const fk_state *state = fk_newest_state(record);
    return state && state->generation == entity.bits >> 32 ? record->newest : NULL;
}

uint64_t fk_client_entity_tick(const fk_client *client, fk_entity entity) {
    const fk_version *version = fk_client_version_of(client, entity);
    if (!version) return 0;
    const fk_inbox *inbox = &client->inbox;
    return inbox->has_current_tick && fk_is_before(version->tick, inbox->current_tick)
               ? inbox->current_tick
               : version->tick;
}

fk_entity fk_client_parent(const fk_client *client, fk_entity entity) {
    const fk_version *version = fk_client_version_of(client, entity);
    return version ? version->state->parent : (fk_entity){0};
}
