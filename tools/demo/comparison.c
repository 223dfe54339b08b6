#include "demo/comparison.h"

static bool is_same_position(const vector *exact, const vector *seen) {
    if (!exact || !seen) return !exact && !seen;
    vector sent = *exact;
    return fk_quantize(&vector_schema, &sent) == FK_OK && sent.x == seen->x && sent.y == seen->y;
}

static bool is_same_ship(const ship *exact, const ship *seen) {
    if (!exact || !seen) return !exact && !seen;
    return exact->score == seen->score && exact->health == seen->health;
}

static bool is_same_missile(const missile *exact, const missile *seen) {
    if (!exact || !seen) return !exact && !seen;
    return exact->shooter.bits == seen->shooter.bits && seen->fuel == 0;
}

static bool has_same_cargo(const fk_world *server, const fk_world *client, fk_entity entity) {
    cargo exact, seen;
    if (cargo_on(&exact, server, entity, cargo_id) != FK_OK ||
        cargo_on(&seen, client, entity, cargo_id) != FK_OK ||
        cargo_count(&exact) != cargo_count(&seen))
        return false;
    for (cargo_iter it = cargo_iterate(&exact); cargo_next(&it);) {
        const uint16_t *amount = cargo_find(&seen, *it.key);
        if (!amount || *amount != *it.value) return false;
    }
    return true;
}

static bool agrees_on(const fk_world *server, const fk_world *client, fk_entity entity,
                      uint32_t player) {
    const uint32_t owner = fk_world_owner(server, entity);
    return fk_world_owner(client, entity) == owner &&
           is_same_position(vector_on(server, entity, position_id),
                            vector_on(client, entity, position_id)) &&
           is_same_ship(ship_on(server, entity, ship_id), ship_on(client, entity, ship_id)) &&
           is_same_missile(missile_on(server, entity, missile_id),
                           missile_on(client, entity, missile_id)) &&
           (owner != player || has_same_cargo(server, client, entity));
}

uint64_t count_disagreements(const fk_world *server, const fk_world *client, uint32_t player) {
    uint64_t wrong = 0, shared = 0;
    for (fk_query q = fk_world_query(server, NULL, 0); fk_query_next(&q);) {
        const bool is_shared = fk_world_is_alive(client, q.entity);
        shared += is_shared;
        wrong += !is_shared || !agrees_on(server, client, q.entity, player);
    }
    return wrong + fk_world_entity_count(client) - shared;
}

// Ships last for the whole game, and never change hands.
uint64_t count_leaks(const fk_world *server, const fk_world *client, uint32_t player) {
    uint64_t leaks = fk_world_count_of(client, pursuit_id);
    for (fk_query q = fk_world_query(client, &cargo_id, 1); fk_query_next(&q);)
        leaks += fk_world_owner(server, q.entity) != player;
    return leaks;
}
