// Shows the other players a little in the past, between two of the server's positions.
#ifndef NET_INTERPOLATION_H
#define NET_INTERPOLATION_H

#include "game.h"

FK_STRUCT(sample, (uint64_t, tick), (position, at));

// Oldest first. It is a component that only the client has, so it goes when its entity does.
#define FK_NAME trail
#define FK_VALUE sample
#include <firkin/array.h>

static fk_component TRAIL;

typedef struct blend {
    double x, y;
    uint64_t from, to; // The ticks of the two samples.
} blend;

static inline void add_sample(fk_world *world, fk_entity entity, sample newest) {
    if (!fk_world_is_alive(world, entity)) return; // The world is ahead of its events.
    trail samples;
    if (trail_on(&samples, world, entity, TRAIL) != FK_OK)
        must(trail_add_to(&samples, world, entity, TRAIL, NULL));
    if (trail_is_empty(&samples) || trail_last(&samples)->tick < newest.tick)
        must(trail_push(&samples, newest));
}

// The time to show next, in ticks. It drifts towards a delay in which a lost packet is made up for.
static inline double next_time(double time, const fk_client *client) {
    const double wanted =
        (double)fk_client_current_tick(client) - 2.5 - fk_client_round_trip(client);
    if (time <= 0) return wanted;
    const double pace = 1 + (wanted - (time + 1)) / 10;
    return pace > 0 ? time + pace : time;
}

// Forgets the samples that `time` has left behind. Outside the rest, the entity stands still.
static inline blend interpolate(fk_world *world, fk_entity entity, double time) {
    trail samples;
    must(trail_on(&samples, world, entity, TRAIL));
    while (trail_count(&samples) > 1 && (double)trail_at(&samples, 1)->tick <= time)
        trail_remove(&samples, 0);
    const sample *from = trail_first(&samples);
    if (trail_count(&samples) == 1 || time <= (double)from->tick)
        return (blend){from->at.x, from->at.y, from->tick, from->tick};
    const sample *to = from + 1;
    const double share = (time - (double)from->tick) / (double)(to->tick - from->tick);
    return (blend){from->at.x + share * (to->at.x - from->at.x),
                   from->at.y + share * (to->at.y - from->at.y), from->tick, to->tick};
}

#endif
