#include "replay/input.h"

#include "common/platform.h"

#include <errno.h>

// Appends up to `size` bytes of the file to those in `raw`.
static bool read_raw(input *in, size_t size, problem *why) {
    in->raw_size += fread(in->raw + in->raw_size, 1, size, in->file);
    return !ferror(in->file) || fail(why, "cannot read %s: %s", in->name, strerror(errno));
}

static bool read_chunk(input *in, problem *why) {
    in->raw_size = in->position = in->size = 0;
    return read_raw(in, INPUT_CHUNK, why);
}

static bool refuse_binary(const input *in, problem *why) {
    return fail(why,
                "%s is not text in UTF-8 or UTF-16; if it is compressed or a workbook, unpack it "
                "or save it as CSV",
                in->name);
}

static bool decode_utf16(input *in, problem *why) {
    const bool is_big = in->encoding == ENCODING_UTF16_BE;
    const bool ends_inside_a_pair =
        in->raw_size == INPUT_CHUNK && (in->raw[INPUT_CHUNK - 1 - is_big] & 0xFC) == 0xD8;
    if (ends_inside_a_pair && !read_raw(in, 2, why)) return false;
    for (size_t i = 0; is_big && i + 1 < in->raw_size; i += 2) {
        const unsigned char high = in->raw[i];
        in->raw[i] = in->raw[i + 1];
        in->raw[i + 1] = high;
    }
    in->size = platform_decode_utf16(in->raw, in->raw_size, in->text);
    return in->size > 0 || refuse_binary(in, why);
}

static bool decode_chunk(input *in, problem *why) {
    if (in->encoding == ENCODING_BYTES)
        memcpy(in->text, in->raw, in->size = in->raw_size);
    else if (in->raw_size > 0 && !decode_utf16(in, why))
        return false;
    // Compressed files and workbooks have NULs, and text has none.
    if (!memchr(in->text, 0, in->size)) return true;
    in->size = 0;
    return refuse_binary(in, why);
}

static bool begin_reading(input *in, problem *why) {
    in->after_return = false;
    if (!read_chunk(in, why)) return false;
    // UTF-16 starts with its byte order mark, or with a character of which one half is zero.
    const unsigned char *start = in->raw;
    if (in->raw_size >= 2 && (!start[1] || memcmp(start, "\xFF\xFE", 2) == 0))
        in->encoding = ENCODING_UTF16_LE;
    else if (in->raw_size >= 2 && (!start[0] || memcmp(start, "\xFE\xFF", 2) == 0))
        in->encoding = ENCODING_UTF16_BE;
    return decode_chunk(in, why);
}

static bool spool(input *in, problem *why) {
    FILE *copy = platform_open_temporary();
    bool written = copy != NULL;
    while (written && read_chunk(in, why) && in->raw_size > 0)
        written = fwrite(in->raw, 1, in->raw_size, copy) == in->raw_size;
    if (!written || fflush(copy) != 0)
        fail(why, "cannot copy %s to a temporary file: %s; with --fields none is needed", in->name,
             strerror(errno));
    input_close(in);
    in->file = copy;
    return !has_failed(why) && input_rewind(in, why);
}

bool input_open(input *in, const char *path, bool read_twice, problem *why) {
    bool is_standard = strcmp(path, "-") == 0;
    in->name = is_standard ? "standard input" : path;
    in->encoding = ENCODING_BYTES;
    in->file = is_standard ? stdin : platform_open_to_read(path);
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
    if (in->position == in->size &&
        (has_failed(why) || !read_chunk(in, why) || !decode_chunk(in, why) || in->size == 0))
        return EOF;
    return (unsigned char)in->text[in->position++];
}

int input_next(input *in, problem *why) {
    int byte = next_byte(in, why);
    if (byte == '\n' && in->after_return) byte = next_byte(in, why);
    in->after_return = byte == '\r';
    return byte == '\r' ? '\n' : byte;
}

void input_close(input *in) {
    if (in->file && in->file != stdin) (void)fclose(in->file);
    in->file = NULL;
}
