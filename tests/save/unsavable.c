// A save that cannot be made says where the value is, and what is wrong with it.
#include "support/stage.h"

#include <firkin/any_map.h>

static const char *refusal_of(fk_save_contents contents) {
    static fk_problem problem;
    fk_save *save = NULL;
    assert_int_equal(fk_save_create(&save, &contents, fk_heap(), NULL), FK_INVALID);
    assert_int_equal(fk_save_create(&save, &contents, fk_heap(), &problem), FK_INVALID);
    assert_null(save);
    return problem.text;
}

static const char *refusal_of_world(const fk_world *world) {
    return refusal_of((fk_save_contents){.world = world});
}

// Frees the container.
static const char *refusal_of_named(fk_container *container, const fk_schema *listed) {
    const fk_named_container named = {"table", container->type, fk_container_bytes(container),
                                      .schemas = &listed, .schema_count = listed != NULL};
    const char *text = refusal_of((fk_save_contents){NULL, &named, .container_count = 1});
    fk_container_free(container);
    return text;
}

static const fk_field door_fields[] = {{"is_open", FK_DATA_BOOL, 0, .size = 1},
                                       {"sign", FK_DATA_TEXT, 1, .size = 2}};
static const fk_schema door = {"door", 3, 1, door_fields, .field_count = 2};
static const fk_field hall_fields[] = {{"doors", FK_DATA_STRUCT, 0, 3, .schema = &door, .length = 2,
                                        .count_offset = 6, .count_size = 1}};
static const fk_schema hall = {"hall", 7, 1, hall_fields, .field_count = 1};

TEST(a_struct_is_named_with_its_entity_and_its_field) {
    static const struct {
        char value[8];
        const char *text;
    } cases[] = {
        {"\1a\0\7b\0\2", "hall: entity 2v1, field doors[1].is_open: the bool is 7, not 0 or 1"},
        {"\1ab\7b\0\1",
         "hall: entity 2v1, field doors[0].sign: the text has no NUL in its 2 bytes"},
        {"\1a\0\1b\0\3", "hall: entity 2v1, field doors: its count is 3, but it has room for 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fk_world *world = new_stage(NULL);
        const fk_component halls =
            registered(world, (fk_component_options){"hall", .schema = &hall});
        assert_ok(fk_world_add(world, spawn_walker(world, 1, 1), halls, NULL));
        assert_ok(fk_world_add(world, fk_world_spawn(world), halls, cases[i].value));
        assert_string_equal(refusal_of_world(world), cases[i].text);
        fk_world_free(world);
    }
}

TEST(an_entry_is_named_with_its_entity_and_its_key) {
    const fk_field key = {.kind = FK_DATA_UNSIGNED, .size = 1}, value = fk_field_of_schema(&door);
    fk_type type;
    fk_container view;
    assert_ok(fk_type_init(&type, FK_KIND_MAP, &key, &value));
    fk_world *world = new_stage(NULL);
    const fk_component doors = registered(world, (fk_component_options){"doors", .type = &type});
    const fk_entity entities[] = {fk_singleton(), fk_world_spawn_local(world)};
    const char *texts[] = {"doors: the singleton, key 7, field is_open: the bool is 2, not 0 or 1",
                           "doors: entity L0v1, key 7, field is_open: the bool is 2, not 0 or 1"};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fk_world_add(world, entities[i], doors, NULL));
        assert_ok(fk_container_on(&view, &type, world, entities[i], doors));
        assert_ok(fk_container_put(&view, "\6", "\1a"));
        assert_ok(fk_container_put(&view, "\7", "\2a"));
        assert_string_equal(refusal_of_world(world), texts[i]);
        assert_true(fk_world_remove(world, entities[i], doors));
    }
    fk_world_free(world);
}

TEST(an_element_is_named_by_its_index_and_a_bad_key_as_a_key) {
    const fk_field whole = fk_field_of_schema(&door);
    fk_type type;
    fk_container table;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &door_fields[0]));
    assert_ok(fk_container_init(&table, &type, fk_heap(), 0));
    for (uint32_t i = 0; i < 3; i++) assert_ok(fk_container_put(&table, &i, &i));
    assert_string_equal(refusal_of_named(&table, NULL),
                        "table: index 2: the bool is 2, not 0 or 1");

    assert_ok(fk_type_init(&type, FK_KIND_SET, &whole, NULL));
    assert_ok(fk_container_init(&table, &type, fk_heap(), 0));
    assert_ok(fk_container_put(&table, "\3a", NULL));
    assert_string_equal(refusal_of_named(&table, NULL),
                        "table: a key, field is_open: the bool is 3, not 0 or 1");
}

TEST(an_any_maps_struct_is_named_by_its_key) {
    const char *texts[] = {"table: key \"front\": it holds a struct that its schemas do not list",
                           "table: key \"front\", field is_open: the bool is 9, not 0 or 1"};
    for (int is_listed = 0; is_listed < 2; is_listed++) {
        fk_any_map notes;
        assert_ok(fk_any_map_init(&notes, fk_heap(), 0));
        assert_ok(fk_any_map_put_u32(&notes, "number", 1));
        assert_ok(fk_any_map_put_struct(&notes, "front", &door, "\11a"));
        assert_string_equal(refusal_of_named(fk_any_map_base(&notes), is_listed ? &door : NULL),
                            texts[is_listed]);
    }
}

TEST(a_long_key_leaves_room_for_the_cause) {
    static char key[10000];
    fk_any_map notes;
    assert_ok(fk_any_map_init(&notes, fk_heap(), 0));
    assert_ok(fk_any_map_put_struct(&notes, memset(key, '\1', sizeof key - 1), &door, "\1a"));
    assert_non_null(strstr(refusal_of_named(fk_any_map_base(&notes), NULL), "do not list"));
}

TEST(a_named_container_whose_schema_has_a_gap_is_neither_saved_nor_loaded) {
    const fk_schema partial = {"door", 3, 1, door_fields, .field_count = 1};
    const fk_field parts[] = {fk_field_of_schema(&door), fk_field_of_schema(&partial)};
    fk_type types[3];
    fk_container table;
    assert_ok(fk_type_init(&types[0], FK_KIND_MAP, &parts[0], &parts[0]));
    assert_ok(fk_type_init(&types[1], FK_KIND_MAP, &parts[1], &parts[0]));
    assert_ok(fk_type_init(&types[2], FK_KIND_MAP, &parts[0], &parts[1]));
    assert_ok(fk_container_init(&table, types, fk_heap(), 0));
    fk_named_container named = {"table", types, .block = fk_container_bytes(&table)};
    fk_save *save = save_of(&(fk_save_contents){NULL, &named, .container_count = 1});
    for (named.type = &types[1]; named.type < types + 3; named.type++) {
        fk_container got;
        assert_non_null(
            strstr(refusal_of((fk_save_contents){NULL, &named, .container_count = 1}), "offset 1"));
        assert_int_equal(fk_save_load_container(&got, save, &named, fk_heap(), fk_heap(), NULL),
                         FK_INVALID);
        assert_int_equal(fk_save_view_container(&got, save, &named, NULL), FK_INVALID);
    }
    fk_save_free(save), fk_container_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_struct_is_named_with_its_entity_and_its_field),
        cmocka_unit_test(an_entry_is_named_with_its_entity_and_its_key),
        cmocka_unit_test(an_element_is_named_by_its_index_and_a_bad_key_as_a_key),
        cmocka_unit_test(an_any_maps_struct_is_named_by_its_key),
        cmocka_unit_test(a_long_key_leaves_room_for_the_cause),
        cmocka_unit_test(a_named_container_whose_schema_has_a_gap_is_neither_saved_nor_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
