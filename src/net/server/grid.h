// Where the entities are, in cubic cells, and which of them have moved in the latest tick.
//
// Positions are whole numbers of a unit that is a power of two, so all platforms agree on who sees
// what. A cell's side is from half the radius up to the whole of it.
#ifndef FK_NET_SERVER_GRID_H
#define FK_NET_SERVER_GRID_H

#include "net/server/nodes.h"
#include "world/slot_set.h"

#include <firkin/server.h>

/// The first axis of a point that is not a number, or is too far out to be told from others.
#define FK_NOWHERE INT32_MIN

typedef struct fk_cell_member {
    fk_point position;
    uint32_t slot;
} fk_cell_member;

typedef struct fk_move {
    fk_point from, to;
    uint32_t slot;
} fk_move;

typedef struct fk_cell {
    fk_cell_member *members;
    fk_move *moves; ///< Into it, out of it or within it, in the latest tick.
    uint32_t count, room;
    uint32_t move_count, move_room;
    uint64_t longest_move; ///< None of them is longer.
} fk_cell;

#define FK_NAME fk_cell_map
#define FK_KEY uint64_t
#define FK_VALUE fk_cell
#include <firkin/map.h>

typedef struct fk_grid {
    fk_recycler *memory;
    fk_component component; ///< Null if there is no grid.
    fk_field axes[3];       ///< With their offsets in the component. The last may have no size.
    double scale;
    uint64_t radius, margin;
    fk_cell_map cells;
    fk_words64 busy_cells; ///< The keys of those that have room for moves.
} fk_grid;

/// What a peer sees. An entity comes into sight within the first distance, and leaves it beyond the
/// second. Both are squared.
typedef struct fk_sphere {
    fk_point centre;
    uint32_t reach; ///< The second distance itself.
    uint64_t near, far;
} fk_sphere;

/// Even what is nowhere, and so in no cell.
static inline bool fk_sees_all(const fk_sphere *sphere) {
    return sphere->near == UINT64_MAX;
}

/// A zeroed one is safe to free, and so is one whose initialisation failed.
fk_status fk_grid_init(fk_grid *grid, const fk_world *world, const fk_grid_options *options,
                       fk_recycler *memory);
void fk_grid_free(fk_grid *grid);

fk_point fk_point_at(const fk_grid *grid, const double position[3]);

/// A radius of 0 is the grid's.
fk_sphere fk_sphere_of(const fk_grid *grid, fk_point centre, double radius);

FK_INLINE uint64_t fk_square_between(int64_t a, int64_t b) {
    return (uint64_t)(a - b) * (uint64_t)(a - b);
}

/// Squared, between two that are somewhere.
FK_INLINE uint64_t fk_plain_distance(const fk_point *a, const fk_point *b) {
    return fk_square_between(a->axes[0], b->axes[0]) + fk_square_between(a->axes[1], b->axes[1]) +
           fk_square_between(a->axes[2], b->axes[2]);
}

/// Squared. UINT64_MAX if either is nowhere.
FK_INLINE uint64_t fk_distance(const fk_point *a, const fk_point *b) {
    return a->axes[0] == FK_NOWHERE || b->axes[0] == FK_NOWHERE ? UINT64_MAX
                                                                : fk_plain_distance(a, b);
}

/// Forgets the moves, before a tick.
void fk_grid_clear_moves(fk_grid *grid);

/// Puts the slot's node where `value`, which is the grid's component, says, or takes it out with
/// NULL. With `is_news`, peers near there take a look at it even if it was near them before. False
/// if there is no memory.
bool fk_grid_place(fk_grid *grid, const fk_nodes *nodes, uint32_t slot, const void *value,
                   bool is_news);

typedef void (*fk_slot_visitor)(void *context, uint32_t slot);

/// Visits at least the slots that may have come into sight or left it in the latest tick, during
/// which a peer's sphere has gone from one to the other.
void fk_grid_find_crossings(const fk_grid *grid, const fk_sphere *old, const fk_sphere *now,
                            fk_slot_visitor visit, void *context);

#endif
