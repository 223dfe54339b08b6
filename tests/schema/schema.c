#include "support/hero.h"
#include "support/support.h"

#include <firkin/schema.h>

#include <math.h>

typedef struct point {
    float x, y;
} point;

static const fk_field point_fields[] = {FK_FIELD_F32(point, x), FK_FIELD_F32(point, y)};
FK_SCHEMA(point, point_fields);

typedef struct unit {
    int8_t team;
    unsigned long long id;
    point place;
    int16_t tilt;
} unit;

static const fk_field unit_fields[] = {
    FK_FIELD_I8(unit, team),
    FK_FIELD_U64(unit, id),
    FK_FIELD_STRUCT(unit, place, point),
    FK_FIELD_INT(unit, tilt, 9),
};
FK_SCHEMA(unit, unit_fields);

TEST(macros_describe_the_struct) {
    assert_ok(fk_schema_check(&unit_schema, NULL));
    assert_string_equal(unit_schema.name, "unit");
    assert_int_equal(unit_schema.size, sizeof(unit));
    assert_int_equal(unit_schema.field_count, 4);
    assert_ptr_equal(unit_fields[2].schema, &point_schema);
    const fk_field *tilt = &unit_schema.fields[3];
    assert_string_equal(tilt->name, "tilt");
    assert_int_equal(tilt->kind, FK_DATA_SIGNED);
    assert_int_equal(tilt->offset, offsetof(unit, tilt));
    assert_int_equal(tilt->size, 2);
    assert_int_equal(tilt->bits, 9);
}

TEST(mistakes_at_run_time_are_reported_by_field) {
    static const struct {
        fk_field second;
        const char *words;
    } mistakes[] = {
        {{"b", FK_DATA_UNSIGNED, .offset = 2, .size = 4}, "overlaps"},
        {{"b", FK_DATA_UNSIGNED, .offset = 4, .size = 8}, "outside"},
        {{"b", FK_DATA_UNSIGNED, .offset = UINT32_MAX, .size = 2}, "outside"},
        {{"a", FK_DATA_UNSIGNED, .offset = 4, .size = 4}, "same name"},
        {{"", FK_DATA_UNSIGNED, .offset = 4, .size = 4}, "no name"},
        {{"b", FK_DATA_SIGNED, .offset = 4, .size = 3}, "size"},
        {{"b", FK_DATA_FLOAT, .offset = 4, .size = 2}, "size"},
        {{"b", FK_DATA_NONE, .offset = 4, .size = 4}, "kind"},
        {{"b", FK_DATA_STRUCT, .offset = 4, .size = 4}, "size"},
        {{"b", FK_DATA_SIGNED, .offset = 4, .size = 1, .bits = 9}, "more bits"},
        {{"b", FK_DATA_CHAR, .offset = 4, .size = 1, .bits = 7}, "only a number"},
        {{"b", FK_DATA_FLOAT, .offset = 4, .size = 4, .bits = 9, .min = 1}, "min is not below"},
        {{"b", FK_DATA_FLOAT, .offset = 4, .size = 4, .max = 1}, "only a quantized"},
        {{"b", FK_DATA_UNSIGNED, .offset = 4, .size = 1, .choices = 257}, "more bits"},
        {{"b", FK_DATA_SIGNED, .offset = 4, .size = 1, .choices = 2}, "enum"},
        {{"b", FK_DATA_CHAR, .offset = 4, .size = 1, .length = 5}, "outside"},
        {{"b", FK_DATA_SIGNED, .offset = 4, .size = 4, .length = 0x40000001}, "outside"},
        {{"b", FK_DATA_CHAR, 4, 1, .count_offset = 6, .count_size = 2}, "only an array"},
        {{"b", FK_DATA_CHAR, 4, 1, .length = 3, .count_offset = 8, .count_size = 1}, "outside"},
        {{"b", FK_DATA_CHAR, 4, 1, .length = 3, .count_offset = 6, .count_size = 1},
         "its elements"},
        {{"b", FK_DATA_CHAR, 4, 1, .length = 3, .count_offset = 3, .count_size = 1}, "an earlier"},
        {{"b", FK_DATA_CHAR, 4, 1, .length = 1, .count_offset = 5, .count_size = 3}, "an integer"},
        {{"b", FK_DATA_POINTER, .offset = 4, .size = 4}, "kind"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        fk_field fields[] = {{"a", FK_DATA_FLOAT, .size = 4}, mistakes[i].second};
        fk_schema schema = {.name = "pair", .size = 8, .fields = fields, .field_count = 2};
        fk_schema_problem problem;
        assert_int_equal(fk_schema_check(&schema, &problem), FK_INVALID);
        assert_string_equal(problem.schema, "pair");
        assert_string_equal(problem.field, fields[1].name);
        assert_non_null(strstr(problem.reason, mistakes[i].words));
    }
}

TEST(arrays_and_qualifiers_describe_their_members) {
    assert_ok(fk_schema_check(&hero_schema, NULL));
    const fk_field *path = &hero_fields[9], *memories = &hero_fields[14];
    assert_true(path->schema == &spot_schema);
    assert_int_equal(path->size, sizeof(spot));
    assert_int_equal(path->length, 4);
    assert_int_equal(path->count_offset, offsetof(hero, path_count));
    assert_int_equal(path->count_size, 1);
    assert_true(memories->is_unsent);
    assert_false(path->is_unsent);
    assert_int_equal(memories->count_size, sizeof(int));
    assert_int_equal(memories->bits, 2);
    assert_true(memories->max == 1);
    assert_int_equal(hero_fields[3].choices, 3);
}

TEST(a_size_that_is_no_multiple_of_the_alignment_is_a_mistake) {
    fk_field fields[] = {{"a", FK_DATA_UNSIGNED, .size = 4},
                         {"b", FK_DATA_CHAR, .offset = 4, .size = 1}};
    fk_schema odd = {"odd", 5, 0, fields, 2, .defaults = NULL};
    assert_int_equal(fk_schema_check(&odd, NULL), FK_INVALID);
    odd.align = 1;
    assert_ok(fk_schema_check(&odd, NULL));
}

TEST(nesting_past_the_limit_names_the_field) {
    fk_field fields[FK_MAX_SCHEMA_DEPTH + 1] = {{"leaf", FK_DATA_CHAR, .size = 1}};
    fk_schema levels[FK_MAX_SCHEMA_DEPTH + 1];
    for (int i = 0; i <= FK_MAX_SCHEMA_DEPTH; i++) {
        if (i > 0)
            fields[i] = (fk_field){"inner", FK_DATA_STRUCT, .size = 1, .schema = &levels[i - 1]};
        levels[i] = (fk_schema){"level", 1, 1, &fields[i], 1, .defaults = NULL};
    }
    fk_schema_problem problem;
    assert_ok(fk_schema_check(&levels[FK_MAX_SCHEMA_DEPTH - 1], NULL));
    assert_int_equal(fk_schema_check(&levels[FK_MAX_SCHEMA_DEPTH], &problem), FK_TOO_LARGE);
    assert_string_equal(problem.field, "inner");
}

typedef struct wide {
    char tag;
    FK_ALIGNAS(32) float lanes[8];
} wide;

TEST(padding_is_no_gap) {
    static const fk_field wide_fields[] = {FK_FIELD_ARRAY(wide, lanes, F32),
                                           FK_FIELD_CHAR(wide, tag)};
    FK_SCHEMA(wide, wide_fields);
    assert_int_equal(fk_schema_gaps(&wide_schema, NULL, 0), 0);
    assert_int_equal(fk_schema_gaps(&unit_schema, NULL, 0), 0);
    assert_int_equal(fk_schema_gaps(&hero_schema, NULL, 0), 0);
}

TEST(forgotten_fields_are_gaps_in_nested_structs_too) {
    fk_schema only_x = point_schema;
    only_x.field_count = 1;
    fk_field fields[] = {unit_fields[3], unit_fields[2], unit_fields[0]};
    fields[1].schema = &only_x;
    fk_schema no_id = {"unit", sizeof(unit), FK_ALIGNOF(unit), fields, 3, .defaults = NULL};
    fk_schema_gap gaps[3] = {{0}};
    assert_int_equal(fk_schema_gaps(&no_id, gaps, 1), 2);
    assert_null(gaps[1].schema);
    assert_int_equal(fk_schema_gaps(&no_id, gaps, 3), 2);
    assert_true(gaps[0].schema == &no_id);
    assert_int_equal(gaps[0].offset, 1);
    assert_int_equal(gaps[0].size, offsetof(unit, place) - 1);
    assert_true(gaps[1].schema == &only_x);
    assert_int_equal(gaps[1].offset, 4);
    assert_int_equal(gaps[1].size, 4);
}

TEST(only_the_used_elements_of_a_bounded_array_count) {
    fk_field field = fk_field_of_schema(&hero_schema);
    hero a = {.path = {{1, 1}, {2, 2}}, .path_count = 1}, b = {.path = {{1, 1}}, .path_count = 1};
    assert_true(fk_field_same(&field, &a, &b));
    assert_int_equal(fk_field_compare(&field, &a, &b), 0);
    b.path_count = 2;
    assert_false(fk_field_same(&field, &a, &b));
    assert_int_equal(fk_field_compare(&field, &a, &b), -1);
}

TEST(schema_past_a_limit_is_too_large) {
    fk_schema loop;
    fk_field self = {"self", FK_DATA_STRUCT, .size = 4, .schema = &loop};
    loop = (fk_schema){.name = "loop", .size = 4, .fields = &self, .field_count = 1};
    assert_int_equal(fk_schema_check(&loop, NULL), FK_TOO_LARGE);
    loop.field_count = FK_MAX_FIELDS + 1;
    assert_int_equal(fk_schema_check(&loop, NULL), FK_TOO_LARGE);
    loop.field_count = 0;
    assert_int_equal(fk_schema_check(&loop, NULL), FK_INVALID);
}

TEST(sameness_ignores_padding_but_not_the_sign_of_zero) {
    fk_field field = fk_field_of_schema(&unit_schema);
    unit a, b;
    memset(&a, 0, sizeof a);
    memset(&b, 0, sizeof b);
    ((unsigned char *)&b)[1] = 0xFF;
    assert_true(fk_field_same(&field, &a, &b));
    b.place.y = -0.0F;
    assert_false(fk_field_same(&field, &a, &b));
    assert_int_equal(fk_field_compare(&field, &a, &b), 0);
}

TEST(floats_are_ordered_by_value_with_nan_last) {
    const float ascending[] = {-INFINITY, -2, -1e-42F, 0, 1e-42F, 1, INFINITY, -NAN};
    for (int a = 0; a < (int)COUNT_OF(ascending); a++)
        for (int b = 0; b < (int)COUNT_OF(ascending); b++)
            assert_int_equal(fk_field_compare(&point_fields[0], &ascending[a], &ascending[b]),
                             (a > b) - (a < b));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_describe_the_struct),
        cmocka_unit_test(mistakes_at_run_time_are_reported_by_field),
        cmocka_unit_test(arrays_and_qualifiers_describe_their_members),
        cmocka_unit_test(a_size_that_is_no_multiple_of_the_alignment_is_a_mistake),
        cmocka_unit_test(nesting_past_the_limit_names_the_field),
        cmocka_unit_test(padding_is_no_gap),
        cmocka_unit_test(forgotten_fields_are_gaps_in_nested_structs_too),
        cmocka_unit_test(only_the_used_elements_of_a_bounded_array_count),
        cmocka_unit_test(schema_past_a_limit_is_too_large),
        cmocka_unit_test(sameness_ignores_padding_but_not_the_sign_of_zero),
        cmocka_unit_test(floats_are_ordered_by_value_with_nan_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
