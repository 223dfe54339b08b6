// A history is a ring of snapshots, by ascending tick. Each has a copy of the world's block or, if
// the world had marks at the first record, a log (undo_log.h) and a copy only once it is read.
#ifndef FK_WORLD_HISTORY_H
#define FK_WORLD_HISTORY_H

#include "world/undo_log.h"

#include <firkin/history.h>

/// Memory for the bytes of a block.
typedef struct fk_block_copy {
    unsigned char *memory, *bytes;
    size_t room;
} fk_block_copy;

typedef struct fk_world_snapshot {
    uint64_t tick;
    size_t size;
    fk_block_copy copy;
    bool has_copy; ///< Of this tick.
    fk_world world;
    uint64_t hash; ///< Of the copy, if the history is checked.
    fk_undo_log log;
    /// Wherever the world differs from this tick, or from the copy, it has a mark from that epoch
    /// on.
    uint64_t epoch, copy_epoch;
} fk_world_snapshot;

struct fk_history {
    fk_world *world;
    fk_allocator allocator;
    fk_alarm alarm;
    size_t length, oldest, count;
    fk_block_copy mirror; ///< It has no memory unless the history keeps logs.
    size_t mirrored;      ///< The place of the snapshot that was last recorded or restored.
    fk_undo_log spare_log;
    fk_world_snapshot snapshots[];
};

/// By its place, from the oldest.
static inline fk_world_snapshot *fk_snapshot_at(const fk_history *history, size_t place) {
    return (fk_world_snapshot *)&history->snapshots[(history->oldest + place) % history->length];
}

/// The history's count if it does not hold the tick.
size_t fk_place_of_tick(const fk_history *history, uint64_t tick);

/// The offset of a byte that was written with no mark since the last record or restore, or 0.
/// All such writes then have marks.
size_t fk_history_catch_unmarked_write(const fk_history *history);

#endif
