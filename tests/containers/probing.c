// The cost of probing, counted in slots and hashes and never in time.
#include "support/family.h"
#include "support/hosts.h"
#include "support/support.h"

// How far past its home the average and the worst entry lie.
typedef struct spread {
    double mean;
    size_t worst;
} spread;

static size_t distance_of(const fk_table *table, size_t index) {
    size_t home = fk_table_home(
        table, fk_table_hash(table, fk_table_key(table, fk_table_slot(table, index))));
    return (index + table->slot_count - home) % table->slot_count;
}

static fk_table table_of(const word_set *set) {
    return fk_map_table(word_set_type(), word_set_bytes(set).data);
}

static spread spread_of(const word_set *set) {
    fk_table table = table_of(set);
    spread found = {0, 0};
    for (fk_cursor cursor = fk_table_begin(&table); fk_table_next(&table, &cursor);) {
        size_t distance = distance_of(&table, cursor.place);
        found.mean += (double)distance / (double)word_set_count(set);
        found.worst = fk_max_size(found.worst, distance);
    }
    return found;
}

enum { SHIFTS = 50, PATTERNS = SHIFTS + 6 };

static uint64_t patterned_key(int pattern, uint32_t i) {
    float narrow = (float)i * 0.25F;
    double wide = pattern == SHIFTS ? i : i * 0.1;
    switch (pattern - SHIFTS) {
    case 0:
    case 1: return fk_load(&wide, 8);
    case 2: return fk_load(&narrow, 4);
    case 3: return (uint64_t)(i / 128) << 32 | i % 128;
    case 4: return (uint64_t)(i / 100) << 16 | i % 100;
    case 5: return (uint64_t)(i / 576) << 42 | (uint64_t)(i / 24 % 24) << 21 | i % 24;
    default: return (uint64_t)i << pattern;
    }
}

// How many keys a lookup of an absent one has to compare, on average.
static double false_matches(const fk_table *table, int pattern) {
    size_t matches = 0;
    for (uint32_t i = 12288; i < 16384; i++) {
        uint64_t key = patterned_key(pattern, i), hash = fk_table_hash(table, &key);
        const uint8_t *wanted = fk_near_controls[fk_table_tag(table, hash)];
        for (size_t lane = 0; lane < FK_WINDOW_SIZE; lane++)
            matches += table->control[fk_table_home(table, hash) + lane] == wanted[lane];
    }
    return (double)matches / 4096;
}

TEST(patterned_keys_do_not_cluster) {
    double mean_false_matches = 0;
    for (int pattern = 0; pattern < PATTERNS; pattern++) {
        word_set set;
        assert_ok(word_set_init(&set, fk_heap(), 12288));
        uint64_t seed = fk_block_seed(word_set_bytes(&set));
        for (uint32_t i = 0; i < 12288; i++)
            assert_ok(word_set_add(&set, patterned_key(pattern, i)));
        // Random keys at a load of 3/4 lie 1.5 slots from home on average (Knuth).
        spread found = spread_of(&set);
        if (found.mean > 2) fail_msg("pattern %d: mean distance %.2f", pattern, found.mean);
        assert_int_equal(fk_block_seed(word_set_bytes(&set)), seed);

        // And the tags are spread too, or every lookup would compare many keys.
        fk_table table = table_of(&set);
        double matches = false_matches(&table, pattern);
        if (matches > 0.3) fail_msg("pattern %d: %.2f false matches", pattern, matches);
        mean_false_matches += matches / PATTERNS;
        word_set_free(&set);
    }
    // What 12 entries would give with control bytes that said nothing of their distance.
    assert_true(mean_false_matches < 12.0 / 248);
}

// The largest term of the continued fraction of `factor` / 2^64 that matters to `count` keys.
static uint64_t largest_term(uint64_t factor, uint64_t count) {
    uint64_t term = (0 - factor) / factor + 1, divisor = factor, rest = (0 - factor) % factor,
             largest = 0;
    for (uint64_t earlier = 0, denominator = 1; denominator < count && rest != 0;) {
        if (term > largest) largest = term;
        uint64_t next = term * denominator + earlier, next_rest = divisor % rest;
        earlier = denominator;
        denominator = next;
        term = divisor / rest;
        divisor = rest;
        rest = next_rest;
    }
    return largest;
}

TEST(default_seed_suits_every_stride_that_is_a_power_of_two) {
    word_set set;
    assert_ok(word_set_init(&set, fk_heap(), 0));
    uint64_t seed = fk_block_seed(word_set_bytes(&set));
    assert_in_range(largest_term(seed, 4000000), 1, 2);
    for (int shift = 1; shift < 32; shift++)
        assert_in_range(
            largest_term(seed << shift, fk_min_size(4000000, (size_t)1 << (32 - shift))), 1, 20);
    assert_int_equal(largest_term(0x9E3779B97F4A7C15U, 4000000), 1);
    word_set_free(&set);
}

static double far_share(fk_table table) {
    size_t far = 0;
    for (fk_cursor cursor = fk_table_begin(&table); fk_table_next(&table, &cursor);)
        far += distance_of(&table, cursor.place) >= FK_WINDOW_SIZE;
    return (double)far / table.block->count;
}

TEST(stride_that_clusters_under_one_seed_gets_another) {
    enum { COUNT = 12288, STRIDES = 300 };
    size_t reseeded = 0;
    double mean = 0;
    for (uint64_t stride = 1; stride <= STRIDES; stride++) {
        word_set set;
        assert_ok(word_set_init_with(&set, fk_heap(),
                                     &(fk_options){stride % 2 * COUNT, .seed = stride % 3}));
        uint64_t seed = fk_block_seed(word_set_bytes(&set));
        for (uint64_t i = 0; i < COUNT; i++) assert_ok(word_set_add(&set, i * stride));
        if (far_share(table_of(&set)) > 0.08)
            fail_msg("stride %d: %.2f are far", (int)stride, far_share(table_of(&set)));
        reseeded += fk_block_seed(word_set_bytes(&set)) != seed;
        mean += spread_of(&set).mean / STRIDES;
        word_set_free(&set);
    }
    assert_in_range(reseeded, 1, STRIDES / 4);
    assert_true(mean < 1.5); // Better than random keys.
}

// Returns the mean distance of the last laps, and gives that of some early ones.
static double churn(uint64_t (*key_at)(uint64_t), double *early) {
    enum { COUNT = 3072, LAPS = 200 };
    strict_host host = {0};
    word_set set;
    assert_ok(word_set_init(&set, strict_allocator(&host), COUNT));
    uint64_t seed = fk_block_seed(word_set_bytes(&set));
    double late = *early = 0;
    for (uint64_t i = 0; i < (uint64_t)COUNT * LAPS; i++) {
        if (i >= COUNT) assert_true(word_set_remove(&set, key_at(i - COUNT)));
        assert_ok(word_set_add(&set, key_at(i)));
        uint64_t lap = i / COUNT;
        if (i % COUNT == 0 && lap >= 5 && lap < 25) *early += spread_of(&set).mean / 20;
        if (i % COUNT == 0 && lap >= LAPS - 20) late += spread_of(&set).mean / 20;
    }
    assert_int_equal(host.requests, 1);
    assert_int_equal(fk_block_seed(word_set_bytes(&set)), seed);
    assert_ok(word_set_check(&set));
    word_set_free(&set);
    return late;
}

static uint64_t scattered(uint64_t i) {
    return fk_hash_u64(i, 1);
}

static uint64_t consecutive(uint64_t i) {
    return i;
}

TEST(endless_churn_neither_grows_nor_lengthens_probes) {
    double early, late = churn(scattered, &early);
    assert_true(late < 1.2 * early);
    assert_true(late < 8); // On average, well inside the first window.
    // These start out nearer than chance, and may drift towards it.
    assert_true(churn(consecutive, &early) < late);
}

// Returns the mean distance that an inserted key had to go.
static double merge_cost(word_set *into, const word_set *from) {
    size_t total = 0;
    for (word_set_iter it = word_set_iterate(from); word_set_next(&it);) {
        assert_ok(word_set_add(into, *it.key));
        fk_table table = table_of(into);
        fk_probe probe;
        assert_true(fk_table_find(&table, it.key, fk_table_hash(&table, it.key), &probe));
        total += distance_of(&table, probe.index);
    }
    assert_ok(word_set_check(into));
    return (double)total / (double)word_set_count(from);
}

static word_set range(fk_allocator allocator, size_t capacity, uint64_t first, uint64_t count) {
    word_set set;
    assert_ok(word_set_init(&set, allocator, capacity));
    for (uint64_t i = 0; i < count; i++) assert_ok(word_set_add(&set, first + i));
    return set;
}

TEST(copying_and_merging_in_iteration_order_are_linear) {
    static const struct {
        size_t capacity, count;
    } destinations[] = {{0, 0},     {1000, 0},   {40000, 0}, {190000, 0},
                        {0, 90000}, {0, 150000}, {0, 180000}};
    for (size_t count = 110000; count <= 190000; count += 80000) {
        word_set source = range(fk_heap(), 0, 1 << 30, count);
        for (size_t i = 0; i < COUNT_OF(destinations); i++) {
            word_set into = range(fk_heap(), destinations[i].capacity, 0, destinations[i].count);
            // With no defence, the mean is in the hundreds or more.
            double cost = merge_cost(&into, &source);
            if (cost > 32) fail_msg("destination %zu: mean distance %.0f", i, cost);
            word_set_free(&into);
        }
        word_set_free(&source);
    }
}

TEST(new_seed_keeps_the_promise_of_capacity) {
    strict_host host = {0};
    word_set source = range(fk_heap(), 0, 1 << 30, 49000);
    word_set into = range(strict_allocator(&host), 24576, 0, 0);
    uint64_t seed = fk_block_seed(word_set_bytes(&into));
    // The first half of the source, in its order, would fill every home that it reaches.
    word_set_iter it = word_set_iterate(&source);
    for (uint64_t key = 0; key < 12000; key++) assert_ok(word_set_add(&into, key));
    while (word_set_count(&into) < 24576 && word_set_next(&it))
        assert_ok(word_set_add(&into, *it.key));
    assert_true(fk_block_seed(word_set_bytes(&into)) != seed);
    assert_true(spread_of(&into).worst < 512);
    assert_int_equal(host.requests, 1);
    assert_ok(word_set_check(&into));
    word_set_free(&source);
    word_set_free(&into);
}

TEST(shrinking_spreads_what_is_left_of_one_stretch_of_the_iteration) {
    word_set set = range(fk_heap(), 0, 0, 190000);
    for (word_set_iter it = word_set_iterate(&set);
         word_set_next(&it) && word_set_count(&set) > 12000;)
        word_set_remove_at(&it);
    int_order order;
    assert_ok(int_order_init(&order, fk_heap(), 190000));
    for (word_set_iter it = word_set_iterate(&set); word_set_next(&it);)
        assert_ok(int_order_add(&order, (uint32_t)*it.key, 0));

    // Under the old seed, the mean distance would be in the thousands.
    assert_ok(word_set_shrink(&set));
    assert_true(far_share(table_of(&set)) < 0.08);
    assert_ok(word_set_check(&set));
    assert_ok(int_order_shrink(&order));
    assert_true(far_share(fk_entries_of(int_order_type(), int_order_bytes(&order).data).index) <
                0.08);
    assert_ok(int_order_check(&order));
    word_set_free(&set);
    int_order_free(&order);
}

static size_t hashes;

static uint64_t useless_hash(const uint32_t *key) {
    (void)key;
    hashes++;
    return 1;
}

static size_t comparisons;

static bool same_number(const uint32_t *a, const uint32_t *b) {
    comparisons++;
    return *a == *b;
}

#define FK_NAME pile
#define FK_KEY uint32_t
#define FK_HASH useless_hash
#define FK_EQUAL same_number
#include <firkin/set.h>

TEST(hash_that_no_seed_can_help_is_not_rehashed_again_and_again) {
    pile set;
    assert_ok(pile_init(&set, fk_heap(), 0));
    for (uint32_t key = 0; key < 2000; key++) assert_ok(pile_add(&set, key));
    assert_true(hashes < 20000);
    assert_ok(pile_check(&set));
    for (uint32_t key = 0; key < 2000; key += 20) assert_true(pile_remove(&set, key));
    for (uint32_t key = 0; key < 2000; key++)
        assert_int_equal(pile_contains(&set, key), key % 20 != 0);
    pile_free(&set);
}

static uint64_t own_value(const uint32_t *key) {
    return *key;
}

#define FK_NAME counted
#define FK_KEY uint32_t
#define FK_HASH own_value
#define FK_EQUAL same_number
#include <firkin/set.h>

TEST(batch_in_iteration_order_is_linear_when_it_does_not_fit) {
    enum { COUNT = 49152 };
    static uint32_t keys[COUNT];
    counted source, into;
    assert_ok(counted_init(&source, fk_heap(), COUNT));
    assert_ok(counted_init_with(&into, fk_heap(), &(fk_options){.capacity = COUNT, .fixed = true}));
    for (uint32_t key = 0; key < COUNT; key++) assert_ok(counted_add(&source, COUNT + key));
    for (uint32_t key = 0; key < COUNT / 3 * 2; key++) assert_ok(counted_add(&into, key));
    size_t count = 0;
    for (counted_iter it = counted_iterate(&source); counted_next(&it);) keys[count++] = *it.key;
    comparisons = 0;
    assert_int_equal(counted_add_many(&into, keys, count), FK_FULL);
    assert_true(comparisons < 4 * count);
    assert_ok(counted_check(&into));
    counted_free(&source);
    counted_free(&into);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterned_keys_do_not_cluster),
        cmocka_unit_test(default_seed_suits_every_stride_that_is_a_power_of_two),
        cmocka_unit_test(stride_that_clusters_under_one_seed_gets_another),
        cmocka_unit_test(endless_churn_neither_grows_nor_lengthens_probes),
        cmocka_unit_test(copying_and_merging_in_iteration_order_are_linear),
        cmocka_unit_test(new_seed_keeps_the_promise_of_capacity),
        cmocka_unit_test(shrinking_spreads_what_is_left_of_one_stretch_of_the_iteration),
        cmocka_unit_test(hash_that_no_seed_can_help_is_not_rehashed_again_and_again),
        cmocka_unit_test(batch_in_iteration_order_is_linear_when_it_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
