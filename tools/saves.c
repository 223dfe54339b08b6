#include "saves.h"

#include <firkin/codec.h>
#include <firkin/save.h>

static fk_status open_save(fk_save **save, const char *path, problem *why) {
    fk_problem found;
    fk_status status = fk_save_map(save, strcmp(path, "-") == 0 ? "/dev/stdin" : path, FK_VERIFY,
                                   fk_heap(), &found);
    if (status != FK_OK) fail(why, "%s: %s", path, found.text);
    return status;
}

static void print_row(FILE *out, const char *name, const fk_type *type, const char *plain_kind,
                      const size_t *entities, size_t entries, size_t bytes) {
    const char *kind = type ? fk_format_of(type->kind, FK_MODE_FIELD).name : plain_kind;
    char counts[2][24] = {"", ""};
    if (entities)
        (void)snprintf(counts[0], sizeof counts[0], "%llu", (unsigned long long)*entities);
    if (type) (void)snprintf(counts[1], sizeof counts[1], "%llu", (unsigned long long)entries);
    // The name comes last, so that no length or script of it can spoil the columns.
    (void)fprintf(out, "%-11.*s %10s %10s %12llu  ", (int)strcspn(kind, "/"), kind, counts[0],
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
    (void)fprintf(out, "%-11s %10s %10s %12s  %s\n", "kind", "entities", "entries", "bytes",
                  "name");
    if (world)
        print_row(out, "(entities)", NULL, "world", &count, 0,
                  listed = fk_world_bytes_of(world, (fk_component){0}));
    const fk_component_options *options;
    for (fk_component c = {1}; world && (options = fk_world_describe(world, c)) != NULL;
         c.index++) {
        const size_t bytes = fk_world_bytes_of(world, c);
        count = fk_world_count(world, c);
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

int inspect_save(const char *path, bool as_json, FILE *out, problem *why) {
    fk_save *save;
    fk_string text = {0};
    if (open_save(&save, path, why) != FK_OK) return EXIT_TROUBLE;
    if (!as_json)
        print_summary(save, out);
    else if (succeeded(why, fk_string_init(&text, fk_heap(), 0)) &&
             succeeded(why, fk_save_print_json(save, &text)) &&
             succeeded(why, fk_string_push(&text, '\n')))
        write_text(&text, out);
    fk_string_free(&text);
    fk_save_free(save);
    return has_failed(why) ? EXIT_TROUBLE : 0;
}

int verify_save(const char *path, FILE *out, problem *why) {
    fk_save *save;
    fk_status status = open_save(&save, path, why);
    if (status != FK_OK) return status == FK_CORRUPT || status == FK_MISMATCH ? 1 : EXIT_TROUBLE;
    print_harmlessly(path, out);
    (void)fputs(": the save is whole\n", out);
    fk_save_free(save);
    return 0;
}

int diff_saves(const char *path_a, const char *path_b, FILE *out, problem *why) {
    fk_save *a = NULL, *b = NULL;
    fk_string text = {0};
    fk_status status = FK_NOT_FOUND;
    if (strcmp(path_a, "-") == 0 && strcmp(path_b, "-") == 0)
        fail(why, "the saves cannot both come from standard input");
    else if (open_save(&a, path_a, why) == FK_OK && open_save(&b, path_b, why) == FK_OK &&
             succeeded(why, fk_string_init(&text, fk_heap(), 0)))
        status = fk_save_print_differences(a, b, fk_heap(), &text);
    if (status != FK_NOT_FOUND && succeeded(why, status)) write_text(&text, out);
    fk_string_free(&text);
    fk_save_free(b);
    fk_save_free(a);
    return has_failed(why) ? EXIT_TROUBLE : status == FK_OK;
}
