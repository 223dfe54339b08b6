// The sums of the checksum (checksum.c), faster, for entries that are nothing but words.
#ifndef FK_CODEC_WORD_SUMS_H
#define FK_CODEC_WORD_SUMS_H

#include "codec/format.h"
#include "containers/entry_span.h"

/// Each mix waits for the multiplies of the one before, so at least this many entries are hashed at
/// a time.
#define FK_LANES 8

// Of fk_sign_extend(), gcc would not make one load.
FK_INLINE uint64_t fk_load_word(const void *at, bool is_signed, unsigned size) {
    const uint64_t word = fk_load(at, size);
    return !is_signed  ? word
           : size == 1 ? (uint64_t)(int8_t)word
           : size == 2 ? (uint64_t)(int16_t)word
           : size == 4 ? (uint64_t)(int32_t)word
                       : word;
}

FK_INLINE uint64_t fk_mix_word(const void *at, bool is_signed, unsigned size, uint64_t hash) {
    return fk_hash_u64(fk_load_word(at, is_signed, size), hash);
}

/// Adds the hashes of the first entries of a span that has no empty place, and returns how many
/// those are: all but a few, or none if they are not words. `rank` is that of the first.
size_t fk_sum_dense_words(const fk_codec *codec, const fk_entry_span *span, uint64_t rank,
                          uint64_t *sum);

/// Many small tables, as on a world's entities, measure faster the usual way.
static inline bool fk_is_large_table_of_words(const fk_codec *codec, const fk_entry_span *span) {
    const fk_step *key = codec->key.step, *value = codec->value.step;
    return span->control && span->end >= FK_SPAN_STEP && key->kind == FK_STEP_WORD &&
           key->size >= 4 && (value->kind == FK_STEP_WORD || value->size == 0);
}

uint64_t fk_sum_table_words(const fk_codec *codec, const fk_entry_span *span);

#endif
