// What a query visits while its world changes.
#include "support/stage.h"

TEST(a_query_visits_each_survivor_once_whatever_is_destroyed_or_spawned) {
    enum { COUNT = 700 };
    dice rng = {1};
    for (int round = 0; round < 20; round++) {
        fk_world *world = new_stage(NULL);
        fk_entity entities[COUNT];
        int visits[COUNT] = {0};
        for (size_t i = 0; i < COUNT; i++) {
            entities[i] = fk_world_spawn(world);
            assert_ok(spot_add_to(world, entities[i], SPOT, (spot){(float)i, 0}));
            if (i % 3) assert_ok(fk_world_add(world, entities[i], FROZEN, NULL));
            if (i && roll(&rng, 3) == 0)
                assert_ok(fk_world_set_parent(world, entities[i], entities[roll(&rng, i)]));
        }
        const fk_component terms[] = {SPOT, FROZEN};
        const size_t term_count = (size_t)round % 3;
        for (fk_query q = fk_world_query(world, terms, term_count); fk_query_next(&q);) {
            const spot *own = spot_in(&q, SPOT);
            assert_non_null(own);
            if (own->floor == 0) visits[(size_t)own->x]++;
            if (roll(&rng, 4) == 0)
                assert_ok(fk_world_add(world, spawn_walker(world, 1, 0), FROZEN, NULL));
            assert_ptr_equal(spot_in(&q, SPOT), spot_on(world, q.entity, SPOT));
            if (roll(&rng, 5) == 0)
                fk_world_destroy(world, roll(&rng, 2) ? q.entity : entities[roll(&rng, COUNT)]);
            if (roll(&rng, 100) == 0) fk_world_compact(world);
        }
        for (size_t i = 0; i < COUNT; i++) {
            const int matches = term_count < 2 || i % 3;
            assert_in_range(visits[i], fk_world_is_alive(world, entities[i]) ? matches : 0,
                            matches);
        }
        fk_world_free(world);
    }
}

TEST(a_query_for_all_skips_a_bare_entity_that_was_destroyed_ahead) {
    fk_world *world = new_stage(NULL);
    fk_entity entities[40];
    for (size_t i = 0; i < COUNT_OF(entities); i++) entities[i] = fk_world_spawn(world);
    size_t next = 0;
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q); next += 2) {
        assert_int_equal(q.entity.bits, entities[next].bits);
        assert_true(fk_world_destroy(world, entities[next + 1]));
    }
    assert_int_equal(next, COUNT_OF(entities));
    fk_world_free(world);
}

TEST(a_query_gives_a_struct_only_while_it_is_at_an_entity) {
    fk_world *world = new_stage(NULL);
    fk_entity entity = spawn_walker(world, 1, 0);
    assert_ok(fk_world_add(world, entity, FROZEN, NULL));
    const fk_component terms[FK_MAX_QUERY_TERMS] = {FROZEN, FROZEN, FROZEN, FROZEN,
                                                    FROZEN, FROZEN, FROZEN, SPOT};
    fk_query q = fk_world_query(world, terms, COUNT_OF(terms));
    assert_null(spot_in(&q, SPOT));
    assert_true(fk_query_next(&q));
    assert_ptr_equal(spot_in(&q, SPOT), fk_world_data(world, SPOT));
    assert_ptr_equal(fk_query_get(&q, SPOT), fk_world_data(world, SPOT));
    assert_null(fk_query_get(&q, FROZEN));
    assert_null(fk_query_get(&q, (fk_component){0}));
    for (int i = 0; i < 2; i++) {
        assert_false(fk_query_next(&q));
        assert_null(spot_in(&q, SPOT));
    }
    fk_world_free(world);
}

static fk_entity spawn_spot(fk_world *world, bool is_local, int8_t floor) {
    const fk_entity entity = is_local ? fk_world_spawn_local(world) : fk_world_spawn(world);
    assert_ok(spot_add_to(world, entity, SPOT, (spot){0, floor}));
    return entity;
}

// The first `kept` of 300 slots of each range hold entities on floor 0, and the rest are free.
static fk_world *world_with_free_slots(size_t kept) {
    fk_world *world = new_stage(NULL);
    fk_entity entities[600];
    for (size_t i = 0; i < COUNT_OF(entities); i++) entities[i] = spawn_spot(world, i % 2, 0);
    for (size_t i = COUNT_OF(entities); i-- > 2 * kept;) fk_world_destroy(world, entities[i]);
    return world;
}

TEST(a_query_leaves_out_what_is_spawned_meanwhile) {
    for (size_t kept = 3; kept <= 300; kept += 99) {
        for (size_t term_count = 0; term_count < 2; term_count++) {
            fk_world *world = world_with_free_slots(kept);
            size_t visits = 0;
            for (fk_query q = fk_world_query(world, &SPOT, term_count); fk_query_next(&q);) {
                assert_int_equal(spot_in(&q, SPOT)->floor, 0);
                if (visits++ % 20 > 2) continue;
                spawn_spot(world, false, 1);
                spawn_spot(world, true, 1);
            }
            assert_int_equal(visits, 2 * kept);
            fk_world_free(world);
        }
    }
}

TEST(an_inner_query_visits_what_the_outer_one_has_spawned) {
    fk_world *world = world_with_free_slots(2);
    size_t outer = 0, inner = 0;
    for (fk_query q = fk_world_query(world, &SPOT, 1); fk_query_next(&q); outer++)
        for (fk_query r = fk_world_query(world, &SPOT, 1); fk_query_next(&r); inner++)
            spawn_spot(world, false, 1);
    assert_int_equal(outer, 4);
    assert_int_equal(inner, 4 + 8 + 16 + 32);
    fk_world_free(world);
}

TEST(a_query_goes_on_across_a_restore_and_leaves_out_an_id_that_is_spawned_again) {
    fk_world *world = world_with_free_slots(2);
    fk_history *history;
    assert_ok(fk_history_create(&history, world, fk_heap(), 1));
    assert_ok(fk_history_record(history, 0));
    const fk_entity undone = spawn_spot(world, false, 1);
    size_t visits = 0;
    for (fk_query q = fk_world_query(world, &SPOT, 1); fk_query_next(&q); visits++) {
        assert_ok(fk_history_restore(history, 0));
        assert_same_entity(spawn_spot(world, false, 1), undone);
    }
    assert_int_equal(visits, 4);
    fk_history_free(history);
    fk_world_free(world);
}

TEST(a_query_visits_what_a_copy_overwrites_but_not_what_it_spawns) {
    fk_world *world = new_stage(NULL), *other = new_stage(NULL);
    fk_entity entities[5];
    for (size_t i = 0; i < COUNT_OF(entities); i++) entities[i] = spawn_spot(other, false, 0);
    assert_ok(fk_world_copy_entities(world, other, entities, 3));
    size_t visits = 0;
    for (fk_query q = fk_world_query(world, &SPOT, 1); fk_query_next(&q); visits++)
        if (visits == 0) assert_ok(fk_world_copy_entities(world, other, entities, 5));
    assert_int_equal(visits, 3);
    fk_world_free(world);
    fk_world_free(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_visits_each_survivor_once_whatever_is_destroyed_or_spawned),
        cmocka_unit_test(a_query_for_all_skips_a_bare_entity_that_was_destroyed_ahead),
        cmocka_unit_test(a_query_gives_a_struct_only_while_it_is_at_an_entity),
        cmocka_unit_test(a_query_leaves_out_what_is_spawned_meanwhile),
        cmocka_unit_test(an_inner_query_visits_what_the_outer_one_has_spawned),
        cmocka_unit_test(
            a_query_goes_on_across_a_restore_and_leaves_out_an_id_that_is_spawned_again),
        cmocka_unit_test(a_query_visits_what_a_copy_overwrites_but_not_what_it_spawns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
