// Rooms, the grid, lists and teams, one rule at a time.
#include "support/field.h"
#include "support/hosts.h"

#include <math.h>

static party p;
static guest *g;
static fk_history *history;

static const fk_entity nobody = {0};
static const fk_grid_options plane = {{1}, {"x", "y"}, .radius = 100, .margin = 20};

static guest *invite_player(fk_peer_options options) {
    options.owner = (uint32_t)p.guest_count + 1;
    return invite_with(&p, new_field(FK_SEND_ALL), &options, NULL);
}

static void begin(const fk_grid_options *grid, fk_peer_options options) {
    p = party_in(new_field(FK_SEND_ALL), grid ? &(fk_server_options){.grid = *grid} : NULL);
    g = invite_player(options);
    assert_ok(fk_history_create(&history, p.world, fk_heap(), 4));
}

static int end(void **state FK_UNUSED) {
    fk_history_free(history);
    end_party(&p);
    return 0;
}

static fk_entity spawn_under(fk_entity parent) {
    const fk_entity made = fk_world_spawn(p.world);
    assert_ok(mark_add_to(p.world, made, LOOK, (mark){1}));
    assert_ok(fk_world_set_parent(p.world, made, parent));
    return made;
}

static fk_entity spawn_at(float x, float y) {
    const fk_entity made = spawn_under(nobody);
    assert_ok(place_add_to(p.world, made, AT, (place){x, y}));
    return made;
}

static void move(fk_entity entity, float x, float y) {
    *place_on(p.world, entity, AT) = (place){x, y};
}

static void look(fk_viewpoint from) {
    assert_ok(fk_server_set_viewpoint(p.server, g->peer, &from));
}

// One tick must be enough, so that nothing shows or stays for a tick too long.
static bool arrives(fk_entity entity) {
    play_tick(&p, LOSE_NOTHING);
    return fk_world_is_alive(g->world, entity);
}

static void rejoin(void) {
    assert_ok(fk_server_rejoin(p.server, g->peer, 0));
    assert_ok(fk_client_rejoin(g->client, 0));
    settle(&p);
}

TEST(a_room_shows_an_entity_and_its_descendants_only_to_the_peers_in_it) {
    begin(NULL, (fk_peer_options){0});
    const guest *outsider = invite_player((fk_peer_options){0});
    const fk_entity table = spawn_under(nobody), cup = spawn_under(table);
    const fk_entity note = spawn_under(table), sky = spawn_under(nobody);
    assert_ok(fk_server_set_room(p.server, table, 7));
    assert_ok(fk_server_set_room(p.server, note, 8));
    assert_ok(fk_server_enter_room(p.server, outsider->peer, 8));
    assert_true(arrives(sky));
    assert_int_equal(fk_world_entity_count(g->world), 1);
    assert_ok(fk_server_enter_room(p.server, g->peer, 7));
    assert_true(arrives(cup));
    assert_false(arrives(note));
    assert_ok(fk_server_enter_room(p.server, g->peer, 8));
    assert_true(arrives(note));
    assert_int_equal(fk_world_entity_count(outsider->world), 1);

    assert_ok(fk_server_tick(p.server));
    assert_ok(fk_server_leave_room(p.server, g->peer, 7));
    exchange(&p, g, LOSE_NOTHING);
    assert_int_equal(fk_world_entity_count(g->world), 1);
    assert_ok(fk_server_set_room(p.server, table, 0));
    assert_true(arrives(note));
    fk_server_reset_rooms(p.server);
    settle(&p);
    assert_int_equal(fk_world_entity_count(outsider->world), 4);
}

TEST(a_room_shows_its_entities_to_a_peer_that_hides_by_default) {
    begin(NULL, (fk_peer_options){.hides_by_default = true});
    const fk_entity table = spawn_under(nobody), sky = spawn_under(nobody);
    assert_ok(fk_server_set_room(p.server, table, 7));
    assert_ok(fk_server_enter_room(p.server, g->peer, 7));
    assert_true(arrives(table));
    assert_false(arrives(sky));
    assert_ok(fk_server_set_priority(p.server, g->peer, table, 0));
    assert_false(arrives(table));
}

TEST(an_id_whose_room_is_in_doubt_is_hidden_until_it_is_given_one) {
    begin(NULL, (fk_peer_options){0});
    assert_ok(fk_server_enter_room(p.server, g->peer, 7));
    assert_ok(fk_history_record(history, 1));
    const fk_entity table = spawn_under(nobody);
    assert_ok(fk_history_record(history, 2));
    for (int way = 0; way < 3; way++) {
        assert_ok(fk_server_set_room(p.server, table, 7));
        assert_ok(fk_history_restore(history, 2));
        assert_true(arrives(table));
        if (way == 0) {
            assert_true(fk_world_destroy(p.world, table));
            assert_false(arrives(table));
        } else if (way == 1) {
            load_world(p.world, p.world);
        } else {
            assert_ok(fk_history_restore(history, 1));
            assert_same_entity(spawn_under(nobody), table);
        }
        assert_false(arrives(table));
        assert_ok(fk_history_restore(history, 2));
        assert_false(arrives(table));
    }
    assert_ok(fk_server_set_room(p.server, table, 0));
    assert_true(arrives(table));
}

TEST(a_peer_that_rejoins_keeps_its_rooms_list_viewpoint_and_team) {
    begin(&plane, (fk_peer_options){.hides_by_default = true});
    const fk_entity inside = spawn_under(nobody), outside = spawn_under(nobody);
    const fk_entity listed = spawn_under(nobody), near = spawn_at(5, 0), far = spawn_at(500, 0);
    assert_ok(fk_server_set_room(p.server, inside, 1));
    assert_ok(fk_server_set_room(p.server, outside, 2));
    assert_ok(fk_server_enter_room(p.server, g->peer, 1));
    assert_ok(fk_server_set_visible(p.server, g->peer, &listed, 1));
    assert_ok(fk_world_set_owner(p.world, near, 9));
    assert_ok(mark_add_to(p.world, near, PLAN, (mark){4}));
    assert_ok(fk_server_set_team(p.server, 1, 3));
    assert_ok(fk_server_set_team(p.server, 9, 3));
    look((fk_viewpoint){0});
    settle(&p);
    rejoin();
    assert_false(arrives(far));
    assert_false(arrives(outside));
    assert_int_equal(fk_world_entity_count(g->world), 3);
    assert_true(fk_world_has(g->world, near, PLAN));
}

TEST(an_entity_comes_into_sight_at_the_radius_and_leaves_beyond_the_margin) {
    const struct {
        float x, y;
        bool is_seen;
    } path[] = {{0, 130, false},  {0, 101, false}, {60, 80, true},  {-119, 0, true},
                {72, -96, true},  {0, 121, false}, {0, 110, false}, {71, 71, false},
                {-70, -70, true}, {9e3F, 0, false}};
    begin(&plane, (fk_peer_options){0});
    for (int moves_viewpoint = 0; moves_viewpoint < 2; moves_viewpoint++) {
        const fk_entity walker = spawn_at(0, 0);
        look((fk_viewpoint){0});
        for (size_t i = 0; i < COUNT_OF(path); i++) {
            if (moves_viewpoint)
                look((fk_viewpoint){.position = {(double)path[i].x, (double)path[i].y}});
            else
                move(walker, path[i].x, path[i].y);
            assert_int_equal(arrives(walker), path[i].is_seen);
        }
    }
}

TEST(the_default_margin_is_an_eighth_of_the_radius) {
    begin(&(fk_grid_options){AT, {"x", "y"}, .radius = 80}, (fk_peer_options){0});
    const fk_entity walker = spawn_at(80, 0);
    look((fk_viewpoint){0});
    assert_true(arrives(walker));
    move(walker, 90, 0);
    assert_true(arrives(walker));
    move(walker, 90.5F, 0);
    assert_false(arrives(walker));
}

TEST(a_peer_with_no_viewpoint_sees_its_own_entities_and_those_with_no_position) {
    begin(&plane, (fk_peer_options){0});
    const fk_entity own = spawn_at(900, 0), other = spawn_at(0, 0);
    assert_ok(fk_world_set_owner(p.world, own, 1));
    assert_true(arrives(spawn_under(nobody)));
    assert_true(arrives(own));
    assert_false(arrives(other));
    look((fk_viewpoint){0});
    assert_true(arrives(other));
    assert_ok(fk_server_set_viewpoint(p.server, g->peer, NULL));
    assert_false(arrives(other));
    assert_true(fk_world_remove(p.world, other, AT));
    assert_true(arrives(other));
    assert_ok(fk_world_set_owner(p.world, own, 2));
    assert_false(arrives(own));
}

TEST(a_viewpoint_follows_its_entity_and_stays_where_that_was_last) {
    begin(&plane, (fk_peer_options){0});
    const fk_entity home = spawn_at(0, 0), inn = spawn_at(1000, 0), cart = spawn_at(50, 0);
    assert_ok(fk_history_record(history, 1));
    const fk_entity eye = spawn_at(990, 0);
    look((fk_viewpoint){.entity = eye});
    assert_true(arrives(inn));
    assert_ok(fk_world_set_parent(p.world, eye, cart));
    assert_true(arrives(home));
    move(cart, 950, 0);
    assert_true(arrives(inn));
    assert_ok(fk_history_restore(history, 1));
    assert_same_entity(spawn_at(0, 0), eye);
    assert_false(arrives(home));
    assert_true(arrives(inn));
}

TEST(a_child_is_seen_with_its_parent_whatever_its_own_position) {
    begin(&plane, (fk_peer_options){0});
    const fk_entity ship = spawn_at(500, 0), sailor = spawn_at(1, 0), hat = spawn_under(sailor);
    assert_ok(fk_world_set_parent(p.world, sailor, ship));
    look((fk_viewpoint){0});
    assert_false(arrives(hat));
    move(ship, 50, 0);
    move(sailor, 500, 0);
    assert_true(arrives(hat));
    assert_ok(fk_world_set_parent(p.world, sailor, nobody));
    assert_false(arrives(hat));
}

TEST(a_position_that_is_no_number_or_too_far_out_is_near_nothing) {
    const float oddities[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e12F};
    begin(&plane, (fk_peer_options){0});
    const fk_entity walker = spawn_at(0, 0);
    for (size_t i = 0; i < COUNT_OF(oddities); i++) {
        look((fk_viewpoint){0});
        move(walker, 0, 0);
        assert_true(arrives(walker));
        move(walker, 0, oddities[i]);
        assert_false(arrives(walker));
        look((fk_viewpoint){.position = {0, (double)oddities[i]}});
        assert_false(arrives(walker));
    }
}

TEST(a_viewpoint_has_its_own_radius_and_an_infinite_one_sees_all) {
    begin(&plane, (fk_peer_options){0});
    const fk_entity near = spawn_at(50, 0), far = spawn_at(1e7F, 0), lost = spawn_at(NAN, 0);
    look((fk_viewpoint){.radius = 10});
    assert_false(arrives(near));
    look((fk_viewpoint){.radius = 2e7});
    assert_true(arrives(far));
    look((fk_viewpoint){.radius = (double)INFINITY});
    assert_true(arrives(lost));
    assert_true(arrives(spawn_at(1e30F, 0)));
    look((fk_viewpoint){lost, .radius = (double)INFINITY});
    assert_true(arrives(near));
    look((fk_viewpoint){0});
    assert_true(arrives(near));
    assert_int_equal(fk_world_entity_count(g->world), 1);
}

TEST(near_entities_get_more_of_a_short_budget_than_far_ones) {
    enum { COUNT = 200 };
    begin(&plane, (fk_peer_options){.bytes_per_tick = 120});
    dice rng = {1};
    size_t updates[2] = {0};
    for (int i = 0; i < COUNT; i++) spawn_at(i % 2 ? 99 : 5, 0);
    look((fk_viewpoint){0});
    settle(&p);
    for (int tick = 0; tick < 300; tick++) {
        for (int i = 0; i < COUNT; i++) mark_data(p.world, LOOK)[i].value = roll(&rng, UINT32_MAX);
        play_tick(&p, LOSE_NOTHING);
        for (fk_event event; fk_client_event(g->client, &event);)
            updates[place_on(p.world, event.entity, AT)->x > 50] += event.kind == FK_EVENT_CHANGED;
    }
    assert_true(updates[1] > COUNT / 2);
    assert_in_range(updates[0] / updates[1], 3, 8);
}

FK_STRUCT(tile, (int16_t, floor), (place, at), (uint8_t, cell, ARRAY(2)), (bool, is_lit));

static fk_status create_with(fk_world *world, fk_grid_options grid) {
    fk_server *server = NULL;
    const fk_status status =
        fk_server_create(&server, world, fk_heap(), &(fk_server_options){.grid = grid});
    assert_int_equal(server != NULL, status == FK_OK);
    fk_server_free(server);
    return status;
}

TEST(axes_may_be_any_numbers_of_a_struct_that_is_not_sent) {
    fk_world *world = new_field(FK_SEND_ALL);
    const fk_component id = registered(world, (fk_component_options){FK_STRUCT_COMPONENT(tile)});
    p = party_in(world,
                 &(fk_server_options){.grid = {id, {"at.y", "cell[1]", "floor"}, .radius = 7}});
    g = invite_player((fk_peer_options){0});
    history = NULL;
    const fk_entity lamp = spawn_under(nobody);
    assert_ok(fk_world_add(world, lamp, id, &(tile){-106, {999, 2}, {0, 203}, false}));
    look((fk_viewpoint){.position = {0, 200, -100}});
    assert_true(arrives(lamp));
    ((tile *)fk_world_get(world, lamp, id))->floor = -108;
    assert_false(arrives(lamp));
}

TEST(a_grid_that_makes_no_sense_is_refused) {
    const char *const no_numbers[] = {"",         "z",        "at",    "at.",    "at.x.y",
                                      "cell",     "cell[2]",  "cell[", "cell[]", "cell[1]x",
                                      "cell[-0]", "floor[0]", "is_lit"};
    const double no_sizes[] = {-1, (double)NAN, (double)INFINITY};
    fk_world *world = new_field(FK_SEND_ALL);
    const fk_component id = registered(world, (fk_component_options){FK_STRUCT_COMPONENT(tile)});
    const fk_component tag = registered(world, (fk_component_options){.name = "tag"});
    for (size_t i = 0; i < COUNT_OF(no_numbers); i++)
        assert_int_equal(
            create_with(world, (fk_grid_options){id, {"floor", no_numbers[i]}, .radius = 1}),
            FK_NOT_FOUND);
    for (size_t i = 0; i < COUNT_OF(no_sizes); i++) {
        assert_int_equal(create_with(world, (fk_grid_options){AT, {"x", "y"}, no_sizes[i], 0}),
                         FK_INVALID);
        assert_int_equal(create_with(world, (fk_grid_options){AT, {"x", "y"}, 1, no_sizes[i]}),
                         FK_INVALID);
    }
    assert_int_equal(create_with(world, (fk_grid_options){AT, {"x", "y"}, 0, 0}), FK_INVALID);
    assert_int_equal(create_with(world, (fk_grid_options){AT, {"x"}, 1, 0}), FK_INVALID);
    assert_int_equal(create_with(world, (fk_grid_options){{99}, {"x", "y"}, 1, 0}), FK_INVALID);
    assert_int_equal(create_with(world, (fk_grid_options){tag, {"x", "y"}, 1, 0}), FK_NOT_FOUND);
    // A forgotten component must not show everything to everybody.
    assert_int_equal(create_with(world, (fk_grid_options){.axes = {"x", "y"}}), FK_INVALID);
    assert_int_equal(create_with(world, (fk_grid_options){.radius = 1}), FK_INVALID);
    fk_world_free(world);
}

TEST(calls_that_make_no_sense_are_refused) {
    begin(&plane, (fk_peer_options){0});
    const fk_entity local = fk_world_spawn_local(p.world), dead = spawn_under(nobody);
    const fk_peer stranger = {0};
    assert_true(fk_world_destroy(p.world, dead));
    assert_int_equal(fk_server_set_room(p.server, local, 1), FK_INVALID);
    assert_int_equal(fk_server_set_room(p.server, dead, 1), FK_NOT_FOUND);
    assert_ok(fk_server_set_room(p.server, dead, 0));
    assert_int_equal(fk_server_enter_room(p.server, g->peer, 0), FK_INVALID);
    assert_int_equal(fk_server_leave_room(p.server, stranger, 1), FK_NOT_FOUND);
    assert_int_equal(fk_server_set_team(p.server, FK_NO_OWNER, 1), FK_INVALID);
    assert_int_equal(fk_server_set_visible(p.server, stranger, NULL, 0), FK_NOT_FOUND);
    assert_int_equal(fk_server_set_viewpoint(p.server, stranger, NULL), FK_NOT_FOUND);
    assert_int_equal(fk_server_set_viewpoint(p.server, g->peer, &(fk_viewpoint){.entity = dead}),
                     FK_NOT_FOUND);
    const fk_viewpoint invalid[] = {{.entity = local}, {.radius = -1}, {.radius = (double)NAN}};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_int_equal(fk_server_set_viewpoint(p.server, g->peer, &invalid[i]), FK_INVALID);
    end(NULL);
    begin(NULL, (fk_peer_options){0});
    assert_int_equal(fk_server_set_viewpoint(p.server, g->peer, &(fk_viewpoint){0}), FK_INVALID);
}

TEST(a_list_shows_exactly_its_entities_and_their_descendants) {
    begin(NULL, (fk_peer_options){.hides_by_default = true});
    const fk_entity a = spawn_under(nobody), b = spawn_under(nobody), child = spawn_under(b);
    const fk_entity dead = spawn_under(nobody), local = fk_world_spawn_local(p.world);
    assert_true(fk_world_destroy(p.world, dead));
    assert_ok(
        fk_server_set_visible(p.server, g->peer, (fk_entity[]){a, dead, nobody, local, a}, 5));
    assert_true(arrives(a));
    assert_int_equal(fk_world_entity_count(g->world), 1);
    assert_ok(fk_server_set_visible(p.server, g->peer, (fk_entity[]){b, b}, 2));
    assert_false(arrives(a));
    assert_true(arrives(child));
    assert_ok(fk_server_set_priority(p.server, g->peer, b, 0));
    assert_false(arrives(b));
    assert_ok(fk_server_reset_priority(p.server, g->peer, b));
    assert_true(arrives(b));
    assert_ok(fk_server_set_visible(p.server, g->peer, NULL, 0));
    assert_false(arrives(child));
}

TEST(a_place_on_a_list_does_not_pass_to_the_next_holder_of_its_id) {
    begin(NULL, (fk_peer_options){.hides_by_default = true});
    const fk_entity kept = spawn_under(nobody);
    assert_ok(fk_history_record(history, 1));
    for (int is_ticked = 0; is_ticked < 2; is_ticked++) {
        const fk_entity shown = spawn_under(nobody);
        assert_ok(fk_server_set_visible(p.server, g->peer, (fk_entity[]){kept, shown}, 2));
        if (is_ticked) assert_true(arrives(shown));
        assert_ok(fk_history_restore(history, 1));
        assert_same_entity(spawn_under(nobody), shown);
        assert_false(arrives(shown));
        assert_true(arrives(kept));
        assert_ok(fk_history_restore(history, 1));
    }
    load_world(p.world, p.world);
    assert_false(arrives(kept));
}

// A digit for each guest.
static const char *holders_of(fk_entity entity, fk_component component) {
    static char digits[COUNT_OF(p.guests) + 1];
    play_tick(&p, LOSE_NOTHING);
    memset(digits, 0, sizeof digits);
    for (size_t i = 0; i < p.guest_count; i++)
        digits[i] = fk_world_has(p.guests[i].world, entity, component) ? '1' : '0';
    return digits;
}

TEST(a_team_component_follows_the_owner_and_the_teams) {
    begin(NULL, (fk_peer_options){0});
    invite_player((fk_peer_options){0});
    invite_player((fk_peer_options){0});
    invite_with(&p, new_field(FK_SEND_ALL), NULL, NULL);
    const fk_entity scout = spawn_under(nobody);
    assert_ok(mark_add_to(p.world, scout, PLAN, (mark){4}));
    assert_ok(mark_add_to(p.world, scout, GOLD, (mark){5}));
    assert_ok(mark_add_to(p.world, scout, GUISE, (mark){6}));
    assert_string_equal(holders_of(scout, PLAN), "0000");
    assert_ok(fk_world_set_owner(p.world, scout, 1));
    assert_string_equal(holders_of(scout, PLAN), "1000");
    assert_ok(fk_server_set_team(p.server, 1, 8));
    assert_ok(fk_server_set_team(p.server, 2, 8));
    assert_ok(fk_server_set_team(p.server, 3, 9));
    assert_string_equal(holders_of(scout, PLAN), "1100");
    assert_string_equal(holders_of(scout, GOLD), "1000");
    assert_string_equal(holders_of(scout, GUISE), "0111");
    assert_ok(fk_server_set_team(p.server, 1, 9));
    assert_string_equal(holders_of(scout, PLAN), "1010");
    assert_ok(fk_server_set_team(p.server, 3, 0));
    assert_string_equal(holders_of(scout, PLAN), "1000");
    assert_ok(fk_world_set_owner(p.world, scout, 2));
    assert_string_equal(holders_of(scout, PLAN), "0100");
}

TEST(a_peer_that_joins_between_ticks_gets_nothing_of_a_team_that_it_never_shared) {
    begin(NULL, (fk_peer_options){0});
    const fk_entity scout = spawn_under(nobody);
    assert_ok(mark_add_to(p.world, scout, PLAN, (mark){4}));
    assert_ok(fk_world_set_owner(p.world, scout, 1));
    assert_ok(fk_server_set_team(p.server, 1, 8));
    settle(&p);
    assert_ok(fk_server_set_team(p.server, 1, 9));
    assert_ok(fk_server_set_team(p.server, 2, 8));
    const guest *late = invite_player((fk_peer_options){0});
    exchange(&p, late, LOSE_NOTHING);
    assert_true(fk_world_is_alive(late->world, scout));
    assert_false(fk_world_has(late->world, scout, PLAN));
}

TEST(an_event_tells_out_of_sight_from_destroyed_and_has_the_clients_own_components) {
    begin(&plane, (fk_peer_options){0});
    look((fk_viewpoint){0});
    for (uint32_t way = 0; way < 5; way++) {
        const fk_entity walker = spawn_at(0, 0), hat = spawn_under(walker);
        assert_true(arrives(hat));
        assert_ok(mark_add_to(g->world, walker, SERIAL, (mark){way}));
        assert_ok(mark_add_to(g->world, hat, SERIAL, (mark){way}));
        if (way == 0 || way == 1) move(walker, 500, 0);
        if (way == 2) assert_ok(fk_server_set_room(p.server, walker, 1));
        // A death that is out of sight is not told, even if the client has missed the leaving.
        if (way == 1) play_tick(&p, LOSE_ALL);
        if (way == 1 || way >= 3) assert_true(fk_world_destroy(p.world, walker));
        for (int i = 0; way == 4 && i < 2; i++) spawn_at(500, 0);
        settle(&p);
        size_t count = 0;
        for (fk_event event; fk_client_event(g->client, &event);) {
            if (event.kind != FK_EVENT_DESTROYED) continue;
            const mark *own = mark_on_destroyed(fk_client_destroyed(g->client), SERIAL);
            assert_non_null(own);
            assert_int_equal(own->value, way);
            assert_int_equal(event.is_hidden, way < 3);
            count++;
        }
        assert_int_equal(count, 2);
    }
}

// Each round, every walker goes far or near, and gains a hat that is in a room or not.
static void shuffle_walkers(const fk_entity *walkers, size_t count, size_t round) {
    for (size_t i = 0; i < count; i++) {
        move(walkers[i], (i + round) % 2 ? 300 * (float)(i + 1) : 0, 0);
        const fk_entity hat = spawn_under(walkers[i]);
        if (i % 4 == 0) assert_ok(fk_server_set_room(p.server, hat, 1));
    }
}

static void assert_gains_nothing_hidden(void) {
    for (fk_event event; fk_client_event(g->client, &event);) {
        if (event.kind != FK_EVENT_ADDED && event.kind != FK_EVENT_CHANGED) continue;
        if (event.component.index == AT.index)
            assert_true(((const place *)event.new_value)->x == 0);
        const fk_entity parent = fk_world_parent(p.world, event.entity);
        if (parent.bits) assert_int_not_equal(mark_on(p.world, parent, LOOK)->value % 4, 0);
    }
}

TEST(lack_of_memory_at_any_step_shows_nothing_hidden_and_loses_nothing) {
    enum { COUNT = 80, ROUNDS = 3 };
    history = NULL;
    for (size_t ration = 0, refusals = 1; refusals; ration++) {
        strict_host host = {.ration = ration};
        fk_entity walkers[COUNT];
        p = (party){.world = new_field(FK_SEND_ALL)};
        assert_ok(fk_server_create(&p.server, p.world, strict_allocator(&host),
                                   &(fk_server_options){.grid = plane}));
        g = invite_player((fk_peer_options){0});
        look((fk_viewpoint){0});
        for (uint32_t i = 0; i < COUNT; i++)
            mark_on(p.world, walkers[i] = spawn_at(0, 0), LOOK)->value = i;
        for (size_t round = 1; round <= ROUNDS; round++) {
            shuffle_walkers(walkers, COUNT, round);
            host.is_rationed = true;
            const fk_status status = fk_server_tick(p.server);
            assert_true(status == FK_OK || status == FK_NO_MEMORY);
            exchange(&p, g, LOSE_NOTHING);
            host.is_rationed = false;
            assert_gains_nothing_hidden();
        }
        (void)fk_server_tick(p.server); // It may report a failure in writing.
        settle(&p);
        assert_gains_nothing_hidden();
        assert_int_equal(fk_world_entity_count(g->world), COUNT / 2 * (1 + ROUNDS));
        refusals = host.refusals;
        end(NULL);
        assert_int_equal(host.live_blocks, 0);
    }
}

typedef enum secrecy { BY_PRIORITY, BY_ROOM, BY_GRID, BY_LIST, BY_TEAM, BY_OWNER } secrecy;

// Returns the component that the first guest does not get, and the second does.
static fk_component conceal(secrecy way, fk_entity entity) {
    assert_ok(fk_world_set_owner(p.world, entity, 2));
    if (way == BY_PRIORITY) assert_ok(fk_server_set_priority(p.server, g->peer, entity, 0));
    if (way == BY_ROOM) assert_ok(fk_server_set_room(p.server, entity, 1));
    if (way == BY_GRID) move(entity, 500, 0);
    if (way < BY_TEAM) return LOOK;
    assert_ok(mark_add_to(p.world, entity, way == BY_TEAM ? PLAN : GOLD, (mark){0}));
    return way == BY_TEAM ? PLAN : GOLD;
}

static uint64_t digest_of_a_game(secrecy way, uint64_t open_seed, uint64_t secret_seed) {
    enum { COUNT = 100 };
    begin(way == BY_GRID ? &plane : NULL, (fk_peer_options){.hides_by_default = way == BY_LIST});
    const guest *insider = invite_player((fk_peer_options){0});
    dice open = {open_seed}, secret = {secret_seed};
    fk_entity shown[COUNT], hidden[COUNT];
    fk_component component = {0};
    for (size_t i = 0; i < COUNT; i++) {
        shown[i] = spawn_at(0, 0);
        component = conceal(way, hidden[i] = spawn_at(0, 0));
    }
    assert_ok(fk_server_enter_room(p.server, insider->peer, 1));
    if (way == BY_GRID) {
        look((fk_viewpoint){0});
        assert_ok(fk_server_set_viewpoint(p.server, insider->peer, &(fk_viewpoint){0}));
    }
    if (way == BY_LIST) assert_ok(fk_server_set_visible(p.server, g->peer, shown, COUNT));
    uint64_t digest = 0;
    for (int tick = 0; tick < 300; tick++) {
        for (size_t i = 0; i < COUNT; i++) {
            mark_on(p.world, shown[i], LOOK)->value += roll(&open, 1 + i % 8);
            if (roll(&secret, secret_seed) == 0)
                mark_on(p.world, hidden[i], component)->value += roll(&secret, 1000 * secret_seed);
        }
        const packet sent = tick_for(&p, g);
        for (size_t i = 0; i < sent.size; i++) digest = (digest + sent.bytes[i] + 1) * 1000003;
        assert_ok(hand_to_client(g, &sent));
        exchange(&p, g, LOSE_NOTHING);
        exchange(&p, insider, LOSE_NOTHING);
    }
    assert_int_equal(fk_world_count_of(insider->world, component),
                     fk_world_count_of(p.world, component));
    end(NULL);
    return digest;
}

TEST(packets_are_the_same_whatever_another_peer_sees) {
    for (secrecy way = BY_PRIORITY; way <= BY_OWNER; way++) {
        const uint64_t digest = digest_of_a_game(way, 1, 1);
        if (digest != digest_of_a_game(way, 1, 9)) fail_msg("way %d shows what it hides", way);
        assert_int_not_equal(digest, digest_of_a_game(way, 2, 1));
    }
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, NULL, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_room_shows_an_entity_and_its_descendants_only_to_the_peers_in_it),
        CASE(a_room_shows_its_entities_to_a_peer_that_hides_by_default),
        CASE(an_id_whose_room_is_in_doubt_is_hidden_until_it_is_given_one),
        CASE(a_peer_that_rejoins_keeps_its_rooms_list_viewpoint_and_team),
        CASE(an_entity_comes_into_sight_at_the_radius_and_leaves_beyond_the_margin),
        CASE(the_default_margin_is_an_eighth_of_the_radius),
        CASE(a_peer_with_no_viewpoint_sees_its_own_entities_and_those_with_no_position),
        CASE(a_viewpoint_follows_its_entity_and_stays_where_that_was_last),
        CASE(a_child_is_seen_with_its_parent_whatever_its_own_position),
        CASE(a_position_that_is_no_number_or_too_far_out_is_near_nothing),
        CASE(a_viewpoint_has_its_own_radius_and_an_infinite_one_sees_all),
        CASE(near_entities_get_more_of_a_short_budget_than_far_ones),
        CASE(axes_may_be_any_numbers_of_a_struct_that_is_not_sent),
        cmocka_unit_test(a_grid_that_makes_no_sense_is_refused),
        CASE(calls_that_make_no_sense_are_refused),
        CASE(a_list_shows_exactly_its_entities_and_their_descendants),
        CASE(a_place_on_a_list_does_not_pass_to_the_next_holder_of_its_id),
        CASE(a_team_component_follows_the_owner_and_the_teams),
        CASE(a_peer_that_joins_between_ticks_gets_nothing_of_a_team_that_it_never_shared),
        CASE(an_event_tells_out_of_sight_from_destroyed_and_has_the_clients_own_components),
        cmocka_unit_test(lack_of_memory_at_any_step_shows_nothing_hidden_and_loses_nothing),
        cmocka_unit_test(packets_are_the_same_whatever_another_peer_sees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
