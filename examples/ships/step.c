// The rules. The server runs them on the whole world, and a client on its own ship and bolts.
#include "geometry.h"
#include "spawn.h"

enum { BOLT_SPEED = 9, BOLT_DAMAGE = 10, BOLT_RELOAD_TICKS = 15 };
enum { LASER_DAMAGE = 30, LASER_RELOAD_TICKS = 45, BEAM_TICKS = 8 };
enum { CRATE_REACH = 2 * SHIP_RADIUS };

static const float turn_rate = 3.5F, slowest = 1.5F, fastest = 4, acceleration = 0.125F;

// What only the server decides

static bool are_enemies(const fk_world *world, fk_entity other, uint32_t owner) {
    return team_of(fk_world_owner(world, other)) != team_of(owner);
}

static void damage(fk_world *world, fk_entity victim, uint8_t amount) {
    hull *struck = hull_on(world, victim, hull_id);
    if (!struck) return; // Its player has left since the shooter saw it.
    if (struck->health > amount) {
        struck->health -= amount;
        return;
    }
    match *score = match_on(world, fk_singleton(), match_id);
    if (team_of(fk_world_owner(world, victim)) == RED)
        score->blue_score++;
    else
        score->red_score++;
    game_respawn(world, victim);
}

// The player aimed at ships that were drawn in the past, so the shot is tested against those.
static void hit_with_laser(const fk_tick *tick, fk_entity shooter, body from) {
    const uint32_t owner = fk_world_owner(tick->world, shooter);
    const fk_world *seen = fk_tick_seen(tick, shooter);
    fk_entity victim = {0};
    double nearest = INFINITY;
    for (fk_query q = fk_world_query(seen, &ship_id, 1); fk_query_next(&q);) {
        const body *at = body_in(&q, body_id);
        if (!are_enemies(seen, q.entity, owner) || !is_in_line(&from, at, SHIP_RADIUS) ||
            distance_between(&from, at) >= nearest)
            continue;
        victim = q.entity;
        nearest = distance_between(&from, at);
    }
    laser_record *record = laser_record_on(tick->world, shooter, laser_record_id);
    record->shots++;
    record->hits += victim.bits != 0;
    damage(tick->world, victim, LASER_DAMAGE);
}

static void hit_with_bolts(fk_world *world, fk_entity self) {
    const uint32_t owner = fk_world_owner(world, self);
    for (fk_query q = fk_world_query(world, &bolt_id, 1); fk_query_next(&q);) {
        if (!are_enemies(world, q.entity, owner) ||
            distance_between(body_on(world, self, body_id), body_in(&q, body_id)) > SHIP_RADIUS)
            continue;
        fk_world_destroy(world, q.entity);
        damage(world, self, BOLT_DAMAGE);
    }
}

static void pick_up_crates(fk_world *world, fk_entity self) {
    for (fk_query q = fk_world_query(world, &crate_id, 1); fk_query_next(&q);) {
        if (distance_between(body_on(world, self, body_id), body_in(&q, body_id)) > CRATE_REACH)
            continue;
        const item kind = crate_in(&q, crate_id)->holds;
        game_stow(world, self, kind);
        fk_world_destroy(world, q.entity);
        game_spawn_crate(world, kind);
    }
}

// What a client predicts too

static bool use_item(fk_world *world, fk_entity self, item kind) {
    cargo hold;
    uint8_t *count =
        cargo_on(&hold, world, self, cargo_id) == FK_OK ? cargo_find(&hold, kind) : NULL;
    if (count && --*count == 0) cargo_remove(&hold, kind);
    return count != NULL;
}

static void shoot(const fk_tick *tick, fk_entity self, const controls *held) {
    fk_world *world = tick->world;
    const body from = *body_on(world, self, body_id);
    ship *looks = ship_on(world, self, ship_id);
    engine *drive = engine_on(world, self, engine_id);
    if (looks->beam_ticks > 0) looks->beam_ticks--;
    if (drive->reload_ticks > 0) {
        drive->reload_ticks--;
    } else if (held->laser && use_item(world, self, LASER_CELLS)) {
        drive->reload_ticks = LASER_RELOAD_TICKS;
        looks->beam_ticks = BEAM_TICKS;
        if (tick->is_server) hit_with_laser(tick, self, from);
    } else if (held->fire && use_item(world, self, BOLTS)) {
        drive->reload_ticks = BOLT_RELOAD_TICKS;
        game_spawn_bolt(world, fk_world_owner(world, self), from);
    }
}

// A ship never stops, and bounces off the walls.
static void fly(body *at, engine *drive, const controls *held) {
    const float wanted = drive->speed + (held->boost ? acceleration : -acceleration);
    drive->speed = fminf(fmaxf(wanted, slowest), fastest);
    if (held->rudder != STRAIGHT) at->heading += held->rudder == RIGHT ? turn_rate : -turn_rate;
    const body next = moved(*at, drive->speed);
    if (!is_in_arena(next.x)) at->heading = 180 - at->heading;
    if (!is_in_arena(next.y)) at->heading = -at->heading;
    at->heading = fmodf(at->heading, 360);
    *at = moved(*at, drive->speed);
}

static void move_bolts(fk_world *world) {
    for (fk_query q = fk_world_query(world, &bolt_id, 1); fk_query_next(&q);) {
        body *at = body_in(&q, body_id);
        *at = moved(*at, BOLT_SPEED);
        if (--bolt_in(&q, bolt_id)->fuel == 0 || !is_in_arena(at->x) || !is_in_arena(at->y))
            fk_world_destroy(world, q.entity);
    }
}

void game_step(const fk_tick *tick) {
    fk_world *world = tick->world;
    if (match_on(world, fk_singleton(), match_id)->is_frozen) return;
    if (tick->is_server) game_give_up_on_absent(world);
    move_bolts(world);
    for (fk_query q = fk_world_query(world, &engine_id, 1); fk_query_next(&q);) {
        const controls held = fk_world_owner(world, q.entity) > MOST_PLAYERS
                                  ? game_autopilot(world, q.entity, tick->number)
                                  : *(const controls *)fk_tick_input(tick, q.entity);
        shoot(tick, q.entity, &held);
        fly(body_in(&q, body_id), engine_in(&q, engine_id), &held);
        if (!tick->is_server) continue;
        hit_with_bolts(world, q.entity);
        pick_up_crates(world, q.entity);
    }
}
