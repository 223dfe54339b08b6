// Reads and verifies a block of any kind.
#include "base/field.h"
#include "containers/kind.h"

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
    return header;
}

uint64_t fk_block_size(const fk_type *type, const fk_header *header) {
    return fk_align_up(fk_body_offset(type) + fk_ops_of(type)->body_size(type, header), 8);
}

fk_status fk_block_verify_header(const fk_type *type, fk_bytes block) {
    if (!block.data || block.size < sizeof(fk_header)) return FK_CORRUPT;
    if ((uintptr_t)block.data & (fk_block_align(type) - 1)) return FK_INVALID;
    const fk_header *found = block.data;
    uint32_t capacity = (uint32_t)fk_min_size(found->capacity, FK_MAX_CAPACITY);
    fk_header wanted = fk_header_for(type, found->flags, capacity);
    if (found->kind != wanted.kind || found->version != wanted.version ||
        found->keying != wanted.keying || found->key_size != wanted.key_size ||
        found->entry_align != wanted.entry_align || found->value_size != wanted.value_size)
        return FK_MISMATCH;
    if (found->flags & ~(FK_FLAG_FIXED | FK_FLAG_CROWDED) ||
        found->last_window != wanted.last_window || found->capacity != wanted.capacity ||
        found->mask != wanted.mask || found->count > found->capacity ||
        fk_block_size(type, found) != block.size)
        return FK_CORRUPT;
    return FK_OK;
}

fk_status fk_block_verify_body(const fk_type *type, const fk_header *block) {
    if (!fk_ops_of(type)->is_sound(type, block)) return FK_CORRUPT;
    if (fk_field_takes_any_bytes(&type->key) && fk_field_takes_any_bytes(&type->value))
        return FK_OK;
    for (fk_walk walk = fk_block_walk(type, (fk_bytes){block, 0}); fk_walk_next(&walk);)
        if (!fk_field_is_readable(&type->key, walk.key) ||
            !fk_field_is_readable(&type->value, walk.value))
            return FK_CORRUPT;
    return FK_OK;
}

fk_status fk_block_verify(const fk_type *type, fk_bytes block) {
    if (!fk_type_is_pointer_free(type) || !fk_type_fits_its_schemas(type)) return FK_INVALID;
    fk_status status = fk_block_verify_header(type, block);
    return status == FK_OK ? fk_block_verify_body(type, block.data) : status;
}

size_t fk_block_count(fk_bytes block) {
    return ((const fk_header *)block.data)->count;
}

uint64_t fk_block_seed(fk_bytes block) {
    return ((const fk_header *)block.data)->seed;
}

const void *fk_block_find(const fk_type *type, fk_bytes block, const void *key) {
    return fk_ops_of(type)->find(type, block.data, key);
}

fk_walk fk_block_walk(const fk_type *type, fk_bytes block) {
    return (fk_walk){.type = type, .cursor = fk_ops_of(type)->begin(type, block.data)};
}

bool fk_walk_next(fk_walk *walk) {
    const fk_type *type = walk->type;
    if (!fk_ops_of(type)->next(type, &walk->cursor)) return false;
    walk->index = (uint32_t)walk->cursor.place;
    walk->key = type->key.size ? walk->cursor.entry : (const void *)&walk->index;
    walk->value = walk->cursor.entry + type->value.offset;
    return true;
}
