// The clock and the drawn time, on links and machines that misbehave.
#include "support/match.h"

#include <firkin/clock.h>

#include <math.h>

enum { WARM_UP = 2 * TICK_RATE, MEASURED = 30 * TICK_RATE };

static fk_entity watched;
static body last_drawn;
static uint64_t frozen_frames;

static void watch(seat *s) {
    const body *drawn = body_on(drawn_by(s), watched, BODY);
    frozen_frames += !drawn || (drawn->x == last_drawn.x && drawn->y == last_drawn.y);
    if (drawn) last_drawn = *drawn;
}

static seat *begin(link_quality link, uint64_t seed) {
    begin_match(NULL);
    game.seed = seed;
    game.after_frame = watch;
    watched = spawn_drone(0);
    return join(link);
}

static void reset_counts(seat *s) {
    s->inputs = s->late_inputs = s->frames = frozen_frames = 0;
}

static void assert_shares_below(const seat *s, double most) {
    assert_true(s->inputs > 0 && s->frames > 0);
    assert_near((double)s->late_inputs / (double)s->inputs, 0, most);
    assert_near((double)frozen_frames / (double)s->frames, 0, most);
}

static void measure(seat *s, size_t link) {
    static const double targets[] = {0, 0.00499, 0.0299};
    run(WARM_UP);
    reset_counts(s);
    run(MEASURED);
    assert_shares_below(s, targets[link]);
}

TEST(inputs_are_on_time_and_frames_move_at_any_rate_and_skew) {
    static const double frame_times[] = {1, 2, 60.0 / 144}, skews[] = {0, 0.01, -0.01};
    for (size_t i = 0; i < 27; i++) {
        seat *s = begin(usual_links[i % 3], 10 * i);
        s->frame_time = frame_times[i / 3 % 3];
        s->skew = skews[i / 9];
        measure(s, i % 3);
        end_match();
    }
}

TEST(client_recovers_in_two_seconds_from_a_pause_whatever_time_its_game_reports) {
    static const double pauses[] = {1, 10, 60};
    for (size_t i = 0; i < 18; i++) {
        seat *s = begin(usual_links[i % 3], 10 * i);
        s->most_seconds = i / 9 ? 0.1 : 0;
        run(300);
        s->paused_until = match_time() + pauses[i / 3 % 3] * TICK_RATE;
        run(pauses[i / 3 % 3] * TICK_RATE);
        measure(s, i % 3);
        end_match();
    }
}

TEST(client_recovers_in_two_seconds_from_a_pause_of_the_server) {
    for (size_t i = 0; i < 6; i++) {
        seat *s = begin(usual_links[i % 3], i);
        run(300);
        const double lead = play_stats(s).lead;
        game.paused_until = match_time() + (i < 3 ? 25 : 500);
        run(game.paused_until - match_time() + WARM_UP);
        assert_near(play_stats(s).lead, lead, 8);
        measure(s, i % 3);
        end_match();
    }
}

TEST(lead_and_delay_are_no_more_than_the_link_needs) {
    for (int latency = 0; latency <= 20; latency += 10) {
        seat *s = begin((link_quality){latency, 0, 0}, 0);
        run(600);
        assert_near(play_stats(s).lead, 2 * latency + 2.5, 1.01);
        assert_near(play_stats(s).delay, 1, 0.51);
        end_match();
    }
}

TEST(stalls_of_a_wireless_link_stop_freezing_frames_after_the_first_few) {
    dice rng = {5};
    seat *s = begin((link_quality){2, 1, 0.01}, 0);
    for (int stall = 0; stall < 40; stall++) {
        if (stall == 4) reset_counts(s);
        run(60 + roll(&rng, 120));
        s->stalled_until = match_time() + 6 + roll(&rng, 8);
    }
    assert_shares_below(s, 0.00499);
    end_match();
}

static uint64_t last_tick, skips;
static double last_lead_time, most_speed_change;

static void watch_speed(seat *s) {
    const fk_play_stats stats = play_stats(s);
    const double time = (double)fk_client_newest_tick(s->client) + stats.lead;
    if (last_tick) most_speed_change = fmax(most_speed_change, fabs(time - last_lead_time - 1));
    skips += last_tick &&
             fabs(floor(time) - floor(last_lead_time) - (double)(stats.ticks - last_tick)) > 0.5;
    last_tick = stats.ticks;
    last_lead_time = time;
}

TEST(clock_follows_a_changed_latency_by_small_changes_of_speed) {
    seat *s = begin((link_quality){2, 0, 0}, 0);
    run(300);
    game.after_frame = watch_speed;
    set_link(s, (link_quality){6, 0, 0});
    run(600);
    assert_near(play_stats(s).lead, 14.5, 1.01);
    set_link(s, (link_quality){2, 0, 0});
    run(900);
    assert_near(play_stats(s).lead, 6.5, 1.01);
    assert_near(most_speed_change, 0.05, 0.001);
    assert_int_equal(skips, 0);
    end_match();
}

TEST(fast_frames_send_one_packet_a_tick_and_do_not_time_out_early) {
    seat *s = begin(usual_links[0], 0);
    s->frame_time = 1.0 / 12;
    run(300);
    s->packets_sent = 0;
    s->stalled_until = INFINITY;
    run(FK_DEFAULT_TIMEOUT - 10);
    assert_in_range(s->packets_sent, FK_DEFAULT_TIMEOUT - 20, FK_DEFAULT_TIMEOUT);
    assert_false(fk_client_is_timed_out(s->client));
    run(20);
    assert_true(fk_client_is_timed_out(s->client));
    end_match();
}

static fk_clock *lone_clock;

static void give_inputs(seat *s) {
    static const double nonsense[] = {-1, NAN, INFINITY};
    fk_clock_advance(lone_clock, nonsense[s->frames % 3]);
    fk_clock_advance(lone_clock, 1.0 / TICK_RATE);
    for (uint64_t tick; fk_clock_next(lone_clock, &tick);) {
        assert_int_equal(fk_clock_now(lone_clock).tick, tick);
        assert_ok(fk_client_input(s->client, tick, &s->controls));
    }
}

TEST(clock_works_alone_and_across_the_last_tick) {
    begin_match(&(fk_server_options){.tick = UINT64_MAX - 300});
    game.is_bare = true;
    game.before_frame = give_inputs;
    seat *s = join(usual_links[1]);
    fk_clock *second;
    assert_ok(fk_clock_create(&lone_clock, s->client));
    assert_int_equal(fk_clock_create(&second, s->client), FK_EXISTS);
    run(WARM_UP);
    reset_counts(s);
    run(MEASURED);
    assert_shares_below(s, 0.00499);
    fk_clock_free(lone_clock);
    end_match();
}

TEST(play_carries_on_after_a_rejoin) {
    seat *s = begin(usual_links[1], 0);
    game.has_strays = true;
    run(300);
    assert_ok(fk_server_rejoin(game.server, s->peer, 1));
    assert_ok(fk_client_rejoin(s->client, 1));
    run(1);
    assert_int_equal(fk_world_entity_count(drawn_by(s)), 0);
    measure(s, 1);
    assert_int_equal(fk_world_entity_count(drawn_by(s)), 2);
    end_match();
}

TEST(authority_makes_the_ticks_that_are_due) {
    begin_match(NULL);
    for (int frame = 0; frame < 144; frame++)
        assert_ok(fk_authority_advance(game.authority, 1.0 / 144));
    assert_int_equal(fk_server_current_tick(game.server), TICK_RATE);
    assert_near(fk_authority_wait(game.authority), 0.5 / TICK_RATE, 1e-9);
    assert_ok(fk_authority_advance(game.authority, 100));
    assert_in_range(fk_server_current_tick(game.server), TICK_RATE + 15, TICK_RATE + 16);
    end_match();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_are_on_time_and_frames_move_at_any_rate_and_skew),
        cmocka_unit_test(
            client_recovers_in_two_seconds_from_a_pause_whatever_time_its_game_reports),
        cmocka_unit_test(client_recovers_in_two_seconds_from_a_pause_of_the_server),
        cmocka_unit_test(lead_and_delay_are_no_more_than_the_link_needs),
        cmocka_unit_test(stalls_of_a_wireless_link_stop_freezing_frames_after_the_first_few),
        cmocka_unit_test(clock_follows_a_changed_latency_by_small_changes_of_speed),
        cmocka_unit_test(fast_frames_send_one_packet_a_tick_and_do_not_time_out_early),
        cmocka_unit_test(clock_works_alone_and_across_the_last_tick),
        cmocka_unit_test(play_carries_on_after_a_rejoin),
        cmocka_unit_test(authority_makes_the_ticks_that_are_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
