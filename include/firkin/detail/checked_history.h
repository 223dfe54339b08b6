// A history that is created in a debug build hashes its snapshots. The assertion is the caller's
// code, so it follows the caller's NDEBUG. history.h includes this last.
#ifndef FK_DETAIL_CHECKED_HISTORY_H
#define FK_DETAIL_CHECKED_HISTORY_H

#include <firkin/world.h>

FK_BEGIN_C

struct fk_history;

FK_API fk_status fk_history_create_checked(struct fk_history **history, fk_world *world,
                                           fk_allocator allocator, size_t length, fk_alarm alarm);

#ifndef NDEBUG
static inline void fk_history_assert(void) {
    FK_ASSERT(false, "a past world of the history was written to");
}

#define fk_history_create(...) fk_history_create_checked(__VA_ARGS__, fk_history_assert)
#endif

FK_END_C

#endif
