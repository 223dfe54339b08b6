// A world with a position, and a number for each audience.
#ifndef TESTS_FIELD_H
#define TESTS_FIELD_H

#include "support/party.h"

FK_STRUCT(place, (float, x), (float, y));
FK_STRUCT(mark, (uint32_t, value));
FK_COMPONENT(place);
FK_COMPONENT(mark);

// The place, and then the marks for all, the team, the owner, the others and nobody.
static const FK_UNUSED fk_component AT = {1}, LOOK = {2}, PLAN = {3}, GOLD = {4}, GUISE = {5},
                                    SERIAL = {6};

static inline fk_world *new_field(fk_send places) {
    const fk_component_options all[] = {{"at", &place_schema, .send = places},
                                        {"look", &mark_schema, .send = FK_SEND_ALL},
                                        {"plan", &mark_schema, .send = FK_SEND_TEAM},
                                        {"gold", &mark_schema, .send = FK_SEND_OWNER},
                                        {"guise", &mark_schema, .send = FK_SEND_OTHERS},
                                        {"serial", .schema = &mark_schema}};
    fk_world *world = NULL;
    // Dozens of them must fit into a 32-bit address space.
    assert_ok(fk_world_create(&world, &(fk_world_options){.size = 32 << 20}));
    for (size_t i = 0; i < COUNT_OF(all); i++) registered(world, all[i]);
    return world;
}

static inline void load_world(fk_world *world, const fk_world *from) {
    fk_save *save = save_of(&(fk_save_contents){.world = from});
    assert_ok(fk_world_load(world, save, fk_heap(), NULL));
    fk_save_free(save);
}

#endif
