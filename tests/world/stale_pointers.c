// Writes through pointers that a world gave out, where they must not go.
#include "support/poison.h"
#include "support/stage.h"

#include <firkin/history.h>

TEST(a_struct_that_has_moved_is_poisoned_under_asan) {
    if (!is_poisoned) {
        skip();
        return;
    }
    fk_world *world = new_stage(NULL);
    fk_history *history;
    assert_ok(fk_history_create(&history, world, fk_heap(), 1));
    const fk_entity first = spawn_walker(world, 1, 0);
    const spot *places[64] = {spot_on(world, first, SPOT)};
    size_t moves = 0;
    for (uint64_t tick = 0; tick < 300; tick++) {
        spawn_walker(world, 2, 0);
        if (tick % 3 == 0) assert_ok(fk_history_record(history, tick));
        if (tick % 6 == 0) assert_ok(fk_history_restore(history, tick));
        if (spot_on(world, first, SPOT) != places[moves])
            places[++moves] = spot_on(world, first, SPOT);
        assert_false(is_poisoned(places[moves]));
        for (size_t i = 0; i < moves; i++) assert_true(is_poisoned(places[i]));
    }
    assert_in_range(moves, 10, COUNT_OF(places) - 1);

    // Past the quarantine, an array still leaves its old place whole.
    for (size_t i = 0; i < 20000; i++) {
        const spot *before = spot_on(world, first, SPOT);
        assert_ok(spot_add_to(world, fk_world_spawn(world), SPOT, (spot){0}));
        assert_int_equal(is_poisoned(before), before != spot_on(world, first, SPOT));
    }
    free_copy(copy_of(fk_world_bytes(world)));
    fk_history_free(history);
    fk_world_free(world);
}

// Static, because an assertion leaves by longjmp.
static fk_history *history;
static const fk_world *volatile found;

TEST(a_write_to_the_past_trips) {
    fk_world *world = new_stage(NULL);
    const fk_entity walker = spawn_walker(world, 1, 1);
    assert_ok(fk_history_create(&history, world, fk_heap(), 2));
    assert_ok(fk_history_record(history, 1));
    assert_ok(fk_history_record(history, 2));
    const int_map bag = bag_of(fk_history_world(history, 1), walker);
    unsigned char *const targets[] = {
        (unsigned char *)&spot_on(fk_history_world(history, 1), walker, SPOT)->floor,
        (unsigned char *)int_map_find(&bag, 0)};
    for (volatile size_t i = 0; i < COUNT_OF(targets); i++) {
        *targets[i] ^= 1; // NOLINT(clang-analyzer-core.NullDereference): the walker has both.
        assert_trips(fk_history_restore(history, 1), "past world");
        assert_trips(found = fk_history_world(history, 1), "past world");
        assert_trips(fk_history_record(history, 0), "past world");
        assert_trips(fk_history_record(history, 3), "past world");
        assert_trips(fk_history_free(history), "past world");
        assert_ok(fk_history_restore(history, 2));
        *targets[i] ^= 1;
    }
    fk_history_free(history);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_struct_that_has_moved_is_poisoned_under_asan),
        cmocka_unit_test(a_write_to_the_past_trips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
