// Runs the excerpts of docs/lists.md.
#include "game.h"

#include "lists/1.h"

int main(void) {
    fk_world *world = new_world();
    const fk_component guard_id = register_struct(world, &guard_schema);
    const fk_entity aldo = fk_world_spawn(world), twin = fk_world_spawn(world);
    const vec3 points[40] = {[39] = {1, 2, 3}};
    assert_ok(fk_world_add(world, aldo, guard_id, NULL) ||
              fk_world_add(world, twin, guard_id, NULL));
#include "lists/1.inc"
    assert_int_equal(count, 40);
    assert_true(path[39].z == 3);

#include "lists/2.inc"
    assert_true(fk_world_destroy(world, aldo));
    assert_string_equal(fk_long_text_get(world, twin, guard_on(world, twin, guard_id)->name).data,
                        "Aldo the Watchful");
}
