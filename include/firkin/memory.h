/// @file
/// Borrowed bytes, and memory functions that know the size of their destination.
/// Each of them writes nothing unless it returns FK_OK.
#ifndef FK_MEMORY_H
#define FK_MEMORY_H

#include <firkin/status.h>

FK_BEGIN_C

typedef struct fk_bytes {
    const void *data;
    size_t size;
} fk_bytes;

/// FK_TOO_LARGE if `size` exceeds `to_size`. FK_INVALID if the two ranges overlap, or if a pointer
/// is NULL and `size` is not 0.
FK_API fk_status fk_memory_copy(void *to, size_t to_size, const void *from, size_t size);

/// As fk_memory_copy(), but the ranges may overlap.
FK_API fk_status fk_memory_move(void *to, size_t to_size, const void *from, size_t size);

/// Sets `size` bytes to `byte`. Fails as fk_memory_move() does.
FK_API fk_status fk_memory_set(void *to, size_t to_size, unsigned char byte, size_t size);

/// Compares two C strings as unsigned bytes and sets `*order` to -1, 0 or 1.
/// FK_INVALID if either has no NUL within the size of its buffer.
FK_API fk_status fk_memory_compare_strings(const char *a, size_t a_size, const char *b,
                                           size_t b_size, int *order);

FK_END_C

#endif
