// Events that the game leaves waiting, and what it can read of an entity that has gone.
#include "support/guild.h"
#include "support/hosts.h"

#define MAX_BYTES ((size_t)1 << 20)

typedef struct tally {
    size_t of[FK_EVENT_DROPPED + 1];
} tally;

static void count_events(const guest *g, tally *counts) {
    for (fk_event event; fk_client_event(g->client, &event);) counts->of[event.kind]++;
}

static party party_with_limit(size_t max_bytes) {
    party p = party_in(new_shared_stage(NULL), NULL);
    invite_with(&p, new_shared_stage(NULL), NULL, &(fk_client_options){.max_bytes = max_bytes});
    return p;
}

// One key in each tick. No packet is refused.
static void add_keys(const party *p, fk_entity entity, uint32_t first, uint32_t end) {
    int_map bag = bag_of(p->world, entity);
    for (uint32_t key = first; key < end; key++) {
        assert_ok(int_map_put(&bag, key, key));
        play_tick(p, LOSE_NOTHING);
    }
}

TEST(oldest_events_are_dropped_and_each_gap_is_reported_once) {
    party p = party_with_limit(MAX_BYTES);
    const guest *g = p.guests;
    const fk_entity walker = spawn_walker(p.world, 0, 0);
    for (uint32_t end = 1000; end <= 2000; end += 1000) {
        add_keys(&p, walker, end - 1000, end);
        const int_map bag = bag_of(g->world, walker);
        assert_int_equal(int_map_count(&bag), end);
        fk_event event;
        assert_true(fk_client_event(g->client, &event));
        assert_int_equal(event.kind, FK_EVENT_DROPPED);
        assert_int_equal(event.entity.bits, 0);
        uint32_t count = 0, last = 0;
        while (fk_client_event(g->client, &event)) {
            assert_int_not_equal(event.kind, FK_EVENT_DROPPED);
            if (event.kind != FK_EVENT_ENTRY_ADDED) continue;
            if (count++) assert_int_equal(*(const uint32_t *)event.key, last + 1);
            last = *(const uint32_t *)event.key;
        }
        assert_int_equal(last, end - 1);
        assert_in_range(count, 50, 500);
    }
    end_party(&p);
}

TEST(containers_that_only_events_hold_count_against_the_queue) {
    party p = party_with_limit(4 * MAX_BYTES);
    tally counts = {{0}};
    // Each takes over 30 KB, and all would fit in `max_bytes`.
    for (int i = 0; i < 60; i++) {
        const fk_entity walker = spawn_walker(p.world, 0, 3000);
        settle(&p);
        fk_world_destroy(p.world, walker);
    }
    count_events(p.guests, &counts);
    assert_int_equal(counts.of[FK_EVENT_DROPPED], 1);
    assert_in_range(counts.of[FK_EVENT_SPAWNED], 1, MAX_BYTES / 30000);
    end_party(&p);
}

TEST(waiting_events_make_way_for_a_packet) {
    strict_host host = {0};
    party p = {new_shared_stage(NULL), .guests = {{.world = new_shared_stage(NULL)}},
               .guest_count = 1};
    assert_ok(fk_server_create(&p.server, p.world, fk_heap(), NULL));
    assert_ok(fk_client_create(&p.guests->client, p.guests->world, strict_allocator(&host), NULL));
    assert_ok(fk_server_join(p.server, NULL, &p.guests->peer));
    const fk_entity walker = spawn_walker(p.world, 0, 0);
    for (int tick = 0; tick < 500; tick++) {
        host.is_rationed = tick >= 200; // By then the client has its models.
        spot_on(p.world, walker, SPOT)->floor = (int8_t)(tick % 8);
        play_tick(&p, LOSE_NOTHING);
    }
    tally counts = {{0}};
    count_events(p.guests, &counts);
    assert_true(host.refusals > 0);
    assert_int_equal(counts.of[FK_EVENT_DROPPED], 1);
    end_party(&p);
}

TEST(model_that_the_client_has_no_memory_for_does_not_freeze_it) {
    strict_host host = {0};
    party p = {new_shared_stage(NULL), .guests = {{.world = new_shared_stage(NULL)}},
               .guest_count = 1};
    const guest *g = p.guests;
    assert_ok(fk_server_create(&p.server, p.world, fk_heap(), NULL));
    assert_ok(fk_client_create(&p.guests->client, g->world, strict_allocator(&host),
                               &(fk_client_options){.ignores_events = true}));
    assert_ok(fk_server_join(p.server, NULL, &p.guests->peer));
    const fk_entity walker = spawn_walker(p.world, 0, 0);
    size_t refused = 0;
    for (int tick = 0; tick < 400; tick++) {
        host.is_rationed = tick >= 100;
        spot_on(p.world, walker, SPOT)->floor = (int8_t)(tick % 8);
        assert_ok(fk_server_tick(p.server));
        for (packet sent; (sent = next_packet(&p, g)).size > 0;)
            refused += hand_to_client(g, &sent) == FK_NO_MEMORY;
        const packet ack = next_ack(g);
        assert_ok(hand_to_server(&p, g, &ack));
        if (tick >= 200)
            assert_in_range(
                fk_server_current_tick(p.server) - fk_client_entity_tick(g->client, walker), 0, 1);
    }
    assert_true(refused > 0);
    end_party(&p);
}

TEST(packet_whose_events_can_never_fit_is_applied_without_them) {
    party p = party_with_limit(4 * MAX_BYTES);
    const guest *g = p.guests;
    const fk_entity walker = spawn_walker(p.world, 0, 40000);
    settle(&p);
    take_events(g);
    int_map bag = bag_of(p.world, walker);
    int_map_clear(&bag);
    play_tick(&p, LOSE_NOTHING);
    bag = bag_of(g->world, walker);
    assert_true(int_map_is_empty(&bag));
    tally counts = {{0}};
    count_events(g, &counts);
    assert_int_equal(counts.of[FK_EVENT_DROPPED], 1);
    assert_int_equal(counts.of[FK_EVENT_ENTRY_REMOVED], 0);
    end_party(&p);
}

TEST(game_that_takes_its_events_in_each_tick_loses_none) {
    for (int writes_often = 0; writes_often < 2; writes_often++) {
        party p = party_in(new_shared_stage(NULL), NULL);
        const guest *g =
            invite_with(&p, new_shared_stage(NULL), &(fk_peer_options){.bytes_per_tick = 1 << 20},
                        &(fk_client_options){.max_bytes = 4 * MAX_BYTES});
        tally counts = {{0}};
        for (int i = 0; i < 2500; i++) spawn_walker(p.world, 0, 10);
        while (!fk_client_is_whole(g->client)) {
            assert_ok(fk_server_tick(p.server));
            assert_true(fk_server_current_tick(p.server) < 100);
            for (packet sent; (sent = next_packet(&p, g)).size > 0;) {
                assert_ok(hand_to_client(g, &sent));
                if (writes_often) (void)next_ack(g);
            }
            const packet ack = next_ack(g);
            assert_ok(hand_to_server(&p, g, &ack));
            count_events(g, &counts);
        }
        assert_int_equal(counts.of[FK_EVENT_DROPPED], 0);
        assert_int_equal(counts.of[FK_EVENT_ENTRY_ADDED], 25000);
        end_party(&p);
    }
}

TEST(last_event_taken_outlasts_the_dropping_of_its_packet) {
    for (int taken = 1; taken <= 4; taken++) {
        party p = party_with_limit(MAX_BYTES);
        const guest *g = p.guests;
        const fk_entity doomed = spawn_walker(p.world, 5, 2), walker = spawn_walker(p.world, 0, 0);
        settle(&p);
        fk_event event;
        for (int i = 0; i < taken; i++) assert_true(fk_client_event(g->client, &event));
        const uint32_t value = event.key ? *(const uint32_t *)event.new_value : 0;
        fk_world_destroy(p.world, doomed);
        add_keys(&p, walker, 0, 300);
        if (event.key) assert_int_equal(*(const uint32_t *)event.new_value, value);
        if (event.key) assert_int_equal(10 * *(const uint32_t *)event.key, value);
        assert_true(fk_client_event(g->client, &event));
        assert_int_equal(event.kind, FK_EVENT_DROPPED);
        end_party(&p);
    }
}

TEST(struct_of_the_last_event_taken_outlasts_a_read) {
    party p = guild_party(NULL, 0);
    assert_ok(make_scout(p.world, fk_world_spawn(p.world), 1));
    settle(&p);
    fk_event event;
    do {
        assert_true(fk_client_event(p.guests->client, &event));
    } while (event.kind != FK_EVENT_ADDED);
    assert_ok(make_scout(p.world, fk_world_spawn(p.world), 2));
    settle(&p);
    assert_int_equal(((const scout *)event.new_value)->seed, 1);
    end_party(&p);
}

static fk_event take_until_destroyed(const guest *g) {
    for (fk_event event;;) {
        assert_true(fk_client_event(g->client, &event));
        if (event.kind == FK_EVENT_DESTROYED) return event;
        assert_false(event.is_hidden);
        assert_null(fk_client_destroyed(g->client));
    }
}

TEST(rejoin_hides_what_the_server_has_not_destroyed) {
    party p = new_party();
    const fk_entity doomed = spawn_walker(p.world, 1, 1), walker = spawn_walker(p.world, 2, 1);
    settle(&p);
    assert_ok(spot_add_to(p.guests->world, walker, SECRET, (spot){0, 3}));
    fk_world_destroy(p.world, doomed);
    settle(&p);
    assert_ok(fk_client_rejoin(p.guests->client, 2));
    assert_false(take_until_destroyed(p.guests).is_hidden);
    assert_null(fk_client_destroyed(p.guests->client));
    assert_true(take_until_destroyed(p.guests).is_hidden);
    assert_int_equal(spot_on_destroyed(fk_client_destroyed(p.guests->client), SECRET)->floor, 3);
    end_party(&p);
}

FK_STRUCT(label, (fk_long_text, text));
FK_COMPONENT(label);

TEST(own_components_can_be_read_at_the_event_and_are_gone_from_the_world) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_component tag = registered(g->world, (fk_component_options){.name = "tag"}),
                       sounds = registered(g->world,
                                           (fk_component_options){"sounds", .type = ints_type()}),
                       name =
                           registered(g->world, (fk_component_options){FK_STRUCT_COMPONENT(label)});
    const fk_entity walker = spawn_walker(p.world, 1, 1);
    settle(&p);
    ints handles;
    assert_ok(spot_add_to(g->world, walker, SECRET, (spot){0, 2}));
    assert_ok(fk_world_add(g->world, walker, tag, NULL));
    assert_ok(ints_add_to(&handles, g->world, walker, sounds, NULL));
    assert_ok(ints_push(&handles, 42));
    assert_ok(fk_world_add(g->world, walker, name, NULL));
    assert_ok(fk_long_text_set(g->world, walker, &label_on(g->world, walker, name)->text,
                               fk_text_of("Ada")));
    fk_world_destroy(p.world, walker);
    spawn_walker(p.world, 3, 1);
    settle(&p);

    assert_same_entity(take_until_destroyed(g).entity, walker);
    const fk_destroyed *gone = fk_client_destroyed(g->client);
    assert_int_equal(fk_world_count_of(g->world, SECRET), 0);
    assert_same_entity(fk_destroyed_entity(gone), walker);
    assert_int_equal(spot_on_destroyed(gone, SECRET)->floor, 2);
    assert_null(spot_on_destroyed(gone, SPOT));
    assert_true(fk_destroyed_has(gone, tag));
    assert_null(fk_destroyed_get(gone, tag));
    assert_ok(ints_on_destroyed(&handles, gone, sounds));
    assert_int_equal(*ints_at(&handles, 0), 42);
    assert_string_equal(fk_destroyed_list(gone, label_on_destroyed(gone, name)->text.id).data,
                        "Ada");
    int_map bag;
    assert_int_equal(int_map_on_destroyed(&bag, gone, sounds), FK_MISMATCH);
    assert_int_equal(int_map_on_destroyed(&bag, gone, BAG), FK_NOT_FOUND);
    assert_trips(hero_on_destroyed(gone, SECRET), "another type");
    assert_null(fk_destroyed_next(gone));

    take_events(g);
    gone = fk_client_destroyed(g->client);
    assert_null(gone);
    assert_null(spot_on_destroyed(gone, SECRET));
    assert_int_equal(ints_on_destroyed(&handles, gone, sounds), FK_NOT_FOUND);
    end_party(&p);
}

TEST(local_descendants_can_be_read_at_the_event_of_the_entity_that_takes_them_along) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity parent = spawn_walker(p.world, 1, 0), stays = spawn_walker(p.world, 2, 0);
    settle(&p);
    const fk_entity bare = fk_world_spawn(g->world), lower = spawn_walker(g->world, 3, 0),
                    upper = spawn_walker(g->world, 4, 0), spared = spawn_walker(g->world, 5, 0);
    const fk_entity links[][2] = {
        {bare, parent}, {stays, bare}, {spared, stays}, {lower, bare}, {upper, parent}};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_ok(fk_world_set_parent(g->world, links[i][0], links[i][1]));
    assert_ok(fk_world_add(g->world, stays, SECRET, NULL));
    fk_world_destroy(p.world, parent);
    settle(&p);

    assert_same_entity(take_until_destroyed(g).entity, parent);
    const fk_destroyed *gone = fk_client_destroyed(g->client);
    assert_same_entity(fk_destroyed_entity(gone), lower);
    assert_int_equal(spot_on_destroyed(gone, SPOT)->floor, 3);
    gone = fk_destroyed_next(gone);
    assert_same_entity(fk_destroyed_entity(gone), upper);
    assert_null(fk_destroyed_next(gone));
    assert_string_equal(take_events(g), "");
    assert_int_equal(fk_world_entity_count(g->world), 2);
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(oldest_events_are_dropped_and_each_gap_is_reported_once),
        cmocka_unit_test(containers_that_only_events_hold_count_against_the_queue),
        cmocka_unit_test(waiting_events_make_way_for_a_packet),
        cmocka_unit_test(model_that_the_client_has_no_memory_for_does_not_freeze_it),
        cmocka_unit_test(packet_whose_events_can_never_fit_is_applied_without_them),
        cmocka_unit_test(game_that_takes_its_events_in_each_tick_loses_none),
        cmocka_unit_test(last_event_taken_outlasts_the_dropping_of_its_packet),
        cmocka_unit_test(struct_of_the_last_event_taken_outlasts_a_read),
        cmocka_unit_test(rejoin_hides_what_the_server_has_not_destroyed),
        cmocka_unit_test(own_components_can_be_read_at_the_event_and_are_gone_from_the_world),
        cmocka_unit_test(
            local_descendants_can_be_read_at_the_event_of_the_entity_that_takes_them_along),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
