/// @file
/// A map that is built once, and then finds any key with one probe. Keys are described as in map.h.
///
///     #define FK_NAME  opcodes
///     #define FK_KEY   fk_string32
///     #define FK_VALUE uint16_t
///     #include <firkin/perfect_map.h>
///
/// Values may be changed, and keys not. The block does not depend on the order of the input. A
/// pointer to a value lasts as long as the block.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     V        *T_find(m, key)                     NULL if it is not there
///     V         T_get_or(m, key, fallback)
///     bool      T_contains(m, key)
///     size_t    T_contains_many(m, keys, count, found)
///     size_t    T_find_many(m, keys, count, values)
///     T_iter    T_iterate(c)                       then T_next(&it)
///
///     T_type, T_base, T_free, T_count, T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open,
///     T_open_const, T_attach, T_check, T_on, T_edit, T_on_destroyed
///
/// If FK_KEY is `fk_string32`, `fk_string64` or `fk_string128`, these take the key as an `fk_text`:
///
///     T_find_text, T_contains_text
#include <firkin/detail/perfect_core.h>
#include <firkin/detail/stamp.h>

#if !defined(FK_NAME) && !defined(FK_KEY) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/perfect_map.h>"
#elif !defined(FK_KEY)
#error "define FK_KEY, the type of the keys, before including <firkin/perfect_map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/perfect_map.h>"
#else

#define FK_STAMP_KIND FK_KIND_PERFECT_MAP
#define FK_STAMP_OPS fk_perfect_map_kind
#define FK_STAMP_YIELDS fk_by_key
#define FK_STAMP_CORE fk_perfect_map
#define FK_STAMP_IS_FROZEN
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>
#include <firkin/verbs/lookup.h>
#include <firkin/verbs/lookup_many.h>
#include <firkin/verbs/text_keys.h>

/// Initialises the map with `count` entries, in linear time. `scratch` lends some 24 bytes for
/// each. FK_EXISTS if two keys are equal.
FK_VERB fk_status FK_T(build)(FK_NAME *self, fk_allocator allocator, fk_allocator scratch,
                              const FK_K *keys, const FK_V *values, size_t count) {
    return fk_container_build(&self->base, FK_TYPE, allocator, scratch, (const void *)keys,
                              (const void *)values, count);
}

/// The same, with the entries of another map, given by its `base`. `scratch` lends a copy of them
/// too. FK_MISMATCH if its keys or values differ in kind or size, or both have schemas that differ.
FK_VERB fk_status FK_T(build_from)(FK_NAME *self, fk_allocator allocator, fk_allocator scratch,
                                   const fk_container *source) {
    (void)fk_readable(source);
    return fk_container_build_from(&self->base, FK_TYPE, allocator, scratch, source);
}

/// Builds the map as a component of the entity, and views it as `on` does.
FK_VERB fk_status FK_T(build_on)(FK_NAME *view, fk_world *world, fk_entity entity,
                                 fk_component component, fk_allocator scratch, const FK_K *keys,
                                 const FK_V *values, size_t count) {
    return fk_container_build_on(&view->base, FK_TYPE, world, entity, component, scratch,
                                 (const void *)keys, (const void *)values, count);
}

#endif

#include <firkin/detail/stamp_end.h>
