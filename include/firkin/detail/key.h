// Hashes, compares and stores a key of any kind. With a stamp's constant descriptor each switch
// folds to its one case.
#ifndef FK_DETAIL_KEY_H
#define FK_DETAIL_KEY_H

#include <firkin/container.h>
#include <firkin/detail/fixed_text.h>
#include <firkin/hash.h>

FK_BEGIN_C

FK_API FK_PURE uint64_t fk_hash_fields(const fk_field *field, const void *key, uint64_t seed);

/// Makes floats canonical, and zeroes the unused part of a fixed string or a bounded array.
FK_API void fk_canonicalize(const fk_field *field, void *key);

/// For an fk_type's `key_ops`, in the manner of FK_DECLARE_KIND.
FK_API extern const struct fk_key_ops fk_general_key_ops;
static inline FK_UNUSED const struct fk_key_ops *fk_general_keys(void) {
    return &fk_general_key_ops;
}

/// Where text lies among a block's bytes: what FK_KEYING_SPAN stores for an `fk_text`.
typedef struct fk_span {
    uint32_t offset, size;
} fk_span;

FK_INLINE fk_text fk_span_text(const unsigned char *bytes, const void *stored) {
    fk_span span;
    memcpy(&span, stored, sizeof span);
    fk_text text = {(const char *)bytes + span.offset, span.size};
    return text;
}

FK_INLINE fk_text fk_load_text(const void *key) {
    fk_text text;
    memcpy(&text, key, sizeof text);
    return text;
}

FK_INLINE uint64_t fk_float_key(const void *key, size_t size) {
    return fk_canonical_float(fk_load(key, size), size);
}

FK_INLINE uint64_t fk_hash_text(fk_text text, uint64_t seed) {
    return fk_hash_bytes(text.data, text.size, seed);
}

/// Whether a key is a number or the like, which is hashed and compared in a register.
FK_INLINE bool fk_key_is_a_word(const fk_type *type) {
    return (type->keying == FK_KEYING_BYTES || type->keying == FK_KEYING_FLOAT) &&
           type->key.size <= 8;
}

/// Only the high bits are well mixed. A word is multiplied by the seed, which is odd: a few seeds
/// suit a given set of keys badly, and a table that has one takes another.
FK_INLINE uint64_t fk_key_hash(const fk_type *type, const void *key, uint64_t seed) {
    size_t size = type->key.size;
    switch (type->keying) {
    case FK_KEYING_FLOAT: return fk_float_key(key, size) * seed;
    case FK_KEYING_TEXT: return fk_hash_text(fk_fixed_text(key, size), seed);
    case FK_KEYING_C_STRING: return fk_hash_text(fk_text_of(fk_load_c_string(key)), seed);
    case FK_KEYING_FIELDS: return fk_hash_fields(&type->key, key, seed);
    case FK_KEYING_CUSTOM: return type->hash(key) * seed;
    default: return size <= 8 ? fk_load(key, size) * seed : fk_hash_bytes(key, size, seed);
    }
}

/// `key`, or a copy of it in `*spare`. Passing the original to a rare path would keep it out of a
/// register on the common one.
FK_INLINE const void *fk_key_set_aside(const fk_type *type, const void *key, uint64_t *spare) {
    if (type->key.size > sizeof *spare || type->keying == FK_KEYING_SPAN) return key;
    return memcpy(spare, key, type->key.size);
}

FK_INLINE bool fk_key_equal(const fk_type *type, const void *stored, const void *key) {
    size_t size = type->key.size;
    switch (type->keying) {
    case FK_KEYING_FLOAT: return fk_load(stored, size) == fk_float_key(key, size);
    case FK_KEYING_TEXT: return fk_fixed_text_equal(stored, key, size);
    case FK_KEYING_C_STRING: return strcmp(fk_load_c_string(stored), fk_load_c_string(key)) == 0;
    case FK_KEYING_FIELDS: return fk_field_compare(&type->key, stored, key) == 0;
    case FK_KEYING_CUSTOM: return type->equal(stored, key);
    default:
        if (size == 4 || size == 8) return fk_load(stored, size) == fk_load(key, size);
        return memcmp(stored, key, size) == 0;
    }
}

FK_INLINE void fk_key_store(const fk_type *type, void *to, const void *key) {
    size_t size = type->key.size;
    switch (type->keying) {
    case FK_KEYING_FLOAT: fk_store(to, fk_float_key(key, size), size); break;
    case FK_KEYING_TEXT: fk_fixed_text_copy(to, key, size); break;
    case FK_KEYING_FIELDS: fk_canonicalize(&type->key, memcpy(to, key, size)); break;
    default:
        if (size == 4 || size == 8)
            fk_store(to, fk_load(key, size), size);
        else
            memcpy(to, key, size);
    }
}

FK_END_C

#endif
