// Who may join, and under which name. What a client sends here is not trusted.
#include "spawn.h"

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == '\177';
}

static bool read_name(fk_string32 *name, fk_bytes ticket) {
    const fk_text text = {ticket.data, ticket.size};
    for (size_t i = 0; i < text.size; i++)
        if (is_control(text.data[i])) return false;
    return text.size > 0 && fk_string32_set(name, text) == FK_OK;
}

fk_entity game_ship_of(const fk_world *world, uint32_t owner) {
    for (fk_query q = fk_world_query(world, &ship_id, 1); fk_query_next(&q);)
        if (fk_world_owner(world, q.entity) == owner) return q.entity;
    return (fk_entity){0};
}

admission game_add_player(fk_world *world, fk_bytes name) {
    fk_string32 wanted;
    if (!read_name(&wanted, name))
        return (admission){.refusal = "a name has 1 to 31 bytes, and no control character"};
    for (fk_query q = fk_world_query(world, &ship_id, 1); fk_query_next(&q);)
        if (strcmp(ship_in(&q, ship_id)->name.c_str, wanted.c_str) == 0)
            return (admission){.refusal = "that name is taken"};

    admission result = {.player = 1};
    while (game_ship_of(world, result.player).bits) result.player++;
    if (result.player <= MOST_PLAYERS) result.ship = game_spawn_ship(world, result.player, wanted);
    return result.ship.bits ? result : (admission){.refusal = "the game is full"};
}

void game_remove_player(fk_world *world, uint32_t player) {
    if (player == FK_NO_OWNER) return; // It was never admitted.
    for (fk_query q = fk_world_query(world, &body_id, 1); fk_query_next(&q);)
        if (fk_world_owner(world, q.entity) == player) fk_world_destroy(world, q.entity);
}

chat game_sign(const fk_world *world, uint32_t player, const chat *line) {
    const ship *speaker = ship_on(world, game_ship_of(world, player), ship_id);
    chat result = {.text = line->text};
    if (speaker) result.from = speaker->name;
    for (char *c = result.text.c_str; *c; c++)
        if (is_control(*c)) *c = ' ';
    return result;
}
