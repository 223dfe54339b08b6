// One version of a game saves, and the next one loads. Usage: migration [FILE]
#include <firkin/save.h>

#include <stdio.h>
#include <stdlib.h>

// Version 1.

typedef struct old_stats {
    uint8_t hp;
    uint16_t gold;
    bool is_lucky;
} old_stats;

static const fk_field old_stats_fields[] = {
    FK_FIELD_U8(old_stats, hp),
    FK_FIELD_U16(old_stats, gold),
    FK_FIELD_BOOL(old_stats, is_lucky),
};
FK_SCHEMA(old_stats, old_stats_fields);
FK_COMPONENT(old_stats);

#define FK_NAME old_bag
#define FK_KEY uint16_t
#define FK_VALUE uint8_t
#include <firkin/map.h>

// Version 2 reorders and widens the fields, renames one, retires one and adds one. It also renames
// the bag, widens its entries, and gives every character hunger.

typedef struct stats {
    uint64_t gold;
    float health;
    uint32_t mana;
} stats;

static const fk_field stats_fields[] = {
    FK_FIELD_U64(stats, gold),
    FK_FIELD_RENAMED(stats, health, "hp", F32),
    FK_FIELD_U32(stats, mana),
};
static const stats usual_stats = {.health = 100, .mana = 50};
FK_SCHEMA_WITH_DEFAULTS(stats, stats_fields, usual_stats);
FK_COMPONENT(stats);

typedef struct hunger {
    uint8_t meals_left;
} hunger;

static const fk_field hunger_fields[] = {FK_FIELD_U8(hunger, meals_left)};
static const hunger well_fed = {3};
FK_SCHEMA_WITH_DEFAULTS(hunger, hunger_fields, well_fed);
FK_COMPONENT(hunger);

#define FK_NAME inventory
#define FK_KEY uint32_t
#define FK_VALUE uint32_t
#include <firkin/map.h>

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
    must(fk_world_create(&world, NULL));
    fk_component stats_id =
        registered(world, (fk_component_options){.name = "stats", .schema = &old_stats_schema});
    fk_component bag_id =
        registered(world, (fk_component_options){.name = "bag", .type = old_bag_type()});

    fk_entity hero = fk_world_spawn(world);
    must(old_stats_add_to(world, hero, stats_id, (old_stats){80, 1200, true}));
    old_bag bag;
    must(old_bag_add_to(&bag, world, hero, bag_id, NULL));
    must(old_bag_put(&bag, 7, 12));
    must(fk_world_save_file(world, path, fk_heap(), &problem));
    fk_world_free(world);
}

static void play_version_2(const char *path) {
    fk_world *world;
    must(fk_world_create(&world, &(fk_world_options){.retired = "stats.is_lucky"}));
    fk_component stats_id =
        registered(world, (fk_component_options){.name = "stats", .schema = &stats_schema});
    fk_component hunger_id = registered(
        world,
        (fk_component_options){.name = "hunger", .schema = &hunger_schema, .added_to = "stats"});
    fk_component inventory_id = registered(
        world,
        (fk_component_options){.name = "inventory", .type = inventory_type(), .alias = "bag"});

    must(fk_world_load_file(world, path, fk_heap(), &problem));
    for (fk_query q = fk_world_query(world, &stats_id, 1); fk_query_next(&q);) {
        const stats *own = stats_in(&q, stats_id);
        inventory items;
        must(inventory_on(&items, world, q.entity, inventory_id));
        printf("health %g, gold %u, mana %u, %u meals, %u of item 7\n", own->health,
               (unsigned)own->gold, (unsigned)own->mana, hunger_in(&q, hunger_id)->meals_left,
               (unsigned)inventory_get_or(&items, 7, 0));
    }
    fk_world_free(world);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "hero.save";
    play_version_1(path);
    play_version_2(path);
    return 0;
}
