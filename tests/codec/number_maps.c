// Maps and sets of numbers, which are summed and decoded by loops of their own for each size.
#include "support/stamps.h"
#include "support/support.h"

#include <firkin/codec.h>
#include <firkin/hash.h>

static const fk_field numbers[] = {
    {.kind = FK_DATA_UNSIGNED, .size = 1}, {.kind = FK_DATA_SIGNED, .size = 1},
    {.kind = FK_DATA_UNSIGNED, .size = 2}, {.kind = FK_DATA_SIGNED, .size = 2},
    {.kind = FK_DATA_UNSIGNED, .size = 4}, {.kind = FK_DATA_SIGNED, .size = 4},
    {.kind = FK_DATA_UNSIGNED, .size = 8}, {.kind = FK_DATA_SIGNED, .size = 8}};

static uint64_t mixed(const fk_field *field, const void *number, uint64_t hash) {
    uint64_t word = 0;
    const bool is_negative =
        field->kind == FK_DATA_SIGNED && ((const uint8_t *)number)[field->size - 1] >> 7;
    memset(&word, is_negative ? 0xFF : 0, sizeof word);
    memcpy(&word, number, field->size);
    return fk_hash_u64(word, hash);
}

static void assert_checksum_is_as_defined(const fk_container *map) {
    const fk_type *type = map->type;
    uint64_t sum = 0, count = 0, checksum;
    for (fk_walk walk = fk_block_walk(type, fk_container_bytes(map)); fk_walk_next(&walk);
         count++) {
        const uint64_t hash = mixed(&type->key, walk.key, fk_hash_u64(0, FK_ROOT_23));
        sum += type->value.size ? mixed(&type->value, walk.value, hash) : hash;
    }
    assert_ok(fk_checksum(type, fk_container_bytes(map), &checksum, NULL));
    assert_int_equal(checksum, fk_hash_u64(sum, fk_hash_u64(count, FK_ROOT_29)));
}

static unsigned char payload[1 << 16];

static fk_bytes encoded(const fk_container *map) {
    size_t size;
    assert_ok(fk_encode(map->type, fk_container_bytes(map), payload, sizeof payload, &size, NULL));
    return (fk_bytes){payload, size};
}

// A payload has all its keys and then all its values.
static void assert_decodes_as_puts_would(const fk_container *map, uint64_t seed) {
    const fk_type *type = map->type;
    const fk_bytes bytes = encoded(map);
    const size_t count =
        (bytes.size - FK_PAYLOAD_HEADER_SIZE) / (type->key.size + type->value.size);
    const unsigned char *keys = payload + FK_PAYLOAD_HEADER_SIZE,
                        *values = keys + count * type->key.size;
    const fk_options options = {.capacity = count, .seed = seed};
    fk_container decoded, expected;
    assert_ok(fk_container_init_with(&decoded, type, fk_heap(), &options));
    assert_ok(fk_container_init_with(&expected, type, fk_heap(), &options));
    for (size_t i = 0; i < count; i++)
        assert_ok(
            fk_container_put(&expected, keys + i * type->key.size, values + i * type->value.size));
    assert_ok(fk_decode(&decoded, bytes, fk_heap(), NULL));
    assert_same_bytes(fk_container_bytes(&decoded), fk_container_bytes(&expected));
    fk_container_free(&decoded);
    fk_container_free(&expected);
}

TEST(every_size_of_key_and_value_is_summed_and_decoded) {
    static const size_t counts[] = {0, 1, 15, 48, 768, 1000};
    dice rng = {1};
    for (const fk_field *key = numbers; key < numbers + COUNT_OF(numbers); key++) {
        for (size_t value = 0; value <= COUNT_OF(numbers); value++) {
            const bool is_set = value == COUNT_OF(numbers);
            fk_type type;
            fk_container map;
            assert_ok(fk_type_init(&type, is_set ? FK_KIND_SET : FK_KIND_MAP, key,
                                   is_set ? NULL : numbers + value));
            assert_ok(fk_container_init(&map, &type, fk_heap(), 0));
            for (size_t turn = 0, put = 0; turn < COUNT_OF(counts); turn++) {
                for (; put < counts[turn]; put++) {
                    const uint64_t words[] = {roll_word(&rng), roll_word(&rng)};
                    assert_ok(fk_container_put(&map, words, words + 1));
                }
                assert_checksum_is_as_defined(&map);
                assert_decodes_as_puts_would(&map, 0);
                assert_decodes_as_puts_would(&map, 5);
            }
            fk_container_free(&map);
        }
    }
}

TEST(keys_that_cluster_under_the_receivers_seed_are_decoded) {
    word_set whole, part;
    assert_ok(word_set_init(&whole, fk_heap(), 0));
    assert_ok(word_set_init_with(&part, fk_heap(), &(fk_options){.seed = 9}));
    for (uint64_t key = 0; key < 100000; key++) assert_ok(word_set_add(&whole, key));
    for (word_set_iter it = word_set_iterate(&whole);
         word_set_next(&it) && word_set_count(&part) < 3000;)
        assert_ok(word_set_add(&part, *it.key));
    assert_decodes_as_puts_would(word_set_base(&part), 0);
    word_set_free(&whole);
    word_set_free(&part);
}

TEST(key_that_comes_twice_is_refused_wherever_it_lies) {
    enum { COUNT = 768 };
    word_set set, receiver;
    assert_ok(word_set_init(&set, fk_heap(), 0) || word_set_init(&receiver, fk_heap(), 0));
    for (dice rng = {3}; word_set_count(&set) < COUNT;)
        assert_ok(word_set_add(&set, roll_word(&rng)));
    for (size_t i = 0; i + 1 < COUNT; i++) {
        const fk_bytes bytes = encoded(word_set_base(&set));
        unsigned char *keys = payload + FK_PAYLOAD_HEADER_SIZE;
        memcpy(keys + (COUNT - 1) * sizeof(uint64_t), keys + i * sizeof(uint64_t),
               sizeof(uint64_t));
        assert_int_equal(fk_decode(word_set_base(&receiver), bytes, fk_heap(), NULL), FK_CORRUPT);
        assert_true(word_set_is_empty(&receiver));
    }
    word_set_free(&set);
    word_set_free(&receiver);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_of_key_and_value_is_summed_and_decoded),
        cmocka_unit_test(keys_that_cluster_under_the_receivers_seed_are_decoded),
        cmocka_unit_test(key_that_comes_twice_is_refused_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
