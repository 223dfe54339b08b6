// The plan by which fk_world_tidy() makes runs and groups (runs.h) of the rows.
//
// The entities that have one set of components are an *archetype*. It gets as many groups as it can
// fill, wherever those lie, and its other entities become a run in the rows that no group takes.
// A group that has kept more than half of its entities stays, and others of the archetype fill its
// gaps. Whole groups are never looked at, so the work follows the changes.
//
// The plan depends on the order of the rows, but neither on the runs that are known nor on the
// order of registration. So a world that was loaded stays in step with the one that was saved.
#ifndef FK_WORLD_TIDY_H
#define FK_WORLD_TIDY_H

#include "codec/workspace.h"
#include "world/runs.h"

/// Some of the rows of a tile, as a bit for each.
typedef struct fk_tile_mask {
    uint64_t low, high;
} fk_tile_mask;

/// Neighbouring rows in each storage of an archetype.
typedef struct fk_row_span {
    struct fk_row_span *next;
    uint32_t length;
    /// Of a group: its first or last entity has never left its run, so the bit that joins it to
    /// the row outside still holds.
    bool knows_start, knows_end;
    uint32_t rows[]; ///< The first in each storage.
} fk_row_span;

typedef struct fk_span_list {
    fk_row_span *first, *last;
    uint32_t count;
    uint32_t length; ///< Of all its spans.
} fk_span_list;

/// The entities of an archetype in one tile of its first storage.
typedef struct fk_tile_share {
    struct fk_tile_share *next;
    uint32_t first_row;    ///< Of the tile.
    uint32_t member_count; ///< Unless it is over half of the tile, `members` is not worked out.
    fk_tile_mask all;
    fk_tile_mask members; ///< Those whose rows lie alike in all the storages.
    fk_row_span *group;   ///< The one that they keep, if any.
} fk_tile_share;

typedef struct fk_archetype {
    uint64_t name_hash; ///< The sum of those of its storages.
    uint32_t count;     ///< Of its entities that are in no whole group.
    fk_tile_share *first_share, *last_share;
    uint32_t *movers; ///< The slots of those that are in no group which stays, by row.
    uint32_t mover_count;
    fk_span_list gaps;   ///< Where the first of them go: into the groups that stay, and new ones.
    fk_span_list rest;   ///< Where the others go.
    fk_span_list groups; ///< Those that stay, and new ones.
    uint64_t *signature; ///< A bit for each place in the plan's list.
    uint32_t storage_count, moved_columns;
    uint32_t storages[]; ///< Their places in the plan's list, in rising order.
} fk_archetype;

/// The shared or the local rows of one storage.
typedef struct fk_tidied_storage {
    uint32_t index;
    uint32_t start, end;
    uint64_t name_hash;
    const uint32_t *slots;
    fk_pages pages;
    fk_run_bitmap joins, groups, remnants;
    fk_run_bitmap taken; ///< The groups that are whole, stay or are new.
    uint32_t unfound;    ///< How many of its other rows are of no entity that has been found.
    uint32_t next_free;
} fk_tidied_storage;

typedef struct fk_tidy_plan {
    const fk_world *world;
    fk_workspace *memory;
    fk_tidied_storage *storages; ///< The longest first, and then by the hashes of their names.
    uint32_t storage_count;
    fk_archetype **archetypes;
    size_t archetype_count;
} fk_tidy_plan;

static inline void *fk_plan_take(const fk_tidy_plan *plan, size_t count, size_t size) {
    return fk_workspace_take(plan->memory, (uint64_t)count * size, sizeof(uint64_t));
}

static inline fk_tidied_storage *fk_column_of(const fk_tidy_plan *plan, const fk_archetype *a,
                                              uint32_t column) {
    return &plan->storages[a->storages[column]];
}

/// Of a slot that has a row there.
static inline uint32_t fk_row_of_slot(const fk_tidy_plan *plan, const fk_tidied_storage *s,
                                      uint32_t slot) {
    const fk_page *page =
        (const void *)fk_world_block(plan->world, s->pages.offsets[fk_page_number(slot)]);
    return page->rows[slot % FK_PAGE_SLOTS];
}

/// The mask has one.
static inline uint32_t fk_first_in_mask(fk_tile_mask mask) {
    return fk_lowest_bit(mask.low ? mask.low : mask.high) + (mask.low ? 0 : 64);
}

static inline fk_tile_mask fk_mask_but_first(fk_tile_mask mask) {
    return (fk_tile_mask){mask.low & (mask.low - 1), mask.high & (mask.high - !mask.low)};
}

static inline fk_tile_mask fk_mask_without(fk_tile_mask mask, fk_tile_mask others) {
    return (fk_tile_mask){mask.low & ~others.low, mask.high & ~others.high};
}

static inline bool fk_mask_is_empty(fk_tile_mask mask) {
    return !(mask.low | mask.high);
}

/// The first rows from `row` on that no group has taken, up to the next that one has.
fk_range fk_untaken_rows(const fk_tidied_storage *s, uint32_t row);

// The two steps of a plan, which starts with its world and its memory. Each is false for lack of
// that.

/// Lists the storages, and the archetypes with their shares.
bool fk_survey_rows(fk_tidy_plan *plan, bool is_local);

/// Orders the archetypes by their names, and gives each its movers and their places.
bool fk_place_movers(const fk_tidy_plan *plan);

#endif
