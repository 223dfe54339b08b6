// Reads a save in place, where no layout has changed.
#include "base/errors/problem.h"
#include "codec/convert/container.h"
#include "world/layout.h"
#include "save/save.h"
#include "world/storage.h"

static bool checks_hash(const fk_save *save, const fk_type *type) {
    return type && type->keying == FK_KEYING_CUSTOM && save->trust != FK_TRUST;
}

static fk_status refuse_view(const char *name, fk_problem *problem) {
    return fk_fail(problem, FK_MISMATCH,
                   "%s: it was saved with another layout or hash, so it has to be loaded", name);
}

static bool fields_were_traded(const fk_schema *from, const fk_schema *to);

// Both of these are for layouts that match.
static bool names_were_traded(const fk_field *from, const fk_field *to) {
    if (from->element) return names_were_traded(from->element, to->element);
    if (from->kind == FK_DATA_STRUCT) return fields_were_traded(from->schema, to->schema);
    const fk_enum *a = from->enumeration, *b = to->enumeration;
    return a != b && fk_names_were_traded(FK_NAMES_OF(fk_enumerator, a->enumerators, a->count),
                                          FK_NAMES_OF(fk_enumerator, b->enumerators, a->count));
}

static bool fields_were_traded(const fk_schema *from, const fk_schema *to) {
    if (!from || from == to) return false;
    for (uint32_t i = 0; i < to->field_count; i++)
        if (names_were_traded(&from->fields[i], &to->fields[i])) return true;
    return fk_names_were_traded(FK_NAMES_OF(fk_field, from->fields, from->field_count),
                                FK_NAMES_OF(fk_field, to->fields, to->field_count));
}

static bool needs_converting(const fk_component_options *from, const fk_component_options *to) {
    if (!fk_layouts_match(from, to)) return true;
    if (!to->type) return fields_were_traded(from->schema, to->schema);
    for (size_t i = 0; i < from->schema_count; i++)
        if (fields_were_traded(from->schemas[i], fk_listed_match(from->schemas[i], to)))
            return true;
    return names_were_traded(&from->type->key, &to->type->key) ||
           names_were_traded(&from->type->value, &to->type->value);
}

fk_status fk_save_view_container(fk_container *out, const fk_save *save,
                                 const fk_named_container *wanted, fk_problem *problem) {
    const fk_named_container *found = NULL;
    fk_status status = fk_save_find_container(save, wanted, &found, problem);
    if (!found) return status;
    const fk_component_options from = fk_options_of_named(found), to = fk_options_of_named(wanted);
    if (needs_converting(&from, &to) ||
        (checks_hash(save, to.type) && !fk_hash_is_current(to.type, found->block)))
        return refuse_view(wanted->name, problem);
    fk_container_attach(out, to.type, fk_no_allocator(), (void *)found->block.data,
                        found->block.size);
    out->read_only = true;
    return FK_OK;
}

static bool can_view(const fk_save *save, const fk_component_options *options, uint32_t source) {
    const fk_world *saved = &save->world;
    if (options->is_singleton && fk_storage_row(saved, source, fk_singleton()) == FK_NO_INDEX)
        return false;
    if (source == FK_NO_INDEX) return !options->added_to;
    if (needs_converting(fk_options_of(saved, source), options)) return false;
    const bool needs_checks = checks_hash(save, options->type);
    for (uint32_t row = 0; needs_checks && row < fk_storage_count(saved, source); row++)
        if (!fk_hash_is_current(options->type, fk_storage_block(saved, source, row))) return false;
    return true;
}

static fk_status find_storages(fk_world *view, const fk_save *save, fk_problem *problem) {
    const fk_world *saved = &save->world;
    const uint32_t *sources = NULL;
    fk_unknown unknown = {.retired = view->registry->retired};
    fk_workspace memory;
    fk_workspace_begin(&memory, view->allocator, UINT64_MAX);
    fk_status status = fk_save_pair_components(
        &sources, saved, view, &(fk_planner){&memory, problem, .unknown = &unknown});
    for (uint32_t index = 0; index < view->registry->count && status == FK_OK; index++) {
        view->roots->storages[index] = *fk_storage_of(saved, sources[index]);
        if (!can_view(save, fk_options_of(view, index), sources[index]))
            status = refuse_view(fk_options_of(view, index)->name, problem);
    }
    view->is_partial = fk_unknown_refuse(&unknown, NULL) != FK_OK;
    return fk_workspace_end(&memory, status);
}

fk_status fk_save_view_world(fk_world **view, const fk_save *save, const fk_world *like,
                             fk_allocator allocator, fk_problem *problem) {
    const uint32_t count = like->registry->count;
    fk_status status =
        allocator.resize ? fk_save_require_world(save, problem) : fk_explain(problem, FK_INVALID);
    if (status == FK_OK) status = fk_save_check_game_version(save, like, problem);
    if (status != FK_OK) return status;
    const fk_registry *registry = like->registry;
    for (uint32_t i = 0; i < registry->migration_count; i++)
        if (registry->migrations[i].version > save->game_version)
            return fk_fail(problem, FK_MISMATCH,
                           "the save needs migrating, so it has to be loaded");

    const size_t size = sizeof(fk_world) + fk_roots_size(count);
    fk_world *made = fk_allocate(allocator, size, FK_MAX_ALIGN);
    if (!made) return fk_explain(problem, FK_NO_MEMORY);
    *made = fk_world_over(save->bytes, (void *)(made + 1), count, like->registry);
    made->allocator = allocator;
    made->owned_size = size;
    *made->roots = *save->world.roots;
    status = find_storages(made, save, problem);
    if (status == FK_OK)
        *view = made;
    else
        fk_world_free(made);
    return status;
}
