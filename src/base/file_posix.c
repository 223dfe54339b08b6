// NOLINTBEGIN: the C library asks for these names.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
// NOLINTEND

#include "base/file.h"

#ifndef _WIN32

#include "base/problem.h"

#include <firkin/detail/bits.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_AT_ONCE ((size_t)1 << 30) // macOS refuses 2 GiB.
#define MOST_LINKS 40

static fk_status trouble(fk_problem *problem, const char *verb) {
    return fk_fail(problem, FK_IO, "cannot %s the file: %s", verb, strerror(errno));
}

// A signal is no failure.
static bool is_interrupted(int result) {
    return result < 0 && errno == EINTR;
}

static int open_path(const char *path, int flags, mode_t mode) {
    int fd;
    do fd = open(path, flags | O_CLOEXEC, mode);
    while (is_interrupted(fd));
    return fd;
}

fk_status fk_file_open(fk_file *file, const char *path, fk_problem *problem) {
    const int fd = open_path(path, O_RDONLY, 0);
    if (fd < 0 && errno == ENOENT) return fk_fail(problem, FK_NOT_FOUND, "there is no such file");
    if (fd < 0) return trouble(problem, "open");
    struct stat about;
    bool has_size = fstat(fd, &about) == 0 && S_ISREG(about.st_mode);
    *file = (fk_file){fd, has_size ? (uint64_t)about.st_size : FK_SIZE_UNKNOWN};
    return FK_OK;
}

void fk_file_close(const fk_file *file) {
    (void)close((int)file->handle);
}

fk_status fk_file_read(const fk_file *file, void *out, size_t size, size_t *done,
                       fk_problem *problem) {
    for (*done = 0; *done < size;) {
        ssize_t step =
            read((int)file->handle, (char *)out + *done, fk_min_size(size - *done, MOST_AT_ONCE));
        if (step == 0) break;
        if (step < 0 && errno != EINTR) return trouble(problem, "read");
        if (step > 0) *done += (size_t)step;
    }
    return FK_OK;
}

const void *fk_file_map(const fk_file *file, size_t size) {
    void *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file->handle, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void fk_file_unmap(fk_bytes mapped) {
    (void)munmap((void *)mapped.data, mapped.size);
}

// Those that return a bool leave the reason in errno.

static bool store_path(char *buffer, size_t at, const char *rest) {
    errno = ENAMETOOLONG;
    return (size_t)snprintf(buffer + at, PATH_MAX - at, "%s", rest) < PATH_MAX - at;
}

static size_t directory_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

// A rename would replace a link, and not the file that it names, which need not exist yet.
static bool follow_links(char *target, const char *path) {
    if (!store_path(target, 0, path)) return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t size = readlink(target, next, sizeof next - 1);
        if (size < 0) return errno == EINVAL || errno == ENOENT;
        next[size] = 0;
        if (!store_path(target, next[0] == '/' ? 0 : directory_length(target), next)) return false;
    }
    errno = ELOOP;
    return false;
}

// The name is always the same, so crashes leave one such file at most. Writers take turns by its
// lock; the one before may have renamed it meanwhile. Returns -1 on failure.
static int claim(const char *path, mode_t mode) {
    for (;;) {
        int fd = open_path(path, O_WRONLY | O_CREAT | O_NOFOLLOW, mode);
        if (fd < 0) return -1;
        while (is_interrupted(flock(fd, LOCK_EX))) continue;
        struct stat opened, named;
        bool is_there = fstat(fd, &opened) == 0 && lstat(path, &named) == 0;
        if (is_there && opened.st_ino == named.st_ino) return fd;
        int reason = errno;
        (void)close(fd);
        errno = reason;
        if (!is_there && reason != ENOENT) return -1;
    }
}

static bool write_all(int fd, fk_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t step = write(fd, (const char *)bytes.data + done,
                             fk_min_size(bytes.size - done, MOST_AT_ONCE));
        if (step < 0 && errno != EINTR) return false;
        if (step > 0) done += (size_t)step;
    }
    return true;
}

static bool sync_to_disk(int fd) {
#ifdef F_FULLFSYNC
    if (fcntl(fd, F_FULLFSYNC) == 0) return true; // On macOS, fsync stops at the drive's cache.
#endif
    int result;
    do result = fsync(fd);
    while (is_interrupted(result));
    return result == 0;
}

static bool make_empty(int fd) {
    int result;
    do result = ftruncate(fd, 0);
    while (is_interrupted(result));
    return result == 0;
}

// Some file systems have no permissions, and say so.
static bool set_mode(int fd, mode_t mode) {
    return fchmod(fd, mode) == 0 || errno == EPERM || errno == ENOTSUP || errno == ENOSYS;
}

// The new file is in place already, so a file system that cannot do this is no failure.
static void sync_directory_of(char *path) {
    path[directory_length(path)] = 0;
    int fd = open_path(path[0] ? path : ".", O_RDONLY, 0);
    if (fd < 0) return;
    (void)sync_to_disk(fd);
    (void)close(fd);
}

fk_status fk_file_replace(const char *path, fk_bytes bytes, fk_problem *problem) {
    char target[PATH_MAX], unfinished[PATH_MAX];
    struct stat old;
    bool has_old = stat(path, &old) == 0;
    if (!has_old && errno != ENOENT) return trouble(problem, "write");
    if (has_old && !S_ISREG(old.st_mode))
        return fk_fail(problem, FK_IO, "cannot replace what is not an ordinary file");
    if ((has_old && access(path, W_OK) != 0) || !follow_links(target, path) ||
        !store_path(unfinished, 0, target) ||
        !store_path(unfinished, strlen(target), FK_UNFINISHED_SUFFIX))
        return trouble(problem, "write");
    const mode_t mode = has_old ? (old.st_mode & 0777) | S_IWUSR : 0666;
    int fd = claim(unfinished, mode);
    if (fd < 0) return trouble(problem, "write");

    bool is_done = (!has_old || set_mode(fd, mode)) && make_empty(fd) && write_all(fd, bytes) &&
                   sync_to_disk(fd) && rename(unfinished, target) == 0;
    fk_status status = is_done ? FK_OK : trouble(problem, "write");
    if (!is_done) (void)unlink(unfinished);
    (void)close(fd);
    if (is_done) sync_directory_of(target);
    return status;
}

#endif
