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

/// The value where a lookup found its key. In a set it is a constant that stands for one, since
/// clang folds the caller's test for NULL against nothing else.
FK_INLINE void *fk_found_value(const fk_table *table, const fk_probe *probe) {
    const fk_type *type = table->type;
    if (type->value.size == 0) return (void *)type;
    unsigned char *value = (unsigned char *)fk_table_key(table, probe->slot) + type->value.offset;
    FK_ASSUME(value != NULL);
    return value;
}

/// Returns the value, or NULL. `slowly` does all that one glance cannot.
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
    return fk_found_value(table, &probe);
}

/// fk_table_find() for a fixed string that is given as text.
FK_INLINE bool fk_table_find_text(fk_table *table, fk_text text, fk_probe *probe) {
    table->takes_text = true;
    return fk_table_find(table, &text, fk_table_hash(table, &text), probe);
}

/// As fk_lookup(), in the container's own block.
FK_INLINE void *fk_lookup_text(fk_table *table, fk_text text) {
    fk_probe probe;
    return fk_table_find_text(table, text, &probe) ? fk_found_value(table, &probe) : NULL;
}

FK_END_C

#endif
