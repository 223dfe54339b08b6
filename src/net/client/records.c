// The states that a client keeps of each slot, and how new ones join them.
#include "net/client/client.h"

void fk_reading_begin(fk_client *client) {
    client->reading++;
    client->visit_count = 0;
    fk_arrival_list_clear(&client->arrivals);
}

fk_status fk_reading_visit(fk_client *client, uint32_t slot, uint64_t sequence,
                           fk_record **record) {
    // Once it is on the list, a record that comes to nothing is sure to be dropped.
    if (fk_untidy_slots_push(&client->untidy, (fk_untidy_slot){slot, (uint32_t)sequence}) != FK_OK)
        return FK_NO_MEMORY;
    client->visit_count++;
    fk_record *found = *record = fk_record_map_get_or_add(&client->records, slot, NULL);
    if (!found) return FK_NO_MEMORY;
    if (found->reading == client->reading) return FK_CORRUPT;
    found->reading = client->reading;
    found->arrival = 0;
    return FK_OK;
}

static void free_versions(fk_client *client, fk_version *version) {
    while (version) {
        fk_version *older = version->older;
        fk_state_release(&client->memory, version->state);
        fk_recycle(&client->memory, version);
        version = older;
    }
}

static bool is_possible(uint32_t slot, const fk_state *state) {
    if (state && state->order && !state->parent.bits) return false;
    return slot != 0 || !state || (state->generation == 1 && !state->owner && !state->parent.bits);
}

fk_status fk_reading_add(fk_client *client, uint32_t slot, fk_record *record, fk_version version,
                         bool is_hidden) {
    const fk_arrival arrival = {fk_recycler_take(&client->memory, sizeof(fk_version)),
                                fk_newest_state(record),
                                version.state,
                                slot,
                                record->newest && record->newest->sequence > version.sequence,
                                is_hidden};
    if (!arrival.version || fk_arrival_list_push(&client->arrivals, arrival) != FK_OK) {
        fk_recycle(&client->memory, arrival.version);
        fk_state_release(&client->memory, version.state);
        return FK_NO_MEMORY;
    }
    *arrival.version = version;
    record->reading = client->reading;
    if (!arrival.is_late) record->arrival = (uint32_t)fk_arrival_list_count(&client->arrivals);
    return is_possible(slot, version.state) ? FK_OK : FK_CORRUPT;
}

static void file(fk_client *client, const fk_arrival *arrival) {
    fk_record *record = fk_record_map_find(&client->records, arrival->slot);
    if (client->observer.on_arrival && !arrival->is_late)
        client->observer.on_arrival(client->observer.context, arrival);
    fk_version *version = arrival->version, **place = &record->newest;
    while (*place && (*place)->sequence > version->sequence) place = &(*place)->older;
    version->older = *place;
    *place = version;
    if (arrival->is_late) return;
    fk_state_succeed(&client->protocol, arrival->old_state, arrival->new_state);
    if (version->sequence > client->inbox.newest_change)
        client->inbox.newest_change = version->sequence;
}

static void undo_visits(fk_client *client) {
    for (fk_untidy_slot last;
         client->visit_count > 0 && fk_untidy_slots_pop(&client->untidy, &last);
         client->visit_count--) {
        const fk_record *record = fk_record_map_find(&client->records, last.slot);
        if (record && !record->newest) (void)fk_record_map_remove(&client->records, last.slot);
    }
}

fk_status fk_reading_end(fk_client *client, fk_status status) {
    fk_event_batch *events = NULL;
    if (status == FK_OK) status = fk_events_find(client, &events);
    status = fk_recycler_cause(&client->memory, status);
    if (status == FK_OK) status = fk_mirror_arrivals(client);
    for (fk_arrival_list_iter it = fk_arrival_list_iterate(&client->arrivals);
         fk_arrival_list_next(&it);) {
        if (status == FK_OK)
            file(client, it.value);
        else
            free_versions(client, it.value->version);
    }
    if (status == FK_OK) {
        fk_events_publish(client, events);
    } else {
        fk_events_free(client, events);
        undo_visits(client);
    }
    return status;
}

fk_version *fk_baseline_at(const fk_record *record, uint64_t sequence) {
    fk_version *version = record->newest;
    while (version && version->sequence > sequence) version = version->older;
    return version;
}

fk_version *fk_prior_of(const fk_version *baseline) {
    for (fk_version *older = baseline ? baseline->older : NULL;
         older && fk_is_same_entity(older->state, baseline->state); older = older->older)
        if (!fk_images_same(older->state, baseline->state)) return older;
    return NULL;
}

static void keep_only_prior(fk_client *client, fk_version *baseline) {
    fk_version *prior = fk_prior_of(baseline), **link = &baseline->older;
    if (prior) {
        while (*link != prior) link = &(*link)->older;
        *link = prior->older;
        prior->older = NULL;
        if (prior->state->holders == 1) fk_state_release_snapshots(&client->memory, prior->state);
    }
    free_versions(client, baseline->older);
    baseline->older = prior;
}

static void tidy(fk_client *client, uint32_t slot) {
    fk_record *record = fk_record_map_find(&client->records, slot);
    fk_version *oldest = record ? fk_baseline_at(record, client->inbox.floor) : NULL;
    if (oldest && oldest->older) keep_only_prior(client, oldest);
    if (!oldest || oldest != record->newest || oldest->state) return;
    // Without the memory, a message waits for all of its tick.
    if (client->protocol.declared.message_count &&
        !fk_has_all_of_tick(&client->inbox, oldest->tick))
        (void)fk_tick_map_put(&client->emptied, slot, oldest->tick);
    free_versions(client, oldest);
    (void)fk_record_map_remove(&client->records, slot);
}

static void sweep_emptied(fk_client *client) {
    if (client->swept_tick == client->inbox.current_tick) return;
    client->swept_tick = client->inbox.current_tick;
    for (fk_tick_map_iter it = fk_tick_map_iterate(&client->emptied); fk_tick_map_next(&it);)
        if (fk_has_all_of_tick(&client->inbox, *it.value)) fk_tick_map_remove_at(&it);
}

void fk_records_tidy(fk_client *client) {
    sweep_emptied(client);
    fk_untidy_slot *slots = fk_untidy_slots_data(&client->untidy);
    const size_t count = fk_untidy_slots_count(&client->untidy);
    size_t first = client->first_untidy;
    for (; first < count && (uint32_t)client->inbox.floor - slots[first].sequence <= INT32_MAX;
         first++)
        tidy(client, slots[first].slot);
    client->first_untidy = first;
    if (first <= count / 2) return;
    memmove(slots, slots + first, (count - first) * sizeof *slots);
    (void)fk_untidy_slots_resize(&client->untidy, count - first);
    client->first_untidy = 0;
}

void fk_records_clear(fk_client *client) {
    for (fk_record_map_iter it = fk_record_map_iterate(&client->records); fk_record_map_next(&it);)
        free_versions(client, it.value->newest);
    fk_record_map_clear(&client->records);
}
