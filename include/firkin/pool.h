/// @file
/// An array of slots that are acquired and released, and never change their index.
///
///     #define FK_NAME  particles
///     #define FK_VALUE particle
///     #include <firkin/pool.h>
///
/// `init_with` gives 256 slots unless the options name a capacity. `shrink` drops only the unused
/// slots at the end. A pointer to a slot lasts until the block moves, which as the only block of a
/// virtual arena it never does.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/pool_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_KEY)
#error "a pool has no keys: leave FK_KEY undefined"
#elif !defined(FK_NAME) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/pool.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the slots, before including <firkin/pool.h>"
#else

#define FK_STAMP_KIND FK_KIND_POOL
#define FK_STAMP_OPS fk_pool_kind
#define FK_STAMP_YIELDS fk_by_index
#define FK_STAMP_CORE fk_pool
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>

/// Returns a zeroed slot: the one that was released last, or else the lowest fresh one. `index`
/// may be NULL. NULL if the pool had to grow, by half, and could not.
FK_VERB FK_V *FK_T(acquire)(FK_NAME *self, uint32_t *index) {
    return (FK_V *)fk_pool_acquire(FK_TYPE, &self->base, index);
}

/// FK_INVALID if the slot is out of range or not in use.
FK_VERB fk_status FK_T(release)(FK_NAME *self, size_t index) {
    return fk_pool_release(FK_TYPE, fk_writable(&self->base), index) ? FK_OK : FK_INVALID;
}

/// False too if the index is out of range.
FK_VERB bool FK_T(in_use)(const FK_NAME *self, size_t index) {
    return fk_pool_in_use(FK_TYPE, fk_readable(&self->base), index);
}

/// All `capacity` slots, side by side. Those not in use hold nothing of meaning. Never NULL.
FK_VERB FK_V *FK_T(data)(const FK_NAME *self) {
    return (FK_V *)(void *)fk_body(FK_TYPE, fk_readable(&self->base));
}

/// Any slot below the capacity, in use or not.
FK_VERB FK_V *FK_T(at)(const FK_NAME *self, size_t index) {
    FK_ASSERT(index < FK_T(capacity)(self), "the index is out of range");
    return FK_T(data)(self) + index;
}

/// The index of a slot of this pool.
FK_VERB uint32_t FK_T(index_of)(const FK_NAME *self, const FK_V *slot) {
    size_t index = (size_t)((uintptr_t)slot - (uintptr_t)FK_T(data)(self)) / FK_TYPE->entry_size;
    FK_ASSERT(index < FK_T(capacity)(self), "the slot is not one of this pool's");
    return (uint32_t)index;
}

#endif

#include <firkin/detail/stamp_end.h>
