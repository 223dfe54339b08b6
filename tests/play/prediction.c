// What a client predicts, when it goes back, and what it draws meanwhile.
#include "support/hosts.h"
#include "support/match.h"

#include <math.h>
#include <stdio.h>

static dice rng;

static void mash(seat *s) {
    if (roll(&rng, 12) == 0) s->controls.push = (int8_t)((int)roll(&rng, 3) - 1);
    s->controls.fire = roll(&rng, 9) == 0;
}

static seat *begin(link_quality link) {
    begin_match(NULL);
    seat *s = join(link);
    run(150);
    return s;
}

static size_t bolts_drawn(const seat *s) {
    return fk_world_count_of(drawn_by(s), BOLT);
}

static const body *predicted_body(const seat *s) {
    return body_on(fk_play_predicted_world(s->play), s->pawn, BODY);
}

static void fire_once(seat *s) {
    s->controls.fire = true;
    run(1);
    s->controls.fire = false;
}

TEST(untouched_player_is_never_corrected_while_its_inputs_are_on_time) {
    size_t clean_spells = 0;
    for (size_t i = 0; i < 9; i++) {
        seat *s = begin(usual_links[i % 3]);
        s->frame_time = i / 3 == 0 ? 1 : i / 3 == 1 ? 2 : 60.0 / 144;
        (void)spawn_drone(0);
        rng = (dice){i};
        game.before_frame = mash;
        run(120);
        for (int spell = 0; spell < 6; spell++) {
            // A late input is corrected a round trip later.
            const uint64_t late = s->late_inputs;
            run(60);
            const uint64_t corrections = play_stats(s).corrections;
            run(240);
            if (s->late_inputs != late) continue;
            if (play_stats(s).corrections != corrections)
                fail_msg("%s", fk_play_correction(s->play));
            clean_spells++;
        }
        assert_true(pawn_on(game.world, s->pawn, PAWN)->shots > 80);
        end_match();
    }
    assert_in_range(clean_spells, 45, 54);
}

TEST(nothing_is_stepped_again_while_the_server_agrees) {
    seat *s = begin(usual_links[1]);
    const fk_play_stats before = play_stats(s);
    const uint64_t first_runs = s->first_runs;
    s->controls.push = 1;
    run(600);
    assert_int_equal(play_stats(s).repeats, before.repeats);
    assert_int_equal(s->first_runs - first_runs, play_stats(s).ticks - before.ticks);
    assert_string_equal(fk_play_correction(s->play), "");
    assert_true(predicted_body(s)->x > body_on(s->world, s->pawn, BODY)->x + 6);
    end_match();
}

TEST(input_shows_at_once_however_far_the_server_is) {
    seat *s = begin((link_quality){20, 0, 0});
    const float start = body_on(drawn_by(s), s->pawn, BODY)->x;
    s->controls.push = 1;
    run(2);
    assert_true(body_on(drawn_by(s), s->pawn, BODY)->x > start);
    assert_near(body_on(game.world, s->pawn, BODY)->x, start, 0);
    end_match();
}

static float last_y, largest_step;

static void watch_y(seat *s) {
    const float y = body_on(drawn_by(s), s->pawn, BODY)->y;
    largest_step = fmaxf(largest_step, fabsf(y - last_y));
    last_y = y;
}

TEST(push_by_the_server_is_corrected_once_explained_and_smoothed) {
    seat *s = begin((link_quality){5, 0, 0});
    last_y = largest_step = 0;
    game.after_frame = watch_y;
    body_edit(game.world, s->pawn, BODY)->y = 2;
    run(8);
    assert_int_equal(play_stats(s).corrections, 1);
    assert_string_equal(fk_play_correction(s->play), "1v1.body.y: 0 != 2");
    assert_near(predicted_body(s)->y, 2, 0);
    assert_true(last_y > 0 && last_y < 1.5);
    run(60);
    assert_int_equal(play_stats(s).corrections, 1);
    assert_near(last_y, 2, 0);
    assert_near(largest_step, 0, 0.4);
    end_match();
}

TEST(teleport_by_the_server_is_not_smoothed) {
    seat *s = begin((link_quality){5, 0, 0});
    s->controls.push = 1;
    run(60);
    body_edit(game.world, s->pawn, BODY)->x += 5000;
    for (int tick = 0; tick < 30; tick++) {
        run(1);
        assert_near(body_on(drawn_by(s), s->pawn, BODY)->x, predicted_body(s)->x, 1.1);
    }
    assert_true(predicted_body(s)->x > 5000);
    end_match();
}

TEST(container_is_predicted_and_corrected) {
    seat *s = begin((link_quality){5, 0, 0});
    shot_log log;
    fire_once(s);
    assert_ok(shot_log_on(&log, drawn_by(s), s->pawn, SHOT_LOG));
    assert_int_equal(shot_log_count(&log), 1);
    run(30);
    assert_int_equal(play_stats(s).corrections, 0);
    assert_ok(shot_log_edit(&log, game.world, s->pawn, SHOT_LOG));
    const uint32_t tick = *shot_log_first(&log);
    *shot_log_first(&log) = 7;
    fire_once(s);
    run(8);
    char words[64];
    (void)snprintf(words, sizeof words, "1v1.shot_log[0]: %u != 7", (unsigned)tick);
    assert_string_equal(fk_play_correction(s->play), words);
    assert_ok(shot_log_on(&log, drawn_by(s), s->pawn, SHOT_LOG));
    assert_int_equal(shot_log_count(&log), 2);
    assert_int_equal(*shot_log_first(&log), 7);
    end_match();
}

TEST(unsent_field_goes_back_with_the_rest) {
    seat *s = begin((link_quality){5, 0, 0});
    const uint64_t ticks = play_stats(s).ticks,
                   steps = pawn_on(fk_play_predicted_world(s->play), s->pawn, PAWN)->steps;
    body_edit(game.world, s->pawn, BODY)->y = 2;
    run(30);
    assert_int_equal(play_stats(s).corrections, 1);
    assert_int_equal(pawn_on(fk_play_predicted_world(s->play), s->pawn, PAWN)->steps - steps,
                     play_stats(s).ticks - ticks);
    end_match();
}

static size_t counts[FK_DRAWN_CONFIRMED + 1];

// Gives each bolt a sprite, as a game would, and checks that it keeps it.
static void dress(seat *s) {
    for (fk_drawn_event event; fk_play_event(s->play, &event);) {
        counts[event.kind]++;
        if (event.kind == FK_DRAWN_SPAWNED)
            assert_ok(body_add_to(drawn_by(s), event.entity, SPRITE, (body){7, 0, 0}));
        if (event.kind == FK_DRAWN_DESTROYED)
            assert_non_null(body_on_destroyed(event.destroyed, SPRITE));
        if (event.kind != FK_DRAWN_CONFIRMED) continue;
        assert_true(fk_entity_is_local(event.former) && !fk_entity_is_local(event.entity));
        assert_false(fk_world_is_alive(drawn_by(s), event.former));
        assert_true(fk_world_has(drawn_by(s), event.entity, SPRITE));
    }
}

static void begin_dressing(void) {
    memset(counts, 0, sizeof counts);
    game.after_frame = dress;
}

static void assert_one_bolt_flies(const seat *s, int ticks, double tolerance) {
    for (float last = NAN; ticks-- > 0; run(1)) {
        assert_int_equal(bolts_drawn(s), 1);
        const fk_entity drawn = fk_world_entity_at(drawn_by(s), BOLT, 0);
        const float x = body_on(drawn_by(s), drawn, BODY)->x;
        if (!isnan(last)) assert_near(x - last, 1.5, tolerance);
        last = x;
    }
}

TEST(predicted_spawn_becomes_the_servers_with_no_double_and_no_flicker) {
    for (size_t i = 0; i < 3; i++) {
        seat *s = begin(usual_links[i]);
        begin_dressing();
        fire_once(s);
        run(1);
        assert_int_equal(pawn_on(drawn_by(s), s->pawn, PAWN)->last_bolt.bits,
                         fk_world_entity_at(drawn_by(s), BOLT, 0).bits);
        assert_one_bolt_flies(s, BOLT_LIFE - 4, 0.1);
        const fk_entity servers = fk_world_entity_at(game.world, BOLT, 0);
        assert_true(fk_world_is_alive(drawn_by(s), servers));
        assert_int_equal(pawn_on(drawn_by(s), s->pawn, PAWN)->last_bolt.bits, servers.bits);
        run(100);
        assert_int_equal(bolts_drawn(s), 0);
        for (size_t kind = FK_DRAWN_SPAWNED; kind <= FK_DRAWN_CONFIRMED; kind++)
            assert_int_equal(counts[kind], 1);
        assert_int_equal(s->shot_sounds, 1);
        assert_int_equal(play_stats(s).corrections, 0);
        end_match();
    }
}

TEST(rapid_fire_draws_each_bolt_once) {
    for (size_t i = 0; i < 4; i++) {
        // On the last link, a bolt is gone before the server has confirmed it.
        seat *s = begin(i < 3 ? usual_links[i] : (link_quality){BOLT_LIFE / 2.0 + 3, 0, 0});
        begin_dressing();
        rng = (dice){i};
        game.before_frame = mash;
        run(1200);
        game.before_frame = NULL;
        s->controls.fire = false;
        run(120);
        assert_int_equal(s->shot_sounds, pawn_on(game.world, s->pawn, PAWN)->shots);
        assert_int_equal(counts[FK_DRAWN_SPAWNED], s->shot_sounds);
        assert_int_equal(counts[FK_DRAWN_DESTROYED], s->shot_sounds);
        end_match();
    }
}

TEST(spawn_whose_input_came_late_is_still_drawn_once) {
    seat *s = begin((link_quality){5, 0, 0});
    begin_dressing();
    s->stalled_until = match_time() + 10;
    fire_once(s);
    run(1);
    assert_one_bolt_flies(s, BOLT_LIFE - 4, 3);
    run(100);
    assert_int_equal(pawn_on(game.world, s->pawn, PAWN)->shots, 1);
    assert_true(play_stats(s).corrections > 0);
    for (size_t kind = FK_DRAWN_SPAWNED; kind <= FK_DRAWN_CONFIRMED; kind++)
        assert_int_equal(counts[kind], 1);
    end_match();
}

TEST(spawn_that_the_server_does_not_make_goes_away) {
    seat *s = begin((link_quality){5, 0, 0});
    begin_dressing();
    fire_once(s);
    assert_true(fk_world_remove(game.world, s->pawn, PAWN));
    assert_int_equal(bolts_drawn(s), 1);
    run(25);
    assert_int_equal(bolts_drawn(s), 0);
    assert_int_equal(counts[FK_DRAWN_DESTROYED], 1);
    assert_int_equal(counts[FK_DRAWN_CONFIRMED], 0);
    end_match();
}

TEST(effect_in_the_drawn_world_outlasts_a_correction_and_its_sound_plays_once) {
    seat *s = begin((link_quality){8, 0, 0});
    body_edit(game.world, s->pawn, BODY)->y = 2;
    run(3);
    fire_once(s);
    assert_int_equal(fk_world_count_of(drawn_by(s), DRONE), 1);
    run(60);
    assert_int_equal(play_stats(s).corrections, 1);
    assert_int_equal(fk_world_count_of(drawn_by(s), DRONE), 1);
    assert_int_equal(s->shot_sounds, 1);
    end_match();
}

TEST(press_between_two_ticks_is_not_lost) {
    seat *s = begin(usual_links[0]);
    s->frame_time = 1.0 / 6;
    run(1);
    for (int shot = 0; shot < 12; shot++) {
        s->controls.fire = true;
        run(1.0 / 6);
        s->controls.fire = false;
        run(5);
    }
    assert_int_equal(pawn_on(game.world, s->pawn, PAWN)->shots, 12);
    end_match();
}

TEST(entity_is_predicted_while_it_is_owned_or_marked) {
    seat *s = begin((link_quality){10, 0, 0});
    const fk_entity cart = spawn_body((body){0, 0, 1});
    for (int turn = 0; turn < 5; turn++) {
        assert_ok(fk_world_set_owner(game.world, cart, turn == 1 ? 1 : 2));
        if (turn == 3) assert_ok(fk_world_add(game.world, cart, BALL, NULL));
        if (turn == 4) assert_true(fk_world_remove(game.world, cart, BALL));
        for (int tick = 0; tick < 60; tick++) {
            run(1);
            if (turn > 0) assert_true(fk_world_is_alive(drawn_by(s), cart));
        }
        assert_int_equal(fk_world_is_alive(fk_play_predicted_world(s->play), cart), turn % 2);
        assert_near(body_on(drawn_by(s), cart, BODY)->x - body_on(game.world, cart, BODY)->x,
                    turn % 2 ? 11.5 : -11.5, 1.5);
    }
    fk_world_destroy(game.world, s->pawn);
    run(12);
    assert_false(fk_world_is_alive(drawn_by(s), s->pawn));
    assert_string_equal(fk_play_correction(s->play), "1v1: present != absent");
    end_match();
}

TEST(pawn_may_name_a_spawn_that_arrives_after_it) {
    seat *s = begin((link_quality){3, 0, 0});
    for (int i = 0; i < 150; i++) (void)spawn_drone(i);
    assert_ok(fk_server_set_budget(game.server, s->peer, 150));
    assert_ok(fk_server_set_priority(game.server, s->peer, s->pawn, 100));
    run(200);
    begin_dressing();
    for (int shot = 0; shot < 20; shot++, run(25)) fire_once(s);
    assert_int_equal(counts[FK_DRAWN_CONFIRMED], s->shot_sounds);
    assert_int_equal(play_stats(s).corrections, 0);
    end_match();
}

TEST(component_that_the_client_no_longer_gets_leaves_a_predicted_entity) {
    seat *s = begin((link_quality){3, 0, 0});
    assert_ok(fk_world_add(game.world, s->pawn, BALL, NULL));
    assert_ok(fk_world_set_owner(game.world, s->pawn, 2));
    run(30);
    assert_true(fk_world_is_alive(fk_play_predicted_world(s->play), s->pawn));
    assert_false(fk_world_has(drawn_by(s), s->pawn, PAWN));
    end_match();
}

TEST(singleton_is_predicted_if_it_is_marked) {
    seat *s = begin((link_quality){5, 0, 0});
    assert_ok(body_add_to(game.world, fk_singleton(), BODY, (body){0, 0, 1}));
    assert_ok(fk_world_add(game.world, fk_singleton(), BALL, NULL));
    run(30);
    const uint64_t corrections = play_stats(s).corrections;
    run(200);
    assert_int_equal(play_stats(s).corrections, corrections);
    assert_near(body_on(drawn_by(s), fk_singleton(), BODY)->x -
                    body_on(game.world, fk_singleton(), BODY)->x,
                6.5, 1.5);
    end_match();
}

TEST(predicted_entity_that_goes_out_of_sight_is_told_as_hidden_and_is_no_correction) {
    seat *s = begin((link_quality){3, 0, 0});
    assert_ok(fk_server_set_priority(game.server, s->peer, s->pawn, 0));
    fk_drawn_event event;
    for (int tick = 0; !fk_play_event(s->play, &event); tick++, run(1))
        assert_in_range(tick, 0, 10);
    assert_int_equal(event.kind, FK_DRAWN_DESTROYED);
    assert_true(event.is_hidden);
    assert_int_equal(play_stats(s).corrections, 0);
    end_match();
}

TEST(pause_keeps_what_is_not_sent) {
    seat *s = begin(usual_links[0]);
    const uint32_t steps = pawn_on(fk_play_predicted_world(s->play), s->pawn, PAWN)->steps;
    s->paused_until = match_time() + 20;
    run(25);
    assert_in_range(pawn_on(fk_play_predicted_world(s->play), s->pawn, PAWN)->steps, steps + 1,
                    steps + 26);
    end_match();
}

TEST(new_connection_ends_every_drawn_entity_though_its_id_comes_back_at_once) {
    begin_match(NULL);
    begin_dressing();
    const seat *s = join(usual_links[0]);
    game.has_strays = true;
    (void)spawn_drone(0);
    run(60);
    assert_ok(fk_server_rejoin(game.server, s->peer, 1));
    run(40);
    assert_int_equal(counts[FK_DRAWN_DESTROYED], 2);
    assert_int_equal(counts[FK_DRAWN_SPAWNED], 4);
    end_match();
}

TEST(prediction_and_interpolation_can_be_switched_off_and_on) {
    seat *s = begin((link_quality){10, 0, 0});
    const fk_entity other = spawn_drone(0);
    s->controls.push = 1;
    fk_play_switch(s->play, (fk_play_switches){true, true});
    run(100);
    assert_near(body_on(drawn_by(s), s->pawn, BODY)->x, body_on(s->world, s->pawn, BODY)->x, 0);
    assert_near(body_on(drawn_by(s), other, BODY)->x, body_on(s->world, other, BODY)->x, 0);
    fk_play_switch(s->play, (fk_play_switches){0});
    run(100);
    assert_true(body_on(drawn_by(s), s->pawn, BODY)->x > body_on(game.world, s->pawn, BODY)->x + 8);
    assert_int_equal(play_stats(s).corrections, 0);
    end_match();
}

TEST(controls_out_of_range_are_refused_and_the_last_ones_used) {
    seat *s = begin(usual_links[0]);
    s->controls.push = 1;
    run(1);
    assert_int_equal(fk_play_advance(s->play, 1.0 / TICK_RATE, &(controls){.push = 5}),
                     FK_TOO_LARGE);
    assert_int_equal(fk_play_advance(s->play, 1.0 / TICK_RATE, &(controls){.aim_x = NAN}),
                     FK_INVALID);
    assert_near(predicted_body(s)->speed, 0.0717 * (1 + 0.93 + 0.93 * 0.93), 0.002);
    end_match();
}

static void meddle(const fk_tick *tick) {
    const fk_entity victim =
        fk_world_entity_at(tick->world, BODY, roll(&rng, fk_world_count_of(tick->world, BODY)));
    const uint32_t choice = roll(&rng, 40);
    if (choice < 2) body_edit(tick->world, victim, BODY)->y += 1;
    if (choice == 2 && !fk_world_has(tick->world, victim, PAWN))
        fk_world_destroy(tick->world, victim);
    if (choice == 3)
        assert_ok(fk_world_set_owner(tick->world, spawn_body((body){0, 0, 0}), roll(&rng, 3)));
    if (choice == 4 && !fk_world_has(tick->world, victim, PAWN))
        assert_ok(fk_world_set_owner(tick->world, victim, roll(&rng, 3)));
    if (choice == 5 && !fk_world_has(tick->world, victim, PAWN))
        (void)fk_world_set_parent(tick->world, victim, game.seats[roll(&rng, 2)].pawn);
}

static void assert_draws_what_it_has(const seat *s) {
    assert_int_equal(fk_world_count_of(drawn_by(s), BODY), fk_world_count_of(s->world, BODY));
    for (fk_query q = fk_world_query(s->world, &BODY, 1); fk_query_next(&q);) {
        assert_true(fk_world_is_alive(drawn_by(s), q.entity));
        assert_memory_equal(body_on(drawn_by(s), q.entity, BODY), body_in(&q, BODY), sizeof(body));
        assert_int_equal(fk_world_owner(drawn_by(s), q.entity), fk_world_owner(s->world, q.entity));
        assert_int_equal(fk_world_parent(drawn_by(s), q.entity).bits,
                         fk_world_parent(s->world, q.entity).bits);
    }
}

static void calm_down(void) {
    game.on_step = NULL;
    game.before_frame = NULL;
    for (size_t i = 0; i < 2; i++) game.seats[i].controls = (controls){0};
    run(100);
    for (fk_query q = fk_world_query(game.world, &BODY, 1); fk_query_next(&q);)
        body_edit(game.world, q.entity, BODY)->speed = 0;
    run(300);
    for (size_t i = 0; i < 2; i++) assert_draws_what_it_has(&game.seats[i]);
}

TEST(drawn_world_ends_as_the_servers_whatever_has_happened) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        rng = (dice){seed};
        begin_match(NULL);
        game.seed = 10 * seed;
        for (size_t i = 0; i < 2; i++)
            assert_ok(fk_server_set_budget(game.server, join(usual_links[(seed + i) % 3])->peer,
                                           seed % 2 ? 90 : 0));
        game.on_step = meddle;
        game.before_frame = mash;
        for (int spell = 0; spell < 20; spell++) {
            seat *s = &game.seats[roll(&rng, 2)];
            const uint32_t choice = roll(&rng, 8);
            if (choice == 0) s->paused_until = match_time() + roll(&rng, 90);
            if (choice == 1) s->stalled_until = match_time() + roll(&rng, 90);
            if (choice == 2)
                fk_play_switch(s->play, (fk_play_switches){roll(&rng, 2), roll(&rng, 2)});
            if (choice == 3) s->frame_time = 0.25 * (1 + roll(&rng, 12));
            run(50);
        }
        calm_down();
        end_match();
    }
}

TEST(lack_of_memory_leaves_no_lasting_trace) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        strict_host host = {0};
        rng = (dice){seed};
        begin_match_in(strict_allocator(&host), NULL);
        game.may_fail = true;
        for (size_t i = 0; i < 2; i++) (void)join(usual_links[(seed + i) % 2]);
        game.on_step = meddle;
        game.before_frame = mash;
        for (int spell = 0; spell < 150; spell++) {
            host.is_rationed = spell % 3 != 0;
            host.ration = roll(&rng, 4);
            run(4);
        }
        assert_true(host.refusals > 10);
        host.is_rationed = false;
        calm_down();
        end_match();
        assert_int_equal(host.live_blocks, 0);
    }
}

static void repeat_moves(seat *s) {
    s->controls = (controls){.push = s->frames / 50 % 2 ? 1 : -1, .fire = s->frames % 10 == 0};
    if (s->frames % 25 == 0) body_edit(game.world, s->pawn, BODY)->y = (float)(s->frames % 100);
    if (s->frames % 20 == 0) assert_ok(fk_client_send(s->client, REPLY, &(note){.number = 1}));
    for (fk_message message; fk_server_message(game.server, &message);)
        assert_ok(fk_server_send(game.server, (fk_peer){0}, NOTE, message.value));
    for (fk_message message; fk_play_message(s->play, &message);)
        assert_int_equal(message.type, NOTE);
}

TEST(warm_server_and_client_allocate_nothing) {
    meter memory = {0};
    begin_match_in(metered(&memory), NULL);
    seat *s = join((link_quality){4, 0, 0});
    for (int i = 0; i < 20; i++) (void)spawn_drone(i);
    game.before_frame = repeat_moves;
    run(2500);
    const uint64_t corrections = play_stats(s).corrections;
    memory.requests = 0;
    run(500);
    assert_int_equal(play_stats(s).corrections - corrections, 20);
    assert_int_equal(memory.requests, 0);
    end_match();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untouched_player_is_never_corrected_while_its_inputs_are_on_time),
        cmocka_unit_test(nothing_is_stepped_again_while_the_server_agrees),
        cmocka_unit_test(input_shows_at_once_however_far_the_server_is),
        cmocka_unit_test(push_by_the_server_is_corrected_once_explained_and_smoothed),
        cmocka_unit_test(teleport_by_the_server_is_not_smoothed),
        cmocka_unit_test(container_is_predicted_and_corrected),
        cmocka_unit_test(unsent_field_goes_back_with_the_rest),
        cmocka_unit_test(predicted_spawn_becomes_the_servers_with_no_double_and_no_flicker),
        cmocka_unit_test(rapid_fire_draws_each_bolt_once),
        cmocka_unit_test(spawn_whose_input_came_late_is_still_drawn_once),
        cmocka_unit_test(spawn_that_the_server_does_not_make_goes_away),
        cmocka_unit_test(effect_in_the_drawn_world_outlasts_a_correction_and_its_sound_plays_once),
        cmocka_unit_test(press_between_two_ticks_is_not_lost),
        cmocka_unit_test(entity_is_predicted_while_it_is_owned_or_marked),
        cmocka_unit_test(pawn_may_name_a_spawn_that_arrives_after_it),
        cmocka_unit_test(component_that_the_client_no_longer_gets_leaves_a_predicted_entity),
        cmocka_unit_test(singleton_is_predicted_if_it_is_marked),
        cmocka_unit_test(
            predicted_entity_that_goes_out_of_sight_is_told_as_hidden_and_is_no_correction),
        cmocka_unit_test(pause_keeps_what_is_not_sent),
        cmocka_unit_test(new_connection_ends_every_drawn_entity_though_its_id_comes_back_at_once),
        cmocka_unit_test(prediction_and_interpolation_can_be_switched_off_and_on),
        cmocka_unit_test(controls_out_of_range_are_refused_and_the_last_ones_used),
        cmocka_unit_test(drawn_world_ends_as_the_servers_whatever_has_happened),
        cmocka_unit_test(lack_of_memory_leaves_no_lasting_trace),
        cmocka_unit_test(warm_server_and_client_allocate_nothing),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    is_match_tracked = true;
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
