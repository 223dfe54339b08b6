#include "support/hosts.h"
#include "support/stamps.h"
#include "support/support.h"

#define FK_NAME sizes
#define FK_VALUE size_t
#include <firkin/array.h>

static ints counted_to(int32_t count) {
    ints array;
    assert_ok(ints_init(&array, fk_heap(), 0));
    for (int32_t i = 0; i < count; i++) assert_ok(ints_push(&array, i));
    return array;
}

TEST(pushing_the_count_stores_the_old_count) {
    sizes array;
    assert_ok(sizes_init(&array, fk_heap(), 0));
    for (int i = 0; i < 100; i++) assert_ok(sizes_push(&array, sizes_count(&array)));
    for (size_t i = 0; i < 100; i++) assert_int_equal(*sizes_at(&array, i), i);
    sizes_free(&array);
}

TEST(ends_of_an_empty_array_are_null) {
    ints array = counted_to(0);
    assert_null(ints_first(&array));
    assert_null(ints_last(&array));
    assert_false(ints_pop(&array, NULL));
    assert_ok(ints_append(&array, NULL, 0));
    assert_ok(ints_append(&array, (int32_t[]){4, 5, 6}, 3));
    assert_int_equal(*ints_first(&array), 4);
    assert_int_equal(*ints_last(&array), 6);
    ints_free(&array);
}

TEST(pushed_zero_is_zero_where_an_element_was) {
    ints array = counted_to(3);
    assert_true(ints_pop(&array, NULL));
    int32_t *pushed = ints_push_zero(&array);
    assert_ptr_equal(pushed, ints_at(&array, 2));
    assert_int_equal(*ints_at(&array, 2), 0);
    ints_free(&array);
}

TEST(uninitialized_resize_does_not_write_the_elements) {
    strict_host host = {0};
    ints array;
    assert_ok(ints_init(&array, strict_allocator(&host), 0));
    assert_ok(ints_resize_uninitialized(&array, 100));
    assert_int_equal(ints_count(&array), 100);
    for (size_t i = 0; i < 100; i++) assert_int_equal((uint32_t)*ints_at(&array, i), 0xA5A5A5A5);
    ints_free(&array);
}

TEST(growth_is_geometric) {
    strict_host host = {0};
    ints array;
    assert_ok(ints_init(&array, strict_allocator(&host), 0));
    for (size_t i = 0; i < 100000; i++) assert_ok(ints_resize(&array, i));
    assert_in_range(host.requests, 2, 20);
    ints_free(&array);
}

TEST(removing_while_iterating_visits_each_element_once) {
    for (int swapping = 0; swapping < 2; swapping++) {
        ints array = counted_to(10);
        int visits[10] = {0};
        for (ints_iter it = ints_iterate(&array); ints_next(&it);) {
            assert_ptr_equal(it.value, ints_at(&array, *it.key));
            visits[*it.value]++;
            if (*it.value % 4 != 2) (swapping ? ints_swap_remove_at : ints_remove_at)(&it);
        }
        for (int i = 0; i < 10; i++) assert_int_equal(visits[i], 1);
        assert_int_equal(ints_count(&array), 2);
        assert_int_equal(*ints_first(&array), swapping ? 6 : 2);
        assert_int_equal(*ints_last(&array), swapping ? 2 : 6);
        ints_free(&array);
    }
}

// The key is in the thousands of thousands, and the first position below.
static int by_key(const int32_t *a, const int32_t *b) {
    return *a / 1000000 - *b / 1000000;
}

TEST(sort_is_stable_at_every_size) {
    dice rng = {1};
    for (int32_t count = 0; count < 60000; count += 1 + count / 2) {
        ints array = counted_to(count);
        int64_t balance = 0;
        size_t keys = 1 + roll(&rng, 200);
        for (ints_iter it = ints_iterate(&array); ints_next(&it);)
            balance += *it.value += 1000000 * (int32_t)roll(&rng, keys);
        ints_sort(&array, by_key);
        for (ints_iter it = ints_iterate(&array); ints_next(&it); balance -= *it.value)
            assert_true(it.index == 0 || it.value[-1] < it.value[0]);
        assert_int_equal(balance, 0);
        ints_free(&array);
    }
}

typedef struct slab {
    int key, position;
    char ballast[5000];
} slab;

#define FK_NAME slabs
#define FK_VALUE slab
#include <firkin/array.h>

static int by_slab_key(const slab *a, const slab *b) {
    return a->key - b->key;
}

TEST(sort_handles_elements_larger_than_its_buffer) {
    slabs array;
    assert_ok(slabs_init(&array, fk_heap(), 0));
    assert_ok(slabs_resize(&array, 60));
    for (int i = 0; i < 60; i++) *slabs_at(&array, (size_t)i) = (slab){5 - i % 6, i, {0}};
    slabs_sort(&array, by_slab_key);
    for (int i = 0; i < 60; i++)
        assert_int_equal(slabs_at(&array, (size_t)i)->position, 5 - i / 10 + i % 10 * 6);
    slabs_free(&array);
}

TEST(sort_without_a_comparison_ascends) {
    ints array = counted_to(0);
    assert_ok(ints_append(&array, (int32_t[]){3, INT32_MIN, -1, INT32_MAX, 0}, 5));
    ints_sort(&array, NULL);
    assert_memory_equal(ints_data(&array), ((int32_t[]){INT32_MIN, -1, 0, 3, INT32_MAX}), 20);
    ints_free(&array);
}

TEST(erased_interface_takes_indices) {
    ints array = counted_to(2);
    fk_container *erased = ints_base(&array);
    assert_ok(fk_container_put(erased, &(uint32_t){2}, &(int32_t){7}));
    assert_ok(fk_container_put(erased, &(uint32_t){1}, &(int32_t){8}));
    assert_int_equal(fk_container_put(erased, &(uint32_t){4}, &(int32_t){9}), FK_INVALID);
    assert_ok(fk_container_remove(erased, &(uint32_t){0}));
    assert_int_equal(fk_container_remove(erased, &(uint32_t){2}), FK_NOT_FOUND);
    assert_memory_equal(ints_data(&array), ((int32_t[]){8, 7}), 8);
    fk_bytes block = ints_bytes(&array);
    uint32_t index = 0;
    fk_walk found;
    for (fk_walk walk = fk_block_walk(ints_type(), block); fk_walk_next(&walk); index++) {
        assert_memory_equal(walk.key, &index, sizeof index);
        assert_true(fk_block_find(ints_type(), block, &index, &found));
        assert_ptr_equal(walk.value, found.value);
    }
    assert_int_equal(index, 2);
    assert_false(fk_block_find(ints_type(), block, &index, &found));
    ints_free(&array);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushing_the_count_stores_the_old_count),
        cmocka_unit_test(ends_of_an_empty_array_are_null),
        cmocka_unit_test(pushed_zero_is_zero_where_an_element_was),
        cmocka_unit_test(uninitialized_resize_does_not_write_the_elements),
        cmocka_unit_test(growth_is_geometric),
        cmocka_unit_test(removing_while_iterating_visits_each_element_once),
        cmocka_unit_test(sort_is_stable_at_every_size),
        cmocka_unit_test(sort_handles_elements_larger_than_its_buffer),
        cmocka_unit_test(sort_without_a_comparison_ascends),
        cmocka_unit_test(erased_interface_takes_indices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
