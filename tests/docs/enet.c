// Runs the excerpts of docs/enet.md.
#include "game.h"

enum { STATE, CHANNEL_COUNT };

#include "enet/1.h"

static void serve(ENetHost *host, fk_server *server) {
    static fk_peer peer;
    ENetPeer *connection = host->peers;
    for (ENetEvent event; enet_host_service(host, &event, 1) > 0;)
        on_event(server, 1, &peer, &event);
#include "enet/1.inc"
}

int main(void) {
    fk_world *truth = new_world(), *world = new_world();
    const fk_entity hero = fk_world_spawn(truth);
    const fk_component_options for_owner = {"quest", .send = FK_SEND_OWNER};
    fk_component quest;
    assert_ok(fk_world_register(world, &for_owner, &quest));
    assert_ok(fk_world_register(truth, &for_owner, &quest));
    assert_ok(fk_world_add(truth, hero, quest, NULL));
    assert_ok(fk_world_set_owner(truth, hero, 1));
    fk_server *server;
    assert_ok(fk_server_create(&server, truth, fk_heap(), NULL));

    ENetAddress address = {0};
    assert_int_equal(enet_initialize(), 0);
    assert_int_equal(enet_address_set_host_ip(&address, "127.0.0.1"), 0);
    ENetHost *listener = enet_host_create(&address, 1, CHANNEL_COUNT, 0, 0);
    ENetHost *host = enet_host_create(&address, 1, CHANNEL_COUNT, 0, 0);
    assert_true(listener);
    assert_true(host);
    address = listener->address;

    fk_client *client;
#include "enet/2.inc"
    for (int tick = 0; tick < 10000 && !fk_world_is_alive(world, hero); tick++) {
        ENetEvent event;
        serve(listener, server);
#include "enet/3.inc"
    }
    assert_true(fk_world_is_alive(world, hero));
}
