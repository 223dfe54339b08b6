// What a release has stored opens, whole, in every later one. Its files never change.
#include "stored/exhibits.h"
#include "support/verbs.h"

#define DIRECTORY FIRKIN_STORED "/v1"

// The kinds that came later, and the column map's block of version 2.
#define LATER FIRKIN_STORED "/v4"

static zoo game;

// Of each version of deltas and saves.
static const char *const directories[] = {DIRECTORY, FIRKIN_STORED "/v2"};

static void receive_exhibit(fk_container *container, const char *directory, const char *name,
                            fk_mode mode, bool is_delta, const fk_container *expected) {
    const fk_codec_options options = {mode, .as_quantized = true};
    const fk_bytes stored = read_file(exhibit_path(directory, name, name_of_mode(mode, is_delta)));
    assert_ok(
        receive(is_delta ? fk_apply_delta : fk_decode, container, stored, fk_heap(), &options));
    assert_string_equal(difference_of(container, expected, &options), "");
    free_copy(stored.data);
}

static void open_and_change(const char *directory, fk_kind kind) {
    const fk_bytes stored = read_file(exhibit_path(directory, name_of_kind(kind), "block"));
    fk_container expected = make_sample(kind, fk_heap(), OLD_COUNT), opened;
    assert_ok(fk_container_open_const(&opened, expected.type, stored));
    assert_ok(fk_container_check(&opened));
    assert_string_equal(difference_of(&opened, &expected, NULL), "");
    fk_container own = clone_of(&opened);
    use_stamped_verbs(&own);
    use_erased_verbs(&own, &expected);
    fk_container_free(&own);
    fk_container_free(&expected);
    free_copy(stored.data);
}

TEST(every_kinds_block_opens_and_can_be_changed) {
    FOR_EACH_KIND(kind) open_and_change(kind > LAST_RELEASED_KIND ? LATER : DIRECTORY, kind);
    open_and_change(LATER, FK_KIND_COLUMN_MAP);
}

TEST(every_kinds_payload_and_delta_are_received) {
    FOR_EACH_KIND(kind) {
        fk_container old = make_sample(kind, fk_heap(), OLD_COUNT);
        fk_container fresh = make_sample(kind, fk_heap(), NEW_COUNT);
        fk_container receiver = make_sample(kind, fk_heap(), 3);
        for (fk_mode mode = FK_MODE_FIELD; mode <= FK_MODE_RAW; mode++) {
            if (!fk_format_of(kind, mode).name) continue;
            for (size_t i = 0; i < COUNT_OF(directories); i++) {
                const char *name = name_of_kind(kind);
                const bool is_later = kind > LAST_RELEASED_KIND;
                receive_exhibit(&receiver, is_later ? LATER : DIRECTORY, name, mode, false, &old);
                receive_exhibit(&receiver, is_later ? LATER : directories[i], name, mode, true,
                                &fresh);
            }
        }
        fk_container_free(&receiver);
        fk_container_free(&fresh);
        fk_container_free(&old);
    }
}

static fk_world *loaded(fk_world *world, const char *directory, const char *name) {
    fk_problem problem = {""};
    (void)fk_world_load_file(world, exhibit_path(directory, name, "save"), fk_heap(), &problem);
    assert_string_equal(problem.text, "");
    return world;
}

TEST(a_save_loads_with_all_its_values_and_the_codec_agrees) {
    fk_container receiver = empty_state(&game.cages[FK_KIND_MAP - 1], fk_heap(), NULL);
    for (size_t turn = 0; turn < 2 * COUNT_OF(directories); turn++) {
        const bool is_new = turn % 2;
        const char *name = is_new ? "new" : "old";
        const fk_bytes json = read_file(exhibit_path(DIRECTORY, name, "json"));
        fk_world *world =
            loaded(new_zoo_world(&game, EXHIBIT_WORLD_SIZE), directories[turn / 2], name);
        const fk_entity ark = fk_world_entity_at(world, HERO, 0);
        assert_string_equal(world_json(world), json.data);
        for (fk_component c = {FIRST_CAGE}; c.index < game.end; c.index++) {
            const fk_container block = block_on(world, ark, c);
            assert_ok(fk_container_check(&block));
        }
        const fk_container heroes = block_on(world, ark, HERO_CAGE);
        if (!is_new) receive_exhibit(&receiver, DIRECTORY, "heroes", FK_MODE_FIELD, false, &heroes);
        for (size_t i = 0; is_new && i < COUNT_OF(directories); i++) {
            fk_container copy = clone_of(&receiver);
            receive_exhibit(&copy, directories[i], "heroes", FK_MODE_FIELD, true, &heroes);
            fk_container_free(&copy);
        }
        fk_world_free(world);
        free_copy(json.data);
    }
    fk_container_free(&receiver);
}

// NULL on a target that aligns doubles otherwise than the one that wrote the files, which can only
// load them.
static fk_world *viewed(const fk_save *save, const fk_world *like) {
    fk_world *view = NULL;
    assert_int_equal(fk_save_view_world(&view, save, like, fk_heap(), NULL),
                     FK_ALIGNOF(hero) == 8 ? FK_OK : FK_MISMATCH);
    return view;
}

static void assert_view_has(const fk_world *view, const char *json) {
    assert_string_equal(world_json(view), json);
    const fk_filter filter = {.all = {HERO}, .maybe = {SPOT}};
    size_t count = 0;
    for (fk_batch b = fk_world_batches(view, &filter); fk_batch_next(&b); count += b.count)
        assert_ptr_equal(spot_array(&b, SPOT), spot_on(view, fk_batch_entity(&b, 0), SPOT));
    assert_true(count > 0);
    assert_int_equal(count, fk_world_count_of(view, HERO));
}

static void assert_file_is_viewed_as(const char *path, const fk_world *like, const char *json) {
    const fk_bytes bytes = read_file(path);
    fk_save *save = NULL;
    assert_ok(fk_save_open(&save, bytes, FK_VERIFY, fk_heap(), NULL));
    fk_world *view = viewed(save, like);
    if (view) assert_view_has(view, json);
    fk_world_free(view);
    fk_save_free(save);
    free_copy(bytes.data);
}

TEST(a_save_is_viewed_in_place_and_in_batches) {
    fk_world *like = new_zoo_world(&game, EXHIBIT_WORLD_SIZE);
    const fk_bytes json = read_file(exhibit_path(DIRECTORY, "new", "json"));
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        assert_file_is_viewed_as(exhibit_path(directories[i], "new", "save"), like, json.data);
    free_copy(json.data);
    fk_world_free(like);
}

TEST(a_save_of_version_3_loads_with_its_header_lists_and_names) {
    const char *directory = FIRKIN_STORED "/v3";
    fk_world *world = loaded(new_zoo_world(&game, EXHIBIT_WORLD_SIZE), directory, "old");
    fk_bytes json = read_file(DIRECTORY "/old.json");
    assert_string_equal(world_json(world), json.data);
    free_copy(json.data);
    fk_world_free(world);

    world = loaded(new_guild(&(fk_world_options){.game_version = EXHIBIT_GAME_VERSION}), directory,
                   "guild");
    json = read_file(exhibit_path(directory, "guild", "json"));
    assert_string_equal(world_json(world), json.data);
    assert_lists_follow_seeds(world, false);
    exhibit_header header;
    uint32_t version = 0;
    assert_ok(fk_save_peek(exhibit_path(directory, "guild", "save"), &version,
                           &exhibit_header_schema, &header, fk_heap(), NULL));
    assert_int_equal(version, EXHIBIT_GAME_VERSION);
    assert_string_equal(header.name, "guild");
    assert_int_equal(header.favourite, STORM);

    fk_type type;
    fk_container old = mages_of(&type, world, 0), fresh = mages_of(&type, world, 12),
                 receiver = clone_of(&fresh);
    receive_exhibit(&receiver, directory, "mages", FK_MODE_FIELD, false, &old);
    receive_exhibit(&receiver, directory, "mages", FK_MODE_FIELD, true, &fresh);
    fk_container_free(&receiver);
    fk_container_free(&fresh);
    fk_container_free(&old);
    free_copy(json.data);
    fk_world_free(world);
}

TEST(a_save_with_the_later_kinds_loads_and_is_viewed_in_place) {
    static zoo all;
    init_zoo(&all, 0);
    const fk_bytes json = read_file(LATER "/new.json");
    fk_world *world = loaded(new_zoo_world(&all, EXHIBIT_WORLD_SIZE), LATER, "new");
    assert_string_equal(world_json(world), json.data);
    assert_file_is_viewed_as(LATER "/new.save", world, json.data);
    fk_world_free(world);
    free_copy(json.data);
}

TEST(saved_keys_of_every_sort_are_where_their_hash_says) {
    fk_save *save = NULL;
    assert_ok(fk_save_map(&save, DIRECTORY "/old.save", FK_VERIFY, fk_heap(), NULL));
    const fk_save_contents contents = fk_save_describe(save);
    assert_int_equal(contents.container_count, 3);
    for (size_t i = 0; i < contents.container_count; i++) {
        fk_container view;
        assert_ok(fk_save_view_container(&view, save, &contents.containers[i], NULL));
        assert_ok(fk_container_check(&view));
        assert_true(fk_block_count(fk_container_bytes(&view)) >= 16);
    }
    fk_save_free(save);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kinds_block_opens_and_can_be_changed),
        cmocka_unit_test(every_kinds_payload_and_delta_are_received),
        cmocka_unit_test(a_save_loads_with_all_its_values_and_the_codec_agrees),
        cmocka_unit_test(a_save_is_viewed_in_place_and_in_batches),
        cmocka_unit_test(a_save_of_version_3_loads_with_its_header_lists_and_names),
        cmocka_unit_test(a_save_with_the_later_kinds_loads_and_is_viewed_in_place),
        cmocka_unit_test(saved_keys_of_every_sort_are_where_their_hash_says),
    };
    init_released_zoo(&game);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
