#include "codec/format.h"

#include "codec/any.h"
#include "codec/delta.h"

#include <firkin/detail/span_core.h>
#include <firkin/detail/stamp.h>

#define LEAST_ALLOWANCE ((uint64_t)16 << 20)

fk_format fk_format_for(const fk_kind_ops *ops, fk_mode mode) {
    // Text and values that are kept in the block's bytes have no raw form.
    const bool exists =
        ops && (mode == FK_MODE_FIELD || (mode == FK_MODE_RAW && !ops->bytes_per_entry));
    return exists ? (fk_format){ops->formats[mode], FK_CHECKED_DELTA} : (fk_format){NULL, 0};
}

fk_text fk_name_of_container(const fk_type *type) {
    const char *format = fk_ops_of(type)->formats[FK_MODE_FIELD];
    return (fk_text){format, strcspn(format, "/")};
}

static bool is_raw_data(const fk_field *field) {
    return FK_IS_RAW_KIND(field->kind) && !fk_field_is_quantized(field);
}

static bool is_all_raw_data(const fk_type *type) {
    if (!is_raw_data(&type->key)) return false;
    if (!fk_ops_of(type)->takes_row) return is_raw_data(&type->value);
    for (const fk_field *m = fk_first_member(&type->value); m < fk_members_end(&type->value); m++)
        if (!is_raw_data(m)) return false;
    return true;
}

fk_status fk_check_part(const fk_field *field, fk_purpose purpose) {
    fk_status status = fk_field_check_layout(field);
    if (status != FK_OK || field->kind != FK_DATA_STRUCT || purpose == FK_TO_RECEIVE) return status;
    return fk_schema_gaps(field->schema, NULL, 0) ? FK_INVALID : FK_OK;
}

static bool would_lose_lists(const fk_codec *codec, const fk_step *step) {
    return step->traits & FK_HAS_LISTS && step->kind != FK_STEP_VIEW &&
           codec->purpose == FK_TO_SEND && !codec->options->sends_list_ids;
}

static fk_status init_part(fk_part *part, const fk_codec *codec, const fk_field *field,
                           bool is_exact, fk_step_room *room) {
    const fk_status status =
        field->kind == FK_DATA_STRUCT || field->bits ? fk_check_part(field, codec->purpose) : FK_OK;
    if (status != FK_OK) return status;
    const unsigned form = (is_exact ? FK_FORM_EXACT : 0U) |
                          (codec->options->mode == FK_MODE_RAW ? FK_FORM_RAW : 0U) |
                          (codec->purpose == FK_TO_ESCAPE ? FK_FORM_ESCAPES : 0U);
    const fk_step *step = fk_compile(field, form, room);
    *part = (fk_part){.field = field,
                      .step = step,
                      .options = codec->options,
                      .schema_ids = codec->schema_ids,
                      .known_ids = FK_KNOWN_SCHEMA_IDS,
                      .size = field->size,
                      .align = fk_max_size(codec->type->entry_align, 8),
                      .least = step->least,
                      .is_fixed = !(step->traits & FK_SIZE_VARIES),
                      // A bool in memory is 0 or 1 already, so only reading has to check it.
                      .is_verbatim = !(step->traits & ~(FK_HAS_IDS | FK_HAS_BOOLS))};
    if (step->kind == FK_STEP_VIEW)
        part->size = field->kind == FK_DATA_ANY ? sizeof(fk_any) : sizeof(fk_text);
    return would_lose_lists(codec, step) ? FK_INVALID : FK_OK;
}

static fk_status examine_listed(fk_codec *codec) {
    const fk_codec_options *options = codec->options;
    for (size_t i = 0; i < options->schema_count; i++) {
        if (!options->schemas || !options->schemas[i]) return FK_INVALID;
        fk_field whole = fk_field_of_schema(options->schemas[i]);
        fk_status status = fk_check_part(&whole, codec->purpose);
        if (status != FK_OK) return status;
        fk_lone_step lone;
        if (would_lose_lists(codec, fk_compile_alone(&whole, 0, &lone)) && fk_first_list(&whole))
            return FK_INVALID;
        if (i < FK_KNOWN_SCHEMA_IDS) codec->schema_ids[i] = fk_schema_id(whole.schema);
    }
    return FK_OK;
}

fk_status fk_codec_begin(fk_codec *codec, const fk_type *type, const fk_codec_options *options,
                         fk_purpose purpose) {
    static const fk_codec_options defaults = {.mode = FK_MODE_FIELD};
    if (!options) options = &defaults;
    const fk_kind_ops *ops = type && type->ops ? fk_ops_of(type) : NULL;
    if (!fk_format_for(ops, options->mode).name || ops->kind != type->kind) return FK_INVALID;
    if (options->mode == FK_MODE_RAW && !is_all_raw_data(type)) return FK_INVALID;
    if (type->key.kind == FK_DATA_OPAQUE || fk_users_value(type)->kind == FK_DATA_OPAQUE ||
        !fk_type_is_pointer_free(type))
        return FK_INVALID;
    codec->type = type;
    codec->options = options;
    codec->ops = ops;
    codec->family = ops->family;
    codec->purpose = purpose;
    return FK_OK;
}

fk_status fk_codec_examine(fk_codec *codec) {
    const fk_type *type = codec->type;
    const bool is_exact = codec->purpose == FK_TO_INSPECT && !codec->options->as_quantized;
    fk_step_room room = fk_room_in(&codec->steps);
    fk_status status = init_part(&codec->key, codec, &type->key, true, &room);
    if (status == FK_OK) status = init_part(&codec->value, codec, &type->value, is_exact, &room);
    if (status == FK_OK && fk_type_holds_any(type)) status = examine_listed(codec);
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
    if (status != FK_OK || !fk_type_holds_any(codec->type)) return status;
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
