// Integers decide every result, and floats are only converted or scaled by a power of two. So FMA,
// x87 registers and -ffast-math change no bit.
#include "schema/quantize.h"

#include "schema/field.h"

#include <firkin/assertion.h>

// The larger end of a range has this many bits after its leading one.
#define FRACTION_BITS 60
// Past this, the smallest level could be a subnormal float.
#define MOST_EXPONENT 60

static uint64_t bits_of(double number) {
    return fk_load(&number, sizeof number);
}

static double power_of_two(int exponent) {
    double power;
    fk_store(&power, (uint64_t)(exponent + 1023) << 52, sizeof power);
    return power;
}

// That of the larger magnitude. Infinity and NaN give 1024.
static int exponent_of(double a, double b) {
    return (int)fk_max_size(bits_of(a) >> 52 & 0x7FF, bits_of(b) >> 52 & 0x7FF) - 1023;
}

static double as_held(double number, size_t size) {
    unsigned char held[sizeof number];
    fk_store_float(held, number, size);
    return fk_load_float(held, size);
}

const char *fk_range_fault(const fk_field *field) {
    int exponent = exponent_of(field->min, field->max);
    if (exponent >= MOST_EXPONENT) return "an end of its range is 2^60 or more from 0";
    double min = as_held(field->min, field->size), max = as_held(field->max, field->size);
    if (min >= max) return "its min is not below its max";
    if (exponent < -MOST_EXPONENT) return "its range lies within 2^-60 of 0";
    if (field->bits > FK_MAX_QUANTIZED_BITS) return "it is quantized to more than 32 bits";
    return field->bits == 1 && min < 0 && max > 0 ? "one bit cannot keep its min, 0 and max" : NULL;
}

static uint64_t fixed_point(double magnitude, int exponent) {
    return magnitude > 0 ? (uint64_t)(int64_t)(magnitude * power_of_two(-exponent)) : 0;
}

// distance * steps / span, rounded half up. The estimate is good to 2^-19 however it was rounded,
// so the remainder, which is exact, settles the result.
static uint32_t nearest_step(uint64_t distance, uint64_t span, uint32_t steps) {
    FK_ASSERT(distance <= span, "the value lies within the range");
    if (span == 0) return 0;
    uint64_t estimate =
        (uint64_t)(int64_t)((double)(int64_t)distance * steps / (double)(int64_t)span);
    int64_t remainder = (int64_t)(distance * steps - estimate * span);
    return (uint32_t)(estimate + (remainder >= (int64_t)span - remainder));
}

static fk_level_range level_range_between(double near, double far, int exponent) {
    uint64_t start = fixed_point(near, exponent);
    return (fk_level_range){start, fixed_point(far, exponent) - start, 0};
}

fk_quantizer fk_quantizer_of(const fk_field *field) {
    double min = as_held(field->min, field->size), max = as_held(field->max, field->size);
    int exponent = exponent_of(min, max) - FRACTION_BITS;
    fk_level_range below = level_range_between(-max, -min, exponent);
    fk_level_range above = level_range_between(min, max, exponent);
    uint32_t steps = (uint32_t)fk_low_bits(UINT64_MAX, field->bits);
    if (min == -max) {
        // One level goes unused, so that opposite values stay opposite.
        below.steps = above.steps = steps / 2;
    } else if (min < 0 && max > 0) {
        uint32_t share = nearest_step(below.span, below.span + above.span, steps);
        below.steps = (uint32_t)fk_max_size(1, fk_min_size(share, steps - 1));
        above.steps = steps - below.steps;
    } else {
        (min < 0 ? &below : &above)->steps = steps;
    }
    return (fk_quantizer){min, max, exponent, below, above, field->size, field->is_clamped};
}

static uint32_t step_within(const fk_level_range *level_range, double magnitude, int exponent) {
    return nearest_step(fixed_point(magnitude, exponent) - level_range->start, level_range->span,
                        level_range->steps);
}

// By the bits, since a processor may be set to take subnormal numbers for 0.
static bool is_in_range(const fk_quantizer *quantizer, const void *value) {
    const fk_field number = {.kind = FK_DATA_FLOAT, .size = quantizer->size};
    unsigned char min[sizeof(double)], max[sizeof(double)];
    fk_store_float(min, quantizer->min, number.size);
    fk_store_float(max, quantizer->max, number.size);
    const uint64_t rank = fk_field_rank(&number, value);
    return rank >= fk_field_rank(&number, min) && rank <= fk_field_rank(&number, max);
}

fk_level fk_level_of(const fk_quantizer *quantizer, const void *value) {
    uint32_t zero = quantizer->below.steps;
    if (fk_is_nan(value, quantizer->size)) return (fk_level){zero, quantizer->is_clamped};
    double number = fk_load_float(value, quantizer->size);
    if (number <= quantizer->min || number >= quantizer->max)
        return (fk_level){number <= quantizer->min ? 0 : fk_top_level(quantizer),
                          quantizer->is_clamped || is_in_range(quantizer, value)};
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

void fk_store_level(const fk_quantizer *quantizer, uint32_t level, void *value) {
    FK_ASSERT(level <= fk_top_level(quantizer), "the level is one that the field has");
    double number = level == 0 ? quantizer->min : quantizer->max;
    if (level != 0 && level != fk_top_level(quantizer)) {
        uint32_t zero = quantizer->below.steps;
        int64_t height = level < zero ? -height_of(&quantizer->below, zero - level)
                                      : height_of(&quantizer->above, level - zero);
        number = quantizer->size == sizeof(float) ? (double)(float)height : (double)height;
        number *= power_of_two(quantizer->exponent);
    }
    fk_store_float(value, number, quantizer->size);
}
