#include "demo/motion.h"

fk_status remember_places(places *before, const fk_world *world) {
    fk_status status = FK_OK;
    places_clear(before);
    for (fk_query q = fk_world_query(world, &body_id, 1); status == FK_OK && fk_query_next(&q);)
        status = places_put(before, q.entity.bits, *body_in(&q, body_id));
    return status;
}

static bool is_in_place(const places *before, fk_entity entity, const body *now) {
    const body *then = places_find(before, entity.bits);
    return then && then->x == now->x && then->y == now->y;
}

bool is_frozen_frame(const fk_world *drawn, const places *drawn_before, const fk_world *server,
                     const places *server_before, uint32_t player) {
    for (fk_query q = fk_world_query(drawn, &body_id, 1); fk_query_next(&q);) {
        const body *truth = body_on(server, q.entity, body_id);
        const bool is_moving = truth && !is_in_place(server_before, q.entity, truth);
        if (is_moving && fk_world_owner(drawn, q.entity) != player &&
            is_in_place(drawn_before, q.entity, body_in(&q, body_id)))
            return true;
    }
    return false;
}
