/// @file
/// A hash map that owns its keys, which are text of any length and may hold any bytes.
///
///     #define FK_NAME  prices
///     #define FK_VALUE price
///     #include <firkin/text_map.h>
///
/// Keys are given and shown as `fk_text`, and a NUL follows each that it shows. Besides its
/// capacity it has a byte capacity, of which a key takes its size and 1; `init` and `reserve` allow
/// 16 for each entry. But for `put_many`, a key may lie in its own keys or values. A pointer into
/// the map lasts until it next adds or removes an entry or changes a capacity.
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
///     size_t    T_byte_count(c), T_byte_capacity(c)
///     fk_status T_reserve_bytes(c, byte_capacity)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/stamp.h>
#include <firkin/detail/text_map_core.h>

#if defined(FK_KEY)
#error "a text map's keys are fk_text: leave FK_KEY undefined"
#elif !defined(FK_NAME) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/text_map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/text_map.h>"
#else

#define FK_STAMP_KIND FK_KIND_TEXT_MAP
#define FK_STAMP_OPS fk_text_map_kind
#define FK_STAMP_YIELDS fk_by_text
#define FK_STAMP_CORE fk_text_map
#define FK_STAMP_OWNS_TEXT
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/bytes.h>
#include <firkin/verbs/iteration.h>
#include <firkin/verbs/lookup.h>
#include <firkin/verbs/lookup_many.h>
#include <firkin/verbs/insertion.h>

#endif

#include <firkin/detail/stamp_end.h>
