// How a stamp finds a key in a map or an entry store.
#ifndef FK_DETAIL_LOOKUP_H
#define FK_DETAIL_LOOKUP_H

#include <firkin/detail/prefetch.h>

FK_BEGIN_C

/// The block whose table fk_lookup() takes. Other keys than words cost too much to hash twice.
FK_INLINE const fk_header *fk_lookup_block(const fk_type *type, const fk_container *container) {
    return fk_key_is_a_word(type) ? fk_block_or_placeholder(container) : fk_block_of(container);
}

/// Has a rare path work out the hash itself. A key that really has this one is hashed twice.
#define FK_NO_HASH 1

/// The hash to hand to a rare path. That of a word may be the placeholder's.
FK_INLINE uint64_t fk_hash_to_reuse(const fk_type *type, uint64_t hash) {
    return fk_key_is_a_word(type) ? FK_NO_HASH : hash;
}

/// Returns the value, or NULL; in a set, anything but NULL for a key that is there. `slowly` does
/// all that one glance cannot.
FK_INLINE void *fk_lookup(const fk_container *container, const fk_table *table, const void *key,
                          void *(*slowly)(const fk_container *, const void *)) {
    const fk_type *type = table->type;
    fk_probe probe;
    uint64_t hash = fk_table_hash(table, key), spare;
    fk_first_probe first_probe = fk_key_is_a_word(type) ? fk_table_glance(table, key, hash, &probe)
                                 : fk_table_find(table, key, hash, &probe) ? FK_PRESENT
                                                                           : FK_ABSENT;
    if (first_probe == FK_ABSENT) return NULL;
    if (first_probe == FK_FURTHER) return slowly(container, fk_key_set_aside(type, key, &spare));
    // A set's caller only tests the result, and clang folds that test only against a constant.
    if (type->value.size == 0) return (void *)type;
    unsigned char *value = (unsigned char *)fk_table_key(table, probe.slot) + type->value.offset;
    FK_ASSUME(value != NULL);
    return value;
}

FK_END_C

#endif
