#include "support/family.h"
#include "support/hosts.h"
#include "support/model.h"

static int_order map_of(const uint32_t *keys, size_t count) {
    int_order map;
    assert_ok(int_order_init(&map, fk_heap(), 0));
    assert_ok(int_order_put_many(&map, keys, keys, count));
    return map;
}

static void assert_keys_are(const int_order *map, const uint32_t *keys, size_t count) {
    size_t seen = 0;
    for (int_order_iter it = int_order_iterate(map); int_order_next(&it); seen++) {
        assert_true(seen < count);
        assert_int_equal(*it.key, keys[seen]);
    }
    assert_int_equal(seen, count);
    assert_ok(int_order_check(map));
}

static const void *present(const void *pointer) {
    assert_non_null(pointer);
    return pointer;
}

#define KEYS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

TEST(overwriting_keeps_the_place_and_a_reinserted_key_moves_to_the_tail) {
    int_order map = map_of(KEYS(30, 10, 20));
    assert_ok(int_order_put(&map, 30, 1));
    assert_keys_are(&map, KEYS(30, 10, 20));
    assert_true(int_order_remove(&map, 10));
    assert_keys_are(&map, KEYS(30, 20));
    assert_ok(int_order_add(&map, 10, 2));
    assert_keys_are(&map, KEYS(30, 20, 10));
    int_order_free(&map);
}

TEST(sorting_is_idempotent_and_later_keys_go_to_the_tail) {
    int_order map = map_of(KEYS(30, 10, 20)), sorted;
    int_order_sort_keys(&map);
    assert_ok(int_order_clone(&sorted, fk_heap(), &map));
    int_order_sort_keys(&map);
    assert_same_bytes(int_order_bytes(&map), int_order_bytes(&sorted));
    assert_ok(int_order_add(&map, 25, 25));
    assert_keys_are(&map, KEYS(10, 20, 30, 25));
    int_order_free(&map);
    int_order_free(&sorted);
}

TEST(an_empty_map_has_no_first_or_last) {
    int_order map = map_of(NULL, 0);
    assert_null(int_order_first(&map).key);
    assert_null(int_order_last(&map).value);
    assert_null(int_order_move_to_tail(&map, 1));
    int_order_sort_keys(&map);
    assert_ok(int_order_check(&map));
    int_order_free(&map);
}

#define FK_NAME wide_order
#define FK_KEY uint64_t
#define FK_VALUE uint64_t
#include <firkin/ordered_map.h>

TEST(entries_of_sixteen_bytes_keep_their_order_as_holes_close) {
    enum { WINDOW = 50, END = 1000 };
    wide_order map;
    assert_ok(wide_order_init(&map, fk_heap(), 0));
    for (uint64_t key = 0; key < END; key++) {
        assert_ok(wide_order_add(&map, key, ~key));
        if (key >= WINDOW) assert_true(wide_order_remove(&map, key - WINDOW));
    }
    uint64_t key = END - WINDOW;
    for (wide_order_iter it = wide_order_iterate(&map); wide_order_next(&it); key++) {
        assert_int_equal(*it.key, key);
        assert_int_equal(*it.value, ~key);
    }
    assert_int_equal(key, END);
    assert_ok(wide_order_check(&map));
    wide_order_free(&map);
}

#define FK_NAME borrowed_names
#define FK_KEY const char *
#include <firkin/ordered_set.h>

TEST(text_sorts_by_content_as_unsigned_bytes) {
    static const char text[] = "\xC3\xA9\0zebra\0apple\0Zoo";
    const char *keys[] = {text, text + 3, text + 9, text + 15};
    borrowed_names set;
    assert_ok(borrowed_names_init(&set, fk_heap(), 0));
    assert_ok(borrowed_names_add_many(&set, keys, 4));
    borrowed_names_sort_keys(&set);
    size_t left = 4;
    for (borrowed_names_iter it = borrowed_names_iterate(&set); borrowed_names_next(&it);)
        assert_ptr_equal(*it.key, keys[--left]);
    assert_int_equal(left, 0);
    assert_true(borrowed_names_move_to_tail(&set, "Zoo"));
    assert_false(borrowed_names_move_to_tail(&set, "zoo"));
    assert_string_equal(*(const char *const *)present(borrowed_names_first(&set).key), "apple");
    assert_string_equal(*(const char *const *)present(borrowed_names_last(&set).key), "Zoo");
    borrowed_names_free(&set);
}

typedef struct cell {
    int16_t x, y;
} cell;

static size_t hashes;

// Keys in one row share a hash, so that far entries and long runs are the rule.
static uint64_t hash_row(const cell *key) {
    hashes++;
    return (uint64_t)key->y;
}

static bool same_cell(const cell *a, const cell *b) {
    return a->x == b->x && a->y == b->y;
}

static int rows_then_columns(const cell *a, const cell *b) {
    return a->y != b->y ? a->y - b->y : a->x - b->x;
}

#define FK_NAME cells
#define FK_KEY cell
#define FK_HASH hash_row
#define FK_EQUAL same_cell
#define FK_COMPARE rows_then_columns
#include <firkin/ordered_set.h>

#define FK_NAME unsortable
#define FK_KEY cell
#define FK_KEY_BYTES
#include <firkin/ordered_set.h>

TEST(structs_sort_by_their_comparison) {
    cells set;
    assert_ok(cells_init(&set, fk_heap(), 0));
    assert_ok(cells_add_many(&set, (cell[]){{0, 1}, {5, -1}, {-5, 1}}, 3));
    cells_sort_keys(&set);
    assert_int_equal(((const cell *)present(cells_first(&set).key))->x, 5);
    assert_int_equal(((const cell *)present(cells_last(&set).key))->x, 0);
    cells_free(&set);

    unsortable other;
    assert_ok(unsortable_init(&other, fk_heap(), 0));
    assert_trips(unsortable_sort_keys(&other), "needs FK_COMPARE");
    unsortable_free(&other);
}

TEST(keys_that_all_share_a_hash_get_one_new_seed_per_size) {
    cells set;
    assert_ok(cells_init(&set, fk_heap(), 2000));
    hashes = 0;
    for (int16_t x = 0; x < 2000; x++) assert_ok(cells_add(&set, (cell){x, 0}));
    assert_true(hashes < 3000);
    assert_ok(cells_check(&set));
    cells_free(&set);
}

TEST(keys_in_the_order_of_a_map_call_for_a_new_seed) {
    int_map source;
    int_order map = map_of(NULL, 0);
    assert_ok(int_map_init(&source, fk_heap(), 0));
    for (uint32_t key = 0; key < 98000; key++) assert_ok(int_map_put(&source, key, key));
    uint64_t seed = fk_block_seed(int_order_bytes(&map));
    for (int_map_iter it = int_map_iterate(&source); int_map_next(&it);)
        assert_ok(int_order_add(&map, *it.key, *it.value));
    assert_int_not_equal(fk_block_seed(int_order_bytes(&map)), seed);
    assert_ok(int_order_check(&map));
    int_order_free(&map);
    int_map_free(&source);
}

// A pass over the entries at every step would be 10^11 moves here.
TEST(a_full_cache_turns_over_without_allocating) {
    enum { SIZE = 200000 };
    strict_host host = {0};
    int_order map;
    fk_options options = {.capacity = SIZE, .fixed = true};
    assert_ok(int_order_init_with(&map, strict_allocator(&host), &options));
    for (uint32_t key = 0; key < 4 * SIZE; key++) {
        if (key >= SIZE)
            assert_true(
                int_order_remove(&map, *(const uint32_t *)present(int_order_first(&map).key)));
        assert_ok(int_order_add(&map, key, key));
        assert_non_null(int_order_move_to_tail(&map, 0));
    }
    assert_int_equal(host.requests, 1);
    assert_int_equal(*(const uint32_t *)present(int_order_first(&map).key), 3 * SIZE + 1);
    assert_int_equal(*(const uint32_t *)present(int_order_last(&map).key), 0);
    int_order_free(&map);
}

TEST(a_large_batch_fits_if_its_distinct_new_keys_do) {
    uint32_t keys[300];
    for (uint32_t i = 0; i < COUNT_OF(keys); i++) keys[i] = i % 51;
    for (size_t capacity = 50; capacity <= 51; capacity++) {
        int_order map;
        fk_options options = {.capacity = capacity, .fixed = true};
        assert_ok(int_order_init_with(&map, fk_heap(), &options));
        assert_ok(int_order_put(&map, 0, 9));
        assert_int_equal(int_order_put_many(&map, keys, keys, 300),
                         capacity == 51 ? FK_OK : FK_FULL);
        assert_keys_are(&map, keys, capacity == 51 ? 51 : 1);
        int_order_free(&map);
    }
}

// The model is a list of pairs.
enum { KEY_RANGE = 500 };

typedef struct pair {
    uint32_t key, value;
} pair;

typedef struct list {
    size_t count;
    pair pairs[KEY_RANGE];
} list;

static size_t place_of(const list *model, uint32_t key) {
    size_t place = 0;
    while (place < model->count && model->pairs[place].key != key) place++;
    return place;
}

static void drop(list *model, size_t place) {
    memmove(model->pairs + place, model->pairs + place + 1,
            (--model->count - place) * sizeof(pair));
}

static void remember(list *model, pair entry) {
    size_t place = place_of(model, entry.key);
    model->count += place == model->count;
    model->pairs[place] = entry;
}

static int by_last_digit(int_order_entry a, int_order_entry b) {
    return (int)(*a.value % 10) - (int)(*b.value % 10);
}

static void sort_both(int_order *map, list *model, bool by_key) {
    int_order_sort(map, by_key ? NULL : by_last_digit);
    for (size_t i = 1; i < model->count; i++) {
        pair moved = model->pairs[i], *at = model->pairs + i;
        for (; at > model->pairs &&
               (by_key ? at[-1].key > moved.key : at[-1].value % 10 > moved.value % 10);
             at--)
            at[0] = at[-1];
        *at = moved;
    }
}

static void sweep(int_order *map, list *model, uint32_t divisor) {
    size_t place = 0;
    for (int_order_iter it = int_order_iterate(map); int_order_next(&it);) {
        assert_int_equal(*it.key, model->pairs[place].key);
        if (*it.value % divisor == 0) int_order_remove_at(&it);
        if (model->pairs[place].value % divisor == 0)
            drop(model, place);
        else
            place++;
    }
    assert_int_equal(place, model->count);
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    int_order *map = (int_order *)container;
    list *model = erased;
    uint32_t keys[] = {roll(rng, KEY_RANGE), roll(rng, KEY_RANGE)};
    uint32_t values[] = {roll(rng, 1000), roll(rng, 1000)}, choice = roll(rng, 200);
    size_t place = place_of(model, keys[0]), count = 1 + choice % 2;
    bool is_there = place < model->count;
    if (choice < 2) {
        sort_both(map, model, choice == 0);
    } else if (choice == 2) {
        sweep(map, model, growing ? 50 : 2);
    } else if (choice < 50) {
        const uint32_t *value = int_order_move_to_tail(map, keys[0]);
        assert_int_equal(value != NULL, is_there);
        if (value) drop(model, place);
        if (value) remember(model, (pair){keys[0], *value});
    } else if (choice < (growing ? 80 : 180)) {
        assert_int_equal(int_order_remove(map, keys[0]), is_there);
        if (is_there) drop(model, place);
    } else {
        fk_status status = count == 1 ? int_order_put(map, keys[0], values[0])
                                      : int_order_put_many(map, keys, values, 2);
        for (size_t i = 0; i < count && status == FK_OK; i++)
            remember(model, (pair){keys[i], values[i]});
        if (status == FK_FULL) assert_true(model->count + count > int_order_capacity(map));
        return status;
    }
    return FK_OK;
}

static void compare(fk_container *container, const void *erased) {
    const int_order *map = (const int_order *)container;
    const list *model = erased;
    const pair *expected = model->pairs;
    for (int_order_iter it = int_order_iterate(map); int_order_next(&it); expected++) {
        assert_int_equal(*it.key, expected->key);
        assert_int_equal(*it.value, expected->value);
        assert_ptr_equal(int_order_find(map, expected->key), it.value);
        assert_int_equal(int_order_first(map).key == it.key, expected == model->pairs);
        assert_int_equal(int_order_last(map).key == it.key,
                         expected + 1 == model->pairs + model->count);
    }
    assert_int_equal(expected - model->pairs, model->count);
    assert_int_equal(int_order_count(map), model->count);
}

TEST(ordered_map_agrees_with_its_model) {
    run_model(&(model_subject){int_order_type(), sizeof(list), step, compare});
}

static cell cell_of(uint32_t key) {
    return (cell){(int16_t)(key % 20), (int16_t)(key / 20)};
}

static fk_status step_set(fk_container *container, void *erased, dice *rng, bool growing) {
    cells *set = (cells *)container;
    list *model = erased;
    uint32_t key = roll(rng, KEY_RANGE);
    size_t place = place_of(model, key);
    bool is_there = place < model->count;
    if (roll(rng, 100) < (growing ? 25U : 85U)) {
        assert_int_equal(cells_remove(set, cell_of(key)), is_there);
        if (is_there) drop(model, place);
        return FK_OK;
    }
    fk_status status = cells_add(set, cell_of(key));
    assert_int_equal(status == FK_EXISTS, is_there);
    if (status == FK_OK) remember(model, (pair){key, 0});
    return is_there ? FK_OK : status;
}

static void compare_set(fk_container *container, const void *erased) {
    const cells *set = (const cells *)container;
    const list *model = erased;
    size_t seen = 0;
    for (cells_iter it = cells_iterate(set); cells_next(&it); seen++) {
        cell expected = cell_of(model->pairs[seen].key);
        assert_true(same_cell(it.key, &expected));
        assert_true(cells_contains(set, expected));
    }
    assert_int_equal(seen, model->count);
}

TEST(ordered_set_with_a_poor_hash_agrees_with_its_model) {
    run_model(&(model_subject){cells_type(), sizeof(list), step_set, compare_set});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overwriting_keeps_the_place_and_a_reinserted_key_moves_to_the_tail),
        cmocka_unit_test(sorting_is_idempotent_and_later_keys_go_to_the_tail),
        cmocka_unit_test(an_empty_map_has_no_first_or_last),
        cmocka_unit_test(entries_of_sixteen_bytes_keep_their_order_as_holes_close),
        cmocka_unit_test(text_sorts_by_content_as_unsigned_bytes),
        cmocka_unit_test(structs_sort_by_their_comparison),
        cmocka_unit_test(keys_that_all_share_a_hash_get_one_new_seed_per_size),
        cmocka_unit_test(keys_in_the_order_of_a_map_call_for_a_new_seed),
        cmocka_unit_test(a_full_cache_turns_over_without_allocating),
        cmocka_unit_test(a_large_batch_fits_if_its_distinct_new_keys_do),
        cmocka_unit_test(ordered_map_agrees_with_its_model),
        cmocka_unit_test(ordered_set_with_a_poor_hash_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
