#include "game.h"

#include <math.h>

enum { SHIPS = 24, FIELD_SIZE = 1000, FULL_HEALTH = 100, DAMAGE = 25, TICKS_PER_SHOT = 30 };

static uint32_t roll(game *state, uint32_t sides) {
    return (uint32_t)(fk_hash_u64(++state->draws, state->seed) % sides);
}

static uint32_t pick_rival(game *state, uint32_t id) {
    return (id + 1 + roll(state, SHIPS - 1)) % SHIPS;
}

static void respawn(game *state, uint32_t id, body *ship) {
    *ship = (body){.kind = BODY_SHIP, .health = FULL_HEALTH, .score = ship->score};
    ship->x = (float)roll(state, FIELD_SIZE);
    ship->y = (float)roll(state, FIELD_SIZE);
    ship->target = pick_rival(state, id);
}

fk_status game_init(game *state, uint64_t seed) {
    *state = (game){.seed = fk_hash_u64(seed, FK_ROOT_23), .next_id = SHIPS};
    fk_status status = body_map_init(&state->bodies, fk_heap(), SHIPS);
    for (uint32_t id = 0; id < SHIPS && status == FK_OK; id++) {
        body ship = {0};
        respawn(state, id, &ship);
        status = body_map_add(&state->bodies, id, ship);
    }
    return status;
}

void game_free(game *state) {
    body_map_free(&state->bodies);
}

// Steers toward the target and moves. Returns the distance that was left.
static float chase(body *hunter, const body *target, float thrust) {
    float dx = target->x - hunter->x, dy = target->y - hunter->y;
    float distance = sqrtf(dx * dx + dy * dy) + 1;
    hunter->velocity_x = 0.9F * hunter->velocity_x + thrust * dx / distance;
    hunter->velocity_y = 0.9F * hunter->velocity_y + thrust * dy / distance;
    hunter->x += hunter->velocity_x;
    hunter->y += hunter->velocity_y;
    return distance;
}

static void strike(game *state, uint32_t id, body *ship) {
    if (ship->health > DAMAGE) {
        ship->health -= DAMAGE;
        return;
    }
    respawn(state, id, ship);
    for (uint32_t other = 0; other < SHIPS; other++) {
        body *hunter = body_map_find(&state->bodies, other);
        if (hunter && hunter->target == id) hunter->score++;
    }
}

fk_status game_step(game *state) {
    for (body_map_iter it = body_map_iterate(&state->bodies); body_map_next(&it);) {
        body *self = it.value, *target = body_map_find(&state->bodies, self->target);
        if (!target) return FK_NOT_FOUND;
        if (self->kind == BODY_SHIP) {
            if (chase(self, target, 0.3F) < 60) self->target = pick_rival(state, *it.key);
            continue;
        }
        bool has_hit = chase(self, target, 1.2F) < 15;
        if (has_hit) strike(state, self->target, target);
        if (has_hit || --self->health == 0) body_map_remove_at(&it);
    }
    for (uint32_t id = 0; id < SHIPS; id++) {
        if (roll(state, TICKS_PER_SHOT) != 0) continue;
        body missile = body_map_get_or(&state->bodies, id, (body){0});
        missile.kind = BODY_MISSILE;
        missile.health = FULL_HEALTH;
        missile.score = 0;
        fk_status status = body_map_add(&state->bodies, state->next_id++, missile);
        if (status != FK_OK) return status;
    }
    return FK_OK;
}
