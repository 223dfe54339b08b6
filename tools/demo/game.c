#include "demo/game.h"

#include <math.h>

enum {
    FEWEST_SHIPS = 24,
    FULL_HEALTH = 100,
    DAMAGE = 25,
    FULL_TANK = 100,
    TICKS_PER_SHOT = 30,
    KINDS_OF_LOOT = 32,
    STARTING_LOOT = 4
};

void game_describe(fk_component_options components[GAME_COMPONENTS]) {
    const fk_component_options all[GAME_COMPONENTS] = {
        {.name = "position", .schema = &vector_schema, .send = FK_SEND_ALL},
        {.name = "pursuit", .schema = &pursuit_schema, .send = FK_SEND_NOBODY},
        {.name = "ship", .schema = &ship_schema, .send = FK_SEND_ALL},
        {.name = "missile", .schema = &missile_schema, .send = FK_SEND_ALL},
        {.name = "cargo", .type = cargo_type(), .send = FK_SEND_OWNER},
    };
    memcpy(components, all, sizeof all);
}

static uint32_t roll(game *state, size_t sides) {
    return (uint32_t)(fk_hash_u64(++state->draws, state->seed) % sides);
}

static vector roll_position(game *state) {
    const float x = (float)roll(state, ARENA_SIZE);
    return (vector){x, (float)roll(state, ARENA_SIZE)};
}

static fk_entity pick_rival(game *state, fk_entity self) {
    const size_t others = fk_world_count_of(state->world, ship_id) - 1;
    const fk_entity rival = fk_world_entity_at(state->world, ship_id, roll(state, others));
    return rival.bits != self.bits ? rival : fk_world_entity_at(state->world, ship_id, others);
}

static fk_status win_loot(game *state, fk_entity winner) {
    cargo hold;
    const fk_status status = cargo_on(&hold, state->world, winner, cargo_id);
    if (status != FK_OK) return status;
    uint16_t *amount = cargo_get_or_add(&hold, (uint8_t)roll(state, KINDS_OF_LOOT), NULL);
    if (amount) ++*amount;
    return amount ? FK_OK : FK_FULL;
}

static fk_status lose_loot(game *state, fk_entity loser) {
    cargo hold;
    const fk_status status = cargo_on(&hold, state->world, loser, cargo_id);
    if (status == FK_OK) (void)cargo_remove(&hold, (uint8_t)roll(state, KINDS_OF_LOOT));
    return status;
}

static fk_status spawn_body(fk_world *world, vector place, pursuit chase, fk_entity *body) {
    *body = fk_world_spawn(world);
    const fk_status status = body->bits ? vector_add_to(world, *body, position_id, place) : FK_FULL;
    return status == FK_OK ? pursuit_add_to(world, *body, pursuit_id, chase) : status;
}

static fk_status spawn_ship(game *state, uint32_t owner) {
    fk_world *world = state->world;
    fk_entity self;
    fk_status status = spawn_body(world, roll_position(state), (pursuit){0}, &self);
    if (status == FK_OK) status = fk_world_set_owner(world, self, owner);
    if (status == FK_OK) status = ship_add_to(world, self, ship_id, (ship){.health = FULL_HEALTH});
    if (status == FK_OK) status = fk_world_add(world, self, cargo_id, NULL);
    for (int i = 0; i < STARTING_LOOT && status == FK_OK; i++) status = win_loot(state, self);
    return status;
}

fk_status game_start(game *state, fk_world *world, uint32_t players, uint64_t seed) {
    *state = (game){.world = world, .seed = fk_hash_u64(seed, FK_ROOT_29)};
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < fk_max_size(players, FEWEST_SHIPS) && status == FK_OK; i++)
        status = spawn_ship(state, i < players ? i + 1 : FK_NO_OWNER);
    for (fk_query q = fk_world_query(world, &ship_id, 1); status == FK_OK && fk_query_next(&q);)
        pursuit_in(&q, pursuit_id)->target = pick_rival(state, q.entity);
    return status;
}

static float keep_in_arena(float coordinate) {
    return fminf(fmaxf(coordinate, 0), ARENA_SIZE);
}

// Steers toward the target and moves. Returns the distance that was left.
static float pursue(const fk_query *hunter, float thrust) {
    pursuit *chase = pursuit_in(hunter, pursuit_id);
    vector *place = vector_in(hunter, position_id);
    const vector *goal = vector_on(hunter->world, chase->target, position_id);
    const float dx = goal->x - place->x, dy = goal->y - place->y;
    const float distance = sqrtf(dx * dx + dy * dy) + 1;
    chase->speed_x = 0.9F * chase->speed_x + thrust * dx / distance;
    chase->speed_y = 0.9F * chase->speed_y + thrust * dy / distance;
    place->x = keep_in_arena(place->x + chase->speed_x);
    place->y = keep_in_arena(place->y + chase->speed_y);
    return distance;
}

static fk_status steer_ship(game *state, const fk_query *self) {
    if (pursue(self, 0.3F) < 60)
        pursuit_in(self, pursuit_id)->target = pick_rival(state, self->entity);
    if (roll(state, TICKS_PER_SHOT) != 0) return FK_OK;
    fk_entity shot;
    const fk_status status = spawn_body(state->world, *vector_in(self, position_id),
                                        *pursuit_in(self, pursuit_id), &shot);
    if (status != FK_OK) return status;
    return missile_add_to(state->world, shot, missile_id, (missile){self->entity, FULL_TANK});
}

static fk_status strike(game *state, fk_entity shooter, fk_entity victim) {
    ship *struck = ship_on(state->world, victim, ship_id);
    if (struck->health > DAMAGE) {
        struck->health -= DAMAGE;
        return FK_OK;
    }
    struck->health = FULL_HEALTH;
    *vector_on(state->world, victim, position_id) = roll_position(state);
    ship_on(state->world, shooter, ship_id)->score++;
    const fk_status status = lose_loot(state, victim);
    return status == FK_OK ? win_loot(state, shooter) : status;
}

static fk_status steer_missile(game *state, const fk_query *self) {
    const bool has_hit = pursue(self, 1.2F) < 15;
    missile *shot = missile_in(self, missile_id);
    if (!has_hit && --shot->fuel > 0) return FK_OK;
    const fk_status status =
        has_hit ? strike(state, shot->shooter, pursuit_in(self, pursuit_id)->target) : FK_OK;
    (void)fk_world_destroy(state->world, self->entity);
    return status;
}

fk_status game_step(game *state) {
    fk_status status = FK_OK;
    for (fk_query q = fk_world_query(state->world, &missile_id, 1);
         status == FK_OK && fk_query_next(&q);)
        status = steer_missile(state, &q);
    for (fk_query q = fk_world_query(state->world, &ship_id, 1);
         status == FK_OK && fk_query_next(&q);)
        status = steer_ship(state, &q);
    return status;
}
