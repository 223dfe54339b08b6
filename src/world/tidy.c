// Carries out the plans of tidy.h.
#include "world/tidy.h"

#include "world/room.h"

// A world with so few entities is not worth compacting.
#define LEAST_COMPACTED 1024

// Room for the moves of any one storage, and for their cells.
typedef struct transit {
    fk_row_move *moves;
    void *cells;
} transit;

static bool prepare_transit(transit *t, const fk_tidy_plan *plan) {
    uint32_t *counts = fk_plan_take(plan, plan->storage_count, sizeof *counts);
    if (!counts) return false;
    memset(counts, 0, plan->storage_count * sizeof *counts);
    size_t spans = 0, bytes = 0;
    for (size_t i = 0; i < plan->archetype_count; i++) {
        const fk_archetype *a = plan->archetypes[i];
        spans += a->gaps.count + a->rest.count;
        for (uint32_t s = 0; s < a->storage_count; s++) counts[a->storages[s]] += a->mover_count;
    }
    for (uint32_t s = 0; s < plan->storage_count; s++) {
        const size_t size = plan->world->registry->entries[plan->storages[s].index].cell_size;
        bytes = fk_max_size(bytes, counts[s] * size);
    }
    *t = (transit){fk_plan_take(plan, spans, sizeof *t->moves), fk_plan_take(plan, bytes, 1)};
    return t->moves && t->cells;
}

// Leaves out those that would change nothing.
static fk_row_move *list_moves(fk_row_move *move, const fk_tidied_storage *s, uint32_t column,
                               const fk_span_list *targets, const uint32_t *movers) {
    for (const fk_row_span *span = targets->first; span; span = span->next) {
        const uint32_t row = span->rows[column];
        *move = (fk_row_move){movers, row, span->length};
        move += span->length == 1 || s->slots[row] != *movers ||
                memcmp(s->slots + row, movers, span->length * sizeof *movers) != 0;
        movers += span->length;
    }
    return move;
}

static void move_rows(const fk_tidy_plan *plan, uint32_t place, transit t) {
    const fk_tidied_storage *s = &plan->storages[place];
    fk_row_move *end = t.moves;
    for (size_t i = 0; i < plan->archetype_count; i++) {
        fk_archetype *a = plan->archetypes[i];
        const uint32_t column = a->moved_columns;
        if (column == a->storage_count || a->storages[column] != place) continue;
        end = list_moves(end, s, column, &a->gaps, a->movers);
        end = list_moves(end, s, column, &a->rest, a->movers + a->gaps.length);
        a->moved_columns++;
    }
    if (end > t.moves)
        fk_storage_rearrange(plan->world, s->index, t.moves, (size_t)(end - t.moves), t.cells);
}

static void join_rows(const fk_world *world, const fk_tidied_storage *s, uint32_t column,
                      const fk_archetype *a) {
    for (const fk_row_span *span = a->rest.first; span; span = span->next) {
        const uint32_t row = span->rows[column], end = row + span->length;
        fk_set_run_bits(world, s->joins, row, end, true);
        fk_set_run_bit(world, s->joins, row, false);
        fk_set_run_bit(world, s->joins, end, false);
        fk_set_run_bits(world, s->remnants, row / FK_GROUP_ROWS, (end - 1) / FK_GROUP_ROWS + 1,
                        false);
    }
    for (const fk_row_span *group = a->groups.first; group; group = group->next) {
        const uint32_t tile = group->rows[column] / FK_GROUP_ROWS;
        uint64_t *joins = &s->joins.words[(size_t)2 * tile];
        joins[0] |= ~(uint64_t)1;
        joins[1] = UINT64_MAX;
        fk_mark(world, joins, 2 * sizeof *joins);
        fk_set_run_bit(world, s->groups, tile, true);
        fk_set_run_bit(world, s->remnants, tile, true);
    }
}

// Whether the entity `shift` rows from the start of the group is the archetype's, in a whole group.
// Before row 0, the sum wraps to a tile that has no bit.
static bool is_neighbour(const fk_tidy_plan *plan, const fk_archetype *a, const fk_row_span *group,
                         uint32_t shift) {
    uint32_t slot = 0, count = 0;
    for (uint32_t column = 0; column < a->storage_count; column++) {
        const fk_tidied_storage *s = fk_column_of(plan, a, column);
        const uint32_t row = group->rows[column] + shift;
        if (!fk_bit_at(s->groups, row / FK_GROUP_ROWS) || (column > 0 && s->slots[row] != slot))
            return false;
        slot = s->slots[row];
    }
    FK_EACH_HOLDER (index, page, plan->world, slot)
        count += fk_is_users_storage(plan->world, index);
    return count == a->storage_count;
}

static void set_join(const fk_tidy_plan *plan, const fk_archetype *a, const fk_row_span *group,
                     uint32_t shift, bool value) {
    for (uint32_t column = 0; column < a->storage_count; column++)
        fk_set_run_bit(plan->world, fk_column_of(plan, a, column)->joins,
                       (size_t)group->rows[column] + shift, value);
}

static void join_runs(const fk_tidy_plan *plan, const fk_archetype *a) {
    for (uint32_t column = 0; column < a->storage_count; column++)
        join_rows(plan->world, fk_column_of(plan, a, column), column, a);
    for (const fk_row_span *group = a->groups.first; group; group = group->next) {
        if (!group->knows_start)
            set_join(plan, a, group, 0, is_neighbour(plan, a, group, (uint32_t)-1));
        if (!group->knows_end)
            set_join(plan, a, group, FK_GROUP_ROWS, is_neighbour(plan, a, group, FK_GROUP_ROWS));
    }
}

static void carry_out(const fk_tidy_plan *plan, transit t) {
    for (uint32_t place = 0; place < plan->storage_count; place++) move_rows(plan, place, t);
    for (size_t i = 0; i < plan->archetype_count; i++) join_runs(plan, plan->archetypes[i]);
}

static fk_status tidy_part(fk_world *world, void *context) {
    const bool is_local = *(const bool *)context;
    if (world->preamble->is_tidy[is_local]) return FK_OK;
    fk_status status = fk_runs_make_room(world);
    fk_world_update_front(world);
    if (status != FK_OK) return status;
    fk_workspace memory;
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    fk_tidy_plan plan = {world, .memory = &memory};
    transit t;
    if (fk_survey_rows(&plan, is_local) && fk_place_movers(&plan) && prepare_transit(&t, &plan))
        carry_out(&plan, t);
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
    const uint64_t size = fk_world_entity_count(world) * sizeof(uint32_t);
    const fk_status status =
        fk_attempt_with_reclaim(world, FK_MOVES_ALL, size, tidy_part, &(bool){false});
    // Nothing depends on the order of the local entities, so they wait if there is no room.
    (void)fk_attempt_with_reclaim(world, FK_MOVES_ALL, size, tidy_part, &(bool){true});
    return status;
}
