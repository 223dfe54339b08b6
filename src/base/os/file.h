// Files, through the operating system's own calls, since stdio allocates and cannot sync.
#ifndef FK_BASE_OS_FILE_H
#define FK_BASE_OS_FILE_H

#include <firkin/memory.h>

#define FK_SIZE_UNKNOWN UINT64_MAX
/// What follows a file's name in that of its unfinished replacement.
#define FK_UNFINISHED_SUFFIX ".unfinished"

typedef struct fk_file {
    intptr_t handle;
    uint64_t size; ///< FK_SIZE_UNKNOWN for a pipe.
} fk_file;

/// For reading. FK_NOT_FOUND or FK_IO.
fk_status fk_file_open(fk_file *file, const char *path, fk_problem *problem);
void fk_file_close(const fk_file *file);

/// `*done` is less than `size` only at the end of the file.
fk_status fk_file_read(const fk_file *file, void *out, size_t size, size_t *done,
                       fk_problem *problem);

/// Maps the first `size` bytes, which are some, for reading. They outlast the open file.
/// NULL on failure.
const void *fk_file_map(const fk_file *file, size_t size);
void fk_file_unmap(fk_bytes mapped);

/// Writes a file beside it, syncs that, and renames it.
fk_status fk_file_replace(const char *path, fk_bytes bytes, fk_problem *problem);

#endif
