// The game's two sides. A program makes their worlds, moves their packets, and frees their parts.
#ifndef SHIPS_NETCODE_H
#define SHIPS_NETCODE_H

#include "game.h"

static const fk_server_options game_server_options = {
    .protocol = &game_protocol,
    .needs_approval = true,
    .grid = {.component = {1}, .axes = {"x", "y"}, .radius = SIGHT}, // body_id
    .learns_from_hidden_state = true,
};

static const fk_client_options game_client_options = {
    .protocol = &game_protocol,
    .ignores_events = true,
};

typedef struct game_server {
    fk_world *world;
    fk_server *server;
    fk_authority *authority;
    void (*on_event)(void *context, const fk_connection_event *event); ///< It may be NULL.
    void *context;
} game_server;

typedef struct game_client {
    fk_world *world; ///< As it arrives. Draw fk_play_world().
    fk_client *client;
    fk_play *play;
    chat draft; ///< Is sent, and emptied, once it has a text.
    void (*on_event)(void *context, const fk_connection_event *event);
    void (*on_chat)(void *context, const chat *line);
    void *context;
} game_client;

/// The options start as a copy of those above. game_add_player() says what a ticket is.
fk_status game_server_open(game_server *self, fk_server_options options);
fk_status game_client_open(game_client *self, fk_client_options options);

/// Call each between receiving and sending. The server forgets a peer whose connection has closed.
fk_status game_server_advance(game_server *self, double seconds);
fk_status game_client_advance(game_client *self, double seconds, const controls *held);

#endif
