// Between a number and its level.
#include "schema/quantize.h"

#include <firkin/assertion.h>

#define MANTISSA_BITS 52

// Ranges

static uint32_t step_within(const fk_level_range *level_range, double magnitude, int exponent) {
    return fk_nearest_step(fk_fixed_point(magnitude, exponent) - level_range->start,
                           level_range->span, level_range->steps);
}

// By the bits, since a processor may be set to take subnormal numbers for 0.
static bool is_in_range(const fk_quantizer *quantizer, const void *value) {
    const fk_field *field = quantizer->field;
    unsigned char min[sizeof(double)], max[sizeof(double)];
    fk_store_float(min, quantizer->min, field->size);
    fk_store_float(max, quantizer->max, field->size);
    const uint64_t rank = fk_field_rank(field, value);
    return rank >= fk_field_rank(field, min) && rank <= fk_field_rank(field, max);
}

static fk_level level_in_range(const fk_quantizer *quantizer, const void *value) {
    const fk_field *field = quantizer->field;
    uint32_t zero = quantizer->below.steps;
    if (fk_is_nan(value, field->size)) return (fk_level){zero, field->is_clamped};
    double number = fk_load_float(value, field->size);
    if (number <= quantizer->min || number >= quantizer->max)
        return (fk_level){number <= quantizer->min ? 0 : quantizer->top,
                          field->is_clamped || is_in_range(quantizer, value)};
    return (fk_level){number < 0
                          ? zero - step_within(&quantizer->below, -number, quantizer->exponent)
                          : zero + step_within(&quantizer->above, number, quantizer->exponent),
                      true};
}

// The lowest bit is set if the height is not whole, so that a float rounds as the true one would.
static int64_t height_of(const fk_level_range *level_range, uint32_t step) {
    uint64_t excess = level_range->span % level_range->steps * step;
    uint64_t height = level_range->start + level_range->span / level_range->steps * step +
                      excess / level_range->steps;
    return (int64_t)(height | (excess % level_range->steps != 0));
}

static void store_in_range(const fk_quantizer *quantizer, uint32_t level, void *value) {
    const uint32_t size = quantizer->field->size, zero = quantizer->below.steps;
    if (level == 0 || level == quantizer->top)
        fk_store_float(value, level == 0 ? quantizer->min : quantizer->max, size);
    else
        fk_store_fixed_point(value,
                             level < zero ? -height_of(&quantizer->below, zero - level)
                                          : height_of(&quantizer->above, level - zero),
                             quantizer->exponent, size);
}

// Angles and steps

// Its magnitude is mantissa * 2^exponent. A subnormal number is far below any level either way.
typedef struct float_parts {
    uint64_t mantissa;
    int exponent;
    bool is_negative, is_finite;
} float_parts;

static float_parts parts_of(double number) {
    const uint64_t bits = fk_load(&number, sizeof number);
    const int exponent = fk_exponent_of(number);
    return (float_parts){fk_low_bits(bits, MANTISSA_BITS) | (uint64_t)1 << MANTISSA_BITS,
                         exponent - MANTISSA_BITS, bits >> 63, exponent < 1024};
}

// The low 64 bits of the magnitude in units of 2^exponent.
static uint64_t in_units(float_parts parts, int exponent) {
    const int shift = parts.exponent - exponent;
    if (shift <= -64 || shift >= 64) return 0;
    return shift < 0 ? parts.mantissa >> -shift : parts.mantissa << shift;
}

static uint64_t whole_turn(const fk_quantizer *quantizer) {
    return quantizer->below.span + quantizer->above.span;
}

// A level counts from 0, and not from `min`, so that 0 arrives exactly.
static fk_level level_of_angle(const fk_quantizer *quantizer, const void *value) {
    float_parts angle = parts_of(fk_load_float(value, quantizer->field->size));
    if (!angle.is_finite) return (fk_level){0, false};
    const int room = quantizer->exponent + 63 - MANTISSA_BITS;
    int doublings = angle.exponent > room ? angle.exponent - room : 0;
    angle.exponent -= doublings;
    const uint64_t turn = whole_turn(quantizer);
    uint64_t within = in_units(angle, quantizer->exponent) % turn;
    for (; doublings > 0; doublings--) within = 2 * within % turn;
    const uint64_t steps = fk_nearest_step(within, turn, (uint32_t)quantizer->top + 1);
    return (fk_level){(angle.is_negative ? 0 - steps : steps) & quantizer->top, true};
}

static void store_angle(const fk_quantizer *quantizer, uint32_t level, void *value) {
    const uint32_t size = quantizer->field->size;
    const fk_level_range turn = {0, whole_turn(quantizer), (uint32_t)quantizer->top + 1};
    fk_store_fixed_point(value, height_of(&turn, level), quantizer->exponent, size);
    if (fk_load_float(value, size) < quantizer->max) return;
    fk_store_fixed_point(value, -height_of(&turn, turn.steps - level), quantizer->exponent, size);
    // Rounding may have taken a level just below `max` up to it.
    if (fk_load_float(value, size) < quantizer->min) fk_store_float(value, quantizer->min, size);
}

// The level is the number of steps in two's complement. It is settled as in fk_nearest_step().
static fk_level level_in_steps(const fk_field *field, const void *value) {
    const double number = fk_load_float(value, field->size);
    const float_parts parts = parts_of(number), step = parts_of(field->step);
    if (parts.exponent > step.exponent + 32) return (fk_level){0, false};
    const uint64_t estimate =
        (uint64_t)(int64_t)((parts.is_negative ? -number : number) / field->step);
    const int64_t remainder = (int64_t)(in_units(parts, step.exponent) - estimate * step.mantissa);
    const uint64_t steps = estimate + (2 * remainder >= (int64_t)step.mantissa);
    if (steps > INT32_MAX) return (fk_level){0, false};
    return (fk_level){(uint32_t)(parts.is_negative ? 0 - steps : steps), true};
}

static bool store_steps(const fk_field *field, uint32_t level, void *value) {
    const float_parts step = parts_of(field->step);
    const uint64_t steps = level >> 31 ? 0 - level : level;
    // The product has up to 84 bits. The lowest that is kept is set if any below it is.
    const unsigned dropped = fk_highest_bit(steps >> 8 | 1);
    const uint64_t high = (step.mantissa >> 32) * steps, low = (uint32_t)step.mantissa * steps;
    const int64_t height = (int64_t)(((high << (32 - dropped)) + (low >> dropped)) |
                                     (low >> dropped << dropped != low));
    fk_store_fixed_point(value, level >> 31 ? -height : height, step.exponent + (int)dropped,
                         field->size);
    // Far from 0, floats are further apart than steps.
    return steps < 1 << 22 || level_in_steps(field, value).number == level;
}

// An enumerator's level is its place in the list. A 0 that has no name comes after the last.
static fk_level level_of_enum(const fk_quantizer *quantizer, const void *value) {
    const fk_field *field = quantizer->field;
    const fk_enumerator *found = fk_enumerator_of(field, value);
    if (!found) return (fk_level){quantizer->top, fk_load(value, field->size) == 0};
    return (fk_level){(uint64_t)(found - field->enumeration->enumerators), true};
}

fk_level fk_level_of(const fk_quantizer *quantizer, const void *value) {
    const fk_field *field = quantizer->field;
    if (field->enumeration) return level_of_enum(quantizer, value);
    if (field->quantizing == FK_QUANTIZE_RANGE) return level_in_range(quantizer, value);
    if (field->quantizing == FK_QUANTIZE_STEP) return level_in_steps(field, value);
    if (field->quantizing == FK_QUANTIZE_ANGLE) return level_of_angle(quantizer, value);
    return fk_level_of_rotation(field, value);
}

bool fk_store_level(const fk_quantizer *quantizer, uint64_t level, void *value) {
    FK_ASSERT(level <= quantizer->top, "the level is one that the field has");
    const fk_field *field = quantizer->field;
    const fk_enum *names = field->enumeration;
    if (names)
        fk_store(value, level < names->count ? (uint64_t)names->enumerators[level].value : 0,
                 field->size);
    else if (field->quantizing == FK_QUANTIZE_RANGE)
        store_in_range(quantizer, (uint32_t)level, value);
    else if (field->quantizing == FK_QUANTIZE_ANGLE)
        store_angle(quantizer, (uint32_t)level, value);
    else if (field->quantizing == FK_QUANTIZE_STEP)
        return store_steps(field, (uint32_t)level, value);
    else
        return fk_store_rotation(field, level, value);
    return true;
}
