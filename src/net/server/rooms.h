// Which room each entity is in, by the rule of setting.h: that an id has a room stays with the id,
// and which room it is holds for one birth.
#ifndef FK_NET_SERVER_ROOMS_H
#define FK_NET_SERVER_ROOMS_H

#include "net/server/nodes.h"
#include "net/server/setting.h"

typedef struct fk_room_setting {
    fk_setting setting; ///< It hides the ids that have a room.
    uint32_t room;      ///< Of the latest, or 0 once a tick has found that one gone.
} fk_room_setting;

#define FK_NAME fk_rooms
#define FK_KEY uint32_t
#define FK_VALUE fk_room_setting
#include <firkin/map.h>

/// As fk_server_set_room().
fk_status fk_rooms_set(fk_rooms *rooms, const fk_world *world, fk_entity entity, uint32_t room);

/// Gives the node its room, for the generation and the birth that it has.
void fk_rooms_capture(fk_rooms *rooms, uint32_t slot, fk_node *node);

#endif
