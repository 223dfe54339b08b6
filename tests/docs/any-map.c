// Runs the excerpts of docs/any-map.md.
#include "game.h"

#include "any-map/1.h"

int main(void) {
    const vec3 home = {1, 2, 3};
    fk_any_map stats;
    assert_ok(fk_any_map_init(&stats, fk_heap(), 0));
    fk_status status;
#include "any-map/1.inc"
    assert_int_equal(status, FK_MISMATCH);
    assert_int_equal(lives, 1);
    assert_int_equal(fk_any_map_count(&stats), 3);
}
