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

/// Neighbouring rows in each storage of an archetype.
typedef struct fk_piece_of_rows {
    struct fk_piece_of_rows *next;
    uint32_t length;
    bool has_newcomers; ///< Of a run that is found: some of its entities may have been in none.
    bool is_in_group;   ///< Of a run that is found: it lies as most of its group does.
    uint32_t rows[];    ///< The first in each storage.
} fk_piece_of_rows;

typedef struct fk_row_list {
    fk_piece_of_rows *first, *last;
    uint32_t length; ///< Of all its pieces.
} fk_row_list;

typedef struct fk_archetype {
    uint64_t key;
    fk_row_list found;            ///< Its runs that are in no whole group.
    fk_row_list staying;          ///< Those of them that lie in groups which stay.
    fk_row_list sources, targets; ///< The others, and where they go.
    fk_row_list groups;           ///< Those that stay, and new ones.
    uint32_t storage_count;
    uint32_t storages[]; ///< Their places in the plan's list, in rising order.
} fk_archetype;

/// Whether those rows come just after the piece's, in each storage.
static inline bool fk_rows_follow(const fk_archetype *a, const fk_piece_of_rows *piece,
                                  const uint32_t *rows) {
    for (uint32_t i = 0; i < a->storage_count; i++)
        if (rows[i] != piece->rows[i] + piece->length) return false;
    return true;
}

/// The shared or the local rows of one storage.
typedef struct fk_tidied_storage {
    uint32_t index;
    uint32_t start, end;
    uint64_t name_hash;
    fk_pages pages;
    fk_run_bitmap taken; ///< The groups that are whole, stay or are new.
    uint32_t unfound;    ///< How many of its other rows are in no run that has been found.
    uint32_t next_free;
} fk_tidied_storage;

typedef struct fk_tidy_plan {
    fk_tidied_storage *storages; ///< By the hashes of their names.
    uint32_t storage_count;
    fk_archetype **archetypes; ///< By key.
    size_t archetype_count;
} fk_tidy_plan;

/// False for lack of memory.
bool fk_plan_tidying(fk_tidy_plan *plan, const fk_world *world, bool is_local,
                     fk_workspace *memory);

#endif
