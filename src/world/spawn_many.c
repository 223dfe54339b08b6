// Spawns many entities with their components, all or none.
#include "schema/field.h"
#include "world/edit.h"
#include "world/room.h"

typedef struct spawner {
    fk_edit edit;
    fk_spawn_options options;
    fk_entity *entities;
    uint32_t count;
    bool is_local;
} spawner;

static fk_status check_columns(const fk_world *world, const fk_spawn_options *options) {
    if (options->column_count && !options->columns) return FK_INVALID;
    for (size_t i = 0; i < options->column_count; i++) {
        const fk_spawn_column *column = &options->columns[i];
        const fk_component_options *known = fk_world_describe(world, column->component);
        // Reserving would move values that lie in the world.
        if (!known || (column->values && !known->schema) ||
            (uintptr_t)column->values - (uintptr_t)world->front.host.base < fk_world_used(world))
            return FK_INVALID;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (options->columns[earlier].component.index == column->component.index)
                return FK_EXISTS;
    }
    return FK_OK;
}

static fk_status reserve_column(spawner *s, fk_component component, fk_container *empty) {
    fk_world *world = s->edit.world;
    const fk_type *type = fk_options_of(world, component.index)->type;
    fk_row_tally tally = {.index = component.index};
    fk_status status =
        type ? fk_container_init_empty(empty, type, fk_world_allocator(world), NULL) : FK_OK;
    for (uint32_t i = 0; i < s->count && status == FK_OK; i++) {
        const fk_entity entity = fk_upcoming_entity(world, s->is_local, i);
        status =
            type ? fk_edit_reserve_component(&s->edit, entity, component, fk_container_bytes(empty))
                 : fk_tally_row(&s->edit, &tally, entity);
    }
    return fk_world_refusal(world, status == FK_OK ? fk_reserve_tallied(&s->edit, &tally) : status);
}

static void commit_column(spawner *s, const fk_spawn_column *column, const fk_container *empty) {
    fk_world *world = s->edit.world;
    const uint32_t index = column->component.index;
    const uint32_t first = fk_entity_table_of(world, s->is_local)->count - s->count;
    const fk_schema *schema = fk_options_of(world, index)->schema;
    uint32_t row = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        const fk_entity entity = fk_entity_in_place(world, s->is_local, first + i);
        if (empty->block)
            fk_edit_put_container(&s->edit, entity, column->component, fk_container_bytes(empty));
        else
            row = fk_storage_insert(world, index, entity);
        if (schema && !column->values)
            fk_schema_write_defaults(schema, fk_storage_cell(world, index, row));
    }
    if (schema && column->values)
        memcpy(fk_storage_cell(world, index, row + 1 - s->count), column->values,
               (size_t)s->count * schema->size);
}

static void commit(spawner *s, const fk_container *empties) {
    fk_world *world = s->edit.world;
    for (uint32_t i = 0; i < s->count; i++) {
        const fk_entity made = s->is_local ? fk_world_spawn_local(world) : fk_world_spawn(world);
        if (s->options.owner) (void)fk_world_set_owner(world, made, s->options.owner);
        if (s->entities) s->entities[i] = made;
    }
    for (size_t i = 0; i < s->options.column_count; i++)
        commit_column(s, &s->options.columns[i], &empties[i]);
}

// `empties` gets what each entity is to have in each column of containers.
static fk_status reserve(spawner *s, fk_container *empties) {
    fk_status status = FK_OK;
    memset(empties, 0, s->options.column_count * sizeof *empties);
    for (size_t i = 0; i < s->options.column_count && status == FK_OK; i++)
        status = reserve_column(s, s->options.columns[i].component, &empties[i]);
    return status == FK_OK ? fk_world_make_room_to_spawn(s->edit.world, s->is_local, s->count)
                           : status;
}

static fk_status attempt(fk_world *world, void *context) {
    spawner *s = context;
    fk_workspace memory;
    s->edit = fk_edit_begin(world);
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    const size_t count = s->options.column_count;
    fk_container *empties =
        fk_workspace_take(&memory, count * sizeof *empties, FK_ALIGNOF(fk_container));
    const fk_status status = empties ? reserve(s, empties) : world->front.host.refusal;
    if (status == FK_OK)
        commit(s, empties);
    else
        fk_edit_abandon(&s->edit);
    for (size_t i = 0; empties && i < count; i++) fk_container_free(&empties[i]);
    (void)fk_workspace_end(&memory, FK_OK);
    return status;
}

fk_status fk_world_spawn_many(fk_world *world, size_t count, const fk_spawn_options *options,
                              fk_entity *entities) {
    spawner s = {.count = (uint32_t)count};
    s.entities = entities;
    if (options) s.options = *options;
    const fk_status status = world->is_writable ? check_columns(world, &s.options) : FK_INVALID;
    if (status != FK_OK || count == 0) return status;
    if (count > FK_MAX_ENTITIES) return FK_TOO_LARGE;
    if (count > world->tlsf.limit / FK_ENTITY_SIZE) return FK_FULL;
    s.is_local = s.options.is_local || world->client_count;
    return fk_attempt_with_reclaim(world, FK_MOVES_OWN, (uint64_t)count * FK_ENTITY_SIZE, attempt,
                                   &s);
}
