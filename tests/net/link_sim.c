#include "support/hosts.h"
#include "support/support.h"

#include <firkin/hash.h>
#include <firkin/link_sim.h>

#include <math.h>

enum { PACKETS = 40000 };

typedef struct survey {
    size_t lost, bursts, duplicated, overtaken;
    uint32_t least_delay, most_delay;
    uint64_t digest;
} survey;

// One packet a tick, each with its tick's number.
static survey survey_of(fk_link_sim_options options) {
    static unsigned char copies[PACKETS];
    strict_host host = {0};
    survey found = {.least_delay = UINT32_MAX};
    fk_link_sim *link = NULL;
    assert_ok(fk_link_sim_create(&link, strict_allocator(&host), &options));
    memset(copies, 0, sizeof copies);
    for (uint32_t tick = 0, newest = 0, got[2]; tick < PACKETS + 100;
         tick++, fk_link_sim_tick(link)) {
        if (tick < PACKETS) assert_ok(fk_link_sim_send(link, &tick, sizeof tick));
        for (size_t size; (size = fk_link_sim_receive(link, got, sizeof got)) > 0; copies[*got]++) {
            assert_int_equal(size, sizeof tick);
            if (tick - *got < found.least_delay) found.least_delay = tick - *got;
            if (tick - *got > found.most_delay) found.most_delay = tick - *got;
            found.overtaken += *got < newest;
            newest = *got > newest ? *got : newest;
            found.digest = fk_hash_u64(*got, found.digest + tick);
        }
    }
    for (size_t i = 0; i < PACKETS; i++) {
        found.lost += !copies[i];
        found.bursts += !copies[i] && (i == 0 || copies[i - 1]);
        found.duplicated += copies[i] == 2;
    }
    const fk_link_sim_stats stats = fk_link_sim_stats_of(link);
    assert_int_equal(stats.sent, PACKETS);
    assert_int_equal(stats.lost, found.lost);
    assert_int_equal(stats.duplicated, found.duplicated);
    assert_int_equal(stats.received, PACKETS - found.lost + found.duplicated);
    assert_int_equal(stats.in_transit, 0);
    fk_link_sim_free(link);
    assert_int_equal(host.live_blocks, 0);
    return found;
}

static bool is_near(size_t count, double expected) {
    return fabs((double)count - expected) <= 0.1 * expected;
}

TEST(zeroed_link_is_perfect) {
    const survey found = survey_of((fk_link_sim_options){0});
    assert_int_equal(found.lost + found.duplicated + found.overtaken + found.most_delay, 0);
}

TEST(losses_have_the_share_and_the_bursts_that_are_asked_for) {
    static const double losses[] = {0.1, 0.6, 0.9};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        for (int burst = 0; burst <= 4; burst += 4) {
            const survey found = survey_of((fk_link_sim_options){losses[i], burst, .seed = i});
            assert_true(is_near(found.lost, losses[i] * PACKETS));
            assert_true(
                is_near(found.lost, (double)found.bursts * fmax(burst, 1 / (1 - losses[i]))));
        }
    }
    assert_int_equal(survey_of((fk_link_sim_options){.loss = 1}).lost, PACKETS);
}

TEST(latency_keeps_the_order_and_jitter_does_not) {
    survey found = survey_of((fk_link_sim_options){.duplication = 0.25, .latency = 3});
    assert_int_equal(found.least_delay, 3);
    assert_int_equal(found.most_delay, 3);
    assert_false(found.overtaken);
    assert_true(is_near(found.duplicated, 0.25 * PACKETS));
    found = survey_of((fk_link_sim_options){.latency = 3, .jitter = 4});
    assert_int_equal(found.least_delay, 3);
    assert_int_equal(found.most_delay, 7);
    assert_true(found.overtaken > PACKETS / 4);
}

TEST(seed_decides_the_fates) {
    fk_link_sim_options options = {0.2, 2, 0.1, 1, 2, 5};
    const uint64_t digest = survey_of(options).digest;
    assert_true(survey_of(options).digest == digest);
    options.seed++;
    assert_true(survey_of(options).digest != digest);
}

TEST(link_can_change_and_refuses_nonsense) {
    const fk_link_sim_options bad[] = {{.loss = -0.1},     {.loss = 1.5}, {.loss = NAN},
                                       {.duplication = 2}, {.burst = -1}, {.burst = INFINITY}};
    static char bytes[FK_MAX_PACKET_SIZE + 1] = "abc";
    char got[2];
    fk_link_sim *link = NULL, *unmade = NULL;
    assert_ok(fk_link_sim_create(&link, fk_heap(), &(fk_link_sim_options){.loss = 1, .burst = 50}));
    assert_ok(fk_link_sim_send(link, bytes + 1, 3));
    assert_ok(fk_link_sim_configure(link, NULL));
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(fk_link_sim_configure(link, &bad[i]), FK_INVALID);
        assert_int_equal(fk_link_sim_create(&unmade, fk_heap(), &bad[i]), FK_INVALID);
    }
    assert_int_equal(fk_link_sim_send(link, bytes, sizeof bytes), FK_TOO_LARGE);
    for (size_t size = 0; size < 5; size += 2) assert_ok(fk_link_sim_send(link, bytes, size));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(fk_link_sim_receive(link, got, sizeof got), 2);
        assert_int_equal(memcmp(got, "ab", 2), 0);
    }
    assert_int_equal(fk_link_sim_receive(link, got, sizeof got), 0);
    assert_ok(fk_link_sim_configure(
        link, &(fk_link_sim_options){.latency = UINT32_MAX, .jitter = UINT32_MAX}));
    assert_ok(fk_link_sim_send(link, bytes, 1));
    fk_link_sim_free(link);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeroed_link_is_perfect),
        cmocka_unit_test(losses_have_the_share_and_the_bursts_that_are_asked_for),
        cmocka_unit_test(latency_keeps_the_order_and_jitter_does_not),
        cmocka_unit_test(seed_decides_the_fates),
        cmocka_unit_test(link_can_change_and_refuses_nonsense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
