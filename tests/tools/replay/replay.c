// What `firkin replay` checks and counts.
#include "replay/compact.h"
#include "replay/delta.h"
#include "replay/replay.h"
#include "support/stamps.h"
#include "support/support.h"

static void assert_fails_the_command(uint64_t mismatches) {
    FILE *out = tmpfile();
    assert_non_null(out);
    assert_int_equal(replay_report(&(replay_totals){.mismatches = mismatches}, out), 1);
    assert_int_equal(fclose(out), 0);
}

TEST(changed_missing_and_extra_entries_are_mismatches_and_fail_the_command) {
    int_map a, b;
    assert_ok(int_map_init(&a, fk_heap(), 0));
    assert_ok(int_map_init(&b, fk_heap(), 0));
    for (uint32_t key = 1; key <= 3; key++) assert_ok(int_map_put(&a, key, 10 * key));
    assert_ok(int_map_put(&b, 1, 10));
    assert_ok(int_map_put(&b, 2, 21));
    assert_ok(int_map_put(&b, 4, 30));
    const uint64_t wrong = count_mismatches(int_map_type(), int_map_bytes(&a), int_map_bytes(&b));
    assert_int_equal(wrong, 3);
    assert_fails_the_command(wrong);
    int_map_free(&a);
    int_map_free(&b);
}

#define assert_fine(call) assert_true((call) || (print_error("%s\n", why.text), false))

static const fk_field word_fields[] = {{.name = "x", .kind = FK_DATA_FLOAT, .size = 4}};
static const fk_schema word_schema = {"word", 4, 4, word_fields, 1, .defaults = NULL};

enum { ZERO = 0, QUIET_NAN = 0x7FC00000 };

// The trace's entities 0 and 1 get these bits, and 2 always has the bits of 7.
static void play_tick(delta_run *run, uint32_t first, uint32_t second) {
    problem why = {{0}};
    const uint32_t words[] = {first, second, 7};
    for (uint32_t id = 0; id < COUNT_OF(words); id++) assert_ok(delta_put(run, id, &words[id]));
    assert_fine(delta_end_tick(run, &why));
}

static void start_run(delta_run *run, double loss) {
    problem why = {{0}};
    const network_options options = {loss, .clients = 2};
    assert_fine(delta_init(run, &options, &word_schema, &why));
    play_tick(run, ZERO, QUIET_NAN);
    assert_int_equal(run->books.mismatches, 0);
}

static fk_entity entity_of(const delta_run *run, uint32_t id) {
    return actor_map_get_or(&run->actors, id, (actor){0}).entity;
}

static void flip_bits(const delta_run *run, uint32_t id, uint32_t bits) {
    uint32_t *word =
        fk_world_get(run->net.players[1].world, entity_of(run, id), run->books.component);
    assert_non_null(word);
    *word ^= bits;
}

static void assert_audits_find(delta_run *run, uint64_t mismatches) {
    audit_claims(&run->books);
    assert_int_equal(run->books.mismatches, mismatches);
    audit_end(&run->books);
    assert_int_equal(run->books.mismatches, 2 * mismatches);
    delta_free(run);
}

TEST(audit_sees_the_sign_of_zero_and_the_payload_of_a_nan) {
    delta_run run;
    start_run(&run, 0);
    flip_bits(&run, 0, 0x80000000);
    flip_bits(&run, 1, 1);
    assert_audits_find(&run, 2);
}

TEST(audit_sees_missing_and_extra_entities) {
    delta_run run;
    start_run(&run, 0);
    fk_world *world = run.net.players[1].world;
    assert_true(fk_world_destroy(world, entity_of(&run, 2)));
    assert_ok(fk_world_add(world, fk_world_spawn_local(world), run.books.component, NULL));
    assert_true(fk_world_spawn_local(world).bits != 0);
    assert_audits_find(&run, 3);
}

TEST(audit_goes_by_the_trace_and_not_by_the_server) {
    delta_run run;
    problem why = {{0}};
    start_run(&run, 0);
    *(uint32_t *)fk_world_get(run.net.world, entity_of(&run, 0), run.books.component) = 5;
    assert_ok(audit_note_departure(&run.books, entity_of(&run, 1)));
    assert_fine(network_tick(&run.net, &why));
    assert_audits_find(&run, 4); // A wrong value and an entity that has gone, on both clients.
}

TEST(lagging_client_is_right_only_at_the_tick_that_it_claims) {
    delta_run run;
    start_run(&run, 0);
    player *late = &run.net.players[1];
    assert_ok(fk_link_sim_configure(late->links.down, &(fk_link_sim_options){.loss = 1}));
    for (uint32_t tick = 2; tick <= 100; tick++) play_tick(&run, tick, QUIET_NAN);
    late->has_news = true;
    audit_claims(&run.books);
    assert_int_equal(run.books.mismatches, 0);
    audit_end(&run.books);
    assert_int_equal(run.books.mismatches, 2); // One stale entity, and it has not settled.
    flip_bits(&run, 0, 100);
    audit_claims(&run.books);
    assert_int_equal(run.books.mismatches, 3);
    delta_free(&run);
}

TEST(drain_brings_everything_over_a_link_that_lost_everything) {
    delta_run run;
    problem why = {{0}};
    start_run(&run, 1);
    assert_int_equal(fk_world_entity_count(run.net.players[0].world), 0);
    assert_fine(delta_finish(&run, &why));
    assert_int_equal(fk_world_entity_count(run.net.players[0].world), 3);
    assert_int_equal(run.net.traffic.packets_lost, 2);
    assert_audits_find(&run, 0);
}

TEST(audit_forgets_the_entities_that_no_client_has_even_under_heavy_loss) {
    delta_run run;
    problem why = {{0}};
    start_run(&run, 0.99);
    for (uint32_t id = 10; id < 5000; id++) {
        assert_ok(delta_put(&run, id, &id));
        assert_fine(delta_end_tick(&run, &why));
        assert_in_range(life_map_count(&run.books.lives), 1, 20);
    }
    assert_fine(delta_finish(&run, &why));
    assert_audits_find(&run, 0);
}

TEST(acknowledgement_comes_as_late_as_the_latency_says) {
    for (uint64_t latency = 0; latency <= 3; latency += 3) {
        delta_run run;
        problem why = {{0}};
        const network_options options = {.latency = latency, .clients = 1};
        assert_fine(delta_init(&run, &options, &word_schema, &why));
        for (uint64_t tick = 1; tick <= latency + 1; tick++) {
            play_tick(&run, 1, 2);
            fk_peer_stats stats;
            assert_ok(fk_server_peer_stats(run.net.server, run.net.players[0].links.peer, &stats));
            assert_true(stats.round_trip == (tick > latency ? (double)tick : 0));
        }
        delta_free(&run);
    }
}

TEST(every_byte_is_counted_and_has_a_place_among_the_costs) {
    delta_run run;
    problem why = {{0}};
    start_run(&run, 0.5);
    for (uint32_t tick = 2; tick <= 200; tick++) play_tick(&run, tick * 0x9E3779B9, tick);
    assert_fine(delta_finish(&run, &why));
    uint64_t bytes = 0, losses[4];
    for (size_t i = 0; i < 2; i++) {
        fk_peer_stats stats;
        assert_ok(fk_server_peer_stats(run.net.server, run.net.players[i].links.peer, &stats));
        bytes += stats.bytes;
        losses[i] = fk_link_sim_stats_of(run.net.players[i].links.down).lost;
        losses[2 + i] = fk_link_sim_stats_of(run.net.players[i].links.up).lost;
    }
    for (size_t i = 0; i < 4; i++) assert_in_range(losses[i], 70, 130);
    assert_int_not_equal(losses[0], losses[1]);
    assert_int_not_equal(losses[0], losses[2]);
    assert_int_equal(run.net.traffic.bytes, bytes);
    const costs spent = costs_of(run.net.server, run.books.component);
    assert_string_equal(spent.costliest[0].name.text, "x");
    const double sum = spent.costliest[0].bytes + spent.other_fields + spent.masks + spent.overhead;
    assert_true(sum > (double)bytes - 1);
    assert_true(sum < (double)bytes + 1);
    delta_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changed_missing_and_extra_entries_are_mismatches_and_fail_the_command),
        cmocka_unit_test(audit_sees_the_sign_of_zero_and_the_payload_of_a_nan),
        cmocka_unit_test(audit_sees_missing_and_extra_entities),
        cmocka_unit_test(audit_goes_by_the_trace_and_not_by_the_server),
        cmocka_unit_test(lagging_client_is_right_only_at_the_tick_that_it_claims),
        cmocka_unit_test(drain_brings_everything_over_a_link_that_lost_everything),
        cmocka_unit_test(audit_forgets_the_entities_that_no_client_has_even_under_heavy_loss),
        cmocka_unit_test(acknowledgement_comes_as_late_as_the_latency_says),
        cmocka_unit_test(every_byte_is_counted_and_has_a_place_among_the_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
