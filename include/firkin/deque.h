/// @file
/// A ring buffer that grows, with pushes and pops at both ends in O(1).
///
///     #define FK_NAME  inputs
///     #define FK_VALUE controls
///     #include <firkin/deque.h>
///
/// Index 0 is the front. A pointer to an element lasts until it is popped, one is removed from the
/// middle, or the capacity changes.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/deque_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_KEY)
#error "a deque has no keys: leave FK_KEY undefined, and define FK_VALUE as the element's type"
#elif !defined(FK_NAME) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/deque.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the elements, before including <firkin/deque.h>"
#else

#define FK_STAMP_KIND FK_KIND_DEQUE
#define FK_STAMP_OPS fk_deque_kind
#define FK_STAMP_YIELDS fk_values
#define FK_STAMP_CORE fk_deque
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>

FK_VERB FK_V *FK_T(at)(const FK_NAME *self, size_t index) {
    return (FK_V *)fk_deque_at(FK_TYPE, &self->base, index);
}

/// How many elements lie side by side from `index` on. All lie in at most two such runs.
FK_VERB size_t FK_T(adjacent)(const FK_NAME *self, size_t index) {
    const fk_header *block = fk_readable(&self->base);
    return index < block->count ? fk_deque_adjacent(block, index, block->count - index) : 0;
}

/// The front, or NULL if the deque is empty.
FK_VERB FK_V *FK_T(first)(const FK_NAME *self) {
    return FK_T(is_empty)(self) ? NULL : FK_T(at)(self, 0);
}

/// The back, or NULL if the deque is empty.
FK_VERB FK_V *FK_T(last)(const FK_NAME *self) {
    return FK_T(is_empty)(self) ? NULL : FK_T(at)(self, FK_T(count)(self) - 1);
}

FK_VERB fk_status FK_T(push_back)(FK_NAME *self, FK_V value) {
    return fk_deque_push(FK_TYPE, &self->base, &value, false);
}

FK_VERB fk_status FK_T(push_front)(FK_NAME *self, FK_V value) {
    return fk_deque_push(FK_TYPE, &self->base, &value, true);
}

/// Pushes at the back, and drops from the front so that at most `limit` remain. The limit is an
/// argument since a capacity is not sent. FK_INVALID if it is 0.
FK_VERB fk_status FK_T(push_ring)(FK_NAME *self, FK_V value, size_t limit) {
    return fk_deque_push_ring(FK_TYPE, &self->base, &value, limit);
}

/// False if the deque is empty. `out` may be NULL.
FK_VERB bool FK_T(pop_front)(FK_NAME *self, FK_V *out) {
    return fk_deque_pop(FK_TYPE, &self->base, (void *)out, true);
}

/// False if the deque is empty. `out` may be NULL.
FK_VERB bool FK_T(pop_back)(FK_NAME *self, FK_V *out) {
    return fk_deque_pop(FK_TYPE, &self->base, (void *)out, false);
}

/// Shifts the elements between it and the nearer end, as `remove_at` does.
FK_VERB void FK_T(remove)(FK_NAME *self, size_t index) {
    fk_header *block = fk_writable(&self->base);
    if (!fk_array_has(block, index)) return;
    fk_deque_erase(FK_TYPE, block, index);
    fk_note_removals_at(&self->base, index, 1);
}

#endif

#include <firkin/detail/stamp_end.h>
