#include "base/errors/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static FK_PRINTF(3, 0) void word(fk_problem *problem, const char *rest, const char *format,
                                 va_list args) {
    fk_problem made = {{0}};
    (void)vsnprintf(made.text, sizeof made.text, format, args);
    strncat(made.text, rest, sizeof made.text - 1 - strlen(made.text));
    // Names come from files, whose escape sequences must not reach a terminal.
    for (unsigned char *at = (unsigned char *)made.text; *at; at++) {
        if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0) at[0] = at[1] = '?';
        if (*at < ' ' || *at == 0x7F) *at = '?';
    }
    *problem = made;
}

fk_status fk_fail(fk_problem *problem, fk_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (problem) word(problem, "", format, args);
    va_end(args);
    return status;
}

fk_status fk_fail_within(fk_problem *problem, fk_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (problem) word(problem, problem->text, format, args);
    va_end(args);
    return status;
}
