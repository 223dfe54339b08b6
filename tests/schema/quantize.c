#include "support/hero.h"
#include "support/support.h"

#include <float.h>
#include <math.h>

static fk_field range(uint32_t size, double min, double max, uint32_t bits) {
    return (fk_field){"x", FK_DATA_FLOAT, .size = size, .bits = bits, .min = min, .max = max};
}

static double held(const fk_field *field, double number) {
    return field->size == 4 ? (float)number : number;
}

static double quantized(const fk_field *field, double number) {
    float single = (float)number;
    assert_ok(fk_field_quantize(field, field->size == 4 ? (void *)&single : &number));
    return field->size == 4 ? single : number;
}

static const double ranges[][2] = {{0, 100},    {-1, 1},        {-128, 127},  {0.1, 0.7},
                                   {-9, -1e-3}, {-1e-30, 1},    {-5, 0},      {1000, 1000.5},
                                   {-1e17, 3},  {1e-17, 2e-17}, {-0.3, 4096}, {0, 16777215}};

#define FOR_EACH_FIELD(field)                                                                      \
    for (size_t i = 0; i < COUNT_OF(ranges) * 62 &&                                                \
                       ((field) = range(i % 2 ? 4 : 8, ranges[i / 62][0], ranges[i / 62][1],       \
                                        (uint32_t)(2 + i % 62 / 2)),                               \
                       true);                                                                      \
         i++)

TEST(a_clamped_field_takes_the_outside_to_its_exact_ends_and_zero) {
    fk_field f;
    FOR_EACH_FIELD(f) {
        double min = held(&f, f.min), max = held(&f, f.max);
        f.is_clamped = true;
        double nearest_to_zero = min > 0 ? min : max < 0 ? max : 0;
        assert_true(quantized(&f, min) == min);
        assert_true(quantized(&f, max) == max);
        assert_true(quantized(&f, -INFINITY) == min);
        assert_true(quantized(&f, INFINITY) == max);
        assert_true(quantized(&f, -FLT_MAX) == min);
        assert_true(quantized(&f, max + fabs(max) + 1) == max);
        assert_true(quantized(&f, 0) == nearest_to_zero);
        assert_true(quantized(&f, -0.0) == nearest_to_zero);
        assert_true(quantized(&f, NAN) == nearest_to_zero);
        assert_true(quantized(&f, -NAN) == nearest_to_zero);
    }
}

TEST(a_value_moves_by_half_a_step_at_most_and_then_stays) {
    dice rng = {1};
    fk_field f;
    FOR_EACH_FIELD(f) {
        double min = held(&f, f.min), max = held(&f, f.max), last = min;
        // Zero takes a level of its own, which can stretch the steps on one side.
        double steps = ldexp(1, (int)f.bits) - (min < 0 && max > 0 ? 2 : 1);
        double step = (max - min) / steps * (min < 0 && max > 0 && min != -max ? 1.5 : 1);
        double spacing = fmax(-min, max) * (f.size == 4 ? FLT_EPSILON : DBL_EPSILON);
        for (int n = 0; n < 200; n++) {
            double x = held(&f, min + (max - min) * (n + roll(&rng, 1 << 30) / 0x1p30) / 200);
            double once = quantized(&f, x);
            assert_true(fabs(once - x) <= step / 2 + spacing);
            assert_true(once >= last);
            assert_true(quantized(&f, once) == once);
            assert_true(min != -max || quantized(&f, -x) == -once);
            last = once;
        }
    }
}

TEST(whole_numbers_survive_a_range_that_has_a_level_for_each) {
    fk_field bytes = range(4, -128, 127, 8), wide = range(8, 0, UINT32_MAX, 32);
    for (int n = -128; n < 127; n++) {
        assert_true(quantized(&bytes, n) == n);
        assert_true(quantized(&bytes, n + 0.49) == n);
        assert_true(quantized(&bytes, n + 0.51) == n + 1);
        assert_true(quantized(&wide, (n + 128) * 16777259.0) == (n + 128) * 16777259.0);
    }
}

// One division is correctly rounded, with or without FMA.
TEST(a_level_is_the_float_nearest_to_its_fraction) {
    fk_field unit = range(4, 0, 1, 10), health = range(8, 0, 100, 10);
    unit.is_clamped = true;
    for (int level = 0; level <= 1023; level++) {
        // Assigned, so that the x87 rounds them.
        const float share = (float)level / 1023.0F;
        const double points = level * 100.0 / 1023;
        assert_true(quantized(&unit, (level + 0.3) / 1023) == share);
        if (level >= 16) assert_true(quantized(&health, (level - 0.3) / 10.23) == points);
    }
}

TEST(a_struct_is_quantized_in_its_arrays_but_not_where_unsent_or_unused) {
    hero h = {.age = 0.123,
              .luck = 7,
              .home = {200, 1},
              .path = {{-300, 0}, {300, 0}},
              .path_count = 1,
              .memories = {0.4F},
              .memory_count = 1};
    assert_ok(fk_quantize(&hero_schema, &h));
    assert_true(h.age == (double)0.123);
    assert_true(h.luck == (double)0.9); // Cast for the x87.
    assert_true(h.home.x == 100);
    assert_int_equal(h.home.floor, 1);
    assert_true(h.path[0].x == -100);
    assert_true(h.path[1].x == 300);
    assert_true(h.memories[0] == (float)0.4);
}

TEST(a_faulty_range_changes_nothing) {
    const fk_field faulty[] = {range(4, 1, 1, 8),    range(4, 1, 1 + 1e-12, 8), range(8, NAN, 1, 8),
                               range(8, 0, 1e19, 8), range(4, 0, 1e-20, 8),     range(8, 0, 1, 33),
                               range(4, -1, 1, 1),   range(4, 0, INFINITY, 8)};
    for (size_t i = 0; i < COUNT_OF(faulty); i++) {
        double value = 5;
        assert_int_equal(fk_field_quantize(&faulty[i], &value), FK_INVALID);
        assert_true(value == 5);
    }
}

static double next_toward(const fk_field *field, double from, double to) {
    return field->size == 4 ? nextafterf((float)from, (float)to) : nextafter(from, to);
}

TEST(the_ends_are_exact_and_anything_past_them_is_refused_unchanged) {
    fk_field f;
    FOR_EACH_FIELD(f) {
        const double min = held(&f, f.min), max = held(&f, f.max);
        assert_true(quantized(&f, min) == min);
        assert_true(quantized(&f, max) == max);
        if (min == 0 || max == 0) assert_true(quantized(&f, -0.0) == 0);
        const double outside[] = {next_toward(&f, min, -INFINITY),
                                  next_toward(&f, max, INFINITY),
                                  INFINITY,
                                  -INFINITY,
                                  NAN,
                                  -NAN};
        for (size_t n = 0; n < COUNT_OF(outside); n++) {
            const float single = (float)outside[n];
            const void *given = f.size == 4 ? (const void *)&single : &outside[n];
            unsigned char value[8];
            assert_int_equal(fk_field_quantize(&f, memcpy(value, given, f.size)), FK_TOO_LARGE);
            assert_memory_equal(value, given, f.size);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clamped_field_takes_the_outside_to_its_exact_ends_and_zero),
        cmocka_unit_test(a_value_moves_by_half_a_step_at_most_and_then_stays),
        cmocka_unit_test(whole_numbers_survive_a_range_that_has_a_level_for_each),
        cmocka_unit_test(a_level_is_the_float_nearest_to_its_fraction),
        cmocka_unit_test(a_struct_is_quantized_in_its_arrays_but_not_where_unsent_or_unused),
        cmocka_unit_test(a_faulty_range_changes_nothing),
        cmocka_unit_test(the_ends_are_exact_and_anything_past_them_is_refused_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
