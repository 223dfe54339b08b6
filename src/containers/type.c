// Descriptors that are built at run time.
#include "base/field.h"
#include "containers/kind.h"

#include <firkin/detail/stamp.h>

const fk_kind_ops *fk_ops_of(const fk_type *type) {
    return type->kind == FK_KIND_MAP || type->kind == FK_KIND_SET ? &fk_map_ops : &fk_array_ops;
}

bool fk_type_is_pointer_free(const fk_type *type) {
    return !fk_field_is_pointer(&type->key) && !fk_field_is_pointer(&type->value);
}

bool fk_type_fits_its_schemas(const fk_type *type) {
    return (!type->key.schema || type->key.schema->size == type->key.size) &&
           (!type->value.schema || type->value.schema->size == type->value.size);
}

static void lay_out_entry(fk_type *type, size_t align) {
    type->entry_align = (uint32_t)align;
    type->value.offset = FK_VALUE_OFFSET(type->key.size, type->entry_align);
    type->entry_size = FK_ENTRY_SIZE(type->key.size, type->value.size, type->entry_align);
}

fk_type fk_type_of_keys(const fk_type *type) {
    fk_type set = *type;
    set.kind = FK_KIND_SET;
    set.value = (fk_field){.name = type->value.name};
    // An opaque key's alignment is unknown, but it divides both its size and the entry's.
    size_t align = (size_t)1 << fk_lowest_bit(type->key.size | type->entry_align);
    lay_out_entry(&set, type->key.kind == FK_DATA_OPAQUE ? align : fk_field_align(&type->key));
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

fk_status fk_type_init(fk_type *type, fk_kind kind, const fk_field *key, const fk_field *value) {
    static const fk_field character = {.kind = FK_DATA_CHAR, .size = 1};
    if (kind < FK_KIND_ARRAY || kind > FK_KIND_SET) return FK_INVALID;
    if (kind == FK_KIND_STRING) {
        if (value) return FK_INVALID;
        value = &character;
    }
    fk_type made = {.kind = kind, .key.name = "key", .value.name = "value"};
    bool is_hashed = fk_ops_of(&made)->is_hashed;
    fk_status status = adopt(&made.key, key, is_hashed, FK_MAX_KEY_SIZE);
    if (status == FK_OK) status = adopt(&made.value, value, kind != FK_KIND_SET, FK_MAX_VALUE_SIZE);
    if (status != FK_OK) return status;

    made.keying = FK_KEYING_FOR(made.key.kind);
    if (is_hashed && made.keying == FK_KEYING_NONE) return FK_INVALID;
    lay_out_entry(&made, fk_max_size(fk_field_align(&made.key), fk_field_align(&made.value)));
    *type = made;
    return FK_OK;
}
