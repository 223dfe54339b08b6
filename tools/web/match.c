// What the web demo's page calls: the example's game, for the visitor and one scripted rival.
#include "demo/comparison.h"
#include "demo/simulation.h"

#include <math.h>

static simulation sim;
static seat *const visitor = &sim.seats[0], *const rival = &sim.seats[1];
static double ticks_due;
static problem why;
static fk_string json, chat_log;

// A line is a name, a tab and a text, which the server has rid of control characters.
static void log_chat(void *context FK_UNUSED, const chat *line) {
    (void)fk_string_appendf(&chat_log, "%s\t%s\n", line->from.c_str, line->text.c_str);
}

/// Each function that returns a bool tells whether all went well. If not, match_problem() says why.
bool match_start(void) {
    static const char *const names[] = {"You", "Rex", NULL};
    if (!succeeded(&why, fk_string_init(&json, fk_heap(), 0)) ||
        !succeeded(&why, fk_string_init(&chat_log, fk_heap(), 0)) ||
        !simulation_open(&sim, &(network_options){.clients = 2, .seed = 1}, names, &why))
        return false;
    visitor->game.on_chat = log_chat;
    return true;
}

/// The visitor's link, which is the same in both directions. The times are in ticks.
bool match_set_link(double loss, uint32_t latency, uint32_t jitter, uint32_t bytes_per_tick) {
    const fk_link_sim_options link = {.loss = loss, .latency = latency, .jitter = jitter};
    const links *both = &visitor->links;
    return succeeded(&why, fk_link_sim_configure(both->down, &link)) &&
           succeeded(&why, fk_link_sim_configure(both->up, &link)) &&
           succeeded(&why, fk_server_set_budget(both->server, both->peer, bytes_per_tick));
}

/// Packets flow even while the game is frozen.
void match_switch(bool predicts, bool interpolates, bool is_frozen) {
    fk_play_switch(visitor->game.play, (fk_play_switches){.skips_prediction = !predicts,
                                                          .skips_interpolation = !interpolates});
    match_on(sim.game.world, fk_singleton(), match_id)->is_frozen = is_frozen;
}

/// One frame of each client, after the server's ticks that are due. `turn` is below 0 for left.
bool match_advance(double seconds, int turn, bool boost, bool fire, bool laser) {
    ticks_due += seconds * TICK_RATE;
    while (ticks_due >= 1) {
        ticks_due--;
        if (!simulation_receive(&sim, &why) || !simulation_tick(&sim, &why)) return false;
    }
    controls held = {STRAIGHT, boost, fire, laser};
    if (turn != 0) held.rudder = turn < 0 ? LEFT : RIGHT;
    return seat_frame(visitor, seconds, &held, &why) && seat_scripted_frame(rival, seconds, &why);
}

/// False if it is too long.
bool match_say(const char *text) {
    return fk_string128_set(&visitor->game.draft.text, fk_text_of(text)) == FK_OK;
}

const char *match_problem(void) {
    return why.text;
}

/// Each of these texts lasts until the next is asked for, and is NULL on failure.
const char *match_world(bool of_server) {
    fk_string_clear(&json);
    const fk_world *world = of_server ? sim.game.world : fk_play_world(visitor->game.play);
    return succeeded(&why, fk_world_print_json(world, &json)) ? fk_string_c_str(&json) : NULL;
}

/// The lines that the visitor has got since the last call.
const char *match_take_chat(void) {
    fk_string_clear(&json);
    const fk_status status = fk_string_append(&json, fk_string_text(&chat_log));
    fk_string_clear(&chat_log);
    return succeeded(&why, status) ? fk_string_c_str(&json) : NULL;
}

/// The visitor's number as an owner, or 0 until the server has admitted it.
uint32_t match_player(void) {
    return fk_client_owner(visitor->game.client);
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
        if (!agrees_on(sim.game.world, own->world, q.entity, match_player()))
            oldest = fmin(oldest, (double)fk_client_entity_tick(own->client, q.entity));
    return fmax(match_tick() + ticks_due - oldest, 0);
}

/// Whether the visitor's picture is all that the server's world lets it see.
bool match_has_caught_up(void) {
    return count_disagreements(sim.game.world, fk_play_world(visitor->game.play), match_player()) ==
           0;
}
