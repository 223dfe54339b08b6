#include "cli/saves.h"

#include <firkin/codec.h>
#include <firkin/save.h>

// A save, and the bytes of one that came from standard input.
typedef struct opened {
    fk_save *save;
    fk_string input;
} opened;

static fk_status open_input(opened *in, fk_problem *found) {
    char chunk[1 << 16];
    fk_status status = fk_string_init(&in->input, fk_heap(), 0);
    for (size_t size = sizeof chunk; status == FK_OK && size == sizeof chunk;) {
        size = fread(chunk, 1, sizeof chunk, stdin);
        // What is no save may have no end.
        if (fk_string_is_empty(&in->input) &&
            fk_save_open(&in->save, (fk_bytes){chunk, fk_min_size(size, 64)}, FK_VERIFY, fk_heap(),
                         found) == FK_MISMATCH)
            return FK_MISMATCH;
        status = ferror(stdin) ? FK_IO : fk_string_append(&in->input, (fk_text){chunk, size});
    }
    (void)snprintf(found->text, sizeof found->text, "cannot read it: %s", fk_status_text(status));
    if (status != FK_OK) return status;
    const fk_bytes bytes = {fk_string_c_str(&in->input), fk_string_count(&in->input)};
    return fk_save_open(&in->save, bytes, FK_VERIFY, fk_heap(), found);
}

static fk_status open_save(opened *in, const char *path, problem *why) {
    fk_problem found;
    fk_status status = strcmp(path, "-") == 0
                           ? open_input(in, &found)
                           : fk_save_map(&in->save, path, FK_VERIFY, fk_heap(), &found);
    if (status != FK_OK) fail(why, "%s: %s", path, found.text);
    return status;
}

static void close_save(opened *in) {
    fk_save_free(in->save);
    fk_string_free(&in->input);
}

static void print_row(FILE *out, const char *name, const fk_type *type, const char *plain_kind,
                      const size_t *entities, size_t entries, size_t bytes) {
    const char *kind =
        fk_text_of(type ? fk_format_of(type->kind, FK_MODE_FIELD).name : plain_kind).data;
    char counts[2][24] = {"", ""};
    if (entities)
        (void)snprintf(counts[0], sizeof counts[0], "%llu", (unsigned long long)*entities);
    if (type) (void)snprintf(counts[1], sizeof counts[1], "%llu", (unsigned long long)entries);
    // The name comes last, so that no length or script of it can spoil the columns.
    (void)fprintf(out, "%-14.*s %10s %10s %12llu  ", (int)strcspn(kind, "/"), kind, counts[0],
                  counts[1], (unsigned long long)bytes);
    print_harmlessly(name, out);
    (void)fputc('\n', out);
}

static size_t count_entries(const fk_world *world, fk_component component, const fk_type *type) {
    size_t entries = 0;
    fk_container view;
    for (fk_query q = fk_world_query(world, &component, 1); type && fk_query_next(&q);)
        if (fk_container_on(&view, type, world, q.entity, component) == FK_OK)
            entries += fk_block_count(fk_container_bytes(&view));
    return entries;
}

static void print_summary(const fk_save *save, FILE *out) {
    const fk_save_contents contents = fk_save_describe(save);
    const fk_world *world = contents.world;
    size_t listed = 0, count = world ? fk_world_entity_count(world) : 0;
    (void)fprintf(out, "%-14s %10s %10s %12s  %s\n", "kind", "entities", "entries", "bytes",
                  "name");
    if (world)
        print_row(out, "(entities)", NULL, "world", &count, 0,
                  listed = fk_world_size_of(world, (fk_component){0}));
    const fk_component_options *options;
    for (fk_component c = {1}; world && (options = fk_world_describe(world, c)) != NULL;
         c.index++) {
        const size_t bytes = fk_world_size_of(world, c);
        count = fk_world_count_of(world, c);
        print_row(out, options->name, options->type, options->schema ? "struct" : "tag", &count,
                  count_entries(world, c, options->type), bytes);
        listed += bytes;
    }
    for (size_t i = 0; i < contents.container_count; i++) {
        const fk_named_container *named = &contents.containers[i];
        print_row(out, named->name, named->type, NULL, NULL, fk_block_count(named->block),
                  named->block.size);
        listed += named->block.size;
    }
    print_row(out, "(header, schemas and padding)", NULL, "", NULL, 0,
              fk_save_bytes(save).size - listed);
    print_row(out, "(total)", NULL, "", NULL, 0, fk_save_bytes(save).size);
}

static void write_text(const fk_string *text, FILE *out) {
    (void)fwrite(fk_string_c_str(text), 1, fk_string_count(text), out);
}

static fk_status describe_header(const fk_save *save, fk_string *text) {
    const fk_save_contents contents = fk_save_describe(save);
    fk_status status = FK_OK;
    if (contents.game_version)
        status =
            fk_string_appendf(text, "game version %lu\n", (unsigned long)contents.game_version);
    if (!contents.header) return status;
    if (status == FK_OK) status = fk_string_append(text, fk_text_of("header "));
    if (status == FK_OK) status = fk_print_struct(contents.header_schema, contents.header, text);
    return status == FK_OK ? fk_string_push(text, '\n') : status;
}

int inspect_save(const char *path, bool as_json, FILE *out, problem *why) {
    opened in = {0};
    fk_string text = {0};
    if (open_save(&in, path, why) == FK_OK && succeeded(why, fk_string_init(&text, fk_heap(), 0)) &&
        succeeded(why, (as_json ? fk_save_print_json : describe_header)(in.save, &text))) {
        write_text(&text, out);
        if (as_json)
            (void)fputc('\n', out);
        else
            print_summary(in.save, out);
    }
    fk_string_free(&text);
    close_save(&in);
    return has_failed(why) ? EXIT_TROUBLE : 0;
}

int verify_save(const char *path, FILE *out, problem *why) {
    opened in = {0};
    fk_status status = open_save(&in, path, why);
    close_save(&in);
    if (status != FK_OK) return status == FK_CORRUPT || status == FK_MISMATCH ? 1 : EXIT_TROUBLE;
    print_harmlessly(path, out);
    (void)fputs(": the save is whole\n", out);
    return 0;
}

int diff_saves(const char *path_a, const char *path_b, FILE *out, problem *why) {
    opened a = {0}, b = {0};
    fk_string text = {0};
    fk_status status = FK_NOT_FOUND;
    if (strcmp(path_a, "-") == 0 && strcmp(path_b, "-") == 0)
        fail(why, "the saves cannot both come from standard input");
    else if (open_save(&a, path_a, why) == FK_OK && open_save(&b, path_b, why) == FK_OK &&
             succeeded(why, fk_string_init(&text, fk_heap(), 0)))
        status = fk_save_print_differences(a.save, b.save, fk_heap(), &text);
    if (status != FK_NOT_FOUND && succeeded(why, status)) write_text(&text, out);
    fk_string_free(&text);
    close_save(&b);
    close_save(&a);
    return has_failed(why) ? EXIT_TROUBLE : status == FK_OK;
}
