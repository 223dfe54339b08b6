// The rare step of a query, whose common ones are in <firkin/detail/query.h>.
#include "world/storage.h"

fk_query fk_query_begin(const fk_world *world, const fk_component *components, size_t count) {
    fk_query query = {.world = world, .changes = &world->changes};
    if (count > FK_MAX_QUERY_TERMS) return query;
    query.end = fk_rank_end(world);
    query.term_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        query.terms[i].component = fk_index_of(components[i]);
        if (!fk_is_registered(world, components[i])) query.end = 0;
    }
    return query;
}

static bool seek_any(fk_query *query) {
    while (query->first < query->end) {
        query->entity = fk_entity_in_slot(query->world, fk_slot_at_rank((uint32_t)query->first++));
        if (query->entity.bits && !fk_is_singleton(query->entity)) return true;
    }
    return false;
}

// Sets `pending`. False if a term lacks the whole page.
static bool match(fk_query *query) {
    const uint32_t rank = (uint32_t)query->first, place = rank % FK_PAGE_SLOTS;
    query->pending = query->next < 64 ? UINT64_MAX << query->next : 0;
    for (uint32_t i = 0; i < query->term_count && query->pending; i++) {
        const fk_page *page = fk_storage_page(query->world, query->terms[i].component, rank);
        query->pending &= page ? page->present[place / 64] : 0;
        if (!page) return false;
        query->terms[i].rows = page->rows + place;
    }
    return true;
}

static void locate_arrays(fk_query *query) {
    const fk_world *world = query->world;
    query->changes_seen = world->changes;

    for (fk_query_term *term = query->terms; term < query->terms + query->term_count; term++) {
        const fk_schema *schema = fk_options_of(world, term->component)->schema;
        term->structs = schema ? fk_storage_cell(world, term->component, 0) : NULL;
        term->size = schema ? schema->size : 0;
    }
}

bool fk_query_seek(fk_query *query) {
    if (query->term_count == 0 && seek_any(query)) return true;
    while (query->first < query->end) {
        bool has_pages = match(query);
        if (query->pending) {
            if (!query->generations || query->changes_seen != *query->changes) locate_arrays(query);
            query->first_slot = fk_slot_at_rank((uint32_t)query->first);
            query->generations =
                fk_generations_of(query->world, query->first_slot & FK_ENTITY_LOCAL) +
                (query->first_slot & ~FK_ENTITY_LOCAL);
            fk_query_take(query);
            return true;
        }
        query->first = fk_align_up(query->first + 1, has_pages ? 64 : FK_PAGE_SLOTS);
        query->next = 0;
    }
    query->entity.bits = 0;
    query->term_count = 0;
    return false;
}

void *fk_query_get_slowly(const fk_query *query, fk_component component) {
    return fk_world_get(query->world, query->entity, component);
}
