// Every container keeps its entries in one row of places, some of which are empty. This gives that
// row 64 places at a time, for loops that a call per entry would slow down.
#ifndef FK_CONTAINERS_ENTRY_SPAN_H
#define FK_CONTAINERS_ENTRY_SPAN_H

#include "containers/tree.h"

#define FK_SPAN_STEP 64

/// It lasts until the container changes. With no marks, every place from `first` to `end` is used.
struct fk_entry_span {
    const fk_type *type;
    const fk_header *block;
    unsigned char *entries;
    size_t first, end;
    size_t count;           ///< Of the entries among those places.
    size_t wrapped;         ///< In a deque, so many more follow at the start of the body.
    const uint8_t *control; ///< A table's marks.
    const uint32_t *marks;  ///< Or these, where UINT32_MAX says what `mark_is_use` says.
    size_t mark_stride;
    bool mark_is_use;
    const fk_tree_node *leaves; ///< Or the sizes of these.
    void (*view)(fk_walk *walk);
};

/// `ops` are those of the type. Filling in place spares a copy, which would show in a small block.
static inline void fk_entry_span_init(fk_entry_span *span, const fk_kind_ops *ops,
                                      const fk_type *type, const fk_header *block) {
    *span = (fk_entry_span){.type = type,
                            .block = block,
                            .entries = fk_body(type, block),
                            .end = block->count,
                            .count = block->count,
                            .view = ops->view};
    if (ops->fit_span) ops->fit_span(span);
}

fk_entry_span fk_entry_span_of(const fk_type *type, const fk_header *block);

/// Makes it the span of the wrapped entries. False if there are none.
///
///     do ... while (fk_entry_span_wrap(&span));
static inline bool fk_entry_span_wrap(fk_entry_span *span) {
    if (span->wrapped == 0) return false;
    span->entries = fk_body(span->type, span->block);
    span->count = span->end = span->wrapped;
    span->wrapped = 0;
    return true;
}

/// Bit i is set if place `from + i` has an entry. `from` may lie past the end.
uint64_t fk_entry_span_in_use(const fk_entry_span *span, size_t from);

static inline bool fk_entry_span_has(const fk_entry_span *span, size_t place) {
    if (place < span->first || place >= span->end) return false;
    if (span->control) return span->control[place] != 0;
    if (span->leaves) return place % FK_TREE_WIDTH < span->leaves[place / FK_TREE_WIDTH].size;
    return !span->marks ||
           (span->marks[place * span->mark_stride] == UINT32_MAX) == span->mark_is_use;
}

static inline unsigned char *fk_entry_span_entry(const fk_entry_span *span, size_t place) {
    return span->entries + place * span->type->entry_size;
}

/// Sets the key and the value of `at`, which cannot be walked on from there.
static inline void fk_entry_span_show(const fk_entry_span *span, size_t place, fk_walk *at) {
    FK_ASSERT(fk_entry_span_has(span, place), "the place has an entry");
    at->type = span->type;
    at->cursor.block = (fk_header *)span->block;
    at->cursor.entry = fk_entry_span_entry(span, place);
    at->cursor.place = place;
    at->cursor.ordinal = 0;
    fk_walk_show(at, span->view);
}

/// Visits the entries by ascending place, which in an ordered container is their order.
///
///     for (fk_scan scan = {.span = &span}; fk_scan_next(&scan);) ...
typedef struct fk_scan {
    const fk_entry_span *span;
    fk_walk at;
    size_t top; // Bit 0 of `pending` is one step below this.
    uint64_t pending;
} fk_scan;

static inline bool fk_scan_next(fk_scan *scan) {
    for (; !scan->pending; scan->top += FK_SPAN_STEP) {
        if (scan->top >= scan->span->end) return false;
        scan->pending = fk_entry_span_in_use(scan->span, scan->top);
    }
    fk_entry_span_show(scan->span, scan->top - FK_SPAN_STEP + fk_lowest_bit(scan->pending),
                       &scan->at);
    scan->pending &= scan->pending - 1;
    return true;
}

#endif
