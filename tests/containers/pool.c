#include "support/family.h"
#include "support/model.h"

#include <firkin/arena.h>

static uint32_t acquire(int_pool *pool) {
    uint32_t index = UINT32_MAX, *slot = int_pool_acquire(pool, &index);
    assert_non_null(slot);
    assert_int_equal(*slot, 0);
    *slot = ~index;
    return index;
}

static void assert_grows_through(int_pool pool, const size_t *capacities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(int_pool_capacity(&pool), capacities[i]);
        for (size_t next = int_pool_count(&pool); next <= capacities[i]; next++)
            assert_int_equal(acquire(&pool), next);
    }
    int_pool_free(&pool);
}

TEST(it_grows_by_half_from_any_size_and_starts_at_256) {
    int_pool pool;
    assert_ok(int_pool_init(&pool, fk_heap(), 0));
    assert_grows_through(pool, (size_t[]){0, 1, 2, 3, 4, 6, 9}, 7);
    assert_ok(int_pool_init_with(&pool, fk_heap(), NULL));
    assert_grows_through(pool, (size_t[]){256, 384}, 2);
    assert_ok(int_pool_init_with(&pool, fk_heap(), &(fk_options){0}));
    assert_grows_through(pool, (size_t[]){256}, 1);
}

TEST(a_bad_release_changes_nothing) {
    int_pool pool, before;
    assert_ok(int_pool_init(&pool, fk_heap(), 4));
    acquire(&pool);
    assert_ok(int_pool_release(&pool, acquire(&pool)));
    assert_ok(int_pool_clone(&before, fk_heap(), &pool));
    const size_t indices[] = {1,          2,        4,
                              UINT32_MAX, SIZE_MAX, (size_t)UINT32_MAX + (SIZE_MAX > UINT32_MAX)};
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        assert_false(int_pool_in_use(&pool, indices[i]));
        assert_int_equal(int_pool_release(&pool, indices[i]), FK_INVALID);
    }
    assert_same_bytes(int_pool_bytes(&pool), int_pool_bytes(&before));
    assert_trips(int_pool_at(&pool, 4), "out of range");
    assert_trips(int_pool_index_of(&pool, int_pool_data(&before)), "not one of this pool's");
    int_pool_free(&pool);
    int_pool_free(&before);
}

TEST(shrinking_drops_only_the_unused_slots_at_the_end) {
    int_pool pool;
    assert_ok(int_pool_init_with(&pool, fk_heap(), NULL));
    for (int i = 0; i < 6; i++) acquire(&pool);
    const uint32_t released[] = {0, 5, 2, 4};
    for (size_t i = 0; i < 4; i++) assert_ok(int_pool_release(&pool, released[i]));
    assert_ok(int_pool_shrink(&pool));
    assert_int_equal(int_pool_capacity(&pool), 4);
    assert_int_equal(*int_pool_at(&pool, 3), ~3U);
    assert_int_equal(acquire(&pool), 2);
    assert_int_equal(acquire(&pool), 0);
    assert_int_equal(acquire(&pool), 4);
    int_pool_free(&pool);
}

TEST(slots_keep_their_addresses_in_a_virtual_arena) {
    fk_arena arena;
    int_pool pool;
    assert_ok(fk_arena_init_virtual(&arena, (size_t)1 << 26));
    assert_ok(int_pool_init(&pool, fk_arena_allocator(&arena), 1));
    const uint32_t *first = int_pool_acquire(&pool, NULL);
    for (uint32_t i = 1; i < 500000; i++)
        assert_ptr_equal(int_pool_acquire(&pool, NULL), first + i);
    fk_arena_free(&arena);
}

TEST(the_erased_interface_acquires_any_given_slot) {
    int_pool pool;
    assert_ok(int_pool_init(&pool, fk_heap(), 0));
    const uint32_t indices[] = {3, 0, 3};
    for (uint32_t i = 0; i < 3; i++)
        assert_ok(fk_container_put(int_pool_base(&pool), &indices[i], &i));
    assert_int_equal(fk_container_put(int_pool_base(&pool), &(uint32_t){UINT32_MAX}, indices),
                     FK_TOO_LARGE);
    assert_int_equal(int_pool_count(&pool), 2);
    assert_int_equal(*int_pool_at(&pool, 3), 2);
    assert_int_equal(1 << acquire(&pool) | 1 << acquire(&pool), 1 << 1 | 1 << 2);
    assert_int_equal(acquire(&pool), 4);
    int_pool_free(&pool);
}

// The model is the slots and a stack of the released ones.
enum { MOST = 3000 };

typedef struct slots {
    uint32_t end, released, stack[MOST];
    bool in_use[MOST];
} slots;

static void release(slots *model, uint32_t index) {
    model->in_use[index] = false;
    model->stack[model->released++] = index;
}

// The driver shrinks the pool without telling the model.
static void follow_a_shrink(slots *model, const int_pool *pool) {
    uint32_t end = pool->base.block->slot_counts.end, kept = 0;
    for (; model->end > end; model->end--) assert_false(model->in_use[model->end - 1]);
    for (uint32_t i = 0; i < model->released; i++)
        if (model->stack[i] < end) model->stack[kept++] = model->stack[i];
    model->released = kept;
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    int_pool *pool = (int_pool *)container;
    slots *model = erased;
    follow_a_shrink(model, pool);
    uint32_t choice = roll(rng, 200), index = roll(rng, model->end + 2);
    if (choice == 0) {
        for (int_pool_iter it = int_pool_iterate(pool); int_pool_next(&it);) {
            if (it.index < index || roll(rng, growing ? 10 : 1) != 0) continue;
            release(model, it.index);
            int_pool_remove_at(&it);
        }
    } else if (choice < (growing ? 70 : 170)) {
        assert_int_equal(int_pool_release(pool, index), model->in_use[index] ? FK_OK : FK_INVALID);
        if (model->in_use[index]) release(model, index);
    } else {
        uint32_t *slot = int_pool_acquire(pool, &index);
        // NULL does not say why, so ask again in a way that does.
        if (!slot) return int_pool_reserve(pool, int_pool_count(pool) + 1);
        assert_int_equal(index, model->released ? model->stack[--model->released] : model->end++);
        assert_int_equal(*slot, 0);
        assert_true(model->end + 2 < MOST);
        *slot = ~index;
        model->in_use[index] = true;
    }
    return FK_OK;
}

static void compare(fk_container *container, const void *erased) {
    const int_pool *pool = (const int_pool *)container;
    const slots *model = erased;
    int_pool_iter it = int_pool_iterate(pool);
    for (uint32_t index = 0; index < model->end; index++) {
        assert_int_equal(int_pool_in_use(pool, index), model->in_use[index]);
        if (!model->in_use[index]) continue;
        assert_true(int_pool_next(&it));
        assert_int_equal(*it.key, index);
        assert_int_equal(*it.value, ~index);
        assert_int_equal(int_pool_index_of(pool, it.value), index);
    }
    assert_false(int_pool_next(&it));
    assert_int_equal(int_pool_count(pool), model->end - model->released);
}

TEST(pool_agrees_with_its_model) {
    run_model(&(model_subject){int_pool_type(), sizeof(slots), step, compare});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_grows_by_half_from_any_size_and_starts_at_256),
        cmocka_unit_test(a_bad_release_changes_nothing),
        cmocka_unit_test(shrinking_drops_only_the_unused_slots_at_the_end),
        cmocka_unit_test(slots_keep_their_addresses_in_a_virtual_arena),
        cmocka_unit_test(the_erased_interface_acquires_any_given_slot),
        cmocka_unit_test(pool_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
