// How a container learns that its arena has released its block.
//
// An arena counts its releases as epochs, and remembers from where each one began. A block is
// released if, in its own epoch or a later one, a release began below its end.
#ifndef FK_BASE_LEASE_H
#define FK_BASE_LEASE_H

#include <firkin/arena.h>

/// For a block that `allocator` has just given out or resized.
fk_lease fk_lease_of(fk_allocator allocator, const void *block, size_t size);

/// Ends the epoch, with the release of all from the offset `from` on.
void fk_arena_note_release(fk_arena *arena, size_t from);

/// Whether an arena that this one is nested in has released its bytes.
bool fk_arena_lost_its_bytes(const fk_arena *arena);

#endif
