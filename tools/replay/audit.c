#include "replay/audit.h"

#include <stdlib.h>

#define STILL_ALIVE UINT64_MAX

struct life {
    uint64_t end; // The first tick without the entity.
    size_t count, capacity;
    uint64_t versions[]; // Oldest first. Each is the tick from which it holds, and then a record.
};

fk_status audit_init(audit *books, const network *net, fk_component component,
                     const fk_schema *record) {
    *books = (audit){.net = net, .component = component, .record = record};
    const fk_status status = life_map_init(&books->lives, fk_heap(), 0);
    return status == FK_OK ? entity_list_init(&books->departed, fk_heap(), 0) : status;
}

void audit_free(audit *books) {
    if (books->lives.base.type)
        for (life_map_iter it = life_map_iterate(&books->lives); life_map_next(&it);)
            free(*it.value);
    life_map_free(&books->lives);
    entity_list_free(&books->departed);
}

static uint64_t latest_tick(const audit *books) {
    return fk_server_current_tick(books->net->server);
}

static size_t version_size(const audit *books) {
    return sizeof(uint64_t) + (size_t)fk_align_up(books->record->size, sizeof(uint64_t));
}

static uint64_t *version_at(const audit *books, life *past, size_t index) {
    return past->versions + index * (version_size(books) / sizeof(uint64_t));
}

static size_t versions_up_to(const audit *books, life *past, uint64_t tick) {
    size_t low = 0, high = past->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (*version_at(books, past, middle) <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// No client's claims go back in time. One that did would find nothing, and be a mismatch.
static void forget_unclaimed_versions(const audit *books, fk_entity entity, life *past) {
    uint64_t oldest = UINT64_MAX;
    for (size_t i = 0; i < books->net->options.clients; i++) {
        const fk_client *client = books->net->players[i].client;
        uint64_t claim = fk_client_entity_tick(client, entity);
        if (!claim) claim = fk_client_current_tick(client);
        if (claim < oldest) oldest = claim;
    }
    const size_t known = versions_up_to(books, past, oldest);
    if (known < 2) return;
    past->count -= known - 1;
    memmove(past->versions, version_at(books, past, known - 1), past->count * version_size(books));
}

// Returns the life with room for another version, or NULL. `past` is NULL for a new one.
static life *make_room(const audit *books, fk_entity entity, life *past) {
    life head = {.end = STILL_ALIVE, .capacity = 1};
    if (past) {
        if (past->count < past->capacity) return past;
        forget_unclaimed_versions(books, entity, past);
        if (past->count <= past->capacity / 2) return past;
        head = *past;
        head.capacity *= 2;
    }
    if (head.capacity > SIZE_MAX / 2 / version_size(books)) return NULL;
    life *grown = realloc(past, sizeof head + head.capacity * version_size(books));
    if (grown) *grown = head;
    return grown;
}

fk_status audit_note(audit *books, fk_entity entity, const void *record) {
    life **known = life_map_get_or_add(&books->lives, entity, NULL);
    if (!known) return FK_NO_MEMORY;
    life *past = *known;
    const size_t size = books->record->size;
    if (past && memcmp(version_at(books, past, past->count - 1) + 1, record, size) == 0)
        return FK_OK;
    past = make_room(books, entity, past);
    if (!past) return FK_NO_MEMORY;
    *known = past;
    uint64_t *version = version_at(books, past, past->count++);
    *version = latest_tick(books) + 1;
    memcpy(version + 1, record, size);
    return FK_OK;
}

fk_status audit_note_departure(audit *books, fk_entity entity) {
    life *past = life_map_get_or(&books->lives, entity, NULL);
    if (!past) return FK_NOT_FOUND;
    past->end = latest_tick(books) + 1;
    return entity_list_push(&books->departed, entity);
}

static bool any_client_has(const network *net, fk_entity entity) {
    for (size_t i = 0; i < net->options.clients; i++)
        if (fk_world_is_alive(net->players[i].world, entity)) return true;
    return false;
}

static void sweep_departed(audit *books) {
    if (entity_list_count(&books->departed) <= books->next_sweep) return;
    for (entity_list_iter it = entity_list_iterate(&books->departed); entity_list_next(&it);) {
        if (any_client_has(books->net, *it.value)) continue;
        free(life_map_get_or(&books->lives, *it.value, NULL));
        (void)life_map_remove(&books->lives, *it.value);
        entity_list_swap_remove_at(&it);
    }
    books->next_sweep = 2 * entity_list_count(&books->departed);
}

// NULL if the entity did not exist then.
static const void *record_at(const audit *books, fk_entity entity, uint64_t tick) {
    life *past = life_map_get_or(&books->lives, entity, NULL);
    if (!past || tick >= past->end || tick > latest_tick(books)) return NULL;
    const size_t known = versions_up_to(books, past, tick);
    return known ? version_at(books, past, known - 1) + 1 : NULL;
}

static bool is_same(const fk_schema *record, const char *wanted, const char *found) {
    if (!wanted) return false;
    if (record->size == 0 || memcmp(wanted, found, record->size) == 0) return true;
    // It may be only the padding that differs.
    for (const fk_field *field = record->fields; field < record->fields + record->field_count;
         field++)
        if (memcmp(wanted + field->offset, found + field->offset, field->size) != 0) return false;
    return true;
}

// If there is a census, the client must be in the state of its tick as well.
static uint64_t count_wrong(const audit *books, const player *one, const census *whole) {
    const size_t count = fk_world_count_of(one->world, books->component);
    const size_t entities = fk_world_entity_count(one->world);
    uint64_t wrong = entities > count ? entities - count : 0, present = 0;
    for (size_t i = 0; i < count; i++) {
        const fk_entity entity = fk_world_entity_at(one->world, books->component, i);
        const void *found = fk_world_get(one->world, entity, books->component);
        const uint64_t claim = fk_client_entity_tick(one->client, entity);
        const void *wanted = record_at(books, entity, claim);
        bool is_right =
            claim >= fk_client_current_tick(one->client) && is_same(books->record, wanted, found);
        if (whole && whole->tick != claim) {
            wanted = record_at(books, entity, whole->tick);
            is_right = is_right && is_same(books->record, wanted, found);
        }
        present += wanted != NULL;
        wrong += !is_right;
    }
    return wrong + (whole && whole->entities > present ? whole->entities - present : 0);
}

static census latest_census(const audit *books) {
    return (census){latest_tick(books),
                    life_map_count(&books->lives) - entity_list_count(&books->departed)};
}

void audit_claims(audit *books) {
    for (size_t i = 0; i < books->net->options.clients; i++) {
        const player *one = &books->net->players[i];
        if (!one->has_news) continue;
        census *last = &books->last_whole[i];
        const uint64_t claim = fk_client_current_tick(one->client);
        const bool is_whole = fk_client_is_whole(one->client);
        if (claim == latest_tick(books)) *last = latest_census(books);
        books->mismatches += claim < books->last_claims[i] || claim > latest_tick(books) ||
                             (is_whole && claim != last->tick);
        books->mismatches += count_wrong(books, one, is_whole ? last : NULL);
        books->last_claims[i] = claim;
    }
    sweep_departed(books);
}

void audit_end(audit *books) {
    const census last = latest_census(books);
    for (size_t i = 0; i < books->net->options.clients; i++) {
        const player *one = &books->net->players[i];
        books->mismatches += count_wrong(books, one, &last) + !network_has_settled(books->net, one);
    }
}
