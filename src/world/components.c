// Adds, finds and removes components.
#include "schema/field.h"
#include "world/layout.h"
#include "world/lists.h"
#include "world/room.h"
#include "world/runs.h"

static fk_status may_add(const fk_world *world, fk_entity entity, fk_component component) {
    if (!world->is_writable || !fk_is_registered(world, component)) return FK_INVALID;
    if (!fk_world_is_alive(world, entity)) return FK_NOT_FOUND;
    return fk_world_has(world, entity, component) ? FK_EXISTS : FK_OK;
}

bool fk_is_of_type(const fk_world *world, fk_component component, const fk_type *type) {
    const fk_type *own = fk_options_of(world, component.index)->type;
    return own && fk_types_look_alike(own, type);
}

static fk_status may_add_container(const fk_world *world, fk_entity entity, fk_component component,
                                   const fk_type *type) {
    if (fk_is_registered(world, component) && !fk_is_of_type(world, component, type))
        return FK_MISMATCH;
    return may_add(world, entity, component);
}

// The store of lists is written in the middle of other edits.
static fk_allocator allocator_for(const fk_world *world, fk_component component) {
    return fk_is_users_storage(world, component.index) ? fk_reclaiming_allocator((fk_world *)world)
                                                       : fk_world_allocator((fk_world *)world);
}

// Takes over a container that was made in the world, if `status` says so.
static fk_status add_made(fk_world *world, fk_entity entity, fk_component component,
                          fk_container *made, fk_status status) {
    if (status != FK_OK) return fk_world_refusal(world, status);
    status = fk_is_users_storage(world, component.index)
                 ? fk_room_for_row(world, component.index, entity)
                 : fk_storage_make_room(world, component.index, entity, 1);
    if (status != FK_OK) {
        fk_container_free(made);
        return status;
    }
    uint32_t row = fk_storage_insert(world, component.index, entity);
    *(uint32_t *)fk_storage_cell(world, component.index, row) = fk_world_offset(world, made->block);
    return FK_OK;
}

static fk_container view_of(const fk_type *type, const fk_world *world, fk_entity entity,
                            fk_component component, bool edits) {
    const bool is_tracked = !fk_is_untracked(world, component.index);
    return (fk_container){.block = (fk_header *)fk_placeholder,
                          .type = type,
                          .allocator = world->is_writable ? allocator_for(world, component)
                                                          : fk_no_allocator(),
                          .read_only = !world->is_writable || (is_tracked && !edits),
                          .marks_edits = is_tracked && edits && world->tlsf.marks,
                          .component = (uint16_t)component.index,
                          .host = &world->front.host,
                          .entity = entity};
}

fk_status fk_container_on(fk_container *view, const fk_type *type, const fk_world *world,
                          fk_entity entity, fk_component component) {
    if (!fk_is_registered(world, component)) return FK_INVALID;
    if (!fk_is_of_type(world, component, type)) return FK_MISMATCH;
    if (!fk_world_has(world, entity, component)) return FK_NOT_FOUND;
    *view = view_of(type, world, entity, component, false);
    return FK_OK;
}

fk_status fk_container_edit(fk_container *view, const fk_type *type, fk_world *world,
                            fk_entity entity, fk_component component) {
    const fk_status status =
        world->is_writable ? fk_container_on(view, type, world, entity, component) : FK_INVALID;
    if (status == FK_OK) *view = view_of(type, world, entity, component, true);
    return status;
}

fk_status fk_container_add_to(fk_container *view, const fk_type *type, fk_world *world,
                              fk_entity entity, fk_component component, const fk_options *options) {
    fk_container made;
    fk_status status = may_add_container(world, entity, component, type);
    if (status != FK_OK) return status;
    status =
        add_made(world, entity, component, &made,
                 fk_container_init_with(&made, type, allocator_for(world, component), options));
    if (status == FK_OK) *view = view_of(type, world, entity, component, true);
    return status;
}

fk_status fk_container_build_on(fk_container *view, const fk_type *type, fk_world *world,
                                fk_entity entity, fk_component component, fk_allocator scratch,
                                const void *keys, const void *values, size_t count) {
    fk_container made;
    fk_status status = may_add_container(world, entity, component, type);
    if (status != FK_OK) return status;
    status = add_made(world, entity, component, &made,
                      fk_container_build(&made, type, allocator_for(world, component), scratch,
                                         keys, values, count));
    if (status == FK_OK) *view = view_of(type, world, entity, component, true);
    return status;
}

fk_status fk_world_add_clone(fk_world *world, fk_entity entity, fk_component component,
                             const fk_container *source) {
    fk_container made;
    if (!fk_container_is_readable(source)) return FK_INVALID;
    fk_status status = may_add_container(world, entity, component, source->type);
    if (status != FK_OK) return status;
    return add_made(world, entity, component, &made,
                    fk_container_clone(&made, allocator_for(world, component), source));
}

static fk_status add_empty(fk_world *world, fk_entity entity, fk_component component,
                           const fk_type *type) {
    fk_container made;
    return add_made(world, entity, component, &made,
                    fk_container_init_empty(&made, type, allocator_for(world, component), NULL));
}

static bool push(fk_world *world, fk_entity entity, fk_component component, const void *value) {
    const fk_registration *known = &world->registry->entries[component.index];
    if (value ? !known->options.schema : known->cell_size != 0) return false;
    // A tidied world takes the same way, once the entity is out of its run.
    if (entity.bits != world->front.newest.bits && !world->front.is_plain && world->is_writable &&
        !world->tlsf.marks && fk_owner_of(world, entity)) {
        fk_leave_run(world, (uint32_t)entity.bits);
        world->front.newest = entity;
    }
    void *cell = fk_storage_push(world, entity, component, known->cell_size, known->cell_align);
    if (cell && value) memmove(cell, value, known->cell_size);
    return cell != NULL;
}

fk_status fk_world_add(fk_world *world, fk_entity entity, fk_component component,
                       const void *value) {
    if (fk_is_registered(world, component) && push(world, entity, component, value)) return FK_OK;
    fk_status status = may_add(world, entity, component);
    if (status != FK_OK) return status;
    const uint32_t index = component.index;
    const fk_component_options *options = fk_options_of(world, index);
    if (value && !options->schema) return FK_INVALID;
    if (options->type) return add_empty(world, entity, component, options->type);

    // The value may be another entity's, which growth moves.
    const size_t size = world->registry->entries[index].cell_size;
    const size_t distance =
        (size_t)((uintptr_t)value - (uintptr_t)fk_storage_cell(world, index, 0));
    const bool is_own = distance < fk_storage_count(world, index) * size;
    status = fk_room_for_row(world, index, entity);
    if (status != FK_OK) return status;
    if (is_own) value = (const char *)fk_storage_cell(world, index, 0) + distance;
    void *cell = fk_storage_cell(world, index, fk_storage_insert(world, index, entity));
    if (value)
        memmove(cell, value, size);
    else if (options->schema)
        fk_schema_write_defaults(options->schema, cell);
    return FK_OK;
}

// Lists go with the values that name them, and never before.
FK_NOINLINE static bool remove_with_lists(fk_world *world, fk_entity entity, uint32_t index) {
    if (index == world->registry->lists || !fk_storage_remove(world, index, entity)) return false;
    if (fk_has_lists(world, index)) fk_release_idle_store(world, entity);
    return true;
}

bool fk_world_remove(fk_world *world, fk_entity entity, fk_component component) {
    if (!world->is_writable || !component.index) return false;
    return FK_UNLIKELY(world->registry->lists) ? remove_with_lists(world, entity, component.index)
                                               : fk_storage_remove(world, component.index, entity);
}

bool fk_world_has(const fk_world *world, fk_entity entity, fk_component component) {
    return fk_storage_row(world, fk_index_of(component), entity) != FK_NO_INDEX;
}

void *fk_world_get(const fk_world *world, fk_entity entity, fk_component component) {
    uint32_t row = fk_storage_row(world, fk_index_of(component), entity);
    if (row == FK_NO_INDEX || !fk_options_of(world, component.index)->schema) return NULL;
    return fk_storage_cell(world, component.index, row);
}

fk_bytes fk_component_bytes(const fk_world *world, fk_entity entity, fk_component component) {
    const uint32_t index = component.index, row = fk_storage_row(world, index, entity);
    return row == FK_NO_INDEX ? (fk_bytes){NULL, 0} : fk_storage_value(world, index, row);
}

fk_bytes fk_edit_component_bytes(fk_world *world, fk_entity entity, fk_component component) {
    const uint32_t index = component.index, row = fk_storage_row(world, index, entity);
    if (row == FK_NO_INDEX) return (fk_bytes){NULL, 0};
    fk_storage_mark_value(world, index, row);
    return fk_storage_value(world, index, row);
}

void *fk_world_edit(fk_world *world, fk_entity entity, fk_component component) {
    void *value = fk_world_get(world, entity, component);
    return value ? fk_mark_edit(world, value, world->registry->entries[component.index].cell_size)
                 : NULL;
}

void *fk_mark_edit(const fk_world *world, const void *bytes, size_t size) {
    if (!bytes || !world->is_writable) return NULL;
    fk_mark(world, bytes, size);
    return (void *)bytes;
}

size_t fk_world_count_of(const fk_world *world, fk_component component) {
    return fk_storage_count(world, fk_index_of(component));
}

fk_entity fk_world_entity_at(const fk_world *world, fk_component component, size_t index) {
    if (index >= fk_world_count_of(world, component)) return (fk_entity){0};
    return fk_storage_entity(world, component.index, index);
}

void *fk_world_data(const fk_world *world, fk_component component) {
    if (!fk_world_count_of(world, component) || !fk_options_of(world, component.index)->schema)
        return NULL;
    return fk_storage_cell(world, component.index, 0);
}
