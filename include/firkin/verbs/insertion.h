// Stamps the verbs that add to a map or a set of any sort. Included once per stamp.

#ifdef FK_VALUE

/// Adds the entry, or overwrites the value. Overwriting never fails.
FK_VERB fk_status FK_T(put)(FK_NAME *self, FK_K key, FK_V value) {
    return fk_placed_put(FK_TYPE, FK_CORE(place)(FK_TYPE, &self->base, &key), &value);
}

/// FK_EXISTS, with the old value kept, if the key is there.
FK_VERB fk_status FK_T(add)(FK_NAME *self, FK_K key, FK_V value) {
    return fk_placed_add(FK_TYPE, FK_CORE(place)(FK_TYPE, &self->base, &key), &value);
}

/// Returns the value under `key`, adding a zeroed one if there is none. `added` may be NULL.
/// NULL if the map had to grow and could not; it is then unchanged.
FK_VERB FK_V *FK_T(get_or_add)(FK_NAME *self, FK_K key, bool *added) {
    return (FK_V *)fk_placed_value(FK_TYPE, FK_CORE(place)(FK_TYPE, &self->base, &key), added);
}

/// Puts all the entries or none. Of equal keys the last wins. The arrays lie outside the map.
FK_VERB fk_status FK_T(put_many)(FK_NAME *self, const FK_K *keys, const FK_V *values,
                                 size_t count) {
    (void)fk_writable(&self->base);
    fk_status status = FK_CORE(reserve_for)(&self->base, (const void *)keys, count);
    for (size_t i = 0, due FK_UNUSED = 0; i < count && status == FK_OK; i++) {
#ifndef FK_STAMP_IS_SORTED
        if (i == due) due = FK_T(prefetch_after)(self, keys, i, count, FK_PREFETCH_TO_ADD);
#endif
        status = fk_placed_put(FK_TYPE, FK_CORE(place)(FK_TYPE, &self->base, keys + i), values + i);
    }
    return status;
}

#else

/// FK_EXISTS if the key is there.
FK_VERB fk_status FK_T(add)(FK_NAME *self, FK_K key) {
    return FK_CORE(place)(FK_TYPE, &self->base, &key).status;
}

/// Adds all the keys or none. Keys that are already there are no error.
FK_VERB fk_status FK_T(add_many)(FK_NAME *self, const FK_K *keys, size_t count) {
    (void)fk_writable(&self->base);
    fk_status status = FK_CORE(reserve_for)(&self->base, (const void *)keys, count);
    for (size_t i = 0, due FK_UNUSED = 0; i < count && status == FK_OK; i++) {
#ifndef FK_STAMP_IS_SORTED
        if (i == due) due = FK_T(prefetch_after)(self, keys, i, count, FK_PREFETCH_TO_ADD);
#endif
        status = fk_placed_put(FK_TYPE, FK_CORE(place)(FK_TYPE, &self->base, keys + i), keys);
    }
    return status;
}

#endif
