// A world that tracks a component in a debug build looks for writes that have no mark. The
// assertion is the caller's code, so it follows the caller's NDEBUG. world.h includes this last.
#ifndef FK_DETAIL_CHECKED_WORLD_H
#define FK_DETAIL_CHECKED_WORLD_H

#include <firkin/container.h>

FK_BEGIN_C

struct fk_component_options;

typedef void (*fk_alarm)(void);

FK_API fk_status fk_world_register_checked(fk_world *world,
                                           const struct fk_component_options *options,
                                           fk_component *component, fk_alarm alarm);

#ifndef NDEBUG
static inline void fk_world_assert(void) {
    FK_ASSERT(false, "a tracked component was written without an `edit` verb");
}

#define fk_world_register(...) fk_world_register_checked(__VA_ARGS__, fk_world_assert)
#endif

FK_END_C

#endif
