#include "demo/whole_state.h"

static fk_status add_payload(const fk_type *type, fk_bytes block, uint64_t *bytes) {
    size_t size = 0;
    const fk_status status = fk_encode(type, block, NULL, 0, &size, NULL);
    *bytes += size;
    return status == FK_FULL ? FK_OK : status;
}

// As `replay --mode compact` has it: one map from a 32-bit id to the struct.
static fk_status add_structs(const fk_world *world, fk_component component, uint64_t *bytes) {
    const fk_field key = {.kind = FK_DATA_UNSIGNED, .size = sizeof(uint32_t)};
    const fk_field value = fk_field_of_schema(fk_world_describe(world, component)->schema);
    fk_type type;
    fk_container map = {0};
    fk_status status = fk_type_init(&type, FK_KIND_MAP, &key, &value);
    if (status == FK_OK)
        status = fk_container_init(&map, &type, fk_heap(), fk_world_count_of(world, component));
    for (fk_query q = fk_world_query(world, &component, 1); status == FK_OK && fk_query_next(&q);) {
        const uint32_t slot = (uint32_t)q.entity.bits;
        status = fk_container_put(&map, &slot, fk_query_get(&q, component));
    }
    if (status == FK_OK) status = add_payload(&type, fk_container_bytes(&map), bytes);
    fk_container_free(&map);
    return status;
}

fk_status add_whole_state(const fk_world *world, uint64_t *bytes) {
    fk_status status = FK_OK;
    for (fk_component c = {1}; status == FK_OK && fk_world_describe(world, c); c.index++)
        if (fk_world_describe(world, c)->schema && fk_world_count_of(world, c) > 0)
            status = add_structs(world, c, bytes);
    for (fk_query q = fk_world_query(world, &cargo_id, 1); status == FK_OK && fk_query_next(&q);) {
        cargo hold;
        status = cargo_on(&hold, world, q.entity, cargo_id);
        if (status == FK_OK) status = add_payload(cargo_type(), cargo_bytes(&hold), bytes);
    }
    return status;
}
