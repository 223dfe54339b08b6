#include "support/family.h"
#include "support/hosts.h"
#include "support/model.h"

static fk_handle handle(uint32_t slot, uint32_t generation) {
    return (fk_handle){(uint64_t)generation << 32 | slot};
}

static int_slots empty_map(void) {
    int_slots map;
    assert_ok(int_slots_init(&map, fk_heap(), 0));
    return map;
}

TEST(removal_moves_the_last_value_into_the_gap) {
    int_slots map = empty_map();
    fk_handle handles[4];
    for (uint32_t i = 0; i < 4; i++) handles[i] = int_slots_insert(&map, i);
    assert_true(int_slots_remove(&map, handles[1]));
    assert_memory_equal(int_slots_data(&map), ((uint32_t[]){0, 3, 2}), 12);
    assert_int_equal(int_slots_handle_at(&map, 1).bits, handles[3].bits);
    assert_trips(int_slots_handle_at(&map, 3), "out of range");
    int_slots_free(&map);
}

TEST(null_stale_and_forged_handles_find_nothing) {
    int_slots map = empty_map();
    assert_null(int_slots_get(&map, (fk_handle){0}));
    fk_handle kept = int_slots_insert(&map, 1);
    assert_true(int_slots_remove(&map, int_slots_insert(&map, 2)));
    const uint32_t words[] = {0, 1, 2, 3, 7, 8, INT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(words) * COUNT_OF(words); i++) {
        fk_handle forged = handle(words[i / COUNT_OF(words)], words[i % COUNT_OF(words)]);
        assert_int_equal(int_slots_contains(&map, forged), forged.bits == kept.bits);
        assert_true(forged.bits == kept.bits || !int_slots_remove(&map, forged));
    }
    int_slots_free(&map);
}

TEST(handles_stay_stale_through_clear_and_shrink) {
    int_slots map = empty_map();
    fk_handle old[1000];
    for (uint32_t i = 0; i < 1000; i++) old[i] = int_slots_insert(&map, i);
    int_slots_clear(&map);
    assert_ok(int_slots_shrink(&map));
    assert_int_equal(int_slots_capacity(&map), 0);
    for (uint32_t i = 0; i < 1000; i++) assert_int_not_equal(int_slots_insert(&map, i).bits, 0);
    for (uint32_t i = 0; i < 1000; i++) assert_null(int_slots_get(&map, old[i]));
    int_slots_free(&map);
}

TEST(a_slot_whose_generation_would_wrap_is_retired) {
    for (int by_clearing = 0; by_clearing < 2; by_clearing++) {
        int_slots map = empty_map();
        assert_ok(int_slots_insert_at(&map, handle(2, UINT32_MAX - 1), 0));
        assert_true(int_slots_remove(&map, handle(2, UINT32_MAX - 1)));
        fk_handle last = int_slots_insert(&map, 0);
        assert_int_equal(last.bits, handle(2, UINT32_MAX).bits);
        if (by_clearing)
            int_slots_clear(&map);
        else
            assert_true(int_slots_remove(&map, last));
        for (uint32_t i = 0; i < 100; i++)
            assert_int_not_equal((uint32_t)int_slots_insert(&map, i).bits, 2);
        assert_int_equal(int_slots_count(&map), 100);
        assert_null(int_slots_get(&map, handle(2, 0)));
        assert_null(int_slots_get(&map, last));
        assert_int_equal(int_slots_insert_at(&map, last, 0), FK_INVALID);
        assert_ok(int_slots_check(&map));
        int_slots_free(&map);
    }
}

TEST(a_client_adopts_the_servers_handles_in_any_order) {
    int_slots client = empty_map();
    assert_ok(int_slots_insert_at(&client, handle(1000, 3), 1));
    assert_ok(int_slots_insert_at(&client, handle(5, 9), 2));
    assert_int_equal(int_slots_insert_at(&client, handle(5, 9), 3), FK_EXISTS);
    assert_int_equal(int_slots_insert_at(&client, handle(5, 10), 3), FK_EXISTS);
    assert_int_equal(int_slots_insert_at(&client, (fk_handle){0}, 3), FK_INVALID);
    assert_int_equal(int_slots_insert_at(&client, handle(UINT32_MAX, 1), 3), FK_INVALID);
    assert_int_equal(int_slots_count(&client), 2);
    assert_int_equal(*int_slots_get(&client, handle(1000, 3)), 1);
    assert_int_equal(*int_slots_get(&client, handle(5, 9)), 2);
    int_slots_free(&client);

    assert_ok(int_slots_init_with(&client, fk_heap(), &(fk_options){.capacity = 4, .fixed = true}));
    assert_int_equal(int_slots_insert_at(&client, handle(4, 1), 0), FK_FULL);
    assert_ok(int_slots_insert_at(&client, handle(3, 1), 0));
    int_slots_free(&client);
}

TEST(reviving_one_handle_revives_no_other) {
    int_slots map = empty_map();
    fk_handle old[3];
    for (size_t i = 0; i < 3; i++)
        assert_true(int_slots_remove(&map, old[i] = int_slots_insert(&map, 0)));
    assert_ok(int_slots_insert_at(&map, old[0], 1));
    assert_true(int_slots_remove(&map, old[0]));
    assert_int_equal(int_slots_insert(&map, 2).bits, handle(0, 4).bits);
    int_slots_free(&map);
}

TEST(reserving_allows_for_retired_slots) {
    int_slots map = empty_map();
    assert_ok(int_slots_insert_at(&map, handle(0, UINT32_MAX), 0));
    int_slots_clear(&map);
    assert_ok(int_slots_reserve(&map, 100));
    size_t size = int_slots_bytes(&map).size;
    for (uint32_t i = 0; i < 100; i++) assert_int_not_equal(int_slots_insert(&map, i).bits, 0);
    assert_int_equal(int_slots_bytes(&map).size, size);
    int_slots_free(&map);
}

TEST(copies_of_any_capacity_hand_out_the_same_future_handles) {
    int_slots map = empty_map(), clone, opened;
    dice rng = {1};
    for (uint32_t i = 0; i < 300; i++) int_slots_insert(&map, i);
    for (uint32_t i = 300; i > 100; i--)
        int_slots_remove(&map, int_slots_handle_at(&map, roll(&rng, i)));
    assert_ok(int_slots_clone(&clone, fk_heap(), &map));
    assert_ok(int_slots_shrink(&clone));
    fk_bytes bytes = int_slots_bytes(&map);
    void *copy = memcpy(fk_allocate(fk_heap(), bytes.size, 8), bytes.data, bytes.size);
    assert_ok(int_slots_open(&opened, fk_heap(), copy, bytes.size));
    for (uint32_t i = 0; i < 1000; i++) {
        uint64_t next = int_slots_insert(&map, i).bits;
        assert_int_equal(int_slots_insert(&clone, i).bits, next);
        assert_int_equal(int_slots_insert(&opened, i).bits, next);
    }
    int_slots_free(&map);
    int_slots_free(&clone);
    int_slots_free(&opened);
}

// The model is the dense array with its handles, and some handles that were removed.
enum { MOST = 3000, REMEMBERED = 64 };

typedef struct dense {
    size_t count, removals;
    fk_handle handles[MOST], stale[REMEMBERED];
    uint32_t values[MOST];
} dense;

static void drop(dense *model, size_t index) {
    model->stale[model->removals++ % REMEMBERED] = model->handles[index];
    model->handles[index] = model->handles[--model->count];
    model->values[index] = model->values[model->count];
}

static fk_status insert(int_slots *map, dense *model, dice *rng) {
    uint32_t value = roll(rng, 1000), slot = roll(rng, 600);
    // Adopted generations only rise, so they too are never seen twice.
    fk_handle given = handle(slot, 1000 + 2 * (uint32_t)model->removals);
    fk_status status = FK_OK;
    if (roll(rng, 10) == 0) {
        bool is_taken = false;
        for (size_t i = 0; i < model->count; i++)
            is_taken |= (uint32_t)model->handles[i].bits == slot;
        status = int_slots_insert_at(map, given, value);
        assert_int_equal(status == FK_EXISTS, is_taken);
    } else if ((given = int_slots_insert(map, value)).bits == 0) {
        assert_int_equal(model->count, int_slots_capacity(map));
        status = map->base.block->flags & FK_FLAG_FIXED ? FK_FULL : FK_NO_MEMORY;
    }
    if (status != FK_OK) return status == FK_EXISTS ? FK_OK : status;
    assert_true(model->count < MOST);
    model->handles[model->count] = given;
    model->values[model->count++] = value;
    return FK_OK;
}

static fk_status step(fk_container *container, void *erased, dice *rng, bool growing) {
    int_slots *map = (int_slots *)container;
    dense *model = erased;
    uint32_t choice = roll(rng, 200);
    if (choice >= (growing ? 60 : 150) || model->count == 0) return insert(map, model, rng);
    if (choice > 0) {
        size_t index = roll(rng, model->count);
        assert_true(int_slots_remove(map, model->handles[index]));
        assert_false(int_slots_remove(map, model->handles[index]));
        drop(model, index);
        return FK_OK;
    }
    size_t index = 0;
    for (int_slots_iter it = int_slots_iterate(map); int_slots_next(&it);) {
        assert_int_equal(it.key->bits, model->handles[index].bits);
        if (*it.value % 8 != 0) {
            index++;
            continue;
        }
        int_slots_remove_at(&it);
        drop(model, index);
    }
    assert_int_equal(index, model->count);
    return FK_OK;
}

static void compare(fk_container *container, const void *erased) {
    const int_slots *map = (const int_slots *)container;
    const dense *model = erased;
    assert_int_equal(int_slots_count(map), model->count);
    for (size_t i = 0; i < model->count; i++) {
        assert_int_equal(int_slots_data(map)[i], model->values[i]);
        assert_int_equal(int_slots_handle_at(map, i).bits, model->handles[i].bits);
        assert_ptr_equal(int_slots_get(map, model->handles[i]), int_slots_data(map) + i);
    }
    for (size_t i = 0; i < REMEMBERED; i++) assert_null(int_slots_get(map, model->stale[i]));
}

TEST(slot_map_agrees_with_its_model) {
    run_model(&(model_subject){int_slots_type(), sizeof(dense), step, compare});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removal_moves_the_last_value_into_the_gap),
        cmocka_unit_test(null_stale_and_forged_handles_find_nothing),
        cmocka_unit_test(handles_stay_stale_through_clear_and_shrink),
        cmocka_unit_test(a_slot_whose_generation_would_wrap_is_retired),
        cmocka_unit_test(a_client_adopts_the_servers_handles_in_any_order),
        cmocka_unit_test(reviving_one_handle_revives_no_other),
        cmocka_unit_test(reserving_allows_for_retired_slots),
        cmocka_unit_test(copies_of_any_capacity_hand_out_the_same_future_handles),
        cmocka_unit_test(slot_map_agrees_with_its_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
