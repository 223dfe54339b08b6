// How much is sent, in what order, and what it shows.
#include "support/states.h"
#include "support/party.h"

#include <firkin/link_sim.h>

enum { HEADER_SIZE = 8 }; // At most, once the odds of an idle world have been learnt.

static guest *invite_on_a_budget(party *p, size_t budget) {
    return invite_with(p, new_shared_stage(NULL),
                       &(fk_peer_options){.owner = 1, .bytes_per_tick = budget},
                       &(fk_client_options){.ignores_events = true});
}

static fk_entity spawn_hero(const party *p, dice *rng) {
    const fk_entity entity = fk_world_spawn(p->world);
    assert_ok(hero_add_to(p->world, entity, HERO, (hero){.weapon = {roll_word(rng)}}));
    return entity;
}

typedef struct route {
    fk_link_sim *down, *up;
} route;

static route route_with(fk_link_sim_options options) {
    route made;
    assert_ok(fk_link_sim_create(&made.down, fk_heap(), &options));
    options.seed++;
    assert_ok(fk_link_sim_create(&made.up, fk_heap(), &options));
    return made;
}

static void end_route(route r) {
    fk_link_sim_free(r.down);
    fk_link_sim_free(r.up);
}

// Returns the bytes that the server wrote.
static size_t tick_over(const party *p, route r) {
    const guest *g = p->guests;
    size_t bytes = 0;
    packet moved;
    assert_ok(fk_server_tick(p->server));
    for (; (moved = next_packet(p, g)).size > 0; bytes += moved.size)
        assert_ok(fk_link_sim_send(r.down, moved.bytes, moved.size));
    while ((moved.size = fk_link_sim_receive(r.down, moved.bytes, sizeof moved.bytes)) > 0) {
        const fk_status status = hand_to_client(g, &moved);
        assert_true(status == FK_OK || status == FK_EXISTS);
    }
    moved = next_ack(g);
    assert_ok(fk_link_sim_send(r.up, moved.bytes, moved.size));
    while ((moved.size = fk_link_sim_receive(r.up, moved.bytes, sizeof moved.bytes)) > 0)
        assert_ok(hand_to_server(p, g, &moved));
    fk_link_sim_tick(r.down);
    fk_link_sim_tick(r.up);
    return bytes;
}

TEST(unchanged_world_costs_only_headers_and_shows_the_round_trip) {
    for (uint32_t latency = 0; latency < 6; latency++) {
        party p = new_party();
        const route r = route_with((fk_link_sim_options){.latency = latency});
        const fk_entity walker = spawn_walker(p.world, 1, 50);
        assert_true(fk_client_round_trip(p.guests->client) == 0);
        for (uint32_t tick = 0; tick <= 2 * latency; tick++) {
            assert_false(stats_of(&p, p.guests).is_settled);
            assert_true(tick_over(&p, r) > 100);
        }
        assert_true(stats_of(&p, p.guests).is_settled);
        const double payload = fk_server_component_bytes(p.server, p.guests->peer, BAG);
        for (int tick = 0; tick < 100; tick++) {
            // None of this shows at the client.
            spot_on(p.world, walker, SPOT)->x = tick % 2 ? 0.001F : 0;
            int_map bag = bag_of(p.world, walker);
            assert_ok(tick % 2 ? int_map_reserve(&bag, 1000) : int_map_shrink(&bag));
            (void)fk_world_add(p.world, walker, tick % 2 ? SECRET : PURSE, NULL);
            spawn_walker(p.world, 0, 0);
            fk_world_destroy(p.world, fk_world_entity_at(p.world, SPOT, 1));
            assert_in_range(tick_over(&p, r), 1, tick > 50 ? HEADER_SIZE : 2 * HEADER_SIZE);
        }
        assert_true(payload > 100);
        assert_true(fk_server_component_bytes(p.server, p.guests->peer, BAG) == payload);
        assert_int_equal(fk_client_entity_tick(p.guests->client, walker),
                         fk_server_current_tick(p.server) - latency);
        assert_true(fk_client_round_trip(p.guests->client) == 2 * latency + 1);
        assert_true(stats_of(&p, p.guests).round_trip == 2 * latency + 1);
        end_route(r);
        end_party(&p);
    }
}

TEST(one_packet_brings_a_whole_tick_whatever_was_lost_before) {
    party p = party_in(new_shared_stage(NULL), &(fk_server_options){.timeout = UINT64_MAX});
    invite(&p);
    dice rng = {1};
    fk_entity walkers[40];
    for (size_t i = 0; i < COUNT_OF(walkers); i++) walkers[i] = spawn_walker(p.world, 0, 2);
    for (uint64_t tick = 1; tick < 1500; tick++) {
        const bool is_lost = roll(&rng, 4) != 0;
        spot_on(p.world, walkers[roll(&rng, COUNT_OF(walkers))], SPOT)->floor =
            (int8_t)roll(&rng, 8);
        play_tick(&p, is_lost ? LOSE_ALL : tick > 200 && tick < 1200 ? LOSE_ACKS : LOSE_NOTHING);
        if (is_lost) continue;
        assert_true(fk_client_is_whole(p.guests->client));
        assert_int_equal(fk_client_current_tick(p.guests->client), tick);
        for (size_t i = 0; i < COUNT_OF(walkers); i++)
            assert_int_equal(floor_of(p.guests->world, walkers[i], SPOT),
                             floor_of(p.world, walkers[i], SPOT));
    }
    end_party(&p);
}

TEST(late_joiner_gets_a_large_world_once_within_its_budget) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const route r = route_with((fk_link_sim_options){.latency = 4});
    dice rng = {1};
    for (int i = 0; i < 5000; i++) spawn_hero(&p, &rng);
    assert_ok(fk_server_tick(p.server));
    const guest *g = invite_on_a_budget(&p, 3000);
    size_t total = 0;
    while (!fk_client_is_whole(g->client)) {
        const size_t bytes = tick_over(&p, r);
        assert_in_range(bytes, 1, 3000);
        assert_true((total += bytes) < 5000 * (sizeof(fk_handle) + 5));
    }
    for (size_t i = 0; i < 5000; i++)
        assert_true(hero_on(g->world, fk_world_entity_at(p.world, HERO, i), HERO)->weapon.bits ==
                    hero_data(p.world, HERO)[i].weapon.bits);
    end_route(r);
    end_party(&p);
}

TEST(priorities_share_a_short_budget_and_starve_nothing) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const guest *g = invite_on_a_budget(&p, 120);
    static const float priorities[] = {0.05F, 1, 4};
    dice rng = {1};
    fk_entity heroes[90];
    size_t updates[COUNT_OF(heroes)] = {0}, sums[3] = {0};
    for (size_t i = 0; i < COUNT_OF(heroes); i++)
        assert_ok(fk_server_set_priority(p.server, g->peer, heroes[i] = spawn_hero(&p, &rng),
                                         priorities[i % 3]));
    for (uint64_t tick = 1; tick <= 2000; tick++) {
        for (size_t i = 0; i < COUNT_OF(heroes); i++)
            hero_on(p.world, heroes[i], HERO)->weapon.bits = roll_word(&rng);
        assert_in_range(play_tick(&p, LOSE_NOTHING), 90, 120);
        for (size_t i = 0; i < COUNT_OF(heroes); i++)
            updates[i] += fk_client_entity_tick(g->client, heroes[i]) == tick;
        for (size_t i = 0; tick == 1 && i < COUNT_OF(heroes); i++)
            assert_true(i % 3 == 2 || !updates[i]);
    }
    for (size_t i = 0; i < COUNT_OF(heroes); i++) {
        assert_true(updates[i] >= 5);
        sums[i % 3] += updates[i];
    }
    assert_in_range(sums[1], 17 * sums[0], 23 * sums[0]);
    assert_in_range(sums[2], 3 * sums[1], 5 * sums[1]);
    assert_ok(fk_server_set_budget(p.server, g->peer, 0));
    assert_int_equal(settle(&p), 1);
    end_party(&p);
}

// Key 0 has the tick, and so have `changes` others that follow from it.
static void stamp(int_map *bag, uint32_t tick, uint32_t changes) {
    assert_ok(int_map_put(bag, 0, tick));
    for (uint32_t i = 0; i < changes; i++)
        assert_ok(int_map_put(bag, 1 + (tick * changes + i) * 7 % 99999, tick));
}

TEST(atomic_container_of_100000_entries_arrives_whole_while_it_keeps_changing) {
    party p = party_in(new_atomic_stage(), NULL);
    const guest *g = invite_on_a_budget(&p, 12000);
    const route r = route_with((fk_link_sim_options){0.2, 3, 0.05, 2, 2, 7});
    const fk_entity chest = spawn_walker(p.world, 0, 100000), runner = spawn_walker(p.world, 0, 0);
    int_map bag = bag_of(p.world, chest);
    uint64_t seen = 0, arrivals = 0;
    for (uint32_t tick = 1; arrivals < 8; tick++) {
        stamp(&bag, tick, 10);
        spot_on(p.world, chest, SPOT)->floor = spot_on(p.world, runner, SPOT)->floor =
            (int8_t)(tick % 7);
        assert_in_range(tick_over(&p, r), 1, 12000);
        assert_true(tick < 300);
        assert_true(fk_client_entity_tick(g->client, runner) + 25 > tick);
        if (fk_client_entity_tick(g->client, chest) == seen) continue;
        assert_true(fk_client_entity_tick(g->client, chest) > seen);
        seen = fk_client_entity_tick(g->client, chest);
        arrivals++;
        const int_map got = bag_of(g->world, chest);
        assert_int_equal(int_map_count(&got), 100000);
        assert_int_equal(int_map_get_or(&got, 0, 0), seen);
        assert_int_equal(floor_of(g->world, chest, SPOT), seen % 7);
    }
    settle(&p);
    const int_map got = bag_of(g->world, chest);
    for (int_map_iter it = int_map_iterate(&bag); int_map_next(&it);)
        assert_int_equal(int_map_get_or(&got, *it.key, 1), *it.value);
    end_route(r);
    end_party(&p);
}

TEST(client_learns_to_wait_on_a_link_that_reorders) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const guest *g = invite_on_a_budget(&p, 0);
    const route r = route_with((fk_link_sim_options){.jitter = 3});
    spawn_walker(p.world, 0, 100000);
    while (!stats_of(&p, g).is_settled) tick_over(&p, r);
    assert_in_range(stats_of(&p, g).packets_lost, 0, stats_of(&p, g).packets / 8);
    end_route(r);
    end_party(&p);
}

TEST(losing_visibility_or_ownership_stops_a_transfer_at_once) {
    for (int cause = 0; cause < 4; cause++) {
        party p = party_in(new_shared_stage(NULL), NULL);
        const guest *g = invite_on_a_budget(&p, 2400);
        const fk_entity chest = fk_world_spawn(p.world);
        int_map purse;
        assert_ok(fk_world_add(p.world, chest, FROZEN, NULL));
        assert_ok(int_map_add_to(&purse, p.world, chest, PURSE, NULL));
        for (uint32_t key = 0; key < 5000; key++) assert_ok(int_map_put(&purse, key, key));
        assert_ok(fk_world_set_owner(p.world, chest, 1));
        assert_true(play_tick(&p, LOSE_NOTHING) > 2000);
        if (cause == 0) assert_ok(fk_world_set_owner(p.world, chest, 2));
        if (cause == 1) assert_ok(fk_world_set_parent(p.world, chest, fk_world_spawn(p.world)));
        if (cause == 2) fk_world_destroy(p.world, chest);
        assert_ok(fk_server_tick(p.server));
        if (cause == 3) assert_true(next_packet(&p, g).size > 1000);
        if (cause == 3) assert_ok(fk_server_set_priority(p.server, g->peer, chest, 0));
        const double sent = fk_server_component_bytes(p.server, g->peer, PURSE);
        assert_true(sent > 2000);
        assert_true(exchange(&p, g, LOSE_NOTHING) < 40);
        settle(&p);
        assert_true(fk_server_component_bytes(p.server, g->peer, PURSE) == sent);
        assert_int_equal(fk_world_count_of(g->world, PURSE), 0);
        assert_int_equal(fk_world_is_alive(g->world, chest), (cause < 2));
        end_party(&p);
    }
}

TEST(priority_for_an_heir_does_not_reveal_the_hidden_entity_before_it) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity spy = spawn_walker(p.world, 1, 0);
    assert_ok(fk_server_set_priority(p.server, g->peer, spy, 0));
    assert_ok(fk_server_tick(p.server));
    fk_world_destroy(p.world, spy);
    assert_ok(fk_server_set_priority(p.server, g->peer, spawn_walker(p.world, 2, 0), 2));
    exchange(&p, g, LOSE_NOTHING);
    assert_int_equal(fk_client_current_tick(g->client), 1);
    settle(&p);
    assert_string_equal(take_events(g), "2 1v2 spawned, 2 1v2 +bag, 2 1v2 +spot >2");
    end_party(&p);
}

// What `secrets` decides is all hidden from the guest at the time, and is reset before it shows.
static uint64_t digest_of_a_game(uint64_t seed, uint64_t secrets) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const guest *g = invite_on_a_budget(&p, 200);
    dice rng = {seed}, hidden = {secrets};
    fk_entity all[8];
    bool is_hidden[COUNT_OF(all)] = {false};
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = spawn_walker(p.world, 0, 0);
        for (fk_component c = {HERO.index}; c.index <= SECRET.index; c.index++)
            (void)fk_world_add(p.world, all[i], c, NULL);
    }
    for (uint32_t tick = 0; tick < 200; tick++) {
        const size_t pick = roll(&rng, COUNT_OF(all));
        if (tick % 2) assert_ok(fk_world_set_owner(p.world, all[pick], roll(&rng, 3)));
        if (tick % 5 == 0)
            assert_ok(fk_server_set_priority(p.server, g->peer, all[pick],
                                             (is_hidden[pick] = roll(&rng, 2)) ? 0 : 1));
        for (size_t i = 0; i < COUNT_OF(all); i++) {
            const bool is_own = fk_world_owner(p.world, all[i]) == 1;
            int_map purse;
            assert_ok(int_map_on(&purse, p.world, all[i], PURSE));
            assert_ok(int_map_put(&purse, 1,
                                  is_own && !is_hidden[i] ? tick : 1000 + roll(&hidden, 1 << 30)));
            spot_on(p.world, all[i], MASK)->floor =
                (int8_t)(is_own || is_hidden[i] ? roll(&hidden, 8) : tick % 8);
            spot_on(p.world, all[i], SPOT)->floor =
                (int8_t)(is_hidden[i] ? roll(&hidden, 8) : tick % 8);
            spot_on(p.world, all[i], SECRET)->floor = (int8_t)roll(&hidden, 8);
            hero_on(p.world, all[i], HERO)->secret = (int64_t)roll_word(&hidden);
            hero_on(p.world, all[i], HERO)->path[1].x = (float)roll(&hidden, 100);
            hero_on(p.world, all[i], HERO)->name[2] = (char)roll(&hidden, 100);
        }
        assert_ok(fk_server_tick(p.server));
        for (packet sent; (sent = next_packet(&p, g)).size > 0;) {
            digest = fk_hash_bytes(sent.bytes, sent.size, digest);
            if (roll(&rng, 3)) assert_ok(hand_to_client(g, &sent));
        }
        const packet ack = next_ack(g);
        if (roll(&rng, 3)) assert_ok(hand_to_server(&p, g, &ack));
    }
    end_party(&p);
    return digest;
}

TEST(packets_are_the_same_whatever_the_hidden_state_is) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        assert_true(digest_of_a_game(seed, 1) == digest_of_a_game(seed, 2));
        assert_true(digest_of_a_game(seed, 1) != digest_of_a_game(seed + 1, 1));
    }
}

TEST(bytes_are_reported_by_peer_component_and_field) {
    party p = new_party();
    const guest *blind =
        invite_with(&p, new_shared_stage(NULL), &(fk_peer_options){.hides_by_default = true}, NULL);
    dice rng = {1};
    const fk_entity entity = spawn_hero(&p, &rng);
    size_t total = 0;
    for (int tick = 0; tick < 1000; tick++) {
        hero_on(p.world, entity, HERO)->gold = roll(&rng, 1 << 20);
        total += play_tick(&p, LOSE_NOTHING);
    }
    const fk_peer all = {0};
    const double hero_bytes = fk_server_component_bytes(p.server, all, HERO);
    assert_int_equal(stats_of(&p, p.guests).bytes + stats_of(&p, blind).bytes, total);
    assert_int_equal(stats_of(&p, blind).packets, 1000);
    assert_true(fk_server_component_bytes(p.server, blind->peer, HERO) == 0);
    assert_true(hero_bytes + fk_server_component_bytes(p.server, all, (fk_component){0}) ==
                (double)total);
    // 20 random bits a thousand times, and under 4 more to say which field it is and in what form.
    assert_in_range((size_t)hero_bytes, 2500, 3000);
    double gold = 0;
    fk_field_cost cost;
    for (size_t i = 0; fk_server_field_cost(p.server, i, &cost); i++)
        if (cost.component.index == HERO.index && strcmp(cost.name, "gold") == 0) gold = cost.bytes;
    assert_true(gold > 2500);
    assert_true(gold < hero_bytes);
    assert_true(fk_server_leave(p.server, p.guests->peer));
    assert_true(fk_server_component_bytes(p.server, all, HERO) == hero_bytes);
    end_party(&p);
}

// Either the link drops them, as a full queue does, or the game does not ask for them.
TEST(nothing_starves_when_the_last_packets_of_each_tick_never_arrive) {
    for (int variant = 0; variant < 3; variant++) {
        party p = party_in(new_shared_stage(NULL), NULL);
        const guest *g = invite_on_a_budget(&p, variant == 1 ? 4800 : 0);
        dice rng = {1};
        packet acks[3] = {{.size = 0}};
        for (int i = 0; i < 500; i++) spawn_hero(&p, &rng);
        for (uint64_t tick = 1; tick <= 300; tick++) {
            for (size_t i = 0; i < 500; i++)
                hero_data(p.world, HERO)[i].weapon.bits = roll_word(&rng);
            assert_ok(fk_server_tick(p.server));
            for (int i = 0; i < (variant == 2 ? 2 : 16); i++) {
                const packet sent = next_packet(&p, g);
                if (i < 2) assert_ok(hand_to_client(g, &sent));
            }
            if (tick > COUNT_OF(acks))
                assert_ok(hand_to_server(&p, g, &acks[tick % COUNT_OF(acks)]));
            acks[tick % COUNT_OF(acks)] = next_ack(g);
            for (size_t i = 0; tick % 50 == 0 && i < 500; i++)
                assert_true(fk_client_entity_tick(g->client, fk_world_entity_at(p.world, HERO, i)) +
                                40 >
                            tick);
        }
        end_party(&p);
    }
}

// Walkers move in every tick, and every fifth packet is lost. The server writes in one of `period`.
static void send_bag_among_walkers(uint32_t keys, size_t walkers, int period, uint64_t first_tick) {
    party p = party_in(new_shared_stage(NULL), &(fk_server_options){.tick = first_tick});
    const guest *g =
        invite_with(&p, new_shared_stage(NULL), &(fk_peer_options){.bytes_per_tick = 300},
                    &(fk_client_options){.ignores_events = true});
    dice rng = {1};
    for (size_t i = 0; i < walkers; i++) spawn_walker(p.world, 0, 0);
    settle(&p);
    const fk_entity carrier = spawn_walker(p.world, 0, keys);
    for (int tick = 0; tick < 200 * period; tick++) {
        spot *spots = fk_world_data(p.world, SPOT);
        for (size_t i = 0; i < walkers; i++) spots[i].floor = (int8_t)roll(&rng, 8);
        assert_ok(fk_server_tick(p.server));
        if (tick % period == 0) exchange(&p, g, tick % 5 ? LOSE_NOTHING : LOSE_ALL);
    }
    assert_true(fk_world_has(g->world, carrier, BAG));
    end_party(&p);
}

TEST(lost_fragments_arrive_when_the_server_writes_in_every_other_tick) {
    for (uint64_t tick = 0; tick < 2; tick++) send_bag_among_walkers(300, 10, 2, tick);
}

TEST(lost_fragments_arrive_while_updates_fill_the_budget) {
    for (uint32_t keys = 320; keys <= 340; keys += 10)
        for (uint64_t tick = 0; tick < 2; tick++) send_bag_among_walkers(keys, 500, 1, tick);
}

// The first change arrives, but the server hears of that only after a second and a long pause.
static void acknowledge_late(uint32_t keys, int pause) {
    party p = party_in(new_atomic_stage(), NULL);
    const guest *g = invite_with(&p, new_atomic_stage(), NULL, NULL);
    const fk_entity walker = spawn_walker(p.world, 1, 0);
    settle(&p);
    int_map bag = bag_of(p.world, walker);
    for (uint32_t key = 0; key < keys; key++) assert_ok(int_map_put(&bag, 977 * key, key));
    spot_on(p.world, walker, SPOT)->floor = 2;
    play_tick(&p, LOSE_ACKS);
    spot_on(p.world, walker, SPOT)->floor = 5;
    for (int tick = 0; tick < pause; tick++) assert_ok(fk_server_tick(p.server));
    const packet ack = next_ack(g);
    assert_ok(hand_to_server(&p, g, &ack));
    settle(&p);
    assert_replicated(g->world, p.world, walker, SPOT);
    assert_replicated(g->world, p.world, walker, BAG);
    end_party(&p);
}

TEST(acknowledgement_after_a_very_long_pause_gives_no_wrong_baseline) {
    for (int pause = 17000; pause < 70000; pause *= 2) {
        acknowledge_late(1, pause);
        acknowledge_late(1500, pause);
    }
}

// The sleeper is settled while a repeat of its last change is on its way, which the server forgets.
TEST(entities_stay_right_while_acknowledgements_fail_for_longer_than_the_window) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity sleeper = spawn_walker(p.world, 1, 0), walker = spawn_walker(p.world, 1, 0);
    settle(&p);
    spot_on(p.world, sleeper, SPOT)->floor = 2;
    play_tick(&p, LOSE_ACKS);
    const packet ack = next_ack(g);
    play_tick(&p, LOSE_ACKS);
    assert_ok(hand_to_server(&p, g, &ack));
    for (int tick = 0; tick < FK_REMEMBERED_PACKETS + 100; tick++) {
        spot_on(p.world, walker, SPOT)->x += 1;
        if (tick == FK_REMEMBERED_PACKETS + 90) spot_on(p.world, sleeper, SPOT)->x += 1;
        play_tick(&p, LOSE_ACKS);
        assert_replicated(g->world, p.world, walker, SPOT);
        assert_replicated(g->world, p.world, sleeper, SPOT);
    }
    end_party(&p);
}

TEST(container_that_was_large_for_one_tick_delays_no_later_one) {
    party p = new_party();
    int_map bag = bag_of(p.world, spawn_walker(p.world, 0, 1));
    play_tick(&p, LOSE_ACKS);
    for (uint32_t key = 0; key < 5000; key++) assert_ok(int_map_put(&bag, key, key));
    play_tick(&p, LOSE_ACKS);
    int_map_clear(&bag);
    assert_ok(fk_server_tick(p.server));
    play_tick(&p, LOSE_ACKS);
    assert_int_equal(fk_client_current_tick(p.guests->client), 4);
    end_party(&p);
}

TEST(priority_ends_with_its_entity_though_the_id_comes_back) {
    party p = party_in(new_shared_stage(NULL), NULL);
    const guest *g =
        invite_with(&p, new_shared_stage(NULL), &(fk_peer_options){.hides_by_default = true}, NULL);
    fk_history *history;
    assert_ok(fk_history_create(&history, p.world, fk_heap(), 1));
    assert_ok(fk_history_record(history, 0));
    const fk_entity shown = spawn_walker(p.world, 1, 0);
    assert_ok(fk_server_set_priority(p.server, g->peer, shown, 1));
    settle(&p);
    assert_ok(fk_history_restore(history, 0));
    play_tick(&p, LOSE_ALL);
    assert_same_entity(spawn_walker(p.world, 2, 0), shown);
    settle(&p);
    assert_false(fk_world_is_alive(g->world, shown));
    fk_history_free(history);
    end_party(&p);
}

TEST(priority_can_be_reset_while_a_rollback_has_its_entity_away) {
    party p = new_party();
    fk_history *history;
    const fk_entity spy = spawn_walker(p.world, 1, 0);
    assert_ok(fk_server_set_priority(p.server, p.guests->peer, spy, 0));
    assert_ok(fk_history_create(&history, p.world, fk_heap(), 1));
    assert_ok(fk_history_record(history, 1));
    assert_ok(fk_server_tick(p.server));
    fk_world_destroy(p.world, spy);
    assert_ok(fk_server_reset_priority(p.server, p.guests->peer, spy));
    exchange(&p, p.guests, LOSE_NOTHING);
    assert_false(fk_world_is_alive(p.guests->world, spy));
    assert_ok(fk_history_restore(history, 1));
    settle(&p);
    assert_true(fk_world_is_alive(p.guests->world, spy));
    fk_history_free(history);
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_world_costs_only_headers_and_shows_the_round_trip),
        cmocka_unit_test(one_packet_brings_a_whole_tick_whatever_was_lost_before),
        cmocka_unit_test(late_joiner_gets_a_large_world_once_within_its_budget),
        cmocka_unit_test(priorities_share_a_short_budget_and_starve_nothing),
        cmocka_unit_test(atomic_container_of_100000_entries_arrives_whole_while_it_keeps_changing),
        cmocka_unit_test(client_learns_to_wait_on_a_link_that_reorders),
        cmocka_unit_test(losing_visibility_or_ownership_stops_a_transfer_at_once),
        cmocka_unit_test(priority_for_an_heir_does_not_reveal_the_hidden_entity_before_it),
        cmocka_unit_test(packets_are_the_same_whatever_the_hidden_state_is),
        cmocka_unit_test(bytes_are_reported_by_peer_component_and_field),
        cmocka_unit_test(nothing_starves_when_the_last_packets_of_each_tick_never_arrive),
        cmocka_unit_test(lost_fragments_arrive_when_the_server_writes_in_every_other_tick),
        cmocka_unit_test(lost_fragments_arrive_while_updates_fill_the_budget),
        cmocka_unit_test(acknowledgement_after_a_very_long_pause_gives_no_wrong_baseline),
        cmocka_unit_test(
            entities_stay_right_while_acknowledgements_fail_for_longer_than_the_window),
        cmocka_unit_test(container_that_was_large_for_one_tick_delays_no_later_one),
        cmocka_unit_test(priority_ends_with_its_entity_though_the_id_comes_back),
        cmocka_unit_test(priority_can_be_reset_while_a_rollback_has_its_entity_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
