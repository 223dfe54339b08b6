// The library's own files that call the operating system, compiled so that any one call can fail.
// They take the place of the library's copies.
#ifndef TESTS_SYSTEM_CALLS_H
#define TESTS_SYSTEM_CALLS_H

// NOLINTBEGIN: these are the system's names.
#define _DEFAULT_SOURCE
#define _FILE_OFFSET_BITS 64

#include <stdbool.h>
#include <string.h>

static struct {
    size_t countdown; ///< The call that takes it to 0 fails.
    bool lasts;       ///< So do all later ones.
    bool is_brief;    ///< It is only interrupted, where a call can be.
    const char *failed;
    bool is_late; ///< It came after the rename.
    long held;    ///< Handles and mappings.
} fault;

static bool is_failing(const char *name) {
    const bool fails = (fault.failed && fault.lasts) || (fault.countdown && !--fault.countdown);
    if (fails && !fault.failed) fault.failed = name;
    if (!fault.failed && strcmp(name, "rename") == 0) fault.is_late = true;
    return fails;
}

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static void *hold(void *handle) {
    fault.held += handle && handle != INVALID_HANDLE_VALUE;
    return handle;
}

#define OR_ELSE(name, failure, call)                                                               \
    (is_failing(name) ? (SetLastError(ERROR_CRC), failure) : (call))
#define CreateFileW(...) hold(OR_ELSE("open", INVALID_HANDLE_VALUE, CreateFileW(__VA_ARGS__)))
#define CreateFileMappingW(...) hold(OR_ELSE("mapping", NULL, CreateFileMappingW(__VA_ARGS__)))
#define MapViewOfFile(...) hold(OR_ELSE("map", NULL, MapViewOfFile(__VA_ARGS__)))
#define GetFileSizeEx(...) OR_ELSE("size", FALSE, GetFileSizeEx(__VA_ARGS__))
#define ReadFile(...) OR_ELSE("read", FALSE, ReadFile(__VA_ARGS__))
#define WriteFile(...) OR_ELSE("write", FALSE, WriteFile(__VA_ARGS__))
#define FlushFileBuffers(...) OR_ELSE("fsync", FALSE, FlushFileBuffers(__VA_ARGS__))
#define SetFileInformationByHandle(handle, what, ...)                                              \
    ((what) != FileRenameInfo                                                                      \
         ? SetFileInformationByHandle(handle, what, __VA_ARGS__)                                   \
         : OR_ELSE("rename", FALSE, SetFileInformationByHandle(handle, what, __VA_ARGS__)))
#define CloseHandle(handle) (fault.held--, CloseHandle(handle))
#define UnmapViewOfFile(view) (fault.held--, UnmapViewOfFile(view))
#define VirtualAlloc(start, ...)                                                                   \
    ((start) ? OR_ELSE("commit", NULL, VirtualAlloc(start, __VA_ARGS__))                           \
             : hold(OR_ELSE("reserve", NULL, VirtualAlloc(start, __VA_ARGS__))))
#define VirtualFree(...) (fault.held--, VirtualFree(__VA_ARGS__))

#include "base/os/file_windows.c"

#else

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int hold(int fd) {
    fault.held += fd >= 0;
    return fd;
}

static void *hold_pages(void *pages) {
    fault.held += pages != MAP_FAILED;
    return pages;
}

#define OR_ELSE(name, failure, call) (is_failing(name) ? (errno = EIO, failure) : (call))
#define OR_INTERRUPT(name, call)                                                                   \
    (is_failing(name) ? (errno = fault.is_brief ? EINTR : EIO, -1) : (call))
// Each moves few bytes, so that a failure can come in the middle.
#define FEW(size) ((size) < 4000 ? (size) : 4000)
#define open(...) hold(OR_INTERRUPT("open", open(__VA_ARGS__)))
#define read(fd, out, size) OR_INTERRUPT("read", read(fd, out, FEW(size)))
#define write(fd, bytes, size) OR_INTERRUPT("write", write(fd, bytes, FEW(size)))
#define flock(...) OR_INTERRUPT("flock", flock(__VA_ARGS__))
#define fsync(...) OR_INTERRUPT("fsync", fsync(__VA_ARGS__))
#define ftruncate(...) OR_INTERRUPT("ftruncate", ftruncate(__VA_ARGS__))
#define stat(...) OR_ELSE("stat", -1, stat(__VA_ARGS__))
#define fstat(...) OR_ELSE("fstat", -1, fstat(__VA_ARGS__))
#define lstat(...) OR_ELSE("lstat", -1, lstat(__VA_ARGS__))
#define access(...) OR_ELSE("access", -1, access(__VA_ARGS__))
#define readlink(...) OR_ELSE("readlink", -1, readlink(__VA_ARGS__))
#define fchown(...) OR_ELSE("fchown", -1, fchown(__VA_ARGS__))
#define fchmod(...) OR_ELSE("fchmod", -1, fchmod(__VA_ARGS__))
#define rename(...) OR_ELSE("rename", -1, rename(__VA_ARGS__))
#define mprotect(...) OR_ELSE("commit", -1, mprotect(__VA_ARGS__))
#define mmap(...) hold_pages(OR_ELSE("map", MAP_FAILED, mmap(__VA_ARGS__)))
#define munmap(...) (fault.held--, munmap(__VA_ARGS__))
#define close(fd) (fault.held--, close(fd))

#include "base/os/file_posix.c"

#endif

#include "base/os/pages.c"
// NOLINTEND

#endif
