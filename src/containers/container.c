// The life of a container of any kind: its one block is made, resized, copied and freed here.
#include "base/scope_id.h"
#include "containers/kind.h"

#include <firkin/hash.h>

static bool is_readable(const fk_container *container) {
    return container->block && fk_scope_is_open(container);
}

static bool is_writable(const fk_container *container) {
    return is_readable(container) && !container->read_only;
}

static fk_status refusal_by(fk_allocator allocator) {
    return allocator.resize == fk_no_allocator().resize ? FK_FULL : FK_NO_MEMORY;
}

void fk_container_attach(fk_container *container, const fk_type *type, fk_allocator allocator,
                         void *block) {
    const uint32_t *scope = fk_scope_id_of(allocator, block);
    *container = (fk_container){.block = block,
                                .type = type,
                                .allocator = allocator,
                                .scope = scope,
                                .scope_id = scope ? *scope : 0};
}

fk_status fk_container_init(fk_container *container, const fk_type *type, fk_allocator allocator,
                            const fk_options *options) {
    fk_options chosen = options ? *options : (fk_options){0};
    if (!allocator.resize || !fk_type_fits_its_schemas(type)) return FK_INVALID;
    if (chosen.capacity > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    uint8_t flags = chosen.fixed ? FK_FLAG_FIXED : 0;
    fk_header header = fk_header_for(type, flags, (uint32_t)chosen.capacity);
    // Mixed, so that seeds as alike as 1 and 2 give unrelated tables.
    if (fk_ops_of(type)->is_hashed) header.seed = fk_hash_u64(chosen.seed, FK_ROOT_23);

    uint64_t size = fk_block_size(type, &header);
    if (size > PTRDIFF_MAX) return FK_TOO_LARGE;
    fk_header *block = fk_allocate(allocator, (size_t)size, fk_block_align(type));
    if (!block) return refusal_by(allocator);
    *block = header;
    memset(block + 1, 0, (size_t)size - sizeof header);
    fk_ops_of(type)->clear(type, block);
    fk_container_attach(container, type, allocator, block);
    return FK_OK;
}

fk_bytes fk_container_bytes(const fk_container *container) {
    if (!container->block) return (fk_bytes){0};
    return (fk_bytes){container->block, (size_t)fk_block_size(container->type, container->block)};
}

void fk_container_free(fk_container *container) {
    if (is_writable(container) && container->allocator.resize != fk_no_allocator().resize)
        fk_deallocate(container->allocator, container->block, fk_container_bytes(container).size,
                      fk_block_align(container->type));
    *container = (fk_container){0};
}

fk_status fk_container_clear(fk_container *container) {
    if (!is_writable(container)) return FK_INVALID;
    fk_ops_of(container->type)->clear(container->type, container->block);
    return FK_OK;
}

static void *resize_block(fk_container *container, size_t old_size, size_t new_size) {
    fk_allocator allocator = container->allocator;
    return allocator.resize(allocator.context, container->block, old_size, new_size,
                            fk_block_align(container->type));
}

static void adopt_plan(const fk_container *container, const fk_header *planned) {
    const fk_kind_ops *ops = fk_ops_of(container->type);
    fk_header old = *container->block;
    *container->block = *planned;
    if (ops->rearrange) ops->rearrange(container->type, container->block, &old);
}

fk_status fk_container_grow(fk_container *container, size_t capacity, uint64_t unwritten) {
    const fk_type *type = container->type;
    fk_header planned = *container->block;
    if (capacity > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    if (planned.flags & FK_FLAG_FIXED) return FK_FULL;
    fk_ops_of(type)->plan(&planned, (uint32_t)capacity);
    uint64_t size = fk_block_size(type, &planned);
    if (size > PTRDIFF_MAX) return FK_TOO_LARGE;

    size_t old_size = fk_container_bytes(container).size;
    void *block = resize_block(container, old_size, (size_t)size);
    if (!block) return refusal_by(container->allocator);
    size_t zero_from = fk_max_size(old_size, fk_body_offset(type) + (size_t)unwritten);
    memset((char *)block + zero_from, 0, (size_t)size - zero_from);
    container->block = block;
    adopt_plan(container, &planned);
    return FK_OK;
}

fk_status fk_container_reserve(fk_container *container, size_t capacity) {
    if (!is_writable(container)) return FK_INVALID;
    if (capacity <= container->block->capacity) return FK_OK;
    return fk_container_grow(container, capacity, 0);
}

fk_status fk_container_shrink(fk_container *container) {
    if (!is_writable(container)) return FK_INVALID;
    fk_header planned = *container->block;
    // Borrowed bytes would be given back to nobody, and could never be grown into again.
    if (planned.flags & FK_FLAG_FIXED || refusal_by(container->allocator) == FK_FULL) return FK_OK;
    fk_ops_of(container->type)->plan(&planned, planned.count);
    if (planned.capacity == container->block->capacity) return FK_OK;

    size_t old_size = fk_container_bytes(container).size;
    adopt_plan(container, &planned);
    void *block = resize_block(container, old_size, fk_container_bytes(container).size);
    if (block) container->block = block;
    return FK_OK;
}

fk_status fk_container_clone(fk_container *out, fk_allocator allocator,
                             const fk_container *source) {
    if (!is_readable(source) || !allocator.resize) return FK_INVALID;
    fk_bytes bytes = fk_container_bytes(source);
    void *block = fk_allocate(allocator, bytes.size, fk_block_align(source->type));
    if (!block) return refusal_by(allocator);
    fk_container_attach(out, source->type, allocator, memcpy(block, bytes.data, bytes.size));
    return FK_OK;
}

fk_status fk_container_open(fk_container *container, const fk_type *type, fk_allocator allocator,
                            void *block, size_t size) {
    if (!allocator.resize) return FK_INVALID;
    fk_status status = fk_block_verify(type, (fk_bytes){block, size});
    if (status == FK_OK) fk_container_attach(container, type, allocator, block);
    return status;
}

fk_status fk_container_open_const(fk_container *container, const fk_type *type, fk_bytes block) {
    fk_status status =
        fk_container_open(container, type, fk_no_allocator(), (void *)block.data, block.size);
    if (status == FK_OK) container->read_only = true;
    return status;
}

fk_status fk_container_check(const fk_container *container) {
    if (!is_readable(container)) return FK_INVALID;
    const fk_type *type = container->type;
    fk_bytes bytes = fk_container_bytes(container);
    fk_status status = fk_block_verify_header(type, bytes);
    if (status == FK_OK) status = fk_block_verify_body(type, container->block);
    if (status != FK_OK || !fk_ops_of(type)->is_hashed) return status;
    for (fk_walk walk = fk_block_walk(type, bytes); fk_walk_next(&walk);)
        if (fk_block_find(type, bytes, walk.key) != walk.value) return FK_CORRUPT;
    return FK_OK;
}

fk_status fk_container_put(fk_container *container, const void *key, const void *value) {
    if (!is_writable(container)) return FK_INVALID;
    return fk_ops_of(container->type)->put(container, key, value);
}

fk_status fk_container_remove(fk_container *container, const void *key) {
    if (!is_writable(container)) return FK_INVALID;
    return fk_ops_of(container->type)->remove(container, key) ? FK_OK : FK_NOT_FOUND;
}
