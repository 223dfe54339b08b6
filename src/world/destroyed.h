// Copies of the components that an entity had, which can be read after it has left its world.
#ifndef FK_WORLD_DESTROYED_H
#define FK_WORLD_DESTROYED_H

#include "codec/workspace.h"
#include "world/world.h"

/// Copies an entity's unsent components, and all those of the local descendants that would go with
/// it. `*first` is NULL if there are none. False if the workspace refuses.
bool fk_keep_own_components(const fk_world *world, fk_entity entity, fk_workspace *memory,
                            const fk_destroyed **first);

#endif
