#include "support/support.h"

TEST(too_small_a_destination_is_left_alone) {
    char to[] = "abcd";
    assert_int_equal(fk_memory_copy(to, 2, "xyz", 3), FK_TOO_LARGE);
    assert_int_equal(fk_memory_move(to, 2, "xyz", 3), FK_TOO_LARGE);
    assert_int_equal(fk_memory_set(to, 2, 'x', 3), FK_TOO_LARGE);
    assert_string_equal(to, "abcd");
    assert_ok(fk_memory_copy(to, 3, "xyz", 3));
    assert_ok(fk_memory_set(to, 1, '-', 1));
    assert_string_equal(to, "-yzd");
}

TEST(only_move_takes_an_overlap) {
    char text[] = "abcdef";
    assert_int_equal(fk_memory_copy(text + 2, 4, text, 3), FK_INVALID);
    assert_int_equal(fk_memory_copy(text, 6, text + 2, 3), FK_INVALID);
    assert_ok(fk_memory_move(text + 2, 4, text, 3));
    assert_string_equal(text, "ababcf");
    assert_ok(fk_memory_copy(text, 6, text + 3, 3));
    assert_string_equal(text, "bcfbcf");
}

TEST(null_is_fine_only_for_no_bytes) {
    char byte = 0;
    assert_ok(fk_memory_copy(NULL, 0, NULL, 0));
    assert_ok(fk_memory_set(NULL, 0, 0, 0));
    assert_int_equal(fk_memory_copy(&byte, 1, NULL, 1), FK_INVALID);
    assert_int_equal(fk_memory_move(NULL, 1, &byte, 1), FK_INVALID);
    assert_int_equal(fk_memory_set(NULL, 1, 0, 1), FK_INVALID);
}

TEST(strings_compare_as_unsigned_within_their_buffers) {
    int order = 7;
    assert_int_equal(fk_memory_compare_strings("abc", 3, "abc", 4, &order), FK_INVALID);
    assert_int_equal(order, 7);
    assert_ok(fk_memory_compare_strings("\xC3", 2, "z", 2, &order));
    assert_int_equal(order, 1);
    assert_ok(fk_memory_compare_strings("ab", 3, "abc", 4, &order));
    assert_int_equal(order, -1);
    assert_ok(fk_memory_compare_strings("ab\0x", 5, "ab", 3, &order));
    assert_int_equal(order, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_small_a_destination_is_left_alone),
        cmocka_unit_test(only_move_takes_an_overlap),
        cmocka_unit_test(null_is_fine_only_for_no_bytes),
        cmocka_unit_test(strings_compare_as_unsigned_within_their_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
