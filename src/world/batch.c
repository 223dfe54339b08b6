// Finds batches. The entities of a run (runs.h) are alike, so only its first is looked up. A row
// that is in no run counts as a run of one.
#include "world/runs.h"

#ifdef __GNUC__
#define FK_UNROLL_SHORT _Pragma("GCC unroll 3")
#else
#define FK_UNROLL_SHORT
#endif

static const fk_batch_term *nth_term(const fk_batch_search *search, size_t n) {
    return &search->terms[search->order[n]];
}

// Only a new row leaves a storage's own revision as it is.
static uint64_t revision_of_storage(const fk_world *world, uint32_t index) {
    return ((uint64_t)world->registry->entries[index].revision << 32) +
           fk_storage_count(world, index);
}

static uint64_t revision_of(const fk_world *world, const fk_batch_search *search) {
    if (!world->is_writable) return 0;
    uint64_t sum = world->replacements << 48;
    for (size_t n = 0; n < search->term_count; n++)
        sum += revision_of_storage(world, nth_term(search, n)->component);
    for (size_t n = 0; n < search->excluded_count; n++)
        sum += revision_of_storage(world, search->excluded[n]);
    return sum;
}

bool fk_batch_search_holds(const fk_world *world, const fk_batch_search *search) {
    return !search->has_begun || search->revision == revision_of(world, search);
}

size_t fk_batch_find_term(const fk_batch_search *search, fk_component component) {
    for (size_t n = 0; n < search->term_count; n++)
        if (nth_term(search, n)->component == component.index) return search->order[n];
    return FK_BATCH_TERMS;
}

// Returns whether all are registered.
static bool add_terms(const fk_world *world, fk_batch_search *search, const fk_component *list) {
    bool are_known = true;
    for (const fk_component *own = list; own < list + FK_MAX_QUERY_TERMS && own->index; own++) {
        are_known &= fk_is_registered(world, *own);
        if (!fk_is_registered(world, *own)) continue;
        const uint64_t key = fk_key_of(world, *own);
        uint32_t place = own->index % FK_BATCH_TERMS;
        while (search->terms[place].component) place = (place + 1) % FK_BATCH_TERMS;
        search->terms[place] =
            (fk_batch_term){fk_batch_tag(*own, key), own->index,
                            key ? world->registry->entries[own->index].cell_size : 0};
        search->order[search->term_count++] = (uint8_t)place;
    }
    return are_known;
}

// Local entities do not count, so that they have no effect on the order of the shared ones.
static void lead_with_rarest(const fk_world *world, fk_batch_search *search) {
    size_t rarest = 0;
    uint32_t least = UINT32_MAX;
    for (size_t n = 0; n < search->required_count; n++) {
        const uint32_t count = fk_storage_shared_count(world, nth_term(search, n)->component);
        if (count < least) rarest = n, least = count;
    }
    const uint8_t first = search->order[0];
    search->order[0] = search->order[rarest];
    search->order[rarest] = first;
}

static void begin(const fk_world *world, fk_batch_search *search) {
    const fk_filter *filter = &search->filter;
    search->has_begun = true;
    memset(&search->revision, 0,
           offsetof(fk_batch_search, excluded) - offsetof(fk_batch_search, revision));
    const bool may_match = add_terms(world, search, filter->all) && search->term_count > 0;
    search->required_count = search->term_count;
    (void)add_terms(world, search, filter->maybe);
    for (size_t n = 0; n < FK_MAX_QUERY_TERMS && filter->none[n].index; n++)
        if (fk_is_registered(world, filter->none[n]))
            search->excluded[search->excluded_count++] = filter->none[n].index;
    search->revision = revision_of(world, search);
    if (!may_match || search->part >= search->parts) return;
    lead_with_rarest(world, search);
    const uint64_t count = fk_storage_count(world, nth_term(search, 0)->component);
    search->next_row = (uint32_t)(count * search->part / search->parts);
    search->end_row = (uint32_t)(count * (search->part + 1) / search->parts);
}

// The search begins at the first step, once the batch is in its place. Copying or zeroing its 5 KB
// here would take as long as a short loop.
fk_batch fk_world_batches_part(const fk_world *world, const fk_filter *filter, uint32_t part,
                               uint32_t parts) {
    fk_batch batch;
    batch.count = batch.place = batch.search.found_count = 0;
    batch.world = world;
    batch.search.changes_seen = 0;
    batch.search.filter = *filter;
    batch.search.part = part;
    batch.search.parts = parts;
    batch.search.has_begun = false;
    return batch;
}

fk_batch fk_world_batches(const fk_world *world, const fk_filter *filter) {
    return fk_world_batches_part(world, filter, 0, 1);
}

// A storage in which the entities are looked up, and where its arrays go.
typedef struct probe {
    fk_pages pages;
    uint32_t in_row_0; // Its slot, or none.
    unsigned char *cells;
    size_t size;
    void **arrays;
} probe;

typedef struct seeker {
    const fk_world *world;
    fk_batch_search *search;
    const uint32_t *slots; // Of the leading term.
    fk_run_bitmap joins;
    size_t required, optional, excluded; // How many probes of each kind follow the leading one.
    probe probes[FK_BATCH_TERMS + FK_MAX_QUERY_TERMS];
} seeker;

static probe probe_for(const fk_world *world, uint32_t index, size_t size, void **arrays) {
    return (probe){fk_storage_pages(world, index),
                   fk_storage_count(world, index) ? *fk_storage_slots(world, index) : UINT32_MAX,
                   fk_storage_cell(world, index, 0), size, arrays};
}

static void begin_seeker(seeker *s, const fk_world *world, fk_batch_search *search) {
    s->world = world;
    s->search = search;
    s->slots = fk_storage_slots(world, nth_term(search, 0)->component);
    s->joins = fk_run_bits(world, fk_joins_place(nth_term(search, 0)->component));
    s->required = search->required_count - 1U;
    s->optional = (size_t)search->term_count - search->required_count;
    s->excluded = search->excluded_count;
    for (size_t n = 0; n < search->term_count; n++) {
        const fk_batch_term *term = nth_term(search, n);
        s->probes[n] =
            probe_for(world, term->component, term->size, search->arrays[search->order[n]]);
    }
    for (size_t n = 0; n < s->excluded; n++)
        s->probes[search->term_count + n] = probe_for(world, search->excluded[n], 0, NULL);
}

// Writes the run as that batch, and returns 1 if it matches. It has no branch on what it finds.
FK_INLINE size_t try_run(const seeker *s, size_t batch, uint32_t row, size_t required,
                         size_t optional, size_t excluded) {
    const uint32_t slot = s->slots[row], number = fk_page_number(slot);
    const probe *p = s->probes;
    uint32_t matches = 1;
    s->search->rows[batch] = row;
    p->arrays[batch] = p->cells + row * p->size;
    FK_UNROLL_SHORT
    for (size_t n = 0; n < required + optional + excluded; n++) {
        const fk_page *page = fk_page_or_empty(s->world, (++p)->pages, number);
        // A page has 0 for an absent slot, so its bits need not be read.
        const uint32_t own_row = page->rows[slot % FK_PAGE_SLOTS];
        const uint32_t has = (own_row != 0) | (slot == p->in_row_0);
        if (n >= required + optional) {
            matches &= ~has;
            continue;
        }
        unsigned char *array = p->cells + own_row * p->size;
        FK_PREFETCH(array);
        p->arrays[batch] = n < required || has ? array : NULL;
        if (n < required) matches &= has;
    }
    return matches;
}

// In a large world, the first entity of each group is out of the cache, and so are its pages.
FK_INLINE void prefetch_later_group(const seeker *s, uint32_t row, size_t probe_count) {
    const uint32_t later = row + 8 * FK_GROUP_ROWS;
    if (later + 8 * FK_GROUP_ROWS >= s->search->end_row) return;
    FK_PREFETCH(&s->slots[later + 8 * FK_GROUP_ROWS]);
    const uint32_t slot = s->slots[later];
    for (size_t n = 1; n <= probe_count; n++) {
        const fk_page *page = fk_page_or_empty(s->world, s->probes[n].pages, fk_page_number(slot));
        FK_PREFETCH(&page->rows[slot % FK_PAGE_SLOTS]);
    }
}

// Returns whether any run is longer than one.
FK_INLINE bool find_runs(const seeker *s, size_t required, size_t optional, size_t excluded) {
    fk_batch_search *search = s->search;
    const uint32_t end = search->end_row;
    uint32_t row = search->next_row;
    size_t count = 0;
    bool has_runs = false;
    while (count < FK_MOST_FOUND && row < end) {
        const uint64_t joins = fk_word_at(s->joins, (row + 1) / 64) >> (row + 1) % 64;
        const uint32_t singles = joins ? fk_lowest_bit(joins) : 64 - (row + 1) % 64;
        if (singles == 0) {
            const uint32_t next = fk_find_bit(s->joins, false, row + 1, end);
            if (row % FK_GROUP_ROWS == 0)
                prefetch_later_group(s, row, required + optional + excluded);
            search->lengths[count] = next - row;
            count += try_run(s, count, row, required, optional, excluded);
            row = next;
            has_runs = true;
        }
        for (const size_t stop = fk_min_size(row + singles, end);
             row < stop && count < FK_MOST_FOUND; row++) {
            search->lengths[count] = 1;
            count += try_run(s, count, row, required, optional, excluded);
        }
    }
    search->next_row = row;
    search->found_count = count;
    return has_runs;
}

// The common shapes of filter have code of their own.
static bool find_runs_by_shape(const seeker *s) {
    if (s->optional == 0 && s->excluded == 0) {
        if (s->required == 1) return find_runs(s, 1, 0, 0);
        if (s->required == 2) return find_runs(s, 2, 0, 0);
        if (s->required == 3) return find_runs(s, 3, 0, 0);
    }
    if (s->optional == 0 && s->excluded == 1 && s->required == 1) return find_runs(s, 1, 0, 1);
    return find_runs(s, s->required, s->optional, s->excluded);
}

// Whether the arrays of batch `b` start `distance` rows after those of `a`.
static bool follows(const seeker *s, size_t a, size_t b, size_t distance) {
    uintptr_t differs = s->search->rows[a] + distance - s->search->rows[b];
    for (const probe *p = s->probes + 1; p <= s->probes + s->required + s->optional; p++)
        differs |= ((uintptr_t)p->arrays[a] + (p->arrays[a] ? distance * p->size : 0)) ^
                   (uintptr_t)p->arrays[b];
    return !differs;
}

static void join_neighbours(const seeker *s) {
    fk_batch_search *search = s->search;
    size_t last = 0;
    for (size_t batch = 1; batch < search->found_count; batch++) {
        if (follows(s, last, batch, search->lengths[last])) {
            search->lengths[last] += search->lengths[batch];
            continue;
        }
        search->rows[++last] = search->rows[batch];
        search->lengths[last] = search->lengths[batch];
        for (const probe *p = s->probes; p <= s->probes + s->required + s->optional; p++)
            p->arrays[last] = p->arrays[batch];
    }
    search->found_count = last + 1;
}

bool fk_batch_seek(const fk_world *world, fk_batch_search *search, size_t done) {
    if (!search->has_begun) begin(world, search);
    if (done < search->found_count) search->next_row = search->rows[done];
    search->found_count = 0;
    if (search->next_row >= search->end_row) return false;
    const uint32_t leader = nth_term(search, 0)->component;
    search->changes_seen = world->front.host.changes;
    search->end_row = (uint32_t)fk_min_size(search->end_row, fk_storage_count(world, leader));
    if (search->next_row >= search->end_row) return false;
    seeker s;
    begin_seeker(&s, world, search);
    if (search->term_count + search->excluded_count == 1) {
        search->lengths[0] = search->end_row - search->next_row;
        search->found_count = try_run(&s, 0, search->next_row, 0, 0, 0);
        search->next_row = search->end_row;
        return true;
    }
    const bool has_runs = find_runs_by_shape(&s);
    const size_t count = search->found_count;
    // Where single rows seldom follow each other, a loop of one is faster than one of random
    // length.
    if (count > 1 && (has_runs || follows(&s, 0, count - 1, count - 1))) join_neighbours(&s);
    return count > 0;
}

void *fk_batch_edit(const fk_batch *batch, fk_component component) {
    const void *structs = fk_batch_array(batch, component);
    if (!structs) return NULL;
    return fk_mark_edit(batch->world, structs,
                        batch->count * batch->world->registry->entries[component.index].cell_size);
}
