#include "codec/rebuild.h"

#include "codec/workspace.h"
#include "containers/seed.h"

fk_header fk_header_like(const fk_type *type, const fk_type *source_type, const fk_header *source) {
    const uint8_t flags = fk_ops_of(source_type)->build ? 0 : source->flags & FK_FLAG_FIXED;
    fk_header header = fk_header_for(type, flags, source->capacity);
    if (fk_ops_of(type)->is_hashed)
        header.seed = fk_ops_of(source_type)->is_hashed ? source->seed : fk_first_seed(0);
    // A fixed map has had room for its keys at their longest.
    if (flags && type->keying == FK_KEYING_SPAN && source_type->keying != FK_KEYING_SPAN) {
        const uint64_t bytes = (uint64_t)source->capacity * source_type->key.size;
        header.byte_capacity =
            bytes < FK_MAX_BYTE_CAPACITY ? (uint32_t)bytes : FK_MAX_BYTE_CAPACITY;
    }
    return header;
}

static size_t count_keys(const fk_container *container) {
    const fk_bytes block = fk_container_bytes(container);
    if (fk_ops_of(container->type)->family != FK_FAMILY_MULTIMAP) return fk_block_count(block);
    size_t count = 0;
    for (fk_walk at = fk_block_walk(container->type, block); fk_walk_next(&at);)
        count += at.ordinal == 0;
    return count;
}

// A perfect map needs all its entries at once, and any other one at a time.
static fk_status fill(fk_container *out, const fk_type *type, fk_allocator allocator,
                      fk_workspace *memory, fk_walk at, size_t count, fk_entry_changer change,
                      void *context) {
    const bool is_built = fk_ops_of(type)->build != NULL;
    const size_t key_size = type->keying == FK_KEYING_SPAN ? sizeof(fk_text) : type->key.size;
    const size_t value_size = type->value.size;
    const uint64_t held = is_built ? count : count != 0;
    unsigned char *keys =
        fk_workspace_take(memory, held * key_size, fk_max_size(type->entry_align, 8));
    unsigned char *values = fk_workspace_take(memory, held * value_size, type->entry_align);
    fk_status status = keys && values ? FK_OK : FK_NO_MEMORY;
    size_t kept = 0, kept_keys = 0;
    while (status == FK_OK && fk_walk_next(&at)) {
        const size_t i = is_built ? kept : 0;
        status = change(context, &at, memset(keys + i * key_size, 0, key_size),
                        memset(values + i * value_size, 0, value_size));
        if (status == FK_NOT_FOUND) {
            status = FK_OK;
            continue;
        }
        const uint32_t index = (uint32_t)kept++;
        kept_keys += at.ordinal == 0;
        if (status == FK_OK && !is_built)
            status = fk_container_put(out, key_size ? keys : (const void *)&index, values);
    }
    if (status == FK_OK && is_built)
        status = fk_ops_of(type)->build(out, type, allocator, memory->scratch, keys, values, kept);
    if (status != FK_OK) return status;
    return out->block->count == kept && count_keys(out) == kept_keys ? FK_OK : FK_EXISTS;
}

fk_status fk_rebuild(fk_container *out, const fk_type *type, fk_allocator allocator,
                     fk_allocator scratch, const fk_type *source_type, fk_bytes source,
                     fk_entry_changer change, void *context) {
    const fk_header header = fk_header_like(type, source_type, source.data);
    const fk_status status =
        fk_ops_of(type)->build ? FK_OK : fk_container_create_empty(out, type, allocator, &header);
    if (status != FK_OK) return status;
    fk_workspace memory;
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    return fk_workspace_end(&memory,
                            fill(out, type, allocator, &memory, fk_block_walk(source_type, source),
                                 fk_block_count(source), change, context));
}
