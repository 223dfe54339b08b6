// Runs the excerpts of docs/transports.md.
#include "game.h"

#include <firkin/play.h>

#include "transports/1.h"

enum { PORT = 0 };

static void fail_with(const char *words) {
    fail_msg("%s", words);
}

static fk_transport *listen_for(fk_server *server) {
#include "transports/1.inc"
    return transport;
}

static void serve(fk_transport *transport, fk_authority *authority) {
#include "transports/2.inc"
}

static void play_a_frame(fk_transport *transport, fk_play *play) {
    const struct { bool fire; } controls = {false};
#include "transports/4.inc"
}

FK_STRUCT(buttons, (bool, fire));

int main(void) {
    static const fk_protocol protocol = {.input = &buttons_schema};
    static const fk_rules rules = {0};
    fk_world *truth = new_world(), *world = new_world();
    const fk_entity hero = fk_world_spawn(truth);
    assert_ok(fk_world_add(truth, hero, register_struct(truth, &vec3_schema), NULL));
    register_struct(world, &vec3_schema);
    fk_server *server;
    fk_client *client;
    fk_authority *authority;
    fk_play *play;
    assert_ok(
        fk_server_create(&server, truth, fk_heap(), &(fk_server_options){.protocol = &protocol}));
    assert_ok(
        fk_client_create(&client, world, fk_heap(), &(fk_client_options){.protocol = &protocol}));
    assert_ok(fk_authority_create(&authority, server, truth, &rules));
    assert_ok(fk_play_create(&play, client, &rules));

    fk_transport *listening = listen_for(server), *transport;
    const char *host = "localhost", *fingerprint = fk_transport_fingerprint(listening);
    const uint16_t port = fk_transport_stats_of(listening).port;
    fk_problem problem;
#include "transports/3.inc"
    for (int tick = 0; tick < 3600 && !fk_world_is_alive(world, hero); tick++) {
        serve(listening, authority);
        play_a_frame(transport, play);
    }
    assert_true(fk_world_is_alive(world, hero));
}
