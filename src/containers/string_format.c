// printf onto the end of a string.
//
// Arguments may point into the string, which growth moves, and there is no second block to format
// into. So output too long for the stack is written one conversion at a time, with those arguments
// redirected to where the characters are now.
#include <firkin/string.h>

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#define STACK_OUTPUT 256
#define MAX_CONVERSION 48

// Where the string's characters were, and where they are.
typedef struct relocation {
    uintptr_t old_start;
    const char *start;
    size_t count;
} relocation;

typedef struct conversion {
    char text[MAX_CONVERSION];
    size_t size;
    const char *width;     // Digits, `*` or neither.
    const char *precision; // The same, after the point; or NULL.
    const char *length;    // `ll`, for example.
    char letter;
    bool pads_right;
} conversion;

// A C string, up to `limit` bytes. One of the string's own has lost its NUL to the output.
static fk_text relocated(const relocation *moved, const char *c_string, size_t limit) {
    size_t offset = (size_t)((uintptr_t)c_string - moved->old_start);
    if (offset <= moved->count)
        return fk_text_in(moved->start + offset, fk_min_size(limit, moved->count - offset));
    return limit == SIZE_MAX ? fk_text_of(c_string) : fk_text_in(c_string, limit);
}

// Reads the conversion that `format` starts with. False if it is not one of ISO C's.
static bool parse_conversion(fk_text format, conversion *c) {
    size_t copied = fk_min_size(format.size, sizeof c->text - 1);
    memcpy(c->text, format.data, copied);
    c->text[copied] = 0;
    char *at = c->text + 1;
    size_t flags = strspn(at, "-+ #0'");
    c->pads_right = memchr(at, '-', flags) != NULL;
    c->width = at += flags;
    at += strspn(at, "*0123456789");
    c->precision = *at == '.' ? ++at : NULL;
    c->length = at += strspn(at, "*0123456789");
    at += strspn(at, "hljztL");
    c->letter = *at;
    if (!c->letter || !strchr("diouxXfFeEgGaAcspn%", c->letter)) return false;
    at[1] = 0;
    c->size = (size_t)(at + 1 - c->text);
    return true;
}

static bool is_iso_format(fk_text format) {
    conversion c;
    for (size_t at; (at = fk_text_find(format, fk_text_of("%"))) != FK_NO_POSITION;) {
        if (!parse_conversion(fk_text_slice(format, at, SIZE_MAX), &c)) return false;
        format = fk_text_slice(format, at + c.size, SIZE_MAX);
    }
    return true;
}

static long long take_number(const char *digits, va_list *args) {
    return *digits == '*' ? va_arg(*args, int) : strtoll(digits, NULL, 10);
}

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in the type that they take.
static void skip_value(const conversion *c, va_list *args) {
    char length = c->length[0];
    if (c->letter == '%') return;
    if (strchr("spn", c->letter))
        (void)va_arg(*args, void *);
    else if (strchr("fFeEgGaA", c->letter))
        length == 'L' ? (void)va_arg(*args, long double) : (void)va_arg(*args, double);
    else if (length == 'l' && c->letter != 'c')
        c->length[1] == 'l' ? (void)va_arg(*args, long long) : (void)va_arg(*args, long);
    else if (length == 'j' || length == 'L')
        (void)va_arg(*args, intmax_t);
    else if (length == 'z' || length == 't')
        (void)va_arg(*args, size_t);
    else
        (void)va_arg(*args, int);
}
// NOLINTEND(bugprone-branch-clone)

// Writes one conversion, takes its arguments, and returns the new end of the output.
static char *convert(char *out, const char *end, const conversion *c, const relocation *moved,
                     va_list *args) {
    va_list own;
    va_copy(own, *args);
    long long width = take_number(c->width, args);
    long long precision = c->precision ? take_number(c->precision, args) : -1;
    const char *c_string = NULL;
    if (c->letter == 's' && c->length[0] == 's')
        c_string = va_arg(*args, const char *);
    else
        skip_value(c, args);

    size_t room = (size_t)(end - out), size = 0;
    if (c_string) {
        fk_text text = relocated(moved, c_string, precision < 0 ? SIZE_MAX : (size_t)precision);
        size = fk_min_size(fk_max_size(text.size, (size_t)llabs(width)), room);
        text = fk_text_slice(text, 0, size);
        memset(out, ' ', size);
        memcpy(c->pads_right || width < 0 ? out : out + size - text.size, text.data, text.size);
    } else if (c->letter != 'n') { // The measuring pass has already stored its count.
        int written = vsnprintf(out, room + 1, c->text, own);
        size = written < 0 ? 0 : fk_min_size((size_t)written, room);
    }
    va_end(own);
    return out + size;
}

static void write_piecewise(char *out, const char *end, fk_text format, const relocation *moved,
                            va_list args) {
    va_list rest;
    va_copy(rest, args);
    while (format.size > 0) {
        conversion c;
        size_t taken = 1;
        if (format.data[0] == '%' && parse_conversion(format, &c)) {
            out = convert(out, end, &c, moved, &rest);
            taken = c.size;
        } else if (out < end) {
            *out++ = format.data[0];
        }
        format = fk_text_slice(format, taken, SIZE_MAX);
    }
    va_end(rest);
}

fk_status fk_string_format(fk_container *string, const char *format, va_list args) {
    const fk_type *type = fk_string_type();
    char small[STACK_OUTPUT];
    va_list measured;
    va_copy(measured, args);
    int length = vsnprintf(small, sizeof small, format, measured);
    va_end(measured);
    if (length < 0) return FK_INVALID;
    size_t size = (size_t)length;
    if (size < sizeof small) return fk_array_append(type, string, small, size);

    relocation moved = {(uintptr_t)fk_body(type, fk_block_of(string)), NULL,
                        fk_block_of(string)->count};
    fk_status status = fk_array_resize(type, string, moved.count + size, false);
    if (status != FK_OK) return status;
    char *start = (char *)fk_body(type, fk_block_of(string)), *out = start + moved.count;
    moved.start = start;
    fk_text pattern = relocated(&moved, format, SIZE_MAX);
    if (is_iso_format(pattern))
        write_piecewise(out, out + size, pattern, &moved, args);
    else
        (void)vsnprintf(out, size + 1, format, args);
    return FK_OK;
}
