// Reads a save in place, where no layout has changed.
#include "base/problem.h"
#include "world/convert.h"
#include "world/layout.h"
#include "world/save.h"
#include "world/storage.h"

static bool checks_hash(const fk_save *save, const fk_type *type) {
    return type && type->keying == FK_KEYING_CUSTOM && save->trust != FK_TRUST;
}

static fk_status refuse_view(const char *name, fk_problem *problem) {
    return fk_fail(problem, FK_MISMATCH,
                   "%s: it was saved with another layout or hash, so it has to be loaded", name);
}

fk_status fk_save_view_container(fk_container *out, const fk_save *save,
                                 const fk_named_container *wanted, fk_problem *problem) {
    const fk_named_container *found = NULL;
    fk_status status = fk_save_find_container(save, wanted, &found, problem);
    if (!found) return status;
    const fk_component_options from = fk_options_of_named(found), to = fk_options_of_named(wanted);
    if (!fk_layouts_match(&from, &to) ||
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
    if (!fk_layouts_match(fk_options_of(saved, source), options)) return false;
    const bool needs_checks = checks_hash(save, options->type);
    for (uint32_t row = 0; needs_checks && row < fk_storage_count(saved, source); row++)
        if (!fk_hash_is_current(options->type, fk_storage_block(saved, source, row))) return false;
    return true;
}

fk_status fk_save_view_world(fk_world **view, const fk_save *save, const fk_world *like,
                             fk_allocator allocator, fk_problem *problem) {
    const fk_world *saved = &save->world;
    const uint32_t count = like->registry->count;
    fk_status status =
        allocator.resize ? fk_save_require_world(save, problem) : fk_explain(problem, FK_INVALID);
    for (uint32_t index = 0; index < count && status == FK_OK; index++)
        if (!can_view(save, fk_options_of(like, index), fk_saved_index(saved, like, index)))
            status = refuse_view(fk_options_of(like, index)->name, problem);
    if (status != FK_OK) return status;

    const size_t size = sizeof(fk_world) + fk_roots_size(count);
    fk_world *made = fk_allocate(allocator, size, FK_MAX_ALIGN);
    if (!made) return fk_explain(problem, FK_NO_MEMORY);
    *made = fk_world_over(save->bytes, (void *)(made + 1), count, like->registry);
    made->allocator = allocator;
    made->owned_size = size;
    *made->roots = *saved->roots;
    for (uint32_t index = 0; index < count; index++)
        made->roots->storages[index] = *fk_storage_of(saved, fk_saved_index(saved, like, index));
    *view = made;
    return FK_OK;
}
