// Plans and reads a block of any kind.
#include "schema/field.h"
#include "containers/host.h"
#include "containers/kind.h"

const fk_field *fk_users_value(const fk_type *type) {
    return fk_ops_of(type)->has_columns ? fk_first_member(&type->value) : &type->value;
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

fk_header fk_header_for(const fk_type *type, uint8_t flags, uint32_t capacity) {
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_header header = {.kind = (uint8_t)type->kind,
                        .version = ops->version,
                        .flags = flags,
                        .keying = (uint8_t)type->keying,
                        .key_size = (uint16_t)type->key.size,
                        .entry_align = (uint8_t)type->entry_align,
                        .value_size = type->value.size};
    ops->plan(&header, capacity);
    if (ops->bytes_per_entry)
        header.byte_capacity = fk_default_byte_capacity(type, header.capacity);
    return header;
}

uint64_t fk_block_size(const fk_type *type, const fk_header *header) {
    if (fk_is_gone(header)) return fk_gone.size;
    return fk_align_up(fk_body_offset(type) + fk_ops_of(type)->body_size(type, header), 8);
}

size_t fk_block_count(fk_bytes block) {
    return ((const fk_header *)block.data)->count;
}

size_t fk_block_capacity(fk_bytes block) {
    return ((const fk_header *)block.data)->capacity;
}

uint64_t fk_block_seed(fk_bytes block) {
    const fk_header *header = block.data;
    return header->keying == FK_KEYING_NONE ? 0 : header->seed;
}

bool fk_block_find(const fk_type *type, fk_bytes block, const void *key, fk_walk *at) {
    at->type = type;
    at->cursor = fk_cursor_on((fk_header *)block.data);
    const fk_kind_ops *ops = fk_ops_of(type);
    bool is_there = ops->find(type, key, &at->cursor);
    at->is_last = !is_there || ops->family != FK_FAMILY_MULTIMAP;
    if (is_there) fk_walk_show(at, ops->view);
    return is_there;
}

void *fk_find_slowly(const fk_container *container, const void *key) {
    const fk_type *type = container->type;
    fk_cursor cursor; // Zeroing it would cost as much as the lookup.
    cursor.block = fk_block_of(container);
    return fk_ops_of(type)->find(type, key, &cursor) ? cursor.entry + type->value.offset : NULL;
}

fk_walk fk_block_walk(const fk_type *type, fk_bytes block) {
    return (fk_walk){.type = type, .cursor = fk_ops_of(type)->begin(type, block.data)};
}

bool fk_walk_next(fk_walk *walk) {
    const fk_kind_ops *ops = fk_ops_of(walk->type);
    fk_cursor *cursor = &walk->cursor;
    if (walk->is_last) return false;
    if (FK_UNLIKELY(cursor->block->count != cursor->count))
        (void)ops->resume(walk->type, cursor, fk_cursor_compare(cursor, false));
    if (!ops->next(walk->type, cursor)) return false;
    fk_walk_show(walk, ops->view);
    return true;
}
