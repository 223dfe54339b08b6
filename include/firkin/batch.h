/// @file
/// Loops over plain arrays of the entities that match a filter. world.h includes this.
///
///     fk_filter moving = {.all = {position_id, velocity_id}, .none = {frozen_id}};
///     for (fk_batch b = fk_world_batches(world, &moving); fk_batch_next(&b);) {
///         position *p = position_array(&b, position_id);
///         const velocity *v = velocity_array(&b, velocity_id);
///         for (size_t i = 0; i < b.count; i++) p[i].x += v[i].x;
///     }
///
/// fk_world_tidy() makes the batches long. In the loop no entity may gain or lose one of the
/// filter's components, which is an assertion: queue that with <firkin/commands.h>.
#ifndef FK_BATCH_H
#define FK_BATCH_H

#include <firkin/detail/batch.h>

FK_BEGIN_C

typedef struct fk_batch {
    size_t count; ///< Of its entities. It is never 0.
    const fk_world *world;
    // The rest is private.
    size_t place; // Among those that are found.
    fk_batch_search search;
} fk_batch;

/// Visits the matches in the order of the array of the rarest component in `filter->all`, which
/// must name one. That order is the same on peers in lockstep, but where one batch ends may not be.
FK_API fk_batch fk_world_batches(const fk_world *world, const fk_filter *filter);

/// One of `parts` shares of those batches, from 0, for one of as many threads. The threads may read
/// the world, and each may write the structs of its own batches.
FK_API fk_batch fk_world_batches_part(const fk_world *world, const fk_filter *filter, uint32_t part,
                                      uint32_t parts);

/// Moves on to the next batch, if there is one.
FK_INLINE bool fk_batch_next(fk_batch *batch) {
    fk_batch_search *search = &batch->search;
    if (FK_UNLIKELY(!search->pending ||
                    search->changes_seen != fk_front_of(batch->world)->host.changes)) {
        FK_ASSERT(fk_batch_search_holds(batch->world, search),
                  "an entity gained or lost a component of the filter; use fk_commands");
        if (!fk_batch_seek(batch->world, search)) return false;
    }
    batch->place = fk_lowest_bit(search->pending);
    search->pending &= search->pending - 1;
    batch->count = search->lengths[batch->place];
    FK_ASSUME(batch->count != 0);
    return true;
}

/// The entity at `index`, which is less than `batch->count`.
FK_INLINE fk_entity fk_batch_entity(const fk_batch *batch, size_t index) {
    FK_ASSERT(index < batch->count, "the index is past the batch");
    const fk_batch_search *search = &batch->search;
    // Making room for any component may move these.
    const fk_storage *leader =
        &fk_front_of(batch->world)->storages[search->components[search->order[0]]];
    const uint32_t *slot_of_row =
        (const uint32_t *)fk_elements_at(batch->world, leader->row_slots, 4);
    const uint32_t slot = slot_of_row[search->rows[search->order[0]][batch->place] + index];
    fk_entity entity = {fk_handle_of(slot, fk_generation_in(batch->world, slot)).bits};
    return entity;
}

// Private.
FK_INLINE void fk_batch_expect(FK_UNUSED const fk_batch *batch, FK_UNUSED fk_component component) {
    FK_ASSERT(fk_batch_find_term(&batch->search, component) < FK_BATCH_TERMS,
              "the component is in neither `all` nor `maybe` of the filter");
}

// Private: `key` is that of the struct that the caller expects, or 0 for any.
FK_API FK_PURE void *fk_batch_find_array(const fk_batch *batch, fk_component component,
                                         uint64_t key);

// Private: the same, for a struct of that size.
FK_INLINE void *fk_batch_array_typed(const fk_batch *batch, fk_component component, uint64_t key,
                                     size_t size) {
    const fk_batch_search *search = &batch->search;
    const size_t term = component.index % FK_BATCH_TERMS;
    if (FK_LIKELY(fk_key_takes(fk_batch_tag(component, key), search->tags[term])))
        return search->cells[term] + search->rows[term][batch->place] * size;
    fk_batch_expect(batch, component);
    return fk_batch_find_array(batch, component, key);
}

/// Whether its entities have a component that is in `all` or `maybe` of the filter.
FK_INLINE bool fk_batch_has(const fk_batch *batch, fk_component component) {
    fk_batch_expect(batch, component);
    const size_t term = fk_batch_find_term(&batch->search, component);
    return term < FK_BATCH_TERMS && batch->search.present[term] >> batch->place & 1;
}

/// Their structs of such a component, or NULL if they lack it or it is no struct. The pointer lasts
/// as any to a struct does. Only read those that are tracked.
FK_INLINE void *fk_batch_array(const fk_batch *batch, fk_component component) {
    fk_batch_expect(batch, component);
    return fk_batch_find_array(batch, component, 0);
}

/// The same, for writing; see fk_world_edit().
FK_API void *fk_batch_edit(const fk_batch *batch, fk_component component);

FK_END_C

#endif
