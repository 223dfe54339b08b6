// Distances and directions. A heading is in degrees, from the x axis toward the y axis.
#ifndef SHIPS_GEOMETRY_H
#define SHIPS_GEOMETRY_H

#include "game.h"

#include <math.h>

#define DEGREE 0.017453292519943295

// Each C library has its own last bit of a sine. In a double, that is far below what is sent.
static inline body moved(body from, float length) {
    from.x += (float)(length * cos(from.heading * DEGREE));
    from.y += (float)(length * sin(from.heading * DEGREE));
    return from;
}

static inline bool is_in_arena(float coordinate) {
    return coordinate >= 0 && coordinate <= ARENA_SIZE;
}

static inline double distance_between(const body *a, const body *b) {
    const double dx = b->x - a->x, dy = b->y - a->y;
    return sqrt(dx * dx + dy * dy);
}

/// How far `from` must turn right to face `to`, from -180 to 180.
static inline double bearing(const body *from, const body *to) {
    const double dx = to->x - from->x, dy = to->y - from->y;
    return remainder(atan2(dy, dx) / DEGREE - from->heading, 360);
}

/// Whether a laser from `from` passes within `radius` of `to`.
static inline bool is_in_line(const body *from, const body *to, double radius) {
    const double distance = distance_between(from, to), angle = fabs(bearing(from, to));
    return distance < LASER_RANGE && angle < 90 && distance * sin(angle * DEGREE) < radius;
}

#endif
