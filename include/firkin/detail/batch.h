// The search for batches. It goes through the rows of one required component, the leading term, and
// finds several batches at a time. What it has found holds until the world's count of changes moves
// on.
#ifndef FK_DETAIL_BATCH_H
#define FK_DETAIL_BATCH_H

#include <firkin/query.h>

FK_BEGIN_C

#define FK_MOST_FOUND 32
#define FK_BATCH_TERMS 16 // For `all` and `maybe`.

/// A component that is required or optional.
typedef struct fk_batch_term {
    uint64_t tag;       // fk_batch_tag(), or 0 for a place that has no term.
    uint32_t component; // 0 there too.
    uint32_t size;      // 0 for what is no struct.
} fk_batch_term;

typedef struct fk_batch_search {
    uint64_t changes_seen;
    size_t found_count;
    fk_filter filter;
    uint32_t part, parts;
    bool has_begun;    // Until then, nothing below is set.
    uint64_t revision; // Of the filter's storages together.
    uint32_t next_row, end_row;
    // A term is at its component's number modulo their count or, if that is taken, at a later
    // place.
    fk_batch_term terms[FK_BATCH_TERMS];
    uint8_t order[FK_BATCH_TERMS]; // Their places: the leading one, the other required, the rest.
    uint8_t term_count, required_count, excluded_count;
    uint32_t excluded[FK_MAX_QUERY_TERMS];
    // By batch. An array is NULL where the batch lacks the term.
    uint32_t rows[FK_MOST_FOUND], lengths[FK_MOST_FOUND];
    void *arrays[FK_BATCH_TERMS][FK_MOST_FOUND];
} fk_batch_search;

/// Stands for a component and the key of its struct, so that one comparison checks both.
FK_INLINE uint64_t fk_batch_tag(fk_component component, uint64_t key) {
    return key ^ (uint64_t)component.index << 32;
}

/// The place of a component's term, or FK_BATCH_TERMS.
FK_API FK_PURE size_t fk_batch_find_term(const fk_batch_search *search, fk_component component);

/// Whether the filter's storages have the rows that they had when the search began.
FK_API FK_PURE bool fk_batch_search_holds(const fk_world *world, const fk_batch_search *search);

/// Finds more batches, after the first `done` of those that it has.
FK_API bool fk_batch_seek(const fk_world *world, fk_batch_search *search, size_t done);

FK_END_C

#endif
