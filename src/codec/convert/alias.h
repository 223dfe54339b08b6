// Pairs the names of today's fields, components or containers with those in a save.
//
// Where a name has passed from one item to another, names alone cannot tell a save from before that
// from one after it. So a save records the aliases of the program that wrote it.
#ifndef FK_CODEC_CONVERT_ALIAS_H
#define FK_CODEC_CONVERT_ALIAS_H

#include "codec/workspace.h"
#include "codec/convert/unknown.h"

#include <firkin/container.h>

#define FK_NO_NAME UINT32_MAX

/// An array of structs that start with a name.
typedef struct fk_names {
    const void *items;
    size_t count, stride, alias_offset;
} fk_names;

#define FK_NAMES_OF(type, items, count)                                                            \
    ((fk_names){items, count, sizeof(type), offsetof(type, alias)})

/// Where the lists of the value that is being converted are, and where they go (codec/lists.h).
typedef struct fk_list_stores {
    const fk_header *source;
    fk_container target;
    fk_allocator scratch;
} fk_list_stores;

/// What planning a conversion needs.
typedef struct fk_planner {
    fk_workspace *memory;
    fk_problem *problem;
    /// NULL to go by names alone and miss nothing, as a comparison does.
    fk_unknown *unknown;
    /// The caller sets these before each value. With NULL, a list keeps its id.
    fk_list_stores *lists;
    bool is_in_key;
} fk_planner;

static inline void fk_plan_change(const fk_planner *planner, fk_load_change_kind kind,
                                  const fk_path *path, const char *was) {
    if (planner->unknown) fk_log_change(planner->unknown->log, kind, path, was);
}

typedef struct fk_pairs {
    uint32_t *sources; ///< For each current item, the saved one or FK_NO_NAME.
    bool *is_taken;    ///< For each saved item.
} fk_pairs;

/// Pairs the items below `parent`, and tells the planner of the renamed ones. FK_MISMATCH if the
/// aliases can be read in two ways, with a problem that starts with an item's name.
fk_status fk_pair_names(fk_pairs *pairs, fk_names saved, fk_names current, const fk_path *parent,
                        const fk_planner *planner);

/// The same for one item whose siblings are not known. It needs no memory.
fk_status fk_pair_one_name(uint32_t *source, fk_names saved, fk_names one, const char *retired,
                           fk_problem *problem);

/// For fields that have the same names in the same order: whether some have traded them since.
bool fk_names_were_traded(fk_names saved, fk_names current);

#endif
