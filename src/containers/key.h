#ifndef FK_CONTAINERS_KEY_H
#define FK_CONTAINERS_KEY_H

#include <firkin/detail/key.h>

/// fk_key_equal() where neither key is stored, so neither float is canonical.
static inline bool fk_given_keys_equal(const fk_type *type, const void *a, const void *b) {
    if (type->keying == FK_KEYING_FLOAT) return fk_field_compare(&type->key, a, b) == 0;
    return fk_key_equal(type, a, b);
}

#endif
