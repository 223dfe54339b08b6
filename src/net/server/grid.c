#include "net/server/grid.h"

#include <float.h>
#include <stdlib.h>

enum { CELL_BITS = 11, KEY_BITS = 21 };
// Coordinates stay within this, so that a squared distance fits 64 bits.
#define EXTENT 0x3FFFFFFF

static const fk_point nowhere = {{FK_NOWHERE, 0, 0}};

static const fk_field *member_named(const fk_field *whole, const char *name, size_t size) {
    for (uint32_t i = 0; whole->kind == FK_DATA_STRUCT && i < whole->schema->field_count; i++) {
        const fk_field *member = &whole->schema->fields[i];
        if (strncmp(member->name, name, size) == 0 && !member->name[size]) return member;
    }
    return NULL;
}

// Returns whether the path leads to a number.
static bool find_axis(const fk_schema *schema, const char *path, fk_field *axis) {
    *axis = fk_field_of_schema(schema);
    for (char *end; path; path = *end == '.' ? end + 1 : NULL) {
        const size_t size = strcspn(path, ".[");
        const fk_field *member = member_named(axis, path, size);
        end = (char *)path + size;
        if (!member || (*end == '[') != (member->length != 0)) return false;
        if (*end == '[' && (end[1] < '0' || end[1] > '9')) return false;
        const unsigned long index = *end == '[' ? strtoul(end + 1, &end, 10) : 0;
        if ((member->length && (index >= member->length || *end++ != ']')) || (*end && *end != '.'))
            return false;
        const uint32_t offset = axis->offset + member->offset + (uint32_t)index * member->size;
        *axis = *member;
        axis->offset = offset;
    }
    return axis->kind == FK_DATA_FLOAT || axis->kind == FK_DATA_SIGNED ||
           axis->kind == FK_DATA_UNSIGNED;
}

// By its bits, so that it holds under -ffast-math too. The exponent of NaN is the highest.
static bool is_below(double number, int exponent) {
    return fk_exponent_of(number) < exponent;
}

fk_status fk_grid_init(fk_grid *grid, const fk_world *world, const fk_grid_options *options,
                       fk_recycler *memory) {
    if (!options->component.index)
        return options->axes[0] || options->radius != 0 ? FK_INVALID : FK_OK;
    const int exponent = fk_exponent_of(options->radius);
    if (!fk_is_registered(world, options->component) || !options->axes[0] || !options->axes[1] ||
        abs(exponent) > 100 || options->radius < 0 || options->margin < 0 ||
        !is_below(options->margin, exponent + 16))
        return FK_INVALID;
    const fk_schema *schema = fk_options_of(world, options->component.index)->schema;
    for (size_t i = 0; i < 3; i++)
        if (options->axes[i] && (!schema || !find_axis(schema, options->axes[i], &grid->axes[i])))
            return FK_NOT_FOUND;
    grid->memory = memory;
    grid->component = options->component;
    grid->scale = fk_power_of_two(CELL_BITS - exponent);
    grid->radius = (uint64_t)(options->radius * grid->scale);
    grid->margin =
        options->margin > 0 ? (uint64_t)(options->margin * grid->scale) : grid->radius / 8;
    const fk_status status = fk_cell_map_init(&grid->cells, fk_recycler_allocator(memory), 0);
    return status == FK_OK ? fk_moves_init(&grid->moves, fk_recycler_allocator(memory), 0) : status;
}

void fk_grid_free(fk_grid *grid) {
    if (grid->cells.base.block)
        for (fk_cell_map_iter it = fk_cell_map_iterate(&grid->cells); fk_cell_map_next(&it);)
            fk_recycle(grid->memory, it.value->members);
    fk_cell_map_free(&grid->cells);
    fk_moves_free(&grid->moves);
}

fk_point fk_point_at(const fk_grid *grid, const double position[3]) {
    fk_point point = {{0}};
    for (size_t i = 0; i < 3 && grid->axes[i].size; i++) {
        const double units = position[i] * grid->scale;
        if (!is_below(units, 30)) return nowhere;
        point.axes[i] = (int32_t)units;
    }
    return point;
}

fk_point fk_point_in(const fk_grid *grid, const void *value) {
    double position[3] = {0};
    for (size_t i = 0; i < 3 && grid->axes[i].size; i++) {
        const fk_field *axis = &grid->axes[i];
        const void *number = (const char *)value + axis->offset;
        if (axis->kind == FK_DATA_FLOAT)
            position[i] = fk_load_float(number, axis->size);
        else if (axis->kind == FK_DATA_SIGNED)
            position[i] =
                (double)(int64_t)fk_sign_extend(fk_load(number, axis->size), 8 * axis->size);
        else
            position[i] = (double)fk_load(number, axis->size);
    }
    return fk_point_at(grid, position);
}

fk_sphere fk_sphere_of(const fk_grid *grid, fk_point centre, double radius) {
    if (!is_below(radius, DBL_MAX_EXP)) return (fk_sphere){centre, 0, UINT64_MAX, UINT64_MAX};
    const uint64_t most = UINT32_MAX - grid->margin;
    const double units = radius * grid->scale;
    uint64_t near = !is_below(units, 32) ? most : radius > 0 ? (uint64_t)units : grid->radius;
    if (near > most) near = most;
    const uint64_t far = near + grid->margin;
    return (fk_sphere){centre, (uint32_t)far, near * near, far * far};
}

static uint32_t cell_along(int64_t coordinate) {
    const int64_t within = coordinate < -EXTENT  ? -EXTENT
                           : coordinate > EXTENT ? EXTENT
                                                 : coordinate;
    return (uint32_t)(within + EXTENT + 1) >> CELL_BITS;
}

static uint64_t key_of_cell(const uint32_t cell[3]) {
    return ((uint64_t)cell[2] << KEY_BITS | cell[1]) << KEY_BITS | cell[0];
}

static uint64_t key_of(fk_point point) {
    return key_of_cell((const uint32_t[]){cell_along(point.axes[0]), cell_along(point.axes[1]),
                                          cell_along(point.axes[2])});
}

static bool is_somewhere(fk_point point) {
    return point.axes[0] != FK_NOWHERE;
}

static void clear_cell(fk_grid *grid, fk_point point) {
    fk_cell *cell = is_somewhere(point) ? fk_cell_map_find(&grid->cells, key_of(point)) : NULL;
    if (!cell) return;
    cell->first_move = 0;
    if (cell->count) return;
    fk_recycle(grid->memory, cell->members);
    (void)fk_cell_map_remove(&grid->cells, key_of(point));
}

void fk_grid_clear_moves(fk_grid *grid) {
    if (!grid->component.index) return;
    const size_t count = fk_moves_count(&grid->moves);
    for (size_t i = 0; i < count; i++) {
        const fk_move *move = fk_moves_at(&grid->moves, i);
        clear_cell(grid, move->to);
        if (key_of(move->from) != key_of(move->to)) clear_cell(grid, move->from);
    }
    fk_moves_clear(&grid->moves);
}

// There is room for it.
static void add_move(fk_grid *grid, fk_cell *cell, fk_move move) {
    move.next = cell->first_move;
    (void)fk_moves_push(&grid->moves, move);
    cell->first_move = (uint32_t)fk_moves_count(&grid->moves);
}

static bool make_room(const fk_grid *grid, fk_cell *cell) {
    if (cell->count < cell->room) return true;
    const uint32_t room = cell->room + cell->room / 2 + 4;
    fk_cell_member *grown = fk_recycler_regrow(
        grid->memory, cell->members, cell->count * sizeof *grown, (uint64_t)room * sizeof *grown);
    if (!grown) return false;
    cell->members = grown;
    cell->room = room;
    return true;
}

static void leave_cell(fk_grid *grid, const fk_nodes *nodes, fk_move move) {
    fk_cell *cell = fk_cell_map_find(&grid->cells, key_of(move.from));
    const uint32_t place = fk_node_of(nodes, move.slot)->place_in_cell;
    cell->members[place] = cell->members[--cell->count];
    fk_node_to_edit(nodes, cell->members[place].slot)->place_in_cell = place;
    add_move(grid, cell, move);
}

bool fk_grid_place(fk_grid *grid, const fk_nodes *nodes, uint32_t slot, const fk_point *to,
                   bool is_news) {
    fk_node *node = fk_node_to_edit(nodes, slot);
    fk_move move = {node->is_placed ? node->position : nowhere, to ? *to : nowhere, slot, 0};
    const size_t moves = fk_moves_count(&grid->moves);
    if (!is_news && memcmp(&move.from, &move.to, sizeof move.to) == 0) return true;
    if (moves + 2 > fk_moves_capacity(&grid->moves) &&
        fk_moves_reserve(&grid->moves, 2 * moves + 16) != FK_OK)
        return false;
    fk_cell *cell = NULL;
    const bool stays =
        is_somewhere(move.from) && is_somewhere(move.to) && key_of(move.from) == key_of(move.to);
    if (is_somewhere(move.to) &&
        ((cell = fk_cell_map_get_or_add(&grid->cells, key_of(move.to), NULL)) == NULL ||
         (!stays && !make_room(grid, cell))))
        return false;
    if (is_somewhere(move.from) && !stays) leave_cell(grid, nodes, move);
    if (cell) {
        if (!stays) node->place_in_cell = cell->count++;
        cell->members[node->place_in_cell] = (fk_cell_member){move.to, slot};
        if (is_news) move.from = nowhere;
        add_move(grid, cell, move);
    }
    node->is_placed = to != NULL;
    node->position = move.to;
    return true;
}

typedef struct search {
    const fk_grid *grid;
    const fk_sphere *old, *now;
    bool has_moved;
    fk_slot_visitor visit;
    void *context;
} search;

FK_INLINE bool crosses(const search *s, fk_point from, fk_point to) {
    const uint64_t before = fk_distance(from, s->old->centre),
                   after = fk_distance(to, s->now->centre);
    return ((after <= s->now->near) & (before > s->old->near)) |
           ((after > s->now->far) & (before <= s->old->far));
}

static void search_cell(const search *s, const fk_cell *cell) {
    for (uint32_t next = cell->first_move; next;) {
        const fk_move *move = fk_moves_at(&s->grid->moves, next - 1);
        if (crosses(s, move->from, move->to)) s->visit(s->context, move->slot);
        next = move->next;
    }
    for (uint32_t i = 0; s->has_moved && i < cell->count; i++)
        if (crosses(s, cell->members[i].position, cell->members[i].position))
            s->visit(s->context, cell->members[i].slot);
}

// Of cells. An empty one has its first above its last.
typedef struct box {
    uint32_t first[3], last[3];
} box;

static box box_of(const fk_grid *grid, const fk_sphere *sphere) {
    box made = {{1, 1, 1}, {0, 0, 0}};
    for (size_t i = 0; i < 3 && is_somewhere(sphere->centre); i++) {
        const int64_t reach = grid->axes[i].size ? sphere->reach : 0;
        made.first[i] = cell_along(sphere->centre.axes[i] - reach);
        made.last[i] = cell_along(sphere->centre.axes[i] + reach);
    }
    return made;
}

static uint64_t volume_of(const box *cells) {
    uint64_t volume = 1;
    for (size_t i = 0; i < 3; i++) volume *= cells->last[i] + 1 - cells->first[i];
    return volume;
}

static bool is_in_box(const box *cells, const uint32_t cell[3]) {
    for (size_t i = 0; i < 3; i++)
        if (cell[i] < cells->first[i] || cell[i] > cells->last[i]) return false;
    return true;
}

// `done` may be NULL.
static void search_box(const search *s, const box *cells, const box *done) {
    uint32_t at[3];
    for (at[2] = cells->first[2]; at[2] <= cells->last[2]; at[2]++)
        for (at[1] = cells->first[1]; at[1] <= cells->last[1]; at[1]++)
            for (at[0] = cells->first[0]; at[0] <= cells->last[0]; at[0]++) {
                const fk_cell *cell = done && is_in_box(done, at)
                                          ? NULL
                                          : fk_cell_map_find(&s->grid->cells, key_of_cell(at));
                if (cell) search_cell(s, cell);
            }
}

void fk_grid_find_crossings(const fk_grid *grid, const fk_sphere *old, const fk_sphere *now,
                            fk_slot_visitor visit, void *context) {
    const search s = {grid, old, now, memcmp(old, now, sizeof *now) != 0, visit, context};
    const box before = box_of(grid, old), after = box_of(grid, now);
    if (!s.has_moved && fk_moves_is_empty(&grid->moves)) return;
    if (volume_of(&before) + volume_of(&after) > 4 * (uint64_t)fk_cell_map_count(&grid->cells)) {
        for (fk_cell_map_iter it = fk_cell_map_iterate(&grid->cells); fk_cell_map_next(&it);)
            search_cell(&s, it.value);
        return;
    }
    search_box(&s, &after, NULL);
    if (s.has_moved) search_box(&s, &before, &after);
}
