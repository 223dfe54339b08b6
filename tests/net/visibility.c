// A grant never passes to another entity, and a hide never lapses while its entity can come back.
#include "support/party.h"

#include <firkin/history.h>
#include <firkin/save.h>

static party p;
static guest *g;
static fk_history *history;

static void begin(bool hides_by_default) {
    p = party_in(new_shared_stage(NULL), NULL);
    g = invite_with(&p, new_shared_stage(NULL),
                    &(fk_peer_options){1, .owner = 1, .hides_by_default = hides_by_default},
                    &(fk_client_options){.session = 1});
    assert_ok(fk_history_create(&history, p.world, fk_heap(), 4));
}

static int end(void **state FK_UNUSED) {
    fk_history_free(history);
    end_party(&p);
    return 0;
}

static fk_entity spawn_with(fk_component component, fk_entity parent) {
    const fk_entity made = fk_world_spawn(p.world);
    if (component.index) assert_ok(fk_world_add(p.world, made, component, NULL));
    assert_ok(fk_world_set_parent(p.world, made, parent));
    return made;
}

static const fk_entity nobody = {0};
static const fk_component nothing = {0};

static fk_entity spawn_root(void) {
    return spawn_with(SPOT, nobody);
}

static void set(fk_entity entity, float priority) {
    assert_ok(fk_server_set_priority(p.server, g->peer, entity, priority));
}

static bool arrives(fk_entity entity) {
    settle(&p);
    return fk_world_is_alive(g->world, entity);
}

static void load(const fk_world *from) {
    fk_save *save = save_of(&(fk_save_contents){.world = from});
    assert_ok(fk_world_load(p.world, save, fk_heap(), NULL));
    fk_save_free(save);
}

TEST(a_grant_does_not_pass_to_the_next_holder_of_its_id) {
    begin(true);
    const fk_entity kept = spawn_root();
    set(kept, 1);
    assert_ok(fk_history_record(history, 1));
    for (int is_ticked = 0; is_ticked < 2; is_ticked++) {
        const fk_entity shown = spawn_root();
        set(shown, 1);
        if (is_ticked) assert_true(arrives(shown));
        assert_ok(fk_history_restore(history, 1));
        assert_same_entity(spawn_root(), shown);
        assert_false(arrives(shown));
        assert_true(arrives(kept));
        assert_ok(fk_history_restore(history, 1));
    }
}

TEST(nor_to_an_earlier_holder_that_a_restore_brings_back) {
    begin(true);
    assert_ok(fk_history_record(history, 1));
    const fk_entity secret = spawn_root();
    assert_ok(fk_history_record(history, 2));
    assert_ok(fk_history_restore(history, 1));
    set(spawn_root(), 1);
    assert_true(arrives(secret));
    assert_ok(fk_history_restore(history, 2));
    assert_false(arrives(secret));
}

TEST(a_load_a_foreign_snapshot_and_a_copy_end_a_grant) {
    begin(true);
    fk_world *other = new_shared_stage(NULL);
    const fk_entity entity = spawn_root();
    assert_same_entity(spawn_walker(other, 5, 0), entity);
    for (int way = 0; way < 3; way++) {
        set(entity, 1);
        assert_true(arrives(entity));
        if (way == 0) load(other);
        if (way == 1) assert_ok(fk_world_restore(p.world, fk_world_bytes(other)));
        if (way == 2) assert_ok(fk_world_copy_entities(p.world, other, &entity, 1));
        assert_false(arrives(entity));
    }
    fk_world_free(other);
}

TEST(a_hide_outlasts_its_entity_and_the_later_ones_of_its_slot) {
    begin(false);
    const fk_entity spy = spawn_root();
    set(spy, 0);
    assert_ok(fk_history_record(history, 1));
    for (int heirs = 0; heirs < 200; heirs += 33) {
        fk_entity last = spy;
        for (int i = 0; i <= heirs; i++) {
            assert_true(fk_world_destroy(p.world, last));
            set(last = spawn_root(), (float)(i % 2));
            assert_int_equal(arrives(last), i % 2);
        }
        if (heirs % 2)
            load(fk_history_world(history, 1));
        else
            assert_ok(fk_history_restore(history, 1));
        assert_false(arrives(spy));
    }
    assert_ok(fk_server_reset_priority(p.server, g->peer, spy));
    assert_true(arrives(spy));
}

TEST(showing_another_holder_of_the_id_does_not_end_a_hide) {
    begin(false);
    assert_ok(fk_history_record(history, 1));
    const fk_entity spy = spawn_root();
    set(spy, 0);
    assert_ok(fk_history_record(history, 2));
    assert_ok(fk_history_restore(history, 1));
    set(spawn_root(), 1);
    assert_true(arrives(spy));
    assert_true(fk_world_destroy(p.world, spy));
    assert_false(arrives(spy));
    assert_ok(fk_server_reset_priority(p.server, g->peer, spy));
    assert_ok(fk_history_restore(history, 2));
    assert_false(arrives(spy));
}

TEST(a_reset_shows_nothing_of_the_tick_before_it) {
    begin(false);
    for (int resets_all = 0; resets_all < 2; resets_all++) {
        const fk_entity spy = spawn_root();
        set(spy, 0);
        assert_ok(fk_history_record(history, 1));
        assert_ok(fk_server_tick(p.server));
        assert_true(fk_world_destroy(p.world, spy));
        assert_ok(resets_all ? fk_server_reset_priorities(p.server, g->peer)
                             : fk_server_reset_priority(p.server, g->peer, spy));
        exchange(&p, g, LOSE_NOTHING);
        assert_false(fk_world_is_alive(g->world, spy));
        assert_ok(fk_history_restore(history, 1));
        assert_true(arrives(spy));
    }
}

TEST(a_peer_that_rejoins_keeps_its_settings) {
    begin(false);
    const fk_entity spy = spawn_root(), own = spawn_with(PURSE, nobody);
    assert_ok(fk_world_set_owner(p.world, own, 1));
    set(spy, 0);
    assert_true(arrives(own));
    spawn_root();
    const packet stale = tick_for(&p, g);
    for (int tick = 0; tick < 3; tick++) assert_ok(fk_server_tick(p.server));

    assert_int_equal(fk_server_rejoin(p.server, (fk_peer){0}, 2), FK_NOT_FOUND);
    assert_ok(fk_server_rejoin(p.server, g->peer, 2));
    assert_false(stats_of(&p, g).is_connected);
    assert_ok(fk_client_rejoin(g->client, 2));
    assert_int_equal(hand_to_client(g, &stale), FK_CORRUPT);
    assert_true(arrives(own));
    assert_false(arrives(spy));
    assert_int_equal(fk_world_entity_count(g->world), 2);
}

TEST(children_follow_their_parent_which_is_never_named_while_hidden) {
    begin(false);
    const guest *witness = invite(&p);
    const fk_entity spy = spawn_root(), coat = spawn_with(SPOT, spy), gun = spawn_with(SPOT, coat);
    const fk_entity footsteps = spawn_with(SPOT, spy);
    set(spy, 0);
    set(footsteps, 1);
    assert_true(arrives(footsteps));
    assert_int_equal(fk_world_entity_count(g->world), 1);
    assert_same_entity(fk_client_parent(g->client, footsteps), nobody);
    assert_same_entity(fk_client_parent(witness->client, footsteps), spy);

    assert_ok(fk_world_set_parent(p.world, gun, footsteps));
    assert_true(arrives(gun));
    set(spy, 1);
    assert_true(arrives(coat));
    assert_same_entity(fk_world_parent(g->world, footsteps), spy);

    // Each peer's update is now against the same baseline.
    set(spy, 0);
    spot_on(p.world, footsteps, SPOT)->floor = 3;
    assert_false(arrives(coat));
    assert_same_entity(fk_client_parent(g->client, footsteps), nobody);
    assert_same_entity(fk_client_parent(witness->client, footsteps), spy);
}

TEST(they_follow_it_through_a_local_one_too) {
    begin(false);
    const fk_entity spy = spawn_root(), hand = fk_world_spawn_local(p.world);
    const fk_entity gun = spawn_with(SPOT, hand);
    set(spy, 0);
    assert_true(arrives(gun));
    assert_ok(fk_world_set_parent(p.world, hand, spy));
    assert_false(arrives(gun));
}

TEST(a_transfer_stops_when_the_parent_that_it_names_is_hidden) {
    p = party_in(new_shared_stage(NULL), &(fk_server_options){.max_packet_size = 64});
    g = invite_with(&p, new_shared_stage(NULL), &(fk_peer_options){.bytes_per_tick = 64}, NULL);
    history = NULL;
    const fk_entity spy = spawn_root(), child = spawn_with(HERO, spy);
    hero *large = hero_on(p.world, child, HERO);
    for (int i = 0; i < 60; i++) large->titles[i % 2].c_str[i / 2] = (char)(1 + i * 37 % 126);
    set(child, 1);
    while (fk_server_component_bytes(p.server, g->peer, HERO) == 0) play_tick(&p, LOSE_NOTHING);
    assert_false(fk_world_is_alive(g->world, child));
    set(spy, 0);
    assert_true(arrives(child));
    assert_null(strstr(take_events(g), "parent"));
}

TEST(an_entity_is_sent_only_for_a_component_or_a_descendant) {
    begin(false);
    const fk_entity trap = spawn_with(SECRET, nobody), theirs = spawn_with(PURSE, nobody);
    const fk_entity squad = spawn_with(nothing, nobody), row = spawn_with(nothing, squad);
    assert_ok(fk_world_set_owner(p.world, theirs, 2));
    assert_false(arrives(trap));
    assert_string_equal(take_events(g), "");

    const fk_entity soldier = spawn_with(SPOT, row);
    assert_ok(fk_world_set_owner(p.world, theirs, 1));
    assert_true(arrives(theirs));
    assert_same_entity(fk_world_parent(g->world, row), squad);
    set(soldier, 0);
    assert_ok(fk_world_set_owner(p.world, theirs, 2));
    assert_false(arrives(squad));
    assert_int_equal(fk_world_entity_count(g->world), 0);
}

TEST(a_child_keeps_its_components_unless_they_are_for_roots_only) {
    begin(false);
    const fk_entity child = spawn_walker(p.world, 1, 2);
    assert_true(arrives(child));
    assert_true(fk_world_has(g->world, child, BAG));
    assert_ok(fk_world_set_parent(p.world, child, spawn_root()));
    assert_true(arrives(child));
    assert_true(fk_world_has(g->world, child, SPOT));
    assert_false(fk_world_has(g->world, child, BAG));
}

TEST(a_client_spawns_local_entities_for_as_long_as_it_lives) {
    begin(false);
    const fk_entity effect = fk_world_spawn(g->world), walker = spawn_root();
    assert_true(fk_entity_is_local(effect));
    assert_true(arrives(walker));
    assert_int_equal(fk_world_entity_count(g->world), 2);
    fk_client_free(g->client);
    g->client = NULL;
    assert_false(fk_entity_is_local(fk_world_spawn(g->world)));
}

// Each would take minutes if it were quadratic.
TEST(wide_and_deep_families_are_hidden_and_shown_in_good_time) {
    enum { COUNT = 60000 };
    begin(false);
    const fk_entity root = spawn_with(nothing, nobody);
    fk_entity *children = malloc(COUNT * sizeof *children), deepest = root;
    assert_non_null(children);
    for (size_t i = 0; i < COUNT; i++) {
        children[i] = spawn_with(FROZEN, root);
        deepest = spawn_with(nothing, deepest);
    }
    assert_ok(fk_world_add(p.world, deepest, FROZEN, NULL));
    assert_ok(fk_server_tick(p.server));
    set(root, 0);
    set(root, 1);
    set(deepest, 0);
    for (size_t i = 1; i < COUNT; i++) set(children[i], 0);
    assert_true(arrives(children[0]));
    assert_int_equal(fk_world_entity_count(g->world), 2);
    free(children);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, NULL, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_grant_does_not_pass_to_the_next_holder_of_its_id),
        CASE(nor_to_an_earlier_holder_that_a_restore_brings_back),
        CASE(a_load_a_foreign_snapshot_and_a_copy_end_a_grant),
        CASE(a_hide_outlasts_its_entity_and_the_later_ones_of_its_slot),
        CASE(showing_another_holder_of_the_id_does_not_end_a_hide),
        CASE(a_reset_shows_nothing_of_the_tick_before_it),
        CASE(a_peer_that_rejoins_keeps_its_settings),
        CASE(children_follow_their_parent_which_is_never_named_while_hidden),
        CASE(they_follow_it_through_a_local_one_too),
        CASE(a_transfer_stops_when_the_parent_that_it_names_is_hidden),
        CASE(an_entity_is_sent_only_for_a_component_or_a_descendant),
        CASE(a_child_keeps_its_components_unless_they_are_for_roots_only),
        CASE(a_client_spawns_local_entities_for_as_long_as_it_lives),
        CASE(wide_and_deep_families_are_hidden_and_shown_in_good_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
