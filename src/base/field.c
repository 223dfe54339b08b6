#include "base/field.h"

#include <firkin/detail/bits.h>

fk_field fk_field_of_schema(const fk_schema *schema) {
    return (fk_field){
        .name = schema->name, .kind = FK_DATA_STRUCT, .size = schema->size, .schema = schema};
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
    if (field->kind == FK_DATA_TEXT) return strncmp(a, b, field->size) == 0;
    if (field->kind != FK_DATA_STRUCT) return memcmp(a, b, field->size) == 0;
    for (const fk_field *member = fk_first_member(field); member < fk_members_end(field); member++)
        if (!fk_field_same(member, (const char *)a + member->offset,
                           (const char *)b + member->offset))
            return false;
    return true;
}

// A number that sorts, as unsigned, where the value does.
static uint64_t rank_of(const fk_field *field, const void *value) {
    uint64_t bits = fk_load(value, field->size);
    uint64_t sign = (uint64_t)1 << ((8 * field->size - 1) & 63);
    if (field->kind == FK_DATA_SIGNED) return bits ^ sign;
    if (field->kind != FK_DATA_FLOAT) return bits;
    bits = fk_canonical_float(bits, field->size);
    return bits & sign ? ~bits & (sign - 1) : bits | sign;
}

static int sign_of(int order) {
    return (order > 0) - (order < 0);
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
    case FK_DATA_OPAQUE:
    case FK_DATA_POINTER: return sign_of(memcmp(a, b, field->size));
    default: break;
    }
    uint64_t left = rank_of(field, a), right = rank_of(field, b);
    return (left > right) - (left < right);
}
