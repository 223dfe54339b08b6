/// @file
/// A hash map with any number of values per key, oldest first. Keys are described as in map.h.
///
///     #define FK_NAME  listeners
///     #define FK_KEY   uint32_t
///     #define FK_VALUE fk_entity
///     #include <firkin/multimap.h>
///
/// The count and the capacity are of values. The verbs for pairs compare values as keys of that
/// type are compared, and a struct without FK_VALUE_SCHEMA by its bytes; FK_VALUE_EQUAL may name a
/// `bool equal(const V *, const V *)` instead. A pointer to a value lasts until the multimap next
/// adds or removes one or changes capacity.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     size_t    T_contains_many(m, keys, count, found)
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/multimap_core.h>
#include <firkin/detail/stamp.h>

#if !defined(FK_NAME) && !defined(FK_KEY) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/multimap.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/multimap.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/multimap.h>"
#else

#define FK_STAMP_KIND FK_KIND_MULTIMAP
#define FK_STAMP_OPS fk_multimap_kind
#define FK_STAMP_YIELDS fk_by_key
#define FK_STAMP_CORE fk_multimap
#define FK_STAMP_REPEATS_KEYS
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>

/// Adds the value after the key's others, even if it equals one of them.
FK_VERB fk_status FK_T(add)(FK_NAME *self, FK_K key, FK_V value) {
    return fk_multimap_add(FK_TYPE, &self->base, &key, &value);
}

/// An iterator over the key's values, oldest first. Step it with `next` before the first.
FK_LOOP_VERB FK_T(iter) FK_T(find)(const FK_NAME *self, FK_K key) {
    return FK_T(iter_from)(self, fk_multimap_find(FK_TYPE, fk_readable(&self->base), &key));
}

/// O(1).
FK_VERB size_t FK_T(count_key)(const FK_NAME *self, FK_K key) {
    return fk_multimap_count_key(FK_TYPE, fk_readable(&self->base), &key);
}

FK_VERB bool FK_T(contains)(const FK_NAME *self, FK_K key) {
    return FK_T(count_key)(self, key) != 0;
}

#include <firkin/verbs/lookup_many.h>

/// Adds all the pairs, in order, or none. The arrays lie outside the multimap.
FK_VERB fk_status FK_T(add_many)(FK_NAME *self, const FK_K *keys, const FK_V *values,
                                 size_t count) {
    const size_t held = fk_writable(&self->base)->count;
    fk_status status =
        count > FK_MAX_CAPACITY ? FK_TOO_LARGE : fk_container_reserve(&self->base, held + count);
    for (size_t i = 0, due = 0; i < count && status == FK_OK; i++) {
        if (i == due) due = FK_T(prefetch_after)(self, keys, i, count, FK_PREFETCH_TO_ADD);
        status = fk_multimap_add(FK_TYPE, &self->base, keys + i, values + i);
    }
    return status;
}

/// Removes all the key's values, and returns how many they were.
FK_VERB size_t FK_T(remove)(FK_NAME *self, FK_K key) {
    const size_t removed = fk_multimap_remove(FK_TYPE, &self->base, &key);
    fk_note_removals(&self->base, removed);
    return removed;
}

// Private: steps until the iterator is at an equal value.
FK_VERB bool FK_T(skip_to)(FK_T(iter) * fk_it, const FK_V *fk_value) {
    while (FK_T(next)(fk_it)) {
#ifdef FK_VALUE_EQUAL
        if (FK_VALUE_EQUAL(fk_it->value, fk_value)) return true;
#else
        if (fk_multimap_values_equal(FK_TYPE, (const void *)fk_it->value, (const void *)fk_value))
            return true;
#endif
    }
    return false;
}

/// Like the two verbs below, it searches the key's values from the oldest, so it takes time in
/// proportion to their number.
FK_VERB bool FK_T(contains_pair)(const FK_NAME *self, FK_K key, FK_V value) {
    FK_T(iter) it = FK_T(find)(self, key);
    return FK_T(skip_to)(&it, &value);
}

/// FK_EXISTS if the key has an equal value.
FK_VERB fk_status FK_T(add_if_absent)(FK_NAME *self, FK_K key, FK_V value) {
    (void)fk_writable(&self->base);
    return FK_T(contains_pair)(self, key, value) ? FK_EXISTS : FK_T(add)(self, key, value);
}

/// Removes the key's oldest equal value. False if it has none. With an iterator at the pair,
/// `remove_at` does without the search, and is O(1).
FK_VERB bool FK_T(remove_pair)(FK_NAME *self, FK_K key, FK_V value) {
    (void)fk_writable(&self->base);
    FK_T(iter) it = FK_T(find)(self, key);
    if (!FK_T(skip_to)(&it, &value)) return false;
    FK_T(remove_at)(&it);
    fk_note_removals(&self->base, 1);
    return true;
}

#endif

#include <firkin/detail/stamp_end.h>
