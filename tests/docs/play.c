// Runs the excerpts of docs/play.md.
#include "game.h"

#include <firkin/play.h>

#include <math.h>

FK_STRUCT(position, (float, x));
FK_COMPONENT(position);
FK_STRUCT(sprite, (uint32_t, texture));
FK_COMPONENT(sprite);
FK_STRUCT(controls, (int8_t, push), (bool, fire));

enum { SPEED = 60, RADIUS = 2 };
static const fk_component position_id = {1}, ship_id = {2}, sprite_id = {3};
static const double seconds = 1.0 / 60;
static fk_world *world;
static fk_server *server;
static fk_client *client;
static fk_authority *authority;
static fk_play *play;
static fk_peer peer;
static unsigned char upward[FK_DEFAULT_PACKET_SIZE], downward[FK_DEFAULT_PACKET_SIZE];
static size_t upward_size, downward_size, flashes, sprites, messages, drawn_count;

static void add_flash(fk_world *drawn, fk_entity ship) {
    flashes += fk_world_is_alive(drawn, ship);
}

#include "play/5.h"
#include "play/6.h"

#include "play/1.h"

static void receive_from_clients(fk_server *own) {
    if (upward_size) assert_ok(fk_server_read(own, peer, upward, upward_size));
}

static void send_to_clients(fk_server *own) {
    downward_size = fk_server_write(own, peer, downward, sizeof downward);
}

static void receive_from_server(fk_client *own) {
    if (downward_size) assert_ok(fk_client_read(own, downward, downward_size));
}

static void send_to_server(fk_client *own) {
    upward_size = fk_client_write(own, upward, sizeof upward);
}

static void draw(const fk_world *drawn) {
    drawn_count = fk_world_count_of(drawn, position_id);
}

static sprite load_sprite(fk_entity entity) {
    sprites++;
    return (sprite){(uint32_t)entity.bits};
}

static void release_sprite(const sprite *own) {
    sprites -= own != NULL;
}

static void show(const fk_message *message) {
    messages += message->type == 0;
}

static void frames(int count, controls pressed) {
    while (count-- > 0) {
#include "play/2.inc"
#include "play/3.inc"
    }
}

static fk_world *new_game_world(void) {
    fk_world *made = new_world();
    fk_component id = register_struct(made, &position_schema);
    assert_ok(fk_world_register(made, &(fk_component_options){"ship", .send = FK_SEND_ALL}, &id));
    assert_ok(fk_world_register(made, &(fk_component_options){FK_STRUCT_COMPONENT(sprite)}, &id));
    return made;
}

static fk_entity ship;
static bool has_hit;

static void aim_at_the_ship(const fk_tick *tick) {
    has_hit = hits(tick, ship, ship, 20);
}

TEST(ship_flies_and_fires) {
    static const fk_message_type bell = {.name = "bell"};
    static const fk_protocol protocol = {&bell, 1, .input = &controls_schema};
    fk_world *seen = new_game_world();
    world = new_game_world();
    ship = fk_world_spawn(world);
    assert_ok(fk_world_set_owner(world, ship, 1) || fk_world_add(world, ship, ship_id, NULL) ||
              fk_world_add(world, ship, position_id, NULL));
    assert_ok(
        fk_server_create(&server, world, fk_heap(), &(fk_server_options){.protocol = &protocol}));
    assert_ok(fk_server_join(server, &(fk_peer_options){.owner = 1}, &peer));
    assert_ok(
        fk_client_create(&client, seen, fk_heap(), &(fk_client_options){.protocol = &protocol}));
#include "play/1.inc"
    frames(100, (controls){0});
    assert_ok(fk_server_send(server, peer, 0, NULL));
    frames(20, (controls){.push = 1});
    frames(1, (controls){.fire = true});
    frames(20, (controls){0});
    // A frame has one tick, give or take one.
    assert_in_range(lroundf(position_on(world, ship, position_id)->x), 19, 21);
    const size_t bullets = fk_world_count_of(world, position_id) - 1;
    assert_in_range(bullets, 1, 2);
    assert_int_equal(fk_play_stats_of(play).corrections, 0);
    assert_int_equal(flashes, bullets);
    assert_int_equal(messages, 1);
    assert_int_equal(sprites, 1 + bullets);
    assert_int_equal(drawn_count, 1 + bullets);
    assert_true(fk_world_destroy(world, fk_world_entity_at(world, position_id, 1)));
    frames(20, (controls){0});
    assert_int_equal(sprites, bullets);
    fk_play_free(play);

    fk_interpolator *interpolator;
    drawn_count = 0;
#include "play/4.inc"
    for (int frame = 0; frame < 2; frame++)
        assert_ok(fk_interpolator_advance(interpolator, seconds));
    draw(fk_interpolator_world(interpolator));
    assert_int_equal(drawn_count, bullets);
    fk_interpolator_free(interpolator);

    fk_authority_free(authority);
    assert_ok(fk_authority_create(&authority, server, world,
                                  &(fk_rules){aim_at_the_ship, .max_rewind = 0.5}));
    assert_ok(fk_authority_step(authority));
    assert_true(has_hit);
    fk_authority_free(authority);
    fk_client_free(client);
    fk_server_free(server);
    fk_world_free(seen);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ship_flies_and_fires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
