/// @file
/// A caller's mistake is an assertion. Assertions are compiled into the caller's code, so they
/// follow the caller's NDEBUG, however the library was built. A library that is built without
/// NDEBUG also asserts its own invariants.
#ifndef FK_ASSERTION_H
#define FK_ASSERTION_H

#include <firkin/detail/compiler.h>

#include <assert.h>

FK_BEGIN_C

/// Is called first when an assertion fails. If it returns, the C library's `assert` ends the
/// program.
typedef void (*fk_assertion_hook)(const char *message, const char *file, int line);

/// Sets the hook, or none with NULL, and returns the one before. Call it before starting threads.
FK_API fk_assertion_hook fk_set_assertion_hook(fk_assertion_hook hook);

/// Calls the hook, if there is one, and returns false.
FK_API FK_COLD bool fk_report_assertion(const char *message, const char *file, int line);

FK_END_C

#ifdef NDEBUG
#define FK_ASSERT(condition, message) ((void)(0 && (condition)))
#else
#define FK_ASSERT(condition, message)                                                              \
    assert((condition) || fk_report_assertion(message, __FILE__, __LINE__))
#endif

#endif
