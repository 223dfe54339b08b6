// Serves the game over encrypted UDP and WebSocket until it is told to stop, and keeps it in a
// file.
#include "program.h"

#include <firkin/save.h>

#include <sys/stat.h>
#include <time.h>

static const char usage[] =
    "usage: ships_server [OPTION]...\n"
    "  --address IP        where to listen; :: is everywhere (127.0.0.1)\n"
    "  --port N            of both UDP and TCP; 0 takes free ones (7654)\n"
    "  --certificate FILE  it is made if it is not there (firkin-server.pem)\n"
    "  --key FILE          if the key is not in that file\n"
    "  --page FOLDER       the web page to serve\n"
    "  --origin URL        another site whose pages may join\n"
    "  --save FILE         where the game is kept (ships.save)\n"
    "  --sight N           how far a ship sees (320)\n"
    "  --report N          the seconds between reports (10)\n"
    "  --trace             prints every ship in every tick";

FK_STRUCT(save_header, (uint64_t, tick));

enum { UDP, WEBSOCKET, TRANSPORTS };

// Since the last report.
typedef struct tally {
    double seconds, work_seconds, longest_work;
    uint64_t first_tick, bytes_sent, bytes_received;
} tally;

typedef struct program {
    game_server game;
    fk_server_options options;
    fk_listen_options listening;
    fk_transport *transports[TRANSPORTS];
    const char *own_path, *origin, *save_path;
    uint16_t report_seconds;
    bool traces;
    tally tally;
} program;

// The save

static void save(const program *self, uint64_t tick) {
    const fk_save_contents contents = {self->game.world, .header_schema = &save_header_schema,
                                       .header = &(save_header){tick}};
    fk_save *made;
    fk_problem problem;
    if (fk_save_create(&made, &contents, fk_heap(), &problem) != FK_OK ||
        fk_save_write(made, self->save_path, &problem) != FK_OK)
        fail("cannot save to %s: %s", self->save_path, problem.text);
    fk_save_free(made);
}

// A save that cannot be read stops the server, which would otherwise write over it.
static void load(program *self) {
    save_header header;
    fk_problem problem;
    must(game_create_world(&self->game.world));
    fk_status status =
        fk_save_peek(self->save_path, NULL, &save_header_schema, &header, fk_heap(), &problem);
    if (status == FK_NOT_FOUND) {
        must(game_start(self->game.world, 1));
        return;
    }
    if (status == FK_OK)
        status = fk_world_load_file(self->game.world, self->save_path, fk_heap(), &problem);
    if (status != FK_OK) fail("cannot load %s: %s", self->save_path, problem.text);
    game_await_players(self->game.world);
    self->options.tick = header.tick;
    printf("loaded tick %" PRIu64 " from %s\n", header.tick, self->save_path);
}

// What it prints

static void report_event(void *context, const fk_connection_event *event) {
    (void)context;
    if (event->kind == FK_CONNECTION_OPENED)
        printf("player %" PRIu32 " has joined\n", event->owner);
    else if (event->kind == FK_CONNECTION_CLOSED && event->owner == FK_NO_OWNER)
        complain("refused a client: ", event->reason);
    else if (event->kind == FK_CONNECTION_CLOSED)
        printf("player %" PRIu32 " has left\n", event->owner);
}

static void report_load(program *self) {
    const tally past = self->tally;
    tally next = {.first_tick = fk_server_current_tick(self->game.server)};
    size_t players = 0;
    for (size_t i = 0; i < TRANSPORTS; i++) {
        const fk_transport_stats stats = fk_transport_stats_of(self->transports[i]);
        players += stats.peers;
        next.bytes_sent += stats.bytes_sent;
        next.bytes_received += stats.bytes_received;
    }
    const double ticks = (double)(next.first_tick - past.first_tick),
                 to_kilobits = 8 / 1000.0 / past.seconds;
    printf("%zu players, %.1f ticks a second, %.2f ms a tick and %.2f at most, %.0f kbit/s out and "
           "%.0f in\n",
           players, ticks / past.seconds, 1000 * past.work_seconds / ticks,
           1000 * past.longest_work, (double)(next.bytes_sent - past.bytes_sent) * to_kilobits,
           (double)(next.bytes_received - past.bytes_received) * to_kilobits);
    self->tally = next;
}

// Serving

static void open_transports(program *self) {
    fk_listen_options *options = &self->listening;
    fk_server *server = self->game.server;
    fk_transport **made = self->transports;
    fk_problem problem;
    // On this machine alone, a browser need not be asked to trust a certificate.
    options->allows_plain_http = !options->address;
    if (fk_udp_server_create(&made[UDP], server, fk_heap(), options, &problem) != FK_OK ||
        fk_websocket_server_create(&made[WEBSOCKET], server, fk_heap(), options, &problem) != FK_OK)
        fail("%s", problem.text);

    const int udp_port = fk_transport_stats_of(made[UDP]).port,
              tcp_port = fk_transport_stats_of(made[WEBSOCKET]).port;
    printf("listening on %s, UDP port %d and TCP port %d\n",
           options->address ? options->address : "127.0.0.1", udp_port, tcp_port);
    if (options->web_root && options->address)
        printf("to play, open https://HOST:%d, with this machine's name for HOST\n", tcp_port);
    else if (options->web_root)
        printf("to play, open http://127.0.0.1:%d\n", tcp_port);
    const char *slash = strrchr(self->own_path, '/');
    printf("to add a bot, run %.*sships_bot --port %d --fingerprint %s\n",
           slash ? (int)(slash + 1 - self->own_path) : 0, self->own_path, udp_port,
           fk_transport_fingerprint(made[UDP]));
}

static double wall_clock(void) {
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void serve_tick(program *self) {
    game_server *game = &self->game;
    fk_transport **transports = self->transports;
    fk_transport_poll(transports[UDP], fk_authority_wait(game->authority));
    const double seconds = fk_transport_elapsed(transports[UDP]), start = wall_clock();
    const uint64_t before = fk_server_current_tick(game->server);
    fk_transport_poll(transports[WEBSOCKET], 0);
    if (game_server_advance(game, seconds) != FK_OK) complain("", fk_server_problem(game->server));
    for (size_t i = 0; i < TRANSPORTS; i++) fk_transport_flush(transports[i]);

    const double work = wall_clock() - start;
    self->tally.seconds += seconds;
    self->tally.work_seconds += work;
    if (work > self->tally.longest_work) self->tally.longest_work = work;
    if (self->tally.seconds >= self->report_seconds) report_load(self);
    const uint64_t tick = fk_server_current_tick(game->server);
    if (self->traces && tick != before) print_ships(game->world, "tick", (double)tick);
    (void)fflush(stdout);
}

static void read_options(program *self, char **option) {
    fk_listen_options *listening = &self->listening;
    for (; *option; option++) {
        if (strcmp(*option, "--address") == 0)
            listening->address = text_after(option++);
        else if (strcmp(*option, "--port") == 0)
            listening->port = number_after(option++, 0, UINT16_MAX);
        else if (strcmp(*option, "--certificate") == 0)
            listening->certificate = text_after(option++);
        else if (strcmp(*option, "--key") == 0)
            listening->key = text_after(option++);
        else if (strcmp(*option, "--page") == 0)
            listening->web_root = text_after(option++);
        else if (strcmp(*option, "--origin") == 0)
            self->origin = text_after(option++);
        else if (strcmp(*option, "--save") == 0)
            self->save_path = text_after(option++);
        else if (strcmp(*option, "--sight") == 0)
            self->options.grid.radius = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--report") == 0)
            self->report_seconds = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--trace") == 0)
            self->traces = true;
        else
            fail("%s", usage);
    }
    listening->origins = &self->origin;
    listening->origin_count = self->origin != NULL;
}

int main(int argc, char **argv) {
    program self = {.game.on_event = report_event,
                    .options = game_server_options,
                    .listening = {.port = DEFAULT_PORT, .max_peers = MOST_PLAYERS},
                    .own_path = argc > 0 ? argv[0] : "",
                    .save_path = "ships.save",
                    .report_seconds = 10};
    read_options(&self, argv + (argc > 0));
    stop_on_signals();
    (void)umask(077); // The save has the players' tokens.
    load(&self);
    must(game_server_open(&self.game, self.options));
    open_transports(&self);
    save(&self, self.options.tick); // If that cannot be done, now is the time to learn it.

    self.tally.first_tick = self.options.tick;
    while (!is_told_to_stop) serve_tick(&self);

    const uint64_t tick = fk_server_current_tick(self.game.server);
    save(&self, tick);
    printf("saved tick %" PRIu64 " to %s\n", tick, self.save_path);
    for (size_t i = 0; i < TRANSPORTS; i++) fk_transport_close(self.transports[i]);
    fk_authority_free(self.game.authority);
    fk_server_free(self.game.server);
    fk_world_free(self.game.world);
    return 0;
}
