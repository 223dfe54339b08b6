#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.

#include "adapters/os/system.h"

#ifndef _WIN32

#include "base/errors/problem.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/random.h>
#endif

double fk_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool fk_random_bytes(void *out, size_t size) {
    return getentropy(out, size) == 0;
}

// Unlike a rename, a link replaces nothing, so servers that start together end up with one file.
fk_status fk_create_private_file(const char *path, fk_bytes bytes, fk_problem *problem) {
    char draft[PATH_MAX];
    (void)snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int fd = mkstemp(draft);
    if (fd < 0) return fk_fail(problem, FK_IO, "cannot create the file: %s", strerror(errno));
    errno = ENOSPC; // For a short write.
    const bool is_made = write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size &&
                         fsync(fd) == 0 && link(draft, path) == 0;
    const int reason = errno;
    (void)close(fd);
    (void)unlink(draft);
    if (is_made) return FK_OK;
    if (reason == EEXIST) return FK_EXISTS;
    return fk_fail(problem, FK_IO, "cannot write the file: %s", strerror(reason));
}

#endif
