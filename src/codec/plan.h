// A delta that has been read and checked against a container, as steps that cannot fail. Reading
// its ops takes time and memory in proportion to them, and does not touch the container.
#ifndef FK_CODEC_PLAN_H
#define FK_CODEC_PLAN_H

#include "codec/bytes.h"
#include "codec/delta.h"
#include "containers/room.h"

typedef struct fk_planned_op {
    struct fk_planned_op *next, *previous;
    fk_op op;     ///< The first of the run, whose values follow one another.
    uint32_t run; ///< How many entries it is about.
    union {
        uint32_t index; ///< What `op.key` points at, where there are no keys.
        fk_handle handle;
    } identity;
    const void *value; ///< What to write. NULL for a removal, and for a change that a move carries.
    uint32_t next_generation;
    bool is_implied; ///< A move that only makes way for others, and is not reported.
    bool continues;  ///< In a multimap, it has the key of the last removal or change.
} fk_planned_op;

#define FK_NAME fk_planned_op_map
#define FK_KEY uint64_t
#define FK_VALUE fk_planned_op *
#include <firkin/map.h>

typedef struct fk_plan {
    const fk_codec *codec;
    const fk_header *base; ///< The container's block, until room is made.
    fk_reader in;
    fk_planned_op *first, *last;
    bool is_cleared; ///< Then the steps start from an empty container.
    uint32_t old_count;
    fk_room room;              ///< What the new state takes.
    uint64_t next_place;       ///< What an op's distance counts from.
    fk_planned_op_map touched; ///< The last step about each entry of the base, by its offset.
    fk_type added_type;
    fk_container added; ///< The keys or texts that have been added.

    fk_walk group;           ///< In a multimap, the last entry that was removed or changed,
    const void *group_start; ///< and the oldest of its key.

    const fk_handle *free_slots; ///< In a slot map or a pool, those above the `kept` ones.
    uint32_t kept, listed;
} fk_plan;

/// What a family does with a delta. `finish` may be NULL.
typedef struct fk_applier {
    /// Reads the rest of an op into its step, whose kind is set, and its place if it has one.
    void (*read)(fk_plan *plan, fk_planned_op *step, uint64_t number);
    /// Checks what only all the ops together can show.
    void (*finish)(fk_plan *plan);
    /// There is room. It fails only in a block whose keys are not where their hashes say.
    fk_status (*commit)(const fk_plan *plan, fk_container *container);
} fk_applier;

extern const fk_applier fk_keyed_applier, fk_array_applier, fk_interner_applier,
    fk_multimap_applier, fk_slots_applier;

/// Adds a step of one entry before `later`, or last if that is NULL. NULL on failure.
fk_planned_op *fk_plan_add(fk_plan *plan, fk_op_kind kind, fk_planned_op *later);

/// Reads a key into the workspace, as the step's. False on failure.
bool fk_plan_read_key(fk_plan *plan, fk_planned_op *step);

/// Reads how many entries the step is about.
bool fk_plan_read_run(fk_plan *plan, fk_planned_op *step);

/// Reads the values of an addition.
bool fk_plan_read_values(fk_plan *plan, fk_planned_op *step);

/// Reads the changes to the step's values, the first of which is `value`.
void fk_plan_read_change(fk_plan *plan, fk_planned_op *step, const void *value);

/// Keeps the old value of the step's entry number `index`, if anyone is to be told it.
void fk_plan_keep_old(fk_plan *plan, fk_planned_op *step, uint32_t index, const void *value);

/// fk_block_find() in the state that the steps start from.
bool fk_plan_find(const fk_plan *plan, const void *key, fk_walk *at);

/// The last step about an entry of the base, or NULL.
fk_planned_op *fk_plan_step_about(const fk_plan *plan, const void *entry);

/// Notes that `step` is about that entry.
bool fk_plan_touch(fk_plan *plan, fk_planned_op *step, const void *entry);

/// Reads the rest of a removal, a change or a move of the entry with the step's key, which has to
/// be there. `*at` then shows the entry. A change may be followed by a move, and nothing else by
/// anything.
bool fk_plan_read_edit(fk_plan *plan, fk_planned_op *step, fk_walk *at);

/// Whether the base lacks `key`, or a step has removed it.
bool fk_plan_require_absent(fk_plan *plan, const void *key);

/// Whether no earlier step has added this key, or in an interner this text.
bool fk_plan_require_first(fk_plan *plan, const void *key);

#endif
