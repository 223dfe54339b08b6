/// @file
/// A queue that gives the lowest priority first, and equal ones in the order of their arrival.
///
///     #define FK_NAME     timers
///     #define FK_PRIORITY uint64_t
///     #define FK_VALUE    alarm
///     #include <firkin/priority_queue.h>
///
/// A priority is an integer or a float, among which NaN comes last. Each entry has a handle, as in
/// a slot map. Pushing, popping, removing and changing a priority take O(log n). `iterate` goes in
/// no particular order. A pointer into the queue lasts until it next removes an entry or changes
/// capacity.
///
/// These verbs come from verbs/, where `T` is your FK_NAME. Its own are defined below.
///
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#include <firkin/detail/queue_core.h>
#include <firkin/detail/stamp.h>

#if defined(FK_KEY)
#error "a priority queue has no keys: leave FK_KEY undefined, and define FK_PRIORITY"
#elif !defined(FK_NAME) && !defined(FK_VALUE) && !defined(FK_PRIORITY)
// There is nothing to stamp.
#elif !defined(FK_NAME)
#error "define FK_NAME, the name of the new type, before including <firkin/priority_queue.h>"
#elif !defined(FK_PRIORITY)
#error "define FK_PRIORITY, an integer or float type, before including <firkin/priority_queue.h>"
#elif !defined(FK_VALUE)
#error "define FK_VALUE, the type of the values, before including <firkin/priority_queue.h>"
#else

#define FK_STAMP_KIND FK_KIND_PRIORITY_QUEUE
#define FK_STAMP_OPS fk_priority_queue_kind
#define FK_STAMP_YIELDS fk_by_handle
#define FK_STAMP_CORE fk_queue
#define FK_STAMP_HAS_HANDLES
#define FK_STAMP_HAS_PRIORITIES
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>

/// The null handle, whose bits are 0, if the queue had to grow and could not.
FK_VERB fk_handle FK_T(push)(FK_NAME *self, FK_T(priority_type) priority, FK_V value) {
    return fk_queue_push(FK_TYPE, &self->base, &priority, &value);
}

/// The handle of the entry that goes first, or null if the queue is empty.
FK_VERB fk_handle FK_T(first)(const FK_NAME *self) {
    return fk_queue_first(FK_TYPE, fk_readable(&self->base));
}

/// NULL if the handle is null, stale or forged.
FK_VERB FK_V *FK_T(get)(const FK_NAME *self, fk_handle handle) {
    return (FK_V *)fk_slot_map_find(FK_TYPE, &self->base, handle);
}

/// NULL if the handle is null, stale or forged.
FK_VERB const FK_T(priority_type) * FK_T(priority)(const FK_NAME *self, fk_handle handle) {
    const FK_T(row) *row = (const FK_T(row) *)(const void *)FK_T(get)(self, handle);
    return row ? &row->priority : NULL;
}

FK_VERB bool FK_T(contains)(const FK_NAME *self, fk_handle handle) {
    return FK_T(get)(self, handle) != NULL;
}

/// Takes out the entry that goes first. False if the queue is empty. Either pointer may be NULL.
FK_VERB bool FK_T(pop)(FK_NAME *self, FK_T(priority_type) * priority, FK_V *value) {
    return fk_queue_pop(FK_TYPE, &self->base, NULL, priority, (void *)value);
}

/// As `pop`, and false too if that entry's priority is above `limit`.
FK_VERB bool FK_T(pop_up_to)(FK_NAME *self, FK_T(priority_type) limit,
                             FK_T(priority_type) * priority, FK_V *value) {
    return fk_queue_pop(FK_TYPE, &self->base, &limit, priority, (void *)value);
}

/// Among its new equals the entry goes by when it was pushed. False if the handle is null, stale or
/// forged.
FK_VERB bool FK_T(set_priority)(FK_NAME *self, fk_handle handle, FK_T(priority_type) priority) {
    return fk_queue_set_priority(FK_TYPE, fk_writable(&self->base), handle, &priority);
}

/// False if the handle is null, stale or forged.
FK_VERB bool FK_T(remove)(FK_NAME *self, fk_handle handle) {
    if (!fk_queue_remove(FK_TYPE, fk_writable(&self->base), handle)) return false;
    fk_note_removals(&self->base, 1);
    return true;
}

#endif

#include <firkin/detail/stamp_end.h>
