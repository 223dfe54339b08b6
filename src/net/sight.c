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

void fk_sight_settle(fk_remote *remote, fk_sight *sight, uint32_t slot) {
    fk_slot_set_remove(&remote->pending, slot);
    if (!sight) return;
    sight->is_waiting = false;
    if (sight->acked.state || sight->in_flight || sight->has_priority) return;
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

static bool is_captured(const fk_server *server, fk_entity entity) {
    const uint32_t slot = (uint32_t)entity.bits;
    return slot < fk_capture_end(&server->capture) &&
           fk_captured_at(&server->capture, slot)->generation == entity.bits >> 32;
}

static void keep(fk_remote *remote, fk_sight *sight, fk_promise promise) {
    const bool has_priority = promise.priority >= 0;
    if (sight->has_priority != has_priority || (sight->priority > 0) != (promise.priority > 0))
        fk_slot_set_add(&remote->pending, (uint32_t)promise.entity.bits);
    sight->has_priority = has_priority;
    sight->priority = promise.priority;
}

static fk_status give_priority(fk_server *server, fk_peer peer, fk_promise promise) {
    fk_remote *remote = fk_remote_of(server, peer);
    const uint32_t slot = (uint32_t)promise.entity.bits;
    if (fk_entity_is_local(promise.entity)) return FK_INVALID;
    const bool is_alive = fk_world_is_alive(server->capture.world, promise.entity);
    if (!remote || (!is_alive && promise.priority >= 0)) return FK_NOT_FOUND;
    if (!is_alive || !is_captured(server, promise.entity))
        return fk_promise_list_push(&remote->promises, promise);
    if (promise.priority < 0 && !fk_sight_of(remote, slot)) return FK_OK;
    fk_sight *sight = fk_sight_for(remote, slot);
    if (sight) keep(remote, sight, promise);
    return sight ? FK_OK : FK_NO_MEMORY;
}

fk_status fk_server_set_priority(fk_server *server, fk_peer peer, fk_entity entity,
                                 float priority) {
    return check_priority(&priority) ? give_priority(server, peer, (fk_promise){entity, priority})
                                     : FK_INVALID;
}

fk_status fk_server_reset_priority(fk_server *server, fk_peer peer, fk_entity entity) {
    return give_priority(server, peer, (fk_promise){entity, -1});
}

fk_status fk_server_set_default_priority(fk_server *server, fk_peer peer, float priority) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!check_priority(&priority)) return FK_INVALID;
    if (!remote) return FK_NOT_FOUND;
    if ((remote->default_priority > 0) != (priority > 0)) fk_remote_review(server, remote);
    remote->default_priority = priority;
    return FK_OK;
}

fk_status fk_remote_reach(const fk_server *server, fk_remote *remote) {
    const size_t end = fk_capture_end(&server->capture);
    fk_status status = fk_slot_set_reach(&remote->sighted, end);
    if (status == FK_OK) status = fk_slot_set_reach(&remote->flying, end);
    if (status == FK_OK) status = fk_slot_set_reach(&remote->oversized, end);
    return status == FK_OK ? fk_slot_set_reach(&remote->pending, end) : status;
}

void fk_remote_review(const fk_server *server, fk_remote *remote) {
    for (uint32_t slot = 0; slot < fk_capture_end(&server->capture); slot++)
        if (fk_captured_at(&server->capture, slot)->generation)
            fk_slot_set_add(&remote->pending, slot);
}

// A promise for a slot that the world has lost again, by a restore, is passed over.
fk_status fk_remote_prepare(const fk_server *server, fk_remote *remote) {
    const fk_status status = fk_remote_reach(server, remote);
    for (size_t i = 0; status == FK_OK && i < fk_promise_list_count(&remote->promises); i++) {
        const uint32_t slot = (uint32_t)fk_promise_list_at(&remote->promises, i)->entity.bits;
        if (slot >= fk_capture_end(&server->capture)) continue;
        if (!fk_sight_for(remote, slot)) return FK_NO_MEMORY;
        fk_slot_set_add(&remote->pending, slot);
    }
    return status;
}

void fk_remote_note_changes(const fk_server *server, fk_remote *remote) {
    const uint64_t *changed = fk_words64_data(&server->capture.changed);
    const uint64_t *replaced = fk_words64_data(&server->capture.replaced);
    const uint64_t *sighted = fk_words64_data(&remote->sighted);
    const uint64_t all = remote->default_priority > 0 ? UINT64_MAX : 0;
    uint64_t *pending = fk_words64_data(&remote->pending),
             *oversized = fk_words64_data(&remote->oversized);
    for (uint32_t i = 0, count = (uint32_t)fk_words64_count(&remote->pending); i < count; i++) {
        pending[i] |= changed[i] & (sighted[i] | all);
        oversized[i] &= ~changed[i];
        for (uint64_t bits = replaced[i] & sighted[i]; bits; bits &= bits - 1)
            fk_sight_of(remote, 64 * i + fk_lowest_bit(bits))->has_priority = false;
    }
    pending[0] |= changed[0] & 1; // The singleton.
    for (fk_promise_list_iter it = fk_promise_list_iterate(&remote->promises);
         fk_promise_list_next(&it);)
        if (is_captured(server, it.value->entity))
            keep(remote, fk_sight_of(remote, (uint32_t)it.value->entity.bits), *it.value);
    fk_promise_list_clear(&remote->promises);
}
