// Chooses the groups that stay, and the rows to which the other entities go (tidy.h).
#include "containers/sort.h"
#include "world/tidy.h"

// The caller writes its rows.
static fk_row_span *new_span(const fk_tidy_plan *plan, const fk_archetype *a, uint32_t length) {
    fk_row_span *span = fk_plan_take(plan, 1, sizeof *span + a->storage_count * sizeof(uint32_t));
    if (span) *span = (fk_row_span){.length = length};
    return span;
}

static void append(fk_span_list *list, fk_row_span *span) {
    *(list->last ? &list->last->next : &list->first) = span;
    list->last = span;
    list->count++;
    list->length += span->length;
}

static bool add_gap(const fk_tidy_plan *plan, fk_archetype *a, const fk_row_span *group,
                    uint32_t start, uint32_t length) {
    fk_row_span *gap = new_span(plan, a, length);
    if (!gap) return false;
    for (uint32_t i = 0; i < a->storage_count; i++) gap->rows[i] = group->rows[i] + start;
    append(&a->gaps, gap);
    return true;
}

static void add_group(const fk_tidy_plan *plan, fk_archetype *a, fk_row_span *group) {
    for (uint32_t i = 0; i < a->storage_count; i++) {
        const uint32_t tile = group->rows[i] / FK_GROUP_ROWS;
        fk_column_of(plan, a, i)->taken.words[tile / 64] |= (uint64_t)1 << tile % 64;
    }
    append(&a->groups, group);
}

// Gives the share a group, if its members lie within one whole tile of each storage.
static bool find_group(const fk_tidy_plan *plan, const fk_archetype *a, fk_tile_share *share) {
    fk_row_span *group = new_span(plan, a, FK_GROUP_ROWS);
    if (!group) return false;
    const fk_tidied_storage *first = fk_column_of(plan, a, 0);
    const uint32_t place = fk_first_in_mask(share->members),
                   slot = first->slots[share->first_row + place];
    uint32_t misfits = 0;
    for (uint32_t i = 0; i < a->storage_count; i++) {
        const fk_tidied_storage *s = fk_column_of(plan, a, i);
        const uint32_t row = group->rows[i] =
            i ? fk_row_of_slot(plan, s, slot) - place : share->first_row;
        misfits |= row % FK_GROUP_ROWS | (row < s->start) | (row + FK_GROUP_ROWS > s->end);
    }
    const bool was_group = fk_bit_at(first->remnants, share->first_row / FK_GROUP_ROWS);
    group->knows_start = was_group && share->members.low & 1 &&
                         fk_bit_at(first->joins, (size_t)share->first_row + 1);
    group->knows_end = was_group && share->members.high >> 63 &&
                       fk_bit_at(first->joins, (size_t)share->first_row + FK_GROUP_ROWS - 1);
    share->group = misfits ? NULL : group;
    return true;
}

// The fullest stay, as many as the archetype can fill.
static bool choose_groups(const fk_tidy_plan *plan, fk_archetype *a) {
    uint32_t by_count[FK_GROUP_ROWS + 1] = {0}, left = a->count / FK_GROUP_ROWS;
    for (fk_tile_share *share = a->first_share; share; share = share->next) {
        if (share->member_count <= FK_GROUP_ROWS / 2) continue;
        if (!find_group(plan, a, share)) return false;
        by_count[share->member_count] += share->group != NULL;
    }
    uint32_t least = FK_GROUP_ROWS;
    for (; least > FK_GROUP_ROWS / 2 + 1 && by_count[least] <= left; least--)
        left -= by_count[least];
    for (fk_tile_share *share = a->first_share; share; share = share->next) {
        const bool is_last_place = share->group && share->member_count == least && left > 0;
        left -= is_last_place;
        if (share->member_count <= least && !is_last_place) share->group = NULL;
        if (share->group) a->mover_count -= share->member_count;
    }
    return true;
}

static uint32_t *list_slots(uint32_t *list, const uint32_t *slots, uint64_t rows) {
    for (; rows; rows &= rows - 1) *list++ = slots[fk_lowest_bit(rows)];
    return list;
}

static bool list_movers(const fk_tidy_plan *plan, fk_archetype *a) {
    a->mover_count = a->count;
    if (a->count >= FK_GROUP_ROWS && !choose_groups(plan, a)) return false;
    uint32_t *next = a->movers = fk_plan_take(plan, a->mover_count, sizeof *a->movers);
    if (!next) return false;
    for (const fk_tile_share *share = a->first_share; share; share = share->next) {
        const uint32_t *slots = fk_column_of(plan, a, 0)->slots + share->first_row;
        const fk_tile_mask movers =
            share->group ? fk_mask_without(share->all, share->members) : share->all;
        next = list_slots(next, slots, movers.low);
        if (movers.high) next = list_slots(next, slots + 64, movers.high);
        if (!share->group) continue;
        add_group(plan, a, share->group);
        for (fk_tile_mask gaps = {~share->members.low, ~share->members.high};
             !fk_mask_is_empty(gaps); gaps = fk_mask_but_first(gaps))
            if (!add_gap(plan, a, share->group, fk_first_in_mask(gaps), 1)) return false;
    }
    return true;
}

// Local rows can start and end anywhere, so they may have no place for their last group.
static bool find_free_tiles(const fk_tidy_plan *plan, const fk_archetype *a) {
    for (uint32_t i = 0; i < a->storage_count; i++) {
        fk_tidied_storage *s = fk_column_of(plan, a, i);
        const uint32_t first = (s->start + FK_GROUP_ROWS - 1) / FK_GROUP_ROWS,
                       end = s->end / FK_GROUP_ROWS;
        s->next_free =
            fk_find_bit(s->taken, false, (uint32_t)fk_max_size(s->next_free, first), end);
        if (s->next_free >= end) return false;
    }
    return true;
}

static bool add_new_groups(const fk_tidy_plan *plan, fk_archetype *a) {
    while (a->mover_count - a->gaps.length >= FK_GROUP_ROWS && find_free_tiles(plan, a)) {
        fk_row_span *group = new_span(plan, a, FK_GROUP_ROWS);
        if (!group) return false;
        for (uint32_t i = 0; i < a->storage_count; i++)
            group->rows[i] = fk_column_of(plan, a, i)->next_free * FK_GROUP_ROWS;
        add_group(plan, a, group);
        if (!add_gap(plan, a, group, 0, FK_GROUP_ROWS)) return false;
    }
    return true;
}

static bool place_the_rest(const fk_tidy_plan *plan, fk_archetype *a) {
    for (uint32_t left; (left = a->mover_count - a->gaps.length - a->rest.length) > 0;) {
        fk_row_span *span = new_span(plan, a, left);
        if (!span) return false;
        for (uint32_t i = 0; i < a->storage_count; i++) {
            const fk_tidied_storage *s = fk_column_of(plan, a, i);
            const fk_range free_rows = fk_untaken_rows(s, s->next_free);
            FK_ASSERT(free_rows.start < free_rows.end, "there is a row for each entity");
            span->rows[i] = (uint32_t)free_rows.start;
            span->length = (uint32_t)fk_min_size(span->length, free_rows.end - free_rows.start);
        }
        for (uint32_t i = 0; i < a->storage_count; i++)
            fk_column_of(plan, a, i)->next_free = span->rows[i] + span->length;
        append(&a->rest, span);
    }
    return true;
}

static int compare_names(const void *context, const void *a, const void *b) {
    (void)context;
    const uint64_t x = (*(fk_archetype *const *)a)->name_hash,
                   y = (*(fk_archetype *const *)b)->name_hash;
    return (x > y) - (x < y);
}

static bool for_each_archetype(const fk_tidy_plan *plan,
                               bool (*step)(const fk_tidy_plan *, fk_archetype *)) {
    for (size_t i = 0; i < plan->archetype_count; i++)
        if (!step(plan, plan->archetypes[i])) return false;
    return true;
}

bool fk_place_movers(const fk_tidy_plan *plan) {
    if (plan->archetype_count == 0) return true;
    fk_sort(plan->archetypes, plan->archetype_count, sizeof(void *), compare_names, NULL);
    if (!for_each_archetype(plan, list_movers) || !for_each_archetype(plan, add_new_groups))
        return false;
    for (uint32_t i = 0; i < plan->storage_count; i++)
        plan->storages[i].next_free = plan->storages[i].start;
    return for_each_archetype(plan, place_the_rest);
}
