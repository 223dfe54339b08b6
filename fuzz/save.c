// fk_save_open(), and all that takes a save. An input is the number of a zoo or the guild, a choice
// of uses, and a save whose size and checksums are then made right.
#include "save/save.h"
#include "onward.h"
#include "support/guild.h"
#include "support/verbs.h"
#include "support/zoo.h"
#include "target.h"

enum { USE_PRINT, USE_VIEW, USE_LOAD, USE_SERVE, USE_COUNT, KEEPS_SEAL = 0x80 };
enum { WORLD_SIZE = 1 << 19, THE_GUILD = 0x80 };
static zoo zoos[FLAVOR_COUNT];
static fk_world *originals[FLAVOR_COUNT];
static fk_save *original_saves[FLAVOR_COUNT];
static fk_entity arks[FLAVOR_COUNT];
static size_t current;

void set_up_target(void) {
    for (size_t i = 0; i < FLAVOR_COUNT; i++) {
        init_zoo(&zoos[i], i);
        originals[i] = new_zoo_world(&zoos[i], WORLD_SIZE);
        arks[i] = spawn_ark(&zoos[i], originals[i], 3);
        original_saves[i] = save_of(&(fk_save_contents){.world = originals[i]});
    }
}

static fk_named_container named(size_t number, fk_component c) {
    const fk_component_options *options = &zoos[number].components[c.index];
    const fk_container block = block_on(originals[number], arks[number], c);
    return (fk_named_container){
        options->name, options->type,    fk_container_bytes(&block),
        NULL,          options->schemas, .schema_count = options->schema_count};
}

static void keep_save(void (*keep)(fk_bytes), size_t number, size_t use,
                      fk_save_contents contents) {
    fk_save *save = save_of(&contents);
    keep_numbered(keep, number | use % USE_COUNT << 8, fk_save_bytes(save));
    fk_save_free(save);
}

// Each is small, with a family and one kind of container. Another zoo has to convert it.
static void keep_small_saves(void (*keep)(fk_bytes), size_t number, fk_component c) {
    const fk_named_container alone = named(number, c);
    fk_world *world = NULL;
    assert_ok(fk_world_create(&world, NULL));
    const fk_component own = registered(world, zoos[number].components[c.index]);
    const fk_component other = registered(world, zoos[number].components[1 + c.index % 3]);
    const fk_entity parent = fk_world_spawn(world), gone = fk_world_spawn(world);
    const fk_container block = block_on(originals[number], arks[number], c);
    assert_ok(fk_world_add_clone(world, parent, own, &block));
    assert_ok(fk_world_add(world, fk_world_spawn_local(world), other, NULL));
    for (int i = 0; i < 2; i++)
        assert_ok(fk_world_set_parent(world, fk_world_spawn(world), parent));
    assert_true(fk_world_destroy(world, gone));
    for (size_t step = 0; step < 2; step++) {
        keep_save(keep, number + step, c.index + step, (fk_save_contents){.world = world});
        keep_save(keep, number + step, c.index + number,
                  (fk_save_contents){NULL, &alone, .container_count = 1});
    }
    fk_world_free(world);
}

static fk_status change_nothing(const fk_migration_step *step) {
    read_world(step->world);
    return FK_OK;
}

static fk_world *guild_at(uint32_t version) {
    static const fk_component_options scouts = {FK_STRUCT_COMPONENT(scout)};
    static const fk_migration migration = {1, change_nothing, .writes = &scouts, .write_count = 1};
    return new_guild(&(fk_world_options){WORLD_SIZE, fk_heap(), .game_version = version,
                                         .migrations = &migration, .migration_count = version});
}

static void keep_guild_saves(void (*keep)(fk_bytes)) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        dice rng = {seed};
        fk_world *world = guild_at(0);
        play_guild(&rng, world, 4 + seed);
        keep_save(keep, THE_GUILD | seed % 2, seed / 2,
                  (fk_save_contents){world, .header_schema = &bolt_schema,
                                     .header = &(bolt){.kind = FIRE}});
        fk_world_free(world);
    }
}

void make_seeds(void (*keep)(fk_bytes)) {
    keep_guild_saves(keep);
    for (size_t number = 0; number < FLAVOR_COUNT; number++)
        for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++)
            keep_small_saves(keep, number, c);
}

static void print(const fk_save *save) {
    fk_string text;
    assert_ok(fk_string_init(&text, fk_heap(), 0));
    (void)fk_save_print_json(save, &text);
    (void)fk_save_print_differences(save, original_saves[current], fk_heap(), &text);
    (void)fk_save_print_differences(original_saves[current], save, fk_heap(), &text);
    (void)fk_save_print_differences(save, save, fk_heap(), &text);
    fk_string_free(&text);
}

static void use_containers(const fk_save *save) {
    for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++) {
        const fk_named_container wanted = named(current, c);
        const fk_container donor = block_on(originals[current], arks[current], c);
        fk_container got;
        if (fk_save_view_container(&got, save, &wanted, NULL) == FK_OK) use_reading_verbs(&got);
        if (fk_save_load_container(&got, save, &wanted, fk_heap(), fk_heap(), NULL) != FK_OK)
            continue;
        use_erased_verbs(&got, &donor);
        fk_container_free(&got);
    }
}

static void view(const fk_save *save) {
    fk_world *world = NULL;
    if (fk_save_view_world(&world, save, originals[current], fk_heap(), NULL) == FK_OK)
        read_world(world);
    fk_world_free(world);
    if (fk_save_describe(save).world) read_world(fk_save_describe(save).world);
}

static void change(fk_world *world) {
    for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++) {
        const fk_container donor = block_on(originals[current], arks[current], c);
        fk_container own;
        for (fk_query q = fk_world_query(world, &c, 1); fk_query_next(&q);)
            if (fk_container_on(&own, donor.type, world, q.entity, c) == FK_OK)
                use_erased_verbs(&own, &donor);
    }
    const fk_entity fresh[] = {fk_world_spawn(world), fk_world_spawn_local(world)};
    for (fk_query q = fk_world_query(world, NULL, 0); fk_query_next(&q);) {
        (void)fk_world_add(world, q.entity, HERO, NULL);
        if (q.entity.bits % 2) (void)fk_world_set_parent(world, q.entity, fresh[0]);
    }
    (void)fk_world_destroy(world, fresh[0]);
    (void)fk_world_copy_entities(world, originals[current], &arks[current], 1);
    fk_world_compact(world);
}

static void load(const fk_save *save, bool serves) {
    fk_world *world = new_zoo_world(&zoos[current], WORLD_SIZE);
    const uint64_t before = world_checksum(world);
    if (fk_world_load(world, save, fk_heap(), NULL) != FK_OK) {
        assert_int_equal(world_checksum(world), before);
    } else if (serves) {
        serve_world(world, new_zoo_world(&zoos[current], WORLD_SIZE), change);
    } else {
        save_world(world);
        change(world);
        save_world(world);
    }
    fk_world_free(world);
}

static void play_on(fk_world *world) {
    const fk_entity entity = fk_world_entity_at(world, SCOUT, 0);
    (void)make_scout(world, entity, 5);
    (void)fk_world_import(world, world, NULL, fk_heap(), NULL, NULL);
    fk_world_compact(world);
}

static void use_guild(const fk_save *save, uint32_t version, uint32_t use) {
    fk_world *world = guild_at(version), *view = NULL;
    bolt header;
    (void)fk_save_load_header(save, &bolt_schema, &header, fk_heap(), NULL);
    if (use == USE_VIEW && fk_save_view_world(&view, save, world, fk_heap(), NULL) == FK_OK)
        read_world(view);
    if (use == USE_VIEW) (void)fk_world_import_save(world, save, NULL, fk_heap(), NULL, NULL);
    if (use == USE_VIEW || fk_world_load(world, save, fk_heap(), NULL) == FK_OK) save_world(world);
    if (use == USE_SERVE) serve_world(world, guild_at(version), play_on);
    fk_world_free(view);
    fk_world_free(world);
}

bool try_input(fk_bytes input) {
    const uint32_t number = take_number(&input, 1);
    current = number % FLAVOR_COUNT;
    const uint32_t choice = take_number(&input, 1), use = choice % USE_COUNT;
    unsigned char *bytes = copy_of(input);
    if (!(choice & KEEPS_SEAL) && input.size > sizeof(fk_save_header)) {
        const uint64_t catalog = fk_load(bytes + offsetof(fk_save_header, catalog), 8);
        const uint32_t given = bytes[offsetof(fk_save_header, version)];
        const uint32_t version = given >= 1 && given < FK_SAVE_VERSION ? given : FK_SAVE_VERSION;
        if (catalog >= sizeof(fk_save_header) && catalog < input.size)
            fk_save_seal(bytes, version, 0, input.size, catalog);
    }
    fk_save *save = NULL;
    const bool is_accepted =
        fk_save_open(&save, (fk_bytes){bytes, input.size}, FK_VERIFY, fk_heap(), NULL) == FK_OK;
    if (is_accepted && use == USE_PRINT) print(save);
    if (is_accepted && use != USE_PRINT && number & THE_GUILD) {
        use_guild(save, number % 2, use);
    } else if (is_accepted && use != USE_PRINT) {
        use == USE_VIEW ? view(save) : load(save, use == USE_SERVE);
        use_containers(save);
    }
    fk_save_free(save);
    free_copy(bytes);
    return is_accepted;
}
