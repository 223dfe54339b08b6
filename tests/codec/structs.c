// One struct by itself, and the bytes of the fields that docs/formats.md describes.
#include "support/states.h"
#include "support/wire.h"

static fk_bytes encoded(const fk_schema *schema, const void *value) {
    static unsigned char bytes[512];
    size_t size = 0;
    assert_ok(fk_encode_struct(schema, value, bytes, sizeof bytes, &size));
    return (fk_bytes){bytes, size};
}

static const mage merlin = {
    STORM,        -90,    {spell_cast, .cast = {SHADOW, 9, {charm_rune, .rune = "ab"}, 77}},
    {0, 0, 0, 1}, -0.65F, true,
    0x1234,       1,      {{spell_chant, .chant = {-4, 0, 3}}}};

TEST(each_field_has_the_bytes_of_its_format) {
    const uint32_t rotation = 3 | 255U << 2 | 255U << 11 | 255U << 20;
    assert_same_bytes(encoded(&mage_schema, &merlin),
                      BYTES(3,                        // The fourth enumerator.
                            0x80, 1,                  // Three quarters of 512.
                            1, 2, 15, 1, 2, 'a', 'b', // cast, SHADOW, the top level, rune.
                            rotation & 255, rotation >> 8 & 255, rotation >> 16 & 255,
                            rotation >> 24, 0x81, 1, // -65 steps.
                            1, 0x34, 0x12, 1, 4, 0xFC, 0, 3));
    assert_same_bytes(encoded(&mage_schema, &(mage){.luck = 9}),
                      BYTES(4, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0x1F, 0, 0, 0));
}

TEST(a_struct_is_a_value_of_a_payload_and_arrives_as_quantized) {
    dice rng = {1};
    union {
        hero hero;
        mage mage;
    } sent, got;
    for (int kind = 0; kind < 2; kind++) {
        const fk_field whole = fk_field_of_schema(kind ? &mage_schema : &hero_schema);
        fk_type type;
        fk_container array;
        assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &whole));
        assert_ok(fk_container_init(&array, &type, fk_heap(), 1));
        memset(&sent, 0, sizeof sent);
        for (int i = 0; i < 500; i++) {
            kind ? edit_mage(&rng, &sent.mage) : edit_hero(&rng, &sent.hero);
            const fk_bytes bytes = encoded(whole.schema, &sent);
            assert_ok(fk_decode_struct(whole.schema, memset(&got, 0xAB, sizeof got), bytes));
            assert_true(is_received_value(&whole, &got, &sent));
            assert_ok(fk_container_put(&array, &(uint32_t){0}, &sent));
            const fk_bytes payload = payload_of(&array, NULL);
            assert_same_bytes(bytes, (fk_bytes){(const char *)payload.data + FK_PAYLOAD_HEADER_SIZE,
                                                payload.size - FK_PAYLOAD_HEADER_SIZE});
        }
        fk_container_free(&array);
    }
}

static bool is_accepted(fk_bytes bytes) {
    mage got, before;
    memset(&before, 0xAB, sizeof before);
    void *copy = copy_of(bytes);
    const fk_status status = fk_decode_struct(&mage_schema, memcpy(&got, &before, sizeof got),
                                              (fk_bytes){copy, bytes.size});
    if (status == FK_OK)
        assert_same_bytes(encoded(&mage_schema, &got), (fk_bytes){copy, bytes.size});
    if (status != FK_OK) assert_int_equal(status, FK_CORRUPT);
    if (status != FK_OK) assert_memory_equal(&got, &before, sizeof got);
    free_copy(copy);
    return status == FK_OK;
}

TEST(other_bytes_are_refused_with_no_change_or_are_what_their_value_gives) {
    unsigned char bytes[64] = {0};
    const size_t size = encoded(&mage_schema, &merlin).size;
    memcpy(bytes, encoded(&mage_schema, &merlin).data, size);
    for (size_t cut = 1; cut <= size + 1; cut++)
        assert_int_equal(is_accepted((fk_bytes){bytes, cut}), cut == size);
    assert_int_equal(fk_decode_struct(&mage_schema, &(mage){0}, (fk_bytes){NULL, 0}), FK_CORRUPT);
    size_t accepted = 0;
    for (size_t at = 0; at < size; at++)
        for (unsigned turn = 0; turn < 256; turn++, bytes[at]++)
            accepted += is_accepted((fk_bytes){bytes, size});
    assert_in_range(accepted, size, 128 * size);
}

TEST(encoding_says_what_it_needs_and_refuses_what_does_not_fit) {
    size_t size = 0;
    assert_int_equal(fk_encode_struct(&mage_schema, &merlin, NULL, 0, &size), FK_FULL);
    assert_int_equal(size, 24);
    assert_int_equal(
        fk_encode_struct(&mage_schema, &(mage){.favourite = (school)5}, NULL, 0, &size),
        FK_TOO_LARGE);
    assert_int_equal(
        fk_encode_struct(&mage_schema, &(mage){.current.tag = (spell_tag)5}, NULL, 0, &size),
        FK_TOO_LARGE);
    fk_schema forgetful = hero_schema;
    forgetful.field_count--;
    assert_int_equal(fk_encode_struct(&forgetful, &(hero){0}, NULL, 0, &size), FK_INVALID);
}

#define FK_NAME mages
#define FK_VALUE mage
#include <firkin/array.h>

static mages one_mage(mage value) {
    mages made;
    assert_ok(mages_init(&made, fk_heap(), 1));
    assert_ok(mages_push(&made, value));
    return made;
}

TEST(json_and_differences_have_names_and_only_the_active_case) {
    mages a = one_mage(merlin), b = one_mage(merlin);
    assert_string_equal(
        json_of(mages_base(&a), NULL),
        "[{\"favourite\":\"STORM\",\"yaw\":-90,\"current\":{\"tag\":\"cast\",\"cast\":{"
        "\"kind\":\"SHADOW\",\"power\":9,\"tip\":{\"tag\":\"rune\",\"rune\":\"ab\"},"
        "\"seed\":77}},\"facing\":{\"x\":0,\"y\":0,\"z\":0,\"w\":1},\"height\":-0.65,"
        "\"luck\":4660,\"queue\":[{\"tag\":\"chant\",\"chant\":[-4,0,3]}]}]");
    mage *other = mages_data(&b);
    other->queue[0].chant[2] = 3;
    memset((char *)other->queue[0].chant + 3, 0x55, 8);
    assert_int_equal(checksum_of(mages_base(&a), NULL), checksum_of(mages_base(&b), NULL));
    other->has_luck = false;
    assert_non_null(strstr(json_of(mages_base(&b), NULL), "\"luck\":null"));
    assert_non_null(
        strstr(difference_of(mages_base(&a), mages_base(&b), NULL), "[0].luck: 4660 != absent"));
    other->current.cast.kind = FIRE;
    assert_non_null(strstr(difference_of(mages_base(&a), mages_base(&b), NULL),
                           "[0].current.cast.kind: \"SHADOW\" != \"FIRE\""));
    other->current.tag = spell_idle;
    assert_non_null(strstr(difference_of(mages_base(&a), mages_base(&b), NULL),
                           "[0].current.tag: \"cast\" != \"idle\""));
    mages_free(&a);
    mages_free(&b);
}

TEST(a_delta_cannot_switch_a_case_without_sending_it) {
    const fk_codec_options unchecked = {.skips_state_check = true};
    mages a = one_mage((mage){.current = {spell_chase, .chase = {0x707070707070707}}});
    mages b = one_mage((mage){.current = {spell_rest, .rest = 0.5}});
    // One change: the mage's third field; the spell's tag and fourth field; no patches; 2 steps.
    assert_same_bytes(delta_of(mages_base(&a), mages_base(&b), &unchecked),
                      BYTES(1, 1, 2, 4, 9, 3, 0, 4, 0));
    assert_int_equal(
        receive(fk_apply_delta, mages_base(&a), BYTES(1, 1, 2, 4, 1, 1, 0), fk_heap(), &unchecked),
        FK_CORRUPT);
    assert_int_equal(
        receive(fk_apply_delta, mages_base(&a), BYTES(1, 1, 2, 4, 8, 0, 0), fk_heap(), &unchecked),
        FK_CORRUPT);
    mages_free(&a);
    mages_free(&b);
}

static uint64_t hash_with(fk_field field) {
    fk_type type;
    uint64_t hash = 0;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &field));
    assert_ok(fk_protocol_hash(&type, &hash, NULL));
    return hash;
}

TEST(the_protocol_hash_has_an_enums_names_and_each_way_of_quantizing) {
    static const fk_enumerator orders[][2] = {{{"A", 0, NULL}, {"B", 1, NULL}},
                                              {{"B", 0, NULL}, {"A", 1, NULL}},
                                              {{"A", 0, NULL}, {"B", 7, NULL}}};
    static const fk_enum enums[] = {{"e", orders[0], 2}, {"e", orders[1], 2}, {"e", orders[2], 2}};
    const fk_field all[] = {
        {.kind = FK_DATA_UNSIGNED, .size = 4, .enumeration = &enums[0]},
        {.kind = FK_DATA_UNSIGNED, .size = 4, .enumeration = &enums[1]},
        {.kind = FK_DATA_UNSIGNED, .size = 4, .choices = 2},
        {.kind = FK_DATA_FLOAT, .size = 4, .bits = 8, .max = 1},
        {.kind = FK_DATA_FLOAT, .size = 4, .bits = 8, .max = 1, .quantizing = FK_QUANTIZE_ANGLE},
        {.kind = FK_DATA_FLOAT, .size = 4, .quantizing = FK_QUANTIZE_STEP, .step = 1},
        {.kind = FK_DATA_FLOAT, .size = 4, .quantizing = FK_QUANTIZE_STEP, .step = 2},
        {.kind = FK_DATA_STRUCT, .size = 16, .schema = &quat_schema},
        {.kind = FK_DATA_STRUCT,
         .size = 16,
         .bits = 9,
         .schema = &quat_schema,
         .quantizing = FK_QUANTIZE_ROTATION}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        for (size_t j = 0; j < i; j++) assert_int_not_equal(hash_with(all[i]), hash_with(all[j]));
    assert_int_equal(
        hash_with(all[0]),
        hash_with((fk_field){.kind = FK_DATA_SIGNED, .size = 1, .enumeration = &enums[2]}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_has_the_bytes_of_its_format),
        cmocka_unit_test(a_struct_is_a_value_of_a_payload_and_arrives_as_quantized),
        cmocka_unit_test(other_bytes_are_refused_with_no_change_or_are_what_their_value_gives),
        cmocka_unit_test(encoding_says_what_it_needs_and_refuses_what_does_not_fit),
        cmocka_unit_test(json_and_differences_have_names_and_only_the_active_case),
        cmocka_unit_test(a_delta_cannot_switch_a_case_without_sending_it),
        cmocka_unit_test(the_protocol_hash_has_an_enums_names_and_each_way_of_quantizing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
