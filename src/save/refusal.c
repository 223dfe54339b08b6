// Finds the value that kept a save from being made, and says where it is and what is wrong.
#include "schema/field.h"
#include "base/errors/problem.h"
#include "codec/any.h"
#include "codec/print.h"
#include "save/save.h"
#include "world/lists.h"

#include <firkin/arena.h>

#define MOST_KEY_TEXT 256

// Those that return a bool say whether they found it. The problem is written from its end.

static bool explain_whole(const fk_field *field, const void *value, fk_problem *problem) {
    if (fk_field_is_readable(field, value, problem)) return false;
    if (problem->text[0] != '.') return true;
    problem->text[0] = ' ';
    (void)fk_fail_within(problem, FK_INVALID, ", field");
    return true;
}

static bool explain_any(const fk_codec *codec, const fk_any *any, fk_problem *problem) {
    if (any->kind != FK_DATA_STRUCT) return false;
    const fk_field field = fk_any_field(&codec->value, any);
    if (field.schema) return explain_whole(&field, any->data, problem);
    (void)fk_fail(problem, FK_INVALID, ": it holds a struct that its schemas do not list");
    return true;
}

// Puts the words, and a key or an id as JSON has it, before the problem.
static void prepend_value(fk_problem *problem, const char *words, const fk_field *field,
                          const void *value) {
    unsigned char room[8 * MOST_KEY_TEXT];
    fk_arena arena;
    fk_string text;
    fk_text shortened;
    if (field->kind == FK_DATA_TEXT_VIEW) {
        shortened = fk_text_slice(*(const fk_text *)value, 0, MOST_KEY_TEXT);
        value = &shortened;
    }
    fk_arena_init_buffer(&arena, room, sizeof room);
    if (fk_string_init(&text, fk_arena_allocator(&arena), (size_t)6 * MOST_KEY_TEXT) == FK_OK) {
        fk_printer printer = fk_printer_to(&text, true);
        fk_print_field(&printer, field, value);
        (void)fk_fail_within(problem, FK_INVALID, "%s %s", words, fk_string_c_str(&text));
    }
    fk_arena_free(&arena);
}

static bool explain_entry(const fk_codec *codec, const fk_walk *at, fk_problem *problem) {
    const fk_type *type = codec->type;
    if (explain_whole(&type->key, at->key, problem)) {
        (void)fk_fail_within(problem, FK_INVALID, ", a key");
        return true;
    }
    if (!(fk_type_holds_any(type) ? explain_any(codec, at->value, problem)
                                  : explain_whole(&type->value, at->value, problem)))
        return false;
    const fk_field identity = fk_identity_field(type);
    const char *words = type->key.size                    ? ", key"
                        : identity.kind == FK_DATA_HANDLE ? ", handle"
                                                          : ", index";
    prepend_value(problem, words, &identity, at->key);
    return true;
}

static bool explain_block(const fk_component_options *options, fk_bytes block,
                          fk_problem *problem) {
    const fk_codec_options listing = fk_codec_options_of(options);
    fk_codec codec;
    if (!fk_ops_of(options->type)->is_sound(options->type, block.data) ||
        fk_codec_init(&codec, options->type, &listing, FK_TO_INSPECT) != FK_OK) {
        (void)fk_fail(problem, FK_INVALID, ": the container is damaged");
        return true;
    }
    for (fk_walk at = fk_block_walk(options->type, block); fk_walk_next(&at);)
        if (explain_entry(&codec, &at, problem)) return true;
    return false;
}

static bool explain_row(const fk_world *world, uint32_t index, uint32_t row, fk_problem *problem) {
    const fk_component_options *options = fk_options_of(world, index);
    if (options->type) return explain_block(options, fk_storage_block(world, index, row), problem);
    if (!options->schema) return false;
    const fk_field whole = fk_field_of_schema(options->schema);
    return explain_whole(&whole, fk_storage_cell(world, index, row), problem);
}

static void prepend_entity(fk_entity entity, fk_problem *problem) {
    if (fk_is_singleton(entity))
        (void)fk_fail_within(problem, FK_INVALID, ", the singleton");
    else
        prepend_value(problem, ", entity",
                      &(fk_field){.kind = FK_DATA_ENTITY, .size = sizeof entity}, &entity);
}

static bool explain_component(const fk_world *world, uint32_t index, fk_problem *problem) {
    for (uint32_t row = 0; row < fk_storage_count(world, index); row++) {
        if (!explain_row(world, index, row, problem)) continue;
        prepend_entity(fk_storage_entity(world, index, row), problem);
        return true;
    }
    return false;
}

static fk_status name_the_whole(const char *name, fk_problem *problem) {
    problem->text[0] = ':';
    return fk_fail_within(problem, FK_INVALID, "%s", name);
}

fk_status fk_save_explain_refusal(const fk_save_contents *contents, fk_problem *problem) {
    if (!problem) return FK_INVALID;
    const fk_world *world = contents->world;
    for (uint32_t index = 1; world && index < world->registry->count; index++)
        if (fk_is_users_storage(world, index) && explain_component(world, index, problem))
            return name_the_whole(fk_options_of(world, index)->name, problem);
    for (size_t i = 0; i < contents->container_count; i++) {
        const fk_component_options options = fk_options_of_named(&contents->containers[i]);
        if (explain_block(&options, contents->containers[i].block, problem))
            return name_the_whole(options.name, problem);
    }
    return fk_fail(problem, FK_INVALID, "the world is damaged");
}

bool fk_find_missing_list(const fk_world *world, fk_problem *problem) {
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const fk_component_options *options = fk_options_of(world, index);
        for (uint32_t row = 0; fk_has_lists(world, index) && row < fk_storage_count(world, index);
             row++) {
            const fk_entity entity = fk_storage_entity(world, index, row);
            const fk_field *missing = fk_missing_list(options, fk_storage_value(world, index, row),
                                                      false, fk_store_of(world, entity));
            if (!missing) continue;
            if (!problem) return true;
            (void)fk_fail(problem, FK_INVALID, ", field %s: " FK_MISSING_LIST, missing->name);
            prepend_entity(entity, problem);
            (void)name_the_whole(options->name, problem);
            return true;
        }
    }
    return false;
}
