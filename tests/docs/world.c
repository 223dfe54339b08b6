// Runs the excerpts of docs/world.md.
#include "game.h"

FK_STRUCT(velocity, (float, x));
FK_COMPONENT(velocity);

#include "world/1.h"

int main(void) {
#include "world/1.inc"
    assert_true(inventory_contains(&bag, 7));

#include "world/2.inc"
    assert_true(all->x == 2);
    assert_true(all->y == 1);

    const fk_component velocity_id = register_struct(world, &velocity_schema);
    assert_ok(velocity_add_to(world, hero, velocity_id, (velocity){99}));
#include "world/3.inc"
    assert_false(fk_world_is_alive(world, hero));
}
