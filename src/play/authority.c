// Runs a game's step on the server.
#include "base/errors/problem.h"
#include "net/server/server.h"
#include "play/components.h"
#include "play/offset.h"
#include "play/rewinder.h"
#include "play/rules.h"
#include "world/entities.h"

#define FK_NAME peer_map
#define FK_KEY uint32_t
#define FK_VALUE fk_peer
#include <firkin/map.h>

#define FK_NAME entity_list
#define FK_VALUE fk_entity
#include <firkin/array.h>

struct fk_authority {
    fk_tick_source source;
    fk_server *server;
    fk_world *world;
    fk_rules rules;
    fk_played_components components;
    fk_rewinder *rewinder;
    peer_map peers;       // By owner, as the step began.
    const fk_world *seen; // In this step, by that owner, who predicts those.
    uint32_t seer;
    entity_list predicted;
    void *neutral;
    double phase; // How much of the next tick has passed.
};

// Null if the owner has none.
static fk_peer peer_of(const fk_authority *authority, uint32_t owner) {
    return peer_map_get_or(&authority->peers, owner, (fk_peer){0});
}

static const void *input_of(const fk_tick_source *source, uint32_t owner) {
    const fk_authority *authority = (const fk_authority *)source;
    const void *input = fk_server_input(authority->server, peer_of(authority, owner));
    return input ? input : authority->neutral;
}

// Stops if the visitor returns false. With FK_NO_OWNER, it is those that any client predicts.
static void visit_predicted(fk_authority *authority, uint32_t player,
                            bool (*visit)(fk_authority *, fk_entity)) {
    const fk_world *world = authority->world;
    const fk_rules *rules = &authority->rules;
    const fk_header *table = fk_entity_table_of(world, false);
    const uint32_t *owners = (const void *)fk_body(&fk_entity_table_type, table);
    for (uint32_t place = 0; place < table->count; place++) {
        if (owners[place] == FK_NO_OWNER || (player != FK_NO_OWNER && owners[place] != player))
            continue;
        const fk_entity entity = fk_entity_in_place(world, false, place);
        if (!fk_world_has(world, entity, rules->also_predicted) &&
            fk_is_predicted_by(rules, world, entity, owners[place]) && !visit(authority, entity))
            return;
    }
    for (size_t row = 0; row < fk_world_count_of(world, rules->also_predicted); row++) {
        const fk_entity entity = fk_world_entity_at(world, rules->also_predicted, row);
        if (fk_is_predicted_by(rules, world, entity, FK_NO_OWNER) && !visit(authority, entity))
            return;
    }
}

static bool list_entity(fk_authority *authority, fk_entity entity) {
    return entity_list_push(&authority->predicted, entity) == FK_OK;
}

static const fk_world *seen_by(const fk_tick_source *source, uint32_t owner) {
    fk_authority *authority = (fk_authority *)source;
    FK_ASSERT(authority->rewinder, "fk_tick_seen() needs rules that have a max_rewind");
    const fk_peer peer = peer_of(authority, owner);
    if (!authority->rewinder || !peer.bits) return authority->world;
    if (authority->seen && authority->seer == owner) return authority->seen;
    entity_list_clear(&authority->predicted);
    visit_predicted(authority, owner, list_entity);
    authority->seer = owner;
    authority->seen = fk_rewinder_with_present(
        authority->rewinder, fk_rewinder_world(authority->rewinder, peer),
        entity_list_data(&authority->predicted), entity_list_count(&authority->predicted));
    return authority->seen;
}

static fk_status init_authority(fk_authority *made) {
    fk_server *server = made->server;
    const fk_allocator allocator = fk_recycler_allocator(&server->memory);
    if (server->protocol.declared.input) {
        made->neutral = fk_allocate(allocator, FK_MAX_INPUT_SIZE, FK_MAX_ALIGN);
        if (!made->neutral) return FK_NO_MEMORY;
        fk_input_to_value(&server->protocol.input, NULL, made->neutral);
    }
    fk_status status = peer_map_init(&made->peers, allocator, 0);
    if (status == FK_OK) status = entity_list_init(&made->predicted, allocator, 0);
    if (status == FK_OK)
        status = fk_played_components_init(&made->components, &server->protocol, made->world);
    if (status == FK_OK && made->rules.max_rewind != 0)
        status = fk_rewinder_create(&made->rewinder, server, made->rules.max_rewind);
    return status;
}

fk_status fk_authority_create(fk_authority **authority, fk_server *server, fk_world *world,
                              const fk_rules *rules) {
    if (world != server->capture.world || fk_check_rules(rules, world) != FK_OK) return FK_INVALID;
    fk_authority *made = fk_recycler_take(&server->memory, sizeof *made);
    if (!made) return FK_NO_MEMORY;
    // It starts in mid-tick, so that frames of just one tick each are far from a boundary.
    *made = (fk_authority){{input_of, seen_by}, server, world, *rules, .phase = 0.5};
    const fk_status status = init_authority(made);
    if (status == FK_OK)
        *authority = made;
    else
        fk_authority_free(made);
    return status;
}

void fk_authority_free(fk_authority *authority) {
    if (!authority) return;
    fk_rewinder_free(authority->rewinder);
    fk_played_components_free(&authority->components);
    entity_list_free(&authority->predicted);
    peer_map_free(&authority->peers);
    fk_recycle(&authority->server->memory, authority->neutral);
    fk_recycle(&authority->server->memory, authority);
}

// Of several peers of one owner, such as an old connection and a new one, it is the last heard.
static fk_status find_peers(fk_authority *authority) {
    const fk_server *server = authority->server;
    peer_map_clear(&authority->peers);
    for (size_t i = 0; i < fk_remote_map_count(&server->remotes); i++) {
        const fk_remote *remote = fk_remote_map_data(&server->remotes)[i];
        if (remote->options.owner == FK_NO_OWNER ||
            !fk_connection_carries_data(&remote->connection))
            continue;
        fk_peer *known = peer_map_get_or_add(&authority->peers, remote->options.owner, NULL);
        if (!known) return FK_NO_MEMORY;
        const fk_remote *other = fk_remote_of(server, *known);
        if (!other ||
            fk_connection_silence(&remote->connection) < fk_connection_silence(&other->connection))
            *known = remote->peer;
    }
    return FK_OK;
}

// A client starts from quantized values, so it stays in step only if the server does too.
static bool round_entity(fk_authority *authority, fk_entity entity) {
    fk_round_entity(&authority->components, authority->world, entity);
    return true;
}

fk_status fk_authority_step(fk_authority *authority) {
    fk_server *server = authority->server;
    fk_status status = fk_explain(&server->problem, find_peers(authority));
    if (status != FK_OK) return status;
    const fk_tick tick = {authority->world,
                          authority->world,
                          .number = fk_server_current_tick(server) + 1,
                          .seconds = 1.0 / server->protocol.declared.tick_rate,
                          .is_server = true,
                          .context = authority->rules.context,
                          .source = &authority->source};
    authority->seen = NULL;
    if (authority->rules.step) authority->rules.step(&tick);
    if (authority->rules.step && authority->components.have_levels)
        visit_predicted(authority, FK_NO_OWNER, round_entity);
    status = fk_server_tick(server);
    const fk_status recording =
        authority->rewinder ? fk_rewinder_record(authority->rewinder) : FK_OK;
    return status == FK_OK ? fk_explain(&server->problem, recording) : status;
}

fk_status fk_authority_advance(fk_authority *authority, double seconds) {
    const uint32_t rate = authority->server->protocol.declared.tick_rate;
    fk_status first_failure = FK_OK;
    authority->phase += fk_clamp(fk_ticks_in(seconds, rate), 0, fk_most_catch_up(rate));
    while (authority->phase >= 1) {
        authority->phase -= 1;
        const fk_status status = fk_authority_step(authority);
        if (first_failure == FK_OK) first_failure = status;
    }
    return first_failure;
}

double fk_authority_wait(const fk_authority *authority) {
    return (1 - authority->phase) / authority->server->protocol.declared.tick_rate;
}
