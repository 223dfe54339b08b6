#include "schema/field.h"

#include <firkin/any.h>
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

bool fk_field_takes_any_bytes(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT)
        return field->kind != FK_DATA_BOOL && field->kind != FK_DATA_TEXT;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        if (member->count_size || !fk_field_takes_any_bytes(member)) return false;
    return true;
}

bool fk_field_is_readable(const fk_field *field, const unsigned char *value) {
    if (field->kind == FK_DATA_BOOL) return *value <= 1;
    if (field->kind == FK_DATA_TEXT) return memchr(value, 0, field->size) != NULL;
    if (field->kind != FK_DATA_STRUCT) return true;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        uint64_t count = fk_member_count(m, value);
        if (count > fk_member_length(m)) return false;
        for (size_t i = 0; i < count; i++)
            if (!fk_field_is_readable(m, fk_element(m, value, i))) return false;
    }
    return true;
}

bool fk_field_same(const fk_field *field, const void *a, const void *b) {
    if (field->kind == FK_DATA_NONE) return true;
    if (fk_field_is_view(field)) return fk_field_compare(field, a, b) == 0;
    if (field->kind == FK_DATA_TEXT) return strncmp(a, b, field->size) == 0;
    if (field->kind != FK_DATA_STRUCT) return memcmp(a, b, field->size) == 0;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (fk_member_count(m, a) != fk_member_count(m, b)) return false;
        for (size_t i = 0, count = fk_elements_in_use(m, a); i < count; i++)
            if (!fk_field_same(m, fk_element(m, a, i), fk_element(m, b, i))) return false;
    }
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

static int compare_members(const fk_field *field, const void *a, const void *b) {
    int order = 0;
    for (const fk_field *m = fk_first_member(field); order == 0 && m < fk_members_end(field); m++) {
        size_t shared = fk_min_size(fk_elements_in_use(m, a), fk_elements_in_use(m, b));
        for (size_t i = 0; order == 0 && i < shared; i++)
            order = fk_field_compare(m, fk_element(m, a, i), fk_element(m, b, i));
        if (order == 0) order = order_of(fk_member_count(m, a), fk_member_count(m, b));
    }
    return order;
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

const fk_field *fk_first_unsent(const fk_field *field) {
    if (field->kind != FK_DATA_STRUCT) return NULL;
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        const fk_field *unsent = m->is_unsent ? m : fk_first_unsent(m);
        if (unsent) return unsent;
    }
    return NULL;
}
