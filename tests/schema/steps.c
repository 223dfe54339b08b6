// Values are handled alike whether or not their struct's steps fit the codec's buffer.
#include "schema/steps.h"
#include "support/support.h"

#include <firkin/codec.h>

#include <stdio.h>

typedef struct point {
    float x, y;
} point;

static const fk_field point_fields[] = {FK_FIELD_F32(point, x), FK_FIELD_F32(point, y)};
FK_SCHEMA(point, point_fields);

typedef struct mover {
    point path[2];
    uint32_t id;
    uint16_t secret;
    bool is_alive;
    uint8_t team;
    float health;
} mover;

static const fk_field mover_fields[] = {
    FK_FIELD_ARRAY(mover, path, STRUCT(point)),
    FK_FIELD_U32(mover, id),
    FK_FIELD_UNSENT(mover, secret, U16),
    FK_FIELD_BOOL(mover, is_alive),
    FK_FIELD_U8(mover, team),
    FK_FIELD_QUANTIZED(mover, health, 0, 255, 8),
};
FK_SCHEMA(mover, mover_fields);

static void assert_runs(unsigned form, const uint32_t *sizes, size_t count) {
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_field field = fk_field_of_schema(&mover_schema);
    const fk_step *whole = fk_compile(&field, form, &room), *m = NULL;
    fk_lone_step spare;
    for (size_t i = 0; i < count; i++) {
        m = fk_next_run(whole, m, &spare);
        assert_non_null(m);
        assert_int_equal(m->run_size, sizes[i]);
    }
    assert_null(fk_next_run(whole, m, &spare));
}

TEST(neighbouring_plain_fields_are_joined) {
    assert_runs(0, (const uint32_t[]){20, 0, 1, 0}, 4);
    assert_runs(FK_FORM_EXACT, (const uint32_t[]){22, 0, 5}, 3);
    assert_runs(FK_FORM_EXACT | FK_FORM_UNCHECKED, (const uint32_t[]){sizeof(mover)}, 1);
}

enum { MOST_MOVERS = 40, SENT_SIZE = 23 };

static mover mover_number(uint32_t i) {
    return (mover){{{1, 2}, {3, (float)i}}, i, 77, i % 2, 9, (float)i};
}

static fk_container array_of(const fk_type *type, const mover *movers) {
    fk_container array;
    assert_ok(fk_container_init(&array, type, fk_heap(), 1));
    assert_ok(fk_container_put(&array, &(uint32_t){0}, movers));
    return array;
}

static void check_struct_of(uint32_t count) {
    static char names[MOST_MOVERS][8];
    static fk_field fields[MOST_MOVERS];
    static mover movers[MOST_MOVERS];
    static unsigned char bytes[FK_PAYLOAD_HEADER_SIZE + SENT_SIZE * MOST_MOVERS];
    for (uint32_t i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof names[i], "m%u", (unsigned)i % 100);
        fields[i] = fk_field_of_schema(&mover_schema);
        fields[i].name = names[i];
        fields[i].offset = i * (uint32_t)sizeof(mover);
        movers[i] = mover_number(i);
    }
    const fk_schema schema = {"crowd",         count * (uint32_t)sizeof(mover), 0, fields, count,
                              .defaults = NULL};
    const fk_field value = fk_field_of_schema(&schema);
    fk_type type;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    fk_container before = array_of(&type, movers);

    size_t size;
    assert_ok(fk_encode(&type, fk_container_bytes(&before), bytes, sizeof bytes, &size, NULL));
    assert_int_equal(size, FK_PAYLOAD_HEADER_SIZE + SENT_SIZE * count);
    for (size_t i = 0; i < count; i++) {
        const unsigned char *sent = bytes + FK_PAYLOAD_HEADER_SIZE + SENT_SIZE * i;
        assert_memory_equal(sent, &movers[i], 20);
        assert_memory_equal(sent + 20, ((const unsigned char[]){i % 2, 9, (unsigned char)i}), 3);
    }
    fk_container received = array_of(&type, movers);
    assert_ok(fk_decode(&received, (fk_bytes){bytes, size}, fk_heap(), NULL));

    movers[count - 1].health = 200;
    fk_container after = array_of(&type, movers);
    assert_ok(fk_encode_delta(&type, fk_container_bytes(&before), fk_container_bytes(&after),
                              fk_heap(), bytes, sizeof bytes, &size, NULL));
    // The header and the op, the two masks and the level, and the end.
    assert_int_equal(size, 7 + (count + 7) / 8 + 2 + 1);
    assert_ok(fk_apply_delta(&received, (fk_bytes){bytes, size}, fk_heap(), NULL));
    fk_walk at;
    assert_true(fk_block_find(&type, fk_container_bytes(&received), &(uint32_t){0}, &at));
    for (uint32_t i = 0; i < count; i++) movers[i].secret = 0;
    assert_memory_equal(at.value, movers, schema.size);

    ((unsigned char *)at.value)[schema.size - sizeof(mover) + offsetof(mover, is_alive)] = 2;
    assert_int_equal(fk_block_verify(&type, fk_container_bytes(&received)), FK_CORRUPT);
    fk_container_free(&before);
    fk_container_free(&after);
    fk_container_free(&received);
}

TEST(structs_on_both_sides_of_the_buffers_size_give_the_documented_bytes) {
    assert_true(MOST_MOVERS *
                    fk_step_count(&(fk_field){.kind = FK_DATA_STRUCT, .schema = &mover_schema}) >
                2 * sizeof(fk_step_buffer) / sizeof(fk_step));
    for (uint32_t count = 1; count <= MOST_MOVERS; count++) check_struct_of(count);
}

TEST(type_whose_kind_was_changed_is_refused) {
    const fk_field word = {.kind = FK_DATA_UNSIGNED, .size = 4};
    fk_type type;
    fk_container container;
    uint64_t hash;
    assert_ok(fk_type_init(&type, FK_KIND_MAP, &word, &word));
    type.kind = FK_KIND_MULTIMAP;
    assert_int_equal(fk_container_init(&container, &type, fk_heap(), 0), FK_INVALID);
    assert_int_equal(fk_protocol_hash(&type, &hash, NULL), FK_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbouring_plain_fields_are_joined),
        cmocka_unit_test(structs_on_both_sides_of_the_buffers_size_give_the_documented_bytes),
        cmocka_unit_test(type_whose_kind_was_changed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
