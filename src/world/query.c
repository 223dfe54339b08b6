// The rare step of a query, whose common ones are in <firkin/query.h>.
#include "world/births.h"
#include "world/storage.h"

// No bits say which slots are alive. A short batch wastes little when a change cuts it off.
#define ANY_STEP 16

// A loop that has spawned is likely to cut this batch off too, so only its first few are looked at.
#define MOST_SIFTED 8

static void drop_spawned(const fk_world *world, const fk_query_terms *terms,
                         fk_query_batch *batch) {
    if (world->last_birth == terms->last_birth || !batch->pending) return;
    const uint64_t *births = fk_birth_in(world, fk_slot_at_rank(batch->first_rank));
    uint64_t rest = batch->pending;
    batch->pending = 0;
    for (size_t kept = 0; rest && kept < MOST_SIFTED; rest &= rest - 1) {
        const unsigned bit = fk_lowest_bit(rest);
        if (fk_is_spawned_after(births[bit], terms->last_birth)) continue;
        batch->pending |= (uint64_t)1 << bit;
        kept++;
    }
}

static void drop_excluded(const fk_world *world, const fk_query_terms *terms,
                          fk_query_batch *batch) {
    const uint32_t rank = batch->first_rank;
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS && terms->excluded[i].index; i++) {
        const fk_page *page =
            fk_storage_page(world, terms->excluded[i].index, rank / FK_PAGE_SLOTS);
        if (page) batch->pending &= ~(page->present[rank % FK_PAGE_SLOTS / 64] >> rank % 64);
    }
}

static void seek_any(const fk_world *world, const fk_query_terms *terms, uint64_t from,
                     uint64_t end, fk_query_batch *batch) {
    while (from < end && !batch->pending) {
        const uint32_t first = fk_slot_at_rank(batch->first_rank = (uint32_t)from);
        const uint32_t count = ANY_STEP - first % ANY_STEP;
        for (uint32_t i = 0; i < count; i++) {
            fk_entity entity = fk_entity_in_slot(world, first + i);
            batch->pending |= (uint64_t)(entity.bits && !fk_is_singleton(entity)) << i;
        }
        from += count;
        drop_excluded(world, terms, batch);
        drop_spawned(world, terms, batch);
    }
}

// The first page from that one on which the storage has, or one past any. A client's world has
// long gaps, so it looks at eight at a time.
static uint64_t next_page(const fk_world *world, uint32_t index, uint32_t number) {
    const fk_pages pages = fk_storage_pages(world, index);
    for (; number + 8 <= pages.count; number += 8) {
        const uint32_t *at = pages.offsets + number;
        if (fk_load(at, 8) | fk_load(at + 2, 8) | fk_load(at + 4, 8) | fk_load(at + 6, 8)) break;
    }
    while (number < pages.count && !pages.offsets[number]) number++;
    return number < pages.count ? number : UINT32_MAX;
}

// Narrows what is pending to the matches, and returns the next rank that may have any.
static uint64_t match(const fk_world *world, const fk_query_terms *terms, fk_query_batch *batch) {
    const uint32_t number = batch->first_rank / FK_PAGE_SLOTS;
    const uint32_t place = batch->first_rank % FK_PAGE_SLOTS;
    for (size_t i = 0; i < terms->count && batch->pending; i++) {
        const fk_page *page = fk_storage_page(world, terms->components[i], number);
        batch->pending &= page ? page->present[place / 64] : 0;
        if (!page) return next_page(world, terms->components[i], number) * FK_PAGE_SLOTS;
        batch->rows[i] = page->rows + place;
    }
    return (uint64_t)batch->first_rank + 64;
}

static void seek_match(const fk_world *world, const fk_query_terms *terms, uint64_t from,
                       uint64_t end, fk_query_batch *batch) {
    for (size_t i = 0; i < terms->count; i++) {
        const uint32_t index = terms->components[i];
        if (!fk_is_registered(world, (fk_component){index})) return;
        const fk_schema *schema = fk_options_of(world, index)->schema;
        batch->structs[i] = fk_storage_cell(world, index, 0);
        batch->sizes[i] = schema ? schema->size : 0;
    }
    while (from < end && !batch->pending) {
        batch->first_rank = (uint32_t)from / 64 * 64;
        batch->pending = UINT64_MAX << from % 64;
        from = match(world, terms, batch);
        drop_excluded(world, terms, batch);
        drop_spawned(world, terms, batch);
    }
}

bool fk_query_seek(const fk_world *world, const fk_query_terms *terms, uint64_t from, uint64_t end,
                   fk_query_batch *batch) {
    batch->pending = 0;
    if (terms->count)
        seek_match(world, terms, from, end, batch);
    else
        seek_any(world, terms, from, end, batch);
    if (!batch->pending) return false;
    const uint32_t slot = batch->first_slot = fk_slot_at_rank(batch->first_rank);
    batch->generations = fk_generations_of(world, slot >> 31) + (slot & ~FK_ENTITY_LOCAL);
    return true;
}

void *fk_query_get_slowly(const fk_world *world, fk_entity entity, fk_component component,
                          uint64_t key) {
    return key && !fk_key_takes(key, fk_key_of(world, component))
               ? NULL
               : fk_world_get(world, entity, component);
}

uint64_t fk_last_birth(const fk_world *world) {
    return world->last_birth;
}
