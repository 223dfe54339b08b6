// Takes the spare capacity from containers, with no change to what a checksum covers.
#ifndef FK_WORLD_SHRINK_H
#define FK_WORLD_SHRINK_H

#include "world/world.h"

/// The header of the smallest block with the same state. Only a fixed block of some kinds can have
/// exactly the capacity that it needs, so with `may_fix` it is fixed where that saves room.
fk_header fk_smallest_plan(const fk_type *type, const fk_header *block, bool may_fix);

/// Gives the block that plan where it lies, and returns the part that it still uses.
fk_bytes fk_shrink_block(const fk_type *type, fk_header *block, bool may_fix);

/// Does so for a component's containers on the shared entities.
void fk_shrink_shared_containers(fk_world *world, uint32_t index, bool may_fix);

#endif
