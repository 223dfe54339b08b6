// Checks how a field is quantized, and works out its levels.
#include "schema/quantize.h"

#include <firkin/assertion.h>

// Past this, the smallest level could be a subnormal float.
#define MOST_EXPONENT 60

static int larger_exponent(double a, double b) {
    return fk_exponent_of(a) > fk_exponent_of(b) ? fk_exponent_of(a) : fk_exponent_of(b);
}

// Volatile, since gcc 12 drops the rounding when it vectorises two of these.
static double as_held(double number, size_t size) {
    const volatile float single = (float)number;
    return size == sizeof single ? single : number;
}

static const char *range_fault(const fk_field *field) {
    int exponent = larger_exponent(field->min, field->max);
    if (exponent >= MOST_EXPONENT) return "an end of its range is 2^60 or more from 0";
    double min = as_held(field->min, field->size), max = as_held(field->max, field->size);
    if (min >= max) return "its min is not below its max";
    if (exponent < -MOST_EXPONENT) return "its range lies within 2^-60 of 0";
    if (field->bits > FK_MAX_QUANTIZED_BITS) return "it is quantized to more than 32 bits";
    if (field->quantizing == FK_QUANTIZE_ANGLE)
        return min <= 0 && max > 0 ? NULL : "an angle's range leaves out 0";
    return field->bits == 1 && min < 0 && max > 0 ? "one bit cannot keep its min, 0 and max" : NULL;
}

static const char *step_fault(const fk_field *field) {
    const int exponent = fk_exponent_of(field->step);
    if (field->bits) return "a float with a step has no bit width";
    return exponent >= MOST_EXPONENT || exponent < -MOST_EXPONENT || field->step < 0
               ? "its step is not between 2^-60 and 2^60"
               : NULL;
}

const char *fk_quantizing_fault(const fk_field *field) {
    const bool is_rotation = field->quantizing == FK_QUANTIZE_ROTATION;
    if (field->kind != (is_rotation ? FK_DATA_STRUCT : FK_DATA_FLOAT) ||
        (unsigned)field->quantizing > FK_QUANTIZE_ROTATION)
        return "its kind cannot be quantized in that way";
    if (field->quantizing == FK_QUANTIZE_RANGE) return range_fault(field);
    if (field->is_clamped) return "only a float with a range can be clamped";
    if (field->quantizing == FK_QUANTIZE_STEP) return step_fault(field);
    if (field->bits < 2 || field->bits > FK_MAX_ANGLE_BITS)
        return "an angle or a rotation has 2 to 20 bits";
    return is_rotation ? NULL : range_fault(field);
}

bool fk_is_quaternion(const fk_schema *schema) {
    bool is_quaternion = schema->field_count == 4;
    for (const fk_field *m = schema->fields; is_quaternion && m < schema->fields + 4; m++)
        is_quaternion = m->kind == FK_DATA_FLOAT && 4 * m->size == schema->size && !m->is_unsent;
    return is_quaternion;
}

// The estimate is good to 2^-19 however it was rounded, so the remainder, which is exact, settles
// the result.
uint32_t fk_nearest_step(uint64_t distance, uint64_t span, uint32_t steps) {
    FK_ASSERT(distance <= span, "the value lies within the range");
    if (span == 0) return 0;
    uint64_t estimate =
        (uint64_t)(int64_t)((double)(int64_t)distance * steps / (double)(int64_t)span);
    int64_t remainder = (int64_t)(distance * steps - estimate * span);
    return (uint32_t)(estimate + (remainder >= (int64_t)span - remainder));
}

static fk_level_range level_range_between(double near, double far, int exponent) {
    uint64_t start = fk_fixed_point(near, exponent);
    return (fk_level_range){start, fk_fixed_point(far, exponent) - start, 0};
}

static fk_quantizer quantizer_of_range(const fk_field *field) {
    double min = as_held(field->min, field->size), max = as_held(field->max, field->size);
    int exponent = larger_exponent(min, max) - FK_FRACTION_BITS;
    fk_level_range below = level_range_between(-max, -min, exponent);
    fk_level_range above = level_range_between(min, max, exponent);
    uint32_t steps = (uint32_t)fk_low_bits(UINT64_MAX, field->bits);
    if (min == -max && field->quantizing == FK_QUANTIZE_RANGE) {
        // One level goes unused, so that opposite values stay opposite.
        below.steps = above.steps = steps / 2;
    } else if (min < 0 && max > 0) {
        uint32_t share = fk_nearest_step(below.span, below.span + above.span, steps);
        below.steps = (uint32_t)fk_max_size(1, fk_min_size(share, steps - 1));
        above.steps = steps - below.steps;
    } else {
        (min < 0 ? &below : &above)->steps = steps;
    }
    return (fk_quantizer){field, below.steps + above.steps, min, max, exponent, below, above};
}

fk_quantizer fk_quantizer_of(const fk_field *field) {
    const uint64_t zero = 0;
    if (field->enumeration)
        return (fk_quantizer){field, .top = field->enumeration->count -
                                            (fk_enumerator_of(field, &zero) != NULL)};
    if (field->quantizing == FK_QUANTIZE_STEP) return (fk_quantizer){field, .top = UINT32_MAX};
    if (field->quantizing == FK_QUANTIZE_ROTATION)
        return (fk_quantizer){field, .top = fk_low_bits(UINT64_MAX, 2 + 3 * field->bits)};
    return quantizer_of_range(field);
}
