#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L // NOLINT: for mkstemp() and fdopen().
#endif

#include "input.h"

#include <errno.h>
#include <stdlib.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

static const struct {
    const char *start;
    size_t size;
    const char *advice;
} other_formats[] = {
    {"\xFD\x37zXZ", 5, "is compressed with xz: pipe it through `xz -dc` and pass -"},
    {"\x1F\x8B", 2, "is compressed with gzip: pipe it through `gzip -dc` and pass -"},
    {"\x28\xB5\x2F\xFD", 4, "is compressed with zstd: pipe it through `zstd -dc` and pass -"},
    {"BZh9", 4, "is compressed with bzip2: pipe it through `bzip2 -dc` and pass -"},
    {"PK\x03\x04", 4, "is a workbook or a zip archive: save or unpack it as CSV"},
    {"\xD0\xCF\x11\xE0", 4, "is an Excel workbook: save it as CSV"},
    {"\xFF\xFE\0\0", 4, "is in UTF-32: save it as UTF-8"},
    {"\0\0\xFE\xFF", 4, "is in UTF-32: save it as UTF-8"},
};

static bool refill(input *in, problem *why) {
    in->position = 0;
    in->size = fread(in->buffer, 1, sizeof in->buffer, in->file);
    if (!ferror(in->file)) return true;
    in->size = 0;
    return fail(why, "cannot read %s: %s", in->name, strerror(errno));
}

static bool starts_with(const input *in, const char *start, size_t size) {
    return in->size >= size && memcmp(in->buffer, start, size) == 0;
}

static bool begin_reading(input *in, problem *why) {
    in->after_return = false;
    in->pending_count = 0;
    if (!refill(in, why)) return false;
    for (size_t i = 0; i < sizeof other_formats / sizeof *other_formats; i++)
        if (starts_with(in, other_formats[i].start, other_formats[i].size))
            return fail(why, "%s %s", in->name, other_formats[i].advice);

    // Without a byte order mark, UTF-16 shows in the zero half of its first character.
    bool has_two = in->size >= 2;
    if (starts_with(in, "\xFF\xFE", 2) || (has_two && in->buffer[0] && !in->buffer[1]))
        in->encoding = ENCODING_UTF16_LE;
    else if (starts_with(in, "\xFE\xFF", 2) || (has_two && !in->buffer[0] && in->buffer[1]))
        in->encoding = ENCODING_UTF16_BE;
    return true;
}

// glibc's tmpfile() ignores TMPDIR, and /tmp may be memory.
static FILE *open_temporary(void) {
#ifndef _WIN32
    const char *directory = getenv("TMPDIR");
    char path[4096];
    if (directory && *directory && snprintf(path, sizeof path, "%s/firkin-XXXXXX", directory) > 0) {
        int descriptor = mkstemp(path);
        if (descriptor < 0) return NULL;
        (void)unlink(path);
        FILE *file = fdopen(descriptor, "w+b");
        if (!file) (void)close(descriptor);
        return file;
    }
#endif
    return tmpfile();
}

static bool spool(input *in, problem *why) {
    FILE *copy = open_temporary();
    bool written = copy != NULL;
    while (written && refill(in, why) && in->size > 0)
        written = fwrite(in->buffer, 1, in->size, copy) == in->size;
    if (!written || fflush(copy) != 0)
        fail(why, "cannot copy %s to a temporary file: %s; with --fields none is needed", in->name,
             strerror(errno));
    input_close(in);
    in->file = copy;
    return !has_failed(why) && input_rewind(in, why);
}

bool input_open(input *in, const char *path, bool read_twice, problem *why) {
    bool is_standard = strcmp(path, "-") == 0;
#ifdef _WIN32
    if (is_standard) (void)_setmode(_fileno(stdin), _O_BINARY);
#endif
    in->name = is_standard ? "standard input" : path;
    in->encoding = ENCODING_BYTES;
    in->file = is_standard ? stdin : fopen(path, "rb");
    if (!in->file) return fail(why, "cannot open %s: %s", path, strerror(errno));
    if (read_twice && (is_standard || fseek(in->file, 0, SEEK_SET) != 0)) return spool(in, why);
    return begin_reading(in, why);
}

bool input_rewind(input *in, problem *why) {
    if (fseek(in->file, 0, SEEK_SET) != 0)
        return fail(why, "cannot read %s again: %s", in->name, strerror(errno));
    return begin_reading(in, why);
}

static int next_byte(input *in, problem *why) {
    if (in->position == in->size && (has_failed(why) || !refill(in, why) || in->size == 0))
        return EOF;
    return in->buffer[in->position++];
}

static long next_utf16_unit(input *in, problem *why) {
    int first = next_byte(in, why), second = next_byte(in, why);
    if (first != EOF && second == EOF) fail(why, "%s ends inside a UTF-16 character", in->name);
    if (first == EOF || second == EOF) return EOF;
    return in->encoding == ENCODING_UTF16_LE ? second << 8 | first : first << 8 | second;
}

static int next_utf8_byte(input *in, problem *why) {
    if (in->encoding == ENCODING_BYTES) return next_byte(in, why);
    if (in->pending_count > 0) return in->pending[--in->pending_count];
    long point = next_utf16_unit(in, why);
    if (point < 0x80) return (int)point;
    if ((point & 0xF800) == 0xD800) {
        long low = point < 0xDC00 ? next_utf16_unit(in, why) : 0;
        if ((low & 0xFC00) != 0xDC00) {
            fail(why, "%s is not valid UTF-16", in->name);
            return EOF;
        }
        point = 0x10000 + ((point & 0x3FF) << 10) + (low & 0x3FF);
    }
    size_t count = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    for (; in->pending_count < count; point >>= 6)
        in->pending[in->pending_count++] = (unsigned char)(0x80 | (point & 0x3F));
    return (int)((0xFF80U >> count & 0xFF) | (unsigned long)point);
}

int input_next(input *in, problem *why) {
    int byte = next_utf8_byte(in, why);
    if (byte == '\n' && in->after_return) byte = next_utf8_byte(in, why);
    in->after_return = byte == '\r';
    return byte == '\r' ? '\n' : byte;
}

void input_close(input *in) {
    if (in->file && in->file != stdin) (void)fclose(in->file);
    in->file = NULL;
}
