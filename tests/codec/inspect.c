// Checksums, first differences, JSON and protocol hashes.
#include "support/family.h"
#include "support/samples.h"
#include "support/states.h"
#include "support/wire.h"

#include <locale.h>
#include <math.h>

#define FK_NAME party
#define FK_KEY int32_t
#define FK_VALUE hero
#define FK_VALUE_SCHEMA hero_schema
#include <firkin/map.h>

static const fk_codec_options as_quantized = {.as_quantized = true};

static party party_with(hero seventh, fk_options options, int32_t step) {
    party map;
    assert_ok(party_init_with(&map, fk_heap(), &options));
    for (int32_t i = 0, key = 0; i < 41; i++, key = (key + step) % 41)
        assert_ok(party_put(&map, key, key == 7 ? seventh : (hero){.gold = (uint32_t)key}));
    return map;
}

TEST(a_checksum_ignores_capacity_seed_order_and_padding) {
    hero dirty = {0};
    ((unsigned char *)&dirty)[1] = 0xFF;
    dirty.name[2] = dirty.path[0].floor = 1;
    party a = party_with((hero){0}, (fk_options){0}, 1);
    party b = party_with(dirty, (fk_options){5000, .seed = 3}, 13);
    assert_int_equal(checksum_of(&a.base, NULL), checksum_of(&b.base, NULL));
    assert_string_equal(difference_of(&a.base, &b.base, NULL), "");
    party_free(&a);
    party_free(&b);
}

// By the definition, an index is the rank in both, and a full pool has no free slots.
TEST(an_array_has_the_checksum_of_a_full_pool) {
    const fk_field value = fk_field_of_schema(&hero_schema);
    const fk_kind kinds[] = {FK_KIND_ARRAY, FK_KIND_POOL};
    uint64_t sums[2][2];
    for (size_t k = 0; k < 2; k++) {
        fk_type type;
        fk_container heroes;
        assert_ok(fk_type_init(&type, kinds[k], NULL, &value));
        assert_ok(fk_container_init(&heroes, &type, fk_heap(), 0));
        for (uint32_t i = 0; i < 150; i++) {
            hero one = {
                .gold = i, .age = i, .name = "Ann", .home = {(float)i / 3, -2}, .secret = -5};
            one.skills[i % 3] = 300;
            one.path_count = (uint8_t)(i % 5);
            assert_ok(fk_container_put(&heroes, &i, &one));
        }
        sums[k][0] = checksum_of(&heroes, NULL);
        sums[k][1] = checksum_of(&heroes, &(fk_codec_options){.as_quantized = true});
        fk_container_free(&heroes);
    }
    assert_memory_equal(sums[0], sums[1], sizeof sums[0]);
}

TEST(types_of_one_protocol_have_one_checksum) {
    const fk_field values[] = {{.kind = FK_DATA_SIGNED, .size = 2},
                               {.kind = FK_DATA_SIGNED, .size = 2, .bits = 16},
                               {.kind = FK_DATA_SIGNED, .size = 8, .bits = 16}};
    uint64_t protocols[3], checksums[3];
    for (size_t i = 0; i < 3; i++) {
        fk_type type;
        fk_container array;
        assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &values[i]));
        assert_ok(fk_container_init(&array, &type, fk_heap(), 0));
        assert_ok(fk_container_put(&array, &(uint32_t){0}, &(int64_t){-5}));
        assert_ok(fk_protocol_hash(&type, &protocols[i], NULL));
        checksums[i] = checksum_of(&array, NULL);
        assert_int_equal(protocols[i], protocols[0]);
        assert_int_equal(checksums[i], checksums[0]);
        fk_container_free(&array);
    }
}

TEST(each_field_counts_and_is_named) {
    const struct {
        hero changed;
        const char *words;
        bool is_seen_as_quantized;
    } cases[] = {
        {{.is_alive = true}, ".is_alive: false != true", true},
        {{.gold = 4, .age = 1}, ".gold: 0 != 4", true},
        {{.initial = '\xE9'}, ".initial: \"\\u0000\" != \"\\xe9\"", true},
        {{.age = -0.0}, ".age: 0 != -0", true},
        {{.age = NAN}, ".age: 0 != NaN:7ff8000000000000", true},
        {{.luck = 0.01}, ".luck: 0 != 0.01", false},
        {{.name = "a\nb"}, ".name: \"\" != \"a\\nb\"", true},
        {{.home.floor = -3}, ".home.floor: 0 != -3", true},
        {{.skills = {0, 0, 9}}, ".skills[2]: 0 != 9", true},
        {{.path_count = 1}, ".path[0]: absent != {\"x\":0,\"floor\":0}", true},
        {{.weapon = {0x200000003}}, ".weapon: null != 3v2", true},
        {{.secret = INT64_MIN}, ".secret: 0 != -9223372036854775808", false},
    };
    party a = party_with((hero){0}, (fk_options){0}, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        party b = party_with(cases[i].changed, (fk_options){.seed = i}, 3);
        assert_int_not_equal(checksum_of(&a.base, NULL), checksum_of(&b.base, NULL));
        assert_int_equal(checksum_of(&a.base, &as_quantized) != checksum_of(&b.base, &as_quantized),
                         cases[i].is_seen_as_quantized);
        assert_int_equal(difference_of(&a.base, &b.base, &as_quantized)[0] != 0,
                         cases[i].is_seen_as_quantized);
        for (int32_t later = 8; later < 41; later += 3) assert_true(party_remove(&b, later));
        const char *line = difference_of(&a.base, &b.base, NULL);
        assert_memory_equal(line, "bag[7]", 6);
        assert_string_equal(line + 6, cases[i].words);
        party_free(&b);
    }
    party_free(&a);
}

TEST(every_kind_names_an_absent_entry_and_prints_as_json) {
    static const char *const texts[][2] = {
        {"bag[1]: absent != 3", "[2,3]"},
        {"bag[1]: absent != \"\\u0003\"", "\"\\u0002\\u0003\""},
        {"bag[2]: absent != 3", "[{\"key\":2,\"value\":3},{\"key\":1,\"value\":2}]"},
        {"bag[2]: absent != present", "[2,1]"},
        {"bag[2]: absent != 3", "[{\"key\":1,\"value\":2},{\"key\":2,\"value\":3}]"},
        {"bag[2]: absent != present", "[1,2]"},
        {"bag[2][0]: absent != 3", "[{\"key\":1,\"value\":2},{\"key\":2,\"value\":3}]"},
        {"bag[2]: absent != {\"(value)\":2,\"score\":2,\"team\":2,\"time\":-2,\"room\":2}",
         "[{\"key\":1,\"value\":1,\"columns\":{\"score\":1,\"team\":1,\"time\":-1,\"room\":1}},"
         "{\"key\":2,\"value\":2,\"columns\":{\"score\":2,\"team\":2,\"time\":-2,\"room\":2}}]"},
        {"bag[3]: absent != \"n2\"", "[{\"key\":1,\"value\":\"n0\"},{\"key\":2,\"value\":\"n1\"},"
                                     "{\"key\":3,\"value\":\"n2\"}]"},
        {"bag[\"n2\"]: absent != 12910", "[{\"key\":\"n1\",\"type\":\"text\",\"value\":\"n1\"},"
                                         "{\"key\":\"n2\",\"type\":\"i64\",\"value\":12910}]"},
        {"bag[2]: absent != 3", NULL},
        {"bag[2v3]: absent != 3", "[{\"key\":\"2v3\",\"value\":3},{\"key\":\"1v2\",\"value\":2}]"},
        {"bag[2]: absent != 3", "[{\"key\":1,\"value\":2},{\"key\":2,\"value\":3}]"},
        {"bag[0]: 2 != 3", "[3,2]"},
        {"bag[2v3]: absent != {\"(value)\":2,\"priority\":-1,\"arrival\":3}",
         "[{\"key\":\"2v3\",\"value\":2,\"columns\":{\"priority\":-1,\"arrival\":3}},"
         "{\"key\":\"1v2\",\"value\":1,\"columns\":{\"priority\":-2,\"arrival\":2}}]"},
        {"bag[64]: absent != present", "[1,9,35,57,64,65,72,73,98,99,120,121]"},
        {"bag[2]: absent != 3", "[{\"key\":1,\"value\":2},{\"key\":2,\"value\":3}]"},
        {"bag[2]: absent != present", "[1,2]"},
        {"bag[\"n2\"]: absent != 3", "[{\"key\":\"n1\",\"value\":2},{\"key\":\"n2\",\"value\":3}]"},
    };
    FOR_EACH_KIND(kind) {
        fk_container a = make_sample(kind, fk_heap(), 2), b = make_sample(kind, fk_heap(), 3);
        assert_string_equal(difference_of(&a, &b, NULL), texts[kind - 1][0]);
        if (texts[kind - 1][1]) assert_string_equal(json_of(&b, NULL), texts[kind - 1][1]);
        fk_container_free(&a);
        fk_container_free(&b);
    }
}

static void assert_difference(fk_container *a, fk_container *b, const char *expected) {
    assert_string_equal(difference_of(a, b, NULL), expected);
    assert_int_not_equal(checksum_of(a, NULL), checksum_of(b, NULL));
    fk_container_free(a);
    fk_container_free(b);
}

TEST(order_types_and_free_lists_are_differences) {
    fk_container a = make_sample(FK_KIND_ORDERED_SET, fk_heap(), 4), b = clone_of(&a);
    assert_ok(fk_container_remove(&b, "\1"));
    assert_ok(fk_container_put(&b, "\1", ""));
    assert_difference(&a, &b, "bag.(order)[0]: 1 != 2");

    for (uint32_t index = 0; index <= 2; index += 2) {
        a = make_sample(FK_KIND_ARRAY, fk_heap(), 6), b = clone_of(&a);
        assert_ok(fk_container_remove(&b, &index));
        assert_difference(&a, &b, index ? "bag[2]: 4 != 5" : "bag[0]: 2 != 3");
    }

    a = make_sample(FK_KIND_MULTIMAP, fk_heap(), 12), b = clone_of(&a);
    assert_ok(fk_container_remove_nth(&b, &(uint32_t){1}, 1));
    assert_difference(&a, &b, "bag[1][1]: 7 != 12");

    a = make_sample(FK_KIND_POOL, fk_heap(), 4), b = clone_of(&a);
    for (uint32_t i = 1; i <= 2; i++) {
        assert_ok(fk_container_remove(&a, &i));
        assert_ok(fk_container_remove(&b, &(uint32_t){3 - i}));
    }
    assert_difference(&a, &b, "bag.(free list)[0]: 2 != 1");

    a = make_sample(FK_KIND_SLOT_MAP, fk_heap(), 0), b = clone_of(&a);
    assert_ok(fk_container_put(&b, &(fk_handle){0x500000000}, "five"));
    assert_ok(fk_container_clear(&b));
    assert_ok(fk_container_put(&a, &(fk_handle){0x100000000}, "same"));
    assert_ok(fk_container_put(&b, &(fk_handle){0x100000000}, "same"));
    assert_difference(&a, &b, "bag.(next handle)[0]: 0v2 != 0v6");

    fk_any_map x, y;
    assert_ok(fk_any_map_init(&x, fk_heap(), 0));
    assert_ok(fk_any_map_init(&y, fk_heap(), 0));
    assert_ok(fk_any_map_put_i32(&x, "hp", 3));
    assert_ok(fk_any_map_put_u32(&y, "hp", 3));
    assert_difference(&x.base, &y.base, "bag[\"hp\"]: \"i32\" 3 != \"u32\" 3");

    a = make_sample(FK_KIND_INTERNER, fk_heap(), 2),
    b = make_sample(FK_KIND_INTERNER, fk_heap(), 1);
    assert_ok(fk_container_put(&b, &(uint32_t){2}, &(fk_text){"ox", 2}));
    assert_difference(&a, &b, "bag[2]: \"n1\" != \"ox\"");

    players p = {make_sample(FK_KIND_COLUMN_MAP, fk_heap(), 4)}, q = {clone_of(&p.base)};
    assert_true(players_set_score(&q, 2, 9));
    assert_difference(&p.base, &q.base, "bag[2].score: 2 != 9");
}

static void assert_text_prints_as(fk_text text, const char *expected) {
    fk_string string;
    assert_ok(fk_string_init(&string, fk_heap(), 0));
    assert_ok(fk_string_append(&string, text));
    assert_string_equal(json_of(&string.base, NULL), expected);
    fk_string_free(&string);
}

TEST(json_escapes_text_and_keeps_utf8) {
    assert_text_prints_as((fk_text){"\"\\/\t\0\x1B\x7F", 7},
                          "\"\\\"\\\\/\\t\\u0000\\u001b\\u007f\"");
    assert_text_prints_as(fk_text_of("é雪🙂"), "\"é雪🙂\"");
    assert_text_prints_as(fk_text_of("\xC2\x9B\xE2\x80\xA8"), "\"\\u009b\\u2028\"");
    // Too long a form, a surrogate, past the last character, and one that is cut short.
    assert_text_prints_as(fk_text_of("\xC0\xA2"), "\"\\ufffd\\ufffd\"");
    assert_text_prints_as(fk_text_of("\xED\xA0\x80"), "\"\\ufffd\\ufffd\\ufffd\"");
    assert_text_prints_as(fk_text_of("\xF4\x90\x80\x80"), "\"\\ufffd\\ufffd\\ufffd\\ufffd\"");
    assert_text_prints_as(fk_text_of("\xE9z\xE9"), "\"\\ufffdz\\ufffd\"");
}

#define FK_NAME spots
#define FK_VALUE spot
#define FK_VALUE_SCHEMA spot_schema
#include <firkin/array.h>

#define FK_NAME floats
#define FK_VALUE float
#include <firkin/array.h>

TEST(json_has_the_shortest_floats_in_any_locale) {
    floats list;
    assert_ok(floats_init(&list, fk_heap(), 0));
    assert_ok(floats_append(
        &list, (float[]){0.1F, -1.5e20F, 1e10F, 16777216, 1.0000001F, NAN, -INFINITY}, 7));
    (void)setlocale(LC_NUMERIC, ""); // comma_locale.sh sets one that matters.
    const char *json = json_of(&list.base, NULL);
    (void)setlocale(LC_NUMERIC, "C");
    assert_string_equal(json, "[0.1,-1.5e+20,1e+10,16777216,1.0000001,\"NaN\",\"-Infinity\"]");
    floats_free(&list);
}

TEST(json_can_show_a_state_as_quantized_and_fails_whole) {
    spots list;
    fk_string out;
    assert_ok(spots_init(&list, fk_heap(), 0));
    assert_ok(spots_push(&list, (spot){250, -1}));
    assert_string_equal(json_of(&list.base, NULL), "[{\"x\":250,\"floor\":-1}]");
    assert_string_equal(json_of(&list.base, &as_quantized), "[{\"x\":100,\"floor\":-1}]");
    assert_ok(fk_string_init_with(&out, fk_heap(), &(fk_options){12, .fixed = true}));
    assert_ok(fk_string_append(&out, fk_text_of("kept")));
    assert_int_equal(fk_print_json(spots_type(), spots_bytes(&list), &out, NULL), FK_FULL);
    assert_int_equal(fk_print_json(fk_string_type(), fk_string_bytes(&out), &out, NULL),
                     FK_INVALID);
    assert_string_equal(fk_string_c_str(&out), "kept");
    fk_string_free(&out);
    spots_free(&list);
}

static void assert_all_differ(const uint64_t *hashes, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (hashes[earlier] == hashes[i]) fail_msg("%zu and %zu are equal", earlier, i);
}

TEST(each_kind_and_mode_is_a_format_with_a_hash_of_its_own) {
    uint64_t hashes[2 * LAST_KIND];
    size_t count = 0;
    FOR_EACH_KIND(kind)
    for (fk_mode mode = FK_MODE_FIELD; mode <= FK_MODE_RAW; mode++) {
        fk_status status =
            fk_protocol_hash(sample_type(kind), &hashes[count], &(fk_codec_options){.mode = mode});
        assert_int_equal(status, fk_format_of(kind, mode).name ? FK_OK : FK_INVALID);
        count += status == FK_OK;
    }
    assert_int_equal(count, 2 * LAST_KIND - 3);
    assert_all_differ(hashes, count);
    assert_string_equal(fk_format_of(FK_KIND_MULTIMAP, FK_MODE_RAW).name, "multimap/raw");
    assert_null(fk_format_of((fk_kind)0, FK_MODE_FIELD).name);
}

static uint64_t protocol_of(const char *name, fk_field first, fk_field second) {
    fk_field fields[] = {first, second};
    fk_schema schema = {name, 64, 8, fields, second.name ? 2 : 1, .allows_gaps = true};
    fk_field value = fk_field_of_schema(&schema);
    fk_type type;
    uint64_t hash = 0;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_protocol_hash(&type, &hash, NULL));
    return hash;
}

TEST(the_protocol_hash_follows_the_wire_and_not_the_layout) {
    const fk_field n = {"n", FK_DATA_UNSIGNED, 32, 2, .bits = 10}, none = {0};
    const fk_field x = {"x", FK_DATA_FLOAT, 0, 4, 8, .max = 1};
    const uint64_t hashes[] = {
        protocol_of("a", x, n),
        protocol_of("b", x, n),
        protocol_of("a", n, x),
        protocol_of("a", x, none),
        protocol_of("a", x, (fk_field){"m", FK_DATA_UNSIGNED, 32, 2, .bits = 10}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_SIGNED, 32, 2, .bits = 10}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_UNSIGNED, 32, 2, .bits = 11}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_UNSIGNED, 32, 2, .choices = 1000}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_UNSIGNED, 32, 2, 10, .length = 1}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_UNSIGNED, 32, 2, 10, .length = 2}),
        protocol_of("a", x,
                    (fk_field){"n", FK_DATA_UNSIGNED, 32, 2, 10, .length = 2, .count_offset = 8,
                               .count_size = 1}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_TEXT, .offset = 32, .size = 8}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_TEXT, .offset = 32, .size = 9}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_HANDLE, .offset = 32, .size = 8}),
        protocol_of("a", x, (fk_field){"n", FK_DATA_ENTITY, .offset = 32, .size = 8}),
        protocol_of("a", (fk_field){"x", FK_DATA_FLOAT, 0, 4, 7, .max = 1}, n),
        protocol_of("a", (fk_field){"x", FK_DATA_FLOAT, 0, 4, 8, .max = 2}, n),
        protocol_of("a", (fk_field){"x", FK_DATA_FLOAT, 0, 4, 8, .min = -1, .max = 1}, n),
        protocol_of("a", (fk_field){"x", FK_DATA_FLOAT, 0, 8, 8, .max = 1}, n),
        protocol_of("a", (fk_field){"x", FK_DATA_FLOAT, .size = 4}, n),
    };
    assert_all_differ(hashes, COUNT_OF(hashes));
    assert_int_equal(hashes[0], protocol_of("a", (fk_field){"x", FK_DATA_FLOAT, 40, 4, 8, .max = 1},
                                            (fk_field){"n", FK_DATA_UNSIGNED, 0, 4, .bits = 10}));
    assert_int_equal(hashes[3],
                     protocol_of("a", x, (fk_field){"n", FK_DATA_BOOL, 9, 1, .is_unsent = true}));
}

TEST(every_difference_can_be_listed) {
    fk_field value = fk_field_of_schema(&hero_schema);
    fk_type type;
    fk_container a, b;
    fk_string text;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_container_init(&a, &type, fk_heap(), 0));
    assert_ok(fk_container_init(&b, &type, fk_heap(), 0));
    assert_ok(fk_string_init_c_str(&text, fk_heap(), ">"));
    assert_ok(fk_container_put(&a, &(uint32_t){0}, &(hero){.gold = 1, .skills = {1, 2, 3}}));
    assert_ok(fk_container_put(&b, &(uint32_t){0},
                               &(hero){.gold = 2, .skills = {4, 2, 5}, .memory_count = 1}));
    fk_bytes x = fk_container_bytes(&a), y = fk_container_bytes(&b);
    assert_int_equal(fk_print_differences(&type, x, x, fk_heap(), "h", &text, NULL), FK_NOT_FOUND);
    assert_ok(fk_print_differences(&type, x, y, fk_heap(), "h", &text, NULL));
    assert_string_equal(fk_string_c_str(&text), ">h[0].gold: 1 != 2\n"
                                                "h[0].skills[0]: 1 != 4\n"
                                                "h[0].skills[2]: 3 != 5\n"
                                                "h[0].memories[0]: absent != 0\n");
    fk_string_free(&text);
    fk_container_free(&a);
    fk_container_free(&b);
}

TEST(counts_that_overrun_a_bounded_array_are_named) {
    party a = party_with((hero){.path_count = 5}, (fk_options){0}, 1);
    party b = party_with((hero){.path_count = 6}, (fk_options){0}, 1);
    assert_string_equal(difference_of(&a.base, &b.base, NULL), "bag[7].path.(count): 5 != 6");
    party_free(&a);
    party_free(&b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checksum_ignores_capacity_seed_order_and_padding),
        cmocka_unit_test(an_array_has_the_checksum_of_a_full_pool),
        cmocka_unit_test(types_of_one_protocol_have_one_checksum),
        cmocka_unit_test(each_field_counts_and_is_named),
        cmocka_unit_test(every_kind_names_an_absent_entry_and_prints_as_json),
        cmocka_unit_test(order_types_and_free_lists_are_differences),
        cmocka_unit_test(json_escapes_text_and_keeps_utf8),
        cmocka_unit_test(json_has_the_shortest_floats_in_any_locale),
        cmocka_unit_test(json_can_show_a_state_as_quantized_and_fails_whole),
        cmocka_unit_test(each_kind_and_mode_is_a_format_with_a_hash_of_its_own),
        cmocka_unit_test(the_protocol_hash_follows_the_wire_and_not_the_layout),
        cmocka_unit_test(every_difference_can_be_listed),
        cmocka_unit_test(counts_that_overrun_a_bounded_array_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
