#include <firkin/memory.h>

#include <string.h>

fk_status fk_memory_move(void *to, size_t to_size, const void *from, size_t size) {
    if (size > to_size) return FK_TOO_LARGE;
    if (size == 0) return FK_OK;
    if (!to || !from) return FK_INVALID;
    memmove(to, from, size);
    return FK_OK;
}

fk_status fk_memory_copy(void *to, size_t to_size, const void *from, size_t size) {
    if (size > to_size) return FK_TOO_LARGE;
    uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    if (distance < size || 0 - distance < size) return FK_INVALID;
    return fk_memory_move(to, to_size, from, size);
}

fk_status fk_memory_set(void *to, size_t to_size, unsigned char byte, size_t size) {
    if (size > to_size) return FK_TOO_LARGE;
    if (size == 0) return FK_OK;
    if (!to) return FK_INVALID;
    memset(to, byte, size);
    return FK_OK;
}

fk_status fk_memory_compare_strings(const char *a, size_t a_size, const char *b, size_t b_size,
                                    int *order) {
    if (!a || !b || !order || !memchr(a, 0, a_size) || !memchr(b, 0, b_size)) return FK_INVALID;
    int difference = strcmp(a, b);
    *order = (difference > 0) - (difference < 0);
    return FK_OK;
}
