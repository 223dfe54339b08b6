// Prefabs, scenes and clones.
#include "support/guild.h"
#include "support/hosts.h"
#include "support/zoo.h"

#include <firkin/any_map.h>

static fk_entity imported(fk_world *to, const fk_world *from, fk_import_options options) {
    fk_entity first = {0};
    fk_problem problem = {""};
    (void)fk_world_import(to, from, &options, fk_heap(), &first, &problem);
    assert_string_equal(problem.text, "");
    return first;
}

static void assert_import_fails(fk_world *to, const fk_world *from, fk_import_options options,
                                fk_status status, const char *words) {
    const uint64_t checksum = world_checksum(to);
    fk_problem problem;
    assert_int_equal(fk_world_import(to, from, &options, fk_heap(), NULL, &problem), status);
    assert_string_equal(problem.text, words);
    assert_int_equal(world_checksum(to), checksum);
}

static grudges grudges_of(fk_world *world, fk_entity entity) {
    grudges all;
    (void)fk_world_add(world, entity, GRUDGES, NULL);
    assert_ok(grudges_on(&all, world, entity, GRUDGES));
    return all;
}

// The model: two trees are walked side by side, which pairs the old ids with the new.
typedef struct id_pairs {
    fk_entity old[64], fresh[64];
    size_t count;
} id_pairs;

static void pair_trees(id_pairs *ids, const fk_world *from, fk_entity old, const fk_world *to,
                       fk_entity fresh) {
    assert_true(fk_world_is_alive(to, fresh));
    ids->old[ids->count] = old;
    ids->fresh[ids->count++] = fresh;
    for (old = fk_world_first_child(from, old), fresh = fk_world_first_child(to, fresh); old.bits;
         old = fk_world_next_sibling(from, old), fresh = fk_world_next_sibling(to, fresh))
        pair_trees(ids, from, old, to, fresh);
    assert_int_equal(fresh.bits, 0);
}

static fk_entity mapped(const id_pairs *ids, fk_entity old) {
    for (size_t i = 0; i < ids->count; i++)
        if (ids->old[i].bits == old.bits) return ids->fresh[i];
    return old.bits == fk_singleton().bits ? old : (fk_entity){0};
}

static void assert_same_grudges(const id_pairs *ids, fk_world *from, fk_world *to, size_t i) {
    const grudges old = grudges_of(from, ids->old[i]), fresh = grudges_of(to, ids->fresh[i]);
    grudges_iter got = grudges_iterate(&fresh);
    for (grudges_iter it = grudges_iterate(&old); grudges_next(&it);) {
        if (it.key->bits && !mapped(ids, *it.key).bits) continue;
        assert_true(grudges_next(&got));
        assert_same_entity(*got.key, mapped(ids, *it.key));
        assert_same_entity(*got.value, mapped(ids, *it.value));
    }
    assert_false(grudges_next(&got));
}

static void assert_same_mage(const id_pairs *ids, const mage *old, const mage *fresh) {
    mage wanted = *old;
    spell *all[] = {&wanted.current, &wanted.queue[0], &wanted.queue[1]};
    for (size_t i = 0; i < 3; i++)
        if (all[i]->tag == spell_chase) all[i]->chase = mapped(ids, all[i]->chase);
    const fk_field whole = fk_field_of_schema(&mage_schema);
    assert_true(fk_field_same(&whole, &wanted, fresh));
}

static void assert_copies(const id_pairs *ids, fk_world *from, fk_world *to) {
    for (size_t i = 0; i < ids->count; i++) {
        const fk_entity old = ids->old[i], fresh = ids->fresh[i];
        const fk_component all[] = {MAGE, GRUDGES, SCOUT, RELICS};
        assert_int_equal(fk_world_owner(to, fresh), fk_world_owner(from, old));
        for (size_t c = 0; c < COUNT_OF(all); c++)
            assert_int_equal(fk_world_has(to, fresh, all[c]), fk_world_has(from, old, all[c]));
        if (fk_world_has(from, old, MAGE))
            assert_same_mage(ids, mage_on(from, old, MAGE), mage_on(to, fresh, MAGE));
        if (fk_world_has(from, old, SCOUT))
            assert_int_equal(scout_on(to, fresh, SCOUT)->seed, scout_on(from, old, SCOUT)->seed);
        if (fk_world_has(from, old, RELICS)) {
            const fk_container a = block_on(from, old, RELICS), b = block_on(to, fresh, RELICS);
            assert_same_bytes(fk_container_bytes(&a), fk_container_bytes(&b));
        }
        if (fk_world_has(from, old, GRUDGES)) assert_same_grudges(ids, from, to, i);
    }
    assert_lists_follow_seeds(to, false);
}

static void aim_spells(dice *rng, fk_world *world) {
    for (fk_query q = fk_world_query(world, &MAGE, 1); fk_query_next(&q);)
        mage_in(&q, MAGE)->current =
            (spell){spell_chase, .chase = fk_world_entity_at(
                                     world, MAGE, roll(rng, 1 + fk_world_count_of(world, MAGE)))};
}

TEST(random_families_arrive_whole_with_every_id_remapped) {
    const fk_world_options small = {.size = 1 << 20};
    for (uint64_t seed = 0; seed < 150; seed++) {
        dice rng = {seed};
        fk_world *from = new_guild(&small), *to = seed % 3 ? new_guild(&small) : from;
        play_guild(&rng, to, 60);
        play_guild(&rng, from, 150);
        aim_spells(&rng, from);
        fk_entity roots[16], added[16];
        size_t count = 0;
        for (fk_query q = fk_world_query(from, NULL, 0); fk_query_next(&q);)
            if (!fk_world_parent(from, q.entity).bits && roll(&rng, 4)) roots[count++] = q.entity;
        const size_t before = fk_world_entity_count(to);
        (void)imported(
            to, from,
            (fk_import_options){roots, count, added, .outside_ids = FK_OUTSIDE_DROP_KEYS});
        id_pairs ids = {.count = 0};
        for (size_t i = 0; i < count; i++) pair_trees(&ids, from, roots[i], to, added[i]);
        assert_int_equal(fk_world_entity_count(to), before + ids.count);
        assert_copies(&ids, from, to);
        if (to != from) fk_world_free(to);
        fk_world_free(from);
    }
}

TEST(every_kind_of_container_arrives_with_its_ids_remapped) {
    static zoo z;
    for (uint64_t seed = 0; seed < FLAVOR_COUNT; seed++) {
        init_zoo(&z, seed);
        fk_world *from = new_zoo_world(&z, 1 << 20), *to = new_zoo_world(&z, 1 << 20);
        (void)fk_world_spawn(to);
        const fk_entity ark = spawn_ark(&z, from, 12);
        for (int pass = 0; pass < 2; pass++) {
            fk_world *world = pass ? to : from;
            const fk_entity own = pass ? imported(to, from, (fk_import_options){0}) : ark;
            assert_int_equal(own.bits, ark.bits + (uint64_t)pass);
            for (fk_component c = {FIRST_CAGE}; c.index < ZOO_COMPONENTS; c.index++) {
                const fk_container block = block_on(world, own, c), old = block_on(from, ark, c);
                assert_ok(fk_container_check(&block));
                assert_int_equal(block.block->count, old.block->count);
                for (fk_walk at = fk_block_walk(block.type, fk_container_bytes(&block));
                     block.type->value.size >= sizeof(hero) && fk_walk_next(&at);) {
                    if (!pass) ((hero *)at.value)->target = ark;
                    assert_same_entity(((const hero *)at.value)->target, own);
                }
            }
        }
        fk_world_free(from);
        fk_world_free(to);
    }
}

#define FK_NAME bounties
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#define FK_COLUMNS(ORDERED, HASHED) HASHED(fk_entity, target)
#include <firkin/column_map.h>

TEST(ids_in_columns_and_any_maps_are_remapped_and_can_be_found) {
    fk_world *world = new_guild(NULL);
    const fk_component board =
        registered(world, (fk_component_options){"board", .type = bounties_type()});
    const fk_component notes =
        registered(world, (fk_component_options){"notes", .type = fk_any_map_type()});
    const fk_entity old = fk_world_spawn(world);
    bounties all;
    fk_any_map any;
    fk_entity noted = {0};
    assert_ok(bounties_add_to(&all, world, old, board, NULL));
    assert_ok(bounties_put(&all, 1, 50, (bounties_columns){old}));
    assert_ok(fk_any_map_add_to(&any, world, old, notes, NULL));
    assert_ok(fk_any_map_put_entity(&any, "self", old));
    const fk_entity fresh = imported(world, world, (fk_import_options){&old, .root_count = 1});
    assert_ok(bounties_on(&all, world, fresh, board));
    assert_int_equal(bounties_count_target(&all, fresh), 1);
    assert_ok(fk_any_map_on(&any, world, fresh, notes));
    assert_ok(fk_any_map_get_entity(&any, "self", &noted));
    assert_same_entity(noted, fresh);
    fk_world_free(world);
}

TEST(other_ids_become_null_unless_they_are_kept_and_keys_are_never_merged) {
    fk_world *world = new_guild(NULL);
    const fk_entity orc = fk_world_spawn(world), a = fk_world_spawn(world),
                    b = fk_world_spawn(world);
    grudges all = grudges_of(world, orc);
    fk_import_options options = {&orc, .root_count = 1};
    assert_ok(grudges_put(&all, a, fk_singleton()));
    grudges copy = grudges_of(world, imported(world, world, options));
    assert_same_entity(grudges_get_or(&copy, (fk_entity){0}, b), fk_singleton());
    assert_ok(grudges_put(&all, b, a));
    assert_import_fails(world, world, options, FK_MISMATCH,
                        "grudges: two of its keys name entities that are not imported");
    options.outside_ids = FK_OUTSIDE_KEEP;
    copy = grudges_of(world, imported(world, world, options));
    assert_same_entity(grudges_get_or(&copy, b, b), a);
    fk_world_free(world);
}

TEST(roots_may_repeat_or_descend_from_each_other_and_go_under_a_parent) {
    fk_world *world = new_guild(NULL);
    const fk_entity top = fk_world_spawn(world), first = fk_world_spawn(world),
                    second = fk_world_spawn_local(world);
    assert_ok(fk_world_set_parent(world, first, top));
    assert_ok(fk_world_set_parent(world, second, top));
    const fk_entity roots[] = {second, top, second};
    fk_entity added[3];
    const fk_entity got =
        imported(world, world, (fk_import_options){roots, 3, added, .parent = first});
    assert_int_equal(fk_world_entity_count(world), 6);
    assert_same_entity(got, added[0]);
    assert_same_entity(added[2], added[0]);
    assert_true(fk_entity_is_local(added[0]));
    assert_same_entity(fk_world_parent(world, added[1]), first);
    assert_same_entity(fk_world_next_sibling(world, fk_world_first_child(world, added[1])),
                       added[0]);

    const uint64_t checksum = world_checksum(world);
    assert_true(fk_entity_is_local(imported(world, world, (fk_import_options){.are_local = true})));
    assert_int_equal(fk_world_entity_count(world), 12);
    assert_int_equal(world_checksum(world), checksum);
    fk_world_free(world);
}

TEST(shared_ids_never_depend_on_local_entities) {
    fk_world *with = new_guild(NULL), *without = new_guild(NULL), *copy = new_guild(NULL);
    const fk_entity top = fk_world_spawn(with), low = fk_world_spawn(with);
    const fk_entity middle = fk_world_spawn_local(with), last = fk_world_spawn_local(with);
    assert_ok(fk_world_copy_entities(without, with, (fk_entity[]){top, low}, 2));
    assert_ok(fk_world_set_parent(with, middle, top));
    assert_ok(fk_world_set_parent(with, low, middle));
    assert_ok(fk_world_set_parent(with, last, middle));
    assert_int_equal(world_checksum(with), world_checksum(without));

    const fk_entity fresh =
        fk_world_first_child(copy, imported(copy, with, (fk_import_options){0}));
    assert_true(fk_entity_is_local(fresh));
    assert_same_entity(fk_world_first_child(copy, fresh), low);
    assert_true(fk_entity_is_local(fk_world_next_sibling(copy, low)));
    assert_int_equal(world_checksum(copy), world_checksum(without));

    (void)imported(with, with, (fk_import_options){&top, .root_count = 1});
    (void)imported(without, without, (fk_import_options){&top, .root_count = 1});
    assert_int_equal(world_checksum(with), world_checksum(without));
    fk_world *all[] = {with, without, copy};
    for (size_t i = 0; i < COUNT_OF(all); i++) fk_world_free(all[i]);
}

TEST(components_are_paired_by_name_and_none_is_dropped_unasked) {
    fk_world *from = new_guild(NULL), *to = NULL, *lacking = new_stage(NULL),
             *retiring = new_stage(&(fk_world_options){.retired = "scout"});
    assert_ok(fk_world_create(&to, NULL));
    const fk_component id = registered(to, (fk_component_options){FK_STRUCT_COMPONENT(scout)});
    registered(to, (fk_component_options){"mage", .schema = &spot_schema});
    const fk_entity old = fk_world_spawn(from);
    assert_ok(make_scout(from, old, 3));
    const fk_entity fresh = imported(to, from, (fk_import_options){0});
    assert_int_equal(fk_long_text_get(to, fresh, scout_on(to, fresh, id)->name).size, 3);
    assert_import_fails(lacking, from, (fk_import_options){0}, FK_MISMATCH,
                        "scout: the world neither knows it nor has retired it");
    assert_true(fk_world_is_alive(retiring, imported(retiring, from, (fk_import_options){0})));
    assert_ok(fk_world_add(from, old, MAGE, NULL));
    assert_import_fails(to, from, (fk_import_options){0}, FK_MISMATCH,
                        "mage: the worlds have different types of that name");
    assert_import_fails(to, from, (fk_import_options){&(fk_entity){99}, .root_count = 1},
                        FK_NOT_FOUND, "root 0 is not alive");
    assert_import_fails(to, from, (fk_import_options){.parent = {99}}, FK_NOT_FOUND,
                        "the parent is not alive");
    fk_world *all[] = {from, to, lacking, retiring};
    for (size_t i = 0; i < COUNT_OF(all); i++) fk_world_free(all[i]);
}

TEST(a_save_is_imported_beside_what_is_there_and_converted) {
    fk_world *scene = NULL, *world = new_guild(NULL);
    assert_ok(fk_world_create(&scene, NULL));
    const fk_field fields[] = {{"height", FK_DATA_UNSIGNED, .size = 1}};
    const fk_schema old = {"mage", 1, .fields = fields, .field_count = 1};
    const fk_component id = registered(scene, (fk_component_options){"mage", .schema = &old});
    assert_ok(fk_world_add(scene, fk_world_spawn(scene), id, &(uint8_t){7}));
    fk_save *save = save_of(&(fk_save_contents){.world = scene});
    const fk_entity resident = fk_world_spawn(world);
    fk_entity fresh = {0};
    assert_ok(fk_world_import_save(world, save, &(fk_import_options){.parent = resident}, fk_heap(),
                                   &fresh, NULL));
    assert_same_entity(fk_world_first_child(world, resident), fresh);
    assert_true(mage_on(world, fresh, MAGE)->height == 7);
    assert_true(mage_on(world, fresh, MAGE)->facing.w == 1);
    assert_import_fails(world, fk_save_describe(save).world, (fk_import_options){0}, FK_INVALID,
                        "a save's own world goes through fk_world_import_save");
    fk_save_free(save);
    fk_world_free(scene);
    fk_world_free(world);
}

TEST(a_lack_of_room_or_of_scratch_at_any_step_changes_nothing) {
    dice rng = {4};
    fk_world *from = new_guild(NULL);
    play_guild(&rng, from, 300);
    fk_save *save = save_of(&(fk_save_contents){.world = from});
    const fk_import_options options = {.outside_ids = FK_OUTSIDE_DROP_KEYS};
    for (int way = 0; way < 3; way++) {
        fk_status status = FK_FULL;
        size_t turn = 0;
        for (; status != FK_OK; turn++) {
            strict_host host = {.is_rationed = way != 0, .ration = turn};
            fk_world *to = new_guild(
                &(fk_world_options){way ? 1 << 18 : 12000 + 200 * turn, .allocator = fk_heap()});
            assert_ok(make_scout(to, fk_world_spawn(to), 3));
            const uint64_t checksum = world_checksum(to);
            status =
                way == 2
                    ? fk_world_import_save(to, save, &options, strict_allocator(&host), NULL, NULL)
                    : fk_world_import(to, from, &options, strict_allocator(&host), NULL, NULL);
            if (status != FK_OK) assert_int_equal(status, way ? FK_NO_MEMORY : FK_FULL);
            assert_int_equal(world_checksum(to) == checksum, status != FK_OK);
            assert_int_equal(host.live_blocks, 0);
            assert_lists_follow_seeds(to, false);
            fk_world_free(to);
        }
        assert_true(turn > 2);
    }
    fk_save_free(save);
    fk_world_free(from);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_families_arrive_whole_with_every_id_remapped),
        cmocka_unit_test(every_kind_of_container_arrives_with_its_ids_remapped),
        cmocka_unit_test(ids_in_columns_and_any_maps_are_remapped_and_can_be_found),
        cmocka_unit_test(other_ids_become_null_unless_they_are_kept_and_keys_are_never_merged),
        cmocka_unit_test(roots_may_repeat_or_descend_from_each_other_and_go_under_a_parent),
        cmocka_unit_test(components_are_paired_by_name_and_none_is_dropped_unasked),
        cmocka_unit_test(a_save_is_imported_beside_what_is_there_and_converted),
        cmocka_unit_test(a_lack_of_room_or_of_scratch_at_any_step_changes_nothing),
        cmocka_unit_test(shared_ids_never_depend_on_local_entities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
