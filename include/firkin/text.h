/// @file
/// Text that allocates nothing: a view of someone else's characters, and strings of a fixed size.
/// Text is bytes, compared as unsigned; UTF-8 passes through unchanged.
#ifndef FK_TEXT_H
#define FK_TEXT_H

#include <firkin/status.h>

#include <string.h>

FK_BEGIN_C

/// A view, valid for as long as what it looks at. It need not end in a NUL, and may contain some.
typedef struct fk_text {
    const char *data;
    size_t size;
} fk_text;

/// The position of something that was not found.
#define FK_NO_POSITION SIZE_MAX

/// Views a C string. NULL gives empty text.
static inline fk_text fk_text_of(const char *c_string) {
    fk_text text = {c_string ? c_string : "", c_string ? strlen(c_string) : 0};
    return text;
}

/// Views a buffer up to its first NUL, or whole if it has none.
static inline fk_text fk_text_in(const char *buffer, size_t buffer_size) {
    const char *end = (const char *)memchr(buffer, 0, buffer_size);
    fk_text text = {buffer, end ? (size_t)(end - buffer) : buffer_size};
    return text;
}

/// At most `size` bytes from `start`. What lies past the end is left out.
FK_API fk_text fk_text_slice(fk_text text, size_t start, size_t size);

/// The position of the first `needle`, or FK_NO_POSITION. Takes linear time on any input.
FK_API FK_PURE size_t fk_text_find(fk_text text, fk_text needle);

/// Returns -1, 0 or 1.
FK_API FK_PURE int fk_text_compare(fk_text a, fk_text b);

static inline bool fk_text_equal(fk_text a, fk_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/// Copies `text` to a buffer, which it may overlap, and fills the rest with NULs. FK_TOO_LARGE if
/// that leaves no room for one NUL, FK_INVALID if `text` contains one; nothing is written then.
FK_API fk_status fk_text_store(char *buffer, size_t buffer_size, fk_text text);

/// Fixed strings hold up to 31, 63 and 127 bytes and a NUL. They are plain values, so they serve
/// as keys, values and struct members. A zeroed one is empty.
typedef struct fk_string32 {
    char c_str[32];
} fk_string32;

typedef struct fk_string64 {
    char c_str[64];
} fk_string64;

typedef struct fk_string128 {
    char c_str[128];
} fk_string128;

/// Each fails as fk_text_store() does, so text is never cut.
static inline fk_status fk_string32_set(fk_string32 *string, fk_text text) {
    return fk_text_store(string->c_str, sizeof string->c_str, text);
}

static inline fk_status fk_string64_set(fk_string64 *string, fk_text text) {
    return fk_text_store(string->c_str, sizeof string->c_str, text);
}

static inline fk_status fk_string128_set(fk_string128 *string, fk_text text) {
    return fk_text_store(string->c_str, sizeof string->c_str, text);
}

/// Each view lasts until its string changes.
static inline fk_text fk_string32_text(const fk_string32 *string) {
    return fk_text_in(string->c_str, sizeof string->c_str);
}

static inline fk_text fk_string64_text(const fk_string64 *string) {
    return fk_text_in(string->c_str, sizeof string->c_str);
}

static inline fk_text fk_string128_text(const fk_string128 *string) {
    return fk_text_in(string->c_str, sizeof string->c_str);
}

FK_END_C

#endif
