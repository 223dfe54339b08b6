// Turns values into levels and back: floats, angles, rotations and named enums. docs/formats.md
// defines the levels.
//
// Integers decide every result, and floats are only converted or scaled by a power of two. So FMA,
// x87 registers and -ffast-math change no bit.
#ifndef FK_SCHEMA_QUANTIZE_H
#define FK_SCHEMA_QUANTIZE_H

#include "schema/field.h"

/// The levels on one side of zero, as magnitudes in fixed point.
typedef struct fk_level_range {
    uint64_t start, span;
    uint32_t steps;
} fk_level_range;

/// It points at its field. Only a range and an angle use what follows `top`.
typedef struct fk_quantizer {
    const fk_field *field;
    uint64_t top;    ///< The highest level.
    double min, max; ///< As the field's float type holds them.
    int exponent;    ///< The fixed point's unit is 2 to this.
    fk_level_range below, above;
} fk_quantizer;

/// Why a quantized field's numbers will not do, or NULL.
const char *fk_quantizing_fault(const fk_field *field);

bool fk_is_quaternion(const fk_schema *schema);

fk_quantizer fk_quantizer_of(const fk_field *field);

static inline unsigned fk_level_bits(const fk_quantizer *quantizer) {
    return fk_highest_bit(quantizer->top | 1) + 1;
}

typedef struct fk_level {
    uint64_t number; ///< The nearest level. If there is none, that of 0.
    bool fits;       ///< Whether it may stand for the value.
} fk_level;

fk_level fk_level_of(const fk_quantizer *quantizer, const void *value);

/// Writes the value of a level, which is at most the top one. Returns whether any value has that
/// level; what it writes is sound either way.
bool fk_store_level(const fk_quantizer *quantizer, uint64_t level, void *value);

// What quantize.c shares with levels.c and rotation.c.

/// The larger end of a range has this many bits after its leading one.
#define FK_FRACTION_BITS 60

static inline double fk_power_of_two(int exponent) {
    double power;
    fk_store(&power, (uint64_t)(exponent + 1023) << 52, sizeof power);
    return power;
}

/// Infinity and NaN give 1024.
static inline int fk_exponent_of(double number) {
    return (int)(fk_load(&number, sizeof number) >> 52 & 0x7FF) - 1023;
}

/// distance * steps / span, rounded half up.
uint32_t fk_nearest_step(uint64_t distance, uint64_t span, uint32_t steps);

/// A magnitude in units of 2^exponent, rounded down, or 0 for a negative number.
static inline uint64_t fk_fixed_point(double magnitude, int exponent) {
    return magnitude > 0 ? (uint64_t)(int64_t)(magnitude * fk_power_of_two(-exponent)) : 0;
}

/// Writes the float of that size which is nearest to `height` units of 2^exponent.
static inline void fk_store_fixed_point(void *to, int64_t height, int exponent, size_t size) {
    const double rounded = size == sizeof(float) ? (double)(float)height : (double)height;
    fk_store_float(to, rounded * fk_power_of_two(exponent), size);
}

fk_level fk_level_of_rotation(const fk_field *field, const void *value);
bool fk_store_rotation(const fk_field *field, uint64_t level, void *value);

#endif
