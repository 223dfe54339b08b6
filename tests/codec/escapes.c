// The form in which replication writes numbers that do not fit their fields.
#include "codec/delta.h"
#include "codec/payload.h"
#include "codec/value.h"
#include "support/states.h"
#include "support/wire.h"

#include <math.h>

static unsigned char room[1 << 18];

static fk_bytes escaping(const fk_container *from, const fk_container *to,
                         const fk_codec_options *options) {
    fk_codec codec;
    size_t size;
    assert_ok(fk_codec_init(&codec, to->type, options, FK_TO_ESCAPE));
    assert_ok(from ? fk_write_delta(&codec, fk_container_bytes(from), fk_container_bytes(to),
                                    fk_heap(), room, sizeof room, &size)
                   : fk_write_payload(&codec, fk_container_bytes(to), room, sizeof room, &size));
    return (fk_bytes){room, size};
}

static fk_status read_escaping(fk_container *container, fk_bytes input, bool is_delta,
                               const fk_codec_options *options) {
    fk_codec codec;
    assert_ok(fk_codec_init(&codec, container->type, options, FK_TO_ESCAPE));
    void *copy = memcpy(fk_allocate(fk_heap(), input.size + 1, 1), input.data, input.size);
    const fk_status status = (is_delta ? fk_read_delta : fk_read_payload)(
        &codec, container, (fk_bytes){copy, input.size}, fk_heap());
    fk_deallocate(fk_heap(), copy, input.size + 1, 1);
    return status;
}

static fk_container array_of(fk_type *type, fk_field field, const void *values, uint32_t count) {
    fk_container array;
    assert_ok(fk_type_init(type, FK_KIND_ARRAY, NULL, &field));
    assert_ok(fk_container_init(&array, type, fk_heap(), 0));
    for (uint32_t i = 0; i < count; i++)
        assert_ok(fk_container_put(&array, &i, (const char *)values + (size_t)i * field.size));
    return array;
}

TEST(escapes_have_their_bytes_and_only_replication_takes_them) {
    fk_type types[2];
    const uint32_t values[] = {7, 0xA7, 0x1234};
    fk_container wide =
        array_of(types, (fk_field){"n", FK_DATA_UNSIGNED, .size = 4, .bits = 8}, values, 3);
    fk_container got = array_of(types, types->value, NULL, 0);
    size_t size;
    assert_int_equal(fk_encode(types, fk_container_bytes(&wide), room, sizeof room, &size, NULL),
                     FK_TOO_LARGE);
    assert_int_equal(fk_encode_delta(types, fk_container_bytes(&got), fk_container_bytes(&wide),
                                     fk_heap(), room, sizeof room, &size, NULL),
                     FK_TOO_LARGE);
    assert_int_equal(fk_apply_delta(&got, escaping(&got, &wide, NULL), fk_heap(), NULL),
                     FK_MISMATCH);

    const fk_bytes payload = escaping(NULL, &wide, NULL);
    const fk_bytes wanted = BYTES(3, 0, 0, 0, 0, 0, 0, 0, 30, 0, 0, 0, 0, 1, 1, 0, 7, 0xA7, 0, 0xA7,
                                  0xA7, 1, 0x34, 0x12, 0, 0, 0, 0, 0, 0);
    assert_int_equal(payload.size, wanted.size);
    assert_memory_equal(payload.data, wanted.data, wanted.size);
    assert_int_equal(fk_decode(&got, payload, fk_heap(), NULL), FK_MISMATCH);
    assert_ok(read_escaping(&got, payload, false, NULL));
    assert_string_equal(json_of(&got, NULL), "[7,167,4660]");

    // The protocol hash lets the receiver have a narrower member.
    fk_container narrow =
        array_of(types + 1, (fk_field){"n", FK_DATA_UNSIGNED, .size = 1}, NULL, 0);
    assert_ok(read_escaping(&narrow, payload, false, NULL));
    assert_string_equal(json_of(&narrow, NULL), "[7,167,52]");
    fk_container_free(&wide);
    fk_container_free(&got);
    fk_container_free(&narrow);
}

static uint64_t escapes_in(const fk_schema *schema, const void *value, fk_status wanted) {
    const fk_field field = fk_field_of_schema(schema);
    fk_type type;
    fk_codec codec;
    uint64_t escapes = 0;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &field));
    assert_ok(fk_codec_init(&codec, &type, NULL, FK_TO_SEND));
    assert_int_equal(fk_count_escapes(&codec.value, value, &escapes), wanted);
    return escapes;
}

TEST(each_sent_number_that_does_not_fit_is_counted) {
    const hero fits = {.home.x = 1000, .path = {{0, 99}}, .memories = {9}, .memory_count = 1};
    assert_int_equal(escapes_in(&hero_schema, &fits, FK_OK), 0);
    const hero rich = {.gold = 1 << 20, .mood = MOOD_COUNT, .skills = {512, 0, 512}};
    assert_int_equal(escapes_in(&hero_schema, &rich, FK_OK), 4);
    const mage lost = {.favourite = (school)1, .yaw = NAN, .facing = {1, 1, 1, 1}, .height = 1e30F};
    assert_int_equal(escapes_in(&mage_schema, &lost, FK_OK), 4);
    (void)escapes_in(&hero_schema, &(hero){.gold = 1 << 20, .path_count = 5}, FK_TOO_LARGE);
    (void)escapes_in(&hero_schema, &(hero){.name = {'s', 'i', 'x', 't', 'h', '!'}}, FK_TOO_LARGE);
}

// Damage favours the byte that starts an escape, and what follows it.
static void damage(dice *rng, size_t size) {
    const size_t at = roll(rng, size);
    room[at] = (unsigned char)(roll(rng, 2) ? 0xA7 : roll(rng, 256));
    if (at + 1 < size && roll(rng, 2)) room[at + 1] = 1;
}

TEST(every_kind_arrives_in_that_form_and_damage_is_safe) {
    setup s;
    for (uint64_t seed = 0; seed < 4; seed++) FOR_EACH_SETUP(&s, seed) {
            fk_container old = random_state(&s, 20), now = clone_of(&old);
            edit_state(&s, &now, 10);
            for (int round = 0; round < 40; round++) {
                const bool is_delta = round % 2;
                fk_container got = empty_state(&s, fk_heap(), NULL);
                assert_ok(read_escaping(&got, escaping(NULL, &old, &s.options), false, &s.options));
                const uint64_t before = checksum_of(&got, &s.options);
                const fk_bytes input = escaping(is_delta ? &old : NULL, &now, &s.options);
                if (round > 1 && input.size) damage(&s.rng, input.size);
                const fk_status status = read_escaping(&got, input, is_delta, &s.options);
                if (round <= 1) assert_true(status == FK_OK && is_received_state(&got, &now));
                const uint64_t after = checksum_of(&got, &s.options);
                if (status != FK_OK) assert_int_equal(after, before);
                fk_container_free(&got);
            }
            fk_container_free(&old);
            fk_container_free(&now);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_have_their_bytes_and_only_replication_takes_them),
        cmocka_unit_test(each_sent_number_that_does_not_fit_is_counted),
        cmocka_unit_test(every_kind_arrives_in_that_form_and_damage_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
