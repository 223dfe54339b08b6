// Joins the game over ENet, lets the autopilot fly for a while, and leaves.
#include "program.h"

static const char usage[] =
    "usage: example_net_client [OPTION]...\n"
    "  --address IP  the server's (127.0.0.1)\n"
    "  --port N      the server's (7654)\n"
    "  --name NAME   the player's (pilot)\n"
    "  --say TEXT    a line for the chat, after a second\n"
    "  --seconds N   how long to play (10)\n"
    "  --trace       prints the ships as they arrive, and as they are drawn";

static const double frame_seconds = 0.01;

typedef struct program {
    game_client game;
    ENetHost *host;
    ENetPeer *connection; // NULL once it has ended.
    chat line;
    uint16_t seconds;
    bool traces;
    fk_close_cause ending;
} program;

static void report(void *context, const fk_connection_event *event) {
    program *self = context;
    if (event->kind == FK_CONNECTION_OPENED) printf("joined as player %" PRIu32 "\n", event->owner);
    if (event->kind != FK_CONNECTION_CLOSED) return;
    self->ending = event->cause;
    if (event->cause != FK_CLOSED_LEFT) (void)fprintf(stderr, "refused: %s\n", event->reason);
}

static void show_chat(void *context, const chat *line) {
    (void)context;
    printf("<%s> %s\n", line->from.c_str, line->text.c_str);
}

static void handle(program *self, const ENetEvent *event) {
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) self->connection = NULL;
    if (event->type != ENET_EVENT_TYPE_RECEIVE) return;
    fk_enet_client_receive(self->game.client, event->packet);
    enet_packet_destroy(event->packet);
}

static void trace(const game_client *game) {
    const double newest = (double)fk_client_newest_tick(game->client);
    if (fk_client_is_whole(game->client)) print_ships(game->world, "tick", newest);
    print_ships(fk_play_world(game->play), "drawn", newest - fk_play_stats_of(game->play).delay);
}

static void frame(program *self, double seconds) {
    game_client *game = &self->game;
    const uint64_t ticks = fk_play_stats_of(game->play).ticks;
    if (ticks >= TICK_RATE && self->line.text.c_str[0]) {
        game->draft = self->line;
        self->line = (chat){0};
    }
    if (ticks >= (uint64_t)self->seconds * TICK_RATE) fk_client_leave(game->client, NULL);

    const fk_world *drawn = fk_play_world(game->play);
    const fk_entity own = game_ship_of(drawn, fk_client_owner(game->client));
    const controls held = game_autopilot(drawn, own, ticks);
    must(game_client_advance(game, seconds, &held));
    if (self->traces) trace(game);
}

// The server may hang up before its last answer. The game's connection then closes within a second.
static void play(program *self) {
    double unconnected_seconds = 0;
    for (uint32_t time = enet_time_get(); !self->ending && unconnected_seconds < 2;) {
        (void)fflush(stdout);
        ENetEvent event;
        while (next_event(self->host, time, frame_seconds, &event)) handle(self, &event);
        frame(self, lap(&time));
        if (self->connection)
            fk_enet_client_send(self->game.client, self->connection, CHANNEL);
        else
            unconnected_seconds += frame_seconds;
    }
    if (self->connection) enet_peer_disconnect_now(self->connection, 0);
}

int main(int argc, char **argv) {
    program self = {.game = {.on_event = report, .on_chat = show_chat, .context = &self},
                    .seconds = 10};
    const char *ip = "127.0.0.1", *name = "pilot", *line = "";
    uint16_t port = DEFAULT_PORT;
    for (char **option = argv + 1; option < argv + argc; option++) {
        if (strcmp(*option, "--address") == 0)
            ip = text_after(option++);
        else if (strcmp(*option, "--port") == 0)
            port = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--name") == 0)
            name = text_after(option++);
        else if (strcmp(*option, "--say") == 0)
            line = text_after(option++);
        else if (strcmp(*option, "--seconds") == 0)
            self.seconds = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--trace") == 0)
            self.traces = true;
        else
            fail("%s", usage);
    }
    if (fk_string128_set(&self.line.text, fk_text_of(line)) != FK_OK)
        fail("--say takes at most 127 bytes");

    if (enet_initialize() != 0) fail("ENet cannot start");
    const ENetAddress address = address_of(ip, port);
    self.host = enet_host_create(NULL, 1, CHANNEL_COUNT, 0, 0);
    self.connection = self.host ? enet_host_connect(self.host, &address, CHANNEL_COUNT, 0) : NULL;
    if (!self.connection) fail("cannot open a socket");

    fk_client_options options = game_client_options;
    options.session = fk_enet_session(self.connection);
    options.ticket = (fk_bytes){name, strlen(name)};
    must(game_create_world(&self.game.world));
    must(game_client_open(&self.game, options));
    play(&self);

    const fk_play_stats stats = fk_play_stats_of(self.game.play);
    if (self.ending == FK_CLOSED_LEFT)
        printf("predicted %" PRIu64 " ticks, and was corrected %" PRIu64 " times\n", stats.ticks,
               stats.corrections);
    if (!self.ending)
        (void)fprintf(stderr, "%s port %d %s\n", ip, port,
                      stats.ticks > 0 ? "has gone" : "is full, or no server");

    fk_play_free(self.game.play);
    fk_client_free(self.game.client);
    fk_world_free(self.game.world);
    enet_host_destroy(self.host);
    enet_deinitialize();
    return self.ending != FK_CLOSED_LEFT;
}
