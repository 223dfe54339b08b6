/// @file
/// A set that keeps its keys in ascending order: sorted_map.h with no values.
///
///     #define FK_NAME    ladder
///     #define FK_KEY     standing
///     #define FK_COMPARE best_first
///     #include <firkin/sorted_set.h>
///
/// These verbs come from verbs/, where `T` is your FK_NAME.
///
///     fk_status T_add(s, key)                      FK_EXISTS if the key is there
///     fk_status T_add_many(s, keys, count)         all or none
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

#if defined(FK_VALUE)
#error "a set has no values: leave FK_VALUE undefined, or include <firkin/sorted_map.h>"
#elif !defined(FK_NAME) && !defined(FK_KEY)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/sorted_set.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/sorted_set.h>"
#else

#define FK_STAMP_KIND FK_KIND_SORTED_SET
#define FK_STAMP_OPS fk_sorted_set_kind
#define FK_STAMP_YIELDS fk_keys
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
