// A save as text: all of it as JSON, or its differences from another.
#include "codec/difference.h"
#include "world/difference.h"
#include "world/json.h"
#include "world/pairing.h"
#include "save/save.h"

#include <inttypes.h>

static void print_number(fk_printer *printer, const char *name, uint64_t number) {
    fk_printf(printer, ",\"%s\":%" PRIu64, name, number);
}

static void print_element_type(fk_printer *printer, const fk_field *field);

static void print_schema(fk_printer *printer, const fk_schema *schema) {
    fk_print(printer, "\"struct\":");
    fk_print_quoted(printer, fk_text_of(schema->name));
    fk_print(printer, ",\"fields\":[");
    for (const fk_field *m = schema->fields; m < schema->fields + schema->field_count; m++) {
        fk_print(printer, m == schema->fields ? "{\"name\":" : ",{\"name\":");
        fk_print_quoted(printer, fk_text_of(m->name));
        print_number(printer, "offset", m->offset);
        if (m->length) print_number(printer, m->count_size ? "most" : "length", m->length);
        if (!m->length && m->count_size) fk_print(printer, ",\"optional\":true");
        if (m->tag_size) {
            fk_print(printer, ",\"case\":");
            fk_print_field(printer, fk_tag_of(m), &m->tag_value);
        }
        fk_print(printer, m->is_unsent ? ",\"unsent\":true," : ",");
        print_element_type(printer, m);
        fk_print(printer, "}");
    }
    fk_print(printer, "]");
}

static void print_double(fk_printer *printer, const char *name, double number) {
    fk_printf(printer, ",\"%s\":", name);
    fk_print_field(printer, &(fk_field){.kind = FK_DATA_FLOAT, .size = sizeof number}, &number);
}

static void print_enum(fk_printer *printer, const fk_enum *names) {
    fk_print(printer, ",\"enum\":");
    fk_print_quoted(printer, fk_text_of(names->name));
    for (uint32_t i = 0; i < names->count; i++) {
        fk_print(printer, i ? "," : ",\"enumerators\":{");
        fk_print_quoted(printer, fk_text_of(names->enumerators[i].name));
        fk_printf(printer, ":%" PRId64, names->enumerators[i].value);
    }
    fk_print(printer, "}");
}

static void print_part_type(fk_printer *printer, const char *before, const fk_field *part);

static void print_element_type(fk_printer *printer, const fk_field *field) {
    fk_printf(printer, "\"type\":\"%s\"", fk_name_of_kind(field).text);
    if (!fk_field_is_view(field)) print_number(printer, "size", field->size);
    if (field->bits) print_number(printer, "bits", field->bits);
    if (field->choices) print_number(printer, "choices", field->choices);
    if (field->kind == FK_DATA_FLOAT && field->bits) {
        print_double(printer, "min", field->min);
        print_double(printer, "max", field->max);
    }
    if (field->quantizing == FK_QUANTIZE_STEP) print_double(printer, "step", field->step);
    if (field->quantizing == FK_QUANTIZE_ANGLE) fk_print(printer, ",\"angle\":true");
    if (field->quantizing == FK_QUANTIZE_ROTATION) fk_print(printer, ",\"rotation\":true");
    if (field->enumeration) print_enum(printer, field->enumeration);
    if (field->element) print_part_type(printer, ",\"element\":", field->element);
    if (field->kind != FK_DATA_STRUCT) return;
    fk_print(printer, ",");
    print_schema(printer, field->schema);
}

static void print_part_type(fk_printer *printer, const char *before, const fk_field *part) {
    if (part->kind == FK_DATA_NONE) return;
    fk_printf(printer, "%s{", before);
    print_element_type(printer, part);
    fk_print(printer, "}");
}

// It leaves the object open.
static void print_description(fk_printer *printer, const fk_component_options *options,
                              bool is_first, size_t count, size_t bytes) {
    const fk_type *type = options->type;
    fk_print(printer, is_first ? "{\"name\":" : ",{\"name\":");
    fk_print_quoted(printer, fk_text_of(options->name));
    fk_print(printer, ",\"kind\":");
    fk_print_quoted(printer, type ? fk_name_of_container(type)
                                  : fk_text_of(options->schema ? "struct" : "tag"));
    print_number(printer, "count", count);
    print_number(printer, "bytes", bytes);
    const fk_field value = type              ? type->value
                           : options->schema ? fk_field_of_schema(options->schema)
                                             : (fk_field){.size = 0};
    if (type) print_part_type(printer, ",\"key\":", &type->key);
    print_part_type(printer, ",\"value\":", &value);
    for (size_t i = 0; i < options->schema_count; i++) {
        const fk_field listed = fk_field_of_schema(options->schemas[i]);
        print_part_type(printer, i ? "," : ",\"schemas\":[", &listed);
    }
    fk_print(printer, options->schema_count ? "]" : "");
}

static void print_saved_world(fk_printer *printer, const fk_world *world) {
    fk_print(printer, "{\"components\":[");
    for (fk_component c = {1}; fk_is_registered(world, c); c.index++) {
        print_description(printer, fk_options_of(world, c.index), c.index == 1,
                          fk_world_count_of(world, c), fk_world_size_of(world, c));
        fk_print(printer, "}");
    }
    fk_print(printer, "],");
    fk_print_world(printer, world);
    fk_print(printer, "}");
}

fk_status fk_save_print_json(const fk_save *save, fk_string *out) {
    fk_printer printer = fk_printer_to(out, false);
    fk_printf(&printer, "{\"version\":%" PRIu32,
              ((const fk_save_header *)save->bytes.data)->version);
    print_number(&printer, "bytes", save->bytes.size);
    if (save->game_version) print_number(&printer, "game_version", save->game_version);
    if (save->header) {
        const fk_field whole = fk_field_of_schema(save->header_schema);
        fk_print(&printer, ",\"header\":");
        fk_print_field(&printer, &whole, save->header);
    }
    fk_print(&printer, save->world.registry ? ",\"world\":" : ",\"world\":null");
    if (save->world.registry) print_saved_world(&printer, &save->world);
    fk_print(&printer, ",\"containers\":[");
    for (size_t i = 0; i < save->container_count; i++) {
        const fk_component_options options = fk_options_of_named(&save->containers[i]);
        const fk_bytes block = save->containers[i].block;
        print_description(&printer, &options, i == 0, fk_block_count(block), block.size);
        fk_print(&printer, ",\"entries\":");
        fk_print_container(&printer, &options, block);
        fk_print(&printer, "}");
    }
    fk_print(&printer, "]}");
    return fk_printer_finish(&printer);
}

static const fk_named_container *namesake_in(const fk_save *save, const fk_named_container *other) {
    for (size_t i = 0; i < save->container_count; i++)
        if (strcmp(save->containers[i].name, other->name) == 0) return &save->containers[i];
    return NULL;
}

// A side whose value is NULL lacks it.
static void report_pair(fk_report *report, const fk_component_options *from, const void *a,
                        const fk_component_options *to, const void *b, fk_allocator scratch) {
    if ((!a && !b) || !fk_report_resume(report, 0)) return;
    fk_workspace memory;
    fk_pairing pairing;
    fk_workspace_begin(&memory, scratch, UINT64_MAX);
    fk_pairing_init(&pairing, a ? from : NULL, b ? to : NULL, &memory, report);
    if (!fk_pairing_sees_same_bytes(&pairing, a, b) && fk_report_resume(report, 0))
        fk_pairing_report(&pairing, a, b, scratch, report);
    (void)fk_workspace_end(&memory, FK_OK);
}

static void report_named(fk_report *report, const fk_named_container *a,
                         const fk_named_container *b, fk_allocator scratch) {
    const fk_component_options from = fk_options_of_named(a ? a : b),
                               to = fk_options_of_named(b ? b : a);
    report_pair(report, &from, a ? a->block.data : NULL, &to, b ? b->block.data : NULL, scratch);
}

static void report_headers(fk_report *report, const fk_save *a, const fk_save *b,
                           fk_allocator scratch) {
    if (a->game_version != b->game_version) {
        fk_printf(&report->printer, "(game version): %" PRIu32 " != %" PRIu32, a->game_version,
                  b->game_version);
        fk_report_end_line(report);
    }
    report_pair(report, &(fk_component_options){FK_HEADER_NAME, .schema = a->header_schema},
                a->header, &(fk_component_options){FK_HEADER_NAME, .schema = b->header_schema},
                b->header, scratch);
}

fk_status fk_save_print_differences(const fk_save *a, const fk_save *b, fk_allocator scratch,
                                    fk_string *out) {
    if (!scratch.resize) return FK_INVALID;
    fk_report report = fk_report_to(out, true);
    report_headers(&report, a, b, scratch);
    if (a->world.registry && b->world.registry) {
        if (fk_report_resume(&report, 0))
            fk_report_worlds(&report, &a->world, &b->world, true, scratch);
    } else if ((a->world.registry || b->world.registry) && fk_report_resume(&report, 0)) {
        fk_print(&report.printer, "(world)");
        fk_report_presence(&report, a->world.registry != NULL);
    }
    for (size_t i = 0; i < a->container_count; i++)
        report_named(&report, &a->containers[i], namesake_in(b, &a->containers[i]), scratch);
    for (size_t i = 0; i < b->container_count; i++)
        if (!namesake_in(a, &b->containers[i]))
            report_named(&report, NULL, &b->containers[i], scratch);
    return fk_report_finish(&report);
}
