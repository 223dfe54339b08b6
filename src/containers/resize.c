// Changes the size of a block of any kind: plan a header, resize, and rearrange in place.
#include "base/lease.h"
#include "containers/host.h"
#include "containers/kind.h"
#include "containers/refusal.h"

#define FIRST_CAPACITY 8

size_t fk_doubled(size_t capacity, size_t needed) {
    size_t doubled = fk_min_size(2 * capacity, FK_MAX_CAPACITY);
    return fk_max_size(needed, fk_max_size(doubled, FIRST_CAPACITY));
}

bool fk_container_can_resize(const fk_container *container) {
    return !(fk_block_of(container)->flags & FK_FLAG_FIXED) && !fk_only_lends(container->allocator);
}

void *fk_resize_block(fk_container *container, size_t old_size, size_t new_size) {
    fk_allocator allocator = container->allocator;
    return allocator.resize(allocator.context, fk_block_of(container), old_size, new_size,
                            fk_block_align(fk_block_of(container)));
}

void fk_move_to_block(fk_container *container, void *block, size_t size) {
    const fk_host *host = container->host;
    if (host)
        *host->find(host, container->entity, container->component) =
            (uint32_t)((unsigned char *)block - host->base);
    else
        container->block = block;
    container->lease = fk_lease_of(container->allocator, block, size);
}

void fk_adopt_plan(fk_container *container, const fk_header *planned) {
    FK_ASSERT(planned->count <= planned->capacity, "a plan holds the entries");
    const fk_kind_ops *ops = fk_ops_of(container->type);
    fk_header *block = fk_block_of(container);
    fk_header old = *block;
    *block = *planned;
    fk_note_reorder(container);
    if (ops->rearrange) ops->rearrange(container->type, block, &old);
}

fk_status fk_container_grow_to(fk_container *container, const fk_header *planned,
                               uint64_t unwritten) {
    const fk_type *type = container->type;
    if (fk_is_released(container)) return FK_INVALID;
    if (planned->flags & FK_FLAG_FIXED) return FK_FULL;
    uint64_t size = fk_block_size(type, planned);
    if (size > PTRDIFF_MAX) return FK_TOO_LARGE;

    size_t old_size = fk_container_bytes(container).size;
    void *block = fk_resize_block(container, old_size, (size_t)size);
    if (!block) return fk_container_refusal(container);
    FK_ASSERT(size >= old_size, "a plan to grow is no smaller");
    size_t zero_from = fk_max_size(old_size, fk_body_offset(type) + (size_t)unwritten);
    memset((char *)block + zero_from, 0, (size_t)size - zero_from);
    fk_move_to_block(container, block, (size_t)size);
    fk_adopt_plan(container, planned);
    return FK_OK;
}

fk_status fk_container_grow(fk_container *container, size_t capacity, uint64_t unwritten) {
    if (capacity > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    fk_header planned = *fk_block_of(container);
    fk_ops_of(container->type)->plan(&planned, (uint32_t)capacity);
    return fk_container_grow_to(container, &planned, unwritten);
}

void fk_move_sections(fk_header *block, const fk_section *sections, size_t count) {
    unsigned char *base = (unsigned char *)block;
    bool go_up = sections[count - 1].to > sections[count - 1].from;
    for (size_t i = 0; i < count; i++) {
        const fk_section *section = &sections[go_up ? count - 1 - i : i];
        size_t from = (size_t)section->from, to = (size_t)section->to;
        if (from == to) continue;
        FK_ASSERT((to > from) == go_up, "all sections move the same way");
        memmove(base + to, base + from, (size_t)section->size);
        if (go_up) memset(base + from, 0, fk_min_size((size_t)section->size, to - from));
    }
}
