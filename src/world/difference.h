#ifndef FK_WORLD_DIFFERENCE_H
#define FK_WORLD_DIFFERENCE_H

#include "codec/report.h"
#include "world/world.h"

/// Adds the differences of two worlds to a report, after the path that it has reached. Orders and
/// the ids to come are compared only for shared entities.
void fk_report_worlds(fk_report *report, const fk_world *a, const fk_world *b, bool with_locals,
                      fk_allocator scratch);

#endif
