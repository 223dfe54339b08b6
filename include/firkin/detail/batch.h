// The search for batches. It goes through the rows of one required component, the first term, and
// finds several batches at a time. What it has found holds until the world's count of changes moves
// on.
#ifndef FK_DETAIL_BATCH_H
#define FK_DETAIL_BATCH_H

#include <firkin/query.h>

FK_BEGIN_C

#define FK_MOST_FOUND 32

typedef struct fk_batch_term {
    uint32_t component, size;
    uint64_t key;
    unsigned char *structs;
} fk_batch_term;

typedef struct fk_batch_search {
    uint64_t changes_seen;
    uint64_t revision; // Of the filter's storages together.
    size_t found_count;
    size_t term_count, required_count, excluded_count;
    uint32_t next_row, end_row;
    const uint32_t *slots; // Of the first term.
    fk_batch_term terms[2 * FK_MAX_QUERY_TERMS];
    uint32_t excluded[FK_MAX_QUERY_TERMS];
    // By batch. A row is FK_NO_INDEX where the batch lacks the term.
    uint32_t lengths[FK_MOST_FOUND];
    uint32_t rows[2 * FK_MAX_QUERY_TERMS][FK_MOST_FOUND];
} fk_batch_search;

/// Whether the filter's storages have the rows that they had when the search began.
FK_API FK_PURE bool fk_batch_search_holds(const fk_world *world, const fk_batch_search *search);

/// Finds more batches, after the first `done` of those that it has.
FK_API bool fk_batch_seek(const fk_world *world, fk_batch_search *search, size_t done);

FK_END_C

#endif
