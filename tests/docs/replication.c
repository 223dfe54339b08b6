// Runs the excerpts of docs/replication.md.
#include "game.h"

#include <firkin/client.h>
#include <firkin/link_sim.h>
#include <firkin/server.h>

FK_STRUCT(sprite, (uint32_t, texture));
FK_COMPONENT(sprite);

static const uint64_t session = 5;
static const uint32_t player = 1;
static unsigned char packet[FK_DEFAULT_PACKET_SIZE];
static size_t size;
static fk_component bag_id, sprite_id;
static fk_link_sim *inbox, *outbox;
static fk_server *server;
static fk_peer peer;
static fk_client *client;
static fk_entity hero;
static int new_entries;

static size_t receive(void *bytes) {
    return fk_link_sim_receive(inbox, bytes, sizeof packet);
}

static void send(const void *bytes, size_t count) {
    assert_ok(fk_link_sim_send(outbox, bytes, count));
}

static void step_the_game(fk_world *world) {
    hero = fk_world_spawn(world);
    inventory bag;
    assert_ok(fk_world_set_owner(world, hero, player));
    assert_ok(inventory_add_to(&bag, world, hero, bag_id, NULL) || inventory_put(&bag, 7, sword));
}

static void react(const fk_event *event) {
    new_entries += event->kind == FK_EVENT_ENTRY_ADDED;
}

static fk_world *world_with_bags(void) {
    fk_world *world = new_world();
#include "replication/1.inc"
    return world;
}

static void swap_sides(void) {
    fk_link_sim *other = inbox;
    inbox = outbox;
    outbox = other;
}

static void exchange_packets(void) {
    assert_ok(fk_server_read(server, peer, packet, fk_client_write(client, packet, sizeof packet)));
    assert_ok(fk_server_tick(server));
    assert_ok(fk_client_read(client, packet, fk_server_write(server, peer, packet, sizeof packet)));
}

static int deaths;
static uint32_t released_texture;

static void play_death_sound(fk_entity entity) {
    deaths += entity.bits == hero.bits;
}

static void release_texture(uint32_t texture) {
    released_texture = texture;
}

static void take_destroyed(void) {
    fk_event event;
#include "replication/4.inc"
}

static void hide_and_destroy_the_hero(fk_world *world, fk_world *seen) {
    assert_ok(
        fk_world_register(seen, &(fk_component_options){FK_STRUCT_COMPONENT(sprite)}, &sprite_id));
    assert_ok(sprite_add_to(seen, hero, sprite_id, (sprite){9}));
    assert_ok(fk_server_set_priority(server, peer, hero, 0));
    exchange_packets();
    take_destroyed();
    assert_int_equal(released_texture, 9);
    assert_int_equal(deaths, 0);

    assert_ok(fk_server_reset_priority(server, peer, hero));
    exchange_packets();
    assert_true(fk_world_destroy(world, hero));
    exchange_packets();
    take_destroyed();
    assert_int_equal(deaths, 1);
}

static int pauses, dialogs;

static void pause_player(uint32_t paused) {
    pauses += paused == player;
}

static void show_reconnect_dialog(void) {
    dialogs++;
}

static void fall_silent(void) {
    exchange_packets();
    assert_ok(fk_server_read(server, peer, packet, fk_client_write(client, packet, sizeof packet)));
    assert_ok(fk_server_tick(server));
    for (int tick = 2; tick <= 600; tick++) {
        assert_ok(fk_server_tick(server));
        (void)fk_client_write(client, packet, sizeof packet);
#include "replication/5.inc"
    }
    assert_int_equal(pauses, 1);
    assert_int_equal(dialogs, 1);
}

static void register_stock(void) {
    fk_world *world = new_world();
    fk_component stock_id = {0};
#include "replication/7.inc"
    assert_int_not_equal(stock_id.index, 0);
    fk_world_free(world);
}

static const fk_peer *const peers = &peer;
static const size_t peer_count = 1;

static void send_to(size_t i, const void *bytes, size_t count) {
    assert_int_equal(i, 0);
    assert_ok(fk_client_read(client, bytes, count));
}

static void parallel_for(size_t count, void (*job)(size_t)) {
    for (size_t i = 0; i < count; i++) job(i);
}

#include "replication/8.h"

int main(void) {
    assert_ok(fk_link_sim_create(&inbox, fk_heap(), NULL));
    assert_ok(fk_link_sim_create(&outbox, fk_heap(), NULL));
    fk_event event;
    fk_world *world = world_with_bags(), *seen = world;
#include "replication/3.inc"
    swap_sides();
    world = world_with_bags();
#include "replication/2.inc"
    swap_sides();

    // The server's answer goes over the bad link too.
    fk_link_sim *link;
    size = receive(packet);
#include "replication/9.inc"
    for (int tick = 0; tick < 3; tick++) fk_link_sim_tick(link);
    assert_ok(fk_client_read(client, packet, fk_link_sim_receive(link, packet, sizeof packet)));
    while (fk_client_event(client, &event)) react(&event);
    assert_int_equal(new_entries, 1);

    hide_and_destroy_the_hero(world, seen);
    fall_silent();
    register_stock();

    const uint64_t new_session = session + 1;
    step_the_game(world);
#include "replication/6.inc"
    assert_ok(fk_server_read(server, peer, packet, fk_client_write(client, packet, sizeof packet)));
#include "replication/8.inc"
    assert_true(fk_world_is_alive(seen, hero));
}
