// A damaged block of any kind is refused, or else survives every verb.
#include "support/family.h"
#include "support/samples.h"
#include "support/stamps.h"
#include "support/verbs.h"

// Returns whether the block was accepted.
static bool try_damaged(const fk_container *sample, const fk_container *donor, size_t offset,
                        const void *damage, size_t size) {
    fk_container container;
    assert_ok(fk_container_clone(&container, fk_heap(), sample));
    fk_bytes bytes = fk_container_bytes(&container);
    memcpy((char *)container.block + offset, damage, size);
    bool is_accepted = fk_block_verify(sample->type, bytes) == FK_OK;
    if (is_accepted) {
        use_reading_verbs(&container);
        use_stamped_verbs(&container);
        use_erased_verbs(&container, donor);
    } else {
        memcpy(container.block, sample->block, bytes.size);
    }
    fk_container_free(&container);
    return is_accepted;
}

TEST(any_damaged_byte_or_copied_word_is_refused_or_harmless) {
    dice rng = {1};
    for (fk_kind kind = FK_KIND_ORDERED_MAP; kind <= LAST_KIND; kind++) {
        for (uint32_t count = 7; count < 30; count += 12) {
            fk_container sample = make_sample(kind, fk_heap(), count);
            fk_container donor = make_sample(kind, fk_heap(), 2 * count);
            const unsigned char *whole = (const unsigned char *)sample.block;
            size_t size = fk_container_bytes(&sample).size, accepted = 0;
            for (size_t offset = 0; offset < size; offset++) {
                const int bytes[] = {whole[offset] + 1, whole[offset] - 1, whole[offset] ^ 0x80};
                for (size_t i = 0; i < COUNT_OF(bytes); i++)
                    accepted += try_damaged(&sample, &donor, offset, &bytes[i], 1);
                // Another word of the block is a plausible link.
                (void)try_damaged(&sample, &donor, offset / 4 * 4,
                                  whole + 4 * (size_t)roll(&rng, size / 4), 4);
            }
            assert_true(accepted > 0);
            assert_true(accepted < 3 * size);
            fk_container_free(&donor);
            fk_container_free(&sample);
        }
    }
}

TEST(a_control_byte_is_accepted_only_if_it_keeps_its_meaning) {
    const uint32_t capacities[] = {1, 4, 15, 24, 96};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        int_map map;
        assert_ok(int_map_init(&map, fk_heap(), capacities[i]));
        for (uint32_t key = 0; key < capacities[i] / 2; key++) assert_ok(int_map_put(&map, key, 0));
        const fk_table table = fk_map_table(int_map_type(), map.base.block);
        const unsigned lowest_tag = capacities[i] < 16 ? 8 : 4;
        for (size_t slot = 0; slot < table.slot_count + 15; slot++) {
            const uint8_t was = table.control[slot];
            for (unsigned byte = 0; byte < 256; byte++) {
                table.control[slot] = (uint8_t)byte;
                const bool is_sound =
                    was && slot < table.slot_count ? byte >= lowest_tag : byte == was;
                assert_int_equal(fk_block_verify(int_map_type(), int_map_bytes(&map)),
                                 (is_sound ? FK_OK : FK_CORRUPT));
            }
            table.control[slot] = was;
        }
        int_map_free(&map);
    }
}

TEST(every_other_size_is_refused) {
    for (fk_kind kind = FK_KIND_ORDERED_MAP; kind <= LAST_KIND; kind++) {
        fk_container sample = make_sample(kind, fk_heap(), 20);
        for (fk_bytes cut = fk_container_bytes(&sample); cut.size-- > 0;)
            assert_int_equal(fk_block_verify(sample.type, cut), FK_CORRUPT);
        fk_container_free(&sample);
    }
}

TEST(only_the_deep_check_sees_a_misplaced_hash_but_opening_sees_a_column_out_of_order) {
    const size_t offsets[] = {0, 8 + offsetof(players_row, columns.score),
                              8 + offsetof(players_row, columns.team)};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        fk_container sample = make_sample(FK_KIND_COLUMN_MAP, fk_heap(), 50);
        char *entry = (char *)players_entry_of((players *)&sample, 29).key;
        assert_non_null(entry);
        entry[offsets[i]] = 100;
        assert_int_equal(fk_block_verify(sample.type, fk_container_bytes(&sample)),
                         i == 1 ? FK_CORRUPT : FK_OK);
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
        cmocka_unit_test(a_control_byte_is_accepted_only_if_it_keeps_its_meaning),
        cmocka_unit_test(every_other_size_is_refused),
        cmocka_unit_test(
            only_the_deep_check_sees_a_misplaced_hash_but_opening_sees_a_column_out_of_order),
        cmocka_unit_test(a_block_of_zeroed_keys_grows_in_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
