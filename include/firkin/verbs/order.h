// Stamps the verbs that the ordered map and set add. Included once per stamp, after verbs/entry.h.

/// The entry that iteration starts with.
FK_VERB FK_T(entry) FK_T(first)(const FK_NAME *self) {
    return FK_T(entry_at)(fk_ordered_end(FK_TYPE, fk_readable(&self->base), false));
}

FK_VERB FK_T(entry) FK_T(last)(const FK_NAME *self) {
    return FK_T(entry_at)(fk_ordered_end(FK_TYPE, fk_readable(&self->base), true));
}

#ifdef FK_VALUE
/// Makes the entry the last, and returns its value. NULL if the key is not there. It never
/// allocates.
FK_VERB FK_V *FK_T(move_to_tail)(FK_NAME *self, FK_K key) {
    return FK_T(entry_at)(fk_ordered_move_to_tail(FK_TYPE, &self->base, &key)).value;
}
#else
/// Makes the key the last. False if it is not there. It never allocates.
FK_VERB bool FK_T(move_to_tail)(FK_NAME *self, FK_K key) {
    return fk_ordered_move_to_tail(FK_TYPE, &self->base, &key) != NULL;
}
#endif

/// Returns less than 0 if `a` goes before `b`, more than 0 if after, and otherwise 0.
/// It must not use the container that is being sorted.
typedef int (*FK_T(comparison))(FK_T(entry) a, FK_T(entry) b);

// Private.
FK_VERB int FK_T(erased_compare)(const void *compare, const void *a, const void *b) {
    return (*(const FK_T(comparison) *)compare)(FK_T(entry_at)(a), FK_T(entry_at)(b));
}

#ifdef FK_COMPARE
// Private.
FK_VERB int FK_T(compare_keys)(FK_T(entry) fk_a, FK_T(entry) fk_b) {
    return FK_COMPARE(fk_a.key, fk_b.key);
}
#endif

/// Stable, and allocates nothing. With NULL it is `sort_keys`. Later entries go to the tail.
FK_VERB void FK_T(sort)(FK_NAME *self, FK_T(comparison) compare) {
    (void)fk_writable(&self->base);
#ifdef FK_COMPARE
    if (!compare) compare = FK_T(compare_keys);
#endif
    FK_ASSERT(compare || FK_HAS_AN_ORDER(FK_TYPE->key.kind),
              "a pointer, a view or a struct without a schema needs FK_COMPARE");
    fk_ordered_sort(&self->base, compare ? FK_T(erased_compare) : NULL, (const void *)&compare);
}

/// Sorts ascending: by FK_COMPARE, or without one as fk_field_compare() does.
FK_VERB void FK_T(sort_keys)(FK_NAME *self) {
    FK_T(sort)(self, NULL);
}
