/// @file
/// A hash map that iterates in the order of insertion. Keys are described as in map.h.
///
///     #define FK_NAME  recent
///     #define FK_KEY   uint32_t
///     #define FK_VALUE texture
///     #include <firkin/ordered_map.h>
///
/// Overwriting keeps an entry's place, and removing keeps the order of the rest. FK_COMPARE may
/// name an `int compare(const K *, const K *)` for `sort_keys`. The verbs are in the detail/stamp_
/// headers that are included below. A pointer to a value lasts until the map next adds, removes or
/// reorders entries, or changes capacity.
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
#include <firkin/detail/stamp_verbs.h>
#include <firkin/detail/stamp_iter.h>
#include <firkin/detail/stamp_entry.h>
#include <firkin/detail/stamp_find_verbs.h>
#include <firkin/detail/stamp_map_verbs.h>
#include <firkin/detail/stamp_order_verbs.h>

#endif

#include <firkin/detail/stamp_end.h>
