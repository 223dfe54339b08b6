#include "compact.h"
#include "delta.h"
#include "demo.h"
#include "fields.h"
#include "referee.h"
#include "replay.h"
#include "support/stamps.h"
#include "support/support.h"

#define TRACE "replay_test_trace.csv"
#define FIELDS "replay_test_fields.csv"

static void write_text(const char *path, const char *text) {
    write_file(path, (fk_bytes){text, strlen(text)});
}

// The totals are the compact mode's. The other must come to the same end.
static bool play_in_both_modes(const char *fields_path, char mark, replay_totals *totals,
                               problem *why) {
    replay_options options = {fields_path, mark, .network = {.clients = 1}};
    replay_totals replicated = {0};
    problem replicated_why = {{0}};
    const bool is_fine = play_trace(TRACE, &options, &replicated, &replicated_why);
    options.is_compact = true;
    assert_int_equal(play_trace(TRACE, &options, totals, why), is_fine);
    assert_string_equal(why->text, replicated_why.text);
    if (!is_fine) return false;
    assert_true(replicated.ticks == totals->ticks && replicated.rows == totals->rows);
    assert_int_equal(replicated.most_entities, totals->most_entities);
    assert_int_equal(replicated.mismatches, 0);
    return true;
}

// The trace file holds, in some spelling: tick 0 entity 7 x 1.5 n -300; tick 2 entity 8 x -2 n 4.
static void assert_reads_as_the_clean_trace(void) {
    static const fk_field x_field = {.kind = FK_DATA_FLOAT, .size = 4};
    static const fk_field n_field = {.kind = FK_DATA_SIGNED, .size = 2, .bits = 16};
    problem why = {{0}};
    trace in;
    if (!trace_open(&in, TRACE, 0, false, &why)) fail_msg("%s", why.text);
    for (int row = 0; row < 2; row++) {
        float x = 0;
        int16_t n = 0;
        if (!trace_next(&in, &why) ||
            !trace_read_field(&in, csv_find(&in.table, fk_text_of("x")), &x_field, &x, &why) ||
            !trace_read_field(&in, csv_find(&in.table, fk_text_of("n")), &n_field, &n, &why))
            fail_msg("%s", why.text);
        assert_true(in.tick == (row ? 2 : 0) && in.entity == (row ? 8 : 7));
        assert_true(x == (row ? -2 : 1.5F) && n == (row ? 4 : -300));
    }
    trace_close(&in);

    replay_totals totals;
    if (!play_in_both_modes(NULL, 0, &totals, &why)) fail_msg("%s", why.text);
    assert_true(totals.ticks == 2 && totals.rows == 2 && totals.mismatches == 0);
    assert_int_equal(totals.traffic.bytes, 2 * (16 + 4 + 4 + 2));
}

TEST(trace_reads_alike_however_it_was_saved) {
    static const char *const spellings[] = {
        "tick,entity,x,n\n0,7,1.5,-300\n2,8,-2,4\n",
        "tick,entity,x,n\r0,7,1.5,-300\r2,8,-2,4",
        "\xEF\xBB\xBF\"Tick\",\"ENTITY\",\"X\",\"n\"\r\n\"0\",\"7\",\"1.5\",\"-300\"\r\n2,8,-2,"
        "4\r\n\x1A",
        "sep=;\ntick;entity;x;n\n0;7;1,5;-300\n2;8;-2,000;4\n",
        "tick\tentity\tx\tn\n0\t7\t1,5\t-300\n\t\t\t\n2\t8\t-2\t4\n",
        "tick;entity;x;n\n0;7;1,5;-300.0\n2;8;-2.0;4\n",
        "Positions by match, tick, entity\n\ntick,entity,x,n\n0,7,1.5,-300\n2,8,-2,4\n",
        "# id,tick,entity\ntick,entity,x,n\n# tick,entity\n0,7,1.5,-300\n2,8,-2,4\n",
        "# tick,entity,x,n\n0,7,1.5,-300\n2,8,-2,4\n",
        ",tick,entity,x,n\n0,0,7,1.5,-300\n1,2,8,-2,4\n",
        "n|x|entity|tick\n-300|1.5|7|0\n4|-2|8|2\n",
        "Match 3, on a 5\" "
        "screen,,\n\"Two\nlines\"\n\n,tick,entity,x,n,,\n,,,\n,0,7,1.5,-300,,\n\n,2,8,-2,4\n\n",
        "tick , entity , x , n\n# a comment, \"open\n 0 , 7 , \"1,5\" , \xE2\x88\x92"
        "300\xC2\xA0\n2,8,-2,+4\n",
        "tick,entity,x,n\n0.0,7.00,15e-1,-3E+02\n02,8,-2.,.4e1\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        write_text(TRACE, spellings[i]);
        assert_reads_as_the_clean_trace();
    }
}

TEST(utf16_reads_alike) {
    static const uint16_t text[] =
        u"\uFEFF\U0001F680\r\ntick\tentity\tx\tn\r\n0\t7\t1.5\t\u2212300\u00A0\r\n2\t8\t-2\t4\r\n";
    char bytes[sizeof text];
    for (size_t high = 0; high < 2; high++) {
        for (size_t i = 0; i < COUNT_OF(text); i++) {
            bytes[2 * i + high] = (char)(text[i] >> 8);
            bytes[2 * i + !high] = (char)(text[i] & 0xFF);
        }
        write_file(TRACE, (fk_bytes){bytes, sizeof bytes - 2});
        assert_reads_as_the_clean_trace();
    }
}

static void assert_fails(const char *trace_text, const char *fields_text, const char *words) {
    write_text(TRACE, trace_text);
    if (fields_text) write_text(FIELDS, fields_text);
    replay_totals totals;
    problem why = {{0}};
    assert_false(play_in_both_modes(fields_text ? FIELDS : NULL, 0, &totals, &why));
    if (!strstr(why.text, words)) fail_msg("wanted \"%s\", got \"%s\"", words, why.text);
}

#define HEADER "tick,entity,x\n"
#define TYPES "field,type,bits\n"

TEST(bad_cell_is_an_error_naming_line_and_column) {
    static const char *const cells[] = {"abc",  "1x",    "1e",    "-",   ".",
                                        "0x10", "1 000", "1.2.3", "#N/A"};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        char text[64], words[64];
        (void)snprintf(text, sizeof text, "title\r\n" HEADER "\r\n0,1,%s\r\n", cells[i]);
        (void)snprintf(words, sizeof words, "line 4, column 3 (x): \"%s\" is not", cells[i]);
        assert_fails(text, NULL, words);
    }
    assert_fails(HEADER "0,1,\n", NULL, "line 2, column 3 (x): the cell is empty");
    assert_fails(HEADER "0,1\n", NULL, "line 2, column 3 (x): the row ends");
    assert_fails(HEADER "0,1,2,5\n", NULL, "line 2, column 4: \"5\" is in a column");
    assert_fails(HEADER "#N/A,1,2\n", NULL, "line 2, column 1 (tick)");
    assert_fails(HEADER "0,1,\"2\n1,1,2\n", NULL, "line 2: a quote is never closed");
    assert_fails(HEADER "0,1,\"1\"2\n", NULL, "line 2, column 3 (x): the cell's opening quote");
    assert_fails(HEADER "0,1,\"big\n0,2,5\" disk\n", TYPES,
                 "line 2, column 3 (x): the cell's opening");
    assert_fails(HEADER "0,1,\"\n0,2,\"\n", TYPES, "line 2, column 3 (x): the cell's opening");
    assert_fails(HEADER "0,1,\x1B[2J\n", NULL, "\"?[2J\"");
}

TEST(value_too_wide_is_an_error_naming_line_and_column) {
    assert_fails(HEADER "0,1,255\n1,1,256\n", TYPES "x,u,8\n",
                 "line 3, column 3 (x): 256 does not fit in 8 unsigned bits");
    assert_fails(HEADER "0,1,-1\n", TYPES "x,u,8\n", "line 2, column 3");
    assert_fails(HEADER "0,1,-16\n0,2,15\n0,3,16\n", TYPES "x,i,5\n", "line 4, column 3");
    assert_fails(HEADER "0,1,-17\n", TYPES "x,i,5\n", "5 signed bits");
    assert_fails(HEADER "0,1,18446744073709551615\n0,2,18446744073709551616\n", TYPES "x,u,64\n",
                 "line 3");
    assert_fails(HEADER "0,1,-9223372036854775808\n0,2,9223372036854775808\n", NULL, "line 3");
    assert_fails(HEADER "0,1,0.5\n", TYPES "x,u,8\n", "not a whole number");
    assert_fails(HEADER "0,1,inf\n0,2,1e39\n", TYPES "x,f32,32\n",
                 "line 3, column 3 (x): 1e39 does not fit in f32");
    assert_fails(HEADER "0,4294967295,0\n0,4294967296,0\n", NULL, "line 3, column 2 (entity)");
}

TEST(trace_that_makes_no_sense_says_why) {
    assert_fails("", NULL, "no header row");
    assert_fails("time,entity\n0,1\n", NULL, "no header row");
    assert_fails(HEADER, NULL, "no rows");
    assert_fails("tick,entity,x,X\n", NULL, "column 4 (X): column 3 has the same name");
    assert_fails(HEADER "1,1,0\n0,1,0\n", NULL,
                 "line 3, column 1 (tick): tick 0 comes after tick 1");
    assert_fails(HEADER "1,1,0\n1,1,0\n", NULL,
                 "line 3, column 2 (entity): entity 1 has a second row");
    assert_fails("\xFD"
                 "7zXZ",
                 NULL, "xz -dc");
}

TEST(fields_file_that_makes_no_sense_says_why) {
    const char *text = HEADER "0,1,2\n";
    assert_fails(text, TYPES, "column 3 (x): the fields file gives no type");
    assert_fails(text, TYPES "x,u,8\ny,u,8\n",
                 "line 3, column 1 (field): " TRACE " has no field \"y\"");
    assert_fails(text, TYPES "x,u,8\nX,u,8\n", "listed twice");
    assert_fails(text, TYPES "x,int,8\n", "line 2, column 2 (type)");
    assert_fails(text, TYPES "x,u,65\n", "line 2, column 3 (bits)");
    assert_fails(text, TYPES "x,u,0\n", "1 to 64");
    assert_fails(text, TYPES "x,f32,16\n", "f32 has 32 bits");
}

TEST(thousands_separator_is_never_taken_for_decimals_in_silence) {
    assert_fails(HEADER "0,1,0.5\n0,2,\"1,234\"\n", NULL,
                 "line 3, column 3 (x): the comma in \"1,234\"");
    assert_fails("tick;entity;x\n0;1;1,234\n0;2;0.5\n", NULL, "line 2, column 3 (x): the comma");
    assert_fails(HEADER "0,1,1.234\n0,2,\"1,234\"\n", NULL, "thousands");
    assert_fails("tick;entity;x\n0;1;1.234\n", NULL, "--decimal point");
    assert_fails("tick\tentity\tx\n0\t1\t70.000\n", TYPES "x,u,16\n", "the point in \"70.000\"");
    assert_fails("tick;entity;x\n0;1,000;5\n", NULL, "column 2 (entity): the comma");
    assert_fails(HEADER "999,1,0\n\"1,000\",1,0\n", NULL, "line 3, column 1 (tick): the comma");
    assert_fails(HEADER "0,1,\"1,234\"\n", NULL, "--decimal comma");
    replay_totals totals;
    problem why = {{0}};
    assert_true(play_in_both_modes(NULL, ',', &totals, &why));
}

TEST(inferred_type_is_the_narrowest_that_keeps_the_values) {
    static const struct {
        const char *first, *second;
        size_t bytes;
    } columns[] = {
        {"0", "255", 1},        {"0", "256", 2},        {"-128", "127", 1},
        {"-1", "128", 2},       {"0", "16777215", 3},   {"1e19", "1.0", 8},
        {"0.1", "nan", 4},      {"319.65564", "-0", 4}, {"0.1234567891", "0", 8},
        {"0.5", "16777217", 8}, {"1e30", "0", 4},       {"1e300", "0", 8},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        char text[128];
        (void)snprintf(text, sizeof text, HEADER "0,1,%s\n0,2,%s\n", columns[i].first,
                       columns[i].second);
        write_text(TRACE, text);
        replay_totals totals;
        problem why = {{0}};
        if (!play_in_both_modes(NULL, 0, &totals, &why)) fail_msg("%s", why.text);
        assert_int_equal(totals.traffic.bytes, 16 + 2 * (4 + columns[i].bytes));
    }
}

TEST(column_of_text_that_the_fields_file_leaves_out_is_a_note) {
    write_text(TRACE, "Remarks,tick,entity,Hit Points\n# of hits,0,1,2\n\"two,\nlines\",1,1,3\n");
    write_text(FIELDS, TYPES "tick,u,32\nhit_points,u,9\n");
    replay_totals totals;
    problem why = {{0}};
    assert_true(play_in_both_modes(FIELDS, 0, &totals, &why));
    assert_int_equal(totals.traffic.bytes, 2 * (16 + 4 + 2));
    assert_int_equal(totals.columns_left_out, 1);
}

TEST(entity_exists_only_in_the_ticks_where_it_has_a_row) {
    write_text(TRACE, "tick,entity\n0,1\n0,2\n0,3\n1,2\n2,1\n2,4\n");
    replay_totals totals;
    problem why = {{0}};
    assert_true(play_in_both_modes(NULL, 0, &totals, &why));
    assert_int_equal(totals.traffic.bytes, 3 * 16 + 6 * 4);
    assert_int_equal(totals.most_entities, 3);
}

static void assert_fails_the_command(uint64_t mismatches) {
    FILE *out = tmpfile();
    assert_non_null(out);
    assert_int_equal(replay_report(&(replay_totals){.mismatches = mismatches}, out), 1);
    assert_int_equal(
        demo_report(&(demo_totals){.ticks = 1, .network.clients = 1, .mismatches = mismatches},
                    out),
        1);
    assert_int_equal(
        demo_report(&(demo_totals){.ticks = 1, .network.clients = 1, .leaks = mismatches}, out), 1);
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
static const fk_schema word_schema = {"word", 4, 4, word_fields, 1, NULL};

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
    assert_ok(fk_link_sim_configure(late->down, &(fk_link_sim_options){.loss = 1}));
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
            assert_ok(fk_server_peer_stats(run.net.server, run.net.players[0].peer, &stats));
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
        assert_ok(fk_server_peer_stats(run.net.server, run.net.players[i].peer, &stats));
        bytes += stats.bytes;
        losses[i] = fk_link_sim_stats_of(run.net.players[i].down).lost;
        losses[2 + i] = fk_link_sim_stats_of(run.net.players[i].up).lost;
    }
    for (size_t i = 0; i < 4; i++) assert_in_range(losses[i], 70, 130);
    assert_true(losses[0] != losses[1] && losses[0] != losses[2]);
    assert_int_equal(run.net.traffic.bytes, bytes);
    const costs spent = costs_of(run.net.server, run.books.component);
    assert_string_equal(spent.costliest[0].name.text, "x");
    const double sum = spent.costliest[0].bytes + spent.other_fields + spent.masks + spent.overhead;
    assert_true(sum > (double)bytes - 1 && sum < (double)bytes + 1);
    delta_free(&run);
}

TEST(referee_sees_wrong_state_and_leaks) {
    fk_component_options components[GAME_COMPONENTS];
    network net;
    game match;
    problem why = {{0}};
    game_describe(components);
    assert_fine(
        network_open(&net, &(network_options){.clients = 2}, components, GAME_COMPONENTS, &why));
    assert_ok(game_start(&match, net.world, 2, 1));
    for (int tick = 0; tick < 50; tick++) assert_ok(game_step(&match));
    assert_fine(network_tick(&net, &why));
    fk_world *seen = net.players[0].world;
    assert_int_equal(count_disagreements(net.world, seen, 1) + count_leaks(net.world, seen, 1), 0);
    assert_int_equal(count_leaks(net.world, seen, 2), 1);

    fk_entity ships[5];
    for (size_t i = 0; i < COUNT_OF(ships); i++)
        ships[i] = fk_world_entity_at(net.world, ship_id, i);
    cargo hold;
    assert_ok(cargo_on(&hold, seen, ships[0], cargo_id));
    for (cargo_iter it = cargo_iterate(&hold); cargo_next(&it);) ++*it.value;
    vector_on(seen, ships[1], position_id)->y += 0.01F;
    ship_on(seen, ships[2], ship_id)->score++;
    assert_ok(fk_world_set_owner(seen, ships[3], 9));
    assert_true(fk_world_destroy(seen, ships[4]));
    missile_data(seen, missile_id)->shooter.bits++;
    assert_true(fk_world_spawn_local(seen).bits != 0);
    assert_int_equal(count_disagreements(net.world, seen, 1), 7);
    assert_ok(fk_world_add(seen, ships[1], cargo_id, NULL));
    assert_ok(fk_world_add(seen, ships[0], pursuit_id, NULL));
    assert_int_equal(count_leaks(net.world, seen, 1), 2);
    network_close(&net);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trace_reads_alike_however_it_was_saved),
        cmocka_unit_test(utf16_reads_alike),
        cmocka_unit_test(bad_cell_is_an_error_naming_line_and_column),
        cmocka_unit_test(value_too_wide_is_an_error_naming_line_and_column),
        cmocka_unit_test(trace_that_makes_no_sense_says_why),
        cmocka_unit_test(fields_file_that_makes_no_sense_says_why),
        cmocka_unit_test(thousands_separator_is_never_taken_for_decimals_in_silence),
        cmocka_unit_test(inferred_type_is_the_narrowest_that_keeps_the_values),
        cmocka_unit_test(column_of_text_that_the_fields_file_leaves_out_is_a_note),
        cmocka_unit_test(entity_exists_only_in_the_ticks_where_it_has_a_row),
        cmocka_unit_test(changed_missing_and_extra_entries_are_mismatches_and_fail_the_command),
        cmocka_unit_test(audit_sees_the_sign_of_zero_and_the_payload_of_a_nan),
        cmocka_unit_test(audit_sees_missing_and_extra_entities),
        cmocka_unit_test(audit_goes_by_the_trace_and_not_by_the_server),
        cmocka_unit_test(lagging_client_is_right_only_at_the_tick_that_it_claims),
        cmocka_unit_test(drain_brings_everything_over_a_link_that_lost_everything),
        cmocka_unit_test(audit_forgets_the_entities_that_no_client_has_even_under_heavy_loss),
        cmocka_unit_test(acknowledgement_comes_as_late_as_the_latency_says),
        cmocka_unit_test(every_byte_is_counted_and_has_a_place_among_the_costs),
        cmocka_unit_test(referee_sees_wrong_state_and_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
