// Writes an fk_problem. Both take NULL for one, and return `status`.
#ifndef FK_BASE_ERRORS_PROBLEM_H
#define FK_BASE_ERRORS_PROBLEM_H

#include <firkin/status.h>

FK_PRINTF(3, 4) fk_status fk_fail(fk_problem *problem, fk_status status, const char *format, ...);

/// Puts words before those that are there.
FK_PRINTF(3, 4)
fk_status fk_fail_within(fk_problem *problem, fk_status status, const char *format, ...);

/// For a status that says it all, FK_OK too.
static inline fk_status fk_explain(fk_problem *problem, fk_status status) {
    if (status != FK_OK) (void)fk_fail(problem, status, "%s", fk_status_text(status));
    return status;
}

#endif
