// What the web demo's page calls: the demo's game, for a server and two clients.
#include "common/network.h"
#include "demo/comparison.h"

enum { CLIENTS = 2, WORLD_SIZE = 1 << 20 };

static network net;
static game state;
static problem why;
static fk_string json;

/// Each of these three returns whether all went well. If not, match_problem() says why.
bool match_start(void) {
    static fk_component_options components[GAME_COMPONENTS];
    const network_options options = {.clients = CLIENTS, .seed = 1, .world_size = WORLD_SIZE};
    game_describe(components);
    return succeeded(&why, fk_string_init(&json, fk_heap(), 0)) &&
           network_open(&net, &options, components, GAME_COMPONENTS, &why) &&
           succeeded(&why, game_start(&state, net.world, CLIENTS, options.seed));
}

/// The loss, and the latency in ticks, are the same in both directions.
bool match_set_link(double loss, uint32_t latency, uint32_t bytes_per_tick) {
    const fk_link_sim_options link = {.loss = loss, .latency = latency};
    for (const player *one = net.players; one < net.players + CLIENTS; one++)
        if (!succeeded(&why, fk_link_sim_configure(one->down, &link)) ||
            !succeeded(&why, fk_link_sim_configure(one->up, &link)) ||
            !succeeded(&why, fk_server_set_budget(net.server, one->peer, bytes_per_tick)))
            return false;
    return true;
}

/// Packets flow even while the game stands still.
bool match_tick(bool steps_the_game) {
    return (!steps_the_game || succeeded(&why, game_step(&state))) && network_tick(&net, &why);
}

const char *match_problem(void) {
    return why.text;
}

/// The world of client 1 or 2, or for 0 the server's. It lasts until the next call. NULL on
/// failure.
const char *match_world(uint32_t client) {
    fk_string_clear(&json);
    const fk_world *world = client ? net.players[client - 1].world : net.world;
    return succeeded(&why, fk_world_print_json(world, &json)) ? fk_string_c_str(&json) : NULL;
}

/// All that the server has sent the client, headers and lost packets included.
double match_bytes_sent(uint32_t client) {
    fk_peer_stats stats = {0};
    (void)fk_server_peer_stats(net.server, net.players[client - 1].peer, &stats);
    return (double)stats.bytes;
}

/// How old the client's oldest entity can be, or 0 if all that it may see is as on the server.
double match_ticks_behind(uint32_t client) {
    const player *one = &net.players[client - 1];
    if (count_disagreements(net.world, one->world, client) == 0) return 0;
    const uint64_t age = fk_server_current_tick(net.server) - fk_client_current_tick(one->client);
    return age ? (double)age : 1;
}
