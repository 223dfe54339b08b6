// Finds what a program asks of a save, by name or by alias.
#include "base/errors/problem.h"
#include "save/save.h"
#include "world/storage.h"

static fk_names names_of(const fk_world *world) {
    return (fk_names){world->registry->entries + 1, world->registry->count - 1,
                      sizeof(fk_registration), offsetof(fk_component_options, alias)};
}

bool fk_is_still_unsaved(const fk_world *world, uint32_t index) {
    return world->registry->entries[index].is_unsaved && fk_storage_count(world, index) == 0;
}

fk_status fk_save_pair_components(const uint32_t **sources, const fk_world *saved,
                                  const fk_world *world, const fk_planner *planner) {
    const uint32_t count = world->registry->count;
    uint32_t *made = fk_workspace_take(planner->memory, count * sizeof *made, sizeof *made);
    fk_pairs pairs;
    fk_status status = made ? fk_pair_names(&pairs, names_of(saved), names_of(world), NULL, planner)
                            : FK_NO_MEMORY;
    if (status != FK_OK)
        return status == FK_MISMATCH ? status : fk_explain(planner->problem, status);
    made[FK_FAMILIES] = FK_FAMILIES;
    for (uint32_t index = 1; index < count; index++) {
        const uint32_t source = pairs.sources[index - 1];
        made[index] = source == FK_NO_NAME || fk_is_still_unsaved(saved, source + 1) ? FK_NO_INDEX
                                                                                     : source + 1;
    }
    for (uint32_t index = 1; index < saved->registry->count; index++)
        if (!pairs.is_taken[index - 1] && fk_is_users_storage(saved, index) &&
            fk_storage_count(saved, index))
            fk_unknown_add(planner->unknown, &(fk_path){.name = fk_options_of(saved, index)->name});
    *sources = made;
    return FK_OK;
}

fk_status fk_save_require_world(const fk_save *save, fk_problem *problem) {
    return save->world.registry ? FK_OK : fk_fail(problem, FK_MISMATCH, "the save holds no world");
}

fk_status fk_save_check_game_version(const fk_save *save, const fk_world *world,
                                     fk_problem *problem) {
    if (save->game_version <= world->registry->game_version) return FK_OK;
    return fk_fail(problem, FK_MISMATCH,
                   "the save is from version %lu of the game, and this is %lu",
                   (unsigned long)save->game_version, (unsigned long)world->registry->game_version);
}

fk_status fk_save_find_container(const fk_save *save, const fk_named_container *wanted,
                                 const fk_named_container **found, fk_problem *problem) {
    fk_status status = fk_check_named(wanted, problem);
    if (status != FK_OK) return status;
    uint32_t index = FK_NO_NAME;
    status = fk_pair_one_name(
        &index, FK_NAMES_OF(fk_named_container, save->containers, save->container_count),
        FK_NAMES_OF(fk_named_container, wanted, 1), wanted->retired, problem);
    if (status != FK_OK) return status;
    if (index == FK_NO_NAME)
        return fk_fail(problem, FK_NOT_FOUND, "the save has no container named \"%s\"",
                       wanted->name);
    *found = &save->containers[index];
    return FK_OK;
}
