// The protocol hash: all that decides what a payload's bytes mean, and nothing that does not, such
// as where a member lies in its struct. docs/formats.md has the definition.
#include "schema/quantize.h"
#include "codec/delta.h"

#include <firkin/detail/key.h>

static uint64_t hash_element_type(const fk_part *part, const fk_field *field, uint64_t hash) {
    hash = fk_hash_u64(field->kind, hash);
    if (field->kind == FK_DATA_TEXT) return fk_hash_u64(field->size, hash);
    if (fk_field_is_view(field) || field->kind == FK_DATA_NONE) return hash;
    if (field->kind == FK_DATA_STRUCT) {
        hash = fk_hash_name(field->schema->name, hash);
        for (const fk_field *m = fk_first_member(field); m < fk_members_end(field); m++) {
            if (!fk_part_has(part, m)) continue;
            hash = fk_hash_u64(2 * (uint64_t)m->length + (m->count_size != 0),
                               fk_hash_name(m->name, hash));
            hash = hash_element_type(part, m, hash);
        }
        return fk_hash_u64(0, hash);
    }
    hash = fk_hash_u64(fk_part_word_size(part, field), hash);
    bool is_exact_float = field->kind == FK_DATA_FLOAT && part->is_exact;
    hash = fk_hash_u64(is_exact_float ? 8 * field->size : fk_field_bits(field), hash);
    if (!fk_part_quantizes(part, field)) return fk_hash_u64(field->choices, hash);
    fk_quantizer quantizer = fk_quantizer_of(field);
    hash = fk_hash_u64(field->size, hash);
    hash = fk_hash_u64(fk_float_key(&quantizer.min, sizeof(double)), hash);
    return fk_hash_u64(fk_float_key(&quantizer.max, sizeof(double)), hash);
}

// Unlike a call that runs every tick, this has time to check the names too.
static fk_status hash_checked(const fk_part *part, const fk_field *field, uint64_t *hash) {
    *hash = hash_element_type(part, field, *hash);
    return field->kind == FK_DATA_STRUCT ? fk_schema_check(field->schema, NULL) : FK_OK;
}

fk_status fk_protocol_hash(const fk_type *type, uint64_t *hash, const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init(&codec, type, options, FK_TO_SEND);
    if (status != FK_OK) return status;
    options = codec.options;
    uint64_t made =
        fk_hash_name(fk_format_of(type->kind, options->mode).name, fk_delta_version(&codec));
    status = hash_checked(&codec.key, &type->key, &made);
    if (status == FK_OK) status = hash_checked(&codec.value, &type->value, &made);
    size_t listed = type->kind == FK_KIND_ANY_MAP ? options->schema_count : 0;
    for (size_t i = 0; i < listed && status == FK_OK; i++) {
        fk_field whole = fk_field_of_schema(options->schemas[i]);
        status = hash_checked(&codec.value, &whole, &made);
    }
    if (status == FK_OK) *hash = made;
    return status;
}
