#include "support/family.h"
#include "support/hosts.h"
#include "support/support.h"

#include <firkin/arena.h>

#include <math.h>
#include <stdio.h>

static uint32_t *multiples(uint32_t step, size_t count) {
    uint32_t *keys = malloc((count + 1) * sizeof *keys);
    assert_non_null(keys);
    for (uint32_t i = 0; i < count; i++) keys[i] = i * step;
    return keys;
}

static void shuffle(uint32_t *keys, size_t count, dice *rng) {
    for (; count > 1; count--) {
        uint32_t other = roll(rng, count), key = keys[other];
        keys[other] = keys[count - 1];
        keys[count - 1] = key;
    }
}

static int_perfect built(const uint32_t *keys, size_t count) {
    int_perfect map;
    assert_ok(int_perfect_build(&map, fk_heap(), fk_heap(), keys, keys, count));
    return map;
}

TEST(every_size_builds_to_the_same_bytes_in_any_order) {
    dice rng = {1};
    for (uint32_t count = 0; count < 40000; count += count < 1200 ? 1 : count / 3) {
        uint32_t step = 2 + 2 * (count % 7), *keys = multiples(step, count);
        int_perfect map = built(keys, count);
        shuffle(keys, count, &rng);
        int_perfect shuffled = built(keys, count);
        assert_same_bytes(int_perfect_bytes(&map), int_perfect_bytes(&shuffled));
        for (uint32_t i = 0; i <= count; i++) {
            assert_int_equal(int_perfect_get_or(&map, i * step, 1), i < count ? i * step : 1);
            assert_false(int_perfect_contains(&map, i * step + 1));
        }
        size_t seen = 0;
        for (int_perfect_iter it = int_perfect_iterate(&map); int_perfect_next(&it); seen++)
            assert_ptr_equal(int_perfect_find(&map, *it.key), it.value);
        assert_int_equal(seen, count);
        assert_int_equal(int_perfect_count(&map), count);
        assert_ok(int_perfect_check(&map));
        int_perfect_free(&map);
        int_perfect_free(&shuffled);
        free(keys);
    }
}

TEST(the_size_follows_the_count_and_not_the_keys) {
    enum { MILLION = 1000000 };
    int_perfect map = built((uint32_t[]){0, 1 << 20}, 2);
    assert_true(int_perfect_bytes(&map).size <= 64);
    int_perfect_free(&map);

    uint32_t *keys = multiples(1, MILLION);
    map = built(keys, MILLION);
    assert_true(int_perfect_bytes(&map).size <= 8 * (size_t)MILLION + MILLION / 2);
    assert_ok(int_perfect_check(&map));
    int_perfect_free(&map);
    free(keys);
}

TEST(a_duplicate_key_is_refused_however_many_there_are) {
    strict_host host = {0};
    fk_allocator allocator = strict_allocator(&host);
    int_perfect map = {0};
    for (uint32_t step = 0; step < 2; step++) {
        uint32_t *keys = multiples(step, 100000);
        keys[77777] = keys[3];
        assert_int_equal(int_perfect_build(&map, allocator, allocator, keys, keys, 100000),
                         FK_EXISTS);
        free(keys);
    }
    assert_null(map.base.block);
    assert_int_equal(host.live_blocks, 0);
}

TEST(values_change_and_keys_do_not) {
    int_perfect map = built((uint32_t[]){5, 6}, 2);
    fk_container *erased = int_perfect_base(&map), other;
    *int_perfect_find(&map, 5) = 50;
    assert_ok(fk_container_put(erased, &(uint32_t){6}, &(uint32_t){60}));
    assert_int_equal(fk_container_put(erased, &(uint32_t){7}, &(uint32_t){70}), FK_INVALID);
    assert_int_equal(fk_container_remove(erased, &(uint32_t){5}), FK_INVALID);
    assert_int_equal(fk_container_clear(erased), FK_INVALID);
    assert_int_equal(fk_container_reserve(erased, 3), FK_FULL);
    assert_int_equal(fk_container_init(&other, int_perfect_type(), fk_heap(), 0), FK_INVALID);
    assert_int_equal(int_perfect_get_or(&map, 5, 0) + int_perfect_get_or(&map, 6, 0), 110);
    int_perfect_free(&map);
}

TEST(built_from_a_map_it_agrees_with_it_whatever_allocation_fails) {
    dice rng = {2};
    int_map model;
    assert_ok(int_map_init(&model, fk_heap(), 0));
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < 20; i++)
            assert_ok(int_map_put(&model, roll(&rng, 1000), roll(&rng, 99)));
        for (int i = 0; i < 10; i++) (void)int_map_remove(&model, roll(&rng, 1000));
        strict_host host = {.is_rationed = true, .dirt = (unsigned char)round};
        fk_allocator allocator = strict_allocator(&host);
        int_perfect map = {0}, again;
        for (size_t ration = 0; ration < 3; ration++) {
            host.ration = ration;
            assert_int_equal(
                int_perfect_build_from(&map, allocator, allocator, int_map_base(&model)),
                ration < 2 ? FK_NO_MEMORY : FK_OK);
            assert_int_equal(host.live_blocks, ration == 2);
        }
        for (uint32_t key = 0; key < 1000; key++)
            assert_int_equal(int_perfect_get_or(&map, key, 99), int_map_get_or(&model, key, 99));
        assert_ok(int_perfect_build_from(&again, fk_heap(), fk_heap(), int_perfect_base(&map)));
        assert_same_bytes(int_perfect_bytes(&map), int_perfect_bytes(&again));
        int_perfect_free(&map);
        int_perfect_free(&again);
    }
    int_map_free(&model);
}

TEST(a_source_of_another_type_is_a_mismatch) {
    word_set set;
    int_perfect map;
    assert_ok(word_set_init(&set, fk_heap(), 0));
    assert_int_equal(int_perfect_build_from(&map, fk_heap(), fk_heap(), word_set_base(&set)),
                     FK_MISMATCH);
    assert_int_equal(int_perfect_build(&map, fk_heap(), fk_heap(), NULL, NULL, 1), FK_INVALID);
    uint32_t key = 0;
    assert_int_equal(int_perfect_build(&map, fk_heap(), fk_heap(), &key, &key, SIZE_MAX),
                     FK_TOO_LARGE);
    word_set_free(&set);
}

TEST(one_arena_serves_as_scratch_too_and_keeps_only_the_block) {
    fk_arena arena;
    int_perfect map;
    uint32_t *keys = multiples(3, 10000);
    assert_ok(fk_arena_init_virtual(&arena, (size_t)1 << 24));
    fk_allocator allocator = fk_arena_allocator(&arena);
    assert_ok(int_perfect_build(&map, allocator, allocator, keys, keys, 10000));
    assert_int_equal(fk_arena_used(&arena), int_perfect_bytes(&map).size);
    assert_true(fk_arena_peak(&arena) - fk_arena_used(&arena) <= (size_t)25 * 10000);
    fk_arena_free(&arena);
    free(keys);
}

static uint64_t first_seed(void) {
    int_perfect map = built(&(uint32_t){0}, 1);
    uint64_t seed = fk_block_seed(int_perfect_bytes(&map));
    int_perfect_free(&map);
    return seed;
}

TEST(keys_that_crowd_one_bucket_get_another_seed) {
    uint32_t keys[100];
    uint64_t seed = first_seed();
    for (uint32_t key = 0, count = 0; count < 100; key++)
        if ((uint32_t)fk_perfect_hash(int_perfect_type(), &key, seed) < 1U << 24)
            keys[count++] = key;
    int_perfect map = built(keys, 100);
    shuffle(keys, 100, &(dice){4});
    int_perfect shuffled = built(keys, 100);
    assert_int_not_equal(fk_block_seed(int_perfect_bytes(&map)), seed);
    assert_same_bytes(int_perfect_bytes(&map), int_perfect_bytes(&shuffled));
    assert_ok(int_perfect_check(&map));
    int_perfect_free(&map);
    int_perfect_free(&shuffled);
}

typedef struct quad {
    uint32_t words[4];
} quad;

#define FK_NAME quads
#define FK_KEY quad
#define FK_VALUE quad
#define FK_KEY_BYTES
#include <firkin/perfect_map.h>

TEST(keys_that_collide_under_the_first_seed_get_another) {
    static quad keys[100000];
    uint64_t seed = first_seed(), zeroing = seed ^ FK_ROOT_23;
    for (uint32_t i = 0; i < COUNT_OF(keys); i++)
        keys[i] = (quad){{(uint32_t)(zeroing >> 32), i, (uint32_t)zeroing, 0}};
    assert_int_equal(fk_hash_bytes(&keys[0], 16, seed), fk_hash_bytes(&keys[1], 16, seed));
    quads map;
    assert_ok(quads_build(&map, fk_heap(), fk_heap(), keys, keys, COUNT_OF(keys)));
    assert_int_not_equal(fk_block_seed(quads_bytes(&map)), seed);
    assert_ok(quads_check(&map));
    quads_free(&map);
}

static size_t comparisons;

static uint64_t weak_hash(const uint32_t *key) {
    return *key < 3000 ? *key / 100 : *key;
}

static bool counted_equal(const uint32_t *a, const uint32_t *b) {
    comparisons++;
    return *a == *b;
}

#define FK_NAME weak
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_HASH weak_hash
#define FK_EQUAL counted_equal
#include <firkin/perfect_map.h>

TEST(a_lookup_compares_one_key) {
    uint32_t *keys = multiples(6000, 5000);
    weak map;
    assert_ok(weak_build(&map, fk_heap(), fk_heap(), keys, keys, 5000));
    comparisons = 0;
    for (uint32_t i = 0; i < 10000; i++)
        assert_int_equal(weak_contains(&map, i * 3000), i % 2 == 0);
    assert_int_equal(comparisons, 10000);
    weak_free(&map);
    free(keys);
}

TEST(keys_that_share_a_hash_still_build) {
    dice rng = {3};
    uint32_t *keys = multiples(2, 2000);
    weak map, shuffled;
    assert_ok(weak_build(&map, fk_heap(), fk_heap(), keys, keys, 2000));
    shuffle(keys, 2000, &rng);
    assert_ok(weak_build(&shuffled, fk_heap(), fk_heap(), keys, keys, 2000));
    assert_same_bytes(weak_bytes(&map), weak_bytes(&shuffled));
    for (uint32_t key = 0; key < 4000; key++)
        assert_int_equal(weak_get_or(&map, key, 1), key % 2 ? 1 : key);
    assert_ok(weak_check(&map));
    weak_free(&map);
    weak_free(&shuffled);
    free(keys);
}

// Each key is made from a number. Two that differ only in how they are written must be one key.
static void assert_key_kind_builds(fk_field field, void (*make)(uint32_t, bool, void *),
                                   uint32_t count) {
    fk_type type;
    fk_field value = {.kind = FK_DATA_UNSIGNED, .size = 4};
    assert_ok(fk_type_init(&type, FK_KIND_PERFECT_MAP, &field, &value));
    char *keys = calloc(count + 1, field.size);
    uint32_t *values = multiples(1, count + 1);
    assert_non_null(keys);
    for (uint32_t i = 0; i <= count; i++)
        make(i % count, i == count, keys + (size_t)i * field.size);
    fk_container map;
    assert_int_equal(fk_container_build(&map, &type, fk_heap(), fk_heap(), keys, values, count + 1),
                     FK_EXISTS);
    assert_ok(fk_container_build(&map, &type, fk_heap(), fk_heap(), keys, values, count));
    for (uint32_t i = 0; i <= count; i++) {
        fk_walk found;
        assert_true(
            fk_block_find(&type, fk_container_bytes(&map), keys + (size_t)i * field.size, &found));
        assert_int_equal(*(const uint32_t *)found.value, i % count);
    }
    fk_container_free(&map);
    free(keys);
    free(values);
}

static void make_byte(uint32_t number, bool otherwise FK_UNUSED, void *key) {
    *(uint8_t *)key = (uint8_t)number;
}

static void make_id(uint32_t number, bool otherwise FK_UNUSED, void *key) {
    ((fk_handle *)key)->bits = (uint64_t)number << 32;
}

static void make_double(uint32_t number, bool otherwise, void *key) {
    *(double *)key = otherwise ? -0.0 : number == 1 ? (double)NAN : number;
}

static void make_text(uint32_t number, bool otherwise, void *key) {
    memset(key, otherwise, 24);
    (void)snprintf(key, 24, "%u", number);
}

static void make_c_string(uint32_t number, bool otherwise, void *key) {
    static char texts[501][24];
    make_text(number, false, texts[otherwise ? 500 : number]);
    *(const char **)key = texts[otherwise ? 500 : number];
}

static void make_struct(uint32_t number, bool otherwise, void *key) {
    memset(key, otherwise, 16);
    make_byte(number, otherwise, key);
    make_double(number >> 8, otherwise, (char *)key + 8);
}

TEST(every_kind_of_key_builds) {
    static const fk_field fields[] = {{"low", FK_DATA_UNSIGNED, .size = 1},
                                      {"high", FK_DATA_FLOAT, .offset = 8, .size = 8}};
    static const fk_schema schema = {"pair", 16, 8, fields, 2, .defaults = NULL};
    assert_key_kind_builds((fk_field){.kind = FK_DATA_BOOL, .size = 1}, make_byte, 2);
    assert_key_kind_builds((fk_field){.kind = FK_DATA_SIGNED, .size = 1}, make_byte, 256);
    assert_key_kind_builds((fk_field){.kind = FK_DATA_HANDLE, .size = 8}, make_id, 5000);
    assert_key_kind_builds((fk_field){.kind = FK_DATA_FLOAT, .size = 8}, make_double, 5000);
    assert_key_kind_builds((fk_field){.kind = FK_DATA_TEXT, .size = 24}, make_text, 5000);
    assert_key_kind_builds((fk_field){.kind = FK_DATA_C_STRING, .size = sizeof(char *)},
                           make_c_string, 500);
    assert_key_kind_builds(fk_field_of_schema(&schema), make_struct, 5000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_builds_to_the_same_bytes_in_any_order),
        cmocka_unit_test(the_size_follows_the_count_and_not_the_keys),
        cmocka_unit_test(a_duplicate_key_is_refused_however_many_there_are),
        cmocka_unit_test(values_change_and_keys_do_not),
        cmocka_unit_test(built_from_a_map_it_agrees_with_it_whatever_allocation_fails),
        cmocka_unit_test(a_source_of_another_type_is_a_mismatch),
        cmocka_unit_test(one_arena_serves_as_scratch_too_and_keeps_only_the_block),
        cmocka_unit_test(keys_that_crowd_one_bucket_get_another_seed),
        cmocka_unit_test(keys_that_collide_under_the_first_seed_get_another),
        cmocka_unit_test(a_lookup_compares_one_key),
        cmocka_unit_test(keys_that_share_a_hash_still_build),
        cmocka_unit_test(every_kind_of_key_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
