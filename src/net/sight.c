// Which entities a peer sees, and how much they matter to it.
#include "net/server.h"

fk_sight *fk_sight_for(fk_remote *remote, uint32_t slot) {
    uint32_t index = fk_sight_index(remote, slot);
    if (index != FK_NO_INDEX) return fk_sight_at(remote, index);
    if (!fk_sight_pool_acquire(&remote->sights, &index)) return NULL;
    if (fk_sight_map_add(&remote->indexes, slot, index) != FK_OK) {
        (void)fk_sight_pool_release(&remote->sights, index);
        return NULL;
    }
    fk_slot_set_add(&remote->sighted, slot);
    return fk_sight_at(remote, index);
}

void fk_sight_start_over(fk_server *server, fk_sight *sight) {
    fk_baseline_release(&server->memory, sight->acked);
    sight->acked = (fk_baseline){0};
    sight->is_unknown = true;
    sight->is_confirmed = false;
}

void fk_sight_settle(const fk_server *server, fk_remote *remote, fk_sight *sight, uint32_t slot) {
    fk_slot_set_remove(&remote->pending, slot);
    if (!sight) return;
    sight->is_waiting = false;
    sight->oversize = 0;
    if (sight->acked.state || sight->in_flight) return;
    const fk_captured *known = fk_captured_at(&server->capture, slot);
    if (fk_sight_is_ahead(server, sight, known) ||
        (known->generation && sight->priority_generation == known->generation))
        return;
    fk_slot_set_remove(&remote->sighted, slot);
    (void)fk_sight_map_remove(&remote->indexes, slot);
    (void)fk_sight_pool_release(&remote->sights, fk_sight_pool_index_of(&remote->sights, sight));
}

// By its bits, so that it holds under -ffast-math too. -0 becomes 0.
static bool check_priority(float *priority) {
    const uint64_t bits = fk_canonical_float(fk_load(priority, sizeof *priority), sizeof *priority);
    fk_store(priority, bits, sizeof *priority);
    return bits < 0x7F800000;
}

fk_status fk_server_set_priority(fk_server *server, fk_peer peer, fk_entity entity,
                                 float priority) {
    fk_remote *remote = fk_remote_of(server, peer);
    const uint32_t slot = (uint32_t)entity.bits, generation = (uint32_t)(entity.bits >> 32);
    if (!check_priority(&priority) || fk_entity_is_local(entity)) return FK_INVALID;
    if (!remote || !fk_world_is_alive(server->capture.world, entity)) return FK_NOT_FOUND;
    fk_status status = fk_capture_reach(&server->capture, (size_t)slot + 1);
    if (status == FK_OK) status = fk_remote_reach(server, remote);
    if (status != FK_OK) return status;
    fk_sight *sight = fk_sight_for(remote, slot);
    if (!sight) return FK_NO_MEMORY;
    if (sight->priority_generation != generation || (sight->priority > 0) != (priority > 0))
        fk_slot_set_add(&remote->pending, slot);
    sight->priority = priority;
    sight->priority_generation = generation;
    sight->priority_tick = fk_short_tick(server);
    return FK_OK;
}

fk_status fk_server_reset_priority(fk_server *server, fk_peer peer, fk_entity entity) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    const uint32_t slot = (uint32_t)entity.bits;
    fk_sight *sight = fk_sight_of(remote, slot);
    if (!sight || !sight->priority_generation || sight->priority_generation != entity.bits >> 32)
        return FK_OK;
    // Until the next tick, the sight must go on keeping back the entity that it has ousted.
    if (fk_sight_is_ahead(server, sight, fk_captured_at(&server->capture, slot)))
        sight->priority_generation = UINT32_MAX;
    else
        sight->priority_generation = 0;
    fk_slot_set_add(&remote->pending, slot);
    return FK_OK;
}

fk_status fk_server_set_default_priority(fk_server *server, fk_peer peer, float priority) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!check_priority(&priority)) return FK_INVALID;
    if (!remote) return FK_NOT_FOUND;
    fk_status status = fk_remote_reach(server, remote);
    if (status != FK_OK) return status;
    if ((remote->default_priority > 0) != (priority > 0)) fk_remote_review(server, remote);
    remote->default_priority = priority;
    return FK_OK;
}

fk_status fk_remote_reach(const fk_server *server, fk_remote *remote) {
    const size_t end = fk_capture_end(&server->capture);
    fk_status status = fk_slot_set_reach(&remote->sighted, end);
    if (status == FK_OK) status = fk_slot_set_reach(&remote->flying, end);
    return status == FK_OK ? fk_slot_set_reach(&remote->pending, end) : status;
}

void fk_remote_review(const fk_server *server, fk_remote *remote) {
    for (uint32_t slot = 0; slot < fk_capture_end(&server->capture); slot++)
        if (fk_captured_at(&server->capture, slot)->generation)
            fk_slot_set_add(&remote->pending, slot);
}

void fk_remote_note_changes(const fk_server *server, fk_remote *remote) {
    const uint64_t *changed = fk_words64_data(&server->capture.changed);
    const uint64_t *sighted = fk_words64_data(&remote->sighted);
    const uint64_t all = remote->default_priority > 0 ? UINT64_MAX : 0;
    uint64_t *pending = fk_words64_data(&remote->pending);
    for (size_t i = 0, count = fk_words64_count(&remote->pending); i < count; i++)
        pending[i] |= changed[i] & (sighted[i] | all);
    pending[0] |= changed[0] & 1; // The singleton.
}
