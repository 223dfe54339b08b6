// Containers of every kind between a server and a client: their old states, and their escapes.
#include "support/hosts.h"
#include "support/guild.h"
#include "support/wire.h"

#include <firkin/any_map.h>

#include <math.h>
#include <stdio.h>

static const fk_component HELD = {1};

static fk_world *world_holding(fk_component_options options) {
    fk_world *world;
    assert_ok(fk_world_create(&world, NULL));
    registered(world, options);
    return world;
}

static party party_holding(fk_component_options options) {
    party p = party_in(world_holding(options), NULL);
    invite_with(&p, world_holding(options), NULL, NULL);
    return p;
}

static fk_container held_in(const fk_world *world, const fk_type *type) {
    fk_container view;
    assert_ok(fk_container_on(&view, type, world, fk_singleton(), HELD));
    return view;
}

static void drop_events(const guest *g) {
    for (fk_event event; fk_client_event(g->client, &event);) continue;
}

TEST(every_kind_follows_small_edits_from_baselines_of_any_age) {
    setup s;
    for (uint64_t seed = 0; seed < 6; seed += 2) FOR_EACH_SETUP(&s, seed) {
            party p = party_holding(component_of(&s, "held"));
            edit_state_on(&s, p.world, fk_singleton(), HELD, 300);
            for (int tick = 0; tick < 60; tick++) {
                fk_container held = held_in(p.world, &s.type);
                if (tick == 20 && seed == 2) (void)fk_container_reserve(&held, 3000);
                if (tick == 40 && seed == 2) (void)fk_container_shrink(&held);
                edit_state_on(&s, p.world, fk_singleton(), HELD, roll(&s.rng, 3));
                play_tick(&p, roll(&s.rng, 8) ? LOSE_ACKS + roll(&s.rng, 2) : LOSE_NOTHING);
                drop_events(p.guests);
                if (fk_client_current_tick(p.guests->client) == fk_server_current_tick(p.server))
                    assert_replicated(p.guests->world, p.world, fk_singleton(), HELD);
            }
            settle(&p);
            assert_replicated(p.guests->world, p.world, fk_singleton(), HELD);
            const fk_container got = held_in(p.guests->world, &s.type);
            assert_ok(fk_container_check(&got));
            end_party(&p);
        }
}

TEST(edits_far_apart_in_a_large_array_cost_a_few_dozen_bytes) {
    party p =
        party_holding((fk_component_options){"held", .type = ints_type(), .send = FK_SEND_ALL});
    ints array;
    assert_ok(ints_add_to(&array, p.world, fk_singleton(), HELD, NULL));
    for (int32_t i = 0; i < 30000; i++) assert_ok(ints_push(&array, i));
    settle(&p);
    ints_remove(&array, 100);
    assert_ok(ints_insert(&array, 15000, -1));
    ints_remove(&array, 29000);
    assert_in_range(play_tick(&p, LOSE_NOTHING), 1, 48);
    assert_replicated(p.guests->world, p.world, fk_singleton(), HELD);
    end_party(&p);
}

// Old states

FK_STRUCT(rank, (uint32_t, score), (uint32_t, team), (uint32_t, timer, UNSENT));
FK_STRUCT(ranked_row, (rank, value), (uint32_t, team));

typedef enum habit { MOVES, MOVES_IN_SPARE_ROOM, MOVES_OR_TIMES, SORTS, SOMETIMES_SORTS } habit;

enum { RANKED = 3000 };

static void put_ranked(fk_container *map, uint32_t key, uint32_t score, uint32_t timer) {
    assert_ok(fk_container_put(map, &key, &(ranked_row){{score, 0, timer}, key % 50}));
}

// Sorting brings a new entry to the front, which shifts all the others.
static void follow_habit(fk_container *map, habit how, uint32_t tick) {
    if (how == SORTS || (how == SOMETIMES_SORTS && tick % 3 == 0)) {
        assert_ok(fk_container_clear(map));
        for (uint32_t key = RANKED + tick + 1; key-- > 0;) put_ranked(map, key, 0, 0);
    } else if (how == SOMETIMES_SORTS || (how == MOVES_OR_TIMES && tick % 2)) {
        put_ranked(map, 2000, how == SOMETIMES_SORTS ? tick : 0, tick);
    } else {
        assert_ok(fk_container_remove(map, &tick));
        put_ranked(map, tick, 1, 0);
    }
}

enum { ACK_DELAY = 50 };

// The acknowledgement that the server gets is the one of ACK_DELAY ticks ago.
static void play_with_late_acks(const party *p, packet *acks) {
    assert_ok(fk_server_tick(p->server));
    for (packet sent; (sent = next_packet(p, p->guests)).size > 0;)
        assert_ok(hand_to_client(p->guests, &sent));
    packet *ack = &acks[fk_server_current_tick(p->server) % ACK_DELAY];
    if (ack->size) assert_ok(hand_to_server(p, p->guests, ack));
    *ack = next_ack(p->guests);
}

static void assert_old_states_stay_small(const fk_type *type, habit how) {
    const fk_component_options options = {"held", .type = type, .send = FK_SEND_ALL};
    meter meters[2] = {{0}, {0}};
    party p = {world_holding(options), .guests = {{.world = world_holding(options)}},
               .guest_count = 1};
    assert_ok(fk_server_create(&p.server, p.world, metered(&meters[0]), NULL));
    assert_ok(fk_client_create(&p.guests->client, p.guests->world, metered(&meters[1]),
                               &(fk_client_options){.ignores_events = true}));
    assert_ok(fk_server_join(p.server, NULL, &p.guests->peer));
    fk_container map;
    assert_ok(fk_container_add_to(&map, type, p.world, fk_singleton(), HELD, NULL));
    for (uint32_t key = RANKED; key-- > 0;) put_ranked(&map, key, 0, 0);
    const size_t block = fk_container_bytes(&map).size;
    if (how == MOVES_IN_SPARE_ROOM) assert_ok(fk_container_reserve(&map, 20 * (size_t)RANKED));
    static packet acks[ACK_DELAY];
    memset(acks, 0, sizeof acks);
    do play_with_late_acks(&p, acks);
    while (!stats_of(&p, p.guests).is_settled);
    const size_t before[] = {meters[0].peak, meters[1].peak};
    for (uint32_t tick = 0; tick < ACK_DELAY; tick++) {
        follow_habit(&map, how, tick);
        play_with_late_acks(&p, acks);
        const fk_container got = held_in(p.guests->world, type);
        assert_ok(fk_container_check(&got));
        assert_string_equal(difference_of(&got, &map, &(fk_codec_options){.as_quantized = true}),
                            "");
    }
    for (size_t i = 0; i < 2; i++) assert_in_range((meters[i].peak - before[i]) / block, 0, 5);
    end_party(&p);
}

TEST(old_states_of_the_kinds_that_keep_an_order_grow_with_their_changes) {
    const fk_field key = {.kind = FK_DATA_UNSIGNED, .size = 4};
    const fk_field value = fk_field_of_schema(&rank_schema);
    fk_type ordered, columns, multimap;
    assert_ok(fk_type_init(&ordered, FK_KIND_ORDERED_MAP, &key, &value));
    assert_ok(fk_type_init_columns(&columns, &key, &ranked_row_schema, 0));
    assert_ok(fk_type_init(&multimap, FK_KIND_MULTIMAP, &key, &value));
    for (habit how = MOVES; how <= SOMETIMES_SORTS; how++) {
        assert_old_states_stay_small(&ordered, how);
        assert_old_states_stay_small(&columns, how);
        if (how <= MOVES_IN_SPARE_ROOM) assert_old_states_stay_small(&multimap, how);
    }
}

// Two clients have baselines of different ages, and the map's used bytes grow and shrink.
TEST(large_any_map_follows_small_edits_from_baselines_of_any_age) {
    enum { COUNT = 10000 };
    const fk_component_options options = {"held", .type = fk_any_map_type(), .send = FK_SEND_ALL};
    party p = party_holding(options);
    invite_with(&p, world_holding(options), NULL, NULL);
    dice rng = {1};
    fk_any_map map;
    assert_ok(fk_any_map_add_to(&map, p.world, fk_singleton(), HELD, NULL));
    for (uint32_t i = 0; i < COUNT + 100; i++) {
        char key[16];
        (void)snprintf(key, sizeof key, "%u",
                       (unsigned)(i < COUNT ? i : roll(&rng, (size_t)2 * COUNT)));
        if (i == COUNT) settle(&p);
        if (i < COUNT || i % 3 || !fk_any_map_remove(&map, key))
            assert_ok(fk_any_map_put_i32(&map, key, (int32_t)i));
        if (i < COUNT) continue;
        assert_ok(fk_server_tick(p.server));
        for (guest *g = p.guests; g < p.guests + p.guest_count; g++) {
            exchange(&p, g, roll(&rng, 4) ? LOSE_ACKS : LOSE_NOTHING);
            drop_events(g);
            assert_replicated(g->world, p.world, fk_singleton(), HELD);
        }
    }
    assert_true(fk_any_map_bytes(&map).size > 1 << 18);
    end_party(&p);
}

// Escapes

FK_STRUCT(gauge, (int32_t, count, INT(6)), (school, kind), (float, level, QUANTIZED(0, 10, 4)),
          (float, height, STEP(0.5)), (quat, facing, ROTATION(9)), (uint8_t, shown, UNSENT));

static const gauge misfits[] = {
    {.count = 32},      {.count = -70000}, {.kind = (school)1},      {.kind = (school)-77},
    {.level = 10.125F}, {.level = NAN},    {.level = -INFINITY},     {.height = 1e30F},
    {.height = NAN},    {.count = 5},      {.facing = {1, 2, 3, 4}}, {.facing = {1, 2, 3, 5}}};

#define FK_NAME gauge_queue
#define FK_PRIORITY uint8_t
#define FK_VALUE gauge
#include <firkin/priority_queue.h>

// The first entry never fits and the second always does. The third takes each misfit in turn.
static void set_gauges(fk_world *world, const fk_type *type, const gauge *third) {
    static const int32_t keys[] = {1000, 1, -1000};
    const gauge values[] = {{.count = 99, .level = 3.4F}, {.level = 3.4F}, *third};
    fk_container held;
    (void)fk_world_remove(world, fk_singleton(), HELD);
    if (type->kind == FK_KIND_PERFECT_MAP) {
        assert_ok(fk_container_build_on(&held, type, world, fk_singleton(), HELD, fk_heap(), keys,
                                        values, 3));
        return;
    }
    assert_ok(fk_container_add_to(&held, type, world, fk_singleton(), HELD, NULL));
    for (uint32_t i = 0; i < 3; i++) {
        const fk_handle handle = {(uint64_t)1 << 32 | i};
        const fk_text name = {"abc", i + 1};
        const fk_any any = {FK_DATA_STRUCT, FK_ALIGNOF(gauge), fk_schema_id(&gauge_schema),
                            &values[i], sizeof(gauge)};
        if (type->kind == FK_KIND_ANY_MAP)
            assert_ok(fk_container_put(&held, &name, &any));
        else if (type->kind == FK_KIND_TEXT_MAP)
            assert_ok(fk_container_put(&held, &name, &values[i]));
        else if (type->kind == FK_KIND_PRIORITY_QUEUE)
            assert_ok(fk_container_put(&held, &handle, &(gauge_queue_row){values[i], 1, i + 1}));
        else
            assert_ok(fk_container_put(&held, type->key.size ? (const void *)&keys[i] : &handle,
                                       &values[i]));
    }
}

static void assert_gauge_arrived(const gauge *got, const gauge *sent) {
    assert_int_equal(got->count, sent->count);
    assert_int_equal(got->kind, sent->kind);
    assert_memory_equal(&got->height, &sent->height, sizeof(float));
    assert_memory_equal(&got->facing, &sent->facing, sizeof(quat));
    if (sent->level > 3 && sent->level < 4)
        assert_true(fabsf(got->level - 10.0F / 3) < 0.001F);
    else
        assert_memory_equal(&got->level, &sent->level, sizeof(float));
}

static void assert_gauges_arrived(const party *p, const fk_type *type) {
    const fk_container sent = held_in(p->world, type), got = held_in(p->guests->world, type);
    assert_int_equal(fk_block_count(fk_container_bytes(&got)), 3);
    for (fk_walk at = fk_block_walk(type, fk_container_bytes(&sent)), twin; fk_walk_next(&at);) {
        assert_true(fk_block_find(type, fk_container_bytes(&got), at.key, &twin));
        if (type->kind == FK_KIND_ANY_MAP)
            assert_gauge_arrived(((const fk_any *)twin.value)->data,
                                 ((const fk_any *)at.value)->data);
        else if (type->value.size)
            assert_gauge_arrived(twin.value, at.value);
    }
}

static bool init_gauge_type(fk_type *type, fk_kind kind) {
    static const fk_field key = {.kind = FK_DATA_SIGNED, .size = 4, .bits = 5};
    const fk_field value = fk_field_of_schema(&gauge_schema);
    if (kind == FK_KIND_STRING || kind == FK_KIND_INTERNER || kind == FK_KIND_COLUMN_MAP ||
        kind == FK_KIND_BIT_SET)
        return false;
    if (kind == FK_KIND_PRIORITY_QUEUE) {
        *type = *gauge_queue_type();
        return true;
    }
    const bool has_key =
        (kind >= FK_KIND_MAP && kind <= FK_KIND_PERFECT_MAP && kind != FK_KIND_ANY_MAP) ||
        kind == FK_KIND_SORTED_MAP || kind == FK_KIND_SORTED_SET;
    const bool has_value = kind != FK_KIND_SET && kind != FK_KIND_ORDERED_SET &&
                           kind != FK_KIND_SORTED_SET && kind != FK_KIND_ANY_MAP;
    assert_ok(fk_type_init(type, kind, has_key ? &key : NULL, has_value ? &value : NULL));
    return true;
}

TEST(numbers_that_do_not_fit_arrive_exactly_in_every_kind) {
    static const fk_schema *const schemas[] = {&gauge_schema};
    fk_type type;
    FOR_EACH_KIND(kind) {
        if (!init_gauge_type(&type, kind)) continue;
        party p = party_holding((fk_component_options){"held", .type = &type, .send = FK_SEND_ALL,
                                                       .schemas = schemas,
                                                       .schema_count = kind == FK_KIND_ANY_MAP});
        for (size_t i = 0; i < 2 * COUNT_OF(misfits); i++) {
            set_gauges(p.world, &type, &misfits[i % COUNT_OF(misfits)]);
            play_tick(&p, i <= COUNT_OF(misfits) ? LOSE_NOTHING : LOSE_ACKS);
            assert_gauges_arrived(&p, &type);
            drop_events(p.guests);
        }
        settle(&p);
        assert_in_range(play_tick(&p, LOSE_NOTHING), 1, 8);
        end_party(&p);
    }
}

FK_STRUCT(narrow_row, (uint8_t, value), (school, kind), (int16_t, floor, INT(4)));

TEST(columns_that_do_not_fit_arrive_and_are_indexed) {
    const fk_field key = {.kind = FK_DATA_UNSIGNED, .size = 4};
    fk_type type;
    assert_ok(fk_type_init_columns(&type, &key, &narrow_row_schema, 2));
    party p = party_holding((fk_component_options){"held", .type = &type, .send = FK_SEND_ALL});
    fk_container rows;
    assert_ok(fk_container_add_to(&rows, &type, p.world, fk_singleton(), HELD, NULL));
    for (uint32_t tick = 0; tick < 10; tick++) {
        const narrow_row row = {1, (school)(tick % 4), (int16_t)(5 * tick)};
        assert_ok(fk_container_put(&rows, &(uint32_t){tick % 3}, &row));
        play_tick(&p, tick % 4 ? LOSE_ACKS : LOSE_NOTHING);
        const fk_container got = held_in(p.guests->world, &type);
        assert_string_equal(difference_of(&got, &rows, NULL), "");
    }
    end_party(&p);
}

TEST(list_elements_that_do_not_fit_arrive_exactly) {
    party p = guild_party(NULL, 0);
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(scout_add_to(p.world, entity, SCOUT, (scout){0}));
    const float far[] = {1e30F, 2e30F, NAN, 4};
    for (size_t i = 0, count; i < COUNT_OF(far); i++) {
        static waypoint sent[] = {{.x = 1.3F}, {0}};
        sent[1].x = far[i];
        assert_ok(trail_set(p.world, entity, &scout_on(p.world, entity, SCOUT)->patrol, sent, 2));
        play_tick(&p, LOSE_NOTHING);
        const fk_world *world = p.guests->world;
        const waypoint *got =
            trail_get(world, entity, scout_on(world, entity, SCOUT)->patrol, &count);
        assert_int_equal(count, 2);
        assert_memory_equal(&got[0].x, &(float){1.5F}, sizeof(float));
        assert_memory_equal(&got[1].x, &far[i], sizeof(float));
    }
    end_party(&p);
}

#define FK_NAME heroes
#define FK_VALUE hero
#define FK_VALUE_SCHEMA hero_schema
#include <firkin/array.h>

TEST(what_no_escape_can_send_is_refused_by_the_same_tick) {
    const hero overruns[] = {{.name = {'s', 'i', 'x', 't', 'h', '!'}}, {.path_count = 5}};
    party p =
        party_holding((fk_component_options){"held", .type = heroes_type(), .send = FK_SEND_ALL});
    heroes all;
    assert_ok(heroes_add_to(&all, p.world, fk_singleton(), HELD, NULL));
    assert_ok(heroes_resize(&all, 100));
    for (size_t i = 0; i < COUNT_OF(overruns); i++) {
        *heroes_at(&all, 50) = overruns[i];
        assert_int_equal(fk_server_tick(p.server), FK_TOO_LARGE);
        *heroes_at(&all, 50) = (hero){0};
        settle(&p);
        assert_replicated(p.guests->world, p.world, fk_singleton(), HELD);
    }
    end_party(&p);

    p = party_holding(
        (fk_component_options){"held", .type = fk_any_map_type(), .send = FK_SEND_ALL});
    fk_any_map notes;
    assert_ok(fk_any_map_add_to(&notes, p.world, fk_singleton(), HELD, NULL));
    for (int round = 0; round < 2; round++) {
        assert_ok(FK_ANY_MAP_PUT_STRUCT(&notes, "at", spot, &(spot){0}));
        assert_int_equal(fk_server_tick(p.server), FK_NOT_FOUND);
        assert_ok(fk_any_map_put_i32(&notes, "at", round));
        settle(&p);
    }
    end_party(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_follows_small_edits_from_baselines_of_any_age),
        cmocka_unit_test(edits_far_apart_in_a_large_array_cost_a_few_dozen_bytes),
        cmocka_unit_test(old_states_of_the_kinds_that_keep_an_order_grow_with_their_changes),
        cmocka_unit_test(large_any_map_follows_small_edits_from_baselines_of_any_age),
        cmocka_unit_test(numbers_that_do_not_fit_arrive_exactly_in_every_kind),
        cmocka_unit_test(columns_that_do_not_fit_arrive_and_are_indexed),
        cmocka_unit_test(list_elements_that_do_not_fit_arrive_exactly),
        cmocka_unit_test(what_no_escape_can_send_is_refused_by_the_same_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
