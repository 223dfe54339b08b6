#include "support/family.h"
#include "support/hosts.h"
#include "support/model.h"

#include <stdio.h>

typedef struct point {
    float x, y;
} point;

typedef struct extent {
    float x, y;
} extent;

typedef struct line {
    _Alignas(64) uint8_t first;
} line;

static const fk_field point_fields[] = {FK_FIELD_F32(point, x), FK_FIELD_F32(point, y)};
FK_SCHEMA(point, point_fields);
static const fk_field extent_fields[] = {FK_FIELD_F32(extent, x), FK_FIELD_F32(extent, y)};
FK_SCHEMA(extent, extent_fields);
static const fk_field line_fields[] = {FK_FIELD_U8(line, first)};
FK_SCHEMA(line, line_fields);

static fk_any_map empty_map(void) {
    fk_any_map map;
    assert_ok(fk_any_map_init(&map, fk_heap(), 0));
    return map;
}

TEST(a_value_is_read_only_as_its_own_type) {
    fk_any_map map = empty_map();
    assert_ok(fk_any_map_put_f32(&map, "speed", 1.5F));
    assert_ok(fk_any_map_put_i32(&map, "lives", -3));
    assert_ok(fk_any_map_put_bool(&map, "", true));
    assert_ok(fk_any_map_put_text(&map, "name", fk_text_of("Ada")));
    assert_ok(fk_any_map_put_bytes(&map, "blob", (fk_bytes){NULL, 0}));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&map, "home", point, &(point){1, 2}));

    float speed = 0;
    int32_t lives = 7;
    bool flag = false;
    fk_text text = {0};
    fk_bytes bytes = {.size = 1};
    point home = {0};
    assert_int_equal(fk_any_map_get_i32(&map, "speed", &lives), FK_MISMATCH);
    assert_int_equal(fk_any_map_get_i32(&map, "Lives", &lives), FK_NOT_FOUND);
    assert_int_equal(lives, 7);
    assert_int_equal(fk_any_map_get_u32(&map, "lives", &(uint32_t){0}), FK_MISMATCH);
    assert_int_equal(fk_any_map_get_i64(&map, "lives", &(int64_t){0}), FK_MISMATCH);
    assert_int_equal(fk_any_map_get_u8(&map, "", &(uint8_t){0}), FK_MISMATCH);
    assert_int_equal(fk_any_map_get_bytes(&map, "name", &bytes), FK_MISMATCH);
    assert_int_equal(fk_any_map_get_text(&map, "blob", &text), FK_MISMATCH);
    assert_int_equal(fk_any_map_get_f64(&map, "home", &(double){0}), FK_MISMATCH);
    assert_int_equal(FK_ANY_MAP_GET_STRUCT(&map, "home", extent, &(extent){0, 0}), FK_MISMATCH);

    assert_ok(fk_any_map_get_f32(&map, "speed", &speed));
    assert_ok(fk_any_map_get_i32(&map, "lives", &lives));
    assert_ok(fk_any_map_get_bool(&map, "", &flag));
    assert_ok(fk_any_map_get_text(&map, "name", &text));
    assert_ok(fk_any_map_get_bytes(&map, "blob", &bytes));
    assert_ok(FK_ANY_MAP_GET_STRUCT(&map, "home", point, &home));
    assert_true(speed == 1.5F);
    assert_int_equal(lives, -3);
    assert_true(flag);
    assert_int_equal(bytes.size, 0);
    assert_true(home.y == 2);
    assert_string_equal(text.data, "Ada");
    fk_any_map_free(&map);
}

TEST(a_struct_whose_fields_have_changed_is_another_type) {
    fk_any_map map = empty_map();
    point home = {1, 2};
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&map, "home", point, &home));
    fk_field fields[] = {FK_FIELD_F32(point, x), FK_FIELD_F32(point, y)};
    fk_schema same = {.name = "point", .size = sizeof(point), .fields = fields, .field_count = 2};
    assert_ok(fk_any_map_get_struct(&map, "home", &same, &home));
    fields[1].kind = FK_DATA_SIGNED;
    assert_int_equal(fk_any_map_get_struct(&map, "home", &same, &home), FK_MISMATCH);
    fk_any_map_free(&map);
}

TEST(a_struct_that_c_cannot_read_is_corrupt) {
    fk_any_map map = empty_map();
    fk_field flag = {.name = "flag", .kind = FK_DATA_BOOL, .size = 1};
    fk_schema schema = {.name = "flags", .size = 1, .fields = &flag, .field_count = 1};
    uint8_t byte = 2;
    assert_ok(fk_any_map_put_struct(&map, "bad", &schema, &byte));
    assert_int_equal(fk_any_map_get_struct(&map, "bad", &schema, &byte), FK_CORRUPT);
    fk_any_map_free(&map);
}

TEST(what_describes_no_value_is_refused) {
    fk_any_map map = empty_map();
    const uint64_t two = 2;
    const fk_any faulty[] = {{0},
                             fk_any_of_scalar(FK_DATA_FLOAT, &two, 2),
                             fk_any_of_scalar(FK_DATA_BOOL, &two, 1),
                             fk_any_of_scalar(FK_DATA_SIGNED, NULL, 4),
                             fk_any_of_scalar(FK_DATA_POINTER, &two, 8),
                             fk_any_of_scalar(FK_DATA_TEXT, &two, 8)};
    for (size_t i = 0; i < COUNT_OF(faulty); i++)
        assert_int_equal(fk_any_map_put(&map, "key", faulty[i]), FK_INVALID);
    assert_int_equal(fk_any_map_put_bytes(&map, "key", (fk_bytes){&two, SIZE_MAX}), FK_TOO_LARGE);
    fk_any good = fk_any_of_scalar(FK_DATA_UNSIGNED, &two, 8);
    assert_int_equal(fk_container_put(fk_any_map_base(&map), &(fk_text){"a\0b", 3}, &good),
                     FK_INVALID);
    assert_int_equal(fk_any_map_put_bytes(&map, "undo", fk_any_map_bytes(&map)), FK_INVALID);
    assert_true(fk_any_map_is_empty(&map));
    fk_any_map_free(&map);
}

TEST(a_key_with_a_nul_inside_is_corrupt) {
    fk_any_map map = empty_map();
    assert_ok(fk_any_map_put_i8(&map, "abc", 1));
    for (fk_any_map_iter it = fk_any_map_iterate(&map); fk_any_map_next(&it);)
        ((char *)it.key)[1] = 0;
    assert_int_equal(fk_block_verify(fk_any_map_type(), fk_any_map_bytes(&map)), FK_CORRUPT);
    fk_any_map_free(&map);
}

TEST(alignment_past_16_is_an_option) {
    fk_any_map map = empty_map(), opened;
    line wide = {7};
    assert_int_equal(FK_ANY_MAP_PUT_STRUCT(&map, "wide", line, &wide), FK_TOO_LARGE);
    fk_any_map_free(&map);

    strict_host host = {0};
    assert_int_equal(fk_any_map_init_with(&map, fk_heap(), &(fk_options){.align = 24}), FK_INVALID);
    assert_int_equal(fk_any_map_init_with(&map, fk_heap(), &(fk_options){.align = 128}),
                     FK_TOO_LARGE);
    assert_ok(fk_any_map_init_with(&map, strict_allocator(&host), &(fk_options){.align = 64}));
    for (char key[] = "a"; key[0] <= 'z'; key[0]++)
        assert_ok(FK_ANY_MAP_PUT_STRUCT(&map, key, line, &wide));
    assert_ok(fk_any_map_shrink(&map));
    assert_ok(fk_any_map_open_const(&opened, fk_any_map_bytes(&map)));
    for (fk_any_map_iter it = fk_any_map_iterate(&opened); fk_any_map_next(&it);) {
        assert_int_equal((uintptr_t)it.value->data % 64, 0);
        assert_int_equal(((const line *)it.value->data)->first, 7);
    }
    fk_any_map_free(&map);
}

TEST(replaced_large_values_are_reclaimed) {
    enum { LARGE = 100000 };
    static const char zeros[LARGE];
    fk_any_map map = empty_map();
    assert_ok(fk_any_map_put_i8(&map, "small", 1));
    for (size_t i = 0; i < 1000; i++) {
        assert_ok(fk_any_map_put_bytes(&map, "large", (fk_bytes){zeros, LARGE - 1000 + i}));
        assert_true(fk_any_map_bytes(&map).size < 4 * (size_t)LARGE);
    }
    assert_ok(fk_any_map_put_i8(&map, "large", 2));
    assert_ok(fk_any_map_shrink(&map));
    assert_true(fk_any_map_bytes(&map).size < 256);
    fk_any_map_free(&map);
}

TEST(a_full_fixed_map_still_takes_a_replacement_that_fits) {
    fk_any_map map;
    fk_options options = {.capacity = 1, .byte_capacity = 1 + 8 + 8 + 1, .fixed = true};
    assert_ok(fk_any_map_init_with(&map, fk_heap(), &options));
    for (int i = 0; i < 10; i++) {
        assert_ok(fk_any_map_put_f64(&map, "k", i));
        assert_ok(fk_any_map_put_text(&map, "k", fk_text_of("fifteen letters")));
    }
    assert_int_equal(fk_any_map_put_text(&map, "k", fk_text_of("sixteen letters!")), FK_FULL);
    assert_int_equal(fk_any_map_find(&map, "k").size, 15);
    fk_any_map_free(&map);
}

// The model has a value for each key.
enum { KEYS = 200, LONGEST = 90 };

typedef struct held {
    fk_any any; // Its kind is FK_DATA_NONE if the key is absent.
    char bytes[LONGEST];
} held;

static const char *name_of(uint32_t key, char *buffer) {
    (void)snprintf(buffer, 16, "%0*u", (int)(key % 9), key);
    return buffer;
}

static uint32_t key_of(const char *name) {
    return (uint32_t)strtoul(name, NULL, 10);
}

static fk_any random_value(dice *rng, char *bytes) {
    for (size_t i = 0; i < LONGEST; i++) bytes[i] = (char)roll(rng, 256);
    switch (roll(rng, 5)) {
    case 0: return fk_any_of_scalar(FK_DATA_SIGNED, bytes, (size_t)1 << roll(rng, 4));
    case 1: return fk_any_of_scalar(FK_DATA_FLOAT, bytes, (size_t)4 << roll(rng, 2));
    case 2: return fk_any_of_struct(&point_schema, bytes);
    case 3: return fk_any_of_text((fk_text){bytes, roll(rng, 20)});
    default: return fk_any_of_bytes((fk_bytes){bytes, roll(rng, LONGEST)});
    }
}

// Half of the keys and values point into the map itself.
static fk_status put(fk_any_map *map, held *model, uint32_t key, dice *rng) {
    char buffer[16], other[16];
    held fresh;
    const char *name = name_of(key, buffer);
    fk_any value = random_value(rng, fresh.bytes);
    fk_any own = fk_any_map_find(map, name_of(roll(rng, 4) ? roll(rng, KEYS) : key, other));
    if (own.data && roll(rng, 2)) {
        value = roll(rng, 2) ? own : fk_any_of_bytes((fk_bytes){own.data, own.size});
        memcpy(fresh.bytes, own.data, own.size);
    }
    if (roll(rng, 2))
        for (fk_any_map_iter it = fk_any_map_iterate(map); fk_any_map_next(&it);)
            if (key_of(it.key) == key) name = it.key;
    fk_status status = fk_any_map_put(map, name, value);
    fresh.any = value;
    if (status == FK_OK) model[key] = fresh;
    return status;
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    fk_any_map *map = (fk_any_map *)container;
    held *model = erased;
    uint32_t key = roll(rng, KEYS), choice = roll(rng, 200);
    char buffer[16];
    if (choice >= (growing ? 30 : 160)) return put(map, model, key, rng);
    if (choice > 0) {
        assert_int_equal(fk_any_map_remove(map, name_of(key, buffer)),
                         model[key].any.kind != FK_DATA_NONE);
        model[key].any.kind = FK_DATA_NONE;
        return FK_OK;
    }
    for (fk_any_map_iter it = fk_any_map_iterate(map); fk_any_map_next(&it);) {
        if (it.value->kind != FK_DATA_FLOAT) continue;
        model[key_of(it.key)].any.kind = FK_DATA_NONE;
        fk_any_map_remove_at(&it);
    }
    return FK_OK;
}

static void compare(fk_container *container, const void *erased) {
    const fk_any_map *map = (const fk_any_map *)container;
    const held *model = erased;
    size_t count = 0, bytes = 0;
    for (uint32_t key = 0; key < KEYS; key++) count += model[key].any.kind != FK_DATA_NONE;
    assert_int_equal(fk_any_map_count(map), count);
    for (fk_any_map_iter it = fk_any_map_iterate(map); fk_any_map_next(&it); count--) {
        const held *expected = &model[key_of(it.key)];
        assert_true(fk_any_same_type(*it.value, expected->any));
        assert_same_bytes((fk_bytes){it.value->data, it.value->size},
                          (fk_bytes){expected->bytes, expected->any.size});
        assert_int_equal((uintptr_t)it.value->data % expected->any.align, 0);
        assert_ptr_equal(fk_any_map_find(map, it.key).data, it.value->data);
        bytes += strlen(it.key) + expected->any.size + expected->any.align + 1;
    }
    assert_int_equal(count, 0);
    assert_int_equal(fk_any_map_byte_count(map), bytes);
}

TEST(any_map_agrees_with_its_model) {
    run_model(&(model_subject){fk_any_map_type(), KEYS * sizeof(held), step, compare});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_read_only_as_its_own_type),
        cmocka_unit_test(a_struct_whose_fields_have_changed_is_another_type),
        cmocka_unit_test(a_struct_that_c_cannot_read_is_corrupt),
        cmocka_unit_test(what_describes_no_value_is_refused),
        cmocka_unit_test(a_key_with_a_nul_inside_is_corrupt),
        cmocka_unit_test(alignment_past_16_is_an_option),
        cmocka_unit_test(replaced_large_values_are_reclaimed),
        cmocka_unit_test(a_full_fixed_map_still_takes_a_replacement_that_fits),
        cmocka_unit_test(any_map_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
