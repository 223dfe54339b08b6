#include "common/problem.h"

// What we print quotes files, whose escape sequences must not reach the terminal.
static char harmless(const char *start, const char *at) {
    const unsigned char byte = (unsigned char)*at;
    const unsigned char *pair = (const unsigned char *)(byte != 0xC2 && at > start ? at - 1 : at);
    bool is_high_control = pair[0] == 0xC2 && pair[1] >= 0x80 && pair[1] < 0xA0;
    return (char)(byte < ' ' || byte == 0x7F || is_high_control ? '?' : *at);
}

void print_harmlessly(const char *text, FILE *out) {
    for (const char *at = text; *at; at++) (void)fputc(harmless(text, at), out);
}

bool vfail(problem *why, const char *format, va_list args) {
    char added[sizeof why->text];
    size_t used = strlen(why->text);
    (void)vsnprintf(added, sizeof added - used, format, args);
    for (const char *at = added; *at; at++) why->text[used++] = harmless(added, at);
    why->text[used] = 0;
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
