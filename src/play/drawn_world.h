// The world that a game draws, and the events of the entities that come to it and leave it.
#ifndef FK_PLAY_DRAWN_WORLD_H
#define FK_PLAY_DRAWN_WORLD_H

#include "play/entity_snapshot.h"

#include <firkin/interpolator.h>

typedef struct fk_queued_drawn_event {
    struct fk_queued_drawn_event *next;
    fk_drawn_event event;
} fk_queued_drawn_event;

/// It points into itself, so it cannot be copied. A zeroed one is safe to free.
typedef struct fk_drawn_world {
    fk_world *world;
    fk_queued_drawn_event *first, **end;
    fk_workspace events; ///< Of this frame.
} fk_drawn_world;

fk_status fk_drawn_world_init(fk_drawn_world *drawn, const fk_world *model, fk_recycler *memory);
void fk_drawn_world_free(fk_drawn_world *drawn);

/// Drops the last frame's events.
void fk_drawn_world_begin_frame(fk_drawn_world *drawn);

// These change nothing if they fail.

/// Spawns the entity unless it is there. If it is null, it gets a local id. Its slot is free.
fk_status fk_drawn_spawn(fk_drawn_world *drawn, fk_entity *entity);

/// The entity need not be there.
fk_status fk_drawn_destroy(fk_drawn_world *drawn, fk_entity entity, bool is_hidden);

/// Gives a local entity the server's id, whose slot is free.
fk_status fk_drawn_confirm(fk_drawn_world *drawn, fk_entity former, fk_entity entity,
                           fk_recycler *memory);

/// Moves all that an entity has to another id, whose slot is free, and destroys the old one.
fk_status fk_rename_entity(fk_world *world, fk_entity former, fk_entity entity,
                           fk_recycler *memory);

#endif
