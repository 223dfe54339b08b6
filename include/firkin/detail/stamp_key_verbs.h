// Stamps the verbs that maps and sets share. Included once per stamp, after stamp_verbs.h.

FK_VERB bool FK_T(contains)(const FK_NAME *self, FK_K key) {
    return FK_CORE(find)(FK_TYPE, fk_readable(&self->base), &key) != NULL;
}

/// Whether the key was there.
FK_VERB bool FK_T(remove)(FK_NAME *self, FK_K key) {
    return FK_CORE(remove)(FK_TYPE, &self->base, &key);
}
