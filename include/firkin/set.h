/// @file
/// A hash set: a map that stores no values. Keys are described as in map.h.
///
///     #define FK_NAME visited
///     #define FK_KEY  uint32_t
///     #include <firkin/set.h>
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
#include <firkin/detail/stamp_verbs.h>
#include <firkin/detail/stamp_iter.h>
#include <firkin/detail/stamp_find_verbs.h>
#include <firkin/detail/stamp_map_verbs.h>

#endif

#include <firkin/detail/stamp_end.h>
