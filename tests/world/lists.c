// Text and lists of any length inside a value.
#include "support/guild.h"
#include "support/wire.h"

#include <firkin/any_map.h>
#include <firkin/batch.h>

static const fk_world_options small = {.size = 1 << 20};

static bool has_words(fk_bytes bytes, const char *words) {
    return fk_text_find((fk_text){bytes.data, bytes.size}, fk_text_of(words)) != FK_NO_POSITION;
}

static fk_entity spawn_named(fk_world *world, const char *name) {
    const fk_entity entity = fk_world_spawn(world);
    assert_ok(fk_world_add(world, entity, SCOUT, NULL));
    assert_ok(
        fk_long_text_set(world, entity, &scout_on(world, entity, SCOUT)->name, fk_text_of(name)));
    return entity;
}

static const char *name_of(const fk_world *world, fk_entity entity) {
    return fk_long_text_get(world, entity, scout_on(world, entity, SCOUT)->name).data;
}

TEST(a_random_game_keeps_its_lists_through_rollbacks_saves_copies_and_compactions) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        dice rng = {seed};
        fk_world *world = new_guild(&small), *other = new_guild(&small);
        fk_history *history = NULL;
        assert_ok(fk_history_create(&history, world, fk_heap(), 2));
        for (uint64_t tick = 1; tick < 40; tick++) {
            play_guild(&rng, world, 12);
            assert_lists_follow_seeds(world, false);
            const uint64_t checksum = world_checksum(world);
            assert_ok(fk_history_record(history, tick));
            play_guild(&rng, world, 20);
            assert_ok(fk_history_restore(history, tick));
            assert_lists_follow_seeds(world, false);
            if (tick % 5 == 0) fk_world_compact(world);

            fk_save *save = save_of(&(fk_save_contents){.world = world});
            fk_world *view = NULL;
            assert_ok(fk_save_view_world(&view, save, world, fk_heap(), NULL));
            assert_lists_follow_seeds(view, false);
            assert_ok(fk_world_load(other, save, fk_heap(), NULL));
            assert_lists_follow_seeds(other, false);
            assert_int_equal(world_checksum(other), checksum);
            assert_string_equal(first_world_difference(world, other), "");
            fk_world_free(view);
            fk_save_free(save);

            play_guild(&rng, other, 10);
            for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);)
                assert_ok(fk_world_copy_entities(other, world, &q.entity, 1));
            assert_lists_follow_seeds(other, false);
        }
        fk_history_free(history);
        fk_world_free(other);
        fk_world_free(world);
    }
}

TEST(text_may_be_long_and_have_any_bytes_and_come_from_the_same_entity) {
    static char long_text[200000];
    fk_world *world = new_guild(NULL);
    const fk_entity entity = spawn_named(world, "");
    scout *own = scout_on(world, entity, SCOUT);
    assert_int_equal(own->name.id, 0);
    long_text[sizeof long_text - 2] = 'o';
    long_text[sizeof long_text - 1] = 'k';
    assert_ok(fk_long_text_set(world, entity, &own->name, (fk_text){long_text, sizeof long_text}));
    const fk_text whole = fk_long_text_get(world, entity, own->name);
    assert_same_bytes((fk_bytes){whole.data, whole.size}, (fk_bytes){long_text, sizeof long_text});
    assert_ok(fk_long_text_set(world, entity, &own->name, fk_text_slice(whole, whole.size - 2, 2)));
    assert_string_equal(name_of(world, entity), "ok");
    fk_world_free(world);
}

TEST(lists_go_with_their_entity_or_its_last_such_component) {
    fk_world *world = new_guild(NULL);
    const fk_entity a = spawn_named(world, "Aldo"), b = spawn_named(world, "Bea");
    assert_ok(make_relic(world, b, FIRE, 5));
    assert_true(fk_world_destroy(world, a));
    assert_int_equal(fk_world_count_of(world, LISTS), 1);
    assert_true(fk_world_remove(world, b, SCOUT));
    assert_false(fk_world_remove(world, b, LISTS));
    assert_lists_follow_seeds(world, false);
    assert_true(fk_world_remove(world, b, RELICS));
    assert_int_equal(fk_world_count_of(world, LISTS), 0);
    fk_world_free(world);
}

TEST(endless_changes_on_one_entity_take_bounded_memory) {
    fk_world *world = new_guild(NULL);
    dice rng = {1};
    const fk_entity entity = fk_world_spawn(world);
    for (uint32_t turn = 1; turn < 5000; turn++) {
        assert_ok(make_relic(world, entity, random_school(&rng), turn));
        assert_ok(make_scout(world, entity, turn));
        // At most 12 texts of 300 bytes and a route are alive.
        assert_in_range(fk_world_size_of(world, LISTS), 0, 16000);
    }
    assert_in_range(fk_world_bytes(world).size, 0, 80000);
    fk_world_free(world);
}

#define FK_NAME names
#define FK_VALUE fk_long_text
#include <firkin/array.h>

TEST(naming_many_values_moves_their_store_seldom) {
    fk_world *world = new_guild(NULL);
    const fk_component id =
        registered(world, (fk_component_options){"names", .type = names_type()});
    const fk_entity entity = fk_world_spawn(world);
    names all;
    assert_ok(names_add_to(&all, world, entity, id, NULL));
    assert_ok(names_resize(&all, 20000));
    size_t moves = 0;
    for (uint32_t i = 0; i < 60000; i++) {
        const size_t size = fk_world_size_of(world, LISTS);
        assert_ok(
            fk_long_text_set(world, entity, names_at(&all, i % 20000), (fk_text){(char *)&i, 4}));
        moves += fk_world_size_of(world, LISTS) != size;
    }
    assert_in_range(moves, 1, 30);
    assert_memory_equal(fk_long_text_get(world, entity, *names_at(&all, 1)).data,
                        &(uint32_t){40001}, 4);
    fk_world_free(world);
}

TEST(equal_lists_give_equal_checksums_whatever_came_before) {
    fk_world *a = new_guild(NULL), *b = new_guild(NULL);
    const fk_entity entity = spawn_named(a, "Aldo");
    spawn_named(b, "Bea");
    assert_int_not_equal(world_checksum(a), world_checksum(b));
    assert_string_equal(first_world_difference(a, b), "1v1.scout.name: \"Aldo\" != \"Bea\"");
    assert_ok(fk_long_text_set(b, entity, &scout_on(b, entity, SCOUT)->name, fk_text_of("Aldo")));
    assert_int_equal(world_checksum(a), world_checksum(b));
    assert_string_equal(first_world_difference(a, b), "");
    fk_world_free(a);
    fk_world_free(b);
}

TEST(json_has_the_elements_in_place) {
    fk_world *world = new_guild(NULL);
    const fk_entity entity = spawn_named(world, "A\"ldo");
    assert_ok(trail_set(world, entity, &scout_on(world, entity, SCOUT)->patrol,
                        (const waypoint[]){{true, 1.25F, entity}}, 1));
    assert_string_equal(
        world_json(world),
        "{\"singletons\":{},\"entities\":[{\"id\":\"1v1\",\"owner\":0,\"parent\":null,"
        "\"components\":{\"scout\":{\"seed\":0,\"name\":\"A\\\"ldo\",\"patrol\":[{"
        "\"waits\":true,\"x\":1.25,\"guard\":\"1v1\"}],\"secret\":\"\"}}}]}");
    fk_world_free(world);
}

TEST(a_save_has_no_list_that_was_dropped_and_no_padding) {
    fk_world *world = new_guild(NULL);
    const fk_entity entity = spawn_named(world, "kept");
    assert_ok(make_relic(world, entity, FIRE, 2));
    relics all;
    assert_ok(relics_on(&all, world, entity, RELICS));
    assert_ok(fk_long_text_set(world, entity, &relics_find(&all, FIRE)->name, fk_text_of("burnt")));
    assert_true(relics_remove(&all, FIRE));
    assert_true(has_words(fk_world_bytes(world), "burnt"));
    assert_ok(make_scout(world, fk_world_spawn(world), 9));
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    assert_true(has_words(fk_save_bytes(save), "kept"));
    assert_false(has_words(fk_save_bytes(save), "burnt"));
    assert_false(has_words(fk_save_bytes(save), "\xEE\xEE\xEE"));
    fk_save_free(save);
    fk_world_free(world);
}

TEST(a_value_from_another_entity_is_refused_until_its_lists_are_shared) {
    fk_world *world = new_guild(NULL);
    const fk_entity a = spawn_named(world, "Aldo"), b = spawn_named(world, "Bea");
    *scout_on(world, b, SCOUT) = *scout_on(world, a, SCOUT);
    assert_string_equal(name_of(world, b), "");
    fk_save *save = NULL;
    fk_problem problem;
    assert_int_equal(
        fk_save_create(&save, &(fk_save_contents){.world = world}, fk_heap(), &problem),
        FK_INVALID);
    assert_string_equal(
        problem.text,
        "scout: entity 2v1, field name: it names a list that its entity does not have");
    assert_int_equal(fk_world_share_lists(world, &b, 1), FK_NOT_FOUND);
    assert_ok(fk_world_share_lists(world, (fk_entity[]){a, b}, 2));
    assert_true(fk_world_destroy(world, a));
    assert_string_equal(name_of(world, b), "Aldo");
    fk_world_free(world);
}

static void fill_but_for(fk_world *world, size_t spare) {
    const fk_component id =
        registered(world, (fk_component_options){"filler", .type = names_type()});
    fk_options options = {.capacity = 8000};
    names filler;
    while (names_add_to(&filler, world, fk_singleton(), id, &options) != FK_OK)
        options.capacity -= 10;
    assert_true(fk_world_remove(world, fk_singleton(), id));
    options.capacity -= spare / sizeof(fk_long_text);
    assert_ok(names_add_to(&filler, world, fk_singleton(), id, &options));
}

TEST(values_go_round_among_entities_and_a_share_that_fails_changes_nothing) {
    for (size_t count = 2; count <= 3; count++) {
        fk_status status = FK_FULL;
        size_t turn = 0;
        for (; status != FK_OK; turn++) {
            assert_in_range(turn, 0, 100);
            fk_world *world = new_guild(&(fk_world_options){.size = 64000});
            fk_entity all[3];
            for (uint32_t i = 0; i < count; i++)
                assert_ok(make_scout(world, all[i] = fk_world_spawn(world), 203 + 7 * i));
            const scout first = *scout_on(world, all[0], SCOUT);
            for (size_t i = 0; i < count; i++)
                *scout_on(world, all[i], SCOUT) =
                    i + 1 < count ? *scout_on(world, all[i + 1], SCOUT) : first;
            fill_but_for(world, 400 * turn);

            status = fk_world_share_lists(world, all, count);
            if (status != FK_OK) assert_int_equal(status, FK_FULL);
            for (uint32_t i = 0; i < count; i++) {
                assert_int_equal(strlen(name_of(world, all[i])),
                                 status == FK_OK ? 203 + 7 * ((i + 1) % count) : 0);
                if (status != FK_OK && i == 0)
                    assert_int_equal(fk_long_text_get(world, all[0], first.name).size, 203);
            }
            fk_world_free(world);
        }
        assert_true(turn > 2);
    }
}

FK_LIST(levels, uint8_t);
FK_LIST(schools, school);
FK_STRUCT(tome, (levels, levels), (schools, schools), (fk_long_text, title));
FK_COMPONENT(tome);

TEST(lists_of_equal_bytes_and_different_types_keep_their_checksum_through_a_save) {
    fk_world *world = new_guild(NULL);
    const fk_component id = registered(world, (fk_component_options){FK_STRUCT_COMPONENT(tome)});
    const fk_entity entity = fk_world_spawn(world);
    assert_ok(fk_world_add(world, entity, id, NULL));
    tome *own = tome_on(world, entity, id);
    assert_ok(schools_set(world, entity, &own->schools, (const school[]){FIRE}, 1));
    assert_ok(levels_set(world, entity, &own->levels, (const uint8_t[]){FIRE}, 1));
    assert_ok(fk_long_text_set(world, entity, &own->title, (fk_text){(const char[]){FIRE}, 1}));
    const uint64_t checksum = world_checksum(world);
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    assert_ok(fk_world_load(world, save, fk_heap(), NULL));
    assert_int_equal(world_checksum(world), checksum);
    fk_save_free(save);
    fk_world_free(world);
}

TEST(a_copy_keeps_the_lists_of_components_that_its_source_does_not_know) {
    fk_world *from = new_guild(NULL), *to = new_guild(NULL);
    const fk_component note =
        registered(to, (fk_component_options){"note", .schema = &relic_schema});
    const fk_entity entity = spawn_named(from, "Aldo");
    spawn_named(to, "Bea");
    assert_ok(fk_world_add(to, entity, note, NULL));
    relic *own = fk_world_get(to, entity, note);
    assert_ok(fk_long_text_set(to, entity, &own->name, fk_text_of("mine")));
    assert_ok(fk_world_copy_entities(to, from, &entity, 1));
    assert_string_equal(name_of(to, entity), "Aldo");
    own = fk_world_get(to, entity, note);
    assert_string_equal(fk_long_text_get(to, entity, own->name).data, "mine");
    fk_world_free(from);
    fk_world_free(to);
}

TEST(a_copy_has_rows_for_the_stores_that_it_replaces_and_for_those_that_it_adds_to) {
    fk_entity all[40];
    for (size_t count = 2; count <= COUNT_OF(all); count++) {
        fk_world *from = new_guild(&small), *to = new_guild(&small);
        const fk_component note =
            registered(to, (fk_component_options){"note", .schema = &relic_schema});
        for (size_t i = 0; i < count; i++) {
            all[i] = spawn_named(from, "Aldo");
            assert_int_equal(fk_world_spawn(to).bits, all[i].bits);
        }
        assert_ok(fk_world_add(to, all[count - 1], note, NULL));
        assert_ok(fk_world_copy_entities(to, from, all, count));
        for (size_t i = 0; i < count; i++) assert_string_equal(name_of(to, all[i]), "Aldo");
        fk_world_free(from);
        fk_world_free(to);
    }
}

TEST(an_any_maps_struct_keeps_its_text) {
    static const fk_schema *const listed[] = {&relic_schema};
    const fk_component_options notes = {"notes", .type = fk_any_map_type(), .schemas = listed,
                                        .schema_count = 1};
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    const fk_component id = registered(world, notes);
    fk_any_map map;
    assert_ok(fk_any_map_add_to(&map, world, fk_singleton(), id, NULL));
    assert_ok(fk_any_map_put(&map, "a", fk_any_of_struct(&relic_schema, &(relic){.seed = 1})));
    relic *own = (relic *)fk_any_map_find(&map, "a").data;
    assert_ok(fk_long_text_set(world, fk_singleton(), &own->name, fk_text_of("grail")));
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    assert_ok(fk_world_load(world, save, fk_heap(), NULL));
    assert_non_null(strstr(world_json(world), "\"name\":\"grail\""));
    fk_save_free(save);
    fk_world_free(world);
}

TEST(a_set_that_fails_changes_nothing) {
    static char huge[40000];
    fk_world *world = new_guild(&(fk_world_options){.size = 32000});
    const fk_entity entity = spawn_named(world, "Aldo");
    scout *own = scout_on(world, entity, SCOUT), outside = {0};
    waypoint bad;
    memset(&bad, 7, sizeof bad);
    for (size_t size = 9000; size <= sizeof huge; size += 3100)
        assert_int_equal(fk_long_text_set(world, entity, &own->name, (fk_text){huge, size}),
                         FK_FULL);
    assert_int_equal(fk_long_text_set(world, entity, &outside.name, fk_text_of("x")), FK_INVALID);
    assert_int_equal(fk_long_text_set(world, fk_singleton(), &own->name, fk_text_of("x")),
                     FK_INVALID);
    assert_int_equal(fk_long_text_set(world, (fk_entity){0}, &own->name, fk_text_of("x")),
                     FK_NOT_FOUND);
    assert_int_equal(trail_set(world, entity, &own->patrol, &bad, 1), FK_TOO_LARGE);
    assert_int_equal(trail_set(world, entity, &own->patrol, &bad, SIZE_MAX / 2), FK_TOO_LARGE);
    assert_string_equal(name_of(world, entity), "Aldo");
    assert_int_equal(own->patrol.id, 0);
    fk_world_free(world);
}

FK_LIST(relic_list, relic);
FK_STRUCT(vault, (relic_list, all));
FK_LIST(bolt_list, bolt);
FK_STRUCT(quiver, (bolt_list, all));

#define FK_NAME relic_set
#define FK_KEY relic
#include <firkin/set.h>

static void assert_refused(fk_component_options options, const char *words) {
    fk_problem problem;
    assert_int_equal(fk_component_check(&options, &problem), FK_INVALID);
    assert_string_equal(problem.text, words);
}

TEST(what_could_not_keep_its_lists_is_refused) {
    assert_refused((fk_component_options){FK_STRUCT_COMPONENT(vault)},
                   "\"vault\": vault.all: a list's elements cannot have lists or long text");
    assert_refused((fk_component_options){FK_STRUCT_COMPONENT(quiver)},
                   "\"quiver\": quiver.all: a list's elements are sent whole or not at all");
    assert_refused((fk_component_options){"set", .type = relic_set_type()},
                   "\"set\": a key cannot have a list or a long text");
    assert_refused((fk_component_options){.name = "(lists)"}, "\"(lists)\": that name is reserved");

    relics loose;
    size_t size;
    fk_save *save = NULL;
    assert_ok(relics_init(&loose, fk_heap(), 0));
    assert_int_equal(fk_encode(relics_type(), relics_bytes(&loose), NULL, 0, &size, NULL),
                     FK_INVALID);
    assert_int_equal(fk_encode_struct(&relic_schema, &(relic){0}, NULL, 0, &size), FK_INVALID);
    const fk_named_container named = {"loose", relics_type(), .block = relics_bytes(&loose)};
    assert_int_equal(fk_save_create(&save, &(fk_save_contents){NULL, &named, .container_count = 1},
                                    fk_heap(), NULL),
                     FK_INVALID);
    relics_free(&loose);

    fk_world *world = NULL;
    fk_component id;
    assert_ok(fk_world_create(&world, &(fk_world_options){.max_components = 1}));
    assert_int_equal(
        fk_world_register(world, &(fk_component_options){FK_STRUCT_COMPONENT(relic)}, &id),
        FK_TOO_LARGE);
    fk_world_free(world);
}

TEST(lists_get_the_room_that_the_arrays_have_taken) {
    static const char letters[2000] = "a";
    for (int shares = 0; shares < 2; shares++) {
        fk_world *world = new_guild(&small);
        while (fk_world_bytes(world).size < small.size / 10 * 9)
            assert_ok(fk_world_add(world, fk_world_spawn(world), SCOUT, NULL));
        scout *all = scout_data(world, SCOUT);
        fk_status status = FK_OK;
        for (size_t row = 0; status == FK_OK; row++) {
            const fk_entity both[] = {fk_world_entity_at(world, SCOUT, 0),
                                      fk_world_entity_at(world, SCOUT, row)};
            if (shares) all[row].name = all[0].name;
            status = shares && row ? fk_world_share_lists(world, both, 2)
                                   : fk_long_text_set(world, both[1], &all[row].name,
                                                      (fk_text){letters, sizeof letters});
        }
        assert_int_equal(status, FK_FULL);
        assert_ptr_equal(scout_data(world, SCOUT), all);
        fk_world_compact(world);
        assert_in_range(fk_world_bytes(world).size, small.size / 10 * 9, small.size);
        fk_world_free(world);
    }
}

TEST(a_filter_may_name_the_store_of_lists_in_a_tidied_world) {
    fk_world *world = new_guild(&small);
    for (size_t i = 0; i < 900; i++) (void)spawn_named(world, i % 3 ? "" : "Aldo");
    const size_t named = fk_world_count_of(world, LISTS);
    assert_in_range(named, 300, 899);
    assert_ok(fk_world_tidy(world));
    const fk_filter filters[] = {{.all = {SCOUT, LISTS}},
                                 {.all = {SCOUT}, .none = {LISTS}},
                                 {.all = {SCOUT}, .maybe = {LISTS}}};
    const size_t expected[] = {named, 900 - named, 900};
    for (size_t n = 0; n < COUNT_OF(filters); n++) {
        size_t count = 0;
        for (fk_batch b = fk_world_batches(world, &filters[n]); fk_batch_next(&b); count += b.count)
            for (size_t i = 0; i < b.count; i++)
                assert_int_equal(fk_world_has(world, fk_batch_entity(&b, i), LISTS),
                                 n != 1 && fk_batch_has(&b, LISTS));
        assert_int_equal(count, expected[n]);
    }
    fk_world_free(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_random_game_keeps_its_lists_through_rollbacks_saves_copies_and_compactions),
        cmocka_unit_test(text_may_be_long_and_have_any_bytes_and_come_from_the_same_entity),
        cmocka_unit_test(lists_go_with_their_entity_or_its_last_such_component),
        cmocka_unit_test(endless_changes_on_one_entity_take_bounded_memory),
        cmocka_unit_test(naming_many_values_moves_their_store_seldom),
        cmocka_unit_test(equal_lists_give_equal_checksums_whatever_came_before),
        cmocka_unit_test(json_has_the_elements_in_place),
        cmocka_unit_test(a_save_has_no_list_that_was_dropped_and_no_padding),
        cmocka_unit_test(a_value_from_another_entity_is_refused_until_its_lists_are_shared),
        cmocka_unit_test(a_copy_keeps_the_lists_of_components_that_its_source_does_not_know),
        cmocka_unit_test(
            a_copy_has_rows_for_the_stores_that_it_replaces_and_for_those_that_it_adds_to),
        cmocka_unit_test(an_any_maps_struct_keeps_its_text),
        cmocka_unit_test(lists_get_the_room_that_the_arrays_have_taken),
        cmocka_unit_test(a_filter_may_name_the_store_of_lists_in_a_tidied_world),
        cmocka_unit_test(a_set_that_fails_changes_nothing),
        cmocka_unit_test(what_could_not_keep_its_lists_is_refused),
        cmocka_unit_test(values_go_round_among_entities_and_a_share_that_fails_changes_nothing),
        cmocka_unit_test(
            lists_of_equal_bytes_and_different_types_keep_their_checksum_through_a_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
