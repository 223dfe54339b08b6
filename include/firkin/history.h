/// @file
/// Rollback: snapshots of a world at its last few ticks.
#ifndef FK_HISTORY_H
#define FK_HISTORY_H

#include <firkin/world.h>

FK_BEGIN_C

#define FK_MAX_HISTORY_LENGTH 65536

typedef struct fk_history fk_history;

/// Keeps the last `length` ticks that are recorded. The world must outlive it. Each tick is a copy
/// of the world. If that has a tracked component at the first record, there is one copy, and each
/// tick is what has changed. Memory is reused from tick to tick.
FK_API fk_status fk_history_create(fk_history **history, fk_world *world, fk_allocator allocator,
                                   size_t length);

/// `history` may be NULL.
FK_API void fk_history_free(fk_history *history);

/// Records the world as `tick`. It forgets that tick and all later ones, or else the oldest if the
/// history is full.
FK_API fk_status fk_history_record(fk_history *history, uint64_t tick);

/// Makes the world what it was. FK_NOT_FOUND if the tick is not held, and FK_FULL if a
/// component that has been tracked since has taken its room.
FK_API fk_status fk_history_restore(fk_history *history, uint64_t tick);

/// The world as it was, for reading, or NULL. It lasts until the tick is forgotten. In a debug
/// build, a write to it is an assertion when the tick is next asked for, restored or forgotten.
/// With tracked components the first call for a tick writes to the history: it makes the copy, and
/// gives NULL for lack of memory.
FK_API const fk_world *fk_history_world(const fk_history *history, uint64_t tick);

/// How many ticks are held, and the tick that is `age` records older than the newest.
FK_API FK_PURE size_t fk_history_count(const fk_history *history);
FK_API FK_PURE uint64_t fk_history_tick_at(const fk_history *history, size_t age);

typedef enum fk_change_kind {
    FK_CHANGE_REMOVED = 1,
    FK_CHANGE_ADDED,
    FK_CHANGE_EDITED
} fk_change_kind;

/// A place in a visit of one component's changes.
typedef struct fk_change {
    fk_entity entity;
    fk_change_kind kind;
    const fk_world *past; ///< For the values that were.
    // The rest is private.
    const fk_world *world;
    fk_component component;
    uint32_t row, end_row;
    uint64_t epoch;
} fk_change;

/// Begins a visit of the entities whose component is not what it was at `tick`: first those that
/// have lost it or are gone, and then those that have gained it or have other bytes in it. For a
/// tracked component or a tag, the time follows the edits. It fails as fk_history_world() does,
/// with FK_NOT_FOUND or FK_NO_MEMORY, and then visits nothing.
///
///     fk_change change;
///     fk_history_changes(&change, history, tick, wall_id);
///     while (fk_change_next(&change)) ... change.entity, change.kind ...
FK_API fk_status fk_history_changes(fk_change *change, const fk_history *history, uint64_t tick,
                                    fk_component component);

/// Meanwhile, do not record or restore, and let no entity gain or lose that component.
FK_API bool fk_change_next(fk_change *change);

/// Turns the world of `tick` into that of the next one.
typedef void (*fk_world_step)(void *context, fk_world *world, uint64_t tick);

/// Takes one step from `tick` and records both ends. Then it goes back as far as the history has
/// every tick, takes each step again, and compares. If a result differs it gives FK_MISMATCH, and
/// appends a line like `tick 8: 3v1.body.x: 1 != 2`, with the first result on the left. It does so
/// too for a tracked component that was written without an `edit` verb.
/// The world is left as the first step made it, or as it was if that cannot be recorded.
/// FK_INVALID for a history of one tick.
FK_API fk_status fk_history_sync_test(fk_history *history, uint64_t tick, fk_world_step step,
                                      void *context, fk_allocator scratch, fk_string *out);

FK_END_C

#include <firkin/detail/checked_history.h>

#endif
