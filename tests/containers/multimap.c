#include "support/family.h"
#include "support/model.h"

enum { MILLION = 1000000 };

static void fill_one_key(int_multi *map) {
    for (uint32_t i = 0; i < MILLION; i++) assert_ok(int_multi_add(map, 7, i));
    assert_int_equal(int_multi_count_key(map, 7), MILLION);
}

// In quadratic time this would take hours.
TEST(a_million_values_under_one_key_come_and_go_in_every_way) {
    int_multi map;
    assert_ok(int_multi_init(&map, fk_heap(), 0));
    fill_one_key(&map);
    assert_ok(int_multi_check(&map));
    assert_int_equal(int_multi_remove(&map, 7), MILLION);

    fill_one_key(&map);
    for (uint32_t i = 0; i < MILLION; i++) {
        assert_int_equal(int_multi_count_key(&map, 7), MILLION - i);
        assert_true(int_multi_remove_pair(&map, 7, i));
    }
    fill_one_key(&map);
    uint32_t expected = 0;
    for (int_multi_iter it = int_multi_find(&map, 7); int_multi_next(&it); int_multi_remove_at(&it))
        assert_int_equal(*it.value, expected++);
    assert_int_equal(expected, MILLION);
    assert_true(int_multi_is_empty(&map));
    int_multi_free(&map);
}

typedef struct padded {
    uint8_t id;
    uint32_t extra;
} padded;

static bool same_id(const padded *a, const padded *b) {
    return a->id == b->id;
}

#define FK_NAME by_id
#define FK_KEY fk_string32
#define FK_VALUE padded
#define FK_VALUE_EQUAL same_id
#include <firkin/multimap.h>

#define FK_NAME floats
#define FK_KEY float
#define FK_VALUE double
#include <firkin/multimap.h>

TEST(pairs_compare_as_keys_do_or_as_the_user_says) {
    by_id things;
    fk_string32 key = {"chest"};
    assert_ok(by_id_init(&things, fk_heap(), 0));
    assert_ok(by_id_add(&things, key, (padded){1, 10}));
    assert_ok(by_id_add(&things, key, (padded){1, 20}));
    assert_int_equal(by_id_add_if_absent(&things, key, (padded){1, 30}), FK_EXISTS);
    assert_true(by_id_remove_pair(&things, key, (padded){1, 20}));
    by_id_iter it = by_id_find(&things, key);
    assert_true(by_id_next(&it));
    assert_int_equal(it.value->extra, 20);
    by_id_free(&things);

    floats numbers;
    assert_ok(floats_init(&numbers, fk_heap(), 0));
    assert_ok(floats_add(&numbers, -0.0F, -0.0));
    assert_true(floats_contains_pair(&numbers, 0.0F, 0.0));
    floats_free(&numbers);
}

// The model is a list of values for each key.
enum { KEYS = 60, MOST_VALUES = 400, VALUES = 12 };

typedef struct values {
    uint32_t count, items[MOST_VALUES];
} values;

static uint32_t place_of(const values *list, uint32_t value) {
    uint32_t place = 0;
    while (place < list->count && list->items[place] != value) place++;
    return place;
}

static void drop(values *list, uint32_t place) {
    memmove(list->items + place, list->items + place + 1,
            (--list->count - place) * sizeof(uint32_t));
}

static void remember(values *list, uint32_t value) {
    assert_true(list->count < MOST_VALUES);
    list->items[list->count++] = value;
}

// Returns how many values it visited.
static size_t sweep(int_multi_iter it, values *model, uint32_t doomed) {
    uint32_t kept[KEYS] = {0};
    size_t visited = 0;
    for (; int_multi_next(&it); visited++) {
        values *list = &model[*it.key];
        assert_true(kept[*it.key] < list->count);
        assert_int_equal(*it.value, list->items[kept[*it.key]]);
        if (*it.value != doomed) {
            kept[*it.key]++;
            continue;
        }
        drop(list, kept[*it.key]);
        int_multi_remove_at(&it);
    }
    return visited;
}

static fk_status add(int_multi *map, values *model, dice *rng) {
    uint32_t keys[] = {roll(rng, KEYS), roll(rng, KEYS), roll(rng, KEYS)};
    uint32_t items[] = {roll(rng, VALUES), roll(rng, VALUES), roll(rng, VALUES)};
    uint32_t choice = roll(rng, 8), count = choice == 0 ? 3 : 1;
    bool is_there = place_of(&model[keys[0]], items[0]) < model[keys[0]].count;
    assert_int_equal(int_multi_contains_pair(map, keys[0], items[0]), is_there);
    fk_status status = choice == 0   ? int_multi_add_many(map, keys, items, 3)
                       : choice == 1 ? int_multi_add_if_absent(map, keys[0], items[0])
                                     : int_multi_add(map, keys[0], items[0]);
    assert_int_equal(status == FK_EXISTS, choice == 1 && is_there);
    for (uint32_t i = 0; i < count && status == FK_OK; i++) remember(&model[keys[i]], items[i]);
    if (status == FK_FULL) assert_true(int_multi_count(map) + count > int_multi_capacity(map));
    return status == FK_EXISTS ? FK_OK : status;
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    int_multi *map = (int_multi *)container;
    values *model = erased;
    uint32_t key = roll(rng, KEYS), value = roll(rng, VALUES), choice = roll(rng, 300);
    values *list = &model[key];
    uint32_t count = list->count, place = place_of(list, value), nth = roll(rng, count + 1);
    if (choice == 0) {
        size_t total = int_multi_count(map);
        assert_int_equal(sweep(int_multi_iterate(map), model, value), total);
    } else if (choice < 10) {
        assert_int_equal(sweep(int_multi_find(map, key), model, value), count);
    } else if (choice < (growing ? 13 : 40)) {
        assert_int_equal(int_multi_remove(map, key), count);
        list->count = 0;
    } else if (choice < 50) {
        assert_int_equal(fk_container_put_nth(container, &key, nth, &value),
                         nth < count ? FK_OK : FK_NOT_FOUND);
        list->items[nth] = value;
    } else if (choice < 70) {
        assert_int_equal(fk_container_remove_nth(container, &key, nth),
                         nth < count ? FK_OK : FK_NOT_FOUND);
        if (nth < count) drop(list, nth);
    } else if (choice < (growing ? 120 : 250)) {
        assert_int_equal(int_multi_remove_pair(map, key, value), place < count);
        if (place < count) drop(list, place);
    } else {
        return add(map, model, rng);
    }
    return FK_OK;
}

static void compare(fk_container *container, const void *erased) {
    const int_multi *map = (const int_multi *)container;
    const values *model = erased;
    size_t total = 0;
    for (uint32_t key = 0; key < KEYS; key++) {
        uint32_t seen = 0;
        for (int_multi_iter it = int_multi_find(map, key); int_multi_next(&it);)
            assert_int_equal(*it.value, model[key].items[seen++]);
        assert_int_equal(seen, model[key].count);
        assert_int_equal(int_multi_count_key(map, key), seen);
        assert_int_equal(int_multi_contains(map, key), seen != 0);
        total += seen;
    }
    assert_int_equal(int_multi_count(map), total);
    // A key's values are adjacent, so its ordinals count up from 0.
    uint32_t ordinal = 0;
    for (fk_walk walk = fk_block_walk(int_multi_type(), int_multi_bytes(map)); fk_walk_next(&walk);
         total--) {
        const values *list = &model[*(const uint32_t *)walk.key];
        assert_int_equal(walk.ordinal, ordinal);
        assert_int_equal(*(const uint32_t *)walk.value, list->items[ordinal]);
        ordinal = ordinal + 1 < list->count ? ordinal + 1 : 0;
    }
    assert_int_equal(total, 0);
}

TEST(multimap_agrees_with_its_model) {
    run_model(&(model_subject){int_multi_type(), KEYS * sizeof(values), step, compare});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_values_under_one_key_come_and_go_in_every_way),
        cmocka_unit_test(pairs_compare_as_keys_do_or_as_the_user_says),
        cmocka_unit_test(multimap_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
