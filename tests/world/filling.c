// How full a world gets before it refuses, and what it gives back when it shrinks.
#define _DEFAULT_SOURCE // NOLINT: for mincore().
#include "support/crowd.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

// Adds one component, and checks that no other struct or container has moved.
static bool add_in_place(const crowd *c, fk_entity entity, size_t which, fk_entity first) {
    const void *before[CROWD_COMPONENTS] = {0};
    int_map bag = {0};
    for (size_t pass = 0; pass < 2; pass++) {
        if (pass == 1 && which < CROWD_COMPONENTS &&
            fk_world_add(c->world, entity, c->ids[which], NULL) != FK_OK)
            return false;
        if (pass == 1 && which == CROWD_COMPONENTS && !fk_world_spawn(c->world).bits) return false;
        for (size_t i = 0; i < CROWD_COMPONENTS; i++) {
            const bool is_bag = int_map_on(&bag, c->world, first, c->ids[i]) == FK_OK;
            const void *now =
                is_bag ? int_map_bytes(&bag).data : fk_world_get(c->world, first, c->ids[i]);
            if (pass == 1 && (i != which || is_bag)) assert_ptr_equal(now, before[i]);
            before[i] = now;
        }
    }
    return true;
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
        cmocka_unit_test(filling_up_leaves_reserved_room_and_a_history_alone),
        cmocka_unit_test(a_compaction_gives_pages_back_and_a_restore_takes_them_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
