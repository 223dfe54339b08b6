// A connection event's kind and cause, as tests spell them: "closed kicked".
#ifndef TESTS_CONNECTION_WORDS_H
#define TESTS_CONNECTION_WORDS_H

#include <firkin/protocol.h>

static inline const char *kind_words(const fk_connection_event *event) {
    static const char *const kinds[] = {"",        "requested", "opened", "timed out",
                                        "resumed", "reopened",  "closed"};
    return kinds[event->kind];
}

/// With a space before it, or "".
static inline const char *cause_words(const fk_connection_event *event) {
    static const char *const causes[] = {"",        " mismatch", " left",        " refused",
                                         " kicked", " too slow", " disconnected"};
    return causes[event->cause];
}

#endif
