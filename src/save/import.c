// Imports from a save, through a world that is like the target and has loaded it.
#include "base/errors/problem.h"
#include "save/save.h"

static fk_status imitate(fk_world *copy, const fk_world *world, fk_problem *problem) {
    const fk_registry *registry = world->registry;
    copy->registry->game_version = registry->game_version;
    copy->registry->migrations = registry->migrations;
    copy->registry->migration_count = registry->migration_count;
    fk_status status = FK_OK;
    for (uint32_t index = 1; index < registry->count && status == FK_OK; index++)
        if (fk_is_users_storage(world, index))
            status = fk_world_add_component(copy, fk_options_of(world, index), problem);
    return status;
}

fk_status fk_world_import_save(fk_world *world, const fk_save *save,
                               const fk_import_options *options, fk_allocator scratch,
                               fk_entity *first, fk_problem *problem) {
    if (!world->is_writable || !scratch.resize) return fk_explain(problem, FK_INVALID);
    fk_world *loaded = NULL;
    fk_load_log log;
    fk_log_begin(&log, world->registry->reporter, scratch);
    fk_status status = fk_save_require_world(save, problem);
    if (status == FK_OK)
        status = fk_create_working_world(&loaded, world, &save->world, world->registry->count,
                                         scratch, problem);
    if (status == FK_OK) status = imitate(loaded, world, problem);
    if (status == FK_OK) status = fk_load_and_migrate(loaded, save, &log, scratch, problem);
    if (status == FK_OK) status = fk_world_import(world, loaded, options, scratch, first, problem);
    fk_world_free(loaded);
    return fk_log_end(&log, status);
}
