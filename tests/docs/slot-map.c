// Runs the excerpts of docs/slot-map.md.
#include "game.h"

typedef vec3 bullet;

#include "slot-map/1.h"

int main(void) {
    const bullet fresh = {1, 2, 3};
    bullets flying;
    assert_ok(bullets_init(&flying, fk_heap(), 0));
#include "slot-map/1.inc"
    assert_true(found);
    assert_true(found->y == 2);
    assert_true(bullets_remove(&flying, shot));
    assert_false(bullets_get(&flying, shot));
}
