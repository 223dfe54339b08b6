// Adds copies of entities under new ids. It is one batch of edits (edit.h): the ids are worked out
// before anything is spawned, and each value is staged with them in scratch memory.
#include "base/errors/problem.h"
#include "codec/ids.h"
#include "containers/swap.h"
#include "world/edit.h"
#include "world/layout.h"
#include "world/lists.h"
#include "world/room.h"

#include <firkin/import.h>

typedef struct imported {
    fk_entity from, to;
    fk_entity parent;    ///< In `to`, or null for a root.
    fk_container *store; ///< Of its lists, or NULL.
    bool has_children;
} imported;

#define FK_NAME imported_list
#define FK_VALUE imported
#include <firkin/array.h>

#define FK_NAME import_places
#define FK_KEY fk_entity
#define FK_VALUE uint32_t
#include <firkin/map.h>

typedef struct staged_value {
    struct staged_value *next;
    fk_entity entity;
    fk_component component;
    fk_bytes value;
} staged_value;

typedef struct importer {
    fk_world *to;
    const fk_world *from;
    const fk_import_options *options;
    fk_problem *problem;
    imported_list entities; ///< The roots, and then each one's children in their order.
    import_places places;   ///< In that list, by the old id.
    uint32_t spawns[2];     ///< Shared and local.
    imported *current;
    fk_row_tally rows; ///< Of the structs or tags that are being staged.
    fk_status list_status;
    staged_value *first, **end;
    fk_edit edit;
    fk_workspace *memory;
} importer;

// Finding the entities

// A root that is listed twice, or that descends from another, is taken once. Its place is
// FK_NO_INDEX until then.
static fk_status take(importer *m, fk_entity entity, fk_entity parent) {
    const bool is_local =
        m->options->are_local || m->to->client_count || fk_entity_is_local(entity);
    const fk_status status =
        import_places_put(&m->places, entity, (uint32_t)imported_list_count(&m->entities));
    const fk_entity id = fk_upcoming_entity(m->to, is_local, m->spawns[is_local]++);
    return status == FK_OK
               ? imported_list_push(&m->entities, (imported){entity, id, parent, NULL, false})
               : status;
}

// A shared entity does not go with a local parent, or shared ids would depend on local entities.
static bool goes_with(fk_entity child, fk_entity parent) {
    return parent.bits && (fk_entity_is_local(child) || !fk_entity_is_local(parent));
}

static fk_entity bringer_of(const importer *m, fk_entity entity) {
    const fk_entity parent = fk_world_parent(m->from, entity);
    return goes_with(entity, parent) ? parent : (fk_entity){0};
}

static bool has_listed_ancestor(const importer *m, fk_entity entity) {
    while (import_places_count(&m->places) > 1 && (entity = bringer_of(m, entity)).bits)
        if (import_places_contains(&m->places, entity)) return true;
    return false;
}

static fk_status take_listed(importer *m) {
    const fk_entity *roots = m->options->roots, *end = roots + m->options->root_count;
    fk_status status = FK_OK;
    for (const fk_entity *root = roots; root < end && status == FK_OK; root++) {
        if (fk_is_singleton(*root))
            return fk_fail(m->problem, FK_INVALID, "the singleton cannot be imported");
        if (!fk_world_is_alive(m->from, *root))
            return fk_fail(m->problem, FK_NOT_FOUND, "root %lu is not alive",
                           (unsigned long)(root - roots));
        status = import_places_put(&m->places, *root, FK_NO_INDEX);
    }
    for (const fk_entity *root = roots; root < end && status == FK_OK; root++)
        if (*import_places_find(&m->places, *root) == FK_NO_INDEX && !has_listed_ancestor(m, *root))
            status = take(m, *root, (fk_entity){0});
    return fk_explain(m->problem, status);
}

static fk_status take_all(importer *m) {
    fk_status status = FK_OK;
    for (uint32_t is_local = 0; is_local < 2; is_local++) {
        const uint32_t end = fk_entity_table_of(m->from, is_local)->slot_counts.end;
        for (uint32_t slot = !is_local; slot < end && status == FK_OK; slot++) {
            const fk_entity entity = fk_entity_in_slot(m->from, is_local << 31 | slot);
            if (entity.bits && !bringer_of(m, entity).bits)
                status = take(m, entity, (fk_entity){0});
        }
    }
    return fk_explain(m->problem, status);
}

// Such a child is a root, if it is imported at all.
static void keep_local_parent(importer *m, fk_entity child, fk_entity parent) {
    const uint32_t *place = import_places_find(&m->places, child);
    if (place && !m->options->parent.bits) imported_list_at(&m->entities, *place)->parent = parent;
}

static fk_status take_descendants(importer *m) {
    fk_status status = FK_OK;
    for (size_t i = 0; i < imported_list_count(&m->entities) && status == FK_OK; i++) {
        const imported parent = *imported_list_at(&m->entities, i);
        const fk_entity first = fk_world_first_child(m->from, parent.from);
        imported_list_at(&m->entities, i)->has_children = first.bits != 0;
        for (fk_entity child = first; child.bits && status == FK_OK;) {
            if (goes_with(child, parent.from))
                status = take(m, child, parent.to);
            else
                keep_local_parent(m, child, parent.to);
            child = fk_family_of(m->from, child)->next;
            if (child.bits == first.bits) break;
        }
    }
    return fk_explain(m->problem, status);
}

static fk_entity new_id_of(const importer *m, fk_entity entity) {
    const uint32_t *place = import_places_find(&m->places, entity);
    if (place) return imported_list_at(&m->entities, *place)->to;
    const bool stays = fk_is_singleton(entity) || m->options->outside_ids == FK_OUTSIDE_KEEP;
    return stays ? entity : (fk_entity){0};
}

// Staging their values

static uint64_t map_id(void *context, const fk_field *field, uint64_t id);

static fk_status import_list(importer *m, const fk_field *element, uint64_t *id) {
    imported *owner = m->current;
    const fk_bytes list = fk_list_find(fk_store_of(m->from, owner->from), *id);
    if (!fk_list_is_sound(element, list)) return FK_NOT_FOUND;
    if (!owner->store) {
        owner->store = fk_workspace_take(m->memory, sizeof(fk_container), FK_ALIGNOF(fk_container));
        if (!owner->store || fk_store_init(owner->store, fk_workspace_allocator(m->memory), 0, 0))
            return FK_NO_MEMORY;
    }
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *step = fk_compile(element, FK_FORM_EXACT, &room);
    const size_t count = list.size / step->size;
    if (!(step->traits & FK_HAS_ENTITIES))
        return fk_list_intern(id, owner->store, element, list.data, count, m->memory);
    char *copy = fk_workspace_take(m->memory, list.size, FK_MAX_LIST_ALIGN);
    if (!copy) return FK_NO_MEMORY;
    memcpy(copy, list.data, list.size);
    for (size_t at = 0; at < list.size; at += step->size)
        fk_map_ids(step, copy + at, &(fk_id_mapping){FK_HAS_ENTITIES, map_id, m, false});
    return fk_list_intern(id, owner->store, element, copy, count, m->memory);
}

static uint64_t map_id(void *context, const fk_field *field, uint64_t id) {
    importer *m = context;
    if (!field->element) return new_id_of(m, (fk_entity){id}).bits;
    if (m->list_status == FK_OK) m->list_status = import_list(m, field->element, &id);
    return id;
}

FK_INLINE fk_status stage(importer *m, fk_entity entity, uint32_t index, fk_bytes value) {
    staged_value *made = fk_workspace_take(m->memory, sizeof *made, FK_ALIGNOF(staged_value));
    if (!made) return FK_NO_MEMORY;
    *made = (staged_value){NULL, entity, {index}, value};
    *m->end = made;
    m->end = &made->next;
    return fk_options_of(m->to, index)->type
               ? fk_edit_reserve_component(&m->edit, entity, made->component, value)
               : fk_tally_row(&m->edit, &m->rows, entity);
}

// `codec` is ready if the component has ids, but for a struct it has only its value's step.
static fk_status stage_value(importer *m, uint32_t index, const fk_codec *codec, fk_bytes value) {
    const fk_registration *known = &m->to->registry->entries[index];
    const fk_id_mapping mapping = {known->ids, map_id, m,
                                   m->options->outside_ids == FK_OUTSIDE_DROP_KEYS};
    fk_status status = FK_OK;
    if (known->options.type && known->ids) {
        fk_container mapped;
        status =
            fk_map_ids_in_block(codec, value, &mapping, fk_workspace_allocator(m->memory), &mapped);
        if (mapped.block) value = fk_container_bytes(&mapped);
    } else if (known->options.schema && (known->ids || m->from == m->to)) {
        // Reserving moves a world's own structs, though not its containers.
        void *copy = fk_workspace_take(m->memory, value.size, known->cell_align);
        if (!copy) return FK_NO_MEMORY;
        fk_copy_element(copy, value.data, value.size);
        value.data = copy;
        if (known->ids) fk_map_ids(codec->value.step, copy, &mapping);
    }
    if (status == FK_OK) status = m->list_status;
    return status == FK_OK ? stage(m, m->current->to, index, value) : status;
}

static fk_status stage_values(importer *m, uint32_t index, uint32_t source) {
    const fk_component_options *options = fk_options_of(m->to, index);
    const fk_codec_options listing = fk_codec_options_of(options);
    fk_codec codec;
    fk_field whole;
    fk_status status = FK_OK;
    if (m->to->registry->entries[index].ids && options->type) {
        status = fk_codec_init(&codec, options->type, &listing, FK_TO_INSPECT);
    } else if (m->to->registry->entries[index].ids) {
        fk_step_room room = fk_room_in(&codec.steps);
        whole = fk_field_of_schema(options->schema);
        codec.value.step = fk_compile(&whole, FK_FORM_EXACT | FK_FORM_UNCHECKED, &room);
    }
    const imported *end = imported_list_data(&m->entities) + imported_list_count(&m->entities);
    m->rows = (fk_row_tally){.index = index};
    for (; m->current < end && status == FK_OK; m->current++) {
        const uint32_t row = fk_storage_row(m->from, source, m->current->from);
        if (row != FK_NO_INDEX)
            status = stage_value(m, index, &codec, fk_storage_value(m->from, source, row));
    }
    if (status == FK_OK) status = fk_reserve_tallied(&m->edit, &m->rows);
    if (status == FK_EXISTS)
        return fk_fail(m->problem, FK_MISMATCH,
                       "%s: two of its keys name entities that are not imported", options->name);
    if (status == FK_NOT_FOUND)
        return fk_fail(m->problem, FK_INVALID, "%s: " FK_MISSING_LIST, options->name);
    return fk_explain(m->problem, status);
}

// Moves on to the first entity that has the component. False if none has.
static bool seek_holder(importer *m, uint32_t source) {
    if (fk_storage_count(m->from, source) == 0) return false;
    const fk_pages pages = fk_storage_pages(m->from, source);
    const imported *end = imported_list_data(&m->entities) + imported_list_count(&m->entities);
    for (m->current = imported_list_data(&m->entities); m->current < end; m->current++) {
        const uint32_t slot = (uint32_t)m->current->from.bits;
        if (fk_page_has(fk_page_in(m->from, pages, fk_page_number(slot)), slot)) return true;
    }
    return false;
}

static fk_status stage_component(importer *m, uint32_t source) {
    if (!fk_is_users_storage(m->from, source) || !seek_holder(m, source)) return FK_OK;
    const fk_registration *known = &m->from->registry->entries[source];
    if (source < m->to->registry->count &&
        m->to->registry->entries[source].signature == known->signature)
        return stage_values(m, source, source);
    const char *name = known->options.name;
    const uint32_t index = fk_namesake(m->to, m->from, source);
    if (index && fk_layouts_match(&known->options, fk_options_of(m->to, index)))
        return stage_values(m, index, source);
    if (!index && fk_is_retired(m->to->registry->retired, &(fk_path){.name = name})) return FK_OK;
    return fk_fail(m->problem, FK_MISMATCH, "%s: %s", name,
                   index ? "the worlds have different types of that name"
                         : "the world neither knows it nor has retired it");
}

static fk_status stage_store(importer *m, const imported *entity) {
    fk_container tight;
    const fk_status status =
        fk_store_copy(&tight, fk_workspace_allocator(m->memory), entity->store->block, 0, 0);
    return status == FK_OK
               ? stage(m, entity->to, m->to->registry->lists, fk_container_bytes(&tight))
               : status;
}

static fk_status reserve_families_and_stores(importer *m) {
    fk_row_tally families = {.index = FK_FAMILIES};
    const fk_entity top = m->options->parent;
    fk_status status = top.bits ? fk_tally_row(&m->edit, &families, top) : FK_OK;
    imported *e = imported_list_data(&m->entities);
    for (const imported *end = e + imported_list_count(&m->entities); e < end && status == FK_OK;
         e++) {
        if (!e->parent.bits) e->parent = top;
        if (e->parent.bits || e->has_children) status = fk_tally_row(&m->edit, &families, e->to);
        if (status == FK_OK && e->store) status = stage_store(m, e);
    }
    return status == FK_OK ? fk_reserve_tallied(&m->edit, &families) : status;
}

static fk_status prepare(importer *m) {
    const fk_allocator allocator = fk_workspace_allocator(m->memory);
    const size_t guess =
        m->options->roots ? m->options->root_count : fk_world_entity_count(m->from);
    fk_status status = imported_list_init(&m->entities, allocator, fk_max_size(guess, 12));
    if (status == FK_OK) status = import_places_init(&m->places, allocator, fk_max_size(guess, 12));
    if (status != FK_OK) return fk_explain(m->problem, status);
    status = m->options->roots ? take_listed(m) : take_all(m);
    if (status == FK_OK) status = take_descendants(m);
    for (size_t is_local = 0; is_local < 2 && status == FK_OK; is_local++)
        status = fk_explain(m->problem,
                            fk_world_make_room_to_spawn(m->to, is_local, m->spawns[is_local]));
    for (uint32_t source = 1; source < m->from->registry->count && status == FK_OK; source++)
        status = stage_component(m, source);
    return status == FK_OK ? fk_explain(m->problem, reserve_families_and_stores(m)) : status;
}

static void commit_value(importer *m, const staged_value *staged) {
    const uint32_t index = staged->component.index;
    const fk_registration *known = &m->to->registry->entries[index];
    if (known->options.type) {
        fk_edit_put_container(&m->edit, staged->entity, staged->component, staged->value);
        return;
    }
    void *cell = fk_storage_push(m->to, staged->entity, staged->component, known->cell_size,
                                 known->cell_align);
    fk_copy_element(cell ? cell : fk_edit_put(&m->edit, staged->entity, staged->component),
                    staged->value.data, staged->value.size);
}

// The list does not have the children of a local entity in their order, since some are roots.
static void join_children(const importer *m, const imported *parent) {
    for (fk_entity child = fk_world_first_child(m->from, parent->from); child.bits;
         child = fk_world_next_sibling(m->from, child)) {
        const uint32_t *place = import_places_find(&m->places, child);
        const imported *own = place ? imported_list_at(&m->entities, *place) : NULL;
        if (own && own->parent.bits == parent->to.bits) fk_family_join(m->to, own->to, parent->to);
    }
}

static void commit(importer *m) {
    const imported *first = imported_list_data(&m->entities),
                   *end = first + imported_list_count(&m->entities);
    for (const imported *e = first; e < end; e++) {
        const fk_entity made =
            fk_entity_is_local(e->to) ? fk_world_spawn_local(m->to) : fk_world_spawn(m->to);
        FK_ASSERT(made.bits == e->to.bits, "a spawn gives the id that was expected");
        const uint32_t owner = fk_world_owner(m->from, e->from);
        if (owner != FK_NO_OWNER) (void)fk_world_set_owner(m->to, made, owner);
    }
    for (const imported *e = first; e < end; e++) {
        if (e->parent.bits &&
            (!fk_entity_is_local(e->parent) || e->parent.bits == m->options->parent.bits))
            fk_family_join(m->to, e->to, e->parent);
        if (e->has_children && fk_entity_is_local(e->to)) join_children(m, e);
    }
    for (const staged_value *at = m->first; at; at = at->next) commit_value(m, at);
}

static fk_status check_call(const fk_world *to, const fk_world *from,
                            const fk_import_options *options, fk_problem *problem) {
    if (!to->is_writable || (options->root_count && !options->roots) ||
        (unsigned)options->outside_ids > FK_OUTSIDE_KEEP || fk_is_singleton(options->parent))
        return fk_explain(problem, FK_INVALID);
    if (from->registry->count > 1 && !fk_registry_signature(from->registry))
        return fk_fail(problem, FK_INVALID, "a save's own world goes through fk_world_import_save");
    const uintptr_t base = (uintptr_t)to->front.host.base;
    if ((uintptr_t)options->roots - base < fk_world_used(to) ||
        (uintptr_t)options->added - base < fk_world_used(to))
        return fk_fail(problem, FK_INVALID,
                       "a list of entities lies in the world, which may move it");
    if (options->parent.bits && !fk_world_is_alive(to, options->parent))
        return fk_fail(problem, FK_NOT_FOUND, "the parent is not alive");
    return FK_OK;
}

static void report_ids(const importer *m, fk_entity *first) {
    const fk_import_options *options = m->options;
    const bool has_any = !imported_list_is_empty(&m->entities);
    const fk_entity id = options->root_count ? new_id_of(m, options->roots[0])
                         : has_any           ? imported_list_at(&m->entities, 0)->to
                                             : (fk_entity){0};
    for (size_t i = 0; options->added && i < options->root_count; i++)
        options->added[i] = new_id_of(m, options->roots[i]);
    if (first) *first = id;
}

typedef struct import_call {
    const fk_world *from;
    const fk_import_options *options;
    fk_allocator scratch;
    fk_entity *first;
    fk_problem *problem;
    size_t entity_count; ///< As the last attempt found it.
} import_call;

static fk_status attempt(fk_world *to, void *context) {
    import_call *call = context;
    fk_workspace memory;
    fk_workspace_begin(&memory, call->scratch, UINT64_MAX);
    importer m = {
        to, call->from, call->options, call->problem, .edit = fk_edit_begin(to), .memory = &memory};
    m.end = &m.first;
    const fk_status status = prepare(&m);
    if (status == FK_OK) {
        commit(&m);
        report_ids(&m, call->first);
    } else {
        fk_edit_abandon(&m.edit);
        call->entity_count = (size_t)m.spawns[0] + m.spawns[1];
    }
    return fk_workspace_end(&memory, status);
}

fk_status fk_world_import(fk_world *to, const fk_world *from, const fk_import_options *options,
                          fk_allocator scratch, fk_entity *first, fk_problem *problem) {
    static const fk_import_options everything = {.roots = NULL};
    if (!options) options = &everything;
    fk_status status =
        scratch.resize ? check_call(to, from, options, problem) : fk_explain(problem, FK_INVALID);
    if (status != FK_OK) return status;
    fk_problem latest; // The caller's is not written if a later attempt succeeds.
    latest.text[0] = 0;
    import_call call = {from, options, scratch, first, &latest, 0};
    status = attempt(to, &call);
    if (status == FK_FULL)
        status = fk_reclaim_and_retry(to, FK_MOVES_OWN,
                                      (uint64_t)call.entity_count * FK_ENTITY_SIZE, attempt, &call);
    return status == FK_OK ? FK_OK : fk_fail(problem, status, "%s", latest.text);
}
