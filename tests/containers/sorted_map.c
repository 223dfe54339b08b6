#include "support/family.h"
#include "support/model.h"
#include "support/wire.h"

#include <math.h>

// Too long for a branch's slot, so a search reads the leaves.
FK_STRUCT(standing, (int64_t, score), (uint32_t, player));

static int best_first(const standing *a, const standing *b) {
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (a->player > b->player) - (a->player < b->player);
}

#define FK_NAME ladder
#define FK_KEY standing
#define FK_COMPARE best_first
#include <firkin/sorted_set.h>

#define FK_NAME by_fields
#define FK_KEY standing
#include <firkin/sorted_set.h>

#define FK_NAME floats
#define FK_KEY float
#include <firkin/sorted_set.h>

#define FK_NAME names
#define FK_KEY fk_string32
#define FK_VALUE uint8_t
#include <firkin/sorted_map.h>

enum { KEYS = 2500 };

typedef struct model {
    uint32_t values[KEYS]; // 0 where the key is absent.
} model;

// The keys from `low` to `high`, ascending. Returns how many they are.
static size_t model_range(const model *m, uint32_t low, uint32_t high, uint32_t *keys) {
    size_t count = 0;
    for (uint32_t key = low; key <= high && key < KEYS; key++)
        if (m->values[key]) keys[count++] = key;
    return count;
}

static void assert_entry(int_sorted_entry entry, const uint32_t *keys, size_t rank, size_t count) {
    assert_int_equal(entry.key ? *entry.key : KEYS, rank < count ? keys[rank] : KEYS);
}

static void assert_bounds(const int_sorted *map, const model *m, uint32_t key) {
    uint32_t keys[KEYS];
    const size_t count = model_range(m, 0, KEYS, keys);
    size_t rank = 0;
    while (rank < count && keys[rank] < key) rank++;
    const size_t after = rank + (m->values[key] != 0);
    assert_int_equal(int_sorted_rank(map, key), rank);
    assert_entry(int_sorted_at(map, rank), keys, rank, count);
    assert_entry(int_sorted_lower_bound(map, key), keys, rank, count);
    assert_entry(int_sorted_upper_bound(map, key), keys, after, count);
    assert_entry(int_sorted_floor(map, key), keys, after - 1, count);
    assert_entry(int_sorted_first(map), keys, 0, count);
    assert_entry(int_sorted_last(map), keys, count - 1, count);
}

// Goes through a range in one of five ways, and removes some of it in one of two.
static void sweep(int_sorted *map, model *m, uint32_t low, uint32_t high, uint32_t way,
                  uint32_t victims) {
    uint32_t keys[KEYS];
    const size_t count = model_range(m, low, way == 4 ? KEYS : high, keys),
                 rank = int_sorted_rank(map, low);
    int_sorted_iter it = way == 0   ? int_sorted_range(map, low, high)
                         : way == 1 ? int_sorted_reverse_range(map, low, high)
                         : way == 2 ? int_sorted_slice(map, rank, count)
                         : way == 3 ? int_sorted_reverse_slice(map, rank, count)
                                    : int_sorted_from(map, low);
    size_t seen = 0;
    for (; int_sorted_next(&it); seen++) {
        assert_true(seen < count);
        const uint32_t key = keys[way % 2 ? count - 1 - seen : seen];
        assert_int_equal(*it.key, key);
        if (key % victims != 0) continue;
        m->values[key] = 0;
        if (high % 2)
            int_sorted_remove_at(&it);
        else
            assert_true(int_sorted_remove(map, key));
    }
    assert_int_equal(seen, count);
}

static fk_status step(fk_container *container, void *state, dice *rng, bool growing) {
    int_sorted *map = (int_sorted *)container;
    model *m = state;
    const uint32_t choice = roll(rng, 200), key = roll(rng, KEYS), value = 1 + roll(rng, 999);
    fk_status status = FK_OK;
    if (choice < (growing ? 170U : 20U)) {
        const uint32_t pair[] = {key, (key + 1) % KEYS};
        status = choice % 4 ? int_sorted_put(map, key, value)
                            : int_sorted_put_many(map, pair, (uint32_t[]){value, value}, 2);
        if (status == FK_OK) m->values[key] = m->values[pair[choice % 4 == 0]] = value;
    } else if (choice < 190) {
        assert_int_equal(int_sorted_remove(map, key), m->values[key] != 0);
        m->values[key] = 0;
    } else if (choice < 196) {
        assert_bounds(map, m, key);
    } else {
        sweep(map, m, key, (uint32_t)fk_max_size(key + value / 4, 20) - 20, value % 5,
              growing ? 50 : 1 + value % 3);
    }
    assert_int_equal(int_sorted_get_or(map, key, 0), m->values[key]);
    return status;
}

static void compare(fk_container *container, const void *state) {
    const int_sorted *map = (int_sorted *)container;
    const model *m = state;
    uint32_t keys[KEYS], got[KEYS];
    const size_t count = model_range(m, 0, KEYS, keys);
    assert_int_equal(int_sorted_count(map), count);
    size_t seen = 0;
    for (int_sorted_iter it = int_sorted_iterate(map); seen < KEYS && int_sorted_next(&it);)
        got[seen++] = *it.value == m->values[*it.key] ? *it.key : KEYS;
    assert_same_bytes((fk_bytes){got, 4 * seen}, (fk_bytes){keys, 4 * count});
    for (int_sorted_iter it = int_sorted_descending(map); seen > 0 && int_sorted_next(&it);)
        got[--seen] = *it.key;
    assert_int_equal(seen, 0);
    assert_same_bytes((fk_bytes){got, 4 * count}, (fk_bytes){keys, 4 * count});
}

TEST(it_agrees_with_a_plain_table) {
    run_model(&(model_subject){int_sorted_type(), sizeof(model), step, compare});
}

// Ascending keys leave every node half empty, which is the most that a capacity has to hold.
TEST(a_capacity_holds_its_keys_in_any_order) {
    const uint32_t capacities[] = {0, 1, 31, 32, 33, 48, 495, 496, 511, 512, 513, 528, 8208, 20000};
    for (size_t turn = 0; turn < 2 * COUNT_OF(capacities); turn++) {
        const uint32_t capacity = capacities[turn / 2];
        word_sorted set;
        assert_ok(word_sorted_init(&set, fk_heap(), capacity));
        for (uint64_t i = 0; i < capacity; i++) assert_ok(word_sorted_add(&set, turn % 2 ? i : ~i));
        assert_int_equal(word_sorted_capacity(&set), capacity);
        assert_ok(word_sorted_check(&set));
        word_sorted_free(&set);
    }
}

TEST(a_tall_tree_of_long_keys_keeps_its_ranks_as_it_grows_and_shrinks) {
    enum { COUNT = 30000, STRIDE = 7919 };
    ladder set;
    assert_ok(ladder_init(&set, fk_heap(), 0));
    for (uint32_t i = 0, rank = 0; i < COUNT; i++, rank = (rank + STRIDE) % COUNT)
        assert_ok(ladder_add(&set, (standing){-(int64_t)(rank / 3), rank}));
    for (uint32_t rank = 0; rank < COUNT; rank += 7) {
        assert_int_equal(ladder_at(&set, rank).key->player, rank);
        assert_int_equal(ladder_rank(&set, (standing){-(int64_t)(rank / 3), rank}), rank);
    }
    for (uint32_t i = 0, rank = 0; i < COUNT; i++, rank = (rank + 101) % COUNT) {
        assert_true(ladder_remove(&set, (standing){-(int64_t)(rank / 3), rank}));
        if (i % 2500 != 0 && i < COUNT - 70) continue;
        assert_ok(ladder_shrink(&set));
        assert_ok(ladder_check(&set));
    }
    assert_true(ladder_is_empty(&set));
    ladder_free(&set);
}

TEST(keys_go_by_value_by_text_and_field_by_field) {
    floats numbers;
    assert_ok(floats_init(&numbers, fk_heap(), 0));
    assert_ok(floats_add_many(&numbers, (float[]){NAN, 2, -0.0F, -INFINITY, 0.0F, -3, -NAN}, 7));
    assert_int_equal(floats_count(&numbers), 5);
    assert_int_equal(floats_rank(&numbers, -3), 1);
    assert_int_equal(floats_rank(&numbers, 0.0F), 2);
    assert_true(isnan(*floats_last(&numbers).key));
    floats_free(&numbers);

    names map;
    assert_ok(names_init(&map, fk_heap(), 0));
    assert_ok(names_put_many(&map, (fk_string32[]){{"b"}, {"ab\0x"}, {"a"}, {"ab\0y"}},
                             (uint8_t[]){1, 2, 3, 4}, 4));
    assert_int_equal(*names_at(&map, 1).value, 4);
    assert_string_equal(names_floor(&map, (fk_string32){"az"}).key->c_str, "ab");
    names_free(&map);

    by_fields set;
    assert_ok(by_fields_init(&set, fk_heap(), 0));
    assert_ok(by_fields_add_many(&set, (standing[]){{5, 1}, {-5, 9}, {5, 0}}, 3));
    assert_int_equal(by_fields_first(&set).key->player, 9);
    assert_int_equal(by_fields_last(&set).key->player, 1);
    by_fields_free(&set);
}

TEST(a_custom_order_survives_a_payload_and_a_delta) {
    ladder sender, receiver;
    assert_ok(ladder_init(&sender, fk_heap(), 0));
    assert_ok(ladder_init(&receiver, fk_heap(), 0));
    for (uint32_t i = 0; i < 500; i++) assert_ok(ladder_add(&sender, (standing){i * 37 % 500, i}));
    assert_ok(receive(fk_decode, &receiver.base, payload_of(&sender.base, NULL), fk_heap(), NULL));
    assert_true(ladder_remove(&sender, (standing){37, 1}));
    assert_ok(ladder_add(&sender, (standing){600, 1}));
    const fk_bytes delta = delta_of(&receiver.base, &sender.base, NULL);
    assert_in_range(delta.size, 1, 34);
    assert_ok(receive(fk_apply_delta, &receiver.base, delta, fk_heap(), NULL));
    for (size_t rank = 0; rank < 500; rank++)
        assert_int_equal(ladder_at(&receiver, rank).key->player,
                         ladder_at(&sender, rank).key->player);
    ladder_free(&sender);
    ladder_free(&receiver);
}

static FK_NOINLINE void step_after_removing(word_sorted *set, bool descends, uint64_t key) {
    word_sorted_iter it = descends ? word_sorted_descending(set) : word_sorted_iterate(set);
    assert_true(word_sorted_next(&it));
    assert_true(word_sorted_remove(set, key));
    (void)word_sorted_next(&it);
}

TEST(removing_an_entry_that_is_still_to_come_is_an_assertion) {
    static word_sorted set;
    assert_ok(word_sorted_init(&set, fk_heap(), 0));
    assert_ok(word_sorted_add_many(&set, (uint64_t[]){0, 1, 2, 3, 4, 5}, 6));
    assert_trips(step_after_removing(&set, false, 2), "while iterating");
    assert_trips(step_after_removing(&set, true, 3), "while iterating");
    word_sorted_free(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_plain_table),
        cmocka_unit_test(a_capacity_holds_its_keys_in_any_order),
        cmocka_unit_test(a_tall_tree_of_long_keys_keeps_its_ranks_as_it_grows_and_shrinks),
        cmocka_unit_test(keys_go_by_value_by_text_and_field_by_field),
        cmocka_unit_test(a_custom_order_survives_a_payload_and_a_delta),
        cmocka_unit_test(removing_an_entry_that_is_still_to_come_is_an_assertion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
