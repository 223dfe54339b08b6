// FK_STRUCT and its kin give the structs and the schemas that would be written by hand.
#include "support/hero.h"
#include "support/mage.h"
#include "support/support.h"

#include <firkin/container.h>

static void assert_same_field(const fk_field *a, const fk_field *b) {
    assert_string_equal(a->name, b->name);
    assert_string_equal(a->alias ? a->alias : "", b->alias ? b->alias : "");
    const uint64_t numbers[][2] = {{a->kind, b->kind},
                                   {a->offset, b->offset},
                                   {a->size, b->size},
                                   {a->bits, b->bits},
                                   {a->choices, b->choices},
                                   {a->length, b->length},
                                   {a->count_size, b->count_size},
                                   {a->count_offset, b->count_offset},
                                   {a->is_unsent, b->is_unsent},
                                   {a->is_clamped, b->is_clamped},
                                   {a->quantizing, b->quantizing},
                                   {a->tag_size, b->tag_size},
                                   {a->tag_offset, b->tag_offset},
                                   {(uint64_t)a->tag_value, (uint64_t)b->tag_value}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) assert_int_equal(numbers[i][0], numbers[i][1]);
    assert_true(a->min == b->min && a->max == b->max && a->step == b->step);
    assert_string_equal(a->schema ? a->schema->name : "", b->schema ? b->schema->name : "");
    assert_string_equal(a->enumeration ? a->enumeration->name : "",
                        b->enumeration ? b->enumeration->name : "");
}

static void assert_same_fields(const fk_schema *schema, const fk_field *fields, size_t count) {
    assert_ok(fk_schema_check(schema, NULL));
    assert_int_equal(fk_schema_gaps(schema, NULL, 0), 0);
    assert_int_equal(schema->field_count, count);
    for (size_t i = 0; i < count; i++) assert_same_field(&schema->fields[i], &fields[i]);
}

typedef uint32_t item_id;

// clang-format off
FK_STRUCT(sampler,
          (bool, is_alive), (char, initial), (unsigned long long, big), (item_id, item), (double, age),
          (fk_handle, weapon), (fk_entity, target), (fk_string32, title), (school, school), (quat, lean),
          (int16_t, floor, INT(4)), (temper, mood, ENUM(MOOD_COUNT)), (spot, home, STRUCT(spot)),
          (float, luck, RENAMED("fortune, fate"), CLAMPED(0, 1, 5), UNSENT),
          (char, name, STRING(6)), (char, tags, ARRAY(2), STRING(4)), (uint16_t, skills, UINT(9), ARRAY(3)),
          (float, path, BOUNDED(4), STEP(0.5)), (float, yaw, MAYBE, ANGLE(0, 360, 8)),
          (quat, facing, ROTATION(10)));

static const fk_field sampler_by_hand[] = {
    FK_FIELD_BOOL(sampler, is_alive), FK_FIELD_CHAR(sampler, initial), FK_FIELD_U64(sampler, big),
    FK_FIELD_U32(sampler, item), FK_FIELD_F64(sampler, age), FK_FIELD_HANDLE(sampler, weapon),
    FK_FIELD_ENTITY(sampler, target), FK_FIELD_STRING(sampler, title), FK_FIELD_OF(sampler, school, school),
    FK_FIELD_STRUCT(sampler, lean, quat), FK_FIELD_INT(sampler, floor, 4),
    FK_FIELD_ENUM(sampler, mood, MOOD_COUNT), FK_FIELD_STRUCT(sampler, home, spot),
    FK_FIELD_RENAMED(sampler, luck, "fortune, fate", UNSENT(CLAMPED(0, 1, 5))),
    FK_FIELD_STRING(sampler, name), FK_FIELD_ARRAY(sampler, tags, STRING),
    FK_FIELD_ARRAY(sampler, skills, UINT(9)), FK_FIELD_BOUNDED(sampler, path, path_count, STEP(0.5)),
    FK_FIELD_MAYBE(sampler, yaw, has_yaw, ANGLE(0, 360, 8)), FK_FIELD_ROTATION(sampler, facing, quat, 10),
};
// clang-format on

TEST(a_declared_struct_has_the_fields_of_a_list) {
    assert_same_fields(&sampler_schema, sampler_by_hand, COUNT_OF(sampler_by_hand));
    assert_string_equal(sampler_schema.name, "sampler");
    assert_int_equal(sizeof(((sampler *)0)->tags), 8);
    assert_int_equal(sampler_by_hand[18].count_offset, offsetof(sampler, has_yaw));
    assert_true(sampler_by_hand[17].step == 0.5);
}

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the test needs padding.
typedef struct old_order {
    float mass;
    school held;
    uint8_t kind;
    union {
        char word[5];
        int32_t number;
    } as;
    char last;
    short samples[3];
    int sample_count;
    bool is_aimed;
    quat aim;
} old_order;

FK_SCHEMA_OF(old_order, mass, (held, OF(school)), kind, (as.word, CASE(kind, 1), STRING),
             (as.number, CASE(kind, 2)), last, (samples, BOUNDED(sample_count), DEFAULT(1, {5})),
             (aim, MAYBE(is_aimed), ROTATION(quat, 8)));

typedef old_order forgetful_order;
FK_SCHEMA_OF(forgetful_order, mass, (held, I32), kind, (as.word, CASE(kind, 1), STRING), last);

TEST(a_struct_that_exists_is_described_by_its_members_names) {
    const fk_field by_hand[] = {FK_FIELD_F32(old_order, mass),
                                FK_FIELD_OF(old_order, held, school),
                                FK_FIELD_U8(old_order, kind),
                                FK_FIELD_CASE(old_order, as.word, kind, 1, STRING),
                                FK_FIELD_CASE(old_order, as.number, kind, 2, I32),
                                FK_FIELD_CHAR(old_order, last),
                                FK_FIELD_BOUNDED(old_order, samples, sample_count, I16),
                                FK_FIELD_MAYBE(old_order, aim, is_aimed, ROTATION(quat, 8))};
    assert_same_fields(&old_order_schema, by_hand, COUNT_OF(by_hand));
    assert_int_equal(by_hand[4].tag_offset, offsetof(old_order, kind));
    assert_int_equal(by_hand[4].tag_value, 2);
    old_order fresh;
    fk_schema_write_defaults(&old_order_schema, &fresh);
    assert_int_equal(fresh.sample_count, 1);
    assert_int_equal(fresh.samples[0], 5);
    assert_int_not_equal(fk_schema_gaps(&forgetful_order_schema, NULL, 0), 0);
}

FK_STRUCT(pose, (quat, facing), (quat, start, DEFAULT({1, 0, 0, 0})), (quat, keys, ARRAY(2)),
          (char, name, STRING(4), DEFAULT("Ada")), (int, luck, MAYBE, DEFAULT(true, 7)));

TEST(a_member_with_no_default_has_that_of_its_type) {
    pose fresh;
    fk_schema_write_defaults(&pose_schema, memset(&fresh, 0xFF, sizeof fresh));
    assert_true(fresh.facing.w == 1 && fresh.facing.x == 0);
    assert_true(fresh.start.w == 0 && fresh.start.x == 1);
    assert_true(fresh.keys[1].w == 1);
    assert_string_equal(fresh.name, "Ada");
    assert_true(fresh.has_luck);
    assert_int_equal(fresh.luck, 7);
}

#define FOUR(item, name) item(name##0), item(name##1), item(name##2), item(name##3)
#define SIXTEEN(item, name)                                                                        \
    FOUR(item, name##0), FOUR(item, name##1), FOUR(item, name##2), FOUR(item, name##3)
#define MANY(item, name)                                                                           \
    SIXTEEN(item, name##0), SIXTEEN(item, name##1), SIXTEEN(item, name##2), SIXTEEN(item, name##3)
#define MEMBER(name) (uint8_t, name, UINT(3))
#define BARE(name) name

FK_STRUCT(broad, MANY(MEMBER, a), MANY(MEMBER, b), (quat, last));
FK_ENUM(crowded, MANY(BARE, A), MANY(BARE, B), MANY(BARE, C), MANY(BARE, D));

TEST(a_declaration_takes_many_items) {
    assert_int_equal(broad_schema.field_count, 129);
    assert_string_equal(broad_schema.fields[127].name, "b333");
    assert_int_equal(broad_schema.fields[128].offset, 128);
    assert_int_equal(crowded_enum.count, 256);
    assert_string_equal(fk_enum_name(&crowded_enum, D333), "D333");
}

FK_ENUM_OF(temper, CALM, (ANGRY, RENAMED("CROSS")), AFRAID);

TEST(enumerators_have_their_names_values_and_aliases) {
    assert_int_equal(FROST, 4);
    assert_string_equal(fk_enum_name(&school_enum, -2), "SHADOW");
    assert_false(fk_enum_name(&school_enum, 0));
    assert_string_equal(temper_enum.enumerators[1].alias, "CROSS");
    assert_string_equal(fk_enum_name(&spell_tag_enum, spell_rest), "rest");
}

#define FK_NAME poses
#define FK_KEY quat
#define FK_VALUE pose
#include <firkin/map.h>

#define FK_NAME ranks
#define FK_KEY school
#define FK_VALUE spell
#define FK_COLUMNS(ORDERED, HASHED) ORDERED(school, foe) HASHED(unsigned char, level)
#include <firkin/column_map.h>

#define FK_NAME spots
#define FK_VALUE spot
#include <firkin/array.h>

TEST(a_stamp_finds_the_schemas_of_declared_types) {
    assert_int_equal(poses_type()->keying, FK_KEYING_FIELDS);
    assert_int_equal(fk_schema_id(poses_type()->key.schema), fk_schema_id(&quat_schema));
    assert_int_equal(fk_schema_id(poses_type()->value.schema), fk_schema_id(&pose_schema));
    const fk_field *row = ranks_type()->value.schema->fields;
    assert_string_equal(ranks_type()->key.enumeration->name, "school");
    assert_string_equal(row[0].schema->name, "spell");
    assert_string_equal(row[1].enumeration->name, "school");
    assert_false(row[2].enumeration);
    assert_int_equal(spots_type()->value.kind, FK_DATA_OPAQUE);
}

#define FK_NAME spell_set
#define FK_KEY spell
#include <firkin/set.h>

TEST(a_union_is_a_key_by_its_active_case_alone) {
    spell_set set;
    assert_ok(spell_set_init(&set, fk_heap(), 0));
    spell key = {spell_chase, .chase = {5}};
    assert_ok(spell_set_add(&set, key));
    key.tag = spell_idle;
    assert_ok(spell_set_add(&set, key));
    assert_true(spell_set_contains(&set, (spell){.tag = spell_idle}));
    assert_false(spell_set_contains(&set, (spell){spell_chase, .chase = {6}}));
    spell_set_free(&set);
}

TEST(mistakes_in_the_new_kinds_of_field_are_named) {
    static const fk_enumerator twins[] = {
        {"A", 1, NULL}, {"B", 1, NULL}, {"B", 300, NULL}, {NULL, 2, NULL}};
    static const fk_enum enums[] = {
        {"e", twins, 0}, {"e", twins, 2}, {"e", twins + 1, 2}, {"e", twins + 3, 1}};
    static const fk_field nothing = {.kind = FK_DATA_NONE};
    static const struct {
        fk_field second;
        const char *words;
    } mistakes[] = {
        {{"b", FK_DATA_UNSIGNED, 8, 1, .enumeration = &enums[0]}, "no enumerators"},
        {{"b", FK_DATA_UNSIGNED, 8, 1, .enumeration = &enums[1]}, "same value"},
        {{"b", FK_DATA_UNSIGNED, 8, 1, .enumeration = &enums[2]}, "does not fit"},
        {{"b", FK_DATA_UNSIGNED, 8, 2, .enumeration = &enums[2]}, "same name"},
        {{"b", FK_DATA_UNSIGNED, 8, 1, .enumeration = &enums[3]}, "no name"},
        {{"b", FK_DATA_FLOAT, 8, 4, .enumeration = &school_enum}, "is an integer"},
        {{"b", FK_DATA_CHAR, 8, 1, .tag_size = 1, .tag_offset = 2}, "after its tag"},
        {{"b", FK_DATA_CHAR, 0, 1, .tag_size = 1}, "overlaps"},
        {{"b", FK_DATA_CHAR, 8, 1, .tag_size = 1, .is_unsent = true}, "only if its tag is"},
        {{"b", FK_DATA_CHAR, 8, 1, .count_offset = 9, .count_size = 1, .tag_size = 1}, "a count"},
        {{"b", FK_DATA_FLOAT, 8, 4, .quantizing = FK_QUANTIZE_STEP}, "its step"},
        {{"b", FK_DATA_FLOAT, 8, 4, .quantizing = FK_QUANTIZE_STEP, .step = -1}, "its step"},
        {{"b", FK_DATA_SIGNED, 8, 4, .quantizing = FK_QUANTIZE_STEP, .step = 1}, "in that way"},
        {{"b", FK_DATA_FLOAT, 8, 4, 8, .min = 1, .max = 2, .quantizing = FK_QUANTIZE_ANGLE},
         "leaves out 0"},
        {{"b", FK_DATA_FLOAT, 8, 4, 21, .max = 2, .quantizing = FK_QUANTIZE_ANGLE}, "2 to 20"},
        {{"b", FK_DATA_STRUCT, 8, sizeof(spot), 8, &spot_schema,
          .quantizing = FK_QUANTIZE_ROTATION},
         "four floats"},
        {{"b", FK_DATA_UNSIGNED, 8, 8, .element = &nothing}, "only a handle"},
        {{"b", FK_DATA_HANDLE, 8, 8, .element = &nothing}, "one number"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const fk_field fields[] = {{"a", FK_DATA_UNSIGNED, .size = 1}, mistakes[i].second};
        fk_schema_problem problem;
        assert_int_equal(
            fk_schema_check(&(fk_schema){"pair", 16, .fields = fields, .field_count = 2}, &problem),
            FK_INVALID);
        assert_string_equal(problem.field, "b");
        if (!strstr(problem.reason, mistakes[i].words))
            assert_string_equal(problem.reason, mistakes[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_declared_struct_has_the_fields_of_a_list),
        cmocka_unit_test(a_struct_that_exists_is_described_by_its_members_names),
        cmocka_unit_test(a_member_with_no_default_has_that_of_its_type),
        cmocka_unit_test(a_declaration_takes_many_items),
        cmocka_unit_test(enumerators_have_their_names_values_and_aliases),
        cmocka_unit_test(a_stamp_finds_the_schemas_of_declared_types),
        cmocka_unit_test(a_union_is_a_key_by_its_active_case_alone),
        cmocka_unit_test(mistakes_in_the_new_kinds_of_field_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
