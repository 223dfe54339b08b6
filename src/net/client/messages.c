// Gives the game the server's messages, each once the entities that it names are there.
#include "net/client/client.h"

typedef struct waiter {
    const fk_client *client;
    uint64_t tick;
    unsigned waits, place;
} waiter;

static bool has_had_news(const fk_client *client, uint32_t slot, uint64_t since) {
    const fk_record *record = fk_record_map_find(&client->records, slot);
    const uint64_t *tick =
        record && record->newest ? &record->newest->tick : fk_tick_map_find(&client->emptied, slot);
    return tick && !fk_is_before(*tick, since);
}

// If the slot has had news since the message's tick, that entity is hidden again or gone.
// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static bool has_come(void *context, const fk_step *step, unsigned char *id) {
    waiter *w = context;
    const fk_entity entity = {fk_load(id, step->size)};
    const bool is_awaited = entity.bits && w->waits >> w->place & 1;
    w->place += w->place < FK_MOST_NAMED;
    return !is_awaited || fk_client_version_of(w->client, entity) ||
           has_had_news(w->client, (uint32_t)entity.bits, w->tick);
}

bool fk_visit_named_entities(const fk_client *client, const fk_message *message,
                             fk_element_visitor visitor, void *context) {
    const fk_step *step = client->protocol.messages[message->type].step;
    return !step || fk_visit_elements(step, message->value, FK_HAS_ENTITIES, visitor, context);
}

// An entity that has not come with all of that tick went before it was sent.
static bool has_state_for(const fk_client *client, const fk_message *message, unsigned waits) {
    return fk_has_all_of_tick(&client->inbox, message->tick) ||
           fk_visit_named_entities(client, message, has_come,
                                   &(waiter){client, message->tick, waits, 0});
}

typedef struct gate {
    const fk_client *client;
    bool (*is_due)(void *context, const fk_message *message);
    void *context;
} gate;

static bool passes(void *context, const fk_message *message, unsigned waits) {
    const gate *g = context;
    return g->client->connection.closing.is_final ||
           (has_state_for(g->client, message, waits) &&
            (!g->is_due || g->is_due(g->context, message)));
}

bool fk_client_take_message(fk_client *client,
                            bool (*is_due)(void *context, const fk_message *message), void *context,
                            fk_message *message) {
    fk_status status = FK_CORRUPT;
    while (status == FK_CORRUPT)
        status = fk_mailbox_take(&client->mailbox, client->inbox.newest_tick, client->message_value,
                                 passes, &(gate){client, is_due, context}, message);
    return status == FK_OK;
}

bool fk_client_message(fk_client *client, fk_message *message) {
    return fk_client_take_message(client, NULL, NULL, message);
}
