// Random interest calls and edits, beside a model that works out every peer and entity anew.
#include "support/field.h"

#include <math.h>
#include <stdio.h>

enum { PEERS = 3, SLOTS = 32, ROOMS = 3, TICKS = 400, RADIUS = 10, MARGIN = 3, HELD = 3 };
enum { NONE = -1, HIDDEN = -2 };

// The latest priority or room that the game has given in one slot. An entity's serial tells it from
// any other that has its id.
typedef struct choice {
    uint32_t generation, serial;
    int value;
    bool binds_id, is_over;
    uint64_t bound_generations;
} choice;

// What a peer may get of a slot in one tick.
typedef struct allowance {
    fk_entity entity;
    unsigned components;
} allowance;

typedef struct player {
    bool hides_by_default, is_in_room[ROOMS];
    choice priorities[SLOTS];
    uint32_t listed[SLOTS], followed;
    place centre;
    float radius;
    allowance allowed[2 * TICKS][SLOTS];
    packet held[HELD], held_ack;
} player;

static struct game {
    party p;
    fk_history *history;
    dice rng;
    fk_send places;
    bool has_grid;
    uint32_t serials, teams[PEERS + 2];
    choice rooms[SLOTS];
    player players[PEERS];
} game;

static const fk_entity nobody = {0};

static uint32_t slot_of(fk_entity entity) {
    assert_true((uint32_t)entity.bits < SLOTS);
    return (uint32_t)entity.bits;
}

static uint32_t serial_of(fk_entity entity) {
    const mark *serial = mark_on(game.p.world, entity, SERIAL);
    return serial ? serial->value : 0;
}

static uint32_t pick(size_t sides) {
    return roll(&game.rng, sides);
}

static size_t entity_count(void) {
    return fk_world_entity_count(game.p.world);
}

static fk_entity entity_at(size_t index) {
    return fk_world_entity_at(game.p.world, SERIAL, index);
}

static void choose(choice *c, fk_entity entity, int value, bool binds_id) {
    assert_true(entity.bits >> 32 < 60);
    if (c->binds_id && c->serial != serial_of(entity))
        c->bound_generations |= (uint64_t)1 << c->generation;
    *c = (choice){(uint32_t)(entity.bits >> 32), serial_of(entity), value, binds_id, false,
                  c->bound_generations};
}

static int chosen(const choice *c, fk_entity entity) {
    const uint32_t generation = (uint32_t)(entity.bits >> 32);
    if (c->serial == serial_of(entity) && (!c->is_over || c->value == NONE)) return c->value;
    return (c->binds_id && c->generation == generation) || c->bound_generations >> generation & 1
               ? HIDDEN
               : NONE;
}

static unsigned components_for(size_t peer, fk_entity entity) {
    const uint32_t owner = fk_world_owner(game.p.world, entity);
    const bool owns = owner == peer + 1,
               is_ally = owns || (game.teams[owner] && game.teams[owner] == game.teams[peer + 1]);
    const bool gets[] = {false, game.places == FK_SEND_ALL, true, is_ally, owns, !owns};
    unsigned components = 0;
    for (uint32_t i = 1; i < COUNT_OF(gets); i++)
        components |= (unsigned)(gets[i] && fk_world_has(game.p.world, entity, (fk_component){i}))
                      << i;
    return components;
}

// Within the margin either answer is right, so it is the client's, or else yes.
static bool is_shown(size_t peer, fk_entity entity, const fk_world *client) {
    const player *own = &game.players[peer];
    const int priority = chosen(&own->priorities[slot_of(entity)], entity);
    const int room = chosen(&game.rooms[slot_of(entity)], entity);
    const fk_entity parent = fk_world_parent(game.p.world, entity);
    const place *at = game.has_grid ? place_on(game.p.world, entity, AT) : NULL;
    if (priority != NONE) return priority > 0;
    if (own->listed[slot_of(entity)] == serial_of(entity)) return true;
    if (room == HIDDEN || (room > 0 && !own->is_in_room[room])) return false;
    if (parent.bits) return is_shown(peer, parent, client);
    if (!at) return room > 0 || !own->hides_by_default;
    const float distance = hypotf(at->x - own->centre.x, at->y - own->centre.y);
    return fk_world_owner(game.p.world, entity) == peer + 1 || isinf(own->radius) ||
           distance <= own->radius ||
           (distance <= own->radius + MARGIN && (!client || fk_world_is_alive(client, entity)));
}

static bool has_content(size_t peer, fk_entity entity, const fk_world *client) {
    for (fk_entity child = fk_world_first_child(game.p.world, entity); child.bits;
         child = fk_world_next_sibling(game.p.world, child))
        if (has_content(peer, child, client)) return true;
    return is_shown(peer, entity, client) && components_for(peer, entity);
}

static bool is_sent(size_t peer, fk_entity entity, const fk_world *client) {
    return entity.bits && is_shown(peer, entity, client) && has_content(peer, entity, client);
}

static place any_place(void) {
    return (place){pick(30) ? (float)pick(40) - 20 : NAN, (float)pick(30) - 15};
}

static void edit_entity(fk_entity entity) {
    fk_world *world = game.p.world;
    const fk_component component = {LOOK.index + pick(4)};
    const fk_entity parent = fk_world_parent(world, entity);
    place *at = place_on(world, entity, AT);
    switch (pick(12)) {
    case 0: assert_true(fk_world_destroy(world, entity)); break;
    case 1: (void)fk_world_set_parent(world, entity, entity_at(pick(entity_count()))); break;
    case 2:
        assert_ok(fk_world_set_parent(world, entity, nobody));
        if (pick(2)) assert_ok(fk_world_set_parent(world, entity, parent));
        break;
    case 3: assert_ok(fk_world_set_owner(world, entity, pick(COUNT_OF(game.teams)))); break;
    case 4: (void)fk_world_remove(world, entity, (fk_component){1 + pick(5)}); break;
    case 5:
        (void)fk_world_remove(world, entity, AT);
        assert_ok(place_add_to(world, entity, AT, any_place()));
        break;
    case 6:
    case 7:
        (void)fk_world_add(world, entity, component, NULL);
        mark_on(world, entity, component)->value = pick(1000);
        break;
    default:
        if (at) *at = (place){at->x + (float)pick(7) - 3, at->y + (float)pick(7) - 3};
    }
}

static void spawn(void) {
    fk_world *world = game.p.world;
    const fk_entity parent = entity_count() && !pick(3) ? entity_at(pick(entity_count())) : nobody;
    const fk_entity made = fk_world_spawn(world);
    assert_ok(mark_add_to(world, made, SERIAL, (mark){++game.serials}));
    assert_ok(fk_world_set_parent(world, made, parent));
    if (pick(4)) assert_ok(place_add_to(world, made, AT, any_place()));
    for (fk_component c = LOOK; c.index < SERIAL.index; c.index++)
        if (!pick(3)) assert_ok(mark_add_to(world, made, c, (mark){pick(1000)}));
}

static void travel_in_time(void) {
    const uint64_t tick = fk_history_tick_at(game.history, pick(fk_history_count(game.history)));
    if (pick(12)) {
        assert_ok(fk_history_restore(game.history, tick));
        return;
    }
    load_world(game.p.world, fk_history_world(game.history, tick));
    for (size_t i = 0; i < entity_count(); i++)
        mark_data(game.p.world, SERIAL)[i].value = ++game.serials;
}

static void set_list(player *own, fk_peer peer) {
    fk_entity list[SLOTS];
    uint32_t listed[SLOTS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < entity_count(); i++) {
        const fk_entity entity = entity_at(i);
        if (pick(10) >= (own->listed[slot_of(entity)] ? 7U : 1U)) continue;
        listed[slot_of(list[count++] = entity)] = serial_of(entity);
    }
    memcpy(own->listed, listed, sizeof listed);
    assert_ok(fk_server_set_visible(game.p.server, peer, list, count));
}

// These take effect from the next packet on.
static void call_for_a_peer(size_t index, fk_entity entity) {
    player *own = &game.players[index];
    const guest *g = &game.p.guests[index];
    fk_server *server = game.p.server;
    const uint32_t kind = pick(20), room = 1 + pick(ROOMS - 1), priority = pick(2);
    if (kind < 3) {
        choose(&own->priorities[slot_of(entity)], entity, (int)priority, priority == 0);
        assert_ok(fk_server_set_priority(server, g->peer, entity, (float)priority));
    } else if (kind < 10) {
        choose(&own->priorities[slot_of(entity)], entity, NONE, false);
        assert_ok(fk_server_reset_priority(server, g->peer, entity));
    } else if (kind < 14) {
        own->is_in_room[room] = !own->is_in_room[room];
        assert_ok((own->is_in_room[room] ? fk_server_enter_room
                                         : fk_server_leave_room)(server, g->peer, room));
    } else if (kind < 18) {
        set_list(own, g->peer);
    } else if (kind == 18) {
        own->hides_by_default = priority == 0;
        assert_ok(fk_server_set_default_priority(server, g->peer, (float)priority));
    } else if (!pick(3)) {
        assert_ok(fk_server_rejoin(server, g->peer, 0));
        assert_ok(fk_client_rejoin(g->client, 0));
    }
}

static void set_viewpoint(size_t index, fk_entity entity) {
    static const float radii[] = {RADIUS, RADIUS, RADIUS, 4, 25, INFINITY};
    player *own = &game.players[index];
    if (pick(2)) entity = nobody;
    own->followed = serial_of(entity);
    own->centre = entity.bits ? (place){NAN, NAN} : any_place();
    own->radius = radii[pick(COUNT_OF(radii))];
    assert_ok(fk_server_set_viewpoint(
        game.p.server, game.p.guests[index].peer,
        &(fk_viewpoint){
            entity, {(double)own->centre.x, (double)own->centre.y}, (double)own->radius}));
}

// These take effect from the next tick on.
static void call_for_a_tick(size_t index, fk_entity entity) {
    fk_server *server = game.p.server;
    const uint32_t kind = pick(40), number = pick(ROOMS), owner = 1 + pick(PEERS + 1);
    if (kind < 18) {
        choose(&game.rooms[slot_of(entity)], entity, number ? (int)number : NONE, number != 0);
        assert_ok(fk_server_set_room(server, entity, number));
    } else if (kind < 26) {
        assert_ok(fk_server_set_team(server, owner, game.teams[owner] = number));
    } else if (kind == 26) {
        memset(game.rooms, 0, sizeof game.rooms);
        fk_server_reset_rooms(server);
    } else if (game.has_grid) {
        set_viewpoint(index, entity);
    }
}

static void change_something(void) {
    while (entity_count() < 4) spawn();
    const fk_entity entity = entity_at(pick(entity_count()));
    const uint32_t kind = pick(40);
    if (kind < 5 && entity_count() < SLOTS - 8)
        spawn();
    else if (kind < 27)
        edit_entity(entity);
    else if (kind < 33)
        call_for_a_peer(pick(PEERS), entity);
    else if (kind < 39)
        call_for_a_tick(pick(PEERS), entity);
    else
        travel_in_time();
}

static void follow(player *own, fk_entity entity) {
    while (fk_world_parent(game.p.world, entity).bits)
        entity = fk_world_parent(game.p.world, entity);
    const place *at = place_on(game.p.world, entity, AT);
    if (at) own->centre = *at;
}

static void begin_tick(void) {
    fk_entity living[SLOTS] = {{0}};
    assert_ok(fk_server_tick(game.p.server));
    assert_true(fk_server_current_tick(game.p.server) < (uint64_t)2 * TICKS);
    for (size_t i = 0; i < entity_count(); i++) living[slot_of(entity_at(i))] = entity_at(i);
    for (size_t slot = 1; slot < SLOTS; slot++) {
        const uint32_t serial = serial_of(living[slot]);
        game.rooms[slot].is_over |= game.rooms[slot].serial != serial;
        for (player *own = game.players; own < game.players + PEERS; own++) {
            own->priorities[slot].is_over |= own->priorities[slot].serial != serial;
            if (own->listed[slot] != serial) own->listed[slot] = 0;
            if (serial && serial == own->followed) follow(own, living[slot]);
        }
    }
}

static void deliver(size_t index, const packet *sent) {
    const guest *g = &game.p.guests[index];
    if (sent->size) (void)hand_to_client(g, sent);
    for (fk_event event; fk_client_event(g->client, &event);) {
        const allowance *allowed = game.players[index].allowed[event.tick];
        if (event.entity.bits == fk_singleton().bits) continue;
        if (event.kind == FK_EVENT_PARENT_CHANGED) {
            const fk_entity parent = *(const fk_entity *)event.new_value;
            assert_same_entity(allowed[slot_of(parent)].entity, parent);
        } else if (event.kind == FK_EVENT_SPAWNED || event.kind == FK_EVENT_ADDED ||
                   event.kind == FK_EVENT_CHANGED) {
            assert_same_entity(allowed[slot_of(event.entity)].entity, event.entity);
            assert_true(allowed[slot_of(event.entity)].components >> event.component.index & 1);
        }
    }
}

// A packet that is held arrives when another takes its place, or never.
static void send_tick(size_t index, bool is_lossy) {
    const guest *g = &game.p.guests[index];
    player *own = &game.players[index];
    for (size_t i = 0; i < entity_count(); i++)
        if (is_sent(index, entity_at(i), NULL))
            own->allowed[fk_server_current_tick(game.p.server)][slot_of(entity_at(i))] =
                (allowance){entity_at(i), components_for(index, entity_at(i)) | 1};
    if (is_lossy && !pick(8)) return;
    for (packet sent; (sent = next_packet(&game.p, g)).size > 0;) {
        const uint32_t fate = is_lossy ? pick(12) : 11;
        deliver(index, fate < HELD    ? &own->held[fate]
                       : fate == HELD ? &(packet){.size = 0}
                                      : &sent);
        if (fate < HELD) own->held[fate] = sent;
    }
    const packet ack = next_ack(g);
    const bool is_held = is_lossy && !pick(3);
    (void)hand_to_server(&game.p, g, is_held ? &own->held_ack : &ack);
    if (is_held) own->held_ack = ack;
}

static void compare_entity(size_t index, fk_entity entity, const fk_world *client) {
    const fk_world *world = game.p.world;
    const fk_entity parent = fk_world_parent(world, entity);
    assert_int_equal(fk_world_owner(client, entity), fk_world_owner(world, entity));
    assert_same_entity(fk_world_parent(client, entity),
                       (is_sent(index, parent, client) ? parent : nobody));
    for (fk_component c = AT; c.index <= SERIAL.index; c.index++) {
        const void *got = fk_world_get(client, entity, c);
        assert_int_equal(got != NULL, components_for(index, entity) >> c.index & 1);
        if (got)
            assert_memory_equal(got, fk_world_get(world, entity, c),
                                c.index == AT.index ? sizeof(place) : sizeof(mark));
    }
    fk_entity got = fk_world_first_child(client, entity);
    for (fk_entity child = fk_world_first_child(world, entity); child.bits;
         child = fk_world_next_sibling(world, child)) {
        if (!is_sent(index, child, client)) continue;
        assert_same_entity(got, child);
        got = fk_world_next_sibling(client, got);
    }
    assert_same_entity(got, nobody);
}

// Returns how many entities the clients have.
static size_t settle_and_compare(void) {
    for (size_t settled = 0; settled < PEERS;) {
        begin_tick();
        settled = 0;
        for (size_t i = 0; i < PEERS; i++) {
            send_tick(i, false);
            settled += stats_of(&game.p, &game.p.guests[i]).is_settled &&
                       fk_client_current_tick(game.p.guests[i].client) ==
                           fk_server_current_tick(game.p.server);
        }
    }
    size_t total = 0;
    for (size_t index = 0; index < PEERS; index++) {
        const fk_world *client = game.p.guests[index].world;
        size_t count = 0;
        for (size_t i = 0; i < entity_count(); i++) {
            const bool is_there = fk_world_is_alive(client, entity_at(i));
            assert_int_equal(is_there, is_sent(index, entity_at(i), client));
            if (is_there) compare_entity(index, entity_at(i), client);
            count += is_there;
        }
        assert_int_equal(fk_world_entity_count(client), count);
        total += count;
    }
    return total;
}

static void begin_game(uint64_t seed) {
    memset(&game, 0, sizeof game);
    game.rng = (dice){seed};
    game.has_grid = seed % 4 != 0;
    game.places = seed % 4 == 1 ? FK_SEND_NOBODY : FK_SEND_ALL;
    fk_server_options options = {.max_packet_size = seed % 3 ? 0 : FK_MIN_PACKET_SIZE};
    if (game.has_grid) options.grid = (fk_grid_options){AT, {"x", "y"}, RADIUS, MARGIN};
    game.p = party_in(new_field(game.places), &options);
    for (uint32_t i = 0; i < PEERS; i++) {
        game.players[i].centre = (place){NAN, NAN};
        invite_with(&game.p, new_field(game.places),
                    &(fk_peer_options){.owner = i + 1, .bytes_per_tick = i ? 0 : 80}, NULL);
    }
    assert_ok(fk_history_create(&game.history, game.p.world, fk_heap(), 6));
    assert_ok(fk_history_record(game.history, 0));
    begin_tick();
}

static uint64_t game_seed;

TEST(clients_get_what_the_model_says_and_never_more) {
    for (game_seed = 1; game_seed <= 60; game_seed++) {
        size_t compared = 0;
        begin_game(game_seed);
        for (uint64_t tick; (tick = fk_server_current_tick(game.p.server)) < TICKS;) {
            for (uint32_t changes = pick(10); changes > 0; changes--) change_something();
            assert_ok(fk_history_record(game.history, tick));
            begin_tick();
            for (size_t i = 0; i < PEERS; i++) {
                if (entity_count() && !pick(8)) call_for_a_peer(i, entity_at(pick(entity_count())));
                send_tick(i, true);
            }
            if (!pick(8)) compared += settle_and_compare();
        }
        assert_true(compared > 50);
        fk_history_free(game.history);
        end_party(&game.p);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_get_what_the_model_says_and_never_more),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (failures) printf("with seed %u\n", (unsigned)game_seed);
    return failures;
}
