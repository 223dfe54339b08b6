// The checksum: the sum of a hash of each entry, so that the order of a walk does not matter.
// Where order does, an entry's hash starts from its rank. docs/formats.md has the definition.
#include "base/quantize.h"
#include "codec/any.h"
#include "containers/roster.h"
#include "containers/shelf.h"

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

static uint64_t hash_members(const fk_part *part, const fk_field *field, const void *whole,
                             uint64_t hash) {
    for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
        if (!fk_part_has(part, m)) continue;
        if (m->count_size) hash = fk_hash_u64(fk_member_count(m, whole), hash);
        for (size_t i = 0, count = fk_elements_in_use(m, whole); i < count; i++)
            hash = hash_element(part, m, fk_element(m, whole, i), hash);
    }
    return hash;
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
    return fk_hash_u64(fk_level_of(&quantizer, element), hash);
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

static uint64_t hash_entries(const fk_codec *codec, fk_bytes block) {
    const fk_type *type = codec->type;
    fk_shelf shelf = fk_shelf_of(type, block.data);
    uint64_t sum = 0;
    uint32_t rank = 0;
    if (type->kind == FK_KIND_STRING) return fk_hash_bytes(shelf.entries, shelf.end, 0);
    if (type->kind == FK_KIND_ARRAY) {
        for (; rank < shelf.end; rank++)
            sum += hash_element(&codec->value, &type->value, fk_shelf_entry(&shelf, rank),
                                fk_hash_u64(rank, FK_ROOT_23));
        return sum;
    }
    // Only a walk knows ordinals, but a sweep is faster.
    if (codec->family == FK_FAMILY_MULTIMAP)
        for (fk_walk walk = fk_block_walk(type, block); fk_walk_next(&walk);)
            sum += hash_entry(codec, &walk, 0);
    else
        for (fk_sweep sweep = {.shelf = &shelf}; fk_sweep_next(&sweep);)
            sum += hash_entry(codec, &sweep.at, rank++);
    return sum;
}

uint64_t fk_checksum_block(const fk_codec *codec, fk_bytes block) {
    const fk_header *header = block.data;
    uint64_t hash = fk_hash_u64(hash_entries(codec, block), fk_hash_u64(header->count, FK_ROOT_29));
    for (uint32_t depth = 0; codec->family == FK_FAMILY_SLOTS && depth < fk_vacancy_count(header);
         depth++)
        hash = fk_hash_u64(fk_vacancy_at(codec->type, header, depth).bits, hash);
    return hash;
}

fk_status fk_checksum(const fk_type *type, fk_bytes block, uint64_t *checksum,
                      const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init_on(&codec, type, block, options, FK_TO_INSPECT);
    if (status == FK_OK) *checksum = fk_checksum_block(&codec, block);
    return status;
}
