#include "support/family.h"
#include "support/model.h"
#include "support/wire.h"

enum { MOST = 3000 };

typedef struct model {
    size_t count;
    uint32_t values[MOST];
} model;

static void model_insert(model *m, size_t index, uint32_t value) {
    memmove(m->values + index + 1, m->values + index, (m->count++ - index) * sizeof value);
    m->values[index] = value;
}

static uint32_t model_remove(model *m, size_t index) {
    const uint32_t value = m->values[index];
    memmove(m->values + index, m->values + index + 1, (--m->count - index) * sizeof value);
    return value;
}

static void thin_out(int_deque *deque, model *m, uint32_t victims) {
    size_t index = 0;
    for (int_deque_iter it = int_deque_iterate(deque); int_deque_next(&it); index++) {
        assert_int_equal(*it.value, m->values[index]);
        if (*it.value % 16 != victims) continue;
        if (victims % 2)
            int_deque_remove_at(&it);
        else
            int_deque_remove(deque, it.index);
        model_remove(m, index--);
    }
    assert_int_equal(index, m->count);
}

static fk_status step(fk_container *container, void *state, dice *rng, bool growing) {
    int_deque *deque = (int_deque *)container;
    model *m = state;
    const uint32_t choice = roll(rng, 100), value = roll(rng, 1 << 30);
    const bool at_front = value % 3 == 0;
    uint32_t out = 0;
    fk_status status = FK_OK;
    if (choice < (growing ? 60U : 30U) && m->count < MOST) {
        status = at_front ? int_deque_push_front(deque, value) : int_deque_push_back(deque, value);
        if (status == FK_OK) model_insert(m, at_front ? 0 : m->count, value);
    } else if (choice < 85) {
        assert_int_equal(at_front ? int_deque_pop_front(deque, &out)
                                  : int_deque_pop_back(deque, &out),
                         m->count > 0);
        if (m->count) assert_int_equal(out, model_remove(m, at_front ? 0 : m->count - 1));
    } else if (choice < 95 && m->count < MOST) {
        const size_t limit = fk_max_size(m->count + value % 5, 3) - 2;
        status = int_deque_push_ring(deque, value, limit);
        if (status == FK_OK) model_insert(m, m->count, value);
        while (status == FK_OK && m->count > limit) model_remove(m, 0);
    } else if (choice < 99 && m->count) {
        int_deque_remove(deque, value % m->count);
        model_remove(m, value % m->count);
    } else {
        thin_out(deque, m, value % 16);
    }
    return status;
}

static void compare(fk_container *container, const void *state) {
    const int_deque *deque = (int_deque *)container;
    const model *m = state;
    assert_int_equal(int_deque_count(deque), m->count);
    size_t runs = 0;
    for (size_t index = 0, run; (run = int_deque_adjacent(deque, index)) > 0; index += run, runs++)
        assert_memory_equal(int_deque_at(deque, index), m->values + index, run * sizeof(uint32_t));
    assert_in_range(runs, m->count > 0, 2);
    if (m->count) assert_int_equal(*int_deque_first(deque), m->values[0]);
    if (m->count) assert_int_equal(*int_deque_last(deque), m->values[m->count - 1]);
}

TEST(it_agrees_with_a_plain_array) {
    run_model(&(model_subject){int_deque_type(), sizeof(model), step, compare});
}

static int_deque ring_of(uint32_t limit, uint32_t pushes) {
    int_deque ring;
    assert_ok(int_deque_init(&ring, fk_heap(), 0));
    for (uint32_t i = 0; i < pushes; i++) assert_ok(int_deque_push_ring(&ring, i, limit));
    return ring;
}

TEST(a_ring_keeps_the_newest_and_takes_no_more_room) {
    int_deque ring = ring_of(100, 1234);
    assert_int_equal(int_deque_capacity(&ring), 100);
    for (uint32_t i = 0; i < 100; i++) assert_int_equal(*int_deque_at(&ring, i), 1134 + i);
    assert_int_equal(int_deque_push_ring(&ring, 1, 0), FK_INVALID);
    assert_int_equal(int_deque_count(&ring), 100);
    assert_trips(int_deque_at(&ring, 100), "out of range");
    int_deque_free(&ring);
}

TEST(a_ring_whose_limit_keeps_rising_grows_in_few_steps) {
    int_deque ring = ring_of(70, 200);
    assert_int_equal(int_deque_capacity(&ring), 70);
    size_t growths = 0;
    for (uint32_t i = 0; i < 20000; i++) {
        const size_t capacity = int_deque_capacity(&ring);
        assert_ok(int_deque_push_ring(&ring, i, 70 + i / 2));
        growths += int_deque_capacity(&ring) != capacity;
    }
    assert_in_range(growths, 1, 25);
    int_deque_free(&ring);
}

TEST(turning_a_ring_while_iterating_is_an_assertion) {
    static int_deque ring;
    static int_deque_iter it;
    ring = ring_of(5, 9);
    it = int_deque_iterate(&ring);
    assert_true(int_deque_next(&it));
    assert_ok(int_deque_push_ring(&ring, 1, 5));
    assert_trips(int_deque_next(&it), "while iterating");
    int_deque_free(&ring);
}

TEST(a_push_and_a_pop_are_a_few_bytes_and_move_no_element_of_the_receiver) {
    int_deque ring = ring_of(10000, 12345), copy;
    assert_ok(int_deque_clone(&copy, fk_heap(), &ring));
    for (uint32_t turn = 0; turn < 40; turn++) {
        const bool is_backward = turn % 4 == 3;
        if (is_backward) assert_true(int_deque_pop_back(&ring, NULL));
        assert_ok(is_backward ? int_deque_push_front(&ring, ~turn)
                              : int_deque_push_ring(&ring, ~turn, 10000));
        const uint32_t *middle = int_deque_at(&copy, 5000);
        const fk_bytes delta = delta_of(&copy.base, &ring.base, NULL);
        assert_in_range(delta.size, 1, 18);
        assert_ok(receive(fk_apply_delta, &copy.base, delta, fk_heap(), NULL));
        assert_string_equal(difference_of(&copy.base, &ring.base, NULL), "");
        assert_ptr_equal(int_deque_at(&copy, is_backward ? 5001 : 4999), middle);
    }
    int_deque_free(&copy);
    int_deque_free(&ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_plain_array),
        cmocka_unit_test(a_ring_keeps_the_newest_and_takes_no_more_room),
        cmocka_unit_test(a_ring_whose_limit_keeps_rising_grows_in_few_steps),
        cmocka_unit_test(turning_a_ring_while_iterating_is_an_assertion),
        cmocka_unit_test(a_push_and_a_pop_are_a_few_bytes_and_move_no_element_of_the_receiver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
