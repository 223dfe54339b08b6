// Turns floats into levels and back. docs/formats.md defines the levels.
#ifndef FK_SCHEMA_QUANTIZE_H
#define FK_SCHEMA_QUANTIZE_H

#include <firkin/schema.h>

/// The levels on one side of zero, as magnitudes in fixed point.
typedef struct fk_level_range {
    uint64_t start, span;
    uint32_t steps;
} fk_level_range;

typedef struct fk_quantizer {
    double min, max; ///< As the field's float type holds them.
    int exponent;    ///< The fixed point's unit is 2 to this.
    fk_level_range below, above;
    uint32_t size;
    bool is_clamped;
} fk_quantizer;

/// Why a quantized field's range will not do, or NULL.
const char *fk_range_fault(const fk_field *field);

fk_quantizer fk_quantizer_of(const fk_field *field);

static inline uint32_t fk_top_level(const fk_quantizer *quantizer) {
    return quantizer->below.steps + quantizer->above.steps;
}

typedef struct fk_level {
    uint32_t number; ///< The nearest level. For NaN, that of 0.
    bool fits;       ///< Whether it may stand for the value, which is in range or clamped.
} fk_level;

fk_level fk_level_of(const fk_quantizer *quantizer, const void *value);

/// Writes the float of a level, which is at most the top one.
void fk_store_level(const fk_quantizer *quantizer, uint32_t level, void *value);

#endif
