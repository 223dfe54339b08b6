// Finds what a program asks of a save, by name or by alias.
#include "base/problem.h"
#include "world/alias.h"
#include "world/save.h"
#include "world/storage.h"

static fk_names names_of(const fk_world *world) {
    return (fk_names){world->registry->entries + 1, world->registry->count - 1,
                      sizeof(fk_registration), offsetof(fk_component_options, alias)};
}

uint32_t fk_saved_index(const fk_world *saved, const fk_world *world, uint32_t index) {
    if (index == FK_FAMILIES) return FK_FAMILIES;
    size_t found = fk_find_saved(names_of(saved), names_of(world), index - 1);
    return found == FK_NO_NAME ? FK_NO_INDEX : (uint32_t)found + 1;
}

fk_status fk_save_require_world(const fk_save *save, fk_problem *problem) {
    return save->world.registry ? FK_OK : fk_fail(problem, FK_MISMATCH, "the save holds no world");
}

fk_status fk_save_find_container(const fk_save *save, const fk_named_container *wanted,
                                 const fk_named_container **found, fk_problem *problem) {
    fk_status status = fk_check_named(wanted, problem);
    if (status != FK_OK) return status;
    size_t index =
        fk_find_saved(FK_NAMES_OF(fk_named_container, save->containers, save->container_count),
                      FK_NAMES_OF(fk_named_container, wanted, 1), 0);
    if (index == FK_NO_NAME)
        return fk_fail(problem, FK_NOT_FOUND, "the save has no container named \"%s\"",
                       wanted->name);
    *found = &save->containers[index];
    return FK_OK;
}
