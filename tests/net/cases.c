// The orders of loss and change that replication is known to get wrong.
#include "support/party.h"

static void set_floor(const party *p, fk_entity entity, int floor) {
    spot_on(p->world, entity, SPOT)->floor = (int8_t)floor;
}

// One guest that is settled, at tick 1, on an entity 1v1 with a bag of so many keys.
static party settled_party(fk_entity *walker, uint32_t keys) {
    party p = new_party();
    *walker = spawn_walker(p.world, 1, keys);
    assert_int_equal(settle(&p), 1);
    take_events(p.guests);
    return p;
}

TEST(value_returns_to_the_acknowledged_one_while_the_ack_of_its_change_is_lost) {
    fk_entity walker;
    party p = settled_party(&walker, 100);
    const guest *g = p.guests;
    int_map bag = bag_of(p.world, walker);
    set_floor(&p, walker, 2);
    assert_ok(int_map_put(&bag, 7, 1));
    play_tick(&p, LOSE_ACKS);
    assert_string_equal(take_events(g), "2 1v1 bag, 2 1v1 bag[7] 70>1, 2 1v1 spot 1>2");
    set_floor(&p, walker, 1);
    assert_ok(int_map_put(&bag, 7, 70));
    play_tick(&p, LOSE_ACKS);
    assert_string_equal(take_events(g), "3 1v1 bag, 3 1v1 bag[7] 1>70, 3 1v1 spot 2>1");
    settle(&p);
    bag = bag_of(g->world, walker);
    assert_int_equal(floor_of(g->world, walker, SPOT), 1);
    assert_int_equal(int_map_get_or(&bag, 7, 0), 70);
    assert_string_equal(take_events(g), "");
    end_party(&p);
}

TEST(key_is_removed_and_added_again_between_two_packets) {
    for (losing lost = LOSE_NOTHING; lost <= LOSE_ALL; lost++) {
        fk_entity walker;
        party p = settled_party(&walker, 100);
        int_map bag = bag_of(p.world, walker);
        assert_true(int_map_remove(&bag, 3));
        assert_true(int_map_remove(&bag, 4));
        assert_ok(int_map_put(&bag, 3, 30));
        play_tick(&p, lost);
        assert_ok(int_map_put(&bag, 4, 41));
        settle(&p);
        assert_string_equal(take_events(p.guests),
                            lost == LOSE_ALL
                                ? "3 1v1 bag, 3 1v1 bag[4] 40>41"
                                : "2 1v1 bag, 2 1v1 -bag[4] 40>, 3 1v1 bag, 3 1v1 +bag[4] >41");
        bag = bag_of(p.guests->world, walker);
        assert_int_equal(int_map_count(&bag), 100);
        assert_int_equal(int_map_get_or(&bag, 3, 0), 30);
        assert_int_equal(int_map_get_or(&bag, 4, 0), 41);
        end_party(&p);
    }
}

TEST(client_that_joins_on_the_tick_of_a_change_sees_it_once) {
    for (int joins_first = 0; joins_first < 2; joins_first++) {
        fk_entity walker;
        party p = settled_party(&walker, 0);
        int_map bag = bag_of(p.world, walker);
        set_floor(&p, walker, 2);
        assert_ok(int_map_put(&bag, 5, 6));
        if (joins_first) invite(&p);
        assert_ok(fk_server_tick(p.server));
        if (!joins_first) invite(&p);
        exchange(&p, &p.guests[1], LOSE_ACKS);
        play_tick(&p, LOSE_ACKS);
        settle(&p);
        assert_string_equal(take_events(&p.guests[1]),
                            "2 1v1 spawned, 2 1v1 +bag, 2 1v1 +bag[5] >6, 2 1v1 +spot >2");
        end_party(&p);
    }
}

// The wire has 3, 11 or 35 bits of a packet's number, and 15 in an acknowledgement.
TEST(tick_and_sequence_counters_wrap) {
    static const uint64_t starts[] = {UINT32_MAX - 100, UINT64_MAX - 100};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        party p = party_in(new_shared_stage(NULL),
                           &(fk_server_options){.tick = starts[i], .timeout = UINT64_MAX});
        const guest *g = invite_with(&p, new_shared_stage(NULL), NULL,
                                     &(fk_client_options){.ignores_events = true});
        const fk_entity walker = spawn_walker(p.world, 0, 0);
        packet ancient = tick_for(&p, g), ancient_ack = {.size = 0};
        dice rng = {i};
        for (uint64_t step = 2; step < (i ? 300 : 72000); step++) {
            const bool is_cut = step % 9000 > 8950 || (step > 20000 && step < 25000);
            const losing lost = is_cut ? LOSE_ALL : (losing)(roll(&rng, 6) % 4 % 3);
            set_floor(&p, walker, (int)(step % 7));
            play_tick(&p, lost);
            if (step == 100) ancient_ack = next_ack(g);
            if (lost == LOSE_ALL) continue;
            assert_int_equal(fk_client_current_tick(g->client), starts[i] + step);
            assert_true(fk_client_is_whole(g->client));
            assert_true(fk_client_entity_tick(g->client, walker) == starts[i] + step);
            assert_int_equal(floor_of(g->world, walker, SPOT), step % 7);
        }
        assert_int_equal(hand_to_client(g, &ancient), i ? FK_EXISTS : FK_CORRUPT);
        assert_int_equal(hand_to_server(&p, g, &ancient_ack), i ? FK_OK : FK_CORRUPT);
        settle(&p);
        end_party(&p);
    }
}

TEST(packet_that_could_not_be_applied_is_not_acknowledged) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const guest *g =
        invite_with(&p, new_shared_stage(&(fk_world_options){.size = 16 << 10}), NULL, NULL);
    const fk_entity walker = spawn_walker(p.world, 1, 0), own = fk_world_spawn_local(g->world);
    settle(&p);
    take_events(g);
    ints hog;
    const fk_component ballast =
        registered(g->world, (fk_component_options){"ballast", .type = ints_type()});
    assert_ok(ints_add_to(&hog, g->world, own, ballast, NULL));
    while (ints_reserve(&hog, ints_capacity(&hog) + 1) == FK_OK) {
    }

    set_floor(&p, walker, 2);
    const fk_entity heavy = spawn_walker(p.world, 3, 60);
    const uint64_t before = world_checksum(g->world);
    const packet refused = tick_for(&p, g);
    assert_int_equal(hand_to_client(g, &refused), FK_FULL);
    assert_int_equal(world_checksum(g->world), before);
    assert_int_equal(fk_client_current_tick(g->client), 1);
    assert_string_equal(take_events(g), "");
    const packet ack = next_ack(g);
    assert_ok(hand_to_server(&p, g, &ack));
    assert_false(stats_of(&p, g).is_settled);

    fk_world_destroy(g->world, own);
    assert_int_equal(settle(&p), 1);
    assert_int_equal(stats_of(&p, g).packets_lost, 1);
    const int_map bag = bag_of(g->world, heavy);
    assert_int_equal(floor_of(g->world, walker, SPOT), 2);
    assert_int_equal(int_map_count(&bag), 60);
    end_party(&p);
}

TEST(reference_arrives_before_its_target) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity hunter = spawn_walker(p.world, 1, 0), prey = spawn_walker(p.world, 2, 0);
    const fk_entity hat = spawn_walker(p.world, 3, 0);
    assert_ok(hero_add_to(p.world, hunter, HERO, (hero){.target = prey}));
    assert_ok(fk_world_set_parent(p.world, hat, prey));
    assert_ok(fk_server_set_priority(p.server, g->peer, prey, 0));
    settle(&p);
    const fk_entity target = hero_on(g->world, hunter, HERO)->target;
    assert_same_entity(target, prey);
    assert_false(fk_world_is_alive(g->world, target));

    assert_ok(fk_server_reset_priority(p.server, g->peer, prey));
    settle(&p);
    assert_int_equal(floor_of(g->world, target, SPOT), 2);
    assert_same_entity(fk_world_parent(g->world, hat), prey);
    end_party(&p);
}

TEST(slot_is_reused_while_its_destruction_is_in_flight) {
    for (int order = 0; order < 3; order++) {
        fk_entity old;
        party p = settled_party(&old, 0);
        const guest *g = p.guests;
        fk_world_destroy(p.world, old);
        const packet destruction = tick_for(&p, g);
        const fk_entity heir = spawn_walker(p.world, 5, 0);
        const packet birth = tick_for(&p, g);
        if (order == 0) assert_ok(hand_to_client(g, &destruction));
        assert_ok(hand_to_client(g, &birth));
        if (order == 1) assert_ok(hand_to_client(g, &destruction));
        set_floor(&p, heir, 6);
        settle(&p);
        assert_int_equal(hand_to_client(g, &destruction), FK_EXISTS);
        assert_string_equal(take_events(g),
                            order == 0 ? "2 1v1 -bag, 2 1v1 -spot 1>, 2 1v1 destroyed, 3 1v2 "
                                         "spawned, 3 1v2 +bag, 3 1v2 +spot >5, 4 1v2 spot 5>6"
                                       : "3 1v1 -bag, 3 1v1 -spot 1>, 3 1v1 destroyed, 3 1v2 "
                                         "spawned, 3 1v2 +bag, 3 1v2 +spot >5, 4 1v2 spot 5>6");
        assert_false(fk_world_is_alive(g->world, old));
        assert_int_equal(floor_of(g->world, heir, SPOT), 6);
        end_party(&p);
    }
}

TEST(owner_changes_while_the_old_owners_packets_are_lost) {
    party p = new_party();
    const guest *old = p.guests, *heir = invite(&p);
    const fk_entity chest = fk_world_spawn(p.world);
    int_map purse;
    assert_ok(int_map_add_to(&purse, p.world, chest, PURSE, NULL));
    assert_ok(int_map_put(&purse, 1, 10));
    assert_ok(spot_add_to(p.world, chest, MASK, (spot){0, 4}));
    assert_ok(fk_world_set_owner(p.world, chest, 1));
    settle(&p);
    assert_string_equal(take_events(old),
                        "1 1v1 spawned, 1 1v1 owner 0>1, 1 1v1 +purse, 1 1v1 +purse[1] >10");
    assert_string_equal(take_events(heir), "1 1v1 spawned, 1 1v1 owner 0>1, 1 1v1 +mask >4");
    for (uint32_t tick = 2; tick < 6; tick++) {
        if (tick == 3) assert_ok(fk_world_set_owner(p.world, chest, 2));
        assert_ok(int_map_put(&purse, 1, tick));
        assert_ok(fk_server_tick(p.server));
        exchange(&p, old, LOSE_ALL);
        exchange(&p, heir, LOSE_NOTHING);
    }
    settle(&p);
    assert_string_equal(take_events(old),
                        "6 1v1 owner 1>2, 6 1v1 +mask >4, 6 1v1 -purse[1] 10>, 6 1v1 -purse");
    assert_false(fk_world_has(old->world, chest, PURSE));
    assert_false(fk_world_has(heir->world, chest, MASK));
    assert_ok(int_map_on(&purse, heir->world, chest, PURSE));
    assert_int_equal(int_map_get_or(&purse, 1, 0), 5);
    end_party(&p);
}

// Enough entities to keep every tick from fitting one packet, in which a lost update is repeated.
static void stir_a_crowd(const party *p, dice *rng) {
    while (fk_world_count_of(p->world, HERO) < 200)
        assert_ok(fk_world_add(p->world, fk_world_spawn(p->world), HERO, NULL));
    for (size_t i = 0; i < 200; i++) hero_data(p->world, HERO)[i].weapon.bits = roll_word(rng);
}

TEST(child_moves_in_a_lost_packet_and_its_old_parent_is_then_destroyed) {
    party p = new_party();
    const guest *g = p.guests;
    dice rng = {1};
    const fk_entity old = spawn_walker(p.world, 1, 0), heir = spawn_walker(p.world, 2, 0),
                    child = spawn_walker(p.world, 3, 0);
    assert_ok(fk_world_set_parent(p.world, child, old));
    settle(&p);
    const fk_entity trinket = fk_world_spawn_local(g->world),
                    spark = fk_world_spawn_local(g->world);
    assert_ok(fk_world_set_parent(g->world, trinket, child));
    assert_ok(fk_world_set_parent(g->world, spark, old));

    assert_ok(fk_world_set_parent(p.world, child, heir));
    stir_a_crowd(&p, &rng);
    play_tick(&p, LOSE_ALL);
    fk_world_destroy(p.world, old);
    stir_a_crowd(&p, &rng);
    play_tick(&p, LOSE_NOTHING);
    assert_false(fk_world_is_alive(g->world, old));
    assert_false(fk_world_is_alive(g->world, spark));
    assert_false(fk_client_is_whole(g->client));
    assert_true(fk_world_is_alive(g->world, child));
    assert_false(fk_world_parent(g->world, child).bits);
    assert_same_entity(fk_client_parent(g->client, child), old);

    settle(&p);
    assert_same_entity(fk_world_parent(g->world, child), heir);
    assert_same_entity(fk_world_parent(g->world, trinket), child);
    end_party(&p);
}

TEST(first_child_becomes_the_last_and_nothing_else_changes) {
    party p = new_party();
    const fk_entity parent = spawn_walker(p.world, 0, 0);
    for (int i = 0; i < 3; i++) {
        const fk_entity child = spawn_walker(p.world, i, 0);
        assert_ok(fk_world_set_parent(p.world, child, parent));
        // With a child of its own, it keeps its row among the families while it has no parent.
        assert_ok(fk_world_set_parent(p.world, spawn_walker(p.world, 0, 0), child));
    }
    for (int turn = 1; turn <= 4; turn++) {
        settle(&p);
        const fk_entity moved = fk_world_first_child(p.world, parent);
        assert_ok(fk_world_set_parent(p.world, moved, (fk_entity){0}));
        assert_ok(fk_world_set_parent(p.world, moved, parent));
        settle(&p);
        fk_entity child = fk_world_first_child(p.guests->world, parent);
        for (int i = 0; i < 3; i++, child = fk_world_next_sibling(p.guests->world, child))
            assert_int_equal(floor_of(p.guests->world, child, SPOT), (turn + i) % 3);
    }
    end_party(&p);
}

TEST(parents_of_different_ticks_may_form_a_cycle) {
    party p = new_party();
    const guest *g = p.guests;
    dice rng = {1};
    const fk_entity a = spawn_walker(p.world, 1, 0), b = spawn_walker(p.world, 2, 0);
    assert_ok(fk_world_set_parent(p.world, a, b));
    settle(&p);
    assert_ok(fk_world_set_parent(p.world, a, (fk_entity){0}));
    stir_a_crowd(&p, &rng);
    play_tick(&p, LOSE_ALL);
    assert_ok(fk_world_set_parent(p.world, b, a));
    stir_a_crowd(&p, &rng);
    play_tick(&p, LOSE_NOTHING);
    assert_int_equal(fk_client_parent(g->client, a).bits, b.bits);
    assert_int_equal(fk_client_parent(g->client, b).bits, a.bits);
    assert_int_equal(fk_world_parent(g->world, b).bits, 0);
    settle(&p);
    assert_int_equal(fk_world_parent(g->world, b).bits, a.bits);
    assert_false(fk_world_parent(g->world, a).bits);
    end_party(&p);
}

TEST(game_may_write_to_the_clients_world) {
    fk_entity walker;
    party p = settled_party(&walker, 3);
    const guest *g = p.guests;
    assert_ok(hero_add_to(p.world, walker, HERO, (hero){.gold = 1, .secret = 9}));
    settle(&p);
    assert_int_equal(hero_on(g->world, walker, HERO)->secret, 0);
    take_events(g);

    int_map bag = bag_of(g->world, walker);
    int_map_clear(&bag);
    spot_on(g->world, walker, SPOT)->floor = -3;
    *hero_on(g->world, walker, HERO) = (hero){.gold = 99, .initial = 'x', .secret = 5};
    assert_ok(fk_world_add(g->world, walker, FROZEN, NULL));
    const fk_entity scene = fk_world_spawn_local(g->world);
    assert_ok(fk_world_set_parent(g->world, walker, scene));
    hero_on(p.world, walker, HERO)->gold = 2;
    settle(&p);
    const hero *own = hero_on(g->world, walker, HERO);
    assert_int_equal(own->gold, 2);
    assert_int_equal(own->initial, 0);
    assert_int_equal(own->secret, 5);
    assert_same_entity(fk_world_parent(g->world, walker), scene);
    assert_int_equal(floor_of(g->world, walker, SPOT), -3);
    assert_true(int_map_is_empty(&bag));
    take_events(g);

    for (int is_destroyed = 0; is_destroyed < 2; is_destroyed++) {
        if (is_destroyed) assert_true(fk_world_destroy(g->world, walker));
        assert_ok(fk_client_restore(g->client, walker));
        assert_int_equal(floor_of(g->world, walker, SPOT), 1);
        assert_int_equal(int_map_count(&bag), 3);
        assert_false(fk_world_has(g->world, walker, FROZEN));
        assert_false(fk_world_parent(g->world, walker).bits);
    }
    assert_string_equal(take_events(g), "");
    assert_int_equal(fk_client_restore(g->client, fk_world_spawn_local(g->world)), FK_NOT_FOUND);
    end_party(&p);
}

TEST(server_that_rolls_back_brings_old_ids_back) {
    fk_entity walker;
    party p = settled_party(&walker, 1);
    fk_history *history;
    assert_ok(fk_history_create(&history, p.world, fk_heap(), 1));
    assert_ok(fk_history_record(history, 1));
    fk_world_destroy(p.world, walker);
    for (int i = 0; i < 300; i++) spawn_walker(p.world, 2, 1);
    settle(&p);
    assert_ok(fk_history_restore(history, 1));
    settle(&p);
    assert_int_equal(fk_world_entity_count(p.guests->world), 1);
    assert_int_equal(floor_of(p.guests->world, walker, SPOT), 1);
    fk_history_free(history);
    end_party(&p);
}

TEST(events_that_wait_show_the_entries_of_their_own_tick) {
    party p = new_party();
    int_map bag = bag_of(p.world, spawn_walker(p.world, 1, 100));
    for (uint32_t tick = 1; tick < 9; tick++) {
        assert_ok(int_map_put(&bag, 7, tick));
        play_tick(&p, LOSE_NOTHING);
    }
    uint32_t value = 0, added = 0;
    for (fk_event event; fk_client_event(p.guests->client, &event);) {
        added += event.kind == FK_EVENT_ENTRY_ADDED;
        if (event.key && *(const uint32_t *)event.key == 7) {
            assert_int_equal(*(const uint32_t *)event.new_value, ++value);
            assert_int_equal(event.tick, value);
        }
    }
    assert_int_equal(added, 100);
    assert_int_equal(value, 8);
    end_party(&p);
}

TEST(client_stops_waiting_for_late_packets_once_the_link_is_calm) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity walker = spawn_walker(p.world, 0, 0);
    settle(&p);
    const packet late = tick_for(&p, g);
    play_tick(&p, LOSE_NOTHING);
    (void)hand_to_client(g, &late);
    for (int tick = 0; tick < 300; tick++) {
        spot_on(p.world, walker, SPOT)->floor = (int8_t)(tick % 2);
        play_tick(&p, LOSE_NOTHING);
        if (tick != 1 && tick != 299) continue;
        // A patient client does not report this loss at once.
        const uint64_t lost = stats_of(&p, g).packets_lost;
        play_tick(&p, LOSE_ALL);
        play_tick(&p, LOSE_NOTHING);
        assert_int_equal(stats_of(&p, g).packets_lost - lost, tick == 299);
    }
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(value_returns_to_the_acknowledged_one_while_the_ack_of_its_change_is_lost),
        cmocka_unit_test(key_is_removed_and_added_again_between_two_packets),
        cmocka_unit_test(client_that_joins_on_the_tick_of_a_change_sees_it_once),
        cmocka_unit_test(tick_and_sequence_counters_wrap),
        cmocka_unit_test(packet_that_could_not_be_applied_is_not_acknowledged),
        cmocka_unit_test(reference_arrives_before_its_target),
        cmocka_unit_test(slot_is_reused_while_its_destruction_is_in_flight),
        cmocka_unit_test(owner_changes_while_the_old_owners_packets_are_lost),
        cmocka_unit_test(child_moves_in_a_lost_packet_and_its_old_parent_is_then_destroyed),
        cmocka_unit_test(first_child_becomes_the_last_and_nothing_else_changes),
        cmocka_unit_test(parents_of_different_ticks_may_form_a_cycle),
        cmocka_unit_test(game_may_write_to_the_clients_world),
        cmocka_unit_test(server_that_rolls_back_brings_old_ids_back),
        cmocka_unit_test(events_that_wait_show_the_entries_of_their_own_tick),
        cmocka_unit_test(client_stops_waiting_for_late_packets_once_the_link_is_calm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
