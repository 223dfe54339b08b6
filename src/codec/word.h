// One word or level between memory and its bytes on the wire. Each conversion returns whether the
// value is one that its step allows. A level that is a varint is in value.c.
#ifndef FK_CODEC_WORD_H
#define FK_CODEC_WORD_H

#include "schema/steps.h"

/// `wire` may be NULL.
FK_INLINE bool fk_word_to_wire(const fk_step *step, const void *value, void *wire) {
    if (step->kind == FK_STEP_LEVEL) {
        const fk_level level = fk_level_of(step->quantizer, value);
        if (wire) fk_store(wire, level.number, (size_t)step->least);
        return level.fits;
    }
    uint64_t word = fk_load(value, step->size);
    if (step->is_signed) word = fk_sign_extend(word, 8 * step->size);
    if (wire) fk_store(wire, word, (size_t)step->least);
    return fk_step_allows(step, word);
}

FK_INLINE bool fk_word_from_wire(const fk_step *step, const void *wire, void *value) {
    uint64_t word = fk_load(wire, (size_t)step->least);
    if (step->is_signed) word = fk_sign_extend(word, 8 * (unsigned)step->least);
    if (!fk_step_allows(step, word)) return false;
    if (step->kind == FK_STEP_LEVEL) return fk_store_level(step->quantizer, word, value);
    fk_store(value, word, step->size);
    return true;
}

#endif
