#include "demo/demo.h"

#include "demo/comparison.h"
#include "demo/motion.h"
#include "demo/simulation.h"
#include "demo/whole_state.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SETTLING_TICKS = 2 * TICK_RATE, MOST_DRAIN_TICKS = 1000 };

// What is kept for a client besides its seat.
typedef struct screen {
    double frames_due;
    double seconds_since_frame;
    places drawn_before;
    bool has_caught_up; // In the drain.
} screen;

typedef struct demo {
    simulation sim;
    screen screens[MAX_CLIENTS];
    places server_before;
    demo_totals *totals;
    play_figures play; // Since the start.
} demo;

static void count(share *cases, bool is_one) {
    cases->some += is_one;
    cases->all++;
}

static bool run_frame(demo *self, seat *own, screen *view, double seconds, problem *why) {
    if (!seat_scripted_frame(own, seconds, why)) return false;
    const fk_world *drawn = fk_play_world(own->game.play);
    count(&self->play.frozen_frames,
          is_frozen_frame(drawn, &view->drawn_before, self->sim.game.world, &self->server_before,
                          fk_client_owner(own->game.client)));
    return succeeded(why, remember_places(&view->drawn_before, drawn));
}

// The frames that begin before the server's next tick.
static bool run_frames(demo *self, seat *own, screen *view, bool is_paused, problem *why) {
    const demo_options *options = &self->totals->options;
    const double rate = (double)options->frame_rate;
    view->frames_due += rate * (1 + options->clock_skew) / TICK_RATE;
    while (view->frames_due >= 1) {
        view->frames_due--;
        view->seconds_since_frame += 1 / rate;
        if (is_paused) continue;
        if (!run_frame(self, own, view, view->seconds_since_frame, why)) return false;
        view->seconds_since_frame = 0;
    }
    return true;
}

// A client that lags has nothing to be compared with.
static bool check_client(demo *self, const game_client *client) {
    const uint32_t player = fk_client_owner(client->client);
    self->totals->leaks +=
        count_leaks(client->world, player) + count_leaks(fk_play_world(client->play), player);
    if (fk_client_current_tick(client->client) != fk_server_current_tick(self->sim.game.server))
        return false;
    self->totals->mismatches += count_disagreements(self->sim.game.world, client->world, player);
    return true;
}

static bool run_tick(demo *self, bool is_paused, problem *why) {
    simulation *sim = &self->sim;
    if (!simulation_receive(sim, why)) return false;
    for (size_t i = 0; i < sim->options.clients; i++)
        count(&self->play.late_inputs,
              fk_server_input_info(sim->game.server, sim->seats[i].links.peer).kind !=
                  FK_INPUT_ON_TIME);
    if (!succeeded(why, remember_places(&self->server_before, sim->game.world)) ||
        !simulation_tick(sim, why))
        return false;
    self->play.ticks++;
    for (size_t i = 0; i < sim->options.clients; i++) {
        if (!run_frames(self, &sim->seats[i], &self->screens[i], is_paused, why)) return false;
        self->screens[i].has_caught_up |= check_client(self, &sim->seats[i].game);
    }
    return true;
}

static play_figures figures_so_far(const demo *self) {
    const simulation *sim = &self->sim;
    play_figures sums = self->play;
    sums.input_bytes = sim->traffic.bytes_back;
    for (const seat *own = sim->seats; own < sim->seats + sim->options.clients; own++) {
        const fk_play_stats stats = fk_play_stats_of(own->game.play);
        sums.corrections.some += stats.corrections;
        sums.corrections.all += stats.ticks;
    }
    for (fk_query q = fk_world_query(sim->game.world, &laser_record_id, 1); fk_query_next(&q);) {
        if (fk_world_owner(q.world, q.entity) > MOST_PLAYERS) continue;
        sums.laser_hits.some += laser_record_in(&q, laser_record_id)->hits;
        sums.laser_hits.all += laser_record_in(&q, laser_record_id)->shots;
    }
    return sums;
}

static share share_since(share now, share start) {
    return (share){now.some - start.some, now.all - start.all};
}

static play_figures figures_since(const demo *self, const play_figures *start) {
    const play_figures now = figures_so_far(self);
    return (play_figures){now.ticks - start->ticks,
                          now.input_bytes - start->input_bytes,
                          share_since(now.late_inputs, start->late_inputs),
                          share_since(now.frozen_frames, start->frozen_frames),
                          share_since(now.corrections, start->corrections),
                          share_since(now.laser_hits, start->laser_hits)};
}

static bool play(demo *self, problem *why) {
    demo_totals *totals = self->totals;
    const uint64_t pause_end = SETTLING_TICKS + totals->options.pause * TICK_RATE;
    const uint64_t first_measured = pause_end + (totals->options.pause ? SETTLING_TICKS : 0);
    play_figures start = {0};
    for (uint64_t tick = 0; tick < totals->options.ticks; tick++) {
        if (!run_tick(self, tick >= SETTLING_TICKS && tick < pause_end, why)) return false;
        if (tick < first_measured) start = figures_so_far(self);
        totals->most_entities =
            fk_max_size(totals->most_entities, fk_world_entity_count(self->sim.game.world));
        for (size_t i = 0; i < self->sim.options.clients; i++)
            if (!succeeded(why, add_whole_state(self->sim.seats[i].game.world,
                                                &totals->whole_state_bytes)))
                return false;
    }
    totals->play = figures_since(self, &start);
    return true;
}

// Plays on over perfect links, until each client has been compared once more.
static bool drain(demo *self, problem *why) {
    simulation *sim = &self->sim;
    uint64_t lagging = sim->options.clients;
    for (size_t i = 0; i < sim->options.clients; i++) {
        links_mend(&sim->seats[i].links);
        self->screens[i].has_caught_up = false;
    }
    for (; lagging > 0 && sim->traffic.drain_ticks < MOST_DRAIN_TICKS; sim->traffic.drain_ticks++) {
        if (!run_tick(self, false, why)) return false;
        lagging = 0;
        for (size_t i = 0; i < sim->options.clients; i++)
            lagging += !self->screens[i].has_caught_up;
    }
    self->totals->mismatches += lagging;
    return true;
}

static bool open_screens(demo *self, problem *why) {
    const uint64_t clients = self->sim.options.clients;
    fk_status status = places_init(&self->server_before, fk_heap(), 0);
    for (size_t i = 0; i < clients && status == FK_OK; i++) {
        self->screens[i].frames_due = (double)i / (double)clients; // Out of step with each other.
        status = places_init(&self->screens[i].drawn_before, fk_heap(), 0);
    }
    return succeeded(why, status);
}

bool play_demo(const demo_options *options, demo_totals *totals, problem *why) {
    demo *self = calloc(1, sizeof *self); // Too large for WebAssembly's stack.
    if (!self) return succeeded(why, FK_NO_MEMORY);
    *totals = (demo_totals){.options = *options};
    self->totals = totals;
    const bool is_fine = simulation_open(&self->sim, &options->network, NULL, why) &&
                         open_screens(self, why) && play(self, why) && drain(self, why);
    totals->traffic = self->sim.traffic;
    for (size_t i = 0; i < options->network.clients; i++)
        places_free(&self->screens[i].drawn_before);
    places_free(&self->server_before);
    simulation_close(&self->sim);
    free(self);
    return is_fine;
}

static double percentage(share cases) {
    return cases.all ? 100 * (double)cases.some / (double)cases.all : 0;
}

static void report_play(const play_figures *play, uint64_t clients, FILE *out) {
    if (play->ticks == 0) return;
    (void)fprintf(out,
                  "late inputs: %.2f%%\n"
                  "frozen frames: %.2f%%\n"
                  "corrections: %.2f%%\n"
                  "input bytes per tick: %.1f\n"
                  "laser hits: %" PRIu64 " of %" PRIu64 "\n",
                  percentage(play->late_inputs), percentage(play->frozen_frames),
                  percentage(play->corrections),
                  per_client_tick((double)play->input_bytes, clients, play->ticks),
                  play->laser_hits.some, play->laser_hits.all);
}

int demo_report(const demo_totals *totals, FILE *out) {
    const network_options *link = &totals->options.network;
    const uint64_t ticks = totals->options.ticks;
    const traffic *sent = &totals->traffic;
    const bool all_agree = totals->mismatches == 0 && totals->leaks == 0;
    (void)fprintf(out,
                  "ticks: %" PRIu64 "\n"
                  "clients: %" PRIu64 "\n"
                  "most entities: %zu\n"
                  "link: loss %g%%, latency %" PRIu64 ", jitter %" PRIu64 "\n"
                  "packets: %" PRIu64 "\n"
                  "packets lost: %" PRIu64 "\n"
                  "mismatches: %" PRIu64 "\n"
                  "leaks of private state: %" PRIu64 "\n",
                  ticks, link->clients, totals->most_entities, 100 * link->loss, link->latency,
                  link->jitter, sent->packets, sent->packets_lost, totals->mismatches,
                  totals->leaks);
    report_play(&totals->play, link->clients, out);
    (void)fprintf(out,
                  "\n"
                  "                               replicated  whole state\n"
                  "bytes per tick, to one client  %10.1f  %11.1f\n"
                  "server time per tick, in us    %10.1f\n"
                  "all clients agree              %10s\n",
                  per_client_tick((double)sent->bytes, link->clients, ticks),
                  per_client_tick((double)totals->whole_state_bytes, link->clients, ticks),
                  1e6 * sent->server_seconds / (double)(ticks + sent->drain_ticks),
                  all_agree ? "yes" : "NO");
    return !all_agree;
}
