#ifndef FK_WORLD_CHECKSUM_H
#define FK_WORLD_CHECKSUM_H

#include "world/world.h"

/// A hash of all that can be written through the pointers that a world gives, local entities' too.
/// It reads no padding, which a memory checker would report, but that of an unlisted struct.
uint64_t fk_hash_values(const fk_world *world);

/// If the world has an alarm, raises that for a shared entity's write that has no mark.
void fk_check_marks(const fk_world *world);

#endif
