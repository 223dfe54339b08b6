// Learns models from the game, and brings them to the peers.
//
// A model shows how values tend to change. So unless the game allows more, it is learnt only from
// components that go to all, and is sent only to peers from which no entity has been hidden.
#include "net/server/server.h"

static bool may_share_models(const fk_server *server, const fk_remote *remote) {
    return server->options.learns_from_hidden_state ||
           !(remote->visibility.has_had_hidden || server->learning.has_had_rooms ||
             server->capture.grid.component.index);
}

static const fk_model *best_model(const fk_server *server) {
    const fk_model_list *models = &server->learning.models;
    return fk_model_list_is_empty(models) ? server->protocol.built_in : *fk_model_list_last(models);
}

static bool is_in_use(const fk_server *server, const fk_model *model) {
    for (size_t i = 0; i < fk_remote_map_count(&server->remotes); i++) {
        const fk_peer_models *own = &fk_remote_map_data(&server->remotes)[i]->models;
        if (own->present == model || own->coming == model) return true;
    }
    return false;
}

static bool learn(fk_server *server) {
    fk_learning *learning = &server->learning;
    const fk_allocator allocator = fk_recycler_allocator(&server->memory);
    fk_model *made = fk_learner_tick(&learning->learner, best_model(server), allocator);
    if (made && fk_model_list_push(&learning->models, made) != FK_OK)
        fk_model_free(allocator, made);
    const size_t count = fk_model_list_count(&learning->models);
    for (size_t i = count; i-- > 1;) {
        fk_model *old = *fk_model_list_at(&learning->models, i - 1);
        if (is_in_use(server, old)) continue;
        fk_model_free(allocator, old);
        fk_model_list_remove(&learning->models, i - 1);
    }
    return fk_model_list_count(&learning->models) < count;
}

bool fk_learning_tick(fk_server *server) {
    fk_learning *learning = &server->learning;
    const size_t count = fk_remote_map_count(&server->remotes);
    const uint32_t candidates = learning->candidates;
    const bool has_freed = candidates && learn(server);
    learning->candidates = 0;
    learning->sampled_peer = NULL;
    for (size_t tries = 0; tries < count && !learning->sampled_peer; tries++) {
        const fk_remote *remote =
            fk_remote_map_data(&server->remotes)[learning->next_peer++ % count];
        if (!remote->connection.is_open || !may_share_models(server, remote) ||
            fk_remote_is_throttled(remote))
            continue;
        learning->sampled_peer = remote;
        learning->stride = (fk_learns_from_all(server) ? remote->turn.updates : candidates) /
                               fk_learner_appetite(&learning->learner) +
                           1;
        learning->countdown = (uint32_t)(server->capture.tick % learning->stride);
        learning->samples_left = fk_learner_appetite(&learning->learner);
    }
    return has_freed;
}

void fk_learning_free(fk_server *server) {
    const fk_allocator allocator = fk_recycler_allocator(&server->memory);
    fk_model_list *models = &server->learning.models;
    for (fk_model *model; models->base.block && fk_model_list_pop(models, &model);)
        fk_model_free(allocator, model);
    fk_model_list_free(models);
    fk_learner_free(&server->learning.learner, allocator);
}

static void send_model(fk_server *server, fk_remote *remote, const fk_model *model) {
    fk_update_draft draft;
    fk_encoder *out = fk_update_draft_begin(&draft, &server->cache, model);
    fk_model_write(&out->bits, model, remote->models.present);
    if (fk_bits_fit(&out->bits) &&
        fk_stream_send(&remote->connection.streams, FK_MODEL_STREAM, fk_bits_of(&out->bits), false,
                       &remote->models.message) == FK_OK)
        remote->models.coming = model;
    fk_bit_writer_free(&out->bits);
}

void fk_update_models(fk_server *server, fk_remote *remote) {
    fk_peer_models *own = &remote->models;
    const fk_connection *connection = &remote->connection;
    if (own->coming && fk_stream_has_arrived(&connection->streams, FK_MODEL_STREAM, own->message))
        *own = (fk_peer_models){own->coming, .since = connection->sent.newest + 1,
                                .present_place = !own->present_place};
    const bool has_changes =
        remote->unsettled.total &&
        (!fk_words32_is_empty(&remote->queue.list) || remote->queue.ranked_count);
    // The new one takes the place of the one before the present, so no packet in that may still
    // come.
    if (!own->coming && own->present != best_model(server) && has_changes &&
        !fk_connection_is_late(connection) && connection->sent.reference >= own->since &&
        may_share_models(server, remote))
        send_model(server, remote, best_model(server));
}
