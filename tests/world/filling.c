// How full a world gets before it refuses, and what it gives back when it shrinks.
#define _DEFAULT_SOURCE // NOLINT: for mincore().
#include "support/crowd.h"

#include <firkin/import.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

// Adds one component or spawns, and checks that no struct or container has moved but those that
// have gained a row.
static bool add_in_place(const crowd *c, fk_entity entity, size_t which, fk_entity first) {
    const void *before[CROWD_COMPONENTS] = {0};
    int_map bag = {0};
    bool is_added = true;
    for (size_t pass = 0; pass < 2; pass++) {
        if (pass == 1 && which < CROWD_COMPONENTS &&
            fk_world_add(c->world, entity, c->ids[which], NULL) != FK_OK)
            is_added = false;
        if (pass == 1 && which == CROWD_COMPONENTS) is_added = fk_world_spawn(c->world).bits != 0;
        for (size_t i = 0; i < CROWD_COMPONENTS; i++) {
            const bool is_bag = int_map_on(&bag, c->world, first, c->ids[i]) == FK_OK;
            const void *now =
                is_bag ? int_map_bytes(&bag).data : fk_world_get(c->world, first, c->ids[i]);
            if (pass == 1 && (i != which || is_bag || !is_added)) assert_ptr_equal(now, before[i]);
            before[i] = now;
        }
    }
    return is_added;
}

// Returns how many percent of the world the entities take in the end.
static size_t fill(const crowd *c, size_t size, unsigned kind) {
    const fk_entity first = spawn_kind(c, kind, false);
    for (fk_entity entity = first; add_in_place(c, entity, CROWD_COMPONENTS, first);) {
        entity.bits++;
        size_t i = 0;
        while (i < CROWD_COMPONENTS && (!(kind >> i & 1) || add_in_place(c, entity, i, first))) i++;
        if (i < CROWD_COMPONENTS) break;
    }
    fk_save_free(save_of(&(fk_save_contents){.world = c->world}));
    fk_world_compact(c->world);
    return fk_world_bytes(c->world).size * 100 / size;
}

TEST(a_world_fills_to_nine_tenths_and_moves_nothing_that_a_game_may_point_at) {
    static const unsigned kinds[] = {8, 1 | 32, 7 | 32, 7 | 8 | 16 | 32};
    for (size_t size = 1500000; size < 3000000; size += 377777)
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            const crowd c = new_crowd((crowd_options){.size = size});
            assert_in_range(fill(&c, size, kinds[i]), 90, 100);
            fk_world_free(c.world);
        }
}

TEST(a_world_of_a_few_large_arrays_fills_to_nine_tenths) {
    static const char *const names[] = {"a", "b", "c"};
    static const fk_field words = {"words", FK_DATA_UNSIGNED, .size = 4, .length = 64};
    static const fk_schema schema = {
        .name = "large", .fields = &words, .field_count = 1, .size = 256, .align = 4};
    for (size_t size = 1500000; size < 4000000; size += size / 9)
        for (uint32_t count = 2; count <= COUNT_OF(names); count++) {
            fk_world *world = NULL;
            assert_ok(fk_world_create(&world, &(fk_world_options){size, .max_components = 4}));
            for (size_t i = 0; i < count; i++)
                (void)registered(world, (fk_component_options){names[i], .schema = &schema});
            for (bool fits = true; fits;) {
                const fk_entity entity = fk_world_spawn(world);
                for (fk_component id = {1}; fits && id.index <= count; id.index++)
                    fits = fk_world_add(world, entity, id, NULL) == FK_OK;
            }
            fk_world_compact(world);
            assert_in_range(fk_world_bytes(world).size, size / 10 * 9, size);
            fk_world_free(world);
        }
}

static size_t spawn_until_full(const crowd *c, unsigned kind) {
    size_t count = 0;
    for (fk_entity entity; (entity = fk_world_spawn(c->world)).bits; count++)
        for (size_t i = 0; i < CROWD_COMPONENTS; i++)
            if (kind >> i & 1 && fk_world_add(c->world, entity, c->ids[i], NULL) != FK_OK)
                return count;
    return count;
}

TEST(a_replay_finds_the_world_full_at_the_same_step_and_a_refusal_moves_nothing) {
    for (size_t size = 200000; size < 600000; size += 33333) {
        const crowd c = new_crowd((crowd_options){.size = size});
        const fk_entity first = spawn_kind(&c, 1 | 2 | 8, false);
        fk_history *history = NULL;
        assert_ok(fk_history_create(&history, c.world, fk_heap(), 1));
        assert_ok(fk_history_record(history, 0));
        const size_t count = spawn_until_full(&c, 1 | 8);
        for (int replay = 0; replay < 6; replay++) {
            assert_ok(fk_history_restore(history, 0));
            assert_int_equal(spawn_until_full(&c, 1 | 8), count);
        }
        for (fk_entity entity = {first.bits + 1}; add_in_place(&c, entity, 1, first);)
            entity.bits++;
        fk_history_free(history);
        fk_world_free(c.world);
    }
}

TEST(a_batch_keeps_its_entities_while_room_is_reclaimed) {
    for (size_t size = 200000; size < 600000; size += 33333) {
        const crowd c = new_crowd((crowd_options){.size = size});
        for (size_t i = 0; i < 1000; i++) (void)spawn_kind(&c, 1, false);
        fk_batch b = fk_world_batches(c.world, &(fk_filter){.all = {c.red}});
        assert_true(fk_batch_next(&b));
        const serial *all = serial_array(&b, c.red);
        (void)spawn_until_full(&c, 2 | 8 | 32);
        for (size_t i = 0; i < b.count; i++)
            assert_int_equal((uint32_t)fk_batch_entity(&b, i).bits, all[i].slot);
        fk_world_free(c.world);
    }
}

TEST(other_calls_get_the_room_that_the_arrays_have_taken) {
    enum { SIZE = 3000000 };
    for (int call = 0; call < 3; call++) {
        const crowd c = new_crowd((crowd_options){.size = SIZE});
        for (size_t i = 0; i < SIZE / 165 * 7 / 10; i++) (void)spawn_kind(&c, 1 | 2 | 8, false);
        const fk_spawn_column columns[] = {{c.red, NULL}, {c.green, NULL}, {c.large, NULL}};
        fk_status status = FK_OK;
        int_map bag;
        for (size_t row = 0; status == FK_OK; row++) {
            const fk_entity entity = fk_world_entity_at(c.world, c.red, row);
            if (call == 0)
                status = fk_world_spawn_many(c.world, 50,
                                             &(fk_spawn_options){columns, .column_count = 3}, NULL);
            if (call > 0)
                status = int_map_add_to(&bag, c.world, entity, c.bag,
                                        call == 1 ? &(fk_options){.capacity = 30} : NULL);
            for (uint32_t key = 0; call == 2 && key < 30 && status == FK_OK; key++)
                status = int_map_put(&bag, key, key);
        }
        assert_int_equal(status, FK_FULL);
        fk_world_compact(c.world);
        assert_in_range(fk_world_bytes(c.world).size, SIZE / 10 * 9, SIZE);
        fk_world_free(c.world);
    }
}

TEST(imports_copies_and_reservations_get_that_room_too) {
    enum { SIZE = 3000000, COUNT = SIZE / 165 / 2, BAG_SIZE = 1000 };
    for (int call = 0; call < 3; call++) {
        const crowd c = new_crowd((crowd_options){.size = SIZE}),
                    other = new_crowd((crowd_options){0});
        for (size_t i = 0; i < COUNT; i++) (void)spawn_kind(&c, 1 | 2 | 8, false);
        assert_in_range(fk_world_bytes(c.world).size, SIZE / 10 * 9, SIZE);
        fk_status status = FK_OK;
        fk_problem problem = {"untouched"};
        for (size_t n = 1; status == FK_OK; n++) {
            assert_string_equal(problem.text, "untouched");
            const fk_entity entity = spawn_kind(&other, 1 | 2 | 8, false);
            int_map bag;
            assert_ok(int_map_add_to(&bag, other.world, entity, other.bag,
                                     &(fk_options){.capacity = BAG_SIZE}));
            if (call == 0)
                status = fk_world_import(c.world, other.world,
                                         &(fk_import_options){&entity, .root_count = 1}, fk_heap(),
                                         NULL, &problem);
            if (call == 1) status = fk_world_copy_entities(c.world, other.world, &entity, 1);
            if (call == 2) status = fk_world_reserve(c.world, c.blue, n * 500);
        }
        assert_int_equal(status, FK_FULL);
        if (call == 0) assert_string_equal(problem.text, fk_status_text(FK_FULL));
        const size_t reserved = fk_world_size_of(c.world, c.blue);
        fk_world_compact(c.world);
        // A reservation is two arrays, which need gaps of their own.
        assert_in_range(fk_world_bytes(c.world).size + reserved, SIZE / 10 * (call == 2 ? 7 : 9),
                        SIZE);
        fk_world_free(c.world);
        fk_world_free(other.world);
    }
}

static void ask_for_too_much(const crowd *c, const crowd *level, const fk_entity *all, int call) {
    const size_t count = fk_world_entity_count(level->world);
    const fk_spawn_column column = {c->large, NULL};
    assert_int_equal(
        call == 0   ? fk_world_import(c->world, level->world, NULL, fk_heap(), NULL, NULL)
        : call == 1 ? fk_world_copy_entities(c->world, level->world, all, count)
        : call == 2 ? fk_world_reserve(c->world, c->large, count)
                    : fk_world_spawn_many(c->world, count,
                                          &(fk_spawn_options){&column, .column_count = 1}, NULL),
        FK_FULL);
}

TEST(requests_that_are_too_large_take_no_room_from_small_ones) {
    enum { SIZE = 1500000, LEVEL = 15000 };
    static fk_entity all[LEVEL];
    const crowd level = new_crowd((crowd_options){0});
    for (size_t i = 0; i < LEVEL; i++) all[i] = spawn_kind(&level, 1 | 8, false);
    for (size_t held = 100; held < 8000; held += 3700)
        for (int call = 0; call < 4; call++) {
            const crowd c = new_crowd((crowd_options){.size = SIZE});
            assert_ok(fk_world_reserve(c.world, call % 2 ? c.red : (fk_component){0}, 200));
            for (size_t i = 0; i < held; i++) (void)spawn_kind(&c, 1 | 8, false);
            for (size_t frame = 0; frame < 20; frame++) {
                ask_for_too_much(&c, &level, all, call);
                (void)spawn_kind(&c, 1 | 8, false);
            }
            (void)spawn_until_full(&c, 1 | 8);
            fk_world_compact(c.world);
            // A refusal may move an array of structs, and so leave a gap that stays.
            assert_in_range(fk_world_bytes(c.world).size, SIZE / 100 * 85, SIZE);
            fk_world_free(c.world);
        }
    fk_world_free(level.world);
}

TEST(a_world_that_is_a_third_full_keeps_its_snapshots_short) {
    static const unsigned kinds[] = {1, 8, 1 | 8, 7 | 8 | 16 | 32};
    for (size_t size = 1500000; size < 3000000; size += size / 12)
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            const crowd c = new_crowd((crowd_options){.size = size});
            while (fk_world_bytes(c.world).size < size / 10 * 9)
                (void)spawn_kind(&c, kinds[i], false);
            fk_world_compact(c.world);
            assert_in_range(fk_world_bytes(c.world).size, size / 3, size);
            fk_world_free(c.world);
        }
}

TEST(a_refusal_to_spawn_many_leaves_reserved_room_as_it_is) {
    const crowd c = new_crowd((crowd_options){.size = 1000000});
    assert_ok(fk_world_reserve(c.world, c.red, 3000));
    assert_ok(fk_world_reserve(c.world, (fk_component){0}, 3000));
    const size_t of_entities = fk_world_size_of(c.world, (fk_component){0}),
                 of_reds = fk_world_size_of(c.world, c.red);
    const fk_spawn_column columns[] = {{c.red, NULL}, {c.large, NULL}};
    assert_int_equal(
        fk_world_spawn_many(c.world, 20000, &(fk_spawn_options){columns, .column_count = 2}, NULL),
        FK_FULL);
    assert_int_equal(fk_world_size_of(c.world, (fk_component){0}), of_entities);
    assert_int_equal(fk_world_size_of(c.world, c.red), of_reds);
    fk_world_free(c.world);
}

TEST(filling_up_leaves_reserved_room_and_a_history_alone) {
    const crowd c = new_crowd((crowd_options){.tracked = ALL_TRACKED, .size = 1000000});
    fk_history *history = NULL;
    assert_ok(fk_history_create(&history, c.world, fk_heap(), 2));
    assert_ok(fk_world_reserve(c.world, c.blue, 5000));
    const size_t reserved = fk_world_size_of(c.world, c.blue);
    uint64_t tick = 0, checksum = 0;
    for (fk_entity entity; (entity = fk_world_spawn(c.world)).bits &&
                           fk_world_add(c.world, entity, c.large, NULL) == FK_OK &&
                           fk_world_add(c.world, entity, c.red, NULL) == FK_OK;) {
        if (entity.bits % 256) continue;
        assert_ok(fk_history_record(history, ++tick));
        checksum = world_checksum(c.world);
    }
    assert_int_equal(fk_world_size_of(c.world, c.blue), reserved);
    assert_ok(fk_history_restore(history, tick));
    assert_int_equal(world_checksum(c.world), checksum);
    fk_history_free(history);
    fk_world_free(c.world);
}

#ifdef __linux__
static size_t resident_bytes(fk_bytes block) {
    static unsigned char pages[1 << 14];
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), count = block.size / page;
    assert_in_range(count, 1, sizeof pages);
    assert_int_equal(
        mincore((char *)block.data - (uintptr_t)block.data % page, count * page, pages), 0);
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += pages[i] & 1;
    return sum * page;
}
#endif

TEST(a_compaction_gives_pages_back_and_a_restore_takes_them_again) {
    for (unsigned tracked = 0; tracked <= ALL_TRACKED; tracked += ALL_TRACKED) {
        const crowd c = new_crowd((crowd_options){.tracked = tracked});
        fk_history *history = NULL;
        assert_ok(fk_history_create(&history, c.world, fk_heap(), 2));
        for (size_t i = 0; i < 40000; i++) (void)spawn_kind(&c, 8 | 32, false);
        const uint64_t before = world_checksum(c.world);
        assert_ok(fk_history_record(history, 0));
        FK_UNUSED const fk_bytes peak = fk_world_bytes(c.world);
        while (fk_world_entity_count(c.world) > 100)
            assert_true(fk_world_destroy(c.world, fk_world_entity_at(c.world, c.large, 100)));
        fk_world_compact(c.world);
#ifdef __linux__
        assert_in_range(resident_bytes(peak), 0, peak.size / 6);
#endif
        assert_ok(fk_history_record(history, 1));
        assert_ok(fk_history_restore(history, 0));
        assert_int_equal(world_checksum(c.world), before);
        assert_ok(fk_history_record(history, 1));
        fk_history_free(history);
        fk_world_free(c.world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_fills_to_nine_tenths_and_moves_nothing_that_a_game_may_point_at),
        cmocka_unit_test(a_world_of_a_few_large_arrays_fills_to_nine_tenths),
        cmocka_unit_test(
            a_replay_finds_the_world_full_at_the_same_step_and_a_refusal_moves_nothing),
        cmocka_unit_test(a_batch_keeps_its_entities_while_room_is_reclaimed),
        cmocka_unit_test(other_calls_get_the_room_that_the_arrays_have_taken),
        cmocka_unit_test(imports_copies_and_reservations_get_that_room_too),
        cmocka_unit_test(requests_that_are_too_large_take_no_room_from_small_ones),
        cmocka_unit_test(a_world_that_is_a_third_full_keeps_its_snapshots_short),
        cmocka_unit_test(a_refusal_to_spawn_many_leaves_reserved_room_as_it_is),
        cmocka_unit_test(filling_up_leaves_reserved_room_and_a_history_alone),
        cmocka_unit_test(a_compaction_gives_pages_back_and_a_restore_takes_them_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
