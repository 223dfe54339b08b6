// A view's inline verbs start at a placeholder. They must still reach its block, whatever the type.
#include "support/family.h"
#include "support/stage.h"

typedef struct line {
    _Alignas(64) uint32_t number;
} line;

static const fk_field line_fields[] = {FK_FIELD_U32(line, number)};
FK_SCHEMA(line, line_fields);

#define FK_NAME line_map
#define FK_KEY double
#define FK_VALUE line
#define FK_VALUE_SCHEMA line_schema
#include <firkin/map.h>

#define FK_NAME line_order
#define FK_KEY uint8_t
#define FK_VALUE line
#define FK_VALUE_SCHEMA line_schema
#include <firkin/ordered_map.h>

#define FK_NAME line_perfect
#define FK_KEY uint64_t
#define FK_VALUE line
#define FK_VALUE_SCHEMA line_schema
#include <firkin/perfect_map.h>

#define FOUR(KIND, name)                                                                           \
    KIND(uint8_t, name##0) KIND(uint8_t, name##1) KIND(uint8_t, name##2) KIND(uint8_t, name##3)
#define FK_NAME widest
#define FK_KEY uint32_t
#define FK_VALUE line
#define FK_VALUE_SCHEMA line_schema
#define FK_COLUMNS(ORDERED, HASHED)                                                                \
    FOUR(ORDERED, a) FOUR(HASHED, b) FOUR(ORDERED, c) FOUR(HASHED, d)
#include <firkin/column_map.h>

enum { COUNT = 100 };

static fk_component component_of(fk_world *world, const char *name, const fk_type *type) {
    return registered(world, (fk_component_options){.name = name, .type = type});
}

static uint32_t number_in(const line *found) {
    return found ? found->number : 0;
}

TEST(keyed_views_find_what_they_hold_and_nothing_else) {
    fk_world *world = new_stage(NULL);
    fk_entity entity = fk_world_spawn(world);
    line_map map;
    line_order order;
    widest columns;
    line_perfect perfect;
    assert_ok(
        line_map_add_to(&map, world, entity, component_of(world, "map", line_map_type()), NULL));
    assert_ok(line_order_add_to(&order, world, entity,
                                component_of(world, "order", line_order_type()), NULL));
    assert_ok(widest_add_to(&columns, world, entity, component_of(world, "columns", widest_type()),
                            NULL));
    uint64_t keys[COUNT];
    line values[COUNT];
    for (uint32_t key = 0; key < COUNT; key++) {
        keys[key] = key;
        values[key] = (line){key + 1};
        assert_ok(line_map_add(&map, key, values[key]));
        assert_ok(line_order_add(&order, (uint8_t)key, values[key]));
        assert_ok(widest_add(&columns, key, values[key], (widest_columns){0}));
    }
    assert_ok(line_perfect_build_on(&perfect, world, entity,
                                    component_of(world, "perfect", line_perfect_type()), fk_heap(),
                                    keys, values, COUNT));
    for (uint32_t key = 0; key < 256; key++) {
        uint32_t expected = key < COUNT ? key + 1 : 0;
        assert_int_equal(number_in(line_map_find(&map, key)), expected);
        assert_int_equal(number_in(line_order_find(&order, (uint8_t)key)), expected);
        assert_int_equal(number_in(widest_find(&columns, key)), expected);
        assert_int_equal(number_in(line_perfect_find(&perfect, key)), expected);
        assert_int_equal(line_map_remove(&map, key), key < COUNT);
    }
    assert_true(line_map_is_empty(&map));
    fk_world_free(world);
}

TEST(slot_map_view_tells_live_handles_from_stale_ones) {
    fk_world *world = new_stage(NULL);
    int_slots slots;
    assert_ok(int_slots_add_to(&slots, world, fk_world_spawn(world),
                               component_of(world, "slots", int_slots_type()), NULL));
    fk_handle stale = int_slots_insert(&slots, 1);
    assert_true(int_slots_remove(&slots, stale));
    fk_handle live = int_slots_insert(&slots, 2);
    const uint32_t *value = int_slots_get(&slots, live);
    assert_true(value);
    assert_int_equal(*value, 2);
    assert_null(int_slots_get(&slots, stale));
    assert_null(int_slots_get(&slots, (fk_handle){0}));
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keyed_views_find_what_they_hold_and_nothing_else),
        cmocka_unit_test(slot_map_view_tells_live_handles_from_stale_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
