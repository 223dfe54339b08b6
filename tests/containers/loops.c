// Loops that change their own container, of every kind. This file also runs under NDEBUG.
#include "support/family.h"
#include "support/support.h"

#include <firkin/world.h>

#include <stdio.h>

#define COUNT 200

// Entry `i` has the value `i`. Statics, because an assertion leaves by longjmp.
static unsigned visits[2 * COUNT + 1];
static fk_handle handles[COUNT];
static ints array;
static int_map map;
static int_order order;
static int_multi multi;
static players columns;
static int_slots slot_map;
static int_pool pool;
static fk_any_map any;

typedef void (*edit)(uint32_t value);

typedef struct subject {
    void (*loop)(edit);
    edit remove, add; // Of the entry with that value.
    fk_container *container;
    bool may_remove_others;
} subject;

#define LOOP(name, type, start, value_of)                                                          \
    static void name(edit body) {                                                                  \
        for (type##_iter it = start; type##_next(&it);) {                                          \
            const uint32_t value = value_of;                                                       \
            assert_in_range(value, 0, 2 * COUNT);                                                  \
            assert_in_range(++visits[value], 1, COUNT);                                            \
            body(value);                                                                           \
        }                                                                                          \
    }

LOOP(loop_array, ints, ints_iterate(&array), (uint32_t)*it.value)
LOOP(loop_map, int_map, int_map_iterate(&map), (uint32_t)*it.value)
LOOP(loop_order, int_order, int_order_iterate(&order), *it.value)
LOOP(loop_multi, int_multi, int_multi_iterate(&multi), *it.value)
LOOP(loop_rows, players, players_iterate(&columns), *it.value)
LOOP(loop_scores, players, players_ascending_score(&columns), *it.value)
LOOP(loop_team, players, players_find_team(&columns, 0), *it.value)
LOOP(loop_slots, int_slots, int_slots_iterate(&slot_map), *it.value)
LOOP(loop_pool, int_pool, int_pool_iterate(&pool), *it.value)
LOOP(loop_any, fk_any_map, fk_any_map_iterate(&any), *(const uint32_t *)it.value->data)

static const char *name_of(uint32_t value) {
    static char name[16];
    (void)snprintf(name, sizeof name, "%u", (unsigned)value);
    return name;
}

static size_t index_of(uint32_t value) {
    size_t index = 0;
    while (index < ints_count(&array) && (uint32_t)*ints_at(&array, index) != value) index++;
    return index;
}

static void add_to_array(uint32_t value) {
    assert_ok(ints_insert(&array, 0, (int32_t)value));
}

static void shift_out(uint32_t value) {
    if (index_of(value) < ints_count(&array)) ints_remove(&array, index_of(value));
}

static void swap_out(uint32_t value) {
    if (index_of(value) < ints_count(&array)) ints_swap_remove(&array, index_of(value));
}

static void add_to_map(uint32_t value) {
    assert_ok(int_map_put(&map, value, value));
}

static void remove_from_map(uint32_t value) {
    (void)int_map_remove(&map, value);
}

static void add_to_order(uint32_t value) {
    assert_ok(int_order_put(&order, value, value));
}

static void remove_from_order(uint32_t value) {
    (void)int_order_remove(&order, value);
}

static void add_to_multi(uint32_t value) {
    assert_ok(int_multi_add(&multi, value % 7, value));
}

static void remove_from_multi(uint32_t value) {
    (void)int_multi_remove_pair(&multi, value % 7, value);
}

static void add_row(uint32_t value) {
    assert_ok(players_put(&columns, value, value, (players_columns){.score = (int32_t)value % 9}));
}

static void remove_row(uint32_t value) {
    (void)players_remove(&columns, value);
}

static void add_to_slots(uint32_t value) {
    const fk_handle handle = int_slots_insert(&slot_map, value);
    if (value < COUNT) handles[value] = handle;
}

static void remove_from_slots(uint32_t value) {
    if (value < COUNT) (void)int_slots_remove(&slot_map, handles[value]);
}

static void add_to_pool(uint32_t value) {
    *int_pool_acquire(&pool, NULL) = value;
}

static void remove_from_pool(uint32_t value) {
    (void)int_pool_release(&pool, value);
}

static void add_to_any(uint32_t value) {
    assert_ok(fk_any_map_put_u32(&any, name_of(value), value));
}

static void remove_from_any(uint32_t value) {
    (void)fk_any_map_remove(&any, name_of(value));
}

static void make_all(void) {
    assert_ok(ints_init(&array, fk_heap(), 0));
    assert_ok(int_map_init(&map, fk_heap(), 0));
    assert_ok(int_order_init(&order, fk_heap(), 0));
    assert_ok(int_multi_init(&multi, fk_heap(), 0));
    assert_ok(players_init(&columns, fk_heap(), 0));
    assert_ok(int_slots_init(&slot_map, fk_heap(), 0));
    assert_ok(int_pool_init(&pool, fk_heap(), 0));
    assert_ok(fk_any_map_init(&any, fk_heap(), 0));
}

static const subject subjects[] = {
    {loop_array, shift_out, add_to_array, &array.base, false},
    {loop_array, swap_out, add_to_array, &array.base, false},
    {loop_map, remove_from_map, add_to_map, &map.base, false},
    {loop_order, remove_from_order, add_to_order, &order.base, true},
    {loop_multi, remove_from_multi, add_to_multi, &multi.base, false},
    {loop_rows, remove_row, add_row, &columns.base, true},
    {loop_scores, remove_row, add_row, &columns.base, false},
    {loop_team, remove_row, add_row, &columns.base, false},
    {loop_slots, remove_from_slots, add_to_slots, &slot_map.base, false},
    {loop_pool, remove_from_pool, add_to_pool, &pool.base, true},
    {loop_any, remove_from_any, add_to_any, &any.base, true},
};

static const subject *current;

static int free_all(void **state FK_UNUSED) {
    for (size_t i = 0; i < COUNT_OF(subjects); i++) fk_container_free(subjects[i].container);
    return 0;
}

static void begin(size_t number) {
    (void)free_all(NULL);
    make_all();
    current = &subjects[number];
    memset(visits, 0, sizeof visits);
    for (uint32_t value = 0; value < COUNT; value++) current->add(value);
}

static size_t count_left(void) {
    return fk_block_count(fk_container_bytes(current->container));
}

static void assert_each_visited_once(void) {
    for (uint32_t value = 0; value < COUNT; value++) assert_int_equal(visits[value], 1);
}

// Under NDEBUG the loop has to end, give only values that were there, and leave all sound.
static void assert_caught(edit body) {
#ifdef NDEBUG
    current->loop(body);
#else
    assert_trips(current->loop(body), "while iterating");
#endif
    assert_ok(fk_container_check(current->container));
}

static void remove_unless_third(uint32_t value) {
    if (value % 3) current->remove(value);
}

TEST(removing_the_current_entry_by_its_identity_visits_each_once) {
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        begin(i);
        current->loop(current->remove);
        assert_each_visited_once();
        assert_int_equal(count_left(), 0);

        begin(i);
        current->loop(remove_unless_third);
        assert_each_visited_once();
        assert_int_equal(count_left(), (COUNT + 2) / 3);
    }
}

static void remove_partner(uint32_t value) {
    current->remove(value ^ 1);
}

TEST(removing_another_entry_is_right_or_caught) {
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        begin(i);
        if (current->may_remove_others)
            current->loop(remove_partner);
        else
            assert_caught(remove_partner);
        for (uint32_t value = 0; value < COUNT; value += 2)
            assert_in_range(visits[value] + visits[value + 1], current->may_remove_others, 1);
    }
}

static void add_twin(uint32_t value) {
    if (value < COUNT && visits[value] == 1) current->add(value + COUNT);
}

static void replace_with_twin(uint32_t value) {
    current->remove(value);
    add_twin(value);
}

static void shrink_after_removing(uint32_t value) {
    current->remove(value);
    assert_ok(fk_container_shrink(current->container));
}

static void grow(uint32_t value FK_UNUSED) {
    assert_ok(fk_container_reserve(current->container, (size_t)20 * COUNT));
}

TEST(adding_and_resizing_are_caught) {
    const edit edits[] = {add_twin, shrink_after_removing, grow, replace_with_twin};
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        for (size_t e = 0; e < COUNT_OF(edits); e++) {
            begin(i);
            if (edits[e] != replace_with_twin || current->loop != loop_pool)
                assert_caught(edits[e]);
        }
}

TEST(a_pool_slot_that_is_taken_again_is_not_visited_again) {
    begin(9);
    loop_pool(replace_with_twin);
    assert_each_visited_once();
    assert_int_equal(visits[COUNT], 0);
}

static void clear(uint32_t value FK_UNUSED) {
    assert_ok(fk_container_clear(current->container));
}

TEST(clearing_ends_the_loop) {
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        begin(i);
        current->loop(clear);
        unsigned total = 0;
        for (uint32_t value = 0; value < COUNT; value++) total += visits[value];
        assert_int_equal(total, 1);
    }
}

static void sort_array(uint32_t value FK_UNUSED) {
    ints_sort(&array, NULL);
}

static void move_to_tail(uint32_t value) {
    assert_non_null(int_order_move_to_tail(&order, value));
}

static void raise_score(uint32_t value) {
    assert_true(players_set_score(&columns, value, 100));
}

static void change_team(uint32_t value) {
    assert_true(players_set_team(&columns, COUNT - 1 - value, 1));
}

TEST(reordering_is_caught) {
    begin(0);
    assert_caught(sort_array);
    begin(3);
    assert_caught(move_to_tail);
    begin(6);
    assert_caught(raise_score);
    begin(7);
    assert_caught(change_team);
}

TEST(another_column_may_be_set) {
    begin(6);
    loop_scores(change_team);
    assert_each_visited_once();
}

static void remove_whole_key(uint32_t value) {
    assert_int_not_equal(int_multi_remove(&multi, value % 7), 0);
}

TEST(a_multimap_may_lose_the_current_key) {
    begin(4);
    loop_multi(remove_whole_key);
    for (uint32_t value = 0; value < COUNT; value++) assert_int_equal(visits[value], value < 7);
}

static uint64_t weak_hash(const uint32_t *key) {
    return *key % 2;
}

static bool same_key(const uint32_t *a, const uint32_t *b) {
    return *a == *b;
}

#define FK_NAME crowded
#define FK_KEY uint32_t
#define FK_HASH weak_hash
#define FK_EQUAL same_key
#include <firkin/set.h>

TEST(entries_that_shift_into_the_gap_are_not_visited_again) {
    crowded set;
    memset(visits, 0, sizeof visits);
    assert_ok(crowded_init(&set, fk_heap(), 0));
    for (uint32_t key = 0; key < COUNT; key++) assert_ok(crowded_add(&set, key));
    for (crowded_iter it = crowded_iterate(&set); crowded_next(&it);) {
        const uint32_t key = *it.key;
        visits[key]++;
        if (key % 3) assert_true(crowded_remove(&set, key));
    }
    assert_each_visited_once();
    crowded_free(&set);
}

TEST(a_walk_may_lose_its_current_entry) {
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        begin(i);
        const fk_container *container = current->container;
        if (container == &multi.base) continue;
        size_t steps = 0;
        for (fk_walk walk = fk_block_walk(container->type, fk_container_bytes(container));
             fk_walk_next(&walk); steps++)
            assert_ok(fk_container_remove(current->container, walk.key));
        assert_int_equal(steps, COUNT);
    }
}

TEST(a_loop_follows_its_view_through_the_world) {
    fk_world *world;
    fk_component id;
    int_slots view, other;
    assert_ok(fk_world_create(&world, NULL));
    assert_ok(fk_world_register(
        world, &(fk_component_options){.name = "slots", .type = int_slots_type()}, &id));
    const fk_entity filler = fk_world_spawn(world), holder = fk_world_spawn(world);
    assert_ok(int_slots_add_to(&other, world, filler, id, &(fk_options){.capacity = 999}));
    assert_ok(int_slots_add_to(&view, world, holder, id, NULL));
    assert_ok(int_slots_on(&other, world, holder, id));
    for (uint32_t value = 0; value < COUNT; value++) (void)int_slots_insert(&view, value);

    memset(visits, 0, sizeof visits);
    for (int_slots_iter it = int_slots_iterate(&view); int_slots_next(&it);) {
        visits[*it.value]++;
        if (*it.value % 2) assert_true(int_slots_remove(&other, it.handle));
        if (fk_world_destroy(world, filler)) fk_world_compact(world);
    }
    assert_each_visited_once();

    size_t steps = 0;
    for (int_slots_iter it = int_slots_iterate(&view); int_slots_next(&it); steps++)
        assert_true(fk_world_destroy(world, holder));
    assert_int_equal(steps, 1);
    fk_world_free(world);
}

static ints other_view;

static void remove_through_other_view(uint32_t value) {
    if (value % 2) ints_remove(&other_view, index_of(value));
}

static void replace_through_other_view(uint32_t value) {
    ints_remove(&other_view, index_of(value));
    assert_ok(ints_push(&other_view, COUNT));
}

TEST(edits_through_another_view_count_too) {
    fk_world *world;
    fk_component id;
    begin(0);
    assert_ok(fk_world_create(&world, NULL));
    assert_ok(fk_world_register(world, &(fk_component_options){"ints", .type = ints_type()}, &id));
    assert_ok(fk_world_add_clone(world, fk_singleton(), id, &array.base));
    ints_free(&array);
    assert_ok(ints_on(&array, world, fk_singleton(), id));
    other_view = array;
    loop_array(remove_through_other_view);
    assert_each_visited_once();
    assert_caught(replace_through_other_view);
    ints_free(&array);
    fk_world_free(world);
}

#ifdef NDEBUG
TEST(an_index_out_of_range_changes_nothing) {
    begin(0);
    ints_remove(&array, COUNT);
    ints_swap_remove(&array, COUNT);
    assert_int_equal(ints_insert(&array, COUNT + 1, 0), FK_INVALID);
    ints_iter it = ints_iterate(&array);
    ints_remove_at(&it);
    assert_int_equal(ints_count(&array), COUNT);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removing_the_current_entry_by_its_identity_visits_each_once),
        cmocka_unit_test(removing_another_entry_is_right_or_caught),
        cmocka_unit_test(adding_and_resizing_are_caught),
        cmocka_unit_test(a_pool_slot_that_is_taken_again_is_not_visited_again),
        cmocka_unit_test(clearing_ends_the_loop),
        cmocka_unit_test(reordering_is_caught),
        cmocka_unit_test(another_column_may_be_set),
        cmocka_unit_test(a_multimap_may_lose_the_current_key),
        cmocka_unit_test(entries_that_shift_into_the_gap_are_not_visited_again),
        cmocka_unit_test(a_walk_may_lose_its_current_entry),
        cmocka_unit_test(a_loop_follows_its_view_through_the_world),
        cmocka_unit_test(edits_through_another_view_count_too),
#ifdef NDEBUG
        cmocka_unit_test(an_index_out_of_range_changes_nothing),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, free_all);
}
