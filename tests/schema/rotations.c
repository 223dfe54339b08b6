// Steps, angles and rotations arrive within their stated errors, and quantize to themselves.
#include "support/mage.h"
#include "support/support.h"

#include <firkin/codec.h>

#include <math.h>

static double size_of(double number) {
    return number < 0 ? -number : number;
}

static double between(dice *rng, double low, double high) {
    return low + (high - low) * (double)(roll_word(rng) >> 11) / 9007199254740992.0;
}

// What is sent for a value must also be what is sent for the value that arrives.
static void quantize_stably(fk_field field, void *value) {
    unsigned char first[16], second[16], arrived[32];
    size_t first_size, second_size;
    field.name = "x";
    const fk_schema schema = {"one", field.size, .fields = &field, .field_count = 1};
    assert_ok(fk_encode_struct(&schema, value, first, sizeof first, &first_size));
    assert_ok(fk_decode_struct(&schema, arrived, (fk_bytes){first, first_size}));
    assert_ok(fk_encode_struct(&schema, arrived, second, sizeof second, &second_size));
    assert_same_bytes((fk_bytes){first, first_size}, (fk_bytes){second, second_size});
    assert_ok(fk_field_quantize(&field, value));
    assert_memory_equal(value, arrived, field.size);
}

static double quantized(fk_field field, double number) {
    float single = (float)number;
    quantize_stably(field, field.size == sizeof single ? (void *)&single : &number);
    return field.size == sizeof single ? single : number;
}

static fk_field by_step(double step, uint32_t size) {
    return (fk_field){
        .kind = FK_DATA_FLOAT, .size = size, .quantizing = FK_QUANTIZE_STEP, .step = step};
}

static fk_field angle(double min, double max, uint32_t bits, uint32_t size) {
    return (fk_field){
        NULL, FK_DATA_FLOAT, 0, size, bits, NULL, min, max, .quantizing = FK_QUANTIZE_ANGLE};
}

TEST(a_float_arrives_as_the_nearest_multiple_of_its_step) {
    assert_true(quantized(by_step(0.01, 4), 1.234) == (float)1.23);
    assert_true(quantized(by_step(0.01, 8), -0.996) == -1);
    assert_true(quantized(by_step(0.25, 8), 0.125) == 0.25);
    assert_true(quantized(by_step(0.25, 8), -0.125) == -0.25);
    assert_true(quantized(by_step(3, 8), 3.0 * INT32_MAX) == 3.0 * INT32_MAX);
    dice rng = {1};
    for (int i = 0; i < 30000; i++) {
        const double step = between(&rng, 1, 10) / (1 << roll(&rng, 20));
        const double reach = step * (1U << roll(&rng, 31));
        const volatile float number = (float)between(&rng, -reach, reach);
        const double rounding = size_of(number) / (i % 2 ? 1 << 23 : 1e15);
        assert_true(size_of(quantized(by_step(step, i % 2 ? 4 : 8), number) - number) <=
                    step / 2 + rounding);
    }
}

TEST(what_has_no_level_is_refused) {
    const double bad[] = {NAN, INFINITY, -INFINITY, 2147483648.0, -1e300};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        const fk_field step = by_step(1, 8), turn = angle(0, 1, 8, 8);
        assert_int_equal(fk_field_quantize(&step, &(double){bad[i]}), FK_TOO_LARGE);
        assert_int_equal(fk_field_quantize(&turn, &(double){bad[i]}), i < 3 ? FK_TOO_LARGE : FK_OK);
        assert_int_equal(
            fk_field_quantize(&mage_schema.fields[3],
                              &(quat){(float)(i < 3 ? bad[i] : 0.8 * (double)(i - 2)), 0, 0, 0}),
            FK_TOO_LARGE);
    }
}

TEST(an_angle_wraps_into_its_range) {
    assert_true(quantized(angle(0, 360, 8, 4), 359.9) == 0);
    assert_true(quantized(angle(0, 360, 8, 4), -90) == 270);
    assert_true(quantized(angle(-180, 180, 8, 4), 180) == -180);
    assert_true(quantized(angle(-100, 260, 3, 8), 10) == 0);
    assert_true(quantized(angle(-100, 260, 3, 8), 271) == -90);
    // 2^100 is 16 more than a multiple of 360.
    assert_true(quantized(angle(0, 360, 20, 8), 0x1p100) == 46603 * 360.0 / (1 << 20));
    dice rng = {2};
    for (int i = 0; i < 30000; i++) {
        const uint32_t bits = 2 + roll(&rng, 19);
        const volatile float min = (float)between(&rng, -7, 0), max = (float)between(&rng, 0.01, 7);
        const volatile float number = (float)between(&rng, -50, 50);
        const double got = quantized(angle(min, max, bits, i % 2 ? 4 : 8), number),
                     turn = (double)max - min;
        assert_true(got >= min && got < max);
        const double turns = size_of(got - number) / turn;
        assert_true(size_of(turns - (double)(long)(turns + 0.5)) <= 0.5 / (1 << bits) + 1e-7);
    }
}

static double dot(quat a, quat b) {
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z + (double)a.w * b.w;
}

static double root_of(double square) {
    double root = 1;
    for (int i = 0; i < 40; i++) root = (root + square / root) / 2;
    return root;
}

// Half of them have two or more numbers of one size, where rounding could change the largest.
static quat any_rotation(dice *rng, double length) {
    double parts[4], square = 0;
    for (size_t i = 0; i < 4; i++) {
        parts[i] = i && roll(rng, 3) == 0 ? parts[roll(rng, i)] : between(rng, -1, 1);
        if (i && roll(rng, 5) == 0) parts[i] = 0;
        square += parts[i] * parts[i];
    }
    const double scale = length / root_of(square);
    return (quat){(float)(parts[0] * scale), (float)(parts[1] * scale), (float)(parts[2] * scale),
                  (float)(parts[3] * scale)};
}

static quat rotation_in(uint32_t bits, quat value) {
    quantize_stably((fk_field){NULL, FK_DATA_STRUCT, 0, sizeof value, bits, &quat_schema,
                               .quantizing = FK_QUANTIZE_ROTATION},
                    &value);
    return value;
}

TEST(a_rotation_arrives_as_a_unit_quaternion_within_its_error) {
    dice rng = {3};
    for (int i = 0; i < 40000; i++) {
        const uint32_t bits = 2 + roll(&rng, 19);
        const quat sent = any_rotation(&rng, i % 2 ? 1 : between(&rng, 0.9, 1.1)),
                   got = rotation_in(bits, sent);
        assert_true(size_of(dot(got, got) - 1) < 1e-6);
        // The angle between two rotations is about 4 * sqrt((1 - cosine) / 2), and at most 9 /
        // 2^bits.
        const double cosine = size_of(dot(got, sent)) / root_of(dot(got, got) * dot(sent, sent));
        const double most = 9.0 / ((1 << bits) - 2);
        assert_true(8 * (1 - cosine) <= most * most);
    }
}

TEST(no_turn_and_a_zeroed_struct_arrive_exactly) {
    const quat exact[] = {{0, 0, 0, 1}, {1, 0, 0, 0}, {0, 0, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(exact); i++) {
        const quat got = rotation_in(5, exact[i]);
        assert_memory_equal(&got, &exact[i], sizeof got);
    }
    assert_true(rotation_in(5, (quat){0, 0, 0, -1}).w == 1);
    assert_true(size_of(rotation_in(5, (quat){0, 0.70710678F, 0, 0.70710678F}).w - 0.70710678) <
                1e-6);
}

FK_STRUCT(fine_quat, (double, w), (double, x), (double, y), (double, z));
FK_STRUCT(fine_pose, (fine_quat, facing, ROTATION(20)));

TEST(a_rotation_may_be_of_doubles) {
    fine_pose pose = {{0, -0.8, 0.6, 0}};
    quantize_stably(fine_pose_schema.fields[0], &pose);
    assert_true(size_of(pose.facing.x - 0.8) < 1e-6 && size_of(pose.facing.y + 0.6) < 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_float_arrives_as_the_nearest_multiple_of_its_step),
        cmocka_unit_test(what_has_no_level_is_refused),
        cmocka_unit_test(an_angle_wraps_into_its_range),
        cmocka_unit_test(a_rotation_arrives_as_a_unit_quaternion_within_its_error),
        cmocka_unit_test(no_turn_and_a_zeroed_struct_arrive_exactly),
        cmocka_unit_test(a_rotation_may_be_of_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
