// Ways to get the last bytes out of a world. Each takes time linear in its used part.
#ifndef FK_WORLD_COMPACT_H
#define FK_WORLD_COMPACT_H

#include "world/world.h"

/// Which chunks may move: all, or those into which a game may have no pointer while a row is added
/// to the storage of that index.
#define FK_MOVES_ALL UINT32_MAX

/// Moves the chunks together, and leaves every capacity as it is.
void fk_world_close_gaps(fk_world *world, uint32_t movable);

/// Grows one of the world's own arrays or entity tables to a plan without a second copy of it, by
/// moving what lies after it, or FK_FULL if that may not move. `offset` is among the roots or in
/// the preamble.
fk_status fk_world_grow_to_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                    const fk_header *planned, uint32_t movable);

/// fk_world_grow() in the same way, for an array.
fk_status fk_world_grow_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                 size_t capacity, uint32_t movable);

#endif
