// Stamps the verbs that the sorted map and set add. Included once per stamp, after verbs/entry.h.
// An entry's rank is the number of those before it.

/// The entry of that rank, or none.
FK_VERB FK_T(entry) FK_T(at)(const FK_NAME *self, size_t rank) {
    return FK_T(entry_at)(fk_sorted_at(FK_TYPE, fk_readable(&self->base), rank));
}

FK_VERB FK_T(entry) FK_T(first)(const FK_NAME *self) {
    return FK_T(entry_at)(fk_sorted_end(FK_TYPE, fk_readable(&self->base), FK_DOWNWARD));
}

FK_VERB FK_T(entry) FK_T(last)(const FK_NAME *self) {
    return FK_T(entry_at)(fk_sorted_end(FK_TYPE, fk_readable(&self->base), FK_UPWARD));
}

/// The first entry that is not below `key`.
FK_VERB FK_T(entry) FK_T(lower_bound)(const FK_NAME *self, FK_K key) {
    return FK_T(entry_at)(fk_sorted_bound(FK_TYPE, fk_readable(&self->base), &key, false));
}

/// The first entry that is above `key`.
FK_VERB FK_T(entry) FK_T(upper_bound)(const FK_NAME *self, FK_K key) {
    return FK_T(entry_at)(fk_sorted_bound(FK_TYPE, fk_readable(&self->base), &key, true));
}

/// The last entry that is not above `key`.
FK_VERB FK_T(entry) FK_T(floor)(const FK_NAME *self, FK_K key) {
    return FK_T(entry_at)(fk_sorted_floor(FK_TYPE, fk_readable(&self->base), &key));
}

/// How many keys are below `key`, which need not be there.
FK_VERB size_t FK_T(rank)(const FK_NAME *self, FK_K key) {
    return fk_sorted_rank(FK_TYPE, fk_readable(&self->base), &key);
}

/// Up to `count` entries from that rank on.
FK_LOOP_VERB FK_T(iter) FK_T(slice)(const FK_NAME *self, size_t rank, size_t count) {
    return FK_T(iter_from)(self, fk_sorted_slice(fk_readable(&self->base), rank, count, FK_UPWARD));
}

/// The same entries, from the last to the first.
FK_LOOP_VERB FK_T(iter) FK_T(reverse_slice)(const FK_NAME *self, size_t rank, size_t count) {
    const fk_header *block = fk_readable(&self->base);
    return FK_T(iter_from)(self, fk_sorted_slice(block, rank, count, FK_DOWNWARD));
}

FK_LOOP_VERB FK_T(iter) FK_T(descending)(const FK_NAME *self) {
    return FK_T(reverse_slice)(self, 0, SIZE_MAX);
}

// Private.
FK_LOOP_VERB fk_cursor FK_T(cursor_of)(const FK_NAME *self, const FK_K *low, const FK_K *high,
                                       int side) {
    return fk_sorted_range(FK_TYPE, fk_readable(&self->base), (const void *)low, (const void *)high,
                           side);
}

/// Ascending from the lower bound of `key` to the end.
FK_LOOP_VERB FK_T(iter) FK_T(from)(const FK_NAME *self, FK_K key) {
    return FK_T(iter_from)(self, FK_T(cursor_of)(self, &key, NULL, FK_UPWARD));
}

/// Ascending, with both ends included.
FK_LOOP_VERB FK_T(iter) FK_T(range)(const FK_NAME *self, FK_K low, FK_K high) {
    return FK_T(iter_from)(self, FK_T(cursor_of)(self, &low, &high, FK_UPWARD));
}

/// The same entries, from `high` down to `low`.
FK_LOOP_VERB FK_T(iter) FK_T(reverse_range)(const FK_NAME *self, FK_K low, FK_K high) {
    return FK_T(iter_from)(self, FK_T(cursor_of)(self, &low, &high, FK_DOWNWARD));
}
