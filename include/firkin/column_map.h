/// @file
/// A hash map whose entries also have indexed columns. Keys are described as in map.h.
///
///     #define FK_NAME  bag
///     #define FK_KEY   uint32_t
///     #define FK_VALUE item
///     #define FK_COLUMNS(ORDERED, HASHED) ORDERED(float, weight) HASHED(uint8_t, pocket)
///     #include <firkin/column_map.h>
///
/// That defines the struct `bag_columns`, and these verbs for each column:
///
///     bool      bag_set_weight(m, key, value)          false if the key is not there
///     bag_iter  bag_find_weight(m, value)              the entries that have that value
///
///     bag_iter  bag_ascending_weight(m)                equal values in the order of insertion
///     bag_iter  bag_descending_weight(m)               the exact reverse
///     bag_iter  bag_range_weight(m, low, high)         ascending, with both ends included
///     bag_iter  bag_reverse_range_weight(m, low, high)
///     bag_entry bag_min_weight(m), bag_max_weight(m)   the first and the last when ascending
///
///     size_t    bag_count_pocket(m, value)             in place of those six, if it is hashed
///
/// `iterate` goes in the order of insertion. Setting a column while iterating by it is an
/// assertion. A pointer into the map lasts until it adds or removes an entry or changes capacity.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     V        *T_find(m, key)                     NULL if it is not there
///     V         T_get_or(m, key, fallback)
///     bool      T_contains(m, key)
///     size_t    T_contains_many(m, keys, count, found)
///     size_t    T_find_many(m, keys, count, values)
///     bool      T_remove(m, key)                   whether it was there
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/column_core.h>
#include <firkin/detail/column_macros.h>
#include <firkin/detail/stamp.h>

#if !defined(FK_NAME) && !defined(FK_KEY) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/column_map.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/column_map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/column_map.h>"
#elif !defined(FK_COLUMNS)
#error "define FK_COLUMNS(ORDERED, HASHED) as a list like ORDERED(float, weight) HASHED(int, team)"
#else

#define FK_STAMP_KIND FK_KIND_COLUMN_MAP
#define FK_STAMP_OPS fk_column_map_kind
#define FK_STAMP_YIELDS fk_rows
#define FK_STAMP_CORE fk_column_map
#define FK_STAMP_HAS_COLUMNS
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>
#include <firkin/verbs/entry.h>
#include <firkin/verbs/lookup.h>
#include <firkin/verbs/lookup_many.h>

/// FK_EXISTS, with the old entry kept, if the key is there.
FK_VERB fk_status FK_T(add)(FK_NAME *self, FK_K key, FK_V value, FK_T(columns) columns) {
    return fk_column_map_place(FK_TYPE, &self->base, &key, &value, &columns, false);
}

/// Adds the entry, or overwrites its value and columns. Overwriting never fails.
FK_VERB fk_status FK_T(put)(FK_NAME *self, FK_K key, FK_V value, FK_T(columns) columns) {
    fk_status status = fk_column_map_place(FK_TYPE, &self->base, &key, &value, &columns, true);
    return status == FK_EXISTS ? FK_OK : status;
}

/// As `find`, with the columns too.
FK_VERB FK_T(entry) FK_T(entry_of)(const FK_NAME *self, FK_K key) {
    const unsigned char *row = (const unsigned char *)FK_T(find)(self, key);
    return FK_T(entry_at)(row ? row - FK_TYPE->value.offset : NULL);
}

// Private: the verbs of each column call these four.
FK_VERB FK_T(iter) FK_T(iter_whole)(const FK_NAME *self, size_t column, uint8_t route) {
    return FK_T(iter_from)(self, fk_column_whole(FK_TYPE, fk_readable(&self->base), column, route));
}

// Private.
FK_VERB FK_T(iter) FK_T(iter_range)(const FK_NAME *self, size_t column, uint8_t route,
                                    const void *low, const void *high) {
    const fk_header *block = fk_readable(&self->base);
    fk_stretch range = fk_column_range(FK_TYPE, block, column, low, high);
    return FK_T(iter_from)(self, fk_column_follow(block, column, route, range));
}

// Private.
FK_VERB FK_T(iter) FK_T(iter_group)(const FK_NAME *self, size_t column, const void *value) {
    const fk_header *block = fk_readable(&self->base);
    fk_stretch group = fk_column_group(FK_TYPE, block, column, value);
    return FK_T(iter_from)(self, fk_column_follow(block, column, FK_ROUTE_GROUP, group));
}

// Private.
FK_VERB FK_T(entry) FK_T(entry_at_end)(const FK_NAME *self, size_t column, int side) {
    return FK_T(entry_at)(fk_column_extreme(FK_TYPE, fk_readable(&self->base), column, side));
}

FK_COLUMNS(FK_ORDERED_COLUMN_VERBS, FK_HASHED_COLUMN_VERBS)

#endif

#include <firkin/detail/stamp_end.h>
