// The memory of one call. It is all given back at once, newest first, so no step has to clean up
// and an arena gets back every byte.
#ifndef FK_CODEC_WORKSPACE_H
#define FK_CODEC_WORKSPACE_H

#include <firkin/allocator.h>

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

/// Returns bytes that are not zeroed, or NULL. They last until the workspace ends.
void *fk_workspace_take(fk_workspace *memory, uint64_t size, size_t align);

/// For containers that need not be freed.
fk_allocator fk_workspace_allocator(fk_workspace *memory);

#endif
