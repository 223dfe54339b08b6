// The checksum: the sum of a hash of each entry, so that the order of a walk does not matter.
// Where order does, an entry's hash starts from its rank. docs/formats.md has the definition.
#include "codec/any.h"
#include "codec/word_sums.h"
#include "containers/free_slots.h"

#include <firkin/detail/key.h>

// Values that are hashed side by side, so that each step is looked at once for all of them.
typedef struct rows {
    size_t count;
    const unsigned char **at;
    uint64_t *hashes;
} rows;

FK_INLINE void mix_words(const rows *given, bool is_signed, unsigned size, size_t offset,
                         size_t length) {
    const rows some = *given;
    for (; length > 0; length--, offset += size)
        for (size_t i = 0; i < some.count; i++)
            some.hashes[i] = fk_mix_word(some.at[i] + offset, is_signed, size, some.hashes[i]);
}

FK_INLINE void mix_sized_words(const rows *some, bool is_signed, size_t size, size_t offset,
                               size_t length) {
    switch (size) {
    case 1: mix_words(some, is_signed, 1, offset, length); break;
    case 2: mix_words(some, is_signed, 2, offset, length); break;
    case 4: mix_words(some, is_signed, 4, offset, length); break;
    default: mix_words(some, is_signed, 8, offset, length);
    }
}

// A value that has no level is like no other, as it is in a comparison.
static uint64_t hash_text_or_level(const fk_step *step, const void *element, uint64_t hash) {
    if (step->kind == FK_STEP_TEXT) return fk_hash_text(fk_text_in(element, step->size), hash);
    const fk_level level = fk_level_of(step->quantizer, element);
    if (level.fits) return fk_hash_u64(level.number, hash);
    hash = fk_hash_u64(UINT64_MAX, hash);
    return step->size > sizeof hash ? fk_hash_bytes(element, step->size, hash)
                                    : fk_hash_u64(fk_load(element, step->size), hash);
}

static void mix(const rows *some, const fk_step *step, size_t offset, size_t length);

static void mix_member(const rows *some, const fk_step *member, size_t whole) {
    const fk_field *field = member->field;
    if (!fk_member_varies(field))
        mix(some, member, whole + member->offset, fk_member_length(field));
    for (size_t i = 0; fk_member_varies(field) && i < some->count; i++) {
        if (field->count_size)
            some->hashes[i] =
                fk_hash_u64(fk_member_count(field, some->at[i] + whole), some->hashes[i]);
        mix(&(rows){1, some->at + i, some->hashes + i}, member, whole + member->offset,
            fk_elements_in_use(field, some->at[i] + whole));
    }
}

// Mixes in the `length` elements that each row has from `offset` on.
static void mix(const rows *some, const fk_step *step, size_t offset, size_t length) {
    fk_lone_step spare;
    if (step->kind == FK_STEP_WORD && step->is_signed)
        mix_sized_words(some, true, step->size, offset, length);
    else if (step->kind == FK_STEP_WORD)
        mix_sized_words(some, false, step->size, offset, length);
    else if (step->kind == FK_STEP_STRUCT)
        for (; length > 0; length--, offset += step->size)
            for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));)
                mix_member(some, m, offset);
    else if (step->size != 0)
        for (; length > 0; length--, offset += step->size)
            for (size_t i = 0; i < some->count; i++)
                some->hashes[i] = hash_text_or_level(step, some->at[i] + offset, some->hashes[i]);
}

static uint64_t sum_entries(const fk_codec *codec, const rows *some) {
    uint64_t sum = 0;
    mix(some, codec->key.step, 0, 1);
    mix(some, codec->value.step, codec->type->value.offset, 1);
    for (size_t i = 0; i < some->count; i++) sum += some->hashes[i];
    return sum;
}

static uint64_t rank_at(const fk_codec *codec, size_t place, uint64_t rank) {
    return codec->family == FK_FAMILY_SLOTS ? place : rank;
}

// For the kinds whose entries are their keys and values.
static uint64_t sum_span(const fk_codec *codec, const fk_entry_span *span, uint64_t rank) {
    const unsigned char *at[FK_SPAN_STEP];
    uint64_t hashes[FK_SPAN_STEP], sum = 0;
    size_t start = span->first;
    if (span->count >= FK_LANES && span->count == span->end - start) {
        const size_t done = fk_sum_dense_words(codec, span, rank_at(codec, start, rank), &sum);
        start += done;
        rank += done;
    }
    for (; start < span->end; start += FK_SPAN_STEP) {
        rows some = {0, at, hashes};
        for (uint64_t rest = fk_entry_span_in_use(span, start); rest; rest &= rest - 1) {
            const size_t place = start + fk_lowest_bit(rest);
            uint64_t hash = codec->family == FK_FAMILY_UNORDERED
                                ? fk_hash_u64(0, FK_ROOT_23)
                                : fk_hash_u64(rank_at(codec, place, rank++), FK_ROOT_23);
            if (codec->ops->has_generations)
                hash = fk_hash_u64(
                    fk_next_generation(span->type, span->block, place),
                    fk_hash_u64(fk_slot_map_handle_at(span->type, span->block, place).bits, hash));
            at[some.count] = fk_entry_span_entry(span, place);
            hashes[some.count++] = hash;
        }
        sum += sum_entries(codec, &some);
    }
    return sum;
}

// Only a walk knows ordinals.
static uint64_t sum_walk(const fk_codec *codec, fk_bytes block) {
    const unsigned char *at[FK_SPAN_STEP];
    uint64_t hashes[FK_SPAN_STEP], sum = 0;
    rows some = {FK_SPAN_STEP, at, hashes};
    for (fk_walk walk = fk_block_walk(codec->type, block); some.count == FK_SPAN_STEP;) {
        for (some.count = 0; some.count < FK_SPAN_STEP && fk_walk_next(&walk); some.count++) {
            at[some.count] = walk.cursor.entry;
            hashes[some.count] = fk_hash_u64(walk.ordinal, FK_ROOT_23);
        }
        sum += sum_entries(codec, &some);
    }
    return sum;
}

static uint64_t hash_view(const fk_part *part, const void *view, uint64_t hash) {
    if (part->step->kind != FK_STEP_VIEW) {
        mix(&(rows){1, &(const unsigned char *){view}, &hash}, part->step, 0, 1);
        return hash;
    }
    if (part->field->kind != FK_DATA_ANY) return fk_hash_text(fk_load_text(view), hash);
    const fk_any *any = view;
    hash = fk_hash_u64(any->kind, hash);
    if (fk_any_is_string(any)) return fk_hash_text(fk_any_string(any), hash);
    fk_any_step held;
    const fk_step *step = fk_step_of_any(part, any, &held);
    const unsigned char *at = any->data;
    hash = any->kind == FK_DATA_STRUCT ? fk_hash_name(step->field->schema->name, hash)
                                       : fk_hash_u64(any->size, hash);
    mix(&(rows){1, &at, &hash}, step, 0, 1);
    return hash;
}

static uint64_t hash_entries(const fk_codec *codec, fk_bytes block) {
    fk_entry_span span;
    fk_entry_span_init(&span, codec->ops, codec->type, block.data);
    if (codec->ops->is_text) return fk_hash_bytes(span.entries, span.end, 0);
    if (codec->family == FK_FAMILY_MULTIMAP) return sum_walk(codec, block);
    if (fk_is_large_table_of_words(codec, &span)) return fk_sum_table_words(codec, &span);
    uint64_t sum = 0, rank = 0;
    if (codec->type->keying != FK_KEYING_SPAN) {
        sum = sum_span(codec, &span, 0);
        rank = span.count;
        return fk_entry_span_wrap(&span) ? sum + sum_span(codec, &span, rank) : sum;
    }
    for (fk_scan scan = {.span = &span}; fk_scan_next(&scan);) {
        const uint64_t hash = hash_view(&codec->key, scan.at.key, fk_hash_u64(rank, FK_ROOT_23));
        sum += hash_view(&codec->value, scan.at.value, hash);
        rank += codec->family != FK_FAMILY_UNORDERED;
    }
    return sum;
}

uint64_t fk_sum_elements(const fk_codec *codec, const void *elements, size_t count, uint64_t rank) {
    const fk_header array = {.count = (uint32_t)count};
    const fk_entry_span run = {codec->type, &array, (void *)elements, .end = count, .count = count};
    return sum_span(codec, &run, rank);
}

uint64_t fk_checksum_of_sum(uint64_t sum, uint32_t count) {
    return fk_hash_u64(sum, fk_hash_u64(count, FK_ROOT_29));
}

uint64_t fk_checksum_block(const fk_codec *codec, fk_bytes block) {
    const fk_header *header = block.data;
    uint64_t hash = fk_checksum_of_sum(hash_entries(codec, block), header->count);
    for (uint32_t depth = 0; codec->family == FK_FAMILY_SLOTS && depth < fk_free_slot_count(header);
         depth++)
        hash = fk_hash_u64(fk_free_slot_at(codec->type, header, depth).bits, hash);
    return hash;
}

fk_status fk_checksum(const fk_type *type, fk_bytes block, uint64_t *checksum,
                      const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init_on(&codec, type, block, options, FK_TO_INSPECT);
    if (status == FK_OK) *checksum = fk_checksum_block(&codec, block);
    return status;
}
