#include "world/lists.h"

#include "codec/ids.h"
#include "world/room.h"

#include <firkin/detail/entries.h>
#include <firkin/list.h>

static fk_component store_component(const fk_world *world) {
    return (fk_component){world->registry->lists};
}

const fk_header *fk_store_of(const fk_world *world, fk_entity entity) {
    const uint32_t *offset =
        fk_world_find_block(&world->front.host, entity, fk_index_of(store_component(world)));
    return offset ? fk_world_block(world, *offset) : NULL;
}

fk_status fk_store_open(fk_container *view, fk_world *world, fk_entity entity) {
    const fk_component component = store_component(world);
    if (fk_store_of(world, entity))
        return fk_container_edit(view, fk_store_type(), world, entity, component);
    return fk_container_add_to(view, fk_store_type(), world, entity, component,
                               &(fk_options){.align = FK_MAX_LIST_ALIGN});
}

void fk_release_idle_store(fk_world *world, fk_entity entity) {
    if (!fk_store_of(world, entity)) return;
    for (uint32_t index = 1; index < world->registry->count; index++)
        if (fk_has_lists(world, index) && fk_world_has(world, entity, (fk_component){index}))
            return;
    (void)fk_storage_remove(world, world->registry->lists, entity);
}

bool fk_visit_lists(const fk_component_options *options, fk_bytes value, bool only_sent,
                    fk_element_visitor visitor, void *context) {
    if (options->schema) {
        const fk_field whole = fk_field_of_schema(options->schema);
        fk_step_buffer buffer;
        fk_step_room room = fk_room_in(&buffer);
        return fk_visit_elements(fk_compile(&whole, only_sent ? 0 : FK_FORM_EXACT, &room),
                                 value.data, FK_HAS_LISTS, visitor, context);
    }
    fk_codec_options listing = fk_codec_options_of(options);
    listing.as_quantized = only_sent;
    fk_codec codec;
    return fk_codec_init(&codec, options->type, &listing, FK_TO_INSPECT) != FK_OK ||
           fk_visit_block(&codec, value, FK_HAS_LISTS, visitor, context);
}

// NOLINTBEGIN(readability-non-const-parameter): other visitors write to the id.

typedef struct list_checker {
    const fk_header *store;
    const fk_field *missing;
} list_checker;

static bool check_list(void *context, const fk_step *step, unsigned char *id) {
    list_checker *checker = context;
    const fk_bytes list = fk_list_find(checker->store, fk_load(id, step->size));
    if (!fk_list_is_sound(step->field->element, list)) checker->missing = step->field;
    return !checker->missing;
}

typedef struct list_collector {
    const fk_header *source, *other; ///< A list is taken from the first that has it.
    fk_container *live;
    size_t work;
    bool lacks_some, has_gained;
    fk_status status;
} list_collector;

static bool collect_list(void *context, const fk_step *step, unsigned char *at) {
    list_collector *c = context;
    const uint64_t id = fk_load(at, step->size);
    c->work++;
    if (fk_list_find(c->live->block, id).data) return true;
    fk_bytes list = fk_list_find(c->source, id);
    c->has_gained |= !list.data;
    if (!list.data) list = fk_list_find(c->other, id);
    const size_t align = fk_field_align(step->field->element);
    if (!list.data || list.size % align)
        c->lacks_some = true;
    else
        c->status = fk_list_put(c->live, id, list, align);
    return c->status == FK_OK;
}

// NOLINTEND(readability-non-const-parameter)

const fk_field *fk_missing_list(const fk_component_options *options, fk_bytes value, bool only_sent,
                                const fk_header *store) {
    list_checker checker = {store, NULL};
    (void)fk_visit_lists(options, value, only_sent, check_list, &checker);
    return checker.missing;
}

static fk_status collect(list_collector *c, const fk_world *world, fk_entity entity,
                         fk_workspace *memory) {
    c->source = fk_store_of(world, entity);
    c->status = fk_store_init(c->live, fk_workspace_allocator(memory), 0, 0);
    for (uint32_t index = 1; index < world->registry->count && c->status == FK_OK; index++) {
        if (!fk_has_lists(world, index)) continue;
        const fk_component_options *options = fk_options_of(world, index);
        const fk_bytes value = fk_component_bytes(world, entity, (fk_component){index});
        if (!value.data) continue;
        if (options->type) c->work += fk_block_count(value);
        (void)fk_visit_lists(options, value, false, collect_list, c);
    }
    return c->status;
}

fk_status fk_collect_lists(fk_container *live, const fk_world *world, fk_entity entity,
                           fk_workspace *memory) {
    return collect(&(list_collector){.live = live}, world, entity, memory);
}

fk_status fk_collect_lists_of_value(fk_container *live, const fk_component_options *options,
                                    fk_bytes value, const fk_header *source) {
    list_collector c = {source, .live = live};
    (void)fk_visit_lists(options, value, false, collect_list, &c);
    return c.status;
}

// The room to spare pays for the next collection: it grows with what is alive, and with the values
// that had to be looked at. It starts from what was there, since most lists are set once.
static fk_status make_store(fk_container *made, fk_world *world, const list_collector *c,
                            size_t spare_count, uint64_t spare_bytes) {
    return fk_store_copy(made, fk_world_allocator(world), c->live->block,
                         spare_count / 2 + c->work / 64, spare_bytes / 2 + c->work / 4);
}

// The entity has a row, or there is room for one.
static void replace_store(fk_world *world, fk_entity entity, const fk_container *made) {
    const uint32_t index = world->registry->lists, row = fk_storage_row(world, index, entity);
    uint32_t *offset = fk_storage_edit_cell(
        world, index, row == FK_NO_INDEX ? fk_storage_insert(world, index, entity) : row);
    if (row != FK_NO_INDEX) fk_tlsf_free(&world->tlsf, *offset);
    *offset = fk_world_offset(world, made->block);
}

static bool has_room(const fk_header *store, size_t count, uint64_t bytes) {
    return store && store->count + count <= store->capacity &&
           fk_store_bytes(store) + bytes <= store->byte_capacity;
}

// Adds one list, or the lists of a store, and drops the garbage if there is no room for them.
static fk_status add(fk_world *world, fk_entity entity, const fk_new_list *list, size_t align,
                     const fk_header *lists, fk_workspace *memory) {
    fk_container target;
    list_collector c = {.live = &target};
    const bool fits = has_room(fk_store_of(world, entity), list ? 1 : lists->count,
                               list ? fk_list_weight(list->bytes.size) : fk_store_bytes(lists));
    fk_status status =
        fits ? fk_store_open(&target, world, entity) : collect(&c, world, entity, memory);
    if (status != FK_OK) return status;
    const size_t count = fk_block_of(&target)->count;
    const uint64_t bytes = fk_store_bytes(fk_block_of(&target));
    status =
        list ? fk_list_put(&target, list->id, list->bytes, align) : fk_store_merge(&target, lists);
    if (status != FK_OK || fits) return status;
    fk_container made;
    if (!c.source) status = fk_storage_make_room(world, world->registry->lists, entity, 1);
    if (status == FK_OK) status = make_store(&made, world, &c, count, bytes);
    if (status == FK_OK) replace_store(world, entity, &made);
    return status;
}

static fk_status may_change_lists(const fk_world *world, fk_entity entity) {
    if (!world->is_writable || !world->registry->lists) return FK_INVALID;
    return fk_world_is_alive(world, entity) ? FK_OK : FK_NOT_FOUND;
}

static fk_status finish(fk_world *world, fk_workspace *memory, fk_status status) {
    const fk_status refusal = world->front.host.refusal;
    status = fk_workspace_end(memory, status);
    return status == FK_NO_MEMORY && refusal != FK_OK ? refusal : status;
}

// Marks the value of the entity in which the id lies, if there is one.
static bool mark_holder(const fk_world *world, fk_entity entity, const uint64_t *id) {
    for (uint32_t index = 1; index < world->registry->count; index++) {
        if (!fk_has_lists(world, index)) continue;
        const fk_bytes value = fk_component_bytes(world, entity, (fk_component){index});
        if ((uintptr_t)id - (uintptr_t)value.data >= value.size) continue;
        fk_storage_mark_value(world, index, fk_storage_row(world, index, entity));
        return true;
    }
    return false;
}

typedef struct assignment {
    fk_entity entity;
    uint64_t *id;
    const fk_field *element;
    const void *elements;
    size_t count;
} assignment;

static fk_status assign(fk_world *world, void *context) {
    const assignment *a = context;
    fk_workspace memory;
    fk_new_list list;
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    const uint64_t old = *a->id;
    fk_status status = fk_list_prepare(&list, fk_store_of(world, a->entity), a->element,
                                       a->elements, a->count, &memory);
    *a->id = 0; // So that the list which it replaces is garbage already.
    if (status == FK_OK && !fk_list_find(fk_store_of(world, a->entity), list.id).data)
        status = add(world, a->entity, &list, fk_field_align(a->element), NULL, &memory);
    *a->id = status == FK_OK ? list.id : old;
    return finish(world, &memory, status);
}

fk_status fk_world_set_list(fk_world *world, fk_entity entity, uint64_t *id,
                            const fk_field *element, const void *elements, size_t count) {
    const fk_status status = may_change_lists(world, entity);
    if (status != FK_OK) return status;
    if (!mark_holder(world, entity, id) || (count && !elements) ||
        fk_field_check_layout(
            &(fk_field){.kind = FK_DATA_HANDLE, .size = sizeof *id, .element = element}) != FK_OK)
        return FK_INVALID;
    return fk_attempt_with_reclaim(world, FK_MOVES_OWN, (uint64_t)count * element->size, assign,
                                   &(assignment){entity, id, element, elements, count});
}

fk_bytes fk_world_list(const fk_world *world, fk_entity entity, uint64_t id) {
    return fk_list_find(fk_store_of(world, entity), id);
}

fk_status fk_add_lists(fk_world *world, fk_entity entity, const fk_header *source) {
    if (!source) return FK_OK;
    fk_workspace memory;
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    return finish(world, &memory, add(world, entity, NULL, 0, source, &memory));
}

// Leaves `made` without a block if the entity has all that it names.
static fk_status make_completed_store(fk_container *made, fk_world *world, fk_entity entity,
                                      const fk_header *source, size_t new_rows) {
    fk_workspace memory;
    fk_container live;
    list_collector c = {.other = source, .live = &live};
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    fk_status status = collect(&c, world, entity, &memory);
    if (status == FK_OK && c.lacks_some) status = FK_NOT_FOUND;
    if (status == FK_OK && c.has_gained && !c.source)
        status = fk_storage_make_room(world, world->registry->lists, entity, new_rows);
    if (status == FK_OK && c.has_gained) status = make_store(made, world, &c, 0, 0);
    return finish(world, &memory, status);
}

typedef struct completion {
    fk_entity entity;
    const fk_header *source;
} completion;

static fk_status complete(fk_world *world, void *context) {
    const completion *c = context;
    fk_container made = {0};
    const fk_status status = make_completed_store(&made, world, c->entity, c->source, 1);
    if (status == FK_OK && made.block) replace_store(world, c->entity, &made);
    return status;
}

fk_status fk_complete_lists(fk_world *world, fk_entity entity, const fk_header *source) {
    return fk_attempt_with_reclaim(world, FK_MOVES_OWN, fk_store_bytes(source), complete,
                                   &(completion){entity, source});
}

// No store is replaced until all are made, since one entity's garbage is another's new list.
static fk_status share(fk_world *world, const fk_entity *entities, size_t count,
                       fk_workspace *memory) {
    fk_container all,
        *made = fk_workspace_take(memory, (uint64_t)count * sizeof *made, FK_ALIGNOF(fk_container));
    if (!made) return FK_NO_MEMORY;
    memset(made, 0, count * sizeof *made);
    fk_status status = fk_store_init(&all, fk_workspace_allocator(memory), 0, 0);
    for (size_t i = 0; i < count && status == FK_OK; i++)
        status = fk_store_merge(&all, fk_store_of(world, entities[i]));
    for (size_t i = 0; i < count && status == FK_OK; i++)
        status = make_completed_store(&made[i], world, entities[i], all.block, i + 1);
    for (size_t i = 0; i < count; i++) {
        if (status != FK_OK) fk_container_free(&made[i]);
        if (status == FK_OK && made[i].block) replace_store(world, entities[i], &made[i]);
    }
    return status;
}

typedef struct sharers {
    const fk_entity *entities;
    size_t count;
} sharers;

static fk_status attempt_to_share(fk_world *world, void *context) {
    const sharers *s = context;
    fk_workspace memory;
    fk_workspace_begin(&memory, fk_world_allocator(world), UINT64_MAX);
    return finish(world, &memory, share(world, s->entities, s->count, &memory));
}

fk_status fk_world_share_lists(fk_world *world, const fk_entity *entities, size_t count) {
    if (!world->is_writable || (count && !entities)) return FK_INVALID;
    for (size_t i = 0; i < count; i++)
        if (!fk_world_is_alive(world, entities[i])) return FK_NOT_FOUND;
    if (!world->registry->lists) return FK_OK;
    return fk_attempt_with_reclaim(world, FK_MOVES_OWN, (uint64_t)count * FK_ENTITY_SIZE,
                                   attempt_to_share, &(sharers){entities, count});
}
