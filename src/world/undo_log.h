// How a history keeps a world that has marks: as one *mirror* of its block, and for each tick a log
// of the lines that differ from the tick before.
//
// A log has those lines as they are on the side where the mirror is not. So swapping them takes the
// mirror a tick back or forth, and leaves the log ready for the other way.
#ifndef FK_WORLD_UNDO_LOG_H
#define FK_WORLD_UNDO_LOG_H

#include "world/world.h"

typedef struct fk_logged_line {
    uint32_t offset;
    unsigned char bytes[FK_LINE];
} fk_logged_line;

/// A line may be in it more than once, so it is undone from its end.
typedef struct fk_undo_log {
    fk_logged_line *lines;
    size_t count, capacity;
} fk_undo_log;

void fk_undo_log_free(fk_undo_log *log, fk_allocator allocator);

/// Copies those lines of a block that were marked in the epochs, and marks them again in `marks`,
/// unless that is NULL.
void fk_copy_marked(unsigned char *to, const unsigned char *from, size_t size, fk_epochs epochs,
                    const fk_mark_table *marks);

/// The same from the world to its mirror, which adds what it had to the log. False for lack of
/// memory, with nothing changed.
bool fk_update_mirror(unsigned char *mirror, const fk_world *world, fk_epochs epochs,
                      fk_undo_log *log, fk_allocator allocator);

/// Swaps the lines of the log with those of the mirror.
void fk_swap_lines(const fk_undo_log *log, unsigned char *mirror, bool goes_back);

/// Writes them to the first `size` bytes of a copy of the mirror instead.
void fk_copy_lines(const fk_undo_log *log, unsigned char *copy, size_t size, bool goes_back);

/// Marks the lines that can change with no mark, and differ from the mirror's `size` bytes.
void fk_mark_untracked_changes(const fk_world *world, const unsigned char *mirror, size_t size);

/// The offset of a byte that differs though its line was not marked in those epochs, or 0.
size_t fk_find_unmarked_write(const fk_world *world, const unsigned char *mirror, fk_epochs epochs);

/// The used part, in whole lines.
static inline size_t fk_world_extent(const fk_world *world) {
    return (size_t)fk_align_up(fk_world_used(world), FK_LINE);
}

#endif
