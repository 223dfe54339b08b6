// Finds the frames in which something stands still that should move.
#ifndef TOOLS_DEMO_MOTION_H
#define TOOLS_DEMO_MOTION_H

#include "ships/game.h"

/// Where each entity of a world was, at the last look.
#define FK_NAME places
#define FK_KEY uint64_t
#define FK_VALUE body
#include <firkin/map.h>

fk_status remember_places(places *before, const fk_world *world);

/// Whether some entity that is not `player`'s is drawn exactly where it was, though it has moved in
/// the server's latest tick.
bool is_frozen_frame(const fk_world *drawn, const places *drawn_before, const fk_world *server,
                     const places *server_before, uint32_t player);

#endif
