/// @file
/// `fk_string`: an owning string that always ends in a NUL. Its count and capacity leave that NUL
/// out. Arguments may point into the string itself. Views and fixed strings are in text.h.
///
/// These verbs come from verbs/, where `T` is `fk_string`. Its own are defined below.
///
///     T_iter    T_iterate(c)                       then T_next(&it), and T_remove_at(&it)
///
///     T_type, T_base, T_init, T_init_with, T_free, T_clear, T_reserve, T_shrink, T_count,
///     T_is_empty, T_capacity, T_clone, T_move, T_bytes, T_open, T_open_const, T_attach, T_check,
///     T_on, T_edit, T_on_destroyed, T_add_to
#ifndef FK_STRING_H
#define FK_STRING_H

#ifdef FK_NAME
#error "include <firkin/string.h> before defining FK_NAME for another container"
#endif

#include <firkin/detail/array_core.h>
#include <firkin/detail/stamp.h>

#include <stdarg.h>

#define FK_NAME fk_string
#define FK_VALUE char
#define FK_STAMP_KIND FK_KIND_STRING
#define FK_STAMP_OPS fk_string_kind
#define FK_STAMP_YIELDS fk_values
#define FK_STAMP_CORE fk_array
#include <firkin/detail/stamp_type.h>
#include <firkin/verbs/shared.h>
#include <firkin/verbs/iteration.h>
#include <firkin/detail/stamp_end.h>

FK_BEGIN_C

// Private: fk_string_vappendf() without the caller's assertions.
FK_API FK_PRINTF(2, 0) fk_status
    fk_string_format(fk_container *string, const char *format, va_list args);

FK_END_C

/// The pointer lasts until the capacity changes.
FK_VERB const char *fk_string_c_str(const fk_string *self) {
    const char *text = (const char *)fk_body(fk_string_type(), fk_readable(&self->base));
    FK_ASSUME(text != NULL);
    return text;
}

/// The view lasts until the string changes.
FK_VERB fk_text fk_string_text(const fk_string *self) {
    fk_text text = {fk_string_c_str(self), fk_string_count(self)};
    return text;
}

/// Amortised O(1) per character.
FK_VERB fk_status fk_string_append(fk_string *self, fk_text text) {
    return fk_array_append(fk_string_type(), &self->base, text.data, text.size);
}

FK_VERB fk_status fk_string_append_c_str(fk_string *self, const char *c_string) {
    return fk_string_append(self, fk_text_of(c_string));
}

FK_VERB fk_status fk_string_push(fk_string *self, char character) {
    return fk_array_push(fk_string_type(), &self->base, &character);
}

/// Appends as `vsnprintf` writes. FK_INVALID if that fails. Arguments may point into the string
/// provided that the format keeps to ISO C, so has no `%1$s`, for example.
FK_VERB FK_PRINTF(2, 0) fk_status
    fk_string_vappendf(fk_string *self, const char *format, va_list args) {
    (void)fk_writable(&self->base);
    return fk_string_format(&self->base, format, args);
}

FK_VERB FK_PRINTF(2, 3) fk_status fk_string_appendf(fk_string *self, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fk_status status = fk_string_vappendf(self, format, args);
    va_end(args);
    return status;
}

/// Initialises the string with a copy of `text`.
FK_VERB fk_status fk_string_init_text(fk_string *self, fk_allocator allocator, fk_text text) {
    fk_status status = fk_string_init(self, allocator, text.size);
    return status == FK_OK ? fk_string_append(self, text) : status;
}

FK_VERB fk_status fk_string_init_c_str(fk_string *self, fk_allocator allocator,
                                       const char *c_string) {
    return fk_string_init_text(self, allocator, fk_text_of(c_string));
}

/// Keeps at most the first `count` characters.
FK_VERB void fk_string_truncate(fk_string *self, size_t count) {
    count = fk_min_size(count, fk_string_count(self));
    (void)fk_array_resize(fk_string_type(), &self->base, count, false);
}

/// Returns -1, 0 or 1, as fk_text_compare() does.
FK_VERB int fk_string_compare(const fk_string *a, const fk_string *b) {
    return fk_text_compare(fk_string_text(a), fk_string_text(b));
}

#endif
