// Runs the excerpts of docs/prefabs.md.
#include "game.h"

#include <firkin/save.h>

#include "prefabs/1.h"

int main(void) {
    fk_world *world = new_world(), *orc_prefab = new_world();
    fk_problem problem;
    const fk_component id = register_struct(world, &item_schema);
    const fk_entity house = fk_world_spawn(world);
    assert_ok(fk_world_add(orc_prefab, fk_world_spawn(orc_prefab),
                           register_struct(orc_prefab, &item_schema), &sword));
#include "prefabs/1.inc"
    assert_true(fk_world_has(world, orc, id));

    fk_save *cellar = NULL;
    assert_ok(fk_save_create(&cellar, &(fk_save_contents){.world = orc_prefab}, fk_heap(), NULL));
#include "prefabs/2.inc"
    assert_true(fk_world_has(world, twin, id));
    assert_true(fk_world_has(world, fk_world_first_child(world, house), id));
    assert_int_equal(fk_world_count_of(world, id), 3);
}
