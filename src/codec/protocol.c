// The protocol hash: all that decides what a payload's bytes mean, and nothing that does not, such
// as where a member lies in its struct. docs/formats.md has the definition.
#include "codec/delta.h"

#include <firkin/detail/key.h>

// Neither the values nor the size count, since an enumerator is sent as its place in the list.
static uint64_t hash_enum(const fk_step *step, uint64_t hash) {
    const fk_enum *names = step->field->enumeration;
    hash = fk_hash_u64(step->most, fk_hash_name(names->name, hash));
    for (uint32_t i = 0; i < names->count; i++)
        hash = fk_hash_name(names->enumerators[i].name, hash);
    return hash;
}

static uint64_t hash_case(const fk_field *member, uint64_t hash) {
    const fk_field *tag = fk_tag_of(member);
    const fk_enumerator *named =
        tag->enumeration ? fk_enumerator_of(tag, &member->tag_value) : NULL;
    return fk_hash_u64(named ? (uint64_t)(named - tag->enumeration->enumerators)
                             : (uint64_t)member->tag_value,
                       fk_hash_u64(UINT64_MAX, hash));
}

static uint64_t hash_level(const fk_step *step, uint64_t hash) {
    const fk_field *field = step->field;
    hash = fk_hash_u64(step->size, fk_hash_u64(field->bits, hash));
    hash = fk_hash_u64(fk_float_key(&step->quantizer->min, sizeof(double)), hash);
    hash = fk_hash_u64(fk_float_key(&step->quantizer->max, sizeof(double)), hash);
    if (field->quantizing) hash = fk_hash_u64(field->quantizing, hash);
    if (field->quantizing == FK_QUANTIZE_STEP)
        hash = fk_hash_u64(fk_float_key(&field->step, sizeof(double)), hash);
    for (size_t i = 0; field->quantizing == FK_QUANTIZE_ROTATION && i < 4; i++)
        hash = fk_hash_name(field->schema->fields[i].name, hash);
    return hash;
}

static uint64_t hash_step(const fk_step *step, uint64_t hash) {
    const fk_field *field = step->field;
    fk_lone_step spare;
    if (field->enumeration) return hash_enum(step, hash);
    if (field->element)
        hash = hash_step(fk_compile_alone(field->element, step->form, &spare), hash);
    hash = fk_hash_u64(field->kind, hash);
    if (step->kind == FK_STEP_TEXT) return fk_hash_u64(step->size, hash);
    if (step->kind == FK_STEP_VIEW || step->kind == FK_STEP_BYTES) return hash;
    if (step->kind == FK_STEP_STRUCT) {
        hash = fk_hash_name(field->schema->name, hash);
        for (const fk_step *m = NULL; (m = fk_next_member(step, m, &spare));) {
            const uint64_t shape = 2 * (uint64_t)m->field->length + (m->field->count_size != 0);
            hash = hash_step(m, fk_hash_u64(shape, fk_hash_name(m->field->name, hash)));
            if (m->field->tag_size) hash = hash_case(m->field, hash);
        }
        return fk_hash_u64(0, hash);
    }
    hash = fk_hash_u64(step->least, hash);
    if (step->kind == FK_STEP_LEVEL) return hash_level(step, hash);
    hash = fk_hash_u64(field->kind == FK_DATA_FLOAT ? 8 * step->size : fk_field_bits(field), hash);
    return fk_hash_u64(field->choices, hash);
}

uint64_t fk_hash_element_type(const fk_field *element) {
    fk_lone_step lone;
    return hash_step(fk_compile_alone(element, 0, &lone), 0);
}

// Unlike a call that runs every tick, this has time to check the names too.
static fk_status hash_checked(const fk_step *step, uint64_t *hash) {
    *hash = hash_step(step, *hash);
    return step->kind == FK_STEP_STRUCT ? fk_schema_check(step->field->schema, NULL) : FK_OK;
}

fk_format fk_format_of(fk_kind kind, fk_mode mode) {
    return fk_format_for(fk_ops_of_kind(kind), mode);
}

fk_status fk_protocol_hash(const fk_type *type, uint64_t *hash, const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init(&codec, type, options, FK_TO_SEND);
    if (status != FK_OK) return status;
    options = codec.options;
    uint64_t made = fk_hash_name(codec.ops->formats[options->mode], fk_delta_version(&codec));
    status = hash_checked(codec.key.step, &made);
    if (status == FK_OK) status = hash_checked(codec.value.step, &made);
    size_t listed = fk_type_holds_any(type) ? options->schema_count : 0;
    for (size_t i = 0; i < listed && status == FK_OK; i++) {
        fk_field whole = fk_field_of_schema(options->schemas[i]);
        fk_lone_step lone;
        status = hash_checked(fk_compile_alone(&whole, codec.value.step->form, &lone), &made);
    }
    if (status == FK_OK) *hash = made;
    return status;
}
