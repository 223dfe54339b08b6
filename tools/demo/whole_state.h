// What a world would cost with no deltas.
#ifndef TOOLS_DEMO_WHOLE_STATE_H
#define TOOLS_DEMO_WHOLE_STATE_H

#include "ships/game.h"

/// Adds the sizes of compact payloads of all its components to `bytes`.
fk_status add_whole_state(const fk_world *world, uint64_t *bytes);

#endif
