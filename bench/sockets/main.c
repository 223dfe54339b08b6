// The example's server with bots on loopback, which all join at once and play in a second process.
// It prints the server's figures on one line, for sockets.cpp.
#define _DEFAULT_SOURCE // NOLINT: the C library asks for this name.

#include "ships/netcode.h"
#include "wires.h"

#include <firkin/clock.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
    "usage: firkin_sockets udp|bare battle|quiet SIGHT BOTS SECONDS CERTIFICATE";

typedef struct settings {
    bool is_bare;
    bool is_quiet; // No bot shoots.
    double sight;
    size_t bots, ticks;
    const char *certificate;
} settings;

// The bots

// It decodes all that it is sent, but draws nothing, or one core would not hold them all.
typedef struct bot {
    fk_world *world;
    fk_client *client;
    fk_clock *clock;
    wire wire;
} bot;

static void open_bot(bot *self, size_t number, uint16_t port, const char *fingerprint) {
    char name[32];
    fk_client_options options = game_client_options;
    options.ticket = (fk_bytes){name, (size_t)snprintf(name, sizeof name, "pilot %zu", number)};
    must(game_create_world(&self->world));
    must(fk_client_create(&self->client, self->world, fk_heap(), &options));
    must(fk_clock_create(&self->clock, self->client));
    self->wire = wire_connect(self->client, port, fingerprint);
}

static void play_frame(bot *self, size_t number, bool is_quiet) {
    fk_clock_advance(self->clock, wire_poll(&self->wire, 0));
    for (uint64_t tick; fk_clock_next(self->clock, &tick);) {
        const uint64_t plan = fk_hash_u64((tick + number) / 20, number);
        const controls held = {plan % 2 ? STRAIGHT : (rudder)(plan / 2 % 3), .boost = plan >> 8 & 1,
                               .fire = !is_quiet && (plan >> 16) % 4 == 0};
        (void)fk_client_input(self->client, tick, &held);
    }
    wire_flush(&self->wire);
}

static _Noreturn void run_bots(const settings *with, uint16_t port, const char *fingerprint) {
    bot *bots = calloc(with->bots, sizeof *bots);
    for (size_t i = 0; i < with->bots; i++) open_bot(&bots[i], i, port, fingerprint);
    for (const pid_t server = getppid(); getppid() == server;) {
        const double start = seconds_on(CLOCK_MONOTONIC);
        for (size_t i = 0; i < with->bots; i++) play_frame(&bots[i], i, with->is_quiet);
        const double left = start + 1.0 / TICK_RATE - seconds_on(CLOCK_MONOTONIC);
        if (left > 0) (void)usleep((useconds_t)(1e6 * left));
    }
    exit(1);
}

// The server

typedef struct host {
    game_server game;
    wire wire;
    size_t joined;
    fk_peer peers[MOST_PLAYERS];
    double on_time;
    double longest_gap; // Between two ticks.
} host;

static void count_player(void *context, const fk_connection_event *event) {
    if (event->kind > FK_CONNECTION_OPENED) give_up("a bot has lost its connection");
    host *self = context;
    if (event->kind == FK_CONNECTION_OPENED) self->peers[self->joined++] = event->peer;
}

// It falls if the bots' core cannot keep up, and the run then says little.
static double share_of_inputs_on_time(host *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->joined; i++)
        count += fk_server_input_info(self->game.server, self->peers[i]).kind == FK_INPUT_ON_TIME;
    return (double)count / (double)self->joined;
}

// Returns the processor's time for it, with that of the reads before it.
static double serve_tick(host *self) {
    const double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    const double seconds = wire_poll(&self->wire, fk_authority_wait(self->game.authority));
    self->on_time = share_of_inputs_on_time(self);
    must(game_server_advance(&self->game, seconds));
    wire_flush(&self->wire);
    if (seconds > self->longest_gap) self->longest_gap = seconds;
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
}

// 0 where the system does not say.
static double resident_bytes(void) {
    char line[128] = "", *rest = line;
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && fgets(line, sizeof line, file)) (void)strtod(line, &rest);
    if (file) (void)fclose(file);
    return strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(host *self, const settings *with) {
    const double start = seconds_on(CLOCK_MONOTONIC);
    while (self->joined < with->bots) {
        (void)serve_tick(self);
        if (seconds_on(CLOCK_MONOTONIC) > start + 60) give_up("not all bots have joined");
    }
    const double joining = seconds_on(CLOCK_MONOTONIC) - start, joining_gap = self->longest_gap;
    for (size_t i = 0; i < with->ticks / 10; i++) (void)serve_tick(self);

    double *costs = calloc(with->ticks, sizeof *costs), sum = 0, on_time = 0,
           memory[2] = {resident_bytes()};
    const fk_transport_stats before = wire_stats(&self->wire);
    const uint64_t first = fk_server_current_tick(self->game.server);
    for (size_t i = 0; i < with->ticks; i++) {
        sum += costs[i] = serve_tick(self);
        on_time += self->on_time / (double)with->ticks;
        if (i == with->ticks / 2) memory[1] = resident_bytes();
    }
    const fk_transport_stats after = wire_stats(&self->wire);
    const double ticks = (double)(fk_server_current_tick(self->game.server) - first),
                 shares = ticks * (double)with->bots;
    qsort(costs, with->ticks, sizeof *costs, compare);
    printf("%g %g %g %g %g %g %g %g %g %g %g\n", sum / ticks, costs[with->ticks / 2],
           costs[with->ticks * 99 / 100], memory[0], memory[1], resident_bytes(),
           (double)(after.bytes_sent - before.bytes_sent) / shares,
           (double)(after.bytes_received - before.bytes_received) / shares, joining, joining_gap,
           on_time);
    free(costs);
}

int main(int argc, char **argv) {
    if (argc != 7) give_up(usage);
    const settings with = {
        strcmp(argv[1], "bare") == 0, strcmp(argv[2], "quiet") == 0,          strtod(argv[3], NULL),
        strtoul(argv[4], NULL, 10),   strtoul(argv[5], NULL, 10) * TICK_RATE, argv[6]};
    if (!with.bots || with.bots > MOST_PLAYERS || !with.ticks) give_up(usage);
    static host self = {.game = {.on_event = count_player, .context = &self}};
    fk_server_options options = game_server_options;
    options.grid.radius = with.sight;
    must(game_create_world(&self.game.world));
    must(game_start(self.game.world, 1));
    must(game_server_open(&self.game, options));
    self.wire = wire_listen(with.is_bare, self.game.server, with.certificate);

    const pid_t bots = fork();
    if (bots < 0) give_up("cannot start the bots");
    if (bots == 0)
        run_bots(&with, wire_stats(&self.wire).port,
                 with.is_bare ? "" : fk_transport_fingerprint(self.wire.transport));
    measure(&self, &with);
    return kill(bots, SIGKILL) != 0 || waitpid(bots, NULL, 0) != bots;
}
