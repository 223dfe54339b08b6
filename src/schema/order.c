// The order of values. It runs for each lookup of a struct key, where no steps have been compiled.
#include "schema/field.h"

#include <firkin/any.h>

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
