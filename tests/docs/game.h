// The game that the manual speaks of.
#ifndef TESTS_DOCS_GAME_H
#define TESTS_DOCS_GAME_H

#include "support/support.h"

#include <firkin/world.h>
#include <stdio.h>

FK_STRUCT(vec3, (float, x), (float, y), (float, z));
FK_STRUCT(item, (uint16_t, charges));
static const item sword = {3};

#define FK_NAME inventory
#define FK_KEY uint32_t
#define FK_VALUE item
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
