// Brings back what the game has changed or taken from the world, by arrivals of the states that the
// client already has. They make no events.
#include "net/client/mirror.h"

// `record` is NULL for a slot that the client knows nothing of.
static bool add_restore(fk_client *client, uint32_t slot, fk_record *record) {
    if (fk_has_arrival(client, record)) return true;
    fk_state *state = (fk_state *)fk_newest_state(record);
    const fk_arrival again = {.old_state = state, .new_state = state, .slot = slot};
    if (fk_arrival_list_push(&client->arrivals, again) != FK_OK) return false;
    if (!record) return true;
    record->reading = client->reading;
    record->arrival = (uint32_t)fk_arrival_list_count(&client->arrivals);
    return true;
}

static bool add_all_slots(fk_client *client) {
    const uint32_t end = fk_entity_table_of(client->world, false)->slot_counts.end;
    // Until a tick is whole, the singleton may be waiting with its defaults for its first state.
    for (uint32_t slot = fk_client_current_tick(client) ? 0 : 1; slot < end; slot++)
        if (fk_entity_in_slot(client->world, slot).bits &&
            !add_restore(client, slot, fk_record_map_find(&client->records, slot)))
            return false;
    for (fk_record_map_iter it = fk_record_map_iterate(&client->records); fk_record_map_next(&it);)
        if (fk_newest_state(it.value) && !add_restore(client, *it.key, it.value)) return false;
    return true;
}

static bool add_missing_children(fk_client *client, fk_entity parent) {
    for (uint32_t slot = fk_first_child_slot(&client->families, (uint32_t)parent.bits); slot;
         slot = fk_next_child_slot(&client->families, slot)) {
        fk_record *record = fk_record_map_find(&client->records, slot);
        const fk_state *state = fk_newest_state(record);
        if (state->parent.bits == parent.bits &&
            !fk_world_is_alive(client->world, fk_entity_of_state(slot, state)) &&
            !add_restore(client, slot, record))
            return false;
    }
    return true;
}

bool fk_add_restores(fk_client *client) {
    if (fk_is_world_replaced(client)) return add_all_slots(client);
    if (fk_family_index_is_empty(&client->families)) return true;
    // The loop reaches those that it adds.
    for (size_t i = 0; i < fk_arrival_list_count(&client->arrivals); i++) {
        const fk_arrival *a = fk_arrival_list_at(&client->arrivals, i);
        const fk_entity entity = fk_arriving_entity(a);
        if (!a->is_late && fk_is_same_entity(a->old_state, a->new_state) &&
            !fk_world_is_alive(client->world, entity) && !add_missing_children(client, entity))
            return false;
    }
    return true;
}

fk_status fk_client_restore(fk_client *client, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    fk_record *record = fk_record_map_find(&client->records, slot);
    const fk_state *state = fk_newest_state(record);
    if (!state || state->generation != entity.bits >> 32) return FK_NOT_FOUND;
    fk_reading_begin(client);
    if (!add_restore(client, slot, record)) return fk_recycler_cause(&client->memory, FK_NO_MEMORY);
    return fk_mirror_arrivals(client);
}
