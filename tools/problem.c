#include "problem.h"

#include <stdio.h>

bool vfail(problem *why, const char *format, va_list args) {
    size_t used = strlen(why->text);
    (void)vsnprintf(why->text + used, sizeof why->text - used, format, args);
    // The message quotes files, whose escape sequences must not reach the terminal.
    for (char *at = why->text + used; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7F) *at = '?';
    return false;
}

bool fail(problem *why, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfail(why, format, args);
    va_end(args);
    return false;
}

bool succeeded(problem *why, fk_status status) {
    return status == FK_OK || fail(why, "%s", fk_status_text(status));
}

excerpt excerpt_of(fk_text text) {
    excerpt shown;
    size_t size = text.size;
    if (size >= sizeof shown.text) {
        size = sizeof shown.text - sizeof "...";
        while (size > 0 && (text.data[size] & 0xC0) == 0x80) size--; // Keeps UTF-8 whole.
    }
    (void)snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)size, text.data,
                   size < text.size ? "..." : "");
    return shown;
}
