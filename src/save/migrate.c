// Takes a saved world through the game's migrations. Each makes a whole new world from the one
// before, so the running world is touched only by the last step, which is a plain load.
#include "base/errors/problem.h"
#include "save/save.h"
#include "world/lists.h"

#include <stdio.h>

typedef struct migrator {
    const fk_world *target;
    const fk_world *saved;
    const fk_migration *migration;
    fk_world *old, *next;
    fk_load_log *log;
    fk_workspace memory;
    fk_problem *problem;
} migrator;

fk_status fk_create_working_world(fk_world **made, const fk_world *target, const fk_world *saved,
                                  size_t component_count, fk_allocator scratch,
                                  fk_problem *problem) {
    const size_t count = fk_min_size(component_count + 1, FK_MAX_COMPONENTS);
    const uint64_t size = (uint64_t)target->tlsf.limit + fk_world_used(saved) + 1024 * (count + 2);
    const fk_world_options options = {
        size < FK_MAX_WORLD_SIZE ? (size_t)size : FK_MAX_WORLD_SIZE, .max_components = count,
        .allocator = fk_lies_in_pages(target) ? (fk_allocator){0} : scratch,
        .retired = target->registry->retired};
    return fk_explain(problem, fk_world_create(made, &options));
}

// One that is both read and written starts empty.
static fk_status create_with(const migrator *m, fk_world **world, const fk_component_options *own,
                             size_t count, size_t extra) {
    fk_status status = fk_create_working_world(world, m->target, m->saved, count + extra,
                                               m->memory.scratch, m->problem);
    for (size_t i = 0; i < count && status == FK_OK; i++) {
        fk_component_options options = own[i];
        fk_component component;
        if (m->old != *world && options.name && fk_world_find(m->old, options.name).index)
            options.added_to = NULL;
        status = (fk_world_register)(*world, &options, &component);
        if (status != FK_OK) (void)fk_fail(m->problem, status, "%s", fk_world_problem(*world));
    }
    return status;
}

// Sets `*sources` with room for `extra` more components, and marks the saved ones that it names.
static fk_status pair(migrator *m, const fk_world *world, size_t extra, uint32_t **sources,
                      bool *is_taken) {
    const uint32_t count = world->registry->count, *paired = NULL;
    fk_unknown others = {.retired = world->registry->retired};
    const fk_status status = fk_save_pair_components(
        &paired, m->saved, world, &(fk_planner){&m->memory, m->problem, .unknown = &others});
    if (status != FK_OK) return status;
    *sources = fk_workspace_take(&m->memory, (count + extra) * sizeof **sources, sizeof **sources);
    if (!*sources) return fk_explain(m->problem, FK_NO_MEMORY);
    memset(*sources, 0xFF, (count + extra) * sizeof **sources);
    (*sources)[FK_FAMILIES] = FK_FAMILIES;
    for (uint32_t index = 1; index < count; index++) {
        world->registry->entries[index].is_unsaved = paired[index] == FK_NO_INDEX;
        if (paired[index] != FK_NO_INDEX && !is_taken[paired[index]])
            (*sources)[index] = paired[index];
    }
    for (uint32_t index = 1; index < count; index++) {
        if ((*sources)[index] == FK_NO_INDEX) continue;
        const fk_path path = {.name = fk_options_of(world, index)->name};
        const char *was = fk_options_of(m->saved, paired[index])->name;
        if (strcmp(was, path.name) != 0) fk_log_change(m->log, FK_LOAD_RENAMED, &path, was);
        is_taken[paired[index]] = true;
    }
    return FK_OK;
}

static fk_status carry_the_rest(const migrator *m, uint32_t *sources, const bool *is_taken) {
    for (uint32_t source = 1; source < m->saved->registry->count; source++) {
        if (is_taken[source] || !fk_is_users_storage(m->saved, source) ||
            fk_is_still_unsaved(m->saved, source))
            continue;
        fk_component_options options = *fk_options_of(m->saved, source);
        options.is_singleton = false;
        sources[m->next->registry->count] = source;
        const fk_status status = fk_world_add_component(m->next, &options, m->problem);
        if (status != FK_OK) return fk_fail_within(m->problem, status, "\"%s\": ", options.name);
    }
    return FK_OK;
}

static fk_status make_worlds(migrator *m) {
    const fk_migration *migration = m->migration;
    const fk_allocator scratch = m->memory.scratch;
    const uint32_t saved_count = m->saved->registry->count;
    uint32_t *old_sources = NULL, *sources = NULL;
    bool *is_taken = fk_workspace_take(&m->memory, saved_count * sizeof(bool), sizeof(bool));
    if (!is_taken) return fk_explain(m->problem, FK_NO_MEMORY);
    memset(is_taken, 0, saved_count * sizeof(bool));
    fk_status status = create_with(m, &m->old, migration->reads, migration->read_count, 0);
    if (status == FK_OK) status = pair(m, m->old, 0, &old_sources, is_taken);
    if (status == FK_OK)
        status = create_with(m, &m->next, migration->writes, migration->write_count, saved_count);
    if (status == FK_OK) status = pair(m, m->next, saved_count + 1, &sources, is_taken);
    if (status == FK_OK) status = carry_the_rest(m, sources, is_taken);
    if (status == FK_OK)
        status = fk_load_state(m->old, m->saved, old_sources, m->log, scratch, m->problem);
    if (status == FK_OK)
        status = fk_load_state(m->next, m->saved, sources, m->log, scratch, m->problem);
    return status;
}

// For values that were copied from the old world. The next step names any list that is missing.
static fk_status bring_lists(const migrator *m) {
    const uint32_t index = m->old->registry->lists;
    const uint32_t count = index && m->next->registry->lists ? fk_storage_count(m->old, index) : 0;
    for (uint32_t row = 0; row < count; row++) {
        const fk_entity entity = fk_storage_entity(m->old, index, row);
        const fk_status status = fk_complete_lists(m->next, entity, fk_store_of(m->old, entity));
        if (status != FK_OK && status != FK_NOT_FOUND) return fk_explain(m->problem, status);
    }
    return FK_OK;
}

// `m->next` is to be freed even after a failure.
static fk_status migrate(migrator *m) {
    const fk_migration *migration = m->migration;
    char name[32];
    (void)snprintf(name, sizeof name, "version %lu", (unsigned long)migration->version);
    m->old = m->next = NULL;
    fk_status status = make_worlds(m);
    if (status == FK_OK) {
        fk_problem said = {""};
        status = migration->run(
            &(fk_migration_step){m->old, m->next, m->saved, migration->context, &said});
        if (status != FK_OK)
            (void)fk_fail(m->problem, status, "%.*s", (int)sizeof said.text - 1,
                          said.text[0] ? said.text : fk_status_text(status));
    }
    if (status == FK_OK) status = bring_lists(m);
    fk_world_free(m->old);
    fk_log_change(m->log, FK_LOAD_MIGRATED, &(fk_path){NULL, name, true}, "");
    return status == FK_OK ? FK_OK : fk_fail_within(m->problem, status, "migrating to %s: ", name);
}

static bool answers_to(const fk_component_options *options, const char *name) {
    const fk_path path = {.name = name};
    return (options->name && strcmp(options->name, name) == 0) ||
           fk_list_has(options->alias, &path);
}

static bool is_known_later(const fk_registry *registry, const fk_migration *one, const char *name) {
    while (++one < registry->migrations + registry->migration_count) {
        for (size_t i = 0; i < one->read_count; i++)
            if (answers_to(&one->reads[i], name)) return true;
        for (size_t i = 0; i < one->write_count; i++)
            if (answers_to(&one->writes[i], name)) return true;
    }
    for (uint32_t index = 1; index < registry->count; index++)
        if (answers_to(&registry->entries[index].options, name)) return true;
    return fk_is_retired(registry->retired, &(fk_path){.name = name});
}

// Under a wrong name a migration would find no entity, and so do nothing without a word.
static fk_status check_written_names(const fk_registry *registry, const fk_migration *one,
                                     fk_problem *problem) {
    for (size_t i = 0; i < one->write_count; i++) {
        const char *name = one->writes[i].name;
        if (name && !is_known_later(registry, one, name))
            return fk_fail(problem, FK_INVALID,
                           "the migration to version %lu writes \"%s\", which the program neither "
                           "knows nor has retired",
                           (unsigned long)one->version, name);
    }
    return FK_OK;
}

static fk_status check_migrations(const fk_registry *registry, fk_problem *problem) {
    uint32_t last = 0;
    for (uint32_t i = 0; i < registry->migration_count; i++) {
        const fk_migration *one = &registry->migrations[i];
        if (one->version == 0 || one->version < last || one->version > registry->game_version)
            return fk_fail(problem, FK_INVALID,
                           "the migrations' versions must rise from 1 to at most the game_version");
        if (!one->run || (one->read_count && !one->reads) || (one->write_count && !one->writes))
            return fk_fail(problem, FK_INVALID,
                           "migration %lu lacks its function or its components", (unsigned long)i);
        last = one->version;
    }
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < registry->migration_count && status == FK_OK; i++)
        status = check_written_names(registry, &registry->migrations[i], problem);
    return status;
}

fk_status fk_load_and_migrate(fk_world *world, const fk_save *save, fk_load_log *log,
                              fk_allocator scratch, fk_problem *problem) {
    const fk_registry *registry = world->registry;
    fk_status status = fk_save_require_world(save, problem);
    if (status == FK_OK) status = check_migrations(registry, problem);
    if (status == FK_OK) status = fk_save_check_game_version(save, world, problem);
    migrator m = {world, &save->world, .log = log, .problem = problem};
    fk_world *latest = NULL;
    fk_workspace_begin(&m.memory, scratch, UINT64_MAX);
    for (uint32_t i = 0; i < registry->migration_count && status == FK_OK; i++) {
        m.migration = &registry->migrations[i];
        if (m.migration->version <= save->game_version) continue;
        status = migrate(&m);
        fk_world_free(latest);
        m.saved = latest = m.next;
    }
    if (status == FK_OK) status = fk_load_state(world, m.saved, NULL, log, scratch, problem);
    fk_world_free(latest);
    return fk_workspace_end(&m.memory, status);
}

fk_status fk_world_load(fk_world *world, const fk_save *save, fk_allocator scratch,
                        fk_problem *problem) {
    if (!world->is_writable || !scratch.resize) return fk_explain(problem, FK_INVALID);
    fk_load_log log;
    fk_log_begin(&log, world->registry->reporter, scratch);
    return fk_log_end(&log, fk_load_and_migrate(world, save, &log, scratch, problem));
}
