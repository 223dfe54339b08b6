// What a client draws of the entities that it does not predict, and what the server makes of that.
#include "support/match.h"

#include <firkin/list.h>
#include <firkin/rewinder.h>

#include <math.h>

static fk_interpolator *interpolator;

static void advance(seat *s) {
    assert_ok(fk_interpolator_advance(interpolator, s->frame_time / TICK_RATE));
}

// With an interpolator alone, and four frames to a tick.
static seat *begin_with(link_quality link, size_t budget) {
    begin_match(NULL);
    game.is_bare = true;
    game.before_frame = advance;
    seat *s = join_with(link, &(fk_peer_options){.bytes_per_tick = budget}, NULL);
    s->frame_time = 0.25;
    assert_ok(fk_interpolator_create(&interpolator, s->client));
    return s;
}

static seat *begin(void) {
    seat *s = begin_with((link_quality){3, 0, 0}, 0);
    run(100);
    return s;
}

static void end(void) {
    fk_interpolator_free(interpolator);
    end_match();
}

static fk_world *drawn(void) {
    return fk_interpolator_world(interpolator);
}

static double drawn_time(void) {
    const fk_moment now = fk_interpolator_now(interpolator);
    return (double)now.tick + now.fraction;
}

static double next_tick(void) {
    return (double)fk_server_current_tick(game.server) + 1;
}

static void run_until_drawn(double tick) {
    while (drawn_time() < tick) run(0.25);
}

TEST(entity_is_drawn_where_it_was_at_the_drawn_time) {
    for (size_t i = 0; i < 3; i++) {
        (void)begin_with(usual_links[i], 0);
        const fk_entity one = spawn_drone(0);
        run(200);
        for (int frame = 0; frame < 2000; frame++, run(0.25)) {
            const body expected = drone_at((drone){0, 100}, drawn_time());
            assert_near(body_on(drawn(), one, BODY)->x, expected.x, i ? 0.5 : 0.02);
        }
        end();
    }
}

static quaternion about_z(double degrees, float sign) {
    const double half = degrees * acos(-1) / 360;
    return (quaternion){0, 0, sign * (float)sin(half), sign * (float)cos(half)};
}

TEST(angles_and_rotations_go_the_short_way_and_integers_in_steps) {
    (void)begin();
    const fk_entity one = spawn_body((body){0});
    assert_ok(pose_add_to(game.world, one, POSE, (pose){350, about_z(-110, 1), 10}));
    run(10);
    const double tick = next_tick();
    // The largest part changes, so the two arrive with opposite signs.
    *pose_edit(game.world, one, POSE) = (pose){30, about_z(-70, -1), 20};
    size_t frames_between = 0;
    for (run_until_drawn(tick - 1); drawn_time() < tick; run(0.25), frames_between++) {
        const double share = drawn_time() - (tick - 1);
        const pose *now = pose_on(drawn(), one, POSE);
        const quaternion expected = about_z(-110 + 40 * share, 1);
        assert_near(remainder(now->yaw - (350 + 40 * share), 360), 0, 0.1);
        assert_near(now->yaw, 180, 180);
        assert_near(fabsf(now->turn.z * expected.z + now->turn.w * expected.w), 1, 1e-4);
        assert_int_equal(now->stance, 10);
    }
    assert_int_equal(frames_between, 4);
    assert_int_equal(pose_on(drawn(), one, POSE)->stance, 20);
    end();
}

TEST(entity_does_not_slide_across_a_teleport) {
    for (int speed = 0; speed < 2; speed++) {
        (void)begin();
        const fk_entity one = spawn_body((body){0, 0, (float)speed});
        run(10);
        const double start = next_tick() - 11, tick = next_tick();
        body_edit(game.world, one, BODY)->x += 100;
        for (int frame = 0; frame < 80; frame++, run(0.25))
            assert_near(body_on(drawn(), one, BODY)->x,
                        speed * (drawn_time() - start) + (drawn_time() >= tick ? 100 : 0), 0.01);
        end();
    }
}

TEST(start_is_not_smeared_over_the_rest_before_it) {
    (void)begin();
    (void)spawn_body((body){0, 0, 1});
    const fk_entity one = spawn_body((body){0});
    run(50);
    const double start = next_tick() - 1;
    body_edit(game.world, one, BODY)->speed = 1;
    for (int frame = 0; frame < 80; frame++, run(0.25))
        assert_near(body_on(drawn(), one, BODY)->x, fmax(drawn_time() - start, 0), 0.01);
    end();
}

TEST(entity_goes_on_briefly_when_packets_stop) {
    seat *s = begin();
    const fk_entity one = spawn_body((body){0, 0, 1});
    run(50);
    s->stalled_until = INFINITY;
    const float last = body_on(s->world, one, BODY)->x;
    run(5);
    assert_near(body_on(drawn(), one, BODY)->x,
                last + drawn_time() - (double)fk_client_newest_tick(s->client), 0.01);
    run(100);
    assert_near(body_on(drawn(), one, BODY)->x, last + TICK_RATE / 8.0, 0.01);
    end();
}

TEST(spawn_message_and_removal_show_at_their_ticks) {
    seat *s = begin_with((link_quality){3, 4, 0}, 0);
    run(200);
    set_link(s, (link_quality){3, 0, 0});
    run(10);
    const double tick = next_tick();
    const fk_entity one = spawn_body((body){0});
    assert_ok(fk_server_send(game.server, s->peer, NOTE, &(note){.about = one}));
    fk_message message;
    fk_drawn_event event;
    size_t frames_ahead = 0;
    for (; drawn_time() < tick; run(0.25)) {
        assert_false(fk_world_is_alive(drawn(), one));
        assert_false(fk_interpolator_message(interpolator, &message));
        frames_ahead += fk_world_is_alive(s->world, one);
    }
    assert_true(frames_ahead > 8);
    assert_true(fk_interpolator_message(interpolator, &message));
    assert_int_equal(message.tick, tick);
    assert_true(fk_interpolator_event(interpolator, &event));
    assert_int_equal(event.kind, FK_DRAWN_SPAWNED);
    assert_ok(body_add_to(drawn(), one, SPRITE, (body){7, 0, 0}));

    const double last = next_tick();
    assert_ok(fk_server_set_priority(game.server, s->peer, one, 0));
    for (; drawn_time() < last; run(0.25)) assert_true(fk_world_is_alive(drawn(), one));
    assert_false(fk_world_is_alive(drawn(), one));
    assert_true(fk_interpolator_event(interpolator, &event));
    assert_int_equal(event.kind, FK_DRAWN_DESTROYED);
    assert_true(event.is_hidden);
    assert_near(body_on_destroyed(event.destroyed, SPRITE)->x, 7, 0);
    assert_false(fk_interpolator_event(interpolator, &event));
    end();
}

static void fidget(const fk_tick *tick) {
    static dice rng;
    for (fk_query q = fk_world_query(tick->world, &POSE, 1); fk_query_next(&q);)
        pose_edit(tick->world, q.entity, POSE)->stance = (int32_t)roll(&rng, 1 << 24);
}

TEST(hundred_movers_on_200_bytes_a_tick_seldom_freeze) {
    enum { MOVERS = 100, FRAMES = 1200 };
    for (size_t i = 0; i < 2; i++) {
        seat *s = begin_with(usual_links[i], 200);
        s->frame_time = 1;
        fk_entity movers[MOVERS];
        body last[MOVERS] = {0};
        for (size_t k = 0; k < MOVERS; k++) {
            movers[k] = spawn_drone((double)k);
            assert_ok(pose_add_to(game.world, movers[k], POSE, (pose){.turn.w = 1}));
        }
        game.on_step = fidget;
        run(2 * TICK_RATE);
        size_t frozen = 0, stale = 0;
        for (int frame = 0; frame < FRAMES; frame++, run(1)) {
            bool is_frozen = false;
            for (size_t k = 0; k < MOVERS; k++) {
                const body *now = body_on(drawn(), movers[k], BODY);
                is_frozen |= now->x == last[k].x && now->y == last[k].y;
                assert_near(hypotf(now->x, now->y), 100, 3);
                stale +=
                    fk_client_entity_tick(s->client, movers[k]) != fk_client_newest_tick(s->client);
                last[k] = *now;
            }
            frozen += is_frozen;
        }
        assert_in_range(s->most_bytes_received, 150, 200);
        assert_true(stale > MOVERS * FRAMES / 3);
        assert_in_range(frozen, 0, FRAMES / 100 - 1);
        end();
    }
}

TEST(delay_is_each_entitys_own) {
    seat *s = begin_with((link_quality){0, 0, 0}, 100);
    for (int i = 0; i < 200; i++) (void)spawn_drone(i);
    const fk_entity often = spawn_body((body){0, 0, 1}), seldom = spawn_body((body){0, 0, 1});
    assert_ok(fk_server_set_priority(game.server, s->peer, often, 100));
    run(900);
    const float x = body_on(game.world, often, BODY)->x;
    assert_near(x - body_on(drawn(), often, BODY)->x, 1.5, 1.5);
    assert_true(x - body_on(drawn(), seldom, BODY)->x > 6);
    end();
}

TEST(outage_leaves_no_lasting_delay) {
    seat *s = begin_with((link_quality){3, 0, 0}, 100);
    for (int i = 0; i < 100; i++) (void)spawn_drone(i);
    const fk_entity one = spawn_body((body){0, 0, 1});
    run(600);
    const float lag = body_on(game.world, one, BODY)->x - body_on(drawn(), one, BODY)->x;
    set_link(s, (link_quality){3, 0, 1});
    run(90);
    set_link(s, (link_quality){3, 0, 0});
    run(300);
    assert_near(body_on(game.world, one, BODY)->x - body_on(drawn(), one, BODY)->x, lag, 5);
    end();
}

TEST(games_own_parent_stays) {
    (void)begin();
    const fk_entity one = spawn_drone(0), scene = fk_world_spawn(drawn());
    run(10);
    assert_ok(fk_world_set_parent(drawn(), one, scene));
    run(10);
    assert_int_equal(fk_world_parent(drawn(), one).bits, scene.bits);
    end();
}

FK_STRUCT(sign, (fk_long_text, words), (float, heights, BOUNDED(3)));
FK_COMPONENT(sign);

TEST(lists_containers_parents_and_the_singleton_are_drawn) {
    fk_world *worlds[2];
    fk_component sign_id;
    for (size_t i = 0; i < 2; i++) {
        worlds[i] = new_match_world(NULL);
        assert_ok(
            fk_world_register(worlds[i],
                              &(fk_component_options){FK_STRUCT_COMPONENT(sign),
                                                      .send = FK_SEND_ALL, .is_singleton = true},
                              &sign_id));
    }
    fk_server *server;
    fk_client *client;
    fk_peer peer;
    assert_ok(fk_server_create(&server, worlds[0], fk_heap(), NULL));
    assert_ok(fk_server_join(server, &(fk_peer_options){.owner = 1}, &peer));
    assert_ok(fk_client_create(&client, worlds[1], fk_heap(), NULL));
    assert_ok(fk_interpolator_create(&interpolator, client));
    const fk_entity child = fk_world_spawn(worlds[0]), parent = fk_world_spawn(worlds[0]);
    assert_ok(fk_world_set_parent(worlds[0], child, parent));
    assert_ok(fk_world_set_owner(worlds[0], child, 1));
    assert_ok(fk_world_add(worlds[0], child, SHOT_LOG, NULL));
    assert_ok(fk_world_add(worlds[0], child, BODY, NULL));
    shot_log log;
    for (uint32_t tick = 1; tick < 100; tick++) {
        sign *shown = sign_on(worlds[0], fk_singleton(), sign_id);
        shown->heights_count = 1;
        shown->heights[0] = body_edit(worlds[0], child, BODY)->x = (float)tick;
        assert_ok(fk_long_text_set(worlds[0], fk_singleton(), &shown->words,
                                   fk_text_of(tick / 10 % 2 ? "odd" : "even")));
        assert_ok(shot_log_edit(&log, worlds[0], child, SHOT_LOG));
        if (tick % 7 == 0) assert_ok(shot_log_push(&log, tick));
        unsigned char bytes[FK_DEFAULT_PACKET_SIZE];
        assert_ok(
            fk_server_read(server, peer, bytes, fk_client_write(client, bytes, sizeof bytes)));
        assert_ok(fk_server_tick(server));
        assert_ok(
            fk_client_read(client, bytes, fk_server_write(server, peer, bytes, sizeof bytes)));
        assert_ok(fk_interpolator_advance(interpolator, (tick == 30 ? 1.4 : 1.0) / TICK_RATE));
        if (tick < 5) continue;
        const uint64_t whole = fk_interpolator_now(interpolator).tick;
        shown = sign_on(drawn(), fk_singleton(), sign_id);
        assert_near(shown->heights[0], drawn_time(), 1e-4);
        assert_string_equal(fk_long_text_get(drawn(), fk_singleton(), shown->words).data,
                            whole / 10 % 2 ? "odd" : "even");
        assert_ok(shot_log_on(&log, drawn(), child, SHOT_LOG));
        assert_int_equal(shot_log_count(&log), whole / 7);
        assert_int_equal(fk_world_parent(drawn(), child).bits, parent.bits);
    }
    fk_interpolator_free(interpolator);
    fk_client_free(client);
    fk_server_free(server);
    for (size_t i = 0; i < 2; i++) fk_world_free(worlds[i]);
}

// Lag compensation

static fk_entity target;
static size_t shots, hits, hits_without_rewinding;

static void aim(seat *s) {
    const body *seen = body_on(drawn_by(s), target, BODY);
    s->controls =
        seen ? (controls){.buttons = s->frames % 8 == 0, .aim_x = seen->x, .aim_y = seen->y}
             : (controls){0};
}

// The target moves 2 in a tick.
static bool is_hit(const fk_world *world, const controls *input) {
    const body *at = body_on(world, target, BODY);
    return hypotf(at->x - input->aim_x, at->y - input->aim_y) < 1;
}

static void judge(const fk_tick *tick) {
    const seat *s = game.seats;
    const controls *input = fk_tick_input(tick, s->pawn);
    if (!input->buttons || fk_server_input_info(game.server, s->peer).kind == FK_INPUT_REPEATED)
        return;
    shots++;
    hits += is_hit(fk_tick_seen(tick, s->pawn), input);
    hits_without_rewinding += is_hit(tick->world, input);
}

static void shoot_on(link_quality link, double frame_time) {
    begin_match(NULL);
    join(link)->frame_time = frame_time;
    target = spawn_drone(0);
    game.before_frame = aim;
    run(2 * TICK_RATE);
    shots = hits = hits_without_rewinding = 0;
    game.on_step = judge;
    run(1800);
    assert_true(shots > 200);
    assert_int_equal(hits_without_rewinding, 0);
    end_match();
}

TEST(shot_at_what_the_shooter_saw_hits) {
    static const double frame_times[] = {1, 2, 60.0 / 144};
    for (size_t i = 0; i < 9; i++) {
        shoot_on(usual_links[i % 3], frame_times[i / 3]);
        assert_int_equal(hits, shots);
    }
}

static void crowd_and_judge(const fk_tick *tick) {
    fidget(tick);
    if (tick->number > 300) judge(tick);
}

TEST(shot_hits_in_a_crowd_that_takes_several_packets_a_tick) {
    begin_match(NULL);
    const seat *s = join(usual_links[1]);
    target = spawn_drone(0);
    for (int i = 0; i < 500; i++)
        assert_ok(pose_add_to(game.world, spawn_body((body){0}), POSE, (pose){.turn.w = 1}));
    shots = hits = 0;
    game.before_frame = aim;
    game.on_step = crowd_and_judge;
    run(900);
    assert_true(s->most_bytes_received > FK_DEFAULT_PACKET_SIZE && shots > 70);
    assert_int_equal(hits, shots);
    end_match();
}

static float seen_ahead;

static void look_at_own_pawn(const fk_tick *tick) {
    const fk_entity own = game.seats[0].pawn;
    seen_ahead =
        body_on(fk_tick_seen(tick, own), own, BODY)->x - body_on(tick->world, own, BODY)->x;
}

TEST(what_the_shooter_predicts_is_not_rewound) {
    begin_match(NULL);
    join(usual_links[1])->controls.push = 1;
    game.on_step = look_at_own_pawn;
    run(200);
    assert_true(body_on(game.world, game.seats[0].pawn, BODY)->speed > 1);
    assert_near(seen_ahead, 0, 0);
    end_match();
}

TEST(server_goes_back_no_further_than_its_limit) {
    shoot_on((link_quality){25, 0, 0}, 1);
    assert_int_equal(hits, 0);
}

TEST(rewinder_gives_the_present_for_a_client_that_draws_no_past) {
    begin_match(NULL);
    game.is_bare = true;
    const seat *s = join(usual_links[0]);
    fk_rewinder *rewinder;
    assert_int_equal(fk_rewinder_create(&rewinder, game.server, NAN), FK_INVALID);
    assert_int_equal(fk_rewinder_create(&rewinder, game.server, 11), FK_TOO_LARGE);
    assert_ok(fk_rewinder_create(&rewinder, game.server, 1));
    run(5);
    assert_ok(fk_rewinder_record(rewinder));
    assert_ptr_equal(fk_rewinder_world(rewinder, s->peer), game.world);
    assert_ptr_equal(fk_rewinder_world(rewinder, (fk_peer){0}), game.world);
    fk_rewinder_free(rewinder);
    end_match();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entity_is_drawn_where_it_was_at_the_drawn_time),
        cmocka_unit_test(angles_and_rotations_go_the_short_way_and_integers_in_steps),
        cmocka_unit_test(entity_does_not_slide_across_a_teleport),
        cmocka_unit_test(start_is_not_smeared_over_the_rest_before_it),
        cmocka_unit_test(entity_goes_on_briefly_when_packets_stop),
        cmocka_unit_test(spawn_message_and_removal_show_at_their_ticks),
        cmocka_unit_test(hundred_movers_on_200_bytes_a_tick_seldom_freeze),
        cmocka_unit_test(delay_is_each_entitys_own),
        cmocka_unit_test(outage_leaves_no_lasting_delay),
        cmocka_unit_test(games_own_parent_stays),
        cmocka_unit_test(lists_containers_parents_and_the_singleton_are_drawn),
        cmocka_unit_test(shot_at_what_the_shooter_saw_hits),
        cmocka_unit_test(shot_hits_in_a_crowd_that_takes_several_packets_a_tick),
        cmocka_unit_test(what_the_shooter_predicts_is_not_rewound),
        cmocka_unit_test(server_goes_back_no_further_than_its_limit),
        cmocka_unit_test(rewinder_gives_the_present_for_a_client_that_draws_no_past),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    is_match_tracked = true;
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
