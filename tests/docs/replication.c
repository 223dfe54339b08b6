// Runs the excerpts of docs/replication.md.
#include "game.h"

#include <firkin/client.h>
#include <firkin/link_sim.h>
#include <firkin/server.h>

static const uint64_t session = 5;
static const uint32_t player = 1;
static unsigned char packet[FK_DEFAULT_PACKET_SIZE];
static size_t size;
static fk_component bag_id;
static fk_link_sim *inbox, *outbox;
static fk_server *server;
static fk_peer peer;
static fk_client *client;
static int new_entries;

static size_t receive(void *bytes) {
    return fk_link_sim_receive(inbox, bytes, sizeof packet);
}

static void send(const void *bytes, size_t count) {
    assert_ok(fk_link_sim_send(outbox, bytes, count));
}

static void step_the_game(fk_world *world) {
    const fk_entity hero = fk_world_spawn(world);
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

int main(void) {
    assert_ok(fk_link_sim_create(&inbox, fk_heap(), NULL));
    assert_ok(fk_link_sim_create(&outbox, fk_heap(), NULL));
    fk_event event;
    fk_world *world = world_with_bags();
#include "replication/3.inc"
    swap_sides();
    world = world_with_bags();
#include "replication/2.inc"
    swap_sides();

    // The server's answer goes over the bad link too.
    fk_link_sim *link;
    size = receive(packet);
#include "replication/6.inc"
    for (int tick = 0; tick < 3; tick++) fk_link_sim_tick(link);
    assert_ok(fk_client_read(client, packet, fk_link_sim_receive(link, packet, sizeof packet)));
    while (fk_client_event(client, &event)) react(&event);
    assert_int_equal(new_entries, 1);

    const fk_entity spy = fk_world_spawn(world), footsteps = fk_world_spawn(world);
    const uint64_t new_session = session + 1;
    inventory sounds;
    assert_ok(fk_world_set_parent(world, footsteps, spy));
    assert_ok(fk_world_set_owner(world, footsteps, player));
    assert_ok(inventory_add_to(&sounds, world, footsteps, bag_id, NULL));
#include "replication/4.inc"
#include "replication/5.inc"
    assert_ok(fk_server_read(server, peer, packet, fk_client_write(client, packet, sizeof packet)));
    assert_ok(fk_server_tick(server));
    assert_ok(fk_client_read(client, packet, fk_server_write(server, peer, packet, sizeof packet)));
    assert_int_not_equal(fk_client_entity_tick(client, footsteps), 0);
    assert_int_equal(fk_client_entity_tick(client, spy), 0);
}
