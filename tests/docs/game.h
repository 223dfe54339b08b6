// The game that the manual speaks of.
#ifndef TESTS_DOCS_GAME_H
#define TESTS_DOCS_GAME_H

#include "support/support.h"

#include <firkin/world.h>
#include <stdio.h>

typedef struct vec3 {
    float x, y, z;
} vec3;

static const fk_field vec3_fields[] = {FK_FIELD_F32(vec3, x), FK_FIELD_F32(vec3, y),
                                       FK_FIELD_F32(vec3, z)};
FK_SCHEMA(vec3, vec3_fields);

typedef struct item {
    uint16_t charges;
} item;

static const fk_field item_fields[] = {FK_FIELD_U16(item, charges)};
FK_SCHEMA(item, item_fields);
static const item sword = {3};

#define FK_NAME inventory
#define FK_KEY uint32_t
#define FK_VALUE item
#define FK_VALUE_SCHEMA item_schema
#include <firkin/map.h>

static inline fk_world *new_world(void) {
    fk_world *world;
    assert_ok(fk_world_create(&world, NULL));
    return world;
}

static inline fk_component register_struct(fk_world *world, const fk_schema *schema) {
    fk_component id;
    fk_component_options options = {.name = schema->name, .schema = schema, .send = FK_SEND_ALL};
    assert_ok(fk_world_register(world, &options, &id));
    return id;
}

#endif
