// Descriptors that are built at run time.
#include "schema/field.h"
#include "containers/kind.h"

#include <firkin/any_map.h>
#include <firkin/interner.h>
#include <firkin/string.h>

typedef struct kind_traits {
    const fk_kind_ops *ops;
    bool takes_key, takes_value;
    const fk_type *only_type; // Of a kind that takes neither.
} kind_traits;

static const kind_traits kinds[] = {
    [FK_KIND_ARRAY] = {&fk_array_ops, .takes_value = true},
    [FK_KIND_STRING] = {&fk_array_ops, .only_type = &fk_string_descriptor},
    [FK_KIND_MAP] = {&fk_map_ops, .takes_key = true, .takes_value = true},
    [FK_KIND_SET] = {&fk_map_ops, .takes_key = true},
    [FK_KIND_ORDERED_MAP] = {&fk_ordered_ops, .takes_key = true, .takes_value = true},
    [FK_KIND_ORDERED_SET] = {&fk_ordered_ops, .takes_key = true},
    [FK_KIND_MULTIMAP] = {&fk_multimap_ops, .takes_key = true, .takes_value = true},
    [FK_KIND_COLUMN_MAP] = {&fk_column_map_ops, .takes_key = true, .takes_value = true},
    [FK_KIND_INTERNER] = {&fk_interner_ops, .only_type = &fk_interner_descriptor},
    [FK_KIND_ANY_MAP] = {&fk_any_map_ops, .only_type = &fk_any_map_descriptor},
    [FK_KIND_PERFECT_MAP] = {&fk_perfect_map_ops, .takes_key = true, .takes_value = true},
    [FK_KIND_SLOT_MAP] = {&fk_slot_map_ops, .takes_value = true},
    [FK_KIND_POOL] = {&fk_pool_ops, .takes_value = true},
};

const fk_kind_ops *fk_ops_of(const fk_type *type) {
    return kinds[type->kind].ops;
}

const fk_field *fk_users_value(const fk_type *type) {
    return type->kind == FK_KIND_COLUMN_MAP ? fk_first_member(&type->value) : &type->value;
}

bool fk_type_is_pointer_free(const fk_type *type) {
    return !fk_field_is_pointer(&type->key) && !fk_field_is_pointer(fk_users_value(type));
}

static bool fits_its_schema(const fk_field *field) {
    return !field->schema || field->schema->size == field->size;
}

bool fk_type_fits_its_schemas(const fk_type *type) {
    return fits_its_schema(&type->key) && fits_its_schema(fk_users_value(type));
}

void fk_type_lay_out(fk_type *type, size_t entry_align) {
    type->entry_align = (uint32_t)entry_align;
    type->value.offset = FK_VALUE_OFFSET(type->key.size, type->entry_align);
    type->entry_size = FK_ENTRY_SIZE(type->key.size, type->value.size, type->entry_align);
}

fk_type fk_type_of_keys(const fk_type *type) {
    fk_type set = *type;
    set.kind = FK_KIND_SET;
    set.ordered_columns = 0;
    set.value = (fk_field){.name = type->value.name};
    // An opaque key's alignment is unknown, but it divides both its size and the entry's.
    size_t align = (size_t)1 << fk_lowest_bit(type->key.size | type->entry_align);
    fk_type_lay_out(&set, type->key.kind == FK_DATA_OPAQUE ? align : fk_field_align(&type->key));
    return set;
}

static fk_status adopt(fk_field *part, const fk_field *given, bool is_wanted, size_t max_size) {
    if (!given) return is_wanted ? FK_INVALID : FK_OK;
    if (!is_wanted || given->kind == FK_DATA_NONE) return FK_INVALID;
    const char *name = part->name;
    *part = *given;
    part->name = name;
    part->offset = 0;
    fk_status status = fk_field_check(part);
    if (status != FK_OK) return status;
    return part->size > max_size || fk_field_align(part) > FK_MAX_ALIGN ? FK_TOO_LARGE : FK_OK;
}

static fk_status describe(fk_type *type, fk_kind kind, const fk_field *key, const fk_field *value) {
    const kind_traits *traits = &kinds[kind];
    fk_type made = {.kind = kind, .key.name = "key", .value.name = "value"};
    fk_status status = adopt(&made.key, key, traits->takes_key, FK_MAX_KEY_SIZE);
    if (status == FK_OK) status = adopt(&made.value, value, traits->takes_value, FK_MAX_VALUE_SIZE);
    if (status != FK_OK) return status;

    made.keying = FK_KEYING_FOR(made.key.kind);
    if (traits->takes_key && made.keying == FK_KEYING_NONE) return FK_INVALID;
    fk_type_lay_out(&made, fk_max_size(fk_field_align(&made.key), fk_field_align(&made.value)));
    *type = traits->only_type ? *traits->only_type : made;
    return FK_OK;
}

fk_status fk_type_init(fk_type *type, fk_kind kind, const fk_field *key, const fk_field *value) {
    if (kind < FK_KIND_ARRAY || kind > FK_KIND_POOL || kind == FK_KIND_COLUMN_MAP)
        return FK_INVALID;
    return describe(type, kind, key, value);
}

fk_status fk_type_init_columns(fk_type *type, const fk_field *key, const fk_schema *row,
                               uint32_t ordered_columns) {
    if (!row) return FK_INVALID;
    fk_type made;
    fk_field value = fk_field_of_schema(row);
    fk_status status = describe(&made, FK_KIND_COLUMN_MAP, key, &value);
    if (status != FK_OK) return status;
    size_t columns = row->field_count - 1;
    if (columns > FK_MAX_COLUMNS) return FK_TOO_LARGE;
    if (columns == 0 || ordered_columns >> columns != 0) return FK_INVALID;
    for (size_t i = 0; i <= columns; i++)
        if (row->fields[i].length || (i > 0 && row->fields[i].kind == FK_DATA_STRUCT))
            return FK_INVALID;
    made.ordered_columns = ordered_columns;
    *type = made;
    return FK_OK;
}
