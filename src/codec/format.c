#include "codec/format.h"

#include "codec/any.h"
#include "codec/delta.h"
#include "codec/word.h"

#include <firkin/detail/span_core.h>
#include <firkin/detail/stamp.h>

#define LEAST_ALLOWANCE ((uint64_t)16 << 20)

static const struct {
    fk_family family;
    const char *names[2]; // By mode.
} kinds[] = {
    [FK_KIND_ARRAY] = {FK_FAMILY_SEQUENCE, {"array/field", "array/raw"}},
    [FK_KIND_STRING] = {FK_FAMILY_SEQUENCE, {"string/field", "string/raw"}},
    [FK_KIND_MAP] = {FK_FAMILY_UNORDERED, {"map/field", "map/raw"}},
    [FK_KIND_SET] = {FK_FAMILY_UNORDERED, {"set/field", "set/raw"}},
    [FK_KIND_ORDERED_MAP] = {FK_FAMILY_ORDERED, {"ordered_map/field", "ordered_map/raw"}},
    [FK_KIND_ORDERED_SET] = {FK_FAMILY_ORDERED, {"ordered_set/field", "ordered_set/raw"}},
    [FK_KIND_MULTIMAP] = {FK_FAMILY_MULTIMAP, {"multimap/field", "multimap/raw"}},
    [FK_KIND_COLUMN_MAP] = {FK_FAMILY_ORDERED, {"column_map/field", "column_map/raw"}},
    [FK_KIND_INTERNER] = {FK_FAMILY_SEQUENCE, {"interner/field"}},
    [FK_KIND_ANY_MAP] = {FK_FAMILY_UNORDERED, {"any_map/field"}},
    [FK_KIND_PERFECT_MAP] = {FK_FAMILY_UNORDERED, {"perfect_map/field", "perfect_map/raw"}},
    [FK_KIND_SLOT_MAP] = {FK_FAMILY_SLOTS, {"slot_map/field", "slot_map/raw"}},
    [FK_KIND_POOL] = {FK_FAMILY_SLOTS, {"pool/field", "pool/raw"}},
};

fk_format fk_format_of(fk_kind kind, fk_mode mode) {
    bool exists = kind >= FK_KIND_ARRAY && kind <= FK_KIND_POOL &&
                  (mode == FK_MODE_FIELD || mode == FK_MODE_RAW) && kinds[kind].names[mode];
    return exists ? (fk_format){kinds[kind].names[mode], FK_CHECKED_DELTA} : (fk_format){NULL, 0};
}

fk_text fk_name_of_container(fk_kind kind) {
    const char *format = kinds[kind].names[FK_MODE_FIELD];
    return (fk_text){format, strcspn(format, "/")};
}

static bool is_raw_data(const fk_field *field) {
    return FK_IS_RAW_KIND(field->kind) && !fk_field_is_quantized(field);
}

static bool is_all_raw_data(const fk_type *type) {
    if (!is_raw_data(&type->key)) return false;
    if (type->kind != FK_KIND_COLUMN_MAP) return is_raw_data(&type->value);
    for (const fk_field *m = fk_first_member(&type->value); m < fk_members_end(&type->value); m++)
        if (!is_raw_data(m)) return false;
    return true;
}

// Returns the least size of one element, and clears what is not true of the part.
static uint64_t measure(fk_part *part, const fk_field *field) {
    if (field->kind == FK_DATA_TEXT || fk_field_is_view(field)) {
        part->is_fixed = part->is_verbatim = false;
        return 1;
    }
    uint64_t least = field->kind == FK_DATA_STRUCT ? 0 : fk_part_word_size(part, field);
    for (uint32_t i = 0; field->kind == FK_DATA_STRUCT && i < field->schema->field_count; i++) {
        const fk_field *member = &field->schema->fields[i];
        if (!fk_part_has(part, member)) continue;
        if (member->count_size) part->is_fixed = false;
        if (member->count_size || member->offset != least) part->is_verbatim = false;
        least += member->count_size ? 1 : fk_member_length(member) * measure(part, member);
    }
    // A bool in memory is 0 or 1 already, so only reading has to check it.
    bool is_narrowed = field->kind != FK_DATA_BOOL && fk_word_is_limited(field);
    if (least != field->size || is_narrowed || fk_part_quantizes(part, field))
        part->is_verbatim = false;
    return least;
}

static fk_status check_part(const fk_codec *codec, const fk_field *field) {
    fk_status status = fk_field_check_layout(field);
    if (status != FK_OK || field->kind != FK_DATA_STRUCT || codec->purpose == FK_TO_RECEIVE)
        return status;
    return fk_schema_gaps(field->schema, NULL, 0) ? FK_INVALID : FK_OK;
}

static fk_status init_part(fk_part *part, const fk_codec *codec, const fk_field *field,
                           bool is_exact) {
    *part = (fk_part){.field = field,
                      .options = codec->options,
                      .schema_ids = codec->schema_ids,
                      .known_ids = FK_KNOWN_SCHEMA_IDS,
                      .size = field->size,
                      .align = fk_max_size(codec->type->entry_align, 8),
                      .is_exact = is_exact,
                      .is_fixed = true,
                      .is_verbatim = true};

    if (fk_field_is_view(field)) {
        part->size = field->kind == FK_DATA_ANY ? sizeof(fk_any) : sizeof(fk_text);
    } else if (field->kind == FK_DATA_STRUCT || field->bits) {
        fk_status status = check_part(codec, field);
        if (status != FK_OK) return status;
    }
    part->least = measure(part, field);
    return FK_OK;
}

static fk_status examine_listed(fk_codec *codec) {
    const fk_codec_options *options = codec->options;
    for (size_t i = 0; i < options->schema_count; i++) {
        if (!options->schemas || !options->schemas[i]) return FK_INVALID;
        fk_field whole = fk_field_of_schema(options->schemas[i]);
        fk_status status = check_part(codec, &whole);
        if (status != FK_OK) return status;
        if (i < FK_KNOWN_SCHEMA_IDS) codec->schema_ids[i] = fk_schema_id(whole.schema);
    }
    return FK_OK;
}

fk_status fk_codec_begin(fk_codec *codec, const fk_type *type, const fk_codec_options *options,
                         fk_purpose purpose) {
    static const fk_codec_options defaults = {.mode = FK_MODE_FIELD};
    if (!options) options = &defaults;
    if (!type || !fk_format_of(type->kind, options->mode).name) return FK_INVALID;
    if (options->mode == FK_MODE_RAW && !is_all_raw_data(type)) return FK_INVALID;
    if (type->key.kind == FK_DATA_OPAQUE || fk_users_value(type)->kind == FK_DATA_OPAQUE ||
        !fk_type_is_pointer_free(type))
        return FK_INVALID;
    codec->type = type;
    codec->options = options;
    codec->family = kinds[type->kind].family;
    codec->purpose = purpose;
    codec->is_exact = purpose == FK_TO_INSPECT && !options->as_quantized;
    return FK_OK;
}

fk_status fk_codec_examine(fk_codec *codec) {
    const fk_type *type = codec->type;
    fk_status status = init_part(&codec->key, codec, &type->key, true);
    if (status == FK_OK) status = init_part(&codec->value, codec, &type->value, codec->is_exact);
    if (status == FK_OK && type->kind == FK_KIND_ANY_MAP) status = examine_listed(codec);
    // A key is sent whole, or keys that differ would arrive as one.
    if (status == FK_OK && codec->purpose == FK_TO_SEND && fk_first_unsent(&type->key))
        return FK_INVALID;
    // If an entry took no bytes, a short payload could claim any count.
    if (status == FK_OK && codec->key.least == 0 && codec->value.least == 0) return FK_INVALID;
    return status;
}

fk_status fk_codec_init(fk_codec *codec, const fk_type *type, const fk_codec_options *options,
                        fk_purpose purpose) {
    fk_status status = fk_codec_begin(codec, type, options, purpose);
    return status == FK_OK ? fk_codec_examine(codec) : status;
}

fk_status fk_codec_accept(const fk_codec *codec, fk_bytes block) {
    fk_status status = block.data ? fk_block_verify_header(codec->type, block) : FK_INVALID;
    if (status != FK_OK || codec->type->kind != FK_KIND_ANY_MAP) return status;
    const fk_entries store = fk_entries_of(codec->type, block.data);
    for (size_t at = store.usage->first, end = store.usage->end; at < end; at++) {
        const fk_any_entry *entry = (void *)fk_entries_at(&store, at);
        if (fk_entries_is_hole(&store, at) || entry->kind != FK_DATA_STRUCT) continue;
        const fk_any value = fk_any_in(store.index.bytes, entry);
        if (!fk_any_field(&codec->value, &value).schema) return FK_NOT_FOUND;
    }
    return FK_OK;
}

fk_status fk_codec_init_on(fk_codec *codec, const fk_type *type, fk_bytes block,
                           const fk_codec_options *options, fk_purpose purpose) {
    fk_status status = fk_codec_init(codec, type, options, purpose);
    return status == FK_OK ? fk_codec_accept(codec, block) : status;
}

fk_status fk_codec_init_for(fk_codec *codec, const fk_container *container, fk_allocator scratch,
                            const fk_codec_options *options) {
    if (!fk_container_is_writable(container) || !scratch.resize) return FK_INVALID;
    return fk_codec_init(codec, container->type, options, FK_TO_RECEIVE);
}

uint64_t fk_codec_allowance(const fk_codec *codec, fk_bytes input) {
    size_t given = codec->options->max_bytes;
    return given ? given : LEAST_ALLOWANCE + 1024 * (uint64_t)input.size;
}
