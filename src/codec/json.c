// A whole container as JSON.
#include "codec/print.h"

static void print_pair(fk_printer *printer, const fk_codec *codec, const fk_walk *at) {
    const fk_part *part = &codec->value;
    fk_print(printer, "{\"key\":");
    fk_print_key(printer, codec, at->key);
    if (fk_type_holds_any(codec->type)) {
        fk_print(printer, ",\"type\":");
        fk_print_type(printer, part, at->value);
    }
    fk_print(printer, ",\"value\":");
    if (codec->ops->takes_row) {
        const fk_field *value = fk_first_member(part->field);
        fk_lone_step lone;
        fk_print_element(printer, fk_compile_alone(value, part->step->form, &lone),
                         fk_element(value, at->value, 0));
        fk_print(printer, ",\"columns\":");
        fk_print_members(printer, part->step, at->value, 1);
    } else {
        fk_print_value(printer, part, at->value);
    }
    fk_print(printer, "}");
}

static void print_entries(fk_printer *printer, const fk_codec *codec, fk_bytes block) {
    const fk_type *type = codec->type;
    const char *separator = "";
    fk_print(printer, "[");
    for (fk_walk at = fk_block_walk(type, block); printer->status == FK_OK && fk_walk_next(&at);) {
        fk_print(printer, separator);
        separator = ",";
        if (codec->ops->has_shifting_indexes)
            fk_print_value(printer, &codec->value, at.value);
        else if (type->value.kind == FK_DATA_NONE)
            fk_print_key(printer, codec, at.key);
        else
            print_pair(printer, codec, &at);
    }
    fk_print(printer, "]");
}

static void print_bits(fk_printer *printer, const fk_codec *codec, fk_bytes block) {
    const fk_field number = fk_identity_field(codec->type);
    const char *separator = "";
    fk_print(printer, "[");
    for (fk_walk at = fk_block_walk(codec->type, block);
         printer->status == FK_OK && fk_walk_next(&at);)
        for (uint64_t rest = fk_load(at.value, sizeof rest); rest; rest &= rest - 1) {
            const uint32_t bit = fk_load_index(at.key) * 64 + fk_lowest_bit(rest);
            fk_print(printer, separator);
            fk_print_field(printer, &number, &bit);
            separator = ",";
        }
    fk_print(printer, "]");
}

void fk_print_block(fk_printer *printer, const fk_codec *codec, fk_bytes block) {
    if (codec->ops->is_text)
        fk_print_quoted(printer, (fk_text){(const char *)fk_body(codec->type, block.data),
                                           fk_block_count(block)});
    else if (codec->ops->has_bits)
        print_bits(printer, codec, block);
    else
        print_entries(printer, codec, block);
}

fk_status fk_print_json(const fk_type *type, fk_bytes block, fk_string *out,
                        const fk_codec_options *options) {
    fk_codec codec;
    fk_status status = fk_codec_init_on(&codec, type, block, options, FK_TO_INSPECT);
    if (status != FK_OK) return status;
    // Growing the string would move what is being printed.
    if (block.data == fk_block_of(&out->base)) return FK_INVALID;

    fk_printer printer = fk_printer_to(out, false);
    fk_print_block(&printer, &codec, block);
    return fk_printer_finish(&printer);
}
