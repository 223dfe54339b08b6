// Finds the entities that are in no whole group, by archetype (tidy.h).
#include "containers/sort.h"
#include "world/tidy.h"

#define FK_NAME archetype_map
#define FK_KEY uint64_t
#define FK_VALUE size_t
#include <firkin/map.h>

// Entities of one tile that are known to lie alike: a run, or all that is left of a group.
typedef struct find {
    fk_tile_mask rows;
    uint32_t first_row, count;
    const fk_archetype *archetype;
} find;

typedef struct survey {
    fk_tidy_plan *plan;
    archetype_map places; // In the plan's list, by the hash of a signature.
    size_t archetype_room;
    uint64_t *signature; // Of one entity.
    size_t signature_words;
    fk_run_bitmap in_runs;
    // Of the tile at hand.
    uint32_t place, first_row, find_count;
    const fk_archetype *majority;
    find finds[FK_GROUP_ROWS];
} survey;

fk_range fk_untaken_rows(const fk_tidied_storage *s, uint32_t row) {
    const uint32_t end = (s->end + FK_GROUP_ROWS - 1) / FK_GROUP_ROWS;
    const uint32_t first = fk_find_bit(s->taken, false, row / FK_GROUP_ROWS, end);
    return (fk_range){
        fk_max_size(row, (size_t)first * FK_GROUP_ROWS),
        fk_min_size((size_t)fk_find_bit(s->taken, true, first, end) * FK_GROUP_ROWS, s->end)};
}

// Most entities are then found in the first storage, and the others need no search.
static int compare_storages(const void *context, const void *a, const void *b) {
    (void)context;
    const fk_tidied_storage *x = a, *y = b;
    if (x->end - x->start != y->end - y->start)
        return x->end - x->start > y->end - y->start ? -1 : 1;
    return (x->name_hash > y->name_hash) - (x->name_hash < y->name_hash);
}

static bool list_storage(fk_tidy_plan *plan, uint32_t index, uint32_t start, uint32_t end) {
    const fk_world *world = plan->world;
    const fk_run_bitmap groups = fk_run_bits(world, fk_groups_place(index));
    fk_tidied_storage *s = &plan->storages[plan->storage_count++];
    *s = (fk_tidied_storage){index,
                             start,
                             end,
                             world->registry->entries[index].name_hash,
                             fk_storage_slots(world, index),
                             fk_storage_pages(world, index),
                             fk_run_bits(world, fk_joins_place(index)),
                             groups,
                             fk_run_bits(world, fk_remnants_place(index)),
                             {fk_plan_take(plan, groups.word_count, 8), groups.word_count},
                             end - start,
                             0};
    if (!s->taken.words) return false;
    memcpy(s->taken.words, groups.words, groups.word_count * 8);
    const uint32_t first = (start + FK_GROUP_ROWS - 1) / FK_GROUP_ROWS, last = end / FK_GROUP_ROWS;
    for (uint32_t at = first; at < last; at = (at | 63) + 1)
        s->unfound -=
            FK_GROUP_ROWS * fk_count_bits(fk_low_bits(groups.words[at / 64] >> at % 64,
                                                      (unsigned)fk_min_size(last - at, 64)));
    return true;
}

static bool list_storages(fk_tidy_plan *plan, bool is_local) {
    const fk_world *world = plan->world;
    size_t count = 0;
    for (uint32_t index = 1; index < world->registry->count; index++)
        count += fk_storage_count(world, index) != 0;
    plan->storages = fk_plan_take(plan, count, sizeof *plan->storages);
    for (uint32_t index = 1; plan->storages && index < world->registry->count; index++) {
        if (!fk_is_users_storage(world, index)) continue;
        const uint32_t shared = fk_storage_shared_count(world, index);
        const uint32_t start = is_local ? shared : 0,
                       end = is_local ? fk_storage_count(world, index) : shared;
        if (start < end && !list_storage(plan, index, start, end)) return false;
    }
    if (!plan->storages) return false;
    fk_sort(plan->storages, plan->storage_count, sizeof *plan->storages, compare_storages, NULL);
    return true;
}

static fk_archetype *add_archetype(survey *s, uint64_t key) {
    fk_tidy_plan *plan = s->plan;
    if (plan->archetype_count == s->archetype_room) {
        s->archetype_room = 2 * s->archetype_room + 16;
        fk_archetype **more = fk_plan_take(plan, s->archetype_room, sizeof(void *));
        if (!more) return NULL;
        for (size_t i = 0; i < plan->archetype_count; i++) more[i] = plan->archetypes[i];
        plan->archetypes = more;
    }
    size_t count = 0;
    for (size_t i = 0; i < s->signature_words; i++) count += fk_count_bits(s->signature[i]);
    fk_archetype *a = fk_plan_take(plan, 1, sizeof *a + (count + 1) * sizeof(uint32_t));
    uint64_t *signature = fk_plan_take(plan, s->signature_words, sizeof *signature);
    if (!a || !signature || archetype_map_put(&s->places, key, plan->archetype_count) != FK_OK)
        return NULL;
    for (size_t i = 0; i < s->signature_words; i++) signature[i] = s->signature[i];
    *a = (fk_archetype){.signature = signature};
    for (uint32_t place = s->place; place < plan->storage_count; place++) {
        const uint32_t has = s->signature[place / 64] >> place % 64 & 1;
        a->storages[a->storage_count] = place;
        a->storage_count += has;
        a->name_hash += plan->storages[place].name_hash * has;
    }
    return plan->archetypes[plan->archetype_count++] = a;
}

static fk_archetype *archetype_of(survey *s, uint32_t slot) {
    const fk_tidy_plan *plan = s->plan;
    const uint32_t number = fk_page_number(slot);
    uint64_t key = 0;
    for (size_t i = 0; i < s->signature_words; i++) {
        uint64_t bits = 0;
        for (size_t place = fk_min_size(64 * i + 64, plan->storage_count); place-- > 64 * i;)
            bits = 2 * bits +
                   fk_page_bit(fk_page_or_empty(plan->world, plan->storages[place].pages, number),
                               slot);
        key = key * FK_ROOT_59 + (s->signature[i] = bits);
    }
    for (const size_t *place; (place = archetype_map_find(&s->places, key)) != NULL; key++) {
        fk_archetype *a = s->plan->archetypes[*place];
        if (s->signature_words == 1 ||
            memcmp(a->signature, s->signature, s->signature_words * sizeof key) == 0)
            return a;
    }
    return add_archetype(s, key);
}

static bool was_found_earlier(const survey *s, uint32_t slot) {
    for (uint32_t place = 0; place < s->place; place++)
        if (fk_page_has(
                fk_page_in(s->plan->world, s->plan->storages[place].pages, fk_page_number(slot)),
                slot))
            return true;
    return false;
}

static uint32_t count_of(fk_tile_mask mask) {
    return fk_count_bits(mask.low) + fk_count_bits(mask.high);
}

static void add_to(fk_tile_mask *mask, fk_tile_mask more) {
    *mask = (fk_tile_mask){mask->low | more.low, mask->high | more.high};
}

static bool add_find(survey *s, fk_tile_mask rows, uint32_t first, uint32_t count) {
    fk_tidied_storage *storage = &s->plan->storages[s->place];
    const uint32_t slot = storage->slots[s->first_row + first];
    if (was_found_earlier(s, slot)) return true;
    fk_archetype *a = archetype_of(s, slot);
    if (!a) return false;
    // It will be in a run, as those of a longer find are already. If the plan is not carried out,
    // the bit only costs a needless cut.
    if (count == 1) fk_set_run_bit(s->plan->world, s->in_runs, fk_rank_of_slot(slot), true);
    fk_tile_share *share = a->last_share;
    if (!share || share->first_row != s->first_row) {
        share = fk_plan_take(s->plan, 1, sizeof *share);
        if (!share) return false;
        *share = (fk_tile_share){.first_row = s->first_row};
        *(a->last_share ? &a->last_share->next : &a->first_share) = share;
        a->last_share = share;
    }
    add_to(&share->all, rows);
    a->count += count;
    storage->unfound -= count;
    s->finds[s->find_count++] = (find){rows, s->first_row + first, count, a};
    share->member_count += count;
    s->majority = share->member_count > FK_GROUP_ROWS / 2 ? a : s->majority;
    return true;
}

static bool lie_alike(const survey *s, const find *x, const find *y) {
    if (x == y) return true;
    const uint32_t *slots = s->plan->storages[s->place].slots;
    for (uint32_t column = 1; column < s->majority->storage_count; column++) {
        const fk_tidied_storage *other = fk_column_of(s->plan, s->majority, column);
        if (fk_row_of_slot(s->plan, other, slots[x->first_row]) - x->first_row !=
            fk_row_of_slot(s->plan, other, slots[y->first_row]) - y->first_row)
            return false;
    }
    return true;
}

// By Boyer and Moore's vote for a majority.
static void find_members(const survey *s) {
    const find *model = NULL, *end = s->finds + s->find_count;
    int32_t lead = 0;
    for (const find *own = s->finds; own < end; own++) {
        if (own->archetype != s->majority) continue;
        lead += model && lie_alike(s, model, own) ? (int32_t)own->count : -(int32_t)own->count;
        if (lead < 0) model = own, lead = -lead;
    }
    fk_tile_share *share = s->majority->last_share;
    share->member_count = 0;
    for (const find *own = s->finds; model && own < end; own++) {
        if (own->archetype != s->majority || !lie_alike(s, model, own)) continue;
        add_to(&share->members, own->rows);
        share->member_count += own->count;
    }
}

// The rows from `start` on, which may be past the tile.
static fk_tile_mask mask_from(uint32_t start) {
    const uint64_t part = UINT64_MAX << start % 64;
    return (fk_tile_mask){start < 64 ? part : 0,
                          start < 64 ? UINT64_MAX : (start < FK_GROUP_ROWS ? part : 0)};
}

static bool survey_tile(survey *s, uint32_t tile) {
    const fk_tidied_storage *storage = &s->plan->storages[s->place];
    s->first_row = tile * FK_GROUP_ROWS;
    s->find_count = 0;
    s->majority = NULL;
    const uint32_t end = (uint32_t)fk_min_size(storage->end - s->first_row, FK_GROUP_ROWS);
    const fk_tile_mask all = fk_mask_without(
        mask_from((uint32_t)fk_max_size(storage->start, s->first_row) - s->first_row),
        mask_from(end));
    const fk_tile_mask joins = {storage->joins.words[(size_t)2 * tile] & all.low & ~(uint64_t)1,
                                fk_word_at(storage->joins, (size_t)2 * tile + 1) & all.high};
    fk_tile_mask starts = fk_mask_without(all, joins);
    if (fk_bit_at(storage->remnants, tile)) {
        const fk_tile_mask left = {joins.low | joins.low >> 1 | joins.high << 63,
                                   joins.high | joins.high >> 1};
        if (!fk_mask_is_empty(left) && !add_find(s, left, fk_first_in_mask(left), count_of(left)))
            return false;
        for (starts = fk_mask_without(all, left); !fk_mask_is_empty(starts);) {
            const fk_tile_mask others = fk_mask_but_first(starts);
            if (!add_find(s, fk_mask_without(starts, others), fk_first_in_mask(starts), 1))
                return false;
            starts = others;
        }
    }
    while (!fk_mask_is_empty(starts)) {
        const uint32_t first = fk_first_in_mask(starts);
        starts = fk_mask_but_first(starts);
        const uint32_t next = fk_mask_is_empty(starts) ? end : fk_first_in_mask(starts);
        if (!add_find(s, fk_mask_without(mask_from(first), mask_from(next)), first, next - first))
            return false;
    }
    if (s->majority) find_members(s);
    return true;
}

static bool survey_storage(survey *s) {
    const fk_tidy_plan *plan = s->plan;
    const fk_tidied_storage *storage = &plan->storages[s->place];
    const uint32_t end = (storage->end + FK_GROUP_ROWS - 1) / FK_GROUP_ROWS;
    const size_t known = plan->archetype_count;
    for (uint32_t tile = storage->start / FK_GROUP_ROWS; storage->unfound > 0; tile++) {
        tile = fk_find_bit(storage->taken, false, tile, end);
        FK_ASSERT(tile < end, "each row is in a group or is found");
        if (!survey_tile(s, tile)) return false;
    }
    for (size_t i = known; i < plan->archetype_count; i++)
        for (uint32_t column = 1; column < plan->archetypes[i]->storage_count; column++)
            fk_column_of(plan, plan->archetypes[i], column)->unfound -= plan->archetypes[i]->count;
    return true;
}

bool fk_survey_rows(fk_tidy_plan *plan, bool is_local) {
    survey s;
    s.plan = plan;
    s.archetype_room = 0;
    s.in_runs = fk_run_bits(plan->world, FK_IN_RUNS);
    if (!list_storages(plan, is_local)) return false;
    s.signature_words = (plan->storage_count + 63) / 64;
    s.signature = fk_plan_take(plan, s.signature_words, sizeof *s.signature);
    if (!s.signature ||
        archetype_map_init(&s.places, fk_workspace_allocator(plan->memory), 16) != FK_OK)
        return false;
    for (s.place = 0; s.place < plan->storage_count; s.place++)
        if (!survey_storage(&s)) return false;
    return true;
}
