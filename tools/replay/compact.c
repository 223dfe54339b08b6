#include "replay/compact.h"

fk_status compact_init(compact_run *run, const fk_schema *record) {
    *run = (compact_run){0};
    fk_field key = {.kind = FK_DATA_UNSIGNED, .size = sizeof(uint32_t)};
    fk_field value = fk_field_of_schema(record);
    fk_status status = record->field_count > 0 ? fk_type_init(&run->type, FK_KIND_MAP, &key, &value)
                                               : fk_type_init(&run->type, FK_KIND_SET, &key, NULL);
    if (status == FK_OK) status = fk_container_init(&run->sent, &run->type, fk_heap(), 0);
    if (status == FK_OK) status = fk_container_init(&run->received, &run->type, fk_heap(), 0);
    if (status == FK_OK) status = entity_set_init(&run->present, fk_heap(), 0);
    if (status == FK_OK) status = entity_set_init(&run->previous, fk_heap(), 0);
    if (status == FK_OK) status = byte_buffer_init(&run->payload, fk_heap(), 0);
    return status;
}

void compact_free(compact_run *run) {
    fk_container_free(&run->sent);
    fk_container_free(&run->received);
    entity_set_free(&run->present);
    entity_set_free(&run->previous);
    byte_buffer_free(&run->payload);
}

fk_status compact_put(compact_run *run, uint32_t entity, const void *record) {
    fk_status status = entity_set_add(&run->present, entity);
    if (status == FK_OK) status = fk_container_put(&run->sent, &entity, record);
    return status;
}

uint64_t count_mismatches(const fk_type *type, fk_bytes a, fk_bytes b) {
    uint64_t mismatches = 0, shared = 0;
    for (fk_walk walk = fk_block_walk(type, a); fk_walk_next(&walk);) {
        fk_walk other;
        bool is_shared = fk_block_find(type, b, walk.key, &other);
        shared += is_shared;
        mismatches += !is_shared || !fk_field_same(&type->value, walk.value, other.value);
    }
    return mismatches + fk_block_count(b) - shared;
}

static void drop_absent_entities(compact_run *run) {
    for (entity_set_iter it = entity_set_iterate(&run->previous); entity_set_next(&it);)
        if (!entity_set_contains(&run->present, *it.key))
            (void)fk_container_remove(&run->sent, it.key);
    entity_set spare = entity_set_move(&run->previous);
    run->previous = entity_set_move(&run->present);
    run->present = spare;
    entity_set_clear(&run->present);
}

// One crowded tick must not slow down all the later ones, whose walks would cross its empty slots.
static void shrink_if_sparse(compact_run *run, size_t count) {
    if (entity_set_capacity(&run->present) / 8 <= count + 16) return;
    (void)fk_container_shrink(&run->sent);
    (void)fk_container_shrink(&run->received);
    (void)entity_set_shrink(&run->present);
    (void)entity_set_shrink(&run->previous);
}

fk_status compact_end_tick(compact_run *run) {
    drop_absent_entities(run);
    fk_bytes sent = fk_container_bytes(&run->sent);
    size_t size = 0, count = fk_block_count(sent);
    fk_status status = fk_encode(&run->type, sent, NULL, 0, &size, NULL);
    if (status == FK_FULL) status = byte_buffer_resize_uninitialized(&run->payload, size);
    unsigned char *payload = byte_buffer_data(&run->payload);
    if (status == FK_OK) status = fk_encode(&run->type, sent, payload, size, &size, NULL);
    if (status == FK_OK)
        status = fk_decode(&run->received, (fk_bytes){payload, size}, fk_heap(), NULL);
    if (status != FK_OK) return status;

    run->mismatches += count_mismatches(&run->type, sent, fk_container_bytes(&run->received));
    run->bytes += size;
    run->largest_payload = fk_max_size(run->largest_payload, size);
    shrink_if_sparse(run, count);
    return FK_OK;
}
