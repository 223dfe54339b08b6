/// @file
/// A hash map that iterates in the order of insertion. Keys are described as in map.h.
///
///     #define FK_NAME  recent
///     #define FK_KEY   uint32_t
///     #define FK_VALUE texture
///     #include <firkin/ordered_map.h>
///
/// Overwriting keeps an entry's place, and removing keeps the order of the rest. FK_COMPARE may
/// name an `int compare(const K *, const K *)` for `sort_keys`. A pointer to a value lasts until
/// the map next adds, removes or reorders entries, or changes capacity.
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
///     size_t    T_contains_many(m, keys, count, found)
///     size_t    T_find_many(m, keys, count, values)
///     bool      T_remove(m, key)                   whether it was there
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///     T_entry   T_first(c), T_last(c)
///     V        *T_move_to_tail(c, key)
///     void      T_sort(c, compare), T_sort_keys(c)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
///
/// If FK_KEY is `fk_string32`, `fk_string64` or `fk_string128`, these take the key as an `fk_text`:
///
///     T_find_text, T_contains_text, T_put_text, T_add_text, T_get_or_add_text, T_remove_text
#include <firkin/detail/ordered_core.h>
#include <firkin/detail/stamp.h>

#if !defined(FK_NAME) && !defined(FK_KEY) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/ordered_map.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/ordered_map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/ordered_map.h>"
#else

#define FK_STAMP_KIND FK_KIND_ORDERED_MAP
#define FK_STAMP_OPS fk_ordered_map_kind
#define FK_STAMP_YIELDS fk_by_key
#define FK_STAMP_CORE fk_ordered
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>
#include <firkin/verbs/entry.h>
#include <firkin/verbs/lookup.h>
#include <firkin/verbs/lookup_many.h>
#include <firkin/verbs/text_keys.h>
#include <firkin/verbs/insertion.h>
#include <firkin/verbs/order.h>

#endif

#include <firkin/detail/stamp_end.h>
