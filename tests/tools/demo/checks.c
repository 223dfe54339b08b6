// That `firkin demo` would notice what it looks for.
#include "demo/comparison.h"
#include "demo/demo.h"
#include "demo/motion.h"
#include "ships/spawn.h"
#include "support/support.h"

enum { PLAYER = 1, ENEMY, FRIEND };

typedef struct worlds {
    fk_world *server, *client;
    fk_entity own, enemy, friend, far;
} worlds;

static fk_entity place_ship(fk_world *world, uint32_t owner, float x) {
    const fk_entity self = game_spawn_ship(world, owner, (fk_string32){"ship"});
    body *at = body_on(world, self, body_id);
    assert_non_null(at);
    *at = (body){.x = x};
    assert_ok(fk_quantize(&body_schema, at));
    return self;
}

// The client has just what PLAYER should.
static worlds make_worlds(void) {
    worlds w;
    assert_ok(game_create_world(&w.server));
    assert_ok(game_create_world(&w.client));
    assert_ok(fk_world_add(w.server, fk_singleton(), luck_id, NULL));
    w.own = place_ship(w.server, PLAYER, 0);
    w.enemy = place_ship(w.server, ENEMY, 100);
    w.friend = place_ship(w.server, FRIEND, SIGHT - 10);
    w.far = place_ship(w.server, BLUE_BOTS, 2 * SIGHT);
    const fk_entity near[] = {w.own, w.enemy, w.friend};
    assert_ok(fk_world_copy_entities(w.client, w.server, near, COUNT_OF(near)));
    for (size_t i = 0; i < COUNT_OF(near); i++) {
        assert_true(fk_world_remove(w.client, near[i], laser_record_id));
        if (i > 0) assert_true(fk_world_remove(w.client, near[i], engine_id));
        if (i > 0) assert_true(fk_world_remove(w.client, near[i], cargo_id));
    }
    assert_true(fk_world_remove(w.client, w.enemy, hull_id));
    assert_int_equal(count_disagreements(w.server, w.client, PLAYER), 0);
    assert_int_equal(count_leaks(w.client, PLAYER), 0);
    return w;
}

static void free_worlds(const worlds *w) {
    fk_world_free(w->server);
    fk_world_free(w->client);
}

TEST(wrong_values_are_disagreements) {
    const worlds w = make_worlds();
    game_stow(w.client, w.own, BOLTS);
    body_on(w.client, w.enemy, body_id)->y += 0.01F;
    hull_on(w.client, w.friend, hull_id)->health--;
    match_on(w.client, fk_singleton(), match_id)->red_score++;
    assert_int_equal(count_disagreements(w.server, w.client, PLAYER), 4);
    free_worlds(&w);
}

TEST(wrong_owners_and_missing_or_extra_entities_are_disagreements) {
    const worlds w = make_worlds();
    assert_ok(fk_world_set_owner(w.client, w.enemy, ENEMY + 2));
    assert_true(fk_world_destroy(w.client, w.friend));
    assert_true(fk_world_spawn_local(w.client).bits != 0);
    assert_int_equal(count_disagreements(w.server, w.client, PLAYER), 3);
    free_worlds(&w);
}

TEST(ship_that_is_shown_in_the_fog_is_a_disagreement) {
    const worlds w = make_worlds();
    *body_on(w.server, w.enemy, body_id) = *body_on(w.server, w.far, body_id);
    *body_on(w.client, w.enemy, body_id) = *body_on(w.server, w.far, body_id);
    assert_int_equal(count_disagreements(w.server, w.client, PLAYER), 1);
    free_worlds(&w);
}

TEST(private_components_are_leaks) {
    const worlds w = make_worlds();
    assert_ok(fk_world_add(w.client, w.enemy, hull_id, NULL));
    assert_ok(fk_world_add(w.client, w.friend, cargo_id, NULL));
    assert_ok(fk_world_add(w.client, w.friend, engine_id, NULL));
    assert_ok(fk_world_add(w.client, w.own, laser_record_id, NULL));
    assert_ok(fk_world_add(w.client, fk_singleton(), luck_id, NULL));
    assert_int_equal(count_leaks(w.client, PLAYER), 5);
    free_worlds(&w);
}

TEST(frame_is_frozen_while_another_ship_moves_only_on_the_server) {
    const worlds w = make_worlds();
    places drawn, truth;
    assert_ok(places_init(&drawn, fk_heap(), 0));
    assert_ok(places_init(&truth, fk_heap(), 0));
    assert_ok(remember_places(&drawn, w.client));
    assert_ok(remember_places(&truth, w.server));
    body_on(w.server, w.own, body_id)->x++;
    assert_false(is_frozen_frame(w.client, &drawn, w.server, &truth, PLAYER));
    body_on(w.server, w.enemy, body_id)->x++;
    assert_true(is_frozen_frame(w.client, &drawn, w.server, &truth, PLAYER));
    body_on(w.client, w.enemy, body_id)->y += 0.01F;
    assert_false(is_frozen_frame(w.client, &drawn, w.server, &truth, PLAYER));
    places_free(&drawn);
    places_free(&truth);
    free_worlds(&w);
}

TEST(mismatch_or_leak_fails_the_command) {
    FILE *out = tmpfile();
    assert_non_null(out);
    const demo_options options = {.network.clients = 1, .ticks = 1};
    assert_int_equal(demo_report(&(demo_totals){.options = options}, out), 0);
    assert_int_equal(demo_report(&(demo_totals){options, .mismatches = 1}, out), 1);
    assert_int_equal(demo_report(&(demo_totals){options, .leaks = 1}, out), 1);
    assert_int_equal(fclose(out), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_values_are_disagreements),
        cmocka_unit_test(wrong_owners_and_missing_or_extra_entities_are_disagreements),
        cmocka_unit_test(ship_that_is_shown_in_the_fog_is_a_disagreement),
        cmocka_unit_test(private_components_are_leaks),
        cmocka_unit_test(frame_is_frozen_while_another_ship_moves_only_on_the_server),
        cmocka_unit_test(mismatch_or_leak_fails_the_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
