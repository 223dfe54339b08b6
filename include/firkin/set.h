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
#define FK_STAMP_CORE fk_map
#include <firkin/detail/stamp_type.h>
#include <firkin/detail/stamp_verbs.h>
#include <firkin/detail/stamp_key_verbs.h>

/// FK_EXISTS if the key is there.
FK_VERB fk_status FK_T(add)(FK_NAME *self, FK_K key) {
    return fk_map_place(FK_TYPE, &self->base, &key).status;
}

/// Adds all the keys or none. Keys that are already there are no error.
FK_VERB fk_status FK_T(add_many)(FK_NAME *self, const FK_K *keys, size_t count) {
    return fk_map_put_many(FK_TYPE, &self->base, keys, keys, count);
}

#endif

#include <firkin/detail/stamp_end.h>
