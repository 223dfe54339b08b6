/// @file
/// A growable array. Stamp one by including this header:
///
///     #define FK_NAME  path
///     #define FK_VALUE vec3
///     #include <firkin/array.h>
///
/// FK_VALUE_SCHEMA names the schema of a struct element. Arguments may point into the array itself.
/// A pointer to an element lasts until that element shifts or the capacity changes.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/array_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_KEY)
#error "an array has no keys: leave FK_KEY undefined, and define FK_VALUE as the element's type"
#elif !defined(FK_NAME) && !defined(FK_VALUE)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/array.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the elements, before including <firkin/array.h>"
#else

#define FK_STAMP_KIND FK_KIND_ARRAY
#define FK_STAMP_OPS fk_array_kind
#define FK_STAMP_YIELDS fk_values
#define FK_STAMP_CORE fk_array
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>

/// The elements, side by side. Never NULL.
FK_VERB FK_V *FK_T(data)(const FK_NAME *self) {
    return (FK_V *)(void *)fk_body(FK_TYPE, fk_readable(&self->base));
}

FK_VERB FK_V *FK_T(at)(const FK_NAME *self, size_t index) {
    return (FK_V *)(void *)fk_array_at(FK_TYPE, fk_readable(&self->base), index);
}

/// NULL if the array is empty.
FK_VERB FK_V *FK_T(first)(const FK_NAME *self) {
    return FK_T(is_empty)(self) ? NULL : FK_T(data)(self);
}

/// NULL if the array is empty.
FK_VERB FK_V *FK_T(last)(const FK_NAME *self) {
    return FK_T(is_empty)(self) ? NULL : FK_T(at)(self, FK_T(count)(self) - 1);
}

FK_VERB fk_status FK_T(push)(FK_NAME *self, FK_V value) {
    return fk_array_push(FK_TYPE, &self->base, &value);
}

/// Adds a zeroed element and returns it. NULL if the array had to grow and could not.
FK_VERB FK_V *FK_T(push_zero)(FK_NAME *self) {
    size_t count = FK_T(count)(self);
    if (fk_array_resize(FK_TYPE, &self->base, count + 1, true) != FK_OK) return NULL;
    return FK_T(at)(self, count);
}

/// False if the array is empty. `out` may be NULL.
FK_VERB bool FK_T(pop)(FK_NAME *self, FK_V *out) {
    fk_header *block = fk_writable(&self->base);
    if (!fk_array_pop(FK_TYPE, block, (void *)out)) return false;
    fk_note_removals_at(&self->base, block->count, 1);
    return true;
}

FK_VERB fk_status FK_T(append)(FK_NAME *self, const FK_V *values, size_t count) {
    return fk_array_append(FK_TYPE, &self->base, (const void *)values, count);
}

/// New elements are zeroed.
FK_VERB fk_status FK_T(resize)(FK_NAME *self, size_t count) {
    return fk_array_resize(FK_TYPE, &self->base, count, true);
}

/// New elements are not written: do that before reading, copying or encoding them.
FK_VERB fk_status FK_T(resize_uninitialized)(FK_NAME *self, size_t count) {
    return fk_array_resize(FK_TYPE, &self->base, count, false);
}

/// Shifts later elements up. `index` may be the count.
FK_VERB fk_status FK_T(insert)(FK_NAME *self, size_t index, FK_V value) {
    return fk_array_insert(FK_TYPE, &self->base, index, &value);
}

/// Shifts later elements down, as `remove_at` does.
FK_VERB void FK_T(remove)(FK_NAME *self, size_t index) {
    fk_header *block = fk_writable(&self->base);
    if (!fk_array_has(block, index)) return;
    fk_array_remove(FK_TYPE, block, index);
    fk_note_removals_at(&self->base, index, 1);
}

/// O(1): the last element takes the place of the removed one.
FK_VERB void FK_T(swap_remove)(FK_NAME *self, size_t index) {
    fk_header *block = fk_writable(&self->base);
    if (!fk_array_has(block, index)) return;
    fk_array_pop(FK_TYPE, block, fk_array_element(FK_TYPE, block, index));
    fk_note_removals_at(&self->base, index, 1);
}

/// `swap_remove` of the current element. Every other element is still visited once.
FK_LOOP_VERB void FK_T(swap_remove_at)(FK_T(iter) * it) {
    FK_CATCH_UP(FK_TYPE, FK_CORE(resume), it);
    if (!fk_loop_begin_removal(&it->watch, &it->cursor)) return;
    fk_array_pop(FK_TYPE, it->cursor.block, it->cursor.entry);
    fk_array_step_back(&it->cursor);
    fk_loop_end_removal(&it->cursor);
}

/// Returns less than 0 if `a` goes before `b`, more than 0 if after, and otherwise 0.
typedef int (*FK_T(comparison))(const FK_V *a, const FK_V *b);

// Private.
FK_VERB int FK_T(erased_compare)(const void *compare, const void *a, const void *b) {
    return (*(const FK_T(comparison) *)compare)((const FK_V *)a, (const FK_V *)b);
}

/// Stable, and allocates nothing. With NULL it sorts ascending, as fk_field_compare() does.
FK_VERB void FK_T(sort)(FK_NAME *self, FK_T(comparison) compare) {
    (void)fk_writable(&self->base);
    FK_ASSERT(compare || FK_HAS_AN_ORDER(FK_TYPE->value.kind),
              "a pointer, a view or a struct without a schema needs a comparison");
    fk_array_sort(&self->base, compare ? FK_T(erased_compare) : NULL, (const void *)&compare);
}

#endif

#include <firkin/detail/stamp_end.h>
