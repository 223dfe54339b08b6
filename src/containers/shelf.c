#include "containers/shelf.h"

#include "containers/table.h"

fk_shelf fk_shelf_of(const fk_type *type, const fk_header *block) {
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_shelf shelf = {.type = type,
                      .block = block,
                      .entries = fk_body(type, block),
                      .end = block->count,
                      .view = ops->view};
    if (ops->shelve) ops->shelve(&shelf);
    return shelf;
}

// One bit for each word that is not UINT32_MAX. Compilers vectorise a constant count and stride.
FK_INLINE uint64_t unmarked(const uint32_t *words, size_t count, size_t stride) {
    uint8_t is_marked[FK_SHELF_STEP] = {0};
    for (size_t i = 0; i < count; i++) is_marked[i] = words[i * stride] == UINT32_MAX;
    return fk_bytes_below(is_marked, 1);
}

static uint64_t by_marks(const fk_shelf *shelf, size_t from, size_t count) {
    const uint32_t *words = shelf->marks + from * shelf->mark_stride;
    uint64_t found = count == FK_SHELF_STEP && shelf->mark_stride == 1
                         ? unmarked(words, FK_SHELF_STEP, 1)
                         : unmarked(words, count, shelf->mark_stride);
    return shelf->mark_is_use ? ~found : found;
}

uint64_t fk_shelf_in_use(const fk_shelf *shelf, size_t from) {
    if (shelf->control && from + FK_SHELF_STEP <= shelf->end)
        return fk_table_used_from(shelf->control + from, FK_SHELF_STEP);
    if (from >= shelf->end || from + FK_SHELF_STEP <= shelf->first) return 0;
    size_t count = fk_min_size(shelf->end - from, FK_SHELF_STEP);
    uint64_t used = fk_low_bits(UINT64_MAX, (unsigned)count);
    if (from < shelf->first) used &= UINT64_MAX << (shelf->first - from);
    if (shelf->marks) return used & by_marks(shelf, from, count);
    return shelf->control ? used & fk_table_used_from(shelf->control + from, count) : used;
}
