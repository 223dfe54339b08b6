// A later build, which has retired all that it does not know, loads what an earlier one saved.
#include "support/family.h"
#include "support/stage.h"
#include "support/states.h"
#include "support/wire.h"

static fk_problem problem;

static fk_world *world_with(fk_component_options options) {
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, &(fk_world_options){.retired = "*"}));
    registered(world, options);
    return world;
}

static const fk_component first = {1};

// Saves a struct on the singleton, and loads it as another. `out` is written on success.
static fk_status migrate(const fk_schema *from, const void *value, const fk_schema *to, void *out) {
    fk_world *old = world_with((fk_component_options){"stats", .schema = from});
    fk_world *now = world_with((fk_component_options){"stats", .schema = to});
    assert_ok(fk_world_add(old, fk_singleton(), first, value));
    fk_save *save = save_of(&(fk_save_contents){.world = old});
    fk_entity bystander = fk_world_spawn(now);
    fk_status status = fk_world_load(now, save, fk_heap(), &problem);
    assert_int_equal(fk_world_is_alive(now, bystander), status != FK_OK);
    if (status == FK_OK) memcpy(out, fk_world_get(now, fk_singleton(), first), to->size);
    fk_save_free(save);
    fk_world_free(old);
    fk_world_free(now);
    return status;
}

typedef struct place {
    int64_t floor;
    double x;
    uint16_t room;
} place;

static const fk_field place_fields[] = {FK_FIELD_I64(place, floor), FK_FIELD_F64(place, x),
                                        FK_FIELD_U16(place, room)};
static const place lobby = {.room = 101};
FK_SCHEMA_WITH_DEFAULTS(place, place_fields, lobby);

typedef struct knight {
    place path[6], home;
    uint64_t coins;
    int32_t skills[4];
    uint32_t path_count, level;
    char name[20];
    uint32_t gold;
    int64_t hidden;
} knight;

static const fk_field knight_fields[] = {
    FK_FIELD_BOUNDED(knight, path, path_count, STRUCT(place)),
    FK_FIELD_STRUCT(knight, home, place),
    FK_FIELD_RENAMED(knight, coins, "money, gold", U64),
    FK_FIELD_ARRAY(knight, skills, I32),
    FK_FIELD_U32(knight, level),
    FK_FIELD_STRING(knight, name),
    FK_FIELD_U32(knight, gold),
    FK_FIELD_RENAMED(knight, hidden, "secret", UNSENT(I64)),
};
static const knight squire = {.skills = {9, 9, 9, 9}, .level = 1, .gold = 5};
FK_SCHEMA_WITH_DEFAULTS(knight, knight_fields, squire);

static const hero veteran = {.gold = 900,
                             .name = "Ada",
                             .home = {0.1F, -3},
                             .skills = {1, 2, 3},
                             .path = {{1.5F, 1}, {2.5F, 2}},
                             .path_count = 2,
                             .secret = -7};

static void assert_is_the_veteran(const knight *k) {
    assert_int_equal(k->coins, 900);
    assert_int_equal(k->hidden, -7);
    assert_int_equal(k->level, 1);
    assert_int_equal(k->gold, 5); // The old field of that name is now `coins`.
    assert_string_equal(k->name, "Ada");
    assert_true(k->home.x == (double)(float)0.1);
    assert_int_equal(k->home.floor, -3);
    assert_int_equal(k->home.room, 101);
    assert_int_equal(k->path_count, 2);
    assert_true(k->path[1].x == 2.5);
    assert_int_equal(k->path[1].room, 101);
    assert_memory_equal(k->skills, ((int32_t[]){1, 2, 3, 9}), sizeof k->skills);
}

TEST(fields_are_added_dropped_reordered_widened_and_renamed) {
    knight k = {.level = 0}, again = k;
    assert_ok(migrate(&hero_schema, &veteran, &knight_schema, &k));
    assert_is_the_veteran(&k);
    assert_ok(migrate(&knight_schema, &k, &knight_schema, &again));
    assert_is_the_veteran(&again);
}

#define U(bytes) .kind = FK_DATA_UNSIGNED, .size = (bytes)
#define I(bytes) .kind = FK_DATA_SIGNED, .size = (bytes)
#define F(bytes) .kind = FK_DATA_FLOAT, .size = (bytes)
#define TEXT(bytes) .kind = FK_DATA_TEXT, .size = (bytes)

TEST(a_value_converts_exactly_or_is_an_error_that_names_its_field) {
    static const struct {
        fk_field from, to;
        uint64_t saved, loaded;
        const char *error;
    } cases[] = {
        {{I(1)}, {I(8)}, 0x80, 0xFFFFFFFFFFFFFF80, NULL},
        {{U(1)}, {I(2)}, 0xFF, 0xFF, NULL},
        {{U(8)}, {U(4)}, 0xFFFFFFFF, 0xFFFFFFFF, NULL},
        {{I(8)}, {I(4)}, UINT64_MAX, 0xFFFFFFFF, NULL},
        {{I(4)}, {F(4)}, 0xFFFFFFFE, 0xC0000000, NULL},
        {{U(8)}, {F(8)}, (uint64_t)1 << 63, 0x43E0000000000000, NULL},
        {{F(8)}, {F(4)}, 0x3FE0000000000000, 0x3F000000, NULL},
        {{.kind = FK_DATA_BOOL, .size = 1}, {U(4)}, 1, 1, NULL},
        {{U(2)}, {U(2), .length = 2}, 7, 7, NULL},
        {{TEXT(8)}, {TEXT(3)}, 0x6162, 0x6162, NULL},
        {{U(2)}, {U(1)}, 256, 0, "256 does not fit u8"},
        {{I(1)}, {U(8)}, 0xFF, 0, "-1 does not fit u64"},
        {{U(8)}, {I(8)}, (uint64_t)1 << 63, 0, "9223372036854775808 does not fit i64"},
        {{U(4)}, {F(4)}, 0x1000001, 0, "16777217 does not fit f32"},
        {{U(1)}, {U(1), .bits = 3}, 8, 0, "8 does not fit 3 bits"},
        {{U(1), .choices = 9}, {U(1), .choices = 4}, 4, 0, "4 is not one of 4 choices"},
        {{F(8)}, {F(4)}, 0x3FB999999999999A, 0, "0.10000000000000001 does not fit f32 exactly"},
        {{F(4)}, {I(4)}, 0, 0, "f32 cannot become i32"},
        {{U(8)}, {.kind = FK_DATA_ENTITY, .size = 8}, 0, 0, "u64 cannot become entity"},
        {{TEXT(8)}, {TEXT(2)}, 0x6162, 0, "text of 2 bytes does not fit in 1"},
        {{U(1), .length = 3}, {U(1), .length = 2}, 0, 0, "3 elements do not fit in 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fk_field fields[] = {cases[i].from, cases[i].to};
        fk_schema schemas[2];
        for (size_t side = 0; side < 2; side++) {
            fields[side].name = "x";
            schemas[side] =
                (fk_schema){"s", fields[side].size * (fields[side].length + !fields[side].length),
                            0,   &fields[side],
                            1,   .defaults = NULL};
        }
        uint64_t loaded = 0;
        assert_int_equal(migrate(&schemas[0], &cases[i].saved, &schemas[1], &loaded),
                         cases[i].error ? FK_MISMATCH : FK_OK);
        assert_int_equal(loaded, cases[i].loaded);
        if (!cases[i].error) continue;
        assert_memory_equal(problem.text, "stats.x: ", 9);
        assert_string_equal(problem.text + 9, cases[i].error);
    }
    knight far = {.path = {{.floor = 200}}, .path_count = 1};
    hero back;
    assert_int_equal(migrate(&knight_schema, &far, &hero_schema, &back), FK_MISMATCH);
    assert_string_equal(problem.text, "stats.skills: 4 elements do not fit in 3");
    assert_int_equal(migrate(&place_schema, far.path, &spot_schema, &back), FK_MISMATCH);
    assert_string_equal(problem.text, "stats.floor: 200 does not fit 4 bits");
}

TEST(components_are_added_dropped_reordered_and_renamed) {
    fk_world *old = new_stage(NULL);
    fk_entity walker = spawn_walker(old, 2, 3), statue = fk_world_spawn(old);
    assert_ok(fk_world_add(old, statue, FROZEN, NULL));
    assert_ok(fk_world_add(old, statue, HERO, NULL));
    fk_save *save = save_of(&(fk_save_contents){.world = old});

    fk_world *now = world_with((fk_component_options){"goal", &place_schema, .added_to = "pack"});
    fk_component pack = registered(
        now, (fk_component_options){"pack", .type = int_order_type(), .alias = "sack,bag"});
    fk_component frozen =
        registered(now, (fk_component_options){"frozen", .schema = &place_schema});
    fk_component notes =
        registered(now, (fk_component_options){"notes", .type = ints_type(), .added_to = "*"});
    fk_component origin =
        registered(now, (fk_component_options){"origin", &place_schema, .is_singleton = true});
    fk_component unused =
        registered(now, (fk_component_options){"unused", .schema = &place_schema});
    assert_ok(fk_world_load(now, save, fk_heap(), &problem));

    int_order items;
    assert_ok(int_order_on(&items, now, walker, pack));
    assert_int_equal(int_order_count(&items), 3);
    assert_int_equal(int_order_get_or(&items, 2, 0), 20);
    const place *defaults[] = {fk_world_get(now, walker, first), fk_world_get(now, statue, frozen),
                               fk_world_get(now, fk_singleton(), origin)};
    for (size_t i = 0; i < 3; i++) {
        assert_true(defaults[i]);
        assert_int_equal(defaults[i]->room, 101);
    }
    assert_int_equal(fk_world_count_of(now, first), 1);
    assert_int_equal(fk_world_count_of(now, notes), 2);
    assert_int_equal(fk_world_count_of(now, unused), 0);
    assert_same_entity(fk_world_spawn(now), fk_world_spawn(old));

    registered(now, (fk_component_options){"spot", .type = ints_type()});
    assert_int_equal(fk_world_load(now, save, fk_heap(), &problem), FK_MISMATCH);
    assert_string_equal(problem.text, "spot: a struct cannot become a container");
    fk_save_free(save);
    fk_world_free(old);
    fk_world_free(now);
}

static fk_save *save_holding(const fk_container *container, const fk_schema *const *schemas) {
    const fk_named_container named = {"table", container->type, fk_container_bytes(container),
                                      .schemas = schemas, .schema_count = schemas != NULL};
    return save_of(&(fk_save_contents){NULL, &named, .container_count = 1});
}

static fk_status reload(const fk_container *old, const fk_type *type, fk_container *out) {
    fk_save *save = save_holding(old, NULL);
    const fk_named_container wanted = {"now", type, .alias = "table", .retired = "*"};
    fk_status status = fk_save_load_container(out, save, &wanted, fk_heap(), fk_heap(), &problem);
    fk_save_free(save);
    if (status == FK_OK) assert_ok(fk_container_check(out));
    return status;
}

TEST(every_kind_keeps_its_entries_and_free_slots_when_its_types_widen) {
    setup s;
    FOR_EACH_SETUP(&s, 2) {
        if (s.options.mode == FK_MODE_RAW || s.type.keying == FK_KEYING_SPAN ||
            s.type.key.size > 4 || s.type.value.size > 4)
            continue;
        for (uint32_t key_size = 4; key_size <= 8; key_size += 4) {
            const fk_field key = {I(key_size)}, value = {"number", U(8)};
            const fk_field row_fields[] = {
                value, {"score", I(1), .offset = 8}, {"team", FK_DATA_BOOL, 9, .size = 1}};
            const fk_schema row = {"row", 16, 0, row_fields, 3, .defaults = NULL};
            fk_type wide;
            assert_ok(s.type.kind == FK_KIND_COLUMN_MAP
                          ? fk_type_init_columns(&wide, &key, &row, key_size / 4)
                          : fk_type_init(&wide, s.type.kind, s.type.key.size ? &key : NULL,
                                         s.type.value.size ? &value : NULL));
            fk_container old = random_state(&s, 300), now, back;
            assert_ok(reload(&old, &wide, &now));
            assert_ok(reload(&now, &s.type, &back));
            assert_int_equal(checksum_of(&now, NULL), checksum_of(&old, NULL));
            assert_string_equal(difference_of(&old, &back, NULL), "");
            // With the same keys, even a hash map's order stays.
            fk_walk a = fk_block_walk(old.type, fk_container_bytes(&old)),
                    b = fk_block_walk(&wide, fk_container_bytes(&now));
            while (key_size == 4 && fk_walk_next(&a) && fk_walk_next(&b))
                assert_memory_equal(a.key, b.key, 4);
            fk_container_free(&old), fk_container_free(&now), fk_container_free(&back);
        }
    }
}

TEST(a_map_becomes_another_kind_of_map_unless_entries_would_be_lost) {
    int_multi many;
    int_perfect baked;
    int_map map;
    ints list;
    assert_ok(int_multi_init(&many, fk_heap(), 0));
    for (uint32_t key = 0; key < 100; key++) assert_ok(int_multi_add(&many, key, key + 1));
    assert_ok(reload(int_multi_base(&many), int_perfect_type(), int_perfect_base(&baked)));
    assert_ok(reload(int_perfect_base(&baked), int_map_type(), int_map_base(&map)));
    assert_ok(int_map_reserve(&map, 1000));
    assert_int_equal(int_map_count(&map), 100);
    assert_int_equal(int_map_get_or(&map, 99, 0), 100);

    assert_ok(int_multi_add(&many, 5, 0));
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(reload(int_multi_base(&many), i ? int_map_type() : int_perfect_type(),
                                ints_base(&list)),
                         FK_MISMATCH);
        assert_string_equal(problem.text, "now: two of its keys would become one");
    }
    assert_int_equal(reload(int_map_base(&map), ints_type(), ints_base(&list)), FK_MISMATCH);
    assert_string_equal(problem.text, "now: map cannot become array");
    int_multi_free(&many), int_perfect_free(&baked), int_map_free(&map);
}

static uint64_t salt;

static uint64_t salted_hash(const uint32_t *key) {
    return *key * salt;
}

static bool same_key(const uint32_t *a, const uint32_t *b) {
    return *a == *b;
}

#define FK_NAME salted
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_HASH salted_hash
#define FK_EQUAL same_key
#include <firkin/map.h>

TEST(a_changed_hash_is_noticed_and_the_keys_are_placed_again) {
    salted old, now;
    salt = 3;
    assert_ok(salted_init(&old, fk_heap(), 0));
    for (uint32_t key = 0; key < 100; key++) assert_ok(salted_put(&old, key, key));
    fk_save *save = save_holding(salted_base(&old), NULL);
    const fk_named_container wanted = {"table", .type = salted_type()};
    assert_ok(fk_save_view_container(salted_base(&now), save, &wanted, &problem));
    salt = 5;
    assert_int_equal(fk_save_view_container(salted_base(&now), save, &wanted, &problem),
                     FK_MISMATCH);
    assert_ok(
        fk_save_load_container(salted_base(&now), save, &wanted, fk_heap(), fk_heap(), &problem));
    for (uint32_t key = 0; key < 100; key++) assert_int_equal(salted_get_or(&now, key, 999), key);

    assert_ok(salted_put(&now, 7, 70));
    fk_save *later = save_holding(salted_base(&now), NULL);
    assert_string_equal(save_differences(save, later), "table[7]: 7 != 70\n");
    fk_save_free(save), fk_save_free(later), salted_free(&old), salted_free(&now);
}

TEST(the_structs_of_an_any_map_convert_by_their_name) {
    fk_schema renewed = knight_schema;
    renewed.name = "hero";
    const fk_schema *was = &hero_schema, *is = &renewed;
    fk_any_map old, now;
    assert_ok(fk_any_map_init_with(
        &old, fk_heap(), &(fk_options){2, .fixed = true, .byte_capacity = sizeof(hero) + 40}));
    assert_ok(FK_ANY_MAP_PUT_STRUCT(&old, "ada", hero, &veteran));
    assert_ok(fk_any_map_put_i16(&old, "n", -4));
    fk_save *save = save_holding(fk_any_map_base(&old), &was);
    fk_named_container wanted = {"table", .type = fk_any_map_type()};
    assert_int_equal(fk_save_load_container(fk_any_map_base(&now), save, &wanted, fk_heap(),
                                            fk_heap(), &problem),
                     FK_MISMATCH);
    assert_string_equal(
        problem.text,
        "the save holds what the program neither knows nor has retired: table.(hero)");

    wanted.schemas = &is, wanted.schema_count = 1, wanted.retired = "*";
    assert_ok(fk_save_load_container(fk_any_map_base(&now), save, &wanted, fk_heap(), fk_heap(),
                                     &problem));
    knight k = {.level = 0};
    int16_t number = 0;
    assert_ok(fk_any_map_get_struct(&now, "ada", &renewed, &k));
    assert_is_the_veteran(&k);
    assert_ok(fk_any_map_get_i16(&now, "n", &number));
    assert_int_equal(number, -4);
    fk_save_free(save), fk_any_map_free(&old), fk_any_map_free(&now);
}

TEST(saves_of_two_versions_are_compared_by_value) {
    fk_world *old = new_stage(NULL),
             *now = world_with((fk_component_options){"spot", .schema = &place_schema});
    registered(now, (fk_component_options){"bag", .type = ints_type()});
    fk_entity entity = spawn_walker(old, 2, 1);
    assert_ok(fk_world_add(old, entity, FROZEN, NULL));
    assert_ok(fk_world_add(now, fk_world_spawn(now), first, &(place){3, 0.5, 0}));
    fk_save *a = save_of(&(fk_save_contents){.world = old}),
            *b = save_of(&(fk_save_contents){.world = now});
    assert_string_equal(save_differences(a, b), "spot: the types differ\n"
                                                "bag: the types differ too much to compare\n"
                                                "1v1.spot.floor: 2 != 3\n"
                                                "1v1.spot.x: 0 != 0.5\n"
                                                "1v1.bag: present != absent\n"
                                                "1v1.frozen: present != absent\n");
    fk_save_free(a), fk_save_free(b), fk_world_free(old), fk_world_free(now);
}

TEST(a_component_follows_one_that_is_added_in_the_same_load) {
    fk_world *old = new_stage(NULL),
             *now = world_with((fk_component_options){"thirst", .added_to = "hunger"});
    fk_entity walker = spawn_walker(old, 0, 0);
    fk_world_spawn(old);
    fk_save *save = save_of(&(fk_save_contents){.world = old});
    registered(now, (fk_component_options){"hunger", .added_to = "spot"});
    assert_int_equal(fk_world_load(now, save, fk_heap(), &problem), FK_INVALID);
    assert_string_equal(problem.text, "thirst: it is added to \"spot\", which is not registered");
    registered(now, (fk_component_options){"spot", .schema = &spot_schema});
    assert_ok(fk_world_load(now, save, fk_heap(), &problem));
    assert_true(fk_world_has(now, walker, first));
    assert_int_equal(fk_world_count_of(now, first), 1);
    fk_save_free(save), fk_world_free(old), fk_world_free(now);
}

TEST(a_multimaps_keys_do_not_merge_and_a_narrowed_range_is_not_viewed) {
    const fk_field fields[] = {{"x", U(1)}, {"y", U(1), .offset = 1}},
                   value = {U(1), .choices = 10}, narrow = {U(1), .choices = 3};
    const fk_schema pair = {"key", 2, 1, fields, 2, .defaults = NULL},
                    single = {"key", 1, 1, fields, 1, .defaults = NULL};
    const fk_field keys[] = {fk_field_of_schema(&pair), fk_field_of_schema(&single)};
    fk_type was, merged, narrowed;
    fk_container old, now;
    assert_ok(fk_type_init(&was, FK_KIND_MULTIMAP, &keys[0], &value));
    assert_ok(fk_type_init(&merged, FK_KIND_MULTIMAP, &keys[1], &value));
    assert_ok(fk_type_init(&narrowed, FK_KIND_MULTIMAP, &keys[0], &narrow));
    assert_ok(fk_container_init(&old, &was, fk_heap(), 0));
    assert_ok(fk_container_put(&old, "11", "\7"));
    assert_ok(fk_container_put(&old, "12", "\7"));
    assert_int_equal(reload(&old, &merged, &now), FK_MISMATCH);
    fk_save *save = save_holding(&old, NULL);
    assert_int_equal(
        fk_save_view_container(&now, save, &(fk_named_container){"table", .type = &narrowed}, NULL),
        FK_MISMATCH);
    fk_save_free(save), fk_container_free(&old);
}

TEST(renaming_a_struct_within_an_any_maps_struct_hides_no_difference) {
    const fk_field number = {"x", U(1)};
    fk_save *saves[2];
    for (size_t i = 0; i < 2; i++) {
        const fk_schema inner = {i ? "vector" : "vec", 1, 1, &number, 1, .defaults = NULL};
        const fk_field member = {"at", FK_DATA_STRUCT, 0, 1, .schema = &inner};
        const fk_schema outer = {"mark", 1, 1, &member, 1, .defaults = NULL}, *listed = &outer;
        fk_any_map notes;
        assert_ok(fk_any_map_init(&notes, fk_heap(), 0));
        assert_ok(fk_any_map_put_struct(&notes, "o", &outer, i ? "\2" : "\1"));
        saves[i] = save_holding(fk_any_map_base(&notes), &listed);
        fk_any_map_free(&notes);
    }
    assert_string_equal(save_differences(saves[0], saves[1]),
                        "table: the types differ\ntable[\"o\"].at.x: 1 != 2\n");
    fk_save_free(saves[0]), fk_save_free(saves[1]);
}

TEST(a_value_that_the_later_save_could_not_hold_is_a_difference) {
    const fk_field fields[] = {{"x", U(2)}, {"x", U(1)}};
    const fk_schema schemas[] = {{"s", 2, 2, fields, 1, .defaults = NULL},
                                 {"s", 1, 1, fields + 1, 1, .defaults = NULL}};
    fk_save *saves[2];
    for (size_t i = 0; i < 2; i++) {
        fk_world *world = world_with((fk_component_options){"stats", .schema = &schemas[i]});
        assert_ok(fk_world_add(world, fk_singleton(), first, &(uint16_t){256}));
        saves[i] = save_of(&(fk_save_contents){.world = world});
        fk_world_free(world);
    }
    assert_non_null(strstr(save_differences(saves[0], saves[1]), ".x: 256 does not fit u8\n"));
    fk_save_free(saves[0]), fk_save_free(saves[1]);
}

TEST(a_world_is_not_viewed_without_its_singleton_or_under_a_changed_hash) {
    fk_world *old = world_with((fk_component_options){"table", .type = salted_type()}),
             *view = NULL;
    salted table;
    salt = 3;
    assert_ok(salted_add_to(&table, old, fk_world_spawn(old), first, NULL));
    for (uint32_t key = 0; key < 100; key++) assert_ok(salted_put(&table, key, key));
    fk_save *save = save_of(&(fk_save_contents){.world = old});
    assert_ok(fk_save_view_world(&view, save, old, fk_heap(), NULL));
    fk_world_free(view);
    salt = 5;
    assert_int_equal(fk_save_view_world(&view, save, old, fk_heap(), NULL), FK_MISMATCH);
    salt = 3;
    registered(old, (fk_component_options){"rules", &spot_schema, .is_singleton = true});
    assert_int_equal(fk_save_view_world(&view, save, old, fk_heap(), NULL), FK_MISMATCH);
    fk_save_free(save), fk_world_free(old);
}

TEST(keys_that_are_hashed_as_bytes_are_found_after_their_struct_changes) {
    const fk_field fields[] = {{"x", U(1)}, {"y", U(1), .offset = 1}},
                   swapped[] = {{"y", U(1)}, {"x", U(1), .offset = 1}};
    const fk_schema schemas[] = {{"key", 2, 1, fields, 2, .defaults = NULL},
                                 {"key", 2, 1, swapped, 2, .defaults = NULL}};
    fk_type types[2];
    fk_container old, now;
    fk_walk at;
    for (size_t i = 0; i < 2; i++) {
        const fk_field key = fk_field_of_schema(&schemas[i]);
        assert_ok(fk_type_init(&types[i], FK_KIND_SET, &key, NULL));
        types[i].keying = FK_KEYING_BYTES;
    }
    assert_ok(fk_container_init(&old, &types[0], fk_heap(), 0));
    assert_ok(fk_container_put(&old, "12", NULL));
    for (size_t i = 0; i < 2; i++) {
        assert_ok(reload(&old, &types[i], &now));
        assert_true(fk_block_find(&types[i], fk_container_bytes(&now), i ? "21" : "12", &at));
        fk_container_free(&now);
    }
    fk_container_free(&old);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_added_dropped_reordered_widened_and_renamed),
        cmocka_unit_test(a_value_converts_exactly_or_is_an_error_that_names_its_field),
        cmocka_unit_test(components_are_added_dropped_reordered_and_renamed),
        cmocka_unit_test(every_kind_keeps_its_entries_and_free_slots_when_its_types_widen),
        cmocka_unit_test(a_map_becomes_another_kind_of_map_unless_entries_would_be_lost),
        cmocka_unit_test(a_changed_hash_is_noticed_and_the_keys_are_placed_again),
        cmocka_unit_test(the_structs_of_an_any_map_convert_by_their_name),
        cmocka_unit_test(saves_of_two_versions_are_compared_by_value),
        cmocka_unit_test(a_component_follows_one_that_is_added_in_the_same_load),
        cmocka_unit_test(a_multimaps_keys_do_not_merge_and_a_narrowed_range_is_not_viewed),
        cmocka_unit_test(renaming_a_struct_within_an_any_maps_struct_hides_no_difference),
        cmocka_unit_test(a_value_that_the_later_save_could_not_hold_is_a_difference),
        cmocka_unit_test(a_world_is_not_viewed_without_its_singleton_or_under_a_changed_hash),
        cmocka_unit_test(keys_that_are_hashed_as_bytes_are_found_after_their_struct_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
