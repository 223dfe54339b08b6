// How much memory and how many ticks replication may take when things go badly.
#include "support/field.h"
#include "support/hosts.h"

static party p;
static meter servers;

static void begin(fk_world *world) {
    servers = (meter){0};
    p = (party){.world = world};
    assert_ok(fk_server_create(&p.server, world, metered(&servers), NULL));
}

static guest *invite_to_field(fk_peer_options options) {
    return invite_with(&p, new_field(FK_SEND_ALL), &options,
                       &(fk_client_options){.ignores_events = true});
}

static void spawn_crowd(size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fk_entity made = fk_world_spawn(p.world);
        assert_ok(place_add_to(p.world, made, AT, (place){(float)(i % 100), (float)i}));
        assert_ok(mark_add_to(p.world, made, LOOK, (mark){(uint32_t)i}));
    }
}

static void stir(dice *rng, size_t count) {
    for (size_t i = 0; i < count; i++) mark_data(p.world, LOOK)[i].value = roll(rng, UINT32_MAX);
}

static void assert_has_the_crowd(const guest *g) {
    assert_int_equal(fk_world_entity_count(g->world), fk_world_entity_count(p.world));
    for (fk_query q = fk_world_query(p.world, &LOOK, 1); fk_query_next(&q);) {
        assert_int_equal(mark_on(g->world, q.entity, LOOK)->value, mark_in(&q, LOOK)->value);
        assert_memory_equal(place_on(g->world, q.entity, AT), place_on(p.world, q.entity, AT),
                            sizeof(place));
    }
}

typedef struct outcome {
    size_t peak;
    size_t bytes, whole_ticks; // Of the first peer, which is always healthy.
} outcome;

// All take one small step, and then `moving` go on.
static outcome play_with_silent_peers(size_t others, losing lost, size_t moving) {
    enum { COUNT = 5000, TICKS = 300 };
    outcome made = {0};
    begin(new_field(FK_SEND_ALL));
    spawn_crowd(COUNT);
    for (size_t i = 0; i <= others; i++) invite_to_field((fk_peer_options){0});
    settle(&p);
    for (int tick = 0; tick < TICKS; tick++) {
        for (size_t i = 0; i < (tick ? moving : COUNT); i++)
            mark_data(p.world, LOOK)[(i + (size_t)tick * moving) % COUNT].value++;
        assert_ok(fk_server_tick(p.server));
        made.bytes += exchange(&p, p.guests, LOSE_NOTHING);
        made.whole_ticks +=
            fk_client_current_tick(p.guests->client) == fk_server_current_tick(p.server);
        for (size_t i = 1; i <= others; i++) exchange(&p, &p.guests[i], lost);
    }
    made.peak = servers.peak;
    settle(&p);
    for (size_t i = 0; i <= others; i++) assert_has_the_crowd(&p.guests[i]);
    end_party(&p);
    return made;
}

TEST(silent_peers_at_most_double_the_memory_and_hold_up_no_other) {
    for (size_t moving = 0; moving <= 200; moving += 200)
        for (size_t others = 1; others <= 3; others += 2) {
            const outcome healthy = play_with_silent_peers(others, LOSE_NOTHING, moving);
            const outcome silent = play_with_silent_peers(others, LOSE_ALL, moving);
            assert_in_range(silent.peak, 0, 2 * healthy.peak);
            assert_in_range(silent.bytes, 0, healthy.bytes + healthy.bytes / 20);
            assert_int_equal(silent.whole_ticks, healthy.whole_ticks);
        }
}

// More than a party holds.
enum { MOST_PEERS = 24 };
static guest guests[MOST_PEERS];

static void invite_many(size_t peers) {
    for (size_t i = 0; i < peers; i++) {
        guests[i] = *invite_to_field((fk_peer_options){0});
        p.guest_count = 0;
    }
}

static void end_party_of_many(size_t peers) {
    for (size_t i = 0; i < peers; i++) {
        fk_client_free(guests[i].client);
        fk_world_free(guests[i].world);
    }
    end_party(&p);
}

// One entity changes in each tick.
static size_t peak_with(size_t peers, losing lost) {
    begin(new_field(FK_SEND_ALL));
    spawn_crowd(1);
    invite_many(peers);
    for (uint32_t tick = 0; tick < 500; tick++) {
        mark_data(p.world, LOOK)->value = tick;
        assert_ok(fk_server_tick(p.server));
        for (size_t i = 0; i < peers; i++) exchange(&p, &guests[i], tick < 9 ? LOSE_NOTHING : lost);
    }
    end_party_of_many(peers);
    return servers.peak;
}

TEST(each_further_silent_peer_takes_at_most_twice_a_healthy_ones_memory) {
    assert_in_range(peak_with(MOST_PEERS, LOSE_ALL) - peak_with(1, LOSE_ALL), 1,
                    2 * (peak_with(MOST_PEERS, LOSE_NOTHING) - peak_with(1, LOSE_NOTHING)));
}

// The acknowledgements of a peer, which may come late.
typedef struct slow_link {
    packet acks[400];
    size_t written, read;
} slow_link;

// Plays a tick, after which at most `delay` acknowledgements are on their way. Returns its bytes.
static size_t play_slow_tick(slow_link *link, const guest *g, size_t delay) {
    size_t bytes = 0;
    assert_ok(fk_server_tick(p.server));
    for (packet sent; (sent = next_packet(&p, g)).size > 0; bytes += sent.size)
        assert_ok(hand_to_client(g, &sent));
    link->acks[link->written++ % COUNT_OF(link->acks)] = next_ack(g);
    while (link->written - link->read > delay) {
        const packet *ack = &link->acks[link->read++ % COUNT_OF(link->acks)];
        if (ack->size) assert_ok(hand_to_server(&p, g, ack));
    }
    return bytes;
}

TEST(peer_that_lags_ever_more_has_at_most_16_mib_of_the_past_kept) {
    enum { COUNT = 1000, TICKS = 800 };
    static slow_link link;
    size_t peaks[2];
    for (size_t lags = 0; lags < 2; lags++) {
        dice rng = {1};
        link.written = link.read = 0;
        begin(new_field(FK_SEND_ALL));
        spawn_crowd(COUNT);
        const guest *g = invite_to_field((fk_peer_options){.bytes_per_tick = 300});
        settle(&p);
        for (size_t tick = 0; tick < TICKS; tick++) {
            stir(&rng, COUNT);
            play_slow_tick(&link, g, lags * tick / 2);
        }
        peaks[lags] = servers.peak;
        settle(&p);
        assert_has_the_crowd(g);
        end_party(&p);
    }
    // The allocator's sizes and headroom come on top.
    assert_in_range(peaks[1], 0, peaks[0] + (24 << 20));
}

TEST(peer_with_a_long_round_trip_gets_each_tick_whole_and_only_what_changes) {
    enum { COUNT = 2000, MOVING = 20, DELAY = 100 };
    static slow_link link;
    begin(new_field(FK_SEND_ALL));
    spawn_crowd(COUNT);
    const guest *g = invite_to_field((fk_peer_options){0});
    for (size_t tick = 0; tick < (size_t)10 * DELAY; tick++) {
        for (size_t i = 0; i < MOVING; i++) mark_data(p.world, LOOK)[i].value++;
        const size_t bytes = play_slow_tick(&link, g, DELAY);
        if (tick < (size_t)8 * DELAY) continue;
        assert_in_range(bytes, 1, 4 * MOVING);
        assert_int_equal(fk_client_current_tick(g->client), fk_server_current_tick(p.server));
    }
    end_party(&p);
}

TEST(removals_go_first_whatever_the_backlog_and_the_priorities) {
    enum { COUNT = 1000 };
    dice rng = {1};
    begin(new_field(FK_SEND_ALL));
    const guest *g = invite_to_field((fk_peer_options){.bytes_per_tick = 100});
    spawn_crowd(COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_ok(
            fk_server_set_priority(p.server, g->peer, fk_world_entity_at(p.world, LOOK, i), 100));
    settle(&p);
    for (int round = 0; round < 60; round++) {
        const fk_entity gone =
            fk_world_entity_at(p.world, LOOK, roll(&rng, 10) + 10U * (unsigned)round);
        for (int tick = 0; tick < 3; tick++) {
            stir(&rng, fk_world_entity_count(p.world));
            play_tick(&p, LOSE_NOTHING);
        }
        assert_false(stats_of(&p, g).is_settled);
        assert_true(fk_world_is_alive(g->world, gone));
        if (round % 3 == 0) assert_ok(fk_server_set_priority(p.server, g->peer, gone, 0));
        if (round % 3 != 0) assert_true(fk_world_destroy(p.world, gone));
        if (round % 3 == 2) spawn_crowd(1);
        play_tick(&p, LOSE_NOTHING);
        assert_false(fk_world_is_alive(g->world, gone));
    }
    end_party(&p);
}

TEST(entities_that_replace_others_starve_no_other) {
    enum { COUNT = 100 };
    dice rng = {1};
    begin(new_field(FK_SEND_ALL));
    const guest *g = invite_to_field((fk_peer_options){.bytes_per_tick = 100});
    spawn_crowd(1 + COUNT);
    const fk_entity kept = fk_world_entity_at(p.world, LOOK, 0);
    settle(&p);
    for (uint32_t tick = 0; tick < 200; tick++) {
        for (size_t i = COUNT; i > 0; i--)
            assert_true(fk_world_destroy(p.world, fk_world_entity_at(p.world, LOOK, i)));
        spawn_crowd(COUNT);
        stir(&rng, 1 + COUNT);
        play_tick(&p, LOSE_NOTHING);
        assert_false(stats_of(&p, g).is_settled);
        assert_in_range(fk_server_current_tick(p.server) - fk_client_entity_tick(g->client, kept),
                        0, COUNT / 2);
    }
    end_party(&p);
}

TEST(current_tick_follows_the_oldest_entity_under_loss) {
    enum { COUNT = 3000, DELAY = 3 };
    dice rng = {1};
    packet acks[DELAY] = {{.size = 0}};
    uint64_t newest = 0, worst_age = 0;
    begin(new_field(FK_SEND_ALL));
    const guest *g = invite_to_field((fk_peer_options){.bytes_per_tick = 100000});
    spawn_crowd(COUNT);
    settle(&p);
    for (int turn = 0; turn < 200; turn++) {
        const uint64_t tick = fk_server_current_tick(p.server) + 1;
        // Each entity carries the tick of its state.
        for (size_t i = 0; i < COUNT; i++) {
            mark_data(p.world, LOOK)[i].value = (uint32_t)tick;
            place_data(p.world, AT)[i].x += (float)roll(&rng, 100);
        }
        assert_ok(fk_server_tick(p.server));
        for (packet sent; (sent = next_packet(&p, g)).size > 0;)
            if (turn == 0 || roll(&rng, 20)) {
                assert_ok(hand_to_client(g, &sent));
                newest = tick;
            }
        if (turn >= DELAY && roll(&rng, 20)) assert_ok(hand_to_server(&p, g, &acks[turn % DELAY]));
        acks[turn % DELAY] = next_ack(g);

        uint64_t oldest = tick;
        for (size_t i = 0; i < COUNT; i++)
            if (mark_data(g->world, LOOK)[i].value < oldest)
                oldest = mark_data(g->world, LOOK)[i].value;
        const uint64_t current = fk_client_current_tick(g->client);
        assert_int_equal(fk_client_newest_tick(g->client), newest);
        // The news of what has arrived takes a round trip, which a lost acknowledgement lengthens.
        assert_in_range(oldest - current, 0, DELAY + 3);
        if (tick - oldest > worst_age) worst_age = tick - oldest;
    }
    assert_true(worst_age > 0);
    end_party(&p);
}

typedef enum comeback { CLIENT_REJOINS, BOTH_REJOIN, BOTH_ARE_NEW } comeback;

static void reconnect(guest *g, comeback way) {
    if (way == BOTH_REJOIN) assert_ok(fk_server_rejoin(p.server, g->peer, 0));
    if (way != BOTH_ARE_NEW) {
        assert_ok(fk_client_rejoin(g->client, 0));
        return;
    }
    fk_client_free(g->client);
    fk_world_free(g->world);
    assert_ok(fk_client_create(&g->client, g->world = new_field(FK_SEND_ALL), fk_heap(), NULL));
    assert_true(fk_server_leave(p.server, g->peer));
    assert_ok(fk_server_join(p.server, NULL, &g->peer));
}

TEST(old_packets_of_the_same_session_leave_no_wrong_value) {
    enum { OLD = 3 };
    for (comeback way = CLIENT_REJOINS; way <= BOTH_ARE_NEW; way++)
        for (int arrival = 0; arrival < 5 * OLD; arrival++) {
            packet old[OLD], old_acks[OLD];
            dice rng = {1};
            begin(new_field(FK_SEND_ALL));
            guest *g = invite_to_field((fk_peer_options){0});
            spawn_crowd(3);
            for (size_t i = 0; i < OLD; i++) {
                stir(&rng, 3);
                old[i] = tick_for(&p, g);
                assert_ok(hand_to_client(g, &old[i]));
                old_acks[i] = next_ack(g);
                assert_ok(hand_to_server(&p, g, &old_acks[i]));
            }
            stir(&rng, 3);
            reconnect(g, way);
            for (int tick = 0; tick < 20; tick++) {
                if (tick == arrival / OLD) {
                    (void)hand_to_client(g, &old[arrival % OLD]);
                    (void)hand_to_server(&p, g, &old_acks[arrival % OLD]);
                }
                assert_ok(fk_server_tick(p.server));
                for (packet sent; (sent = next_packet(&p, g)).size > 0;)
                    (void)hand_to_client(g, &sent);
                const packet ack = next_ack(g);
                (void)hand_to_server(&p, g, &ack);
            }
            assert_int_equal(fk_client_current_tick(g->client), fk_server_current_tick(p.server));
            assert_has_the_crowd(g);
            end_party(&p);
        }
}

// About 200 KB that no coder can shrink.
static void fill_up(fk_entity entity, fk_component component, dice *rng) {
    int_map map;
    if (!fk_world_has(p.world, entity, component))
        assert_ok(fk_world_add(p.world, entity, component, NULL));
    assert_ok(int_map_on(&map, p.world, entity, component));
    while (int_map_count(&map) < 25000)
        assert_ok(int_map_put(&map, roll(rng, UINT32_MAX), roll(rng, UINT32_MAX)));
}

static size_t entries_at(const guest *g, fk_entity entity, fk_component component) {
    int_map map;
    return int_map_on(&map, g->world, entity, component) == FK_OK ? int_map_count(&map) : 0;
}

TEST(large_entity_whose_owner_keeps_changing_brings_its_public_part) {
    for (int is_public_large = 0; is_public_large < 2; is_public_large++) {
        dice rng = {1};
        begin(new_shared_stage(NULL));
        const guest *g = invite(&p);
        const fk_entity chest = spawn_walker(p.world, 0, 3);
        fill_up(chest, PURSE, &rng);
        if (is_public_large) fill_up(chest, BAG, &rng);
        for (uint32_t tick = 0; tick < 64; tick++) {
            assert_ok(fk_world_set_owner(p.world, chest, 1 + tick / 8 % 2));
            spot_on(p.world, chest, SPOT)->floor = (int8_t)(tick % 7);
            play_tick(&p, LOSE_NOTHING);
            assert_int_equal(floor_of(g->world, chest, SPOT), tick % 7);
            assert_int_equal(fk_world_owner(g->world, chest), 1 + tick / 8 % 2);
            if (tick / 8 % 2) assert_false(fk_world_has(g->world, chest, PURSE));
        }
        assert_int_equal(entries_at(g, chest, BAG), is_public_large ? 25000 : 3);
        end_party(&p);
    }
}

TEST(large_container_holds_up_small_components_only_if_it_is_atomic) {
    for (int is_atomic = 0; is_atomic < 2; is_atomic++) {
        dice rng = {1};
        begin(is_atomic ? new_atomic_stage() : new_shared_stage(NULL));
        const guest *g =
            invite_with(&p, is_atomic ? new_atomic_stage() : new_shared_stage(NULL), NULL, NULL);
        const fk_entity chest = spawn_walker(p.world, 0, 3);
        settle(&p);
        fill_up(chest, BAG, &rng);
        int tick = 0;
        for (; entries_at(g, chest, BAG) == 3; tick++) {
            assert_int_equal(floor_of(g->world, chest, SPOT),
                             is_atomic || !tick ? 0 : 1 + tick % 7);
            spot_on(p.world, chest, SPOT)->floor = (int8_t)(1 + (tick + 1) % 7);
            play_tick(&p, LOSE_NOTHING);
            assert_true(tick < 30);
        }
        assert_true(tick > 8);
        assert_int_equal(entries_at(g, chest, BAG), 25000);
        assert_int_not_equal(floor_of(g->world, chest, SPOT), 0);
        end_party(&p);
    }
}

TEST(both_sides_count_silent_ticks_and_time_out_by_default) {
    dice rng = {1};
    begin(new_field(FK_SEND_ALL));
    const guest *g = invite_to_field((fk_peer_options){0});
    spawn_crowd(3);
    settle(&p);
    // The client has written once since it last heard.
    for (uint64_t ticks = 1; ticks < FK_DEFAULT_TIMEOUT + 10; ticks++) {
        stir(&rng, 3);
        const size_t bytes = play_tick(&p, LOSE_ALL);
        const fk_peer_stats stats = stats_of(&p, g);
        assert_int_equal(stats.silent_ticks, ticks);
        assert_int_equal(stats.is_timed_out, ticks >= FK_DEFAULT_TIMEOUT);
        assert_int_equal(stats.is_connected, !stats.is_timed_out);
        assert_int_equal(bytes == 0, stats.is_timed_out);
        assert_int_equal(fk_client_silent_ticks(g->client), ticks + 1);
        assert_int_equal(fk_client_is_timed_out(g->client), ticks + 1 >= FK_DEFAULT_TIMEOUT);
        assert_int_equal(fk_client_is_connected(g->client), ticks + 1 < FK_DEFAULT_TIMEOUT);
    }
    settle(&p);
    assert_true(stats_of(&p, g).is_connected);
    assert_true(fk_client_is_connected(g->client));
    assert_has_the_crowd(g);
    end_party(&p);
}

typedef struct footprint {
    size_t server, client;
} footprint;

// The survivors are spread evenly over the slots.
static footprint footprint_after_shrinking_from(size_t count) {
    enum { KEPT = 100 };
    meter clients = {0};
    dice rng = {1};
    begin(new_field(FK_SEND_ALL));
    guest *g = &p.guests[p.guest_count++];
    assert_ok(fk_client_create(&g->client, g->world = new_field(FK_SEND_ALL), metered(&clients),
                               &(fk_client_options){.ignores_events = true}));
    assert_ok(fk_server_join(p.server, &(fk_peer_options){.bytes_per_tick = 200000}, &g->peer));
    spawn_crowd(count);
    settle(&p);
    for (size_t i = count; i-- > 0;)
        if (i % (count / KEPT))
            assert_true(fk_world_destroy(p.world, fk_world_entity_at(p.world, LOOK, i)));
    for (int tick = 0; tick < 400; tick++) {
        stir(&rng, 10);
        play_tick(&p, LOSE_NOTHING);
    }
    assert_has_the_crowd(g);
    const footprint made = {servers.bytes, clients.bytes};
    end_party(&p);
    return made;
}

TEST(world_that_shrinks_gives_its_memory_back) {
    const footprint small = footprint_after_shrinking_from(100);
    const footprint shrunk = footprint_after_shrinking_from(100000);
    // A few bytes stay for each slot, a page of nodes for each survivor, and some spare blocks.
    assert_in_range(shrunk.server, 0, small.server + (2 << 20));
    assert_in_range(shrunk.client, 0, small.client + (1 << 19));
}

enum { LONGEST_DELAY = 8, WARM_TICKS = 200 };

typedef struct usage {
    size_t bytes;
    size_t warm_requests;
} usage;

// A random tenth of the entities change in each tick. Acknowledgements take 1 to 8 ticks, and a
// hundredth of the packets are lost each way.
static usage usage_with(size_t peers, uint32_t count, size_t ticks) {
    static packet acks[MOST_PEERS][LONGEST_DELAY];
    dice rng = {1};
    memset(acks, 0, sizeof acks);
    begin(new_field(FK_SEND_ALL));
    spawn_crowd(count);
    invite_many(peers);
    for (size_t tick = 0; tick < ticks; tick++) {
        if (tick == WARM_TICKS) servers.requests = 0;
        for (size_t i = 0; i < count / 10; i++) mark_data(p.world, LOOK)[roll(&rng, count)].value++;
        assert_ok(fk_server_tick(p.server));
        for (size_t i = 0; i < peers; i++) {
            for (packet sent; (sent = next_packet(&p, &guests[i])).size > 0;)
                if (roll(&rng, 100)) assert_ok(hand_to_client(&guests[i], &sent));
            const size_t delay = 1 + i % LONGEST_DELAY;
            acks[i][tick % delay] = next_ack(&guests[i]);
            const packet *due = &acks[i][(tick + 1) % delay];
            if (due->size && roll(&rng, 100)) assert_ok(hand_to_server(&p, &guests[i], due));
        }
    }
    const usage made = {servers.bytes, servers.requests};
    for (size_t tick = 0; tick < 3; tick++) {
        assert_ok(fk_server_tick(p.server));
        for (size_t i = 0; i < peers; i++) exchange(&p, &guests[i], LOSE_NOTHING);
    }
    for (size_t i = 0; i < peers; i++) assert_has_the_crowd(&guests[i]);
    end_party_of_many(peers);
    return made;
}

// All peers share the past states, so the smaller game has a peer for each delay.
TEST(peer_takes_at_most_16_bytes_for_an_entity_that_it_sees) {
    enum { COUNT = 8000 };
    const size_t more = usage_with(MOST_PEERS, COUNT, WARM_TICKS).bytes -
                        usage_with(LONGEST_DELAY, COUNT, WARM_TICKS).bytes;
    assert_in_range(more, 1, 16 * (MOST_PEERS - LONGEST_DELAY) * COUNT);
}

TEST(losses_and_late_acknowledgements_make_a_warm_server_allocate_nothing) {
    for (uint32_t count = 300; count <= 3000; count *= 10)
        assert_int_equal(
            usage_with((size_t)2 * LONGEST_DELAY, count, (size_t)2 * WARM_TICKS).warm_requests, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silent_peers_at_most_double_the_memory_and_hold_up_no_other),
        cmocka_unit_test(each_further_silent_peer_takes_at_most_twice_a_healthy_ones_memory),
        cmocka_unit_test(peer_that_lags_ever_more_has_at_most_16_mib_of_the_past_kept),
        cmocka_unit_test(peer_with_a_long_round_trip_gets_each_tick_whole_and_only_what_changes),
        cmocka_unit_test(removals_go_first_whatever_the_backlog_and_the_priorities),
        cmocka_unit_test(entities_that_replace_others_starve_no_other),
        cmocka_unit_test(current_tick_follows_the_oldest_entity_under_loss),
        cmocka_unit_test(old_packets_of_the_same_session_leave_no_wrong_value),
        cmocka_unit_test(large_entity_whose_owner_keeps_changing_brings_its_public_part),
        cmocka_unit_test(large_container_holds_up_small_components_only_if_it_is_atomic),
        cmocka_unit_test(both_sides_count_silent_ticks_and_time_out_by_default),
        cmocka_unit_test(world_that_shrinks_gives_its_memory_back),
        cmocka_unit_test(peer_takes_at_most_16_bytes_for_an_entity_that_it_sees),
        cmocka_unit_test(losses_and_late_acknowledgements_make_a_warm_server_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
