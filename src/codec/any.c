#include "codec/any.h"

#include "codec/value.h"

static uint64_t id_of_schema(const fk_part *part, size_t number) {
    return number < part->known_ids ? part->schema_ids[number]
                                    : fk_schema_id(part->options->schemas[number]);
}

// `schema_count` if there is none.
static size_t number_of_schema(const fk_part *part, const fk_any *any) {
    const fk_codec_options *options = part->options;
    size_t number = 0;
    for (; number < options->schema_count; number++)
        if (options->schemas[number]->size == any->size &&
            id_of_schema(part, number) == any->schema_id)
            break;
    return number;
}

fk_field fk_any_field(const fk_part *part, const fk_any *any) {
    fk_field field = {.kind = any->kind, .size = (uint32_t)any->size};
    if (any->kind != FK_DATA_STRUCT) return field;
    size_t number = number_of_schema(part, any);
    if (number < part->options->schema_count) field.schema = part->options->schemas[number];
    return field;
}

const fk_step *fk_step_of_any(const fk_part *part, const fk_any *any, fk_any_step *out) {
    out->field = fk_any_field(part, any);
    if (any->kind == FK_DATA_STRUCT && !out->field.schema) return NULL;
    return fk_compile_alone(&out->field, part->step->form, &out->lone);
}

// A value starts with a byte that has its kind in the high half, and a scalar's size in the low.
void fk_write_any(fk_writer *out, const fk_part *part, const fk_any *any) {
    bool is_scalar = !fk_any_is_string(any) && any->kind != FK_DATA_STRUCT;
    fk_write_word(out, (uint64_t)any->kind << 4 | (is_scalar ? any->size : 0), 1);
    if (fk_any_is_string(any)) {
        fk_write_text(out, fk_any_string(any));
        return;
    }
    fk_any_step held;
    if (any->kind == FK_DATA_STRUCT) fk_write_varint(out, number_of_schema(part, any));
    fk_write_elements(out, fk_step_of_any(part, any, &held), any->data, 1);
}

fk_any fk_read_any(fk_reader *in, const fk_part *part) {
    uint64_t tag = fk_read_word(in, 1);
    fk_field field = {.kind = (fk_data_kind)(tag >> 4), .size = tag & 15};
    fk_any any = fk_any_of_scalar(field.kind, NULL, field.size);
    if (fk_any_is_string(&any)) {
        fk_require(in, field.size == 0, FK_CORRUPT);
        fk_text text = fk_read_text(in);
        return (fk_any){any.kind, 1, 0, text.data, text.size};
    }
    if (tag == FK_DATA_STRUCT << 4) {
        uint64_t number = fk_read_varint(in, UINT32_MAX);
        if (!fk_require(in, number < part->options->schema_count, FK_MISMATCH)) return any;
        field = fk_field_of_schema(part->options->schemas[number]);
        any = (fk_any){FK_DATA_STRUCT, (uint32_t)fk_field_align(&field),
                       id_of_schema(part, (size_t)number), NULL, field.size};
    } else {
        fk_require(in, fk_field_is_scalar(&field), FK_CORRUPT);
    }
    fk_require_allowance(in, any.size);
    void *data = fk_reader_space(in, any.size, any.align);
    fk_lone_step lone;
    if (data) fk_read_elements(in, fk_compile_alone(&field, part->step->form, &lone), data, 1);
    any.data = data;
    return any;
}
