// The life of a client, and what it can be asked.
#include "net/client/client.h"

#include "world/entities.h"

#define DEFAULT_MAX_BYTES ((size_t)256 << 20)

static fk_status init_client(fk_client *client) {
    fk_recycler *memory = &client->memory;
    const fk_allocator allocator = fk_recycler_allocator(memory);
    fk_status status = fk_record_map_init(&client->records, allocator, 0);
    if (status == FK_OK) status = fk_protocol_init(&client->protocol, client->world, memory);
    if (status == FK_OK) status = fk_state_builder_init(&client->builder, &client->protocol);
    if (status != FK_OK) return status;
    const uint32_t contexts = client->protocol.context_count;
    size_t largest = 1;
    for (uint32_t i = 0; i < client->protocol.component_count; i++)
        largest = fk_max_size(largest, client->protocol.components[i].size);
    client->shown = fk_allocate(allocator, largest, FK_MAX_ALIGN);
    return client->shown && fk_model_init(&client->models[0], memory, contexts) &&
                   fk_model_init(&client->models[1], memory, contexts) &&
                   fk_draft_init(&client->packets, memory, contexts) &&
                   fk_draft_init(&client->transfers, memory, contexts) &&
                   fk_draft_init(&client->odds_updates, memory, contexts) &&
                   fk_words32_init(&client->untidy, allocator, 0) == FK_OK &&
                   fk_words32_init(&client->cyclic, allocator, 0) == FK_OK &&
                   fk_family_index_init(&client->families, allocator, 0) == FK_OK &&
                   fk_arrival_list_init(&client->arrivals, allocator, 0) == FK_OK
               ? FK_OK
               : FK_NO_MEMORY;
}

fk_status fk_client_create(fk_client **client, fk_world *world, fk_allocator allocator,
                           const fk_client_options *options) {
    fk_client_options chosen = options ? *options : (fk_client_options){0};
    if (!world || !world->is_writable) return FK_INVALID;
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
    made->handshake.session = chosen.session;
    status = fk_recycler_cause(memory, init_client(made));
    world->client_count++;
    if (status == FK_OK)
        *client = made;
    else
        fk_client_free(made);
    return status;
}

void fk_client_free(fk_client *client) {
    if (!client) return;
    fk_recycler *memory = &client->memory;
    client->world->client_count--;
    fk_events_clear(client);
    if (client->records.base.block) fk_records_clear(client);
    fk_record_map_free(&client->records);
    fk_words32_free(&client->untidy);
    fk_words32_free(&client->cyclic);
    fk_family_index_free(&client->families);
    fk_arrival_list_free(&client->arrivals);
    fk_draft_free(&client->packets, memory);
    fk_draft_free(&client->transfers, memory);
    fk_draft_free(&client->odds_updates, memory);
    for (size_t i = 0; i < 2; i++) fk_recycle(memory, client->models[i].odds);
    fk_recycle(memory, client->shown);
    fk_recycle(memory, client->builder.state);
    fk_protocol_free(&client->protocol);
    fk_recycler_destroy(memory, sizeof *client);
}

fk_status fk_client_rejoin(fk_client *client, uint64_t session) {
    fk_inbox *inbox = &client->inbox;
    const uint64_t tick = inbox->receipts[inbox->newest % FK_WINDOW].tick;
    fk_status status = FK_OK;
    fk_reading_begin(client);
    for (fk_record_map_iter it = fk_record_map_iterate(&client->records);
         status == FK_OK && fk_record_map_next(&it);)
        status = fk_reading_add(client, *it.key, it.value, (fk_baseline){0}, UINT64_MAX, tick);
    for (size_t i = 0; i < fk_arrival_list_count(&client->arrivals); i++)
        fk_arrival_list_at(&client->arrivals, i)->is_hidden = true;
    status = fk_reading_end(client, status);
    if (status != FK_OK) return status;
    fk_records_clear(client);
    fk_words32_clear(&client->untidy);
    memset(inbox, 0, sizeof *inbox);
    client->handshake = (fk_handshake){.session = session};
    for (size_t i = 0; i < 2; i++)
        fk_model_reset(&client->models[i], client->protocol.context_count);
    client->model_update.sequence = 0;
    return FK_OK;
}

static void update_model(fk_client *client) {
    fk_model *updated = &client->models[!client->model_update.model];
    memcpy(updated->odds, client->models[client->model_update.model].odds,
           client->protocol.context_count * sizeof(fk_odds));
    fk_model_update(updated, client->odds_updates.odds_updates, client->odds_updates.count,
                    &client->model_update_memo);
    client->model_update.sequence = 0;
}

size_t fk_client_write(fk_client *client, void *packet, size_t size) {
    if (!packet || size < FK_MIN_PACKET_SIZE) return 0;
    fk_recycler_age(&client->memory);
    if (!fk_client_is_connected(client))
        return fk_handshake_write(&client->handshake, &client->protocol, packet,
                                  fk_min_size(size, client->options.max_packet_size));
    const fk_ack ack = fk_inbox_acknowledge(&client->inbox);
    if (client->model_update.sequence && client->model_update.sequence <= ack.sequence)
        update_model(client);
    const uint64_t floor = fk_inbox_safe_floor(&client->inbox);
    if (floor > client->inbox.floor) fk_records_tidy(client, floor);
    return fk_ack_write(&ack, fk_seal_of(&client->handshake, &client->protocol, 0), packet);
}

const char *fk_client_problem(const fk_client *client) {
    return client->problem.text;
}

bool fk_client_is_connected(const fk_client *client) {
    return client->inbox.newest != 0;
}

uint64_t fk_client_current_tick(const fk_client *client) {
    return client->inbox.whole_tick;
}

bool fk_client_is_whole(const fk_client *client) {
    const fk_inbox *inbox = &client->inbox;
    return inbox->whole_sequence != 0 && inbox->newest_change <= inbox->whole_sequence &&
           !fk_is_world_replaced(client);
}

double fk_client_round_trip(const fk_client *client) {
    return fk_round_trip_in_ticks(client->inbox.round_trip);
}

// NULL unless the client has that entity.
static const fk_version *version_of(const fk_client *client, fk_entity entity) {
    const fk_record *record = fk_record_map_find(&client->records, (uint32_t)entity.bits);
    const fk_state *state = fk_newest_state(record);
    return state && state->generation == entity.bits >> 32 ? record->newest : NULL;
}

uint64_t fk_client_entity_tick(const fk_client *client, fk_entity entity) {
    const fk_version *version = version_of(client, entity);
    if (!version) return 0;
    return version->sequence > client->inbox.whole_sequence ? version->tick
                                                            : client->inbox.whole_tick;
}

fk_entity fk_client_parent(const fk_client *client, fk_entity entity) {
    const fk_version *version = version_of(client, entity);
    return version ? version->baseline.state->parent : (fk_entity){0};
}
