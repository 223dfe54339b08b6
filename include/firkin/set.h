/// @file
/// A hash set: a map that stores no values. Keys are described as in map.h.
///
///     #define FK_NAME visited
///     #define FK_KEY  uint32_t
///     #include <firkin/set.h>
///
/// These verbs come from verbs/, where `T` is your FK_NAME.
///
///     fk_status T_add(s, key)                      FK_EXISTS if it is there
///     fk_status T_add_many(s, keys, count)         all or none
///     bool      T_contains(s, key)
///     size_t    T_contains_many(s, keys, count, found)
///     bool      T_remove(s, key)                   whether it was there
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
///
/// If FK_KEY is `fk_string32`, `fk_string64` or `fk_string128`, these take the key as an `fk_text`:
///
///     T_contains_text, T_add_text, T_remove_text
#include <firkin/detail/map_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_VALUE)
#error "a set has no values: leave FK_VALUE undefined, or include <firkin/map.h>"
#elif !defined(FK_NAME) && !defined(FK_KEY)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/set.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/set.h>"
#else

#define FK_STAMP_KIND FK_KIND_SET
#define FK_STAMP_OPS fk_set_kind
#define FK_STAMP_YIELDS fk_keys
#define FK_STAMP_CORE fk_map
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>
#include <firkin/verbs/lookup.h>
#include <firkin/verbs/lookup_many.h>
#include <firkin/verbs/text_keys.h>
#include <firkin/verbs/insertion.h>

#endif

#include <firkin/detail/stamp_end.h>
