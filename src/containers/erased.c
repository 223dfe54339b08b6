// Reads and edits the entries of a container of any kind.
#include "containers/kind.h"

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

fk_status fk_container_put(fk_container *container, const void *key, const void *value) {
    if (!fk_container_is_writable(container)) return FK_INVALID;
    return fk_ops_of(container->type)->put(container, key, value);
}

fk_status fk_container_remove(fk_container *container, const void *key) {
    if (!fk_container_is_writable(container) || !fk_ops_of(container->type)->remove)
        return FK_INVALID;
    const fk_kind_ops *ops = fk_ops_of(container->type);
    const fk_header *block = fk_block_of(container);
    const uint32_t count = block->count, index = ops->has_shifting_indexes ? fk_load_index(key) : 0;
    fk_status status = ops->remove(container, key);
    if (status == FK_OK) fk_note_removals_at(container, index, count - block->count);
    return status;
}
