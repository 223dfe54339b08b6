// Also built with NDEBUG, where the mistakes are refused instead of asserted.
#include "support/stamps.h"
#include "support/support.h"

#include <firkin/scratch.h>

static fk_scratch scratch;

static fk_scope start(void) {
    fk_scratch_free(&scratch);
    assert_ok(fk_scratch_init_virtual(&scratch, 1 << 22));
    return fk_scope_begin(&scratch, fk_no_allocator());
}

// Each level builds its result from a temporary result of the level below.
static ints count_up(int32_t depth, fk_allocator results) {
    fk_scope scope = fk_scope_begin(&scratch, results);
    assert_ptr_not_equal(scope.allocator.context, results.context);
    ints made;
    assert_ok(ints_init(&made, results, 0));
    if (depth > 0) {
        ints lower = count_up(depth - 1, scope.allocator);
        assert_ok(ints_append(&made, ints_data(&lower), ints_count(&lower)));
    }
    assert_ok(ints_push(&made, depth));
    fk_scope_end(&scope);
    return made;
}

TEST(scope_never_picks_the_arena_of_the_results) {
    fk_scope outer = start();
    ints result = count_up(5 * FK_TRACKED_SCOPES, outer.allocator);
    for (int32_t i = 0; i <= 5 * FK_TRACKED_SCOPES; i++)
        assert_int_equal(*ints_at(&result, (size_t)i), i);
    fk_scope_end(&outer);
    assert_int_equal(fk_arena_used(&scratch.arenas[0]), 0);
    assert_int_equal(fk_arena_used(&scratch.arenas[1]), 0);
}

TEST(buffer_is_shared_between_the_two_arenas) {
    static _Alignas(8) char buffer[128];
    fk_scratch pair;
    fk_scratch_init_buffer(&pair, buffer, sizeof buffer);
    fk_scope first = fk_scope_begin(&pair, fk_heap());
    fk_scope second = fk_scope_begin(&pair, first.allocator);
    assert_ptr_equal(fk_arena_alloc(first.arena, 64, 1), buffer);
    assert_ptr_equal(fk_arena_alloc(second.arena, 64, 1), buffer + 64);
    assert_null(fk_arena_alloc(first.arena, 1, 1));
    fk_scratch_free(&pair);
}

TEST(outer_container_cannot_grow_inside_a_scope) {
    fk_scope outer = start();
    static ints numbers;
    assert_ok(ints_init(&numbers, outer.allocator, 1));
    fk_scope inner = fk_scope_begin(&scratch, fk_no_allocator());
    assert_ok(ints_push(&numbers, 1));
#ifdef NDEBUG
    assert_int_equal(ints_push(&numbers, 2), FK_NO_MEMORY);
#else
    assert_trips(ints_push(&numbers, 2), "grew inside");
#endif
    fk_scope_end(&inner);
    assert_ok(ints_push(&numbers, 3));
    assert_memory_equal(ints_data(&numbers), ((int32_t[]){1, 3}), 8);
}

TEST(freeing_an_outer_container_leaves_the_scope_whole) {
    fk_scope outer = start();
    ints numbers;
    assert_ok(ints_init(&numbers, outer.allocator, 100));
    size_t floor = fk_arena_used(outer.arena);
    fk_scope inner = fk_scope_begin(&scratch, fk_no_allocator());
    ints_free(&numbers);
    assert_int_equal(fk_arena_used(inner.arena), floor);
}

TEST(container_is_dead_once_its_scope_ends_even_if_another_has_its_place) {
    fk_scope scope = start();
    static ints stale, fresh;
    assert_ok(ints_init(&stale, scope.allocator, 4));
    fk_scope_end(&scope);
    scope = fk_scope_begin(&scratch, fk_no_allocator());
    assert_ok(ints_init(&fresh, scope.allocator, 4));
#ifndef NDEBUG
    assert_trips(ints_count(&stale), "scope has ended");
    assert_trips(ints_push(&stale, 1), "scope has ended");
#endif
    assert_int_equal(fk_container_reserve(ints_base(&stale), 100), FK_INVALID);
    ints_free(&stale);
    assert_int_equal(fk_arena_used(scope.arena), ints_bytes(&fresh).size);
}

TEST(container_in_a_nested_arena_goes_with_the_scope) {
    fk_scope scope = start();
    static fk_arena nested;
    ints numbers;
    assert_ok(fk_arena_init_nested(&nested, scope.arena, 256));
    assert_ok(ints_init(&numbers, fk_arena_allocator(&nested), 4));
    assert_ok(fk_container_clear(ints_base(&numbers)));
    fk_scope_end(&scope);
    assert_int_equal(fk_container_clear(ints_base(&numbers)), FK_INVALID);
}

TEST(scopes_end_innermost_first) {
    static fk_scope outer, inner;
    outer = start();
    inner = fk_scope_begin(&scratch, fk_no_allocator());
#ifndef NDEBUG
    assert_trips(fk_scope_end(&outer), "innermost first");
#endif
    assert_non_null(fk_arena_alloc(inner.arena, 10, 1));
    fk_scope_end(&inner);
    assert_int_equal(fk_arena_used(outer.arena), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scope_never_picks_the_arena_of_the_results),
        cmocka_unit_test(buffer_is_shared_between_the_two_arenas),
        cmocka_unit_test(outer_container_cannot_grow_inside_a_scope),
        cmocka_unit_test(freeing_an_outer_container_leaves_the_scope_whole),
        cmocka_unit_test(container_is_dead_once_its_scope_ends_even_if_another_has_its_place),
        cmocka_unit_test(container_in_a_nested_arena_goes_with_the_scope),
        cmocka_unit_test(scopes_end_innermost_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
