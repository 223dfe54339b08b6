// Every container keeps its entries in one row of places, some of which are empty. This gives that
// row 64 places at a time, for loops that a call per entry would slow down.
#ifndef FK_CONTAINERS_SHELF_H
#define FK_CONTAINERS_SHELF_H

#include "containers/kind.h"

#define FK_SHELF_STEP 64

/// It lasts until the container changes. With no marks, every place from `first` to `end` is used.
struct fk_shelf {
    const fk_type *type;
    const fk_header *block;
    unsigned char *entries;
    size_t first, end;
    const uint8_t *control; ///< A table's marks.
    const uint32_t *marks;  ///< Or these, where UINT32_MAX says what `mark_is_use` says.
    size_t mark_stride;
    bool mark_is_use;
    void (*view)(fk_walk *walk);
};

fk_shelf fk_shelf_of(const fk_type *type, const fk_header *block);

/// Bit i is set if place `from + i` has an entry. `from` may lie past the end.
uint64_t fk_shelf_in_use(const fk_shelf *shelf, size_t from);

static inline bool fk_shelf_has(const fk_shelf *shelf, size_t place) {
    if (place < shelf->first || place >= shelf->end) return false;
    if (shelf->control) return shelf->control[place] != 0;
    return !shelf->marks ||
           (shelf->marks[place * shelf->mark_stride] == UINT32_MAX) == shelf->mark_is_use;
}

static inline unsigned char *fk_shelf_entry(const fk_shelf *shelf, size_t place) {
    return shelf->entries + place * shelf->type->entry_size;
}

/// Sets the key and the value of `at`, which cannot be walked on from there.
static inline void fk_shelf_show(const fk_shelf *shelf, size_t place, fk_walk *at) {
    at->type = shelf->type;
    at->cursor.block = (fk_header *)shelf->block;
    at->cursor.entry = fk_shelf_entry(shelf, place);
    at->cursor.place = place;
    at->cursor.ordinal = 0;
    fk_walk_show(at, shelf->view);
}

/// Visits the entries by ascending place, which in an ordered container is their order.
///
///     for (fk_sweep sweep = {.shelf = &shelf}; fk_sweep_next(&sweep);) ...
typedef struct fk_sweep {
    const fk_shelf *shelf;
    fk_walk at;
    size_t top; // Bit 0 of `pending` is one step below this.
    uint64_t pending;
} fk_sweep;

static inline bool fk_sweep_next(fk_sweep *sweep) {
    for (; !sweep->pending; sweep->top += FK_SHELF_STEP) {
        if (sweep->top >= sweep->shelf->end) return false;
        sweep->pending = fk_shelf_in_use(sweep->shelf, sweep->top);
    }
    fk_shelf_show(sweep->shelf, sweep->top - FK_SHELF_STEP + fk_lowest_bit(sweep->pending),
                  &sweep->at);
    sweep->pending &= sweep->pending - 1;
    return true;
}

#endif
