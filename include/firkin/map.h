/// @file
/// A hash map. Stamp one by including this header:
///
///     #define FK_NAME  inventory
///     #define FK_KEY   uint32_t
///     #define FK_VALUE item
///     #include <firkin/map.h>
///
/// Integers, enums, floats, ids, fixed strings, `const char *` and the structs of declare.h are
/// keys as they are. Any other key needs one of:
/// - FK_HASH and FK_EQUAL: `uint64_t hash(const K *)` and `bool equal(const K *, const K *)`;
/// - FK_KEY_SCHEMA: the name of its schema;
/// - FK_KEY_BYTES: your word that it has no padding, so that equal keys have equal bytes.
///
/// FK_VALUE_SCHEMA names the schema of a struct value that comes from FK_SCHEMA, for the codec.
/// A pointer to a value lasts until the map next adds or removes an entry or changes capacity.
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
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
///
/// If FK_KEY is `fk_string32`, `fk_string64` or `fk_string128`, these take the key as an `fk_text`:
///
///     T_find_text, T_contains_text, T_put_text, T_add_text, T_get_or_add_text, T_remove_text
#include <firkin/detail/map_core.h>
#include <firkin/detail/stamp.h>

#if !defined(FK_NAME) && !defined(FK_KEY) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/map.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/map.h>"
#else

#define FK_STAMP_KIND FK_KIND_MAP
#define FK_STAMP_OPS fk_map_kind
#define FK_STAMP_YIELDS fk_by_key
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
