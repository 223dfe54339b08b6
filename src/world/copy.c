// Copies chosen entities between worlds.
#include "world/births.h"
#include "world/edit.h"
#include "world/layout.h"
#include "world/lists.h"
#include "world/room.h"

typedef struct copier {
    fk_world *to;
    const fk_world *from;
    const fk_entity *entities, *end;
    fk_edit edit;
    bool destroys;
} copier;

static bool is_copied(const copier *c, fk_entity entity) {
    return fk_world_is_alive(c->from, entity);
}

// The entity of `to` that has to go on account of this one, or null.
static fk_entity doomed_by(const copier *c, fk_entity entity) {
    if (!is_copied(c, entity)) return fk_world_is_alive(c->to, entity) ? entity : (fk_entity){0};
    fk_entity holder = fk_entity_in_slot(c->to, (uint32_t)entity.bits);
    return holder.bits == entity.bits ? (fk_entity){0} : holder;
}

static fk_status reserve_entities(copier *c) {
    fk_status status = FK_OK;
    for (const fk_entity *e = c->entities; e < c->end && status == FK_OK; e++) {
        c->destroys |= doomed_by(c, *e).bits != 0;
        if (!is_copied(c, *e)) continue;
        status = fk_edit_reserve_entity(&c->edit, *e);
        const fk_entity parent = fk_world_parent(c->from, *e);
        if (status == FK_OK && parent.bits) status = fk_edit_reserve_parent(&c->edit, *e, parent);
    }
    return status;
}

// Then its store is added to, which nothing can see, and not replaced.
static bool keeps_own_lists(const copier *c, fk_entity entity) {
    for (uint32_t index = 1; index < c->to->registry->count; index++)
        if (fk_has_lists(c->to, index) && fk_world_has(c->to, entity, (fk_component){index}) &&
            !fk_namesake(c->from, c->to, index))
            return true;
    return false;
}

static bool is_left_alone(const copier *c, fk_component own, fk_entity entity) {
    return own.index == c->to->registry->lists && keeps_own_lists(c, entity);
}

// Adding to a store may take a row at once, so that comes before any are reserved.
static fk_status reserve_component(copier *c, fk_component own, fk_component source) {
    fk_status status = FK_OK;
    for (const fk_entity *e = c->entities; e < c->end && status == FK_OK; e++)
        if (is_left_alone(c, own, *e))
            status = fk_add_lists(c->to, *e, fk_component_bytes(c->from, *e, source).data);
    for (const fk_entity *e = c->entities; e < c->end && status == FK_OK; e++) {
        const fk_bytes value = fk_component_bytes(c->from, *e, source);
        if (value.data && !is_left_alone(c, own, *e))
            status = fk_edit_reserve_component(&c->edit, *e, own, value);
    }
    return status;
}

static fk_status reserve(fk_world *to, void *context) {
    copier *c = context;
    c->edit = fk_edit_begin(to);
    fk_status status = reserve_entities(c);
    for (uint32_t index = 1, source; index < to->registry->count && status == FK_OK; index++)
        if ((source = fk_namesake(c->from, to, index)) != 0)
            status = reserve_component(c, (fk_component){index}, (fk_component){source});
    if (status != FK_OK) fk_edit_abandon(&c->edit);
    return status;
}

// Those that are copied leave their parents first, so that no destruction takes them along.
static void commit_entities(const copier *c) {
    const uint64_t last_birth = c->to->last_birth;
    for (const fk_entity *e = c->entities; e < c->end; e++)
        if (is_copied(c, *e) &&
            (c->destroys || fk_world_parent(c->to, *e).bits != fk_world_parent(c->from, *e).bits))
            fk_family_leave(c->to, *e);
    for (const fk_entity *e = c->entities; e < c->end && c->destroys; e++)
        (void)fk_world_destroy(c->to, doomed_by(c, *e));
    for (const fk_entity *e = c->entities; e < c->end; e++) {
        if (!is_copied(c, *e)) continue;
        if (!fk_world_is_alive(c->to, *e))
            fk_world_adopt(c->to, *e);
        else if (!fk_is_spawned_after(fk_world_birth(c->to, *e), last_birth))
            fk_renew_birth(c->to, c->from, *e);
        (void)fk_world_set_owner(c->to, *e, fk_world_owner(c->from, *e));
    }
    for (const fk_entity *e = c->entities; e < c->end; e++)
        if (is_copied(c, *e)) (void)fk_world_set_parent(c->to, *e, fk_world_parent(c->from, *e));
}

static void commit_component(copier *c, fk_component own, fk_component source) {
    for (const fk_entity *e = c->entities; e < c->end; e++) {
        const fk_bytes value = fk_component_bytes(c->from, *e, source);
        if (is_left_alone(c, own, *e)) continue;
        if (!value.data)
            (void)fk_storage_remove(c->to, own.index, *e);
        else if (fk_options_of(c->to, own.index)->type)
            fk_edit_put_container(&c->edit, *e, own, value);
        else
            memcpy(fk_edit_put(&c->edit, *e, own), value.data, value.size);
    }
}

fk_status fk_world_copy_entities(fk_world *to, const fk_world *from, const fk_entity *entities,
                                 size_t count) {
    if (!to->is_writable || (count && !entities)) return FK_INVALID;
    if (to == from || count == 0) return FK_OK;
    // A list in one of its own components could move or be overwritten meanwhile.
    if ((uintptr_t)entities - (uintptr_t)to->front.host.base < fk_world_used(to)) return FK_INVALID;
    for (uint32_t index = 1, source; index < to->registry->count; index++)
        if ((source = fk_namesake(from, to, index)) != 0 &&
            !fk_layouts_match(fk_options_of(from, source), fk_options_of(to, index)))
            return FK_MISMATCH;
    copier c = {to, from, .entities = entities, .end = entities + count};
    const fk_status status =
        fk_attempt_with_reclaim(to, FK_MOVES_OWN, (uint64_t)count * FK_ENTITY_SIZE, reserve, &c);
    if (status != FK_OK) return status;

    commit_entities(&c);
    for (uint32_t index = 1, source; index < to->registry->count; index++)
        if ((source = fk_namesake(from, to, index)) != 0)
            commit_component(&c, (fk_component){index}, (fk_component){source});
    for (size_t i = 0; to->registry->lists && i < count; i++)
        fk_release_idle_store(to, entities[i]);
    return FK_OK;
}
