// The example's game, as its players meet it.
#include "demo/simulation.h"
#include "support/support.h"

static simulation sim;
static seat *const ann = &sim.seats[0], *const bob = &sim.seats[1];
static fk_string128 refusal;
static chat heard;

static void note_refusal(void *context FK_UNUSED, const fk_connection_event *event) {
    if (event->cause == FK_CLOSED_REFUSED)
        assert_ok(fk_string128_set(&refusal, fk_text_of(event->reason)));
}

static void note_chat(void *context FK_UNUSED, const chat *line) {
    heard = *line;
}

// Only Ann touches her controls.
static void play(int ticks, controls held) {
    problem why = {{0}};
    for (int i = 0; i < ticks; i++)
        if (!simulation_receive(&sim, &why) || !simulation_tick(&sim, &why) ||
            !seat_frame(ann, 1.0 / TICK_RATE, &held, &why) ||
            !seat_frame(bob, 1.0 / TICK_RATE, NULL, &why))
            fail_msg("%s", why.text);
}

// In an arena with no bots and no crates.
static void start(const char *second_name) {
    problem why = {{0}};
    const char *const names[] = {"Ann", second_name, NULL};
    assert_true(
        simulation_open(&sim, &(network_options){.clients = 2, .latency = 20}, names, &why));
    for (fk_query q = fk_world_query(sim.game.world, &body_id, 1); fk_query_next(&q);)
        fk_world_destroy(sim.game.world, q.entity);
    refusal = (fk_string128){0};
    bob->game.on_event = note_refusal;
    bob->game.on_chat = note_chat;
    play(3 * TICK_RATE, (controls){0});
}

static int count_of(const fk_world *world, item kind) {
    cargo hold;
    assert_ok(cargo_on(&hold, world, game_ship_of(world, 1), cargo_id));
    const uint8_t *count = cargo_find(&hold, kind);
    return count ? *count : 0;
}

TEST(bad_or_taken_name_is_refused_with_the_reason) {
    const char *const names[] = {"Ann", "", "a\033[2J", "a name of thirty-two characters!"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        start(names[i]);
        assert_non_null(strstr(refusal.c_str, i == 0 ? "taken" : "1 to 31 bytes"));
        assert_int_equal(fk_world_entity_count(sim.game.world), 1);
        assert_int_equal(fk_world_entity_count(bob->game.world), 0);
        simulation_close(&sim);
    }
}

TEST(chat_comes_under_the_senders_real_name_and_with_no_control_character) {
    start("Bob");
    ann->game.draft = (chat){{"Bob"}, {"a\nb"}};
    play(TICK_RATE, (controls){0});
    assert_string_equal(heard.from.c_str, "Ann");
    assert_string_equal(heard.text.c_str, "a b");
    simulation_close(&sim);
}

TEST(player_who_leaves_takes_its_ship_along) {
    start("Bob");
    assert_true(game_ship_of(sim.game.world, 2).bits != 0);
    assert_ok(fk_client_leave(bob->game.client, NULL));
    play(3 * TICK_RATE, (controls){0});
    assert_int_equal(fk_world_entity_count(sim.game.world), 1);
    assert_true(game_ship_of(sim.game.world, 1).bits != 0);
    simulation_close(&sim);
}

static admission ask(fk_world *world, uint64_t peer, const char *ticket) {
    return game_add_player(world, (fk_peer){peer}, (fk_bytes){ticket, strlen(ticket)});
}

TEST(ship_is_taken_over_only_with_its_token) {
    fk_world *world;
    assert_ok(game_create_world(&world));
    assert_ok(game_start(world, 1));
    const fk_entity own = ask(world, 1, "Ann\nsecret").ship;
    assert_null(ask(world, 2, "Bob").refusal);
    const char *const claims[] = {"Ann", "Ann\nsecre", "Bob", "bot 1"};
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        assert_string_equal(ask(world, 3, claims[i]).refusal, "that name is taken");
    const admission again = ask(world, 3, "Ann\nsecret");
    assert_int_equal(again.ship.bits, own.bits);
    assert_int_equal(again.replaced.bits, 1);
    game_remove_player(world, (fk_peer){1});
    assert_true(fk_world_is_alive(world, own));
    fk_world_free(world);
}

TEST(ships_of_a_loaded_game_wait_half_a_minute_for_their_players) {
    start("Bob");
    fk_world *world = sim.game.world;
    game_await_players(world);
    assert_int_equal(ask(world, ann->links.peer.bits, "Ann").player, 1);
    play(30 * TICK_RATE, (controls){0});
    assert_int_equal(fk_world_count_of(world, ship_id), 2);
    play(1, (controls){0});
    assert_int_equal(fk_world_count_of(world, ship_id), 1);
    assert_true(game_ship_of(world, 1).bits != 0);
    simulation_close(&sim);
}

TEST(bolt_and_its_cost_show_at_once_and_need_no_correction) {
    start("Bob");
    const fk_world *drawn = fk_play_world(ann->game.play);
    const int bolts = count_of(drawn, BOLTS);
    const uint64_t corrections = fk_play_stats_of(ann->game.play).corrections;
    play(3, (controls){.fire = true});
    assert_int_equal(count_of(drawn, BOLTS), bolts - 1);
    assert_int_equal(count_of(sim.game.world, BOLTS), bolts);
    for (int tick = 0; tick < 30; tick++) {
        assert_int_equal(fk_world_count_of(drawn, bolt_id), 1);
        play(1, (controls){RIGHT, .boost = true});
    }
    assert_int_equal(count_of(sim.game.world, BOLTS), bolts - 1);
    play(TICK_RATE, (controls){.rudder = LEFT});
    assert_int_equal(fk_play_stats_of(ann->game.play).corrections, corrections);
    simulation_close(&sim);
}

// Bob crosses Ann's course. By the time that her shot reaches the server, he is well past it.
TEST(laser_hits_the_ship_where_it_was_drawn) {
    start("Bob");
    fk_world *world = sim.game.world;
    const fk_world *drawn = fk_play_world(ann->game.play);
    const fk_entity shooter = game_ship_of(world, 1), victim = game_ship_of(world, 2);
    *body_on(world, shooter, body_id) = (body){200, 500, 0};
    *body_on(world, victim, body_id) = (body){480, 400, 90};
    play(TICK_RATE / 2, (controls){0});
    for (int tick = 0; body_on(drawn, victim, body_id)->y < 500; tick++) {
        assert_true(tick < 2 * TICK_RATE);
        play(1, (controls){0});
    }
    play(1, (controls){.laser = true});
    for (int tick = 0; laser_record_on(world, shooter, laser_record_id)->shots == 0; tick++) {
        assert_true(tick < TICK_RATE);
        play(1, (controls){0});
    }
    assert_true(body_on(world, victim, body_id)->y > 500 + 1.5 * SHIP_RADIUS);
    assert_int_equal(hull_on(world, victim, hull_id)->health, 70);
    simulation_close(&sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_or_taken_name_is_refused_with_the_reason),
        cmocka_unit_test(chat_comes_under_the_senders_real_name_and_with_no_control_character),
        cmocka_unit_test(player_who_leaves_takes_its_ship_along),
        cmocka_unit_test(ship_is_taken_over_only_with_its_token),
        cmocka_unit_test(ships_of_a_loaded_game_wait_half_a_minute_for_their_players),
        cmocka_unit_test(bolt_and_its_cost_show_at_once_and_need_no_correction),
        cmocka_unit_test(laser_hits_the_ship_where_it_was_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
