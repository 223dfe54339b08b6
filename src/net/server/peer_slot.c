// What a peer has of each slot, and the calls that decide what it should have.
#include "net/server/server.h"

fk_peer_slot *fk_peer_slot_for(fk_remote *remote, uint32_t slot) {
    uint32_t index = fk_peer_slot_index(remote, slot);
    if (index != FK_NO_INDEX) return fk_peer_slot_at(remote, index);
    if (!fk_peer_slot_pool_acquire(&remote->peer_slots, &index)) return NULL;
    if (fk_peer_slot_map_add(&remote->indexes, slot, index) != FK_OK) {
        (void)fk_peer_slot_pool_release(&remote->peer_slots, index);
        return NULL;
    }
    fk_slot_set_add(&remote->known_slots, slot);
    return fk_peer_slot_at(remote, index);
}

void fk_peer_slot_start_over(fk_server *server, fk_peer_slot *peer_slot) {
    fk_baseline_release(&server->memory, peer_slot->acked);
    peer_slot->acked = (fk_baseline){0};
    peer_slot->is_unknown = true;
    peer_slot->is_confirmed = false;
}

void fk_peer_slot_settle(fk_remote *remote, fk_peer_slot *peer_slot, uint32_t slot) {
    fk_slot_set_remove(&remote->pending, slot);
    if (!peer_slot) return;
    peer_slot->is_waiting = false;
    if (peer_slot->acked.state || peer_slot->in_flight) return;
    fk_slot_set_remove(&remote->known_slots, slot);
    (void)fk_peer_slot_map_remove(&remote->indexes, slot);
    (void)fk_peer_slot_pool_release(&remote->peer_slots,
                                    fk_peer_slot_pool_index_of(&remote->peer_slots, peer_slot));
}

// By its bits, so that it holds under -ffast-math too. -0 becomes 0.
static bool check_priority(float *priority) {
    const uint64_t bits = fk_canonical_float(fk_load(priority, sizeof *priority), sizeof *priority);
    fk_store(priority, bits, sizeof *priority);
    return bits < 0x7F800000;
}

static fk_status set_priority(fk_server *server, fk_peer peer, fk_entity entity, float priority) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (fk_entity_is_local(entity)) return FK_INVALID;
    return remote ? fk_visibility_set(&remote->visibility, entity, priority) : FK_NOT_FOUND;
}

fk_status fk_server_set_priority(fk_server *server, fk_peer peer, fk_entity entity,
                                 float priority) {
    return check_priority(&priority) ? set_priority(server, peer, entity, priority) : FK_INVALID;
}

fk_status fk_server_reset_priority(fk_server *server, fk_peer peer, fk_entity entity) {
    return set_priority(server, peer, entity, FK_INHERITED);
}

fk_status fk_server_reset_priorities(fk_server *server, fk_peer peer) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (remote) fk_visibility_forget_all(&remote->visibility);
    return remote ? FK_OK : FK_NOT_FOUND;
}

fk_status fk_server_set_default_priority(fk_server *server, fk_peer peer, float priority) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!check_priority(&priority)) return FK_INVALID;
    if (!remote) return FK_NOT_FOUND;
    const bool flips = (remote->visibility.default_priority > 0) != (priority > 0);
    remote->visibility.default_priority = priority;
    if (flips) fk_visibility_review(&remote->visibility);
    return FK_OK;
}

fk_status fk_remote_reach(const fk_server *server, fk_remote *remote) {
    const size_t end = fk_capture_end(&server->capture);
    fk_status status = fk_slot_set_reach(&remote->known_slots, end);
    if (status == FK_OK) status = fk_visibility_reach(&remote->visibility, end);
    if (status == FK_OK) status = fk_slot_set_reach(&remote->unconfirmed, end);
    if (status == FK_OK) status = fk_slot_set_reach(&remote->oversized, end);
    return status == FK_OK ? fk_slot_set_reach(&remote->pending, end) : status;
}

void fk_remote_note_changes(const fk_server *server, fk_remote *remote) {
    const uint64_t *changed = fk_words64_data(&server->capture.changed);
    uint64_t *pending = fk_words64_data(&remote->pending),
             *oversized = fk_words64_data(&remote->oversized);
    fk_visibility_update(&remote->visibility);
    for (uint32_t i = 0, count = (uint32_t)fk_words64_count(&remote->pending); i < count; i++) {
        if (changed[i]) pending[i] |= changed[i] & fk_sent_in_word(&remote->visibility, i);
        oversized[i] &= ~changed[i];
    }
}
