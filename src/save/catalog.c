#include "save/catalog.h"

#include "codec/convert/container.h"
#include "codec/value.h"

#include <firkin/detail/stamp.h>

enum { SHAPE_TAG, SHAPE_STRUCT, SHAPE_CONTAINER };

// With its NUL, so that it can be used where it lies.
static void write_name(fk_writer *out, const char *name) {
    fk_text text = fk_text_of(name);
    fk_write_bytes(out, text.data, text.size + 1);
}

static const char *read_name(fk_reader *in) {
    const char *name = (const char *)in->at;
    return fk_read_bytes(in, (uint64_t)fk_text_in(name, fk_unread(in)).size + 1) ? name : "";
}

// Version 1 has none.
static const char *read_aliases(fk_reader *in, uint32_t version) {
    const char *aliases = version > 1 ? read_name(in) : "";
    return aliases[0] ? aliases : NULL;
}

static uint32_t read_number(fk_reader *in, uint64_t most) {
    return (uint32_t)fk_read_varint(in, most);
}

static void write_schema(fk_writer *out, const fk_schema *schema);
static const fk_schema *read_schema(fk_reader *in, uint32_t version, int depth);

static void write_element(fk_writer *out, const fk_field *field) {
    const uint32_t numbers[] = {field->kind, field->size, field->bits, field->choices};
    for (size_t i = 0; i < 4; i++) fk_write_varint(out, numbers[i]);
    if (fk_field_is_quantized(field)) {
        fk_write_bytes(out, &field->min, sizeof(double));
        fk_write_bytes(out, &field->max, sizeof(double));
    }
    if (field->kind == FK_DATA_STRUCT) write_schema(out, field->schema);
}

static fk_field read_element(fk_reader *in, uint32_t version, int depth) {
    fk_field field = {.kind = (fk_data_kind)read_number(in, FK_DATA_STRUCT)};
    field.size = read_number(in, UINT32_MAX);
    field.bits = read_number(in, 64);
    field.choices = read_number(in, UINT32_MAX);
    if (fk_field_is_quantized(&field)) {
        fk_store(&field.min, fk_read_word(in, sizeof(double)), sizeof(double));
        fk_store(&field.max, fk_read_word(in, sizeof(double)), sizeof(double));
    }
    if (field.kind == FK_DATA_STRUCT) field.schema = read_schema(in, version, depth + 1);
    return field;
}

// A nested schema is written wherever it is used, so that no reader's work can outgrow the bytes.
static void write_schema(fk_writer *out, const fk_schema *schema) {
    const fk_field whole = fk_field_of_schema(schema);
    write_name(out, schema->name);
    fk_write_varint(out, schema->size);
    fk_write_varint(out, fk_field_align(&whole));
    fk_write_varint(out, schema->field_count);
    for (const fk_field *m = fk_first_member(&whole); m < fk_members_end(&whole); m++) {
        const uint32_t numbers[] = {m->offset, m->length, m->count_size,
                                    m->count_size ? m->count_offset : 0, m->is_unsent};
        write_name(out, m->name);
        write_name(out, m->alias);
        write_element(out, m);
        for (size_t i = 0; i < 5; i++) fk_write_varint(out, numbers[i]);
    }
}

static const fk_schema *read_schema(fk_reader *in, uint32_t version, int depth) {
    fk_require(in, depth <= FK_MAX_SCHEMA_DEPTH, FK_CORRUPT);
    fk_schema *schema = fk_reader_space(in, sizeof *schema, FK_ALIGNOF(fk_schema));
    if (!schema) return NULL;
    *schema = (fk_schema){.name = read_name(in), .allows_gaps = true};
    schema->size = read_number(in, FK_MAX_VALUE_SIZE);
    schema->align = read_number(in, FK_MAX_ALIGN);
    fk_require(in, schema->align != 0, FK_CORRUPT);
    schema->field_count = read_number(in, fk_min_size(FK_MAX_FIELDS, fk_unread(in)));
    fk_field *fields =
        fk_reader_space(in, schema->field_count * sizeof *fields, FK_ALIGNOF(fk_field));
    for (uint32_t i = 0; fields && i < schema->field_count && in->status == FK_OK; i++) {
        const char *name = read_name(in);
        const char *alias = read_aliases(in, version);
        fields[i] = read_element(in, version, depth);
        fields[i].name = name;
        fields[i].alias = alias;
        fields[i].offset = read_number(in, UINT32_MAX);
        fields[i].length = read_number(in, UINT32_MAX);
        fields[i].count_size = (uint8_t)read_number(in, sizeof(uint64_t));
        fields[i].count_offset = read_number(in, UINT32_MAX);
        fields[i].is_unsent = read_number(in, 1) != 0;
    }
    schema->fields = fields;
    return schema;
}

static void write_type(fk_writer *out, const fk_type *type) {
    fk_write_varint(out, type->kind);
    if (fk_ops_of(type)->only_type) return;
    fk_write_varint(out, type->keying);
    fk_write_varint(out, type->entry_align);
    fk_write_varint(out, type->ordered_columns);
    write_element(out, &type->key);
    write_element(out, &type->value);
}

static const fk_type *read_type(fk_reader *in, uint32_t version) {
    const fk_kind kind = (fk_kind)read_number(in, UINT8_MAX);
    const fk_kind_ops *ops = fk_ops_of_kind(kind);
    fk_type *type = fk_reader_space(in, sizeof *type, FK_ALIGNOF(fk_type));
    if (!fk_require(in, ops != NULL, FK_CORRUPT) || !type) return NULL;
    if (ops->only_type) return ops->only_type;

    const fk_keying keying = (fk_keying)read_number(in, FK_KEYING_CUSTOM);
    const uint32_t align = read_number(in, FK_MAX_ALIGN),
                   ordered_columns = read_number(in, UINT32_MAX);
    const fk_field key = read_element(in, version, 0), value = read_element(in, version, 0);
    if (in->status != FK_OK) return NULL;
    const fk_field *given_key = key.kind ? &key : NULL;
    fk_status status = ops->has_columns
                           ? fk_type_init_columns(type, given_key, value.schema, ordered_columns)
                           : fk_type_init(type, kind, given_key, value.kind ? &value : NULL);
    const bool is_chosen = given_key && (keying == FK_KEYING_BYTES || keying == FK_KEYING_CUSTOM);
    if (!fk_require(in,
                    status == FK_OK && fk_is_power_of_two(align) &&
                        (is_chosen || keying == type->keying),
                    FK_CORRUPT))
        return NULL;
    fk_type_lay_out(type, align);
    type->keying = keying;
    if (keying == FK_KEYING_CUSTOM) fk_forget_hash(type);
    return type;
}

void fk_write_description(fk_writer *out, const fk_component_options *options) {
    write_name(out, options->name);
    write_name(out, options->alias);
    fk_write_varint(out, options->type     ? SHAPE_CONTAINER
                         : options->schema ? SHAPE_STRUCT
                                           : SHAPE_TAG);
    if (options->schema) write_schema(out, options->schema);
    if (!options->type) return;
    write_type(out, options->type);
    fk_write_varint(out, options->schema_count);
    for (size_t i = 0; i < options->schema_count; i++) write_schema(out, options->schemas[i]);
}

fk_component_options fk_read_description(fk_reader *in, uint32_t version) {
    fk_component_options options = {.name = read_name(in)};
    options.alias = read_aliases(in, version);
    const uint32_t shape = read_number(in, SHAPE_CONTAINER);
    if (shape == SHAPE_STRUCT) options.schema = read_schema(in, version, 1);
    if (shape != SHAPE_CONTAINER) return options;
    options.type = read_type(in, version);
    options.schema_count = read_number(in, fk_min_size(FK_MAX_LISTED_SCHEMAS, fk_unread(in)));
    const fk_schema **schemas =
        fk_reader_space(in, options.schema_count * sizeof(void *), FK_ALIGNOF(void *));
    for (size_t i = 0; schemas && i < options.schema_count; i++)
        schemas[i] = read_schema(in, version, 1);
    options.schemas = schemas;
    return options;
}
