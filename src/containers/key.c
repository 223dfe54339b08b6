// Keys that are no integers, such as those that a schema describes.
#include "containers/rehash.h"
#include "schema/field.h"

uint64_t fk_hash_fields(const fk_field *field, const void *key, uint64_t seed) {
    switch (field->kind) {
    case FK_DATA_FLOAT: return fk_hash_u64(fk_float_key(key, field->size), seed);
    case FK_DATA_TEXT: return fk_hash_text(fk_text_in(key, field->size), seed);
    case FK_DATA_STRUCT: break;
    default: return fk_hash_u64(fk_load(key, field->size), seed);
    }
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        size_t count = fk_elements_in_use(m, key);
        if (m->count_size) seed = fk_hash_u64(count, seed);
        for (size_t i = 0; i < count; i++) seed = fk_hash_fields(m, fk_element(m, key, i), seed);
    }
    return seed;
}

void fk_canonicalize(const fk_field *field, void *key) {
    if (field->kind == FK_DATA_FLOAT) fk_store(key, fk_float_key(key, field->size), field->size);
    if (field->kind == FK_DATA_TEXT) fk_fixed_text_copy(key, key, field->size);
    if (field->kind != FK_DATA_STRUCT) return;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        size_t count = fk_elements_in_use(m, key);
        for (size_t i = 0; i < count; i++) fk_canonicalize(m, fk_element(m, key, i));
        if (m->count_size)
            memset(fk_element(m, key, count), 0, (fk_member_length(m) - count) * m->size);
    }
}

static uint64_t hash(const fk_type *type, const void *key, uint64_t seed) {
    if (type->keying == FK_KEYING_SPAN) return fk_hash_text(fk_load_text(key), seed);
    return fk_key_hash(type, key, seed);
}

static bool find(const fk_table *table, const void *key, uint64_t key_hash, fk_probe *probe) {
    return fk_table_find(table, key, key_hash, probe);
}

static void store(const fk_type *type, void *to, const void *key) {
    fk_key_store(type, to, key);
}

static size_t settle_any_keys(const fk_table *table, const fk_table *old) {
    static const fk_type c_strings = {.keying = FK_KEYING_C_STRING,
                                      .key.size = sizeof(const char *)};
    if (fk_table_has_keys(table, &c_strings))
        return fk_settle_as(table, old, &c_strings, table->slot_size);
    return fk_settle_as(table, old, table->type, table->slot_size);
}

const fk_key_ops fk_general_key_ops = {hash, find, store, settle_any_keys};
