// Ways to get the last bytes out of a world. Each takes time linear in its used part.
#ifndef FK_WORLD_COMPACT_H
#define FK_WORLD_COMPACT_H

#include "world/world.h"

/// Which chunks may move. The world's own are all but the game's structs and containers.
typedef enum fk_movable { FK_MOVES_OWN, FK_MOVES_ALL } fk_movable;

/// Moves the chunks together, and leaves every capacity as it is.
void fk_world_close_gaps(fk_world *world, fk_movable movable);

/// Gives up its spare room. Nothing moves.
void fk_trim_entity_table(fk_world *world, bool is_local);

/// fk_world_trim() and fk_world_compact(), but for the room that the game has reserved.
void fk_world_trim_unreserved(fk_world *world);
void fk_world_compact_unreserved(fk_world *world);

/// Moves the world's own chunks that lie beside that one to the end. Returns whether it has moved
/// any.
bool fk_world_evict_neighbours(fk_world *world, uint32_t offset);

/// Grows one of the world's own arrays or entity tables to a plan without a second copy of it, by
/// moving what lies after it, or FK_FULL if that may not move. `offset` is among the roots or in
/// the preamble.
fk_status fk_world_grow_to_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                    const fk_header *planned, fk_movable movable);

/// fk_world_grow() in the same way, for an array.
fk_status fk_world_grow_in_place(fk_world *world, const fk_type *type, uint32_t *offset,
                                 size_t capacity, fk_movable movable);

#endif
