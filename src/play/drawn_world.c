#include "play/drawn_world.h"

#include "world/destroyed.h"
#include "world/family.h"

fk_status fk_drawn_world_init(fk_drawn_world *drawn, const fk_world *model, fk_recycler *memory) {
    const fk_status status = fk_world_create_like(&drawn->world, model, memory->source);
    if (status != FK_OK) return status;
    drawn->world->client_count = 1; // So that the game's spawns are local.
    fk_workspace_begin(&drawn->events, fk_recycler_allocator(memory), UINT64_MAX);
    fk_drawn_world_begin_frame(drawn);
    return FK_OK;
}

void fk_drawn_world_free(fk_drawn_world *drawn) {
    if (drawn->world) (void)fk_workspace_end(&drawn->events, FK_OK);
    fk_world_free(drawn->world);
}

void fk_drawn_world_begin_frame(fk_drawn_world *drawn) {
    const fk_allocator allocator = drawn->events.scratch;
    (void)fk_workspace_end(&drawn->events, FK_OK);
    fk_workspace_begin(&drawn->events, allocator, UINT64_MAX);
    drawn->first = NULL;
    drawn->end = &drawn->first;
}

static fk_queued_drawn_event *new_event(fk_drawn_world *drawn) {
    return fk_workspace_take(&drawn->events, sizeof(fk_queued_drawn_event),
                             FK_ALIGNOF(fk_queued_drawn_event));
}

static void publish(fk_drawn_world *drawn, fk_queued_drawn_event *queued, fk_drawn_event event) {
    *queued = (fk_queued_drawn_event){NULL, event};
    *drawn->end = queued;
    drawn->end = &queued->next;
}

fk_status fk_drawn_spawn(fk_drawn_world *drawn, fk_entity *entity) {
    if (fk_world_is_alive(drawn->world, *entity)) return FK_OK;
    fk_queued_drawn_event *queued = new_event(drawn);
    if (!queued) return FK_NO_MEMORY;
    if (!entity->bits) *entity = fk_world_spawn_local(drawn->world);
    const fk_status status = entity->bits ? fk_revive_entity(drawn->world, *entity) : FK_FULL;
    if (status == FK_OK)
        publish(drawn, queued, (fk_drawn_event){FK_DRAWN_SPAWNED, .entity = *entity});
    return status;
}

fk_status fk_drawn_destroy(fk_drawn_world *drawn, fk_entity entity, bool is_hidden) {
    if (fk_is_singleton(entity) || !fk_world_is_alive(drawn->world, entity)) return FK_OK;
    fk_drawn_event event = {FK_DRAWN_DESTROYED, entity, .is_hidden = is_hidden};
    fk_queued_drawn_event *queued = new_event(drawn);
    if (!queued || !fk_keep_own_components(drawn->world, entity, &drawn->events, &event.destroyed))
        return FK_NO_MEMORY;
    fk_destroy_with_locals(drawn->world, entity);
    publish(drawn, queued, event);
    return FK_OK;
}

fk_status fk_rename_entity(fk_world *world, fk_entity former, fk_entity entity,
                           fk_recycler *memory) {
    fk_entity_snapshot *all = fk_snapshot_entity(memory, world, former, FK_ALL_COMPONENTS, NULL);
    fk_status status = all ? fk_revive_entity(world, entity) : FK_NO_MEMORY;
    if (status == FK_OK) status = fk_restore_entity(world, entity, all, FK_ALL_COMPONENTS);
    if (status == FK_OK) status = fk_world_set_parent(world, entity, all->parent);
    // Only the first child can need room.
    for (fk_entity child; status == FK_OK && (child = fk_world_first_child(world, former)).bits;)
        status = fk_world_set_parent(world, child, entity);
    (void)fk_world_destroy(world, status == FK_OK ? former : entity);
    fk_recycle(memory, all);
    return status;
}

fk_status fk_drawn_confirm(fk_drawn_world *drawn, fk_entity former, fk_entity entity,
                           fk_recycler *memory) {
    fk_queued_drawn_event *queued = new_event(drawn);
    const fk_status status =
        queued ? fk_rename_entity(drawn->world, former, entity, memory) : FK_NO_MEMORY;
    if (status == FK_OK)
        publish(drawn, queued, (fk_drawn_event){FK_DRAWN_CONFIRMED, entity, .former = former});
    return status;
}
