#include <firkin/allocator.h>
#include <firkin/detail/bits.h>

#include "base/os/pages.h"

#include <stdlib.h>

// What malloc guarantees everywhere. Some allocators give less to blocks smaller than this.
#define MALLOC_ALIGN (2 * sizeof(void *))

// From here on a block is sure to span a huge page, which spares most page faults and TLB misses.
#define LARGE_BLOCK ((size_t)4 << 20)

static void *resize_natural(void *block, size_t old_size, size_t new_size) {
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    void *moved = realloc(block, fk_max_size(new_size, MALLOC_ALIGN));
    if (moved && new_size >= LARGE_BLOCK) fk_pages_prefer_huge(moved);
    return moved || new_size > old_size ? moved : block;
}

// C has no aligned realloc. So the block floats inside a larger one, and the word before it says
// how far in.
static void *resize_overaligned(unsigned char *block, size_t old_size, size_t new_size,
                                size_t align) {
    size_t old_offset = 0;
    if (block) memcpy(&old_offset, block - sizeof old_offset, sizeof old_offset);
    unsigned char *outer = block ? block - old_offset : NULL;
    if (new_size == 0) return resize_natural(outer, 0, 0);
    if (align > PTRDIFF_MAX - new_size) return NULL;

    outer = resize_natural(outer, block ? old_size + align : 0, new_size + align);
    if (!outer) return NULL;
    size_t offset = align - ((uintptr_t)outer & (align - 1));
    if (block && offset != old_offset)
        memmove(outer + offset, outer + old_offset, fk_min_size(old_size, new_size));
    memcpy(outer + offset - sizeof offset, &offset, sizeof offset);
    return outer + offset;
}

static void *resize_on_heap(void *context, void *block, size_t old_size, size_t new_size,
                            size_t align) {
    (void)context;
    if (!fk_is_power_of_two(align) || new_size > PTRDIFF_MAX) return NULL;
    if (align <= MALLOC_ALIGN) return resize_natural(block, old_size, new_size);
    return resize_overaligned(block, old_size, new_size, align);
}

fk_allocator fk_heap(void) {
    return (fk_allocator){.resize = resize_on_heap};
}

static void *resize_borrowed(void *context, void *block, size_t old_size, size_t new_size,
                             size_t align) {
    (void)context;
    (void)align;
    return new_size > 0 && new_size <= old_size ? block : NULL;
}

fk_allocator fk_no_allocator(void) {
    return (fk_allocator){.resize = resize_borrowed};
}
