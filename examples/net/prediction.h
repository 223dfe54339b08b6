// Moves the player's own hero at once, ahead of the server.
#ifndef NET_PREDICTION_H
#define NET_PREDICTION_H

#include "game.h"

enum { MOST_UNAPPLIED = 32 };

typedef struct prediction {
    input inputs[MOST_UNAPPLIED]; // By number, in a ring.
    uint32_t newest, applied;     // The numbers of the last one made, and of the server's last.
    position shown;
    unsigned replays, corrections;
} prediction;

// Goes back to the server's word, and plays again the inputs that it has not applied. An update
// alone would not do: it leaves the position as predicted unless the server's has changed.
static inline void reconcile(prediction *self, fk_client *client, fk_world *world, fk_entity hero) {
    must(fk_client_restore(client, hero));
    self->applied = progress_on(world, hero, PROGRESS)->last_input;
    position *at = position_on(world, hero, POSITION);
    for (uint32_t number = self->applied; number < self->newest; number++) {
        walk(at, self->inputs[(number + 1) % MOST_UNAPPLIED]);
        self->replays++;
    }
    if (self->newest > 0 && (at->x != self->shown.x || at->y != self->shown.y)) self->corrections++;
    self->shown = *at;
}

static inline bool can_predict(const prediction *self) {
    return self->newest - self->applied < MOST_UNAPPLIED;
}

static inline void predict(prediction *self, fk_world *world, fk_entity hero, input step) {
    self->newest = step.number;
    self->inputs[step.number % MOST_UNAPPLIED] = step;
    position *at = position_on(world, hero, POSITION);
    walk(at, step);
    self->shown = *at;
}

#endif
