// A container as a block of bytes: its layout, its limits, and what `open` lets in.
#include "support/hosts.h"
#include "support/stamps.h"
#include "support/support.h"

static int_map squares(uint32_t count) {
    int_map map;
    assert_ok(int_map_init(&map, fk_heap(), count));
    for (uint32_t key = 0; key < count; key++) assert_ok(int_map_put(&map, key, key * key));
    return map;
}

TEST(array_block_has_the_documented_layout) {
    ints array;
    assert_ok(ints_init_with(&array, fk_heap(), &(fk_options){.capacity = 3, .fixed = true}));
    assert_ok(ints_push(&array, -2));
    static const unsigned char wanted[48] = {
        1,    1,    1,    0,   1, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, // kind to mask
        0,    0,    4,    0,   4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, // key size to seed
        0xFE, 0xFF, 0xFF, 0xFF};
    assert_same_bytes(ints_bytes(&array), (fk_bytes){wanted, sizeof wanted});
    ints_free(&array);
}

TEST(block_copied_to_another_address_opens_and_grows) {
    int_map original = squares(100), copy;
    fk_bytes bytes = int_map_bytes(&original);
    void *block = fk_allocate(fk_heap(), bytes.size, 8);
    assert_non_null(block);
    memcpy(block, bytes.data, bytes.size);
    int_map_free(&original);
    assert_ok(int_map_open(&copy, fk_heap(), block, bytes.size));
    for (uint32_t key = 100; key < 1000; key++) assert_ok(int_map_add(&copy, key, key * key));
    for (uint32_t key = 0; key < 1000; key++)
        assert_int_equal(int_map_get_or(&copy, key, 7), key * key);
    int_map_free(&copy);
}

TEST(copying_old_bytes_back_is_a_rollback) {
    int_map map = squares(50);
    fk_bytes bytes = int_map_bytes(&map);
    void *saved = copy_of(bytes);
    assert_true(int_map_remove(&map, 7));
    assert_ok(int_map_put(&map, 99, 1));
    memcpy((void *)bytes.data, saved, bytes.size);
    assert_int_equal(int_map_get_or(&map, 7, 0), 49);
    assert_false(int_map_contains(&map, 99));
    free_copy(saved);
    int_map_free(&map);
}

TEST(borrowed_block_is_full_rather_than_out_of_memory) {
    int_map map = squares(8), borrowed;
    fk_bytes bytes = int_map_bytes(&map);
    int_map_attach(&borrowed, fk_no_allocator(), (void *)bytes.data, bytes.size);
    assert_int_equal(int_map_put(&borrowed, 8, 0), FK_FULL);
    assert_true(int_map_remove(&borrowed, 0));
    assert_ok(int_map_shrink(&borrowed));
    assert_ok(int_map_put(&borrowed, 8, 0));
    int_map_free(&borrowed);
    assert_true(int_map_contains(&map, 8));
    int_map_free(&map);
}

TEST(capacity_whose_byte_size_overflows_is_too_large) {
    static const size_t absurd[] = {SIZE_MAX, SIZE_MAX / 4 + 2, SIZE_MAX / 2,
                                    (size_t)FK_MAX_CAPACITY + 1};
    strict_host host = {0};
    int_map map;
    ints array;
    for (size_t i = 0; i < COUNT_OF(absurd); i++) {
        assert_int_equal(int_map_init(&map, strict_allocator(&host), absurd[i]), FK_TOO_LARGE);
        assert_int_equal(ints_init(&array, strict_allocator(&host), absurd[i]), FK_TOO_LARGE);
        assert_ok(int_map_init(&map, strict_allocator(&host), 1));
        assert_ok(ints_init(&array, strict_allocator(&host), 1));
        assert_ok(ints_push(&array, 1));
        assert_int_equal(int_map_reserve(&map, absurd[i]), FK_TOO_LARGE);
        assert_int_equal(ints_reserve(&array, absurd[i]), FK_TOO_LARGE);
        assert_int_equal(ints_resize(&array, absurd[i]), FK_TOO_LARGE);
        assert_int_equal(ints_append(&array, ints_data(&array), absurd[i]), FK_TOO_LARGE);
        int_map_free(&map);
        ints_free(&array);
    }
    assert_int_equal(host.requests, 2 * COUNT_OF(absurd));
}

TEST(failed_init_leaves_the_handle) {
    strict_host host = {.is_rationed = true};
    int_map map = {0};
    assert_int_equal(int_map_init(&map, strict_allocator(&host), FK_MAX_CAPACITY / 64),
                     FK_NO_MEMORY);
    assert_int_equal(int_map_init(&map, (fk_allocator){0}, 0), FK_INVALID);
    assert_null(map.base.block);
}

#define FK_NAME float_map
#define FK_KEY float
#define FK_VALUE uint32_t
#include <firkin/map.h>

TEST(open_names_what_is_wrong) {
    int_map map = squares(20), opened;
    fk_bytes bytes = int_map_bytes(&map);
    word_set set;
    float_map same_sizes;
    assert_int_equal(word_set_open_const(&set, bytes), FK_MISMATCH);
    assert_int_equal(float_map_open_const(&same_sizes, bytes), FK_MISMATCH);
    for (size_t size = 0; size < bytes.size; size++)
        assert_int_equal(int_map_open_const(&opened, (fk_bytes){bytes.data, size}), FK_CORRUPT);
    fk_bytes shifted = {(const char *)bytes.data + 4, bytes.size - 4};
    assert_int_equal(int_map_open_const(&opened, shifted), FK_INVALID);
    ((unsigned char *)bytes.data)[1]++;
    assert_int_equal(int_map_open_const(&opened, bytes), FK_MISMATCH);
    int_map_free(&map);
}

TEST(check_finds_a_key_that_open_lets_pass) {
    int_map map = squares(200), opened;
    int_map_iter it = int_map_iterate(&map);
    assert_true(int_map_next(&it));
    *(uint32_t *)it.key += 1000;
    assert_ok(int_map_open_const(&opened, int_map_bytes(&map)));
    assert_int_equal(int_map_check(&opened), FK_CORRUPT);
    int_map_free(&map);
}

#define FK_NAME flags
#define FK_KEY fk_string32
#define FK_VALUE bool
#include <firkin/map.h>

TEST(open_refuses_values_that_are_unsafe_to_read) {
    flags map, opened;
    assert_ok(flags_init(&map, fk_heap(), 0));
    assert_ok(flags_put(&map, (fk_string32){"door"}, true));
    flags_iter it = flags_iterate(&map);
    assert_true(flags_next(&it));
    memset(it.value, 2, 1);
    assert_int_equal(flags_open_const(&opened, flags_bytes(&map)), FK_CORRUPT);
    *it.value = false;
    assert_ok(flags_open_const(&opened, flags_bytes(&map)));
    memset((void *)it.key, 'x', sizeof *it.key);
    assert_int_equal(flags_open_const(&opened, flags_bytes(&map)), FK_CORRUPT);
    flags_free(&map);

    fk_string string, view;
    assert_ok(fk_string_init_c_str(&string, fk_heap(), "abc"));
    ((char *)fk_string_c_str(&string))[3] = 'd';
    assert_int_equal(fk_string_open_const(&view, fk_string_bytes(&string)), FK_CORRUPT);
    fk_string_free(&string);
}

TEST(block_with_zeroed_entries_grows_and_fails_its_check) {
    int_map map = squares(196608);
    for (int_map_iter it = int_map_iterate(&map); int_map_next(&it);) *(uint32_t *)it.key = 0;
    assert_ok(fk_block_verify(int_map_type(), int_map_bytes(&map)));
    assert_ok(int_map_put(&map, 1, 1));
    assert_int_equal(int_map_count(&map), 196609);
    assert_int_equal(int_map_check(&map), FK_CORRUPT);
    int_map_free(&map);
}

static void use_every_verb(int_map *map, dice *rng) {
    for (int step = 0; step < 300; step++) {
        uint32_t key = roll(rng, 200), choice = roll(rng, 100);
        if (choice < 45)
            (void)int_map_put(map, key, 0);
        else if (choice < 90)
            (void)int_map_remove(map, key);
        else if (choice < 95)
            (void)int_map_put_many(map, (uint32_t[]){key, key + 1}, (uint32_t[]){0, 0}, 2);
        else if (choice < 97)
            assert_ok(int_map_shrink(map));
    }
    size_t left = int_map_count(map);
    for (int_map_iter it = int_map_iterate(map); int_map_next(&it); left--) int_map_remove_at(&it);
    assert_int_equal(left, 0);
    assert_int_equal(int_map_count(map), 0);
}

TEST(damaged_block_is_refused_or_harmless) {
    dice rng = {1};
    int accepted = 0;
    for (int round = 0; round < 4000; round++) {
        int_map map = squares((uint32_t[]){0, 3, 15, 24, 96, 192}[round % 6]), opened;
        fk_bytes bytes = int_map_bytes(&map);
        unsigned char *block = (unsigned char *)bytes.data;
        for (uint32_t hits = 1 + roll(&rng, 4); hits > 0; hits--) {
            size_t at = roll(&rng, 2) ? roll(&rng, bytes.size)
                                      : bytes.size - 1 - roll(&rng, bytes.size / 8);
            block[at] = (unsigned char)roll(&rng, roll(&rng, 2) ? 9 : 256);
        }
        if (int_map_open(&opened, fk_heap(), block, bytes.size) != FK_OK) {
            fk_deallocate(fk_heap(), block, bytes.size, 8);
            continue;
        }
        accepted++;
        use_every_verb(&opened, &rng);
        int_map_free(&opened);
    }
    assert_in_range(accepted, 400, 3600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(array_block_has_the_documented_layout),
        cmocka_unit_test(block_copied_to_another_address_opens_and_grows),
        cmocka_unit_test(copying_old_bytes_back_is_a_rollback),
        cmocka_unit_test(borrowed_block_is_full_rather_than_out_of_memory),
        cmocka_unit_test(capacity_whose_byte_size_overflows_is_too_large),
        cmocka_unit_test(failed_init_leaves_the_handle),
        cmocka_unit_test(open_names_what_is_wrong),
        cmocka_unit_test(check_finds_a_key_that_open_lets_pass),
        cmocka_unit_test(open_refuses_values_that_are_unsafe_to_read),
        cmocka_unit_test(block_with_zeroed_entries_grows_and_fails_its_check),
        cmocka_unit_test(damaged_block_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
