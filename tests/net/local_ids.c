// The id of one of the server's local entities would name one of the client's own.
#include "support/party.h"

#include <firkin/any_map.h>

typedef struct pair {
    fk_entity ends[2];
} pair;
static const fk_field pair_fields[] = {FK_FIELD_ARRAY(pair, ends, ENTITY)};
FK_SCHEMA(pair, pair_fields);
FK_COMPONENT(pair);

#define FK_NAME foes
#define FK_VALUE fk_entity
#include <firkin/array.h>

#define FK_NAME ropes
#define FK_KEY pair
#define FK_KEY_SCHEMA pair_schema
#define FK_VALUE fk_entity
#include <firkin/multimap.h>

#define FK_NAME threats
#define FK_KEY fk_entity
#define FK_VALUE uint32_t
#define FK_COLUMNS(ORDERED, HASHED) HASHED(fk_entity, ally)
#include <firkin/column_map.h>

#define FK_NAME doors
#define FK_KEY fk_entity
#define FK_VALUE fk_entity
#include <firkin/perfect_map.h>

static const fk_component PAIR = {1}, FOES = {2}, ROPES = {3}, THREATS = {4}, DOORS = {5},
                          NOTES = {6};

static party p;
static fk_world *client;
static fk_entity holder, local;

static fk_world *new_world(void) {
    static const fk_schema *const listed[] = {&pair_schema};
    const fk_component_options all[] = {{"pair", &pair_schema, .send = FK_SEND_ALL},
                                        {"foes", .type = foes_type(), .send = FK_SEND_ALL},
                                        {"ropes", .type = ropes_type(), .send = FK_SEND_ALL},
                                        {"threats", .type = threats_type(), .send = FK_SEND_ALL},
                                        {"doors", .type = doors_type(), .send = FK_SEND_ALL},
                                        {"notes", .type = fk_any_map_type(), .send = FK_SEND_ALL,
                                         .schemas = listed, .schema_count = 1}};
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    for (size_t i = 0; i < COUNT_OF(all); i++) registered(world, all[i]);
    return world;
}

static int begin(void **state FK_UNUSED) {
    p = party_in(new_world(), NULL);
    invite_with(&p, client = new_world(), NULL, NULL);
    holder = fk_world_spawn(p.world);
    local = fk_world_spawn_local(p.world);
    return 0;
}

static int end(void **state FK_UNUSED) {
    end_party(&p);
    return 0;
}

TEST(a_field_and_an_element_arrive_null) {
    foes sent, got;
    assert_ok(pair_add_to(p.world, holder, PAIR, (pair){{holder, local}}));
    assert_ok(foes_add_to(&sent, p.world, holder, FOES, NULL));
    assert_ok(foes_append(&sent, (fk_entity[]){local, holder}, 2));
    settle(&p);
    assert_same_entity(pair_on(client, holder, PAIR)->ends[0], holder);
    assert_int_equal(pair_on(client, holder, PAIR)->ends[1].bits, 0);
    assert_ok(foes_on(&got, client, holder, FOES));
    assert_int_equal(foes_at(&got, 0)->bits, 0);
    assert_same_entity(*foes_at(&got, 1), holder);
    assert_same_entity(*foes_at(&sent, 0), local);

    // One local id for another is no change.
    const size_t idle = play_tick(&p, LOSE_NOTHING);
    *foes_at(&sent, 0) = pair_on(p.world, holder, PAIR)->ends[1] = fk_world_spawn_local(p.world);
    assert_in_range(play_tick(&p, LOSE_NOTHING), 1, idle);
    *foes_at(&sent, 0) = holder;
    settle(&p);
    assert_same_entity(*foes_at(&got, 0), holder);
}

TEST(an_entry_whose_key_has_one_does_not_arrive) {
    ropes sent, got;
    const pair shared = {{holder, holder}}, mixed = {{holder, local}};
    assert_ok(ropes_add_to(&sent, p.world, holder, ROPES, NULL));
    assert_ok(ropes_add_many(&sent, (pair[]){mixed, shared, mixed, shared},
                             (fk_entity[]){holder, local, holder, holder}, 4));
    settle(&p);
    assert_ok(ropes_on(&got, client, holder, ROPES));
    assert_int_equal(ropes_count(&got), 2);
    assert_true(ropes_contains_pair(&got, shared, (fk_entity){0}));
    assert_true(ropes_contains_pair(&got, shared, holder));
}

TEST(columns_are_indexed_by_what_arrives) {
    threats sent, got;
    assert_ok(threats_add_to(&sent, p.world, holder, THREATS, NULL));
    assert_ok(threats_put(&sent, holder, 1, (threats_columns){local}));
    assert_ok(threats_put(&sent, local, 2, (threats_columns){holder}));
    settle(&p);
    assert_ok(threats_on(&got, client, holder, THREATS));
    assert_ok(threats_check(&got));
    assert_int_equal(threats_count(&got), 1);
    assert_int_equal(threats_count_ally(&got, (fk_entity){0}), 1);
}

TEST(a_perfect_map_is_built_without_them) {
    doors sent, got;
    assert_ok(doors_build_on(&sent, p.world, holder, DOORS, fk_heap(), (fk_entity[]){local, holder},
                             (fk_entity[]){holder, local}, 2));
    settle(&p);
    assert_ok(doors_on(&got, client, holder, DOORS));
    assert_int_equal(doors_count(&got), 1);
    assert_int_equal(doors_get_or(&got, holder, holder).bits, 0);
}

TEST(an_any_maps_ids_and_structs_are_cleared) {
    fk_any_map sent, got;
    fk_entity entity = holder;
    pair both = {{local, holder}};
    assert_ok(fk_any_map_add_to(&sent, p.world, holder, NOTES, NULL));
    assert_ok(fk_any_map_put_entity(&sent, "one", local));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&sent, "two", pair, &both));
    settle(&p);
    assert_ok(fk_any_map_on(&got, client, holder, NOTES));
    assert_ok(fk_any_map_get_entity(&got, "one", &entity));
    assert_int_equal(entity.bits, 0);
    assert_ok(FK_ANY_MAP_GET_STRUCT(&got, "two", pair, &both));
    assert_int_equal(both.ends[0].bits, 0);
    assert_same_entity(both.ends[1], holder);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_field_and_an_element_arrive_null),
        CASE(an_entry_whose_key_has_one_does_not_arrive),
        CASE(columns_are_indexed_by_what_arrives),
        CASE(a_perfect_map_is_built_without_them),
        CASE(an_any_maps_ids_and_structs_are_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
