// Reads and verifies a block of any kind.
#include "schema/field.h"
#include "containers/host.h"
#include "containers/kind.h"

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

static bool is_of_type(const fk_type *type, const fk_header *found) {
    fk_header wanted = fk_header_for(type, 0, 0);
    // Each any map has an alignment of its own.
    if (type->kind == FK_KIND_ANY_MAP && fk_is_power_of_two(found->entry_align) &&
        found->entry_align >= wanted.entry_align && found->entry_align <= FK_MAX_ALIGN)
        wanted.entry_align = found->entry_align;
    return found->kind == wanted.kind && found->version == wanted.version &&
           found->keying == wanted.keying && found->key_size == wanted.key_size &&
           found->entry_align == wanted.entry_align &&
           (found->value_size == wanted.value_size || fk_ops_of(type)->bytes_per_entry);
}

fk_status fk_block_verify_header(const fk_type *type, fk_bytes block) {
    if (!block.data || block.size < sizeof(fk_header)) return FK_CORRUPT;
    if ((uintptr_t)block.data & 7) return FK_INVALID;
    if (block.size == fk_gone.size && memcmp(block.data, fk_gone.data, block.size) == 0)
        return FK_OK;
    const fk_header *found = block.data;
    if (!is_of_type(type, found)) return FK_MISMATCH;
    if ((uintptr_t)block.data & (fk_block_align(found) - 1)) return FK_INVALID;
    if (found->flags & ~(FK_FLAG_FIXED | FK_FLAG_CROWDED) || found->capacity > FK_MAX_CAPACITY ||
        found->count > found->capacity)
        return FK_CORRUPT;
    fk_header planned = *found;
    fk_ops_of(type)->plan(&planned, found->capacity);
    if (planned.flags != found->flags || planned.capacity != found->capacity ||
        planned.slot_count != found->slot_count || planned.hash_shift != found->hash_shift)
        return FK_CORRUPT;
    return fk_block_size(type, found) == block.size ? FK_OK : FK_CORRUPT;
}

fk_status fk_block_verify_body(const fk_type *type, const fk_header *block) {
    // It is no stored layout, so a copy of it is refused.
    if (fk_is_gone(block)) return block == fk_gone.data ? FK_OK : FK_MISMATCH;
    if (!fk_ops_of(type)->is_sound(type, block)) return FK_CORRUPT;
    // A save may have many empty blocks of a type that is far larger than they are.
    if (block->count == 0 ||
        (fk_field_takes_any_bytes(&type->key) && fk_field_takes_any_bytes(&type->value)))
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
    bool is_there = fk_ops_of(type)->find(type, key, &at->cursor);
    at->is_last = !is_there || type->kind != FK_KIND_MULTIMAP;
    if (is_there) fk_walk_show(at, fk_ops_of(type)->view);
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
