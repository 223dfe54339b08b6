// Runs the excerpts of docs/tracking.md.
#include "game.h"

#include <firkin/history.h>

#include "tracking/1.h"

int main(void) {
    fk_world *world = new_world();
    const fk_entity gate = fk_world_spawn(world);
#include "tracking/1.inc"
    assert_int_equal(seen->health, 99);

    fk_history *history;
    const uint64_t tick = 3;
    int32_t cracks = 0;
    assert_ok(fk_history_create(&history, world, fk_heap(), 2));
    assert_ok(fk_history_record(history, tick));
    wall_edit(world, gate, wall_id)->health = 90;
#include "tracking/2.inc"
    assert_int_equal(cracks, 9);
}
