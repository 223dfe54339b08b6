// Ways to get the last bytes out of a world. Each takes time linear in its used part.
#ifndef FK_WORLD_COMPACT_H
#define FK_WORLD_COMPACT_H

#include "world/world.h"

/// Moves the chunks together, and leaves every capacity as it is.
void fk_world_close_gaps(fk_world *world);

/// Grows one of the world's own arrays or entity tables to a plan without a second copy of it, by
/// moving all that lies after it. `offset` is among the roots or in the preamble.
fk_status fk_world_grow_to_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                    const fk_header *planned);

/// fk_world_grow() in the same way, for an array.
fk_status fk_world_grow_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                 size_t capacity);

#endif
