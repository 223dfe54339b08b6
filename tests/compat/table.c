// The standalone Vector and Table, compiled in over an allocator that can be made to fail.
#include "support/support.h"

#include <limits.h>
#include <stddef.h>

enum { UNLIMITED = -1 };

static struct {
    int until_failure; // Requests to grant before refusing one.
    int requests, blocks;
    size_t last_size;
} heap;

// Blocks know their size, so that realloc can always move one and spoil the old bytes.
// A stale pointer then shows without a sanitizer.
typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static void spoil_and_free(void *block) {
    if (!block) return;
    block_header *header = (block_header *)block - 1;
    volatile unsigned char *bytes = block;
    for (size_t i = 0; i < header->size; i++) bytes[i] = 0xDD;
    heap.blocks--;
    free(header);
}

static void *failing_realloc(void *old, size_t size) {
    heap.requests++;
    heap.last_size = size;
    if (heap.until_failure != UNLIMITED && heap.until_failure-- == 0) return NULL;
    block_header *header = malloc(sizeof *header + size);
    assert_non_null(header);
    header->size = size;
    heap.blocks++;
    memset(header + 1, 0xAA, size);
    size_t old_size = old ? ((block_header *)old - 1)->size : 0;
    if (old) memcpy(header + 1, old, old_size < size ? old_size : size);
    spoil_and_free(old);
    return header + 1;
}

#define malloc(size) failing_realloc(NULL, size)
#define realloc(block, size) failing_realloc(block, size)
#define free(block) spoil_and_free(block)
// In angle brackets, since quotes would find this file.
#include <table.c> // NOLINT(bugprone-suspicious-include)
#undef malloc
#undef realloc
#undef free

static int reset_heap(void **state FK_UNUSED) {
    heap.until_failure = UNLIMITED;
    heap.requests = heap.blocks = 0;
    return 0;
}

static int check_for_leaks(void **state FK_UNUSED) {
    return heap.blocks;
}

static int int_at(const void *pointer) {
    assert_non_null(pointer);
    return *(const int *)pointer;
}

// A full vector of 100, 101, ...
static Vector *vector_of(int count) {
    Vector *vector = vector_new(count, sizeof(int));
    assert_non_null(vector);
    for (int i = 0; i < count; i++) assert_int_equal(vector_push(vector, &(int){100 + i}), i);
    return vector;
}

// A full table in which each id holds 100 + id.
static Table *table_of(int count) {
    Table *table = table_new(sizeof(int), count);
    assert_non_null(table);
    for (int id = 0; id < count; id++) assert_int_equal(table_insert(table, &(int){100 + id}), id);
    return table;
}

static void assert_ints(Vector *vector, const int *expected, size_t count) {
    assert_int_equal(vector->n, count);
    for (int i = 0; i < (int)count; i++)
        assert_int_equal(int_at(vector_get(vector, i)), expected[i]);
}

#define assert_holds(vector, ...)                                                                  \
    assert_ints(vector, (int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

static void assert_is_table_of(Table *table, int count) {
    assert_int_equal(table_size(table), count);
    assert_int_equal(table->ids.n, count);
    for (int id = 0; id < count; id++) {
        assert_int_equal(int_at(table_get(table, id)), 100 + id);
        assert_int_equal(int_at(vector_get(&table->ids, id)), id);
    }
    assert_null(table_get(table, count));
}

TEST(push_returns_the_index_and_doubles_from_capacity_zero) {
    const int capacities[] = {1, 2, 4, 4, 8, 8, 8, 8, 16};
    Vector *vector = vector_of(0);
    for (int i = 0; i < (int)COUNT_OF(capacities); i++) {
        assert_int_equal(vector_push(vector, &i), i);
        assert_int_equal(vector->capacity, capacities[i]);
    }
    assert_holds(vector, 0, 1, 2, 3, 4, 5, 6, 7, 8);
    vector_free(vector);
}

TEST(pop_copies_out_the_last_element_and_does_nothing_when_empty) {
    Vector *vector = vector_of(2);
    int out = 0;
    vector_pop(vector, &out);
    assert_int_equal(out, 101);
    assert_false(vector_is_empty(vector));
    vector_pop(vector, &out);
    assert_int_equal(out, 100);
    assert_true(vector_is_empty(vector));
    out = 7;
    vector_pop(vector, &out);
    assert_int_equal(out, 7);
    assert_int_equal(vector->n, 0);
    vector_free(vector);
}

TEST(pop_to_null_discards_the_element) {
    Vector *vector = vector_of(2);
    vector_pop(vector, NULL);
    assert_holds(vector, 100);
    vector_free(vector);
}

TEST(vector_insert_overwrites_or_appends) {
    Vector *vector = vector_of(3);
    vector_insert(vector, &(int){7}, 1);
    assert_holds(vector, 100, 7, 102);
    vector_insert(vector, &(int){8}, 3);
    assert_holds(vector, 100, 7, 102, 8);
    vector_free(vector);
}

TEST(index_out_of_range_gives_null_or_does_nothing) {
    const int outside[] = {INT_MIN, -1, 3, INT_MAX};
    Vector *vector = vector_of(4);
    vector_pop(vector, NULL);
    vector_pop(vector, NULL);
    assert_null(vector_get(vector, 2));
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        assert_null(vector_get(vector, outside[i]));
        vector_insert(vector, &(int){7}, outside[i]);
    }
    assert_holds(vector, 100, 101);
    vector_free(vector);
}

TEST(vector_appends_its_own_element_across_growth) {
    Vector *vector = vector_of(1);
    assert_int_equal(vector_push(vector, vector_get(vector, 0)), 1);
    vector_insert(vector, &(int){7}, 1);
    vector_insert(vector, vector_get(vector, 1), 2);
    assert_holds(vector, 100, 7, 7);
    vector_free(vector);
}

TEST(vector_overwrites_from_and_pops_into_itself) {
    Vector *vector = vector_of(4);
    vector_insert(vector, vector_get(vector, 1), 1);
    vector_insert(vector, vector_get(vector, 1), 0);
    assert_holds(vector, 101, 101, 102, 103);
    vector_pop(vector, vector_get(vector, 3));
    vector_pop(vector, vector_get(vector, 0));
    assert_holds(vector, 102, 101);
    vector_free(vector);
}

TEST(null_element_is_refused) {
    Vector *vector = vector_of(1);
    assert_int_equal(vector_push(vector, NULL), -1);
    vector_insert(vector, NULL, 0);
    vector_insert(vector, NULL, 1);
    assert_holds(vector, 100);
    vector_free(vector);
    Table *table = table_of(1);
    assert_int_equal(table_insert(table, NULL), -1);
    assert_is_table_of(table, 1);
    table_free(table);
}

TEST(negative_capacity_or_stride_below_one_gives_null) {
    const struct {
        int capacity, stride;
    } bad[] = {{-1, 4}, {INT_MIN, 4}, {4, 0}, {0, 0}, {4, -1}, {0, INT_MIN}, {-1, -1}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_null(vector_new(bad[i].capacity, bad[i].stride));
        assert_null(table_new(bad[i].stride, bad[i].capacity));
    }
}

TEST(freeing_null_does_nothing) {
    vector_free(NULL);
    table_free(NULL);
}

TEST(size_in_bytes_does_not_wrap) {
    // The product is 2^32 + 2^16, which a 32-bit machine must refuse without asking.
    const uint64_t size = UINT64_C(65537) * 65536;
    heap.until_failure = 1;
    assert_null(vector_new(65537, 65536));
    assert_int_equal(heap.last_size, size > SIZE_MAX ? sizeof(Vector) : size);
    heap.until_failure = 1;
    assert_null(table_new(65536, 65537));
    assert_int_equal(heap.last_size, size > SIZE_MAX ? sizeof(Table) : size);
}

// These vectors only claim to be huge; no push gets as far as their elements.
TEST(capacity_stops_at_int_max) {
    char byte = 0;
    Vector vector = {.n = INT_MAX / 2 + 1, .capacity = INT_MAX / 2 + 1, .stride = 1};
    heap.until_failure = 0;
    assert_int_equal(vector_push(&vector, &byte), -1);
    assert_int_equal(heap.last_size, INT_MAX);
    vector.n = vector.capacity = INT_MAX;
    heap.until_failure = 0;
    assert_int_equal(vector_push(&vector, &byte), -1);
    assert_int_equal(heap.requests, 1);
}

TEST(ids_count_from_zero_and_survive_growth) {
    for (int capacity = 0; capacity < 4; capacity++) {
        Table *table = table_new(sizeof(int), capacity);
        assert_non_null(table);
        for (int id = 0; id < 100; id++) {
            assert_is_table_of(table, id);
            assert_int_equal(table_insert(table, &(int){100 + id}), id);
        }
        assert_int_equal(table->buffer.capacity, capacity == 3 ? 192 : 128);
        table_free(table);
    }
}

TEST(deleted_ids_are_reused_last_in_first_out) {
    Table *table = table_of(5);
    table_delete(table, 1);
    table_delete(table, 4);
    table_delete(table, 2);
    assert_holds(&table->free_list, 1, 4, 2);
    const int expected[] = {2, 4, 1, 5};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(table_insert(table, &(int){7}), expected[i]);
    table_free(table);
}

TEST(delete_moves_the_last_element_into_the_gap) {
    Table *table = table_of(4);
    table_delete(table, 1);
    assert_holds(&table->buffer, 100, 103, 102);
    assert_holds(&table->ids, 0, 3, 2);
    assert_holds(&table->index, 0, -1, 2, 1);
    table_delete(table, 2);
    assert_holds(&table->buffer, 100, 103);
    assert_holds(&table->index, 0, -1, -1, 1);
    table_free(table);
}

TEST(deleted_negative_or_unknown_id_gives_null_and_deletes_nothing) {
    const int absent[] = {1, -1, INT_MIN, 3, INT_MAX};
    Table *table = table_of(3);
    table_delete(table, 1);
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        assert_null(table_get(table, absent[i]));
        table_delete(table, absent[i]);
    }
    assert_holds(&table->buffer, 100, 102);
    assert_holds(&table->free_list, 1);
    table_free(table);
}

TEST(table_inserts_its_own_element_across_growth) {
    Table *table = table_of(1);
    for (int id = 1; id < 40; id++) {
        assert_int_equal(table_insert(table, table_get(table, id - 1)), id);
        assert_int_equal(int_at(table_get(table, id)), 100);
    }
    table_free(table);
}

TEST(table_inserts_from_its_own_ids_and_index_across_growth) {
    Table *table = table_of(2);
    assert_int_equal(table_insert(table, vector_get(&table->ids, 1)), 2);
    assert_int_equal(table_insert(table, &(int){7}), 3);
    assert_int_equal(table_insert(table, vector_get(&table->index, 3)), 4);
    assert_holds(&table->buffer, 100, 101, 1, 7, 3);
    table_free(table);
}

TEST(deleting_and_reusing_ids_never_allocates) {
    Table *table = table_of(0);
    for (int id = 0; id < 33; id++) assert_int_equal(table_insert(table, &id), id);
    heap.requests = 0;
    for (int id = 0; id < 33; id++) table_delete(table, id);
    assert_int_equal(table_size(table), 0);
    for (int id = 32; id >= 0; id--) assert_int_equal(table_insert(table, &id), id);
    assert_int_equal(heap.requests, 0);
    table_free(table);
}

// This test and the next fail the first allocation, then the second, until none is left to fail.
TEST(new_without_memory_gives_null_and_leaks_nothing) {
    for (int granted = 0, made = 0; made < 2; granted++) {
        heap.until_failure = granted;
        Vector *vector = vector_new(4, 4);
        assert_int_equal(vector == NULL, heap.until_failure == UNLIMITED);
        heap.until_failure = granted;
        Table *table = table_new(4, 4);
        assert_int_equal(table == NULL, heap.until_failure == UNLIMITED);
        made = (vector != NULL) + (table != NULL);
        vector_free(vector);
        table_free(table);
        assert_int_equal(heap.blocks, 0);
    }
}

TEST(table_insert_without_memory_loses_and_moves_no_element) {
    int granted = 0;
    for (bool failed = true; failed; granted++) {
        Table *table = table_of(0);
        failed = false;
        heap.until_failure = granted;
        for (int id = 0; id < 9; id++) {
            void *first = table_get(table, 0);
            int given = table_insert(table, &(int){100 + id});
            if (given == -1) {
                failed = true;
                assert_is_table_of(table, id);
                assert_ptr_equal(table_get(table, 0), first);
                given = table_insert(table, &(int){100 + id});
            }
            assert_int_equal(given, id);
        }
        assert_int_equal(failed, heap.until_failure == UNLIMITED);
        assert_is_table_of(table, 9);
        heap.until_failure = UNLIMITED;
        table_free(table);
    }
    assert_true(granted > 1);
}

TEST(append_without_memory_leaves_the_vector_unchanged) {
    Vector *vector = vector_of(2);
    void *first = vector_get(vector, 0);
    heap.until_failure = 0;
    assert_int_equal(vector_push(vector, first), -1);
    heap.until_failure = 0;
    vector_insert(vector, first, 2);
    assert_holds(vector, 100, 101);
    assert_int_equal(vector_push(vector, first), 2);
    assert_holds(vector, 100, 101, 100);
    vector_free(vector);
}

enum { MOST_IDS = 150, STRIDE = 7 };

// Elements lie at their ids and never move; deletion times decide which id is reused.
typedef struct table_model {
    unsigned char value[MOST_IDS][STRIDE];
    bool has[MOST_IDS];
    int deleted_at[MOST_IDS];
    int count;
} table_model;

static int next_id(const table_model *model) {
    int best = -1;
    for (int id = 0; id < MOST_IDS; id++)
        if (!model->has[id] && (best < 0 || model->deleted_at[id] > model->deleted_at[best]))
            best = id;
    return best;
}

static void insert_in_both(Table *table, table_model *model, dice *rng) {
    int id = next_id(model), source = (int)roll(rng, MOST_IDS);
    if (id < 0) return;
    uint64_t word = roll_word(rng);
    bool copies = model->has[source] && roll(rng, 2);
    memcpy(model->value[id], copies ? (void *)model->value[source] : &word, STRIDE);
    heap.until_failure = (int)roll(rng, 6);
    int given = table_insert(table, copies ? table_get(table, source) : &word);
    assert_int_equal(given, heap.until_failure == UNLIMITED ? -1 : id);
    if (given < 0) return;
    model->has[id] = true;
    model->count++;
}

static void delete_in_both(Table *table, table_model *model, int id, int time) {
    table_delete(table, id);
    if (!model->has[id]) return;
    model->has[id] = false;
    model->deleted_at[id] = time;
    model->count--;
}

static void compare_table(Table *table, const table_model *model) {
    assert_int_equal(table_size(table), model->count);
    assert_int_equal(table->ids.n, model->count);
    for (int id = 0; id < MOST_IDS; id++) {
        void *found = table_get(table, id);
        assert_int_equal(found != NULL, model->has[id]);
        if (found) assert_memory_equal(found, model->value[id], STRIDE);
    }
    for (int i = 0; i < table->buffer.n; i++)
        assert_ptr_equal(table_get(table, int_at(vector_get(&table->ids, i))),
                         vector_get(&table->buffer, i));
}

TEST(table_agrees_with_its_model) {
    for (int seed = 0; seed < 8; seed++) {
        dice rng = {(uint64_t)seed};
        table_model model = {.count = 0};
        heap.until_failure = UNLIMITED;
        Table *table = table_new(STRIDE, seed);
        assert_non_null(table);
        for (int time = 1; time <= 2000; time++) {
            bool growing = time / 500 % 2 == 0;
            if (roll(&rng, 100) < (growing ? 60 : 5))
                insert_in_both(table, &model, &rng);
            else
                delete_in_both(table, &model, (int)roll(&rng, MOST_IDS), time);
            compare_table(table, &model);
        }
        table_free(table);
    }
}

#define leak_checked(test) cmocka_unit_test_setup_teardown(test, reset_heap, check_for_leaks)

int main(void) {
    const struct CMUnitTest tests[] = {
        leak_checked(push_returns_the_index_and_doubles_from_capacity_zero),
        leak_checked(pop_copies_out_the_last_element_and_does_nothing_when_empty),
        leak_checked(pop_to_null_discards_the_element),
        leak_checked(vector_insert_overwrites_or_appends),
        leak_checked(index_out_of_range_gives_null_or_does_nothing),
        leak_checked(vector_appends_its_own_element_across_growth),
        leak_checked(vector_overwrites_from_and_pops_into_itself),
        leak_checked(null_element_is_refused),
        leak_checked(negative_capacity_or_stride_below_one_gives_null),
        leak_checked(freeing_null_does_nothing),
        leak_checked(size_in_bytes_does_not_wrap),
        leak_checked(capacity_stops_at_int_max),
        leak_checked(ids_count_from_zero_and_survive_growth),
        leak_checked(deleted_ids_are_reused_last_in_first_out),
        leak_checked(delete_moves_the_last_element_into_the_gap),
        leak_checked(deleted_negative_or_unknown_id_gives_null_and_deletes_nothing),
        leak_checked(table_inserts_its_own_element_across_growth),
        leak_checked(table_inserts_from_its_own_ids_and_index_across_growth),
        leak_checked(deleting_and_reusing_ids_never_allocates),
        leak_checked(new_without_memory_gives_null_and_leaks_nothing),
        leak_checked(table_insert_without_memory_loses_and_moves_no_element),
        leak_checked(append_without_memory_leaves_the_vector_unchanged),
        leak_checked(table_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
