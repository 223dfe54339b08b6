#include "demo/comparison.h"

#include "ships/geometry.h"

// By the game's rules, and not by what its components were registered with.
static bool may_see(fk_component component, uint32_t owner, uint32_t player) {
    if (component.index == laser_record_id.index || component.index == luck_id.index ||
        component.index == pilot_id.index)
        return false;
    if (component.index == hull_id.index) return team_of(owner) == team_of(player);
    return owner == player ||
           (component.index != engine_id.index && component.index != cargo_id.index);
}

static bool is_same_struct(const fk_schema *schema, const void *exact, const void *seen) {
    _Alignas(uint64_t) char sent[sizeof(ship)]; // The largest.
    FK_ASSERT(schema->size <= sizeof sent, "a component is larger than a ship");
    memcpy(sent, exact, schema->size);
    if (fk_quantize(schema, sent) != FK_OK) return false;
    for (const fk_field *f = schema->fields; f < schema->fields + schema->field_count; f++)
        if (memcmp(sent + f->offset, (const char *)seen + f->offset, f->size) != 0) return false;
    return true;
}

static bool has_same_cargo(const fk_world *server, const fk_world *client, fk_entity entity) {
    cargo exact, seen;
    if (cargo_on(&exact, server, entity, cargo_id) != FK_OK ||
        cargo_on(&seen, client, entity, cargo_id) != FK_OK ||
        cargo_count(&exact) != cargo_count(&seen))
        return false;
    for (cargo_iter it = cargo_iterate(&exact); cargo_next(&it);) {
        const uint8_t *amount = cargo_find(&seen, *it.key);
        if (!amount || *amount != *it.value) return false;
    }
    return true;
}

bool agrees_on(const fk_world *server, const fk_world *client, fk_entity entity, uint32_t player) {
    const uint32_t owner = fk_world_owner(server, entity);
    if (fk_world_owner(client, entity) != owner) return false;
    for (fk_component c = {1}; fk_world_describe(server, c); c.index++) {
        const fk_schema *schema = fk_world_describe(server, c)->schema;
        const bool is_due = fk_world_has(server, entity, c) && may_see(c, owner, player);
        if (fk_world_has(client, entity, c) != is_due) return false;
        if (is_due && !(schema ? is_same_struct(schema, fk_world_get(server, entity, c),
                                                fk_world_get(client, entity, c))
                               : has_same_cargo(server, client, entity)))
            return false;
    }
    return true;
}

uint64_t count_disagreements(const fk_world *server, const fk_world *client, uint32_t player) {
    // Between these an entity may be shown or not: the grid has a margin, and rounds positions.
    const double surely_shown = SIGHT - 1, surely_hidden = SIGHT * 9.0 / 8 + 1;
    const body *eye = body_on(server, game_ship_of(server, player), body_id);
    uint64_t wrong = !agrees_on(server, client, fk_singleton(), player), shared = 0;
    for (fk_query q = fk_world_query(server, &body_id, 1); fk_query_next(&q);) {
        double distance = eye ? distance_between(eye, body_in(&q, body_id)) : INFINITY;
        if (eye && fk_world_owner(server, q.entity) == player) distance = 0;
        if (fk_world_is_alive(client, q.entity)) {
            shared++;
            wrong += distance > surely_hidden || !agrees_on(server, client, q.entity, player);
        } else {
            wrong += distance < surely_shown;
        }
    }
    return wrong + fk_world_entity_count(client) - shared;
}

uint64_t count_leaks(const fk_world *client, uint32_t player) {
    uint64_t leaks = 0;
    for (fk_component c = {1}; fk_world_describe(client, c); c.index++)
        for (fk_query q = fk_world_query(client, &c, 1); fk_query_next(&q);)
            leaks += !may_see(c, fk_world_owner(client, q.entity), player);
    return leaks;
}
