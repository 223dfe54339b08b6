#include "save/catalog.h"

#include "codec/convert/container.h"
#include "codec/value.h"
#include "save/save.h"

#include <firkin/detail/stamp.h>

enum { SHAPE_TAG, SHAPE_STRUCT, SHAPE_CONTAINER };

// From version 3 on, an element has these beside its fk_quantizing.
enum { QUANTIZING_MASK = 3, IS_NAMED = 4, IS_LIST = 8 };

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

static void write_enum(fk_writer *out, const fk_enum *names) {
    write_name(out, names->name);
    fk_write_varint(out, names->count);
    for (const fk_enumerator *one = names->enumerators; one < names->enumerators + names->count;
         one++) {
        write_name(out, one->name);
        write_name(out, one->alias);
        fk_write_word(out, (uint64_t)one->value, sizeof one->value);
    }
}

static const fk_enum *read_enum(fk_reader *in, uint32_t version) {
    fk_enum *names = fk_reader_space(in, sizeof *names, FK_ALIGNOF(fk_enum));
    if (!names) return NULL;
    names->name = read_name(in);
    names->count = read_number(in, fk_min_size(FK_MAX_ENUMERATORS, fk_unread(in)));
    fk_enumerator *all = fk_reader_space(in, names->count * sizeof *all, FK_ALIGNOF(fk_enumerator));
    for (uint32_t i = 0; all && i < names->count; i++) {
        all[i].name = read_name(in);
        all[i].alias = read_aliases(in, version);
        all[i].value = (int64_t)fk_read_word(in, sizeof all->value);
    }
    names->enumerators = all;
    return names;
}

static bool has_a_range(const fk_field *field) {
    return field->kind == FK_DATA_FLOAT && field->bits;
}

static void write_element(fk_writer *out, const fk_field *field) {
    const uint32_t numbers[] = {field->kind, field->size, field->bits, field->choices,
                                field->quantizing | (field->enumeration ? IS_NAMED : 0U) |
                                    (field->element ? IS_LIST : 0U)};
    for (size_t i = 0; i < 5; i++) fk_write_varint(out, numbers[i]);
    if (has_a_range(field)) {
        fk_write_bytes(out, &field->min, sizeof(double));
        fk_write_bytes(out, &field->max, sizeof(double));
    }
    if (field->quantizing == FK_QUANTIZE_STEP) fk_write_bytes(out, &field->step, sizeof(double));
    if (field->enumeration) write_enum(out, field->enumeration);
    if (field->element) write_element(out, field->element);
    if (field->kind == FK_DATA_STRUCT) write_schema(out, field->schema);
}

static void read_double(fk_reader *in, double *number) {
    fk_store(number, fk_read_word(in, sizeof *number), sizeof *number);
}

static fk_field read_element(fk_reader *in, uint32_t version, int depth, bool may_be_list) {
    fk_field field = {.kind = (fk_data_kind)read_number(in, FK_DATA_STRUCT)};
    field.size = read_number(in, UINT32_MAX);
    field.bits = read_number(in, 64);
    field.choices = read_number(in, UINT32_MAX);
    const uint32_t form = version > 2 ? read_number(in, (may_be_list ? 2 : 1) * IS_LIST - 1) : 0;
    field.quantizing = (fk_quantizing)(form & QUANTIZING_MASK);
    if (has_a_range(&field)) {
        read_double(in, &field.min);
        read_double(in, &field.max);
    }
    if (field.quantizing == FK_QUANTIZE_STEP) read_double(in, &field.step);
    if (form & IS_NAMED) field.enumeration = read_enum(in, version);
    fk_field *element =
        form & IS_LIST ? fk_reader_space(in, sizeof field, FK_ALIGNOF(fk_field)) : NULL;
    if (element) *element = read_element(in, version, depth, false);
    field.element = element;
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
        const uint32_t numbers[] = {m->offset,     m->length,
                                    m->count_size, m->count_size ? m->count_offset : 0,
                                    m->is_unsent,  m->tag_size};
        write_name(out, m->name);
        write_name(out, m->alias);
        write_element(out, m);
        for (size_t i = 0; i < 6; i++) fk_write_varint(out, numbers[i]);
        if (!m->tag_size) continue;
        fk_write_varint(out, m->tag_offset);
        fk_write_word(out, (uint64_t)m->tag_value, sizeof m->tag_value);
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
        fields[i] = read_element(in, version, depth, true);
        fields[i].name = name;
        fields[i].alias = alias;
        fields[i].offset = read_number(in, UINT32_MAX);
        fields[i].length = read_number(in, UINT32_MAX);
        fields[i].count_size = (uint8_t)read_number(in, sizeof(uint64_t));
        fields[i].count_offset = read_number(in, UINT32_MAX);
        fields[i].is_unsent = read_number(in, 1) != 0;
        fields[i].tag_size = version > 2 ? (uint8_t)read_number(in, sizeof(uint64_t)) : 0;
        if (!fields[i].tag_size) continue;
        fields[i].tag_offset = read_number(in, UINT32_MAX);
        fields[i].tag_value = (int64_t)fk_read_word(in, sizeof(int64_t));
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
    write_element(out, fk_ops_of(type)->takes_key ? &type->key : &(fk_field){0});
    write_element(out, &type->value);
}

static const fk_type *read_type(fk_reader *in, uint32_t version) {
    const fk_kind kind = (fk_kind)read_number(in, UINT8_MAX);
    const fk_kind_ops *ops = fk_ops_of_kind(kind);
    fk_type *type = fk_reader_space(in, sizeof *type, FK_ALIGNOF(fk_type));
    if (!fk_require(in, ops != NULL, FK_CORRUPT) || !type) return NULL;
    if (ops->only_type) return ops->only_type;

    const fk_keying keying = (fk_keying)read_number(in, FK_KEYING_SPAN);
    const uint32_t align = read_number(in, FK_MAX_ALIGN),
                   ordered_columns = read_number(in, UINT32_MAX);
    const fk_field key = read_element(in, version, 0, true),
                   value = read_element(in, version, 0, true);
    if (in->status != FK_OK) return NULL;
    const fk_field *given_key = key.kind ? &key : NULL;
    fk_status status = ops->has_columns
                           ? fk_type_init_columns(type, given_key, value.schema, ordered_columns)
                           : fk_type_init(type, kind, given_key, value.kind ? &value : NULL);
    const bool is_chosen =
        given_key && ((keying == FK_KEYING_BYTES && !ops->is_sorted) || keying == FK_KEYING_CUSTOM);
    if (!fk_require(in,
                    status == FK_OK && fk_is_power_of_two(align) &&
                        (!ops->bytes_per_entry || align >= sizeof(uint32_t)) &&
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

// As a value of a payload, which leaves out the padding, but with nothing quantized or unsent.
static const fk_step *compile_header(const fk_field *whole, fk_lone_step *out) {
    return fk_compile_alone(whole, FK_FORM_EXACT | FK_FORM_UNCHECKED | FK_FORM_RAW, out);
}

void fk_write_game_header(fk_writer *out, const fk_schema *schema, const void *header) {
    fk_write_varint(out, schema != NULL);
    if (!schema) return;
    const fk_field whole = fk_field_of_schema(schema);
    fk_lone_step lone;
    write_schema(out, schema);
    fk_write_elements(out, compile_header(&whole, &lone), header, 1);
}

const void *fk_read_game_header(fk_reader *in, uint32_t version, const fk_schema **schema) {
    if (version < 3 || !read_number(in, 1)) return NULL;
    *schema = read_schema(in, version, 1);
    if (in->status != FK_OK ||
        !fk_require(in, fk_check_header_schema(*schema, NULL) == FK_OK, FK_CORRUPT))
        return NULL;
    const fk_field whole = fk_field_of_schema(*schema);
    void *header = fk_reader_space(in, whole.size, fk_field_align(&whole));
    fk_lone_step lone;
    if (header) fk_read_elements(in, compile_header(&whole, &lone), header, 1);
    if (header) fk_require(in, fk_field_is_readable(&whole, header, NULL), FK_CORRUPT);
    return header;
}
