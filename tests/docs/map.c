// Runs the excerpts of docs/map.md.
#include "game.h"

typedef struct cell {
    int32_t x, y;
} cell;

#include "map/1.h"
#include "map/2.h"
#include "map/3.h"

int main(void) {
    const char *word = "cask";
    word_counts counts;
    assert_ok(word_counts_init(&counts, fk_heap(), 0));
    for (int turn = 0; turn < 2; turn++) {
#include "map/1.inc"
    }
    assert_int_equal(word_counts_get_or(&counts, "cask", 0), 2);

    walls maze;
    assert_ok(walls_init(&maze, fk_heap(), 0) || walls_add(&maze, (cell){1, -2}));
    assert_true(walls_contains(&maze, (cell){1, -2}));
    assert_false(walls_contains(&maze, (cell){-2, 1}));

    prices shop;
    fk_status status;
    assert_ok(prices_init(&shop, fk_heap(), 0));
#include "map/3.inc"
    assert_ok(status);
    assert_true(price);
    assert_int_equal(*price, 3);

#include "map/4.inc"
    assert_int_equal(known, 1);
    assert_ptr_equal(found[0], word_counts_find(&counts, "cask"));
}
