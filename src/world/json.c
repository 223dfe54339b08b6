// A world as JSON.
#include "world/json.h"

#include "world/lists.h"

#include <inttypes.h>

void fk_print_container(fk_printer *printer, const fk_component_options *options, fk_bytes block) {
    fk_codec_options listing = fk_codec_options_of(options);
    fk_codec codec;
    if (printer->status == FK_OK)
        printer->status = fk_codec_init_on(&codec, options->type, block, &listing, FK_TO_INSPECT);
    if (printer->status == FK_OK) fk_print_block(printer, &codec, block);
}

static void print_components(fk_printer *printer, const fk_world *world, fk_entity entity) {
    const char *separator = "";
    printer->lists = fk_store_of(world, entity);
    fk_print(printer, "{");
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const fk_component_options *options = fk_options_of(world, index);
        const uint32_t row = fk_storage_row(world, index, entity);
        if (row == FK_NO_INDEX || !fk_is_users_storage(world, index)) continue;
        fk_print(printer, separator);
        separator = ",";
        fk_print_quoted(printer, fk_text_of(options->name));
        fk_print(printer, options->type || options->schema ? ":" : ":{}");
        if (options->type)
            fk_print_container(printer, options, fk_storage_block(world, index, row));
        if (!options->schema) continue;
        const fk_field whole = fk_field_of_schema(options->schema);
        fk_print_field(printer, &whole, fk_storage_cell(world, index, row));
    }
    fk_print(printer, "}");
}

void fk_print_world(fk_printer *printer, const fk_world *world) {
    const char *separator = "";
    fk_print(printer, "\"singletons\":");
    print_components(printer, world, fk_singleton());
    fk_print(printer, ",\"entities\":[");
    for (fk_query q = fk_world_query(world, NULL, 0);
         printer->status == FK_OK && fk_query_next(&q);) {
        fk_printf(printer, "%s{\"id\":", separator);
        separator = ",";
        fk_print_entity(printer, q.entity);
        fk_printf(printer, ",\"owner\":%" PRIu32 ",\"parent\":", fk_world_owner(world, q.entity));
        fk_print_entity(printer, fk_world_parent(world, q.entity));
        fk_print(printer, ",\"components\":");
        print_components(printer, world, q.entity);
        fk_print(printer, "}");
    }
    fk_print(printer, "]");
}

fk_status fk_world_print_json(const fk_world *world, fk_string *out) {
    if (fk_lies_in(out, world)) return FK_INVALID;
    fk_printer printer = fk_printer_to(out, false);
    fk_print(&printer, "{");
    fk_print_world(&printer, world);
    fk_print(&printer, "}");
    return fk_printer_finish(&printer);
}
