// Entities, their families and their components.
#include "support/family.h"
#include "support/stage.h"

static const fk_entity nobody = {0};

TEST(a_destroyed_id_stays_stale_when_its_slot_is_reused) {
    fk_world *world = new_stage(NULL);
    fk_entity old = spawn_walker(world, 1, 3);
    assert_ok(fk_world_set_owner(world, old, 2));
    assert_true(fk_world_destroy(world, old));
    fk_entity next = fk_world_spawn(world);
    assert_int_equal((uint32_t)next.bits, (uint32_t)old.bits);
    assert_int_equal(fk_world_owner(world, next), FK_NO_OWNER);
    assert_false(fk_world_has(world, next, BAG));
    assert_ok(spot_add_to(world, next, SPOT, (spot){0, 2}));

    const fk_entity strangers[] = {old, nobody, {UINT64_MAX}, {next.bits | FK_ENTITY_LOCAL}};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        assert_false(fk_world_is_alive(world, strangers[i]));
        assert_null(spot_on(world, strangers[i], SPOT));
        assert_false(fk_world_remove(world, strangers[i], SPOT));
        assert_false(fk_world_destroy(world, strangers[i]));
        assert_int_equal(fk_world_add(world, strangers[i], FROZEN, NULL), FK_NOT_FOUND);
        assert_int_equal(fk_world_set_owner(world, strangers[i], 1), FK_NOT_FOUND);
    }
    assert_int_equal(fk_world_entity_count(world), 1);
    fk_world_free(world);
}

TEST(local_entities_leave_the_shared_ids_alone) {
    fk_world *server = new_stage(NULL), *client = new_stage(NULL);
    for (int i = 0; i < 600; i++) {
        fk_entity own = fk_world_spawn_local(client), shared = fk_world_spawn(client);
        assert_true(fk_entity_is_local(own));
        assert_false(fk_entity_is_local(shared));
        assert_same_entity(shared, fk_world_spawn(server));
        assert_ok(spot_add_to(client, own, SPOT, (spot){1, 0}));
        assert_ok(spot_add_to(client, shared, SPOT, (spot){2, 0}));
    }
    size_t visited = 0;
    for (fk_query q = fk_world_query(client, &SPOT, 1); fk_query_next(&q); visited++)
        assert_int_equal(spot_in(&q, SPOT)->x, fk_entity_is_local(q.entity) ? 1 : 2);
    assert_int_equal(visited, 1200);
    fk_world_free(server);
    fk_world_free(client);
}

TEST(children_keep_the_order_of_their_arrival) {
    fk_world *world = new_stage(NULL);
    fk_entity parent = fk_world_spawn(world), children[3];
    for (size_t i = 0; i < 3; i++)
        assert_ok(fk_world_set_parent(world, children[i] = fk_world_spawn(world), parent));
    assert_ok(fk_world_set_parent(world, children[1], parent));
    assert_ok(fk_world_set_parent(world, children[0], nobody));
    assert_ok(fk_world_set_parent(world, children[0], parent));
    fk_entity at = fk_world_first_child(world, parent);
    for (size_t i = 1; i <= 3; i++, at = fk_world_next_sibling(world, at))
        assert_same_entity(at, children[i % 3]);
    assert_same_entity(at, nobody);
    assert_same_entity(fk_world_next_sibling(world, parent), nobody);

    assert_int_equal(fk_world_set_parent(world, parent, children[2]), FK_INVALID);
    assert_int_equal(fk_world_set_parent(world, children[2], children[2]), FK_INVALID);
    assert_int_equal(fk_world_set_parent(world, parent, (fk_entity){99}), FK_NOT_FOUND);
    fk_world_free(world);
}

TEST(destroying_the_root_of_a_deep_chain_frees_all_of_it) {
    enum { DEPTH = 200000 };
    fk_world *world = new_stage(NULL);
    fk_entity bystander = spawn_walker(world, 1, 0), root = fk_world_spawn(world), leaf = root;
    for (int i = 0; i < DEPTH / 2; i++) {
        fk_entity below = fk_world_spawn(world), above = fk_world_spawn(world);
        assert_ok(fk_world_set_parent(world, below, leaf));
        assert_ok(fk_world_set_parent(world, root, above));
        assert_ok(fk_world_add(world, below, BAG, NULL));
        leaf = below;
        root = above;
    }
    fk_save_free(save_of(&(fk_save_contents){.world = world}));
    assert_true(fk_world_destroy(world, root));
    assert_false(fk_world_is_alive(world, leaf));
    assert_int_equal(fk_world_entity_count(world), 1);
    assert_int_equal(fk_world_count_of(world, BAG), 1);
    assert_same_entity(fk_world_entity_at(world, BAG, 0), bystander);
    fk_world_free(world);
}

TEST(structs_are_one_array_whose_last_fills_a_gap) {
    fk_world *world = new_stage(NULL);
    fk_entity entities[4];
    assert_null(spot_data(world, SPOT));
    for (int i = 0; i < 4; i++) entities[i] = spawn_walker(world, i, 0);
    assert_int_equal(spot_add_to(world, entities[0], SPOT, (spot){0, 7}), FK_EXISTS);
    assert_true(fk_world_remove(world, entities[1], SPOT));
    const int order[] = {0, 3, 2};
    assert_int_equal(fk_world_count_of(world, SPOT), 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(spot_data(world, SPOT)[i].floor, order[i]);
        assert_same_entity(fk_world_entity_at(world, SPOT, i), entities[order[i]]);
    }
    assert_same_entity(fk_world_entity_at(world, SPOT, 3), nobody);
    fk_world_free(world);
}

TEST(a_struct_can_be_added_from_another_entity_across_growth) {
    fk_world *world = new_stage(NULL);
    fk_entity first = spawn_walker(world, 5, 2);
    for (int i = 0; i < 500; i++) {
        fk_entity copy = fk_world_spawn(world);
        assert_ok(fk_world_add(world, copy, BAG, NULL));
        assert_ok(fk_world_add(world, copy, SPOT, spot_on(world, first, SPOT)));
        assert_int_equal(spot_on(world, copy, SPOT)->floor, 5);
    }
    fk_world_free(world);
}

typedef struct lane {
    FK_ALIGNAS(64) uint32_t laps[16];
} lane;

static const fk_field lane_fields[] = {FK_FIELD_ARRAY(lane, laps, U32)};
static const lane usual_lane = {{3}};
FK_SCHEMA_WITH_DEFAULTS(lane, lane_fields, usual_lane);
FK_COMPONENT(lane);

TEST(a_singleton_starts_with_its_default_and_cannot_be_destroyed) {
    fk_world *world = new_stage(NULL);
    fk_component race = registered(
        world,
        (fk_component_options){.name = "race", .schema = &lane_schema, .is_singleton = true});
    assert_int_equal(lane_on(world, fk_singleton(), race)->laps[0], 3);
    assert_int_equal((uintptr_t)lane_on(world, fk_singleton(), race) % 64, 0);
    assert_false(fk_world_destroy(world, fk_singleton()));
    assert_int_equal(fk_world_set_parent(world, fk_singleton(), fk_world_spawn(world)), FK_INVALID);
    assert_int_equal(fk_world_entity_count(world), 1);
    fk_query all = fk_world_query(world, NULL, 0);
    assert_true(fk_query_next(&all));
    assert_int_not_equal(all.entity.bits, fk_singleton().bits);
    assert_false(fk_query_next(&all));
    fk_world_free(world);
}

TEST(two_views_see_every_entry_while_one_grows_the_container) {
    fk_world *world = new_stage(NULL);
    fk_entity entity = spawn_walker(world, 0, 0);
    int_map grower = bag_of(world, entity), watcher = bag_of(world, entity);
    const void *first_place = int_map_bytes(&watcher).data;
    for (uint32_t key = 0; key < 3000; key++) {
        assert_ok(int_map_put(key % 100 ? &grower : &watcher, key, key + 1));
        spawn_walker(world, 0, 1); // So that the block has to move.
        assert_int_equal(int_map_count(&watcher), key + 1);
    }
    assert_ptr_not_equal(int_map_bytes(&watcher).data, first_place);
    fk_world_compact(world);
    for (uint32_t key = 0; key < 3000; key++) {
        assert_int_equal(int_map_get_or(&watcher, key, 0), key + 1);
        assert_int_equal(int_map_get_or(&grower, key, 0), key + 1);
    }
    int_map_free(&grower);
    assert_ok(int_map_check(&watcher));
    fk_world_free(world);
}

TEST(every_stamp_has_its_own_verbs_on_an_entity) {
    fk_world *world = new_stage(NULL);
    fk_entity entity = fk_world_spawn(world);
    fk_string name;
    int_perfect table;
    assert_ok(fk_string_add_to(
        &name, world, entity,
        registered(world, (fk_component_options){.name = "name", .type = fk_string_type()}), NULL));
    fk_component tables =
        registered(world, (fk_component_options){.name = "table", .type = int_perfect_type()});
    const uint32_t keys[] = {4, 5, 4}, values[] = {40, 50, 60};
    assert_int_equal(
        int_perfect_build_on(&table, world, entity, tables, fk_heap(), keys, values, 3), FK_EXISTS);
    assert_ok(int_perfect_build_on(&table, world, entity, tables, fk_heap(), keys, values, 2));

    assert_ok(fk_string_append_c_str(&name, "ab"));
    for (int i = 0; i < 8; i++) assert_ok(fk_string_appendf(&name, "%s", fk_string_c_str(&name)));
    assert_int_equal(fk_string_count(&name), 512);
    assert_int_equal(strspn(fk_string_c_str(&name), "ab"), 512);
    assert_int_equal(int_perfect_get_or(&table, 5, 0), 50);
    assert_int_equal(fk_world_print_json(world, &name), FK_INVALID);
    fk_world_free(world);
}

TEST(the_wrong_type_or_a_lost_component_is_caught) {
    fk_world *world = new_stage(NULL);
    fk_entity entity = spawn_walker(world, 0, 1);
    word_set set;
    int_map bag = bag_of(world, entity);
    assert_int_equal(word_set_on(&set, world, entity, BAG), FK_MISMATCH);
    assert_int_equal(int_map_on(&bag, world, entity, SPOT), FK_MISMATCH);
    assert_int_equal(int_map_on(&bag, world, fk_singleton(), BAG), FK_NOT_FOUND);
    assert_int_equal(int_map_add_to(&bag, world, entity, BAG, NULL), FK_EXISTS);
    assert_int_equal(fk_world_add(world, entity, (fk_component){0}, NULL), FK_INVALID);
    assert_int_equal(fk_world_add(world, entity, (fk_component){5}, NULL), FK_INVALID);
    assert_null(fk_world_get(world, entity, BAG));
    assert_trips(hero_on(world, entity, SPOT), "another type");
    assert_true(fk_world_remove(world, entity, BAG));
    assert_int_equal(int_map_count(&bag), 0);
    assert_int_equal(int_map_put(&bag, 1, 1), FK_FULL);
    fk_world_free(world);
}

typedef struct sprite {
    const char *image;
    uint32_t frame;
} sprite;

static const fk_field sprite_fields[] = {FK_FIELD_U32(sprite, frame)};
FK_SCHEMA(sprite, sprite_fields);

#define FK_NAME labels
#define FK_KEY const char *
#include <firkin/set.h>

#define FK_NAME sprites
#define FK_VALUE sprite
#define FK_VALUE_SCHEMA sprite_schema
#include <firkin/array.h>

#define FK_NAME blobs
#define FK_VALUE sprite
#include <firkin/array.h>

TEST(registration_refuses_what_could_hold_a_pointer) {
    fk_world *world = new_stage(&(fk_world_options){.max_components = 5});
    const struct {
        fk_component_options options;
        const char *words;
    } faults[] = {
        {{.name = "x", .type = labels_type()}, "\"x\": it holds pointers"},
        {{.name = "x", .schema = &sprite_schema}, "sprite does not list the member at offset 0"},
        {{.name = "x", .type = sprites_type()}, "sprite does not list the member at offset 0"},
        {{.name = "x", .type = blobs_type()}, "needs FK_VALUE_SCHEMA"},
        {{.name = "x", .schema = &spot_schema, .type = ints_type()}, "both"},
        {{.schema = &spot_schema}, "no name"},
    };
    fk_component component;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        fk_problem problem;
        assert_int_equal(fk_world_register(world, &faults[i].options, &component), FK_INVALID);
        assert_int_equal(fk_component_check(&faults[i].options, &problem), FK_INVALID);
        assert_non_null(strstr(problem.text, faults[i].words));
        assert_string_equal(fk_world_problem(world), problem.text);
    }
    assert_int_equal(fk_world_register(world, &(fk_component_options){.name = "bag"}, &component),
                     FK_EXISTS);
    assert_string_equal(fk_world_problem(world), "\"bag\": another component has that name");
    assert_int_equal(registered(world, (fk_component_options){.name = "x"}).index, 5);
    assert_int_equal(fk_world_register(world, &(fk_component_options){.name = "y"}, &component),
                     FK_TOO_LARGE);
    assert_string_equal(fk_world_problem(world), "\"y\": the world's max_components is 5");
    assert_int_equal(fk_world_find(world, "y").index, 0);
    fk_world_free(world);
}

TEST(registration_says_that_a_world_is_only_for_reading) {
    fk_world *world = new_stage(NULL), *view;
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    fk_component component;
    assert_ok(fk_save_view_world(&view, save, world, fk_heap(), NULL));
    assert_string_equal(fk_world_problem(view), "");
    assert_int_equal(fk_world_register(view, &(fk_component_options){.name = "x"}, &component),
                     FK_INVALID);
    assert_non_null(strstr(fk_world_problem(view), "a view of a save"));
    fk_world_free(view);
    fk_save_free(save);
    fk_world_free(world);
}

TEST(registration_refuses_what_cannot_be_stored_or_sent) {
    static const fk_field byte = {"byte", FK_DATA_UNSIGNED, .size = 1},
                          unsent[] = {FK_FIELD_UNSENT(spot, x, F32),
                                      FK_FIELD_UNSENT(spot, floor, I8)};
    const fk_schema aligned = {"aligned", 128, 128, &byte, 1, .defaults = NULL},
                    secret = {"secret", sizeof(spot), 0, unsent, 2, .defaults = NULL};
    const fk_field element = fk_field_of_schema(&secret);
    fk_type secrets, confused;
    fk_problem problem;
    assert_ok(fk_type_init(&secrets, FK_KIND_ARRAY, NULL, &element));
    confused = secrets;
    confused.value.schema = &hero_schema;
    assert_int_equal(fk_component_check(&(fk_component_options){"x", .schema = &aligned}, NULL),
                     FK_TOO_LARGE);
    assert_int_equal(fk_component_check(&(fk_component_options){"x", .type = &confused}, &problem),
                     FK_INVALID);
    assert_non_null(strstr(problem.text, "the schema of another struct"));
    assert_int_equal(
        fk_component_check(&(fk_component_options){"x", .type = &secrets, .send = FK_SEND_ALL},
                           &problem),
        FK_INVALID);
    assert_non_null(strstr(problem.text, "nothing of its entries is"));

    fk_world *world = new_stage(NULL);
    assert_int_equal(fk_world_reserve(world, (fk_component){FROZEN.index + 1}, 1), FK_INVALID);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_destroyed_id_stays_stale_when_its_slot_is_reused),
        cmocka_unit_test(local_entities_leave_the_shared_ids_alone),
        cmocka_unit_test(children_keep_the_order_of_their_arrival),
        cmocka_unit_test(destroying_the_root_of_a_deep_chain_frees_all_of_it),
        cmocka_unit_test(structs_are_one_array_whose_last_fills_a_gap),
        cmocka_unit_test(a_struct_can_be_added_from_another_entity_across_growth),
        cmocka_unit_test(a_singleton_starts_with_its_default_and_cannot_be_destroyed),
        cmocka_unit_test(two_views_see_every_entry_while_one_grows_the_container),
        cmocka_unit_test(every_stamp_has_its_own_verbs_on_an_entity),
        cmocka_unit_test(the_wrong_type_or_a_lost_component_is_caught),
        cmocka_unit_test(registration_refuses_what_could_hold_a_pointer),
        cmocka_unit_test(registration_says_that_a_world_is_only_for_reading),
        cmocka_unit_test(registration_refuses_what_cannot_be_stored_or_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
