#include "containers/sort.h"
#include "world/tidy.h"

#define FK_NAME archetype_map
#define FK_KEY uint64_t
#define FK_VALUE size_t
#include <firkin/map.h>

typedef fk_piece_of_rows piece;

typedef struct planner {
    fk_tidy_plan *plan;
    const fk_world *world;
    fk_workspace *memory;
    archetype_map places; // In the plan's list, by key.
    size_t archetype_room;
    uint64_t *seen;            // By rank: the first entities of the runs that are found.
    uint32_t *storages, *rows; // Of one entity.
} planner;

static void *take_zeroed(const planner *p, size_t count, size_t size) {
    void *bytes = fk_workspace_take(p->memory, (uint64_t)count * size, sizeof(uint64_t));
    return bytes ? memset(bytes, 0, count * size) : NULL;
}

static void append(fk_row_list *list, piece *own) {
    own->next = NULL;
    *(list->last ? &list->last->next : &list->first) = own;
    list->last = own;
    list->length += own->length;
}

// Adds a piece that starts `shift` after those rows.
static bool add_piece(const planner *p, const fk_archetype *a, fk_row_list *list,
                      const uint32_t *rows, uint32_t shift, uint32_t length) {
    piece *made = fk_workspace_take(p->memory, sizeof *made + a->storage_count * sizeof *rows,
                                    FK_ALIGNOF(piece));
    if (!made) return false;
    made->length = length;
    made->has_newcomers = false;
    for (uint32_t i = 0; i < a->storage_count; i++) made->rows[i] = rows[i] + shift;
    append(list, made);
    return true;
}

// The first rows from `row` on that no group has taken, up to the next that one has.
static fk_range untaken_rows(const fk_tidied_storage *s, uint32_t row) {
    const uint32_t end = (s->end + FK_GROUP_ROWS - 1) / FK_GROUP_ROWS;
    const uint32_t first = fk_find_bit(s->taken, false, row / FK_GROUP_ROWS, end);
    return (fk_range){
        fk_max_size(row, (size_t)first * FK_GROUP_ROWS),
        fk_min_size((size_t)fk_find_bit(s->taken, true, first, end) * FK_GROUP_ROWS, s->end)};
}

// Finding the runs

static int compare_names(const void *registry, const void *a, const void *b) {
    const fk_registration *known = ((const fk_registry *)registry)->entries;
    const uint64_t x = known[*(const uint32_t *)a].name_hash,
                   y = known[*(const uint32_t *)b].name_hash;
    return (x > y) - (x < y);
}

static bool list_storages(const planner *p, bool is_local) {
    const fk_world *world = p->world;
    fk_tidy_plan *plan = p->plan;
    uint32_t count = 0;
    for (uint32_t index = 1; index < world->registry->count; index++)
        if (fk_is_users_storage(world, index) && fk_storage_count(world, index))
            p->storages[count++] = index;
    fk_sort(p->storages, count, sizeof *p->storages, compare_names, world->registry);
    plan->storages = take_zeroed(p, count, sizeof *plan->storages);
    for (uint32_t i = 0; plan->storages && i < count; i++) {
        const uint32_t index = p->storages[i], shared = fk_storage_shared_count(world, index);
        const fk_run_bitmap whole = fk_run_bits(world, fk_groups_place(index));
        fk_tidied_storage s = {index,
                               is_local ? shared : 0,
                               is_local ? fk_storage_count(world, index) : shared,
                               world->registry->entries[index].name_hash,
                               fk_storage_pages(world, index),
                               {take_zeroed(p, whole.word_count, 8), whole.word_count},
                               0,
                               0};
        if (!s.taken.words) return false;
        memcpy(s.taken.words, whole.words, whole.word_count * 8);
        for (fk_range r = untaken_rows(&s, s.start); r.start < r.end;
             r = untaken_rows(&s, (uint32_t)r.end))
            s.unfound += (uint32_t)(r.end - r.start);
        if (s.start < s.end) plan->storages[plan->storage_count++] = s;
    }
    return plan->storages != NULL;
}

static fk_archetype *add_archetype(planner *p, uint64_t key, uint32_t storage_count) {
    fk_tidy_plan *plan = p->plan;
    if (plan->archetype_count == p->archetype_room) {
        fk_archetype **more = take_zeroed(p, 2 * p->archetype_room + 16, sizeof(void *));
        if (!more) return NULL;
        for (size_t i = 0; i < plan->archetype_count; i++) more[i] = plan->archetypes[i];
        plan->archetypes = more;
        p->archetype_room = 2 * p->archetype_room + 16;
    }
    fk_archetype *made = take_zeroed(p, 1, sizeof *made + storage_count * sizeof(uint32_t));
    if (!made || archetype_map_put(&p->places, key, plan->archetype_count) != FK_OK) return NULL;
    made->key = key;
    made->storage_count = storage_count;
    memcpy(made->storages, p->storages, storage_count * sizeof(uint32_t));
    return plan->archetypes[plan->archetype_count++] = made;
}

static fk_archetype *archetype_of(planner *p, uint64_t key, uint32_t storage_count) {
    for (const size_t *place; (place = archetype_map_find(&p->places, key)) != NULL; key++) {
        fk_archetype *a = p->plan->archetypes[*place];
        if (a->storage_count == storage_count &&
            memcmp(a->storages, p->storages, storage_count * sizeof(uint32_t)) == 0)
            return a;
    }
    return add_archetype(p, key, storage_count);
}

// The entity has none of the storages before `first`.
static bool add_run(planner *p, uint32_t first, uint32_t slot, uint32_t length) {
    fk_tidied_storage *all = p->plan->storages;
    const uint32_t number = fk_page_number(slot), end = p->plan->storage_count;
    uint32_t *storages = p->storages, count = 0;
    uint64_t key = 0;
    for (uint32_t i = first; i < end; i++) {
        storages[count] = i;
        count += fk_page_bit(fk_page_or_empty(p->world, all[i].pages, number), slot);
    }
    for (uint32_t i = 0; i < count; i++) {
        fk_tidied_storage *s = &all[storages[i]];
        const fk_page *page = (void *)fk_world_block(p->world, s->pages.offsets[number]);
        p->rows[i] = page->rows[slot % FK_PAGE_SLOTS];
        key += s->name_hash;
        s->unfound -= length;
    }
    fk_archetype *a = archetype_of(p, key, count);
    if (!a) return false;
    // A world that was loaded knows no runs, but then needs no more memory than one that does.
    piece *last = a->found.last;
    const bool continues =
        last && p->rows[0] % FK_GROUP_ROWS != 0 && fk_rows_follow(a, last, p->rows);
    if (!continues && !add_piece(p, a, &a->found, p->rows, 0, 0)) return false;
    a->found.last->has_newcomers |= length == 1;
    a->found.last->length += length;
    a->found.length += length;
    return true;
}

// Adds the runs that start in one group's rows, and that no earlier storage has.
static bool find_runs_in(planner *p, uint32_t place, fk_run_bitmap joins, uint32_t start,
                         uint32_t end) {
    const fk_tidied_storage *s = &p->plan->storages[place];
    const uint32_t *slots = fk_storage_slots(p->world, s->index);
    uint32_t firsts[FK_GROUP_ROWS], count = 0;
    for (uint32_t at = start; at < end; at = (at | 63) + 1) {
        const uint32_t width = (uint32_t)fk_min_size(end - at, 64 - at % 64);
        uint64_t starts = ~fk_word_at(joins, at / 64) >> at % 64 & UINT64_MAX >> (64 - width);
        for (; starts; starts &= starts - 1) {
            const uint32_t rank =
                fk_rank_of_slot(slots[firsts[count] = at + fk_lowest_bit(starts)]);
            count += !(p->seen[rank / 64] >> rank % 64 & 1);
            p->seen[rank / 64] |= (uint64_t)1 << rank % 64;
        }
    }
    for (const uint32_t *row = firsts; row < firsts + count; row++)
        if (!add_run(p, place, slots[*row], fk_find_bit(joins, false, *row + 1, end) - *row))
            return false;
    return true;
}

static bool find_runs(planner *p, uint32_t place) {
    const fk_tidied_storage *s = &p->plan->storages[place];
    const fk_run_bitmap joins = fk_run_bits(p->world, fk_joins_place(s->index));
    for (uint32_t row = s->start, end; s->unfound > 0; row = end) {
        row = fk_bit_at(s->taken, row / FK_GROUP_ROWS) ? (uint32_t)untaken_rows(s, row).start : row;
        FK_ASSERT(row < s->end, "each row is in a group or in a run");
        end = (uint32_t)fk_min_size((row | (FK_GROUP_ROWS - 1)) + 1, s->end);
        if (!find_runs_in(p, place, joins, row, end)) return false;
    }
    return true;
}

static int compare_keys(const void *context, const void *a, const void *b) {
    (void)context;
    const uint64_t x = (*(fk_archetype *const *)a)->key, y = (*(fk_archetype *const *)b)->key;
    return (x > y) - (x < y);
}

// Choosing the groups that stay

static bool lie_alike(const fk_archetype *a, const piece *x, const piece *y) {
    uint32_t differs = 0;
    for (uint32_t i = 1; i < a->storage_count; i++)
        differs |= (x->rows[i] - x->rows[0]) ^ (y->rows[i] - y->rows[0]);
    return !differs;
}

static bool may_be_in_a_group(const planner *p, const fk_archetype *a, const piece *own) {
    const uint32_t place = own->rows[0] % FK_GROUP_ROWS;
    for (uint32_t i = 0; i < a->storage_count; i++) {
        const fk_tidied_storage *s = &p->plan->storages[a->storages[i]];
        if (own->rows[i] % FK_GROUP_ROWS != place || own->rows[i] - place < s->start ||
            own->rows[i] - place + FK_GROUP_ROWS > s->end)
            return false;
    }
    return true;
}

// The runs that lie within the rows of one group in the archetype's first storage. No run goes past
// such rows.
typedef struct remnant {
    struct remnant *next;
    piece *first, *end;
    const piece *model; // One of those that lie as most of the group does.
    uint32_t length;    // Of all those, if that is more than half a group. Otherwise 0.
} remnant;

// Returns the length of those that lie as the model does.
static uint32_t mark_alike(const fk_archetype *a, const remnant *r) {
    uint32_t length = 0;
    for (piece *own = r->first; own != r->end; own = own->next) {
        own->is_in_group = lie_alike(a, r->model, own);
        length += own->length * own->is_in_group;
    }
    return length;
}

// Boyer and Moore's vote for a majority.
static const piece *vote(const fk_archetype *a, const remnant *r) {
    const piece *model = r->first;
    int32_t lead = 0;
    for (const piece *own = r->first; own != r->end; own = own->next) {
        lead += lie_alike(a, model, own) ? (int32_t)own->length : -(int32_t)own->length;
        if (lead < 0) model = own, lead = -lead;
    }
    return model;
}

static remnant remnant_from(const planner *p, const fk_archetype *a, piece *first) {
    remnant r = {NULL, first, first, first, 0};
    uint32_t total = 0;
    for (; r.end && r.end->rows[0] / FK_GROUP_ROWS == first->rows[0] / FK_GROUP_ROWS;
         r.end = r.end->next) {
        total += r.end->length;
        if (r.end->length > r.model->length) r.model = r.end;
    }
    if (total <= FK_GROUP_ROWS / 2) return r;
    r.length = mark_alike(a, &r); // The longest is nearly always with the majority.
    if (r.length <= FK_GROUP_ROWS / 2) {
        r.model = vote(a, &r);
        r.length = mark_alike(a, &r);
    }
    if (r.length <= FK_GROUP_ROWS / 2 || !may_be_in_a_group(p, a, r.model)) r.length = 0;
    return r;
}

static bool add_group(const planner *p, fk_archetype *a, const uint32_t *rows, uint32_t shift) {
    for (uint32_t i = 0; i < a->storage_count; i++) {
        const uint32_t group = (rows[i] + shift) / FK_GROUP_ROWS;
        p->plan->storages[a->storages[i]].taken.words[group / 64] |= (uint64_t)1 << group % 64;
    }
    return add_piece(p, a, &a->groups, rows, shift, FK_GROUP_ROWS);
}

// Sorts its runs into those that stay and those that go, and makes targets of the gaps.
static bool take_remnant(const planner *p, fk_archetype *a, remnant r, bool stays) {
    if (stays && !add_group(p, a, r.model->rows, 0 - r.model->rows[0] % FK_GROUP_ROWS))
        return false;
    uint32_t done = 0;
    for (piece *own = r.first, *next; own != r.end; own = next) {
        const uint32_t place = own->rows[0] % FK_GROUP_ROWS;
        const bool is_in_place = stays && own->is_in_group;
        next = own->next;
        append(is_in_place ? &a->staying : &a->sources, own);
        if (!is_in_place) continue;
        if (done < place && !add_piece(p, a, &a->targets, a->groups.last->rows, done, place - done))
            return false;
        done = place + own->length;
    }
    return !stays || done == FK_GROUP_ROWS ||
           add_piece(p, a, &a->targets, a->groups.last->rows, done, FK_GROUP_ROWS - done);
}

// The fullest stay, as many as the archetype can fill.
static bool keep_groups(const planner *p, fk_archetype *a) {
    uint32_t by_length[FK_GROUP_ROWS + 1], left = a->found.length / FK_GROUP_ROWS;
    if (left == 0) {
        a->sources = a->found;
        return true;
    }
    memset(by_length, 0, sizeof by_length);
    remnant *remnants = NULL, **link = &remnants;
    for (piece *rest = a->found.first; rest; link = &(*link)->next) {
        *link = fk_workspace_take(p->memory, sizeof **link, FK_ALIGNOF(remnant));
        if (!*link) return false;
        **link = remnant_from(p, a, rest);
        by_length[(*link)->length]++;
        rest = (*link)->end;
    }
    uint32_t least = FK_GROUP_ROWS;
    for (; least > FK_GROUP_ROWS / 2 + 1 && by_length[least] <= left; least--)
        left -= by_length[least];
    for (const remnant *r = remnants; r; r = r->next) {
        const bool is_last_place = r->length == least && left > 0;
        left -= is_last_place;
        if (!take_remnant(p, a, *r, r->length > least || is_last_place)) return false;
    }
    return true;
}

// Placing the other entities

// Local rows can start and end anywhere, so they may have no place for their last group.
static bool find_free_groups(const planner *p, const fk_archetype *a) {
    for (uint32_t i = 0; i < a->storage_count; i++) {
        fk_tidied_storage *s = &p->plan->storages[a->storages[i]];
        const uint32_t first = (s->start + FK_GROUP_ROWS - 1) / FK_GROUP_ROWS,
                       end = s->end / FK_GROUP_ROWS;
        s->next_free =
            fk_find_bit(s->taken, false, (uint32_t)fk_max_size(s->next_free, first), end);
        if (s->next_free >= end) return false;
        p->rows[i] = s->next_free * FK_GROUP_ROWS;
    }
    return true;
}

static bool add_new_groups(const planner *p, fk_archetype *a) {
    while (a->sources.length - a->targets.length >= FK_GROUP_ROWS && find_free_groups(p, a))
        if (!add_group(p, a, p->rows, 0) ||
            !add_piece(p, a, &a->targets, p->rows, 0, FK_GROUP_ROWS))
            return false;
    return true;
}

static bool place_the_rest(const planner *p, fk_archetype *a) {
    while (a->targets.length < a->sources.length) {
        size_t length = a->sources.length - a->targets.length;
        for (uint32_t i = 0; i < a->storage_count; i++) {
            const fk_tidied_storage *s = &p->plan->storages[a->storages[i]];
            const fk_range free_rows = untaken_rows(s, s->next_free);
            FK_ASSERT(free_rows.start < free_rows.end, "there is a row for each entity");
            p->rows[i] = (uint32_t)free_rows.start;
            length = fk_min_size(length, free_rows.end - free_rows.start);
        }
        length = fk_min_size(length, FK_GROUP_ROWS - p->rows[0] % FK_GROUP_ROWS);
        for (uint32_t i = 0; i < a->storage_count; i++)
            p->plan->storages[a->storages[i]].next_free = p->rows[i] + (uint32_t)length;
        if (!add_piece(p, a, &a->targets, p->rows, 0, (uint32_t)length)) return false;
    }
    return true;
}

static bool for_each_archetype(const planner *p, bool (*step)(const planner *, fk_archetype *)) {
    for (size_t i = 0; i < p->plan->archetype_count; i++)
        if (!step(p, p->plan->archetypes[i])) return false;
    return true;
}

bool fk_plan_tidying(fk_tidy_plan *plan, const fk_world *world, bool is_local,
                     fk_workspace *memory) {
    *plan = (fk_tidy_plan){0};
    planner p = {plan, world, .memory = memory};
    p.seen = take_zeroed(&p, (size_t)(fk_rank_end(world) / 64), sizeof *p.seen);
    p.storages = take_zeroed(&p, world->registry->count, sizeof *p.storages);
    p.rows = take_zeroed(&p, world->registry->count, sizeof *p.rows);
    if (!p.seen || !p.storages || !p.rows || !list_storages(&p, is_local) ||
        archetype_map_init(&p.places, fk_workspace_allocator(memory), 0) != FK_OK)
        return false;
    for (uint32_t i = 0; i < plan->storage_count; i++)
        if (!find_runs(&p, i)) return false;
    if (plan->archetype_count == 0) return true;
    fk_sort(plan->archetypes, plan->archetype_count, sizeof(void *), compare_keys, NULL);
    if (!for_each_archetype(&p, keep_groups) || !for_each_archetype(&p, add_new_groups))
        return false;
    for (uint32_t i = 0; i < plan->storage_count; i++)
        plan->storages[i].next_free = plan->storages[i].start;
    return for_each_archetype(&p, place_the_rest);
}
