// A load drops only what the program has retired.
#include "support/stage.h"

#include <firkin/any_map.h>

#include <stdio.h>

#define REFUSAL "the save holds what the program neither knows nor has retired: "
#define BYTE(text, at)                                                                             \
    { text, FK_DATA_UNSIGNED, at, .size = 1 }
#define SCHEMA(text, bytes, list)                                                                  \
    { text, bytes, 1, list, .field_count = COUNT_OF(list) }

static fk_problem problem;

// Each new schema lacks the old one's `y`.
static const fk_field old_fields[] = {BYTE("x", 0), BYTE("y", 1)}, new_fields[] = {BYTE("x", 0)};
static const fk_schema old_pair = SCHEMA("pair", 2, old_fields),
                       new_pair = SCHEMA("pair", 1, new_fields),
                       extra = SCHEMA("extra", 1, new_fields),
                       unheld = SCHEMA("unheld", 1, new_fields);
static const fk_field old_nest_fields[] = {{"at", FK_DATA_STRUCT, 0, 2, .schema = &old_pair},
                                           BYTE("luck", 2)},
                      new_nest_fields[] = {
                          {"place", FK_DATA_STRUCT, 0, 1, .schema = &new_pair, .alias = "at"}};
static const fk_schema old_nest = SCHEMA("nest", 3, old_nest_fields),
                       new_nest = SCHEMA("nest", 1, new_nest_fields);
static const fk_schema *const old_listed[] = {&old_pair, &extra, &unheld}, *const new_listed[] = {
                                                                               &new_pair};

static const fk_component STATS = {1}, MARK = {2}, TABLE = {3}, RANKS = {4}, NOTES = {5};

static const char all_dropped[] = "mana, asleep, stats.luck, stats.place.y, mark.x, mark.y, "
                                  "table.(key).y, table.y, ranks.y, notes.(pair).y, notes.(extra)";

static fk_world *world_retiring(const char *retired) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, &(fk_world_options){.retired = retired}));
    return world;
}

static fk_world *game(bool is_old, const char *retired) {
    static fk_type types[2][2];
    const fk_schema *pair = is_old ? &old_pair : &new_pair;
    const fk_field both = fk_field_of_schema(pair);
    static const fk_field columns[] = {BYTE("(value)", 0), BYTE("x", 1), BYTE("y", 2)};
    static const fk_schema rows[] = {{"row", 2, 1, columns, .field_count = 2},
                                     SCHEMA("row", 3, columns)};
    assert_ok(fk_type_init(&types[is_old][0], FK_KIND_MAP, &both, &both));
    assert_ok(fk_type_init_columns(&types[is_old][1], new_fields, &rows[is_old], 0));
    fk_world *world = world_retiring(retired);
    registered(world, (fk_component_options){"stats", .schema = is_old ? &old_nest : &new_nest});
    registered(world, (fk_component_options){"mark", .schema = is_old ? &old_pair : NULL});
    registered(world, (fk_component_options){"table", .type = &types[is_old][0]});
    registered(world, (fk_component_options){"ranks", .type = &types[is_old][1]});
    registered(world, (fk_component_options){"notes", .type = fk_any_map_type(),
                                             .schemas = is_old ? old_listed : new_listed,
                                             .schema_count = is_old ? 3 : 1});
    return world;
}

static fk_container container_on(const fk_world *world, fk_entity entity, fk_component component) {
    fk_container view;
    assert_ok(fk_container_on(&view, fk_world_describe(world, component)->type, world, entity,
                              component));
    return view;
}

static fk_world *old_game(void) {
    fk_world *world = game(true, NULL);
    const fk_component mana =
        registered(world, (fk_component_options){"mana", &old_pair, .is_singleton = true});
    const fk_component asleep = registered(world, (fk_component_options){.name = "asleep"});
    registered(world, (fk_component_options){.name = "unused"});
    const fk_entity entity = fk_world_spawn(world);
    for (fk_component c = STATS; c.index <= asleep.index; c.index++)
        if (c.index != mana.index)
            assert_ok(fk_world_add(world, entity, c, c.index <= MARK.index ? "\1\2\3" : NULL));
    fk_container table = container_on(world, entity, TABLE),
                 ranks = container_on(world, entity, RANKS);
    assert_ok(fk_container_put(&table, "\1\2", "\3\4"));
    assert_ok(fk_container_put(&ranks, "\5", "\6\7\10"));
    fk_any_map notes;
    assert_ok(fk_any_map_on(&notes, world, entity, NOTES));
    assert_ok(fk_any_map_put_struct(&notes, "gone", &extra, "\1"));
    assert_ok(fk_any_map_put_struct(&notes, "kept", &old_pair, "\11\12"));
    assert_ok(fk_any_map_put_struct(&notes, "lost", &extra, "\2"));
    return world;
}

static fk_save *save_and_free(fk_world *world) {
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    fk_world_free(world);
    return save;
}

// Returns the list in the problem, and frees the world.
static const char *refusal_by(fk_world *world, const fk_save *save) {
    fk_world_spawn(world);
    const uint64_t before = world_checksum(world);
    assert_int_equal(fk_world_load(world, save, fk_heap(), &problem), FK_MISMATCH);
    assert_int_equal(fk_world_load(world, save, fk_heap(), NULL), FK_MISMATCH);
    assert_int_equal(world_checksum(world), before);
    assert_memory_equal(problem.text, REFUSAL, strlen(REFUSAL));
    fk_world_free(world);
    return problem.text + strlen(REFUSAL);
}

TEST(a_load_names_all_that_it_would_drop_and_changes_nothing) {
    fk_save *save = save_and_free(old_game());
    assert_string_equal(refusal_by(game(false, NULL), save), all_dropped);
    assert_string_equal(refusal_by(world_retiring(NULL), save),
                        "stats, mark, table, ranks, notes, mana, asleep");
    fk_save_free(save);
}

TEST(only_a_whole_path_retires) {
    fk_save *save = save_and_free(old_game());
    assert_string_equal(
        refusal_by(game(false, "man, asleep ,,stats,luck,stats.place.y,mark.x,mark.yy,table.y,"
                               "ranks.y,notes.(pair).y,notes.extra"),
                   save),
        "mana, stats.luck, mark.y, table.(key).y, notes.(extra)");
    fk_save_free(save);
}

TEST(what_is_retired_is_dropped_and_the_rest_is_loaded) {
    fk_save *save = save_and_free(old_game());
    for (int is_all = 0; is_all < 2; is_all++) {
        fk_world *world = game(false, is_all ? "*" : all_dropped);
        assert_ok(fk_world_load(world, save, fk_heap(), &problem));
        assert_string_equal(
            world_json(world),
            "{\"singletons\":{},\"entities\":[{\"id\":\"1v1\",\"owner\":0,"
            "\"parent\":null,\"components\":{\"stats\":{\"place\":{\"x\":1}},\"mark\":{},"
            "\"table\":[{\"key\":{\"x\":1},\"value\":{\"x\":3}}],"
            "\"ranks\":[{\"key\":5,\"value\":6,\"columns\":{\"x\":7}}],"
            "\"notes\":[{\"key\":\"kept\",\"type\":\"pair\",\"value\":{\"x\":9}}]}}]}");
        fk_world_free(world);
    }
    fk_save_free(save);
}

TEST(a_named_container_drops_only_what_it_has_retired) {
    fk_world *old = old_game(), *now = game(false, NULL);
    const char *lists[] = {"table.(key).y, table.y", "ranks.y", "notes.(pair).y, notes.(extra)"};
    for (fk_component c = TABLE; c.index <= NOTES.index; c.index++) {
        const fk_component_options *was = fk_world_describe(old, c),
                                   *is = fk_world_describe(now, c);
        fk_container got = container_on(old, fk_world_entity_at(old, c, 0), c);
        const fk_named_container saved = {was->name, was->type, fk_container_bytes(&got),
                                          .schemas = was->schemas,
                                          .schema_count = was->schema_count};
        fk_named_container wanted = {is->name, is->type, .schemas = is->schemas,
                                     .schema_count = is->schema_count};
        fk_save *save = save_of(&(fk_save_contents){NULL, &saved, .container_count = 1});
        assert_int_equal(
            fk_save_load_container(&got, save, &wanted, fk_heap(), fk_heap(), &problem),
            FK_MISMATCH);
        wanted.retired = lists[c.index - TABLE.index];
        assert_string_equal(problem.text + strlen(REFUSAL), wanted.retired);
        assert_ok(fk_save_load_container(&got, save, &wanted, fk_heap(), fk_heap(), &problem));
        assert_int_equal(fk_block_count(fk_container_bytes(&got)), 1);
        fk_container_free(&got), fk_save_free(save);
    }
    fk_world_free(old), fk_world_free(now);
}

TEST(names_past_the_room_of_a_problem_are_counted) {
    enum { COUNT = 500, LISTED = 330 }; // Each takes 12 bytes.
    static char names[COUNT][24];
    fk_world *old = NULL;
    assert_ok(fk_world_create(&old, &(fk_world_options){.max_components = COUNT}));
    for (int i = 0; i < COUNT; i++) {
        (void)snprintf(names[i], sizeof names[i], "feature%03d", i);
        registered(old, (fk_component_options){names[i], .is_singleton = true});
    }
    fk_save *save = save_and_free(old);
    const char *list = refusal_by(world_retiring(NULL), save);
    for (size_t i = 0; i < LISTED; i++) assert_memory_equal(list + 12 * i, names[i], 10);
    assert_string_equal(list + 12 * (size_t)LISTED - 2, " and 170 more");
    fk_save_free(save);
}

TEST(a_view_that_leaves_out_a_component_cannot_be_saved) {
    fk_world *old = new_stage(NULL);
    spawn_walker(old, 1, 2);
    fk_save *save = save_and_free(old);
    for (int is_retired = 0; is_retired < 2; is_retired++) {
        fk_world *like = world_retiring(is_retired ? "spot,bag" : "spot"), *view = NULL;
        fk_save *again = NULL;
        assert_ok(fk_save_view_world(&view, save, like, fk_heap(), NULL));
        assert_int_equal(
            fk_save_create(&again, &(fk_save_contents){.world = view}, fk_heap(), NULL),
            is_retired ? FK_OK : FK_MISMATCH);
        fk_save_free(again), fk_world_free(view), fk_world_free(like);
    }
    fk_save_free(save);
}

TEST(a_bounded_arrays_count_is_not_dropped) {
    const fk_field fields[] = {
        {"x", FK_DATA_UNSIGNED, 0, 1, .length = 2, .count_offset = 2, .count_size = 1},
        {"x", FK_DATA_UNSIGNED, 0, 1, .length = 2}};
    const fk_schema bounded = {"s", 3, 1, fields, .field_count = 1},
                    plain = {"s", 2, 1, fields + 1, .field_count = 1};
    for (int is_full = 0; is_full < 2; is_full++) {
        fk_world *old = world_retiring(NULL), *now = world_retiring(NULL);
        registered(old, (fk_component_options){"s", .schema = &bounded});
        registered(now, (fk_component_options){"s", .schema = &plain});
        assert_ok(fk_world_add(old, fk_singleton(), STATS, is_full ? "ab\2" : "ab\1"));
        fk_save *save = save_and_free(old);
        assert_int_equal(fk_world_load(now, save, fk_heap(), &problem),
                         is_full ? FK_OK : FK_MISMATCH);
        assert_string_equal(problem.text, "s.x: 1 elements do not fill 2, which have no count");
        fk_save_free(save), fk_world_free(now);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_names_all_that_it_would_drop_and_changes_nothing),
        cmocka_unit_test(only_a_whole_path_retires),
        cmocka_unit_test(what_is_retired_is_dropped_and_the_rest_is_loaded),
        cmocka_unit_test(a_named_container_drops_only_what_it_has_retired),
        cmocka_unit_test(names_past_the_room_of_a_problem_are_counted),
        cmocka_unit_test(a_view_that_leaves_out_a_component_cannot_be_saved),
        cmocka_unit_test(a_bounded_arrays_count_is_not_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
