// Types with which something would be lost or leak are refused.
#include "support/support.h"

#include "support/forgetful.h"

#include <firkin/any_map.h>
#include <firkin/save.h>

#define FK_NAME hoard
#define FK_VALUE loot
#define FK_VALUE_SCHEMA loot_schema
#include <firkin/array.h>

typedef struct login {
    uint32_t user, password;
} login;
static const fk_field login_fields[] = {FK_FIELD_U32(login, user),
                                        FK_FIELD_UNSENT(login, password, U32)};
FK_SCHEMA(login, login_fields);

typedef struct visit {
    login by;
} visit;
static const fk_field visit_fields[] = {FK_FIELD_STRUCT(visit, by, login)};
FK_SCHEMA(visit, visit_fields);

#define FK_NAME visits
#define FK_KEY visit
#define FK_KEY_SCHEMA visit_schema
#include <firkin/set.h>

static void assert_cannot_be_sent(const fk_container *empty, const fk_container *full,
                                  const fk_codec_options *options) {
    unsigned char out[256];
    size_t size;
    const fk_bytes before = fk_container_bytes(empty), after = fk_container_bytes(full);
    assert_int_equal(fk_encode(full->type, after, out, sizeof out, &size, options), FK_INVALID);
    assert_int_equal(
        fk_encode_delta(full->type, before, after, fk_heap(), out, sizeof out, &size, options),
        FK_INVALID);
}

TEST(a_struct_with_a_gap_is_not_registered_saved_sent_or_hashed) {
    fk_world *world;
    fk_component id;
    fk_save *save;
    fk_problem problem;
    hoard empty, full;
    uint64_t checksum;
    assert_ok(hoard_init(&empty, fk_heap(), 0));
    assert_ok(hoard_init(&full, fk_heap(), 0));
    assert_ok(hoard_push(&full, (loot){.hp = 1, .gold = 2}));
    assert_cannot_be_sent(&empty.base, &full.base, NULL);
    assert_int_equal(fk_checksum(hoard_type(), hoard_bytes(&full), &checksum, NULL), FK_INVALID);

    const fk_named_container named = {"hoard", hoard_type(), .block = hoard_bytes(&full)};
    assert_int_equal(fk_save_create(&save, &(fk_save_contents){NULL, &named, .container_count = 1},
                                    fk_heap(), &problem),
                     FK_INVALID);
    assert_non_null(strstr(problem.text, "loot does not list the member at offset 12"));

    assert_ok(fk_world_create(&world, NULL));
    assert_int_equal(
        fk_world_register(world, &(fk_component_options){"loot", .schema = &loot_schema}, &id),
        FK_INVALID);
    fk_world_free(world);
    hoard_free(&empty);
    hoard_free(&full);
}

TEST(nor_is_it_sent_in_an_any_map) {
    const fk_schema *const listed[] = {&loot_schema};
    fk_any_map empty, full;
    assert_ok(fk_any_map_init(&empty, fk_heap(), 0));
    assert_ok(fk_any_map_init(&full, fk_heap(), 0));
    assert_ok(fk_any_map_put_struct(&full, "chest", &loot_schema, &(loot){.gold = 2}));
    assert_cannot_be_sent(&empty.base, &full.base,
                          &(fk_codec_options){.schemas = listed, .schema_count = 1});
    fk_any_map_free(&empty);
    fk_any_map_free(&full);
}

TEST(a_gap_that_is_asked_for_is_sent_and_its_payload_is_received_without_asking) {
    fk_schema lossy = loot_schema;
    lossy.allows_gaps = true;
    const fk_field value = fk_field_of_schema(&lossy);
    fk_type type;
    fk_container sender;
    hoard receiver;
    unsigned char out[256];
    size_t size;
    assert_ok(fk_type_init(&type, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_container_init(&sender, &type, fk_heap(), 0));
    assert_ok(fk_container_put(&sender, &(uint32_t){0}, &(loot){.hp = 7}));
    assert_ok(fk_encode(&type, fk_container_bytes(&sender), out, sizeof out, &size, NULL));
    assert_ok(hoard_init(&receiver, fk_heap(), 0));
    assert_ok(fk_decode(&receiver.base, (fk_bytes){out, size}, fk_heap(), NULL));
    assert_int_equal(hoard_at(&receiver, 0)->hp, 7);
    hoard_free(&receiver);
    fk_container_free(&sender);
}

TEST(a_key_with_an_unsent_field_is_not_sent) {
    visits empty, full;
    fk_problem problem;
    assert_ok(visits_init(&empty, fk_heap(), 0));
    assert_ok(visits_init(&full, fk_heap(), 0));
    assert_ok(visits_add(&full, (visit){{1, 2}}));
    assert_cannot_be_sent(&empty.base, &full.base, NULL);

    fk_component_options options = {"visits", .type = visits_type()};
    assert_ok(fk_component_check(&options, NULL));
    options.send = FK_SEND_OWNER;
    assert_int_equal(fk_component_check(&options, &problem), FK_INVALID);
    assert_non_null(strstr(problem.text, "field password is unsent"));
    visits_free(&empty);
    visits_free(&full);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_member_that_could_be_padding_is_a_gap),
        cmocka_unit_test(real_padding_is_none),
        cmocka_unit_test(a_struct_with_a_gap_is_not_registered_saved_sent_or_hashed),
        cmocka_unit_test(nor_is_it_sent_in_an_any_map),
        cmocka_unit_test(
            a_gap_that_is_asked_for_is_sent_and_its_payload_is_received_without_asking),
        cmocka_unit_test(a_key_with_an_unsent_field_is_not_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
