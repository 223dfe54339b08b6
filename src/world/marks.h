// Which bytes of a world's block have been written, and when. A world has marks from its first
// tracked component on. They lie after the block, and no restore takes them back.
//
// The library marks all that it writes, allocates or frees, but for the block's head, which is the
// part before the first chunk. `T_edit` marks what the game writes, and for a container its cell
// too. So only the head and the components that are not tracked can change with no mark.
//
// A mark is the number of the current epoch, for each line and each page of lines. A reader ends
// the epoch and keeps the number of the next, so any number of readers can each follow at its pace.
#ifndef FK_WORLD_MARKS_H
#define FK_WORLD_MARKS_H

#include "base/atomic.h"

#define FK_LINE 64
#define FK_MARKED_PAGE ((size_t)64 * FK_LINE)
/// The checksum has a word of cache for each run of this many bytes (checksum.c).
#define FK_BYTES_PER_SUM 128

typedef struct fk_mark_table {
    uint32_t *lines, *pages;
    uint64_t epoch; ///< From 1.
    fk_spin_lock epoch_lock;
    // The checksum's cache, which one thread at a time has.
    fk_atomic_number is_hashing;
    uint64_t hashed_since, entities_sum;
    uint64_t *sums, *storage_sums;
} fk_mark_table;

/// The bytes that the marks of a block of that size take, the same on every platform.
size_t fk_marks_size(size_t block_size, uint32_t storage_count);

/// `memory` is zeroed, and aligned to 64.
fk_mark_table *fk_marks_init(void *memory, size_t block_size, uint32_t storage_count);

/// Several threads may mark at once.
FK_INLINE void fk_mark_bytes(const fk_mark_table *marks, size_t offset, size_t size) {
    const uint32_t epoch = (uint32_t)marks->epoch;
    uint32_t *lines = marks->lines, *pages = marks->pages;
    if (size == 0) return;
    // How many lines a small struct touches is random, so the ends are marked with no branch.
    const size_t last = offset + size - 1;
    fk_atomic_put_word(&lines[last / FK_LINE], epoch);
    fk_atomic_put_word(&pages[last / FK_MARKED_PAGE], epoch);
    for (size_t done = 0; done < size; done += FK_LINE) {
        fk_atomic_put_word(&lines[(offset + done) / FK_LINE], epoch);
        fk_atomic_put_word(&pages[(offset + done) / FK_MARKED_PAGE], epoch);
    }
}

/// A run of epochs. With no marks, it stands for every byte.
typedef struct fk_epochs {
    const fk_mark_table *marks;
    uint32_t first, span;
} fk_epochs;

#define FK_ALL_EPOCHS ((fk_epochs){NULL, 0, 0})

/// Ends the epoch, and returns the number of the next. `marks` may be NULL, which gives 0.
uint64_t fk_end_epoch(fk_mark_table *marks);

/// Those from `first` to before `end`. A `first` of 0 stands for every byte.
fk_epochs fk_epochs_between(const fk_mark_table *marks, uint64_t first, uint64_t end);

typedef struct fk_range {
    size_t start, end;
} fk_range;

/// The first run of bytes from `start` on whose lines were last marked in those epochs. It is empty
/// and at `end` if there is none. A line that was marked 2^32 epochs earlier counts too.
fk_range fk_next_marked(fk_epochs epochs, size_t start, size_t end);

static inline bool fk_is_marked(fk_epochs epochs, size_t start, size_t end) {
    return fk_next_marked(epochs, start, end).start < end;
}

/// The same as fk_next_marked() for the elements of an array, which lies at that offset.
fk_range fk_next_marked_rows(fk_epochs epochs, size_t array, size_t size, size_t start, size_t end);

#define FK_MOST_LISTED_LINES 256

/// Lists the offsets of such lines from `*start` on, as many as fit, and moves that past them. Both
/// bounds are multiples of FK_LINE. Returns 0 at the end. A loop over the list can prefetch.
size_t fk_list_marked(fk_epochs epochs, size_t *start, size_t end,
                      uint32_t lines[FK_MOST_LISTED_LINES]);

#endif
