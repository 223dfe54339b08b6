// Finds batches. The entities of a run (runs.h) are alike, so only its first is looked up. A row
// that is in no run counts as a run of one.
#include "world/runs.h"

static uint64_t revision_of(const fk_world *world, const fk_batch_search *search) {
    const fk_registration *known = world->registry->entries;
    uint64_t sum = world->replacements;
    for (size_t i = 0; i < search->term_count; i++)
        sum += known[search->terms[i].component].revision;
    for (size_t i = 0; i < search->excluded_count; i++) sum += known[search->excluded[i]].revision;
    return world->is_writable ? sum : 0;
}

bool fk_batch_search_holds(const fk_world *world, const fk_batch_search *search) {
    return search->revision == revision_of(world, search);
}

static void find_arrays(const fk_world *world, fk_batch_search *search) {
    const uint32_t first = search->terms[0].component;
    search->changes_seen = world->front.host.changes;
    search->slots = fk_storage_slots(world, first);
    search->end_row = (uint32_t)fk_min_size(search->end_row, fk_storage_count(world, first));
    for (fk_batch_term *term = search->terms; term < search->terms + search->term_count; term++)
        term->structs = fk_storage_cell(world, term->component, 0);
}

// Returns whether all are registered.
static bool add_terms(const fk_world *world, fk_batch_search *search, const fk_component *list) {
    bool are_known = true;
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS && list[i].index; i++) {
        const uint32_t index = list[i].index;
        if (fk_is_registered(world, list[i]))
            search->terms[search->term_count++] = (fk_batch_term){
                index, world->registry->entries[index].cell_size, fk_key_of(world, list[i]), NULL};
        else
            are_known = false;
    }
    return are_known;
}

// Local entities do not count, so that they have no effect on the order of the shared ones.
static void put_rarest_first(const fk_world *world, fk_batch_search *search) {
    size_t rarest = 0;
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < search->required_count; i++) {
        const uint32_t count = fk_storage_shared_count(world, search->terms[i].component);
        if (count < least) rarest = i, least = count;
    }
    const fk_batch_term first = search->terms[0];
    search->terms[0] = search->terms[rarest];
    search->terms[rarest] = first;
}

static void begin(const fk_world *world, fk_batch_search *search, const fk_filter *filter,
                  size_t part, size_t parts) {
    search->found_count = search->term_count = search->excluded_count = 0;
    search->next_row = search->end_row = 0;
    const bool may_match = add_terms(world, search, filter->all) && search->term_count > 0;
    search->required_count = search->term_count;
    (void)add_terms(world, search, filter->maybe);
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS && filter->none[i].index; i++)
        if (fk_is_registered(world, filter->none[i]))
            search->excluded[search->excluded_count++] = filter->none[i].index;
    search->revision = revision_of(world, search);
    search->changes_seen = world->front.host.changes;
    if (!may_match || part >= parts) return;
    put_rarest_first(world, search);
    const uint64_t count = fk_storage_count(world, search->terms[0].component);
    parts = fk_min_size(parts, UINT32_MAX);
    search->next_row = (uint32_t)(parts == 1 ? 0 : count * part / parts);
    search->end_row = (uint32_t)(parts == 1 ? count : count * (part + 1) / parts);
    find_arrays(world, search);
}

fk_batch fk_world_batches_part(const fk_world *world, const fk_filter *filter, size_t part,
                               size_t parts) {
    fk_batch batch; // Zeroing its 2 KB would take as long as a short loop.
    batch.count = batch.place = 0;
    batch.world = world;
    begin(world, &batch.search, filter, part, parts);
    return batch;
}

fk_batch fk_world_batches(const fk_world *world, const fk_filter *filter) {
    return fk_world_batches_part(world, filter, 0, 1);
}

// The runs that may match, by their first rows and slots.
typedef struct candidates {
    size_t count;
    uint32_t slots[FK_MOST_FOUND], rows[FK_MOST_FOUND], lengths[FK_MOST_FOUND];
} candidates;

static void take_runs(const fk_world *world, fk_batch_search *search, candidates *c) {
    const fk_bit_set joins = fk_run_bits(world, fk_joins_place(search->terms[0].component));
    const uint32_t end = search->end_row;
    uint32_t row = search->next_row;
    size_t count = 0;
    if (!fk_word_at(joins, row / 64) && !fk_word_at(joins, row / 64 + 1)) {
        count = fk_min_size(end - row, FK_MOST_FOUND);
        for (uint32_t i = 0; i < FK_MOST_FOUND; i++) c->rows[i] = row + i, c->lengths[i] = 1;
        row += (uint32_t)count;
    }
    for (; count < FK_MOST_FOUND && row < end; row += c->lengths[count++]) {
        c->rows[count] = row;
        c->lengths[count] = fk_find_bit(joins, false, row + 1, end) - row;
    }
    for (size_t i = 0; i < count; i++) c->slots[i] = search->slots[c->rows[i]];
    c->count = count;
    search->next_row = row;
}

// With no branch on what it finds, which in a world that is not tidy is random.
FK_INLINE const fk_page *page_or_empty(const fk_world *world, fk_pages pages, uint32_t slot) {
    static const fk_page empty;
    const uint32_t number = fk_page_number(slot);
    const uint32_t offset = FK_LIKELY(number < pages.count) ? pages.offsets[number] : 0;
    return offset ? (const void *)fk_world_block(world, offset) : &empty;
}

FK_INLINE uint32_t is_on(const fk_page *page, uint32_t slot) {
    return page->present[slot % FK_PAGE_SLOTS / 64] >> slot % 64 & 1;
}

// A bit for each candidate that has the component. `rows` may be NULL.
FK_INLINE uint32_t look_up(const fk_world *world, uint32_t index, const candidates *c,
                           uint32_t *rows) {
    const fk_pages pages = fk_storage_pages(world, index);
    uint32_t holders = 0;
    for (size_t i = c->count; i-- > 0;) {
        const uint32_t slot = c->slots[i];
        const fk_page *page = page_or_empty(world, pages, slot);
        const uint32_t has = is_on(page, slot);
        holders = 2 * holders + has;
        if (rows) rows[i] = page->rows[slot % FK_PAGE_SLOTS] | (has - 1);
    }
    return holders;
}

// Leaves the rows of each candidate in the search, and returns a bit for each that matches.
static uint32_t match(const fk_world *world, fk_batch_search *search, const candidates *c) {
    uint32_t matches = UINT32_MAX >> (32 - c->count);
    memcpy(search->rows[0], c->rows, sizeof c->rows);
    for (size_t i = 0; i < search->excluded_count; i++)
        matches &= ~look_up(world, search->excluded[i], c, NULL);
    for (size_t i = 1; i < search->term_count && matches; i++) {
        const uint32_t holders = look_up(world, search->terms[i].component, c, search->rows[i]);
        if (i < search->required_count) matches &= holders;
    }
    return matches;
}

// A bit for each candidate whose rows follow those of the one before.
static uint32_t find_joined(const fk_batch_search *search, const candidates *c) {
    uint32_t joined = 0;
    for (size_t i = c->count; i-- > 1;) {
        uint32_t differs = 0;
        for (size_t term = 1; term < search->term_count; term++) {
            const uint32_t before = search->rows[term][i - 1];
            differs |= search->rows[term][i] ^
                       (before == FK_NO_INDEX ? before : before + c->lengths[i - 1]);
        }
        joined |= (uint32_t)!differs << i;
    }
    return joined;
}

static void list_batches(fk_batch_search *search, const candidates *c, uint32_t matches) {
    const uint32_t rows = c->rows[c->count - 1] + c->lengths[c->count - 1] - c->rows[0];
    const uint32_t neighbours = matches & matches << 1;
    const bool may_join = rows > c->count || neighbours == UINT32_MAX << 1;
    uint32_t joined = may_join ? find_joined(search, c) & neighbours : 0;
    if (rows == c->count && joined != neighbours) joined = 0;
    uint8_t firsts[FK_MOST_FOUND];
    size_t count = 0;
    for (uint32_t rest = matches & ~joined; rest; rest &= rest - 1) {
        const unsigned first = fk_lowest_bit(rest);
        const unsigned last = first + fk_lowest_bit(~((uint64_t)joined >> first >> 1));
        search->lengths[count] = c->rows[last] + c->lengths[last] - c->rows[first];
        firsts[count++] = (uint8_t)first;
    }
    for (size_t term = 0; term < search->term_count; term++)
        for (size_t i = 0; i < count; i++) search->rows[term][i] = search->rows[term][firsts[i]];
    search->found_count = count;
}

bool fk_batch_seek(const fk_world *world, fk_batch_search *search, size_t done) {
    if (done < search->found_count) search->next_row = search->rows[0][done];
    search->found_count = 0;
    if (search->next_row >= search->end_row) return false;
    if (search->changes_seen != world->front.host.changes) find_arrays(world, search);
    if (search->term_count + search->excluded_count == 1 && search->next_row < search->end_row) {
        search->rows[0][0] = search->next_row;
        search->lengths[search->found_count++] = search->end_row - search->next_row;
        search->next_row = search->end_row;
    }
    while (search->found_count == 0 && search->next_row < search->end_row) {
        candidates c;
        take_runs(world, search, &c);
        const uint32_t matches = match(world, search, &c);
        if (matches) list_batches(search, &c, matches);
    }
    return search->found_count > 0;
}

void *fk_batch_edit(const fk_batch *batch, fk_component component) {
    const void *structs = batch->world->is_writable ? fk_batch_array(batch, component) : NULL;
    if (!structs) return NULL;
    return fk_mark_edit(batch->world, structs,
                        batch->count * batch->world->registry->entries[component.index].cell_size);
}
