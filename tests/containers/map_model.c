// The map and the set beside a plain model: an array indexed by key.
#include "support/model.h"
#include "support/stamps.h"

enum { KEYS = 700, BATCH = 24 };

typedef struct keyed_model {
    bool has[KEYS];
    uint32_t value[KEYS];
} keyed_model;

static void remember(keyed_model *model, uint32_t key, uint32_t value) {
    model->has[key] = true;
    model->value[key] = value;
}

static size_t count_of(const keyed_model *model) {
    size_t count = 0;
    for (size_t key = 0; key < KEYS; key++) count += model->has[key];
    return count;
}

// FK_FULL is right only if the keys really do not fit.
static fk_status checked(fk_status status, const int_map *map, const keyed_model *model,
                         const uint32_t *keys, size_t count) {
    if (status != FK_FULL) return status;
    keyed_model after = *model;
    for (size_t i = 0; i < count; i++) after.has[keys[i]] = true;
    assert_true(count_of(&after) > int_map_capacity(map));
    return status;
}

static fk_status put_batch(int_map *map, keyed_model *model, dice *rng) {
    uint32_t keys[BATCH], values[BATCH], first = roll(rng, KEYS - 8);
    size_t count = roll(rng, BATCH);
    for (size_t i = 0; i < count; i++) {
        keys[i] = first + roll(rng, 8);
        values[i] = roll(rng, 1000);
    }
    fk_status status = int_map_put_many(map, keys, values, count);
    for (size_t i = 0; i < count && status == FK_OK; i++) remember(model, keys[i], values[i]);
    return checked(status, map, model, keys, count);
}

static void sweep(int_map *map, keyed_model *model, uint32_t divisor) {
    keyed_model unseen = *model;
    for (int_map_iter it = int_map_iterate(map); int_map_next(&it);) {
        assert_true(unseen.has[*it.key]);
        unseen.has[*it.key] = false;
        if (*it.value % divisor != 0) continue;
        model->has[*it.key] = false;
        int_map_remove_at(&it);
    }
    assert_int_equal(count_of(&unseen), 0);
}

static fk_status step_map(fk_container *container, void *erased, dice *rng, bool growing) {
    int_map *map = (int_map *)container;
    keyed_model *model = erased;
    uint32_t key = roll(rng, KEYS), value = roll(rng, 1000), choice = roll(rng, 100);
    fk_status status = FK_OK;
    if (choice == 0) {
        sweep(map, model, growing ? 50 : 2);
    } else if (choice < (growing ? 10 : 90)) {
        assert_int_equal(int_map_remove(map, key), model->has[key]);
        model->has[key] = false;
    } else if (choice % 4 == 0) {
        return put_batch(map, model, rng);
    } else if (choice % 4 == 1) {
        status = int_map_put(map, key, value);
        if (status == FK_OK) remember(model, key, value);
    } else if (choice % 4 == 2) {
        status = int_map_add(map, key, value);
        assert_int_equal(status == FK_EXISTS, model->has[key]);
        if (status == FK_OK) remember(model, key, value);
    } else {
        bool added;
        uint32_t *place = int_map_get_or_add(map, key, &added);
        assert_int_equal(added, place && !model->has[key]);
        // NULL does not say why, so ask again in a way that does.
        if (!place) status = fk_container_reserve(container, int_map_count(map) + 1);
        if (place) assert_int_equal(*place, added ? 0 : model->value[key]);
        if (place) remember(model, key, *place = value);
    }
    return status == FK_EXISTS ? FK_OK : checked(status, map, model, &key, 1);
}

static void compare_map(fk_container *container, const void *erased) {
    const int_map *map = (const int_map *)container;
    const keyed_model *model = erased;
    assert_int_equal(int_map_count(map), count_of(model));
    for (uint32_t key = 0; key < KEYS; key++)
        assert_int_equal(int_map_get_or(map, key, 1000),
                         model->has[key] ? model->value[key] : 1000);
}

TEST(map_agrees_with_its_model) {
    run_model(&(model_subject){int_map_type(), sizeof(keyed_model), step_map, compare_map});
}

// Sixteen keys share each hash, so that far entries, long runs and wrapping are the rule.
typedef struct crowded_key {
    _Alignas(32) uint32_t id;
    unsigned char rest[28];
} crowded_key;

static uint64_t crowded_hash(const crowded_key *key) {
    return key->id / 16;
}

static bool crowded_equal(const crowded_key *a, const crowded_key *b) {
    return a->id == b->id;
}

#define FK_NAME crowded_set
#define FK_KEY crowded_key
#define FK_HASH crowded_hash
#define FK_EQUAL crowded_equal
#include <firkin/set.h>

static fk_status step_set(fk_container *container, void *erased, dice *rng, bool growing) {
    crowded_set *set = (crowded_set *)container;
    keyed_model *model = erased;
    crowded_key keys[] = {{.id = roll(rng, KEYS)}, {.id = roll(rng, KEYS)}};
    uint32_t choice = roll(rng, 100);
    if (choice == 0) {
        size_t left = crowded_set_count(set);
        for (crowded_set_iter it = crowded_set_iterate(set); crowded_set_next(&it); left--) {
            assert_true(model->has[it.key->id]);
            model->has[it.key->id] = roll(rng, growing ? 40 : 2) != 0;
            if (!model->has[it.key->id]) crowded_set_remove_at(&it);
        }
        assert_int_equal(left, 0);
        return FK_OK;
    }
    if (choice < (growing ? 25 : 90)) {
        assert_int_equal(crowded_set_remove(set, keys[0]), model->has[keys[0].id]);
        model->has[keys[0].id] = false;
        return FK_OK;
    }
    size_t count = 1 + choice % 2;
    fk_status status =
        count == 1 ? crowded_set_add(set, keys[0]) : crowded_set_add_many(set, keys, 2);
    assert_int_equal(status == FK_EXISTS, count == 1 && model->has[keys[0].id]);
    for (size_t i = 0; i < count && status == FK_OK; i++) model->has[keys[i].id] = true;
    return status == FK_EXISTS ? FK_OK : status;
}

static void compare_set(fk_container *container, const void *erased) {
    const crowded_set *set = (const crowded_set *)container;
    const keyed_model *model = erased;
    assert_int_equal(crowded_set_count(set), count_of(model));
    for (uint32_t id = 0; id < KEYS; id++)
        assert_int_equal(crowded_set_contains(set, (crowded_key){.id = id}), model->has[id]);
}

TEST(set_with_a_poor_hash_agrees_with_its_model) {
    run_model(&(model_subject){crowded_set_type(), sizeof(keyed_model), step_set, compare_set});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_its_model),
        cmocka_unit_test(set_with_a_poor_hash_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
