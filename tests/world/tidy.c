// What fk_world_tidy() makes of the rows, and what that depends on.
#include "support/crowd.h"

static const unsigned kinds[] = {1, 3, 7, 3 | 16, 1 | 8, 2 | 4 | 32, 1 | 4, 7 | 8};

static void spawn_mixed(const crowd *c, dice *rng, size_t count, bool is_local) {
    while (count-- > 0) (void)spawn_kind(c, kinds[roll(rng, COUNT_OF(kinds))], is_local);
}

static void replace_some(const crowd *c, dice *rng, size_t count) {
    for (size_t i = 0; i < count; i++) (void)fk_world_destroy(c->world, pick_entity(c, rng, false));
    spawn_mixed(c, rng, count, false);
}

static void load_into(const crowd *to, const crowd *from) {
    fk_save *save = save_of(&(fk_save_contents){.world = from->world});
    assert_ok(fk_world_load(to->world, save, fk_heap(), NULL));
    fk_save_free(save);
}

TEST(each_kind_is_in_batches_of_128_but_for_a_few) {
    const crowd c = new_crowd((crowd_options){0});
    dice rng = {1};
    for (int frame = 0; frame < 60; frame++) {
        spawn_mixed(&c, &rng, frame < 20 ? 400 : 0, frame % 4 == 0);
        replace_some(&c, &rng, frame % 10 ? 80 : 3000);
        assert_ok(fk_world_tidy(c.world));
        const fk_filter filter = random_filter(&c, &rng);
        // A kind's shared and local remainders are each cut a few times.
        assert_in_range(check_batches(&c, c.world, &filter), 0,
                        fk_world_count_of(c.world, filter.all[0]) / 128 + 8 * COUNT_OF(kinds));
    }
    fk_world_free(c.world);
}

TEST(a_kind_stays_in_one_piece_while_its_entities_are_replaced) {
    const crowd c = new_crowd((crowd_options){0});
    dice rng = {2};
    for (size_t i = 0; i < 30000; i++) (void)spawn_kind(&c, i % 3 ? 3 : 1, false);
    for (int frame = 0; frame < 20; frame++) {
        assert_ok(fk_world_tidy(c.world));
        assert_in_range(check_batches(&c, c.world, &(fk_filter){.all = {c.red, c.green}}), 1, 4);
        for (int i = 0; i < 200; i++) {
            assert_true(
                fk_world_destroy(c.world, fk_world_entity_at(c.world, c.green, roll(&rng, 20000))));
            (void)spawn_kind(&c, 3, false);
        }
    }
    fk_world_free(c.world);
}

TEST(the_rows_that_move_follow_the_changes) {
    enum { COUNT = 60000 };
    static fk_entity before[COUNT];
    const crowd c = new_crowd((crowd_options){0});
    dice rng = {3};
    spawn_mixed(&c, &rng, COUNT, false);
    assert_ok(fk_world_tidy(c.world));
    for (size_t changes = 0; changes < 300; changes = 3 * changes + 1) {
        replace_some(&c, &rng, changes);
        const size_t count = fk_world_count_of(c.world, c.red);
        for (size_t row = 0; row < count; row++)
            before[row] = fk_world_entity_at(c.world, c.red, row);
        assert_ok(fk_world_tidy(c.world));
        size_t moved = 0;
        for (size_t row = 0; row < count; row++)
            moved += before[row].bits != fk_world_entity_at(c.world, c.red, row).bits;
        assert_in_range(moved, changes != 0, changes ? 8 * changes + 128 * COUNT_OF(kinds) : 0);
    }
    fk_world_free(c.world);
}

TEST(a_loaded_world_stays_in_step_whatever_its_locals_and_its_order_of_registration) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        const crowd a = new_crowd((crowd_options){0}),
                    b = new_crowd((crowd_options){.is_reversed = true});
        dice rng = {seed}, locals = {seed + 100};
        spawn_mixed(&a, &rng, 700 * seed, false);
        load_into(&b, &a);
        for (int frame = 0; frame < 120; frame++) {
            const uint32_t changes =
                roll(&rng, 4) ? roll(&rng, 30) : roll(&rng, 4) * roll(&rng, 400);
            dice same = rng;
            for (uint32_t i = 0; i < changes; i++) {
                change_at_random(&a, &rng, false);
                change_at_random(&b, &same, false);
                if (i % 2) change_at_random(&a, &locals, true);
            }
            if (frame % 7 == 0) load_into(&b, &a);
            if (frame % 11 == 0) fk_world_compact(b.world);
            assert_ok(fk_world_tidy(a.world));
            if (frame % 5 == 0) load_into(&b, &a); // So that it tidies what is tidy.
            assert_ok(fk_world_tidy(b.world));
            assert_int_equal(world_checksum(a.world), world_checksum(b.world));
        }
        fk_world_free(a.world);
        fk_world_free(b.world);
    }
}

TEST(kinds_are_told_apart_by_any_of_a_hundred_components) {
    enum { COMPONENTS = 100, EACH = 40 };
    static char names[COMPONENTS][3];
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    for (uint32_t i = 0; i < COMPONENTS; i++) {
        names[i][0] = (char)('a' + i / 10), names[i][1] = (char)('0' + i % 10);
        (void)registered(world, (fk_component_options){names[i], .schema = &serial_schema});
    }
    const fk_component common = {1};
    for (uint32_t i = 0; i < EACH * (COMPONENTS - 1); i++) {
        const fk_entity entity = fk_world_spawn(world);
        assert_ok(serial_add_to(world, entity, common, (serial){i, 0}));
        assert_ok(
            serial_add_to(world, entity, (fk_component){2 + i % (COMPONENTS - 1)}, (serial){i, 0}));
    }
    assert_ok(fk_world_tidy(world));
    for (fk_component own = {2}; own.index <= COMPONENTS; own.index++) {
        fk_batch b = fk_world_batches(world, &(fk_filter){.all = {common, own}});
        assert_true(fk_batch_next(&b));
        assert_int_equal(b.count, EACH);
        assert_memory_equal(serial_array(&b, common), serial_array(&b, own), EACH * sizeof(serial));
    }
    fk_world_free(world);
}

TEST(tidying_changes_no_value_and_a_query_goes_on_over_it) {
    const crowd c = new_crowd((crowd_options){0});
    dice rng = {4};
    for (int i = 0; i < 4000; i++) change_at_random(&c, &rng, i % 3 == 0);
    const uint64_t before = fk_hash_text(fk_text_of(world_json(c.world)), 0);
    size_t visits = 0;
    for (fk_query q = fk_world_query(c.world, &c.green, 1); fk_query_next(&q); visits++) {
        if (visits == 5) assert_ok(fk_world_tidy(c.world));
        assert_int_equal(serial_in(&q, c.green)->slot, (uint32_t)q.entity.bits);
    }
    assert_int_equal(visits, fk_world_count_of(c.world, c.green));
    assert_int_equal(fk_hash_text(fk_text_of(world_json(c.world)), 0), before);
    fk_world_free(c.world);
}

TEST(a_world_with_no_room_to_tidy_keeps_its_order) {
    size_t refusals = 0;
    for (size_t spare = 0; spare < 150000; spare += 4999) {
        const crowd c = new_crowd((crowd_options){.size = 300000});
        dice rng = {5};
        spawn_mixed(&c, &rng, 500, false);
        fk_world_compact(c.world);
        size_t rows = 60000;
        while (fk_world_reserve(c.world, c.tag, rows) != FK_OK) rows -= 100;
        fk_world_compact(c.world);
        assert_ok(fk_world_reserve(c.world, c.tag, rows - spare / sizeof(uint32_t)));
        const uint64_t before = world_checksum(c.world);
        const fk_status status = fk_world_tidy(c.world);
        assert_true(status == FK_OK || status == FK_FULL);
        assert_int_equal(world_checksum(c.world) == before, status == FK_FULL);
        (void)check_batches(&c, c.world, &(fk_filter){.all = {c.red, c.green}});
        refusals += status == FK_FULL;
        fk_world_free(c.world);
    }
    assert_in_range(refusals, 2, 20);
}

TEST(neither_a_load_nor_local_entities_leave_a_peer_without_room_to_tidy) {
    const crowd host = new_crowd((crowd_options){0}),
                joiner = new_crowd((crowd_options){.size = 2300000});
    dice rng = {7}, locals = {8};
    spawn_mixed(&host, &rng, 16000, false);
    assert_ok(fk_world_tidy(host.world));
    replace_some(&host, &rng, 100);
    load_into(&joiner, &host);
    spawn_mixed(&joiner, &locals, 1500, true);
    assert_in_range(fk_world_bytes(joiner.world).size, 1800000, 2300000);
    assert_ok(fk_world_tidy(host.world));
    assert_ok(fk_world_tidy(joiner.world));
    assert_int_equal(world_checksum(joiner.world), world_checksum(host.world));
    fk_world_free(host.world);
    fk_world_free(joiner.world);
}

TEST(a_world_that_has_shrunk_is_compacted_but_a_reservation_is_kept) {
    const crowd c = new_crowd((crowd_options){0});
    dice rng = {6};
    (void)spawn_kind(&c, 1, false);
    const void *first = fk_world_data(c.world, c.red);
    assert_ok(fk_world_tidy(c.world));
    assert_ptr_equal(fk_world_data(c.world, c.red), first);
    spawn_mixed(&c, &rng, 50000, false);
    assert_ok(fk_world_tidy(c.world));
    const size_t peak = fk_world_bytes(c.world).size;
    for (fk_query q = fk_world_query(c.world, NULL, 0); fk_query_next(&q);)
        if ((uint32_t)q.entity.bits > 500) assert_true(fk_world_destroy(c.world, q.entity));
    assert_ok(fk_world_reserve(c.world, c.tag, 9000));
    assert_ok(fk_world_tidy(c.world));
    assert_true(fk_world_size_of(c.world, c.tag) > 9000 * sizeof(uint32_t));
    // A slot that was ever used keeps 24 bytes.
    assert_in_range(fk_world_bytes(c.world).size, 0, 24 * 50000 + 4 * 9000 + peak / 50);
    (void)check_batches(&c, c.world, &(fk_filter){.all = {c.red, c.green}});
    fk_world_free(c.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_is_in_batches_of_128_but_for_a_few),
        cmocka_unit_test(a_kind_stays_in_one_piece_while_its_entities_are_replaced),
        cmocka_unit_test(the_rows_that_move_follow_the_changes),
        cmocka_unit_test(
            a_loaded_world_stays_in_step_whatever_its_locals_and_its_order_of_registration),
        cmocka_unit_test(kinds_are_told_apart_by_any_of_a_hundred_components),
        cmocka_unit_test(tidying_changes_no_value_and_a_query_goes_on_over_it),
        cmocka_unit_test(a_world_with_no_room_to_tidy_keeps_its_order),
        cmocka_unit_test(neither_a_load_nor_local_entities_leave_a_peer_without_room_to_tidy),
        cmocka_unit_test(a_world_that_has_shrunk_is_compacted_but_a_reservation_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
