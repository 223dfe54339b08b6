// The steps of a query. Each component has a bit for each slot, so 64 slots are matched at a time.
// What the query has looked up holds until the world's count of changes moves on.
#ifndef FK_DETAIL_QUERY_H
#define FK_DETAIL_QUERY_H

#include <firkin/detail/slot_map_core.h>
#include <firkin/detail/view.h>

FK_BEGIN_C

#define FK_MAX_QUERY_TERMS 8

typedef struct fk_query_term {
    uint32_t component;
    uint32_t size;        // Of a struct, and otherwise 0.
    const uint32_t *rows; // Of the 64 slots.
    unsigned char *structs;
} fk_query_term;

typedef struct fk_query {
    fk_entity entity; ///< The current one.
    const fk_world *world;
    // The rest is private.
    const uint64_t *changes;
    uint64_t changes_seen;
    uint64_t pending; // The later ones of the 64 slots that match.
    uint64_t first;   // The rank of the first of those slots.
    uint64_t end;
    uint32_t next; // The current one among them, plus 1.
    uint32_t term_count;
    uint32_t first_slot;
    const fk_slot *generations; // From that slot on.
    fk_query_term terms[FK_MAX_QUERY_TERMS];
} fk_query;

FK_API fk_query fk_query_begin(const fk_world *world, const fk_component *components, size_t count);

/// Looks everything up again, and finds the next match.
FK_API bool fk_query_seek(fk_query *query);

/// fk_query_get() for a component that was not looked up.
FK_API FK_PURE void *fk_query_get_slowly(const fk_query *query, fk_component component);

FK_INLINE void fk_query_take(fk_query *query) {
    unsigned bit = fk_lowest_bit(query->pending);
    query->pending &= query->pending - 1;
    query->next = bit + 1;
    query->entity.bits =
        fk_handle_of(query->first_slot + bit, query->generations[bit].generation).bits;
}

/// Moves on to the next entity, if there is one.
static inline bool fk_query_next(fk_query *query) {
    if (FK_UNLIKELY(!query->pending || *query->changes != query->changes_seen))
        return fk_query_seek(query);
    fk_query_take(query);
    return true;
}

/// As fk_world_get() for the current entity, and faster for the query's own components.
static inline void *fk_query_get(const fk_query *query, fk_component component) {
    const fk_query_term *term = query->terms, *end = term + query->term_count;
    while (term < end && term->component != component.index) term++;
    if (FK_UNLIKELY(term == end || !term->structs || *query->changes != query->changes_seen))
        return fk_query_get_slowly(query, component);
    return term->structs + (size_t)term->rows[query->next - 1] * term->size;
}

FK_END_C

#endif
