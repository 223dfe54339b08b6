// Begins a loop over batches, and checks that it can go on.
#include "world/batch_search.h"

// Only a new row leaves a storage's own revision as it is.
static uint64_t revision_of_storage(const fk_world *world, uint32_t index) {
    return ((uint64_t)world->registry->entries[index].revision << 32) +
           fk_storage_count(world, index);
}

static uint64_t revision_of(const fk_world *world, const fk_batch_search *search) {
    if (!world->is_writable) return 0;
    uint64_t sum = world->replacements << 48;
    for (size_t n = 0; n < search->term_count; n++)
        sum += revision_of_storage(world, fk_nth_component(search, n));
    for (size_t n = 0; n < search->excluded_count; n++)
        sum += revision_of_storage(world, search->excluded[n]);
    return sum;
}

bool fk_batch_search_holds(const fk_world *world, const fk_batch_search *search) {
    return !search->has_begun || search->revision == revision_of(world, search);
}

size_t fk_batch_find_term(const fk_batch_search *search, fk_component component) {
    for (size_t n = 0; n < search->term_count; n++)
        if (fk_nth_component(search, n) == component.index) return search->order[n];
    return FK_BATCH_TERMS;
}

// Returns whether all are registered.
static bool add_terms(const fk_world *world, fk_batch_search *search, const fk_component *list,
                      bool is_required) {
    bool are_known = true;
    for (const fk_component *own = list; own < list + FK_MAX_QUERY_TERMS && own->index; own++) {
        are_known &= fk_is_registered(world, *own);
        if (!fk_is_registered(world, *own)) continue;
        const uint64_t key = fk_key_of(world, *own);
        uint32_t place = own->index % FK_BATCH_TERMS;
        while (search->components[place]) place = (place + 1) % FK_BATCH_TERMS;
        search->components[place] = (uint16_t)own->index;
        search->tags[place] = is_required && key ? fk_batch_tag(*own, key) : 0;
        search->order[search->term_count++] = (uint8_t)place;
    }
    return are_known;
}

// Local entities do not count, so that they have no effect on the order of the shared ones.
static void lead_with_rarest(const fk_world *world, fk_batch_search *search) {
    size_t rarest = 0;
    uint32_t least = UINT32_MAX;
    for (size_t n = 0; n < search->required_count; n++) {
        const uint32_t count = fk_storage_shared_count(world, fk_nth_component(search, n));
        if (count < least) rarest = n, least = count;
    }
    const uint8_t first = search->order[0];
    search->order[0] = search->order[rarest];
    search->order[rarest] = first;
}

static bool names_lists(const fk_world *world, const fk_batch_search *search) {
    const fk_component lists = {world->registry->lists};
    if (!lists.index) return false;
    for (size_t n = 0; n < search->excluded_count; n++)
        if (search->excluded[n] == lists.index) return true;
    return fk_batch_find_term(search, lists) != FK_BATCH_TERMS;
}

static void begin(const fk_world *world, fk_batch_search *search) {
    const fk_filter *filter = &search->filter;
    search->has_begun = true;
    search->next_row = search->end_row = 0;
    search->term_count = search->excluded_count = 0;
    memset(search->components, 0, sizeof search->components);
    // gcc would clear all at once with an instruction that is slow to start.
    memset(search->tags, 0, sizeof search->tags / 2);
    memset(search->tags + FK_BATCH_TERMS / 2, 0, sizeof search->tags / 2);
    const bool may_match = add_terms(world, search, filter->all, true) && search->term_count > 0;
    search->required_count = search->term_count;
    (void)add_terms(world, search, filter->maybe, false);
    for (size_t n = 0; n < FK_MAX_QUERY_TERMS && filter->none[n].index; n++)
        if (fk_is_registered(world, filter->none[n]))
            search->excluded[search->excluded_count++] = filter->none[n].index;
    search->ignores_runs = names_lists(world, search);
    search->revision = revision_of(world, search);
    if (!may_match || search->part >= search->parts) return;
    lead_with_rarest(world, search);
    const uint64_t count = fk_storage_count(world, fk_nth_component(search, 0));
    search->end_row = (uint32_t)count;
    if (search->parts == 1) return;
    search->next_row = (uint32_t)(count * search->part / search->parts);
    search->end_row = (uint32_t)(count * (search->part + 1) / search->parts);
}

// The search begins at the first step, once the batch is in its place. Copying or zeroing its 5 KB
// here would take as long as a short loop.
fk_batch fk_world_batches_part(const fk_world *world, const fk_filter *filter, uint32_t part,
                               uint32_t parts) {
    fk_batch batch;
    batch.count = batch.place = 0;
    batch.world = world;
    batch.search.changes_seen = batch.search.pending = 0;
    batch.search.filter = *filter;
    batch.search.part = part;
    batch.search.parts = parts;
    batch.search.has_begun = false;
    return batch;
}

fk_batch fk_world_batches(const fk_world *world, const fk_filter *filter) {
    return fk_world_batches_part(world, filter, 0, 1);
}

bool fk_batch_seek(const fk_world *world, fk_batch_search *search) {
    const bool is_new = !search->has_begun;
    if (is_new) begin(world, search);
    if (search->pending)
        search->next_row = search->rows[search->order[0]][fk_lowest_bit(search->pending)];
    search->pending = 0;
    if (search->next_row >= search->end_row) return false;
    if (is_new || search->changes_seen != world->front.host.changes) {
        search->changes_seen = world->front.host.changes;
        search->end_row = (uint32_t)fk_min_size(
            search->end_row, fk_storage_count(world, fk_nth_component(search, 0)));
        for (size_t n = 0; n < search->term_count; n++)
            search->cells[search->order[n]] =
                fk_storage_cell(world, fk_nth_component(search, n), 0);
    }
    while (!search->pending && search->next_row < search->end_row) fk_find_batches(world, search);
    return search->pending != 0;
}

void *fk_batch_find_array(const fk_batch *batch, fk_component component, uint64_t key) {
    const fk_batch_search *search = &batch->search;
    const size_t term = fk_batch_find_term(search, component);
    const uint64_t own_key = fk_key_of(batch->world, component);
    if (term == FK_BATCH_TERMS || !(search->present[term] >> batch->place & 1) || !own_key ||
        (key && !fk_key_takes(key, own_key)))
        return NULL;
    return fk_storage_cell(batch->world, component.index, search->rows[term][batch->place]);
}

void *fk_batch_edit(const fk_batch *batch, fk_component component) {
    const void *structs = fk_batch_array(batch, component);
    if (!structs) return NULL;
    return fk_mark_edit(batch->world, structs,
                        batch->count * batch->world->registry->entries[component.index].cell_size);
}
