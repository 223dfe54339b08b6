#include "support/hosts.h"

#include "support/support.h"

// What lies just before a block.
typedef struct label {
    void *allocation;
    size_t size, align;
} label;

static void *make_block(const strict_host *host, size_t size, size_t align) {
    unsigned char *allocation = malloc(sizeof(label) + 2 * align + size);
    assert_non_null(allocation);
    // Aligned as asked, and deliberately no better.
    unsigned char *block = allocation + sizeof(label);
    block += (align - (uintptr_t)block) & (2 * align - 1);
    label own = {allocation, size, align};
    memcpy(block - sizeof own, &own, sizeof own);
    return memset(block, host->dirt ^ 0xA5, size);
}

static void *resize(void *context, void *block, size_t old_size, size_t new_size, size_t align) {
    strict_host *host = context;
    label old = {NULL, 0, align};
    if (block) memcpy(&old, (char *)block - sizeof old, sizeof old);
    assert_int_equal(old.size, old_size);
    assert_int_equal(old.align, align);
    if (!block && host->is_single) assert_int_equal(host->live_blocks, 0);
    if (new_size > old_size) {
        host->requests++;
        if (host->is_rationed && host->ration == 0) {
            host->refusals++;
            host->is_rationed = !host->relents;
            return NULL;
        }
        host->ration -= host->is_rationed;
    }
    void *moved = new_size ? make_block(host, new_size, align) : NULL;
    if (moved && block) memcpy(moved, block, old_size < new_size ? old_size : new_size);
    if (block) memset(block, 0xDD, old_size);
    free(old.allocation);
    host->live_blocks += (size_t)(moved != NULL) - (block != NULL);
    return moved;
}

fk_allocator strict_allocator(strict_host *host) {
    return (fk_allocator){resize, host};
}

static void *measure(void *context, void *block, size_t old_size, size_t new_size, size_t align) {
    meter *m = context;
    m->bytes += new_size - old_size;
    m->peak = m->bytes > m->peak ? m->bytes : m->peak;
    m->requests += new_size > old_size;
    return fk_heap().resize(NULL, block, old_size, new_size, align);
}

fk_allocator metered(meter *m) {
    return (fk_allocator){measure, m};
}
