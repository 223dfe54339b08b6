#include "support/support.h"

#include <firkin/schema.h>

#include <math.h>
#include <stdio.h>

#define FK_NAME by_text
#define FK_KEY const char *
#define FK_VALUE int
#include <firkin/map.h>

TEST(two_pointers_to_equal_text_are_one_key) {
    static char first[100][8], second[8];
    by_text map;
    assert_ok(by_text_init(&map, fk_heap(), 0));
    for (int i = 0; i < 100; i++) {
        assert_true(snprintf(first[i], 8, "k%d", i) > 0);
        assert_ok(by_text_add(&map, first[i], i));
    }
    for (int i = 0; i < 100; i++) {
        memcpy(second, first[i], 8);
        assert_int_equal(by_text_add(&map, second, -1), FK_EXISTS);
        assert_int_equal(by_text_get_or(&map, second, -1), i);
    }
    assert_ok(by_text_check(&map));
    by_text_free(&map);
}

#define FK_NAME pointers
#define FK_VALUE struct never_defined *
#include <firkin/array.h>

TEST(container_of_pointers_cannot_be_opened) {
    by_text map, map_view;
    pointers array, array_view;
    assert_ok(by_text_init(&map, fk_heap(), 0));
    assert_ok(pointers_init(&array, fk_heap(), 0));
    assert_int_equal(by_text_open_const(&map_view, by_text_bytes(&map)), FK_INVALID);
    assert_int_equal(pointers_open_const(&array_view, pointers_bytes(&array)), FK_INVALID);
    by_text_free(&map);
    pointers_free(&array);
}

#define FK_NAME floats
#define FK_KEY float
#include <firkin/set.h>

#define FK_NAME doubles
#define FK_KEY double
#include <firkin/set.h>

TEST(zeros_are_one_key_and_so_are_nans) {
    floats narrow;
    doubles wide;
    assert_ok(floats_init_with(&narrow, fk_heap(), &(fk_options){.capacity = 3, .fixed = true}));
    assert_ok(doubles_init(&wide, fk_heap(), 0));
    assert_ok(floats_add_many(&narrow, (float[]){-0.0F, -NAN, INFINITY, 0.0F, nanf("7")}, 5));
    assert_ok(
        doubles_add_many(&wide, (double[]){-0.0, -nan(""), (double)INFINITY, 0.0, nan("7")}, 5));
    assert_int_equal(floats_count(&narrow), 3);
    assert_int_equal(doubles_count(&wide), 3);
    for (floats_iter it = floats_iterate(&narrow); floats_next(&it);)
        assert_false(signbit(*it.key));
    for (doubles_iter it = doubles_iterate(&wide); doubles_next(&it);)
        assert_false(signbit(*it.key));
    assert_false(floats_contains(&narrow, -INFINITY));
    floats_free(&narrow);
    doubles_free(&wide);
}

#define FK_NAME titles
#define FK_KEY fk_string32
#define FK_VALUE fk_string128
#include <firkin/map.h>

TEST(fixed_text_is_read_as_the_c_library_would) {
    dice rng = {5};
    for (int round = 0; round < 20000; round++) {
        static const size_t sizes[] = {1, 7, 16, 21, 32, 128};
        const size_t size = sizes[roll(&rng, COUNT_OF(sizes))];
        char one[128], other[128], copy[128], expected[128] = {0};
        for (size_t i = 0; i < size; i++) one[i] = other[i] = (char)roll(&rng, 256);
        size_t end = roll(&rng, (uint32_t)size + 4);
        if (end < size) one[end] = other[end] = 0;
        other[roll(&rng, (uint32_t)size)] = (char)roll(&rng, 2);

        const size_t length = fk_text_in(one, size).size;
        assert_int_equal(fk_fixed_text(one, size).size, length);
        assert_int_equal(fk_fixed_text_equal(one, other, size), strncmp(one, other, size) == 0);
        assert_int_equal(fk_fixed_text_equal(other, one, size), strncmp(one, other, size) == 0);
        fk_fixed_text_copy(copy, one, size);
        assert_memory_equal(copy, memcpy(expected, one, length), size);
    }
}

TEST(fixed_string_key_ends_at_its_nul) {
    titles map;
    fk_string32 dirty = {"orc\0garbage"}, clean = {"orc"};
    assert_ok(titles_init(&map, fk_heap(), 100));
    assert_ok(titles_add(&map, dirty, (fk_string128){"the Unwashed"}));
    assert_string_equal(titles_get_or(&map, clean, (fk_string128){""}).c_str, "the Unwashed");
    assert_false(titles_contains(&map, (fk_string32){"or"}));
    titles_iter it = titles_iterate(&map);
    assert_true(titles_next(&it));
    assert_memory_equal(it.key, &clean, sizeof clean);
    titles_free(&map);
}

typedef struct corner {
    uint8_t layer;
    float x;
} corner;

static const fk_field corner_fields[] = {FK_FIELD_U8(corner, layer), FK_FIELD_F32(corner, x)};
FK_SCHEMA(corner, corner_fields);

#define FK_NAME corners
#define FK_KEY corner
#define FK_KEY_SCHEMA corner_schema
#include <firkin/set.h>

TEST(schema_key_ignores_padding_and_has_canonical_floats) {
    corners set;
    assert_ok(corners_init(&set, fk_heap(), 0));
    for (int i = 0; i < 600; i++) {
        corner key;
        memset(&key, i, sizeof key);
        key.layer = (uint8_t)(i % 200);
        key.x = i < 200 ? -0.0F : i < 400 ? 0.0F : 1.0F;
        assert_ok(corners_add_many(&set, &key, 1));
    }
    assert_int_equal(corners_count(&set), 400);
    for (corners_iter it = corners_iterate(&set); corners_next(&it);)
        assert_false(signbit(it.key->x));
    corners_free(&set);
}

typedef struct cell {
    int32_t x, y, z;
} cell;

#define FK_NAME mislabelled
#define FK_KEY cell
#define FK_KEY_SCHEMA corner_schema
#include <firkin/set.h>

TEST(schema_of_another_struct_is_refused) {
    mislabelled set;
    assert_int_equal(mislabelled_init(&set, fk_heap(), 0), FK_INVALID);
}

typedef enum suit { CLUBS, SPADES = 255 } suit;

#define FK_NAME by_cell
#define FK_KEY cell
#define FK_KEY_BYTES
#include <firkin/set.h>

#define FK_NAME by_suit
#define FK_KEY suit
#include <firkin/set.h>

#define FK_NAME by_char
#define FK_KEY char
#include <firkin/set.h>

#define FK_NAME by_short
#define FK_KEY short
#include <firkin/set.h>

#define FK_NAME by_handle
#define FK_KEY fk_handle
#include <firkin/set.h>

#define FK_NAME by_entity
#define FK_KEY fk_entity
#include <firkin/set.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a name.
#define ASSERT_HOLDS_200_KEYS(T, ...)                                                              \
    do {                                                                                           \
        T set;                                                                                     \
        assert_ok(T##_init(&set, fk_heap(), 0));                                                   \
        for (int i = 0; i < 200; i++) assert_ok(T##_add(&set, __VA_ARGS__));                       \
        for (int i = 0; i < 256; i++) assert_int_equal(T##_contains(&set, __VA_ARGS__), i < 200);  \
        T##_free(&set);                                                                            \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

TEST(other_kinds_of_key_need_no_functions) {
    ASSERT_HOLDS_200_KEYS(by_cell, (cell){1, 2, i});
    ASSERT_HOLDS_200_KEYS(by_suit, (suit)i);
    ASSERT_HOLDS_200_KEYS(by_char, (char)i);
    ASSERT_HOLDS_200_KEYS(by_short, (short)-i);
    ASSERT_HOLDS_200_KEYS(by_handle, (fk_handle){(uint64_t)i << 32});
    ASSERT_HOLDS_200_KEYS(by_entity, (fk_entity){(uint64_t)i});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_pointers_to_equal_text_are_one_key),
        cmocka_unit_test(container_of_pointers_cannot_be_opened),
        cmocka_unit_test(zeros_are_one_key_and_so_are_nans),
        cmocka_unit_test(fixed_text_is_read_as_the_c_library_would),
        cmocka_unit_test(fixed_string_key_ends_at_its_nul),
        cmocka_unit_test(schema_key_ignores_padding_and_has_canonical_floats),
        cmocka_unit_test(schema_of_another_struct_is_refused),
        cmocka_unit_test(other_kinds_of_key_need_no_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
