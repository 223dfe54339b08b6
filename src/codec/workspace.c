#include "codec/workspace.h"

#define LEAST_CHUNK_SIZE 4096
#define MOST_CHUNK_SIZE ((size_t)1 << 20)

typedef struct fk_workspace_chunk {
    struct fk_workspace_chunk *older;
    size_t size;
} chunk;

void fk_workspace_begin(fk_workspace *memory, fk_allocator scratch, uint64_t budget) {
    memory->scratch = scratch;
    memory->budget = budget < PTRDIFF_MAX ? budget : PTRDIFF_MAX;
    memory->refusal = FK_OK;
    memory->newest = NULL;
    memory->chunk_size = LEAST_CHUNK_SIZE;
    memory->at = memory->first_chunk;
    memory->end = memory->first_chunk + sizeof memory->first_chunk;
}

fk_status fk_workspace_end(fk_workspace *memory, fk_status status) {
    while (memory->newest) {
        chunk *newest = memory->newest;
        memory->newest = newest->older;
        fk_deallocate(memory->scratch, newest, newest->size, FK_ALIGNOF(chunk));
    }
    return status != FK_OK && memory->refusal != FK_OK ? memory->refusal : status;
}

void *fk_workspace_take_slowly(fk_workspace *memory, uint64_t size, size_t align) {
    if (size > memory->budget || memory->budget - size < sizeof(chunk) + align) {
        memory->refusal = FK_TOO_LARGE;
        return NULL;
    }
    size_t needed = (size_t)size + sizeof(chunk) + align;
    size_t asked = fk_min_size(fk_max_size(needed, memory->chunk_size), (size_t)memory->budget);
    chunk *made = fk_allocate(memory->scratch, asked, FK_ALIGNOF(chunk));
    if (!made) {
        memory->refusal = FK_NO_MEMORY;
        return NULL;
    }
    *made = (chunk){memory->newest, asked};
    memory->newest = made;
    memory->budget -= asked;
    unsigned char *taken = fk_aligned_from((unsigned char *)(made + 1), align);
    if (asked > needed) {
        memory->at = taken + size;
        memory->end = (unsigned char *)made + asked;
        memory->chunk_size = fk_min_size(2 * memory->chunk_size, MOST_CHUNK_SIZE);
    }
    return taken;
}

static void *resize(void *context, void *block, size_t old_size, size_t new_size, size_t align) {
    if (new_size <= old_size) return new_size ? block : NULL;
    void *grown = fk_workspace_take(context, new_size, align);
    return grown && block ? memcpy(grown, block, old_size) : grown;
}

fk_allocator fk_workspace_allocator(fk_workspace *memory) {
    return (fk_allocator){resize, memory};
}
