#include "inventory.h"

#include "support/family.h"
#include "support/support.h"

TEST(two_c_files_and_a_cpp_file_share_a_stamp_and_a_schema) {
    inventory bag, copy;
    assert_ok(inventory_init(&bag, fk_heap(), 0));
    assert_ok(inventory_init(&copy, fk_heap(), 0));
    assert_ok(stock_in_c(&bag, 0, 100));
    assert_ok(stock_in_cpp(&bag, 100, 100));

    unsigned char payload[16 + 200 * (8 + 1 + 4)];
    size_t size = 0;
    assert_ok(encode_in_cpp(inventory_bytes(&bag), payload, sizeof payload, &size));
    assert_int_equal(size, sizeof payload);
    assert_ok(fk_decode(inventory_base(&copy), (fk_bytes){payload, size}, fk_heap(), NULL));
    for (int id = 0; id < 200; id++) {
        item found = inventory_get_or(&copy, id, (item){0});
        assert_int_equal(found.charges, id);
        assert_true(found.weight == 0.5F);
    }
    inventory_free(&bag);
    inventory_free(&copy);
}

TEST(c_and_cpp_agree_on_rows_and_on_the_types_of_structs) {
    players leaders;
    fk_any_map properties;
    const item sword = {3, 1.5F};
    assert_ok(players_init(&leaders, fk_heap(), 0));
    assert_ok(fk_any_map_init(&properties, fk_heap(), 0));
    assert_ok(players_add(&leaders, 1, 10, (players_columns){.team = 1}));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&properties, "sword", item, &sword));
    assert_true(use_family_in_cpp(players_base(&leaders), fk_any_map_base(&properties)));
    assert_int_equal(players_count_team(&leaders, 1), 2);
    assert_ok(players_check(&leaders));
    players_free(&leaders);
    fk_any_map_free(&properties);
}

TEST(a_world_takes_another_files_copy_of_a_type) {
    fk_world *world;
    fk_component items, bags;
    inventory bag;
    assert_ok(fk_world_create(&world, NULL));
    assert_ok(
        fk_world_register(world, &(fk_component_options){"item", .schema = &item_schema}, &items));
    assert_ok(
        fk_world_register(world, &(fk_component_options){"bag", .type = inventory_type()}, &bags));
    assert_ok(fk_world_add(world, fk_singleton(), items, NULL));
    assert_ok(stow_in_cpp(world, items, bags));
    assert_ok(inventory_on(&bag, world, fk_singleton(), bags));
    assert_int_equal(inventory_get_or(&bag, 1, (item){0}).charges, 1);
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_c_files_and_a_cpp_file_share_a_stamp_and_a_schema),
        cmocka_unit_test(c_and_cpp_agree_on_rows_and_on_the_types_of_structs),
        cmocka_unit_test(a_world_takes_another_files_copy_of_a_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
