// Runs the excerpts of docs/systems.md.
#include "game.h"

FK_STRUCT(position, (float, x));
FK_STRUCT(velocity, (float, x));
FK_STRUCT(drag, (float, factor));
FK_COMPONENT(position);
FK_COMPONENT(velocity);
FK_COMPONENT(drag);

int main(void) {
    fk_world *world = new_world();
    const fk_component position_id = register_struct(world, &position_schema),
                       velocity_id = register_struct(world, &velocity_schema),
                       drag_id = register_struct(world, &drag_schema);
    fk_component frozen_id;
    assert_ok(fk_world_register(world, &(fk_component_options){.name = "frozen"}, &frozen_id));
    fk_entity all[3];
    for (size_t i = 0; i < 3; i++) {
        assert_ok(
            position_add_to(world, all[i] = fk_world_spawn(world), position_id, (position){1}));
        assert_ok(velocity_add_to(world, all[i], velocity_id, (velocity){100}));
    }
    assert_ok(drag_add_to(world, all[1], drag_id, (drag){0.5F}));
    assert_ok(fk_world_add(world, all[2], frozen_id, NULL));

#include "systems/1.inc"
    assert_true(position_on(world, all[1], position_id)->x == 51);
    assert_true(position_on(world, all[2], position_id)->x == 1);

#include "systems/2.inc"
    assert_false(fk_world_is_alive(world, all[0]));
    assert_int_equal(fk_world_count_of(world, position_id), 3);

#include "systems/3.inc"
    assert_true(position_on(world, made[2], position_id)->x == 20);
}
