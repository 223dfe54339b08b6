// How smoothly the demo plays on three links, whatever the clients' clocks and frames do.
#include "demo/demo.h"
#include "support/support.h"

enum { TICK_RATE = 60, MEASURED_TICKS = 20 * TICK_RATE };

static play_figures play(network_options link, demo_options options) {
    options.network = link;
    options.network.clients = 4;
    options.network.seed = 1;
    options.ticks = MEASURED_TICKS + TICK_RATE * (options.pause ? 2 + options.pause + 2 : 2);
    demo_totals totals;
    problem why = {{0}};
    if (!play_demo(&options, &totals, &why)) fail_msg("%s", why.text);
    assert_int_equal(totals.mismatches, 0);
    assert_int_equal(totals.leaks, 0);
    assert_int_equal(totals.play.ticks, MEASURED_TICKS);
    return totals.play;
}

static bool is_within(share cases, double limit) {
    return cases.some == 0 || (double)cases.some < limit * (double)cases.all;
}

static void assert_smooth(network_options link, double limit) {
    static const demo_options clients[] = {
        {.frame_rate = 60},
        {.frame_rate = 60, .clock_skew = 0.01},
        {.frame_rate = 60, .clock_skew = -0.01},
        {.frame_rate = 30},
        {.frame_rate = 144},
        {.frame_rate = 60, .pause = 10},
    };
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        const play_figures got = play(link, clients[i]);
        const double frames = 4 * 20 * (double)clients[i].frame_rate * (1 + clients[i].clock_skew);
        assert_in_range(got.frozen_frames.all, (uint64_t)frames - 4, (uint64_t)frames + 4);
        if (!is_within(got.late_inputs, limit) || !is_within(got.frozen_frames, limit))
            fail_msg("case %zu has %u late inputs and %u frozen frames", i,
                     (unsigned)got.late_inputs.some, (unsigned)got.frozen_frames.some);
    }
}

TEST(perfect_link_has_no_late_input_and_no_frozen_frame) {
    assert_smooth((network_options){0}, 0);
}

TEST(fair_link_has_under_half_a_percent_of_each) {
    assert_smooth((network_options){.latency = 6, .jitter = 2, .loss = 0.05}, 0.005);
}

TEST(bad_link_has_under_three_percent_of_each) {
    assert_smooth((network_options){.latency = 15, .jitter = 5, .loss = 0.2}, 0.03);
}

TEST(hopeless_link_has_many_of_each) {
    const play_figures got =
        play((network_options){.loss = 0.97}, (demo_options){.frame_rate = 60});
    assert_false(is_within(got.late_inputs, 0.03));
    assert_false(is_within(got.frozen_frames, 0.03));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perfect_link_has_no_late_input_and_no_frozen_frame),
        cmocka_unit_test(fair_link_has_under_half_a_percent_of_each),
        cmocka_unit_test(bad_link_has_under_three_percent_of_each),
        cmocka_unit_test(hopeless_link_has_many_of_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
