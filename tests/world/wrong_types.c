// Without assertions, a typed verb that is given another component's id reaches nothing.
#ifndef NDEBUG
#define NDEBUG
#endif
#include "support/family.h"
#include "support/stage.h"

// Only its name tells it from a spot.
typedef struct spat {
    float x;
    int8_t floor;
} spat;

static const fk_field spat_fields[] = {FK_FIELD_F32(spat, x), FK_FIELD_I8(spat, floor)};
FK_SCHEMA(spat, spat_fields);
FK_COMPONENT(spat);

static const fk_component unregistered[] = {{0}, {5}, {257}, {UINT32_MAX}};

static void assert_no_spat(const fk_world *world, fk_entity entity, fk_component component) {
    assert_null(spat_on(world, entity, component));
    assert_null(spat_data(world, component));
    const fk_component terms[] = {SPOT, HERO, BAG, FROZEN};
    for (size_t count = 0; count <= COUNT_OF(terms); count += 2) {
        fk_query q = fk_world_query(world, terms, count);
        assert_true(fk_query_next(&q));
        assert_null(spat_in(&q, component));
        assert_ptr_equal(spot_in(&q, SPOT), fk_world_get(world, entity, SPOT));
    }
}

TEST(a_struct_is_not_found_under_another_components_id) {
    fk_world *world = new_stage(NULL);
    const fk_entity entity = spawn_walker(world, 1, 1);
    assert_ok(fk_world_add(world, entity, HERO, NULL));
    assert_ok(fk_world_add(world, entity, FROZEN, NULL));
    assert_ok(fk_world_set_parent(world, fk_world_spawn(world), entity));
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    const fk_world *worlds[] = {world, fk_save_describe(save).world};
    for (size_t w = 0; w < COUNT_OF(worlds); w++) {
        for (fk_component c = SPOT; c.index <= FROZEN.index; c.index++)
            assert_no_spat(worlds[w], entity, c);
        for (size_t i = 0; i < COUNT_OF(unregistered); i++)
            assert_no_spat(worlds[w], entity, unregistered[i]);
        assert_non_null(hero_on(worlds[w], entity, HERO));
    }
    fk_save_free(save);
    fk_world_free(world);
}

TEST(a_struct_is_not_added_under_another_components_id) {
    fk_world *world = new_stage(NULL);
    const fk_entity entity = fk_world_spawn(world);
    const uint64_t before = world_checksum(world);
    for (fk_component c = SPOT; c.index <= FROZEN.index; c.index++)
        assert_int_equal(spat_add_to(world, entity, c, (spat){1, 2}), FK_MISMATCH);
    for (size_t i = 0; i < COUNT_OF(unregistered); i++)
        assert_int_equal(spat_add_to(world, entity, unregistered[i], (spat){1, 2}), FK_INVALID);
    assert_int_equal(world_checksum(world), before);
    fk_world_free(world);
}

TEST(a_copy_of_a_schema_names_the_same_type) {
    fk_world *world = new_stage(NULL);
    char name[] = "spat";
    fk_schema copy = spat_schema;
    copy.name = name;
    const fk_component spats = registered(world, (fk_component_options){"spats", .schema = &copy});
    assert_ok(spat_add_to(world, fk_singleton(), spats, (spat){1, 2}));
    assert_int_equal(spat_on(world, fk_singleton(), spats)->floor, 2);
    fk_world_free(world);
}

TEST(a_container_is_refused_under_another_components_id) {
    fk_world *world = new_stage(NULL);
    const fk_entity entities[] = {spawn_walker(world, 1, 1), fk_world_spawn(world)};
    word_set set;
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        for (fk_component c = SPOT; c.index <= FROZEN.index; c.index++) {
            assert_int_equal(word_set_on(&set, world, entities[i], c), FK_MISMATCH);
            assert_int_equal(word_set_add_to(&set, world, entities[i], c, NULL), FK_MISMATCH);
        }
    }
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_struct_is_not_found_under_another_components_id),
        cmocka_unit_test(a_struct_is_not_added_under_another_components_id),
        cmocka_unit_test(a_copy_of_a_schema_names_the_same_type),
        cmocka_unit_test(a_container_is_refused_under_another_components_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
