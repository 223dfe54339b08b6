// Runs the excerpts of docs/bit-set.md.
#include "game.h"

#include "bit-set/1.h"

enum { WIDTH = 100 };

static size_t drawn;

static void draw_cell(size_t cell) {
    drawn += cell;
}

int main(void) {
    fk_bit_set visible, explored;
    const size_t x = 3, y = 2;
    assert_ok(fk_bit_set_init(&visible, fk_heap(), 0));
    assert_ok(fk_bit_set_init(&explored, fk_heap(), 0));
    assert_ok(fk_bit_set_add(&explored, 1));
    fk_status status;
#include "bit-set/1.inc"
    assert_ok(status);
    assert_int_equal(drawn, 1 + 5 * 205);
}
