// Gives a container of any kind the capacity that a caller asks for.
#include "containers/kind.h"
#include "containers/refusal.h"

fk_status fk_container_copy_in(fk_container *container, fk_bytes state, const fk_header *planned) {
    uint64_t size = fk_block_size(container->type, planned);
    size_t old_size = fk_container_bytes(container).size;
    if (size > PTRDIFF_MAX) return FK_TOO_LARGE;
    if (size > old_size || (size < old_size && !fk_only_lends(container->allocator))) {
        void *block = fk_resize_block(container, old_size, (size_t)size);
        if (!block) return fk_container_refusal(container);
        fk_move_to_block(container, block, (size_t)size);
    }
    size_t zero_from = fk_max_size(old_size, state.size);
    if (size > zero_from)
        memset((char *)fk_block_of(container) + zero_from, 0, (size_t)size - zero_from);
    memcpy(fk_block_of(container), state.data, state.size);
    fk_note_reorder(container);
    if (!fk_plans_match(planned, state.data)) fk_adopt_plan(container, planned);
    return FK_OK;
}

fk_status fk_container_reserve(fk_container *container, size_t capacity) {
    if (!fk_container_is_writable(container)) return FK_INVALID;
    if (capacity > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    const fk_kind_ops *ops = fk_ops_of(container->type);
    fk_header planned = *fk_block_of(container);
    bool lacks_entries = capacity > planned.capacity;
    if (lacks_entries) ops->plan(&planned, (uint32_t)capacity);
    // Bytes for the new entries are a guess, so it is no error that a fixed block cannot have them.
    uint32_t bytes = fk_default_byte_capacity(container->type, capacity);
    bool lacks_bytes = bytes > planned.byte_capacity && capacity > planned.count &&
                       fk_container_can_resize(container);
    if (lacks_bytes) planned.byte_capacity = bytes;
    return lacks_entries || lacks_bytes ? fk_container_grow_to(container, &planned, 0) : FK_OK;
}

fk_status fk_container_reserve_bytes(fk_container *container, size_t byte_capacity) {
    if (!fk_container_is_writable(container) || !fk_ops_of(container->type)->bytes_per_entry)
        return FK_INVALID;
    if (byte_capacity <= fk_block_of(container)->byte_capacity) return FK_OK;
    if (byte_capacity > FK_MAX_BYTE_CAPACITY) return FK_TOO_LARGE;
    fk_header planned = *fk_block_of(container);
    planned.byte_capacity = (uint32_t)byte_capacity;
    return fk_container_grow_to(container, &planned, 0);
}

fk_header fk_tightest_plan(const fk_type *type, const fk_header *block) {
    const fk_kind_ops *ops = fk_ops_of(type);
    fk_header planned = *block;
    ops->plan(&planned, planned.count);
    if (ops->tighten) ops->tighten(type, block, &planned);
    return planned;
}

fk_status fk_container_shrink(fk_container *container) {
    if (!fk_container_is_writable(container)) return FK_INVALID;
    // Borrowed bytes would be given back to nobody, and could never be grown into again.
    if (!fk_container_can_resize(container)) return FK_OK;
    const fk_header planned = fk_tightest_plan(container->type, fk_block_of(container));
    size_t old_size = fk_container_bytes(container).size;
    size_t size = (size_t)fk_block_size(container->type, &planned);
    if (size == old_size && planned.capacity == fk_block_of(container)->capacity) return FK_OK;

    fk_adopt_plan(container, &planned);
    void *block = fk_resize_block(container, old_size, size);
    if (block) fk_move_to_block(container, block, size);
    return FK_OK;
}
