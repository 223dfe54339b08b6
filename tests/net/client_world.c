// A client's world when it is full, replaced or changed by the game, and the order of its children.
#include "support/family.h"
#include "support/guild.h"
#include "support/zoo.h"

#include <firkin/link_sim.h>

FK_STRUCT(body, (int32_t, a), (int32_t, b), (int32_t, c), (int32_t, d));
FK_COMPONENT(body);

static const fk_component BODY = {1}, ITEMS = {2};
enum { WORLD_SIZE = 512 << 10 };

// Plays until the guest is settled. Packets may be lost, overtaken, and refused for lack of room.
static void settle_on_a_bad_link(const party *p, uint64_t seed) {
    const guest *g = p->guests;
    fk_link_sim *link = NULL;
    const fk_link_sim_options bad = {.seed = seed, .loss = 0.2, .latency = 1, .jitter = 2};
    assert_ok(fk_link_sim_create(&link, fk_heap(), seed ? &bad : &(fk_link_sim_options){0}));
    const uint64_t start = fk_server_current_tick(p->server);
    while (fk_client_current_tick(g->client) <= start || !fk_client_is_whole(g->client)) {
        assert_ok(fk_server_tick(p->server));
        assert_true(fk_server_current_tick(p->server) < start + 500);
        packet sent;
        while ((sent = next_packet(p, g)).size > 0) fk_link_sim_send(link, sent.bytes, sent.size);
        fk_link_sim_tick(link);
        while ((sent.size = fk_link_sim_receive(link, sent.bytes, sizeof sent.bytes)) > 0) {
            const fk_status status = hand_to_client(g, &sent);
            assert_true(status == FK_OK || status == FK_EXISTS || status == FK_FULL);
        }
        const packet ack = next_ack(g);
        assert_ok(hand_to_server(p, g, &ack));
    }
    fk_link_sim_free(link);
}

// A full world

typedef struct filling {
    const fk_type *type;
    uint32_t keys;
    bool is_fixed, has_families;
} filling;

static fk_world *new_depot(const filling *how, size_t size) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, &(fk_world_options){.size = size}));
    registered(world, (fk_component_options){FK_STRUCT_COMPONENT(body), .send = FK_SEND_ALL});
    registered(world, (fk_component_options){"items", .type = how->type, .send = FK_SEND_ALL});
    return world;
}

static party depot_party(const filling *how, size_t size, size_t clients_size) {
    party p = party_in(new_depot(how, size), NULL);
    invite_with(&p, new_depot(how, clients_size), NULL,
                &(fk_client_options){.ignores_events = true});
    return p;
}

static bool add_items(fk_world *world, fk_entity entity, const filling *how) {
    fk_container items;
    fk_status status = fk_container_add_to(&items, how->type, world, entity, ITEMS,
                                           &(fk_options){how->keys, .fixed = how->is_fixed});
    for (uint32_t key = 0; key < how->keys && status == FK_OK; key++)
        status = fk_container_put(&items, &key, &entity);
    return status == FK_OK;
}

// With all the spare room taken out, until not even a bare entity fits.
static void fill(fk_world *world, const filling *how) {
    for (size_t count = SIZE_MAX; count != fk_world_entity_count(world);) {
        count = fk_world_entity_count(world);
        fk_world_compact(world);
        for (fk_entity entity; (entity = fk_world_spawn(world)).bits;) {
            const size_t number = fk_world_count_of(world, BODY);
            const fk_entity parent = how->has_families && number % 8
                                         ? fk_world_entity_at(world, BODY, number / 8 * 8)
                                         : (fk_entity){0};
            if (body_add_to(world, entity, BODY, (body){.a = (int32_t)number}) == FK_OK &&
                add_items(world, entity, how) &&
                fk_world_set_parent(world, entity, parent) == FK_OK)
                continue;
            assert_true(fk_world_destroy(world, entity));
            break;
        }
    }
}

static uint64_t sum_of_items(const fk_world *world, fk_entity entity) {
    const fk_type *type = fk_world_describe(world, ITEMS)->type;
    fk_container items;
    uint64_t sum = 0;
    if (fk_container_on(&items, type, world, entity, ITEMS) == FK_NOT_FOUND) return 0;
    assert_ok(fk_container_check(&items));
    assert_ok(fk_checksum(type, fk_container_bytes(&items), &sum, NULL));
    return sum;
}

static void assert_depots_agree(const party *p, uint64_t seed) {
    const fk_world *got = p->guests->world;
    settle_on_a_bad_link(p, seed);
    assert_int_equal(fk_world_entity_count(got), fk_world_entity_count(p->world));
    for (fk_query q = fk_world_query(p->world, &BODY, 1); fk_query_next(&q);) {
        assert_non_null(body_on(got, q.entity, BODY));
        assert_memory_equal(body_on(got, q.entity, BODY), body_in(&q, BODY), sizeof(body));
        assert_int_equal(sum_of_items(got, q.entity), sum_of_items(p->world, q.entity));
        assert_same_entity(fk_world_parent(got, q.entity), fk_world_parent(p->world, q.entity));
    }
}

static fk_entity any_body(const fk_world *world, dice *rng) {
    return fk_world_entity_at(world, BODY, roll(rng, fk_world_count_of(world, BODY)));
}

// Values change, containers change their size, and entities make way for others.
static void restock(fk_world *world, filling how, dice *rng) {
    for (int i = 0; i < 10; i++) {
        const fk_entity entity = any_body(world, rng);
        fk_container items;
        body_on(world, entity, BODY)->b++;
        if (fk_container_on(&items, how.type, world, entity, ITEMS) == FK_OK)
            (void)fk_container_put(&items, &(uint32_t){0}, &(uint32_t){roll(rng, 99)});
        // A parent takes its children along, and one body has to be left.
        if (fk_world_count_of(world, BODY) > 16) fk_world_destroy(world, any_body(world, rng));
    }
    how.keys = 1 + roll(rng, 40);
    for (int i = 0; i < 10; i++) {
        const fk_entity entity = any_body(world, rng);
        fk_world_remove(world, entity, ITEMS);
        (void)add_items(world, entity, &how);
    }
    fill(world, &how);
}

static void play_in_full_worlds(const filling *how, size_t size, uint64_t seed) {
    party p = depot_party(how, size, size);
    dice rng = {seed};
    fill(p.world, how);
    for (int round = 0; round < 3; round++) {
        assert_depots_agree(&p, seed);
        restock(p.world, *how, &rng);
    }
    assert_depots_agree(&p, seed);
    end_party(&p);
}

TEST(full_world_fits_a_client_of_the_same_size) {
    const uint32_t keys[] = {4, 16, 32};
    for (size_t i = 0; i < 2 * COUNT_OF(keys); i++)
        play_in_full_worlds(&(filling){int_map_type(), .keys = keys[i / 2]}, WORLD_SIZE, i % 2 * i);
}

TEST(full_world_fits_whatever_its_containers_and_families) {
    const fk_type *types[] = {ints_type(), int_map_type(), int_order_type(), int_multi_type(),
                              int_pool_type()};
    dice rng = {1};
    for (uint64_t seed = 0; seed < 4 * COUNT_OF(types); seed++) {
        const filling how = {types[seed / 4], 1 + roll(&rng, 40), seed % 2, seed / 2 % 2};
        play_in_full_worlds(&how, 48 << 10, seed);
    }
}

// A world that has been full gets shrunk copies of containers from then on.
TEST(every_kind_arrives_in_a_world_that_has_been_full) {
    static zoo z;
    for (uint64_t seed = 0; seed < 8; seed++) {
        init_zoo(&z, seed);
        party p = zoo_party(&z, 1 << 18, 0);
        const guest *g = p.guests;
        spawn_ark(&z, p.world, 30);
        settle(&p);
        const fk_component ballast =
            registered(g->world, (fk_component_options){"ballast", .type = ints_type()});
        ints hog;
        assert_ok(ints_add_to(&hog, g->world, fk_singleton(), ballast, NULL));
        fk_world_compact(g->world);
        for (size_t step = 1 << 16; step > 0; step /= 2)
            (void)ints_reserve(&hog, ints_capacity(&hog) + step);
        spawn_ark(&z, p.world, 30);
        for (int tick = 0; tick < 3; tick++) {
            assert_ok(fk_server_tick(p.server));
            for (packet sent; (sent = next_packet(&p, g)).size > 0;) {
                const uint64_t before = world_checksum(g->world);
                if (hand_to_client(g, &sent) != FK_OK)
                    assert_int_equal(world_checksum(g->world), before);
            }
        }
        assert_true(fk_world_remove(g->world, fk_singleton(), ballast));
        for (int round = 0; round < 5; round++) {
            settle(&p);
            assert_guest_agrees(&p, g);
            play_zoo(&z, p.world, 20);
        }
        fk_save_free(save_of(&(fk_save_contents){.world = g->world}));
        end_party(&p);
    }
}

TEST(packet_that_does_not_fit_destroys_nothing) {
    const filling how = {int_map_type(), .keys = 4};
    party p = depot_party(&how, WORLD_SIZE, 32 << 10);
    const guest *g = p.guests;
    const fk_entity doomed = fk_world_spawn(p.world);
    assert_true(add_items(p.world, doomed, &how));
    settle(&p);
    const fk_entity local = fk_world_spawn(g->world);
    assert_ok(fk_world_set_parent(g->world, local, doomed));
    const uint64_t before = world_checksum(g->world);
    fk_world_destroy(p.world, doomed);
    // The client needs room for every slot up to the last.
    for (int i = 0; i < 4000; i++) fk_world_spawn(p.world);
    assert_true(add_items(p.world, fk_world_spawn(p.world), &how));
    const packet refused = tick_for(&p, g);
    assert_int_equal(hand_to_client(g, &refused), FK_FULL);
    assert_int_equal(world_checksum(g->world), before);
    assert_same_entity(fk_world_parent(g->world, local), doomed);
    assert_true(fk_client_is_whole(g->client));
    end_party(&p);
}

TEST(client_keeps_no_list_that_an_update_has_replaced) {
    party p = guild_party(NULL, 0);
    const fk_entity entity = fk_world_spawn(p.world);
    static char name[2000];
    assert_ok(make_scout(p.world, entity, 0));
    for (int letter = 'a'; letter < 'd'; letter++) {
        const fk_text text = {memset(name, letter, sizeof name), sizeof name};
        assert_ok(fk_long_text_set(p.world, entity, &scout_on(p.world, entity, SCOUT)->name, text));
        settle(&p);
        assert_in_range(fk_world_size_of(p.guests->world, LISTS), sizeof name,
                        fk_world_size_of(p.world, LISTS));
    }
    end_party(&p);
}

// Families

static fk_entity spawn_child(fk_world *world, fk_entity parent, int floor) {
    const fk_entity child = fk_world_spawn(world);
    assert_ok(spot_add_to(world, child, SPOT, (spot){0, (int8_t)floor}));
    assert_ok(fk_world_set_parent(world, child, parent));
    return child;
}

static void move_to_the_end(fk_world *world, fk_entity child) {
    const fk_entity parent = fk_world_parent(world, child);
    assert_ok(fk_world_set_parent(world, child, (fk_entity){0}));
    assert_ok(fk_world_set_parent(world, child, parent));
}

static fk_entity skip_locals(const fk_world *world, fk_entity at) {
    while (fk_entity_is_local(at)) at = fk_world_next_sibling(world, at);
    return at;
}

// Every entity of the server has a spot.
static void assert_stages_agree(const party *p, bool checks_order) {
    const fk_world *got = p->guests->world;
    size_t shared = 0;
    for (fk_query q = fk_world_query(got, NULL, 0); fk_query_next(&q);)
        shared += !fk_entity_is_local(q.entity);
    assert_int_equal(shared, fk_world_entity_count(p->world));
    for (fk_query q = fk_world_query(p->world, NULL, 0); fk_query_next(&q);) {
        const fk_entity e = q.entity;
        assert_int_equal(floor_of(got, e, SPOT), floor_of(p->world, e, SPOT));
        assert_int_equal(fk_world_has(got, e, FROZEN), fk_world_has(p->world, e, FROZEN));
        assert_int_equal(fk_world_owner(got, e), fk_world_owner(p->world, e));
        assert_same_entity(fk_world_parent(got, e), fk_world_parent(p->world, e));
        if (!checks_order) continue;
        assert_same_entity(skip_locals(got, fk_world_first_child(got, e)),
                           fk_world_first_child(p->world, e));
        assert_same_entity(skip_locals(got, fk_world_next_sibling(got, e)),
                           fk_world_next_sibling(p->world, e));
    }
}

static fk_entity any_spot(const fk_world *world, dice *rng) {
    return fk_world_entity_at(world, SPOT, roll(rng, fk_world_count_of(world, SPOT) + 1));
}

static void play_families(fk_world *world, dice *rng, int moves) {
    for (; moves > 0; moves--) {
        const fk_entity entity = any_spot(world, rng);
        switch (entity.bits ? roll(rng, 10) : 9) {
        case 0: fk_world_destroy(world, entity); break;
        case 1: (void)fk_world_set_parent(world, entity, any_spot(world, rng)); break;
        case 2: move_to_the_end(world, entity); break;
        case 3: spot_on(world, entity, SPOT)->floor = (int8_t)roll(rng, 8); break;
        case 4: assert_ok(fk_world_set_owner(world, entity, roll(rng, 3))); break;
        case 5:
            if (!fk_world_remove(world, entity, FROZEN))
                assert_ok(fk_world_add(world, entity, FROZEN, NULL));
            break;
        case 6: spawn_child(world, entity, 1); break;
        default: spawn_child(world, fk_world_parent(world, entity), 2);
        }
    }
}

TEST(destroyed_entity_comes_back_with_its_descendants) {
    for (int is_by_update = 0; is_by_update < 2; is_by_update++) {
        party p = new_party();
        const guest *g = p.guests;
        const fk_entity grandchild = spawn_child(p.world, (fk_entity){0}, 1),
                        root = spawn_child(p.world, (fk_entity){0}, 2),
                        parent = spawn_child(p.world, root, 3),
                        aunt = spawn_child(p.world, root, 4);
        assert_ok(fk_world_set_parent(p.world, grandchild, spawn_child(p.world, parent, 5)));
        spawn_child(p.world, parent, 6);
        settle(&p);
        take_events(g);
        assert_true(fk_world_destroy(g->world, parent));
        assert_true(fk_world_destroy(g->world, aunt));
        if (is_by_update) {
            spot_on(p.world, parent, SPOT)->floor = 7;
            play_tick(&p, LOSE_NOTHING);
            assert_non_null(strstr(take_events(g), "3v1 spot 3>7"));
        } else {
            assert_ok(fk_client_restore(g->client, parent));
        }
        assert_string_equal(take_events(g), "");
        assert_false(fk_world_is_alive(g->world, aunt));
        assert_ok(fk_client_restore(g->client, aunt));
        assert_stages_agree(&p, true);
        end_party(&p);
    }
}

TEST(child_that_came_back_first_is_linked_when_its_parent_does) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity parent = spawn_child(p.world, (fk_entity){0}, 1);
    spawn_child(p.world, parent, 2);
    const fk_entity child = spawn_child(p.world, parent, 3);
    settle(&p);
    assert_true(fk_world_destroy(g->world, parent));
    assert_ok(fk_client_restore(g->client, child));
    assert_false(fk_world_is_alive(g->world, parent));
    assert_ok(fk_client_restore(g->client, parent));
    assert_stages_agree(&p, true);
    end_party(&p);
}

TEST(restored_child_returns_to_its_place_and_local_children_stay) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity parent = spawn_child(p.world, (fk_entity){0}, 1);
    fk_entity children[3];
    for (size_t i = 0; i < 3; i++) children[i] = spawn_child(p.world, parent, 2);
    settle(&p);
    const fk_entity local = spawn_child(g->world, parent, 3);
    for (size_t i = 0; i < 3; i++) {
        move_to_the_end(g->world, children[i]);
        assert_ok(fk_client_restore(g->client, children[i]));
        assert_stages_agree(&p, true);
        assert_same_entity(fk_world_parent(g->world, local), parent);
    }
    end_party(&p);
}

TEST(children_are_in_the_servers_order) {
    party p = new_party();
    const guest *g = p.guests;
    fk_entity children[3];
    for (size_t i = 0; i < 3; i++) children[i] = spawn_child(p.world, (fk_entity){0}, 1);
    const fk_entity parent = spawn_child(p.world, (fk_entity){0}, 2);
    for (size_t i = 3; i-- > 0;) assert_ok(fk_world_set_parent(p.world, children[i], parent));
    settle(&p);
    assert_stages_agree(&p, true);
    take_events(g);
    const fk_entity local = spawn_child(g->world, parent, 3);
    move_to_the_end(p.world, children[2]);
    play_tick(&p, LOSE_ALL);
    settle(&p);
    assert_stages_agree(&p, true);
    assert_string_equal(take_events(g), "");
    assert_same_entity(fk_world_parent(g->world, local), parent);

    dice rng = {1};
    for (int i = 0; i < 3000; i++) spawn_child(p.world, parent, (int)roll(&rng, 8));
    for (int i = 0; i < 3000; i++)
        move_to_the_end(p.world, fk_world_entity_at(p.world, SPOT, roll(&rng, 3000)));
    for (uint64_t seed = 1; seed < 12; seed++) {
        settle_on_a_bad_link(&p, seed);
        assert_stages_agree(&p, true);
        play_families(p.world, &rng, 60);
    }
    end_party(&p);
}

// A world that is replaced

typedef enum replacement { BY_HISTORY, BY_SNAPSHOT, BY_LOAD } replacement;

TEST(next_read_repairs_a_world_that_was_replaced) {
    for (replacement way = BY_HISTORY; way <= BY_LOAD; way++) {
        party p = new_party();
        const guest *g = p.guests;
        const fk_entity doomed = spawn_walker(p.world, 1, 2), kept = spawn_walker(p.world, 2, 2);
        assert_ok(fk_world_add(p.world, fk_singleton(), FROZEN, NULL));
        settle(&p);
        const fk_entity local = spawn_child(g->world, kept, 3);
        assert_ok(spot_add_to(g->world, kept, SECRET, (spot){0, 4}));
        fk_history *history = NULL;
        assert_ok(fk_history_create(&history, g->world, fk_heap(), 1));
        assert_ok(fk_history_record(history, 1));
        fk_save *save = save_of(&(fk_save_contents){.world = g->world});

        spawn_child(p.world, kept, 5);
        fk_world_destroy(p.world, doomed);
        assert_true(fk_world_remove(p.world, fk_singleton(), FROZEN));
        int_map bag = bag_of(p.world, kept);
        assert_ok(int_map_put(&bag, 7, 7));
        spot_on(p.world, kept, SPOT)->floor = 6;
        settle(&p);
        take_events(g);
        spot_on(g->world, kept, SECRET)->floor = 0;

        if (way == BY_HISTORY) assert_ok(fk_history_restore(history, 1));
        if (way == BY_SNAPSHOT)
            assert_ok(fk_world_restore(g->world, fk_world_bytes(fk_history_world(history, 1))));
        if (way == BY_LOAD) assert_ok(fk_world_load(g->world, save, fk_heap(), NULL));
        assert_false(fk_client_is_whole(g->client));
        play_tick(&p, LOSE_NOTHING);
        assert_true(fk_client_is_whole(g->client));
        assert_string_equal(take_events(g), "");
        assert_stages_agree(&p, true);
        bag = bag_of(g->world, kept);
        assert_int_equal(int_map_count(&bag), 3);
        assert_false(fk_world_has(g->world, fk_singleton(), FROZEN));
        assert_same_entity(fk_world_first_child(g->world, kept), local);
        assert_int_equal(floor_of(g->world, kept, SECRET), 4);

        // From here on the game's writes last again.
        spot_on(g->world, kept, SPOT)->floor = 0;
        play_tick(&p, LOSE_NOTHING);
        assert_int_equal(floor_of(g->world, kept, SPOT), 0);
        fk_save_free(save);
        fk_history_free(history);
        end_party(&p);
    }
}

static void assert_same_events(const guest *a, const guest *b) {
    const char *text = take_events(a);
    char *copy = copy_of((fk_bytes){text, strlen(text) + 1});
    assert_string_equal(take_events(b), copy);
    free_copy(copy);
}

TEST(client_that_rolls_back_has_the_state_and_the_events_of_one_that_does_not) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        party p = party_in(new_shared_stage(NULL), NULL);
        const guest *g = invite_with(&p, new_shared_stage(NULL), NULL, NULL),
                    *steady = invite_with(&p, new_shared_stage(NULL), NULL, NULL);
        fk_history *history = NULL;
        dice rng = {seed};
        assert_ok(fk_history_create(&history, g->world, fk_heap(), 8));
        for (uint64_t tick = 1; tick < 60; tick++) {
            play_families(p.world, &rng, (int)roll(&rng, 8));
            play_families(g->world, &rng, 3);
            assert_ok(fk_history_record(history, tick));
            assert_ok(fk_history_restore(
                history, fk_history_tick_at(history, roll(&rng, fk_history_count(history)))));
            play_tick(&p, LOSE_NOTHING);
            assert_same_events(g, steady);
            party clients = {steady->world, .guests = {*g}};
            assert_stages_agree(&clients, true);
            assert_stages_agree(&p, false);
        }
        fk_history_free(history);
        end_party(&p);
    }
}

TEST(load_that_fails_replaces_nothing) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const guest *g =
        invite_with(&p, new_shared_stage(&(fk_world_options){.size = 32 << 10}), NULL, NULL);
    settle(&p);
    spawn_walker(p.world, 1, 10000);
    fk_save *save = save_of(&(fk_save_contents){.world = p.world});
    assert_int_equal(fk_world_load(g->world, save, fk_heap(), NULL), FK_FULL);
    assert_true(fk_client_is_whole(g->client));
    fk_save_free(save);
    end_party(&p);
}

TEST(copied_entities_are_the_games_own_writes) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity walker = spawn_walker(p.world, 1, 0);
    settle(&p);
    spot_on(p.world, walker, SPOT)->floor = 2;
    assert_ok(fk_world_copy_entities(g->world, p.world, &walker, 1));
    spot_on(p.world, walker, SPOT)->floor = 1;
    assert_true(fk_client_is_whole(g->client));
    settle(&p);
    assert_int_equal(floor_of(g->world, walker, SPOT), 2);
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_world_fits_a_client_of_the_same_size),
        cmocka_unit_test(full_world_fits_whatever_its_containers_and_families),
        cmocka_unit_test(every_kind_arrives_in_a_world_that_has_been_full),
        cmocka_unit_test(packet_that_does_not_fit_destroys_nothing),
        cmocka_unit_test(client_keeps_no_list_that_an_update_has_replaced),
        cmocka_unit_test(destroyed_entity_comes_back_with_its_descendants),
        cmocka_unit_test(child_that_came_back_first_is_linked_when_its_parent_does),
        cmocka_unit_test(restored_child_returns_to_its_place_and_local_children_stay),
        cmocka_unit_test(children_are_in_the_servers_order),
        cmocka_unit_test(next_read_repairs_a_world_that_was_replaced),
        cmocka_unit_test(client_that_rolls_back_has_the_state_and_the_events_of_one_that_does_not),
        cmocka_unit_test(load_that_fails_replaces_nothing),
        cmocka_unit_test(copied_entities_are_the_games_own_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
