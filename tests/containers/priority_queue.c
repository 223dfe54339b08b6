#include "support/family.h"
#include "support/model.h"
#include "support/wire.h"

#include <math.h>

#define FK_NAME costs
#define FK_PRIORITY float
#define FK_VALUE uint8_t
#include <firkin/priority_queue.h>

enum { MOST = 1500 };

typedef struct waiting {
    fk_handle handle;
    int32_t priority;
    uint32_t value;
} waiting;

// In the order of arrival.
typedef struct model {
    size_t count;
    waiting entries[MOST];
} model;

static size_t model_first(const model *m) {
    size_t first = 0;
    for (size_t i = 1; i < m->count; i++)
        if (m->entries[i].priority < m->entries[first].priority) first = i;
    return first;
}

static void model_remove(model *m, size_t index) {
    memmove(m->entries + index, m->entries + index + 1, (--m->count - index) * sizeof(waiting));
}

static size_t model_find(const model *m, fk_handle handle) {
    size_t index = 0;
    while (index < m->count && m->entries[index].handle.bits != handle.bits) index++;
    assert_true(index < m->count);
    return index;
}

static void pop_both(int_queue *queue, model *m, int32_t limit) {
    const waiting *first = &m->entries[model_first(m)];
    const bool is_due = m->count > 0 && first->priority <= limit;
    waiting got = {int_queue_first(queue), 0, 0};
    assert_int_equal(limit == INT32_MAX
                         ? int_queue_pop(queue, &got.priority, &got.value)
                         : int_queue_pop_up_to(queue, limit, &got.priority, &got.value),
                     is_due);
    if (!is_due) return;
    assert_memory_equal(&got, first, sizeof got);
    assert_false(int_queue_contains(queue, got.handle));
    assert_false(int_queue_set_priority(queue, got.handle, 0));
    model_remove(m, (size_t)(first - m->entries));
}

static fk_status step(fk_container *container, void *state, dice *rng, bool growing) {
    int_queue *queue = (int_queue *)container;
    model *m = state;
    const uint32_t choice = roll(rng, 100), value = roll(rng, 1 << 30);
    const int32_t priority = (int32_t)roll(rng, 20) - 10;
    waiting *some = &m->entries[m->count ? value % m->count : 0];
    if (choice < (growing ? 55U : 25U) && m->count < MOST) {
        const fk_handle handle = int_queue_push(queue, priority, value);
        if (!handle.bits) return container->block->flags & FK_FLAG_FIXED ? FK_FULL : FK_NO_MEMORY;
        m->entries[m->count++] = (waiting){handle, priority, value};
    } else if (choice < 75 || m->count == 0) {
        pop_both(queue, m, value % 2 ? INT32_MAX : priority);
    } else if (choice < 90) {
        assert_true(int_queue_set_priority(queue, some->handle, some->priority = priority));
    } else if (choice < 99) {
        assert_true(int_queue_remove(queue, some->handle));
        model_remove(m, (size_t)(some - m->entries));
    } else {
        for (int_queue_iter it = int_queue_iterate(queue); int_queue_next(&it);) {
            if (*it.priority != priority) continue;
            model_remove(m, model_find(m, it.handle));
            int_queue_remove_at(&it);
        }
    }
    return FK_OK;
}

static void compare(fk_container *container, const void *state) {
    const int_queue *queue = (int_queue *)container;
    const model *m = state;
    assert_int_equal(int_queue_count(queue), m->count);
    for (const waiting *entry = m->entries; entry < m->entries + m->count; entry++) {
        assert_int_equal(*int_queue_get(queue, entry->handle), entry->value);
        assert_int_equal(*int_queue_priority(queue, entry->handle), entry->priority);
    }
    assert_int_equal(int_queue_first(queue).bits,
                     m->count ? m->entries[model_first(m)].handle.bits : 0);
}

TEST(it_agrees_with_a_list_in_the_order_of_arrival) {
    run_model(&(model_subject){int_queue_type(), sizeof(model), step, compare});
}

TEST(floats_go_by_value_with_zeros_equal_and_nan_last) {
    const float given[] = {NAN, 0.0F, 2.5F, -INFINITY, -0.0F, INFINITY, -1};
    costs queue;
    assert_ok(costs_init(&queue, fk_heap(), 0));
    for (uint8_t i = 0; i < 7; i++) assert_true(costs_push(&queue, given[i], i).bits != 0);
    uint8_t order[7];
    for (size_t i = 0; i < 7; i++) assert_true(costs_pop(&queue, NULL, &order[i]));
    assert_memory_equal(order, ((uint8_t[]){3, 6, 1, 4, 2, 5, 0}), 7);
    costs_free(&queue);
}

static void play(int_queue *queue, dice rng) {
    for (int turn = 0; turn < 20; turn++) {
        if (roll(&rng, 2)) assert_true(int_queue_push(queue, (int32_t)roll(&rng, 3), 0).bits != 0);
        if (roll(&rng, 2)) (void)int_queue_pop(queue, NULL, NULL);
        if (roll(&rng, 99) == 0) int_queue_clear(queue);
    }
}

TEST(a_receiver_goes_on_exactly_as_the_sender_does) {
    int_queue sender, receiver;
    assert_ok(int_queue_init(&sender, fk_heap(), 0));
    assert_ok(int_queue_init(&receiver, fk_heap(), 0));
    for (uint64_t round = 0; round < 100; round++) {
        play(&sender, (dice){2 * round});
        assert_ok(round % 2
                      ? receive(fk_decode, &receiver.base, payload_of(&sender.base, NULL),
                                fk_heap(), NULL)
                      : receive(fk_apply_delta, &receiver.base,
                                delta_of(&receiver.base, &sender.base, NULL), fk_heap(), NULL));
        play(&sender, (dice){2 * round + 1});
        play(&receiver, (dice){2 * round + 1});
        assert_int_equal(checksum_of(&receiver.base, NULL), checksum_of(&sender.base, NULL));
    }
    int_queue_free(&sender);
    int_queue_free(&receiver);
}

TEST(a_type_needs_a_row_with_an_exact_priority_and_an_arrival) {
    fk_type type;
    fk_field fields[3];
    fk_schema row = *int_queue_type()->value.schema;
    row.fields = memcpy(fields, row.fields, sizeof fields);
    const fk_field value = fk_field_of_schema(&row);
    assert_ok(fk_type_init(&type, FK_KIND_PRIORITY_QUEUE, NULL, &value));
    assert_int_equal(fk_type_init(&type, FK_KIND_PRIORITY_QUEUE, NULL, &fields[0]), FK_INVALID);
    fields[1].bits = 5;
    assert_int_equal(fk_type_init(&type, FK_KIND_PRIORITY_QUEUE, NULL, &value), FK_INVALID);
    fields[1].bits = 0;
    fields[2].kind = FK_DATA_FLOAT;
    assert_int_equal(fk_type_init(&type, FK_KIND_PRIORITY_QUEUE, NULL, &value), FK_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_list_in_the_order_of_arrival),
        cmocka_unit_test(floats_go_by_value_with_zeros_equal_and_nan_last),
        cmocka_unit_test(a_receiver_goes_on_exactly_as_the_sender_does),
        cmocka_unit_test(a_type_needs_a_row_with_an_exact_priority_and_an_arrival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
