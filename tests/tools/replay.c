#include "commands.h"
#include "fields.h"
#include "support/stamps.h"
#include "support/support.h"

#define TRACE "replay_test_trace.csv"
#define FIELDS "replay_test_fields.csv"

static void write_bytes(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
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
    if (!play_trace(TRACE, NULL, 0, &totals, &why)) fail_msg("%s", why.text);
    assert_true(totals.ticks == 2 && totals.rows == 2 && totals.mismatches == 0);
    assert_int_equal(totals.bytes, 2 * (16 + 4 + 4 + 2));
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
        write_bytes(TRACE, bytes, sizeof bytes - 2);
        assert_reads_as_the_clean_trace();
    }
}

static void assert_fails(const char *trace_text, const char *fields_text, const char *words) {
    write_text(TRACE, trace_text);
    if (fields_text) write_text(FIELDS, fields_text);
    replay_totals totals;
    problem why = {{0}};
    assert_false(play_trace(TRACE, fields_text ? FIELDS : NULL, 0, &totals, &why));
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
    assert_true(play_trace(TRACE, NULL, ',', &totals, &why));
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
        if (!play_trace(TRACE, NULL, 0, &totals, &why)) fail_msg("%s", why.text);
        assert_int_equal(totals.bytes, 16 + 2 * (4 + columns[i].bytes));
    }
}

TEST(column_of_text_that_the_fields_file_leaves_out_is_a_note) {
    write_text(TRACE, "Remarks,tick,entity,Hit Points\n# of hits,0,1,2\n\"two,\nlines\",1,1,3\n");
    write_text(FIELDS, TYPES "tick,u,32\nhit_points,u,9\n");
    replay_totals totals;
    problem why = {{0}};
    assert_true(play_trace(TRACE, FIELDS, 0, &totals, &why));
    assert_int_equal(totals.bytes, 2 * (16 + 4 + 2));
    assert_int_equal(totals.columns_left_out, 1);
}

TEST(entity_exists_only_in_the_ticks_where_it_has_a_row) {
    write_text(TRACE, "tick,entity\n0,1\n0,2\n0,3\n1,2\n2,1\n2,4\n");
    replay_totals totals;
    problem why = {{0}};
    assert_true(play_trace(TRACE, NULL, 0, &totals, &why));
    assert_int_equal(totals.bytes, 3 * 16 + 6 * 4);
    assert_int_equal(totals.most_entities, 3);
}

TEST(changed_missing_and_extra_entries_are_mismatches_and_fail_the_command) {
    int_map a, b;
    assert_ok(int_map_init(&a, fk_heap(), 0));
    assert_ok(int_map_init(&b, fk_heap(), 0));
    assert_ok(int_map_put_many(&a, (uint32_t[]){1, 2, 3}, (uint32_t[]){10, 20, 30}, 3));
    assert_ok(int_map_put_many(&b, (uint32_t[]){1, 2, 4}, (uint32_t[]){10, 21, 30}, 3));
    replay_totals totals = {0};
    totals.mismatches = count_mismatches(int_map_type(), int_map_bytes(&a), int_map_bytes(&b));
    assert_int_equal(totals.mismatches, 3);
    FILE *out = tmpfile();
    assert_non_null(out);
    assert_int_equal(replay_report(&totals, out), 1);
    assert_int_equal(fclose(out), 0);
    int_map_free(&a);
    int_map_free(&b);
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
