// Stamps the verbs that look up a batch of keys. Included once per stamp, after `contains`.

// Private: prefetches for the groups after that of key `i`. Returns the `i` to call it with next.
FK_VERB size_t FK_T(prefetch_after)(const FK_NAME *self, const FK_K *keys, size_t i, size_t count,
                                    fk_prefetch_stage first) {
    const fk_header *block = fk_readable(&self->base);
    const size_t group = FK_PREFETCH_GROUP;
    if (!fk_is_worth_prefetching(FK_TYPE, block)) return count;
    for (size_t j = i ? i + 2 * group : 0; j < fk_min_size(count, i + 3 * group); j++)
        FK_CORE(prefetch)(FK_TYPE, block, keys + j, first);
    for (size_t j = i ? i + group : 0; j < fk_min_size(count, i + 2 * group); j++)
        FK_CORE(prefetch)(FK_TYPE, block, keys + j, FK_PREFETCH_ENTRY);
    return i + group;
}

/// Sets `found[i]` to whether `keys[i]` is there, and returns how many are. In a container that is
/// larger than the cache this is quicker than a loop, since the keys' cache misses overlap.
FK_VERB size_t FK_T(contains_many)(const FK_NAME *self, const FK_K *keys, size_t count,
                                   bool *found) {
    size_t total = 0;
    for (size_t i = 0, due = 0; i < count; i++) {
        if (i == due) due = FK_T(prefetch_after)(self, keys, i, count, FK_PREFETCH_TO_FIND);
        found[i] = FK_T(contains)(self, keys[i]);
        total += found[i];
    }
    return total;
}

#if defined(FK_VALUE) && !defined(FK_STAMP_REPEATS_KEYS)
/// As `contains_many`, with `values[i]` set to what `find` gives for `keys[i]`.
FK_VERB size_t FK_T(find_many)(const FK_NAME *self, const FK_K *keys, size_t count, FK_V **values) {
    size_t total = 0;
    for (size_t i = 0, due = 0; i < count; i++) {
        if (i == due) due = FK_T(prefetch_after)(self, keys, i, count, FK_PREFETCH_TO_FIND);
        values[i] = (FK_V *)FK_CORE(find)(FK_TYPE, &self->base, keys + i);
        total += values[i] != NULL;
    }
    return total;
}
#endif
