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

uint64_t fk_element_id(const fk_field *field) {
    if (field->kind == FK_DATA_STRUCT) return fk_schema_id(field->schema);
    if (field->element) return fk_hash_u64(fk_element_id(field->element), field->element->size);
    uint64_t id = field->kind;
    for (uint32_t i = 0; field->enumeration && i < field->enumeration->count; i++) {
        const fk_enumerator *one = &field->enumeration->enumerators[i];
        id = fk_hash_u64((uint64_t)one->value, fk_hash_name(one->name, id));
    }
    return id;
}

uint64_t fk_schema_id(const fk_schema *schema) {
    uint64_t id = fk_hash_name(schema->name, schema->size);
    for (const fk_field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        id =
            fk_hash_u64((uint64_t)field->offset << 32 | field->size, fk_hash_name(field->name, id));
        id = fk_hash_u64(fk_element_id(field), id);
        if (field->tag_size) id = fk_hash_u64((uint64_t)field->tag_value, id);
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

void fk_schema_write_defaults(const fk_schema *schema, void *value) {
    if (schema->defaults)
        memcpy(value, schema->defaults, schema->size);
    else
        memset(value, 0, schema->size);
    for (const fk_field *m = schema->fields; m < schema->fields + schema->field_count; m++) {
        if (m->kind != FK_DATA_STRUCT || (schema->defaults && !m->has_own_defaults)) continue;
        for (size_t i = 0; i < fk_elements_in_use(m, value); i++)
            fk_schema_write_defaults(m->schema, fk_element(m, value, i));
    }
}

bool fk_fields_lie_alike(const fk_field *a, const fk_field *b) {
    return a->kind == b->kind && a->size == b->size && a->offset == b->offset &&
           a->length == b->length && a->count_size == b->count_size &&
           (!a->count_size || a->count_offset == b->count_offset) && a->tag_size == b->tag_size &&
           (!a->tag_size || (a->tag_offset == b->tag_offset && a->tag_value == b->tag_value)) &&
           !a->element == !b->element;
}

// Most enums count from 0, so that a value is its own place in the list.
static const fk_enumerator *find_value(const fk_enum *names, uint64_t word, uint64_t mask) {
    const fk_enumerator *first = names->enumerators;
    if (word < names->count && (uint64_t)first[word].value == word) return &first[word];
    for (const fk_enumerator *one = first; one < first + names->count; one++)
        if (((uint64_t)one->value & mask) == word) return one;
    return NULL;
}

const fk_enumerator *fk_enumerator_of(const fk_field *field, const void *value) {
    return find_value(field->enumeration, fk_load(value, field->size),
                      fk_low_bits(UINT64_MAX, 8 * field->size));
}

const char *fk_enum_name(const fk_enum *enumeration, int64_t value) {
    const fk_enumerator *found = find_value(enumeration, (uint64_t)value, UINT64_MAX);
    return found ? found->name : NULL;
}

const fk_field *fk_tag_of(const fk_field *member) {
    while (member->tag_size) member--;
    return member;
}

// Only new enumerators, at the end, leave every value as it is.
static bool keeps_names(const fk_enum *from, const fk_enum *to) {
    if (!from || !to || from == to) return from == to;
    if (from->count > to->count) return false;
    for (uint32_t i = 0; i < from->count; i++) {
        const fk_enumerator *a = &from->enumerators[i], *b = &to->enumerators[i];
        if (a->value != b->value || strcmp(a->name, b->name) != 0) return false;
    }
    return true;
}

static uint64_t greatest_of(const fk_field *field) {
    return field->choices ? field->choices - 1 : fk_low_bits(UINT64_MAX, fk_field_bits(field));
}

bool fk_field_narrows(const fk_field *from, const fk_field *to) {
    return fk_field_is_integer(to) && (greatest_of(to) < greatest_of(from) ||
                                       !keeps_names(from->enumeration, to->enumeration));
}

const fk_field *fk_find_field(const fk_field *field, fk_field_test test) {
    if (test(field)) return field;
    if (field->element) return fk_find_field(field->element, test);
    const fk_field *found = NULL;
    for (uint32_t i = 0; !found && field->kind == FK_DATA_STRUCT && i < field->schema->field_count;
         i++)
        found = fk_find_field(&field->schema->fields[i], test);
    return found;
}

static bool is_unsent(const fk_field *field) {
    return field->is_unsent;
}

static bool is_list(const fk_field *field) {
    return field->element != NULL;
}

const fk_field *fk_first_unsent(const fk_field *field) {
    return fk_find_field(field, is_unsent);
}

const fk_field *fk_first_list(const fk_field *field) {
    return fk_find_field(field, is_list);
}
