#include "support/family.h"
#include "support/support.h"

// Static, because an assertion leaves by longjmp.
static ints array;
static int_map map;
static int_map_iter it;
static fk_string string;

TEST(use_before_init_trips) {
    assert_trips(ints_push(&array, 1), "not initialised");
    assert_trips(ints_count(&array), "not initialised");
    assert_trips(int_map_put(&map, 1, 2), "not initialised");
    assert_trips(int_map_find(&map, 1), "not initialised");
    assert_trips(int_map_reserve(&map, 1), "not initialised");
    assert_trips(int_map_iterate(&map), "not initialised");
    assert_trips(fk_string_appendf(&string, "%d", 1), "not initialised");
}

TEST(every_kind_trips_before_init) {
    static int_order ordered;
    static int_multi multi;
    static players columns;
    static int_perfect perfect;
    static int_slots slots;
    static int_pool pool;
    static fk_interner interner;
    static fk_any_map any;
    assert_trips(int_order_put(&ordered, 1, 2), "not initialised");
    assert_trips(int_order_sort_keys(&ordered), "not initialised");
    assert_trips(int_multi_add_many(&multi, NULL, NULL, 0), "not initialised");
    assert_trips(players_range_score(&columns, 1, 2), "not initialised");
    assert_trips(int_perfect_find(&perfect, 1), "not initialised");
    assert_trips(int_slots_insert_at(&slots, (fk_handle){1}, 2), "not initialised");
    assert_trips(int_pool_acquire(&pool, NULL), "not initialised");
    assert_trips(fk_interner_intern(&interner, fk_text_of(""), &(uint32_t){0}), "not initialised");
    assert_trips(fk_any_map_put_i8(&any, "", 1), "not initialised");
}

#define FK_NAME views
#define FK_VALUE fk_text
#include <firkin/array.h>

TEST(sorting_by_address_trips) {
    static views list;
    assert_ok(views_init(&list, fk_heap(), 0));
    assert_trips(views_sort(&list, NULL), "needs a comparison");
    views_free(&list);
}

TEST(use_after_move_or_free_trips) {
    assert_ok(ints_init(&array, fk_heap(), 0));
    static ints moved;
    moved = ints_move(&array);
    assert_trips(ints_clear(&array), "freed or moved");
    assert_ok(ints_push(&moved, 1));
    ints_free(&moved);
    assert_trips(ints_data(&moved), "freed or moved");
    ints_free(&moved);
}

TEST(index_out_of_range_trips) {
    assert_ok(ints_init(&array, fk_heap(), 8));
    assert_ok(ints_push(&array, 1));
    assert_trips(ints_at(&array, 1), "out of range");
    assert_trips(ints_remove(&array, 1), "out of range");
    assert_trips(ints_swap_remove(&array, SIZE_MAX), "out of range");
    assert_trips(ints_insert(&array, 2, 0), "out of range");
    ints_free(&array);
}

TEST(writing_to_read_only_bytes_trips) {
    static int_map view;
    assert_ok(int_map_init(&map, fk_heap(), 8));
    assert_ok(int_map_put(&map, 1, 2));
    assert_ok(int_map_open_const(&view, int_map_bytes(&map)));
    assert_trips(int_map_put(&view, 1, 3), "read-only");
    assert_trips(int_map_remove(&view, 1), "read-only");
    assert_int_equal(fk_container_clear(int_map_base(&view)), FK_INVALID);
    assert_int_equal(int_map_get_or(&view, 1, 0), 2);
    int_map_free(&view);
    int_map_free(&map);
}

TEST(misusing_an_iterator_trips) {
    assert_ok(int_map_init(&map, fk_heap(), 0));
    assert_ok(int_map_put(&map, 1, 2));
    it = int_map_iterate(&map);
    assert_trips(int_map_remove_at(&it), "not at an entry");
    assert_true(int_map_next(&it));
    int_map_remove_at(&it);
    assert_trips(int_map_remove_at(&it), "not at an entry");
    assert_ok(int_map_put(&map, 3, 4));
    it = int_map_iterate(&map);
    assert_ok(int_map_reserve(&map, 2));
    assert_trips(int_map_next(&it), "while iterating");
    int_map_free(&map);
}

TEST(attaching_another_type_trips) {
    assert_ok(ints_init(&array, fk_heap(), 8));
    static fk_bytes bytes;
    bytes = ints_bytes(&array);
    assert_trips(int_map_attach(&map, fk_no_allocator(), (void *)bytes.data, bytes.size),
                 "not of this type");
    ints_free(&array);
}

TEST(an_assertion_without_a_hook_is_left_to_the_c_library) {
    const fk_assertion_hook hook = fk_set_assertion_hook(NULL);
    assert_false(fk_report_assertion("message", __FILE__, __LINE__));
    assert_null(fk_set_assertion_hook(hook));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(use_before_init_trips),
        cmocka_unit_test(every_kind_trips_before_init),
        cmocka_unit_test(sorting_by_address_trips),
        cmocka_unit_test(use_after_move_or_free_trips),
        cmocka_unit_test(index_out_of_range_trips),
        cmocka_unit_test(writing_to_read_only_bytes_trips),
        cmocka_unit_test(misusing_an_iterator_trips),
        cmocka_unit_test(attaching_another_type_trips),
        cmocka_unit_test(an_assertion_without_a_hook_is_left_to_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
