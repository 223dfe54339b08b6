// Containers whose arena has released them. Also built with NDEBUG, where nothing asserts.
#include "support/family.h"
#include "support/samples.h"

#include <firkin/scratch.h>

// Static, because an assertion leaves by longjmp.
static fk_arena arena;
static ints numbers;

static fk_allocator start(void) {
    fk_arena_free(&arena);
    assert_ok(fk_arena_init_virtual(&arena, 1 << 22));
    return fk_arena_allocator(&arena);
}

static ints some_numbers(fk_arena *from) {
    ints made;
    assert_ok(ints_init(&made, fk_arena_allocator(from), 4));
    assert_ok(ints_resize(&made, 4));
    return made;
}

static void assert_released(fk_container *container) {
#ifndef NDEBUG
    assert_trips(ints_count((ints *)container), "reset, rewound or freed");
#endif
    assert_int_equal(fk_container_clear(container), FK_INVALID);
    assert_null(fk_container_bytes(container).data);
}

static void assert_whole(const ints *container) {
    assert_ok(ints_check(container));
}

TEST(reset_ends_every_kind_even_when_a_twin_has_its_address) {
    FOR_EACH_KIND(kind) {
        fk_allocator allocator = start();
        static fk_container stale;
        stale = make_sample(kind, allocator, 20);
        fk_arena_reset(&arena);
        assert_released(&stale);
        fk_container twin = make_sample(kind, allocator, 20);
        assert_ptr_equal(twin.block, stale.block);
        assert_released(&stale);
        const size_t used = fk_arena_used(&arena);
        fk_container_free(&stale);
        assert_int_equal(fk_arena_used(&arena), used);
        assert_ok(fk_container_check(&twin));
    }
}

TEST(rewind_ends_only_what_came_after_the_mark) {
    start();
    ints older = some_numbers(&arena);
    const fk_arena_mark mark = fk_arena_mark_of(&arena);
    numbers = some_numbers(&arena);
    fk_arena_rewind(&arena, mark);
    ints newer = some_numbers(&arena);
    assert_released(&numbers.base);
    assert_whole(&older);
    assert_whole(&newer);
}

TEST(rewind_ends_a_container_that_grew_past_the_mark_in_place_or_by_moving) {
    for (size_t between = 0; between <= 8; between += 8) {
        start();
        numbers = some_numbers(&arena);
        assert_non_null(fk_arena_alloc(&arena, between, 8));
        const fk_arena_mark mark = fk_arena_mark_of(&arena);
        assert_ok(ints_push(&numbers, 5));
        assert_whole(&numbers);
        fk_arena_rewind(&arena, mark);
        assert_released(&numbers.base);
        assert_non_null(fk_arena_alloc(&arena, 1000, 8));
        assert_released(&numbers.base);
    }
}

TEST(container_that_shrank_back_below_the_mark_is_whole) {
    start();
    numbers = some_numbers(&arena);
    const fk_arena_mark mark = fk_arena_mark_of(&arena);
    assert_ok(ints_reserve(&numbers, 100));
    assert_ok(ints_shrink(&numbers));
    assert_non_null(fk_arena_alloc(&arena, 8, 8));
    fk_arena_rewind(&arena, mark);
    assert_whole(&numbers);
}

TEST(container_may_grow_into_bytes_that_were_released_before) {
    start();
    numbers = some_numbers(&arena);
    const fk_arena_mark mark = fk_arena_mark_of(&arena);
    (void)some_numbers(&arena);
    fk_arena_rewind(&arena, mark);
    assert_ok(ints_reserve(&numbers, 100));
    assert_whole(&numbers);
}

#ifdef NDEBUG
TEST(released_container_cannot_grow_over_its_twin) {
    start();
    numbers = some_numbers(&arena);
    fk_arena_reset(&arena);
    ints twin = some_numbers(&arena);
    assert_int_equal(ints_push(&numbers, 5), FK_INVALID);
    assert_int_equal(ints_capacity(&twin), 4);
}
#endif

TEST(rising_marks_never_end_a_kept_container_and_the_first_and_last_are_remembered) {
    enum { ROUNDS = 10 * FK_TRACKED_SCOPES, REMEMBERED = FK_TRACKED_SCOPES / 2 };
    static ints kept[ROUNDS], lost[ROUNDS];
    start();
    for (size_t i = 0; i < ROUNDS; i++) {
        kept[i] = some_numbers(&arena);
        const fk_arena_mark mark = fk_arena_mark_of(&arena);
        lost[i] = some_numbers(&arena);
        fk_arena_rewind(&arena, mark);
    }
    for (size_t i = 0; i < ROUNDS; i++) assert_whole(&kept[i]);
    for (size_t i = 0; i < REMEMBERED; i++) {
        assert_released(&lost[i].base);
        assert_released(&lost[ROUNDS - 1 - i].base);
    }
}

TEST(scopes_are_told_apart_at_any_depth) {
    static fk_scratch scratch;
    static ints made[3 * FK_TRACKED_SCOPES];
    static fk_scope scopes[COUNT_OF(made)];
    assert_ok(fk_scratch_init_virtual(&scratch, 1 << 20));
    for (size_t i = 0; i < COUNT_OF(made); i++) {
        scopes[i] = fk_scope_begin(&scratch, fk_no_allocator());
        made[i] = some_numbers(scopes[i].arena);
    }
    for (size_t i = COUNT_OF(made); i-- > 0;) {
        assert_whole(&made[i]);
        fk_scope_end(&scopes[i]);
        assert_released(&made[i].base);
    }
    fk_scratch_free(&scratch);
}

TEST(container_in_a_nested_arena_ends_with_any_arena_around_it) {
    for (size_t level = 0; level < 3; level++) {
        static fk_arena middle, inner;
        fk_arena *const levels[] = {&arena, &middle, &inner};
        start();
        assert_ok(fk_arena_init_nested(&middle, &arena, 1024));
        assert_ok(fk_arena_init_nested(&inner, &middle, 512));
        numbers = some_numbers(&inner);
        assert_whole(&numbers);
        fk_arena_reset(levels[level]);
        assert_released(&numbers.base);
    }
}

TEST(freeing_an_arena_ends_its_containers) {
    static fk_arena nested;
    start();
    assert_ok(fk_arena_init_nested(&nested, &arena, 512));
    numbers = some_numbers(&nested);
    fk_arena_free(&nested);
    assert_ok(fk_arena_init_nested(&nested, &arena, 512));
    assert_released(&numbers.base);
    numbers = some_numbers(&arena);
    fk_arena_free(&arena);
    assert_released(&numbers.base);
}

TEST(freeing_a_released_nested_arena_leaves_its_successor_whole) {
    fk_arena nested;
    start();
    assert_ok(fk_arena_init_nested(&nested, &arena, 512));
    fk_arena_reset(&arena);
    assert_non_null(fk_arena_alloc(&arena, 512, 16));
    fk_arena_free(&nested);
    assert_int_equal(fk_arena_used(&arena), 512);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reset_ends_every_kind_even_when_a_twin_has_its_address),
        cmocka_unit_test(rewind_ends_only_what_came_after_the_mark),
        cmocka_unit_test(rewind_ends_a_container_that_grew_past_the_mark_in_place_or_by_moving),
        cmocka_unit_test(container_that_shrank_back_below_the_mark_is_whole),
        cmocka_unit_test(container_may_grow_into_bytes_that_were_released_before),
#ifdef NDEBUG
        cmocka_unit_test(released_container_cannot_grow_over_its_twin),
#endif
        cmocka_unit_test(
            rising_marks_never_end_a_kept_container_and_the_first_and_last_are_remembered),
        cmocka_unit_test(scopes_are_told_apart_at_any_depth),
        cmocka_unit_test(container_in_a_nested_arena_ends_with_any_arena_around_it),
        cmocka_unit_test(freeing_an_arena_ends_its_containers),
        cmocka_unit_test(freeing_a_released_nested_arena_leaves_its_successor_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
