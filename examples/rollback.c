// Two players, each with a world of their own. The other's input arrives some ticks late, so each
// guesses it, and when a guess was wrong goes back and plays those ticks again.
#include <firkin/history.h>

#include <stdio.h>
#include <stdlib.h>

enum { TICKS = 300, MOST_DELAY = 6, TRACK = 16 };

FK_STRUCT(runner, (int32_t, place));
FK_COMPONENT(runner);

FK_STRUCT(coin, (int32_t, place));
FK_COMPONENT(coin);

// How many coins a runner has found at each place.
#define FK_NAME purse
#define FK_KEY int32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

typedef struct peer {
    int player; // 0 or 1.
    fk_world *world;
    fk_history *history;
    fk_component runners, coins, purses;
    int inputs[2][TICKS]; // The other player's are guesses from `received` on.
    int received;
    int rollbacks;
} peer;

static void must(fk_status status) {
    if (status == FK_OK) return;
    (void)fprintf(stderr, "%s\n", fk_status_text(status));
    exit(1);
}

static void join(peer *self, int player) {
    self->player = player;
    must(fk_world_create(&self->world, NULL));
    must(fk_history_create(&self->history, self->world, fk_heap(), MOST_DELAY + 2));
    fk_world *world = self->world;
    must(fk_world_register(world, &(fk_component_options){FK_STRUCT_COMPONENT(runner)},
                           &self->runners));
    must(
        fk_world_register(world, &(fk_component_options){FK_STRUCT_COMPONENT(coin)}, &self->coins));
    must(fk_world_register(world, &(fk_component_options){.name = "purse", .type = purse_type()},
                           &self->purses));
    for (uint32_t owner = 1; owner <= 2; owner++) {
        fk_entity hero = fk_world_spawn(world);
        must(fk_world_set_owner(world, hero, owner));
        must(runner_add_to(world, hero, self->runners, (runner){0}));
        must(fk_world_add(world, hero, self->purses, NULL));
    }
}

static void pick_up_coins(const peer *self, fk_entity hero, int32_t place) {
    purse found;
    must(purse_on(&found, self->world, hero, self->purses));
    for (fk_query q = fk_world_query(self->world, &self->coins, 1); fk_query_next(&q);) {
        if (coin_in(&q, self->coins)->place != place) continue;
        must(purse_put(&found, place, purse_get_or(&found, place, 0) + 1));
        fk_world_destroy(self->world, q.entity);
    }
}

// The whole game. It reads nothing but the world, the tick and the inputs.
static void step(const peer *self, int tick) {
    fk_world *world = self->world;
    if (tick % 5 == 0)
        must(coin_add_to(world, fk_world_spawn(world), self->coins, (coin){tick * 7 % TRACK}));
    for (fk_query q = fk_world_query(world, &self->runners, 1); fk_query_next(&q);) {
        runner *own = runner_in(&q, self->runners);
        own->place =
            (own->place + TRACK + self->inputs[fk_world_owner(world, q.entity) - 1][tick]) % TRACK;
        pick_up_coins(self, q.entity, own->place);
    }
}

static void play(peer *self, int tick) {
    int *theirs = self->inputs[!self->player];
    if (tick >= self->received) theirs[tick] = self->received ? theirs[self->received - 1] : 0;
    must(fk_history_record(self->history, (uint64_t)tick));
    step(self, tick);
}

// The other's inputs before `known` have come by the start of tick `now`.
static void receive(peer *self, const int *sent, int known, int now) {
    int *theirs = self->inputs[!self->player], first_wrong = now;
    for (; self->received < known; self->received++) {
        if (theirs[self->received] != sent[self->received] && first_wrong == now)
            first_wrong = self->received;
        theirs[self->received] = sent[self->received];
    }
    if (first_wrong == now) return;
    must(fk_history_restore(self->history, (uint64_t)first_wrong));
    for (int tick = first_wrong; tick < now; tick++) play(self, tick);
    self->rollbacks++;
}

int main(void) {
    static peer peers[2];
    for (int i = 0; i < 2; i++) join(&peers[i], i);
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < 2; i++) {
            int delay = 1 + (tick / 3 + i) % MOST_DELAY;
            receive(&peers[i], peers[!i].inputs[!i], tick - delay, tick);
            peers[i].inputs[i][tick] = (tick / (7 + 4 * i) + i) % 3 - 1; // Left, still or right.
            play(&peers[i], tick);
        }
    }

    uint64_t checksums[2];
    for (int i = 0; i < 2; i++) {
        receive(&peers[i], peers[!i].inputs[!i], TICKS, TICKS);
        must(fk_world_checksum(peers[i].world, &checksums[i]));
        printf("player %d rolled back %d times\n", i + 1, peers[i].rollbacks);
        fk_history_free(peers[i].history);
        fk_world_free(peers[i].world);
    }
    puts(checksums[0] == checksums[1] ? "their worlds agree" : "their worlds differ");
    return checksums[0] != checksums[1];
}
