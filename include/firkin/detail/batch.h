// The search for batches. It goes through the rows of one required component, the leading term, and
// finds several batches at a time. What it has found holds until the world's count of changes moves
// on.
#ifndef FK_DETAIL_BATCH_H
#define FK_DETAIL_BATCH_H

#include <firkin/query.h>

FK_BEGIN_C

#define FK_MOST_FOUND 64
#define FK_BATCH_TERMS 16 // For `all` and `maybe`.

typedef struct fk_batch_search {
    // Less than gcc gives a large variable would make it copy the whole on returning it.
    FK_ALIGNAS(16) uint64_t changes_seen;
    uint64_t pending; // A bit for each batch that is found and still to come.
    fk_filter filter;
    uint32_t part, parts;
    bool has_begun;    // Until then, nothing below is set.
    uint64_t revision; // Of the filter's storages together.
    uint32_t next_row, end_row;
    // A term is a required or optional component. Its place is its component's number modulo their
    // count or, if that is taken, a later one.
    uint16_t components[FK_BATCH_TERMS]; // 0 for a place that has no term.
    uint64_t tags[FK_BATCH_TERMS];       // fk_batch_tag(), or 0 unless it is a required one.
    uint8_t order[FK_BATCH_TERMS]; // Their places: the leading one, the other required, the rest.
    uint8_t term_count, required_count, excluded_count;
    bool ignores_runs; // The filter names the store of lists, of which a run tells nothing.
    uint32_t excluded[FK_MAX_QUERY_TERMS];
    unsigned char *cells[FK_BATCH_TERMS];
    uint64_t present[FK_BATCH_TERMS]; // A bit for each batch that has the term.
    // By batch.
    FK_ALIGNAS(16) uint32_t lengths[FK_MOST_FOUND], rows[FK_BATCH_TERMS][FK_MOST_FOUND];
} fk_batch_search;

/// Stands for a component and the key of its struct, so that one comparison checks both.
FK_INLINE uint64_t fk_batch_tag(fk_component component, uint64_t key) {
    return key ^ (uint64_t)component.index << 32;
}

/// The place of a component's term, or FK_BATCH_TERMS.
FK_API FK_PURE size_t fk_batch_find_term(const fk_batch_search *search, fk_component component);

/// Whether the filter's storages have the rows that they had when the search began.
FK_API FK_PURE bool fk_batch_search_holds(const fk_world *world, const fk_batch_search *search);

/// Finds more batches, from the first that is pending or else after the last.
FK_API bool fk_batch_seek(const fk_world *world, fk_batch_search *search);

FK_END_C

#endif
