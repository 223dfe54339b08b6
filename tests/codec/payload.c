#include "support/hosts.h"
#include "support/stamps.h"
#include "support/support.h"

#include <firkin/codec.h>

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
FK_SCHEMA(shot, shot_fields);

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

static fk_bytes encoded(fk_container *container) {
    size_t size = 0;
    assert_ok(fk_encode(container->type, fk_container_bytes(container), out, sizeof out, &size));
    return (fk_bytes){out, size};
}

static shots one_shot(shot value) {
    shots map;
    assert_ok(shots_init(&map, fk_heap(), 2));
    assert_ok(shots_put(&map, 7, value));
    return map;
}

TEST(payload_has_the_documented_bytes) {
    shots map = one_shot((shot){63, -0.0F, 5, 99});
    assert_ok(shots_put(&map, 0x102, (shot){-64, 1.5F, 0xFFFFF, 99}));
    assert_same_bytes(encoded(shots_base(&map)), (fk_bytes){two_shots, sizeof two_shots});
    shots_free(&map);
}

TEST(decoding_replaces_the_entries_and_zeroes_unlisted_members) {
    shots map = one_shot((shot){1, 1, 1, 1});
    assert_ok(shots_put(&map, 8, (shot){0}));
    assert_ok(fk_decode(shots_base(&map), (fk_bytes){two_shots, sizeof two_shots}, fk_heap()));
    assert_int_equal(shots_count(&map), 2);
    shot first = shots_get_or(&map, 0x102, (shot){0}), second = shots_get_or(&map, 7, (shot){0});
    assert_true(first.angle == -64 && first.speed == 1.5F && first.ammo == 0xFFFFF);
    assert_true(second.angle == 63 && second.ammo == 5 && second.unlisted == 0);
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
        fk_bytes payload = encoded(levels_base(&map));
        assert_int_equal(payload.size, 16 + 256 * (4 + 1));
        assert_ok(fk_decode(levels_base(&copy), payload, fk_heap()));
        assert_int_equal(levels_count(&copy), 256);
        for (int32_t key = -512; key < 512; key += 4)
            assert_int_equal(levels_get_or(&copy, key, 1), (uint8_t)key);

        levels_clear(&map);
        payload = encoded(levels_base(&map));
        assert_int_equal(payload.size, 16);
        assert_ok(fk_decode(levels_base(&copy), payload, fk_heap()));
        assert_true(levels_is_empty(&copy));
        levels_free(&map);
        levels_free(&copy);
    }
}

TEST(small_buffer_reports_the_size_needed) {
    shots map = one_shot((shot){0});
    size_t size = 0;
    assert_int_equal(fk_encode(shots_type(), shots_bytes(&map), NULL, 0, &size), FK_FULL);
    assert_int_equal(size, 26);
    assert_int_equal(fk_encode(shots_type(), shots_bytes(&map), out, 25, &size), FK_FULL);
    assert_int_equal(fk_encode(levels_type(), shots_bytes(&map), out, 99, &size), FK_MISMATCH);
    shots_free(&map);
}

TEST(integer_too_wide_for_its_field_is_an_error) {
    const shot wide[] = {{.angle = 64}, {.angle = -65}, {.angle = 256}, {.ammo = 1 << 20}};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        shots map = one_shot(wide[i]);
        size_t size = 0;
        assert_int_equal(fk_encode(shots_type(), shots_bytes(&map), out, 99, &size), FK_TOO_LARGE);
        shots_free(&map);
    }
}

static void assert_refused(shots *map, fk_bytes payload, fk_allocator scratch, fk_status wanted) {
    fk_bytes before = shots_bytes(map);
    before.data = copy_of(before);
    assert_int_equal(fk_decode(shots_base(map), payload, scratch), wanted);
    assert_same_bytes(shots_bytes(map), before);
    free((void *)before.data);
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
        assert_refused(&map, (fk_bytes){bytes, sizeof two_shots}, fk_heap(), edits[i].status);
    }
    memcpy(bytes, two_shots, sizeof two_shots);
    for (size_t size = 0; size <= sizeof bytes; size++)
        if (size != sizeof two_shots)
            assert_refused(&map, (fk_bytes){bytes, size}, fk_heap(), FK_CORRUPT);
    shots_free(&map);
}

TEST(lack_of_room_at_any_point_changes_nothing) {
    fk_bytes payload = {two_shots, sizeof two_shots};
    strict_host host = {0};
    shots map;
    assert_ok(shots_init_with(&map, fk_heap(), &(fk_options){.capacity = 1, .fixed = true}));
    assert_refused(&map, payload, fk_heap(), FK_FULL);
    shots_free(&map);

    assert_ok(shots_init(&map, strict_allocator(&host), 1));
    assert_ok(shots_put(&map, 1, (shot){0}));
    host.is_rationed = true;
    for (size_t ration = 0; ration < 3; ration++) {
        host.ration = ration;
        assert_refused(&map, payload, strict_allocator(&host), FK_NO_MEMORY);
        assert_int_equal(host.live_blocks, 1);
    }
    host.ration = 3;
    assert_ok(fk_decode(shots_base(&map), payload, strict_allocator(&host)));
    shots_free(&map);
}

#define FK_NAME switches
#define FK_KEY fk_string32
#define FK_VALUE bool
#include <firkin/map.h>

TEST(text_and_bools_have_one_encoding) {
    switches map;
    assert_ok(switches_init(&map, fk_heap(), 0));
    assert_ok(switches_put(&map, (fk_string32){"door"}, true));
    fk_bytes payload = encoded(switches_base(&map));
    assert_int_equal(payload.size, 16 + 32 + 1);
    assert_ok(fk_decode(switches_base(&map), payload, fk_heap()));
    assert_true(switches_get_or(&map, (fk_string32){"door"}, false));
    out[16 + 32] = 2;
    assert_int_equal(fk_decode(switches_base(&map), payload, fk_heap()), FK_CORRUPT);
    out[16 + 32] = 1;
    out[16 + 9] = 'x';
    assert_int_equal(fk_decode(switches_base(&map), payload, fk_heap()), FK_CORRUPT);
    switches_free(&map);
}

TEST(set_has_keys_alone) {
    word_set set;
    assert_ok(word_set_init(&set, fk_heap(), 0));
    assert_ok(word_set_add_many(&set, (uint64_t[]){0, UINT64_MAX}, 2));
    fk_bytes payload = encoded(word_set_base(&set));
    assert_int_equal(payload.size, 16 + 2 * 8);
    word_set_clear(&set);
    assert_ok(fk_decode(word_set_base(&set), payload, fk_heap()));
    assert_true(word_set_contains(&set, 0) && word_set_contains(&set, UINT64_MAX));
    word_set_free(&set);
}

#define FK_NAME undescribed
#define FK_KEY int
#define FK_VALUE shot
#include <firkin/map.h>

#define FK_NAME borrowed
#define FK_KEY const char *
#include <firkin/set.h>

TEST(types_that_cannot_travel_are_invalid) {
    const fk_type types[] = {*undescribed_type(), *borrowed_type()};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        fk_container container;
        size_t size;
        assert_ok(fk_container_init(&container, &types[i], fk_heap(), 0));
        assert_int_equal(fk_encoded_size(&types[i], fk_container_bytes(&container), &size),
                         FK_INVALID);
        assert_int_equal(fk_decode(&container, (fk_bytes){two_shots, 16}, fk_heap()), FK_INVALID);
        fk_container_free(&container);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(payload_has_the_documented_bytes),
        cmocka_unit_test(decoding_replaces_the_entries_and_zeroes_unlisted_members),
        cmocka_unit_test(size_depends_on_the_count_alone),
        cmocka_unit_test(small_buffer_reports_the_size_needed),
        cmocka_unit_test(integer_too_wide_for_its_field_is_an_error),
        cmocka_unit_test(bad_bytes_are_refused_and_change_nothing),
        cmocka_unit_test(lack_of_room_at_any_point_changes_nothing),
        cmocka_unit_test(text_and_bools_have_one_encoding),
        cmocka_unit_test(set_has_keys_alone),
        cmocka_unit_test(types_that_cannot_travel_are_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
