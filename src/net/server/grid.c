#include "net/server/grid.h"

#include "base/prefetch.h"

#include <float.h>
#include <stdlib.h>

enum { CELL_BITS = 11, KEY_BITS = 21 };
// Coordinates stay within this, so that a squared distance fits 64 bits.
#define EXTENT 0x3FFFFFFF
#define NO_CELL UINT64_MAX
// That many fill a block of the recycler.
#define LEAST_MOVES 9
// So many cells are fetched at once, and so many of the moves and members of each.
enum { LOOK_AHEAD = 32, MOST_FETCHED = 128 };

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
    return status == FK_OK ? fk_words64_init(&grid->busy_cells, fk_recycler_allocator(memory), 0)
                           : status;
}

void fk_grid_free(fk_grid *grid) {
    if (grid->busy_cells.base.block) fk_grid_clear_moves(grid);
    if (grid->cells.base.block)
        for (fk_cell_map_iter it = fk_cell_map_iterate(&grid->cells); fk_cell_map_next(&it);)
            fk_recycle(grid->memory, it.value->members);
    fk_cell_map_free(&grid->cells);
    fk_words64_free(&grid->busy_cells);
}

FK_INLINE int32_t coordinate_of(const fk_grid *grid, size_t axis, double position) {
    const double units = position * grid->scale;
    return !grid->axes[axis].size ? 0 : is_below(units, 30) ? (int32_t)units : FK_NOWHERE;
}

FK_INLINE fk_point point_at(const fk_grid *grid, double x, double y, double z) {
    const int32_t a = coordinate_of(grid, 0, x), b = coordinate_of(grid, 1, y),
                  c = coordinate_of(grid, 2, z);
    return a == FK_NOWHERE || b == FK_NOWHERE || c == FK_NOWHERE ? (fk_point){{FK_NOWHERE, 0, 0}}
                                                                 : (fk_point){{a, b, c}};
}

fk_point fk_point_at(const fk_grid *grid, const double position[3]) {
    return point_at(grid, position[0], position[1], position[2]);
}

FK_INLINE double number_in(const fk_field *axis, const void *value) {
    const void *number = (const char *)value + axis->offset;
    if (!axis->size) return 0;
    if (axis->kind == FK_DATA_FLOAT) return fk_load_float(number, axis->size);
    const uint64_t word = fk_load(number, axis->size);
    return axis->kind == FK_DATA_SIGNED ? (double)(int64_t)fk_sign_extend(word, 8 * axis->size)
                                        : (double)word;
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

FK_INLINE uint32_t cell_along(int32_t coordinate) {
    return (uint32_t)(coordinate + EXTENT + 1) >> CELL_BITS;
}

static uint32_t nearest_cell_along(int64_t coordinate) {
    return cell_along(coordinate < -EXTENT  ? -EXTENT
                      : coordinate > EXTENT ? EXTENT
                                            : (int32_t)coordinate);
}

FK_INLINE uint64_t key_of_cell(uint32_t x, uint32_t y, uint32_t z) {
    return ((uint64_t)z << KEY_BITS | y) << KEY_BITS | x;
}

FK_INLINE bool is_somewhere(fk_point point) {
    return point.axes[0] != FK_NOWHERE;
}

FK_INLINE uint64_t key_of(fk_point point) {
    return is_somewhere(point) ? key_of_cell(cell_along(point.axes[0]), cell_along(point.axes[1]),
                                             cell_along(point.axes[2]))
                               : NO_CELL;
}

void fk_grid_clear_moves(fk_grid *grid) {
    for (uint64_t key; grid->component.index && fk_words64_pop(&grid->busy_cells, &key);) {
        fk_cell *cell = fk_cell_map_find(&grid->cells, key);
        fk_recycle(grid->memory, cell->moves);
        *cell = (fk_cell){cell->members, .count = cell->count, .room = cell->room};
        if (cell->count) continue;
        fk_recycle(grid->memory, cell->members);
        (void)fk_cell_map_remove(&grid->cells, key);
    }
}

static bool make_room_for_move(fk_grid *grid, fk_cell *cell, uint64_t key) {
    if (cell->move_count < cell->move_room) return true;
    const uint32_t room = cell->move_room ? 2 * cell->move_room : LEAST_MOVES;
    fk_move *grown = fk_recycler_regrow(grid->memory, cell->moves, cell->move_count * sizeof *grown,
                                        (uint64_t)room * sizeof *grown);
    if (!grown) return false;
    if (!cell->moves && fk_words64_push(&grid->busy_cells, key) != FK_OK) {
        fk_recycle(grid->memory, grown);
        return false;
    }
    cell->moves = grown;
    cell->move_room = room;
    return true;
}

static bool make_room_for_member(const fk_grid *grid, fk_cell *cell) {
    if (cell->count < cell->room) return true;
    const uint32_t room = cell->room + cell->room / 2 + 4;
    fk_cell_member *grown = fk_recycler_regrow(
        grid->memory, cell->members, cell->count * sizeof *grown, (uint64_t)room * sizeof *grown);
    if (!grown) return false;
    cell->members = grown;
    cell->room = room;
    return true;
}

static void leave_cell(fk_cell *cell, const fk_nodes *nodes, uint32_t place) {
    cell->members[place] = cell->members[--cell->count];
    fk_node_to_edit(nodes, cell->members[place].slot)->place_in_cell = place;
}

// At least the distance, which is not squared. UINT32_MAX if either is nowhere.
FK_INLINE uint64_t most_distance(fk_point a, fk_point b) {
    uint64_t sum = 0;
    for (size_t i = 0; i < 3; i++) sum += (uint64_t)llabs((long long)a.axes[i] - b.axes[i]);
    return is_somewhere(a) && is_somewhere(b) ? sum : UINT32_MAX;
}

FK_INLINE void add_move(fk_cell *cell, fk_move move) {
    const uint64_t length = most_distance(move.from, move.to);
    cell->longest_move = length > cell->longest_move ? length : cell->longest_move;
    cell->moves[cell->move_count++] = move;
}

bool fk_grid_place(fk_grid *grid, const fk_nodes *nodes, uint32_t slot, const void *value,
                   bool is_news) {
    fk_node *node = fk_node_to_edit(nodes, slot);
    const fk_field *axes = grid->axes;
    const fk_point from = node->is_placed ? node->position : nowhere,
                   to = value ? point_at(grid, number_in(&axes[0], value),
                                         number_in(&axes[1], value), number_in(&axes[2], value))
                              : nowhere;
    if (!is_news && from.axes[0] == to.axes[0] && from.axes[1] == to.axes[1] &&
        from.axes[2] == to.axes[2])
        return true;
    const uint64_t old_key = key_of(from), key = key_of(to);
    fk_cell *cell = key == NO_CELL ? NULL : fk_cell_map_get_or_add(&grid->cells, key, NULL);
    if (key != NO_CELL && (!cell || !make_room_for_move(grid, cell, key) ||
                           (key != old_key && !make_room_for_member(grid, cell))))
        return false;
    if (old_key != NO_CELL && old_key != key) {
        fk_cell *old = fk_cell_map_find(&grid->cells, old_key);
        if (!make_room_for_move(grid, old, old_key)) return false;
        add_move(old, (fk_move){from, to, slot});
        leave_cell(old, nodes, node->place_in_cell);
    }
    if (cell) {
        if (key != old_key) node->place_in_cell = cell->count++;
        cell->members[node->place_in_cell] = (fk_cell_member){to, slot};
        add_move(cell, (fk_move){is_news ? nowhere : from, to, slot});
    }
    node->is_placed = value != NULL;
    node->position = to;
    return true;
}

typedef struct search {
    const fk_grid *grid;
    const fk_sphere *old, *now;
    bool has_moved;
    uint64_t shift; // No part of either edge has moved farther.
    fk_slot_visitor visit;
    void *context;
} search;

FK_INLINE bool crosses(const fk_sphere *old, const fk_sphere *now, const fk_point *from,
                       const fk_point *to) {
    const uint64_t before = fk_distance(from, &old->centre), after = fk_distance(to, &now->centre);
    return ((after <= now->near) & (before > old->near)) |
           ((after > now->far) & (before <= old->far));
}

// The squared distances at which a point can lie after it has crossed an edge.
typedef struct bands {
    uint64_t inner, inner_width, outer, outer_width;
} bands;

// For a point that has moved by at most `step` relative to the edges.
FK_INLINE bands bands_of(const search *s, uint64_t step) {
    const fk_sphere *now = s->now;
    const uint64_t near = now->reach - s->grid->margin, inner = near > step ? near - step : 0,
                   outer = now->reach + step;
    if (outer >= UINT32_MAX) return (bands){.inner_width = UINT64_MAX};
    return (bands){inner * inner, now->near - inner * inner, now->far, outer * outer - now->far};
}

FK_INLINE bool is_in_bands(bands edges, fk_point centre, const fk_point *point) {
    const uint64_t distance = fk_plain_distance(point, &centre);
    return FK_UNLIKELY(distance - edges.inner <= edges.inner_width) ||
           FK_UNLIKELY(distance - edges.outer <= edges.outer_width);
}

static void search_cell(const search *s, const fk_cell *cell) {
    const fk_point centre = s->now->centre;
    bands edges = bands_of(s, s->shift + cell->longest_move);
    for (uint32_t i = 0, count = cell->move_count; i < count; i++) {
        const fk_move *move = &cell->moves[i];
        if (is_in_bands(edges, centre, &move->to) &&
            crosses(s->old, s->now, &move->from, &move->to))
            s->visit(s->context, move->slot);
    }
    if (!s->has_moved) return;
    edges = bands_of(s, s->shift);
    for (uint32_t i = 0, count = cell->count; i < count; i++) {
        const fk_point *point = &cell->members[i].position;
        if (is_in_bands(edges, centre, point) && crosses(s->old, s->now, point, point))
            s->visit(s->context, cell->members[i].slot);
    }
}

// Of cells. An empty one has its first above its last.
typedef struct box {
    uint32_t first[3], last[3];
} box;

static box box_of(const fk_grid *grid, const fk_sphere *sphere) {
    box made = {{1, 1, 1}, {0, 0, 0}};
    for (size_t i = 0; i < 3 && is_somewhere(sphere->centre); i++) {
        const int64_t reach = grid->axes[i].size ? sphere->reach : 0;
        made.first[i] = nearest_cell_along(sphere->centre.axes[i] - reach);
        made.last[i] = nearest_cell_along(sphere->centre.axes[i] + reach);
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

// The cells that have been found and are being fetched.
typedef struct found_cells {
    size_t count;
    const fk_cell *cells[LOOK_AHEAD];
} found_cells;

static void search_found(const search *s, found_cells *found) {
    for (size_t i = 0; i < found->count; i++) {
        const fk_cell *cell = found->cells[i];
        fk_prefetch_bytes(cell->moves,
                          fk_min_size(cell->move_count, MOST_FETCHED) * sizeof *cell->moves);
        if (s->has_moved)
            fk_prefetch_bytes(cell->members,
                              fk_min_size(cell->count, MOST_FETCHED) * sizeof *cell->members);
    }
    for (size_t i = 0; i < found->count; i++) search_cell(s, found->cells[i]);
    found->count = 0;
}

// `done` may be NULL.
static void search_box(const search *s, const box *cells, const box *done) {
    found_cells found;
    found.count = 0;
    uint32_t at[3];
    for (at[2] = cells->first[2]; at[2] <= cells->last[2]; at[2]++)
        for (at[1] = cells->first[1]; at[1] <= cells->last[1]; at[1]++)
            for (at[0] = cells->first[0]; at[0] <= cells->last[0]; at[0]++) {
                const fk_cell *cell =
                    done && is_in_box(done, at)
                        ? NULL
                        : fk_cell_map_find(&s->grid->cells, key_of_cell(at[0], at[1], at[2]));
                if (cell) found.cells[found.count++] = cell;
                if (found.count == LOOK_AHEAD) search_found(s, &found);
            }
    search_found(s, &found);
}

void fk_grid_find_crossings(const fk_grid *grid, const fk_sphere *old, const fk_sphere *now,
                            fk_slot_visitor visit, void *context) {
    const search s = {grid,
                      old,
                      now,
                      memcmp(old, now, sizeof *now) != 0,
                      most_distance(old->centre, now->centre) +
                          (uint64_t)llabs((long long)old->reach - now->reach),
                      visit,
                      context};
    const box before = box_of(grid, old), after = box_of(grid, now);
    if (!s.has_moved && fk_words64_is_empty(&grid->busy_cells)) return;
    if (volume_of(&before) + volume_of(&after) > 4 * (uint64_t)fk_cell_map_count(&grid->cells)) {
        for (fk_cell_map_iter it = fk_cell_map_iterate(&grid->cells); fk_cell_map_next(&it);)
            search_cell(&s, it.value);
        return;
    }
    search_box(&s, &after, NULL);
    if (s.has_moved) search_box(&s, &before, &after);
}
