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
        {{"b", FK_DATA_STRUCT, .offset = 4, .size = 4}, "size"},
        {{"b", FK_DATA_SIGNED, .offset = 4, .size = 1, .bits = 9}, "more bits"},
        {{"b", FK_DATA_FLOAT, .offset = 4, .size = 4, .bits = 9}, "only an integer"},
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
        cmocka_unit_test(schema_past_a_limit_is_too_large),
        cmocka_unit_test(sameness_ignores_padding_but_not_the_sign_of_zero),
        cmocka_unit_test(floats_are_ordered_by_value_with_nan_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
