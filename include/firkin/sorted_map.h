/// @file
/// A map that keeps its keys in ascending order, in a B+ tree.
///
///     #define FK_NAME  timeline
///     #define FK_KEY   uint64_t
///     #define FK_VALUE event
///     #include <firkin/sorted_map.h>
///
/// Keys go as fk_field_compare() orders them, unless FK_COMPARE names an
/// `int compare(const K *, const K *)`. A struct without a schema needs that. A search, an addition
/// and a removal take O(log n). A pointer to a value lasts until the map next adds or removes an
/// entry or changes capacity.
///
/// These verbs come from verbs/, where `T` is your FK_NAME.
///
///     fk_status T_put(m, key, value)               adds or overwrites
///     fk_status T_add(m, key, value)               FK_EXISTS if the key is there
///     V        *T_get_or_add(m, key, &added)       a new value is zeroed
///     fk_status T_put_many(m, keys, values, count) all or none
///     V        *T_find(m, key)                     NULL if it is not there
///     V         T_get_or(m, key, fallback)
///     bool      T_contains(m, key)
///     bool      T_remove(m, key)                   whether it was there
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///     T_entry   T_first(c), T_last(c), T_at(c, rank)
///     T_entry   T_lower_bound(c, key), T_upper_bound(c, key), T_floor(c, key)
///     size_t    T_rank(c, key)                     how many keys are below it
///     T_iter    T_descending(c), T_from(c, key)
///     T_iter    T_range(c, low, high), T_reverse_range(c, low, high)
///     T_iter    T_slice(c, rank, count), T_reverse_slice(c, rank, count)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/sorted_core.h>
#include <firkin/detail/stamp.h>

#if !defined(FK_NAME) && !defined(FK_KEY) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/sorted_map.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/sorted_map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/sorted_map.h>"
#else

#define FK_STAMP_KIND FK_KIND_SORTED_MAP
#define FK_STAMP_OPS fk_sorted_map_kind
#define FK_STAMP_YIELDS fk_by_key
#define FK_STAMP_CORE fk_sorted
#define FK_STAMP_IS_SORTED
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>
#include <firkin/verbs/entry.h>
#include <firkin/verbs/lookup.h>
#include <firkin/verbs/sorted.h>
#include <firkin/verbs/insertion.h>

#endif

#include <firkin/detail/stamp_end.h>
