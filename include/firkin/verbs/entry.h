// Stamps the view of one entry. Included once per stamp, after stamp_type.h.

/// Pointers into an entry, or all NULL for none. They last as a pointer to a value does.
typedef struct FK_T(entry) {
    const FK_K *key;
#ifdef FK_VALUE
    FK_V *value;
#endif
#ifdef FK_STAMP_HAS_COLUMNS
    const FK_T(columns) * columns;
#endif
} FK_T(entry);

// Private.
FK_VERB FK_T(entry) FK_T(entry_at)(const void *stored) {
    FK_T(entry) entry = FK_ZEROED;
    if (!stored) return entry;
    entry.key = (const FK_K *)stored;
#ifdef FK_VALUE
    entry.value = (FK_V *)(void *)((unsigned char *)stored + FK_TYPE->value.offset);
#endif
#ifdef FK_STAMP_HAS_COLUMNS
    entry.columns = &((const FK_T(row) *)(void *)entry.value)->columns;
#endif
    return entry;
}
