// Stamps the iterator. Included once per stamp, after stamp_verbs.h.

/// `key` and `value` last until the next step or removal.
typedef struct FK_T(iter) {
#if defined(FK_KEY)
    const FK_K *key;
#elif defined(FK_STAMP_HAS_HANDLES)
    const fk_handle *key; ///< Points at `handle`.
    fk_handle handle;
#else
    const uint32_t *key; ///< Points at `index`.
    uint32_t index;
#endif
#ifdef FK_VALUE
    FK_V *value;
#endif
#ifdef FK_STAMP_HAS_COLUMNS
    const FK_T(columns) * columns;
#endif
    // The rest is private.
    const fk_container *container;
    fk_cursor cursor;
    FK_RANGE_MEMBERS
} FK_T(iter);

// Private.
FK_INLINE FK_UNUSED FK_T(iter) FK_T(iter_from)(const FK_NAME *self, fk_cursor cursor) {
    FK_T(iter) it = FK_ZEROED;
    it.container = &self->base;
    it.cursor = cursor;
    return it;
}

/// While iterating, change values freely and remove with `remove_at`, but add nothing.
///
///     for (T_iter it = T_iterate(&c); T_next(&it);) ...
FK_VERB FK_T(iter) FK_T(iterate)(const FK_NAME *self) {
    return FK_T(iter_from)(self, FK_CORE(begin)(FK_TYPE, fk_readable(&self->base)));
}

FK_VERB bool FK_T(next)(FK_T(iter) * it) {
    FK_ASSERT(fk_cursor_is_current(&it->cursor, it->container),
              "the container's capacity changed while iterating");
    if (!FK_CORE(next)(FK_TYPE, &it->cursor)) return false;
#if defined(FK_KEY)
    it->key = (const FK_K *)(void *)it->cursor.entry;
#elif defined(FK_STAMP_HAS_HANDLES)
    it->handle = FK_CORE(handle_at)(FK_TYPE, it->cursor.block, it->cursor.place);
    it->key = &it->handle;
#else
    it->index = (uint32_t)it->cursor.place;
    it->key = &it->index;
#endif
#ifdef FK_VALUE
    it->value = (FK_V *)(void *)(it->cursor.entry + FK_TYPE->value.offset);
#endif
#ifdef FK_STAMP_HAS_COLUMNS
    it->columns = &((const FK_T(row) *)(void *)it->value)->columns;
#endif
    return true;
}

#ifndef FK_STAMP_IS_FROZEN
/// Removes the current entry. Every other entry is still visited once.
FK_VERB void FK_T(remove_at)(FK_T(iter) * it) {
    (void)fk_writable(it->container);
    FK_ASSERT(it->cursor.entry, "the iterator is not at an entry");
    FK_CORE(remove_at)(FK_TYPE, &it->cursor);
    it->cursor.entry = NULL;
}
#endif

#include <firkin/detail/stamp_range.h>
