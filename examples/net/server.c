// Serves the game over ENet, until enough players have come and gone.
#include "program.h"

static const char usage[] =
    "usage: example_net_server [OPTION]...\n"
    "  --address IP  where to listen (127.0.0.1)\n"
    "  --port N      0 takes any free one (7654)\n"
    "  --players N   it ends once so many have played and all have left (2)\n"
    "  --trace       prints every ship in every tick";

enum { SEATS = 8 };

typedef struct program {
    game_server game;
    ENetHost *host;
    fk_peer peers[SEATS]; // By ENet's slot.
    int joined, left;
} program;

static void report(void *context, const fk_connection_event *event) {
    program *self = context;
    if (event->kind == FK_CONNECTION_OPENED) {
        self->joined++;
        printf("player %" PRIu32 " has joined\n", event->owner);
    } else if (event->kind == FK_CONNECTION_CLOSED && event->owner == FK_NO_OWNER) {
        printf("refused a client: %s\n", event->reason);
    } else if (event->kind == FK_CONNECTION_CLOSED) {
        self->left++;
        printf("player %" PRIu32 " has left\n", event->owner);
    }
}

static void handle(program *self, const ENetEvent *event) {
    fk_server *server = self->game.server;
    fk_peer *peer = &self->peers[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        const fk_peer_options options = {.session = fk_enet_session(event->peer)};
        must(fk_server_join(server, &options, peer));
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        fk_server_kick(server, *peer, "the connection was lost");
    } else {
        fk_enet_server_receive(server, *peer, event->packet);
        enet_packet_destroy(event->packet);
    }
}

static void send_all(program *self) {
    for (size_t i = 0; i < SEATS; i++) {
        ENetPeer *connection = &self->host->peers[i];
        if (fk_enet_server_send(self->game.server, self->peers[i], connection, CHANNEL) ==
            FK_NOT_FOUND)
            enet_peer_disconnect(connection, 0); // The game is done with it.
    }
}

static void serve(program *self, int players, bool traces) {
    game_server *game = &self->game;
    for (uint32_t time = enet_time_get(); self->left < players || self->left < self->joined;) {
        (void)fflush(stdout);
        ENetEvent event;
        while (next_event(self->host, time, fk_authority_wait(game->authority), &event))
            handle(self, &event);
        const uint64_t before = fk_server_current_tick(game->server);
        if (game_server_advance(game, lap(&time)) != FK_OK)
            fail("%s", fk_server_problem(game->server));
        send_all(self);
        const uint64_t tick = fk_server_current_tick(game->server);
        if (traces && tick != before) print_ships(game->world, "tick", (double)tick);
    }
}

int main(int argc, char **argv) {
    const char *ip = "127.0.0.1";
    uint16_t port = DEFAULT_PORT, players = 2;
    bool traces = false;
    for (char **option = argv + 1; option < argv + argc; option++) {
        if (strcmp(*option, "--address") == 0)
            ip = text_after(option++);
        else if (strcmp(*option, "--port") == 0)
            port = number_after(option++, 0, UINT16_MAX);
        else if (strcmp(*option, "--players") == 0)
            players = number_after(option++, 1, SEATS);
        else if (strcmp(*option, "--trace") == 0)
            traces = true;
        else
            fail("%s", usage);
    }

    if (enet_initialize() != 0) fail("ENet cannot start");
    const ENetAddress address = address_of(ip, port);
    program self = {.game = {.on_event = report, .context = &self},
                    .host = enet_host_create(&address, SEATS, CHANNEL_COUNT, 0, 0)};
    if (!self.host) fail("cannot listen on %s port %d", ip, port);
    printf("listening on %s port %d\n", ip, self.host->address.port);

    must(game_create_world(&self.game.world));
    must(game_start(self.game.world, 1));
    must(game_server_open(&self.game, game_server_options));
    serve(&self, players, traces);

    fk_authority_free(self.game.authority);
    fk_server_free(self.game.server);
    fk_world_free(self.game.world);
    enet_host_destroy(self.host);
    enet_deinitialize();
    return 0;
}
