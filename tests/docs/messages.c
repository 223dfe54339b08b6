// Runs the excerpts of docs/messages.md.
#include "game.h"

#include <firkin/clock.h>
#include <firkin/server.h>

enum { CHAT, SAY, SPARK };
#include "messages/1.h"

static fk_world *world, *seen;
static fk_server *server;
static fk_client *client;
static fk_peer peer;
static fk_entity ship;
static char dialog[64];
static size_t lines_shown;

static uint32_t player_with_ticket(fk_bytes ticket) {
    return ticket.size == 3 && memcmp(ticket.data, "Ada", 3) == 0 ? 7 : 0;
}

static void spawn_ship(uint32_t owner) {
    ship = fk_world_spawn(world);
    assert_ok(fk_world_set_owner(world, ship, owner));
    assert_ok(fk_world_add(world, ship, fk_world_find(world, "vec3"), NULL));
}

static fk_entity ship_of(uint32_t owner) {
    assert_int_equal(owner, 7);
    return ship;
}

static void show_dialog(const char *reason) {
    (void)snprintf(dialog, sizeof dialog, "%s", reason);
}

static void show_chat(const chat *said) {
    assert_true(fk_world_is_alive(seen, said->speaker));
    lines_shown++;
}

static void play_tick(void) {
    unsigned char packet[FK_DEFAULT_PACKET_SIZE];
    size_t size = fk_client_write(client, packet, sizeof packet);
    if (size) assert_ok(fk_server_read(server, peer, packet, size));
#include "messages/2.inc"
    assert_ok(fk_server_tick(server));
    while ((size = fk_server_write(server, peer, packet, sizeof packet)) > 0)
        assert_ok(fk_client_read(client, packet, size));
}

static void say_something(void) {
    const chat line = {0};
#include "messages/3.inc"
}

static bool is_thrusting(fk_clock *clock, double seconds, controls pressed) {
#include "messages/4.inc"
    return input->thrust;
}

TEST(invited_player_joins_chats_steers_and_is_kicked) {
    world = new_world();
    seen = new_world();
    (void)register_struct(world, &vec3_schema);
    (void)register_struct(seen, &vec3_schema);
#include "messages/1.inc"
    assert_ok(fk_server_join(server, NULL, &peer));
    for (int tick = 0; tick < 3; tick++, say_something()) play_tick();
    assert_int_equal(fk_client_owner(client), 7);
    assert_int_equal(lines_shown, 1);

    fk_clock *clock;
    assert_ok(fk_clock_create(&clock, client));
    for (int tick = 0; tick < 10; tick++, play_tick())
        (void)is_thrusting(clock, 1.0 / 60, (controls){.thrust = true});
    assert_true(is_thrusting(clock, 0, (controls){0}));
    fk_clock_free(clock);

    assert_ok(fk_server_kick(server, peer, "good night"));
    for (int tick = 0; tick < 5; tick++) {
        play_tick();
        for (fk_message m; fk_client_message(client, &m);) continue;
    }
    assert_string_equal(dialog, "good night");
    assert_false(fk_server_leave(server, peer));
    fk_client_free(client);
    fk_server_free(server);
    fk_world_free(seen);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invited_player_joins_chats_steers_and_is_kicked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
