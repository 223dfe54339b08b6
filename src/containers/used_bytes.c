#include "containers/used_bytes.h"

#include "containers/refusal.h"

// A smaller block is quicker to take whole.
#define LEAST_SIZE 2048

void fk_list_used_bytes(const fk_type *type, fk_bytes block, fk_use use, fk_used_bytes *used) {
    used->count = 0;
    used->use = use;
    if (block.size >= LEAST_SIZE && fk_ops_of(type)->list_used)
        fk_ops_of(type)->list_used(type, block.data, used);
    else
        fk_add_used(used, 0, block.size);
}

size_t fk_used_size(const fk_type *type, fk_bytes block) {
    fk_used_bytes used;
    fk_list_used_bytes(type, block, FK_USED_BY_ANYTHING, &used);
    size_t size = 0;
    for (size_t i = 0; i < used.count; i++) size += used.ranges[i].end - used.ranges[i].start;
    return size;
}

bool fk_state_bytes_same(const fk_type *type, fk_bytes a, fk_bytes b) {
    if (a.size != b.size) return false;
    fk_used_bytes used;
    fk_list_used_bytes(type, a, FK_USED_BY_STATE, &used);
    for (const fk_byte_range *r = used.ranges; r < used.ranges + used.count; r++)
        if (memcmp((const char *)a.data + r->start, (const char *)b.data + r->start,
                   r->end - r->start) != 0)
            return false;
    return true;
}

void fk_copy_used_bytes(void *copy, const fk_type *type, fk_bytes block, fk_use use) {
    fk_used_bytes used;
    fk_list_used_bytes(type, block, use, &used);
    for (const fk_byte_range *r = used.ranges; r < used.ranges + used.count; r++)
        memcpy((char *)copy + r->start, (const char *)block.data + r->start, r->end - r->start);
}

fk_status fk_clone_used_bytes(fk_container *out, const fk_type *type, fk_allocator allocator,
                              fk_bytes block, fk_use use) {
    char *copy = fk_allocate(allocator, block.size, fk_block_align(block.data));
    if (!copy) return fk_refusal_by(allocator);
    fk_copy_used_bytes(copy, type, block, use);
    fk_container_attach(out, type, allocator, copy, block.size);
    return FK_OK;
}
