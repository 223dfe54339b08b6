// The verbs that take a batch of keys, in containers small and large enough to be prefetched.
#include "support/stamps.h"
#include "support/support.h"

#define FK_NAME ordered
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/ordered_map.h>

#define FK_NAME perfect
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/perfect_map.h>

#define FK_NAME multi
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/multimap.h>

#define FK_NAME rows
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_COLUMNS(ORDERED, HASHED) HASHED(uint8_t, team)
#include <firkin/column_map.h>

enum { LARGE = 140000, MOST_ASKED = 1000 };

static const size_t sizes[] = {0, 5, 300, LARGE};
// On both sides of each stage's lead.
static const size_t batches[] = {0, 1, 31, 32, 33, 64, 65, 96, 97, MOST_ASKED};

// A container of `size` entries has the even keys below twice that, each with its half as a value.
static uint32_t keys[LARGE], values[LARGE];

static int make_entries(void **state FK_UNUSED) {
    for (uint32_t i = 0; i < LARGE; i++) {
        keys[i] = 2 * i;
        values[i] = i;
    }
    return 0;
}

// The arrays end where the batch does, so that a sanitizer sees a read or a write past it.
typedef struct batch {
    size_t size, count, present;
    uint32_t *keys, **values;
    bool *found;
} batch;

static bool is_there(const batch *b, size_t i) {
    return b->keys[i] % 2 == 0 && b->keys[i] / 2 < b->size;
}

static batch batch_of(size_t size, size_t count) {
    static uint32_t asked[MOST_ASKED], *pointers[MOST_ASKED];
    static bool found[MOST_ASKED];
    const size_t spare = MOST_ASKED - count;
    batch b = {size, count, 0, asked + spare, pointers + spare, found + spare};
    dice rng = {size + count};
    for (size_t i = 0; i < count; i++) {
        b.keys[i] = roll(&rng, 2 * size + 9);
        b.present += is_there(&b, i);
        b.found[i] = !is_there(&b, i);
        b.values[i] = b.keys;
    }
    return b;
}

static void assert_found(const batch *b, size_t total) {
    assert_int_equal(total, b->present);
    for (size_t i = 0; i < b->count; i++) assert_int_equal(b->found[i], is_there(b, i));
}

static void assert_values(const batch *b, size_t total) {
    assert_int_equal(total, b->present);
    for (size_t i = 0; i < b->count; i++) {
        assert_int_equal(b->values[i] != NULL, is_there(b, i));
        if (b->values[i]) assert_int_equal(*b->values[i], b->keys[i] / 2);
    }
}

TEST(every_kind_finds_in_a_batch_what_it_holds) {
    for (const size_t *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        int_map map;
        ordered order;
        perfect frozen;
        multi repeats;
        rows table;
        assert_ok(int_map_init(&map, fk_heap(), 0) || int_map_put_many(&map, keys, values, *size));
        assert_ok(ordered_init(&order, fk_heap(), 0) ||
                  ordered_put_many(&order, keys, values, *size));
        assert_ok(multi_init(&repeats, fk_heap(), 0) ||
                  multi_add_many(&repeats, keys, values, *size));
        assert_ok(perfect_build(&frozen, fk_heap(), fk_heap(), keys, values, *size));
        assert_ok(rows_init(&table, fk_heap(), 0));
        for (size_t i = 0; i < *size; i++)
            assert_ok(rows_add(&table, keys[i], values[i], (rows_columns){0}));
        for (size_t i = 0; i < COUNT_OF(batches); i++) {
            batch b = batch_of(*size, batches[i]);
            assert_values(&b, int_map_find_many(&map, b.keys, b.count, b.values));
            assert_found(&b, int_map_contains_many(&map, b.keys, b.count, b.found));
            b = batch_of(*size, batches[i]);
            assert_values(&b, ordered_find_many(&order, b.keys, b.count, b.values));
            assert_found(&b, multi_contains_many(&repeats, b.keys, b.count, b.found));
            b = batch_of(*size, batches[i]);
            assert_values(&b, perfect_find_many(&frozen, b.keys, b.count, b.values));
            b = batch_of(*size, batches[i]);
            assert_values(&b, rows_find_many(&table, b.keys, b.count, b.values));
        }
        int_map_free(&map);
        ordered_free(&order);
        perfect_free(&frozen);
        multi_free(&repeats);
        rows_free(&table);
    }
}

TEST(empty_batch_needs_no_arrays) {
    word_set set;
    assert_ok(word_set_init(&set, fk_heap(), LARGE));
    assert_ok(word_set_add_many(&set, NULL, 0));
    assert_int_equal(word_set_contains_many(&set, NULL, 0, NULL), 0);
    word_set_free(&set);
}

TEST(put_many_gives_the_block_that_a_loop_does) {
    int_map batched, looped;
    assert_ok(int_map_init(&batched, fk_heap(), LARGE) || int_map_init(&looped, fk_heap(), LARGE));
    // The second batch is longer than the room that is left, and fits only since half of it is old.
    const uint32_t *arrays[] = {keys, values};
    for (size_t turn = 0; turn < COUNT_OF(arrays); turn++) {
        const size_t count = turn ? 100000 : LARGE;
        assert_ok(int_map_put_many(&batched, arrays[turn], values, count));
        for (size_t i = 0; i < count; i++)
            assert_ok(int_map_put(&looped, arrays[turn][i], values[i]));
    }
    assert_same_bytes(int_map_bytes(&batched), int_map_bytes(&looped));
    int_map_free(&batched);
    int_map_free(&looped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_finds_in_a_batch_what_it_holds),
        cmocka_unit_test(empty_batch_needs_no_arrays),
        cmocka_unit_test(put_many_gives_the_block_that_a_loop_does),
    };
    return cmocka_run_group_tests(tests, make_entries, NULL);
}
