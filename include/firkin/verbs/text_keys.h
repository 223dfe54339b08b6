// Stamps the verbs that take a fixed-string key as an `fk_text`. Included once per stamp.

#include <firkin/detail/stamp_text_key.h>

#ifdef FK_STAMP_HAS_TEXT_KEY

/// Each verb is like the one without `_text`, and spares the copy into a fixed string. Text that no
/// key could hold is never there, and adding it fails as fk_text_store() does.
FK_VERB bool FK_T(contains_text)(const FK_NAME *self, fk_text key) {
    return FK_CORE(find_text)(FK_TYPE, fk_readable(&self->base), key) != NULL;
}

#ifdef FK_VALUE
FK_VERB FK_V *FK_T(find_text)(const FK_NAME *self, fk_text key) {
    return (FK_V *)FK_CORE(find_text)(FK_TYPE, fk_readable(&self->base), key);
}
#endif

#ifndef FK_STAMP_IS_FROZEN
FK_VERB bool FK_T(remove_text)(FK_NAME *self, fk_text key) {
    if (!FK_CORE(remove_text)(FK_TYPE, fk_writable(&self->base), key)) return false;
    fk_note_removals(&self->base, 1);
    return true;
}

#ifdef FK_VALUE
FK_VERB fk_status FK_T(put_text)(FK_NAME *self, fk_text key, FK_V value) {
    return fk_placed_put(FK_TYPE, FK_CORE(place_text)(FK_TYPE, &self->base, key), &value);
}

FK_VERB fk_status FK_T(add_text)(FK_NAME *self, fk_text key, FK_V value) {
    return fk_placed_add(FK_TYPE, FK_CORE(place_text)(FK_TYPE, &self->base, key), &value);
}

FK_VERB FK_V *FK_T(get_or_add_text)(FK_NAME *self, fk_text key, bool *added) {
    return (FK_V *)fk_placed_value(FK_TYPE, FK_CORE(place_text)(FK_TYPE, &self->base, key), added);
}
#else
FK_VERB fk_status FK_T(add_text)(FK_NAME *self, fk_text key) {
    return FK_CORE(place_text)(FK_TYPE, &self->base, key).status;
}
#endif
#endif

#undef FK_STAMP_HAS_TEXT_KEY
#endif
