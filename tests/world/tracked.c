// Tracked components: what a history keeps of them, what it can tell, and writes that have no mark.
#include "support/crowd.h"
#include "support/hosts.h"

#include <firkin/server.h>

FK_STRUCT(plain, (uint32_t, value));
FK_COMPONENT(plain);

static crowd crowd_of(size_t count, unsigned tracked) {
    const crowd c = new_crowd((crowd_options){.tracked = tracked});
    for (size_t i = 0; i < count; i++) (void)spawn_kind(&c, 1 | 16 | 32, false);
    return c;
}

static fk_entity nth(const crowd *c, size_t row) {
    return fk_world_entity_at(c->world, c->red, row);
}

static fk_history *history_of(const crowd *c, fk_allocator allocator, size_t length) {
    fk_history *history = NULL;
    assert_ok(fk_history_create(&history, c->world, allocator, length));
    return history;
}

TEST(a_history_keeps_one_copy_and_the_edits) {
    const crowd c = crowd_of(20000, ALL_TRACKED);
    meter taken = {0};
    fk_history *history = history_of(&c, metered(&taken), 32);
    for (uint64_t tick = 0; tick < 100; tick++) {
        if (tick == 70) taken.requests = 0;
        assert_ok(fk_history_record(history, tick));
        for (size_t i = 0; i < 20; i++)
            serial_edit(c.world, nth(&c, 997 * i + (size_t)tick), c.red)->edits++;
    }
    assert_int_equal(taken.requests, 0);
    assert_in_range(taken.peak, 0, fk_world_bytes(c.world).size * 14 / 10);
    assert_ok(fk_history_restore(history, 70));
    assert_int_equal(serial_on(c.world, nth(&c, 69), c.red)->edits, 1);
    assert_int_equal(serial_on(c.world, nth(&c, 70), c.red)->edits, 0);
    fk_history_free(history);
    fk_world_free(c.world);
}

TEST(a_history_gives_memory_back_once_the_large_ticks_are_gone) {
    for (unsigned tracked = 0; tracked <= ALL_TRACKED; tracked += ALL_TRACKED) {
        const crowd c = crowd_of(40000, tracked);
        meter taken = {0};
        fk_history *history = history_of(&c, metered(&taken), 3);
        for (uint64_t tick = 0; tick < 12; tick++) {
            assert_ok(fk_history_record(history, tick));
            assert_non_null(fk_history_world(history, tick));
            while (tick == 3 && fk_world_entity_count(c.world) > 10)
                assert_true(fk_world_destroy(c.world, nth(&c, 10)));
            fk_world_compact(c.world);
        }
        assert_in_range(taken.bytes, 0, taken.peak / 4);
        fk_history_free(history);
        fk_world_free(c.world);
    }
}

TEST(a_view_for_editing_marks_at_each_use) {
    const crowd c = crowd_of(3, ALL_TRACKED);
    fk_history *history = history_of(&c, fk_heap(), 8);
    int_map bag;
    assert_ok(int_map_edit(&bag, c.world, nth(&c, 1), c.bag));
    for (uint32_t key = 0; key < 500; key++) assert_ok(int_map_put(&bag, key, 0));
    for (uint32_t tick = 0; tick < 8; tick++) {
        assert_ok(fk_history_record(history, tick));
        *int_map_find(&bag, 50 * tick) = 1;
    }
    assert_ok(fk_history_restore(history, 3));
    for (uint32_t tick = 0; tick < 8; tick++)
        assert_int_equal(int_map_get_or(&bag, 50 * tick, 9), tick < 3);
    fk_history_free(history);
    fk_world_free(c.world);
}

TEST(a_batch_is_marked_as_a_whole) {
    const crowd c = crowd_of(1000, ALL_TRACKED);
    fk_history *history = history_of(&c, fk_heap(), 2);
    const uint64_t before = world_checksum(c.world);
    for (int is_typed = 0; is_typed < 2; is_typed++) {
        assert_ok(fk_history_record(history, 0));
        for (fk_batch b = fk_world_batches(c.world, &(fk_filter){.all = {c.red, c.tag}});
             fk_batch_next(&b);) {
            serial *all = is_typed ? serial_edit_array(&b, c.red) : fk_batch_edit(&b, c.red);
            assert_null(fk_batch_edit(&b, c.tag));
            for (size_t i = 0; i < b.count; i++) all[i].edits++;
        }
        assert_int_not_equal(world_checksum(c.world), before);
        assert_ok(fk_history_restore(history, 0));
        assert_int_equal(world_checksum(c.world), before);
    }
    fk_history_free(history);
    fk_world_free(c.world);
}

TEST(verbs_that_do_not_mark_refuse_a_tracked_component) {
    const crowd c = crowd_of(1, ALL_TRACKED);
    const fk_component id =
        registered(c.world, (fk_component_options){FK_STRUCT_COMPONENT(plain), .is_tracked = true});
    assert_trips(plain_on(c.world, nth(&c, 0), id), "FK_TRACKED_COMPONENT");
    int_map bag;
    assert_ok(int_map_on(&bag, c.world, nth(&c, 0), c.bag));
    assert_trips(int_map_put(&bag, 1, 1), "read-only");
    assert_int_equal(fk_container_put(&bag.base, &(uint32_t){1}, &(uint32_t){1}), FK_INVALID);
    fk_world_free(c.world);
}

static void write_without_mark(const crowd *c, bool to_container) {
    int_map bag;
    assert_ok(int_map_on(&bag, c->world, nth(c, 7), c->bag));
    if (to_container)
        ++*int_map_find(&bag, 1);
    else
        ((serial *)fk_world_get(c->world, nth(c, 7), c->red))->edits++;
}

static crowd crowd_with_a_filled_bag(void) {
    const crowd c = crowd_of(300, ALL_TRACKED);
    int_map bag;
    assert_ok(int_map_edit(&bag, c.world, nth(&c, 7), c.bag));
    assert_ok(int_map_put(&bag, 1, 1));
    return c;
}

TEST(a_write_with_no_mark_is_an_assertion_in_whatever_goes_by_marks) {
    for (volatile int way = 0; way < 8; way++) {
        const crowd c = crowd_with_a_filled_bag();
        fk_history *history = history_of(&c, fk_heap(), 4);
        fk_server *server = NULL;
        assert_ok(fk_server_create(&server, c.world, fk_heap(), NULL));
        assert_ok(fk_server_tick(server));
        assert_ok(fk_history_record(history, 0));
        write_without_mark(&c, way % 2);
        if (way / 2 == 0) assert_trips(fk_history_record(history, 1), "without an `edit` verb");
        if (way / 2 == 1) assert_trips(fk_history_restore(history, 0), "without an `edit` verb");
        if (way / 2 == 2) assert_trips(fk_server_tick(server), "without an `edit` verb");
        if (way / 2 == 3) assert_trips(world_checksum(c.world), "without an `edit` verb");
        fk_server_free(server);
        fk_history_free(history);
        fk_world_free(c.world);
    }
}

static void careless_step(void *context, fk_world *world, uint64_t tick) {
    const crowd *c = context;
    serial_edit(world, nth(c, 200), c->red)->edits++;
    if (tick == 3 || tick == 6) write_without_mark(c, tick == 6);
}

TEST(the_sync_test_names_a_write_with_no_mark) {
    crowd c = crowd_with_a_filled_bag();
    fk_history *history = history_of(&c, fk_heap(), 2);
    fk_string report;
    assert_ok(fk_string_init(&report, fk_heap(), 0));
    for (uint64_t tick = 0; tick < 9; tick++)
        assert_int_equal(fk_history_sync_test(history, tick, careless_step, &c, fk_heap(), &report),
                         tick == 3 || tick == 6 ? FK_MISMATCH : FK_OK);
    assert_string_equal(fk_string_c_str(&report),
                        "tick 4: 8v1.red: it is tracked, but was written without an `edit` verb"
                        "tick 7: 8v1.bag: it is tracked, but was written without an `edit` verb");
    assert_int_equal(serial_on(c.world, nth(&c, 200), c.red)->edits, 9);
    fk_string_free(&report);
    fk_history_free(history);
    fk_world_free(c.world);
}

TEST(changes_since_a_tick_are_told_by_their_outcome) {
    for (unsigned tracked = 0; tracked <= ALL_TRACKED; tracked += ALL_TRACKED) {
        const crowd c = crowd_of(400, tracked);
        fk_history *history = history_of(&c, fk_heap(), 4);
        const fk_entity edited = nth(&c, 100), touched = nth(&c, 200), destroyed = nth(&c, 300);
        assert_ok(fk_history_record(history, 5));
        serial_edit(c.world, edited, c.red)->edits = 8;
        serial_edit(c.world, touched, c.red)->edits = 0;
        assert_true(fk_world_destroy(c.world, destroyed));
        assert_true(fk_world_destroy(c.world, spawn_kind(&c, 1, false)));
        assert_ok(fk_history_record(history, 6));
        const fk_entity added = spawn_kind(&c, 1, false);
        const fk_entity entities[] = {destroyed, edited, added};
        const fk_change_kind kinds[] = {FK_CHANGE_REMOVED, FK_CHANGE_EDITED, FK_CHANGE_ADDED};
        fk_change change;
        assert_ok(fk_history_changes(&change, history, 5, c.red));
        for (size_t i = 0; i < 3; i++) {
            assert_true(fk_change_next(&change));
            assert_same_entity(change.entity, entities[i]);
            assert_int_equal(change.kind, kinds[i]);
        }
        assert_int_equal(serial_on(change.past, edited, c.red)->edits, 0);
        assert_false(fk_change_next(&change));
        assert_int_equal(fk_history_changes(&change, history, 4, c.red), FK_NOT_FOUND);
        assert_false(fk_change_next(&change));
        assert_int_equal(fk_history_changes(&change, history, 5, (fk_component){0}), FK_INVALID);
        fk_history_free(history);
        fk_world_free(c.world);
    }
}

TEST(one_history_sees_the_gaps_that_another_brings_back) {
    const crowd c = crowd_of(3, ALL_TRACKED);
    fk_history *first = history_of(&c, fk_heap(), 2), *second = history_of(&c, fk_heap(), 2);
    int_map bag;
    for (size_t row = 0; row < 2; row++) {
        assert_ok(int_map_edit(&bag, c.world, nth(&c, row), c.bag));
        assert_ok(int_map_reserve(&bag, 2000));
        for (uint32_t key = 0; key < 2000; key++) assert_ok(int_map_put(&bag, key, key));
    }
    assert_true(fk_world_remove(c.world, nth(&c, 0), c.bag));
    assert_ok(fk_history_record(first, 0));
    const uint64_t checksum = world_checksum(c.world);
    assert_true(fk_world_remove(c.world, nth(&c, 1), c.bag));
    assert_ok(fk_history_record(second, 0));
    assert_ok(fk_history_restore(first, 0));
    assert_ok(fk_history_record(second, 1));
    assert_int_equal(world_checksum(fk_history_world(second, 1)), checksum);
    fk_history_free(first);
    fk_history_free(second);
    fk_world_free(c.world);
}

TEST(a_visit_of_changes_outlasts_edits_and_other_readers) {
    const crowd c = crowd_of(1000, ALL_TRACKED);
    fk_history *history = history_of(&c, fk_heap(), 2);
    assert_ok(fk_history_record(history, 0));
    for (size_t row = 0; row < 1000; row += 100) serial_edit(c.world, nth(&c, row), c.red)->edits++;
    fk_change change;
    size_t count = 0;
    assert_ok(fk_history_changes(&change, history, 0, c.red));
    for (; fk_change_next(&change); count++) {
        (void)world_checksum(c.world);
        serial_edit(c.world, nth(&c, 900), c.red)->edits++;
    }
    assert_int_equal(count, 10);
    fk_batch past = fk_world_batches(change.past, &(fk_filter){.all = {c.red}});
    assert_true(fk_batch_next(&past));
    assert_null(serial_edit_array(&past, c.red));
    fk_history_free(history);
    fk_world_free(c.world);
}

TEST(a_record_that_lacks_memory_leaves_every_tick_as_it_was) {
    for (size_t ration = 0; ration < 40; ration++) {
        const crowd c = crowd_of(200, ALL_TRACKED & ~2U);
        strict_host host = {0};
        fk_history *history = history_of(&c, strict_allocator(&host), 4);
        uint64_t checksums[64], tick = 0;
        dice rng = {ration};
        host = (strict_host){true, ration, .relents = true, .live_blocks = host.live_blocks};
        for (uint32_t round = 0; round < 30; round++) {
            const uint64_t at = tick - roll(&rng, fk_min_size((size_t)tick, 2) + 1);
            if (roll(&rng, 2)) (void)fk_history_restore(history, at);
            for (uint32_t i = roll(&rng, 20 * round + 1); i > 0; i--)
                change_at_random(&c, &rng, false);
            const fk_status status = fk_history_record(history, at);
            assert_true(status == FK_OK || status == FK_NO_MEMORY);
            if (status == FK_OK) checksums[at] = world_checksum(c.world), tick = at + 1;
            for (size_t age = 0; round % 5 == 4 && age < fk_history_count(history); age++) {
                const fk_world *past = fk_history_world(history, fk_history_tick_at(history, age));
                if (past)
                    assert_int_equal(world_checksum(past),
                                     checksums[fk_history_tick_at(history, age)]);
            }
        }
        for (size_t age = 0; age < fk_history_count(history); age++) {
            assert_ok(fk_history_restore(history, fk_history_tick_at(history, age)));
            assert_int_equal(world_checksum(c.world), checksums[fk_history_tick_at(history, age)]);
        }
        assert_int_equal(host.refusals, host.requests > ration);
        fk_history_free(history);
        assert_int_equal(host.live_blocks, 0);
        fk_world_free(c.world);
    }
}

TEST(tracking_may_begin_late_in_a_world_of_any_home) {
    enum { SIZE = 300000 };
    unsigned char *buffer = memset(malloc(SIZE), 0xAB, SIZE);
    strict_host host = {0};
    const fk_world_options homes[] = {
        {.size = SIZE}, {SIZE, .allocator = strict_allocator(&host)}, {SIZE, .buffer = buffer}};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        fk_world *world = new_stage(&homes[i]);
        fk_history *history = NULL;
        fk_component id;
        const fk_component_options options = {FK_STRUCT_COMPONENT(serial), .is_singleton = true,
                                              .is_tracked = true};
        assert_ok(fk_history_create(&history, world, fk_heap(), 2));
        const fk_entity walker = spawn_walker(world, 1, 1);
        int_map bag = bag_of(world, walker);
        assert_ok(fk_world_reserve(world, FROZEN, 61500));
        assert_ok(fk_history_record(history, 0));
        assert_int_equal(fk_world_register(world, &options, &id), FK_FULL);
        assert_string_equal(fk_world_problem(world),
                            "\"serial\": there is no room to track it: the world is full");
        fk_world_compact(world);
        assert_ok(fk_world_register(world, &options, &id));
        assert_int_equal(fk_history_restore(history, 0), FK_FULL);
        assert_ok(fk_history_record(history, 1));
        const uint64_t before = world_checksum(world);
        serial_edit(world, fk_singleton(), id)->edits++;
        for (uint32_t key = 0; int_map_put(&bag, key, 1) == FK_OK;) key++;
        assert_int_not_equal(world_checksum(world), before);
        assert_ok(fk_history_restore(history, 1));
        assert_int_equal(world_checksum(world), before);
        fk_history_free(history);
        fk_world_free(world);
    }
    free(buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_history_keeps_one_copy_and_the_edits),
        cmocka_unit_test(a_history_gives_memory_back_once_the_large_ticks_are_gone),
        cmocka_unit_test(a_view_for_editing_marks_at_each_use),
        cmocka_unit_test(a_batch_is_marked_as_a_whole),
        cmocka_unit_test(verbs_that_do_not_mark_refuse_a_tracked_component),
        cmocka_unit_test(a_write_with_no_mark_is_an_assertion_in_whatever_goes_by_marks),
        cmocka_unit_test(the_sync_test_names_a_write_with_no_mark),
        cmocka_unit_test(changes_since_a_tick_are_told_by_their_outcome),
        cmocka_unit_test(one_history_sees_the_gaps_that_another_brings_back),
        cmocka_unit_test(a_visit_of_changes_outlasts_edits_and_other_readers),
        cmocka_unit_test(a_record_that_lacks_memory_leaves_every_tick_as_it_was),
        cmocka_unit_test(tracking_may_begin_late_in_a_world_of_any_home),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
