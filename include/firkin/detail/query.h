// The steps of a query. Each component has a bit for each slot, so 64 slots are matched at a time.
// What the query has looked up holds until the world's count of changes moves on.
//
// No call is given the query's address, and the loops over its terms are unrolled. So a compiler
// keeps it in registers, and works out which term a component is while it compiles.
#ifndef FK_DETAIL_QUERY_H
#define FK_DETAIL_QUERY_H

#include <firkin/detail/storage.h>

FK_BEGIN_C

#if defined(__clang__)
#define FK_UNROLL_TERMS _Pragma("unroll")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define FK_UNROLL_TERMS _Pragma("GCC unroll 8")
#else
#define FK_UNROLL_TERMS
#endif

typedef struct fk_query_terms {
    uint32_t components[FK_MAX_QUERY_TERMS];
    size_t count;
    fk_component excluded[FK_MAX_QUERY_TERMS]; // Up to a null one.
    uint64_t last_birth;                       // Those that are spawned after it are not visited.
} fk_query_terms;

/// The matches among up to 64 slots, and where their structs are.
typedef struct fk_query_batch {
    uint64_t pending; // Those still to visit.
    uint32_t first_rank, first_slot;
    const fk_slot *generations; // From that slot on, as are the rows.
    const uint32_t *rows[FK_MAX_QUERY_TERMS];
    unsigned char *structs[FK_MAX_QUERY_TERMS];
    uint32_t sizes[FK_MAX_QUERY_TERMS]; // 0 for what is no struct.
} fk_query_batch;

/// No slot that was ever used has a rank from this on.
FK_API FK_PURE uint64_t fk_rank_end(const fk_world *world);

/// It rises with each spawn, and no restore lowers it.
FK_API FK_PURE uint64_t fk_last_birth(const fk_world *world);

/// Finds the first batch that has a match with a rank in that range, if there is one.
FK_API bool fk_query_seek(const fk_world *world, const fk_query_terms *terms, uint64_t from,
                          uint64_t end, fk_query_batch *batch);

/// fk_world_get(), for a component that is not looked up. NULL for a key, if any, that is not its
/// own.
FK_API FK_PURE void *fk_query_get_slowly(const fk_world *world, fk_entity entity,
                                         fk_component component, uint64_t key);

FK_END_C

#endif
