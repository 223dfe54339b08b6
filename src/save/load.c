// Copies a saved world into a running one, converting what has changed.
#include "schema/field.h"
#include "base/errors/problem.h"
#include "world/births.h"
#include "codec/convert/container.h"
#include "world/family.h"
#include "world/lists.h"
#include "save/save.h"

// How a saved storage becomes one of the world's. It points into itself.
typedef struct storage_plan {
    fk_field from, to;
    fk_conversion conversion;
    fk_converter converter;
    bool is_copy; ///< Its values are taken as they are, which can fail only for lack of room.
} storage_plan;

typedef struct loader {
    fk_world *world;
    const fk_world *saved;
    fk_workspace memory;
    fk_problem *problem;
    const uint32_t *sources; ///< For each of the world's storages, the saved one or FK_NO_INDEX.
    storage_plan **plans;    ///< The same, with NULL where nothing was saved.
    bool is_migrating;
    fk_load_log *log;
    fk_list_stores lists; ///< Those of the entity that is being loaded.
} loader;

static const char *shape_of(const fk_component_options *options) {
    return options->type ? "container" : options->schema ? "struct" : "tag";
}

static fk_status plan_storage(loader *l, uint32_t index, const fk_planner *planner) {
    const uint32_t source = l->sources[index];
    const fk_component_options *from = fk_options_of(l->saved, source),
                               *to = fk_options_of(l->world, index);
    if (!from->type != !to->type)
        return fk_fail(l->problem, FK_MISMATCH, ": a %s cannot become a %s", shape_of(from),
                       shape_of(to));
    storage_plan *plan = l->plans[index] =
        fk_workspace_take(&l->memory, sizeof *plan, FK_ALIGNOF(storage_plan));
    if (!plan) return FK_NO_MEMORY;
    plan->is_copy = !to->type && !to->schema;
    if (to->type) {
        fk_status status = fk_converter_init(&plan->converter, fk_named_type_of(from),
                                             fk_named_type_of(to), planner);
        plan->is_copy = plan->converter.is_identity && to->type->keying != FK_KEYING_CUSTOM &&
                        !fk_has_lists(l->world, index);
        const uint32_t count = plan->is_copy ? 0 : fk_storage_count(l->saved, source);
        for (uint32_t row = 0; row < count && status == FK_OK; row++)
            fk_drop_unlisted(&plan->converter, fk_storage_block(l->saved, source, row), to->name,
                             planner);
        return status;
    }
    const fk_path path = {.name = to->name};
    if (!from->schema != !to->schema)
        fk_plan_change(planner, FK_LOAD_CONVERTED, &path, shape_of(from));
    if (!from->schema) return FK_OK;
    for (uint32_t i = 0; !to->schema && i < from->schema->field_count; i++)
        fk_unknown_add(planner->unknown, &(fk_path){&path, .name = from->schema->fields[i].name});
    if (!to->schema) return FK_OK;
    plan->from = fk_field_of_schema(from->schema);
    plan->to = fk_field_of_schema(to->schema);
    const fk_status status =
        fk_conversion_init(&plan->conversion, &plan->from, &plan->to, &path, planner);
    plan->is_copy = plan->conversion.is_identity;
    return status;
}

// Finds all that the descriptions alone can tell, before the world is touched.
static fk_status plan_all(loader *l) {
    const uint32_t count = l->world->registry->count;
    fk_unknown unknown = {l->world->registry->retired, .log = l->log};
    const fk_planner planner = {&l->memory, l->problem, &unknown, .lists = &l->lists};
    l->plans = fk_workspace_take(&l->memory, count * sizeof(void *), FK_ALIGNOF(void *));
    if (!l->plans) return fk_explain(l->problem, FK_NO_MEMORY);
    fk_status status =
        l->sources ? FK_OK : fk_save_pair_components(&l->sources, l->saved, l->world, &planner);
    for (uint32_t index = 0; index < count && status == FK_OK; index++) {
        l->plans[index] = NULL;
        const bool is_loaded = index == FK_FAMILIES || fk_is_users_storage(l->world, index);
        if (is_loaded && fk_storage_count(l->saved, l->sources[index]))
            status = fk_fail_to_convert(l->problem, plan_storage(l, index, &planner),
                                        fk_options_of(l->world, index)->name);
    }
    return status == FK_OK ? fk_unknown_refuse(&unknown, l->problem) : status;
}

// Each entity gets the row that it had.
static fk_status load_entities(const loader *l, uint32_t index, uint32_t source) {
    const uint32_t count = fk_storage_count(l->saved, source);
    fk_status status = fk_storage_reserve(l->world, index, count);
    // From the last page down, so that the array of pages never has to grow.
    for (uint32_t number = fk_storage_page_end(l->saved, source);
         status == FK_OK && number-- > 0;) {
        const fk_page *page = fk_storage_page(l->saved, source, number);
        if (!page || fk_page_is_empty(page)) continue;
        status = fk_storage_make_room(l->world, index,
                                      (fk_entity){fk_slot_at_rank(number * FK_PAGE_SLOTS)}, 0);
        if (status == FK_OK) fk_copy_page(fk_storage_page(l->world, index, number), page);
    }
    if (status != FK_OK) return status;
    const fk_storage *storage = fk_storage_of(l->world, index);
    fk_world_block(l->world, storage->row_slots)->count = count;
    if (storage->cells) fk_world_block(l->world, storage->cells)->count = count;
    memcpy(fk_storage_slots(l->world, index), fk_storage_slots(l->saved, source),
           count * sizeof(uint32_t));
    return FK_OK;
}

// The target is opened only for a component that may have lists.
static fk_status find_lists(loader *l, uint32_t index, uint32_t source, size_t row) {
    if (!fk_has_lists(l->world, index) && !fk_has_lists(l->saved, source)) return FK_OK;
    const fk_entity entity = fk_storage_entity(l->saved, source, row);
    l->lists.source = fk_store_of(l->saved, entity);
    return fk_has_lists(l->world, index) ? fk_store_open(&l->lists.target, l->world, entity)
                                         : FK_OK;
}

static fk_status load_structs(loader *l, uint32_t index, uint32_t source) {
    const fk_schema *old = fk_options_of(l->saved, source)->schema,
                    *schema = fk_options_of(l->world, index)->schema;
    const size_t count = fk_storage_count(l->saved, source);
    for (size_t row = 0; !old && row < count; row++)
        fk_schema_write_defaults(schema, fk_storage_cell(l->world, index, row));
    if (!old) return FK_OK;
    const fk_conversion *conversion = &l->plans[index]->conversion;
    if (conversion->is_identity)
        memcpy(fk_storage_cell(l->world, index, 0), fk_storage_cell(l->saved, source, 0),
               count * schema->size);
    fk_status status = FK_OK;
    for (size_t row = 0; row < count && status == FK_OK && !conversion->is_identity; row++) {
        void *cell = memset(fk_storage_cell(l->world, index, row), 0, schema->size);
        status = find_lists(l, index, source, row);
        if (status == FK_OK)
            status = fk_convert_value(conversion, fk_storage_cell(l->saved, source, row), cell,
                                      l->problem);
    }
    return status;
}

static fk_status load_containers(loader *l, uint32_t index, uint32_t source) {
    const fk_converter *converter = &l->plans[index]->converter;
    const uint32_t *offsets = fk_storage_cell(l->saved, source, 0);
    fk_sizer sizer = {.type = converter->from};
    const fk_allocator allocator = fk_world_allocator(l->world);
    fk_status status = FK_OK;
    for (uint32_t row = 0, count = fk_storage_count(l->saved, source);
         row < count && status == FK_OK; row++) {
        const fk_header *saved = fk_world_block(l->saved, offsets[row]);
        const fk_bytes block = {saved, fk_size_by(&sizer, saved)};
        fk_container made;
        if (l->plans[index]->is_copy) {
            made.block = fk_block_clone(allocator, block);
            status = made.block ? FK_OK : FK_NO_MEMORY;
        } else if ((status = find_lists(l, index, source, row)) == FK_OK) {
            status = fk_convert(converter, block, &made, allocator, l->memory.scratch, l->problem);
        }
        if (status == FK_OK)
            *(uint32_t *)fk_storage_cell(l->world, index, row) =
                fk_world_offset(l->world, made.block);
    }
    return status;
}

// A save of version 1 may have local rows between the shared ones.
static bool has_shared_rows_first(const fk_world *world, uint32_t index) {
    const uint32_t *slot = fk_storage_slots(world, index),
                   *end = slot + fk_storage_count(world, index);
    while (slot < end && !(*slot & FK_ENTITY_LOCAL)) slot++;
    while (slot < end && *slot & FK_ENTITY_LOCAL) slot++;
    return slot == end;
}

static fk_status load_storage(loader *l, uint32_t index, uint32_t source) {
    const fk_component_options *to = fk_options_of(l->world, index);
    fk_status status = load_entities(l, index, source);
    if (status == FK_OK && to->schema) status = load_structs(l, index, source);
    if (status == FK_OK && to->type) status = load_containers(l, index, source);
    if (status == FK_OK && (index == FK_FAMILIES || !has_shared_rows_first(l->world, index)))
        fk_put_shared_rows_first(l->world, index);
    return status;
}

// The name that decides who gets a component, or NULL. It looks past others that the save lacks.
static const char *receivers_of(const loader *l, fk_component component) {
    const char *name = NULL;
    for (uint32_t left = l->world->registry->count; left > 0 && component.index; left--) {
        const char *added_to = fk_options_of(l->world, component.index)->added_to;
        if (!added_to || l->sources[component.index] != FK_NO_INDEX) break;
        component = fk_world_find(l->world, name = added_to);
    }
    return name;
}

// A migration's world may lack the receivers, or have them under an older name. Then it looks in
// the save, and failing that leaves the component to a later step.
static fk_status add_to_receivers(const loader *l, fk_component component, const char *receivers) {
    const bool is_for_all = strcmp(receivers, "*") == 0;
    const fk_world *holders = l->world;
    if (l->is_migrating && fk_world_find(l->saved, receivers).index) holders = l->saved;
    const fk_component other = fk_world_find(holders, receivers);
    if (!is_for_all && !other.index)
        return l->is_migrating
                   ? FK_OK
                   : fk_fail(l->problem, FK_INVALID,
                             ": it is added to \"%s\", which is not registered", receivers);
    fk_status status = FK_OK;
    for (fk_query q = fk_world_query(holders, &other, !is_for_all);
         status == FK_OK && fk_query_next(&q);)
        if (!fk_is_singleton(q.entity)) status = fk_world_add(l->world, q.entity, component, NULL);
    return status;
}

static fk_status add_defaults(const loader *l, fk_component component) {
    const fk_component_options *options = fk_options_of(l->world, component.index);
    const char *receivers = receivers_of(l, component);
    const size_t had = fk_world_count_of(l->world, component);
    fk_status status = receivers ? add_to_receivers(l, component, receivers) : FK_OK;
    if (status == FK_OK && options->is_singleton &&
        !fk_world_has(l->world, fk_singleton(), component))
        status = fk_world_add(l->world, fk_singleton(), component, NULL);
    if (fk_world_count_of(l->world, component) != had)
        fk_log_change(l->log, FK_LOAD_DEFAULTED, &(fk_path){.name = options->name}, "");
    return status;
}

static fk_status load_entity_tables(const loader *l) {
    for (size_t i = 0; i < 2; i++) {
        const fk_container saved = {.block = fk_entity_table_of(l->saved, i),
                                    .type = &fk_entity_table_type};
        fk_container made;
        fk_status status = fk_container_clone(&made, fk_world_allocator(l->world), &saved);
        if (status != FK_OK) return status;
        l->world->roots->entity_tables[i] = fk_world_offset(l->world, made.block);
        const uint32_t room = made.block->slot_room;
        if (room)
            status =
                fk_world_grow(l->world, &fk_long_words_type, &l->world->preamble->births[i], room);
        if (status != FK_OK) return status;
    }
    fk_renew_births(l->world);
    return FK_OK;
}

static fk_status outcome(const loader *l, fk_status status, const char *name) {
    status = fk_world_refusal(l->world, status);
    if (status == FK_FULL)
        return fk_fail(l->problem, FK_FULL, "the save does not fit in the world");
    return fk_fail_to_convert(l->problem, status, name);
}

static fk_status load_all(loader *l) {
    const uint32_t count = l->world->registry->count;
    fk_world_wipe(l->world);
    fk_status status = outcome(l, load_entity_tables(l), "(entities)");
    for (uint32_t index = 0; index < count && status == FK_OK; index++)
        if (l->plans[index])
            status = outcome(l, load_storage(l, index, l->sources[index]),
                             fk_options_of(l->world, index)->name);
    for (uint32_t index = 1; index < count && status == FK_OK; index++)
        status = outcome(l, add_defaults(l, (fk_component){index}),
                         fk_options_of(l->world, index)->name);
    return status == FK_OK ? fk_explain(l->problem, fk_log_status(l->log)) : status;
}

// Whether nothing is converted, and nothing gets a default.
static bool only_copies(const loader *l) {
    for (uint32_t index = 0; index < l->world->registry->count; index++)
        if ((l->plans[index] && !l->plans[index]->is_copy) ||
            receivers_of(l, (fk_component){index}) ||
            (fk_options_of(l->world, index)->is_singleton &&
             fk_storage_row(l->saved, l->sources[index], fk_singleton()) == FK_NO_INDEX))
            return false;
    return fk_log_status(l->log) == FK_OK;
}

// Copies that are sure to fit need no backup. Their chunks' headers and alignment, and the
// entities' births, take less than they do.
static fk_status load_or_restore(loader *l) {
    const uint64_t most =
        fk_tlsf_state_of(&l->world->tlsf)->first + 2 * (uint64_t)fk_world_used(l->saved);
    if (only_copies(l) && fk_tlsf_reach(&l->world->tlsf, most)) {
        const fk_status status = load_all(l);
        FK_ASSERT(status == FK_OK && fk_world_used(l->world) <= most, "the copies fit");
        return status;
    }
    void *copy = fk_workspace_take(&l->memory, fk_world_used(l->world), sizeof(uint64_t));
    if (!copy) return fk_explain(l->problem, FK_NO_MEMORY);
    const fk_world_backup backup = fk_world_back_up(l->world, copy);
    fk_status status = load_all(l);
    if (status != FK_OK) fk_world_undo(l->world, backup);
    return status;
}

fk_status fk_load_state(fk_world *world, const fk_world *saved, const uint32_t *sources,
                        fk_load_log *log, fk_allocator scratch, fk_problem *problem) {
    loader l = {world,
                saved,
                .problem = problem,
                .sources = sources,
                .is_migrating = sources != NULL,
                .log = log,
                .lists.scratch = scratch};
    fk_workspace_begin(&l.memory, scratch, UINT64_MAX);
    fk_status status = plan_all(&l);
    if (status == FK_OK) status = load_or_restore(&l);
    return fk_workspace_end(&l.memory, status);
}
