/// @file
/// An ordered map that stores no values; see ordered_map.h.
///
///     #define FK_NAME selection
///     #define FK_KEY  uint32_t
///     #include <firkin/ordered_set.h>
#include <firkin/detail/ordered_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_VALUE)
#error "a set has no values: leave FK_VALUE undefined, or include <firkin/ordered_map.h>"
#elif !defined(FK_NAME) && !defined(FK_KEY)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/ordered_set.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/ordered_set.h>"
#else

#define FK_STAMP_KIND FK_KIND_ORDERED_SET
#define FK_STAMP_OPS fk_ordered_set_kind
#define FK_STAMP_YIELDS fk_keys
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
