#include "support/hosts.h"
#include "support/stamps.h"
#include "support/support.h"

static int_map filled(fk_allocator allocator, fk_options options, uint32_t count) {
    int_map map;
    assert_ok(int_map_init_with(&map, allocator, &options));
    for (uint32_t key = 0; key < count; key++) assert_ok(int_map_add(&map, key, key));
    return map;
}

TEST(capacity_entries_fit_with_no_further_allocation) {
    for (uint32_t wanted = 0; wanted < 3000; wanted += 1 + wanted / 32) {
        strict_host host = {0};
        int_map map = filled(strict_allocator(&host), (fk_options){.capacity = wanted}, wanted);
        for (uint32_t key = wanted; key < int_map_capacity(&map); key++)
            assert_ok(int_map_add(&map, key, key));
        assert_int_equal(host.requests, 1);
        assert_false(int_map_contains(&map, UINT32_MAX));
        int_map_free(&map);
    }
}

TEST(full_fixed_map_refuses_new_keys_and_takes_old_ones) {
    for (uint32_t capacity = 0; capacity < 60; capacity++) {
        int_map map =
            filled(fk_heap(), (fk_options){.capacity = capacity, .fixed = true}, capacity);
        assert_int_equal(int_map_put(&map, 1000, 1), FK_FULL);
        assert_null(int_map_get_or_add(&map, 1000, NULL));
        assert_int_equal(int_map_reserve(&map, capacity + 1), FK_FULL);
        for (uint32_t key = 0; key < capacity; key++) {
            assert_ok(int_map_put(&map, key, 7));
            assert_int_equal(int_map_add(&map, key, 8), FK_EXISTS);
            assert_int_equal(int_map_get_or(&map, key, 0), 7);
        }
        int_map_clear(&map);
        assert_ok(int_map_shrink(&map));
        assert_int_equal(int_map_capacity(&map), capacity);
        int_map_free(&map);
    }
}

TEST(put_many_is_all_or_nothing_and_the_last_duplicate_wins) {
    int_map map = filled(fk_heap(), (fk_options){.capacity = 3, .fixed = true}, 2), before;
    const uint32_t keys[] = {0, 9, 9, 9, 8}, values[] = {10, 11, 12, 13, 14};
    assert_ok(int_map_clone(&before, fk_heap(), &map));
    assert_int_equal(int_map_put_many(&map, keys, values, 5), FK_FULL);
    assert_same_bytes(int_map_bytes(&map), int_map_bytes(&before));
    assert_ok(int_map_put_many(&map, keys, values, 4));
    assert_int_equal(int_map_get_or(&map, 0, 0), 10);
    assert_int_equal(int_map_get_or(&map, 9, 0), 13);
    int_map_free(&map);
    int_map_free(&before);
}

TEST(batch_whose_distinct_keys_fit_allocates_nothing) {
    uint32_t keys[900];
    for (uint32_t capacity = 1; capacity < 300; capacity++) {
        for (uint32_t spill = 0; spill < 2; spill++) {
            strict_host host = {.is_rationed = true, .ration = 1};
            int_map map =
                filled(strict_allocator(&host), (fk_options){.capacity = capacity}, capacity / 2);
            size_t distinct = int_map_capacity(&map) + spill, count = 2 * distinct;
            for (size_t i = 0; i < count; i++) keys[i] = (uint32_t)(i % distinct);
            assert_int_equal(int_map_put_many(&map, keys, keys, count),
                             spill ? FK_NO_MEMORY : FK_OK);
            assert_int_equal(host.refusals, spill);
            assert_int_equal(int_map_count(&map), spill ? capacity / 2 : distinct);
            assert_ok(int_map_check(&map));
            int_map_free(&map);
        }
    }
}

TEST(removing_during_iteration_visits_each_entry_once) {
    // Full tables under many seeds, so that some runs wrap and some entries shift back.
    enum { COUNT = 192 };
    dice rng = {1};
    for (uint64_t seed = 0; seed < 600; seed++) {
        int_map map = filled(fk_heap(), (fk_options){.seed = seed}, COUNT);
        int visits[COUNT] = {0};
        size_t kept = 0;
        for (int_map_iter it = int_map_iterate(&map); int_map_next(&it);) {
            visits[*it.key]++;
            uint32_t choice = roll(&rng, 3);
            if (choice == 0) int_map_remove_at(&it);
            if (choice == 1) assert_true(int_map_remove(&map, *it.key));
            kept += choice == 2;
        }
        for (int key = 0; key < COUNT; key++) assert_int_equal(visits[key], 1);
        assert_int_equal(int_map_count(&map), kept);
        assert_ok(int_map_check(&map));
        int_map_free(&map);
    }
}

TEST(every_entry_survives_each_growth_and_shrinking) {
    word_set set;
    assert_ok(word_set_init(&set, fk_heap(), 0));
    for (uint64_t key = 0; key < 200000; key++) {
        size_t capacity = word_set_capacity(&set);
        assert_ok(word_set_add(&set, key));
        if (word_set_capacity(&set) != capacity) assert_ok(word_set_check(&set));
    }
    for (uint64_t key = 0; key < 200000; key++) {
        size_t capacity = word_set_capacity(&set);
        assert_true(word_set_remove(&set, key));
        assert_ok(word_set_shrink(&set));
        if (word_set_capacity(&set) != capacity) assert_ok(word_set_check(&set));
    }
    assert_int_equal(word_set_capacity(&set), 1);
    word_set_free(&set);
}

TEST(small_map_takes_a_few_dozen_bytes) {
    int_map map = filled(fk_heap(), (fk_options){0}, 4);
    // The header, 4 entries of 8, their control bytes and the tail, rounded up to 8.
    assert_int_equal(int_map_bytes(&map).size, 32 + 32 + 4 + 15 + 5);
    int_map_free(&map);
}

TEST(set_stores_no_values) {
    word_set set;
    assert_ok(word_set_init(&set, fk_heap(), 768));
    assert_int_equal(word_set_bytes(&set).size, 32 + (1024 + 15) * (8 + 1) + 15 + 2);
    word_set_free(&set);
}

typedef struct wide {
    _Alignas(64) char bytes[64];
} wide;

#define FK_NAME wide_map
#define FK_KEY uint32_t
#define FK_VALUE wide
#include <firkin/map.h>

TEST(values_are_aligned_and_order_does_not_depend_on_their_size) {
    strict_host host = {0};
    int_map narrow = filled(fk_heap(), (fk_options){0}, 1000);
    wide_map map;
    assert_ok(wide_map_init(&map, strict_allocator(&host), 0));
    for (uint32_t key = 0; key < 1000; key++) assert_non_null(wide_map_get_or_add(&map, key, NULL));
    assert_int_equal(wide_map_capacity(&map), int_map_capacity(&narrow));
    int_map_iter other = int_map_iterate(&narrow);
    for (wide_map_iter it = wide_map_iterate(&map); wide_map_next(&it);) {
        assert_true(int_map_next(&other));
        assert_int_equal(*it.key, *other.key);
        assert_int_equal((uintptr_t)it.value % 64, 0);
    }
    wide_map_free(&map);
    int_map_free(&narrow);
}

TEST(seed_changes_the_order) {
    int_map a = filled(fk_heap(), (fk_options){.seed = 1}, 1000);
    int_map b = filled(fk_heap(), (fk_options){.seed = 2}, 1000);
    int same = 0;
    int_map_iter other = int_map_iterate(&b);
    for (int_map_iter it = int_map_iterate(&a); int_map_next(&it) && int_map_next(&other);)
        same += *it.key == *other.key;
    assert_true(same < 10);
    int_map_free(&a);
    int_map_free(&b);
}

TEST(type_built_at_run_time_opens_the_stamps_block) {
    fk_field word = {.kind = FK_DATA_UNSIGNED, .size = 4},
             opaque = {.kind = FK_DATA_OPAQUE, .size = 4};
    fk_type type;
    assert_int_equal(fk_type_init(&type, FK_KIND_MAP, &opaque, &word), FK_INVALID);
    assert_int_equal(fk_type_init(&type, FK_KIND_MAP, &word, NULL), FK_INVALID);
    assert_int_equal(fk_type_init(&type, FK_KIND_SET, &word, &word), FK_INVALID);
    assert_int_equal(fk_type_init(&type, FK_KIND_ARRAY, &word, &word), FK_INVALID);
    assert_ok(fk_type_init(&type, FK_KIND_MAP, &word, &word));
    int_map map = filled(fk_heap(), (fk_options){.capacity = 100}, 50);
    fk_bytes bytes = int_map_bytes(&map);
    fk_container erased;
    assert_ok(fk_container_open(&erased, &type, fk_no_allocator(), (void *)bytes.data, bytes.size));
    assert_ok(fk_container_put(&erased, &(uint32_t){77}, &(uint32_t){5}));
    assert_ok(fk_container_remove(&erased, &(uint32_t){3}));
    assert_int_equal(fk_container_remove(&erased, &(uint32_t){3}), FK_NOT_FOUND);
    assert_int_equal(int_map_get_or(&map, 77, 0), 5);
    assert_false(int_map_contains(&map, 3));
    int_map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capacity_entries_fit_with_no_further_allocation),
        cmocka_unit_test(full_fixed_map_refuses_new_keys_and_takes_old_ones),
        cmocka_unit_test(put_many_is_all_or_nothing_and_the_last_duplicate_wins),
        cmocka_unit_test(batch_whose_distinct_keys_fit_allocates_nothing),
        cmocka_unit_test(removing_during_iteration_visits_each_entry_once),
        cmocka_unit_test(every_entry_survives_each_growth_and_shrinking),
        cmocka_unit_test(small_map_takes_a_few_dozen_bytes),
        cmocka_unit_test(set_stores_no_values),
        cmocka_unit_test(values_are_aligned_and_order_does_not_depend_on_their_size),
        cmocka_unit_test(seed_changes_the_order),
        cmocka_unit_test(type_built_at_run_time_opens_the_stamps_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
