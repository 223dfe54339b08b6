/// @file
/// A hash map. Stamp one by including this header:
///
///     #define FK_NAME  inventory
///     #define FK_KEY   uint32_t
///     #define FK_VALUE item
///     #include <firkin/map.h>
///
/// Integers, enums, floats, ids, fixed strings and `const char *` are keys as they are. Any other
/// key needs one of:
/// - FK_HASH and FK_EQUAL: `uint64_t hash(const K *)` and `bool equal(const K *, const K *)`;
/// - FK_KEY_SCHEMA: the name of its schema;
/// - FK_KEY_BYTES: your word that it has no padding, so that equal keys have equal bytes.
///
/// FK_VALUE_SCHEMA names the schema of a struct value, for the codec. The verbs are in the
/// detail/stamp_ headers that are included below. A pointer to a value lasts until the map next
/// adds or removes an entry or changes capacity.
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
#include <firkin/detail/stamp_verbs.h>
#include <firkin/detail/stamp_iter.h>
#include <firkin/detail/stamp_find_verbs.h>
#include <firkin/detail/stamp_map_verbs.h>

#endif

#include <firkin/detail/stamp_end.h>
