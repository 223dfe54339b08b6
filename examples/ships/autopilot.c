// Flies the bots on the server, and scripted players by what their clients draw.
#include "geometry.h"

enum { TICKS_PER_PLAN = 90 };

// The nearest in sight that has `kind`, and is not of the team's.
static const body *nearest(const fk_world *world, const body *from, fk_component kind,
                           uint32_t team) {
    const body *best = NULL;
    double least = SIGHT;
    for (fk_query q = fk_world_query(world, &kind, 1); fk_query_next(&q);) {
        const uint32_t owner = fk_world_owner(world, q.entity);
        const body *at = body_in(&q, body_id);
        if (owner != FK_NO_OWNER && team_of(owner) == team) continue;
        if (distance_between(from, at) >= least) continue;
        best = at;
        least = distance_between(from, at);
    }
    return best;
}

static rudder steer(const body *from, const body *to) {
    const double angle = bearing(from, to);
    if (fabs(angle) < 3) return STRAIGHT;
    return angle > 0 ? RIGHT : LEFT;
}

controls game_autopilot(const fk_world *world, fk_entity self, uint64_t tick) {
    const body *at = body_on(world, self, body_id);
    if (!at) return (controls){0};
    const uint32_t team = team_of(fk_world_owner(world, self));
    const body *enemy = nearest(world, at, ship_id, team);

    // Ships that only hunted would circle each other for ever, all in one heap.
    const uint64_t plan = fk_hash_u64(tick / TICKS_PER_PLAN, self.bits);
    const body waypoint = {.x = (float)((plan >> 16) % ARENA_SIZE),
                           .y = (float)((plan >> 32) % ARENA_SIZE)};
    const bool hunts = enemy && plan % 4 < 2;
    const body *goal = hunts ? enemy : NULL;
    if (plan % 4 == 2) goal = nearest(world, at, crate_id, team);
    return (controls){.rudder = steer(at, goal ? goal : &waypoint),
                      .boost = !hunts,
                      .fire = hunts && is_in_line(at, enemy, 3 * SHIP_RADIUS),
                      .laser = hunts && is_in_line(at, enemy, SHIP_RADIUS / 2.0)};
}
