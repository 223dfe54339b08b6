// Handshakes that fail, bad packets and bad arguments.
#include "support/forgery.h"

#include <firkin/any_map.h>

#include <math.h>
#include <stdio.h>

#define assert_says(text, words) assert_non_null(strstr(text, words))

static fk_world *world_with(const fk_component_options *options, size_t count, size_t fillers) {
    static char names[200][8];
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    for (size_t i = 0; i < count; i++) registered(world, options[i]);
    for (size_t i = 0; i < fillers; i++) {
        (void)snprintf(names[i], sizeof *names, "c%u", (unsigned)i % 1000);
        registered(world, (fk_component_options){names[i], .send = FK_SEND_ALL});
    }
    return world;
}

// A third of the packets are lost.
static void assert_refused(fk_world *servers, fk_world *clients, size_t cap, const char *words) {
    party p = party_in(servers, &(fk_server_options){.max_packet_size = cap});
    const guest *g = invite_with(&p, clients, NULL, &(fk_client_options){.max_packet_size = cap});
    fk_status at_server = FK_OK, at_client = FK_OK;
    dice rng = {cap};
    fk_world_spawn(servers);
    for (int tick = 0; at_server == FK_OK || at_client == FK_OK; tick++) {
        const packet answer = tick_for(&p, g), greeting = next_ack(g);
        assert_true(tick < 1000);
        assert_true(answer.size <= cap);
        assert_true(greeting.size <= cap);
        if (roll(&rng, 3)) at_client = hand_to_client(g, &answer);
        if (roll(&rng, 3)) at_server = hand_to_server(&p, g, &greeting);
    }
    assert_int_equal(at_server, FK_MISMATCH);
    assert_int_equal(at_client, FK_MISMATCH);
    assert_says(fk_server_problem(p.server), words);
    assert_string_equal(fk_client_problem(g->client), fk_server_problem(p.server));
    assert_true(stats_of(&p, g).is_refused);
    assert_false(stats_of(&p, g).is_connected);
    assert_false(fk_client_is_connected(g->client));
    assert_int_equal(fk_world_entity_count(clients), 0);
    end_party(&p);
}

TEST(different_schemas_are_refused_on_both_sides_by_name) {
    static const fk_field wider_fields[] = {FK_FIELD_QUANTIZED(spot, x, -100, 100, 13),
                                            FK_FIELD_INT(spot, floor, 4)};
    static const fk_schema wider = {"spot", sizeof(spot), 0, wider_fields, 2, .defaults = NULL};
    const fk_component_options variants[] = {
        {"place", &spot_schema, .send = FK_SEND_ALL},
        {"place", &wider, .send = FK_SEND_ALL},
        {"place", &spot_schema, .send = FK_SEND_OWNER},
        {"place", &spot_schema, .send = FK_SEND_ALL, .roots_only = true},
        {"place", .send = FK_SEND_ALL},
        {"place", .type = ints_type(), .send = FK_SEND_ALL},
        {"place", .type = ints_type(), .send = FK_SEND_ALL, .mode = FK_MODE_RAW}};
    const fk_component_options unsent = {"place", &spot_schema, .send = FK_SEND_NOBODY};
    for (size_t fillers = 0; fillers <= 200; fillers += 200) {
        for (size_t cap = FK_MIN_PACKET_SIZE; cap < 1200; cap *= 16) {
            for (size_t i = 1; i < COUNT_OF(variants); i++)
                assert_refused(world_with(variants + i - 1, 1, fillers),
                               world_with(variants + i, 1, fillers), cap, "\"place\" differs");
            assert_refused(world_with(variants, 1, fillers), world_with(&unsent, 1, fillers), cap,
                           "\"place\" is sent by the server");
            assert_refused(world_with(NULL, 0, fillers), world_with(variants, 1, fillers), cap,
                           "\"place\" is expected by the client");
        }
    }
}

TEST(order_layout_and_unsent_components_need_not_agree) {
    typedef struct other_spot {
        int64_t floor;
        int extra;
        float x;
    } other_spot;
    static const fk_field fields[] = {FK_FIELD_QUANTIZED(other_spot, x, -100, 100, 12),
                                      FK_FIELD_UNSENT(other_spot, extra, I32),
                                      FK_FIELD_INT(other_spot, floor, 4)};
    static const other_spot defaults = {.extra = 77};
    static const fk_schema other = {"spot", sizeof(other_spot),   0, fields,
                                    3,      .defaults = &defaults};
    const fk_component_options ours[] = {
        {"a", &spot_schema, .send = FK_SEND_ALL}, {"b", .send = FK_SEND_ALL}, {.name = "brain"}};
    const fk_component_options theirs[] = {
        {.name = "sprite"}, ours[1], {"a", &other, .send = FK_SEND_ALL}};
    party p = party_in(world_with(ours, 3, 0), NULL);
    const guest *g = invite_with(&p, world_with(theirs, 3, 0), NULL, NULL);
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(spot_add_to(p.world, entity, SPOT, (spot){100, -5}));
    settle(&p);
    const other_spot *got = fk_world_get(g->world, entity, fk_world_find(g->world, "a"));
    assert_true(got->x == 100);
    assert_int_equal(got->floor, -5);
    assert_int_equal(got->extra, 77);
    end_party(&p);
}

static void assert_all_damage_rejected(const party *p, const packet *sound, bool is_for_client) {
    for (size_t i = 0; i <= 9 * sound->size; i++) {
        packet bad = *sound;
        if (i < 8 * sound->size)
            bad.bytes[i / 8] ^= (unsigned char)(1 << i % 8);
        else
            bad.size = i < 9 * sound->size ? i - 8 * sound->size
                                           : (bad.bytes[sound->size] = 0, sound->size + 1);
        assert_int_equal(is_for_client ? hand_to_client(p->guests, &bad)
                                       : hand_to_server(p, p->guests, &bad),
                         FK_CORRUPT);
    }
    assert_int_equal(is_for_client ? hand_to_server(p, p->guests, sound)
                                   : hand_to_client(p->guests, sound),
                     FK_CORRUPT);
}

// A twin gets only the sound packets.
TEST(damaged_and_reflected_packets_change_nothing) {
    party twins[] = {new_party(), new_party()};
    const packet greeting = next_ack(twins->guests);
    assert_all_damage_rejected(twins, &greeting, false);
    for (int tick = 0; tick < 6; tick++) {
        packet sent[2], acks[2];
        for (size_t i = 0; i < 2; i++) {
            spawn_walker(twins[i].world, tick, 3);
            sent[i] = tick_for(&twins[i], twins[i].guests);
            if (i == 0) assert_all_damage_rejected(twins, sent, true);
            if (tick != 2) assert_ok(hand_to_client(twins[i].guests, &sent[i]));
            acks[i] = next_ack(twins[i].guests);
            if (i == 0) assert_all_damage_rejected(twins, acks, false);
            assert_ok(hand_to_server(&twins[i], twins[i].guests, &acks[i]));
        }
        assert_same_bytes((fk_bytes){sent[0].bytes, sent[0].size},
                          (fk_bytes){sent[1].bytes, sent[1].size});
        assert_same_bytes((fk_bytes){acks[0].bytes, acks[0].size},
                          (fk_bytes){acks[1].bytes, acks[1].size});
        assert_string_equal(first_world_difference(twins[0].guests->world, twins[1].guests->world),
                            "");
    }
    assert_int_equal(fk_client_read(twins->guests->client, NULL, 0), FK_CORRUPT);
    assert_int_equal(fk_server_read(twins->server, twins->guests->peer, NULL, 0), FK_CORRUPT);
    for (size_t i = 0; i < 2; i++) end_party(&twins[i]);
}

TEST(acknowledgement_of_what_was_never_sent_is_rejected) {
    party ahead = new_party(), behind = new_party();
    spawn_walker(behind.world, 0, 0);
    play_tick(&behind, LOSE_ALL);
    for (int tick = 0; tick < 2; tick++) play_tick(&ahead, LOSE_NOTHING);
    const packet ack = next_ack(ahead.guests);
    assert_int_equal(hand_to_server(&behind, behind.guests, &ack), FK_CORRUPT);
    assert_false(stats_of(&behind, behind.guests).is_settled);
    settle(&behind);
    assert_int_equal(fk_world_entity_count(behind.guests->world), 1);
    end_party(&ahead);
    end_party(&behind);
}

TEST(rejoining_starts_afresh_and_rejects_the_old_connection) {
    party p = new_party();
    guest *g = p.guests;
    const fk_entity gone = spawn_walker(p.world, 1, 0), own = fk_world_spawn_local(g->world);
    const packet old_greeting = next_ack(g), old = tick_for(&p, g);
    assert_ok(hand_to_client(g, &old));
    const packet old_ack = next_ack(g);
    const fk_peer old_peer = g->peer;
    take_events(g);
    assert_true(fk_server_leave(p.server, old_peer));
    assert_false(fk_server_leave(p.server, old_peer));
    assert_ok(fk_client_rejoin(g->client, 99));
    assert_string_equal(take_events(g), "1 1v1 -bag, 1 1v1 -spot 1>, 1 1v1 destroyed");
    assert_false(fk_client_is_connected(g->client));
    assert_int_equal(fk_client_current_tick(g->client), 0);

    assert_ok(fk_server_join(p.server, &(fk_peer_options){.session = 99}, &g->peer));
    assert_int_equal(fk_server_read(p.server, old_peer, old_ack.bytes, old_ack.size), FK_NOT_FOUND);
    assert_int_equal(hand_to_server(&p, g, &old_greeting), FK_CORRUPT);
    assert_int_equal(hand_to_client(g, &old), FK_CORRUPT);
    fk_world_destroy(p.world, gone);
    assert_int_equal(play_tick(&p, LOSE_NOTHING), 0);
    play_tick(&p, LOSE_ALL);
    assert_int_equal(hand_to_server(&p, g, &old_ack), FK_CORRUPT);
    settle(&p);
    assert_int_equal(fk_world_entity_count(g->world), 1);
    assert_true(fk_world_is_alive(g->world, own));
    end_party(&p);
}

// As from a server that knows the session but has gone wrong.
TEST(nonsense_with_a_right_check_is_safe_and_is_applied_whole_or_not_at_all) {
    enum { MOST_HEADER = 3 };
    size_t taken = 0, rejected = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        party p = party_in(new_shared_stage(NULL), NULL);
        const guest *g = invite_with(&p, new_shared_stage(&(fk_world_options){.size = 1 << 17}),
                                     NULL, &(fk_client_options){.max_bytes = 1 << 20});
        dice rng = {seed};
        for (uint32_t tick = 0; tick < 30; tick++) {
            const fk_entity walker = spawn_walker(p.world, 1, roll(&rng, 20) ? roll(&rng, 4) : 700);
            assert_ok(hero_add_to(p.world, walker, HERO,
                                  (hero){.age = tick, .name = "ab", .path_count = 2}));
            (void)fk_world_set_parent(
                p.world, fk_world_entity_at(p.world, SPOT, roll(&rng, 3 * tick + 1)), walker);
            assert_ok(fk_server_tick(p.server));
            for (packet sent; (sent = next_packet(&p, g)).size > 0;) {
                const uint64_t before = world_checksum(g->world);
                if (roll(&rng, 3) == 0 && sent.size > MOST_HEADER + FK_CHECK_SIZE)
                    sent.bytes[MOST_HEADER + roll(&rng, sent.size - MOST_HEADER - FK_CHECK_SIZE)] ^=
                        (unsigned char)(1 << roll(&rng, 8));
                forge_data(&sent, connection_of_client(g->client));
                const bool is_taken = hand_to_client(g, &sent) == FK_OK;
                (*(is_taken ? &taken : &rejected))++;
                const char *events = take_events(g);
                if (!is_taken) {
                    assert_int_equal(world_checksum(g->world), before);
                    assert_string_equal(events, "");
                }
            }
            const packet ack = next_ack(g);
            assert_ok(hand_to_server(&p, g, &ack));
        }
        fk_save_free(save_of(&(fk_save_contents){.world = g->world}));
        end_party(&p);
    }
    assert_true(taken > 500);
    assert_true(rejected > 500);
}

TEST(component_that_cannot_be_sent_is_named_and_held_back_alone) {
    party p = new_party();
    const guest *g = p.guests;
    const fk_entity bad = spawn_walker(p.world, 1, 0);
    assert_ok(hero_add_to(p.world, bad, HERO, (hero){.gold = 7}));
    settle(&p);
    const hero misfits[] = {{.name = {'s', 'i', 'x', 't', 'h', '!'}}, {.path_count = 5}};
    static const char *const names[] = {"\"name\"", "\"path\""};
    for (size_t i = 0; i < 2 * COUNT_OF(misfits); i++) {
        *hero_on(p.world, bad, HERO) = misfits[i / 2];
        spot_on(p.world, bad, SPOT)->floor = (int8_t)(2 + i);
        assert_int_equal(fk_server_tick(p.server), FK_TOO_LARGE);
        assert_says(fk_server_problem(p.server), "1v1.hero: ");
        assert_says(fk_server_problem(p.server), names[i / 2]);
        exchange(&p, g, LOSE_NOTHING);
        assert_int_equal(floor_of(g->world, bad, SPOT), (int)(2 + i));
        assert_int_equal(hero_on(g->world, bad, HERO)->gold, 7);
        assert_int_equal(fk_client_current_tick(g->client), fk_server_current_tick(p.server));
    }
    *hero_on(p.world, bad, HERO) = (hero){.gold = 8};
    settle(&p);
    assert_int_equal(hero_on(g->world, bad, HERO)->gold, 8);
    end_party(&p);
}

#define FK_NAME trail
#define FK_VALUE spot
#define FK_VALUE_SCHEMA spot_schema
#include <firkin/array.h>

TEST(container_past_the_transfer_limit_is_named_by_the_next_tick) {
    const fk_component_options options = {"trail", .type = trail_type(), .send = FK_SEND_ALL};
    party p = party_in(world_with(&options, 1, 0), NULL);
    const guest *g =
        invite_with(&p, world_with(&options, 1, 0), &(fk_peer_options){.max_transfer_bytes = 5000},
                    &(fk_client_options){.ignores_events = true});
    trail steps;
    assert_ok(trail_add_to(&steps, p.world, fk_world_spawn(p.world), (fk_component){1}, NULL));
    assert_ok(trail_resize(&steps, 5000));
    play_tick(&p, LOSE_NOTHING);
    assert_ok(trail_resize(&steps, 1000));
    assert_int_equal(fk_server_tick(p.server), FK_TOO_LARGE);
    assert_string_equal(fk_server_problem(p.server),
                        "1v1.trail: its update is larger than a peer's max_transfer_bytes");
    assert_int_equal(fk_world_count_of(g->world, (fk_component){1}), 0);
    settle(&p);
    assert_string_equal(first_world_difference(p.world, g->world), "");
    end_party(&p);
}

TEST(bad_arguments_are_refused) {
    party p = new_party();
    const fk_peer peer = p.guests->peer, nobody = {0};
    const fk_entity walker = spawn_walker(p.world, 0, 0);
    fk_server *server = NULL;
    fk_client *client = NULL;
    fk_peer unused;
    packet room;
    assert_int_equal(
        fk_server_create(&server, p.world, fk_heap(), &(fk_server_options){.max_packet_size = 63}),
        FK_INVALID);
    assert_int_equal(fk_server_create(&server, p.world, fk_heap(),
                                      &(fk_server_options){.max_packet_size = 65536}),
                     FK_TOO_LARGE);
    assert_int_equal(fk_client_create(&client, p.world, fk_heap(), NULL), FK_EXISTS);
    assert_int_equal(fk_client_create(&client, p.guests->world, fk_heap(),
                                      &(fk_client_options){.max_bytes = 30000}),
                     FK_TOO_LARGE);
    assert_int_equal(fk_server_join(p.server, &(fk_peer_options){.bytes_per_tick = 63}, &unused),
                     FK_INVALID);
    assert_int_equal(fk_server_set_budget(p.server, peer, 1), FK_INVALID);
    assert_int_equal(fk_server_set_budget(p.server, nobody, 100), FK_NOT_FOUND);
    for (const float *bad = (const float[]){-1, NAN, INFINITY, 0}; *bad != 0; bad++) {
        assert_int_equal(fk_server_set_priority(p.server, peer, walker, *bad), FK_INVALID);
        assert_int_equal(fk_server_set_default_priority(p.server, peer, *bad), FK_INVALID);
    }
    assert_int_equal(fk_server_set_priority(p.server, peer, fk_world_spawn_local(p.world), 1),
                     FK_INVALID);
    assert_int_equal(fk_server_set_priority(p.server, peer, (fk_entity){0}, 1), FK_NOT_FOUND);
    assert_int_equal(fk_server_set_priority(p.server, nobody, walker, 1), FK_NOT_FOUND);
    assert_ok(fk_server_reset_priority(p.server, peer, (fk_entity){0}));
    assert_int_equal(next_packet(&p, p.guests).size, 0);
    assert_ok(fk_server_tick(p.server));
    assert_int_equal(fk_server_write(p.server, peer, room.bytes, 63) +
                         fk_server_write(p.server, nobody, room.bytes, 64),
                     0);
    assert_int_equal(fk_client_write(p.guests->client, room.bytes, 63), 0);
    settle(&p);
    assert_int_equal(fk_world_entity_count(p.guests->world), 1);

    registered(p.world, (fk_component_options){"late", .send = FK_SEND_ALL});
    assert_int_equal(fk_server_tick(p.server), FK_INVALID);
    assert_says(fk_server_problem(p.server), "\"late\"");
    const fk_component_options misfits[] = {{"a", &spot_schema, .mode = FK_MODE_RAW},
                                            {"b", .type = trail_type(), .mode = FK_MODE_RAW},
                                            {"c", .send = (fk_send)5}};
    for (size_t i = 0; i < COUNT_OF(misfits); i++)
        assert_int_equal(fk_component_check(&misfits[i], NULL), FK_INVALID);
    end_party(&p);
}

TEST(struct_past_the_limit_of_elements_is_refused) {
    for (uint32_t length = FK_MAX_SENT_ELEMENTS + 1; length < 1 << 30; length += 1 << 29) {
        const fk_field field = {"cells", FK_DATA_UNSIGNED, .size = 1, .length = length};
        const fk_schema schema = {"grid", length, 0, &field, 1, .defaults = NULL};
        fk_world *world =
            world_with(&(fk_component_options){"grid", &schema, .send = FK_SEND_ALL}, 1, 0);
        fk_server *server = NULL;
        assert_int_equal(fk_server_create(&server, world, fk_heap(), NULL), FK_TOO_LARGE);
        fk_world_free(world);
    }
}

TEST(any_map_that_began_with_an_unlisted_struct_is_sent_once_that_is_gone) {
    const fk_component_options options = {"notes", .type = fk_any_map_type(), .send = FK_SEND_ALL};
    party p = party_in(world_with(&options, 1, 0), NULL);
    const guest *g = invite_with(&p, world_with(&options, 1, 0), NULL, NULL);
    const fk_any stranger = fk_any_of_struct(&spot_schema, &(spot){0, 0});
    const fk_text key = fk_text_of("a");
    fk_any_map notes;
    assert_ok(fk_any_map_add_to(&notes, p.world, fk_world_spawn(p.world), (fk_component){1}, NULL));
    assert_ok(fk_container_put(fk_any_map_base(&notes), &key, &stranger));
    assert_int_equal(fk_server_tick(p.server), FK_NOT_FOUND);
    assert_string_equal(fk_server_problem(p.server),
                        "1v1.notes: it holds a struct that is not listed");
    assert_ok(fk_any_map_put_i32(&notes, "a", 1));
    settle(&p);
    assert_string_equal(first_world_difference(p.world, g->world), "");
    end_party(&p);
}

TEST(last_value_of_a_held_back_component_goes_to_no_other_owner_or_entity) {
    const fk_component_options options[] = {{"spot", &spot_schema, .send = FK_SEND_ALL},
                                            {"hero", &hero_schema, .send = FK_SEND_OWNER}};
    for (int is_replaced = 0; is_replaced < 2; is_replaced++) {
        party p = party_in(world_with(options, 2, 0), NULL);
        for (uint32_t owner = 1; owner <= 2; owner++)
            invite_with(&p, world_with(options, 2, 0), &(fk_peer_options){.owner = owner}, NULL);
        fk_entity bad = fk_world_spawn(p.world);
        assert_ok(hero_add_to(p.world, bad, HERO, (hero){.gold = 7}));
        assert_ok(fk_world_set_owner(p.world, bad, 1));
        settle(&p);
        if (is_replaced) {
            fk_world_destroy(p.world, bad);
            assert_ok(fk_world_add(p.world, bad = fk_world_spawn(p.world), HERO, NULL));
        }
        assert_ok(fk_world_set_owner(p.world, bad, is_replaced ? 1 : 2));
        assert_ok(spot_add_to(p.world, bad, SPOT, (spot){0, 3}));
        hero_on(p.world, bad, HERO)->path_count = 5;
        for (int tick = 0; tick < 3; tick++) {
            assert_int_equal(fk_server_tick(p.server), FK_TOO_LARGE);
            for (const guest *g = p.guests; g < p.guests + 2; g++) {
                exchange(&p, g, LOSE_NOTHING);
                assert_int_equal(floor_of(g->world, bad, SPOT), 3);
                assert_int_equal(fk_world_count_of(g->world, HERO), 0);
            }
        }
        end_party(&p);
    }
}

TEST(component_that_is_too_large_to_send_holds_back_nothing_else) {
    party p = party_in(new_atomic_stage(), NULL);
    const guest *g = invite_with(&p, new_shared_stage(NULL),
                                 &(fk_peer_options){.owner = 1, .max_transfer_bytes = 5000}, NULL);
    const fk_entity bad = spawn_walker(p.world, 1, 0);
    assert_ok(fk_world_add(p.world, bad, PURSE, NULL));
    assert_ok(fk_world_set_owner(p.world, bad, 1));
    settle(&p);
    int_map bag = bag_of(p.world, bad);
    assert_ok(fk_world_set_owner(p.world, bad, 2));
    for (uint32_t key = 0; key < 5000; key++) assert_ok(int_map_put(&bag, key, key * 2654435761U));
    for (int tick = 0; tick < 6; tick++) {
        spot_on(p.world, bad, SPOT)->floor = (int8_t)tick;
        assert_int_equal(fk_server_tick(p.server), tick == 0 ? FK_OK : FK_TOO_LARGE);
        exchange(&p, g, tick < 3 ? LOSE_ACKS : LOSE_NOTHING);
        if (tick == 0) continue;
        assert_false(fk_world_has(g->world, bad, PURSE));
        assert_int_equal(floor_of(g->world, bad, SPOT), tick);
    }
    int_map_clear(&bag);
    (void)fk_server_tick(p.server);
    settle(&p);
    end_party(&p);
}

TEST(fragment_of_a_rejected_packet_is_not_kept) {
    party p = party_in(new_shared_stage(NULL), &(fk_server_options){.max_packet_size = 1100});
    const guest *g = invite(&p);
    const fk_entity chest = spawn_walker(p.world, 1, 2000);
    assert_ok(fk_server_tick(p.server));
    for (packet sent; (sent = next_packet(&p, g)).size > 0;) {
        // Its last cell is wrong, and its payload says that it has a model which was never sent.
        packet bad = sent;
        bad.bytes[sent.size - FK_CHECK_SIZE - FK_FRAGMENTS_SIZE_SIZE - 1] ^= 0x55;
        bad.bytes[4] |= 1;
        forge_data(&bad, connection_of_client(g->client));
        if (stats_of(&p, g).packets == 2) assert_int_equal(hand_to_client(g, &bad), FK_CORRUPT);
        assert_ok(hand_to_client(g, &sent));
    }
    settle(&p);
    assert_string_equal(first_world_difference(p.world, g->world), "");
    assert_true(fk_world_is_alive(g->world, chest));
    end_party(&p);
}

TEST(another_version_of_the_protocol_is_named_as_the_cause) {
    party p = party_in(new_shared_stage(NULL), NULL);
    guest *g = p.guests + p.guest_count++;
    g->world = new_shared_stage(NULL);
    assert_ok(fk_server_join(p.server, NULL, &g->peer));
    packet greeting = {{FK_PROTOCOL_VERSION + 1}, 1 + FK_CHECK_SIZE};
    forge_greeting(&greeting, connection_of_peer(p.server, g->peer));
    assert_int_equal(hand_to_server(&p, g, &greeting), FK_MISMATCH);
    assert_says(fk_server_problem(p.server), "different versions of the protocol");
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(different_schemas_are_refused_on_both_sides_by_name),
        cmocka_unit_test(order_layout_and_unsent_components_need_not_agree),
        cmocka_unit_test(damaged_and_reflected_packets_change_nothing),
        cmocka_unit_test(acknowledgement_of_what_was_never_sent_is_rejected),
        cmocka_unit_test(rejoining_starts_afresh_and_rejects_the_old_connection),
        cmocka_unit_test(nonsense_with_a_right_check_is_safe_and_is_applied_whole_or_not_at_all),
        cmocka_unit_test(component_that_cannot_be_sent_is_named_and_held_back_alone),
        cmocka_unit_test(container_past_the_transfer_limit_is_named_by_the_next_tick),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(struct_past_the_limit_of_elements_is_refused),
        cmocka_unit_test(any_map_that_began_with_an_unlisted_struct_is_sent_once_that_is_gone),
        cmocka_unit_test(last_value_of_a_held_back_component_goes_to_no_other_owner_or_entity),
        cmocka_unit_test(component_that_is_too_large_to_send_holds_back_nothing_else),
        cmocka_unit_test(fragment_of_a_rejected_packet_is_not_kept),
        cmocka_unit_test(another_version_of_the_protocol_is_named_as_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
