// Rollback, copies between worlds, and the differences of two.
#include "support/hosts.h"
#include "support/stage.h"

#include <firkin/any_map.h>
#include <firkin/arena.h>

static fk_history *history_of(fk_world *world, fk_allocator allocator, size_t length) {
    fk_history *history = NULL;
    assert_ok(fk_history_create(&history, world, allocator, length));
    return history;
}

// A game whose only inputs are its world and its tick. Its population is steady.
static void step(void *context, fk_world *world, uint64_t tick) {
    (void)context;
    dice rng = {tick};
    while (fk_world_entity_count(world) < 40) spawn_walker(world, 0, roll(&rng, 20));
    for (fk_query q = fk_world_query(world, &BAG, 1); fk_query_next(&q);) {
        int_map bag = bag_of(world, q.entity);
        for (int_map_iter it = int_map_iterate(&bag); int_map_next(&it);)
            spot_in(&q, SPOT)->x = spot_in(&q, SPOT)->x / 2 + (float)*it.key;
        assert_ok(int_map_put(&bag, roll(&rng, 20), (uint32_t)q.entity.bits));
        if (roll(&rng, 8) == 0) fk_world_destroy(world, q.entity);
    }
}

TEST(replaying_after_a_restore_gives_the_same_ids_order_and_checksum) {
    fk_world *world = new_stage(NULL), *first_time = new_stage(NULL);
    fk_history *history = history_of(world, fk_heap(), 8);
    for (uint64_t tick = 0; tick < 60; tick++) {
        assert_ok(fk_history_record(history, tick));
        step(NULL, world, tick);
        step(NULL, first_time, tick);
        const uint64_t from = tick - tick % 8;
        fk_world_destroy(world, spawn_walker(world, 0, 500));
        assert_ok(fk_history_restore(history, from));
        for (uint64_t again = from; again <= tick; again++) step(NULL, world, again);
        assert_int_equal(world_checksum(world), world_checksum(first_time));
        for (size_t i = 0; i < fk_world_count_of(world, SPOT); i++)
            assert_same_entity(fk_world_entity_at(world, SPOT, i),
                               fk_world_entity_at(first_time, SPOT, i));
    }
    fk_history_free(history);
    fk_world_free(world);
    fk_world_free(first_time);
}

TEST(a_history_holds_the_last_ticks_of_the_current_timeline) {
    fk_world *world = new_stage(NULL);
    fk_history *history = history_of(world, fk_heap(), 3);
    fk_entity entity = spawn_walker(world, 0, 0);
    int_map bag = bag_of(world, entity);
    for (uint32_t tick = 10; tick <= 50; tick += 10) {
        assert_ok(int_map_put(&bag, tick, tick));
        assert_ok(fk_history_record(history, tick));
    }
    assert_int_equal(fk_history_restore(history, 20), FK_NOT_FOUND);
    assert_null(fk_history_world(history, 35));
    int_map past = bag_of(fk_history_world(history, 30), entity);
    assert_int_equal(int_map_count(&past), 3);
    assert_int_equal(int_map_count(&bag), 5);
    assert_trips(int_map_put(&past, 1, 1), "read-only");
    assert_false(fk_world_destroy((fk_world *)fk_history_world(history, 30), entity));

    assert_ok(fk_history_restore(history, 40));
    assert_int_equal(int_map_count(&bag), 4);
    assert_non_null(fk_history_world(history, 50));
    assert_ok(fk_history_record(history, 35));
    assert_int_equal(fk_history_count(history), 2);
    assert_int_equal(fk_history_tick_at(history, 0), 35);
    assert_int_equal(fk_history_tick_at(history, 1), 30);

    fk_component late =
        registered(world, (fk_component_options){.name = "late", .is_singleton = true});
    assert_ok(fk_history_restore(history, 30));
    assert_false(fk_world_has(world, fk_singleton(), late));
    fk_history_free(history);
    fk_world_free(world);
}

TEST(a_world_with_large_gaps_comes_back_with_them) {
    fk_world *world = new_stage(NULL), *twin = new_stage(NULL);
    fk_history *history = history_of(world, fk_heap(), 1);
    for (int i = 0; i < 100; i++) spawn_walker(world, 0, 700);
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
        if (q.entity.bits % 2) fk_world_destroy(world, q.entity);
    assert_ok(fk_world_restore(twin, fk_world_bytes(world)));
    assert_ok(fk_history_record(history, 0));
    for (int i = 0; i < 100; i++) spawn_walker(world, 0, 300);
    assert_ok(fk_history_restore(history, 0));
    for (int i = 0; i < 100; i++)
        assert_same_entity(spawn_walker(world, 0, 400), spawn_walker(twin, 0, 400));
    assert_string_equal(first_world_difference(world, twin), "");
    assert_int_equal(fk_world_bytes(world).size, fk_world_bytes(twin).size);

    fk_world *small = new_stage(&(fk_world_options){.size = 300000}),
             *other = new_stage(&(fk_world_options){.max_components = 9});
    assert_int_equal(fk_world_restore(small, fk_world_bytes(world)), FK_FULL);
    assert_int_equal(fk_world_restore(other, fk_world_bytes(world)), FK_MISMATCH);
    assert_int_equal(fk_world_restore(twin, (fk_bytes){fk_world_bytes(world).data, 5000}),
                     FK_MISMATCH);
    fk_history_free(history);
    for (fk_world **w = (fk_world *[]){world, twin, small, other, NULL}; *w; w++) fk_world_free(*w);
}

TEST(a_snapshot_with_other_components_is_refused) {
    const fk_component_options own = {"extra", .schema = &spot_schema},
                               others[] = {{"other", .schema = &spot_schema},
                                           {"extra", .schema = &hero_schema},
                                           {"extra", .type = int_map_type()},
                                           {.name = "extra"}};
    fk_world *world = new_stage(NULL), *fewer = new_stage(NULL);
    registered(world, own);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        fk_world *other = new_stage(NULL);
        registered(other, others[i]);
        assert_int_equal(fk_world_restore(world, fk_world_bytes(other)), FK_MISMATCH);
        fk_world_free(other);
    }
    assert_ok(fk_world_restore(world, fk_world_bytes(fewer)));
    assert_int_equal(fk_world_restore(fewer, fk_world_bytes(world)), FK_MISMATCH);
    fk_world_free(world);
    fk_world_free(fewer);
}

TEST(a_steady_game_allocates_nothing_and_a_refusal_forgets_nothing) {
    strict_host host = {0};
    fk_world *world = new_stage(NULL);
    fk_history *history = history_of(world, strict_allocator(&host), 4);
    fk_arena arena;
    fk_string report;
    assert_ok(fk_arena_init_virtual(&arena, 1 << 20));
    assert_ok(fk_string_init(&report, strict_allocator(&host), 100));
    size_t settled = 0;
    for (uint64_t tick = 0; tick < 700; tick++) {
        if (tick == 400) settled = host.requests;
        assert_ok(
            fk_history_sync_test(history, tick, step, NULL, fk_arena_allocator(&arena), &report));
    }
    assert_int_equal(host.requests, settled);
    assert_true(fk_string_is_empty(&report));
    assert_int_equal(fk_arena_used(&arena), 0);

    const uint64_t oldest = world_checksum(fk_history_world(history, 697));
    host.is_rationed = true;
    spawn_walker(world, 0, 10000);
    assert_int_equal(fk_history_record(history, 701), FK_NO_MEMORY);
    assert_int_equal(world_checksum(fk_history_world(history, 697)), oldest);
    fk_string_free(&report);
    fk_history_free(history);
    assert_int_equal(host.live_blocks, 0);
    fk_arena_free(&arena);
    fk_world_free(world);
}

// It keeps a count outside its world.
static void leaky_step(void *context, fk_world *world, uint64_t tick) {
    int_map bag = bag_of(world, fk_world_entity_at(world, BAG, 1));
    if (tick == 5) assert_ok(int_map_put(&bag, 7, ++*(uint32_t *)context));
}

TEST(the_sync_test_names_the_tick_entity_component_and_entry) {
    fk_world *world = new_stage(NULL);
    fk_history *history = history_of(world, fk_heap(), 4);
    fk_string report;
    uint32_t outside = 0;
    assert_ok(fk_string_init(&report, fk_heap(), 0));
    spawn_walker(world, 0, 0);
    int_map bag = bag_of(world, spawn_walker(world, 0, 0));
    for (uint64_t tick = 0; tick <= 5; tick++)
        assert_int_equal(
            fk_history_sync_test(history, tick, leaky_step, &outside, fk_heap(), &report),
            tick == 5 ? FK_MISMATCH : FK_OK);
    assert_string_equal(fk_string_c_str(&report), "tick 6: 2v1.bag[7]: 1 != 2");
    assert_int_equal(int_map_get_or(&bag, 7, 0), 1);
    fk_string_free(&report);
    fk_history_free(history);
    fk_world_free(world);
}

static void change(fk_world *world, const fk_entity e[3], size_t which) {
    switch (which) {
    case 0:
        hero_on(world, e[1], HERO)->home.floor = 3, spot_on(world, e[2], SPOT)->floor = 9;
        break;
    case 1: hero_on(world, e[1], HERO)->secret = 1; break;
    case 2: fk_world_remove(world, e[0], BAG); break;
    case 3: assert_ok(fk_world_add(world, fk_singleton(), FROZEN, NULL)); break;
    case 4: assert_ok(fk_world_set_owner(world, e[2], 4)); break;
    case 5: assert_ok(fk_world_set_parent(world, e[2], e[1])); break;
    case 6: fk_world_destroy(world, e[2]); break;
    case 7: fk_world_spawn(world); break;
    case 8: fk_world_destroy(world, fk_world_spawn(world)); break;
    case 9:
        fk_world_remove(world, e[0], SPOT), assert_ok(fk_world_add(world, e[0], SPOT, NULL));
        break;
    default:
        assert_ok(fk_world_set_parent(world, e[1], (fk_entity){0})),
            assert_ok(fk_world_set_parent(world, e[1], e[0]));
    }
}

TEST(whatever_changes_the_checksum_has_a_name) {
    static const char *const lines[] = {"2v1.hero.home.floor: 0 != 3",
                                        "2v1.hero.secret: 0 != 1",
                                        "1v1.bag: present != absent",
                                        "frozen: absent != present",
                                        "3v1.(owner): 0 != 4",
                                        "3v1.(parent): 1v1 != 2v1",
                                        "3v1: present != absent",
                                        "4v1: absent != present",
                                        "(entities).(free list)[0]: absent != 4v2",
                                        "spot.(order)[0]: 1v1 != 3v1",
                                        "2v1.(next sibling): 3v1 != null"};
    fk_world *a = new_stage(NULL), *b = new_stage(NULL);
    const fk_entity e[] = {spawn_walker(a, 0, 2), spawn_walker(a, 0, 2), spawn_walker(a, 0, 2)};
    assert_ok(fk_world_add(a, e[1], HERO, NULL));
    for (size_t i = 1; i < 3; i++) assert_ok(fk_world_set_parent(a, e[i], e[0]));
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_ok(fk_world_restore(b, fk_world_bytes(a)));
        ((unsigned char *)spot_on(b, e[0], SPOT))[sizeof(spot) - 1] ^= 1; // Padding.
        assert_string_equal(first_world_difference(a, b), "");
        assert_int_equal(world_checksum(a), world_checksum(b));
        change(b, e, i);
        assert_string_equal(first_world_difference(a, b), lines[i]);
        assert_int_not_equal(world_checksum(a), world_checksum(b));
    }
    fk_world_free(a);
    fk_world_free(b);
}

TEST(a_prediction_is_reset_by_name_and_the_rest_is_left_alone) {
    fk_world *server = new_stage(NULL), *client;
    assert_ok(fk_world_create(&client, NULL));
    fk_component bags =
        registered(client, (fk_component_options){.name = "bag", .type = int_map_type()});
    fk_component glow = registered(client, (fk_component_options){.name = "glow"});
    const fk_entity chosen[] = {spawn_walker(server, 1, 30), spawn_walker(server, 2, 1)};
    assert_ok(fk_world_set_parent(server, chosen[0], chosen[1]));
    assert_ok(fk_world_set_owner(server, chosen[0], 3));
    spawn_walker(server, 3, 0);
    assert_ok(fk_world_copy_entities(client, server, chosen, 2));

    int_map bag;
    assert_ok(int_map_on(&bag, client, chosen[0], bags));
    int_map_clear(&bag);
    assert_ok(int_map_shrink(&bag));
    assert_ok(fk_world_add(client, chosen[0], glow, NULL));
    assert_ok(fk_world_copy_entities(client, server, chosen, 1));
    assert_int_equal(int_map_get_or(&bag, 29, 0), 290);
    assert_true(fk_world_has(client, chosen[0], glow));
    assert_int_equal(fk_world_entity_count(client), 2);
    assert_int_equal(fk_world_owner(client, chosen[0]), 3);
    assert_same_entity(fk_world_parent(client, chosen[0]), chosen[1]);

    registered(client, (fk_component_options){.name = "spot", .schema = &hero_schema});
    assert_int_equal(fk_world_copy_entities(client, server, chosen, 2), FK_MISMATCH);
    fk_world_free(server);
    fk_world_free(client);
}

TEST(a_copy_that_does_not_fit_changes_nothing) {
    fk_world *from = new_stage(NULL);
    fk_entity chosen[40];
    for (uint32_t i = 0; i < 40; i++) {
        chosen[i] = i % 9 == 8 ? chosen[i - 1] : spawn_walker(from, 1, i);
        if (i % 4 == 1) assert_ok(fk_world_set_parent(from, chosen[i], chosen[0]));
    }
    fk_status status = FK_FULL;
    size_t refusals = 0;
    for (size_t size = 8000; status == FK_FULL; size += 200) {
        fk_world *to = new_stage(&(fk_world_options){size, .max_components = 4});
        fk_world_destroy(to, fk_world_spawn(to));
        spawn_walker(to, 7, 3), spawn_walker(to, 7, 3);
        const uint64_t before = world_checksum(to);
        status = fk_world_copy_entities(to, from, chosen, 40);
        refusals += status == FK_FULL;
        assert_true(status == FK_FULL ? world_checksum(to) == before
                                      : fk_world_entity_count(to) == 36);
        fk_world_compact(to);
        fk_save_free(save_of(&(fk_save_contents){.world = to}));
        fk_world_free(to);
    }
    assert_ok(status);
    assert_true(refusals > 20);
    fk_world_free(from);
}

TEST(what_cannot_be_compared_is_not_called_the_same) {
    fk_world *worlds[] = {new_stage(NULL), new_stage(NULL)};
    fk_string text;
    for (size_t i = 0; i < 2; i++) {
        fk_any_map notes;
        const spot unlisted = {0, (int8_t)i};
        fk_component component =
            registered(worlds[i], (fk_component_options){"notes", .type = fk_any_map_type()});
        assert_ok(fk_any_map_add_to(&notes, worlds[i], fk_singleton(), component, NULL));
        assert_ok(FK_ANY_MAP_PUT_STRUCT(&notes, "home", spot, &unlisted));
    }
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    assert_int_equal(fk_world_first_difference(worlds[0], worlds[1], fk_heap(), &text), FK_INVALID);
    fk_string_free(&text);
    fk_world_free(worlds[0]);
    fk_world_free(worlds[1]);
}

static void growing_step(void *context, fk_world *world, uint64_t tick FK_UNUSED) {
    ((strict_host *)context)->is_rationed = true;
    spawn_walker(world, 0, 10000);
}

TEST(a_sync_test_that_cannot_record_its_step_takes_it_back) {
    strict_host host = {0};
    fk_world *world = new_stage(NULL);
    fk_history *history = history_of(world, strict_allocator(&host), 4);
    fk_string report;
    assert_ok(fk_string_init(&report, fk_heap(), 0));
    const uint64_t before = world_checksum(world);
    assert_int_equal(fk_history_sync_test(history, 0, growing_step, &host, fk_heap(), &report),
                     FK_NO_MEMORY);
    assert_int_equal(world_checksum(world), before);
    fk_string_free(&report);
    fk_history_free(history);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaying_after_a_restore_gives_the_same_ids_order_and_checksum),
        cmocka_unit_test(a_history_holds_the_last_ticks_of_the_current_timeline),
        cmocka_unit_test(a_world_with_large_gaps_comes_back_with_them),
        cmocka_unit_test(a_snapshot_with_other_components_is_refused),
        cmocka_unit_test(a_steady_game_allocates_nothing_and_a_refusal_forgets_nothing),
        cmocka_unit_test(the_sync_test_names_the_tick_entity_component_and_entry),
        cmocka_unit_test(whatever_changes_the_checksum_has_a_name),
        cmocka_unit_test(a_prediction_is_reset_by_name_and_the_rest_is_left_alone),
        cmocka_unit_test(a_copy_that_does_not_fit_changes_nothing),
        cmocka_unit_test(what_cannot_be_compared_is_not_called_the_same),
        cmocka_unit_test(a_sync_test_that_cannot_record_its_step_takes_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
