// All of the game's netcode, for both sides.
#include "netcode.h"

fk_status game_server_open(game_server *self, fk_server_options options) {
    fk_status status = fk_server_create(&self->server, self->world, fk_heap(), &options);
    for (uint32_t owner = 1; owner <= BLUE_BOTS && status == FK_OK; owner++)
        status = fk_server_set_team(self->server, owner, team_of(owner));
    if (status != FK_OK) return status;
    return fk_authority_create(&self->authority, self->server, self->world, &game_rules);
}

static void admit(fk_server *server, fk_peer peer, admission answer) {
    fk_server_kick(server, answer.replaced, "you have joined from elsewhere");
    if (answer.refusal || fk_server_accept(server, peer, answer.player) != FK_OK ||
        fk_server_set_viewpoint(server, peer, &(fk_viewpoint){.entity = answer.ship}) != FK_OK)
        fk_server_kick(server, peer, answer.refusal);
}

fk_status game_server_advance(game_server *self, double seconds) {
    for (fk_connection_event event; fk_server_connection_event(self->server, &event);) {
        if (self->on_event) self->on_event(self->context, &event);
        if (event.kind == FK_CONNECTION_REQUESTED)
            admit(self->server, event.peer, game_add_player(self->world, event.peer, event.ticket));
        if (event.kind == FK_CONNECTION_CLOSED) game_remove_player(self->world, event.peer);
        if (event.kind == FK_CONNECTION_CLOSED) fk_server_leave(self->server, event.peer);
    }
    for (fk_message message; fk_server_message(self->server, &message);) {
        const chat line = game_sign(self->world, message.owner, message.value);
        fk_server_send(self->server, (fk_peer){0}, CHAT, &line);
    }
    return fk_authority_advance(self->authority, seconds);
}

fk_status game_client_open(game_client *self, fk_client_options options) {
    const fk_status status = fk_client_create(&self->client, self->world, fk_heap(), &options);
    return status == FK_OK ? fk_play_create(&self->play, self->client, &game_rules) : status;
}

fk_status game_client_advance(game_client *self, double seconds, const controls *held) {
    for (fk_connection_event event; fk_client_connection_event(self->client, &event);)
        if (self->on_event) self->on_event(self->context, &event);
    for (fk_message message; fk_play_message(self->play, &message);)
        if (self->on_chat) self->on_chat(self->context, message.value);
    if (self->draft.text.c_str[0] && fk_client_send(self->client, CHAT, &self->draft) == FK_OK)
        self->draft = (chat){0};
    return fk_play_advance(self->play, seconds, held);
}
