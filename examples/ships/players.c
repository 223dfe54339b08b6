// Who may join, and under which name. What a client sends here is not trusted.
#include "spawn.h"

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == '\177';
}

static bool read_ticket(fk_bytes ticket, fk_string32 *name, fk_string64 *token) {
    const fk_text text = {ticket.data, ticket.size};
    size_t size = 0;
    while (size < text.size && !is_control(text.data[size])) size++;
    const bool has_token = size < text.size && text.data[size] == '\n';
    const size_t rest = size + has_token;
    return size > 0 && (has_token || size == text.size) &&
           fk_string32_set(name, fk_text_slice(text, 0, size)) == FK_OK &&
           fk_string64_set(token, fk_text_slice(text, rest, text.size - rest)) == FK_OK;
}

fk_entity game_ship_of(const fk_world *world, uint32_t owner) {
    for (fk_query q = fk_world_query(world, &ship_id, 1); fk_query_next(&q);)
        if (fk_world_owner(world, q.entity) == owner) return q.entity;
    return (fk_entity){0};
}

// With no token, only a ship that nobody flies can be taken over.
static admission take_over(fk_world *world, fk_entity own, pilot claim) {
    pilot *present = pilot_on(world, own, pilot_id);
    if (!present || strcmp(present->token.c_str, claim.token.c_str) != 0 ||
        (present->peer && !claim.token.c_str[0]))
        return (admission){.refusal = "that name is taken"};
    const fk_peer replaced = {present->peer};
    *present = claim;
    return (admission){NULL, fk_world_owner(world, own), own, replaced};
}

admission game_add_player(fk_world *world, fk_peer peer, fk_bytes ticket) {
    fk_string32 name;
    pilot claim = {.peer = peer.bits};
    if (!read_ticket(ticket, &name, &claim.token))
        return (admission){
            .refusal = "a name has 1 to 31 bytes and no control character, and a token up to 63"};
    game_remove_player(world, peer); // It may have had a ship under another name.
    for (fk_query q = fk_world_query(world, &ship_id, 1); fk_query_next(&q);)
        if (strcmp(ship_in(&q, ship_id)->name.c_str, name.c_str) == 0)
            return take_over(world, q.entity, claim);

    admission result = {.player = 1};
    while (game_ship_of(world, result.player).bits) result.player++;
    if (result.player <= MOST_PLAYERS) result.ship = game_spawn_ship(world, result.player, name);
    if (pilot_add_to(world, result.ship, pilot_id, claim) == FK_OK) return result;
    fk_world_destroy(world, result.ship);
    return (admission){.refusal = "the game is full"};
}

static void remove_all_of(fk_world *world, fk_entity own) {
    const uint32_t player = fk_world_owner(world, own);
    for (fk_query q = fk_world_query(world, &body_id, 1); fk_query_next(&q);)
        if (fk_world_owner(world, q.entity) == player) fk_world_destroy(world, q.entity);
}

void game_remove_player(fk_world *world, fk_peer peer) {
    for (fk_query q = fk_world_query(world, &pilot_id, 1); fk_query_next(&q);)
        if (pilot_in(&q, pilot_id)->peer == peer.bits) remove_all_of(world, q.entity);
}

void game_await_players(fk_world *world) {
    for (fk_query q = fk_world_query(world, &pilot_id, 1); fk_query_next(&q);)
        pilot_in(&q, pilot_id)->peer = 0;
}

void game_give_up_on_absent(fk_world *world) {
    for (fk_query q = fk_world_query(world, &pilot_id, 1); fk_query_next(&q);) {
        pilot *flyer = pilot_in(&q, pilot_id);
        if (!flyer->peer && ++flyer->waited_ticks > 30 * TICK_RATE) remove_all_of(world, q.entity);
    }
}

chat game_sign(const fk_world *world, uint32_t player, const chat *line) {
    const ship *speaker = ship_on(world, game_ship_of(world, player), ship_id);
    chat result = {.text = line->text};
    if (speaker) result.from = speaker->name;
    for (char *c = result.text.c_str; *c; c++)
        if (is_control(*c)) *c = ' ';
    return result;
}
