#include "support/family.h"
#include "support/model.h"
#include "support/wire.h"

enum { MOST = 6400 };

typedef struct model {
    size_t size;
    bool bits[MOST];
} model;

static void model_extend(model *m, size_t end) {
    m->size = fk_max_size(m->size, (end + 63) / 64 * 64);
}

static fk_bit_set random_set(dice *rng, model *m) {
    fk_bit_set set;
    const uint32_t size = roll(rng, MOST), sparseness = 1 + roll(rng, roll(rng, 2) ? 3 : 4000);
    *m = (model){0};
    model_extend(m, size);
    assert_ok(fk_bit_set_init(&set, fk_heap(), 0));
    assert_ok(fk_bit_set_resize(&set, size));
    for (size_t bit = roll(rng, sparseness); bit < size; bit += 1 + roll(rng, sparseness)) {
        assert_ok(fk_bit_set_add(&set, bit));
        m->bits[bit] = true;
    }
    return set;
}

static void assert_relations(const fk_bit_set *a, const model *x, const fk_bit_set *b,
                             const model *y) {
    bool in_both = false, only_in_a = false, only_in_b = false;
    for (size_t bit = 0; bit < MOST; bit++) {
        in_both |= x->bits[bit] && y->bits[bit];
        only_in_a |= x->bits[bit] && !y->bits[bit];
        only_in_b |= !x->bits[bit] && y->bits[bit];
    }
    assert_int_equal(fk_bit_set_intersects(a, b), in_both);
    assert_int_equal(fk_bit_set_is_subset(a, b), !only_in_a);
    assert_int_equal(fk_bit_set_is_subset(b, a), !only_in_b);
    assert_int_equal(fk_bit_set_equal(a, b), !only_in_a && !only_in_b);
}

static fk_status combine(fk_bit_set *set, model *m, dice *rng) {
    static model given;
    fk_bit_set other = random_set(rng, &given);
    const uint32_t op = roll(rng, 4);
    fk_status status = op == 0   ? fk_bit_set_or(set, &other)
                       : op == 1 ? fk_bit_set_xor(set, &other)
                                 : FK_OK;
    if (op == 2) fk_bit_set_and(set, &other);
    if (op == 3) fk_bit_set_and_not(set, &other);
    for (size_t bit = 0; status == FK_OK && bit < MOST; bit++) {
        const bool a = m->bits[bit], b = given.bits[bit];
        m->bits[bit] = op == 0 ? a || b : op == 1 ? a != b : op == 2 ? a && b : a && !b;
    }
    if (status == FK_OK && op < 2) model_extend(m, given.size);
    assert_relations(set, m, &other, &given);
    fk_bit_set_free(&other);
    return status;
}

static fk_status change_range(fk_bit_set *set, model *m, size_t first, size_t count, uint32_t op) {
    fk_status status = FK_OK;
    if (op == 0)
        status = count == 1 ? fk_bit_set_add(set, first) : fk_bit_set_add_range(set, first, count);
    if (op == 1)
        status =
            count == 1 ? fk_bit_set_flip(set, first) : fk_bit_set_flip_range(set, first, count);
    if (op == 2 && count == 1) assert_int_equal(fk_bit_set_remove(set, first), m->bits[first]);
    if (op == 2 && count != 1) fk_bit_set_remove_range(set, first, count);
    if (status != FK_OK) return status;
    for (size_t bit = first; bit < first + count; bit++)
        m->bits[bit] = op == 0 || (op == 1 && !m->bits[bit]);
    if (op != 2 && count) model_extend(m, first + count);
    return FK_OK;
}

static void assert_searches(const fk_bit_set *set, const model *m, size_t first, size_t count) {
    size_t next_set = first, next_clear = first, in_range = 0;
    while (next_set < MOST && !m->bits[next_set]) next_set++;
    while (next_clear < MOST && m->bits[next_clear]) next_clear++;
    for (size_t bit = first; bit < first + count; bit++) in_range += m->bits[bit];
    assert_int_equal(fk_bit_set_contains(set, first), m->bits[first]);
    assert_int_equal(fk_bit_set_find(set, first), next_set < MOST ? next_set : FK_NO_BIT);
    assert_int_equal(fk_bit_set_find_clear(set, first), next_clear);
    assert_int_equal(fk_bit_set_count_range(set, first, count), in_range);
}

static fk_status step(fk_container *container, void *state, dice *rng, bool growing) {
    fk_bit_set *set = (fk_bit_set *)container;
    model *m = state;
    const uint32_t choice = roll(rng, 200);
    const size_t first = roll(rng, growing ? MOST : 700);
    const size_t count =
        choice < 120 ? 1 : roll(rng, fk_min_size(choice < 170 ? 140 : MOST, MOST - first + 1));
    assert_searches(set, m, first, count);
    if (choice < 194) return change_range(set, m, first, count, choice % 3);
    if (choice < 196) return combine(set, m, rng);
    const fk_status status = fk_bit_set_resize(set, first);
    if (status != FK_OK) return status;
    memset(m->bits + first, 0, MOST - first);
    m->size = 0;
    model_extend(m, first);
    return FK_OK;
}

static void compare(fk_container *container, const void *state) {
    static bool seen[MOST];
    const fk_bit_set *set = (fk_bit_set *)container;
    const model *m = state;
    size_t count = 0, next = 0;
    memset(seen, 0, sizeof seen);
    for (fk_bit_set_iter it = fk_bit_set_iterate(set); fk_bit_set_next(&it); count++) {
        assert_true(it.bit >= next && it.bit < MOST);
        seen[it.bit] = true;
        next = it.bit + 1;
    }
    assert_int_equal(memcmp(seen, m->bits, MOST), 0);
    assert_int_equal(fk_bit_set_count(set), count);
    assert_int_equal(fk_bit_set_is_empty(set), count == 0);
    assert_int_equal(fk_bit_set_size(set), m->size);
}

TEST(it_agrees_with_an_array_of_bools) {
    run_model(&(model_subject){fk_bit_set_type(), sizeof(model), step, compare});
}

TEST(capacities_are_in_bits_and_limits_are_refused) {
    fk_bit_set set;
    assert_ok(fk_bit_set_init_with(&set, fk_heap(), &(fk_options){.capacity = 100, .fixed = true}));
    assert_int_equal(fk_bit_set_capacity(&set), 128);
    assert_ok(fk_bit_set_add(&set, 127));
    assert_int_equal(fk_bit_set_add(&set, 128), FK_FULL);
    assert_int_equal(fk_bit_set_add(&set, FK_MAX_BITS), FK_TOO_LARGE);
    assert_int_equal(fk_bit_set_flip_range(&set, 2, SIZE_MAX), FK_TOO_LARGE);
    assert_int_equal(fk_bit_set_resize(&set, SIZE_MAX), FK_TOO_LARGE);
    assert_int_equal(fk_bit_set_reserve(&set, (size_t)FK_MAX_BITS + 1), FK_TOO_LARGE);
    assert_int_equal(fk_bit_set_count_range(&set, 1, SIZE_MAX), 1);
    assert_int_equal(fk_bit_set_find(&set, SIZE_MAX), FK_NO_BIT);
    fk_bit_set_remove_range(&set, 3, SIZE_MAX);
    assert_true(fk_bit_set_is_empty(&set));
    fk_bit_set_free(&set);
}

TEST(sets_with_the_same_bits_are_equal_whatever_their_sizes) {
    fk_bit_set small, large;
    assert_ok(fk_bit_set_init(&small, fk_heap(), 0));
    assert_ok(fk_bit_set_add(&small, 70));
    assert_ok(fk_bit_set_clone(&large, fk_heap(), &small));
    assert_ok(fk_bit_set_add(&large, 5000));
    assert_false(fk_bit_set_equal(&small, &large));
    assert_true(fk_bit_set_remove(&large, 5000));
    assert_true(fk_bit_set_equal(&small, &large));
    assert_true(fk_bit_set_equal(&large, &small));
    assert_ok(fk_bit_set_xor(&large, &large));
    assert_true(fk_bit_set_is_empty(&large));
    fk_bit_set_free(&small);
    fk_bit_set_free(&large);
}

static bool count_change(void *changes, const fk_op *op) {
    assert_int_equal(op->kind, FK_OP_CHANGE);
    ++*(size_t *)changes;
    return true;
}

TEST(words_never_shift_in_a_difference_and_what_is_printed_names_the_bits) {
    fk_bit_set old, moved;
    assert_ok(fk_bit_set_init(&old, fk_heap(), 0));
    assert_ok(fk_bit_set_resize(&old, 12800));
    assert_ok(fk_bit_set_clone(&moved, fk_heap(), &old));
    for (size_t word = 0; word < 200; word++) {
        fk_bit_set_words(&old)[word] = word;
        fk_bit_set_words(&moved)[word] = word + 1;
    }
    size_t changes = 0;
    assert_ok(fk_diff(fk_bit_set_type(), fk_bit_set_bytes(&old), fk_bit_set_bytes(&moved),
                      fk_heap(), count_change, &changes, NULL));
    assert_int_equal(changes, 200);

    assert_ok(fk_bit_set_resize(&moved, 192));
    assert_ok(fk_bit_set_resize(&old, 128));
    assert_ok(fk_bit_set_resize(&old, 256));
    fk_string all;
    assert_ok(fk_string_init(&all, fk_heap(), 0));
    assert_ok(fk_print_differences(fk_bit_set_type(), fk_bit_set_bytes(&old),
                                   fk_bit_set_bytes(&moved), fk_heap(), "s", &all, NULL));
    assert_string_equal(fk_string_c_str(&all),
                        "s[0]: absent != present\ns[64]: present != absent\n"
                        "s[65]: absent != present\ns[128]: absent != present\n"
                        "s[129]: absent != present\ns[192]: absent != past the size\n");
    fk_string_free(&all);
    assert_string_equal(json_of(&moved.base, NULL), "[0,65,128,129]");
    fk_bit_set_free(&old);
    fk_bit_set_free(&moved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array_of_bools),
        cmocka_unit_test(capacities_are_in_bits_and_limits_are_refused),
        cmocka_unit_test(sets_with_the_same_bits_are_equal_whatever_their_sizes),
        cmocka_unit_test(words_never_shift_in_a_difference_and_what_is_printed_names_the_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
