// The states that a client keeps of each slot, and how new ones join them.
#include "net/client/client.h"

void fk_reading_begin(fk_client *client) {
    client->reading++;
    fk_arrival_list_clear(&client->arrivals);
}

fk_status fk_reading_visit(fk_client *client, uint32_t slot, fk_record **record) {
    // With room for it on the list, a record that comes to nothing is sure to be dropped.
    if (fk_words32_push(&client->untidy, slot) != FK_OK) return FK_NO_MEMORY;
    fk_record *found = *record = fk_record_map_get_or_add(&client->records, slot, NULL);
    if (!found || found->is_untidy) (void)fk_words32_pop(&client->untidy, NULL);
    if (!found) return FK_NO_MEMORY;
    found->is_untidy = true;
    if (found->reading == client->reading) return FK_CORRUPT;
    found->reading = client->reading;
    found->arrival = 0;
    return FK_OK;
}

static void free_versions(fk_client *client, fk_version *version) {
    while (version) {
        fk_version *older = version->older;
        fk_baseline_release(&client->memory, version->baseline);
        fk_recycle(&client->memory, version);
        version = older;
    }
}

static bool is_possible(uint32_t slot, const fk_state *state) {
    return slot != 0 || !state || (state->generation == 1 && !state->owner && !state->parent.bits);
}

fk_status fk_reading_add(fk_client *client, uint32_t slot, fk_record *record, fk_baseline baseline,
                         uint64_t sequence, uint64_t tick) {
    const fk_arrival arrival = {fk_recycler_take(&client->memory, sizeof(fk_version)),
                                fk_newest_state(record),
                                baseline.state,
                                slot,
                                record->newest && record->newest->sequence > sequence,
                                false};
    if (!arrival.version || fk_arrival_list_push(&client->arrivals, arrival) != FK_OK) {
        fk_recycle(&client->memory, arrival.version);
        fk_baseline_release(&client->memory, baseline);
        return FK_NO_MEMORY;
    }
    *arrival.version = (fk_version){NULL, baseline, sequence, tick};
    record->reading = client->reading;
    if (!arrival.is_late) record->arrival = (uint32_t)fk_arrival_list_count(&client->arrivals);
    return is_possible(slot, baseline.state) ? FK_OK : FK_CORRUPT;
}

static void file(fk_client *client, const fk_arrival *arrival) {
    fk_record *record = fk_record_map_find(&client->records, arrival->slot);
    fk_version *version = arrival->version, **place = &record->newest;
    while (*place && (*place)->sequence > version->sequence) place = &(*place)->older;
    version->older = *place;
    *place = version;
    fk_staging_drop(client, record, version->sequence);
    if (arrival->is_late) return;
    fk_state_succeed(&client->protocol, arrival->old_state, arrival->new_state, true);
    if (version->sequence > client->inbox.newest_change)
        client->inbox.newest_change = version->sequence;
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
        for (size_t i = 0; i < fk_words32_count(&client->untidy); i++)
            fk_staging_undo(
                client, fk_record_map_find(&client->records, *fk_words32_at(&client->untidy, i)));
        fk_records_tidy(client, client->inbox.floor);
    }
    return status;
}

static fk_version *version_at(const fk_record *record, uint64_t sequence) {
    fk_version *version = record->newest;
    while (version && version->sequence > sequence) version = version->older;
    return version;
}

fk_baseline fk_record_baseline(const fk_record *record, uint64_t sequence) {
    const fk_version *version = version_at(record, sequence);
    return version ? version->baseline : (fk_baseline){0};
}

// Returns whether there may be more to do later.
static bool tidy(fk_client *client, uint32_t slot, uint64_t floor) {
    fk_record *record = fk_record_map_find(&client->records, slot);
    fk_version *oldest = version_at(record, floor);
    if (oldest) {
        free_versions(client, oldest->older);
        oldest->older = NULL;
    }
    if (oldest != record->newest) return true;
    record->is_untidy = false;
    if (fk_newest_state(record) || record->staging) return false;
    free_versions(client, oldest);
    (void)fk_record_map_remove(&client->records, slot);
    return false;
}

void fk_records_tidy(fk_client *client, uint64_t floor) {
    uint32_t *slots = fk_words32_data(&client->untidy);
    size_t kept = 0;
    for (size_t i = 0; i < fk_words32_count(&client->untidy); i++)
        if (tidy(client, slots[i], floor)) slots[kept++] = slots[i];
    (void)fk_words32_resize(&client->untidy, kept);
    client->inbox.floor = floor;
}

void fk_records_clear(fk_client *client) {
    for (fk_record_map_iter it = fk_record_map_iterate(&client->records);
         fk_record_map_next(&it);) {
        free_versions(client, it.value->newest);
        fk_staging_drop(client, it.value, UINT64_MAX);
    }
    fk_record_map_clear(&client->records);
}
