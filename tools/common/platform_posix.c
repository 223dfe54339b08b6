#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L // NOLINT: for mkstemp() and fdopen().
#endif

#include "common/platform.h"

#ifndef _WIN32

#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>

char **platform_start(char **argv) {
    return argv;
}

FILE *platform_open_to_read(const char *path) {
    return fopen(path, "rb");
}

// glibc's tmpfile() ignores TMPDIR, and /tmp may be memory.
FILE *platform_open_temporary(void) {
    const char *directory = getenv("TMPDIR");
    char path[4096];
    if (!directory || !*directory || snprintf(path, sizeof path, "%s/firkin-XXXXXX", directory) < 0)
        return tmpfile();
    int descriptor = mkstemp(path);
    if (descriptor < 0) return NULL;
    (void)unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file) (void)close(descriptor);
    return file;
}

size_t platform_decode_utf16(const void *utf16, size_t size, char *utf8) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16LE");
    if (decoder == (iconv_t)-1) return 0; // NOLINT: iconv_open() fails so.
    char *from = (char *)utf16, *to = utf8;
    size_t room = size / 2 * 3;
    const bool is_valid = iconv(decoder, &from, &size, &to, &room) != (size_t)-1;
    (void)iconv_close(decoder);
    return is_valid ? (size_t)(to - utf8) : 0;
}

#endif
