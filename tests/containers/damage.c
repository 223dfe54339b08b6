// A damaged block of any kind is refused, or else survives every verb.
#include "support/family.h"
#include "support/samples.h"

static void change_columns(players *map) {
    for (uint32_t key = 0; key < 24; key += 3) {
        (void)players_set_score(map, key, (int32_t)key % 5);
        (void)players_set_team(map, key + 1, (uint8_t)(key % 2));
    }
    for (players_iter it = players_reverse_range_score(map, 1, 3); players_next(&it);)
        players_remove_at(&it);
    for (players_iter it = players_find_team(map, 1); players_next(&it);) players_remove_at(&it);
    for (players_iter it = players_ascending_time(map); players_next(&it);)
        if (*it.key % 2) players_remove_at(&it);
    assert_int_equal(players_max_time(map).key == NULL, players_is_empty(map));
}

// The verbs that the erased interface does not reach.
static void use_own_verbs(fk_container *container) {
    fk_kind kind = container->type->kind;
    if (kind == FK_KIND_COLUMN_MAP) change_columns((players *)container);
    if (kind == FK_KIND_ORDERED_MAP) {
        for (uint32_t key = 0; key < 24; key++)
            (void)int_order_move_to_tail((int_order *)container, key);
        int_order_sort_keys((int_order *)container);
    }
    if (kind == FK_KIND_MULTIMAP) {
        (void)fk_container_remove_nth(container, &(uint32_t){1}, 1);
        for (int_multi_iter it = int_multi_iterate((int_multi *)container); int_multi_next(&it);)
            if (*it.value % 2) int_multi_remove_at(&it);
    }
    for (uint32_t i = 0; i < 8; i++) {
        if (kind == FK_KIND_SLOT_MAP) (void)int_slots_insert((int_slots *)container, i);
        if (kind == FK_KIND_POOL) (void)int_pool_acquire((int_pool *)container, NULL);
        if (kind == FK_KIND_ANY_MAP)
            (void)fk_any_map_put_text((fk_any_map *)container, "n1", (fk_text){"12345678", i});
    }
}

static void read_all(const fk_container *container) {
    const fk_type *type = container->type;
    fk_bytes bytes = fk_container_bytes(container);
    size_t seen = 0;
    for (fk_walk walk = fk_block_walk(type, bytes), found; fk_walk_next(&walk); seen++) {
        assert_true(fk_field_same(&type->value, walk.value, walk.value));
        (void)fk_block_find(type, bytes, walk.key, &found);
    }
    assert_int_equal(seen, fk_block_count(bytes));
}

static void use_every_verb(fk_container *container, uint32_t count) {
    fk_status deep = fk_container_check(container);
    read_all(container);
    use_own_verbs(container);
    for (uint32_t number = 0; number < 2 * count; number++) {
        sample_entry entry;
        make_sample_entry(container->type->kind, number, &entry);
        if (number % 3 == 1) (void)fk_container_remove(container, entry.key);
        if (number % 3 != 2) (void)fk_container_put(container, entry.key, entry.value);
        if (number == count) assert_ok(fk_container_shrink(container));
    }
    read_all(container);
    // Damage that left the block whole, such as to a value, must not spread.
    if (deep == FK_OK) assert_ok(fk_container_check(container));
    (void)fk_container_clear(container);
    read_all(container);
}

// Returns whether the block was accepted.
static bool try_damaged(const fk_container *sample, uint32_t count, size_t offset,
                        const void *damage, size_t size) {
    fk_container container;
    assert_ok(fk_container_clone(&container, fk_heap(), sample));
    fk_bytes bytes = fk_container_bytes(&container);
    memcpy((char *)container.block + offset, damage, size);
    bool is_accepted = fk_block_verify(sample->type, bytes) == FK_OK;
    if (is_accepted)
        use_every_verb(&container, count);
    else
        memcpy(container.block, sample->block, bytes.size);
    fk_container_free(&container);
    return is_accepted;
}

TEST(any_damaged_byte_or_copied_word_is_refused_or_harmless) {
    dice rng = {1};
    for (fk_kind kind = FK_KIND_ORDERED_MAP; kind <= FK_KIND_POOL; kind++) {
        for (uint32_t count = 7; count < 30; count += 12) {
            fk_container sample = make_sample(kind, fk_heap(), count);
            const unsigned char *whole = (const unsigned char *)sample.block;
            size_t size = fk_container_bytes(&sample).size, accepted = 0;
            for (size_t offset = 0; offset < size; offset++) {
                const int bytes[] = {whole[offset] + 1, whole[offset] - 1, whole[offset] ^ 0x80};
                for (size_t i = 0; i < COUNT_OF(bytes); i++)
                    accepted += try_damaged(&sample, count, offset, &bytes[i], 1);
                // Another word of the block is a plausible link.
                (void)try_damaged(&sample, count, offset / 4 * 4,
                                  whole + 4 * (size_t)roll(&rng, size / 4), 4);
            }
            assert_true(accepted > 0 && accepted < 3 * size);
            fk_container_free(&sample);
        }
    }
}

TEST(every_other_size_is_refused) {
    for (fk_kind kind = FK_KIND_ORDERED_MAP; kind <= FK_KIND_POOL; kind++) {
        fk_container sample = make_sample(kind, fk_heap(), 20);
        for (fk_bytes cut = fk_container_bytes(&sample); cut.size-- > 0;)
            assert_int_equal(fk_block_verify(sample.type, cut), FK_CORRUPT);
        fk_container_free(&sample);
    }
}

TEST(only_the_deep_check_sees_a_misplaced_key_or_column) {
    const size_t offsets[] = {0, 8 + offsetof(players_row, columns.score),
                              8 + offsetof(players_row, columns.team)};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        fk_container sample = make_sample(FK_KIND_COLUMN_MAP, fk_heap(), 50);
        char *entry = (char *)players_entry_of((players *)&sample, 29).key;
        assert_non_null(entry);
        entry[offsets[i]] = 100;
        assert_ok(fk_block_verify(sample.type, fk_container_bytes(&sample)));
        assert_int_equal(fk_container_check(&sample), FK_CORRUPT);
        fk_container_free(&sample);
    }
}

// In quadratic time this would take minutes.
TEST(a_block_of_zeroed_keys_grows_in_linear_time) {
    int_order map;
    assert_ok(int_order_init(&map, fk_heap(), 0));
    for (uint32_t key = 0; key < 1500000; key++) assert_ok(int_order_add(&map, key, 0));
    for (int_order_iter it = int_order_iterate(&map); int_order_next(&it);) *(uint32_t *)it.key = 0;
    assert_ok(int_order_reserve(&map, int_order_capacity(&map) + 1));
    assert_ok(fk_block_verify(int_order_type(), int_order_bytes(&map)));
    int_order_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_damaged_byte_or_copied_word_is_refused_or_harmless),
        cmocka_unit_test(every_other_size_is_refused),
        cmocka_unit_test(only_the_deep_check_sees_a_misplaced_key_or_column),
        cmocka_unit_test(a_block_of_zeroed_keys_grows_in_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
