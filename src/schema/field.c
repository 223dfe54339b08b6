#include "schema/field.h"

#include <firkin/hash.h>

fk_field fk_field_of_schema(const fk_schema *schema) {
    return (fk_field){
        .name = schema->name, .kind = FK_DATA_STRUCT, .size = schema->size, .schema = schema};
}

uint64_t fk_hash_name(const char *name, uint64_t seed) {
    fk_text text = fk_text_of(name);
    return fk_hash_bytes(text.data, text.size, seed);
}

uint64_t fk_schema_id(const fk_schema *schema) {
    uint64_t id = fk_hash_name(schema->name, schema->size);
    for (const fk_field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        id =
            fk_hash_u64((uint64_t)field->offset << 32 | field->size, fk_hash_name(field->name, id));
        id = fk_hash_u64(field->kind == FK_DATA_STRUCT ? fk_schema_id(field->schema) : field->kind,
                         id);
        if (field->length) id = fk_hash_u64(field->length, id);
        if (field->count_size)
            id = fk_hash_u64((uint64_t)field->count_offset << 32 | field->count_size, id);
    }
    return id;
}

size_t fk_field_align(const fk_field *field) {
    if (field->kind == FK_DATA_TEXT || field->kind == FK_DATA_NONE) return 1;
    if (field->kind != FK_DATA_STRUCT) return (size_t)1 << fk_lowest_bit(field->size | 8);
    if (field->schema->align) return field->schema->align;
    size_t align = 1;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        align = fk_max_size(align, fk_max_size(fk_field_align(member), member->count_size));
    return align;
}

void fk_schema_write_defaults(const fk_schema *schema, void *out) {
    if (schema->defaults) {
        memcpy(out, schema->defaults, schema->size);
        return;
    }
    memset(out, 0, schema->size);
    for (const fk_field *m = schema->fields; m < schema->fields + schema->field_count; m++)
        for (size_t i = 0; m->kind == FK_DATA_STRUCT && i < fk_elements_in_use(m, out); i++)
            fk_schema_write_defaults(m->schema, fk_element(m, out, i));
}

bool fk_fields_lie_alike(const fk_field *a, const fk_field *b) {
    return a->kind == b->kind && a->size == b->size && a->offset == b->offset &&
           a->length == b->length && a->count_size == b->count_size &&
           (!a->count_size || a->count_offset == b->count_offset);
}

static uint64_t greatest_of(const fk_field *field) {
    return field->choices ? field->choices - 1 : fk_low_bits(UINT64_MAX, fk_field_bits(field));
}

bool fk_field_narrows(const fk_field *from, const fk_field *to) {
    return fk_field_is_integer(to) && greatest_of(to) < greatest_of(from);
}

const fk_field *fk_first_unsent(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT) return NULL;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        const fk_field *unsent = m->is_unsent ? m : fk_first_unsent(m);
        if (unsent) return unsent;
    }
    return NULL;
}
