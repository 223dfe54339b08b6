// Lets a world fill up. An array of structs may move only while it gains a row, and a container
// only while it grows, since the game may have pointers into them. So a large array needs a gap for
// a second copy of itself, which a world that is nearly full has not. Two things make up for that.
#ifndef FK_WORLD_ROOM_H
#define FK_WORLD_ROOM_H

#include "world/world.h"

/// What an entity takes of its entity table and its births.
#define FK_ENTITY_SIZE 28

/// The capacity to which an array with rows of that size grows. Once the world is about half full,
/// that is what it will need when the world is full, if all goes on growing in proportion.
size_t fk_next_capacity(const fk_world *world, size_t capacity, size_t needed, size_t row_size);

/// For a spawn or an addition that has found the world full, and that no batch of edits surrounds.
/// It takes back the spare room that the game has not reserved, and moves what may move, so that
/// the entity table or the storage gets more rows. Returns whether to try again.
bool fk_make_way_to_spawn(fk_world *world, bool is_local);
bool fk_make_way_to_add(fk_world *world, uint32_t index);

#endif
