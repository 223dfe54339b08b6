#include "base/field.h"

#include <firkin/any.h>
#include <firkin/hash.h>

fk_field fk_field_of_schema(const fk_schema *schema) {
    return (fk_field){
        .name = schema->name, .kind = FK_DATA_STRUCT, .size = schema->size, .schema = schema};
}

static uint64_t hash_name(const char *name, uint64_t seed) {
    fk_text text = fk_text_of(name);
    return fk_hash_bytes(text.data, text.size, seed);
}

uint64_t fk_schema_id(const fk_schema *schema) {
    uint64_t id = hash_name(schema->name, schema->size);
    for (const fk_field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        id = fk_hash_u64((uint64_t)field->offset << 32 | field->size, hash_name(field->name, id));
        id = fk_hash_u64(field->kind == FK_DATA_STRUCT ? fk_schema_id(field->schema) : field->kind,
                         id);
    }
    return id;
}

size_t fk_field_align(const fk_field *field) {
    if (field->kind == FK_DATA_TEXT || field->kind == FK_DATA_NONE) return 1;
    if (field->kind != FK_DATA_STRUCT) return (size_t)1 << fk_lowest_bit(field->size | 8);
    if (field->schema->align) return field->schema->align;
    size_t align = 1;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        align = fk_max_size(align, fk_field_align(member));
    return align;
}

bool fk_field_takes_any_bytes(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT)
        return field->kind != FK_DATA_BOOL && field->kind != FK_DATA_TEXT;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        if (!fk_field_takes_any_bytes(member)) return false;
    return true;
}

bool fk_field_is_readable(const fk_field *field, const unsigned char *value) {
    if (field->kind == FK_DATA_BOOL) return *value <= 1;
    if (field->kind == FK_DATA_TEXT) return memchr(value, 0, field->size) != NULL;
    if (field->kind != FK_DATA_STRUCT) return true;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        if (!fk_field_is_readable(member, value + member->offset)) return false;
    return true;
}

bool fk_field_same(const fk_field *field, const void *a, const void *b) {
    if (field->kind == FK_DATA_NONE) return true;
    if (fk_field_is_view(field)) return fk_field_compare(field, a, b) == 0;
    if (field->kind == FK_DATA_TEXT) return strncmp(a, b, field->size) == 0;
    if (field->kind != FK_DATA_STRUCT) return memcmp(a, b, field->size) == 0;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        if (!fk_field_same(member, (const char *)a + member->offset,
                           (const char *)b + member->offset))
            return false;
    return true;
}

static int sign_of(int order) {
    return (order > 0) - (order < 0);
}

static int order_of(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_anys(const fk_any *a, const fk_any *b) {
    if (a->kind != b->kind) return order_of(a->kind, b->kind);
    if (a->schema_id != b->schema_id) return order_of(a->schema_id, b->schema_id);
    return fk_text_compare((fk_text){a->data, a->size}, (fk_text){b->data, b->size});
}

static int compare_members(const fk_field *field, const char *a, const char *b) {
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field);
         member++) {
        int order = fk_field_compare(member, a + member->offset, b + member->offset);
        if (order != 0) return order;
    }
    return 0;
}

int fk_field_compare(const fk_field *field, const void *a, const void *b) {
    switch (field->kind) {
    case FK_DATA_NONE: return 0;
    case FK_DATA_STRUCT: return compare_members(field, a, b);
    case FK_DATA_TEXT: return sign_of(strncmp(a, b, field->size));
    case FK_DATA_C_STRING: return sign_of(strcmp(fk_load_c_string(a), fk_load_c_string(b)));
    case FK_DATA_TEXT_VIEW: return fk_text_compare(*(const fk_text *)a, *(const fk_text *)b);
    case FK_DATA_ANY: return compare_anys(a, b);
    case FK_DATA_OPAQUE:
    case FK_DATA_POINTER: return sign_of(memcmp(a, b, field->size));
    default: break;
    }
    return order_of(fk_field_rank(field, a), fk_field_rank(field, b));
}
