#include "containers/entry_span.h"

#include "containers/table.h"

fk_entry_span fk_entry_span_of(const fk_type *type, const fk_header *block) {
    fk_entry_span span;
    fk_entry_span_init(&span, fk_ops_of(type), type, block);
    return span;
}

// One bit for each word that is not UINT32_MAX. Compilers vectorise a constant count and stride.
FK_INLINE uint64_t unmarked(const uint32_t *words, size_t count, size_t stride) {
    uint8_t is_marked[FK_SPAN_STEP] = {0};
    for (size_t i = 0; i < count; i++) is_marked[i] = words[i * stride] == UINT32_MAX;
    return fk_bytes_below(is_marked, 1);
}

static uint64_t by_marks(const fk_entry_span *span, size_t from, size_t count) {
    const uint32_t *words = span->marks + from * span->mark_stride;
    uint64_t found = count == FK_SPAN_STEP && span->mark_stride == 1
                         ? unmarked(words, FK_SPAN_STEP, 1)
                         : unmarked(words, count, span->mark_stride);
    return span->mark_is_use ? ~found : found;
}

static uint64_t by_leaves(const fk_entry_span *span, size_t from, size_t count) {
    FK_ASSERT(from % FK_TREE_WIDTH == 0, "a step starts at a leaf");
    uint64_t used = 0;
    for (size_t at = 0; at < count; at += FK_TREE_WIDTH)
        used |= (((uint64_t)1 << span->leaves[(from + at) / FK_TREE_WIDTH].size) - 1) << at;
    return used;
}

uint64_t fk_entry_span_in_use(const fk_entry_span *span, size_t from) {
    if (span->control && from + FK_SPAN_STEP <= span->end)
        return fk_table_used_from(span->control + from, FK_SPAN_STEP);
    if (from >= span->end || from + FK_SPAN_STEP <= span->first) return 0;
    size_t count = fk_min_size(span->end - from, FK_SPAN_STEP);
    uint64_t used = fk_low_bits(UINT64_MAX, (unsigned)count);
    if (from < span->first) used &= UINT64_MAX << (span->first - from);
    if (span->leaves) return by_leaves(span, from, count);
    if (span->marks) return used & by_marks(span, from, count);
    return span->control ? used & fk_table_used_from(span->control + from, count) : used;
}
