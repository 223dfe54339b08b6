// Where a world lives, and what its inner allocator promises.
#include "support/hosts.h"
#include "support/stage.h"

#include <firkin/any_map.h>

static size_t used_by(const fk_world *world) {
    return fk_world_bytes(world).size;
}

// Tries one of each call that takes room. A refusal must change nothing.
static size_t press(fk_world *world, dice *rng) {
    const uint64_t before = world_checksum(world);
    const fk_entity entity =
        fk_world_entity_at(world, SPOT, roll(rng, fk_world_count_of(world, SPOT)));
    fk_status status = FK_OK;
    int_map bag;
    switch (roll(rng, 5)) {
    case 0: {
        fk_entity fresh = fk_world_spawn(world);
        if (fresh.bits) (void)fk_world_add(world, fresh, SPOT, NULL);
        if (!fresh.bits) status = FK_FULL;
        break;
    }
    case 1: status = fk_world_add(world, entity, HERO, NULL); break;
    case 2: status = fk_world_add(world, entity, BAG, NULL); break;
    case 3: status = fk_world_set_parent(world, entity, fk_world_entity_at(world, SPOT, 0)); break;
    default:
        if (int_map_on(&bag, world, entity, BAG) == FK_OK)
            status = int_map_put(&bag, roll(rng, 1000), 1);
    }
    assert_true(status == FK_OK || status == FK_EXISTS || status == FK_INVALID ||
                status == FK_FULL);
    if (status != FK_OK) assert_int_equal(world_checksum(world), before);
    return status == FK_FULL;
}

TEST(a_full_world_refuses_and_stays_whole_wherever_it_lives) {
    for (size_t size = 9000; size < 16000; size += 997) {
        strict_host host = {.is_single = true};
        unsigned char *buffer = malloc(size + 1);
        const fk_world_options homes[] = {{.size = size},
                                          {size, .allocator = strict_allocator(&host)},
                                          {size, .buffer = buffer + 1}};
        uint64_t checksums[3];
        for (size_t i = 0; i < 3; i++) {
            fk_world *world = new_stage(&homes[i]);
            dice rng = {size};
            spawn_walker(world, 0, 0);
            for (size_t refusals = 0; refusals < 100;) refusals += press(world, &rng);
            assert_true(used_by(world) < size);
            fk_save_free(save_of(&(fk_save_contents){.world = world}));
            checksums[i] = world_checksum(world);
            fk_world_free(world);
        }
        assert_int_equal(checksums[0], checksums[1]);
        assert_int_equal(host.requests, 1);
        assert_int_equal(host.live_blocks, 0);
        free(buffer);
    }
}

TEST(creation_refuses_what_cannot_be) {
    fk_world *world = NULL;
    char buffer[2000];
    strict_host broke = {.is_rationed = true};
    for (size_t size = 1; size < 1400; size += 7)
        assert_int_equal(fk_world_create(&world, &(fk_world_options){size, .buffer = buffer}),
                         FK_FULL);
    assert_int_equal(fk_world_create(&world, &(fk_world_options){.buffer = buffer}), FK_INVALID);
    assert_int_equal(
        fk_world_create(&world, &(fk_world_options){.allocator = strict_allocator(&broke)}),
        FK_NO_MEMORY);
    assert_int_equal(fk_world_create(&world, &(fk_world_options){.size = FK_MAX_WORLD_SIZE + 1U}),
                     FK_TOO_LARGE);
    assert_int_equal(
        fk_world_create(&world, &(fk_world_options){.max_components = FK_MAX_COMPONENTS + 1}),
        FK_TOO_LARGE);
    assert_null(world);
}

TEST(freed_neighbours_coalesce_in_any_order) {
    enum { COUNT = 200 };
    fk_world *world = new_stage(NULL);
    fk_entity entities[COUNT];
    for (size_t i = 0; i < COUNT; i++) entities[i] = spawn_walker(world, 0, 0);
    for (size_t i = 0; i < COUNT; i++) assert_true(fk_world_remove(world, entities[i], BAG));
    const size_t bare = used_by(world);
    for (size_t step = 1; step < COUNT; step += 42) {
        int_map bag;
        for (size_t i = 0; i < COUNT; i++)
            assert_ok(int_map_add_to(&bag, world, entities[i], BAG,
                                     &(fk_options){.capacity = 1 + i * step % 300}));
        assert_true(used_by(world) > 10 * bare);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(
                fk_world_remove(world, entities[i * (step % 5 ? step : step + 2) % COUNT], BAG));
        assert_int_equal(used_by(world), bare);
    }
    fk_world_free(world);
}

TEST(endless_churn_keeps_the_used_part_bounded) {
    enum { COUNT = 300 };
    fk_world *world = new_stage(NULL);
    fk_entity entities[COUNT] = {{0}};
    dice rng = {3};
    size_t most_live = 0, most_used = 0;
    for (int round = 0; round < 40000; round++) {
        fk_entity *entity = &entities[roll(&rng, COUNT)];
        fk_world_destroy(world, *entity);
        *entity = spawn_walker(world, 0, roll(&rng, 1U << roll(&rng, 8)));
        most_used = fk_max_size(most_used, used_by(world));
        if (round % 50 == 0)
            most_live = fk_max_size(most_live, fk_world_size_of(world, BAG) +
                                                   fk_world_size_of(world, SPOT) +
                                                   fk_world_size_of(world, (fk_component){0}));
    }
    assert_true(most_used < most_live * 3 / 2);
    fk_world_free(world);
}

TEST(compaction_closes_the_gaps_and_keeps_the_state_and_the_alignment) {
    fk_world *world = new_stage(NULL);
    fk_component notes =
        registered(world, (fk_component_options){.name = "notes", .type = fk_any_map_type()});
    fk_any_map map;
    for (uint32_t i = 0; i < 2000; i++)
        assert_ok(fk_any_map_add_to(&map, world, spawn_walker(world, 0, i % 30), notes,
                                    &(fk_options){.align = (size_t)8 << i % 4}));
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
        if ((uint32_t)q.entity.bits % 7 != 0 || (uint32_t)q.entity.bits > 700)
            fk_world_destroy(world, q.entity);
    const uint64_t before = world_checksum(world);
    const size_t sprawl = used_by(world);
    fk_world_compact(world);
    assert_int_equal(world_checksum(world), before);
    assert_true(used_by(world) < sprawl / 4);

    size_t listed = 0, blocks = 0;
    for (fk_component c = {0}; c.index <= notes.index; c.index++)
        listed += fk_world_size_of(world, c);
    for (fk_query q = fk_world_query(world, &notes, 1); fk_query_next(&q);) {
        assert_ok(fk_any_map_on(&map, world, q.entity, notes));
        assert_ok(fk_any_map_check(&map));
        int_map bag = bag_of(world, q.entity);
        blocks += int_map_bytes(&bag).size;
    }
    // What is not listed is the block's header, and a chunk's header and padding.
    assert_in_range(used_by(world) - listed, 4000, 4200 + 220 * 8 + 100 * 56);
    assert_in_range(fk_world_size_of(world, BAG), blocks + 800, blocks + 4200);
    assert_int_equal(fk_world_size_of(world, HERO), 0);
    fk_world_free(world);
}

TEST(reserved_room_is_filled_without_moving) {
    fk_world *world = new_stage(NULL);
    assert_ok(fk_world_reserve(world, (fk_component){0}, 1000));
    assert_ok(fk_world_reserve(world, SPOT, 1000));
    const spot *first = spot_on(world, spawn_walker(world, 0, 0), SPOT);
    for (int i = 1; i < 1000; i++) spawn_walker(world, 0, 0);
    assert_ptr_equal(spot_data(world, SPOT), first);
    assert_int_equal(fk_world_reserve(world, HERO, 100000000), FK_FULL);
    assert_int_equal(fk_world_reserve(world, HERO, SIZE_MAX), FK_TOO_LARGE);
    assert_ok(fk_world_add(world, fk_singleton(), HERO, NULL));
    fk_world_free(world);
}

TEST(a_refusal_gives_back_the_room_that_it_took) {
    static const fk_field bytes = {"bytes", FK_DATA_UNSIGNED, 0, 1, .length = 30000};
    static const fk_schema huge = {"huge", 30000, 1, &bytes, 1, .defaults = NULL};
    fk_world *world = new_stage(&(fk_world_options){30000, .max_components = 6}),
             *large = new_stage(NULL);
    fk_entity entities[300];
    fk_component component;
    for (size_t i = 0; i < 300; i++) entities[i] = spawn_walker(large, 0, 8);
    spawn_walker(world, 0, 0);
    fk_world_compact(world);
    const size_t used = used_by(world);
    assert_int_equal(fk_world_reserve(world, HERO, 4000), FK_FULL);
    assert_int_equal(fk_world_register(world,
                                       &(fk_component_options){"huge", &huge, .is_singleton = true},
                                       &component),
                     FK_FULL);
    assert_string_equal(fk_world_problem(world),
                        "\"huge\": the singleton cannot be given its default: the world is full");
    assert_int_equal(used_by(world), used);
    assert_int_equal(
        fk_world_size_of(world, registered(world, (fk_component_options){.name = "next"})), 0);

    const size_t spots = fk_world_size_of(world, SPOT);
    assert_int_equal(fk_world_copy_entities(world, large, entities, 300), FK_FULL);
    assert_int_equal(fk_world_size_of(world, SPOT), spots);
    spawn_walker(world, 0, 300);
    fk_world_free(world);
    fk_world_free(large);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_world_refuses_and_stays_whole_wherever_it_lives),
        cmocka_unit_test(creation_refuses_what_cannot_be),
        cmocka_unit_test(freed_neighbours_coalesce_in_any_order),
        cmocka_unit_test(endless_churn_keeps_the_used_part_bounded),
        cmocka_unit_test(compaction_closes_the_gaps_and_keeps_the_state_and_the_alignment),
        cmocka_unit_test(reserved_room_is_filled_without_moving),
        cmocka_unit_test(a_refusal_gives_back_the_room_that_it_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
