/// @file
/// Values in a dense array, named by handles that can tell when they are stale.
///
///     #define FK_NAME  bullets
///     #define FK_VALUE bullet
///     #include <firkin/slot_map.h>
///
/// A removal moves the last value into the gap. `clear` makes every handle stale. A pointer to a
/// value lasts until the map next removes one or changes capacity.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/slot_map_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_KEY)
#error "a slot map has no keys: leave FK_KEY undefined"
#elif !defined(FK_NAME) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/slot_map.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/slot_map.h>"
#else

#define FK_STAMP_KIND FK_KIND_SLOT_MAP
#define FK_STAMP_OPS fk_slot_map_kind
#define FK_STAMP_YIELDS fk_by_handle
#define FK_STAMP_CORE fk_slot_map
#define FK_STAMP_HAS_HANDLES
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>

/// The null handle, whose bits are 0, if the map had to grow and could not.
FK_VERB fk_handle FK_T(insert)(FK_NAME *self, FK_V value) {
    return fk_slot_map_insert(FK_TYPE, &self->base, &value);
}

/// Inserts under a handle that another slot map gave out, even one that is stale here. The map
/// grows by 16 bytes for each slot up to the handle's. FK_EXISTS if that slot is in use;
/// FK_INVALID if it is retired, or for a handle that no map gives out.
FK_VERB fk_status FK_T(insert_at)(FK_NAME *self, fk_handle handle, FK_V value) {
    (void)fk_writable(&self->base);
    return fk_slot_map_insert_at(&self->base, handle, &value);
}

/// NULL if the handle is null, stale or forged.
FK_VERB FK_V *FK_T(get)(const FK_NAME *self, fk_handle handle) {
    return (FK_V *)fk_slot_map_find(FK_TYPE, &self->base, handle);
}

FK_VERB bool FK_T(contains)(const FK_NAME *self, fk_handle handle) {
    return FK_T(get)(self, handle) != NULL;
}

/// False if the handle is null, stale or forged.
FK_VERB bool FK_T(remove)(FK_NAME *self, fk_handle handle) {
    if (!fk_slot_map_remove(FK_TYPE, fk_writable(&self->base), handle)) return false;
    fk_note_removals(&self->base, 1);
    return true;
}

/// The values, side by side. Never NULL.
FK_VERB FK_V *FK_T(data)(const FK_NAME *self) {
    return (FK_V *)(void *)fk_body(FK_TYPE, fk_readable(&self->base));
}

/// The handle of `data[index]`.
FK_VERB fk_handle FK_T(handle_at)(const FK_NAME *self, size_t index) {
    FK_ASSERT(index < FK_T(count)(self), "the index is out of range");
    return fk_slot_map_handle_at(FK_TYPE, fk_readable(&self->base), index);
}

#endif

#include <firkin/detail/stamp_end.h>
