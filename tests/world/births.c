// Which entities are the same one, where ids cannot tell.
#include "world/births.h"
#include "support/stage.h"

TEST(a_rollback_keeps_births_and_a_second_spawn_of_an_id_gets_another) {
    fk_world *world = new_stage(NULL);
    fk_history *history;
    assert_ok(fk_history_create(&history, world, fk_heap(), 1));
    const fk_entity old = fk_world_spawn(world);
    const uint64_t old_birth = fk_world_birth(world, old);
    assert_ok(fk_history_record(history, 0));
    const fk_entity young = fk_world_spawn(world);
    const uint64_t young_birth = fk_world_birth(world, young);
    for (int by_bytes = 0; by_bytes < 2; by_bytes++) {
        fk_world_destroy(world, old);
        assert_int_equal(fk_world_birth(world, old), 0);
        assert_ok(by_bytes ? fk_world_restore(world, fk_world_bytes(fk_history_world(history, 0)))
                           : fk_history_restore(history, 0));
        assert_same_entity(fk_world_spawn(world), young);
        assert_int_not_equal(fk_world_birth(world, young), young_birth);
        for (int i = 0; i < 100; i++) spawn_walker(world, 0, 1);
        fk_world_compact(world);
        assert_int_equal(fk_world_birth(world, old), old_birth);
    }
    fk_history_free(history);
    fk_world_free(world);
}

TEST(a_load_gives_new_births_unless_it_fails) {
    fk_world *world = new_stage(&(fk_world_options){.size = 20000}), *large = new_stage(NULL);
    const fk_entity entity = fk_world_spawn(world);
    const uint64_t birth = fk_world_birth(world, entity);
    spawn_walker(large, 0, 10000);
    fk_save *own = save_of(&(fk_save_contents){.world = world});
    fk_save *too_large = save_of(&(fk_save_contents){.world = large});
    assert_int_equal(fk_world_load(world, too_large, fk_heap(), NULL), FK_FULL);
    assert_int_equal(fk_world_birth(world, entity), birth);
    assert_ok(fk_world_load(world, own, fk_heap(), NULL));
    assert_int_not_equal(fk_world_birth(world, entity), birth);
    assert_int_not_equal(fk_world_birth(world, entity), 0);
    fk_save_free(own);
    fk_save_free(too_large);
    fk_world_free(world);
    fk_world_free(large);
}

TEST(the_snapshot_of_an_earlier_world_at_the_same_address_gives_new_births) {
    static unsigned char buffer[20000], kept[sizeof buffer];
    const fk_world_options options = {sizeof buffer, .buffer = buffer};
    fk_world *world = new_stage(&options);
    const fk_entity entity = fk_world_spawn(world);
    const fk_bytes snapshot = {kept, fk_world_bytes(world).size};
    memcpy(kept, fk_world_bytes(world).data, snapshot.size);
    fk_world_free(world);

    world = new_stage(&options);
    const uint64_t birth = fk_world_birth(world, fk_world_spawn(world));
    assert_ok(fk_world_restore(world, snapshot));
    assert_int_not_equal(fk_world_birth(world, entity), birth);
    fk_world_free(world);
}

TEST(a_copy_keeps_a_birth_only_for_the_same_entity_of_its_own_past) {
    fk_world *world = new_stage(NULL), *other = new_stage(NULL);
    fk_history *history;
    assert_ok(fk_history_create(&history, world, fk_heap(), 2));
    assert_ok(fk_history_record(history, 0));
    const fk_entity entity = fk_world_spawn(world);
    assert_ok(fk_history_record(history, 1));
    const fk_world *past = fk_history_world(history, 1);
    uint64_t birth = fk_world_birth(world, entity);
    assert_ok(fk_world_copy_entities(world, past, &entity, 1));
    assert_int_equal(fk_world_birth(world, entity), birth);

    assert_same_entity(fk_world_spawn(other), entity);
    assert_ok(fk_world_copy_entities(world, other, &entity, 1));
    assert_int_not_equal(fk_world_birth(world, entity), birth);

    assert_ok(fk_history_restore(history, 0));
    birth = fk_world_birth(world, fk_world_spawn(world));
    assert_ok(fk_world_copy_entities(world, past, &entity, 1));
    assert_int_not_equal(fk_world_birth(world, entity), birth);
    fk_history_free(history);
    fk_world_free(world);
    fk_world_free(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rollback_keeps_births_and_a_second_spawn_of_an_id_gets_another),
        cmocka_unit_test(a_load_gives_new_births_unless_it_fails),
        cmocka_unit_test(the_snapshot_of_an_earlier_world_at_the_same_address_gives_new_births),
        cmocka_unit_test(a_copy_keeps_a_birth_only_for_the_same_entity_of_its_own_past),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
