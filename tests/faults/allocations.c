// Fails each allocation of each call in turn: once, and from then on.
#include "support/hosts.h"
#include "support/wire.h"
#include "support/zoo.h"

enum { WORLD_SIZE = 1 << 18 };

// The other zoo has other types under the same names, so its save has to be converted.
static zoo game, other_game;
static fk_world *past, *present;
static fk_save *past_save, *present_save, *other_save;
static fk_entity ark;

// All that a call may change.
typedef struct scene {
    strict_host host;
    fk_allocator memory;
    fk_world *world;
    fk_history *history;
    fk_container container;
    fk_string text;
    fk_component cage;
    const fk_codec_options *options;
    fk_bytes old_block, new_block;
} scene;

static void set_scene(scene *s, fk_component cage) {
    *s = (scene){.cage = cage, .options = &game.cages[cage.index - FIRST_CAGE].options};
    s->memory = strict_allocator(&s->host);
    s->world = new_zoo_world(&game, WORLD_SIZE);
    assert_ok(fk_world_restore(s->world, fk_world_bytes(past)));
    assert_ok(fk_history_create(&s->history, s->world, s->memory, 3));
    assert_ok(fk_history_record(s->history, 1));
    const fk_container old = block_on(past, ark, cage), fresh = block_on(present, ark, cage);
    assert_ok(fk_container_clone(&s->container, s->memory, &old));
    assert_ok(fk_string_init_c_str(&s->text, s->memory, "so far"));
    s->old_block = fk_container_bytes(&old);
    s->new_block = fk_container_bytes(&fresh);
}

static uint64_t digest_of(const scene *s) {
    const uint64_t text = fk_hash_text(fk_string_text(&s->text), fk_history_count(s->history));
    return text + 3 * world_checksum(s->world) + 5 * checksum_of(&s->container, s->options) +
           7 * world_checksum(fk_history_world(s->history, 1));
}

static void strike_scene(scene *s) {
    fk_string_free(&s->text);
    fk_container_free(&s->container);
    fk_history_free(s->history);
    fk_world_free(s->world);
    assert_int_equal(s->host.live_blocks, 0);
}

typedef fk_status (*call)(scene *s);

// Returns how many allocations were refused.
static size_t fail_in_turn(call make, fk_component cage, bool relents) {
    scene s;
    set_scene(&s, cage);
    const uint64_t before = digest_of(&s);
    const fk_status usual = make(&s);
    const uint64_t after = digest_of(&s);
    assert_true(usual == FK_OK || usual == FK_MISMATCH);
    strike_scene(&s);
    for (size_t ration = 0;; ration++) {
        set_scene(&s, cage);
        s.host.is_rationed = true;
        s.host.ration = ration;
        s.host.relents = relents;
        fk_status status = make(&s);
        s.host.is_rationed = false;
        const bool was_refused = s.host.refusals > 0;
        if (status == FK_NO_MEMORY) {
            assert_true(was_refused);
            assert_int_equal(digest_of(&s), before);
            status = make(&s);
        }
        // Some calls can do with less than they ask for.
        assert_int_equal(status, usual);
        assert_int_equal(digest_of(&s), after);
        strike_scene(&s);
        if (!was_refused) return ration;
    }
}

static void fail_for_each_cage(const call *calls, size_t count, uint32_t cages) {
    for (size_t i = 0; i < count; i++) {
        size_t refusals = 0;
        for (fk_component c = {FIRST_CAGE}; c.index < FIRST_CAGE + cages; c.index++)
            refusals += fail_in_turn(calls[i], c, false) + fail_in_turn(calls[i], c, true);
        assert_true(refusals > 0);
    }
}

static fk_status decode(scene *s) {
    const fk_container fresh = block_on(present, ark, s->cage);
    return fk_decode(&s->container, payload_of(&fresh, s->options), s->memory, s->options);
}

static fk_status send_delta(scene *s) {
    static unsigned char delta[1 << 16];
    size_t size = 0;
    const fk_status status = fk_encode_delta(s->container.type, s->old_block, s->new_block,
                                             s->memory, delta, sizeof delta, &size, s->options);
    return status == FK_OK
               ? fk_apply_delta(&s->container, (fk_bytes){delta, size}, s->memory, s->options)
               : status;
}

static fk_status first_difference(scene *s) {
    return fk_first_difference(s->container.type, s->old_block, s->new_block, s->memory, "it",
                               &s->text, s->options);
}

static fk_status print_differences(scene *s) {
    return fk_print_differences(s->container.type, s->old_block, s->new_block, s->memory, "it",
                                &s->text, s->options);
}

static fk_status print_json(scene *s) {
    return fk_print_json(s->container.type, s->new_block, &s->text, s->options);
}

static fk_status save_and_load_container(scene *s) {
    const fk_component_options *own = &game.components[s->cage.index];
    const fk_named_container named = {"it", own->type,    s->new_block,
                                      NULL, own->schemas, .schema_count = own->schema_count};
    fk_save *save = NULL;
    fk_container loaded = {0};
    fk_status status = fk_save_create(
        &save, &(fk_save_contents){NULL, &named, .container_count = 1}, s->memory, NULL);
    if (status == FK_OK)
        status = fk_save_load_container(&loaded, save, &named, s->memory, s->memory, NULL);
    fk_container_free(&loaded);
    fk_save_free(save);
    return status;
}

TEST(each_refused_allocation_of_the_codec_is_reported_and_changes_nothing) {
    static const call calls[] = {decode,           send_delta,        print_json,
                                 first_difference, print_differences, save_and_load_container};
    fail_for_each_cage(calls, COUNT_OF(calls), LAST_KIND);
}

static fk_status first_world_differences(scene *s) {
    return fk_world_first_difference(past, present, s->memory, &s->text);
}

static fk_status print_world_differences(scene *s) {
    return fk_world_print_differences(past, present, s->memory, &s->text);
}

static fk_status print_world(scene *s) {
    return fk_world_print_json(present, &s->text);
}

static fk_status record(scene *s) {
    return fk_history_record(s->history, 2);
}

static fk_status create_history(scene *s) {
    fk_history *history = NULL;
    const fk_status status = fk_history_create(&history, s->world, s->memory, 5);
    fk_history_free(history);
    return status;
}

static fk_status create_world(scene *s) {
    fk_world *world = NULL;
    const fk_status status =
        fk_world_create(&world, &(fk_world_options){WORLD_SIZE, .allocator = s->memory});
    fk_world_free(world);
    return status;
}

static fk_status save_and_load(scene *s) {
    fk_save *made = NULL, *opened = NULL;
    fk_world *view = NULL;
    fk_status status =
        fk_save_create(&made, &(fk_save_contents){.world = present}, s->memory, NULL);
    if (status == FK_OK)
        status = fk_save_open(&opened, fk_save_bytes(made), FK_VERIFY, s->memory, NULL);
    if (status == FK_OK) status = fk_save_view_world(&view, opened, present, s->memory, NULL);
    if (status == FK_OK) status = fk_world_load(s->world, opened, s->memory, NULL);
    fk_world_free(view);
    fk_save_free(opened);
    fk_save_free(made);
    return status;
}

static fk_status load_other(scene *s) {
    return fk_world_load(s->world, other_save, s->memory, NULL);
}

static fk_status print_save(scene *s) {
    return fk_save_print_json(present_save, &s->text);
}

static fk_status compare_saves(scene *s) {
    return fk_save_print_differences(past_save, present_save, s->memory, &s->text);
}

static fk_status compare_with_other(scene *s) {
    return fk_save_print_differences(other_save, past_save, s->memory, &s->text);
}

TEST(each_refused_allocation_of_a_world_or_a_save_is_reported_and_changes_nothing) {
    static const call calls[] = {first_world_differences,
                                 print_world_differences,
                                 print_world,
                                 record,
                                 create_history,
                                 create_world,
                                 save_and_load,
                                 load_other,
                                 print_save,
                                 compare_saves,
                                 compare_with_other};
    fail_for_each_cage(calls, COUNT_OF(calls), 1);
}

static int set_up(void **state FK_UNUSED) {
    init_zoo(&game, 0);
    init_zoo(&other_game, 1);
    fk_world *other = new_zoo_world(&other_game, WORLD_SIZE);
    (void)spawn_ark(&other_game, other, 3);
    other_save = save_of(&(fk_save_contents){.world = other});
    fk_world_free(other);

    past = new_zoo_world(&game, WORLD_SIZE);
    present = new_zoo_world(&game, WORLD_SIZE);
    ark = spawn_ark(&game, past, 5);
    assert_ok(fk_world_restore(present, fk_world_bytes(past)));
    for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++)
        edit_state_on(&game.cages[c.index - FIRST_CAGE], present, ark, c, 40);
    assert_ok(fk_world_set_parent(present, fk_world_spawn(present), ark));
    past_save = save_of(&(fk_save_contents){.world = past});
    present_save = save_of(&(fk_save_contents){.world = present});
    return 0;
}

static int tear_down(void **state FK_UNUSED) {
    fk_save_free(past_save);
    fk_save_free(present_save);
    fk_save_free(other_save);
    fk_world_free(past);
    fk_world_free(present);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_refused_allocation_of_the_codec_is_reported_and_changes_nothing),
        cmocka_unit_test(
            each_refused_allocation_of_a_world_or_a_save_is_reported_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
