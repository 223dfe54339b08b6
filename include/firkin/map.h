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
/// FK_VALUE_SCHEMA names the schema of a struct value, for the codec. The verbs that all containers
/// share are in detail/stamp_verbs.h. A pointer to a value lasts until the map next adds or removes
/// an entry or changes capacity.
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
#define FK_STAMP_CORE fk_map
#include <firkin/detail/stamp_type.h>
#include <firkin/detail/stamp_verbs.h>
#include <firkin/detail/stamp_key_verbs.h>

/// Adds the entry, or overwrites the value. Overwriting never fails.
FK_VERB fk_status FK_T(put)(FK_NAME *self, FK_K key, FK_V value) {
    return fk_map_put(FK_TYPE, &self->base, &key, &value);
}

/// FK_EXISTS, with the old value kept, if the key is there.
FK_VERB fk_status FK_T(add)(FK_NAME *self, FK_K key, FK_V value) {
    return fk_map_add(FK_TYPE, &self->base, &key, &value);
}

/// Returns the value under `key`, adding a zeroed one if there is none. `added` may be NULL.
/// NULL if the map had to grow and could not; it is then unchanged.
FK_VERB FK_V *FK_T(get_or_add)(FK_NAME *self, FK_K key, bool *added) {
    return (FK_V *)fk_map_get_or_add(FK_TYPE, &self->base, &key, added);
}

/// NULL if the key is not there.
FK_VERB FK_V *FK_T(find)(const FK_NAME *self, FK_K key) {
    return (FK_V *)fk_map_find(FK_TYPE, fk_readable(&self->base), &key);
}

FK_VERB FK_V FK_T(get_or)(const FK_NAME *self, FK_K key, FK_V fallback) {
    const FK_V *found = FK_T(find)(self, key);
    return found ? *found : fallback;
}

/// Puts all the entries or none. Of equal keys the last wins. The arrays lie outside the map.
FK_VERB fk_status FK_T(put_many)(FK_NAME *self, const FK_K *keys, const FK_V *values,
                                 size_t count) {
    return fk_map_put_many(FK_TYPE, &self->base, keys, values, count);
}

#endif

#include <firkin/detail/stamp_end.h>
