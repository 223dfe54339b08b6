// A column map of version 1 is read where it lies, and becomes version 2 at its first write.
#include "stored/columns.h"
#include "support/stage.h"
#include "support/wire.h"

static fk_bytes stored;

static void assert_same_keys(wares_iter got, wares_iter expected) {
    while (wares_next(&expected)) {
        assert_true(wares_next(&got));
        assert_int_equal(*got.key, *expected.key);
    }
    assert_false(wares_next(&got));
}

static void assert_alike(const wares *got, const wares *expected) {
    assert_ok(wares_check(got));
    assert_string_equal(difference_of(&got->base, &expected->base, NULL), "");
    assert_same_keys(wares_ascending_tier(got), wares_ascending_tier(expected));
    assert_same_keys(wares_descending_price(got), wares_descending_price(expected));
    assert_same_keys(wares_ascending_name(got), wares_ascending_name(expected));
    for (int number = 0; number < WARES; number++) {
        const wares_columns a = columns_of_ware(number), b = columns_of_ware(WARES - number);
        assert_same_keys(wares_find_tier(got, a.tier), wares_find_tier(expected, a.tier));
        assert_same_keys(wares_range_price(got, a.price + 1, b.price),
                         wares_range_price(expected, a.price + 1, b.price));
        assert_same_keys(wares_reverse_range_name(got, a.name, b.name),
                         wares_reverse_range_name(expected, a.name, b.name));
    }
}

TEST(it_is_searched_in_place_and_not_written) {
    wares opened, expected;
    assert_ok(fill_wares(&expected));
    assert_ok(wares_open_const(&opened, stored));
    assert_alike(&opened, &expected);
    assert_int_equal(*wares_max_price(&opened).key, *wares_max_price(&expected).key);
    assert_int_equal(opened.base.block->version, 1);
    wares_free(&expected);
}

enum { ADD, SET, REMOVE_IN_A_LOOP, CLEAR, RESERVE, WRITES };

static void write_to(wares *map, int how) {
    if (how == ADD) assert_ok(wares_add(map, 500, 2, columns_of_ware(7)));
    if (how == SET) assert_true(wares_set_shop(map, 1, 9));
    if (how == CLEAR) wares_clear(map);
    if (how == RESERVE) assert_ok(wares_reserve(map, 1000));
    for (wares_iter it = wares_range_tier(map, -1, 1); how == REMOVE_IN_A_LOOP && wares_next(&it);)
        wares_remove_at(&it);
}

TEST(any_write_upgrades_it_and_needs_no_memory) {
    for (int how = 0; how < WRITES; how++) {
        wares opened, expected, own;
        void *copy = copy_of(stored);
        assert_ok(fill_wares(&expected));
        assert_ok(wares_open(&opened, fk_no_allocator(), copy, stored.size));
        assert_ok(wares_clone(&own, fk_heap(), &opened));
        wares *written = how == RESERVE ? &own : &opened;
        write_to(written, how);
        write_to(&expected, how);
        assert_int_equal(written->base.block->version, 2);
        assert_alike(written, &expected);
        wares_free(&own);
        wares_free(&expected);
        free_copy(copy);
    }
}

TEST(a_save_of_it_has_version_2) {
    const fk_named_container named = {"wares", wares_type(), .block = stored};
    fk_save *save = save_of(&(fk_save_contents){NULL, &named, .container_count = 1});
    wares view, expected;
    assert_ok(fill_wares(&expected));
    assert_ok(fk_save_view_container(&view.base, save, &named, NULL));
    assert_int_equal(view.base.block->version, 2);
    assert_alike(&view, &expected);
    wares_free(&expected);
    fk_save_free(save);
}

TEST(a_damaged_copy_is_refused_or_harmless) {
    dice rng = {1};
    size_t refused = 0;
    for (int turn = 0; turn < 3000; turn++) {
        wares opened;
        uint32_t *copy = copy_of(stored);
        const uint32_t from = 8 + roll(&rng, stored.size / 4 - 8);
        copy[8 + roll(&rng, stored.size / 4 - 8)] = copy[from];
        const fk_status status = wares_open(&opened, fk_no_allocator(), copy, stored.size);
        refused += status != FK_OK;
        if (status == FK_OK) {
            const bool was_whole = wares_check(&opened) == FK_OK;
            write_to(&opened, REMOVE_IN_A_LOOP);
            if (was_whole) assert_ok(wares_check(&opened));
        }
        free_copy(copy);
    }
    assert_in_range(refused, 500, 2900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_searched_in_place_and_not_written),
        cmocka_unit_test(any_write_upgrades_it_and_needs_no_memory),
        cmocka_unit_test(a_save_of_it_has_version_2),
        cmocka_unit_test(a_damaged_copy_is_refused_or_harmless),
    };
    stored = read_file(FIRKIN_STORED "/v1/columns.block");
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    free_copy(stored.data);
    return failed;
}
