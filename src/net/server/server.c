// The life of a server and of its peers.
#include "base/errors/problem.h"
#include "net/server/transfer.h"

#define DEFAULT_BUDGET_PACKETS 16
#define DEFAULT_TRANSFER_BYTES ((size_t)64 << 20)

static fk_status init_server(fk_server *server, const fk_world *world) {
    fk_recycler *memory = &server->memory;
    const fk_protocol *protocol = &server->protocol;
    fk_status status = fk_remote_map_init(&server->remotes, fk_recycler_allocator(memory), 0);
    if (status == FK_OK) status = fk_protocol_init(&server->protocol, world, memory);
    if (status == FK_OK) status = fk_capture_init(&server->capture, world, protocol);
    if (status == FK_OK) status = fk_update_cache_init(&server->update_cache, memory);
    server->lead.memory = memory;
    if (status != FK_OK) return status;
    server->component_count = world->registry->count;
    server->account_count = fk_field_account(protocol, protocol->field_count);
    server->costs = fk_recycler_take_zeroed(memory, server->account_count * sizeof(uint64_t));
    return server->costs && fk_encoder_init(&server->packets, memory, protocol->context_count) &&
                   fk_encoder_init(&server->transfers, memory, protocol->context_count)
               ? FK_OK
               : FK_NO_MEMORY;
}

fk_status fk_server_create(fk_server **server, const fk_world *world, fk_allocator allocator,
                           const fk_server_options *options) {
    fk_server_options chosen = options ? *options : (fk_server_options){0};
    fk_recycler *memory;
    fk_status status = world ? fk_choose_packet_size(&chosen.max_packet_size) : FK_INVALID;
    if (status == FK_OK)
        status = fk_recycler_create(&memory, sizeof(fk_server), allocator, SIZE_MAX);
    if (status != FK_OK) return status;
    fk_server *made = (fk_server *)(void *)memory;
    made->options = chosen;
    status = init_server(made, world);
    if (status == FK_OK)
        *server = made;
    else
        fk_server_free(made);
    return status;
}

static void release_peer_slots(fk_server *server, fk_remote *remote) {
    fk_forget_packets(server, remote, remote->sequence);
    if (!remote->peer_slots.base.block) return;
    for (fk_peer_slot_pool_iter it = fk_peer_slot_pool_iterate(&remote->peer_slots);
         fk_peer_slot_pool_next(&it);) {
        fk_transfer_free(server, remote, it.value);
        fk_baseline_release(&server->memory, it.value->acked);
    }
}

static void free_remote(fk_server *server, fk_remote *remote) {
    release_peer_slots(server, remote);
    for (size_t i = 0; remote->costs && i < server->account_count; i++)
        server->costs[i] += remote->costs[i];
    fk_peer_slot_pool_free(&remote->peer_slots);
    fk_peer_slot_map_free(&remote->indexes);
    fk_words64_free(&remote->known_slots);
    fk_words64_free(&remote->pending);
    fk_words64_free(&remote->unconfirmed);
    fk_words64_free(&remote->oversized);
    fk_visibility_free(&remote->visibility);
    fk_words64_free(&remote->send_queue.entries);
    fk_sent_update_list_free(&remote->sent_updates);
    fk_odds_update_list_free(&remote->odds_updates);
    fk_recycle(&server->memory, remote->model.odds);
    fk_recycle(&server->memory, remote->costs);
    fk_recycle(&server->memory, remote);
}

void fk_server_free(fk_server *server) {
    if (!server) return;
    for (size_t i = 0; server->remotes.base.block && i < fk_remote_map_count(&server->remotes); i++)
        free_remote(server, fk_remote_map_data(&server->remotes)[i]);
    fk_remote_map_free(&server->remotes);
    fk_encoder_free(&server->packets);
    fk_encoder_free(&server->transfers);
    fk_symbols_free(&server->lead);
    fk_update_cache_free(&server->update_cache);
    fk_capture_free(&server->capture);
    fk_protocol_free(&server->protocol);
    fk_recycle(&server->memory, server->costs);
    fk_recycler_destroy(&server->memory, sizeof *server);
}

fk_remote *fk_remote_of(const fk_server *server, fk_peer peer) {
    fk_remote **remote = fk_remote_map_get(&server->remotes, (fk_handle){peer.bits});
    return remote ? *remote : NULL;
}

static fk_status choose_budget(const fk_server *server, size_t *budget) {
    if (*budget == 0) *budget = DEFAULT_BUDGET_PACKETS * server->options.max_packet_size;
    return *budget < FK_MIN_PACKET_SIZE ? FK_INVALID : FK_OK;
}

static void renew_budget(fk_remote *remote) {
    remote->send_queue.budget = remote->budget = remote->options.bytes_per_tick;
    remote->is_starving |= remote->send_queue.is_open && remote->send_queue.count > 0;
    remote->send_queue.is_open = false;
}

static bool init_remote(fk_server *server, fk_remote *remote) {
    const fk_allocator allocator = fk_recycler_allocator(&server->memory);
    remote->handshake = (fk_handshake){.session = remote->options.session, .is_server = true};
    remote->visibility =
        (fk_visibility){&server->capture, &remote->pending, remote->options.owner,
                        .default_priority = remote->options.hides_by_default ? 0 : 1};
    remote->costs =
        fk_recycler_take_zeroed(&server->memory, server->account_count * sizeof(uint64_t));
    renew_budget(remote);
    return remote->costs &&
           fk_model_init(&remote->model, &server->memory, server->protocol.context_count) &&
           fk_peer_slot_pool_init(&remote->peer_slots, allocator, 0) == FK_OK &&
           fk_peer_slot_map_init(&remote->indexes, allocator, 0) == FK_OK &&
           fk_words64_init(&remote->known_slots, allocator, 0) == FK_OK &&
           fk_words64_init(&remote->pending, allocator, 0) == FK_OK &&
           fk_words64_init(&remote->unconfirmed, allocator, 0) == FK_OK &&
           fk_words64_init(&remote->oversized, allocator, 0) == FK_OK &&
           fk_visibility_init(&remote->visibility, allocator) == FK_OK &&
           fk_words64_init(&remote->send_queue.entries, allocator, 0) == FK_OK &&
           fk_sent_update_list_init(&remote->sent_updates, allocator, 0) == FK_OK &&
           fk_odds_update_list_init(&remote->odds_updates, allocator, 0) == FK_OK &&
           fk_remote_reach(server, remote) == FK_OK;
}

fk_status fk_server_join(fk_server *server, const fk_peer_options *options, fk_peer *peer) {
    fk_peer_options chosen = options ? *options : (fk_peer_options){0};
    if (choose_budget(server, &chosen.bytes_per_tick) != FK_OK) return FK_INVALID;
    chosen.max_transfer_bytes =
        fk_min_size(chosen.max_transfer_bytes ? chosen.max_transfer_bytes : DEFAULT_TRANSFER_BYTES,
                    FK_MAX_TRANSFER_SIZE);
    fk_remote *remote = fk_recycler_take_zeroed(&server->memory, sizeof *remote);
    if (!remote) return FK_NO_MEMORY;
    remote->options = chosen;
    const fk_handle handle = init_remote(server, remote)
                                 ? fk_remote_map_insert(&server->remotes, remote)
                                 : (fk_handle){0};
    if (!handle.bits) {
        free_remote(server, remote);
        return FK_NO_MEMORY;
    }
    fk_visibility_review(&remote->visibility);
    peer->bits = handle.bits;
    return FK_OK;
}

fk_status fk_server_rejoin(fk_server *server, fk_peer peer, uint64_t session) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    if (session == remote->options.session) return FK_INVALID;
    release_peer_slots(server, remote);
    fk_peer_slot_pool_clear(&remote->peer_slots);
    fk_peer_slot_map_clear(&remote->indexes);
    fk_slot_set_clear(&remote->known_slots);
    fk_slot_set_clear(&remote->unconfirmed);
    fk_slot_set_clear(&remote->oversized);
    for (uint32_t word = 0; word < fk_words64_count(&remote->pending); word++)
        *fk_words64_at(&remote->pending, word) = fk_sent_in_word(&remote->visibility, word);
    remote->options.session = session;
    remote->handshake = (fk_handshake){.session = session, .is_server = true};
    remote->sequence = remote->reference = remote->resolved = remote->round_trip = 0;
    remote->model_number = false;
    remote->send_queue.count = 0;
    fk_model_reset(&remote->model, server->protocol.context_count);
    renew_budget(remote);
    return FK_OK;
}

bool fk_server_leave(fk_server *server, fk_peer peer) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (remote) free_remote(server, remote);
    return fk_remote_map_remove(&server->remotes, (fk_handle){peer.bits});
}

fk_status fk_server_set_budget(fk_server *server, fk_peer peer, size_t bytes_per_tick) {
    fk_remote *remote = fk_remote_of(server, peer);
    fk_status status = remote ? choose_budget(server, &bytes_per_tick) : FK_NOT_FOUND;
    if (status == FK_OK) remote->options.bytes_per_tick = bytes_per_tick;
    return status;
}

static fk_status check_late_components(fk_server *server) {
    const fk_world *world = server->capture.world;
    for (; server->component_count < world->registry->count; server->component_count++) {
        const fk_component_options *options = fk_options_of(world, server->component_count);
        if (options->send != FK_SEND_NOBODY)
            return fk_fail(
                &server->problem, FK_INVALID,
                "\"%s\" is not sent, since it was registered after the server was created",
                options->name);
    }
    return FK_OK;
}

fk_status fk_server_tick(fk_server *server) {
    fk_remote **remotes = fk_remote_map_data(&server->remotes);
    const size_t count = fk_remote_map_count(&server->remotes);
    fk_update_cache_clear(&server->update_cache, &server->capture);
    fk_recycler_age(&server->memory);
    server->options.tick++;
    fk_status status = fk_capture_prepare(&server->capture);
    for (size_t i = 0; i < count && status == FK_OK; i++)
        status = fk_remote_reach(server, remotes[i]);
    server->has_tick = status == FK_OK;
    if (status != FK_OK) return fk_explain(&server->problem, status);

    status = fk_capture_update(&server->capture, &server->problem);
    for (size_t i = 0; i < count; i++) {
        fk_remote_note_changes(server, remotes[i]);
        renew_budget(remotes[i]);
    }
    if (status == FK_OK && server->deferred != FK_OK) {
        status = server->deferred;
        server->problem = server->deferred_problem;
    }
    server->deferred = FK_OK;
    return status == FK_OK ? check_late_components(server) : status;
}

uint64_t fk_server_current_tick(const fk_server *server) {
    return server->options.tick;
}

fk_status fk_server_read(fk_server *server, fk_peer peer, const void *packet, size_t size) {
    fk_remote *remote = fk_remote_of(server, peer);
    const fk_bytes bytes = {packet, size};
    fk_ack ack;
    if (!remote) return fk_fail(&server->problem, FK_NOT_FOUND, "there is no such peer");
    if (!fk_ack_read(&ack, fk_seal_of(&remote->handshake, &server->protocol, 0), bytes,
                     remote->sequence))
        return fk_handshake_read(&remote->handshake, &server->protocol, bytes, &server->problem);
    fk_apply_ack(server, remote, &ack);
    return FK_OK;
}

const char *fk_server_problem(const fk_server *server) {
    return server->problem.text;
}
