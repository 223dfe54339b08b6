// A quantized float outside its range, on every way out of a program.
#include "schema/values.h"
#include "support/party.h"
#include "support/states.h"
#include "support/wire.h"

#include <firkin/any_map.h>

#include <math.h>

typedef struct gauge {
    float level;
} gauge;

static const fk_field gauge_fields[] = {FK_FIELD_QUANTIZED(gauge, level, 1, 2, 8)};
FK_SCHEMA(gauge, gauge_fields);

typedef struct panel {
    float plain, row[2], list[3];
    gauge nested;
    float hidden, loose[2];
    uint32_t list_count;
} panel;

static const fk_field panel_fields[] = {
    FK_FIELD_QUANTIZED(panel, plain, 1, 2, 8),
    FK_FIELD_ARRAY(panel, row, QUANTIZED(1, 2, 8)),
    FK_FIELD_BOUNDED(panel, list, list_count, QUANTIZED(1, 2, 8)),
    FK_FIELD_STRUCT(panel, nested, gauge),
    FK_FIELD_UNSENT(panel, hidden, QUANTIZED(1, 2, 8)),
    FK_FIELD_ARRAY(panel, loose, CLAMPED(1, 2, 8)),
};
FK_SCHEMA(panel, panel_fields);

// What is unused, unsent or clamped is out of range. The rest is at the end that 3 is nearest to.
static const panel usual = {2, {2, 2}, {2, 9, 0}, {2}, 9, {9, NAN}, 1};
static const size_t limited[] = {offsetof(panel, plain), offsetof(panel, row[1]),
                                 offsetof(panel, list), offsetof(panel, nested)};
static const float outside[] = {3, 0, INFINITY, -INFINITY, NAN};
enum { MISFIT_COUNT = COUNT_OF(limited) * COUNT_OF(outside) };

static panel misfit(size_t number) {
    panel made = usual;
    memcpy((char *)&made + limited[number / COUNT_OF(outside)],
           &outside[number % COUNT_OF(outside)], sizeof(float));
    return made;
}

static const fk_schema *const listed[] = {&panel_schema};
static const fk_codec_options options = {
    .as_quantized = true, .schemas = listed, .schema_count = 1};

static fk_container holding(const fk_type *type, const void *key, const void *value) {
    fk_container made;
    assert_ok(fk_container_init(&made, type, fk_heap(), 0));
    if (value) assert_ok(fk_container_put(&made, key, value));
    return made;
}

static void assert_refused(const fk_type *type, const void *key, const void *good,
                           const void *bad) {
    fk_container states[] = {holding(type, key, NULL), holding(type, key, good),
                             holding(type, key, bad)};
    const fk_bytes block = fk_container_bytes(&states[2]);
    unsigned char out[256];
    size_t size;
    assert_ok(fk_encode(type, fk_container_bytes(&states[1]), out, sizeof out, &size, &options));
    assert_int_equal(fk_encode(type, block, out, sizeof out, &size, &options), FK_TOO_LARGE);
    for (size_t from = 0; from < 2; from++)
        assert_int_equal(fk_encode_delta(type, fk_container_bytes(&states[from]), block, fk_heap(),
                                         out, sizeof out, &size, &options),
                         FK_TOO_LARGE);
    assert_int_not_equal(checksum_of(&states[1], &options), checksum_of(&states[2], &options));
    assert_string_not_equal(difference_of(&states[1], &states[2], &options), "");
    for (size_t i = 0; i < COUNT_OF(states); i++) fk_container_free(&states[i]);
}

TEST(payloads_and_deltas_refuse_it_wherever_it_lies) {
    const uint32_t zero = 0;
    const fk_field key = {.kind = FK_DATA_UNSIGNED, .size = 4};
    const fk_field values[] = {fk_field_of_schema(&panel_schema), fk_field_of_schema(&gauge_schema),
                               gauge_fields[0]};
    for (fk_kind kind = FK_KIND_ARRAY; kind <= FK_KIND_MULTIMAP; kind += 2) {
        fk_type types[COUNT_OF(values)];
        for (size_t i = 0; i < COUNT_OF(values); i++)
            assert_ok(
                fk_type_init(&types[i], kind, kind == FK_KIND_ARRAY ? NULL : &key, &values[i]));
        for (size_t i = 0; i < MISFIT_COUNT; i++) {
            const panel bad = misfit(i);
            assert_refused(&types[0], &zero, &usual, &bad);
        }
        for (size_t i = 0; i < 2 * COUNT_OF(outside); i++)
            assert_refused(&types[1 + i % 2], &zero, &usual.plain, &outside[i / 2]);
    }
    const panel bad = misfit(0);
    const fk_text name = fk_text_of("p");
    const fk_any anys[] = {fk_any_of_struct(&panel_schema, &usual),
                           fk_any_of_struct(&panel_schema, &bad)};
    assert_refused(fk_any_map_type(), &name, &anys[0], &anys[1]);
}

TEST(a_key_arrives_exactly_and_json_shows_what_a_value_is) {
    fk_type type;
    const fk_field whole = fk_field_of_schema(&gauge_schema);
    assert_ok(fk_type_init(&type, FK_KIND_MAP, &whole, &whole));
    fk_container sent = holding(&type, &(gauge){7}, &(gauge){2}), received = clone_of(&sent);
    assert_ok(fk_decode(&received, payload_of(&sent, NULL), fk_heap(), NULL));
    assert_ok(fk_container_put(&received, &(gauge){7}, &(gauge){3}));
    assert_string_equal(json_of(&received, &options),
                        "[{\"key\":{\"level\":7},\"value\":{\"level\":3}}]");
    fk_container_free(&sent);
    fk_container_free(&received);
}

TEST(quantizing_in_place_refuses_it_and_changes_no_field) {
    for (size_t i = 0; i < MISFIT_COUNT; i++) {
        const panel before = misfit(i);
        panel value = before;
        assert_int_equal(fk_quantize(&panel_schema, &value), FK_TOO_LARGE);
        assert_memory_equal(&value, &before, sizeof value);
    }
}

static const fk_component PANEL = {1}, PANELS = {2};

static fk_world *new_world(void) {
    static fk_type panels;
    const fk_field value = fk_field_of_schema(&panel_schema);
    fk_world *world = NULL;
    assert_ok(fk_type_init(&panels, FK_KIND_ARRAY, NULL, &value));
    assert_ok(fk_world_create(&world, NULL));
    registered(world, (fk_component_options){"panel", &panel_schema, .send = FK_SEND_ALL});
    registered(world, (fk_component_options){"panels", .type = &panels, .send = FK_SEND_ALL});
    return world;
}

TEST(a_server_sends_it_exactly_and_counts_it) {
    party p = party_in(new_world(), NULL);
    const guest *g = invite_with(&p, new_world(), NULL, NULL);
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(fk_world_add(p.world, entity, PANEL, &usual));
    settle(&p);
    const panel *seen = fk_world_get(g->world, entity, PANEL);
    assert_true(seen->loose[0] == 2);
    assert_true(seen->loose[1] == 1);
    for (size_t i = 0; i < MISFIT_COUNT; i++) {
        const uint64_t before = fk_server_out_of_range_count(p.server);
        *(panel *)fk_world_get(p.world, entity, PANEL) = misfit(i);
        play_tick(&p, LOSE_NOTHING);
        seen = fk_world_get(g->world, entity, PANEL);
        assert_memory_equal((const char *)seen + limited[i / COUNT_OF(outside)],
                            &outside[i % COUNT_OF(outside)], sizeof(float));
        assert_int_equal(fk_server_out_of_range_count(p.server), before + 1);
    }
    end_party(&p);
}

TEST(a_server_sends_it_exactly_in_a_container) {
    party p = party_in(new_world(), NULL);
    (void)invite_with(&p, new_world(), NULL, NULL);
    const fk_entity entity = fk_world_spawn(p.world);
    assert_ok(fk_world_add(p.world, entity, PANELS, NULL));
    fk_container view;
    assert_ok(
        fk_container_on(&view, fk_world_describe(p.world, PANELS)->type, p.world, entity, PANELS));
    assert_ok(fk_container_put(&view, &(uint32_t){0}, &usual));
    settle(&p);
    const fk_field whole = fk_field_of_schema(&panel_schema);
    fk_step_buffer buffer;
    fk_step_room room = fk_room_in(&buffer);
    const fk_step *as_sent = fk_compile(&whole, 0, &room);
    for (size_t i = 0; i < MISFIT_COUNT; i++) {
        const panel bad = misfit(i);
        assert_ok(fk_container_put(&view, &(uint32_t){0}, &bad));
        play_tick(&p, LOSE_NOTHING);
        fk_container got;
        fk_walk at;
        assert_ok(fk_container_on(&got, view.type, p.guests->world, entity, PANELS));
        assert_true(fk_block_find(view.type, fk_container_bytes(&got), &(uint32_t){0}, &at));
        // Values that have no level are alike only if their bytes are.
        assert_true(fk_elements_same(as_sent, at.value, &bad));
    }
    end_party(&p);
}

TEST(a_save_keeps_it) {
    const fk_field whole = fk_field_of_schema(&panel_schema);
    for (size_t i = 0; i < MISFIT_COUNT; i++) {
        fk_world *world = new_world(), *loaded = new_world();
        const fk_entity entity = fk_world_spawn(world);
        const panel bad = misfit(i);
        assert_ok(fk_world_add(world, entity, PANEL, &bad));
        fk_save *save = save_of(&(fk_save_contents){.world = world});
        assert_ok(fk_world_load(loaded, save, fk_heap(), NULL));
        assert_true(fk_field_same(&whole, fk_world_get(loaded, entity, PANEL), &bad));
        fk_save_free(save);
        fk_world_free(world);
        fk_world_free(loaded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(payloads_and_deltas_refuse_it_wherever_it_lies),
        cmocka_unit_test(a_key_arrives_exactly_and_json_shows_what_a_value_is),
        cmocka_unit_test(quantizing_in_place_refuses_it_and_changes_no_field),
        cmocka_unit_test(a_server_sends_it_exactly_and_counts_it),
        cmocka_unit_test(a_server_sends_it_exactly_in_a_container),
        cmocka_unit_test(a_save_keeps_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
