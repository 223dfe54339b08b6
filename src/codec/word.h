// One number, bool, char or id between memory and its `size` bytes on the wire. Each conversion
// returns whether the value is one that its field allows.
#ifndef FK_CODEC_WORD_H
#define FK_CODEC_WORD_H

#include "schema/field.h"
#include "schema/quantize.h"

/// Whether a field that is not quantized forbids any of the values that its size could hold.
static inline bool fk_word_is_limited(const fk_field *field) {
    return field->choices || field->kind == FK_DATA_BOOL ||
           (field->kind != FK_DATA_FLOAT && field->bits && field->bits != 8 * field->size);
}

// `word` is extended as fk_field_word() does.
FK_INLINE bool fk_word_is_allowed(const fk_field *field, uint64_t word) {
    if (!fk_word_is_limited(field)) return true;
    if (!field->bits) return word < (field->choices ? field->choices : 2);
    return word == (field->kind == FK_DATA_SIGNED ? fk_sign_extend(word, field->bits)
                                                  : fk_low_bits(word, field->bits));
}

/// `wire` may be NULL.
FK_INLINE bool fk_word_to_wire(const fk_field *field, const void *value, void *wire, size_t size) {
    uint64_t word = fk_field_word(field, value);
    if (wire) fk_store(wire, word, size);
    return fk_word_is_allowed(field, word);
}

FK_INLINE bool fk_word_from_wire(const fk_field *field, const void *wire, size_t size,
                                 void *value) {
    uint64_t word = fk_load(wire, size);
    if (field->kind == FK_DATA_SIGNED) word = fk_sign_extend(word, 8 * (unsigned)size);
    fk_store(value, word, field->size);
    return fk_word_is_allowed(field, word);
}

/// `wire` may be NULL.
FK_INLINE bool fk_level_to_wire(const fk_quantizer *quantizer, const void *value, void *wire,
                                size_t size) {
    const fk_level level = fk_level_of(quantizer, value);
    if (wire) fk_store(wire, level.number, size);
    return level.fits;
}

FK_INLINE bool fk_level_from_wire(const fk_quantizer *quantizer, const void *wire, size_t size,
                                  void *value) {
    uint64_t level = fk_load(wire, size);
    if (level <= fk_top_level(quantizer)) fk_store_level(quantizer, (uint32_t)level, value);
    return level <= fk_top_level(quantizer);
}

#endif
