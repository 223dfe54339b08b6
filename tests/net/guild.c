// Unions, named enums, rotations, long texts and lists, over a link that loses packets.
#include "support/guild.h"

static const fk_world_options small = {.size = 1 << 20};

static void assert_same_relics(const fk_world *client, const fk_world *server, fk_entity entity) {
    const bool is_sent =
        fk_world_has(server, entity, RELICS) && fk_world_owner(server, entity) == 1;
    assert_int_equal(fk_world_has(client, entity, RELICS), is_sent);
    if (is_sent) assert_replicated(client, server, entity, RELICS);
}

static void assert_agrees(const fk_world *client, const fk_world *server) {
    for (fk_query q = fk_world_query(server, NULL, 0); fk_query_next(&q);) {
        const scout *sent = scout_on(server, q.entity, SCOUT),
                    *got = scout_on(client, q.entity, SCOUT);
        assert_int_equal(got ? got->seed + 1 : 0, sent ? sent->seed + 1 : 0);
        assert_int_equal(fk_world_has(client, q.entity, MAGE),
                         fk_world_has(server, q.entity, MAGE));
        if (fk_world_has(server, q.entity, MAGE)) assert_replicated(client, server, q.entity, MAGE);
        assert_same_relics(client, server, q.entity);
    }
}

TEST(a_client_never_has_a_value_without_its_lists_and_ends_with_the_servers_state) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        dice rng = {seed};
        party p = guild_party(&small, seed % 2 ? 120 : 0);
        fk_history *history = NULL;
        assert_ok(fk_history_create(&history, p.world, fk_heap(), 4));
        for (uint64_t tick = 1; tick <= 120; tick++) {
            assert_ok(fk_history_record(history, tick));
            play_guild(&rng, p.world, roll(&rng, 6));
            if (tick % 17 == 0) assert_ok(fk_history_restore(history, tick - 2));
            assert_ok(fk_server_tick(p.server));
            for (packet sent; (sent = next_packet(&p, p.guests)).size > 0;)
                if (roll(&rng, 4)) assert_ok(hand_to_client(p.guests, &sent));
            const packet ack = next_ack(p.guests);
            if (roll(&rng, 4)) assert_ok(hand_to_server(&p, p.guests, &ack));
            assert_lists_follow_seeds(p.guests->world, true);
            for (fk_event event; fk_client_event(p.guests->client, &event);)
                assert_int_not_equal(event.component.index, LISTS.index);
            if (tick % 30) continue;
            settle(&p);
            assert_agrees(p.guests->world, p.world);
        }
        assert_ok(fk_client_rejoin(p.guests->client, 2));
        assert_int_equal(fk_world_count_of(p.guests->world, LISTS), 0);
        fk_history_free(history);
        end_party(&p);
    }
}

static fk_text noise(dice *rng, size_t size) {
    static char text[3000];
    for (size_t i = 0; i < size; i++) text[i] = (char)roll(rng, 256);
    return (fk_text){text, size};
}

TEST(only_a_new_list_that_the_peer_may_see_costs_bytes) {
    dice rng = {1};
    party p = guild_party(NULL, 0);
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(make_scout(p.world, entity, 0));
    assert_ok(make_relic(p.world, entity, FIRE, 0));
    scout *own = scout_on(p.world, entity, SCOUT);
    relics all;
    assert_ok(relics_on(&all, p.world, entity, RELICS));
    settle(&p);
    assert_ok(fk_long_text_set(p.world, entity, &own->name, noise(&rng, 3000)));
    assert_in_range(play_tick(&p, LOSE_NOTHING), 3000, 3600);
    assert_true(fk_server_component_bytes(p.server, (fk_peer){0}, SCOUT) > 3000);
    settle(&p);
    own->seed++;
    assert_ok(fk_long_text_set(p.world, entity, &own->secret, noise(&rng, 3000)));
    assert_ok(fk_long_text_set(p.world, entity, &relics_find(&all, FIRE)->name, noise(&rng, 3000)));
    assert_in_range(play_tick(&p, LOSE_NOTHING), 1, 30);
    end_party(&p);
}

TEST(only_the_active_case_is_sent_and_a_new_one_has_no_bytes_of_the_old) {
    party p = guild_party(NULL, 0);
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(mage_add_to(
        p.world, entity, MAGE,
        (mage){.current = {spell_chase, .chase = {INT64_MAX >> 8 << 8 ^ FK_ENTITY_LOCAL}}}));
    settle(&p);
    play_tick(&p, LOSE_NOTHING); // It tells the client that its acknowledgement has arrived.
    const size_t quiet = play_tick(&p, LOSE_NOTHING);
    mage *own = mage_on(p.world, entity, MAGE);
    own->queue[1] = (spell){spell_rest, .rest = 1e300};
    assert_int_equal(play_tick(&p, LOSE_NOTHING), quiet);
    assert_int_not_equal(mage_on(p.guests->world, entity, MAGE)->current.chase.bits, 0);
    own->current = (spell){spell_cast, .cast = {FROST, 9, .seed = 77}};
    settle(&p);
    const bolt *got = &mage_on(p.guests->world, entity, MAGE)->current.cast;
    assert_int_equal(got->kind, FROST);
    assert_int_equal(got->seed, 0);
    end_party(&p);
}

TEST(an_unnamed_enum_value_and_a_quaternion_that_is_no_rotation_arrive_exactly) {
    party p = guild_party(NULL, 0);
    const fk_entity entity = fk_world_spawn(p.world);
    const mage sent = {.favourite = (school)1, .facing = {1, 1, 1, 1}};
    assert_ok(mage_add_to(p.world, entity, MAGE, sent));
    settle(&p);
    const mage *got = mage_on(p.guests->world, entity, MAGE);
    assert_int_equal(got->favourite, 1);
    assert_memory_equal(&got->facing, &sent.facing, sizeof sent.facing);
    assert_int_equal(fk_server_out_of_range_count(p.server), 2);
    end_party(&p);
}

static void assert_tick_fails(party *p, fk_status status, const char *words) {
    assert_int_equal(fk_server_tick(p->server), status);
    assert_string_equal(fk_server_problem(p->server), words);
}

TEST(a_value_that_cannot_be_sent_is_named) {
    party p = guild_party(NULL, 0);
    const fk_entity entity = fk_world_spawn(p.world), other = fk_world_spawn(p.world);
    assert_ok(make_scout(p.world, other, 23));
    assert_ok(scout_add_to(p.world, entity, SCOUT, *scout_on(p.world, other, SCOUT)));
    assert_tick_fails(&p, FK_NOT_FOUND, "1v1.scout: it names a list that its entity does not have");
    assert_ok(fk_world_share_lists(p.world, (fk_entity[]){entity, other}, 2));
    settle(&p);
    assert_int_equal(fk_world_count_of(p.guests->world, SCOUT), 2);
    assert_lists_follow_seeds(p.guests->world, true);
    end_party(&p);
}

TEST(a_clients_own_lists_stay_and_a_restore_brings_back_the_servers) {
    party p = guild_party(NULL, 0);
    fk_world *client = p.guests->world;
    const fk_entity entity = fk_world_spawn(p.world), local = fk_world_spawn_local(p.world);
    assert_ok(make_scout(p.world, entity, 5));
    settle(&p);
    assert_ok(make_relic(client, entity, FROST, 7));
    assert_ok(make_scout(p.world, entity, 6));
    settle(&p);
    assert_true(fk_world_has(client, entity, RELICS));
    assert_lists_follow_seeds(client, true);
    for (uint32_t seed = 10; seed < 30; seed++) assert_ok(make_scout(client, entity, seed));
    scout_on(client, entity, SCOUT)->secret.id = 0;
    assert_ok(fk_client_restore(p.guests->client, entity));
    assert_int_equal(scout_on(client, entity, SCOUT)->seed, 6);
    assert_lists_follow_seeds(client, true);

    assert_ok(trail_set(p.world, entity, &scout_on(p.world, entity, SCOUT)->patrol,
                        (const waypoint[]){{true, 1.2F, local}}, 1));
    settle(&p);
    size_t count;
    const waypoint *got =
        trail_get(client, entity, scout_on(client, entity, SCOUT)->patrol, &count);
    assert_int_equal(count, 1);
    assert_true(got->x == 1);
    assert_int_equal(got->guard.bits, 0);
    end_party(&p);
}

FK_LIST(exact_floats, float);
FK_LIST(coarse_floats, float, STEP(1));
FK_STRUCT(gauge, (coarse_floats, coarse), (exact_floats, exact));
FK_COMPONENT(gauge);

TEST(equal_lists_are_each_sent_as_their_own_type_says) {
    fk_world *worlds[] = {new_guild(&small), new_guild(&small)};
    fk_component id;
    for (size_t i = 0; i < 2; i++)
        id = registered(worlds[i],
                        (fk_component_options){FK_STRUCT_COMPONENT(gauge), .send = FK_SEND_ALL});
    party p = party_in(worlds[0], NULL);
    invite_with(&p, worlds[1], &(fk_peer_options){.session = 1},
                &(fk_client_options){.session = 1});
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(fk_world_add(p.world, entity, id, NULL));
    gauge *own = gauge_on(p.world, entity, id);
    assert_ok(coarse_floats_set(p.world, entity, &own->coarse, &(float){2.25F}, 1));
    assert_ok(exact_floats_set(p.world, entity, &own->exact, &(float){2.25F}, 1));
    settle(&p);
    size_t count;
    own = gauge_on(worlds[1], entity, id);
    assert_true(*coarse_floats_get(worlds[1], entity, own->coarse, &count) == 2);
    assert_true(*exact_floats_get(worlds[1], entity, own->exact, &count) == 2.25F);
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_client_never_has_a_value_without_its_lists_and_ends_with_the_servers_state),
        cmocka_unit_test(only_a_new_list_that_the_peer_may_see_costs_bytes),
        cmocka_unit_test(only_the_active_case_is_sent_and_a_new_one_has_no_bytes_of_the_old),
        cmocka_unit_test(an_unnamed_enum_value_and_a_quaternion_that_is_no_rotation_arrive_exactly),
        cmocka_unit_test(a_value_that_cannot_be_sent_is_named),
        cmocka_unit_test(a_clients_own_lists_stay_and_a_restore_brings_back_the_servers),
        cmocka_unit_test(equal_lists_are_each_sent_as_their_own_type_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
