#include "play/entity_snapshot.h"

#include "world/edit.h"
#include "world/lists.h"
#include "world/room.h"

static bool is_in_scope(const fk_world *world, uint32_t index, fk_component_scope scope) {
    return scope == FK_ALL_COMPONENTS || index == world->registry->lists ||
           fk_options_of(world, index)->send != FK_SEND_NOBODY;
}

// No data if it is out of scope or absent.
static fk_bytes value_in_scope(const fk_world *world, fk_entity entity, uint32_t index,
                               fk_component_scope scope) {
    const uint32_t row =
        is_in_scope(world, index, scope) ? fk_storage_row(world, index, entity) : FK_NO_INDEX;
    return row == FK_NO_INDEX ? (fk_bytes){0} : fk_storage_value(world, index, row);
}

static bool is_left_out(const fk_world *world, uint32_t index, const fk_container_filter *filter) {
    return filter && fk_options_of(world, index)->type && !filter->keeps(filter->context, index);
}

static size_t align_of(const fk_world *world, uint32_t index, fk_bytes value) {
    const fk_registration *known = &world->registry->entries[index];
    return fk_max_size(known->options.type ? fk_block_align(value.data) : known->cell_align, 1);
}

fk_entity_snapshot *fk_snapshot_entity(fk_recycler *memory, const fk_world *world, fk_entity entity,
                                       fk_component_scope scope,
                                       const fk_container_filter *filter) {
    size_t count = 0, size = 0, align = sizeof(uint64_t);
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const fk_bytes value = value_in_scope(world, entity, index, scope);
        count += value.data != NULL;
        if (!value.data || is_left_out(world, index, filter)) continue;
        size = (size_t)fk_align_up(size, align_of(world, index, value)) + value.size;
        align = fk_max_size(align, align_of(world, index, value));
    }
    size_t at =
        (size_t)fk_align_up(sizeof(fk_entity_snapshot) + count * sizeof(fk_snapshot_item), align);
    fk_entity_snapshot *made = fk_allocate(fk_recycler_allocator(memory), at + size, align);
    if (!made) return NULL;
    *made = (fk_entity_snapshot){fk_world_parent(world, entity), fk_world_owner(world, entity), 0};
    for (uint32_t index = 1; made->count < count; index++) {
        const fk_bytes value = value_in_scope(world, entity, index, scope);
        if (!value.data) continue;
        fk_snapshot_item *item = &made->items[made->count++];
        *item = (fk_snapshot_item){index, 0, (uint32_t)value.size};
        if (is_left_out(world, index, filter)) continue;
        item->offset = (uint32_t)fk_align_up(at, align_of(world, index, value));
        memcpy((char *)made + item->offset, value.data, value.size);
        at = item->offset + value.size;
    }
    return made;
}

static fk_bytes bytes_of(const fk_entity_snapshot *snapshot, const fk_snapshot_item *item) {
    return item->offset ? (fk_bytes){(const char *)snapshot + item->offset, item->size}
                        : (fk_bytes){0};
}

fk_bytes fk_snapshot_value(const fk_entity_snapshot *snapshot, uint32_t index) {
    for (uint32_t i = 0; snapshot && i < snapshot->count && snapshot->items[i].index <= index; i++)
        if (snapshot->items[i].index == index) return bytes_of(snapshot, &snapshot->items[i]);
    return (fk_bytes){0};
}

typedef struct new_value {
    fk_entity entity;
    fk_component component;
    fk_bytes value;
} new_value;

static fk_status put_in_new_room(fk_world *world, void *context) {
    const new_value *v = context;
    fk_edit edit = fk_edit_begin(world);
    const fk_status status = fk_edit_reserve_component(&edit, v->entity, v->component, v->value);
    if (status != FK_OK)
        fk_edit_abandon(&edit);
    else if (fk_options_of(world, v->component.index)->type)
        fk_edit_put_container(&edit, v->entity, v->component, v->value);
    else
        memcpy(fk_edit_put(&edit, v->entity, v->component), v->value.data, v->value.size);
    return status;
}

fk_status fk_put_component(fk_world *world, fk_entity entity, uint32_t index, fk_bytes value) {
    const uint32_t row =
        fk_options_of(world, index)->type ? FK_NO_INDEX : fk_storage_row(world, index, entity);
    if (row == FK_NO_INDEX)
        return fk_attempt_with_reclaim(world, FK_MOVES_OWN, value.size, put_in_new_room,
                                       &(new_value){entity, {index}, value});
    memcpy(fk_storage_edit_cell(world, index, row), value.data, value.size);
    return FK_OK;
}

// The lists are added to, since the entity's other components may name some too.
fk_status fk_restore_entity(fk_world *world, fk_entity entity, const fk_entity_snapshot *snapshot,
                            fk_component_scope scope) {
    const fk_snapshot_item *item = snapshot->items, *end = item + snapshot->count;
    const uint32_t lists = world->registry->lists;
    fk_status status = FK_OK;
    (void)fk_world_set_owner(world, entity, snapshot->owner);
    for (uint32_t index = 1; index < world->registry->count && status == FK_OK; index++) {
        const bool is_listed = item < end && item->index == index;
        const fk_bytes value = is_listed ? bytes_of(snapshot, item++) : (fk_bytes){0};
        if (index == lists || !is_in_scope(world, index, scope)) continue;
        if (value.data) status = fk_put_component(world, entity, index, value);
        if (!is_listed) (void)fk_storage_remove(world, index, entity);
    }
    if (status != FK_OK || !lists) return status;
    fk_release_idle_store(world, entity);
    const fk_header *store = fk_snapshot_value(snapshot, lists).data;
    status = store ? fk_complete_lists(world, entity, store) : FK_OK;
    return status == FK_NOT_FOUND ? FK_OK : status;
}

static fk_status make_room_to_revive(fk_world *world, void *entity) {
    return fk_world_make_room_for(world, *(const fk_entity *)entity, 1);
}

fk_status fk_revive_entity(fk_world *world, fk_entity entity) {
    if (fk_world_is_alive(world, entity)) return FK_OK;
    const fk_status status =
        fk_attempt_with_reclaim(world, FK_MOVES_OWN, 0, make_room_to_revive, &entity);
    if (status == FK_OK) fk_world_adopt(world, entity);
    return status;
}

static void map_struct(const fk_schema *schema, fk_bytes value, const fk_id_mapping *mapping) {
    const fk_field whole = fk_field_of_schema(schema);
    fk_lone_step lone;
    fk_map_ids(fk_compile_alone(&whole, FK_FORM_EXACT, &lone), (void *)value.data, mapping);
}

static fk_status map_container(fk_world *world, fk_entity entity, uint32_t index, fk_bytes block,
                               const fk_id_mapping *mapping, fk_recycler *memory) {
    const fk_component_options *options = fk_options_of(world, index);
    const fk_codec_options listing = fk_codec_options_of(options);
    fk_codec codec;
    fk_container mapped = {0};
    fk_status status = fk_codec_init(&codec, options->type, &listing, FK_TO_INSPECT);
    if (status == FK_OK)
        status =
            fk_map_ids_in_block(&codec, block, mapping, fk_recycler_allocator(memory), &mapped);
    if (status == FK_OK && mapped.block)
        status = fk_put_component(world, entity, index, fk_container_bytes(&mapped));
    fk_container_free(&mapped);
    // Two keys would become one, so the old ids stay.
    return status == FK_EXISTS ? FK_OK : status;
}

fk_status fk_map_ids_on(fk_world *world, fk_entity entity, fk_component_scope scope,
                        const fk_id_mapping *mapping, fk_recycler *memory) {
    fk_status status = FK_OK;
    for (uint32_t index = 1; index < world->registry->count && status == FK_OK; index++) {
        const fk_registration *known = &world->registry->entries[index];
        if (!(known->ids & FK_HAS_ENTITIES) || index == world->registry->lists) continue;
        const fk_bytes value = value_in_scope(world, entity, index, scope);
        if (value.data && known->options.type)
            status = map_container(world, entity, index, value, mapping, memory);
        else if (value.data)
            map_struct(known->options.schema,
                       fk_edit_component_bytes(world, entity, (fk_component){index}), mapping);
    }
    return status;
}

void fk_map_ids_in_snapshot(const fk_world *world, fk_entity_snapshot *snapshot,
                            const fk_id_mapping *mapping) {
    for (uint32_t i = 0; snapshot && i < snapshot->count; i++) {
        const fk_registration *known = &world->registry->entries[snapshot->items[i].index];
        if (known->ids & FK_HAS_ENTITIES && known->options.schema)
            map_struct(known->options.schema, bytes_of(snapshot, &snapshot->items[i]), mapping);
    }
}

fk_blend fk_blend_of(const fk_snapshot_blend *blend, uint32_t index) {
    fk_blend made;
    for (size_t i = 0; i < FK_BLEND_STATES; i++)
        made.states[i] = fk_snapshot_value(blend->states[i], index).data;
    memcpy(made.ticks, blend->ticks, sizeof made.ticks);
    return made;
}

void fk_move_entity(const fk_played_components *components, const fk_snapshot_blend *blend,
                    double ticks, fk_world *world, fk_entity entity) {
    const fk_entity_snapshot *from = blend->states[FK_FROM];
    for (uint32_t i = 0; from && ticks != 0 && i < from->count; i++) {
        const uint32_t index = from->items[i].index;
        if (!fk_played(components, index)->has_floats) continue;
        const fk_blend one = fk_blend_of(blend, index);
        fk_add_motion(fk_played(components, index), &one, ticks,
                      fk_world_edit(world, entity, (fk_component){index}));
    }
}

void fk_learn_entity_speeds(const fk_played_components *components,
                            const fk_snapshot_blend *blend) {
    const fk_entity_snapshot *before = blend->states[FK_BEFORE];
    for (uint32_t i = 0; before && i < before->count; i++) {
        const uint32_t index = before->items[i].index;
        if (!fk_played(components, index)->has_floats) continue;
        const fk_blend one = fk_blend_of(blend, index);
        fk_learn_speeds(fk_played(components, index), &one);
    }
}
