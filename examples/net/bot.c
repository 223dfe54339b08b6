// Joins the game, lets the autopilot fly for a while, and leaves.
#include "program.h"

static const char usage[] =
    "usage: ships_bot [OPTION]...\n"
    "  --fingerprint HEX   the one that the server prints\n"
    "  --authorities FILE  or those that have certified the server\n"
    "  --address HOST      the server's (localhost)\n"
    "  --port N            the server's (7654)\n"
    "  --websocket         connects by that, and not by UDP\n"
    "  --name NAME         the player's (pilot)\n"
    "  --token TEXT        a secret, with which the player gets its ship back after a crash\n"
    "  --say TEXT          a line for the chat, after a second\n"
    "  --seconds N         how long to play (60)\n"
    "  --trace             prints the ships as they arrive, and as they are drawn";

static const double frame_seconds = 0.01;

typedef struct program {
    game_client game;
    fk_transport *transport;
    fk_connect_options server;
    const char *name, *token;
    chat line;
    uint16_t seconds;
    bool uses_websocket, traces;
    fk_close_cause ending;
} program;

static void report(void *context, const fk_connection_event *event) {
    program *self = context;
    if (event->kind == FK_CONNECTION_OPENED || event->kind == FK_CONNECTION_REOPENED)
        printf("joined as player %" PRIu32 "\n", event->owner);
    if (event->kind == FK_CONNECTION_TIMED_OUT) {
        const char *cause = fk_transport_problem(self->transport);
        fk_client_disconnect(self->game.client, cause[0] ? cause : event->reason);
    }
    if (event->kind != FK_CONNECTION_CLOSED) return;
    self->ending = event->cause;
    if (event->cause != FK_CLOSED_LEFT) complain("disconnected: ", event->reason);
}

static void show_chat(void *context, const chat *line) {
    (void)context;
    printf("<%s> %s\n", line->from.c_str, line->text.c_str);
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
    if (ticks >= (uint64_t)self->seconds * TICK_RATE || is_told_to_stop)
        fk_client_leave(game->client, NULL);

    const fk_world *drawn = fk_play_world(game->play);
    const fk_entity own = game_ship_of(drawn, fk_client_owner(game->client));
    const controls held = game_autopilot(drawn, own, ticks);
    must(game_client_advance(game, seconds, &held));
    if (self->traces) trace(game);
}

static void read_options(program *self, char **option) {
    for (; *option; option++) {
        if (strcmp(*option, "--fingerprint") == 0)
            self->server.fingerprint = text_after(option++);
        else if (strcmp(*option, "--authorities") == 0)
            self->server.authorities = text_after(option++);
        else if (strcmp(*option, "--address") == 0)
            self->server.address = text_after(option++);
        else if (strcmp(*option, "--port") == 0)
            self->server.port = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--websocket") == 0)
            self->uses_websocket = true;
        else if (strcmp(*option, "--name") == 0)
            self->name = text_after(option++);
        else if (strcmp(*option, "--token") == 0)
            self->token = text_after(option++);
        else if (strcmp(*option, "--say") == 0) {
            if (fk_string128_set(&self->line.text, fk_text_of(text_after(option++))) != FK_OK)
                fail("--say takes at most 127 bytes");
        } else if (strcmp(*option, "--seconds") == 0)
            self->seconds = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--trace") == 0)
            self->traces = true;
        else
            fail("%s", usage);
    }
}

static void join(program *self) {
    char ticket[128]; // The server says what is wrong with one that is cut.
    (void)snprintf(ticket, sizeof ticket, "%s\n%s", self->name, self->token);
    fk_client_options options = game_client_options;
    options.ticket = (fk_bytes){ticket, strlen(ticket)};
    must(game_create_world(&self->game.world));
    must(game_client_open(&self->game, options));

    fk_problem problem;
    if ((self->uses_websocket ? fk_websocket_client_create : fk_udp_client_create)(
            &self->transport, self->game.client, fk_heap(), &self->server, &problem) != FK_OK)
        fail("%s", problem.text);
}

int main(int argc, char **argv) {
    static program self = {.game = {.on_event = report, .on_chat = show_chat, .context = &self},
                           .server.port = DEFAULT_PORT,
                           .name = "pilot",
                           .token = "",
                           .seconds = 60};
    read_options(&self, argv + (argc > 0));
    stop_on_signals();
    join(&self);
    while (!self.ending) {
        fk_transport_poll(self.transport, frame_seconds);
        frame(&self, fk_transport_elapsed(self.transport));
        fk_transport_flush(self.transport);
        (void)fflush(stdout);
    }

    const fk_play_stats stats = fk_play_stats_of(self.game.play);
    if (self.ending == FK_CLOSED_LEFT)
        printf("predicted %" PRIu64 " ticks, and was corrected %" PRIu64 " times\n", stats.ticks,
               stats.corrections);
    fk_transport_close(self.transport);
    fk_play_free(self.game.play);
    fk_client_free(self.game.client);
    fk_world_free(self.game.world);
    return self.ending != FK_CLOSED_LEFT;
}
