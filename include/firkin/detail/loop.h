// How a loop notices that its container has changed under it.
//
// Whatever removes or reorders entries notes that in the handle, and a view's in its world. A step
// compares those notes and the count with what it last saw, and if they differ the kind's `resume`
// fits the cursor to the block. No call here writes memory, so a compiler drops all of it from a
// loop that changes nothing.
#ifndef FK_DETAIL_LOOP_H
#define FK_DETAIL_LOOP_H

#include <firkin/detail/block.h>
#include <firkin/hash.h>

FK_BEGIN_C

/// What each sort of edit adds to a handle's `edits`. A removal adds 1.
#define FK_EDIT_REORDER (1ULL << 32)
#define FK_EDIT_COLUMN (1ULL << 48)

/// The state of a container's handle.
typedef struct fk_marks {
    const fk_header *block;
    fk_counter edits, host_changes;
} fk_marks;

typedef struct fk_watch {
    const fk_container *container;
    const fk_host *host; // Never NULL, since a load under a condition would stay in its loop.
    // How the loop found it. These never change, so that a compiler can see through comparisons.
    fk_marks first;
    const fk_header *first_block;
    uint32_t first_count;
    // What it saw last.
    uint32_t logged_edits;
    uint8_t column_edits; // Of the column that it goes by.
    fk_marks last;
} fk_watch;

/// What has happened to a block since a cursor was last used.
typedef struct fk_loop_change {
    uint32_t removed;
    bool has_only_removals; ///< If not, `removed` is 0 and the cursor has no entry.
    bool is_resized;        ///< Or emptied, which is taken for no removal.
} fk_loop_change;

FK_API extern const fk_host fk_no_host;

/// The block or, if the handle was freed meanwhile, one for which fk_is_gone() holds.
FK_API FK_PURE fk_header *fk_block_or_gone(const fk_container *container);

FK_API void fk_log_edit(const fk_container *view, fk_counter amount, uint32_t index);

/// The sum of what the block's other views have logged since the host's count was `since`. It has a
/// reorder for each edit whose index the cursor cannot follow.
FK_API FK_PURE fk_counter fk_edits_by_other_views(const fk_container *view, uint32_t since,
                                                  size_t place, unsigned column);

FK_INLINE void fk_note_edit(fk_container *container, fk_counter amount, size_t index) {
    container->edits += amount;
    if (FK_UNLIKELY(container->host)) fk_log_edit(container, amount, (uint32_t)index);
}

FK_INLINE void fk_note_removals(fk_container *container, size_t count) {
    fk_note_edit(container, count, 0);
}

/// In an array or a deque, only the index tells which element it was.
FK_INLINE void fk_note_removals_at(fk_container *array, size_t index, size_t count) {
    array->removed_index = (uint32_t)index;
    fk_note_edit(array, count, index);
}

FK_INLINE void fk_note_reorder(fk_container *container) {
    fk_note_edit(container, FK_EDIT_REORDER, 0);
}

// By members: a copy of the whole could be taken for a store to the container.
FK_INLINE void fk_marks_read(fk_marks *marks, const fk_watch *watch) {
    marks->block = watch->container->block;
    marks->edits = watch->container->edits;
    marks->host_changes = watch->host->changes;
}

FK_INLINE bool fk_may_have_moved(const fk_watch *watch, const fk_marks *marks) {
    return ((uintptr_t)watch->container->block ^ (uintptr_t)marks->block) |
           (watch->container->edits ^ marks->edits) | (watch->host->changes ^ marks->host_changes);
}

FK_INLINE void fk_watch_update(const fk_type *type, fk_watch *watch, const fk_cursor *cursor) {
    fk_marks_read(&watch->last, watch);
    watch->logged_edits = watch->host->edit_count;
    if (type->kind == FK_KIND_COLUMN_MAP)
        watch->column_edits = watch->container->column_edits[cursor->column];
}

/// Comes after all else is written to the iterator, which could be taken for changing the marks.
FK_INLINE void fk_watch_begin(const fk_type *type, fk_watch *watch, const fk_container *container,
                              const fk_cursor *cursor) {
    watch->container = container;
    watch->host = container->host ? container->host : &fk_no_host;
    fk_marks_read(&watch->first, watch);
    const fk_header *block = cursor->block;
#ifdef __clang__
    __asm__("" : "+r"(block)); // Or it would reuse a count that it read before those writes.
#endif
    watch->first_block = block;
    watch->first_count = block->count;
    fk_watch_update(type, watch, cursor);
}

/// What a debug build remembers of the current key. Not forced inline, since it is large at -O0.
static inline uint64_t fk_key_identity(const unsigned char *key, size_t size) {
    return size <= 8 ? fk_load(key, size) : fk_hash_bytes(key, size, 0);
}

/// Leaves the cursor of a hashed kind no further step.
FK_INLINE void fk_cursor_end(fk_cursor *cursor) {
    cursor->entry = NULL;
    cursor->pending = 0;
    cursor->top = cursor->top_ahead = cursor->bottom = cursor->left = 0;
    cursor->upcoming = FK_NO_INDEX;
}

/// Works out what has happened to the cursor's block, for the kind's `resume`.
FK_INLINE fk_loop_change fk_cursor_compare(fk_cursor *cursor, bool is_reordered) {
    const fk_header *block = cursor->block;
    fk_loop_change change = {0, true, true};
    if (block->count == 0) {
        cursor->entry = NULL;
    } else {
        change.is_resized = block->capacity != cursor->capacity;
        change.has_only_removals =
            !is_reordered && !change.is_resized && block->count <= cursor->count;
        if (change.has_only_removals)
            change.removed = cursor->count - block->count;
        else
            cursor->entry = NULL;
    }
    cursor->count = block->count;
    cursor->capacity = block->capacity;
    return change;
}

// A copy of a handle leaves no notes, and the log is short, so the count has the last word.
FK_INLINE bool fk_watch_saw_reorder(const fk_type *type, const fk_watch *watch,
                                    const fk_cursor *cursor) {
    const fk_container *container = watch->container;
    const fk_counter own = container->edits - watch->last.edits;
    const unsigned column = cursor->route ? cursor->column : FK_MAX_COLUMNS;
    fk_counter edits = own;
    if (watch->host->edit_count != watch->logged_edits)
        edits += fk_edits_by_other_views(container, watch->logged_edits, cursor->place, column);
    const uint32_t removals = (uint32_t)edits, count = cursor->block->count;
    if ((uint16_t)(edits / FK_EDIT_REORDER) || (uint64_t)count + removals > cursor->count)
        return true;
    if (type->kind == FK_KIND_COLUMN_MAP)
        return cursor->route && container->column_edits[column] != watch->column_edits;
    return (type->kind == FK_KIND_ARRAY || type->kind == FK_KIND_STRING ||
            type->kind == FK_KIND_DEQUE) &&
           count != cursor->count &&
           (removals != 1 || ((uint32_t)own && container->removed_index != cursor->place));
}

/// Comes before each use of the cursor. If it is true, the kind's `resume` has to follow.
FK_INLINE bool fk_loop_has_changed(const fk_type *type, fk_watch *watch, fk_cursor *cursor,
                                   fk_loop_change *change) {
    const fk_container *container = watch->container;
#ifdef NDEBUG
    if (FK_LIKELY(!fk_may_have_moved(watch, &watch->first) &&
                  watch->first_block->count == watch->first_count))
        return false;
#else
    (void)fk_readable(container);
#endif
    if (fk_may_have_moved(watch, &watch->last)) {
        const uintptr_t offset = (uintptr_t)cursor->entry - (uintptr_t)cursor->block;
        cursor->block = fk_block_or_gone(container);
        if (cursor->entry) cursor->entry = (unsigned char *)cursor->block + offset;
    } else if (cursor->block->count == cursor->count &&
               watch->host->edit_count == watch->logged_edits) {
        return false;
    }
    *change = fk_cursor_compare(cursor, fk_watch_saw_reorder(type, watch, cursor));
    fk_watch_update(type, watch, cursor);
    return true;
}

/// Takes what `resume` returned.
FK_INLINE void fk_loop_assert(bool is_resumed, fk_loop_change change) {
    FK_ASSERT(is_resumed && change.has_only_removals,
              "while iterating, an entry other than the current one was removed, or one was added "
              "or moved, or the capacity changed");
}

/// Comes first in an iterator's verbs. A function would be optimised once more for each stamp.
#define FK_CATCH_UP(type, resume, it)                                                              \
    do {                                                                                           \
        fk_loop_change fk_change;                                                                  \
        if (fk_loop_has_changed(type, &(it)->watch, &(it)->cursor, &fk_change))                    \
            fk_loop_assert(resume(type, &(it)->cursor, fk_change), fk_change);                     \
    } while (0)

/// Whether there is a current entry to remove. If so, fk_loop_end_removal() follows its removal.
FK_INLINE bool fk_loop_begin_removal(const fk_watch *watch, const fk_cursor *cursor) {
    (void)fk_writable(watch->container);
    FK_ASSERT(cursor->entry, "the iterator is not at an entry");
    return cursor->entry != NULL;
}

FK_INLINE void fk_loop_end_removal(fk_cursor *cursor) {
    cursor->count = cursor->block->count;
    cursor->entry = NULL;
}

FK_END_C

#endif
