#include "replay/delta.h"

bool delta_init(delta_run *run, const network_options *options, const fk_schema *record,
                problem *why) {
    const fk_component_options component = {.name = "record",
                                            .schema = record->field_count ? record : NULL,
                                            .send = FK_SEND_ALL,
                                            .is_atomic = true};
    *run = (delta_run){0};
    if (!network_open(&run->net, options, &component, 1, why)) return false;
    fk_status status =
        audit_init(&run->books, &run->net, fk_world_find(run->net.world, component.name), record);
    if (status == FK_OK) status = actor_map_init(&run->actors, fk_heap(), 0);
    if (status == FK_OK) status = id_list_init(&run->ids, fk_heap(), 0);
    return succeeded(why, status);
}

void delta_free(delta_run *run) {
    id_list_free(&run->ids);
    actor_map_free(&run->actors);
    audit_free(&run->books);
    network_close(&run->net);
}

static uint64_t coming_tick(const delta_run *run) {
    return fk_server_current_tick(run->net.server) + 1;
}

static fk_status spawn(delta_run *run, uint32_t id, fk_entity *entity) {
    *entity = fk_world_spawn(run->net.world);
    if (!entity->bits) return FK_FULL;
    const fk_status status = fk_world_add(run->net.world, *entity, run->books.component, NULL);
    return status == FK_OK ? id_list_push(&run->ids, id) : status;
}

fk_status delta_put(delta_run *run, uint32_t id, const void *record) {
    bool is_new;
    actor *known = actor_map_get_or_add(&run->actors, id, &is_new);
    if (!known) return FK_NO_MEMORY;
    known->last_tick = coming_tick(run);
    const fk_status status = is_new ? spawn(run, id, &known->entity) : FK_OK;
    if (status != FK_OK) return status;
    const size_t size = run->books.record->size;
    if (size)
        memcpy(fk_world_get(run->net.world, known->entity, run->books.component), record, size);
    return audit_note(&run->books, known->entity, record);
}

static fk_status destroy_absent_entities(delta_run *run) {
    uint32_t *ids = id_list_data(&run->ids);
    size_t kept = 0;
    for (size_t i = 0; i < id_list_count(&run->ids); i++) {
        const actor known = actor_map_get_or(&run->actors, ids[i], (actor){0});
        if (known.last_tick == coming_tick(run)) {
            ids[kept++] = ids[i];
            continue;
        }
        (void)fk_world_destroy(run->net.world, known.entity);
        (void)actor_map_remove(&run->actors, ids[i]);
        const fk_status status = audit_note_departure(&run->books, known.entity);
        if (status != FK_OK) return status;
    }
    return id_list_resize(&run->ids, kept);
}

bool delta_end_tick(delta_run *run, problem *why) {
    if (!succeeded(why, destroy_absent_entities(run)) || !network_tick(&run->net, why))
        return false;
    audit_claims(&run->books);
    return true;
}

bool delta_finish(delta_run *run, problem *why) {
    while (network_drain(&run->net, why)) audit_claims(&run->books);
    audit_end(&run->books);
    return !has_failed(why);
}
