// Carries out the plans of tidy.h.
#include "world/tidy.h"

#include "containers/swap.h"
#include "world/room.h"

// A world with so few entities is not worth compacting.
#define LEAST_COMPACTED 1024

typedef fk_piece_of_rows piece;

// The rows of one storage on their way, by archetype.
typedef struct transit {
    uint32_t *slots;
    unsigned char *cells;
} transit;

static bool is_in_place(const fk_archetype *a) {
    const piece *from = a->sources.first, *to = a->targets.first;
    for (; from && to; from = from->next, to = to->next)
        if (from->length != to->length ||
            memcmp(from->rows, to->rows, a->storage_count * sizeof(uint32_t)) != 0)
            return false;
    return true;
}

// Drops the moves that change nothing, and gets the memory for the others.
static bool prepare_transit(transit *t, const fk_world *world, const fk_tidy_plan *plan,
                            fk_workspace *memory) {
    uint32_t *counts = fk_workspace_take(memory, plan->storage_count * sizeof *counts, 4);
    if (!counts) return false;
    memset(counts, 0, plan->storage_count * sizeof *counts);
    for (size_t i = 0; i < plan->archetype_count; i++) {
        fk_archetype *a = plan->archetypes[i];
        if (is_in_place(a)) a->sources.length = 0;
        for (uint32_t s = 0; s < a->storage_count; s++) counts[a->storages[s]] += a->sources.length;
    }
    size_t rows = 0, bytes = 0;
    for (uint32_t s = 0; s < plan->storage_count; s++) {
        const size_t size = world->registry->entries[plan->storages[s].index].cell_size;
        rows = fk_max_size(rows, counts[s]);
        bytes = fk_max_size(bytes, counts[s] * size);
    }
    t->slots = fk_workspace_take(memory, rows * sizeof *t->slots, sizeof *t->slots);
    t->cells = fk_workspace_take(memory, bytes, 1);
    return t->slots && t->cells;
}

// The archetype's number for the plan's storage at that place, or its count of them.
static uint32_t column_of(const fk_archetype *a, uint32_t place) {
    uint32_t column = 0;
    while (column < a->storage_count && a->storages[column] != place) column++;
    return column;
}

// Copies the sources of one storage to the transit, or the transit to its targets.
static void copy_rows(const fk_world *world, const fk_tidy_plan *plan, uint32_t place, transit t,
                      bool is_back) {
    const uint32_t index = plan->storages[place].index;
    const size_t size = world->registry->entries[index].cell_size;
    uint32_t *slots = fk_storage_slots(world, index);
    unsigned char *cells = fk_storage_cell(world, index, 0);
    for (size_t i = 0; i < plan->archetype_count; i++) {
        const fk_archetype *a = plan->archetypes[i];
        const uint32_t column = column_of(a, place);
        if (column == a->storage_count || a->sources.length == 0) continue;
        for (const piece *own = is_back ? a->targets.first : a->sources.first; own;
             own = own->next) {
            const uint32_t row = own->rows[column], length = own->length;
            if (is_back) {
                fk_copy_element(slots + row, t.slots, length * sizeof *slots);
                fk_copy_element(cells + row * size, t.cells, length * size);
                fk_storage_adopt_rows(world, index, row, length);
            } else {
                fk_copy_element(t.slots, slots + row, length * sizeof *slots);
                fk_copy_element(t.cells, cells + row * size, length * size);
            }
            t.slots += length;
            t.cells += length * size;
        }
    }
}

static void admit_to_runs(const fk_world *world, const uint32_t *slots, const fk_row_list *list) {
    const fk_run_bitmap members = fk_run_bits(world, FK_IN_RUNS);
    for (const piece *own = list->first; own; own = own->next)
        for (uint32_t i = 0; own->has_newcomers && i < own->length; i++)
            fk_set_run_bit(world, members, fk_rank_of_slot(slots[own->rows[0] + i]), true);
}

static void join_runs(const fk_world *world, const fk_tidy_plan *plan, const fk_archetype *a) {
    for (uint32_t column = 0; column < a->storage_count; column++) {
        const uint32_t index = plan->storages[a->storages[column]].index;
        const fk_run_bitmap whole = fk_run_bits(world, fk_groups_place(index));
        for (const piece *own = a->targets.first; own; own = own->next)
            fk_join_rows(world, index, own->rows[column], own->length);
        for (const piece *own = a->groups.first; own; own = own->next) {
            fk_join_rows(world, index, own->rows[column], own->length);
            fk_set_run_bit(world, whole, own->rows[column] / FK_GROUP_ROWS, true);
        }
    }
}

// Whether the entity `shift` rows from the start of the group is the archetype's, in a whole group.
static bool is_neighbour(const fk_world *world, const fk_tidy_plan *plan, const fk_archetype *a,
                         const piece *group, uint32_t shift) {
    uint32_t slot = 0, count = 0;
    for (uint32_t column = 0; column < a->storage_count; column++) {
        const uint32_t index = plan->storages[a->storages[column]].index,
                       row = group->rows[column] + shift;
        if (!fk_bit_at(fk_run_bits(world, fk_groups_place(index)), row / FK_GROUP_ROWS) ||
            (column > 0 && fk_storage_slots(world, index)[row] != slot))
            return false;
        slot = fk_storage_slots(world, index)[row];
    }
    FK_EACH_HOLDER (index, world, slot) count += fk_is_users_storage(world, index);
    return count == a->storage_count;
}

static void join_at(const fk_world *world, const fk_tidy_plan *plan, const fk_archetype *a,
                    const piece *group, uint32_t shift) {
    for (uint32_t column = 0; column < a->storage_count; column++)
        fk_set_run_bit(
            world, fk_run_bits(world, fk_joins_place(plan->storages[a->storages[column]].index)),
            (size_t)group->rows[column] + shift, true);
}

static void join_groups(const fk_world *world, const fk_tidy_plan *plan, const fk_archetype *a) {
    bool is_joined = false;
    for (const piece *group = a->groups.first; group; group = group->next) {
        if (!is_joined && is_neighbour(world, plan, a, group, UINT32_MAX))
            join_at(world, plan, a, group, 0);
        is_joined = group->next && fk_rows_follow(a, group, group->next->rows);
        if (is_joined || is_neighbour(world, plan, a, group, FK_GROUP_ROWS))
            join_at(world, plan, a, group, FK_GROUP_ROWS);
    }
}

static void carry_out(const fk_world *world, const fk_tidy_plan *plan, transit t) {
    for (size_t i = 0; i < plan->archetype_count; i++) {
        const fk_archetype *a = plan->archetypes[i];
        const uint32_t *slots = fk_storage_slots(world, plan->storages[a->storages[0]].index);
        admit_to_runs(world, slots, &a->staying);
        admit_to_runs(world, slots, &a->sources);
    }
    for (uint32_t place = 0; place < plan->storage_count; place++) {
        copy_rows(world, plan, place, t, false);
        copy_rows(world, plan, place, t, true);
    }
    for (size_t i = 0; i < plan->archetype_count; i++) {
        join_runs(world, plan, plan->archetypes[i]);
        join_groups(world, plan, plan->archetypes[i]);
    }
}

static fk_status tidy_part(fk_world *world, void *context) {
    const bool is_local = *(const bool *)context;
    if (world->preamble->is_tidy[is_local]) return FK_OK;
    fk_status status = fk_runs_make_room(world);
    fk_world_update_front(world);
    if (status != FK_OK) return status;
    fk_tidy_plan plan;
    transit t;
    fk_workspace memory;
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    if (fk_plan_tidying(&plan, world, is_local, &memory) &&
        prepare_transit(&t, world, &plan, &memory))
        carry_out(world, &plan, t);
    else
        status = world->tlsf.refusal;
    world->preamble->is_tidy[is_local] = status == FK_OK;
    world->front.host.changes++;
    (void)fk_workspace_end(&memory, FK_OK);
    return status;
}

fk_status fk_world_tidy(fk_world *world) {
    if (!world->is_writable) return FK_INVALID;
    fk_note_peak(world);
    const uint32_t peak = world->preamble->peak_entities;
    if (peak >= LEAST_COMPACTED && peak / 4 > fk_world_entity_count(world))
        fk_world_compact_unreserved(world);
    const fk_status status =
        fk_attempt_with_reclaim(world, FK_MOVES_ALL, tidy_part, &(bool){false});
    // Nothing depends on the order of the local entities, so they wait if there is no room.
    (void)fk_attempt_with_reclaim(world, FK_MOVES_ALL, tidy_part, &(bool){true});
    return status;
}
