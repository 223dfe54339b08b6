// The verbs that take a fixed-string key as text, beside those that take it as it is stored.
#include "support/stage.h"

#define FK_NAME names
#define FK_KEY fk_string32
#define FK_VALUE uint32_t
#include <firkin/map.h>

#define FK_NAME paths
#define FK_KEY fk_string128
#include <firkin/ordered_set.h>

#define FK_NAME baked
#define FK_KEY fk_string64
#define FK_VALUE uint32_t
#include <firkin/perfect_map.h>

// Words of few letters and every length, so that many differ in one byte. No NUL follows one.
static fk_text random_word(dice *rng, size_t limit) {
    static char buffer[128];
    const size_t size = roll(rng, limit);
    char *word = memset(buffer + sizeof buffer - size, 'a', size);
    if (size) word[roll(rng, size)] = (char)(0x7F + roll(rng, 3));
    return (fk_text){word, size};
}

static void edit_both_ways(names *by_text, names *by_key) {
    dice rng = {1};
    for (uint32_t turn = 0; turn < 20000; turn++) {
        const fk_text word = random_word(&rng, 32);
        fk_string32 key;
        assert_ok(fk_string32_set(&key, word));
        const uint32_t *found = names_find_text(by_text, word);
        assert_int_equal(found ? *found : UINT32_MAX, names_get_or(by_key, key, UINT32_MAX));
        bool added, expected;
        switch (roll(&rng, 4)) {
        case 0:
            assert_int_equal(names_put_text(by_text, word, turn), names_put(by_key, key, turn));
            break;
        case 1:
            assert_int_equal(names_add_text(by_text, word, turn), names_add(by_key, key, turn));
            break;
        case 2:
            assert_int_equal(names_remove_text(by_text, word), names_remove(by_key, key));
            break;
        default:
            assert_int_equal(*names_get_or_add_text(by_text, word, &added),
                             *names_get_or_add(by_key, key, &expected));
            assert_int_equal(added, expected);
        }
    }
    assert_same_bytes(names_bytes(by_text), names_bytes(by_key));
}

TEST(map_is_the_same_whichever_way_its_keys_come) {
    names by_text, by_key;
    assert_ok(names_init(&by_text, fk_heap(), 0) || names_init(&by_key, fk_heap(), 0));
    edit_both_ways(&by_text, &by_key);
    names_free(&by_text);
    names_free(&by_key);
}

TEST(view_is_the_same_whichever_way_its_keys_come) {
    fk_world *world = new_stage(NULL);
    const fk_component id =
        registered(world, (fk_component_options){.name = "names", .type = names_type()});
    names by_text, by_key;
    assert_ok(names_add_to(&by_text, world, fk_world_spawn(world), id, NULL));
    assert_ok(names_init(&by_key, fk_heap(), 0));
    edit_both_ways(&by_text, &by_key);
    names_free(&by_key);
    fk_world_free(world);
}

TEST(ordered_set_is_the_same_whichever_way_its_keys_come) {
    paths by_text, by_key;
    assert_ok(paths_init(&by_text, fk_heap(), 0) || paths_init(&by_key, fk_heap(), 0));
    dice rng = {2};
    for (int turn = 0; turn < 20000; turn++) {
        const fk_text word = random_word(&rng, turn % 2 ? 128 : 20);
        fk_string128 key;
        assert_ok(fk_string128_set(&key, word));
        assert_int_equal(paths_contains_text(&by_text, word), paths_contains(&by_key, key));
        if (roll(&rng, 3))
            assert_int_equal(paths_add_text(&by_text, word), paths_add(&by_key, key));
        else
            assert_int_equal(paths_remove_text(&by_text, word), paths_remove(&by_key, key));
    }
    assert_same_bytes(paths_bytes(&by_text), paths_bytes(&by_key));
    paths_free(&by_text);
    paths_free(&by_key);
}

TEST(text_with_a_nul_is_no_key) {
    names map;
    paths set;
    assert_ok(names_init(&map, fk_heap(), 9) || paths_init(&set, fk_heap(), 9));
    for (size_t size = 1; size < 32; size++) {
        for (size_t at = 0; at < size; at++) {
            char word[32] = "abcdefghijklmnopqrstuvwxyz01234";
            word[at] = 0;
            assert_int_equal(names_put_text(&map, (fk_text){word, size}, 1), FK_INVALID);
            assert_int_equal(paths_add_text(&set, (fk_text){word, size}), FK_INVALID);
        }
    }
    assert_int_equal(names_count(&map) + paths_count(&set), 0);
    names_free(&map);
    paths_free(&set);
}

TEST(text_that_is_too_long_or_finds_no_room_changes_nothing) {
    const char letters[200] = "abcdefghijklmnopqrstuvwxyz0123456789";
    names map;
    assert_ok(names_init_with(&map, fk_heap(), &(fk_options){.capacity = 2, .fixed = true}));
    assert_ok(names_add_text(&map, (fk_text){letters, 31}, 1));
    assert_int_equal(names_add_text(&map, (fk_text){letters, 32}, 2), FK_TOO_LARGE);
    assert_null(names_get_or_add_text(&map, (fk_text){letters, sizeof letters}, NULL));
    assert_false(names_remove_text(&map, (fk_text){letters, 32}));
    assert_ok(names_add_text(&map, (fk_text){NULL, 0}, 3));
    assert_int_equal(names_get_or(&map, (fk_string32){""}, 0), 3);
    assert_int_equal(names_put_text(&map, fk_text_of("third"), 4), FK_FULL);
    assert_int_equal(names_count(&map), 2);
    names_free(&map);
}

// With one entry, most lookups end at it and only the comparison can turn them away.
TEST(perfect_map_matches_the_whole_text_and_no_more) {
    for (size_t size = 0; size < 63; size++) {
        fk_string64 key = {{0}};
        memset(key.c_str, 'a', size);
        baked map;
        assert_ok(baked_build(&map, fk_heap(), fk_heap(), &key, &(uint32_t){7}, 1));
        assert_int_equal(*baked_find_text(&map, (fk_text){key.c_str, size}), 7);
        for (size_t other = 0; other <= sizeof key; other++)
            assert_int_equal(baked_contains_text(&map, (fk_text){key.c_str, other}), other == size);
        for (size_t at = 0; at < size; at++) {
            key.c_str[at]++;
            assert_null(baked_find_text(&map, (fk_text){key.c_str, size}));
            key.c_str[at]--;
        }
        baked_free(&map);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_is_the_same_whichever_way_its_keys_come),
        cmocka_unit_test(view_is_the_same_whichever_way_its_keys_come),
        cmocka_unit_test(ordered_set_is_the_same_whichever_way_its_keys_come),
        cmocka_unit_test(text_with_a_nul_is_no_key),
        cmocka_unit_test(text_that_is_too_long_or_finds_no_room_changes_nothing),
        cmocka_unit_test(perfect_map_matches_the_whole_text_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
