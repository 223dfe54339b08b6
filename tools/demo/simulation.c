#include "demo/simulation.h"

#include <inttypes.h>

enum { TICKS_PER_LINE = 10 * TICK_RATE };

static fk_status open_server(simulation *self) {
    fk_server_options options = game_server_options;
    options.max_packet_size = (size_t)self->options.packet_size;
    options.timeout = UINT64_MAX; // A link may lose everything, and its client is checked after.
    fk_status status = game_create_world(&self->game.world);
    if (status == FK_OK) status = game_start(self->game.world, self->options.seed);
    return status == FK_OK ? game_server_open(&self->game, options) : status;
}

static fk_status open_seat(simulation *self, uint32_t number, const char *name) {
    seat *own = &self->seats[number - 1];
    char numbered[32];
    (void)snprintf(numbered, sizeof numbered, "player %" PRIu32, number);
    if (!name) name = numbered;
    fk_client_options options = game_client_options;
    options.session = number;
    options.ticket = (fk_bytes){name, strlen(name)};
    options.timeout = UINT64_MAX;
    fk_status status = game_create_world(&own->game.world);
    if (status == FK_OK) status = game_client_open(&own->game, options);
    own->links = (links){self->game.server, own->game.client, .traffic = &self->traffic};
    own->next_line_tick = (uint64_t)number * TICK_RATE;
    return status == FK_OK ? links_open(&own->links, &self->options, number, FK_NO_OWNER) : status;
}

bool simulation_open(simulation *self, const network_options *options, const char *const *names,
                     problem *why) {
    memset(self, 0, sizeof *self);
    self->options = *options;
    fk_status status = open_server(self);
    for (uint32_t number = 1; number <= options->clients && status == FK_OK; number++)
        status = open_seat(self, number, names && *names ? *names++ : NULL);
    return status == FK_OK ||
           fail(why, "cannot set up the server and its clients: %s", fk_status_text(status));
}

void simulation_close(simulation *self) {
    for (seat *own = self->seats; own < self->seats + self->options.clients; own++) {
        links_close(&own->links);
        fk_play_free(own->game.play);
        fk_client_free(own->game.client);
        fk_world_free(own->game.world);
    }
    fk_authority_free(self->game.authority);
    fk_server_free(self->game.server);
    fk_world_free(self->game.world);
}

bool simulation_receive(simulation *self, problem *why) {
    for (seat *own = self->seats; own < self->seats + self->options.clients; own++) {
        if (!links_server_receive(&own->links, why)) return false;
        links_tick(&own->links);
    }
    return true;
}

bool simulation_tick(simulation *self, problem *why) {
    const struct timespec start = wall_time();
    const fk_status status = game_server_advance(&self->game, 1.0 / TICK_RATE);
    self->traffic.server_seconds += seconds_since(start);
    if (!server_succeeded(self->game.server, status, why)) return false;
    for (seat *own = self->seats; own < self->seats + self->options.clients; own++)
        if (!links_server_send(&own->links, why)) return false;
    return true;
}

bool seat_frame(seat *self, double seconds, const controls *held, problem *why) {
    return links_client_receive(&self->links, NULL, why) &&
           succeeded(why, game_client_advance(&self->game, seconds, held)) &&
           links_client_send(&self->links, why);
}

bool seat_scripted_frame(seat *self, double seconds, problem *why) {
    static const char *const lines[] = {"Good hunting!", "Who has my crate?", "Behind you.",
                                        "I can't see a thing in this fog."};
    const uint64_t tick = fk_client_newest_tick(self->game.client);
    if (tick >= self->next_line_tick) {
        const char *line = lines[tick / TICKS_PER_LINE % (sizeof lines / sizeof *lines)];
        (void)fk_string128_set(&self->game.draft.text, fk_text_of(line));
        self->next_line_tick = tick + TICKS_PER_LINE;
    }
    const fk_world *drawn = fk_play_world(self->game.play);
    const controls held =
        game_autopilot(drawn, game_ship_of(drawn, fk_client_owner(self->game.client)), tick);
    return seat_frame(self, seconds, &held, why);
}
