// The checksum: the sum of a hash of each entry, so that the order of a walk does not matter.
// Where order does, an entry's hash starts from its rank. docs/formats.md has the definition.
#include "schema/quantize.h"
#include "codec/any.h"
#include "containers/free_slots.h"
#include "containers/entry_span.h"

#include <firkin/detail/key.h>

static uint64_t hash_other(const fk_part *part, const fk_field *field, const void *element,
                           uint64_t hash);

// Most elements are words, which cost no call.
FK_INLINE uint64_t hash_element(const fk_part *part, const fk_field *field, const void *element,
                                uint64_t hash) {
    if (field->kind == FK_DATA_NONE) return hash;
    return fk_part_sees_a_word(part, field) ? fk_hash_u64(fk_field_word(field, element), hash)
                                            : hash_other(part, field, element, hash);
}

static uint64_t hash_any(const fk_part *part, const fk_any *any, uint64_t hash) {
    hash = fk_hash_u64(any->kind, hash);
    if (fk_any_is_string(any)) return fk_hash_text(fk_any_string(any), hash);
    fk_field field = fk_any_field(part, any);
    hash = field.kind == FK_DATA_STRUCT ? fk_hash_name(field.schema->name, hash)
                                        : fk_hash_u64(any->size, hash);
    return hash_element(part, &field, any->data, hash);
}

FK_INLINE uint64_t hash_member(const fk_part *part, const fk_field *member, const void *whole,
                               uint64_t hash) {
    if (member->count_size) hash = fk_hash_u64(fk_member_count(member, whole), hash);
    for (size_t i = 0, count = fk_elements_in_use(member, whole); i < count; i++)
        hash = hash_element(part, member, fk_element(member, whole, i), hash);
    return hash;
}

static uint64_t hash_members(const fk_part *part, const fk_field *field, const void *whole,
                             uint64_t hash) {
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++)
        if (fk_part_has(part, m)) hash = hash_member(part, m, whole, hash);
    return hash;
}

// A value that has no level is like no other, as it is in a comparison.
static uint64_t hash_level(const fk_quantizer *quantizer, const void *element, uint64_t hash) {
    const fk_level level = fk_level_of(quantizer, element);
    if (level.fits) return fk_hash_u64(level.number, hash);
    return fk_hash_u64(fk_load(element, quantizer->size), fk_hash_u64(UINT64_MAX, hash));
}

static uint64_t hash_other(const fk_part *part, const fk_field *field, const void *element,
                           uint64_t hash) {
    switch (field->kind) {
    case FK_DATA_STRUCT: return hash_members(part, field, element, hash);
    case FK_DATA_TEXT: return fk_hash_text(fk_text_in(element, field->size), hash);
    case FK_DATA_TEXT_VIEW: return fk_hash_text(fk_load_text(element), hash);
    case FK_DATA_ANY: return hash_any(part, element, hash);
    default: break;
    }
    fk_quantizer quantizer = fk_quantizer_of(field);
    return hash_level(&quantizer, element, hash);
}

FK_INLINE uint64_t hash_entry(const fk_codec *codec, const fk_walk *at, uint32_t rank) {
    const fk_type *type = codec->type;
    if (codec->family == FK_FAMILY_UNORDERED || codec->family == FK_FAMILY_MULTIMAP)
        rank = at->ordinal;
    if (type->kind == FK_KIND_POOL) rank = fk_load_index(at->key);
    uint64_t hash = fk_hash_u64(rank, FK_ROOT_23);
    if (type->kind == FK_KIND_SLOT_MAP) {
        hash = fk_hash_u64(fk_load(at->key, sizeof(fk_handle)), hash);
        hash = fk_hash_u64(fk_next_generation(type, at->cursor.block, rank), hash);
    }
    hash = hash_element(&codec->key, &type->key, at->key, hash);
    return hash_element(&codec->value, &type->value, at->value, hash);
}

// Entries that are hashed side by side, so that each field is looked at once for all of them.
typedef struct batch {
    size_t count;
    const unsigned char *entries[FK_SPAN_STEP];
    uint64_t hashes[FK_SPAN_STEP];
} batch;

FK_INLINE void mix_words(batch *some, fk_field field, size_t offset) {
    for (size_t i = 0, count = some->count; i < count; i++)
        some->hashes[i] =
            fk_hash_u64(fk_field_word(&field, some->entries[i] + offset), some->hashes[i]);
}

FK_INLINE void mix_sized_words(batch *some, fk_data_kind kind, uint32_t size, size_t offset) {
    switch (size) {
    case 1: mix_words(some, (fk_field){.kind = kind, .size = 1}, offset); break;
    case 2: mix_words(some, (fk_field){.kind = kind, .size = 2}, offset); break;
    case 4: mix_words(some, (fk_field){.kind = kind, .size = 4}, offset); break;
    default: mix_words(some, (fk_field){.kind = kind, .size = 8}, offset);
    }
}

// Mixes in the element that each entry has at `offset`.
static void mix(batch *some, const fk_part *part, const fk_field *field, size_t offset) {
    if (field->kind == FK_DATA_NONE) return;
    if (field->kind == FK_DATA_SIGNED) {
        mix_sized_words(some, FK_DATA_SIGNED, field->size, offset);
    } else if (fk_part_sees_a_word(part, field)) {
        mix_sized_words(some, FK_DATA_UNSIGNED, field->size, offset);
    } else if (field->kind == FK_DATA_FLOAT) {
        const fk_quantizer quantizer = fk_quantizer_of(field);
        for (size_t i = 0; i < some->count; i++)
            some->hashes[i] = hash_level(&quantizer, some->entries[i] + offset, some->hashes[i]);
    } else if (field->kind != FK_DATA_STRUCT) {
        for (size_t i = 0; i < some->count; i++)
            some->hashes[i] = hash_other(part, field, some->entries[i] + offset, some->hashes[i]);
    } else {
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
            if (!fk_part_has(part, m)) continue;
            for (size_t i = 0; m->count_size && i < some->count; i++)
                some->hashes[i] = hash_member(part, m, some->entries[i] + offset, some->hashes[i]);
            for (size_t i = 0; !m->count_size && i < fk_member_length(m); i++)
                mix(some, part, m, offset + m->offset + i * m->size);
        }
    }
}

// For the kinds whose entries are their keys and values.
static uint64_t hash_in_batches(const fk_codec *codec, const fk_entry_span *span, uint64_t rank) {
    const fk_type *type = codec->type;
    const uint32_t rank_step = codec->family != FK_FAMILY_UNORDERED;
    uint64_t sum = 0;
    batch some;
    for (size_t start = span->first; start < span->end; start += FK_SPAN_STEP) {
        size_t count = 0;
        for (uint64_t rest = fk_entry_span_in_use(span, start); rest; rest &= rest - 1) {
            some.entries[count] = fk_entry_span_entry(span, start + fk_lowest_bit(rest));
            some.hashes[count++] = fk_hash_u64(rank, FK_ROOT_23);
            rank += rank_step;
        }
        some.count = count;
        mix(&some, &codec->key, &type->key, 0);
        mix(&some, &codec->value, &type->value, type->value.offset);
        for (size_t i = 0; i < count; i++) sum += some.hashes[i];
    }
    return sum;
}

static uint64_t hash_entries(const fk_codec *codec, fk_bytes block) {
    const fk_type *type = codec->type;
    fk_entry_span span = fk_entry_span_of(type, block.data);
    uint64_t sum = 0;
    uint32_t rank = 0;
    if (type->kind == FK_KIND_STRING) return fk_hash_bytes(span.entries, span.end, 0);
    // Only a walk knows ordinals, but a scan is faster.
    if (codec->family == FK_FAMILY_MULTIMAP)
        for (fk_walk walk = fk_block_walk(type, block); fk_walk_next(&walk);)
            sum += hash_entry(codec, &walk, 0);
    else if (codec->family == FK_FAMILY_SLOTS || type->keying == FK_KEYING_SPAN)
        for (fk_scan scan = {.span = &span}; fk_scan_next(&scan);)
            sum += hash_entry(codec, &scan.at, rank++);
    else
        sum = hash_in_batches(codec, &span, 0);
    return sum;
}

uint64_t fk_sum_elements(const fk_codec *codec, const void *elements, size_t count, uint64_t rank) {
    const fk_entry_span run = {.type = codec->type, .entries = (void *)elements, .end = count};
    return hash_in_batches(codec, &run, rank);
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
