// How `firkin replay` reads a trace and its fields.
#include "replay/replay.h"

#include "replay/fields.h"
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
    assert_int_equal(replicated.ticks, totals->ticks);
    assert_int_equal(replicated.rows, totals->rows);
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
        assert_int_equal(in.tick, row ? 2 : 0);
        assert_string_equal(in.decimal_entity, row ? "8" : "7");
        assert_true(x == (row ? -2 : 1.5F));
        assert_int_equal(n, (row ? 4 : -300));
    }
    trace_close(&in);

    replay_totals totals;
    if (!play_in_both_modes(NULL, 0, &totals, &why)) fail_msg("%s", why.text);
    assert_int_equal(totals.ticks, 2);
    assert_int_equal(totals.rows, 2);
    assert_int_equal(totals.mismatches, 0);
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
        "tick,entity,x,n\n0x0,0X07,0x1.8p0,-0x12C\n0x2,0x8,-0x2,0x4\n",
        "Unnamed: 0,tick,entity,x,n\n0,0,7,1.5,-300\n1,2,8,-2,4\n",
        ",Unnamed: 0.1,Unnamed: 0,tick,entity,x,n,Unnamed: 7\n0,0,0,0,7,1.5,-300,\n"
        "#5,5,5,1,1,1,1,\n1,1,1,2,8,-2,4,\n",
        "#made by a bot\ntick,entity,x,n\n#\n0,7,1.5,-300\n#1,7,0,0\n  #it's "
        "\"odd\n####\n2,8,-2,4\n",
        "entity,tick,x,n\n#id, time, place, count\n7,0,1.5,-300\n# 7,1,0,0\n8,2,-2,4\n",
        "tick,entity,x,n\n0,7,1.5,-300\n\"Tick\",entity,x,n\n2,8,-2,4\ntick,entity,x,n\n",
        "\xEF\xBB\xBFsep=;\ntick;entity;x;n\n0;7;1,5;-300\n"
        "\xEF\xBB\xBFsep=;\ntick;entity;x;n\n2;8;-2;4\n",
        "\xEF\xBB\xBF,tick,entity,x,n\n0,0,7,1.5,-300\n\xEF\xBB\xBF,tick,entity,x,n\n0,2,8,-2,4\n",
        "# x,n,tick,entity\n1.5,-300,0,7\n# x,n,tick,entity\n-2,4,2,8\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        write_text(TRACE, spellings[i]);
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
    static const char *const cells[] = {"abc",  "1x",    "1e",   "-",     ".",     "0x",
                                        "0x1G", "0x1.8", "0x-1", "1 000", "1.2.3", "#N/A"};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        char text[96], words[64];
        (void)snprintf(text, sizeof text, "title\r\n" HEADER "\r\n0,1,%s\r\n0,2,5\r\n0,3,6\r\n",
                       cells[i]);
        (void)snprintf(words, sizeof words, "line 4, column 3 (x): \"%s\" is not", cells[i]);
        assert_fails(text, NULL, words);
    }
    assert_fails(HEADER ",1,2\n", NULL, "line 2, column 1 (tick): the cell is empty");
    assert_fails(HEADER "0,,2\n", NULL, "line 2, column 2 (entity): the cell is empty");
    assert_fails(HEADER "0,1,5\n0,2,abc\n", NULL, "line 3, column 3 (x): \"abc\" is not");
    assert_fails(HEADER "0,1,(1.5)\n0,2,2-\n0,3,5\n", NULL, "line 2, column 3 (x): \"(1.5)\" is");
    assert_fails(HEADER "0,1,NA\n0,2,NA\n0,3,5\n", NULL, "line 2, column 3 (x): \"NA\" is not");
    assert_fails(HEADER "0,1,\"1,234,567.5\"\n", NULL, "without thousands separators");
    assert_fails("entity,tick\n7,0\n#8,0\n", NULL, "line 3, column 1 (entity): \"#8\" is unlike");
    assert_fails(HEADER "0,1\n", NULL, "line 2, column 3 (x): the row ends");
    assert_fails(HEADER "0,1,2,5\n", NULL, "line 2, column 4: \"5\" is in a column");
    assert_fails(HEADER "#N/A,1,2\n", NULL, "line 2, column 1 (tick)");
    assert_fails(HEADER "0,1,\"2\n1,1,2\n", NULL, "line 2: a quote is never closed");
    assert_fails(HEADER "0,1,\"1\"2\n", NULL, "line 2, column 3 (x): the cell's opening quote");
    assert_fails(HEADER "0,1,\"big\n0,2,5\" disk\n", TYPES,
                 "line 2, column 3 (x): the cell's opening");
    assert_fails(HEADER "0,1,\"\n0,2,\"\n", TYPES, "line 2, column 3 (x): the cell's opening");
    assert_fails(HEADER "0,1,\x1B[2J\n", TYPES "x,u8,\n", "\"?[2J\"");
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
    assert_fails(HEADER "0,1,0xFF\n0,2,0x100\n", TYPES "x,u8,\n", "line 3, column 3");
    assert_fails(HEADER "0,1,ab\n0,2,abc\n", TYPES "x,text,16\n",
                 "line 3, column 3 (x): \"abc\" is longer than 2 bytes");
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
    assert_fails("entity,tick\na,1\nb,1\nTotal,2\n", NULL, "line 4: the last row holds totals");
    assert_fails(HEADER "1,bob,0\n1,bob,0\n", NULL, "entity bob has a second row");
    assert_fails(HEADER "1,31,0\n1,0x1F,0\n", NULL, "entity 0x1F has a second row");
    assert_fails(HEADER "0,1,2\nentity,tick,x\n1,0,2\n", NULL,
                 "line 3, column 1 (tick): this header has \"entity\" here");
    assert_fails("# " HEADER "0,1,2\n# tick,entity,y\n1,0,2\n", NULL, "this header has \"y\" here");
}

TEST(fields_file_that_makes_no_sense_says_why) {
    const char *text = HEADER "0,1,2\n";
    assert_fails(text, TYPES, "column 3 (x): the fields file gives no type");
    assert_fails(text, TYPES "x,u,8\ny,u,8\n",
                 "line 3, column 1 (field): " TRACE " has no field \"y\"");
    assert_fails(text, TYPES "x,u,8\nX,u,8\n", "listed twice");
    assert_fails(text, TYPES "x,vec3,8\n", "line 2, column 2 (type)");
    assert_fails(text, TYPES "x,f16,\n", "line 2, column 2 (type)");
    assert_fails(text, TYPES "x,u,\n", "1 to 64");
    assert_fails(text, TYPES "x,u8,9\n", "u8 has 8 bits");
    assert_fails(text, TYPES "x,float,16\n", "32 or 64");
    assert_fails(text, TYPES "x,text,12\n", "in eights");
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
        {"0", "255", 1},
        {"0", "256", 2},
        {"-128", "127", 1},
        {"-1", "128", 2},
        {"0", "16777215", 3},
        {"1e19", "1.0", 8},
        {"0.1", "nan", 4},
        {"319.65564", "-0", 4},
        {"0.1234567891", "0", 8},
        {"0.5", "16777217", 8},
        {"1e30", "0", 4},
        {"1e300", "0", 8},
        {"0xFFFF", "0", 2},
        {"0xFFFFFFFFFFFFFFFF", "0", 8},
        {"", "", 1},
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

// Returns the totals of `text` in the compact mode.
static replay_totals assert_costs_alike(const char *text, const char *plain, const char *types) {
    replay_totals totals[2][2];
    if (types) write_text(FIELDS, types);
    for (size_t i = 0; i < 4; i++) {
        const replay_options options = {types ? FIELDS : NULL, 0, i % 2, {.clients = 1}};
        problem why = {{0}};
        write_text(TRACE, i / 2 ? plain : text);
        if (!play_trace(TRACE, &options, &totals[i / 2][i % 2], &why)) fail_msg("%s", why.text);
        assert_int_equal(totals[i / 2][i % 2].mismatches, 0);
    }
    for (size_t mode = 0; mode < 2; mode++) {
        assert_int_equal(totals[0][mode].rows, totals[1][mode].rows);
        assert_int_equal(totals[0][mode].fields, totals[1][mode].fields);
        assert_int_equal(totals[0][mode].traffic.bytes, totals[1][mode].traffic.bytes);
    }
    return totals[0][1];
}

// Returns the trace's one field. If there are `records`, each row is read into the next.
static fk_field read_only_field(const char *types, void *records, size_t stride) {
    problem why = {{0}};
    trace in;
    fields all = {0};
    if (types) write_text(FIELDS, types);
    if (!trace_open(&in, TRACE, 0, !types, &why) || !fields_init(&all, &in, &why) ||
        !(types ? fields_load(&all, FIELDS, &in, &why) : fields_infer(&all, &in, &why)))
        fail_msg("%s", why.text);
    fields_lay_out(&all);
    assert_int_equal(all.schema.field_count, 1);
    const fk_field field = all.schema.fields[0];
    for (char *record = records; record && trace_next(&in, &why); record += stride)
        (void)fields_read_record(&all, &in, record, &why);
    assert_string_equal(why.text, "");
    fields_free(&all);
    trace_close(&in);
    return field;
}

TEST(true_and_false_in_any_case_are_one_and_zero) {
    uint8_t values[6] = {9, 9, 9, 9, 9, 9};
    write_text(TRACE, HEADER "0,1,True\n1,1,False\n2,1,TRUE\n3,1,false\n4,1,true\n5,1,FALSE\n");
    assert_int_equal(read_only_field(NULL, values, 1).bits, 1);
    assert_memory_equal(values, "\1\0\1\0\1\0", sizeof values);
}

TEST(empty_cell_keeps_its_entitys_value_and_starts_as_zero) {
    static const char *const types[] = {NULL, TYPES "x,u32,\n", TYPES "x,double,\n"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        assert_costs_alike(HEADER
                           "0,1,123456789\n0,2,\n1,2,987654321\n1,1,\n2,2,\"\"\n3,1,\n3,2, \n",
                           HEADER "0,1,123456789\n0,2,0\n1,2,987654321\n1,1,123456789\n"
                                  "2,2,987654321\n3,1,0\n3,2,987654321\n",
                           types[i]);
    assert_costs_alike(HEADER "0,1,running\n1,1,\n", HEADER "0,1,running\n1,1,running\n", NULL);
}

// Empty cells show whether each entity is known again in the next tick.
static void assert_ids_are_two(const char *a, const char *b, const char *a_again,
                               const char *types) {
    char text[256];
    (void)snprintf(text, sizeof text, "entity,tick,x\n%s,0,123456789\n%s,0,5\n%s,1,\n%s,1,\n", a, b,
                   b, a_again);
    assert_costs_alike(text, HEADER "0,1,123456789\n0,2,5\n1,2,5\n1,1,123456789\n", types);
}

TEST(entity_id_is_any_whole_number_or_text) {
    static const char *const ids[][3] = {
        {"-1", "4294967295", "-1.0"},
        {"-1", "1", "-1"},
        {"0", "4294967296", "-0"},
        {"9007199254740993", "9007199254740992", "9007199254740993"},
        {"18446744073709551615", "-1", "0xFFFFFFFFFFFFFFFF"},
        {"18446744073709551616", "0", "18446744073709551616"},
        {"7", "8", "007"},
        {"007", "bond", "007"},
        {"Bob", "bob", "Bob"},
        {"#1", "#2", "#1"},
        {"3.1", "3.10", "3.1"},
        {"1e5", "1f5", "1e5"},
        {"tick", "123e4567-e89b-12d3-a456-426614174000", "tick"},
    };
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_ids_are_two(ids[i][0], ids[i][1], ids[i][2], NULL);
        assert_ids_are_two(ids[i][0], ids[i][1], ids[i][2], TYPES "x,u32,\n");
    }
    assert_costs_alike(HEADER "0,7,1\n0,007,2\n0,q,3\n", HEADER "0,1,1\n0,2,2\n0,3,3\n", NULL);
}

TEST(column_of_text_stays_text) {
    static const char *const types[] = {NULL, TYPES "x,string,56\n"};
    static const char wanted[][8] = {"idle", "007", "True", "a, \"b\"", "\xC3\xA9"};
    const char *text = HEADER "0,1,idle\n1,1,007\n2,1,True\n3,1,\"a, \"\"b\"\"\"\n4,1,\xC3\xA9\n";
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char got[COUNT_OF(wanted)][8] = {{0}};
        assert_int_equal(assert_costs_alike(text, text, types[i]).text_fields, 1);
        assert_int_equal(read_only_field(types[i], got, sizeof *got).kind, FK_DATA_TEXT);
        assert_memory_equal(got, wanted, sizeof wanted);
    }
    assert_costs_alike(HEADER "0,1,10.0.0.1\n", HEADER "0,1,10.0.0.1\n", NULL);
    assert_costs_alike("x,tick,entity\n#ff0000,0,1\n", HEADER "0,1,#ff0000\n", NULL);
}

TEST(type_may_be_spelled_as_in_a_program) {
    static const struct {
        const char *type_and_bits;
        fk_data_kind kind;
        uint32_t size, bits;
    } types[] = {
        {"u16,", FK_DATA_UNSIGNED, 2, 16},      {"U16,9", FK_DATA_UNSIGNED, 2, 9},
        {"u5,", FK_DATA_UNSIGNED, 1, 5},        {"uint16_t,16", FK_DATA_UNSIGNED, 2, 16},
        {"std::int8_t,", FK_DATA_SIGNED, 1, 8}, {"Int64,", FK_DATA_SIGNED, 8, 64},
        {"int,", FK_DATA_SIGNED, 4, 32},        {"int,40", FK_DATA_SIGNED, 8, 40},
        {"s32,", FK_DATA_SIGNED, 4, 32},        {"unsigned short,", FK_DATA_UNSIGNED, 2, 16},
        {"bool,", FK_DATA_UNSIGNED, 1, 1},      {"float,", FK_DATA_FLOAT, 4, 0},
        {"float,64", FK_DATA_FLOAT, 8, 0},      {"double,", FK_DATA_FLOAT, 8, 0},
        {"np.float32,", FK_DATA_FLOAT, 4, 0},   {"f64,64", FK_DATA_FLOAT, 8, 0},
        {"text,", FK_DATA_TEXT, 256, 0},
    };
    write_text(TRACE, "Unnamed: 0," HEADER "0,0,1,1\n");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char text[96];
        (void)snprintf(text, sizeof text, TYPES "Unnamed: 0,int64,\nx,%s\n",
                       types[i].type_and_bits);
        const fk_field field = read_only_field(text, NULL, 0);
        assert_int_equal(field.kind, types[i].kind);
        assert_int_equal(field.size, types[i].size);
        assert_int_equal(field.bits, types[i].bits);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trace_reads_alike_however_it_was_saved),
        cmocka_unit_test(bad_cell_is_an_error_naming_line_and_column),
        cmocka_unit_test(value_too_wide_is_an_error_naming_line_and_column),
        cmocka_unit_test(trace_that_makes_no_sense_says_why),
        cmocka_unit_test(fields_file_that_makes_no_sense_says_why),
        cmocka_unit_test(thousands_separator_is_never_taken_for_decimals_in_silence),
        cmocka_unit_test(inferred_type_is_the_narrowest_that_keeps_the_values),
        cmocka_unit_test(column_of_text_that_the_fields_file_leaves_out_is_a_note),
        cmocka_unit_test(entity_exists_only_in_the_ticks_where_it_has_a_row),
        cmocka_unit_test(true_and_false_in_any_case_are_one_and_zero),
        cmocka_unit_test(empty_cell_keeps_its_entitys_value_and_starts_as_zero),
        cmocka_unit_test(entity_id_is_any_whole_number_or_text),
        cmocka_unit_test(column_of_text_stays_text),
        cmocka_unit_test(type_may_be_spelled_as_in_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
