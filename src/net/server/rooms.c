#include "net/server/rooms.h"

#include "world/births.h"

fk_status fk_rooms_set(fk_rooms *rooms, const fk_world *world, fk_entity entity, uint32_t room) {
    const uint32_t slot = (uint32_t)entity.bits, generation = (uint32_t)(entity.bits >> 32);
    const bool is_alive = fk_world_is_alive(world, entity);
    if (fk_entity_is_local(entity)) return FK_INVALID;
    if (room && !is_alive) return FK_NOT_FOUND;
    fk_room_setting *own =
        room ? fk_rooms_get_or_add(rooms, slot, NULL) : fk_rooms_find(rooms, slot);
    if (!own || !generation) return room ? FK_NO_MEMORY : FK_OK;
    if (is_alive) {
        fk_setting_make(&own->setting, generation, fk_world_birth(world, entity),
                        room ? 0 : FK_INHERITED);
        own->room = room;
    } else {
        fk_setting_forget(&own->setting, generation);
    }
    if (fk_setting_is_empty(&own->setting)) (void)fk_rooms_remove(rooms, slot);
    return FK_OK;
}

void fk_rooms_capture(fk_rooms *rooms, uint32_t slot, fk_node *node) {
    fk_room_setting *own = fk_rooms_is_empty(rooms) ? NULL : fk_rooms_find(rooms, slot);
    if (!own) return;
    if (own->setting.birth != node->birth) own->room = 0;
    fk_setting_expire(&own->setting, node->birth);
    if (!node->generation || fk_setting_priority(&own->setting, node->generation, node->birth) != 0)
        return;
    node->room = own->room;
    node->is_room_in_doubt = own->room == 0;
}
