// The life of a container of any kind: its one block is made, copied and freed here.
#include "base/lease.h"
#include "containers/kind.h"
#include "containers/refusal.h"
#include "containers/seed.h"

bool fk_container_is_readable(const fk_container *container) {
    return fk_block_of(container) && !fk_is_released(container);
}

bool fk_container_is_writable(const fk_container *container) {
    return fk_container_is_readable(container) && !container->read_only;
}

void fk_container_attach(fk_container *container, const fk_type *type, fk_allocator allocator,
                         void *block, size_t size) {
    *container = (fk_container){.block = block,
                                .type = type,
                                .allocator = allocator,
                                .lease = fk_lease_of(allocator, block, size)};
}

fk_status fk_container_create(fk_container *container, const fk_type *type, fk_allocator allocator,
                              const fk_header *header) {
    if (!allocator.resize || !fk_type_fits_its_schemas(type)) return FK_INVALID;
    uint64_t size = fk_block_size(type, header);
    if (size > PTRDIFF_MAX) return FK_TOO_LARGE;
    fk_header *block = fk_allocate(allocator, (size_t)size, fk_block_align(header));
    if (!block) return fk_refusal_by(allocator);
    *block = *header;
    memset(block + 1, 0, (size_t)size - sizeof *header);
    fk_container_attach(container, type, allocator, block, (size_t)size);
    return FK_OK;
}

fk_status fk_container_create_empty(fk_container *container, const fk_type *type,
                                    fk_allocator allocator, const fk_header *header) {
    FK_ASSERT(fk_ops_of(type)->clear, "a kind that is built cannot start empty");
    fk_status status = fk_container_create(container, type, allocator, header);
    if (status == FK_OK) fk_ops_of(type)->clear(type, container->block);
    return status;
}

static fk_status init_exactly(fk_container *container, const fk_type *type, fk_allocator allocator,
                              fk_options options) {
    const fk_kind_ops *ops = fk_ops_of(type);
    if (!ops->clear || (options.align && !fk_is_power_of_two(options.align))) return FK_INVALID;
    if (options.capacity > FK_MAX_CAPACITY || options.byte_capacity > FK_MAX_BYTE_CAPACITY ||
        options.align > FK_MAX_ALIGN)
        return FK_TOO_LARGE;
    uint8_t flags = options.fixed ? FK_FLAG_FIXED : 0;
    fk_header header = fk_header_for(type, flags, (uint32_t)options.capacity);
    if (ops->is_hashed) header.seed = fk_first_seed(options.seed);
    if (ops->bytes_per_entry && options.byte_capacity)
        header.byte_capacity = (uint32_t)options.byte_capacity;
    if (fk_type_holds_any(type))
        header.entry_align = (uint8_t)fk_max_size(options.align ? options.align : 16, 8);

    return fk_container_create_empty(container, type, allocator, &header);
}

fk_status fk_container_init(fk_container *container, const fk_type *type, fk_allocator allocator,
                            size_t capacity) {
    return init_exactly(container, type, allocator, (fk_options){.capacity = capacity});
}

fk_status fk_container_init_with(fk_container *container, const fk_type *type,
                                 fk_allocator allocator, const fk_options *options) {
    fk_options chosen = options ? *options : (fk_options){0};
    if (chosen.capacity == 0) chosen.capacity = fk_ops_of(type)->default_capacity;
    return init_exactly(container, type, allocator, chosen);
}

fk_bytes fk_container_bytes(const fk_container *container) {
    const fk_header *block = fk_block_of(container);
    if (!block || fk_is_released(container)) return (fk_bytes){0};
    return fk_bytes_of_block(container->type, block);
}

void fk_container_free(fk_container *container) {
    if (!container->host && fk_container_is_writable(container) &&
        !fk_only_lends(container->allocator) && !fk_is_gone(container->block))
        fk_deallocate(container->allocator, fk_block_of(container),
                      fk_container_bytes(container).size, fk_block_align(fk_block_of(container)));
    *container = (fk_container){0};
}

fk_status fk_container_clear(fk_container *container) {
    if (!fk_container_is_writable(container) || !fk_ops_of(container->type)->clear)
        return FK_INVALID;
    fk_header *block = fk_block_of(container);
    fk_note_reorder(container);
    if (!fk_is_gone(block)) fk_ops_of(container->type)->clear(container->type, block);
    return FK_OK;
}

fk_status fk_container_init_empty(fk_container *container, const fk_type *type,
                                  fk_allocator allocator, const fk_options *options) {
    const fk_kind_ops *ops = fk_ops_of(type);
    return ops->build ? ops->build(container, type, allocator, fk_no_allocator(), NULL, NULL, 0)
                      : fk_container_init_with(container, type, allocator, options);
}

fk_status fk_container_clone(fk_container *out, fk_allocator allocator,
                             const fk_container *source) {
    if (!fk_container_is_readable(source) || !allocator.resize) return FK_INVALID;
    const fk_header *original = fk_block_of(source);
    if (fk_is_gone(original) && fk_ops_of(source->type)->build)
        return fk_container_init_empty(out, source->type, allocator, NULL);
    if (fk_is_gone(original)) return fk_container_init(out, source->type, allocator, 0);
    fk_bytes bytes = fk_bytes_of_block(source->type, original);
    void *block = fk_block_clone(allocator, bytes);
    if (!block) return fk_refusal_by(allocator);
    fk_container_attach(out, source->type, allocator, block, bytes.size);
    return FK_OK;
}
