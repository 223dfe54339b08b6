// The memory of one call. It is all given back at once, newest first, so no step has to clean up
// and an arena gets back every byte.
#ifndef FK_CODEC_WORKSPACE_H
#define FK_CODEC_WORKSPACE_H

#include <firkin/allocator.h>
#include <firkin/assertion.h>
#include <firkin/detail/bits.h>

/// It points into itself, so it cannot be copied.
typedef struct fk_workspace {
    fk_allocator scratch;
    uint64_t budget;   ///< What may still be asked of `scratch`.
    fk_status refusal; ///< Why a request failed, if one did.
    struct fk_workspace_chunk *newest;
    size_t chunk_size;
    unsigned char *at, *end;
    unsigned char first_chunk[1024]; // Small jobs never reach `scratch`.
} fk_workspace;

void fk_workspace_begin(fk_workspace *memory, fk_allocator scratch, uint64_t budget);

/// Gives the memory back. Returns `status`, or the workspace's refusal if that was the cause.
fk_status fk_workspace_end(fk_workspace *memory, fk_status status);

static inline unsigned char *fk_aligned_from(unsigned char *at, size_t align) {
    return at + ((0 - (uintptr_t)at) & (align - 1));
}

/// From a new chunk.
void *fk_workspace_take_slowly(fk_workspace *memory, uint64_t size, size_t align);

/// Returns bytes that are not zeroed, or NULL. They last until the workspace ends.
static inline void *fk_workspace_take(fk_workspace *memory, uint64_t size, size_t align) {
    FK_ASSERT(fk_is_power_of_two(align), "an alignment is a power of two");
    // Allowing for the worst padding makes the requests to `scratch` the same at any address.
    const size_t left = (size_t)(memory->end - memory->at);
    if (size > left || left - size < align) return fk_workspace_take_slowly(memory, size, align);
    unsigned char *taken = fk_aligned_from(memory->at, align);
    memory->at += size + align - 1;
    return taken;
}

/// For containers that need not be freed.
fk_allocator fk_workspace_allocator(fk_workspace *memory);

#endif
