// Loading the kinds that keep something derived from their entries, or keep those out of order.
#include "containers/kind.h"
#include "support/family.h"
#include "support/samples.h"
#include "support/stage.h"
#include "support/wire.h"

static int direction = 1;

static int in_direction(const uint32_t *a, const uint32_t *b) {
    return direction * ((*a > *b) - (*a < *b));
}

#define FK_NAME directed
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_COMPARE in_direction
#include <firkin/sorted_map.h>

#define FK_NAME wide_deque
#define FK_VALUE uint64_t
#include <firkin/deque.h>

#define FK_NAME wide_queue
#define FK_PRIORITY double
#define FK_VALUE uint64_t
#include <firkin/priority_queue.h>

#define FK_NAME wide_by_text
#define FK_VALUE uint64_t
#include <firkin/text_map.h>

#define FK_NAME by_fixed_name
#define FK_KEY fk_string64
#define FK_VALUE uint16_t
#include <firkin/map.h>

static fk_save *save_holding(const fk_container *container) {
    const fk_named_container named = {"it", container->type,
                                      .block = fk_container_bytes(container)};
    return save_of(&(fk_save_contents){NULL, &named, .container_count = 1});
}

// It frees the save.
static fk_container loaded_as(fk_save *save, const fk_type *type) {
    fk_container out;
    fk_problem problem = {""};
    (void)fk_save_load_container(&out, save, &(fk_named_container){"it", .type = type}, fk_heap(),
                                 fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    assert_ok(fk_container_check(&out));
    fk_save_free(save);
    return out;
}

TEST(a_map_becomes_a_sorted_map_and_back) {
    fk_container map = make_sample(FK_KIND_MAP, fk_heap(), 900);
    int_sorted sorted = {loaded_as(save_holding(&map), int_sorted_type())};
    int_map back = {loaded_as(save_holding(&sorted.base), int_map_type())};
    assert_int_equal(*int_sorted_last(&sorted).key, 899);
    assert_string_equal(difference_of(&map, &back.base, NULL), "");
    assert_int_equal(fk_block_seed(int_map_bytes(&back)) % 2, 1);
    fk_container_free(&map), int_sorted_free(&sorted), int_map_free(&back);
}

TEST(a_sorted_map_is_sorted_again_if_its_comparison_has_changed) {
    directed old;
    assert_ok(directed_init(&old, fk_heap(), 0));
    for (uint32_t key = 0; key < 300; key++) assert_ok(directed_put(&old, key, key + 1));
    fk_save *save = save_holding(&old.base);
    direction = -1;
    fk_container view;
    assert_int_equal(fk_save_view_container(
                         &view, save, &(fk_named_container){"it", .type = directed_type()}, NULL),
                     FK_MISMATCH);
    directed now = {loaded_as(save, directed_type())};
    assert_int_equal(*directed_first(&now).value, 300);
    assert_int_equal(directed_rank(&now, 0), 299);
    direction = 1;
    directed_free(&old), directed_free(&now);
}

TEST(saves_with_an_order_that_the_reader_lacks_are_compared) {
    directed map;
    assert_ok(directed_init(&map, fk_heap(), 0));
    direction = -1;
    for (uint32_t key = 0; key < 100; key++) assert_ok(directed_put(&map, 2 * key, 1));
    fk_save *before = save_holding(&map.base);
    assert_ok(directed_put(&map, 101, 7));
    fk_save *after = save_holding(&map.base);
    direction = 1;
    assert_string_equal(save_differences(before, after), "it[101]: absent != 7\n");
    fk_save_free(before), fk_save_free(after), directed_free(&map);
}

TEST(an_array_becomes_a_deque_and_back) {
    fk_container array = make_sample(FK_KIND_ARRAY, fk_heap(), 90);
    wide_deque deque = {loaded_as(save_holding(&array), wide_deque_type())};
    uint64_t last = 0;
    assert_true(wide_deque_pop_back(&deque, &last));
    assert_ok(wide_deque_push_front(&deque, last));
    ints back = {loaded_as(save_holding(&deque.base), ints_type())};
    assert_int_equal(ints_count(&back), ints_count((ints *)&array));
    assert_int_equal(*ints_first(&back), 90);
    assert_memory_equal(ints_at(&back, 1), ints_data((ints *)&array), 4 * (ints_count(&back) - 1));
    fk_container_free(&array), wide_deque_free(&deque), ints_free(&back);
}

TEST(a_map_of_fixed_strings_becomes_a_text_map) {
    for (int is_fixed = 0; is_fixed < 2; is_fixed++) {
        by_fixed_name old;
        fk_string64 key = {""};
        assert_ok(by_fixed_name_init_with(&old, fk_heap(), &(fk_options){64, .fixed = is_fixed}));
        for (uint16_t size = 0; size < 64; key.c_str[size++] = 'k')
            assert_ok(by_fixed_name_add(&old, key, size));
        wide_by_text now = {loaded_as(save_holding(&old.base), wide_by_text_type())};
        assert_int_equal(wide_by_text_count(&now), 64);
        for (size_t size = 0; size < 64; size++)
            assert_int_equal(wide_by_text_get_or(&now, (fk_text){key.c_str, size}, 99), size);
        by_fixed_name_free(&old), wide_by_text_free(&now);
    }
}

TEST(a_text_map_whose_spans_would_be_misaligned_is_refused) {
    fk_type type;
    fk_container map;
    fk_save *made = NULL, *opened = NULL;
    assert_ok(
        fk_type_init(&type, FK_KIND_TEXT_MAP, NULL, &(fk_field){.kind = FK_DATA_CHAR, .size = 1}));
    fk_type_lay_out(&type, 1);
    assert_ok(fk_container_init(&map, &type, fk_heap(), 0));
    const fk_named_container named = {"it", &type, .block = fk_container_bytes(&map)};
    fk_status status = fk_save_create(
        &made, &(fk_save_contents){NULL, &named, .container_count = 1}, fk_heap(), NULL);
    if (status == FK_OK)
        status = fk_save_open(&opened, fk_save_bytes(made), FK_VERIFY, fk_heap(), NULL);
    assert_int_equal(status, FK_CORRUPT);
    fk_save_free(made), fk_container_free(&map);
}

TEST(a_wrapped_deque_widens) {
    int_deque old;
    assert_ok(int_deque_init(&old, fk_heap(), 0));
    for (uint32_t i = 0; i < 250; i++) assert_ok(int_deque_push_ring(&old, i, 100));
    assert_in_range(int_deque_adjacent(&old, 0), 1, 99);
    wide_deque now = {loaded_as(save_holding(&old.base), wide_deque_type())};
    assert_int_equal(wide_deque_count(&now), 100);
    for (size_t i = 0; i < 100; i++) assert_int_equal(*wide_deque_at(&now, i), 150 + i);
    int_deque_free(&old), wide_deque_free(&now);
}

TEST(a_queue_keeps_its_order_and_handles_when_its_priorities_become_floats) {
    int_queue old = {make_sample(FK_KIND_PRIORITY_QUEUE, fk_heap(), 200)};
    wide_queue now = {loaded_as(save_holding(&old.base), wide_queue_type())};
    assert_int_equal(wide_queue_push(&now, 1, 9).bits, int_queue_push(&old, 1, 9).bits);
    while (!int_queue_is_empty(&old)) {
        assert_int_equal(wide_queue_first(&now).bits, int_queue_first(&old).bits);
        assert_true(int_queue_pop(&old, NULL, NULL) && wide_queue_pop(&now, NULL, NULL));
    }
    assert_true(wide_queue_is_empty(&now));
    int_queue_free(&old), wide_queue_free(&now);
}

TEST(a_text_map_keeps_its_keys_when_its_values_widen) {
    int_by_text old = {make_sample(FK_KIND_TEXT_MAP, fk_heap(), 200)};
    wide_by_text now = {loaded_as(save_holding(&old.base), wide_by_text_type())};
    assert_int_equal(wide_by_text_count(&now), 175);
    for (int_by_text_iter it = int_by_text_iterate(&old); int_by_text_next(&it);)
        assert_int_equal(wide_by_text_get_or(&now, *it.key, 0), *it.value);
    int_by_text_free(&old), wide_by_text_free(&now);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_becomes_a_sorted_map_and_back),
        cmocka_unit_test(a_sorted_map_is_sorted_again_if_its_comparison_has_changed),
        cmocka_unit_test(saves_with_an_order_that_the_reader_lacks_are_compared),
        cmocka_unit_test(an_array_becomes_a_deque_and_back),
        cmocka_unit_test(a_map_of_fixed_strings_becomes_a_text_map),
        cmocka_unit_test(a_text_map_whose_spans_would_be_misaligned_is_refused),
        cmocka_unit_test(a_wrapped_deque_widens),
        cmocka_unit_test(a_queue_keeps_its_order_and_handles_when_its_priorities_become_floats),
        cmocka_unit_test(a_text_map_keeps_its_keys_when_its_values_widen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
