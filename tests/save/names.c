// Enums, unions, optional members, texts and lists, as a game changes them.
#include "support/stage.h"
#include "support/wire.h"

#include <firkin/list.h>

#include <stdio.h>

static char report[1000];

static void note(void *context, const fk_load_change *change) {
    const size_t size = strlen(context);
    (void)snprintf(report + size, sizeof report - size, "%s%s %s%s%s", size ? "; " : "",
                   fk_load_change_text(change->kind), change->path, *change->was ? " was " : "",
                   change->was);
}

static const fk_component THING = {1};

static fk_world *world_of(fk_component_options options, const char *retired) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world,
                              &(fk_world_options){.retired = retired, .reporter = {note, report}}));
    options.name = "thing";
    registered(world, options);
    return world;
}

static fk_world *holding(const fk_schema *schema, const void *value) {
    fk_world *world = world_of((fk_component_options){.schema = schema}, NULL);
    assert_ok(fk_world_add(world, fk_singleton(), THING, value));
    return world;
}

// The JSON of the singleton's component, or the problem. It frees the old world.
static const char *loaded_as(fk_world *old, fk_component_options options, const char *retired) {
    static fk_problem problem;
    fk_save *save = save_of(&(fk_save_contents){.world = old});
    fk_world *world = world_of(options, retired);
    report[0] = 0;
    const fk_status status = fk_world_load(world, save, fk_heap(), &problem);
    if (status != FK_OK) assert_int_equal(status, FK_MISMATCH);
    if (status != FK_OK) assert_string_equal(report, "");
    if (status == FK_OK) {
        const char *json = world_json(world) + strlen("{\"singletons\":{\"thing\":");
        (void)snprintf(problem.text, sizeof problem.text, "%.*s",
                       (int)(strlen(json) - strlen("},\"entities\":[]}")), json);
        for (char *quote = problem.text; (quote = strchr(quote, '"')) != NULL;) *quote = '\'';
    }
    fk_world_free(world);
    fk_world_free(old);
    fk_save_free(save);
    return problem.text;
}

#define CONVERTED(from, to, retired, ...)                                                          \
    loaded_as(holding(&from##_schema, &(from){__VA_ARGS__}),                                       \
              (fk_component_options){.schema = &to##_schema}, retired)

// The names are those of two versions of one game, which C cannot have in one file.
static const fk_enumerator old_weapons[] = {
    {"SWORD", 0, NULL}, {"BOW", 1, NULL}, {"CLUB", 2, NULL}, {"SLING", 3, NULL}};
static const fk_enum old_weapon = {"weapon", old_weapons, 4};
FK_ENUM(weapon, SWORD, AXE, BOW, (MACE, VALUE(70000), RENAMED("CLUB")));

typedef struct old_hand {
    uint8_t held;
} old_hand;
static const fk_field old_hand_fields[] = {
    {"held", FK_DATA_UNSIGNED, .size = 1, .enumeration = &old_weapon}};
FK_SCHEMA(old_hand, old_hand_fields);

FK_STRUCT(hand, (weapon, held, DEFAULT(AXE)));
FK_STRUCT(numbered_hand, (uint8_t, held, ENUM(4)));

TEST(a_bow_stays_a_bow_when_an_enumerator_is_inserted_before_it) {
    assert_string_equal(CONVERTED(old_hand, hand, NULL, 1), "{'held':'BOW'}");
    assert_string_equal(CONVERTED(old_hand, hand, NULL, 2), "{'held':'MACE'}");
    assert_string_equal(report, "converted thing.held was weapon; renamed weapon.MACE was CLUB");
    assert_string_equal(CONVERTED(hand, old_hand, NULL, BOW), "{'held':'BOW'}");
}

FK_STRUCT(old_pair, (old_hand, left, STRUCT(old_hand)), (old_hand, right, STRUCT(old_hand)));
FK_STRUCT(pair, (hand, left), (hand, right));

TEST(a_report_has_each_change_once) {
    assert_string_equal(CONVERTED(old_pair, pair, NULL, {1}, {2}),
                        "{'left':{'held':'BOW'},'right':{'held':'MACE'}}");
    assert_string_equal(report,
                        "converted thing.left.held was weapon; renamed weapon.MACE was CLUB; "
                        "converted thing.right.held was weapon");
}

TEST(an_enumerator_that_is_gone_is_refused_until_it_is_retired) {
    assert_string_equal(CONVERTED(old_hand, hand, NULL, 3),
                        "thing.held: the program neither knows nor has retired weapon.SLING");
    assert_string_equal(CONVERTED(old_hand, hand, "weapon.SLING", 3), "{'held':'AXE'}");
    assert_non_null(strstr(report, "retired weapon.SLING"));
}

TEST(an_enum_that_was_saved_without_names_converts_by_its_number) {
    assert_string_equal(CONVERTED(numbered_hand, hand, NULL, 2), "{'held':'BOW'}");
    assert_string_equal(CONVERTED(numbered_hand, hand, NULL, 3),
                        "thing.held: 3 is no enumerator of weapon");
    assert_string_equal(CONVERTED(hand, numbered_hand, NULL, BOW), "{'held':2}");
}

FK_ENUM_OF(temper, CALM, ANGRY, AFRAID);
FK_STRUCT(moody, (temper, mood));

TEST(so_does_that_of_a_version_1_save) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, &(fk_world_options){.retired = "*"}));
    const fk_component id =
        registered(world, (fk_component_options){"hero", .schema = &moody_schema});
    assert_ok(fk_world_load_file(world, FIRKIN_STORED "/v1/new.save", fk_heap(), NULL));
    const fk_bytes json = read_file(FIRKIN_STORED "/v1/new.json");
    const int number = strstr(strstr(json.data, "\"hero\":"), "\"mood\":")[7] - '0';
    assert_in_range(number, CALM, AFRAID);
    assert_int_equal(((const moody *)fk_world_data(world, id))->mood, number);
    free_copy(json.data);
    fk_world_free(world);
}

TEST(a_value_that_is_no_enumerator_is_not_saved) {
    fk_world *world = holding(&hand_schema, &(hand){(weapon)9});
    fk_save *save = NULL;
    fk_problem problem;
    assert_int_equal(
        fk_save_create(&save, &(fk_save_contents){.world = world}, fk_heap(), &problem),
        FK_INVALID);
    assert_string_equal(problem.text,
                        "thing: the singleton, field held: 9 is no enumerator of weapon");
    fk_world_free(world);
}

TEST(a_view_is_refused_where_enumerators_have_moved) {
    static const fk_enumerator lists[][3] = {{{"A", 0, NULL}, {"B", 1, NULL}, {"C", 2, NULL}},
                                             {{"B", 0, NULL}, {"A", 1, NULL}, {"C", 2, NULL}},
                                             {{"A", 0, "B"}, {"B", 1, "A"}, {"C", 2, NULL}}};
    const fk_enum enums[] = {
        {"e", lists[0], 2}, {"e", lists[0], 3}, {"e", lists[1], 3}, {"e", lists[2], 2}};
    fk_save *save = NULL;
    for (size_t i = 0; i < COUNT_OF(enums); i++) {
        const fk_field field = {"x", FK_DATA_UNSIGNED, .size = 1, .enumeration = &enums[i]};
        const fk_schema schema = {"s", 1, .fields = &field, .field_count = 1};
        fk_world *world = holding(&schema, &(uint8_t){1}), *view = NULL;
        if (i == 0) save = save_of(&(fk_save_contents){.world = world});
        assert_int_equal(fk_save_view_world(&view, save, world, fk_heap(), NULL),
                         i < 2 ? FK_OK : FK_MISMATCH);
        assert_ok(fk_world_load(world, save, fk_heap(), NULL));
        assert_int_equal(*(uint8_t *)fk_world_data(world, THING), i < 2);
        fk_world_free(view);
        fk_world_free(world);
    }
    fk_save_free(save);
}

#define FK_NAME armoury
#define FK_KEY weapon
#define FK_VALUE weapon
#include <firkin/ordered_map.h>

static fk_world *old_armoury(fk_type *type) {
    const fk_field field = old_hand_fields[0];
    assert_ok(fk_type_init(type, FK_KIND_ORDERED_MAP, &field, &field));
    fk_world *world = world_of((fk_component_options){.type = type}, NULL);
    fk_container map;
    assert_ok(fk_container_add_to(&map, type, world, fk_singleton(), THING, NULL));
    for (uint8_t key = 0; key < 4; key++)
        assert_ok(fk_container_put(&map, &key, &(uint8_t){(uint8_t)(3 - key)}));
    return world;
}

TEST(keys_convert_by_name_and_the_entry_of_a_retired_one_is_dropped) {
    fk_type type;
    assert_string_equal(loaded_as(old_armoury(&type),
                                  (fk_component_options){.type = armoury_type()}, "weapon.SLING"),
                        "[{'key':'SWORD','value':'SWORD'},{'key':'BOW','value':'MACE'},{'key':'"
                        "MACE','value':'BOW'}]");
}

FK_STRUCT(old_blast, (uint8_t, radius));
FK_STRUCT(blast, (float, radius), (int, damage, DEFAULT(5)));
FK_UNION(old_effect, none, (old_blast, boom), (int16_t, heal), (bool, curse), (void, sleep));
FK_UNION(effect, none, (void, stun, RENAMED("sleep")), (int64_t, heal),
         (blast, explode, RENAMED("boom")), (double, fresh));

TEST(a_unions_cases_convert_by_name) {
    assert_string_equal(CONVERTED(old_effect, effect, NULL, old_effect_heal, .heal = -3),
                        "{'tag':'heal','heal':-3}");
    assert_string_equal(CONVERTED(old_effect, effect, NULL, old_effect_boom, .boom = {2}),
                        "{'tag':'explode','explode':{'radius':2,'damage':5}}");
    assert_string_equal(CONVERTED(old_effect, effect, NULL, old_effect_sleep, .heal = 1),
                        "{'tag':'stun'}");
    assert_string_equal(CONVERTED(old_effect, effect, NULL, old_effect_curse, .curse = true),
                        "thing.tag: the program neither knows nor has retired effect.curse");
    assert_string_equal(
        CONVERTED(old_effect, effect, "effect.curse", old_effect_curse, .curse = true),
        "{'tag':'none'}");
}

FK_UNION(dataless, none, heal, (bool, curse), (old_blast, boom), sleep);

typedef struct by_number {
    int tag;
    int16_t heal;
} by_number, by_other_number;
FK_SCHEMA_OF(by_number, tag, (heal, CASE(tag, 1)));
FK_SCHEMA_OF(by_other_number, tag, (heal, CASE(tag, 2)));

TEST(a_cases_data_is_never_dropped_unasked) {
    assert_string_equal(
        CONVERTED(old_effect, dataless, NULL, old_effect_heal, .heal = 1),
        "the save holds what the program neither knows nor has retired: thing.heal");
    assert_string_equal(CONVERTED(dataless, old_effect, NULL, dataless_heal, .curse = true),
                        "{'tag':'heal','heal':0}");
    assert_string_equal(CONVERTED(by_number, by_other_number, NULL, 1, 7),
                        "thing.heal: its tag no longer selects it");
}

FK_STRUCT(sure, (uint8_t, luck));
FK_STRUCT(unsure, (int, luck, MAYBE));

TEST(a_member_becomes_optional_and_back) {
    assert_string_equal(CONVERTED(sure, unsure, NULL, 4), "{'luck':4}");
    assert_string_equal(CONVERTED(unsure, sure, NULL, true, 4), "{'luck':4}");
    assert_string_equal(CONVERTED(unsure, sure, NULL, false, 4),
                        "thing.luck: 0 elements do not fill 1, which have no count");
}

FK_LIST(old_blasts, old_blast);
FK_LIST(blasts, blast);
FK_STRUCT(short_note, (char, text, STRING(6)));
FK_STRUCT(long_note, (fk_long_text, text));
FK_STRUCT(old_bomb, (old_blasts, all));
FK_STRUCT(bomb, (int, fuse), (blasts, all));
FK_STRUCT(dud, (fk_handle, all));

static fk_world *noting(const char *text) {
    fk_world *world = holding(&long_note_schema, NULL);
    assert_ok(
        fk_long_text_set(world, fk_singleton(), fk_world_data(world, THING), fk_text_of(text)));
    return world;
}

static fk_world *with_old_bomb(void) {
    fk_world *world = holding(&old_bomb_schema, NULL);
    assert_ok(old_blasts_set(world, fk_singleton(), fk_world_data(world, THING),
                             (const old_blast[]){{1}, {2}}, 2));
    return world;
}

TEST(a_fixed_string_becomes_long_text_and_a_lists_elements_convert) {
    const fk_component_options as_short = {.schema = &short_note_schema};
    assert_string_equal(CONVERTED(short_note, long_note, NULL, "hello"), "{'text':'hello'}");
    assert_string_equal(report, "converted thing.text was text");
    assert_string_equal(loaded_as(noting("hello"), as_short, NULL), "{'text':'hello'}");
    assert_string_equal(loaded_as(noting("hello!"), as_short, NULL),
                        "thing.text: text of 6 bytes does not fit in 5");
    assert_string_equal(
        loaded_as(with_old_bomb(), (fk_component_options){.schema = &bomb_schema}, NULL),
        "{'fuse':0,'all':[{'radius':1,'damage':5},{'radius':2,'damage':5}]}");
    assert_string_equal(
        report,
        "defaulted thing.fuse; converted thing.all.radius was u8; defaulted thing.all.damage");
    assert_string_equal(
        loaded_as(with_old_bomb(), (fk_component_options){.schema = &dud_schema}, NULL),
        "thing.all: list cannot become handle");
}

TEST(a_report_has_components_and_named_containers_too) {
    fk_world *old = new_stage(NULL), *world = NULL;
    spawn_walker(old, 1, 2);
    const int_map bag = bag_of(old, fk_world_entity_at(old, BAG, 0));
    fk_named_container named = {"loot", int_map_type(), .block = int_map_bytes(&bag)};
    fk_save *save = save_of(&(fk_save_contents){old, &named, .container_count = 1});
    assert_ok(
        fk_world_create(&world, &(fk_world_options){.retired = "bag", .reporter = {note, report}}));
    registered(world, (fk_component_options){"place", &spot_schema, .alias = "spot"});
    registered(world, (fk_component_options){"mark", .added_to = "place"});
    report[0] = 0;
    assert_ok(fk_world_load(world, save, fk_heap(), NULL));
    assert_string_equal(report, "renamed place was spot; retired bag; defaulted mark");

    fk_type type;
    fk_container got;
    assert_ok(fk_type_init(&type, FK_KIND_ORDERED_MAP,
                           &(fk_field){.kind = FK_DATA_UNSIGNED, .size = 4},
                           &(fk_field){.kind = FK_DATA_UNSIGNED, .size = 8}));
    named = (fk_named_container){"spoils", &type, .alias = "loot", .reporter = {note, report}};
    report[0] = 0;
    assert_ok(fk_save_load_container(&got, save, &named, fk_heap(), fk_heap(), NULL));
    assert_string_equal(
        report, "renamed spoils was loot; converted spoils was map; converted spoils was u32");
    fk_container_free(&got);
    fk_save_free(save);
    fk_world_free(world);
    fk_world_free(old);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bow_stays_a_bow_when_an_enumerator_is_inserted_before_it),
        cmocka_unit_test(an_enumerator_that_is_gone_is_refused_until_it_is_retired),
        cmocka_unit_test(an_enum_that_was_saved_without_names_converts_by_its_number),
        cmocka_unit_test(so_does_that_of_a_version_1_save),
        cmocka_unit_test(a_value_that_is_no_enumerator_is_not_saved),
        cmocka_unit_test(a_view_is_refused_where_enumerators_have_moved),
        cmocka_unit_test(keys_convert_by_name_and_the_entry_of_a_retired_one_is_dropped),
        cmocka_unit_test(a_unions_cases_convert_by_name),
        cmocka_unit_test(a_cases_data_is_never_dropped_unasked),
        cmocka_unit_test(a_member_becomes_optional_and_back),
        cmocka_unit_test(a_fixed_string_becomes_long_text_and_a_lists_elements_convert),
        cmocka_unit_test(a_report_has_components_and_named_containers_too),
        cmocka_unit_test(a_report_has_each_change_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
