// Batches, and the ways to change a world from within them.
#include "support/crowd.h"
#include "support/hosts.h"
#include "world/storage.h"

static crowd mixed_crowd(size_t changes) {
    const crowd c = new_crowd((crowd_options){0});
    dice rng = {1};
    for (size_t i = 0; i < changes; i++) change_at_random(&c, &rng, i % 4 == 0);
    return c;
}

TEST(batches_of_any_filter_have_each_match_once_in_any_state_of_tidiness) {
    const crowd c = mixed_crowd(12000);
    dice rng = {2};
    for (int round = 0; round < 60; round++) {
        if (round % 3 == 1) assert_ok(fk_world_tidy(c.world));
        for (int i = 0; round % 3 == 2 && i < round * round / 8; i++)
            change_at_random(&c, &rng, i % 4 == 0);
        for (int i = 0; i < 4; i++) {
            const fk_filter filter = random_filter(&c, &rng);
            (void)check_batches(&c, c.world, &filter);
        }
    }
    fk_world_free(c.world);
}

TEST(entities_that_were_spawned_alike_are_batched_with_no_tidying) {
    const crowd c = new_crowd((crowd_options){0});
    for (size_t i = 0; i < 640; i++) (void)spawn_kind(&c, 3, false);
    assert_in_range(check_batches(&c, c.world, &(fk_filter){.all = {c.red, c.green}}), 1, 20);
    assert_int_equal(check_batches(&c, c.world, &(fk_filter){.all = {c.red}}), 1);
    fk_world_free(c.world);
}

TEST(a_view_may_have_local_rows_between_the_shared_ones_as_version_1_did) {
    const crowd c = new_crowd((crowd_options){0});
    for (size_t i = 0; i < 300; i++) (void)spawn_kind(&c, i % 5 ? 3 : 1, i % 10 == 1);
    for (uint32_t i = 0; i < 30; i++) fk_storage_exchange(c.world, c.green.index, 7 * i, 239 - i);
    fk_save *save = save_of(&(fk_save_contents){.world = c.world});
    fk_world *view = NULL;
    assert_ok(fk_save_view_world(&view, save, c.world, fk_heap(), NULL));
    assert_true(fk_entity_is_local(fk_world_entity_at(view, c.green, 7)));
    (void)check_batches(&c, view, &(fk_filter){.all = {c.red, c.green}});
    fk_world_free(view);
    fk_save_free(save);
    fk_world_free(c.world);
}

TEST(parts_together_visit_the_whole_in_its_order) {
    const crowd c = mixed_crowd(6000);
    const fk_filter filter = {.all = {c.green, c.red}, .none = {c.tag}};
    assert_ok(fk_world_tidy(c.world));
    uint64_t orders[8] = {0};
    for (uint32_t parts = 1; parts < COUNT_OF(orders); parts++) {
        for (uint32_t part = 0; part <= parts; part++)
            for (fk_batch b = fk_world_batches_part(c.world, &filter, part, parts);
                 fk_batch_next(&b);)
                for (size_t i = 0; i < b.count; i++)
                    orders[parts] = fk_hash_u64(fk_batch_entity(&b, i).bits, orders[parts]);
        assert_int_not_equal(orders[parts], 0);
        assert_int_equal(orders[parts], orders[1]);
    }
    fk_world_free(c.world);
}

TEST(a_filter_of_no_component_or_an_unknown_one_has_no_batch) {
    const crowd c = mixed_crowd(100);
    const fk_component unknown = {99};
    fk_batch b = fk_world_batches(c.world, &(fk_filter){.all = {c.red, unknown}});
    assert_false(fk_batch_next(&b));
    b = fk_world_batches(c.world, &(fk_filter){.maybe = {c.red}});
    assert_false(fk_batch_next(&b));
    assert_int_equal(check_batches(&c, c.world, &(fk_filter){.all = {c.red}, .none = {unknown}}),
                     1);
    fk_world_free(c.world);
}

TEST(a_query_that_only_excludes_visits_all_other_entities) {
    const crowd c = mixed_crowd(2000);
    size_t count = 0;
    for (fk_query q = fk_world_query_filter(c.world, &(fk_filter){.none = {c.red}});
         fk_query_next(&q); count++)
        assert_false(fk_world_has(c.world, q.entity, c.red));
    assert_int_equal(count, fk_world_entity_count(c.world) - fk_world_count_of(c.world, c.red));
    fk_world_free(c.world);
}

TEST(a_filter_takes_sixteen_components_whatever_their_numbers) {
    static char names[80][3];
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    const fk_entity entity = fk_world_spawn(world);
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        names[i][0] = (char)('a' + i / 10), names[i][1] = (char)('0' + i % 10);
        const fk_component id =
            registered(world, (fk_component_options){names[i], .schema = &serial_schema});
        assert_ok(serial_add_to(world, entity, id, (serial){id.index, 0}));
    }
    assert_ok(fk_world_tidy(world));
    fk_filter filter = {0};
    for (uint32_t i = 0; i < FK_MAX_QUERY_TERMS; i++) {
        filter.all[i].index = 1 + 16 * (i % 5) + i / 5;
        filter.maybe[i].index = 80 - 8 * i;
    }
    fk_batch b = fk_world_batches(world, &filter);
    assert_true(fk_batch_next(&b));
    for (uint32_t i = 0; i < FK_MAX_QUERY_TERMS; i++) {
        assert_int_equal(serial_array(&b, filter.all[i])->slot, filter.all[i].index);
        assert_int_equal(serial_array(&b, filter.maybe[i])->slot, filter.maybe[i].index);
    }
    assert_true(fk_world_destroy(world, entity));
    assert_int_equal(fk_world_count_of(world, (fk_component){80}), 0);
    fk_world_free(world);
}

TEST(containers_may_grow_and_other_components_change_in_the_loop) {
    const crowd c = mixed_crowd(3000);
    size_t visits = 0;
    for (fk_batch b = fk_world_batches(c.world, &(fk_filter){.all = {c.blue, c.bag}});
         fk_batch_next(&b);)
        for (size_t i = 0; i < b.count; i++, visits++) {
            int_map bag;
            assert_ok(int_map_on(&bag, c.world, fk_batch_entity(&b, i), c.bag));
            assert_false(int_map_contains(&bag, 1000));
            for (uint32_t key = 1000; key < 1040; key++) assert_ok(int_map_put(&bag, key, 1));
            (void)spawn_kind(&c, 1, false);
        }
    for (fk_query q = fk_world_query(c.world, (fk_component[]){c.blue, c.bag}, 2);
         fk_query_next(&q);)
        visits--;
    assert_int_equal(visits, 0);
    fk_world_free(c.world);
}

TEST(mistakes_in_a_loop_are_assertions) {
    const crowd c = mixed_crowd(300);
    const fk_filter filter = {.all = {c.red}, .none = {c.tag}};
    for (volatile int mistake = 0; mistake < 4; mistake++) {
        fk_batch b = fk_world_batches(c.world, &filter);
        assert_true(fk_batch_next(&b));
        assert_trips(serial_array(&b, c.green), "neither");
        assert_trips(wide_array(&b, c.red), "another type");
        assert_trips(fk_batch_entity(&b, b.count), "past the batch");
        if (mistake == 0) assert_true(fk_world_destroy(c.world, fk_batch_entity(&b, 0)));
        if (mistake == 1) (void)spawn_kind(&c, 1, false);
        if (mistake == 2) give_kind(&c, fk_batch_entity(&b, 0), 16);
        if (mistake == 3) assert_ok(fk_world_tidy(c.world));
        assert_trips(fk_batch_next(&b), "fk_commands");
    }
    fk_world_free(c.world);
}

static fk_commands *new_commands(const crowd *c, fk_allocator allocator) {
    fk_commands *commands = NULL;
    assert_ok(fk_commands_create(&commands, c->world, allocator));
    return commands;
}

TEST(queued_changes_do_what_the_calls_would_have_done) {
    const crowd queued = mixed_crowd(3000), direct = mixed_crowd(3000);
    fk_commands *commands = new_commands(&queued, fk_heap());
    fk_entity last = {0}, last_direct = {0};
    for (fk_batch b = fk_world_batches(queued.world, &(fk_filter){.all = {queued.red}});
         fk_batch_next(&b);)
        for (size_t i = 0; i < b.count; i++) {
            const fk_entity entity = fk_batch_entity(&b, i);
            const serial value = {(uint32_t)i, 7};
            if (i % 3) continue;
            last = i % 2 ? fk_commands_spawn(commands) : fk_commands_spawn_local(commands);
            assert_ok(serial_add_later(commands, last, queued.red, value));
            assert_ok(fk_commands_add(commands, last, queued.bag, NULL));
            assert_ok(fk_commands_set_owner(commands, last, 3));
            assert_ok(fk_commands_set_parent(commands, entity, last));
            assert_ok(serial_add_later(commands, entity, queued.green, value));
            assert_ok(i % 4 ? fk_commands_remove(commands, entity, queued.red)
                            : fk_commands_destroy(commands, entity));
            assert_ok(serial_add_later(commands, entity, queued.blue, value));
        }
    const crowd plan = mixed_crowd(3000);
    for (size_t i = 0; i < fk_world_count_of(plan.world, plan.red); i += 3) {
        const fk_entity entity = fk_world_entity_at(plan.world, plan.red, i);
        const serial value = {(uint32_t)i, 7};
        last_direct = i % 2 ? fk_world_spawn(direct.world) : fk_world_spawn_local(direct.world);
        assert_ok(serial_add_to(direct.world, last_direct, direct.red, value));
        assert_ok(fk_world_add(direct.world, last_direct, direct.bag, NULL));
        assert_ok(fk_world_set_owner(direct.world, last_direct, 3));
        (void)fk_world_set_parent(direct.world, entity, last_direct);
        (void)serial_add_to(direct.world, entity, direct.green, value);
        (void)(i % 4 ? fk_world_remove(direct.world, entity, direct.red)
                     : fk_world_destroy(direct.world, entity));
        (void)serial_add_to(direct.world, entity, direct.blue, value);
    }
    assert_false(fk_commands_entity(commands, last).bits);
    assert_ok(fk_commands_apply(commands));
    assert_same_entity(fk_commands_entity(commands, last), last_direct);
    char *expected = strcpy(malloc(strlen(world_json(direct.world)) + 1), world_json(direct.world));
    assert_string_equal(world_json(queued.world), expected);
    assert_ok(fk_commands_apply(commands));
    assert_string_equal(world_json(queued.world), expected);
    free(expected);
    fk_commands_free(commands);
    fk_world_free(plan.world);
    fk_world_free(queued.world);
    fk_world_free(direct.world);
}

TEST(a_queue_goes_on_where_a_full_world_stopped_it) {
    const crowd c = new_crowd((crowd_options){.size = 100000});
    fk_commands *commands = new_commands(&c, fk_heap());
    enum { COUNT = 1500 };
    for (uint32_t i = 0; i < COUNT; i++)
        assert_ok(
            wide_add_later(commands, fk_commands_spawn(commands), c.large, (wide){.edits = i}));
    uint32_t next = 0, stops = 0;
    for (fk_status status = FK_FULL; status == FK_FULL; stops++) {
        status = fk_commands_apply(commands);
        const size_t count = fk_world_count_of(c.world, c.large);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(wide_data(c.world, c.large)[i].edits, next++);
        for (size_t i = 0; i < count; i++)
            assert_true(fk_world_destroy(c.world, fk_world_entity_at(c.world, c.large, 0)));
    }
    assert_int_equal(next, COUNT);
    assert_in_range(stops, 2, 5);
    fk_commands_free(commands);
    fk_world_free(c.world);
}

TEST(a_queue_that_cannot_grow_is_unchanged) {
    for (size_t ration = 0; ration < 8; ration++) {
        strict_host host = {0};
        const crowd c = new_crowd((crowd_options){0});
        fk_commands *commands = new_commands(&c, strict_allocator(&host));
        host.is_rationed = true, host.ration = ration;
        size_t queued = 0;
        while (wide_add_later(commands, fk_world_spawn(c.world), c.large,
                              (wide){.edits = (uint32_t)queued}) == FK_OK)
            queued++;
        assert_ok(fk_commands_apply(commands));
        assert_int_equal(fk_world_count_of(c.world, c.large), queued);
        for (size_t i = 0; i < queued; i++)
            assert_int_equal(wide_data(c.world, c.large)[i].edits, i);
        assert_int_equal(fk_commands_add(commands, fk_singleton(), c.tag, &queued), FK_INVALID);
        assert_int_equal(fk_commands_add(commands, fk_singleton(), (fk_component){99}, NULL),
                         FK_INVALID);
        fk_commands_free(commands);
        assert_int_equal(host.live_blocks, 0);
        fk_world_free(c.world);
    }
}

TEST(a_cleared_queue_does_nothing) {
    const crowd c = new_crowd((crowd_options){0});
    fk_commands *commands = new_commands(&c, fk_heap());
    assert_true(fk_commands_spawn(commands).bits);
    fk_commands_clear(commands);
    assert_ok(fk_commands_apply(commands));
    assert_int_equal(fk_world_entity_count(c.world), 0);
    fk_commands_free(commands);
    fk_world_free(c.world);
}

TEST(spawning_many_is_spawning_each) {
    enum { COUNT = 700 };
    static serial values[COUNT];
    static fk_entity made[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) values[i] = (serial){i, 2 * i};
    for (int is_local = 0; is_local < 2; is_local++) {
        const crowd many = mixed_crowd(2000), each = mixed_crowd(2000);
        const fk_spawn_column columns[] = {
            {many.red, values}, {many.bag, NULL}, {many.large, NULL}, {many.tag, NULL}};
        assert_ok(fk_world_spawn_many(many.world, COUNT,
                                      &(fk_spawn_options){columns, 4, 5, is_local}, made));
        for (uint32_t i = 0; i < COUNT; i++) {
            const fk_entity entity = spawn_kind(&each, 0, is_local);
            assert_same_entity(made[i], entity);
            assert_ok(fk_world_set_owner(each.world, entity, 5));
            assert_ok(serial_add_to(each.world, entity, each.red, values[i]));
            for (size_t j = 1; j < 4; j++)
                assert_ok(fk_world_add(each.world, entity, columns[j].component, NULL));
        }
        fk_save *a = save_of(&(fk_save_contents){.world = many.world}),
                *b = save_of(&(fk_save_contents){.world = each.world});
        assert_same_bytes(fk_save_bytes(a), fk_save_bytes(b));
        fk_save_free(a), fk_save_free(b);
        fk_world_free(many.world), fk_world_free(each.world);
    }
}

TEST(spawning_many_makes_all_or_none) {
    const crowd c = new_crowd((crowd_options){.size = 200000});
    const fk_entity first = spawn_kind(&c, 1, false);
    const uint64_t before = world_checksum(c.world);
    const serial outside = {0};
    const fk_spawn_column fine[] = {{c.red, NULL}, {c.bag, NULL}},
                          twice[] = {{c.red, NULL}, {c.red, NULL}},
                          wrong[] = {{c.tag, &outside},
                                     {{99}, NULL},
                                     {c.red, serial_on(c.world, first, c.red)}};
    assert_int_equal(
        fk_world_spawn_many(c.world, 1, &(fk_spawn_options){twice, .column_count = 2}, NULL),
        FK_EXISTS);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(fk_world_spawn_many(
                             c.world, 1, &(fk_spawn_options){wrong + i, .column_count = 1}, NULL),
                         FK_INVALID);
    assert_int_equal(fk_world_spawn_many(c.world, SIZE_MAX, NULL, NULL), FK_TOO_LARGE);
    size_t count = 20000;
    for (; fk_world_spawn_many(c.world, count, &(fk_spawn_options){fine, .column_count = 2},
                               NULL) == FK_FULL;
         count -= count / 8)
        assert_int_equal(world_checksum(c.world), before);
    assert_in_range(count, 700, 3000);
    assert_int_equal(fk_world_count_of(c.world, c.bag), count);
    fk_world_free(c.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_of_any_filter_have_each_match_once_in_any_state_of_tidiness),
        cmocka_unit_test(entities_that_were_spawned_alike_are_batched_with_no_tidying),
        cmocka_unit_test(a_view_may_have_local_rows_between_the_shared_ones_as_version_1_did),
        cmocka_unit_test(parts_together_visit_the_whole_in_its_order),
        cmocka_unit_test(a_filter_of_no_component_or_an_unknown_one_has_no_batch),
        cmocka_unit_test(a_query_that_only_excludes_visits_all_other_entities),
        cmocka_unit_test(a_filter_takes_sixteen_components_whatever_their_numbers),
        cmocka_unit_test(containers_may_grow_and_other_components_change_in_the_loop),
        cmocka_unit_test(mistakes_in_a_loop_are_assertions),
        cmocka_unit_test(queued_changes_do_what_the_calls_would_have_done),
        cmocka_unit_test(a_queue_goes_on_where_a_full_world_stopped_it),
        cmocka_unit_test(a_queue_that_cannot_grow_is_unchanged),
        cmocka_unit_test(a_cleared_queue_does_nothing),
        cmocka_unit_test(spawning_many_is_spawning_each),
        cmocka_unit_test(spawning_many_makes_all_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
