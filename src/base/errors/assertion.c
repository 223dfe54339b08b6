#include <firkin/assertion.h>

static fk_assertion_hook current_hook;

fk_assertion_hook fk_set_assertion_hook(fk_assertion_hook hook) {
    fk_assertion_hook previous = current_hook;
    current_hook = hook;
    return previous;
}

bool fk_report_assertion(const char *message, const char *file, int line) {
    if (current_hook) current_hook(message, file, line);
    return false;
}
