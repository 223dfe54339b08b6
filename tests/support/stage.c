#include "support/stage.h"

fk_component registered(fk_world *world, fk_component_options options) {
    fk_component component = {0};
    assert_ok(fk_world_register(world, &options, &component));
    return component;
}

fk_world *new_stage(const fk_world_options *options) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, options));
    registered(world, (fk_component_options){.name = "spot", .schema = &spot_schema});
    registered(world, (fk_component_options){.name = "hero", .schema = &hero_schema});
    registered(world, (fk_component_options){.name = "bag", .type = int_map_type()});
    assert_int_equal(registered(world, (fk_component_options){.name = "frozen"}).index,
                     FROZEN.index);
    return world;
}

fk_entity spawn_walker(fk_world *world, int floor, uint32_t keys) {
    fk_entity entity = fk_world_spawn(world);
    int_map bag;
    assert_ok(spot_add_to(world, entity, SPOT, (spot){0, (int8_t)floor}));
    assert_ok(int_map_add_to(&bag, world, entity, BAG, NULL));
    for (uint32_t key = 0; key < keys; key++) assert_ok(int_map_put(&bag, key, 10 * key));
    return entity;
}

int_map bag_of(const fk_world *world, fk_entity entity) {
    int_map bag = {0};
    assert_ok(int_map_on(&bag, world, entity, BAG));
    return bag;
}

uint64_t world_checksum(const fk_world *world) {
    uint64_t checksum = 0;
    assert_ok(fk_world_checksum(world, &checksum));
    return checksum;
}

fk_save *save_of(const fk_save_contents *contents) {
    fk_save *made = NULL, *opened = NULL;
    fk_problem problem = {""};
    (void)fk_save_create(&made, contents, fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    (void)fk_save_open(&opened, fk_save_bytes(made), FK_VERIFY, fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    fk_save_free(opened);
    return made;
}

static fk_string *fresh_text(void) {
    static fk_string text;
    fk_string_free(&text);
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    return &text;
}

static const char *differences_in(const fk_string *text, fk_status status) {
    assert_int_equal(status, fk_string_is_empty(text) ? FK_NOT_FOUND : FK_OK);
    return fk_string_c_str(text);
}

const char *first_world_difference(const fk_world *a, const fk_world *b) {
    fk_string *text = fresh_text();
    return differences_in(text, fk_world_first_difference(a, b, fk_heap(), text));
}

const char *save_differences(const fk_save *a, const fk_save *b) {
    fk_string *text = fresh_text();
    return differences_in(text, fk_save_print_differences(a, b, fk_heap(), text));
}

const char *world_json(const fk_world *world) {
    fk_string *text = fresh_text();
    assert_ok(fk_world_print_json(world, text));
    return fk_string_c_str(text);
}
