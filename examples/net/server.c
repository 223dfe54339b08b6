// Waits for its players, applies their inputs and replicates the world until the match is over.
#include "game.h"

static const char usage[] = "usage: example_net_server [OPTION]...\n"
                            "  --address IP  where to listen (127.0.0.1)\n"
                            "  --port N      0 takes any free one (7654)\n"
                            "  --players N   how many the match waits for (2)\n"
                            "  --trace       prints every position of every tick";

enum { GUST_EVERY = 40, GUST = 25, TREASURE_EVERY = 30 };

typedef struct seat {
    ENetPeer *connection; // NULL while it is free.
    uint32_t player;
    fk_peer peer;
    fk_entity hero;
    bool has_mismatched; // In this tick.
    int parting_ticks;
} seat;

typedef struct game {
    fk_world *world;
    fk_server *server;
    seat seats[MOST_PLAYERS];
    uint16_t players;
} game;

static void join(game *self, seat *own, ENetPeer *connection) {
    *own = (seat){.connection = connection, .player = connection->incomingPeerID + 1U};
    // After the match a hero outlives its player, and is not for the next one in that seat.
    const bool is_late = match_of(self->world)->phase == OVER;
    const fk_peer_options options = {.session = fk_enet_session(connection),
                                     .owner = is_late ? FK_NO_OWNER : own->player};
    must(fk_server_join(self->server, &options, &own->peer));
}

static void leave(game *self, seat *own) {
    fk_server_leave(self->server, own->peer);
    if (match_of(self->world)->phase != OVER) fk_world_destroy(self->world, own->hero);
    *own = (seat){0};
}

static void spawn_hero(fk_world *world, seat *own) {
    own->hero = fk_world_spawn(world);
    must(fk_world_set_owner(world, own->hero, own->player));
    must(position_add_to(world, own->hero, POSITION, (position){100 * (int32_t)own->player, 0}));
    must(fk_world_add(world, own->hero, PROGRESS, NULL));
    must(fk_world_add(world, own->hero, SATCHEL, NULL));
}

// False if no honest client would have sent it.
static bool apply_input(fk_world *world, const seat *own, const ENetPacket *packet) {
    progress *applied = progress_on(world, own->hero, PROGRESS);
    input step;
    if (!applied || match_of(world)->phase != PLAYING || packet->dataLength != sizeof step)
        return false;
    memcpy(&step, packet->data, sizeof step);
    if (step.number != applied->last_input + 1 || step.number > INPUTS_PER_MATCH ||
        abs(step.dx) > 1 || abs(step.dy) > 1)
        return false;

    applied->last_input = step.number;
    position *at = position_on(world, own->hero, POSITION);
    walk(at, step);
    // Clients know nothing of gusts, so each one spoils a prediction.
    if (step.number % GUST_EVERY == 0) at->x += GUST;
    if (step.number % TREASURE_EVERY == 0) {
        satchel found;
        must(satchel_on(&found, world, own->hero, SATCHEL));
        must(satchel_push(&found, 1000 * own->player + step.number));
    }
    return true;
}

static void handle(game *self, const ENetEvent *event) {
    seat *own = &self->seats[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) join(self, own, event->peer);
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) leave(self, own);
    if (event->type != ENET_EVENT_TYPE_RECEIVE) return;
    if (event->channelID == INPUT_CHANNEL) {
        if (!apply_input(self->world, own, event->packet)) enet_peer_disconnect(event->peer, 0);
    } else if (fk_enet_server_receive(self->server, own->peer, event->packet) == FK_MISMATCH) {
        if (!own->has_mismatched && own->parting_ticks == 0)
            printf("refused a client: %s\n", fk_server_problem(self->server));
        own->has_mismatched = true;
    }
    enet_packet_destroy(event->packet);
}

static void admit_or_refuse(game *self, seat *own) {
    fk_peer_stats stats;
    must(fk_server_peer_stats(self->server, own->peer, &stats));
    if (stats.is_connected && !own->hero.bits && match_of(self->world)->phase != OVER)
        spawn_hero(self->world, own);
    if (own->has_mismatched && ++own->parting_ticks == PARTING_TICKS)
        enet_peer_disconnect(own->connection, 0);
    own->has_mismatched = false;
}

static void advance_match(const game *self) {
    const size_t heroes = fk_world_count_of(self->world, PROGRESS);
    size_t finished = 0;
    for (size_t i = 0; i < heroes; i++)
        finished += progress_data(self->world, PROGRESS)[i].last_input == INPUTS_PER_MATCH;
    match *now = match_of(self->world);
    if (now->phase == WAITING && heroes == self->players) now->phase = PLAYING;
    if (now->phase == PLAYING && finished == heroes) now->phase = OVER;
}

static void tick(game *self) {
    seat *const end = self->seats + self->players;
    for (seat *own = self->seats; own < end; own++)
        if (own->connection) admit_or_refuse(self, own);
    advance_match(self);
    if (fk_server_tick(self->server) != FK_OK) fail("%s", fk_server_problem(self->server));
    for (seat *own = self->seats; own < end; own++)
        if (own->connection)
            fk_enet_server_send(self->server, own->peer, own->connection, STATE_CHANNEL);
}

static void trace(const game *self) {
    for (fk_query q = fk_world_query(self->world, &POSITION, 1); fk_query_next(&q);)
        printf("tick %" PRIu64 " has player %" PRIu32 " at %" PRId32 " %" PRId32 "\n",
               fk_server_current_tick(self->server), fk_world_owner(self->world, q.entity),
               position_in(&q, POSITION)->x, position_in(&q, POSITION)->y);
}

static bool is_finished(const game *self) {
    for (size_t i = 0; i < self->players; i++)
        if (self->seats[i].connection) return false;
    return match_of(self->world)->phase == OVER;
}

int main(int argc, char **argv) {
    game self = {.players = 2};
    const char *ip = "127.0.0.1";
    uint16_t port = DEFAULT_PORT;
    bool traces = false;
    for (char **option = argv + 1; option < argv + argc; option++) {
        if (strcmp(*option, "--address") == 0)
            ip = text_after(option++);
        else if (strcmp(*option, "--port") == 0)
            port = number_after(option++, 0, UINT16_MAX);
        else if (strcmp(*option, "--players") == 0)
            self.players = number_after(option++, 1, MOST_PLAYERS);
        else if (strcmp(*option, "--trace") == 0)
            traces = true;
        else
            fail("%s", usage);
    }

    if (enet_initialize() != 0) fail("ENet cannot start");
    const ENetAddress address = address_of(ip, port);
    ENetHost *host = enet_host_create(&address, self.players, CHANNEL_COUNT, 0, 0);
    if (!host) fail("cannot listen on %s port %d", ip, port);
    printf("listening on %s port %d\n", ip, host->address.port);

    self.world = new_world();
    must(fk_server_create(&self.server, self.world, fk_heap(), NULL));
    while (!is_finished(&self)) {
        (void)fflush(stdout);
        ENetEvent event;
        for (uint32_t start = enet_time_get(); next_event(host, start, &event);)
            handle(&self, &event);
        tick(&self);
        if (traces) trace(&self);
    }
    print_players(self.world);

    fk_server_free(self.server);
    fk_world_free(self.world);
    enet_host_destroy(host);
    enet_deinitialize();
    return 0;
}
