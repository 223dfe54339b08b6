#include "world/layout.h"

#include "schema/field.h"

#include <firkin/hash.h>

static bool schemas_look_alike(const fk_schema *a, const fk_schema *b) {
    return a == b || (a && b && a->size == b->size && a->field_count == b->field_count &&
                      fk_text_equal(fk_text_of(a->name), fk_text_of(b->name)));
}

static bool entries_lie_alike(const fk_type *a, const fk_type *b) {
    return a->kind == b->kind && a->keying == b->keying && a->entry_align == b->entry_align &&
           a->ordered_columns == b->ordered_columns && fk_fields_lie_alike(&a->key, &b->key) &&
           fk_fields_lie_alike(&a->value, &b->value);
}

bool fk_types_look_alike(const fk_type *a, const fk_type *b) {
    return a == b || (entries_lie_alike(a, b) && schemas_look_alike(a->key.schema, b->key.schema) &&
                      schemas_look_alike(a->value.schema, b->value.schema));
}

static bool schemas_match(const fk_schema *a, const fk_schema *b);

static bool fields_match(const fk_field *from, const fk_field *to) {
    return fk_fields_lie_alike(from, to) && !fk_field_narrows(from, to) &&
           (from->kind != FK_DATA_STRUCT || schemas_match(from->schema, to->schema)) &&
           (!from->element || (fields_match(from->element, to->element) &&
                               fk_field_align(from->element) == fk_field_align(to->element)));
}

static bool schemas_match(const fk_schema *a, const fk_schema *b) {
    if (a == b) return true;
    if (!a || !b || a->size != b->size || a->field_count != b->field_count) return false;
    for (const fk_field *x = a->fields, *y = b->fields; x < a->fields + a->field_count; x++, y++)
        if (!fields_match(x, y) || strcmp(x->name, y->name) != 0) return false;
    return true;
}

static bool structs_match(const fk_schema *a, const fk_schema *b) {
    if (!a || !b || a == b) return a == b;
    fk_field x = fk_field_of_schema(a), y = fk_field_of_schema(b);
    return fk_field_align(&x) == fk_field_align(&y) && schemas_match(a, b);
}

const fk_schema *fk_listed_match(const fk_schema *schema, const fk_component_options *options) {
    for (size_t i = 0; i < options->schema_count; i++)
        if (structs_match(schema, options->schemas[i]) &&
            fk_schema_id(schema) == fk_schema_id(options->schemas[i]))
            return options->schemas[i];
    return NULL;
}

bool fk_layouts_match(const fk_component_options *from, const fk_component_options *to) {
    const fk_type *a = from->type, *b = to->type;
    if (!a || !b) return a == b && structs_match(from->schema, to->schema);
    for (size_t i = 0; i < from->schema_count; i++)
        if (!fk_listed_match(from->schemas[i], to)) return false;
    return entries_lie_alike(a, b) && fields_match(&a->key, &b->key) &&
           fields_match(&a->value, &b->value);
}

static uint64_t hash_part(const fk_field *part, uint64_t hash) {
    hash = fk_hash_u64((uint64_t)part->kind << 32 | part->size, hash);
    return fk_hash_u64(fk_element_id(part), hash);
}

uint64_t fk_hash_layout(const fk_component_options *options, uint64_t hash) {
    const fk_type *type = options->type;
    hash = fk_hash_name(options->name, hash);
    if (options->schema) {
        const fk_field whole = fk_field_of_schema(options->schema);
        return hash_part(&whole, fk_hash_u64(fk_field_align(&whole), hash));
    }
    if (!type) return hash;
    const uint64_t words[] = {type->kind, type->keying, type->entry_align, type->ordered_columns};
    return hash_part(&type->value, hash_part(&type->key, fk_hash_bytes(words, sizeof words, hash)));
}
