// Runs the excerpts of docs/column-map.md.
#include "game.h"

typedef char player;
static int32_t shown;

static void show(const player *who, int32_t score) {
    shown += *who == 'k' ? score : 0;
}

#include "column-map/1.h"

int main(void) {
    const player knight = 'k';
    board players;
    assert_ok(board_init(&players, fk_heap(), 0));
    fk_status status;
#include "column-map/1.inc"
    assert_ok(status);
    assert_int_equal(shown, 350);
}
