// Why a command stopped, in words for its user.
#ifndef TOOLS_COMMON_PROBLEM_H
#define TOOLS_COMMON_PROBLEM_H

#include <firkin/text.h>

#include <stdarg.h>
#include <stdio.h>

/// As `diff` has it: 0 is a yes, 1 a no, and this no answer.
#define EXIT_TROUBLE 2

typedef struct problem {
    char text[1024]; ///< Empty until something fails.
} problem;

/// Adds to the message, with control characters replaced, and returns false.
FK_PRINTF(2, 3) bool fail(problem *why, const char *format, ...);
FK_PRINTF(2, 0) bool vfail(problem *why, const char *format, va_list args);

/// True for FK_OK. Otherwise fails with the status in words.
bool succeeded(problem *why, fk_status status);

static inline bool has_failed(const problem *why) {
    return why->text[0] != 0;
}

/// Prints a user's text with control characters replaced.
void print_harmlessly(const char *text, FILE *out);

/// A user's text, short enough for a message.
typedef struct excerpt {
    char text[64];
} excerpt;

excerpt excerpt_of(fk_text text);

#endif
