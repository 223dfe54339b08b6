// Takes a batch through its steps, and makes room for it in a world that is nearly full.
#include "net/client/mirror.h"

#include "world/shrink.h"

// Destroys whatever else has the slot, and takes the entity from a parent that it is to lose.
// Returns whether the entity is in the world.
static bool release_entity(const fk_mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = fk_arriving_entity(arrival),
                    holder = fk_entity_in_slot(m->world, arrival->slot);
    const fk_state *old = arrival->old_state, *now = arrival->new_state;
    if (arrival->slot == 0 || !holder.bits) return holder.bits != 0;
    if (holder.bits != entity.bits)
        fk_destroy_with_locals(m->world, holder);
    else if ((fk_overwrites_all(m, arrival) || !fk_is_same_entity(old, now) ||
              old->parent.bits != now->parent.bits) &&
             fk_world_parent(m->world, entity).bits != now->parent.bits)
        fk_family_leave(m->world, entity);
    return holder.bits == entity.bits;
}

static void commit_entity(const fk_mirror *m, const fk_arrival *arrival) {
    const fk_entity entity = fk_arriving_entity(arrival);
    const fk_state *old = arrival->old_state, *now = arrival->new_state;
    const bool is_there = release_entity(m, arrival);
    if (arrival->slot == 0 || !now) return;
    if (!is_there) fk_world_adopt(m->world, entity);
    if (!is_there || fk_overwrites_all(m, arrival) || !fk_is_same_entity(old, now) ||
        old->owner != now->owner)
        (void)fk_world_set_owner(m->world, entity, now->owner);
}

// Whether it changes no more than the components and the owner of an entity that is in the world.
static bool leaves_entity_in_place(const fk_mirror *m, const fk_arrival *arrival) {
    const fk_state *old = arrival->old_state, *now = arrival->new_state;
    return !fk_overwrites_all(m, arrival) && fk_is_same_entity(old, now) &&
           old->parent.bits == now->parent.bits && old->order == now->order &&
           fk_world_is_alive(m->world, fk_arriving_entity(arrival));
}

static fk_status reserve_entities(fk_mirror *m) {
    fk_status status = FK_OK;
    FK_EACH_ARRIVAL (a, m)
        if (status == FK_OK && a->new_state)
            status = fk_edit_reserve_entity(&m->edit, fk_arriving_entity(a));
    return status == FK_OK ? fk_reserve_links(m) : status;
}

static fk_status reserve_each(fk_mirror *m) {
    fk_status status = FK_OK;
    if (m->reshapes) status = reserve_entities(m);
    return status == FK_OK ? fk_reserve_components(m) : status;
}

static fk_status reserve(fk_mirror *m) {
    m->edit = fk_edit_begin(m->world);
    const fk_status status = reserve_each(m);
    if (status != FK_OK) fk_edit_abandon(&m->edit);
    return status;
}

// It needs no room for gaps, for spare capacity or for a second copy of an array.
static fk_status reserve_compacted(fk_mirror *m, bool is_exact) {
    const fk_compiled_protocol *protocol = &m->client->protocol;
    m->client->shrinks_containers = true;
    for (uint32_t i = 0; i < protocol->component_count; i++)
        if (!protocol->components[i].is_lists)
            fk_shrink_shared_containers(m->world, protocol->components[i].id.index,
                                        m->fixes_containers);
    m->edit = fk_edit_begin_counting(m->world);
    fk_status status = reserve_each(m);
    if (status == FK_OK) status = fk_edit_grow_in_place(&m->edit, is_exact);
    if (status == FK_OK) status = reserve(m);
    if (status != FK_OK) fk_world_trim(m->world);
    return status;
}

// It needs no room for what the batch replaces either. A copy of the block undoes a failure.
static fk_status reserve_after_release(fk_mirror *m) {
    void *copy = fk_recycler_take(&m->client->memory, fk_world_used(m->world));
    if (!copy) return reserve_compacted(m, true);
    const fk_world_backup backup = fk_world_back_up(m->world, copy);
    FK_EACH_ARRIVAL (a, m) (void)release_entity(m, a);
    fk_release_components(m);
    fk_status status = reserve_compacted(m, true);
    // The game cannot add to a fixed container, so that is the last thing to try.
    m->fixes_containers = status == FK_FULL;
    if (m->fixes_containers) status = reserve_compacted(m, true);
    if (status != FK_OK) fk_world_undo(m->world, backup);
    fk_recycle(&m->client->memory, copy);
    return status;
}

static void find_arrivals(fk_mirror *m) {
    m->first = fk_arrival_list_data(&m->client->arrivals);
    m->end = m->first + fk_arrival_list_count(&m->client->arrivals);
}

static fk_status plan(fk_mirror *m) {
    find_arrivals(m);
    m->reshapes = m->restores_all || !fk_words32_is_empty(&m->client->cyclic);
    FK_EACH_ARRIVAL (a, m) m->reshapes = m->reshapes || !leaves_entity_in_place(m, a);
    if (m->reshapes) {
        if (!fk_add_restores(m->client)) return FK_NO_MEMORY;
        find_arrivals(m);
        if (!fk_plan_links(m)) return FK_NO_MEMORY;
    }
    return fk_plan_lists(m);
}

static fk_status prepare(fk_mirror *m) {
    fk_status status = plan(m);
    if (status != FK_OK) return fk_recycler_cause(&m->client->memory, status);
    status = reserve(m);
    if (status == FK_FULL) status = reserve_compacted(m, false);
    if (status == FK_FULL) status = reserve_after_release(m);
    // A slot that is past all limits, or out of generations, fits no world.
    return status == FK_INVALID ? FK_FULL : status;
}

fk_status fk_mirror_arrivals(fk_client *client) {
    const size_t count = fk_arrival_list_count(&client->arrivals);
    fk_workspace memory;
    fk_workspace_begin(&memory, fk_recycler_allocator(&client->memory), UINT64_MAX);
    fk_mirror m = {client, client->world, .restores_all = fk_is_world_replaced(client),
                   .memory = &memory};
    const fk_status status = prepare(&m);
    if (status == FK_OK) {
        FK_EACH_ARRIVAL (a, &m) {
            commit_entity(&m, a);
            fk_commit_components(&m, a);
        }
        fk_commit_links(&m);
        client->replacements = client->world->replacements;
    }
    (void)fk_arrival_list_resize(&client->arrivals, count);
    (void)fk_workspace_end(&memory, FK_OK);
    return status;
}
