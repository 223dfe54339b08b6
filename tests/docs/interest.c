// Runs the excerpts of docs/interest.md.
#include "game.h"

#include <firkin/client.h>
#include <firkin/server.h>

enum { RED = 1, CELLAR = 7, MOST_SEEN = 8 };
FK_STRUCT(orders, (uint8_t, target));

static const uint64_t session = 5;
static const uint32_t alice = 1, bob = 2;
static fk_component position_id, orders_id;
static fk_server *server;
static fk_peer peer;
static fk_client *client;

static fk_world *world_with_components(void) {
    fk_world *world = new_world();
    position_id = register_struct(world, &vec3_schema);
#include "interest/1.inc"
    return world;
}

static fk_entity spawn_at(fk_world *world, float x) {
    const fk_entity entity = fk_world_spawn(world);
    assert_ok(fk_world_add(world, entity, position_id, &(vec3){x, 0, 0}));
    return entity;
}

// Alice's client, for the present server.
static fk_world *connect_client(void) {
    fk_world *world = world_with_components();
    assert_ok(
        fk_client_create(&client, world, fk_heap(), &(fk_client_options){.session = session}));
    return world;
}

static bool arrives(fk_entity entity) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    assert_ok(fk_server_read(server, peer, packet, fk_client_write(client, packet, sizeof packet)));
    assert_ok(fk_server_tick(server));
    assert_ok(fk_client_read(client, packet, fk_server_write(server, peer, packet, sizeof packet)));
    return fk_client_entity_tick(client, entity) != 0;
}

static void end_game(fk_world *world, fk_world *seen) {
    fk_client_free(client);
    fk_server_free(server);
    fk_world_free(seen);
    fk_world_free(world);
}

TEST(the_grid_shows_within_the_radius_and_hides_past_the_margin) {
    fk_world *world = world_with_components();
    const fk_entity hero = spawn_at(world, 1000), wolf = spawn_at(world, 1110);
#include "interest/3.inc"
    fk_world *seen = connect_client();
    vec3 *position = fk_world_get(world, wolf, position_id);
    assert_false(arrives(wolf));
    position->x = 1099;
    assert_true(arrives(wolf));
    position->x = 1112;
    assert_true(arrives(wolf));
    position->x = 1113;
    assert_false(arrives(wolf));
    end_game(world, seen);
}

static fk_world *start_game(fk_world *world, bool hides_by_default) {
    const fk_peer_options options = {
        .session = session, .owner = alice, .hides_by_default = hides_by_default};
    assert_ok(fk_server_create(&server, world, fk_heap(), NULL));
    assert_ok(fk_server_join(server, &options, &peer));
    return connect_client();
}

TEST(a_team_shares_its_components) {
    fk_world *world = world_with_components(), *seen = start_game(world, false);
    const fk_entity tank = spawn_at(world, 0);
    assert_ok(fk_world_set_owner(world, tank, bob));
    assert_ok(fk_world_add(world, tank, orders_id, &(orders){3}));
    assert_true(arrives(tank));
    assert_false(fk_world_has(seen, tank, orders_id));
#include "interest/2.inc"
    assert_true(arrives(tank));
    assert_true(fk_world_has(seen, tank, orders_id));
    end_game(world, seen);
}

TEST(a_room_shows_its_entities_to_those_in_it) {
    fk_world *world = world_with_components(), *seen = start_game(world, false);
    const fk_entity chest = spawn_at(world, 0), coin = spawn_at(world, 0);
    assert_ok(fk_world_set_parent(world, coin, chest));
#include "interest/4.inc"
    assert_true(arrives(coin));
    assert_ok(fk_server_leave_room(server, peer, CELLAR));
    assert_false(arrives(coin));
    end_game(world, seen);
}

static size_t find_in_line_of_sight(fk_entity from, fk_entity *found) {
    *found = from;
    return 1;
}

TEST(a_list_shows_only_what_is_on_it) {
    fk_world *world = world_with_components(), *client_world = start_game(world, true);
    const fk_entity hero = spawn_at(world, 0), wolf = spawn_at(world, 0);
#include "interest/5.inc"
    assert_true(arrives(hero));
    assert_false(arrives(wolf));
    end_game(world, client_world);
}

TEST(a_priority_shows_the_child_of_a_hidden_parent) {
    fk_world *world = world_with_components(), *seen = start_game(world, false);
    const fk_entity spy = spawn_at(world, 0), footsteps = spawn_at(world, 0);
    assert_ok(fk_world_set_parent(world, footsteps, spy));
#include "interest/6.inc"
    assert_true(arrives(footsteps));
    assert_false(arrives(spy));
    end_game(world, seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_grid_shows_within_the_radius_and_hides_past_the_margin),
        cmocka_unit_test(a_team_shares_its_components),
        cmocka_unit_test(a_room_shows_its_entities_to_those_in_it),
        cmocka_unit_test(a_list_shows_only_what_is_on_it),
        cmocka_unit_test(a_priority_shows_the_child_of_a_hidden_parent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
