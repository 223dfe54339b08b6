// Plays one match with scripted input. It predicts its own hero, and interpolates the others.
#include "interpolation.h"
#include "prediction.h"

#include <firkin/link_sim.h>

static const char usage[] =
    "usage: example_net_client [OPTION]...\n"
    "  --address IP  the server's (127.0.0.1)\n"
    "  --port N      the server's (7654)\n"
    "  --lag N       holds each input back for N ticks, as a long way would (0)\n"
    "  --trace       prints what each frame would draw";

typedef struct game {
    fk_world *world;
    fk_client *client;
    ENetPeer *connection; // NULL once it has ended.
    fk_link_sim *lag;
    prediction own;
    double time;
    bool traces, has_finished;
    bool has_mismatched; // In this tick.
    int parting_ticks;
} game;

static void handle(game *self, const ENetEvent *event) {
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) self->connection = NULL;
    if (event->type != ENET_EVENT_TYPE_RECEIVE) return;
    if (event->channelID == STATE_CHANNEL &&
        fk_enet_client_receive(self->client, event->packet) == FK_MISMATCH) {
        if (!self->has_mismatched && self->parting_ticks == 0)
            (void)fprintf(stderr, "refused: %s\n", fk_client_problem(self->client));
        self->has_mismatched = true;
    }
    enet_packet_destroy(event->packet);
}

// Only its owner is sent an entity's progress.
static bool is_own(const game *self, fk_entity entity) {
    return fk_world_has(self->world, entity, PROGRESS);
}

// Several ticks can arrive in one frame. The world has the last of them, and the events have all.
static void take_events(const game *self) {
    for (fk_event event; fk_client_event(self->client, &event);) {
        if (!event.new_value) continue;
        if (event.component.index == POSITION.index && !is_own(self, event.entity))
            add_sample(self->world, event.entity,
                       (sample){event.tick, *(const position *)event.new_value});
        if (event.component.index == SATCHEL.index)
            printf("player %" PRIu32 " finds %" PRIu32 "\n",
                   fk_world_owner(self->world, event.entity), *(const uint32_t *)event.new_value);
    }
}

// Walks around a square, and rests after each round.
static input scripted_input(uint32_t player, uint32_t number) {
    static const int16_t legs[5][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {0, 0}};
    const int16_t *leg = legs[(number / 14 + player) % 5];
    return (input){number, leg[0], leg[1]};
}

static void play(game *self, fk_entity hero) {
    reconcile(&self->own, self->client, self->world, hero);
    if (match_of(self->world)->phase != PLAYING || self->own.newest == INPUTS_PER_MATCH ||
        !can_predict(&self->own))
        return;
    const input step = scripted_input(fk_world_owner(self->world, hero), self->own.newest + 1);
    predict(&self->own, self->world, hero, step);
    must(fk_link_sim_send(self->lag, &step, sizeof step));
}

static void watch(const game *self, fk_entity other) {
    // Standing still makes no event, and without these samples a start would be smeared over it.
    add_sample(self->world, other,
               (sample){fk_client_entity_tick(self->client, other),
                        *position_on(self->world, other, POSITION)});
    const blend drawn = interpolate(self->world, other, self->time);
    if (self->traces)
        printf(
            "time %.4f shows player %" PRIu32 " at %.4f %.4f from ticks %" PRIu64 " %" PRIu64 "\n",
            self->time, fk_world_owner(self->world, other), drawn.x, drawn.y, drawn.from, drawn.to);
}

static void send_inputs(const game *self) {
    for (input step; fk_link_sim_receive(self->lag, &step, sizeof step) > 0;) {
        ENetPacket *packet = enet_packet_create(&step, sizeof step, ENET_PACKET_FLAG_RELIABLE);
        if (!packet) must(FK_NO_MEMORY);
        if (enet_peer_send(self->connection, INPUT_CHANNEL, packet) != 0)
            enet_packet_destroy(packet);
    }
    fk_link_sim_tick(self->lag);
}

static void finish(game *self) {
    print_players(self->world);
    printf("predicted %" PRIu32 " inputs, replayed %u and was corrected %u times\n",
           self->own.newest, self->own.replays, self->own.corrections);
    self->has_finished = true;
    enet_peer_disconnect(self->connection, 0);
}

static void frame(game *self) {
    take_events(self);
    self->time = next_time(self->time, self->client);
    for (fk_query q = fk_world_query(self->world, &POSITION, 1); fk_query_next(&q);) {
        if (is_own(self, q.entity))
            play(self, q.entity);
        else
            watch(self, q.entity);
    }
    send_inputs(self);
    fk_enet_client_send(self->client, self->connection, STATE_CHANNEL);

    if (self->has_mismatched && ++self->parting_ticks == PARTING_TICKS)
        enet_peer_disconnect(self->connection, 0);
    self->has_mismatched = false;
    if (fk_client_is_whole(self->client) && match_of(self->world)->phase == OVER) finish(self);
}

int main(int argc, char **argv) {
    game self = {0};
    const char *ip = "127.0.0.1";
    uint16_t port = DEFAULT_PORT;
    fk_link_sim_options lag = {0};
    for (char **option = argv + 1; option < argv + argc; option++) {
        if (strcmp(*option, "--address") == 0)
            ip = text_after(option++);
        else if (strcmp(*option, "--port") == 0)
            port = number_after(option++, 1, UINT16_MAX);
        else if (strcmp(*option, "--lag") == 0)
            lag.latency = number_after(option++, 0, MOST_UNAPPLIED);
        else if (strcmp(*option, "--trace") == 0)
            self.traces = true;
        else
            fail("%s", usage);
    }

    if (enet_initialize() != 0) fail("ENet cannot start");
    const ENetAddress address = address_of(ip, port);
    ENetHost *host = enet_host_create(NULL, 1, CHANNEL_COUNT, 0, 0);
    self.connection = host ? enet_host_connect(host, &address, CHANNEL_COUNT, 0) : NULL;
    if (!self.connection) fail("cannot open a socket");

    self.world = new_world();
    const fk_component_options trails = {.name = "trail", .type = trail_type()};
    must(fk_world_register(self.world, &trails, &TRAIL));
    const fk_client_options options = {.session = fk_enet_session(self.connection)};
    must(fk_client_create(&self.client, self.world, fk_heap(), &options));
    must(fk_link_sim_create(&self.lag, fk_heap(), &lag));
    while (self.connection) {
        if (!self.has_finished) frame(&self);
        ENetEvent event;
        for (uint32_t start = enet_time_get(); next_event(host, start, &event);)
            handle(&self, &event);
    }
    if (!self.has_finished && !self.has_mismatched && self.parting_ticks == 0)
        (void)fprintf(stderr, "%s port %d %s\n", ip, port,
                      fk_client_is_connected(self.client) ? "has gone" : "is full, or no server");

    fk_link_sim_free(self.lag);
    fk_client_free(self.client);
    fk_world_free(self.world);
    enet_host_destroy(host);
    enet_deinitialize();
    return !self.has_finished;
}
