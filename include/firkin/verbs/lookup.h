// Stamps the verbs of containers that have each key once. Included once per stamp.

FK_VERB bool FK_T(contains)(const FK_NAME *self, FK_K key) {
    return FK_CORE(find)(FK_TYPE, &self->base, &key) != NULL;
}

#ifdef FK_VALUE
/// NULL if the key is not there.
FK_VERB FK_V *FK_T(find)(const FK_NAME *self, FK_K key) {
    return (FK_V *)FK_CORE(find)(FK_TYPE, &self->base, &key);
}

FK_VERB FK_V FK_T(get_or)(const FK_NAME *self, FK_K key, FK_V fallback) {
    const FK_V *found = FK_T(find)(self, key);
    return found ? *found : fallback;
}
#endif

#ifndef FK_STAMP_IS_FROZEN
/// Whether the key was there.
FK_VERB bool FK_T(remove)(FK_NAME *self, FK_K key) {
    if (!FK_CORE(remove)(FK_TYPE, &self->base, &key)) return false;
    fk_note_removals(&self->base, 1);
    return true;
}
#endif
