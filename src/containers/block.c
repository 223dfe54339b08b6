// Plans a block of any kind.
#include "schema/field.h"
#include "containers/host.h"
#include "containers/kind.h"

const fk_field *fk_users_value(const fk_type *type) {
    return fk_ops_of(type)->takes_row ? fk_first_member(&type->value) : &type->value;
}

bool fk_type_is_pointer_free(const fk_type *type) {
    return !fk_field_is_pointer(&type->key) && !fk_field_is_pointer(fk_users_value(type));
}

static bool fits_its_schema(const fk_field *field) {
    return !field->schema || field->schema->size == field->size;
}

bool fk_type_fits_its_schemas(const fk_type *type) {
    return fk_ops_of(type)->kind == type->kind && fits_its_schema(&type->key) &&
           fits_its_schema(fk_users_value(type));
}

uint32_t fk_default_byte_capacity(const fk_type *type, size_t capacity) {
    uint64_t bytes = (uint64_t)capacity * fk_ops_of(type)->bytes_per_entry;
    return bytes < FK_MAX_BYTE_CAPACITY ? (uint32_t)bytes : FK_MAX_BYTE_CAPACITY;
}

void fk_describe_entries(fk_header *header, const fk_type *type) {
    const fk_kind_ops *ops = fk_ops_of(type);
    // The byte capacity has the value size's place, and where the key is a span its size is known.
    const bool is_displaced = ops->bytes_per_entry && ops->takes_value;
    header->key_size = (uint16_t)(is_displaced ? type->value.size : type->key.size);
    header->entry_align = (uint8_t)type->entry_align;
    if (!ops->bytes_per_entry) header->value_size = type->value.size;
}

fk_header fk_header_for(const fk_type *type, uint8_t flags, uint32_t capacity) {
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_header header = {.kind = (uint8_t)type->kind,
                        .version = ops->version,
                        .flags = flags,
                        .keying = (uint8_t)type->keying};
    fk_describe_entries(&header, type);
    ops->plan(&header, capacity);
    if (ops->bytes_per_entry)
        header.byte_capacity = fk_default_byte_capacity(type, header.capacity);
    return header;
}

uint64_t fk_block_size(const fk_type *type, const fk_header *header) {
    if (fk_is_gone(header)) return fk_gone.size;
    return fk_align_up(fk_body_offset(type) + fk_ops_of(type)->body_size(type, header), 8);
}
