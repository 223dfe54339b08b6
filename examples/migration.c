// One version of a game saves, and the next one loads. Usage: migration [FILE]
#include <firkin/save.h>

#include <stdio.h>
#include <stdlib.h>

// Version 1.

FK_STRUCT(old_stats, (uint8_t, hp), (uint16_t, gold), (bool, is_lucky));
FK_COMPONENT(old_stats);

FK_STRUCT(height, (float, above_sea));
FK_COMPONENT(height);

#define FK_NAME old_bag
#define FK_KEY uint16_t
#define FK_VALUE uint8_t
#include <firkin/map.h>

// Version 2 reorders and widens the fields, renames one, retires one and adds one. It also renames
// the bag, widens its entries, and gives every character hunger. None of that needs code.

FK_STRUCT(stats, (uint64_t, gold), (float, health, RENAMED("hp")), (uint32_t, mana, DEFAULT(50)));
FK_COMPONENT(stats);

FK_STRUCT(hunger, (uint8_t, meals_left, DEFAULT(3)));
FK_COMPONENT(hunger);

#define FK_NAME inventory
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

// Heights have gone from metres to centimetres, which no type can say.
static fk_status to_centimetres(const fk_migration_step *step) {
    const fk_component id = fk_world_find(step->world, "height");
    for (fk_query q = fk_world_query(step->world, &id, 1); fk_query_next(&q);)
        height_in(&q, id)->above_sea *= 100;
    return FK_OK;
}

static const fk_component_options heights = {FK_STRUCT_COMPONENT(height)};
static const fk_migration migration = {2, to_centimetres, .writes = &heights, .write_count = 1};

static fk_problem problem;

static void must(fk_status status) {
    if (status == FK_OK) return;
    (void)fprintf(stderr, "%s\n", problem.text[0] ? problem.text : fk_status_text(status));
    exit(1);
}

static fk_component registered(fk_world *world, fk_component_options options) {
    fk_component component;
    must(fk_world_register(world, &options, &component));
    return component;
}

static void play_version_1(const char *path) {
    fk_world *world;
    must(fk_world_create(&world, &(fk_world_options){.game_version = 1}));
    fk_component stats_id =
        registered(world, (fk_component_options){.name = "stats", .schema = &old_stats_schema});
    fk_component bag_id =
        registered(world, (fk_component_options){.name = "bag", .type = old_bag_type()});

    fk_entity hero = fk_world_spawn(world);
    must(old_stats_add_to(world, hero, stats_id, (old_stats){80, 1200, true}));
    must(height_add_to(world, hero, registered(world, heights), (height){2.5F}));
    old_bag bag;
    must(old_bag_add_to(&bag, world, hero, bag_id, NULL));
    must(old_bag_put(&bag, 7, 12));
    must(fk_world_save_file(world, path, fk_heap(), &problem));
    fk_world_free(world);
}

static void play_version_2(const char *path) {
    fk_world *world;
    must(fk_world_create(&world, &(fk_world_options){.retired = "stats.is_lucky",
                                                     .game_version = 2,
                                                     .migrations = &migration,
                                                     .migration_count = 1}));
    fk_component stats_id = registered(world, (fk_component_options){FK_STRUCT_COMPONENT(stats)});
    fk_component height_id = registered(world, heights);
    fk_component hunger_id =
        registered(world, (fk_component_options){FK_STRUCT_COMPONENT(hunger), .added_to = "stats"});
    fk_component inventory_id = registered(
        world,
        (fk_component_options){.name = "inventory", .type = inventory_type(), .alias = "bag"});

    must(fk_world_load_file(world, path, fk_heap(), &problem));
    for (fk_query q = fk_world_query(world, &stats_id, 1); fk_query_next(&q);) {
        const stats *own = stats_in(&q, stats_id);
        inventory items;
        must(inventory_on(&items, world, q.entity, inventory_id));
        printf("health %g, gold %u, mana %u, %u meals, %u of item 7, %g cm up\n", own->health,
               (unsigned)own->gold, (unsigned)own->mana, hunger_in(&q, hunger_id)->meals_left,
               (unsigned)inventory_get_or(&items, 7, 0), height_in(&q, height_id)->above_sea);
    }
    fk_world_free(world);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "hero.save";
    play_version_1(path);
    play_version_2(path);
    return 0;
}
