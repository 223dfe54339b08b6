// What the web demo's page calls: the example's game, for the visitor and one scripted rival.
#include "demo/comparison.h"
#include "demo/simulation.h"
#include "web/visitor.h"

#include <math.h>

static simulation sim;
static seat *const visitor = &sim.seats[0], *const rival = &sim.seats[1];
static double ticks_due;

bool match_start(void) {
    static const char *const names[] = {"You", "Rex", NULL};
    return simulation_open(&sim, &(network_options){.clients = 2, .seed = 1}, names,
                           &page_problem) &&
           visitor_start(&visitor->game);
}

/// The visitor's link, which is the same in both directions. The times are in ticks.
bool match_set_link(double loss, uint32_t latency, uint32_t jitter, uint32_t bytes_per_tick) {
    const fk_link_sim_options link = {.loss = loss, .latency = latency, .jitter = jitter};
    const links *both = &visitor->links;
    return succeeded(&page_problem, fk_link_sim_configure(both->down, &link)) &&
           succeeded(&page_problem, fk_link_sim_configure(both->up, &link)) &&
           succeeded(&page_problem, fk_server_set_budget(both->server, both->peer, bytes_per_tick));
}

/// Packets flow even while the game is frozen.
void match_switch(bool predicts, bool interpolates, bool is_frozen) {
    fk_play_switch(visitor->game.play, (fk_play_switches){.skips_prediction = !predicts,
                                                          .skips_interpolation = !interpolates});
    match_on(sim.game.world, fk_singleton(), match_id)->is_frozen = is_frozen;
}

/// One frame of each client, after the server's ticks that are due.
bool match_advance(double seconds, int turn, bool boost, bool fire, bool laser) {
    ticks_due += seconds * TICK_RATE;
    while (ticks_due >= 1) {
        ticks_due--;
        if (!simulation_receive(&sim, &page_problem) || !simulation_tick(&sim, &page_problem))
            return false;
    }
    const controls held = visitor_controls(turn, boost, fire, laser);
    return seat_frame(visitor, seconds, &held, &page_problem) &&
           seat_scripted_frame(rival, seconds, &page_problem);
}

const char *match_server_world(void) {
    return visitor_json_of(sim.game.world);
}

double match_tick(void) {
    return (double)fk_server_current_tick(sim.game.server);
}

/// All that the server has sent the visitor, headers and lost packets included.
double match_bytes_sent(void) {
    fk_peer_stats stats = {0};
    (void)fk_server_peer_stats(sim.game.server, visitor->links.peer, &stats);
    return (double)stats.bytes;
}

/// How many ticks ago the server had the oldest thing that the visitor's picture shows of others.
/// What has not changed since is not old, however long ago it came.
double match_picture_age(void) {
    const game_client *own = &visitor->game;
    double oldest = (double)fk_client_newest_tick(own->client) - fk_play_stats_of(own->play).delay;
    for (fk_query q = fk_world_query(own->world, &body_id, 1); fk_query_next(&q);)
        if (!agrees_on(sim.game.world, own->world, q.entity, fk_client_owner(visitor->game.client)))
            oldest = fmin(oldest, (double)fk_client_entity_tick(own->client, q.entity));
    return fmax(match_tick() + ticks_due - oldest, 0);
}

/// Whether the visitor's picture is all that the server's world lets it see.
bool match_has_caught_up(void) {
    return count_disagreements(sim.game.world, fk_play_world(visitor->game.play),
                               fk_client_owner(visitor->game.client)) == 0;
}
