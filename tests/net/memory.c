// What a server and a client take from their allocators.
#include "support/hosts.h"
#include "support/party.h"

#include <firkin/any_map.h>

static party party_on(fk_allocator servers, fk_allocator clients, fk_client_options options) {
    party p = {new_shared_stage(NULL), .guests = {{.world = new_shared_stage(NULL)}},
               .guest_count = 1};
    assert_ok(fk_server_create(&p.server, p.world, servers, NULL));
    assert_ok(fk_client_create(&p.guests->client, p.guests->world, clients, &options));
    assert_ok(fk_server_join(p.server, NULL, &p.guests->peer));
    play_tick(&p, LOSE_NOTHING);
    return p;
}

static party metered_party(meter meters[2], fk_client_options options) {
    meters[0] = meters[1] = (meter){0};
    return party_on(metered(&meters[0]), metered(&meters[1]), options);
}

// Of 30 entities, one is replaced and some others change.
static void churn(const party *p, dice *rng) {
    while (fk_world_entity_count(p->world) <= 30) spawn_walker(p->world, 0, 8);
    fk_world_destroy(p->world, fk_world_entity_at(p->world, SPOT, roll(rng, 30)));
    for (int i = 0; i < 5; i++) {
        const fk_entity entity = fk_world_entity_at(p->world, SPOT, roll(rng, 30));
        int_map bag = bag_of(p->world, entity);
        spot_on(p->world, entity, SPOT)->floor = (int8_t)roll(rng, 8);
        assert_ok(int_map_put(&bag, roll(rng, 8), roll(rng, 100)));
    }
}

static void assert_agrees(const party *p) {
    settle(p);
    assert_int_equal(fk_world_entity_count(p->world), fk_world_entity_count(p->guests->world));
    for (fk_query q = fk_world_query(p->world, &BAG, 1); fk_query_next(&q);) {
        const int_map sent = bag_of(p->world, q.entity), got = bag_of(p->guests->world, q.entity);
        uint64_t sums[2];
        assert_ok(fk_checksum(int_map_type(), int_map_bytes(&sent), &sums[0], NULL));
        assert_ok(fk_checksum(int_map_type(), int_map_bytes(&got), &sums[1], NULL));
        assert_int_equal(sums[0], sums[1]);
        assert_int_equal(floor_of(p->world, q.entity, SPOT),
                         floor_of(p->guests->world, q.entity, SPOT));
    }
}

TEST(steady_game_allocates_nothing) {
    meter meters[2];
    party p = metered_party(meters, (fk_client_options){0});
    dice rng = {1};
    for (int tick = 0; tick < 1500; tick++) {
        if (tick == 1000) meters[0].requests = meters[1].requests = 0;
        churn(&p, &rng);
        play_tick(&p, (losing)(tick % 5 % 3));
        take_events(p.guests);
    }
    assert_int_equal(meters[0].requests + meters[1].requests, 0);
    end_party(&p);
    assert_int_equal(meters[0].bytes + meters[1].bytes, 0);
}

TEST(silent_client_takes_bounded_memory_and_recovers) {
    for (losing lost = LOSE_ACKS; lost <= LOSE_ALL; lost++) {
        meter meters[2];
        party p = metered_party(meters, (fk_client_options){.ignores_events = true});
        dice rng = {1};
        size_t early[2] = {0};
        for (int tick = 0; tick < 3000; tick++) {
            for (size_t i = 0; tick == 1000 && i < 2; i++) early[i] = meters[i].peak;
            churn(&p, &rng);
            play_tick(&p, tick < 20 ? LOSE_NOTHING : lost);
        }
        for (size_t i = 0; i < 2; i++) assert_true(meters[i].peak <= early[i] + early[i] / 3);
        assert_agrees(&p);
        end_party(&p);
    }
}

TEST(baselines_do_not_grow_with_capacity) {
    size_t peaks[2][2];
    for (size_t is_vast = 0; is_vast < 2; is_vast++) {
        meter meters[2];
        party p = metered_party(meters, (fk_client_options){.ignores_events = true});
        int_map bag = bag_of(p.world, spawn_walker(p.world, 0, 20));
        assert_ok(int_map_reserve(&bag, is_vast ? 1000000 : 100));
        for (uint32_t tick = 0; tick < 30; tick++) {
            assert_ok(int_map_put(&bag, 1, tick));
            play_tick(&p, tick % 10 ? LOSE_ACKS : LOSE_NOTHING);
        }
        assert_agrees(&p);
        for (size_t i = 0; i < 2; i++) peaks[is_vast][i] = meters[i].peak;
        end_party(&p);
    }
    for (size_t i = 0; i < 2; i++) assert_true(peaks[1][i] < peaks[0][i] + 20000);
}

TEST(baselines_of_a_large_container_grow_with_its_changes) {
    meter meters[2];
    party p = metered_party(meters, (fk_client_options){.ignores_events = true});
    int_map bag = bag_of(p.world, spawn_walker(p.world, 0, 30000));
    settle(&p);
    const size_t block = int_map_bytes(&bag).size, before[] = {meters[0].peak, meters[1].peak};
    for (uint32_t tick = 0; tick < 100; tick++) {
        assert_ok(int_map_put(&bag, tick % 5, tick));
        assert_in_range(play_tick(&p, LOSE_ACKS), 1, 79);
    }
    for (size_t i = 0; i < 2; i++) assert_true(meters[i].peak < before[i] + 4 * block);
    assert_agrees(&p);
    end_party(&p);
}

// Returns how many packets were past the limit.
static size_t play_within_limit(const party *p, int ticks) {
    size_t refused = 0;
    for (; ticks > 0; ticks--) {
        assert_ok(fk_server_tick(p->server));
        for (packet sent; (sent = next_packet(p, p->guests)).size > 0;) {
            const fk_status status = hand_to_client(p->guests, &sent);
            assert_true(status == FK_OK || status == FK_TOO_LARGE);
            refused += status != FK_OK;
        }
        const packet ack = next_ack(p->guests);
        assert_ok(hand_to_server(p, p->guests, &ack));
    }
    return refused;
}

TEST(no_packet_takes_a_client_past_its_limit) {
    for (uint32_t keys = 30000; keys <= 300000; keys *= 10) {
        meter meters[2];
        party p = metered_party(meters, (fk_client_options){.max_bytes = 1 << 20});
        const fk_entity whale = spawn_walker(p.world, 0, keys);
        assert_true(play_within_limit(&p, 30) > 0);
        assert_true(meters[1].peak <= 1 << 20);
        assert_false(fk_world_has(p.guests->world, whale, BAG));
        fk_world_destroy(p.world, whale);
        spawn_walker(p.world, 1, 1000);
        assert_agrees(&p);
        end_party(&p);
    }
}

static bool is_ok_or_short(fk_status status) {
    assert_true(status == FK_OK || status == FK_NO_MEMORY);
    return status == FK_OK;
}

static void play_on_a_ration(const party *p) {
    const fk_entity parent = spawn_walker(p->world, 1, 600);
    int_map bag = bag_of(p->world, parent);
    for (uint32_t tick = 0; tick < 8; tick++) {
        const fk_entity made = spawn_walker(p->world, 2, tick);
        const fk_entity child = fk_world_spawn(p->world);
        assert_ok(fk_world_add(p->world, child, FROZEN, NULL));
        assert_ok(fk_world_set_parent(p->world, child, made));
        assert_ok(int_map_put(&bag, tick, 1));
        (void)is_ok_or_short(fk_server_set_priority(p->server, p->guests->peer, made, 2));
        (void)is_ok_or_short(fk_server_tick(p->server));
        for (packet sent; (sent = next_packet(p, p->guests)).size > 0;) {
            const uint64_t before = world_checksum(p->guests->world);
            if (!is_ok_or_short(hand_to_client(p->guests, &sent)))
                assert_true(world_checksum(p->guests->world) == before);
        }
        const packet ack = next_ack(p->guests);
        if (tick % 3 == 0) assert_ok(hand_to_server(p, p->guests, &ack));
    }
}

TEST(lack_of_memory_at_any_step_is_reported_and_loses_nothing) {
    for (size_t side = 0; side < 2; side++) {
        for (size_t ration = 0, refusals = 1; refusals > 0; ration++) {
            strict_host hosts[2] = {{0}, {0}};
            party p = party_on(strict_allocator(&hosts[0]), strict_allocator(&hosts[1]),
                               (fk_client_options){0});
            hosts[side].is_rationed = true;
            hosts[side].ration = ration;
            play_on_a_ration(&p);
            refusals = hosts[side].refusals;
            hosts[side].is_rationed = false;
            (void)is_ok_or_short(fk_server_tick(p.server));
            assert_agrees(&p);
            end_party(&p);
            assert_int_equal(hosts[0].live_blocks + hosts[1].live_blocks, 0);
        }
    }
}

TEST(container_that_two_audiences_share_survives_a_tick_that_lacks_memory) {
    for (size_t ration = 0, refusals = 1; refusals > 0; ration++) {
        strict_host host = {.relents = true};
        party p = {.world = new_shared_stage(NULL)};
        assert_ok(fk_server_create(&p.server, p.world, strict_allocator(&host), NULL));
        (void)invite_with(&p, new_shared_stage(NULL), &(fk_peer_options){.owner = 1}, NULL);
        for (int i = 0; i < 100; i++) {
            const fk_entity entity = spawn_walker(p.world, 0, 100);
            assert_ok(fk_world_set_owner(p.world, entity, 1));
            assert_ok(spot_add_to(p.world, entity, fk_world_find(p.world, "mask"), (spot){0}));
        }
        settle(&p);
        host.is_rationed = true;
        host.ration = ration;
        for (uint32_t tick = 0; tick < 4; tick++) {
            for (fk_query q = fk_world_query(p.world, &BAG, 1); fk_query_next(&q);) {
                int_map bag = bag_of(p.world, q.entity);
                assert_ok(int_map_put(&bag, tick, 1000));
            }
            (void)is_ok_or_short(fk_server_tick(p.server));
        }
        refusals = host.refusals;
        host.is_rationed = false;
        assert_agrees(&p);
        end_party(&p);
    }
}

TEST(creation_that_lacks_memory_leaks_nothing) {
    fk_world *world = new_shared_stage(NULL);
    for (size_t ration = 0, refusals = 1; refusals > 0; ration++) {
        strict_host host = {.is_rationed = true, .ration = ration};
        fk_server *server = NULL;
        fk_client *client = NULL;
        fk_peer peer;
        const bool is_made =
            is_ok_or_short(fk_server_create(&server, world, strict_allocator(&host), NULL)) &&
            is_ok_or_short(fk_server_join(server, NULL, &peer)) &&
            is_ok_or_short(fk_client_create(&client, world, strict_allocator(&host), NULL));
        fk_server_free(server);
        fk_client_free(client);
        refusals = host.refusals;
        assert_int_equal(host.live_blocks, 0);
        assert_true(is_made || refusals > 0);
    }
    fk_world_free(world);
}

TEST(client_that_old_states_have_filled_recovers_when_its_acks_get_through) {
    meter meters[2];
    party p =
        metered_party(meters, (fk_client_options){.max_bytes = 1 << 20, .ignores_events = true});
    size_t refused = 0;
    for (int i = 0; i < 100; i++)
        assert_ok(fk_world_add(p.world, spawn_walker(p.world, 0, 0), HERO, NULL));
    settle(&p);
    for (uint32_t tick = 0; tick < 100; tick++) {
        for (size_t i = 0; i < 100; i++) hero_data(p.world, HERO)[i].gold = tick;
        assert_ok(fk_server_tick(p.server));
        for (packet sent; (sent = next_packet(&p, p.guests)).size > 0;)
            refused += hand_to_client(p.guests, &sent) == FK_TOO_LARGE;
        (void)next_ack(p.guests);
    }
    assert_true(refused > 0);
    assert_true(play_within_limit(&p, 10) < 5);
    assert_agrees(&p);
    end_party(&p);
}

TEST(baselines_of_a_few_large_entries_grow_with_their_changes) {
    static const char blob[200000];
    const fk_component_options options = {"notes", .type = fk_any_map_type(), .send = FK_SEND_ALL};
    fk_world *worlds[] = {new_shared_stage(NULL), new_shared_stage(NULL)};
    const fk_component id = registered(worlds[0], options);
    meter used = {0};
    party p = {.world = worlds[0]};
    registered(worlds[1], options);
    assert_ok(fk_server_create(&p.server, p.world, metered(&used), NULL));
    invite_with(&p, worlds[1], NULL,
                &(fk_client_options){.max_bytes = 20 * sizeof blob, .ignores_events = true});
    fk_any_map notes;
    assert_ok(fk_any_map_add_to(&notes, p.world, fk_singleton(), id, NULL));
    assert_ok(fk_any_map_put_bytes(&notes, "blob", (fk_bytes){blob, sizeof blob}));
    settle(&p);
    const size_t before = used.peak;
    for (int32_t tick = 0; tick < 100; tick++) {
        assert_ok(fk_any_map_put_i32(&notes, "tick", tick));
        play_tick(&p, LOSE_ACKS);
    }
    assert_in_range(used.peak - before, 0, 10 * sizeof blob - 1);
    end_party(&p);
}

static void settle_and_count(const party *p, size_t *counts) {
    do {
        play_tick(p, LOSE_NOTHING);
        for (fk_event event; fk_client_event(p->guests->client, &event);) counts[event.kind]++;
    } while (!stats_of(p, p->guests).is_settled);
}

TEST(events_of_a_mass_destruction_take_no_copy_of_its_entries) {
    meter meters[2];
    party p = metered_party(meters, (fk_client_options){.max_bytes = 4 << 20});
    size_t counts[FK_EVENT_DROPPED + 1] = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 1000; i++) spawn_walker(p.world, 0, 60);
        settle_and_count(&p, counts);
        for (fk_query q = fk_world_query(p.world, NULL, 0); round == 0 && fk_query_next(&q);)
            fk_world_destroy(p.world, q.entity);
        settle_and_count(&p, counts);
        if (round == 1) assert_ok(fk_client_rejoin(p.guests->client, 2));
        for (fk_event event; fk_client_event(p.guests->client, &event);) counts[event.kind]++;
    }
    assert_int_equal(counts[FK_EVENT_ENTRY_ADDED], 120000);
    assert_int_equal(counts[FK_EVENT_ENTRY_REMOVED], 120000);
    assert_int_equal(counts[FK_EVENT_DESTROYED], 2000);
    end_party(&p);
}

TEST(container_that_a_delta_has_thinned_still_takes_changes) {
    meter meters[2];
    party p = metered_party(meters, (fk_client_options){.ignores_events = true});
    int_map bag = bag_of(p.world, spawn_walker(p.world, 0, 2000));
    for (uint32_t key = 0; key < 2000; key++) {
        if (key % 40 == 0) assert_agrees(&p);
        assert_true(int_map_remove(&bag, key));
    }
    assert_agrees(&p);
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_game_allocates_nothing),
        cmocka_unit_test(silent_client_takes_bounded_memory_and_recovers),
        cmocka_unit_test(baselines_do_not_grow_with_capacity),
        cmocka_unit_test(baselines_of_a_large_container_grow_with_its_changes),
        cmocka_unit_test(no_packet_takes_a_client_past_its_limit),
        cmocka_unit_test(lack_of_memory_at_any_step_is_reported_and_loses_nothing),
        cmocka_unit_test(container_that_two_audiences_share_survives_a_tick_that_lacks_memory),
        cmocka_unit_test(creation_that_lacks_memory_leaks_nothing),
        cmocka_unit_test(client_that_old_states_have_filled_recovers_when_its_acks_get_through),
        cmocka_unit_test(baselines_of_a_few_large_entries_grow_with_their_changes),
        cmocka_unit_test(events_of_a_mass_destruction_take_no_copy_of_its_entries),
        cmocka_unit_test(container_that_a_delta_has_thinned_still_takes_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
