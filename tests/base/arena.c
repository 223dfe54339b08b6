#include "support/poison.h"
#include "support/stamps.h"
#include "support/support.h"

#include <firkin/arena.h>

static _Alignas(64) unsigned char buffer[4096];
static fk_arena arena;

static void start(size_t size) {
    fk_arena_free(&arena);
    memset(buffer, 0xEE, sizeof buffer);
    fk_arena_init_buffer(&arena, buffer, size);
}

static void *resize(void *block, size_t old_size, size_t new_size) {
    fk_allocator allocator = fk_arena_allocator(&arena);
    return allocator.resize(allocator.context, block, old_size, new_size, 8);
}

TEST(thirty_bytes_with_ten_used_give_fourteen_at_sixteen_but_not_fifteen) {
    start(30);
    assert_ptr_equal(fk_arena_alloc(&arena, 10, 1), buffer);
    assert_null(fk_arena_alloc(&arena, 15, 16));
    assert_int_equal(fk_arena_used(&arena), 10);
    assert_ptr_equal(fk_arena_alloc(&arena, 14, 16), buffer + 16);
    assert_int_equal(fk_arena_used(&arena), 30);
    assert_null(fk_arena_alloc(&arena, 0, 16));
}

TEST(alignment_is_of_the_address) {
    start(0);
    fk_arena_init_buffer(&arena, buffer + 3, 100);
    assert_ptr_equal(fk_arena_alloc(&arena, 1, 32), buffer + 32);
    assert_null(fk_arena_alloc(&arena, 1, 3));
    assert_null(fk_arena_alloc(&arena, 1, 0));
}

TEST(only_plain_allocation_zeroes) {
    start(64);
    assert_memory_equal(fk_arena_alloc(&arena, 2, 1), "\0\0", 2);
    assert_memory_equal(fk_arena_alloc_uninitialized(&arena, 2, 1), "\xEE\xEE", 2);
}

TEST(sizes_that_overflow_are_refused) {
    start(64);
    assert_non_null(fk_arena_alloc(&arena, 1, 1));
    assert_null(FK_ARENA_NEW(&arena, uint64_t, SIZE_MAX / 8 + 2));
    assert_null(fk_arena_alloc(&arena, SIZE_MAX, 8));
    assert_null(fk_arena_alloc(&arena, 1, SIZE_MAX / 2 + 1));
    assert_ptr_equal(FK_ARENA_NEW(&arena, uint32_t, 3), buffer + 4);
    assert_int_equal(fk_arena_used(&arena), 16);
}

TEST(strings_are_copied_and_printed_to_the_last_byte) {
    start(10);
    assert_string_equal(fk_arena_copy_c_str(&arena, "abc"), "abc");
    assert_null(fk_arena_printf(&arena, "%d", 123456));
    assert_string_equal(fk_arena_printf(&arena, "%s-%d", "x", 123), "x-123");
    assert_null(fk_arena_copy_c_str(&arena, ""));
}

TEST(rewinding_releases_later_bytes_and_keeps_the_peak) {
    start(256);
    assert_non_null(fk_arena_alloc(&arena, 24, 8));
    fk_arena_mark mark = fk_arena_mark_of(&arena);
    void *later = fk_arena_alloc(&arena, 100, 8);
    fk_arena_rewind(&arena, mark);
    assert_ptr_equal(fk_arena_alloc(&arena, 8, 8), later);
    fk_arena_reset(&arena);
    fk_arena_rewind(&arena, mark);
    assert_int_equal(fk_arena_used(&arena), 0);
    assert_int_equal(fk_arena_peak(&arena), 124);
}

TEST(peak_counts_the_present_and_what_a_block_has_shrunk_from) {
    start(256);
    void *block = resize(NULL, 0, 100);
    assert_int_equal(fk_arena_peak(&arena), 100);
    assert_ptr_equal(resize(block, 100, 8), block);
    assert_non_null(fk_arena_alloc(&arena, 8, 8));
    assert_int_equal(fk_arena_peak(&arena), 100);
    assert_non_null(fk_arena_alloc(&arena, 90, 8));
    assert_int_equal(fk_arena_peak(&arena), 106);
}

TEST(last_block_resizes_in_place_and_others_are_abandoned) {
    start(256);
    char *first = resize(NULL, 0, 16);
    assert_ptr_equal(resize(first, 16, 64), first);
    assert_ptr_equal(resize(first, 64, 32), first);
    assert_null(resize(first, 32, 257));
    assert_int_equal(fk_arena_used(&arena), 32);
    assert_int_equal(fk_arena_abandoned(&arena), 0);

    memcpy(first, "kept", 5);
    char *second = resize(NULL, 0, 8), *moved = resize(first, 32, 40);
    assert_ptr_equal(moved, buffer + 40);
    assert_string_equal(moved, "kept");
    assert_null(resize(second, 8, 0));
    assert_int_equal(fk_arena_abandoned(&arena), 40);
    assert_null(resize(moved, 40, 0));
    assert_int_equal(fk_arena_used(&arena), 40);
    fk_arena_reset(&arena);
    assert_int_equal(fk_arena_abandoned(&arena), 0);
}

TEST(map_that_is_last_grows_without_waste) {
    fk_arena own;
    assert_ok(fk_arena_init_virtual(&own, 1 << 24));
    int_map map;
    assert_ok(int_map_init(&map, fk_arena_allocator(&own), 0));
    for (uint32_t i = 0; i < 50000; i++) assert_ok(int_map_put(&map, i, i));
    assert_int_equal(fk_arena_peak(&own), int_map_bytes(&map).size);
    fk_arena_free(&own);
}

TEST(virtual_arena_gives_exactly_what_was_reserved) {
    fk_arena own;
    assert_int_equal(fk_arena_init_virtual(&own, SIZE_MAX), FK_TOO_LARGE);
    assert_int_equal(fk_arena_init_virtual(&own, 0), FK_INVALID);
    assert_ok(fk_arena_init_virtual(&own, 200001));
    for (int i = 0; i < 200; i++) assert_non_null(fk_arena_alloc(&own, 1000, 1));
    assert_null(fk_arena_alloc(&own, 2, 1));
    assert_non_null(fk_arena_alloc(&own, 1, 1));
    fk_arena_free(&own);
    fk_arena_free(&own);
    assert_null(fk_arena_alloc(&own, 1, 1));
}

TEST(nested_arena_is_bounded_and_goes_back_to_its_parent) {
    start(256);
    fk_arena child;
    assert_int_equal(fk_arena_init_nested(&child, &arena, 257), FK_NO_MEMORY);
    assert_ok(fk_arena_init_nested(&child, &arena, 64));
    assert_ptr_equal(fk_arena_alloc(&child, 64, 1), buffer);
    assert_null(fk_arena_alloc(&child, 1, 1));
    fk_arena_free(&child);
    assert_int_equal(fk_arena_used(&arena), 0);
}

TEST(released_memory_is_poisoned_under_asan) {
    if (!is_poisoned) {
        skip();
        return;
    }
    start(256);
    char *block = resize(NULL, 0, 64);
    assert_false(is_poisoned(block + 40));
    assert_ptr_equal(resize(block, 64, 32), block);
    assert_true(is_poisoned(block + 40));
    assert_non_null(resize(NULL, 0, 8));
    char *moved = resize(block, 32, 48);
    assert_true(is_poisoned(block));
    assert_false(is_poisoned(moved + 47));
    fk_arena_reset(&arena);
    assert_true(is_poisoned(moved));
    assert_ptr_equal(fk_arena_alloc_uninitialized(&arena, 16, 8), block);
    assert_false(is_poisoned(block + 15));
    assert_true(is_poisoned(block + 16));
    fk_arena_free(&arena);
    assert_false(is_poisoned(moved));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thirty_bytes_with_ten_used_give_fourteen_at_sixteen_but_not_fifteen),
        cmocka_unit_test(alignment_is_of_the_address),
        cmocka_unit_test(only_plain_allocation_zeroes),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(strings_are_copied_and_printed_to_the_last_byte),
        cmocka_unit_test(rewinding_releases_later_bytes_and_keeps_the_peak),
        cmocka_unit_test(peak_counts_the_present_and_what_a_block_has_shrunk_from),
        cmocka_unit_test(last_block_resizes_in_place_and_others_are_abandoned),
        cmocka_unit_test(map_that_is_last_grows_without_waste),
        cmocka_unit_test(virtual_arena_gives_exactly_what_was_reserved),
        cmocka_unit_test(nested_arena_is_bounded_and_goes_back_to_its_parent),
        cmocka_unit_test(released_memory_is_poisoned_under_asan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
