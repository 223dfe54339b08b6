// Local entities leave no trace in what peers compare.
#include "support/stage.h"
#include "world/family.h"

enum { MOST = 60 };

static const fk_entity nobody = {0};

// A game whose only inputs are its dice. `ids` are its shared entities, some of them stale.
static void shared_step(fk_world *world, dice *rng, fk_entity ids[MOST]) {
    fk_entity *entity = &ids[roll(rng, MOST)];
    const fk_entity other = ids[roll(rng, MOST)];
    const fk_component component = {1 + roll(rng, 4)};
    const uint32_t choice = roll(rng, 16);
    if (!fk_world_is_alive(world, *entity)) {
        const uint32_t items = roll(rng, 3);
        *entity = spawn_walker(world, (int)roll(rng, 100), items);
    } else if (choice == 0) {
        fk_world_destroy(world, *entity);
    } else if (choice < 6) {
        (void)fk_world_set_parent(world, *entity, choice < 3 ? nobody : other);
    } else if (!fk_world_remove(world, *entity, component)) {
        assert_ok(fk_world_add(world, *entity, component, NULL));
    }
}

static void local_step(fk_world *world, dice *rng, fk_entity own[MOST], const fk_entity ids[MOST]) {
    fk_entity *entity = &own[roll(rng, MOST)];
    const fk_entity shared = ids[roll(rng, MOST)];
    const fk_component component = {1 + roll(rng, 4)};
    const uint32_t choice = roll(rng, 8);
    if (!fk_world_is_alive(world, *entity)) {
        *entity = fk_world_spawn_local(world);
    } else if (choice == 0) {
        fk_world_destroy(world, *entity);
    } else if (choice < 4) {
        (void)fk_world_set_parent(world, *entity, choice == 1 ? own[roll(rng, MOST)] : shared);
    } else if (!fk_world_remove(world, *entity, component)) {
        assert_ok(fk_world_add(world, *entity, component, NULL));
    }
}

static fk_entity next_shared(fk_query *query) {
    while (fk_query_next(query) && fk_entity_is_local(query->entity)) continue;
    return query->entity;
}

static void assert_alike(const fk_world *plain, const fk_world *mixed) {
    assert_string_equal(first_world_difference(plain, mixed), "");
    assert_string_equal(first_world_difference(mixed, plain), "");
    assert_int_equal(world_checksum(plain), world_checksum(mixed));
    for (fk_component c = SPOT; c.index <= FROZEN.index; c.index++) {
        fk_query theirs = fk_world_query(mixed, &c, 1);
        for (fk_query q = fk_world_query(plain, &c, 1); fk_query_next(&q);)
            assert_same_entity(next_shared(&theirs), q.entity);
        for (size_t i = 0; i < fk_world_count_of(plain, c); i++)
            assert_same_entity(fk_world_entity_at(mixed, c, i), fk_world_entity_at(plain, c, i));
    }
}

static void save_and_load(fk_world *world) {
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    assert_int_equal(world_checksum(fk_save_describe(save).world), world_checksum(world));
    assert_ok(fk_world_load(world, save, fk_heap(), NULL));
    fk_save_free(save);
}

static void play(fk_world *plain, fk_world *mixed, uint64_t seed, int steps) {
    dice ours = {seed}, theirs = {seed}, effects = {~seed};
    fk_entity our_ids[MOST] = {{0}}, their_ids[MOST] = {{0}}, own[MOST] = {{0}};
    for (int step = 0; step < steps; step++) {
        shared_step(plain, &ours, our_ids);
        shared_step(mixed, &theirs, their_ids);
        local_step(mixed, &effects, own, their_ids);
        if (step % 500 == 499) save_and_load(mixed);
        if (step % 20 == 0) assert_alike(plain, mixed);
    }
}

TEST(a_peer_with_local_entities_agrees_with_one_that_has_none) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        fk_world *plain = new_stage(NULL), *mixed = new_stage(NULL);
        play(plain, mixed, seed, 3000);
        fk_world_free(plain);
        fk_world_free(mixed);
    }
}

TEST(a_local_link_refuses_no_shared_one) {
    fk_world *worlds[] = {new_stage(NULL), new_stage(NULL)};
    for (size_t i = 0; i < 2; i++) {
        const fk_entity rider = fk_world_spawn(worlds[i]), horse = fk_world_spawn(worlds[i]);
        if (i == 1) {
            const fk_entity rope = fk_world_spawn_local(worlds[i]);
            assert_ok(fk_world_set_parent(worlds[i], rope, rider));
            assert_ok(fk_world_set_parent(worlds[i], horse, rope));
            assert_int_equal(fk_world_set_parent(worlds[i], rope, horse), FK_INVALID);
        }
        assert_ok(fk_world_set_parent(worlds[i], rider, horse));
        assert_same_entity(fk_world_parent(worlds[i], horse), nobody);
    }
    assert_alike(worlds[0], worlds[1]);
    fk_world_free(worlds[0]);
    fk_world_free(worlds[1]);
}

// The figure is that of release 1.
TEST(a_world_with_no_local_entity_keeps_its_checksum) {
    fk_world *world = new_stage(NULL);
    fk_entity ids[MOST] = {{0}};
    dice rng = {1};
    uint64_t sum = 0;
    for (int step = 0; step < 2000; step++) {
        shared_step(world, &rng, ids);
        sum += world_checksum(world);
    }
    assert_int_equal(sum, 0x876A160D13227ED1U);
    fk_world_free(world);
}

TEST(a_shared_entity_outlives_its_local_parent) {
    fk_world *plain = new_stage(NULL), *mixed = new_stage(NULL);
    const fk_entity top = fk_world_spawn(mixed), child = fk_world_spawn(mixed);
    const fk_entity effect = fk_world_spawn_local(mixed), spark = fk_world_spawn_local(mixed);
    assert_same_entity(fk_world_spawn(plain), top);
    assert_same_entity(fk_world_spawn(plain), child);
    assert_ok(fk_world_set_parent(mixed, effect, top));
    assert_ok(fk_world_set_parent(mixed, child, effect));
    assert_ok(fk_world_set_parent(mixed, spark, effect));
    assert_alike(plain, mixed);
    assert_true(fk_world_destroy(plain, top));
    assert_true(fk_world_destroy(mixed, top));
    assert_alike(plain, mixed);
    assert_int_equal(fk_world_entity_count(mixed), 1);
    assert_same_entity(fk_world_parent(mixed, child), nobody);
    fk_world_free(plain);
    fk_world_free(mixed);
}

TEST(a_shared_entity_can_be_given_a_local_ones_struct) {
    fk_world *world = new_stage(NULL);
    const fk_entity local = fk_world_spawn_local(world);
    assert_ok(spot_add_to(world, local, SPOT, (spot){1, 7}));
    for (int i = 0; i < 50; i++) {
        const fk_entity shared = fk_world_spawn(world);
        assert_ok(fk_world_add(world, shared, SPOT, spot_on(world, local, SPOT)));
        assert_int_equal(spot_on(world, shared, SPOT)->floor, 7);
        assert_int_equal(spot_on(world, local, SPOT)->floor, 7);
    }
    fk_world_free(world);
}

// Moves the last row, which is not shared, ahead of most of the others.
static void interleave(fk_world *world, uint32_t index) {
    const uint32_t count = fk_storage_count(world, index);
    assert_false(fk_row_is_shared(world, index, count - 1));
    for (uint32_t row = count - 1; row > 3; row--) fk_storage_exchange(world, index, row, row - 1);
}

TEST(a_save_with_local_rows_among_the_shared_ones_opens_whole) {
    fk_world *plain = new_stage(NULL), *mixed = new_stage(NULL), *loaded = new_stage(NULL);
    play(plain, mixed, 5, 1200);
    for (uint32_t index = 0; index <= FROZEN.index; index++) interleave(mixed, index);
    fk_save *save = save_of(&(fk_save_contents){.world = mixed});
    assert_int_equal(world_checksum(fk_save_describe(save).world), world_checksum(plain));
    assert_string_equal(first_world_difference(fk_save_describe(save).world, plain), "");
    assert_ok(fk_world_load(loaded, save, fk_heap(), NULL));
    assert_alike(plain, loaded);

    fk_save *again = save_of(&(fk_save_contents){.world = loaded});
    assert_string_equal(save_differences(save, again), "");
    fk_save_free(again);
    fk_save_free(save);
    fk_world_free(plain);
    fk_world_free(mixed);
    fk_world_free(loaded);
}

TEST(the_differences_of_two_saves_name_local_entities) {
    fk_world *world = new_stage(NULL);
    fk_save *before = save_of(&(fk_save_contents){.world = world});
    fk_world_spawn_local(world);
    fk_save *after = save_of(&(fk_save_contents){.world = world});
    assert_string_equal(save_differences(before, after), "L0v1: absent != present\n");
    fk_save_free(before);
    fk_save_free(after);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peer_with_local_entities_agrees_with_one_that_has_none),
        cmocka_unit_test(a_local_link_refuses_no_shared_one),
        cmocka_unit_test(a_world_with_no_local_entity_keeps_its_checksum),
        cmocka_unit_test(a_shared_entity_outlives_its_local_parent),
        cmocka_unit_test(a_shared_entity_can_be_given_a_local_ones_struct),
        cmocka_unit_test(a_save_with_local_rows_among_the_shared_ones_opens_whole),
        cmocka_unit_test(the_differences_of_two_saves_name_local_entities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
