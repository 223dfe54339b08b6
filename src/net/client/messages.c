// Gives the game the server's messages, each once the entities that it names are there.
#include "net/client/client.h"

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write there.
static bool is_there(void *client, const fk_step *step, unsigned char *id) {
    (void)step;
    const fk_entity entity = {fk_load(id, sizeof entity)};
    return !entity.bits || fk_client_version_of(client, entity);
}

bool fk_visit_named_entities(const fk_client *client, const fk_message *message,
                             fk_element_visitor visitor, void *context) {
    const fk_step *step = client->protocol.messages[message->type].step;
    return !step || fk_visit_elements(step, message->value, FK_HAS_ENTITIES, visitor, context);
}

// An entity that has not come with all of that tick is hidden, or gone.
bool fk_has_state_for(void *context, const fk_message *message) {
    fk_client *client = context;
    return client->connection.closing.is_final ||
           (client->inbox.has_current_tick &&
            !fk_is_before(client->inbox.current_tick, message->tick)) ||
           fk_visit_named_entities(client, message, is_there, client);
}

bool fk_client_message(fk_client *client, fk_message *message) {
    return fk_mailbox_take(&client->mailbox, client->inbox.newest_tick, client->message_value,
                           fk_has_state_for, client, message);
}
