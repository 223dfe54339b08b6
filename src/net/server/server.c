// The life of a server and of its peers.
#include "base/errors/problem.h"
#include "net/server/transfer.h"

#define DEFAULT_BUDGET_PACKETS 16
#define DEFAULT_MESSAGES_PER_TICK 64
#define DEFAULT_TRANSFER_BYTES ((size_t)64 << 20)
#define FEW_CACHED_CHANGES 4096

static fk_status init_server(fk_server *server, const fk_world *world) {
    fk_recycler *memory = &server->memory;
    const fk_allocator allocator = fk_recycler_allocator(memory);
    const fk_compiled_protocol *protocol = &server->protocol;
    fk_status status = fk_remote_map_init(&server->remotes, allocator, 0);
    if (status == FK_OK)
        status = fk_protocol_init(&server->protocol, world, server->options.protocol, memory);
    if (status == FK_OK)
        status = fk_capture_init(&server->capture, world, protocol, &server->options);
    if (status == FK_OK)
        status = fk_learner_init(&server->learning.learner, allocator, protocol->built_in);
    if (status == FK_OK) status = fk_model_list_init(&server->learning.models, allocator, 0);
    if (status != FK_OK) return status;
    server->cache.capture = &server->capture;
    server->connection_count = (uint32_t)server->options.tick;
    server->component_count = world->registry->count;
    server->account_count = fk_field_account(protocol, protocol->field_count);
    server->costs = fk_recycler_take_zeroed(memory, server->account_count * sizeof(uint64_t));
    server->message_value =
        fk_allocate(allocator, fk_max_size(protocol->largest_value, 1), FK_MAX_ALIGN);
    return server->costs && server->message_value &&
                   fk_update_cache_renew(&server->cache, false, false)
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

static void free_remote(fk_server *server, fk_remote *remote) {
    server->bytes += remote->bytes;
    for (size_t i = 0; i < server->account_count; i++) server->costs[i] += remote->costs[i];
    if (server->learning.sampled_peer == remote) server->learning.sampled_peer = NULL;
    fk_transfers_clear(server, remote);
    fk_large_slots_free(&remote->transfers.slots);
    fk_sent_packets_clear(&remote->sent, &server->memory);
    if (remote->queue.list.base.block) fk_send_queue_clear(&remote->queue);
    fk_priority_classes_free(&remote->queue.classes);
    fk_words32_free(&remote->queue.list);
    fk_peer_slots_free(&remote->slots, &server->memory);
    fk_visibility_free(&remote->visibility);
    fk_mailbox_clear(&remote->mailbox);
    fk_input_receiver_free(&remote->inputs);
    fk_recycle(&server->memory, (void *)remote->admission.request.note.data);
    fk_connection_free(&remote->connection);
    fk_recycle(&server->memory, remote);
}

void fk_server_free(fk_server *server) {
    if (!server) return;
    for (size_t i = 0; server->remotes.base.block && i < fk_remote_map_count(&server->remotes); i++)
        free_remote(server, fk_remote_map_data(&server->remotes)[i]);
    fk_remote_map_free(&server->remotes);
    fk_learning_free(server);
    fk_update_cache_free(&server->cache);
    fk_capture_free(&server->capture);
    fk_protocol_free(&server->protocol);
    fk_recycle(&server->memory, server->costs);
    fk_recycle(&server->memory, server->message_value);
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

static bool init_remote(fk_server *server, fk_remote *remote) {
    const fk_allocator allocator = fk_recycler_allocator(&server->memory);
    const fk_connection_options connection = {
        &server->protocol.terms,
        remote->options.session,
        true,
        server->capture.tick,
        server->options.timeout,
        .incoming_limits = {[FK_MESSAGE_STREAM] = fk_incoming_message_limit(&server->protocol)},
        .linger = server->protocol.declared.tick_rate};
    remote->mailbox =
        (fk_mailbox){.protocol = &server->protocol, .connection = &remote->connection};
    remote->tick = remote->unsettled.now = server->capture.tick;
    return fk_connection_init(&remote->connection, &connection, allocator) == FK_OK &&
           fk_input_receiver_init(&remote->inputs, &server->protocol) == FK_OK &&
           fk_buckets_init(&remote->slots.buckets, allocator, 0) == FK_OK &&
           fk_visibility_init(&remote->visibility, allocator, remote->options.hides_by_default) ==
               FK_OK &&
           fk_priority_classes_init(&remote->queue.classes, allocator, 0) == FK_OK &&
           fk_words32_init(&remote->queue.list, allocator, 0) == FK_OK &&
           fk_large_slots_init(&remote->transfers.slots, allocator, 0) == FK_OK;
}

fk_status fk_server_join(fk_server *server, const fk_peer_options *options, fk_peer *peer) {
    fk_peer_options chosen = options ? *options : (fk_peer_options){0};
    if (choose_budget(server, &chosen.bytes_per_tick) != FK_OK) return FK_INVALID;
    chosen.max_transfer_bytes =
        fk_min_size(chosen.max_transfer_bytes ? chosen.max_transfer_bytes : DEFAULT_TRANSFER_BYTES,
                    FK_MAX_MESSAGE_SIZE);
    if (!chosen.messages_per_tick) chosen.messages_per_tick = DEFAULT_MESSAGES_PER_TICK;
    fk_remote *remote = fk_recycler_take_zeroed(
        &server->memory, sizeof *remote + fk_max_size(server->account_count, FK_CHARGES_IN_A_RUN) *
                                              sizeof(uint64_t));
    if (!remote) return FK_NO_MEMORY;
    remote->options = chosen;
    const fk_handle handle = init_remote(server, remote)
                                 ? fk_remote_map_insert(&server->remotes, remote)
                                 : (fk_handle){0};
    if (!handle.bits) {
        free_remote(server, remote);
        return FK_NO_MEMORY;
    }
    fk_visibility_begin_tick(&server->capture, remote);
    fk_remote_start_over(server, remote);
    *peer = remote->peer = (fk_peer){handle.bits};
    return FK_OK;
}

fk_status fk_server_rejoin(fk_server *server, fk_peer peer, uint64_t session) {
    fk_remote *remote = fk_remote_of(server, peer);
    if (!remote) return FK_NOT_FOUND;
    fk_connection_restart(&remote->connection, remote->options.session = session);
    fk_mailbox_clear(&remote->mailbox);
    fk_input_receiver_clear(&remote->inputs);
    remote->admission.stage = FK_ADMISSION_UNASKED;
    fk_remote_start_over(server, remote);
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

// Of several, the one of the lowest slot is told, whichever thread found it.
void fk_defer_failure(fk_server *server, fk_status status, const char *words, uint32_t slot,
                      const fk_sent_component *component) {
    fk_lock(&server->lock);
    if (server->deferred == FK_OK || slot < server->deferred_slot) {
        server->deferred = fk_fail(&server->deferred_problem, status, "%s", words);
        server->deferred_slot = slot;
        if (status != FK_NO_MEMORY)
            (void)fk_fail_for_entity(&server->deferred_problem, status, slot,
                                     fk_node_of(&server->capture.nodes, slot)->generation,
                                     component);
    }
    fk_unlock(&server->lock);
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

static void begin_turn(const fk_server *server, fk_remote *remote) {
    const size_t budget = remote->options.bytes_per_tick;
    remote->connection.tick = server->capture.tick;
    remote->messages_taken = 0;
    fk_input_receiver_tick(&remote->inputs, server->capture.tick);
    fk_connection_continue_closing(&remote->connection, fk_mailbox_is_sending(&remote->mailbox));
    remote->turn = (fk_turn){budget,
                             budget,
                             .space = server->cache.age ? remote->turn.space : (fk_cache_space){0},
                             .was_whole_alone = remote->turn.was_whole_alone,
                             .fragments_wait = remote->turn.fragments_wait,
                             .has_withheld = remote->turn.has_withheld,
                             .owes_fragments = remote->turn.has_withheld};
    fk_visibility_begin_tick(&server->capture, remote);
}

// Keeping updates saves coding the repeats again, which pays less once they leave the CPU's caches.
static bool is_cache_worth_keeping(const fk_server *server, fk_remote *const *remotes,
                                   size_t count) {
    const size_t changes = (server->cache.age + 1U) * fk_words32_count(&server->capture.changed);
    uint64_t updates = 0, repeats = 0;
    for (size_t i = 0; i < count; i++) {
        updates += remotes[i]->turn.updates;
        repeats += remotes[i]->turn.repeats;
    }
    return (changes <= FEW_CACHED_CHANGES ? 8 : 2) * repeats > updates;
}

fk_status fk_server_tick(fk_server *server) {
    fk_expire_peers(server);
    fk_remote **remotes = fk_remote_map_data(&server->remotes);
    const size_t count = fk_remote_map_count(&server->remotes);
    server->memory.is_shared = false;
    for (size_t i = 0; i < count; i++) {
        if (remotes[i]->tick != server->capture.tick) fk_remote_catch_up(server, remotes[i]);
        fk_decide_messages(server, remotes[i]);
    }
    // Another model could get the address of one that is freed.
    const bool has_same_models = !fk_learning_tick(server);
    fk_drop_past_states(server);
    fk_recycler_age(&server->memory);

    fk_status status = fk_capture_tick(&server->capture, &server->problem);
    (void)fk_update_cache_renew(&server->cache, has_same_models && server->capture.is_complete,
                                is_cache_worth_keeping(server, remotes, count));
    for (size_t i = 0; i < count; i++) begin_turn(server, remotes[i]);
    server->memory.is_shared = true;
    if (status == FK_OK && server->deferred != FK_OK) {
        status = server->deferred;
        server->problem = server->deferred_problem;
    }
    server->deferred = FK_OK;
    return status == FK_OK ? check_late_components(server) : status;
}

uint64_t fk_server_current_tick(const fk_server *server) {
    return server->capture.tick;
}

const char *fk_server_problem(const fk_server *server) {
    return server->problem.text;
}
