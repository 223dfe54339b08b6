// What the served page calls: a client of the example's game, which joins the page's own server.
#include "web/visitor.h"

#include <firkin/websocket.h>

static game_client game;
static fk_transport *transport;
static fk_problem ending;

static void note_ending(void *context FK_UNUSED, const fk_connection_event *event) {
    if (event->kind == FK_CONNECTION_CLOSED)
        (void)snprintf(ending.text, sizeof ending.text, "Disconnected: %s", event->reason);
}

bool online_join(const char *ticket) {
    fk_client_options options = game_client_options;
    options.ticket = (fk_bytes){ticket, strlen(ticket)};
    game.on_event = note_ending;
    fk_problem why;
    return visitor_start(&game) && succeeded(&page_problem, game_create_world(&game.world)) &&
           succeeded(&page_problem, game_client_open(&game, options)) &&
           (fk_websocket_client_create(&transport, game.client, fk_heap(), NULL, &why) == FK_OK ||
            fail(&page_problem, "%s", why.text));
}

bool online_advance(double seconds, int turn, bool boost, bool fire, bool laser) {
    const controls held = visitor_controls(turn, boost, fire, laser);
    if (fk_transport_poll(transport, 0) != FK_OK)
        return fail(&page_problem, "%s", fk_transport_problem(transport));
    const fk_status status = game_client_advance(&game, seconds, &held);
    fk_transport_flush(transport);
    return succeeded(&page_problem, status);
}

/// In words, or "" while all is well.
const char *online_trouble(void) {
    if (ending.text[0]) return ending.text;
    if (fk_client_owner(game.client) == FK_NO_OWNER) return "Joining the game";
    return fk_client_silent_ticks(game.client) > TICK_RATE / 2 ? "Waiting for the server" : "";
}

/// In ticks.
double online_round_trip(void) {
    return fk_client_round_trip(game.client);
}
