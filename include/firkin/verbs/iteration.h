// Stamps the iterator. Included once per stamp, after verbs/shared.h.

/// `key` and `value` last until the next step or removal.
typedef struct FK_T(iter) {
#if defined(FK_KEY)
    const FK_K *key;
#elif defined(FK_STAMP_OWNS_TEXT)
    // Not a pointer, since an iterator that pointed into itself would not be kept in registers.
    fk_text key[1];
#elif defined(FK_STAMP_HAS_HANDLES)
    fk_handle key[1]; ///< `*key` is `handle`.
    fk_handle handle;
#else
    uint32_t key[1]; ///< `*key` is `index`.
    uint32_t index;
#endif
#ifdef FK_VALUE
    FK_V *value;
#endif
#ifdef FK_STAMP_HAS_COLUMNS
    const FK_T(columns) * columns;
#endif
#ifdef FK_STAMP_HAS_PRIORITIES
    const FK_T(priority_type) * priority;
#endif
    // The rest is private.
    fk_watch watch;
    fk_cursor cursor;
    FK_RANGE_MEMBERS
} FK_T(iter);

// Private.
FK_INLINE FK_UNUSED FK_T(iter) FK_T(iter_from)(const FK_NAME *self, fk_cursor cursor) {
    FK_T(iter) it = FK_ZEROED;
    it.cursor = cursor;
    fk_watch_begin(FK_TYPE, &it.watch, &self->base, &cursor);
    return it;
}

/// While iterating, change values freely, and remove the current entry by any verb. Adding, and any
/// edit after which an entry could be missed, is an assertion. Under NDEBUG it stays in bounds.
///
///     for (T_iter it = T_iterate(&c); T_next(&it);) ...
FK_LOOP_VERB FK_T(iter) FK_T(iterate)(const FK_NAME *self) {
    return FK_T(iter_from)(self, FK_CORE(begin)(FK_TYPE, fk_readable(&self->base)));
}

FK_LOOP_VERB bool FK_T(next)(FK_T(iter) * it) {
    FK_CATCH_UP(FK_TYPE, FK_CORE(resume), it);
    if (!FK_CORE(next)(FK_TYPE, &it->cursor)) return false;
#if defined(FK_KEY)
    it->key = (const FK_K *)(void *)it->cursor.entry;
#ifndef NDEBUG
    it->cursor.identity = fk_key_identity(it->cursor.entry, sizeof(FK_K));
#endif
#elif defined(FK_STAMP_OWNS_TEXT)
    it->key[0] = fk_text_map_key_at(FK_TYPE, &it->cursor);
#elif defined(FK_STAMP_HAS_HANDLES)
    it->handle.bits = FK_CORE(handle_at)(FK_TYPE, it->cursor.block, it->cursor.place).bits;
    it->cursor.identity = it->key[0].bits = it->handle.bits;
#else
    it->key[0] = it->index = (uint32_t)it->cursor.place;
#endif
#ifdef FK_VALUE
    it->value = (FK_V *)(void *)(it->cursor.entry + FK_TYPE->value.offset);
#endif
#ifdef FK_STAMP_HAS_COLUMNS
    it->columns = &((const FK_T(row) *)(void *)it->value)->columns;
#endif
#ifdef FK_STAMP_HAS_PRIORITIES
    it->priority = &((const FK_T(row) *)(void *)it->value)->priority;
#endif
    return true;
}

#ifndef FK_STAMP_IS_FROZEN
/// Removes the current entry. Every other entry is still visited once.
FK_LOOP_VERB void FK_T(remove_at)(FK_T(iter) * it) {
    FK_CATCH_UP(FK_TYPE, FK_CORE(resume), it);
    if (!fk_loop_begin_removal(&it->watch, &it->cursor)) return;
    FK_CORE(remove_at)(FK_TYPE, &it->cursor);
    fk_loop_end_removal(&it->cursor);
}
#endif

#include <firkin/detail/stamp_range.h>
