// Runs the excerpts of docs/sorted-map.md.
#include "game.h"

#include "sorted-map/1.h"

static uint32_t last_shown;

static void show(const standing *row) {
    last_shown = row->player;
}

int main(void) {
    ladder season;
    const standing mine = {175, 99};
    assert_ok(ladder_init(&season, fk_heap(), 0));
    for (uint32_t player = 1; player <= 20; player++)
        assert_ok(ladder_add(&season, (standing){10 * (int32_t)player, player}));
    fk_status status;
#include "sorted-map/1.inc"
    assert_ok(status);
    assert_int_equal(place, 4);
    assert_int_equal(last_shown, 12);
}
