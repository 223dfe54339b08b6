/// @file
/// Loops over the entities of a world that have certain components. world.h includes this.
///
///     fk_query fk_world_query(world, components, count)
///     fk_query fk_world_query_filter(world, &filter)
///     bool     fk_query_next(&query)               sets `query.entity`
///     void    *fk_query_get(&query, component)     or `T_in`, from FK_COMPONENT(T)
#ifndef FK_QUERY_H
#define FK_QUERY_H

#define FK_MAX_QUERY_TERMS 8

#include <firkin/detail/query.h>

FK_BEGIN_C

/// Which entities a loop visits. Each list ends at its first null component.
typedef struct fk_filter {
    fk_component all[FK_MAX_QUERY_TERMS];   ///< They have each of these,
    fk_component none[FK_MAX_QUERY_TERMS];  ///< and none of these.
    fk_component maybe[FK_MAX_QUERY_TERMS]; ///< A batch has these for all its entities or for none.
} fk_filter;

typedef struct fk_query {
    fk_entity entity; ///< The current one.
    const fk_world *world;
    // The rest is private.
    uint64_t changes_seen; // UINT64_MAX before the first entity and after the last.
    uint64_t end;          // No rank from this on is visited.
    size_t current;        // The entity's place in the batch, or SIZE_MAX before the first.
    fk_query_terms terms;
    uint64_t keys[FK_MAX_QUERY_TERMS]; // Of the terms.
    fk_query_batch batch;
} fk_query;

/// Visits the entities that have all of `count` components, or with none every entity, by slot.
/// The world may change meanwhile in any way: an entity that matches throughout is visited once,
/// and none that does not match at its turn. One that is spawned meanwhile is not.
///
///     for (fk_query q = fk_world_query(world, ids, 2); fk_query_next(&q);) ... q.entity ...
FK_INLINE fk_query fk_world_query(const fk_world *world, const fk_component *components,
                                  size_t count) {
    FK_ASSERT(count <= FK_MAX_QUERY_TERMS, "a query has more than FK_MAX_QUERY_TERMS components");
    fk_query query = FK_ZEROED;
    query.world = world;
    query.current = SIZE_MAX;
    query.changes_seen = UINT64_MAX;
    if (count > FK_MAX_QUERY_TERMS) return query;
    query.end = fk_rank_end(world);
    query.terms.count = count;
    query.terms.last_birth = fk_last_birth(world);
    FK_HIDE_EXTENT(components, count);
    FK_UNROLL_TERMS
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS; i++) {
        if (i >= count) continue;
        query.terms.components[i] = components[i].index;
        query.keys[i] = fk_key_of(world, components[i]);
    }
    return query;
}

/// The same for the entities that match a filter.
FK_INLINE fk_query fk_world_query_filter(const fk_world *world, const fk_filter *filter) {
    size_t count = 0;
    FK_UNROLL_TERMS
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS; i++) count += count == i && filter->all[i].index;
    fk_query query = fk_world_query(world, filter->all, count);
    memcpy(query.terms.excluded, filter->none, sizeof filter->none);
    return query;
}

// Private.
FK_INLINE bool fk_query_is_current(const fk_query *query) {
    return fk_front_of(query->world)->host.changes == query->changes_seen;
}

// Private: by members, so that only those in use are copied.
FK_INLINE void fk_query_take(fk_query *query, const fk_query_batch *found) {
    fk_query_batch *batch = &query->batch;
    query->changes_seen = fk_front_of(query->world)->host.changes;
    batch->pending = found->pending;
    batch->first_rank = found->first_rank;
    batch->first_slot = found->first_slot;
    batch->generations = found->generations;
    FK_UNROLL_TERMS
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS; i++) {
        if (i >= query->terms.count) continue;
        batch->rows[i] = found->rows[i];
        batch->structs[i] = found->structs[i];
        batch->sizes[i] = found->sizes[i];
    }
}

/// Moves on to the next entity, if there is one.
FK_INLINE bool fk_query_next(fk_query *query) {
    fk_query_batch *batch = &query->batch;
    if (FK_UNLIKELY(!batch->pending || !fk_query_is_current(query))) {
        uint64_t from = (uint64_t)batch->first_rank + (query->current + 1);
        fk_query_terms terms = query->terms;
        fk_query_batch found;
        if (!fk_query_seek(query->world, &terms, from, query->end, &found)) {
            query->entity.bits = query->end = 0;
            query->changes_seen = UINT64_MAX;
            return false;
        }
        fk_query_take(query, &found);
    }
    unsigned bit = fk_lowest_bit(batch->pending);
    batch->pending &= batch->pending - 1;
    query->current = bit;
    query->entity.bits =
        fk_handle_of(batch->first_slot + bit, batch->generations[bit].generation).bits;
    return true;
}

// Private: `key` and `size` are those of the struct that the caller expects, or 0 for any.
FK_INLINE void *fk_query_get_typed(const fk_query *query, fk_component component, uint64_t key,
                                   size_t size) {
    const fk_query_batch *batch = &query->batch;
    const uint32_t *rows = NULL;
    unsigned char *structs = NULL;
    size_t stride = 0;
    uint64_t own_key = key;
    // Leaving early would turn the constant subscripts into a variable one.
    FK_UNROLL_TERMS
    for (size_t i = 0; i < FK_MAX_QUERY_TERMS; i++) {
        if (i >= query->terms.count || query->terms.components[i] != component.index) continue;
        rows = batch->rows[i];
        structs = batch->structs[i];
        stride = size ? size : batch->sizes[i];
        own_key = query->keys[i];
    }
    // Not by the slow way, whose call would then stay in every loop.
    if (FK_UNLIKELY(key && !fk_key_takes(key, own_key))) return NULL;
    if (FK_LIKELY(stride && fk_query_is_current(query)))
        return structs + rows[query->current % 64] * (size ? size : stride);
    return fk_query_get_slowly(query->world, query->entity, component, key);
}

/// As fk_world_get() for the current entity, and faster for the query's own components.
FK_INLINE void *fk_query_get(const fk_query *query, fk_component component) {
    return fk_query_get_typed(query, component, 0, 0);
}

FK_END_C

#endif
