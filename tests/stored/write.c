// Usage: write_stored DIRECTORY
// Writes a file of each of today's formats. Those of a format that changes go in a new directory.
#include "stored/exhibits.h"

static const char *directory;

static void write_exhibit(const char *name, const char *suffix, fk_bytes bytes) {
    write_file(exhibit_path(directory, name, suffix), bytes);
}

static void write_codec(const char *name, const fk_container *old, const fk_container *fresh,
                        const fk_codec_options *options) {
    write_exhibit(name, name_of_mode(options->mode, false), payload_of(old, options));
    write_exhibit(name, name_of_mode(options->mode, true), delta_of(old, fresh, options));
}

static void write_samples(fk_kind kind) {
    fk_container old = make_sample(kind, fk_heap(), OLD_COUNT);
    fk_container fresh = make_sample(kind, fk_heap(), NEW_COUNT);
    write_exhibit(name_of_kind(kind), "block", fk_container_bytes(&old));
    for (fk_codec_options options = {.mode = FK_MODE_FIELD}; options.mode <= FK_MODE_RAW;
         options.mode++)
        if (fk_format_of(kind, options.mode).name)
            write_codec(name_of_kind(kind), &old, &fresh, &options);
    fk_container_free(&old);
    fk_container_free(&fresh);
}

// Sets whose keys take the paths through the hash that the zoo's do not.
static fk_container set_of(fk_type *type, fk_field key) {
    fk_container set;
    dice rng = {key.size};
    assert_ok(fk_type_init(type, FK_KIND_SET, &key, NULL));
    assert_ok(fk_container_init(&set, type, fk_heap(), 0));
    for (size_t i = 0; i < 17; i++) {
        spot room[20] = {random_spot(&rng)};
        if (key.kind == FK_DATA_TEXT) memset(memset(room, 0, sizeof room), 'a', i * i / 3);
        assert_ok(fk_container_put(&set, room, NULL));
    }
    return set;
}

static void write_save(const char *name, const fk_world *world, size_t set_count) {
    const fk_field keys[] = {{"floats", FK_DATA_FLOAT, .size = 4},
                             {"texts", FK_DATA_TEXT, .size = 96},
                             {"spots", FK_DATA_STRUCT, 0, sizeof(spot), .schema = &spot_schema}};
    fk_type types[3];
    fk_container sets[3];
    fk_named_container named[3];
    for (size_t i = 0; i < 3; i++) {
        sets[i] = set_of(&types[i], keys[i]);
        named[i] =
            (fk_named_container){keys[i].name, &types[i], .block = fk_container_bytes(&sets[i])};
    }
    fk_save *save = save_of(&(fk_save_contents){world, named, .container_count = set_count});
    write_exhibit(name, "save", fk_save_bytes(save));
    write_exhibit(name, "json", (fk_bytes){world_json(world), strlen(world_json(world))});
    fk_save_free(save);
    for (size_t i = 0; i < 3; i++) fk_container_free(&sets[i]);
}

static void write_game(void) {
    static zoo z;
    init_zoo(&z, 0);
    fk_world *world = new_zoo_world(&z, EXHIBIT_WORLD_SIZE);
    const fk_entity ark = spawn_ark(&z, world, 5), doomed = fk_world_spawn(world);
    assert_ok(fk_world_set_owner(world, ark, 1));
    assert_ok(fk_world_set_parent(world, fk_world_spawn(world), ark));
    const fk_container first_heroes = block_on(world, ark, HERO_CAGE);
    fk_container old_heroes = clone_of(&first_heroes);
    write_save("old", world, 3);

    for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++)
        edit_state_on(&z.cages[c.index - FIRST_CAGE], world, ark, c, 4);
    for (int i = 0; i < 9; i++) edit_hero(&z.rng, hero_on(world, ark, HERO));
    assert_true(fk_world_destroy(world, doomed));
    write_save("new", world, 0);

    const fk_container new_heroes = block_on(world, ark, HERO_CAGE);
    write_codec("heroes", &old_heroes, &new_heroes, &(fk_codec_options){.mode = FK_MODE_FIELD});
    fk_container_free(&old_heroes);
    fk_world_free(world);
}

static void write_guild(void) {
    dice rng = {3};
    fk_world *world = new_guild(&(fk_world_options){.game_version = EXHIBIT_GAME_VERSION});
    play_guild(&rng, world, 300);
    for (fk_query q = fk_world_query(world, &MAGE, 1); fk_query_next(&q);)
        for (int i = 0; i < 30; i++) edit_mage(&rng, mage_in(&q, MAGE));
    fk_save *save = save_of(&(fk_save_contents){world, .header_schema = &exhibit_header_schema,
                                                .header = &(exhibit_header){"guild", STORM}});
    write_exhibit("guild", "save", fk_save_bytes(save));
    write_exhibit("guild", "json", (fk_bytes){world_json(world), strlen(world_json(world))});
    fk_type type;
    assert_ok(fk_world_load(world, save, fk_heap(), NULL)); // The edits see what is not in use.
    fk_container old = mages_of(&type, world, 0), fresh = mages_of(&type, world, 12);
    write_codec("mages", &old, &fresh, &(fk_codec_options){.mode = FK_MODE_FIELD});
    fk_container_free(&old);
    fk_container_free(&fresh);
    fk_save_free(save);
    fk_world_free(world);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    directory = argv[1];
    FOR_EACH_KIND(kind) write_samples(kind);
    write_game();
    write_guild();
    return 0;
}
