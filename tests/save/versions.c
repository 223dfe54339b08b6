// The game's own version, its header and its migrations.
#include "support/guild.h"
#include "support/hosts.h"

#include <stdio.h>

FK_STRUCT(old_slot, (char, name, STRING(8)), (uint16_t, minutes), (bool, is_hard));
FK_STRUCT(slot, (double, minutes), (fk_string64, name), (school, favourite, DEFAULT(FROST)));

TEST(a_header_is_converted_by_name_and_needs_none_of_the_body) {
    fk_world *world = new_stage(&(fk_world_options){.game_version = 7});
    spawn_walker(world, 1, 50);
    fk_save *save = save_of(&(fk_save_contents){world, .header_schema = &old_slot_schema,
                                                .header = &(old_slot){"Keep", 95, true}});
    const size_t size = fk_save_bytes(save).size;
    unsigned char *bytes = copy_of(fk_save_bytes(save));
    memset(bytes + 64, 0xFF, (size_t)fk_load(bytes + 24, 8) - 64);
    fk_save *opened = NULL;
    assert_ok(fk_save_open(&opened, (fk_bytes){bytes, size}, FK_TRUST, fk_heap(), NULL));
    slot got;
    assert_ok(fk_save_load_header(opened, &slot_schema, &got, fk_heap(), NULL));
    assert_string_equal(got.name.c_str, "Keep");
    assert_true(got.minutes == 95);
    assert_int_equal(got.favourite, FROST);
    assert_int_equal(fk_save_describe(opened).game_version, 7);

    fk_save *other =
        save_of(&(fk_save_contents){world, .header_schema = &old_slot_schema,
                                    .header = &(old_slot){"Keep", 96, true}, .game_version = 8});
    assert_string_equal(save_differences(save, other),
                        "(game version): 7 != 8\n(header).minutes: 95 != 96\n");
    fk_save_free(other);
    other = save_of(&(fk_save_contents){.world = world});
    assert_int_equal(fk_save_load_header(other, &slot_schema, &got, fk_heap(), NULL), FK_NOT_FOUND);
    assert_string_equal(save_differences(save, other), "(header): present != absent\n");
    fk_save_free(other);
    fk_save_free(opened);
    fk_save_free(save);
    free_copy(bytes);
    fk_world_free(world);
}

FK_STRUCT(huge_slot, (char, picture, ARRAY(FK_MAX_SAVE_HEADER + 1)));

static void assert_unsavable(const fk_schema *schema, const void *header, fk_status status,
                             const char *words) {
    fk_save *save = NULL;
    fk_problem problem;
    assert_int_equal(fk_save_create(&save,
                                    &(fk_save_contents){.header_schema = schema, .header = header},
                                    fk_heap(), &problem),
                     status);
    assert_string_equal(problem.text, words);
}

TEST(a_header_that_could_not_be_read_again_is_refused) {
    static const huge_slot huge;
    assert_unsavable(&huge_slot_schema, &huge, FK_TOO_LARGE,
                     "the header is larger than FK_MAX_SAVE_HEADER");
    assert_unsavable(&slot_schema, NULL, FK_INVALID, "a header and its schema go together");
    assert_unsavable(&slot_schema, &(slot){.favourite = (school)1}, FK_INVALID,
                     "(header).favourite: 1 is no enumerator of school");
    assert_unsavable(&relic_schema, &(relic){0}, FK_INVALID,
                     "\"(header)\": a list or a long text needs an entity");
}

// Version 1 has metres, 2 centimetres, 3 two components in place of one, and 4 whole centimetres.
FK_STRUCT(transform, (float, x), (float, yaw), (fk_long_text, label));
FK_STRUCT(place, (float, x), (fk_long_text, label));
FK_STRUCT(heading, (float, yaw));
FK_STRUCT(cell, (int32_t, x), (fk_long_text, label));
FK_COMPONENT(transform);
FK_COMPONENT(place);
FK_COMPONENT(heading);
FK_COMPONENT(cell);

static fk_status to_centimetres(const fk_migration_step *step) {
    const fk_component id = fk_world_find(step->world, "transform");
    for (fk_query q = fk_world_query(step->world, &id, 1); fk_query_next(&q);)
        transform_in(&q, id)->x *= 100;
    return FK_OK;
}

static fk_status split(const fk_migration_step *step) {
    const fk_component old = fk_world_find(step->old, "transform");
    fk_status status = FK_OK;
    assert_int_equal(fk_world_find(step->world, "transform").index, 0);
    for (fk_query q = fk_world_query(step->old, &old, 1); status == FK_OK && fk_query_next(&q);) {
        const transform *was = transform_in(&q, old);
        const fk_component place_id = fk_world_find(step->world, "place");
        status = heading_add_to(step->world, q.entity, fk_world_find(step->world, "heading"),
                                (heading){was->yaw});
        if (status == FK_OK)
            status = place_add_to(step->world, q.entity, place_id, (place){was->x, was->label});
    }
    return status;
}

static fk_status to_whole_numbers(const fk_migration_step *step) {
    const fk_component old = fk_world_find(step->old, "place"),
                       id = fk_world_find(step->world, "place");
    assert_string_equal(fk_world_describe(step->saved, fk_world_find(step->saved, "heading"))
                            ->schema->fields[0]
                            .name,
                        "yaw");
    for (fk_query q = fk_world_query(step->old, &old, 1); fk_query_next(&q);) {
        const place *was = place_in(&q, old);
        if (was->x > *(const float *)step->context) {
            (void)snprintf(step->problem->text, sizeof step->problem->text, "a place is too far");
            return FK_TOO_LARGE;
        }
        assert_ok(cell_add_to(step->world, q.entity, id, (cell){.x = (int32_t)was->x}));
        assert_ok(fk_long_text_set(step->world, q.entity,
                                   &cell_on(step->world, q.entity, id)->label,
                                   fk_long_text_get(step->old, q.entity, was->label)));
    }
    return FK_OK;
}

static float farthest = 1e6F;
static const fk_component_options transforms[] = {{FK_STRUCT_COMPONENT(transform)}};
static const fk_component_options halves[] = {{FK_STRUCT_COMPONENT(place)},
                                              {FK_STRUCT_COMPONENT(heading)}};
static const fk_component_options cells[] = {{"place", .schema = &cell_schema}};
static const fk_migration migrations[] = {
    {2, to_centimetres, .writes = transforms, .write_count = 1},
    {3, split, transforms, 1, halves, .write_count = 2},
    {4, to_whole_numbers, halves, 1, cells, 1, &farthest},
};

static size_t migration_count;

static void count_migration(void *context, const fk_load_change *change) {
    *(size_t *)context += change->kind == FK_LOAD_MIGRATED;
}

static uint64_t hash_oddly(const uint32_t *key) {
    return *key % 5;
}

static bool are_equal(const uint32_t *a, const uint32_t *b) {
    return *a == *b;
}

#define FK_NAME odd_map
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_HASH hash_oddly
#define FK_EQUAL are_equal
#include <firkin/map.h>

// A guild, which no migration touches, beside the components of that version.
static fk_world *game_at(uint32_t version, fk_allocator allocator) {
    fk_world *world = new_guild(&(fk_world_options){
        1 << 18, allocator, .game_version = version, .migrations = migrations,
        .migration_count = version - 1, .reporter = {count_migration, &migration_count}});
    registered(world, (fk_component_options){"odd", .type = odd_map_type(), .is_singleton = true});
    registered(world, version < 3 ? transforms[0] : version == 3 ? halves[0] : cells[0]);
    if (version >= 3) registered(world, halves[1]);
    return world;
}

// The same state, as each version has it.
static fk_world *played_at(uint32_t version, fk_allocator allocator) {
    fk_world *world = game_at(version, allocator);
    const fk_component id = {RELICS.index + 2};
    dice rng = {9};
    odd_map odd;
    play_guild(&rng, world, 200);
    assert_ok(odd_map_on(&odd, world, fk_singleton(), fk_world_find(world, "odd")));
    for (uint32_t key = 0; key < 20; key++) assert_ok(odd_map_put(&odd, key, key));
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);) {
        const uint32_t x = roll(&rng, 100), yaw = roll(&rng, 360);
        fk_long_text *label;
        if (version < 3) {
            assert_ok(transform_add_to(
                world, q.entity, id,
                (transform){(float)x * (version == 1 ? 0.25F : 25), .yaw = (float)yaw}));
            label = &transform_on(world, q.entity, id)->label;
        } else {
            assert_ok(heading_add_to(world, q.entity, (fk_component){id.index + 1},
                                     (heading){(float)yaw}));
            assert_ok(version == 3
                          ? place_add_to(world, q.entity, id, (place){.x = (float)x * 25})
                          : cell_add_to(world, q.entity, id, (cell){.x = (int32_t)x * 25}));
            label = version == 3 ? &place_on(world, q.entity, id)->label
                                 : &cell_on(world, q.entity, id)->label;
        }
        assert_ok(fk_long_text_set(world, q.entity, label, text_for(x, 'L')));
    }
    return world;
}

static fk_save *saved_at(uint32_t version) {
    fk_world *world = played_at(version, fk_heap());
    fk_save *save = save_of(&(fk_save_contents){.world = world});
    fk_world_free(world);
    return save;
}

TEST(a_save_of_each_version_loads_into_each_later_one_and_into_no_earlier_one) {
    for (uint32_t from = 1; from <= 4; from++)
        for (uint32_t to = 1; to <= 4; to++) {
            fk_save *save = saved_at(from);
            fk_world *world = game_at(to, to % 2 ? fk_heap() : (fk_allocator){0}),
                     *wanted = played_at(to, fk_heap()), *view = NULL;
            fk_problem problem = {""};
            migration_count = 0;
            assert_int_equal(fk_world_load(world, save, fk_heap(), &problem),
                             from <= to ? FK_OK : FK_MISMATCH);
            assert_int_equal(migration_count, from < to ? to - from : 0);
            if (from <= to) assert_string_equal(first_world_difference(world, wanted), "");
            if (from <= to) assert_lists_follow_seeds(world, false);
            if (from == 4 && to == 3)
                assert_string_equal(problem.text,
                                    "the save is from version 4 of the game, and this is 3");
            assert_int_equal(fk_save_view_world(&view, save, world, fk_heap(), NULL),
                             from == to ? FK_OK : FK_MISMATCH);
            fk_world_free(view);
            fk_world_free(wanted);
            fk_world_free(world);
            fk_save_free(save);
        }
}

TEST(a_migration_that_fails_leaves_the_world_as_it_was) {
    fk_save *save = saved_at(1);
    fk_world *world = game_at(4, fk_heap());
    assert_ok(make_scout(world, fk_world_spawn(world), 5));
    const fk_bytes before = {copy_of(fk_world_bytes(world)), fk_world_bytes(world).size};
    fk_problem problem;
    farthest = 1;
    migration_count = 0;
    assert_int_equal(fk_world_load(world, save, fk_heap(), &problem), FK_TOO_LARGE);
    farthest = 1e6F;
    assert_string_equal(problem.text, "migrating to version 4: a place is too far");
    assert_int_equal(migration_count, 0);
    assert_same_bytes(fk_world_bytes(world), before);

    const uint64_t checksum = world_checksum(world);
    fk_status status = FK_NO_MEMORY;
    for (size_t ration = 0; status != FK_OK; ration++) {
        strict_host host = {.is_rationed = true, .ration = ration};
        assert_int_equal(world_checksum(world), checksum);
        status = fk_world_load(world, save, strict_allocator(&host), NULL);
        assert_int_equal(status, host.refusals ? FK_NO_MEMORY : FK_OK);
        assert_int_equal(host.live_blocks, 0);
    }
    free_copy(before.data);
    fk_world_free(world);
    fk_save_free(save);
}

TEST(an_import_migrates_too) {
    fk_save *save = saved_at(1);
    fk_world *world = game_at(4, fk_heap()), *wanted = game_at(4, fk_heap()),
             *played = played_at(4, fk_heap());
    const fk_import_options options = {.outside_ids = FK_OUTSIDE_DROP_KEYS};
    assert_ok(fk_world_import_save(world, save, &options, fk_heap(), NULL, NULL));
    assert_ok(fk_world_import(wanted, played, &options, fk_heap(), NULL, NULL));
    assert_int_not_equal(fk_world_entity_count(world), 0);
    assert_string_equal(first_world_difference(world, wanted), "");
    fk_world_free(played);
    fk_world_free(wanted);
    fk_world_free(world);
    fk_save_free(save);
}

// Version 2 gives a heading to all that have a place, and version 3 turns each by a quarter.
static fk_status turn(const fk_migration_step *step) {
    const fk_component id = fk_world_find(step->world, "heading");
    for (fk_query q = fk_world_query(step->world, &id, 1); fk_query_next(&q);)
        heading_in(&q, id)->yaw += 90;
    return FK_OK;
}

static fk_world *loaded_at(uint32_t version, fk_world *old, const fk_migration *migration) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, &(fk_world_options){.game_version = version,
                                                          .migrations = migration,
                                                          .migration_count = version == 3}));
    const fk_component id = registered(world, halves[0]);
    if (version > 1)
        registered(world,
                   (fk_component_options){FK_STRUCT_COMPONENT(heading), .added_to = "place"});
    if (!old) {
        assert_ok(fk_world_add(world, fk_world_spawn(world), id, NULL));
        return world;
    }
    fk_save *save = save_of(&(fk_save_contents){.world = old});
    assert_ok(fk_world_load(world, save, fk_heap(), NULL));
    fk_save_free(save);
    fk_world_free(old);
    return world;
}

TEST(a_component_that_a_save_lacks_is_added_whether_or_not_a_migration_lists_it) {
    fk_component_options listed = {FK_STRUCT_COMPONENT(heading), .added_to = "place"};
    const fk_migration turning = {3, turn, .writes = &listed, .write_count = 1};
    fk_world *stepwise = loaded_at(3, loaded_at(2, loaded_at(1, NULL, NULL), NULL), &turning),
             *direct = loaded_at(3, loaded_at(1, NULL, NULL), &turning);
    assert_non_null(strstr(world_json(direct), "\"yaw\":90"));
    assert_string_equal(first_world_difference(direct, stepwise), "");
    listed.added_to = NULL;
    fk_world *late = loaded_at(3, loaded_at(1, NULL, NULL), &turning);
    assert_non_null(strstr(world_json(late), "\"yaw\":0"));
    fk_world *all[] = {stepwise, direct, late};
    for (size_t i = 0; i < COUNT_OF(all); i++) fk_world_free(all[i]);
}

static void assert_load_fails(fk_migration migration, fk_status status, const char *words) {
    fk_save *save = saved_at(1);
    fk_world *world = new_guild(
        &(fk_world_options){.game_version = 2, .migrations = &migration, .migration_count = 1});
    fk_problem problem;
    assert_int_equal(fk_world_load(world, save, fk_heap(), &problem), status);
    assert_string_equal(problem.text, words);
    fk_world_free(world);
    fk_save_free(save);
}

TEST(a_migration_drops_nothing_unasked_and_its_mistakes_are_named) {
    const fk_component_options partial = {"transform", .schema = &place_schema},
                               nameless = {.name = ""};
    assert_load_fails((fk_migration){2, split, &partial, .read_count = 1}, FK_MISMATCH,
                      "migrating to version 2: the save holds what the program neither knows nor "
                      "has retired: transform.yaw");
    assert_load_fails((fk_migration){2, split, &nameless, .read_count = 1}, FK_INVALID,
                      "migrating to version 2: \"\": it has no name");
    assert_load_fails((fk_migration){2, to_centimetres, .writes = cells, .write_count = 1},
                      FK_INVALID,
                      "the migration to version 2 writes \"place\", which the program neither "
                      "knows nor has retired");
    assert_load_fails((fk_migration){3, .run = split}, FK_INVALID,
                      "the migrations' versions must rise from 1 to at most the game_version");
    assert_load_fails((fk_migration){.version = 2}, FK_INVALID,
                      "migration 0 lacks its function or its components");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_is_converted_by_name_and_needs_none_of_the_body),
        cmocka_unit_test(a_header_that_could_not_be_read_again_is_refused),
        cmocka_unit_test(a_save_of_each_version_loads_into_each_later_one_and_into_no_earlier_one),
        cmocka_unit_test(a_migration_that_fails_leaves_the_world_as_it_was),
        cmocka_unit_test(an_import_migrates_too),
        cmocka_unit_test(a_migration_drops_nothing_unasked_and_its_mistakes_are_named),
        cmocka_unit_test(
            a_component_that_a_save_lacks_is_added_whether_or_not_a_migration_lists_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
