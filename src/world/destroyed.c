#include "world/destroyed.h"

#include "world/family.h"
#include "world/lists.h"

typedef struct kept_component {
    const struct kept_component *next;
    uint32_t index;
    fk_bytes value;
} kept_component;

struct fk_destroyed {
    const fk_destroyed *next;
    const fk_world *world; // For its registry.
    fk_entity entity;
    const kept_component *components;
};

static bool keep_component(fk_destroyed *owner, uint32_t index, fk_bytes value,
                           fk_workspace *memory) {
    const fk_registration *known = &owner->world->registry->entries[index];
    const size_t align = known->options.type ? fk_block_align(value.data) : known->cell_align;
    kept_component *made = fk_workspace_take(memory, sizeof *made, FK_ALIGNOF(kept_component));
    void *copy = made && value.size ? fk_workspace_take(memory, value.size, align) : made;
    if (!copy) return false;
    *made = (kept_component){
        owner->components, index, {memcpy(copy, value.data, value.size), value.size}};
    owner->components = made;
    return true;
}

static bool keep_components(fk_destroyed *owner, fk_workspace *memory) {
    const fk_world *world = owner->world;
    bool names_lists = false;
    for (uint32_t index = 1; index < world->registry->count; index++) {
        const bool is_own = fk_entity_is_local(owner->entity) ||
                            fk_options_of(world, index)->send == FK_SEND_NOBODY;
        if (!is_own || !fk_is_users_storage(world, index)) continue;
        const fk_bytes value = fk_component_bytes(world, owner->entity, (fk_component){index});
        if (!value.data) continue;
        if (!keep_component(owner, index, value, memory)) return false;
        names_lists |= fk_has_lists(world, index);
    }
    const fk_header *store = names_lists ? fk_store_of(world, owner->entity) : NULL;
    return !store || keep_component(owner, world->registry->lists,
                                    fk_bytes_of_block(fk_store_type(), store), memory);
}

bool fk_keep_own_components(const fk_world *world, fk_entity entity, fk_workspace *memory,
                            const fk_destroyed **first) {
    const fk_destroyed **end = first;
    *first = NULL;
    for (fk_entity at = entity; at.bits; at = fk_next_through_locals(world, entity, at)) {
        if (at.bits != entity.bits && !fk_entity_is_local(at)) continue;
        fk_destroyed found = {.world = world, .entity = at};
        if (!keep_components(&found, memory)) return false;
        if (!found.components) continue;
        fk_destroyed *made = fk_workspace_take(memory, sizeof *made, FK_ALIGNOF(fk_destroyed));
        if (!made) return false;
        *made = found;
        *end = made;
        end = &made->next;
    }
    return true;
}

const fk_destroyed *fk_destroyed_next(const fk_destroyed *destroyed) {
    return destroyed ? destroyed->next : NULL;
}

fk_entity fk_destroyed_entity(const fk_destroyed *destroyed) {
    return destroyed ? destroyed->entity : (fk_entity){0};
}

static fk_bytes value_of(const fk_destroyed *destroyed, uint32_t index) {
    for (const kept_component *kept = destroyed ? destroyed->components : NULL; kept;
         kept = kept->next)
        if (kept->index == index) return kept->value;
    return (fk_bytes){0};
}

bool fk_destroyed_has(const fk_destroyed *destroyed, fk_component component) {
    return value_of(destroyed, component.index).data != NULL;
}

const void *fk_destroyed_get(const fk_destroyed *destroyed, fk_component component) {
    const void *value = value_of(destroyed, component.index).data;
    return value && fk_options_of(destroyed->world, component.index)->schema ? value : NULL;
}

const fk_world *fk_world_of_destroyed(const fk_destroyed *destroyed) {
    return destroyed->world;
}

fk_bytes fk_destroyed_list(const fk_destroyed *destroyed, uint64_t id) {
    return fk_list_find(
        destroyed ? value_of(destroyed, destroyed->world->registry->lists).data : NULL, id);
}

fk_status fk_container_on_destroyed(fk_container *view, const fk_type *type,
                                    const fk_destroyed *destroyed, fk_component component) {
    const fk_bytes block = value_of(destroyed, component.index);
    if (!block.data) return FK_NOT_FOUND;
    if (!fk_is_of_type(destroyed->world, component, type)) return FK_MISMATCH;
    return fk_container_open_const(view, type, block);
}
