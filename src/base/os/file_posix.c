// NOLINTBEGIN: the C library asks for these names.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
// NOLINTEND

#include "base/os/file.h"

#ifndef _WIN32

#include "base/errors/problem.h"

#include <firkin/detail/bits.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__EMSCRIPTEN__)
#include <emscripten.h>
#elif defined(__linux__)
#include <sys/xattr.h>
#endif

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

// Some file systems have no permissions, and say so. Only root may give a file away.
static bool is_refusal(int error) {
    return error == EPERM || error == ENOTSUP || error == ENOSYS || error == EINVAL;
}

static bool copy_access_list(int fd, const char *old_path) {
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    const ssize_t size = getxattr(old_path, name, list, sizeof list);
    if (size >= 0) return fsetxattr(fd, name, list, (size_t)size, 0) == 0;
    if (errno != ENODATA) return is_refusal(errno);
    // The directory may have handed one down.
    return fremovexattr(fd, name) == 0 || errno == ENODATA || is_refusal(errno);
#else
    return (void)fd, (void)old_path, true;
#endif
}

static bool copy_permissions(int fd, const char *old_path, const struct stat *old) {
    mode_t mode = (old->st_mode & 0777) | S_IWUSR;
    if (fchown(fd, old->st_uid, old->st_gid) != 0) {
        if (!is_refusal(errno)) return false;
        // Another group gets no more than everyone has.
        if (fchown(fd, (uid_t)-1, old->st_gid) != 0)
            mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    }
    return copy_access_list(fd, old_path) && (fchmod(fd, mode) == 0 || is_refusal(errno));
}

#ifdef __EMSCRIPTEN__
// clang-format off
EM_JS(int, fk_file_is_in_memory, (int fd), {
    var stream = typeof FS != "undefined" && FS.getStream && FS.getStream(fd);
    return !!(stream && stream.node && stream.node.mount && stream.node.mount.type === MEMFS);
})

// IDBFS keeps its files in memory too, until it is asked to store them.
EM_JS(void, fk_file_start_storing, (int fd), {
    var stream = typeof FS != "undefined" && FS.getStream && FS.getStream(fd);
    var mount = stream && stream.node && stream.node.mount;
    if (mount && mount.type.syncfs)
        mount.type.syncfs(mount, false, function(error) { if (error) throw error; });
})
// clang-format on
#else
#define fk_file_is_in_memory(fd) false
#define fk_file_start_storing(fd) ((void)0)
#endif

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
    int fd = claim(unfinished, has_old ? S_IRUSR | S_IWUSR : 0666);
    if (fd < 0) return trouble(problem, "write");

    fk_status status = FK_OK;
    if (fk_file_is_in_memory(fd))
        status =
            fk_fail(problem, FK_IO,
                    "cannot write the file: Emscripten's MEMFS loses it at the next reload, so "
                    "mount IDBFS or NODEFS there");
    else if ((has_old && !copy_permissions(fd, target, &old)) || !make_empty(fd) ||
             !write_all(fd, bytes) || !sync_to_disk(fd) || rename(unfinished, target) != 0)
        status = trouble(problem, "write");
    if (status == FK_OK)
        fk_file_start_storing(fd);
    else
        (void)unlink(unfinished);
    (void)close(fd);
    if (status == FK_OK) sync_directory_of(target);
    return status;
}

#endif
