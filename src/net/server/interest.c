// The calls that say who sees what.
#include "net/server/server.h"
#include "world/births.h"

// A call takes effect after all of the latest tick, and its messages. NULL if there is no such
// peer.
static fk_remote *caught_up(fk_server *server, fk_peer peer) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return NULL;
    fk_remote_catch_up(server, remote);
    fk_decide_messages(server, remote);
    return remote;
}

// By its bits, so that it holds under -ffast-math too. -0 becomes 0.
static bool check_priority(float *priority) {
    const uint64_t bits = fk_canonical_float(fk_load(priority, sizeof *priority), sizeof *priority);
    fk_store(priority, bits, sizeof *priority);
    return bits < 0x7F800000;
}

static void drop_if_empty(fk_visibility *v, const fk_setting *setting, uint32_t slot) {
    if (fk_setting_is_empty(setting)) (void)fk_setting_map_remove(&v->settings, slot);
}

// An entity of the latest tick stays hidden until the next, though the world has lost it.
static void forget_dead(const fk_capture *capture, fk_visibility *v, uint32_t slot,
                        uint32_t generation) {
    fk_setting *setting = fk_setting_map_find(&v->settings, slot);
    if (!setting || !generation) return;
    if (fk_node_of(&capture->nodes, slot)->generation == generation)
        setting->ending = generation;
    else
        fk_setting_forget(setting, generation);
    drop_if_empty(v, setting, slot);
    fk_review_later(v, slot);
}

static fk_status set_priority(fk_server *server, fk_peer peer, fk_entity entity, float priority) {
    const fk_capture *capture = &server->capture;
    const uint32_t slot = (uint32_t)entity.bits, generation = (uint32_t)(entity.bits >> 32);
    if (fk_entity_is_local(entity)) return FK_INVALID;
    fk_remote *remote = caught_up(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_visibility *v = &remote->visibility;
    if (!fk_world_is_alive(capture->world, entity)) {
        if (priority >= 0) return FK_NOT_FOUND;
        forget_dead(capture, v, slot, generation);
        return FK_OK;
    }
    const float before = fk_own_priority(capture, v, slot);
    fk_setting *setting = priority < 0 ? fk_setting_map_find(&v->settings, slot)
                                       : fk_setting_map_get_or_add(&v->settings, slot, NULL);
    if (!setting) return priority < 0 ? FK_OK : FK_NO_MEMORY;
    const uint64_t birth = fk_world_birth(capture->world, entity);
    fk_setting_make(setting, generation, birth, priority);
    drop_if_empty(v, setting, slot);
    v->has_had_hidden |= priority == 0;
    if (birth != fk_node_of(&capture->nodes, slot)->birth) fk_review_later(v, slot);
    fk_visibility_review(capture, remote, slot);

    const fk_peer_slot *own = fk_peer_slot_of(&remote->slots, slot);
    if (own && fk_is_due(own) && remote->queue.ranked_count && priority > 2 * before)
        fk_enqueue(remote, own, slot);
    return FK_OK;
}

fk_status fk_server_set_priority(fk_server *server, fk_peer peer, fk_entity entity,
                                 float priority) {
    return check_priority(&priority) ? set_priority(server, peer, entity, priority) : FK_INVALID;
}

fk_status fk_server_reset_priority(fk_server *server, fk_peer peer, fk_entity entity) {
    return set_priority(server, peer, entity, FK_INHERITED);
}

fk_status fk_server_reset_priorities(fk_server *server, fk_peer peer) {
    fk_remote *remote = caught_up(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_visibility *v = &remote->visibility;
    for (fk_setting_map_iter it = fk_setting_map_iterate(&v->settings); fk_setting_map_next(&it);) {
        const uint32_t slot = *it.key;
        const fk_node *node = fk_node_of(&server->capture.nodes, slot);
        const bool hides = node->generation && fk_own_priority(&server->capture, v, slot) == 0;
        *it.value = hides ? (fk_setting){node->birth, node->generation, .ending = node->generation}
                          : (fk_setting){0};
        if (hides) fk_review_later(v, slot);
        drop_if_empty(v, it.value, slot);
    }
    v->must_review_all = true;
    return FK_OK;
}

fk_status fk_server_set_default_priority(fk_server *server, fk_peer peer, float priority) {
    if (!check_priority(&priority)) return FK_INVALID;
    fk_remote *remote = caught_up(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_visibility *v = &remote->visibility;
    v->must_review_all |= (v->default_priority > 0) != (priority > 0);
    v->has_had_hidden |= priority == 0;
    v->default_priority = priority;
    return FK_OK;
}

static void hide_unlisted(const fk_capture *capture, fk_remote *remote) {
    fk_visibility *v = &remote->visibility;
    for (fk_peer_slot_scan scan = {0}; fk_peer_slots_next(&remote->slots, &scan);) {
        if (!scan.own->is_listed || scan.own->list_parity == v->list_parity) continue;
        scan.own->is_listed = false;
        v->listed_count--;
        // It may add peer slots, which only makes the scan see some twice.
        fk_visibility_review(capture, remote, scan.slot);
    }
}

fk_status fk_server_set_visible(fk_server *server, fk_peer peer, const fk_entity *entities,
                                size_t count) {
    const fk_capture *capture = &server->capture;
    fk_remote *remote = caught_up(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_visibility *v = &remote->visibility;
    uint32_t unlisted = v->listed_count;
    bool has_room = true;
    v->list_parity = !v->list_parity;
    fk_born_slots_clear(&v->listed_early);
    for (size_t i = 0; i < count; i++) {
        const fk_born_slot born = {fk_world_birth(capture->world, entities[i]),
                                   (uint32_t)entities[i].bits};
        if (fk_entity_is_local(entities[i]) ||
            (!born.birth && !fk_world_is_alive(capture->world, entities[i])))
            continue;
        if (!capture->is_complete || fk_node_of(&capture->nodes, born.slot)->birth != born.birth) {
            has_room &= fk_born_slots_push(&v->listed_early, born) == FK_OK;
            continue;
        }
        fk_peer_slot *own = fk_peer_slot_of(&remote->slots, born.slot);
        if (own && own->is_listed) {
            unlisted -= own->list_parity != v->list_parity;
            own->list_parity = v->list_parity;
        } else {
            has_room &= fk_visibility_list(capture, remote, born.slot);
        }
    }
    if (unlisted) hide_unlisted(capture, remote);
    return has_room ? FK_OK : FK_NO_MEMORY;
}

fk_status fk_server_set_room(fk_server *server, fk_entity entity, uint32_t room) {
    const fk_status status =
        fk_rooms_set(&server->capture.rooms, server->capture.world, entity, room);
    if (status != FK_OK) return status;
    fk_capture_suspect(&server->capture, (uint32_t)entity.bits);
    server->learning.has_had_rooms |= room != 0;
    return FK_OK;
}

void fk_server_reset_rooms(fk_server *server) {
    fk_rooms_clear(&server->capture.rooms);
    server->capture.checks_all = true;
}

static fk_status set_membership(fk_server *server, fk_peer peer, uint32_t room, bool is_in) {
    fk_remote *remote = caught_up(server, peer);
    if (!remote) return FK_NOT_FOUND;
    if (room == 0) return FK_INVALID;
    fk_visibility *v = &remote->visibility;
    if (fk_room_set_contains(&v->rooms, room) == is_in) return FK_OK;
    if (is_in && fk_room_set_add(&v->rooms, room) != FK_OK) return FK_NO_MEMORY;
    if (!is_in) (void)fk_room_set_remove(&v->rooms, room);
    const fk_nodes *nodes = &server->capture.nodes;
    for (uint32_t slot = 0; !v->must_review_all && fk_find_living(nodes, &slot); slot++)
        if (fk_node_of(nodes, slot)->room == room)
            fk_visibility_review(&server->capture, remote, slot);
    return FK_OK;
}

fk_status fk_server_enter_room(fk_server *server, fk_peer peer, uint32_t room) {
    return set_membership(server, peer, room, true);
}

fk_status fk_server_leave_room(fk_server *server, fk_peer peer, uint32_t room) {
    return set_membership(server, peer, room, false);
}

fk_status fk_server_set_viewpoint(fk_server *server, fk_peer peer, const fk_viewpoint *viewpoint) {
    const fk_capture *capture = &server->capture;
    const fk_viewpoint chosen = viewpoint ? *viewpoint : (fk_viewpoint){.radius = 0};
    fk_remote *remote = fk_remote_of(server, peer);
    if (!capture->grid.component.index || fk_entity_is_local(chosen.entity) ||
        fk_is_nan(&chosen.radius, sizeof chosen.radius) || chosen.radius < 0)
        return FK_INVALID;
    if (!remote || (chosen.entity.bits && !fk_world_is_alive(capture->world, chosen.entity)))
        return FK_NOT_FOUND;
    const fk_point centre = viewpoint && !chosen.entity.bits
                                ? fk_point_at(&capture->grid, chosen.position)
                                : (fk_point){{FK_NOWHERE, 0, 0}};
    remote->visibility.viewpoint = (fk_peer_viewpoint){
        {fk_world_birth(capture->world, chosen.entity), (uint32_t)chosen.entity.bits},
        fk_sphere_of(&capture->grid, centre, chosen.radius)};
    return FK_OK;
}

fk_status fk_server_set_team(fk_server *server, uint32_t owner, uint32_t team) {
    fk_team_map *teams = &server->capture.teams;
    if (owner == FK_NO_OWNER) return FK_INVALID;
    if (fk_team_map_get_or(teams, owner, 0) == team) return FK_OK;
    server->capture.checks_all = true;
    if (team) return fk_team_map_put(teams, owner, team);
    (void)fk_team_map_remove(teams, owner);
    return FK_OK;
}
