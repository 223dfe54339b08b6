#include "support/family.h"
#include "support/model.h"

#include <stdio.h>

#define FK_NAME short_by_text
#define FK_VALUE uint16_t
#include <firkin/text_map.h>

#define FK_NAME links
#define FK_VALUE fk_string32
#include <firkin/text_map.h>

enum { KEYS = 600, LONGEST = 90 };

typedef struct model {
    uint32_t values[KEYS]; // 0 where the key is absent.
} model;

// Key 0 is empty, and the others start with their number, which may hold a NUL.
static fk_text key_of(uint32_t number, char room[LONGEST]) {
    memset(room, 'a' + (int)(number % 26), LONGEST);
    fk_store(room, number, 2);
    return (fk_text){room, number == 0 ? 0 : 2 + number % (number % 9 ? 14 : LONGEST - 2)};
}

static uint32_t number_of(fk_text key) {
    return key.size ? (uint32_t)fk_load(key.data, 2) : 0;
}

static fk_status step(fk_container *container, void *state, dice *rng, bool growing) {
    int_by_text *map = (int_by_text *)container;
    model *m = state;
    const uint32_t choice = roll(rng, 200), number = roll(rng, KEYS), value = 1 + roll(rng, 999);
    char room[2][LONGEST];
    const fk_text keys[] = {key_of(number, room[0]), key_of(number / 2, room[1])};
    fk_status status = FK_OK;
    if (choice < 10) {
        status = int_by_text_put_many(map, keys, (uint32_t[]){value, value}, 2);
        if (status == FK_OK) m->values[number] = m->values[number / 2] = value;
    } else if (choice < (growing ? 140U : 40U)) {
        status = choice % 2 ? int_by_text_put(map, keys[0], value)
                            : int_by_text_add(map, keys[0], value);
        if (status == FK_OK || status == FK_EXISTS)
            assert_int_equal(status == FK_EXISTS, choice % 2 == 0 && m->values[number]);
        if (status == FK_OK) m->values[number] = value;
    } else if (choice < 199) {
        assert_int_equal(int_by_text_remove(map, keys[0]), m->values[number] != 0);
        m->values[number] = 0;
    } else {
        for (int_by_text_iter it = int_by_text_iterate(map); int_by_text_next(&it);) {
            if (*it.value % 8 != value % 8) continue;
            m->values[number_of(*it.key)] = 0;
            if (number % 2)
                int_by_text_remove_at(&it);
            else
                assert_true(int_by_text_remove(map, *it.key));
        }
    }
    assert_int_equal(int_by_text_get_or(map, keys[0], 0), m->values[number]);
    return status == FK_EXISTS ? FK_OK : status;
}

static void compare(fk_container *container, const void *state) {
    const int_by_text *map = (int_by_text *)container;
    model seen = {{0}};
    size_t bytes = 0;
    char room[LONGEST];
    for (int_by_text_iter it = int_by_text_iterate(map); int_by_text_next(&it);) {
        assert_true(fk_text_equal(*it.key, key_of(number_of(*it.key), room)));
        assert_int_equal(it.key->data[it.key->size], 0);
        seen.values[number_of(*it.key)] += *it.value;
        bytes += it.key->size + 1;
    }
    assert_int_equal(memcmp(&seen, state, sizeof seen), 0);
    assert_int_equal(int_by_text_byte_count(map), bytes);
}

TEST(it_agrees_with_a_plain_table) {
    run_model(&(model_subject){int_by_text_type(), sizeof(model), step, compare});
}

TEST(a_part_of_its_own_key_can_be_added_while_it_grows_and_packs) {
    char text[400];
    for (size_t i = 0; i < sizeof text; i++) text[i] = (char)(1 + i * 7 % 251);
    int_by_text map;
    assert_ok(int_by_text_init(&map, fk_heap(), 0));
    assert_ok(int_by_text_put(&map, (fk_text){text, sizeof text}, 0));
    for (uint32_t start = 1; start < sizeof text; start++) {
        fk_text own = {NULL, 0};
        for (int_by_text_iter it = int_by_text_iterate(&map); int_by_text_next(&it);)
            if (*it.value == start - 1) own = *it.key;
        assert_ok(int_by_text_add(&map, fk_text_slice(own, 1, own.size - 1), start));
        if (start % 50)
            assert_true(int_by_text_remove(&map, (fk_text){text + start - 1, own.size}));
        assert_int_equal(*int_by_text_find(&map, (fk_text){text + start, sizeof text - start}),
                         start);
    }
    assert_ok(int_by_text_check(&map));
    int_by_text_free(&map);
}

TEST(a_key_may_lie_in_one_of_its_values_while_it_grows_and_closes_holes) {
    links map;
    fk_string32 name = {"0"}, next = {"1"};
    assert_ok(links_init(&map, fk_heap(), 0));
    assert_ok(links_put(&map, fk_text_of(name.c_str), next));
    for (int i = 1; i < 3000; i++) {
        const fk_string32 previous = name, *stored = links_find(&map, fk_text_of(name.c_str));
        name = next;
        (void)snprintf(next.c_str, sizeof next.c_str, "%0*d", i % 30, i + 1);
        assert_ok(links_add(&map, fk_text_of(stored->c_str), next));
        if (i % 40) assert_true(links_remove(&map, fk_text_of(previous.c_str)));
        assert_string_equal(links_get_or(&map, fk_text_of(name.c_str), previous).c_str, next.c_str);
    }
    const fk_bytes block = links_bytes(&map);
    assert_int_equal(links_put(&map, (fk_text){block.data, 40}, next), FK_INVALID);
    assert_ok(links_check(&map));
    links_free(&map);
}

TEST(a_fixed_map_takes_new_keys_for_ever_and_refuses_what_does_not_fit) {
    int_by_text map;
    assert_ok(int_by_text_init_with(&map, fk_heap(),
                                    &(fk_options){2, .fixed = true, .byte_capacity = 10}));
    assert_ok(int_by_text_put(&map, fk_text_of("kept"), 7));
    for (uint32_t i = 0; i < 100; i++) {
        const fk_text key = {(const char *)&i, sizeof i};
        assert_int_equal(int_by_text_put(&map, fk_text_of("fives"), i), FK_FULL);
        assert_ok(int_by_text_put(&map, key, i));
        assert_true(int_by_text_remove(&map, key));
    }
    assert_int_equal(*int_by_text_find(&map, fk_text_of("kept")), 7);
    int_by_text_free(&map);
}

TEST(a_block_with_values_of_another_size_is_a_mismatch) {
    int_by_text map;
    short_by_text other;
    assert_ok(int_by_text_init(&map, fk_heap(), 4));
    assert_int_equal(short_by_text_type()->entry_size, int_by_text_type()->entry_size);
    assert_int_equal(short_by_text_open_const(&other, int_by_text_bytes(&map)), FK_MISMATCH);
    int_by_text_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_plain_table),
        cmocka_unit_test(a_part_of_its_own_key_can_be_added_while_it_grows_and_packs),
        cmocka_unit_test(a_key_may_lie_in_one_of_its_values_while_it_grows_and_closes_holes),
        cmocka_unit_test(a_fixed_map_takes_new_keys_for_ever_and_refuses_what_does_not_fit),
        cmocka_unit_test(a_block_with_values_of_another_size_is_a_mismatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
