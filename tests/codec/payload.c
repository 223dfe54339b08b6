#include "support/hero.h"
#include "support/hosts.h"
#include "support/family.h"
#include "support/samples.h"
#include "support/wire.h"

typedef struct shot {
    int16_t angle;
    float speed;
    uint32_t ammo;
    uint8_t unlisted;
} shot;

static const fk_field shot_fields[] = {
    FK_FIELD_UINT(shot, ammo, 20),
    FK_FIELD_INT(shot, angle, 7),
    FK_FIELD_F32(shot, speed),
};
static const fk_schema shot_schema = {"shot", sizeof(shot), 0, shot_fields, 3, .allows_gaps = true};

#define FK_NAME shots
#define FK_KEY uint16_t
#define FK_VALUE shot
#define FK_VALUE_SCHEMA shot_schema
#include <firkin/map.h>

// Worked out from docs/formats.md.
static const unsigned char two_shots[] = {
    2,    0,    0,    0,    0,    0,    0,    0,    36, 0, 0, 0, 0, 1, 0, 0, // header
    0x02, 0x01, 0x07, 0x00,                                                  // keys 0x102 and 7
    0xFF, 0xFF, 0x0F, 0xC0, 0x00, 0x00, 0xC0, 0x3F,                          // 2^20 - 1, -64, 1.5
    0x05, 0x00, 0x00, 0x3F, 0x00, 0x00, 0x00, 0x80,                          // 5, 63, -0.0
};

static unsigned char out[8192];

static shots one_shot(shot value) {
    shots map;
    assert_ok(shots_init(&map, fk_heap(), 2));
    assert_ok(shots_put(&map, 7, value));
    return map;
}

TEST(payload_has_the_documented_bytes) {
    shots map;
    assert_ok(shots_init(&map, fk_heap(), 2));
    assert_ok(shots_put(&map, 0x102, (shot){-64, 1.5F, 0xFFFFF, 99}));
    assert_ok(shots_put(&map, 7, (shot){63, -0.0F, 5, 99}));
    assert_same_bytes(payload_of(shots_base(&map), NULL), (fk_bytes){two_shots, sizeof two_shots});
    shots_free(&map);
}

TEST(decoding_replaces_the_entries_and_zeroes_unlisted_members) {
    shots map = one_shot((shot){1, 1, 1, 1});
    assert_ok(shots_put(&map, 8, (shot){0}));
    assert_ok(
        fk_decode(shots_base(&map), (fk_bytes){two_shots, sizeof two_shots}, fk_heap(), NULL));
    assert_int_equal(shots_count(&map), 2);
    shot first = shots_get_or(&map, 0x102, (shot){0}), second = shots_get_or(&map, 7, (shot){0});
    assert_int_equal(first.angle, -64);
    assert_true(first.speed == 1.5F);
    assert_int_equal(first.ammo, 0xFFFFF);
    assert_int_equal(second.angle, 63);
    assert_int_equal(second.ammo, 5);
    assert_int_equal(second.unlisted, 0);
    assert_int_equal(fk_load(&second.speed, 4), 0x80000000);
    shots_free(&map);
}

#define FK_NAME levels
#define FK_KEY int32_t
#define FK_VALUE uint8_t
#include <firkin/map.h>

TEST(size_depends_on_the_count_alone) {
    for (size_t capacity = 0; capacity <= 50000; capacity += 25000) {
        levels map, copy;
        strict_host host = {.is_single = true};
        assert_ok(levels_init(&map, fk_heap(), capacity));
        assert_ok(levels_init(&copy, strict_allocator(&host), 0));
        for (int32_t key = -512; key < 512; key++) assert_ok(levels_put(&map, key, (uint8_t)key));
        for (int32_t key = -512; key < 512; key++)
            if (key % 4 != 0) assert_true(levels_remove(&map, key));
        fk_bytes payload = payload_of(levels_base(&map), NULL);
        assert_int_equal(payload.size, 16 + 256 * (4 + 1));
        assert_ok(fk_decode(levels_base(&copy), payload, fk_heap(), NULL));
        assert_int_equal(levels_count(&copy), 256);
        for (int32_t key = -512; key < 512; key += 4)
            assert_int_equal(levels_get_or(&copy, key, 1), (uint8_t)key);

        levels_clear(&map);
        payload = payload_of(levels_base(&map), NULL);
        assert_int_equal(payload.size, 16);
        assert_ok(fk_decode(levels_base(&copy), payload, fk_heap(), NULL));
        assert_true(levels_is_empty(&copy));
        levels_free(&map);
        levels_free(&copy);
    }
}

TEST(small_buffer_reports_the_size_needed) {
    shots map = one_shot((shot){0});
    size_t size = 0;
    assert_int_equal(fk_encode(shots_type(), shots_bytes(&map), NULL, 0, &size, NULL), FK_FULL);
    assert_int_equal(size, 26);
    assert_int_equal(fk_encode(shots_type(), shots_bytes(&map), out, 25, &size, NULL), FK_FULL);
    assert_int_equal(fk_encode(levels_type(), shots_bytes(&map), out, 99, &size, NULL),
                     FK_MISMATCH);
    shots_free(&map);
}

TEST(integer_too_wide_for_its_field_is_an_error) {
    const shot wide[] = {{.angle = 64}, {.angle = -65}, {.angle = 256}, {.ammo = 1 << 20}};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        shots map = one_shot(wide[i]);
        size_t size = 0;
        assert_int_equal(fk_encode(shots_type(), shots_bytes(&map), out, 99, &size, NULL),
                         FK_TOO_LARGE);
        shots_free(&map);
    }
}

static void assert_refused(shots *map, fk_bytes payload, fk_status wanted) {
    assert_int_equal(receive(fk_decode, shots_base(map), payload, fk_heap(), NULL), wanted);
}

TEST(bad_bytes_are_refused_and_change_nothing) {
    static const struct {
        size_t at;
        uint16_t bytes;
        fk_status status;
    } edits[] = {
        {0, 3, FK_CORRUPT},       {2, 0xFFFF, FK_CORRUPT}, {4, 1, FK_CORRUPT},
        {8, 35, FK_CORRUPT},      {12, 0x101, FK_CORRUPT}, {13, 2, FK_MISMATCH},
        {14, 0x100, FK_MISMATCH}, {16, 7, FK_CORRUPT},     {29, 0x1000, FK_CORRUPT},
        {30, 0x4000, FK_CORRUPT},
    };
    shots map = one_shot((shot){1, 2, 3, 4});
    unsigned char bytes[sizeof two_shots + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        memcpy(bytes, two_shots, sizeof two_shots);
        memcpy(bytes + edits[i].at, &edits[i].bytes, 2);
        assert_refused(&map, (fk_bytes){bytes, sizeof two_shots}, edits[i].status);
    }
    memcpy(bytes, two_shots, sizeof two_shots);
    for (size_t size = 0; size <= sizeof bytes; size++)
        if (size != sizeof two_shots) assert_refused(&map, (fk_bytes){bytes, size}, FK_CORRUPT);
    shots_free(&map);
}

#define FK_NAME heroes
#define FK_VALUE hero
#define FK_VALUE_SCHEMA hero_schema
#include <firkin/array.h>

TEST(any_value_that_does_not_fit_is_an_error_and_leaves_no_payload) {
    const hero misfits[] = {{.mood = MOOD_COUNT},
                            {.path_count = 5},
                            {.name = {'a', 'b', 'c', 'd', 'e', 'f'}},
                            {.skills = {0, 0, 512}},
                            {.path = {{0, 8}}, .path_count = 1}};
    heroes party, nobody;
    assert_ok(heroes_init(&party, fk_heap(), 1));
    assert_ok(heroes_init(&nobody, fk_heap(), 0));
    for (size_t i = 0; i < COUNT_OF(misfits); i++) {
        size_t size;
        heroes_clear(&party);
        assert_ok(heroes_push(&party, misfits[i]));
        fk_bytes block = heroes_bytes(&party), empty = heroes_bytes(&nobody);
        assert_int_equal(fk_encode(heroes_type(), block, out, sizeof out, &size, NULL),
                         FK_TOO_LARGE);
        assert_int_equal(out[13], 0);
        assert_int_equal(
            fk_encode_delta(heroes_type(), empty, block, fk_heap(), out, sizeof out, &size, NULL),
            FK_TOO_LARGE);
        assert_int_equal(out[0], 0);
    }
    heroes_at(&party, 0)->path_count = 5;
    assert_int_equal(heroes_check(&party), FK_CORRUPT);
    heroes_free(&party);
    heroes_free(&nobody);
}

#define FK_NAME visits
#define FK_KEY spot
#define FK_KEY_SCHEMA spot_schema
#include <firkin/set.h>

TEST(keys_are_never_quantized) {
    const spot keys[] = {{0.5F, 0}, {0.5001F, 0}, {0.5F, 1}};
    visits set;
    assert_ok(visits_init(&set, fk_heap(), 0));
    assert_ok(visits_add_many(&set, keys, 3));
    assert_ok(receive(fk_decode, visits_base(&set), payload_of(visits_base(&set), NULL), fk_heap(),
                      NULL));
    assert_int_equal(visits_count(&set), 3);
    for (size_t i = 0; i < COUNT_OF(keys); i++) assert_true(visits_contains(&set, keys[i]));
    visits_free(&set);
}

TEST(a_count_that_the_bytes_cannot_hold_allocates_nothing) {
    FOR_EACH_KIND(kind) {
        strict_host host = {0};
        fk_container target = make_sample(kind, strict_allocator(&host), 2);
        size_t requests = host.requests;
        fk_bytes many = BYTES(0, 0, 0, 1, 0, 0, 0, 0, 20, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0);
        fk_bytes vacant = BYTES(0, 0, 0, 0, 0, 0, 0, 0, 20, 0, 0, 0, 0, 1, 0, 0, 255, 255, 255, 1);
        assert_int_equal(receive(fk_decode, &target, many, strict_allocator(&host), NULL),
                         FK_CORRUPT);
        assert_int_equal(receive(fk_decode, &target, vacant, strict_allocator(&host), NULL),
                         FK_CORRUPT);
        assert_int_equal(host.requests, requests);
        fk_container_free(&target);
    }
}

TEST(nothing_grows_past_the_callers_limit) {
    FOR_EACH_KIND(kind) {
        fk_container source = make_sample(kind, fk_heap(), 200),
                     empty = make_sample(kind, fk_heap(), 0);
        for (int is_delta = 0; is_delta < 2; is_delta++) {
            fk_bytes input = is_delta ? delta_of(&empty, &source, NULL) : payload_of(&source, NULL);
            fk_status status = FK_TOO_LARGE;
            size_t limit = 50;
            for (; status == FK_TOO_LARGE; limit += limit / 2) {
                fk_arena arena;
                fk_container target = make_sample(kind, fk_heap(), 0);
                size_t before = fk_container_bytes(&target).size;
                void *room = malloc(limit + 200);
                fk_arena_init_buffer(&arena, room, limit + 200);
                status =
                    receive(is_delta ? fk_apply_delta : fk_decode, &target, input,
                            fk_arena_allocator(&arena), &(fk_codec_options){.max_bytes = limit});
                assert_true(fk_container_bytes(&target).size <= fk_max_size(limit, before));
                fk_arena_free(&arena);
                free(room);
                fk_container_free(&target);
            }
            assert_ok(status);
            assert_true(limit > 150);
        }
        fk_container_free(&source);
        fk_container_free(&empty);
    }
}

TEST(sparse_values_cannot_claim_memory_out_of_proportion) {
    fk_field bytes = {"bytes", FK_DATA_CHAR, 4, 1, .length = 1 << 20, .count_size = 4};
    fk_schema blob = {"blob", 4 + (1 << 20), 4, &bytes, 1, .defaults = NULL};
    fk_field value = fk_field_of_schema(&blob);
    fk_type type;
    fk_container blobs;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_container_init(&blobs, &type, fk_heap(), 0));
    // What is there already gives the next input no more credit.
    assert_ok(fk_container_reserve(&blobs, 4));
    unsigned char delta[105] = {1, 0, 1, 100};
    assert_int_equal(receive(fk_apply_delta, &blobs, (fk_bytes){delta, 105}, fk_heap(), NULL),
                     FK_TOO_LARGE);
    unsigned char payload[116] = {100, 0, 0, 0, 0, 0, 0, 0, 116, 0, 0, 0, 0, 1};
    assert_int_equal(receive(fk_decode, &blobs, (fk_bytes){payload, 116}, fk_heap(), NULL),
                     FK_TOO_LARGE);
    bytes.is_unsent = true;
    assert_int_equal(receive(fk_decode, &blobs, (fk_bytes){payload, 116}, fk_heap(), NULL),
                     FK_INVALID);
    fk_container_free(&blobs);
}

TEST(an_any_maps_structs_have_to_be_listed_on_both_sides) {
    fk_any_map sent, received;
    assert_ok(fk_any_map_init(&sent, fk_heap(), 0));
    assert_ok(fk_any_map_init(&received, fk_heap(), 0));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&sent, "home", spot, &(spot){100, -2}));
    size_t size;
    assert_int_equal(
        fk_encode(fk_any_map_type(), fk_any_map_bytes(&sent), out, sizeof out, &size, NULL),
        FK_NOT_FOUND);
    fk_codec_options options = {.schemas = (const fk_schema *[]){&spot_schema}, .schema_count = 1};
    fk_bytes payload = payload_of(&sent.base, &options);
    assert_int_equal(receive(fk_decode, &received.base, payload, fk_heap(), NULL), FK_MISMATCH);
    assert_ok(receive(fk_decode, &received.base, payload, fk_heap(), &options));
    spot home = {0};
    assert_ok(FK_ANY_MAP_GET_STRUCT(&received, "home", spot, &home));
    assert_true(home.x == 100);
    assert_int_equal(home.floor, -2);
    fk_any_map_free(&sent);
    fk_any_map_free(&received);
}

static fk_status encode_one(fk_field value, fk_mode mode, size_t *size) {
    fk_type type;
    fk_container array;
    const hero zeros = {0};
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_container_init(&array, &type, fk_heap(), 0));
    assert_ok(fk_container_put(&array, &(uint32_t){0}, &zeros));
    fk_status status = fk_encode(&type, fk_container_bytes(&array), out, sizeof out, size,
                                 &(fk_codec_options){.mode = mode});
    fk_container_free(&array);
    return status;
}

TEST(raw_mode_copies_numbers_and_refuses_the_rest) {
    // Each takes so many bytes in field mode, and is refused in raw mode or takes its size.
    static const struct {
        size_t number, size;
        bool is_raw;
    } cases[] = {{0, 1, true},  {1, 3, true},  {2, 1, true},  {3, 1, true},   {4, 8, true},
                 {5, 1, false}, {6, 1, false}, {7, 3, false}, {12, 8, false}, {13, 8, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fk_field field = hero_fields[cases[i].number];
        size_t size = 0;
        assert_ok(encode_one(field, FK_MODE_FIELD, &size));
        assert_int_equal(size, 16 + cases[i].size);
        assert_int_equal(encode_one(field, FK_MODE_RAW, &size),
                         cases[i].is_raw ? FK_OK : FK_INVALID);
        assert_int_equal(size, cases[i].is_raw ? 16 + field.size : 0);
    }
    assert_int_equal(FK_MODE_RAW_FOR(levels), FK_MODE_RAW);
}

TEST(only_a_member_can_be_unsent) {
    fk_type type;
    assert_int_equal(fk_type_init(&type, FK_KIND_ARRAY, NULL, &hero_fields[11]), FK_INVALID);
}

TEST(borrowed_bytes_receive_what_fits) {
    FOR_EACH_KIND(kind) {
        fk_container small = make_sample(kind, fk_heap(), 5),
                     large = make_sample(kind, fk_heap(), 200);
        fk_container owner = make_sample(kind, fk_heap(), 20), view;
        fk_bytes block = fk_container_bytes(&owner);
        assert_ok(fk_container_open_const(&view, owner.type, block));
        assert_int_equal(receive(fk_decode, &view, payload_of(&small, NULL), fk_heap(), NULL),
                         FK_INVALID);
        assert_ok(fk_container_open(&view, owner.type, fk_no_allocator(), owner.block, block.size));
        assert_int_equal(receive(fk_decode, &view, payload_of(&large, NULL), fk_heap(), NULL),
                         FK_FULL);
        assert_ok(receive(fk_decode, &view, payload_of(&small, NULL), fk_heap(), NULL));
        assert_string_equal(difference_of(&view, &small, NULL), "");
        fk_container_free(&small);
        fk_container_free(&large);
        fk_container_free(&owner);
    }
}

TEST(set_has_keys_alone) {
    word_set set;
    assert_ok(word_set_init(&set, fk_heap(), 0));
    assert_ok(word_set_add_many(&set, (uint64_t[]){0, UINT64_MAX}, 2));
    fk_bytes payload = payload_of(word_set_base(&set), NULL);
    assert_int_equal(payload.size, 16 + 2 * 8);
    word_set_clear(&set);
    assert_ok(fk_decode(word_set_base(&set), payload, fk_heap(), NULL));
    assert_true(word_set_contains(&set, 0));
    assert_true(word_set_contains(&set, UINT64_MAX));
    word_set_free(&set);
}

#define FK_NAME undescribed
#define FK_KEY int
#define FK_VALUE shot
#include <firkin/map.h>

#define FK_NAME borrowed
#define FK_KEY const char *
#include <firkin/set.h>

static const fk_field twice_fields[] = {FK_FIELD_F32(spot, x), FK_FIELD_F32(spot, x)};
static const fk_schema twice_schema = {"twice", sizeof(spot), 0, twice_fields, 2, .defaults = NULL};

#define FK_NAME listed_twice
#define FK_VALUE spot
#define FK_VALUE_SCHEMA twice_schema
#include <firkin/array.h>

TEST(types_that_cannot_travel_are_invalid) {
    const fk_type types[] = {*undescribed_type(), *borrowed_type(), *listed_twice_type()};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        fk_container container;
        size_t size;
        assert_ok(fk_container_init(&container, &types[i], fk_heap(), 0));
        assert_int_equal(fk_encode(&types[i], fk_container_bytes(&container), out, 99, &size, NULL),
                         FK_INVALID);
        assert_int_equal(fk_decode(&container, (fk_bytes){two_shots, 16}, fk_heap(), NULL),
                         FK_INVALID);
        fk_container_free(&container);
    }
}

TEST(keys_of_an_odd_size_come_before_their_values) {
    static const fk_field three = {"three", FK_DATA_UNSIGNED, .size = 1, .length = 3};
    static const fk_schema triple = {"triple", 3, 1, &three, 1, .defaults = NULL};
    const fk_field key = fk_field_of_schema(&triple), value = {.kind = FK_DATA_UNSIGNED, .size = 1};
    fk_type type;
    fk_container map;
    assert_ok(fk_type_init(&type, FK_KIND_ORDERED_MAP, &key, &value));
    assert_ok(fk_container_init(&map, &type, fk_heap(), 0));
    assert_ok(fk_container_put(&map, "abc", "1"));
    assert_ok(fk_container_put(&map, "def", "2"));
    const fk_bytes payload = payload_of(&map, NULL);
    assert_memory_equal((const char *)payload.data + payload.size - 8, "abcdef12", 8);
    fk_container_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(payload_has_the_documented_bytes),
        cmocka_unit_test(decoding_replaces_the_entries_and_zeroes_unlisted_members),
        cmocka_unit_test(size_depends_on_the_count_alone),
        cmocka_unit_test(small_buffer_reports_the_size_needed),
        cmocka_unit_test(integer_too_wide_for_its_field_is_an_error),
        cmocka_unit_test(bad_bytes_are_refused_and_change_nothing),
        cmocka_unit_test(any_value_that_does_not_fit_is_an_error_and_leaves_no_payload),
        cmocka_unit_test(keys_are_never_quantized),
        cmocka_unit_test(a_count_that_the_bytes_cannot_hold_allocates_nothing),
        cmocka_unit_test(nothing_grows_past_the_callers_limit),
        cmocka_unit_test(sparse_values_cannot_claim_memory_out_of_proportion),
        cmocka_unit_test(an_any_maps_structs_have_to_be_listed_on_both_sides),
        cmocka_unit_test(raw_mode_copies_numbers_and_refuses_the_rest),
        cmocka_unit_test(only_a_member_can_be_unsent),
        cmocka_unit_test(borrowed_bytes_receive_what_fits),
        cmocka_unit_test(set_has_keys_alone),
        cmocka_unit_test(types_that_cannot_travel_are_invalid),
        cmocka_unit_test(keys_of_an_odd_size_come_before_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
